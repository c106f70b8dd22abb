//! The order to paint planes in, with those that cross cut apart.
//!
//! One over depth is linear on the screen, so two planes change places along a straight line there.
//! Each plane in turn divides the rest into those behind it and those in front, as in a BSP tree. A
//! depth buffer would be simpler, but it cannot sort soft edges, glazes or blur.

use glam::{DVec2, DVec3};
use kurbo::Rect;

use super::mapping::{around, clipped};

/// Past this many pieces, a plane is put wholly on the side where most of it is.
const MAX_PIECES: usize = 20_000;

/// An edge of a piece, where it passes through another plane.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// The distance of a point inside this edge, in pixels, as the (a, b, c) of a·x + b·y + c.
    pub inside_px: DVec3,
    /// Whether this piece is the part behind the other plane, so that the part beyond the edge is painted later.
    pub is_behind: bool,
}

/// A part of a plane, or all of it, that can be painted in one go.
#[derive(Clone, Debug)]
pub struct PlanePiece {
    pub plane: usize,
    /// The piece's cut edges, in the order that they were made.
    pub cuts: Vec<Cut>,
    polygon: Vec<DVec2>,
    precedence: DVec3,
}

impl PlanePiece {
    /// An uncut piece. `polygon` is the visible part of the plane, and is convex.
    pub fn whole(plane: usize, polygon: Vec<DVec2>, precedence: DVec3) -> Self {
        Self { plane, cuts: Vec::new(), polygon, precedence }
    }

    pub fn rect(&self) -> Rect {
        around(self.polygon.iter().copied()).inflate(1.0, 1.0)
    }

    /// The least and the most by which the piece is in front of a plane whose precedence is `other`.
    fn lead(&self, other: DVec3) -> [f64; 2] {
        let leads = self.polygon.iter().map(|at| (self.precedence - other).dot(at.extend(1.0)));
        leads.fold([f64::MAX, f64::MIN], |[least, most], lead| [least.min(lead), most.max(lead)])
    }

    fn part(&self, cut: Cut) -> Self {
        let polygon = clipped(&self.polygon, cut.inside_px);
        let touches = |cut: &Cut| polygon.iter().any(|at| cut.inside_px.dot(at.extend(1.0)) < 1.0);
        Self { cuts: self.cuts.iter().copied().chain([cut]).filter(touches).collect(), polygon, ..*self }
    }
}

/// Tries a few pieces, and returns the index of the one that cuts fewest others and divides them most evenly.
fn divider(pieces: &[PlanePiece]) -> usize {
    let cost = |&index: &usize| {
        let (mut balance, mut cuts) = (0_isize, 0);
        for [least, most] in pieces.iter().map(|piece| piece.lead(pieces[index].precedence)) {
            balance += isize::from(most > 0.0) - isize::from(least < 0.0);
            cuts += isize::from(least < 0.0 && most > 0.0);
        }
        8 * cuts + balance.abs()
    };
    [4, 3, 5, 1, 7].map(|eighths| pieces.len() * eighths / 8).into_iter().min_by_key(cost).unwrap_or_default()
}

pub fn back_to_front(mut pieces: Vec<PlanePiece>) -> Vec<PlanePiece> {
    let middle = |piece: &PlanePiece| {
        piece.precedence.dot((piece.polygon.iter().sum::<DVec2>() / piece.polygon.len() as f64).extend(1.0))
    };
    pieces.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
    let (mut count, mut ordered, mut heaps) = (pieces.len(), Vec::new(), vec![pieces]);
    while let Some(mut pieces) = heaps.pop() {
        if pieces.len() < 2 {
            ordered.extend(pieces);
            continue;
        }
        let (divider, mut sides) = (pieces.remove(divider(&pieces)), [Vec::new(), Vec::new()]);
        for piece in pieces {
            let ([least, most], lead) = (piece.lead(divider.precedence), piece.precedence - divider.precedence);
            let each_px = lead.truncate().length();
            // A piece that only touches the divider is not cut.
            if most.min(-least) <= 1e-3 * each_px || count >= MAX_PIECES {
                sides[usize::from(most > -least)].push(piece);
                continue;
            }
            count += 1;
            sides[0].push(piece.part(Cut { inside_px: -lead / each_px, is_behind: true }));
            sides[1].push(piece.part(Cut { inside_px: lead / each_px, is_behind: false }));
        }
        let [behind, in_front] = sides;
        heaps.extend([in_front, vec![divider], behind]);
    }
    ordered
}
