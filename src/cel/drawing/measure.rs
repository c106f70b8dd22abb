//! The physical size of a page, by which keys that were saved in different units are brought to one scale.

use kurbo::Size;

/// What a file says of its page's size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PageMeasure {
    /// In the art's own units.
    pub size: Size,
    pub unit: PageUnit,
}

/// The length of one of the art's units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PageUnit {
    #[default]
    Unknown,
    /// So many inches, if a screen has 96 pixels to the inch. The artist may not have meant any size on paper.
    Nominal(f64),
    /// So many inches on paper.
    Physical(f64),
}

impl PageUnit {
    pub fn inches(self) -> Option<f64> {
        if let Self::Nominal(inches) | Self::Physical(inches) = self { Some(inches) } else { None }
    }

    /// The unit of the same art once its coordinates are multiplied by `scale`.
    pub fn scaled(self, scale: f64) -> Self {
        match self {
            Self::Unknown => Self::Unknown,
            Self::Nominal(inches) => Self::Nominal(inches / scale),
            Self::Physical(inches) => Self::Physical(inches / scale),
        }
    }
}

/// How far apart two sizes are, as the logarithm of the larger ratio of their sides.
fn apart(a: Size, b: Size) -> f64 {
    (a.width / b.width).ln().abs().max((a.height / b.height).ln().abs())
}

impl PageMeasure {
    /// Two scans of one sheet differ in size by up to about this share.
    const SAME_SHEET: f64 = 0.03;

    /// What to multiply this page's coordinates by to put them in the units of `first`. Pages with the same numbers are
    /// taken to be in the same units, whatever their files say.
    pub fn scale_to(self, first: Self) -> f64 {
        use PageUnit::{Nominal, Physical, Unknown};
        let gap = |scale: f64| apart(self.size * scale, first.size);
        let (scale, allowed) = match (self.unit, first.unit) {
            _ if gap(1.0) < Self::SAME_SHEET => return 1.0,
            (Physical(own), Physical(other)) => (own / other, f64::INFINITY),
            (Physical(own), Nominal(other)) | (Nominal(own), Physical(other)) => (own / other, gap(1.0)),
            (Nominal(own), Nominal(other)) => (own / other, Self::SAME_SHEET),
            // A page with no size is the same sheet as one on paper if it has exactly its shape, and is not square.
            (Physical(_), Unknown) | (Unknown, Physical(_)) if (self.size.aspect_ratio_width() - 1.0).abs() > 0.01 => {
                (first.size.width / self.size.width, 0.002)
            }
            _ => return 1.0,
        };
        if gap(scale) < allowed && (scale - 1.0).abs() > 1e-3 { scale } else { 1.0 }
    }
}
