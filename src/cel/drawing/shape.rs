//! The shapes that paint a drawing in colour. Clips, dashes and the page cut the scope's strokes, but these stay whole.

use std::sync::Arc;

use glam::Mat2;
use kurbo::{BezPath, Cap, Join};

use super::{Paint, Pigment, Stroke, box_round};

/// One fill, or one path's ink.
#[derive(Clone, Debug)]
pub struct Shape {
    /// The [`Stroke::shape`] of the strokes that show it on the scope.
    pub number: u32,
    pub outlines: Arc<[Outline]>,
    pub tool: ShapeKind,
    pub paint: Paint,
    pub opacity: f32,
    pub group: Option<Arc<ShapeGroup>>,
    /// Whether it runs off the page, and is cut there.
    pub is_cropped: bool,
}

/// One subpath, as in a [`Stroke`].
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub curve: BezPath,
    pub closed: bool,
}

/// Whether a shape fills its outlines, draws ink along them, or is a picture that they carry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShapeKind {
    Fill {
        even_odd: bool,
    },
    Ink(Nib),
    /// The shape covers the whole of its paint's picture. Its outlines are those of the strokes whose numbers run from
    /// its own to `last`, and only carry it from key to key. If it `is_shadow`, those strokes also have paint of their own.
    Picture {
        last: u32,
        is_shadow: bool,
    },
}

/// The pen tip that gives a line its width, caps and joins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nib {
    pub width: f32,
    /// The transform that squeezes the round tip into an ellipse of the same area.
    pub slant: Mat2,
    pub caps: [Cap; 2],
    pub join: Join,
    pub miter_limit: f32,
}

/// Shapes that are clipped together, or made translucent as one.
#[derive(Debug)]
pub struct ShapeGroup {
    pub parent: Option<Arc<ShapeGroup>>,
    pub opacity: f32,
    /// The outlines of the clip path, and whether it uses the even-odd rule.
    pub clip: Option<(Vec<Outline>, bool)>,
}

impl Nib {
    pub fn round(width: f32) -> Self {
        Self { width, slant: Mat2::IDENTITY, caps: [Cap::Round; 2], join: Join::Round, miter_limit: 4.0 }
    }

    pub fn lerp(self, other: Self, t: f32) -> Self {
        let width = self.width + (other.width - self.width) * t;
        Self { width, slant: self.slant * (1.0 - t) + other.slant * t, ..if t < 0.5 { self } else { other } }
    }
}

impl Shape {
    /// Makes shapes from the strokes' own styles, for a drawing that has no shapes of its own.
    pub fn of_strokes(strokes: &[Stroke]) -> Vec<Self> {
        let mut shapes = Vec::new();
        for strokes in strokes.chunk_by(|a, b| (a.shape, a.style) == (b.shape, b.style)) {
            let outlines: Arc<[_]> =
                strokes.iter().map(|stroke| Outline { curve: stroke.curve.clone(), closed: stroke.closed }).collect();
            let (number, style) = (strokes[0].shape, strokes[0].style);
            let fill = style.fill.map(|fill| (ShapeKind::Fill { even_odd: fill.even_odd }, fill.srgb, fill.opacity));
            let ink = style.ink.map(|ink| (ShapeKind::Ink(Nib::round(ink.width)), ink.srgb, ink.opacity));
            shapes.extend(fill.into_iter().chain(ink).map(|(tool, srgb, opacity)| Self {
                number,
                outlines: outlines.clone(),
                tool,
                paint: Paint::flat(Pigment::Art(srgb)),
                opacity,
                group: None,
                is_cropped: false,
            }));
        }
        shapes
    }

    /// Whether the shape can hide lines on the scope, as fills and opaque pictures can.
    pub fn may_hide(&self) -> bool {
        match self.tool {
            ShapeKind::Fill { .. } => true,
            ShapeKind::Ink(_) => false,
            ShapeKind::Picture { .. } => self.paint.opacities()[0] >= 1.0,
        }
    }

    /// A box that holds all its paint.
    pub fn reach(&self) -> Option<kurbo::Rect> {
        let margin = match self.tool {
            ShapeKind::Fill { .. } => 0.0,
            ShapeKind::Picture { .. } => {
                let [low, high] = super::bounds(&self.paint.pictures().next()?.corners()).map(|at| at.as_dvec2());
                return Some(kurbo::Rect::new(low.x, low.y, high.x, high.y));
            }
            ShapeKind::Ink(nib) => {
                let widest = nib.slant.to_cols_array().iter().fold(0.0, |most, part| part.abs().max(most));
                f64::from(
                    nib.width * widest * if nib.join == Join::Miter { nib.miter_limit.max(2.0) / 2.0 } else { 0.71 },
                )
            }
        };
        let around = |outline: &Outline| box_round(&outline.curve);
        Some(self.outlines.iter().map(around).reduce(|a, b| a.union(b))?.inflate(margin, margin))
    }
}
