//! Builds a plane's 3-D settings: its camera and its fountain.

use super::{ABOVE_ZERO, SceneBuilder};
use crate::animate::solid::Fountain;
use crate::cel::error::Result;
use crate::cel::limits;
use crate::scene::Projector;
use crate::scene::schema::{FountainTable, PlaneTable};
use crate::scene::setting::Spanned;

impl SceneBuilder<'_> {
    pub(super) fn projector(&mut self, table: &PlaneTable) -> Result<Projector> {
        if let Some(at) = table.camera.iter().find_map(|key| key.focus.as_ref().or(key.aperture.as_ref())) {
            return Err(self.refuse(at, "a plane's camera is always sharp; focus and aperture are the observer's"));
        }
        Ok(Projector {
            camera: self.observer(&table.camera)?,
            spin: table.spin.map_or(0.0, |spin| spin.0),
            is_wireframe: table.wireframe.unwrap_or_default(),
            clip: table.clip.as_ref().map(|at| (at.get_ref().0.clone(), self.lines.at(at.span().start))),
            follows: table.follow,
        })
    }

    pub(super) fn fountain(&self, at: &Spanned<FountainTable>) -> Result<Fountain> {
        let (table, usual, any) = (at.get_ref(), Fountain::default(), 0.0..=limits::MAGNITUDE);
        let fountain = Fountain {
            seed: table.seed.map_or(usual.seed, |seed| seed.0.to_bits()),
            rate: self.optional("rate, in drops a second,", &table.rate, ABOVE_ZERO)?.unwrap_or(usual.rate),
            life: self.optional("life, in seconds,", &table.life, ABOVE_ZERO)?.unwrap_or(usual.life),
            speed: self.optional("speed", &table.speed, any.clone())?.unwrap_or(usual.speed),
            spread_degrees: self
                .optional("spread, in degrees,", &table.spread, 0.0..=90.0)?
                .unwrap_or(usual.spread_degrees),
            gravity: self.optional("gravity", &table.gravity, any.clone())?.unwrap_or(usual.gravity),
            drag: self.optional("drag", &table.drag, 0.0..=1000.0)?.unwrap_or(usual.drag),
            bounce: self.optional("bounce", &table.bounce, 0.0..=1.0)?.unwrap_or(usual.bounce),
            height: self.optional("height", &table.height, any)?.unwrap_or(usual.height),
        };
        if fountain.rate * fountain.life > limits::FOUNTAIN_DROPS as f64 {
            return Err(self.refuse(
                at,
                format_args!("rate times life is more than the limit of {} drops", limits::FOUNTAIN_DROPS),
            ));
        }
        Ok(fountain)
    }
}
