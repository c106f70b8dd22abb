//! Cuts an inbetween at the page's edge. Only lines that are cut there in a key are cut; others may swing off the page.

use glam::Vec2;
use kurbo::Point;

use super::gaps::{HiddenStretch, HiddenStretches, steps};
use super::geometry::TweenGeometry;
use crate::cel::drawing::{Cel, Drawing, stretch_within};

/// The lines of a tween that are cut at the page's edge, and the pages that cut them.
#[derive(Debug)]
pub(super) struct Crop {
    /// The corners of each key's page.
    pages: [[Vec2; 2]; 2],
    /// Whether each of the tween's lines is cut.
    is_cut: Vec<bool>,
}

/// The part of a segment that is inside a box, as two shares of the segment's length.
fn inside([from, to]: [Vec2; 2], [low, high]: [Vec2; 2]) -> Option<[f32; 2]> {
    let margins = |at: Vec2| [at.x - low.x, at.y - low.y, high.x - at.x, high.y - at.y];
    stretch_within(margins(from).into_iter().zip(margins(to)))
}

impl Crop {
    pub fn new(tween: &TweenGeometry, keys: [&Drawing; 2], origins: [Point; 2]) -> Option<Self> {
        let is_cropped = |point: u32| {
            (0..2).any(|key| {
                keys[key].strokes.get(tween.ways[key][point as usize].stroke as usize).is_some_and(|own| own.is_cropped)
            })
        };
        let page = |key: usize| {
            let page =
                keys[key].page.inset(Drawing::PAGE_SLACK * keys[key].page.size().max_side()) - origins[key].to_vec2();
            [(page.x0, page.y0), (page.x1, page.y1)].map(|(x, y)| Vec2::new(x as f32, y as f32))
        };
        let has_any = keys.iter().flat_map(|key| &key.strokes).any(|stroke| stroke.is_cropped);
        has_any.then(|| Self {
            pages: [0, 1].map(page),
            is_cut: tween.line_spans().map(|mut span| span.any(is_cropped)).collect(),
        })
    }

    /// The crop for a copy of the tween that has only the lines that are `kept`.
    pub fn thinned(&self, kept: impl Iterator<Item = bool>) -> Self {
        Self {
            pages: self.pages,
            is_cut: self.is_cut.iter().zip(kept).filter(|(_, kept)| *kept).map(|(&is_cut, _)| is_cut).collect(),
        }
    }

    /// The gaps where the lines of the tween's `cel` are off the page.
    pub fn gaps(&self, cel: &Cel, progress: f32) -> impl Iterator<Item = HiddenStretch> {
        let page = [0, 1].map(|corner| self.pages[0][corner].lerp(self.pages[1][corner], progress));
        let lines = cel.lines.iter().zip(&self.is_cut).filter(|(_, is_cut)| **is_cut);
        let steps = lines.flat_map(|(line, _)| steps(line.start..line.end));
        steps.flat_map(move |step| {
            HiddenStretches::around(step[1], inside(step.map(|point| cel.points[point as usize]), page))
        })
    }
}
