//! Builds the scope's settings and the phosphors that the scene defines.

use super::SceneBuilder;
use crate::cel::error::Result;
use crate::cel::phosphor::{DecayLaw, Phosphor, Tube};
use crate::scene::schema;

impl SceneBuilder<'_> {
    pub(super) fn phosphor(&self, name: &str, table: &schema::PhosphorTable) -> Result<Phosphor> {
        let exponent = self.optional("exponent", &table.exponent, DecayLaw::EXPONENTS)?;
        let longest = Phosphor::MAX_HORIZON_SECONDS / DecayLaw { seconds_to_tenth: 1.0, exponent }.horizon_seconds();
        let seconds_to_tenth =
            self.within("decay, in seconds,", &table.decay, 1e-6..=(longest * 100.0).floor() / 100.0)?;
        let flash = table.flash.map(|colour| colour.0).unwrap_or_default();
        Ok(Phosphor {
            name: name.into(),
            flash,
            afterglow: table.colour.0,
            law: DecayLaw { seconds_to_tenth, exponent },
            has_three_guns: false,
        })
    }

    pub(super) fn tube(&self, table: &schema::ScopeTable, phosphors: &[Phosphor]) -> Result<Tube> {
        let usual = Tube::default();
        let phosphor = match &table.phosphor {
            Some(name) => Phosphor::find(phosphors, name.get_ref()).map_err(|cause| self.refuse(name, cause))?,
            None => usual.phosphor,
        };
        let max_persistence = (phosphor.max_persistence() * 10.0).floor() / 10.0;
        let with_this = format!("with {}, persistence", phosphor.name);
        Ok(Tube {
            persistence: self
                .optional(&with_this, &table.persistence, 0.0..=max_persistence)?
                .unwrap_or(usual.persistence),
            phosphor,
            glow: self.optional("glow", &table.glow, 0.0..=10.0)?.unwrap_or(usual.glow),
            focus: self.optional("focus", &table.focus, 0.5..=6.0)?.unwrap_or(usual.focus),
            intensity: self.optional("intensity", &table.intensity, 0.0..=100.0)?.unwrap_or(usual.intensity),
            dwell: self.optional("dwell", &table.dwell, 0.0..=20.0)?.unwrap_or(usual.dwell),
            depth_cue: self.optional("depth_cue", &table.depth_cue, 0.0..=4.0)?.unwrap_or(usual.depth_cue),
            graticule: self.optional("graticule", &table.graticule, 0.0..=10.0)?.unwrap_or(usual.graticule),
            writing_speed: self
                .optional("writing_speed", &table.writing_speed, 0.0..=1e9)?
                .filter(|&speed| speed > 0.0),
        })
    }
}
