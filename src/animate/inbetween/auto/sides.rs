//! Pairs shapes that have the same sequence of corners side for side, however much the sides change in length.
//!
//! Aligning step by step prefers to keep lengths, so it would slide a corner along a side rather
//! than stretch a square into a bar.

use super::chain::Chain;
use super::hints::Pin;
use super::ink::SampledKey;
use super::pair::Pair;

/// A stretch is looked at in this many steps, and bends are measured over [`REACH`] of them either way.
const STEPS: usize = 200;
const REACH: usize = 5;
const CORNER_RADIANS: f32 = 0.6;
const ALIKE_RADIANS: f32 = 1.1;
/// With more corners than this, two sequences of them agree only by chance or have been matched already.
const MAX_CORNERS: usize = 14;
/// Corners slide no further than this share of the stretch on average. A sliver would otherwise turn end for end.
const MAX_SLIDE: f64 = 0.15;

/// The stretch of one key's chain that is in a pair.
struct PairSide<'a> {
    chain: &'a Chain,
    ends: [f64; 2],
}

impl PairSide<'_> {
    fn span(&self) -> f64 {
        self.ends[1] - self.ends[0]
    }

    /// The signed angle that the line turns at `along`, when it is followed in the pair's direction.
    fn bend(&self, along: f64) -> f32 {
        self.chain.bend(along, self.span() * REACH as f64 / STEPS as f64)
    }

    /// The places of its corners, sharp or rounded, in the pair's order.
    fn corners(&self, is_loop: bool) -> Vec<f64> {
        let along = |step: usize| self.ends[0] + self.span() * (step as f64 - REACH as f64) / STEPS as f64;
        let bends: Vec<_> = (0..STEPS + 2 * REACH).map(|step| self.bend(along(step)).abs()).collect();
        let is_peak = |&step: &usize| {
            bends[step] > CORNER_RADIANS
                && bends[step - REACH..step].iter().all(|&before| before < bends[step])
                && bends[step..=step + REACH].iter().all(|&after| after <= bends[step])
        };
        let margin = if is_loop { 0 } else { REACH };
        let points: Vec<_> = self.chain.point_alongs().collect();
        let sharpest = |step: usize| {
            let near = self.chain.laps_within(&points, [along(step - 1), along(step + 1)]);
            near.into_iter().max_by(|&a, &b| self.bend(a).abs().total_cmp(&self.bend(b).abs())).unwrap_or(along(step))
        };
        (REACH + margin..STEPS + REACH - margin).filter(is_peak).take(MAX_CORNERS + 1).map(sharpest).collect()
    }
}

/// Pairs the stretches corner to corner, if they have the same corners and those are not yet together.
pub fn match_corners(inks: &[SampledKey; 2], pair: &mut Pair, hints: &[Pin]) {
    // A short stretch has no room to slide.
    if pair.knots.len() < 16 {
        return;
    }
    let stretches = [0, 1].map(|key| PairSide { chain: &inks[key].chains[pair.chains[key]], ends: pair.ends(key) });
    let [from, to] = stretches.each_ref().map(|stretch| stretch.corners(pair.is_loop));
    let count = from.len();
    if count != to.len() || !(1..=MAX_CORNERS).contains(&count) || hints.iter().any(|pin| pin.chains == pair.chains) {
        return;
    }
    // On a loop, a corner's number may be out of range, and then means that corner on another lap.
    let lapped = |key: usize, corner: isize| {
        [&from, &to][key][corner.rem_euclid(count as isize) as usize]
            + corner.div_euclid(count as isize) as f64 * stretches[key].span()
    };
    let paired = |offset: isize| (0..count as isize).map(move |corner| [lapped(0, corner), lapped(1, corner + offset)]);
    let is_alike = |&offset: &isize| {
        paired(offset).all(|[from, to]| (stretches[0].bend(from) - stretches[1].bend(to)).abs() < ALIKE_RADIANS)
    };
    let slide = |offset: isize| paired(offset).map(|[from, to]| (pair.partner(from).1 - to).abs()).sum::<f64>();
    let offsets = if pair.is_loop { -1..=1 } else { 0..=0 };
    // Of two pairings that slide the corners about equally far, the one that turns the sides less is taken.
    let turn = |offset: isize| {
        let side = |key: usize, corner: isize| {
            stretches[key].chain.point(lapped(key, corner + 1)) - stretches[key].chain.point(lapped(key, corner))
        };
        f64::from(
            (0..count as isize)
                .map(|corner| {
                    side(0, corner)
                        .perp_dot(side(1, corner + offset))
                        .atan2(side(0, corner).dot(side(1, corner + offset)))
                        .abs()
                })
                .sum::<f32>(),
        ) / count as f64
    };
    let cost = |offset: isize| slide(offset) * (1.0 + turn(offset));
    let is_near = |&offset: &isize| slide(offset) < MAX_SLIDE * count as f64 * stretches[1].span().abs();
    let Some(offset) = offsets.filter(is_alike).filter(is_near).min_by(|&a, &b| cost(a).total_cmp(&cost(b))) else {
        return;
    };
    if paired(offset).all(|[from, to]| (pair.partner(from).1 - to).abs() < inks[1].step) {
        return;
    }
    let stops: Vec<_> = if pair.is_loop {
        paired(offset).chain([[lapped(0, count as isize), lapped(1, count as isize + offset)]]).collect()
    } else {
        [pair.knots[0]].into_iter().chain(paired(0)).chain([pair.knots[pair.knots.len() - 1]]).collect()
    };
    let mut knots = vec![stops[0]];
    for ends in stops.windows(2) {
        let steps = (0..2).map(|key| (ends[1][key] - ends[0][key]).abs() / inks[key].step).fold(1.0, f64::max).ceil();
        let at = |step: usize| [0, 1].map(|key| ends[0][key] + (ends[1][key] - ends[0][key]) * step as f64 / steps);
        knots.extend((1..=steps as usize).map(at));
    }
    pair.knots = knots;
}
