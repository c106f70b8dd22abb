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
    /// How many pixels inside the piece a point is.
    pub inside_px: DVec3,
    /// Whether what is beyond it is painted later.
    pub is_behind: bool,
}

/// Some of a plane, or all of it.
#[derive(Clone, Debug)]
pub struct PlanePiece {
    pub plane: usize,
    /// In the order that they were made.
    pub cuts: Vec<Cut>,
    polygon: Vec<DVec2>,
    precedence: DVec3,
}

impl PlanePiece {
    /// All of a plane that can be seen: a convex polygon.
    pub fn whole(plane: usize, polygon: Vec<DVec2>, precedence: DVec3) -> Self {
        Self { plane, cuts: Vec::new(), polygon, precedence }
    }

    pub fn rect(&self) -> Rect {
        around(self.polygon.iter().copied()).inflate(1.0, 1.0)
    }

    /// The least and the most by which it is in front of a plane.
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

/// The piece, of a few, that cuts fewest and divides the rest most evenly.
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
            // One that only touches the divider is not cut.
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
