//! The display list, which is all that the host hands to the display.
//!
//! It holds cels, a matrix for each, and styles whose keys have already been evaluated. The display knows nothing of
//! scenes or playback, and makes no cels of its own.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::drawing::Cel;
use super::meter::Meter;
use super::style::PlaneStyle;
use super::swatches::Swatches;
use super::view::Projection;

/// Which display shows the film.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Look {
    /// A glowing beam on decaying phosphor.
    #[default]
    Scope,
    /// Ink, paint and paintings.
    Colour,
}

/// All that a display needs for one instant. Colours are linear light.
#[derive(Clone, Debug, Default)]
pub struct DisplayList {
    /// The cel of each plane.
    pub planes: Vec<PlacedCel>,
    /// Whether the scope must hide the lines that are behind paint. If not, the host has cut them out already.
    pub has_hidden_lines: bool,
    /// The grid on the face of the scope's tube. It takes none of the beam's time.
    pub graticule: Option<PlacedCel>,
    /// The palette. This and the fields below are for the colour display.
    pub swatches: Swatches,
    pub background: Vec3,
    pub is_srgb: bool,
    pub haze: Option<Haze<Vec3>>,
    pub lens: Option<Lens>,
    /// The time since the start of the film.
    pub seconds: f64,
}

impl DisplayList {
    /// A list of `planes` and nothing else.
    pub fn of(planes: impl Into<Vec<PlacedCel>>) -> Self {
        Self { planes: planes.into(), ..Self::default() }
    }
}

/// Haze that fades distant planes. At depth d, 2^(-(d - start) / (half - start)) of a plane's own colour is left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Haze<C> {
    pub colour: C,
    pub start_depth: f64,
    pub half_depth: f64,
}

/// A thin lens, which blurs the planes that are out of focus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The nearness (one over the depth) that is in focus.
    pub focus_nearness: f64,
    /// The width of a point's blur, in pixels, for each unit by which its nearness differs from `focus_nearness`.
    pub blur_px: f64,
}

impl Lens {
    /// A blur with a smaller σ, in pixels, changes no 8-bit code.
    pub const MIN_SIGMA_PX: f64 = 0.28;
    /// The largest σ of a blur, in frame heights.
    pub const MAX_SIGMA: f64 = 0.02;

    /// The σ of the blur for each unit of nearness. A disc has the variance of a Gaussian whose σ is a quarter of its width.
    pub fn sigma_px_each(&self) -> f64 {
        self.blur_px / 4.0
    }

    /// The σ of the blur at one nearness in a frame of this height, or `None` if it is sharp.
    pub fn sigma_px(&self, nearness: f64, height_px: f64) -> Option<f64> {
        let sigma = ((nearness - self.focus_nearness).abs() * self.sigma_px_each()).min(Self::MAX_SIGMA * height_px);
        (sigma > Self::MIN_SIGMA_PX).then_some(sigma)
    }
}

/// A cel, and where it falls on the screen: all that a display needs of a plane.
#[derive(Clone, Debug)]
pub struct PlacedCel {
    pub cel: Arc<Cel>,
    pub projection: Projection,
    pub intensity: f64,
    /// The cel's brightness is multiplied by (this depth / its own depth) to the power of the tube's depth cue.
    pub cue_depth: Option<f64>,
    /// The plane's style. A cel that is not a plane of the scene has none, and neither hides nor is hidden.
    pub style: Option<Arc<PlaneStyle>>,
    pub opacity: f64,
    /// The factor by which the plane's tint and light multiply its colours.
    pub gain: DVec3,
    /// Where the time that is spent on the plane is counted.
    pub meter: Meter,
}

impl PlacedCel {
    pub fn glows(&self) -> bool {
        self.style.as_ref().is_some_and(|style| style.glows)
    }

    /// Whether it has paint that hides the lines behind it on the scope.
    pub fn hides_lines(&self) -> bool {
        let has_paint =
            || !self.cel.paintings.is_empty() || self.cel.vector_paint.iter().any(|paint| paint.has_fills());
        self.style.as_ref().is_some_and(|style| style.hides) && self.opacity > 0.0 && has_paint()
    }

    /// Whether nothing shows through its opaque paint.
    pub fn is_opaque(&self) -> bool {
        self.opacity >= 1.0 && !self.glows()
    }

    /// Places a cel whose coordinates are already in pixels.
    pub fn flat(cel: Arc<Cel>) -> Self {
        Self {
            cel,
            projection: Projection::FLAT,
            intensity: 1.0,
            cue_depth: None,
            style: None,
            opacity: 1.0,
            gain: DVec3::ONE,
            meter: Meter::default(),
        }
    }
}
