//! The settings of the colour look.

use crate::cel::display_list::Haze;
use crate::cel::drawing::Pigment;

/// The settings of the colour look that apply to the whole film.
#[derive(Clone, Debug, PartialEq)]
pub struct ColourSettings {
    pub background: Pigment,
    /// Whether planes are blended in sRGB, as drawing programs blend layers, instead of in linear light.
    pub is_srgb: bool,
    pub haze: Option<Haze<Pigment>>,
    /// The share of a frame for which the shutter is open.
    pub shutter: f64,
    /// The greatest number of instants that are averaged to make a motion-blurred frame.
    pub samples: u32,
    /// The memory budget for the paintings that one frame shows.
    pub painting_bytes: usize,
    /// Whether drawings are painted to be made into art, and not to be shown.
    pub is_editable: bool,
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
            is_editable: false,
        }
    }
}
