//! The phosphors that coat the scope's screen, how their light decays, and the settings of the tube.

use glam::DVec3;

use crate::cel::error::suggest;

/// A coating of the screen. It gives a flash that ends with the beam, and an afterglow that fades.
#[derive(Clone, Debug, PartialEq)]
pub struct Phosphor {
    pub name: String,
    /// The flash's colour under a steady beam, in linear sRGB. It is black for a coating of one layer.
    pub flash: DVec3,
    /// The afterglow's colour under a steady beam, in linear sRGB.
    pub afterglow: DVec3,
    pub law: DecayLaw,
    /// Whether it is three coatings with a gun each, which shows lines in their own colours.
    pub has_three_guns: bool,
}

/// The linear sRGB of a CIE chromaticity, scaled so that its brightest channel is 1. Negative channels become zero.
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
    pub const MAX_HORIZON_SECONDS: f64 = 10.0;

    pub const THREE_GUNS: &str = "P22";

    /// The built-in phosphors. `docs/scope.md` gives the source of each figure.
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

    /// Finds the last of `known` with this name, ignoring case. The error gives the cause, without a file or line.
    pub fn find(known: &[Self], name: &str) -> Result<Self, String> {
        let found = known.iter().rev().find(|phosphor| phosphor.name.eq_ignore_ascii_case(name));
        let names = known.iter().map(|phosphor| phosphor.name.as_str()).collect::<Vec<_>>();
        // The presets' names differ by only a character or two, so the nearest would be a poor guess.
        let hint =
            if name.len() <= 3 { format!("; the choices are {}", names.join(", ")) } else { suggest(name, names) };
        found.cloned().ok_or_else(|| format!("there is no phosphor \"{name}\"{hint}"))
    }

    pub fn max_persistence(&self) -> f64 {
        Self::MAX_HORIZON_SECONDS / self.law.horizon_seconds()
    }

    /// The decay law with its times multiplied by `persistence`, which is capped at [`Self::max_persistence`].
    pub fn exaggerated(&self, persistence: f64) -> DecayLaw {
        DecayLaw { seconds_to_tenth: self.law.seconds_to_tenth * persistence.min(self.max_persistence()), ..self.law }
    }
}

/// A law for how much light is left at each time after a steady beam is cut off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecayLaw {
    pub seconds_to_tenth: f64,
    /// The n of Becquerel's law, (1 + t/t₀)⁻ⁿ. With `None`, the law is exp(-t/τ).
    pub exponent: Option<f64>,
}

impl DecayLaw {
    /// The exponents for which a sum of four exponentials follows the law to within 2%.
    pub const EXPONENTS: std::ops::RangeInclusive<f64> = 1.0..=20.0;

    pub fn light_after(&self, seconds: f64) -> f64 {
        let tenths = seconds / self.seconds_to_tenth;
        match self.exponent {
            None => 0.1_f64.powf(tenths),
            Some(n) => (1.0 + tenths * (10.0_f64.powf(1.0 / n) - 1.0)).powf(-n),
        }
    }

    /// The inverse of [`Self::light_after`].
    pub fn seconds_to(&self, light: f64) -> f64 {
        self.seconds_to_tenth
            * match self.exponent {
                None => -light.log10(),
                Some(n) => (light.powf(-1.0 / n) - 1.0) / (10.0_f64.powf(1.0 / n) - 1.0),
            }
    }

    /// The time at which afterglow ends. It follows the law down to 1%, and fades out over the last quarter.
    pub fn horizon_seconds(&self) -> f64 {
        1.9 * self.seconds_to(0.01)
    }
}

/// The settings of the scope's tube.
#[derive(Clone, Debug, PartialEq)]
pub struct Tube {
    pub phosphor: Phosphor,
    /// Multiplies the phosphor's decay times.
    pub persistence: f64,
    pub glow: f64,
    /// The spot's σ, in pixels of a frame whose shorter side is 1080.
    pub focus: f64,
    pub intensity: f64,
    /// Multiplies the light of the dots at the free ends of strokes.
    pub dwell: f64,
    /// Brightness is proportional to one over the depth, raised to this power.
    pub depth_cue: f64,
    /// The brightness of the grid.
    pub graticule: f64,
    /// The beam's speed, in frame heights a second. With `None`, any display list is drawn at once.
    pub writing_speed: Option<f64>,
}

impl Default for Tube {
    fn default() -> Self {
        Self {
            phosphor: Phosphor::default(),
            persistence: 1.0,
            glow: 1.0,
            focus: 1.0,
            intensity: 1.0,
            dwell: 1.0,
            depth_cue: 0.0,
            graticule: 0.0,
            writing_speed: None,
        }
    }
}
