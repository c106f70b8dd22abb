//! What the screen is coated with.

use glam::DVec3;

use super::{Decay, DecayLaw};
use crate::cel::error::suggest;

/// A coating: a flash that ends with the beam, and a glow that fades after it.
#[derive(Clone, Debug, PartialEq)]
pub struct Phosphor {
    pub name: String,
    /// Linear sRGB under a steady beam; black for a coating of one layer.
    pub flash: DVec3,
    /// Linear sRGB under a steady beam.
    pub afterglow: DVec3,
    pub law: DecayLaw,
    /// Whether it is three coatings with a gun each, which shows lines in their own colours.
    pub has_three_guns: bool,
}

/// The linear sRGB of a CIE chromaticity, with its brightest channel at 1. Channels that a
/// monitor cannot take below zero stay at zero.
fn from_chromaticity(x: f64, y: f64) -> DVec3 {
    let xyz = DVec3::new(x, y, 1.0 - x - y);
    let rows = [
        DVec3::new(3.2406, -1.5372, -0.4986),
        DVec3::new(-0.9689, 1.8758, 0.0415),
        DVec3::new(0.0557, -0.2040, 1.0570),
    ];
    let rgb = DVec3::from(rows.map(|row| row.dot(xyz))).max(DVec3::ZERO);
    rgb / rgb.max_element()
}

impl Default for Phosphor {
    /// P7, the two-layer radar coating.
    fn default() -> Self {
        Self {
            name: "P7".into(),
            flash: from_chromaticity(0.151, 0.032) * 1.7,
            afterglow: from_chromaticity(0.357, 0.537) * 0.55,
            law: DecayLaw { seconds_to_tenth: 0.4, exponent: Some(6.0) },
            has_three_guns: false,
        }
    }
}

impl Phosphor {
    /// The longest that any afterglow may last, however it is exaggerated.
    pub const MOST_HORIZON_SECONDS: f64 = 10.0;

    pub const THREE_GUNS: &str = "P22";

    /// `docs/scope.md` gives the source of each figure.
    pub fn presets() -> Vec<Self> {
        let single = |name: &str, (x, y), seconds_to_tenth, exponent| Self {
            name: name.into(),
            flash: DVec3::ZERO,
            afterglow: from_chromaticity(x, y),
            law: DecayLaw { seconds_to_tenth, exponent },
            has_three_guns: false,
        };
        vec![
            single("P1", (0.218, 0.712), 24e-3, None),
            single("P4", (0.270, 0.300), 60e-6, Some(1.03)),
            Self::default(),
            single("P11", (0.147, 0.076), 274e-6, Some(1.08)),
            single("P31", (0.245, 0.523), 38e-6, Some(1.0)),
            single("P39", (0.223, 0.698), 150e-3, Some(3.0)),
            Self {
                afterglow: DVec3::ONE,
                has_three_guns: true,
                ..single(Self::THREE_GUNS, (0.313, 0.329), 1e-3, None)
            },
        ]
    }

    /// The last of `known` with this name, in any case. The error is the cause alone.
    pub fn find(known: &[Self], name: &str) -> Result<Self, String> {
        let found = known.iter().rev().find(|phosphor| phosphor.name.eq_ignore_ascii_case(name));
        let names = known.iter().map(|phosphor| phosphor.name.as_str()).collect::<Vec<_>>();
        // The presets' names are all one slip apart, so the nearest would be a poor guess.
        let hint =
            if name.len() <= 3 { format!("; the choices are {}", names.join(", ")) } else { suggest(name, names) };
        found.cloned().ok_or_else(|| format!("there is no phosphor \"{name}\"{hint}"))
    }

    pub fn most_persistence(&self) -> f64 {
        Self::MOST_HORIZON_SECONDS / self.law.horizon_seconds()
    }

    /// The law with its times multiplied by `persistence`, as far as the longest horizon allows.
    pub fn exaggerated(&self, persistence: f64) -> DecayLaw {
        DecayLaw { seconds_to_tenth: self.law.seconds_to_tenth * persistence.min(self.most_persistence()), ..self.law }
    }

    pub fn decay(&self, persistence: f64) -> Decay {
        if persistence == 0.0 {
            Decay { terms: Vec::new(), horizon_seconds: 0.0 }
        } else {
            Decay::of(self.exaggerated(persistence))
        }
    }
}
