//! What a mask shows and hides, as outlines.

use kurbo::{Affine, Shape as _};

use super::booleans::{FilledOutline, without};
use super::curves::curve;
use super::pictures::{contents, rect};
use super::shapes::{affine, flat};

/// A shape of a mask lets lines show on the scope if it has more than this strength, from 0 to 1.
const SHOWING: f32 = 0.05;

/// The outlines of a mask's shapes. It shows what is inside any of `shown` and inside none of `hidden`.
pub struct MaskOutlines {
    pub shown: Vec<FilledOutline>,
    pub hidden: Vec<FilledOutline>,
    /// Whether the mask is exactly a clip to those, with nothing soft or partial about it.
    pub is_clip: bool,
    kind: usvg::MaskType,
}

impl MaskOutlines {
    pub fn new(mask: &usvg::Mask, art_from_group: Affine) -> Self {
        let mut outlines = Self { shown: Vec::new(), hidden: Vec::new(), is_clip: true, kind: mask.kind() };
        outlines.add(mask.root(), art_from_group);
        outlines
    }

    fn add(&mut self, group: &usvg::Group, art_from_parent: Affine) {
        let art_from_group = art_from_parent * affine(group.transform());
        self.is_clip &= !group.should_isolate();
        for node in group.children() {
            match (node, contents(node)) {
                (_, Some(group)) => self.add(group, art_from_group),
                (usvg::Node::Path(path), _) if !path.is_visible() => {}
                (usvg::Node::Path(path), _) if let Some(fill) = path.fill() => {
                    let outline = (art_from_group * curve(path), fill.rule() == usvg::FillRule::EvenOdd);
                    let (strength, opacity) = self.strength(fill.paint());
                    let (is_flat, opacity) =
                        (matches!(fill.paint(), usvg::Paint::Color(_)), opacity * fill.opacity().get());
                    self.is_clip &=
                        is_flat && opacity >= 1.0 && [0.0, 1.0].contains(&strength) && path.stroke().is_none();
                    if strength * opacity > SHOWING {
                        if !self.hidden.is_empty() {
                            self.shown = vec![without(&self.shown, &std::mem::take(&mut self.hidden))];
                        }
                        self.shown.push(outline);
                    } else if opacity > 1.0 - SHOWING && !self.shown.is_empty() {
                        self.hidden.push(outline);
                    }
                }
                (usvg::Node::Path(path), _) if path.stroke().is_none() => {}
                (usvg::Node::Path(path), _)
                    if path.stroke().is_some_and(|own| self.strength(own.paint()).0 <= SHOWING) =>
                {
                    self.is_clip = false;
                }
                _ => {
                    self.is_clip = false;
                    self.shown
                        .extend(node.stroke_bounding_box().map(|own| (art_from_group * rect(own).to_path(1.0), false)));
                }
            }
        }
    }

    /// How much a paint shows where it is opaque, and its opacity.
    fn strength(&self, paint: &usvg::Paint) -> (f32, f32) {
        let (srgb, opacity) = flat(paint);
        let lightness = srgb.iter().map(|&code| f32::from(code)).sum::<f32>() / (3.0 * 255.0);
        (if self.kind == usvg::MaskType::Alpha { 1.0 } else { lightness }, opacity)
    }
}
