//! The pixels that a scope draws, which the host must know in order to make its display list.

use glam::{DMat3, DVec2};

use super::Canvas;
use crate::cel::display_list::PlacedCel;

/// The frame, and the part of it, that a scope's display list is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScopeTarget {
    /// The size of the whole frame, in pixels.
    pub frame_size: [u32; 2],
    /// The part of the frame that this scope draws.
    pub canvas: Canvas,
    /// The size in pixels at which that part is drawn, which is smaller when the scope's resolution is lowered.
    pub drawn_size: [u32; 2],
    /// The brightness of the grid on the tube's face.
    pub graticule: f64,
    /// Whether the scope would rather hide lines itself than have them cut out.
    pub hides_lines: bool,
}

impl ScopeTarget {
    /// The scope tells occluders apart in half floats, which count exactly as far as 2¹¹.
    pub const MAX_PLANES: usize = 1 << 11;
    /// Each occluder that is fading takes one of the 11 bits of three such floats.
    pub const MAX_FADING: usize = 33;

    /// Whether the scope will hide the lines of these planes itself.
    pub fn will_hide(&self, planes: &[PlacedCel]) -> bool {
        let fading = planes.iter().filter(|placed| placed.opacity < 1.0 && placed.hides_lines());
        self.hides_lines && planes.len() <= Self::MAX_PLANES && fading.count() <= Self::MAX_FADING
    }

    /// The same cel, projected into the pixels that are really drawn.
    pub fn in_drawn_pixels(&self, placed: &PlacedCel) -> PlacedCel {
        let scale = DVec2::from(self.drawn_size.map(f64::from)) / self.canvas.size.as_dvec2();
        let drawn_from_screen = DMat3::from_scale(scale) * DMat3::from_translation(-self.canvas.origin.as_dvec2());
        let mut placed = placed.clone();
        placed.projection.screen_from_cel = drawn_from_screen * placed.projection.screen_from_cel;
        placed
    }
}
