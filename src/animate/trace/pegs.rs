//! Finds the peg holes of a punched sheet among the marks on it.
//!
//! An Acme or Oxberry sheet has a round hole between two slots, evenly spaced along one edge. Office punches give three
//! round holes. On a dark scanner lid they are solid marks, and on a pale one they are the shadows of their rims.

use glam::{IVec2, Vec2};

use super::grid::centre;
use super::mask::Mask;

/// The holes are within this share of the page from one of its edges.
const MARGIN: f32 = 0.2;
/// The distance from the round hole to each of the others, as a share of that edge. It is 4 inches on a sheet of 8½ to 17.
const SPACINGS: std::ops::RangeInclusive<f32> = 0.2..=0.49;
/// The width of the round hole, and the length of each other hole, as shares of that distance. Acme's are 0.06 and 0.19.
const WIDTHS: std::ops::RangeInclusive<f32> = 0.04..=0.1;
const LENGTHS: std::ops::RangeInclusive<f32> = 0.04..=0.27;
/// The sine of the largest angle by which a sheet may be askew.
const MAX_SKEW: f32 = 0.12;
/// No more marks than this are tried along one edge, since every pair of them is. A sheet's margin is nearly bare.
const MAX_MARKS: usize = 200;

/// A rotation by some right angles.
type Turn = fn(Vec2) -> Vec2;

/// A mark that may be a hole, with x along the edge of the page.
struct Hole<'a> {
    pixels: &'a [IVec2],
    middle: Vec2,
    size: Vec2,
}

impl<'a> Hole<'a> {
    /// Measures a mark, unless it does not reach evenly round its middle as a hole or its rim does.
    fn new(pixels: &'a [IVec2], turn: Turn) -> Option<Self> {
        let points = pixels.iter().map(|&pixel| turn(centre(pixel)));
        let [low, high] = points.clone().fold([Vec2::MAX, Vec2::MIN], |[low, high], at| [low.min(at), high.max(at)]);
        let (middle, size) = (low.midpoint(high), high - low + 1.0);
        let is_even = ((points.sum::<Vec2>() / pixels.len() as f32 - middle) / size).abs().max_element() < 0.12;
        is_even.then_some(Self { pixels, middle, size })
    }
}

/// Whether the middle hole is round, and the outer two are alike and are as far from it as pegs are.
fn is_punched([left, round, right]: [&Hole; 3], edge: f32) -> bool {
    let way = (right.middle - left.middle) / 2.0;
    let (spacing, is_like) = (way.length(), |a: f32, b: f32| (a / b).ln().abs() < 0.25);
    SPACINGS.contains(&(spacing / edge))
        && way.y.abs() < MAX_SKEW * spacing
        && round.middle.distance(left.middle + way) < 0.015 * spacing
        && WIDTHS.contains(&(round.size.x / spacing))
        && is_like(round.size.x, round.size.y)
        && is_like(left.size.x, right.size.x)
        && is_like(left.size.y, right.size.y)
        && LENGTHS.contains(&(left.size.x / spacing))
        && (0.35..1.5).contains(&(left.size.y / round.size.y))
}

/// Rubs the peg holes out of `ink`, and returns the middles of the outer two. With the holes at the bottom, the left
/// one comes first, so that a sheet that was scanned another way up is turned to match.
pub fn take_pegs(ink: &mut Mask) -> Option<[Vec2; 2]> {
    let (pieces, page) = (ink.pieces(), ink.size.as_vec2());
    // Each turn brings one edge to the bottom, and the other of its pair undoes it.
    let turns: [[Turn; 2]; 4] =
        [[|at| at, |at| at], [|at| -at, |at| -at], [Vec2::perp, |at| -at.perp()], [|at| -at.perp(), Vec2::perp]];
    let (holes, back) = turns.into_iter().find_map(|[turn, back]| {
        let (size, bottom) = (turn(page).abs(), turn(page).y.max(0.0));
        let is_near = |piece: &&Vec<IVec2>| turn(centre(piece[0])).y > bottom - MARGIN * size.y;
        let marks = pieces.iter().filter(is_near).filter_map(|piece| Hole::new(piece, turn));
        let marks = Vec::from_iter(
            marks.filter(|mark| mark.size.x > WIDTHS.start() * SPACINGS.start() * size.x).take(MAX_MARKS),
        );
        let mut pairs = marks.iter().flat_map(|left| marks.iter().map(move |right| (left, right)));
        let holes = pairs.find_map(|(left, right)| {
            let mut threes = marks.iter().filter(|_| left.middle.x < right.middle.x).map(|round| [left, round, right]);
            threes.find(|&three| is_punched(three, size.x))
        });
        Some((holes?.map(|hole| (hole.pixels, hole.middle)), back))
    })?;
    holes.iter().for_each(|(pixels, _)| ink.fill(pixels, false));
    Some([holes[0].1, holes[2].1].map(back))
}
