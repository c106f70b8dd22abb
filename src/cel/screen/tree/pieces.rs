//! Cutting the outlines of areas down to ever smaller boxes.

use std::ops::Range;

use glam::Vec2;

use crate::cel::drawing::signed_area;

/// The part of one area that is within a box.
#[derive(Clone)]
pub struct Piece {
    /// The caller's number for the area.
    pub area: usize,
    pub even_odd: bool,
    /// The number of times that outlines go right round the box.
    pub winding: i32,
    /// The other outlines, as a range of [`Outlines::rings`]. Each is closed along the sides of the box.
    pub rings: Range<usize>,
    /// The number of their edges that are not along those sides.
    pub edges: usize,
}

impl Piece {
    /// Whether the area covers all of the box or none of it, or `None` if its edge is in the box.
    pub fn is_inside(&self) -> Option<bool> {
        self.rings.is_empty().then_some(if self.even_odd { self.winding % 2 != 0 } else { self.winding != 0 })
    }
}

/// A stack of closed outlines. Those of a box are pushed on those of its parent, and popped when the box is done.
#[derive(Default)]
pub struct Outlines {
    points: Vec<Vec2>,
    rings: Vec<Range<usize>>,
}

impl Outlines {
    /// The height of the stack, to which [`Self::pop_to`] returns it.
    pub fn height(&self) -> [usize; 2] {
        [self.points.len(), self.rings.len()]
    }

    pub fn pop_to(&mut self, [points, rings]: [usize; 2]) {
        self.points.truncate(points);
        self.rings.truncate(rings);
    }

    /// Adds a whole area.
    pub fn push<'a>(&mut self, area: usize, even_odd: bool, polygons: impl Iterator<Item = &'a [Vec2]>) -> Piece {
        let [start, first] = self.height();
        for polygon in polygons.filter(|polygon| polygon.len() > 2 && polygon.iter().all(|point| point.is_finite())) {
            self.rings.push(self.points.len()..self.points.len() + polygon.len());
            self.points.extend(polygon);
        }
        Piece { area, even_odd, winding: 0, rings: first..self.rings.len(), edges: self.points.len() - start }
    }

    /// Every edge of a piece's outlines.
    pub fn edges(&self, piece: &Piece) -> impl Iterator<Item = [Vec2; 2]> {
        self.rings[piece.rings.clone()].iter().flat_map(|ring| sides(&self.points[ring.clone()]))
    }

    /// Cuts a piece down to one `half` of its box, which has been divided across `axis`. `side` is 0 for the low half.
    /// The method is Sutherland and Hodgman's.
    pub fn cut(&mut self, piece: &Piece, half: [Vec2; 2], axis: usize, side: usize) -> Piece {
        let (line, sign) = (half[1 - side][axis], if side == 0 { 1.0 } else { -1.0 });
        let mut cut = Piece { rings: self.rings.len()..self.rings.len(), edges: 0, ..*piece };
        for ring in piece.rings.clone() {
            let (start, ring) = (self.points.len(), self.rings[ring].clone());
            let mut from = self.points[ring.end - 1];
            for index in ring {
                let to = self.points[index];
                let [was_in, is_in] = [from, to].map(|point| (line - point[axis]) * sign > 0.0);
                if was_in != is_in {
                    let mut crossing = from + (to - from) * ((line - from[axis]) / (to[axis] - from[axis]));
                    crossing[axis] = line;
                    self.points.push(crossing.clamp(half[0], half[1]));
                }
                self.points.extend(is_in.then_some(to));
                from = to;
            }
            let kept = &self.points[start..];
            let is_along_side =
                |[from, to]: &[Vec2; 2]| half.iter().any(|&end| (from.cmpeq(end) & to.cmpeq(end)).any());
            let edges = sides(kept).filter(|edge| !is_along_side(edge)).count();
            if edges == 0 {
                cut.winding += (signed_area(kept) / (half[1] - half[0]).element_product()).round() as i32;
                self.points.truncate(start);
            } else {
                self.rings.push(start..self.points.len());
                (cut.rings.end, cut.edges) = (self.rings.len(), cut.edges + edges);
            }
        }
        cut
    }
}

fn sides(ring: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    let closing = ring.last().zip(ring.first()).map(|(&last, &first)| [last, first]);
    ring.array_windows().copied().chain(closing).filter(|[from, to]| from != to)
}
