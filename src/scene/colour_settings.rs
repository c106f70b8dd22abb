//! The settings of the colour look.

use crate::cel::display_list::Haze;
use crate::cel::drawing::Pigment;

/// The settings of the colour look.
#[derive(Clone, Debug, PartialEq)]
pub struct ColourSettings {
    pub background: Pigment,
    /// Whether planes are blended in sRGB, as drawing programs blend layers, and not in light.
    pub is_srgb: bool,
    pub haze: Option<Haze<Pigment>>,
    /// The share of a frame for which the shutter is open.
    pub shutter: f64,
    /// The most instants that make up a blurred frame.
    pub samples: u32,
    /// For the paintings that one frame shows.
    pub painting_bytes: usize,
}

impl Default for ColourSettings {
    fn default() -> Self {
        Self {
            background: Pigment::Fixed([u8::MAX; 3]),
            is_srgb: false,
            haze: None,
            shutter: 0.0,
            samples: 16,
            painting_bytes: 512 << 20,
        }
    }
}
