//! Cutting an inbetween at the page's edge. Only lines that a key has cut there are: any other may swing out.

use glam::Vec2;
use kurbo::Point;

use super::Tween;
use crate::drawing::{Cel, Drawing, Line, stretch_within};

#[derive(Debug)]
pub(super) struct Crop {
    /// The corners of each key's page.
    pages: [[Vec2; 2]; 2],
    /// For each of the tween's lines.
    is_cut: Vec<bool>,
}

/// The stretch of a segment that is inside a box, as shares of it.
fn inside([from, to]: [Vec2; 2], [low, high]: [Vec2; 2]) -> Option<[f32; 2]> {
    let margins = |at: Vec2| [at.x - low.x, at.y - low.y, high.x - at.x, high.y - at.y];
    stretch_within(margins(from).into_iter().zip(margins(to)))
}

impl Crop {
    pub fn new(tween: &Tween, keys: [&Drawing; 2], origins: [Point; 2]) -> Option<Self> {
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

    /// For a tween with only the lines that are `kept`.
    pub fn thinned(&self, kept: impl Iterator<Item = bool>) -> Self {
        Self {
            pages: self.pages,
            is_cut: self.is_cut.iter().zip(kept).filter(|(_, kept)| *kept).map(|(&is_cut, _)| is_cut).collect(),
        }
    }

    /// The pieces that are left get points of their own.
    pub fn cut(&self, cel: &mut Cel, progress: f32) {
        let page = [0, 1].map(|corner| self.pages[0][corner].lerp(self.pages[1][corner], progress));
        for (line, &is_cut) in std::mem::take(&mut cel.lines).into_iter().zip(&self.is_cut) {
            if !is_cut || cel.points_of(&line).iter().all(|&point| inside([point; 2], page).is_some()) {
                cel.lines.push(line);
                continue;
            }
            let mut is_joined = false;
            for point in line.start as usize + 1..line.end as usize {
                let ends = [cel.points[point - 1], cel.points[point]];
                let kept = inside(ends, page);
                if let Some([enter, leave]) = kept {
                    if !is_joined {
                        let (start, dwell) = (
                            cel.points.len() as u32,
                            [if point == line.start as usize + 1 { line.dwell[0] } else { 1.0 }, 1.0],
                        );
                        cel.lines.push(Line { start, end: start + 1, dwell, ..line });
                        cel.points.push(ends[0].lerp(ends[1], enter));
                    }
                    cel.points.push(ends[0].lerp(ends[1], leave));
                    let dwell = if leave == 1.0 { line.dwell[1] } else { 1.0 };
                    cel.lines
                        .last_mut()
                        .into_iter()
                        .for_each(|piece| (piece.end, piece.dwell[1]) = (piece.end + 1, dwell));
                }
                is_joined = kept.is_some_and(|[_, leave]| leave == 1.0);
            }
        }
    }
}
