//! The best stretch of one line to lay along a stretch of another: dynamic time warping, with
//! free ends at a price.

use glam::Vec2;

/// A point of a chain, as it is compared.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub chain: usize,
    pub at: Vec2,
    pub heading: Vec2,
    /// How the line turns here, close up and from further off. No motion of the whole changes it.
    pub bends: Vec2,
    /// One over the square of how far from `at` its partner is expected.
    pub sureness: f32,
}

impl Sample {
    pub fn reversed(self) -> Self {
        Self { heading: -self.heading, bends: -self.bends, ..self }
    }

    /// About 0 for a perfect partner, and 1 for one that is no better than none.
    fn cost(&self, other: &Self) -> f32 {
        let away = self.at.distance_squared(other.at) * self.sureness;
        let bends = (self.bends - other.bends).abs().min(Vec2::splat(1.2));
        0.5 * away / (1.0 + 0.2 * away) + 0.6 * (1.0 - self.heading.dot(other.heading)) + 0.3 * bends.x + 0.4 * bends.y
    }
}

/// What an alignment earns and pays.
pub struct Terms<'a> {
    /// For each sample that is paired, before its cost.
    pub reward: f32,
    /// For moving along one line and not the other.
    pub stretch: f32,
    /// For leaving each line anywhere but at its ends, and at its ends.
    pub breaks: [f32; 2],
    pub at_ends: [f32; 2],
    /// Pairs of samples that it must pass through if it can.
    pub pins: &'a [[usize; 2]],
}

/// More than any path could earn by missing a pin.
const PIN_REWARD: f32 = 1e4;

/// Pairs of indices, rising in both, and what they earn.
pub fn align(a: &[Sample], b: &[Sample], terms: &Terms) -> (Vec<[usize; 2]>, f32) {
    const STEPS: [[usize; 2]; 4] = [[0, 0], [1, 1], [1, 0], [0, 1]];
    let price = |line: usize, is_end: bool| if is_end { terms.at_ends[line] } else { terms.breaks[line] };
    let mut steps = vec![0_u8; a.len() * b.len()];
    let (mut above, mut row, mut gains) = (vec![f32::MIN; b.len()], vec![f32::MIN; b.len()], vec![0.0; b.len()]);
    let mut best = ([0, 0], f32::MIN);
    for (i, (from, steps)) in a.iter().zip(steps.chunks_mut(b.len())).enumerate() {
        gains.iter_mut().zip(b).for_each(|(gain, to)| *gain = terms.reward - from.cost(to));
        let pinned = terms.pins.iter().filter(|pin| pin[0] == i);
        let (starting, ending) = (price(0, i == 0), price(0, i + 1 == a.len()));
        let (mut left, mut corner) = (f32::MIN, f32::MIN);
        for (j, (((score, &up), step), &gain)) in row.iter_mut().zip(&above).zip(steps).zip(&gains).enumerate() {
            let ways = [
                gain - starting - price(1, j == 0),
                corner + 2.0 * gain,
                up + gain - terms.stretch,
                left + gain - terms.stretch,
            ];
            (*score, *step) = (ways[0], 0);
            for (way, earned) in (0..4).zip(ways) {
                if earned > *score {
                    (*score, *step) = (earned, way);
                }
            }
            if pinned.clone().any(|pin| pin[1] == j) {
                *score += PIN_REWARD;
            }
            let total = *score - ending - price(1, j + 1 == b.len());
            if total > best.1 {
                best = ([i, j], total);
            }
            (left, corner) = (*score, up);
        }
        std::mem::swap(&mut above, &mut row);
    }
    let back = |&[i, j]: &[usize; 2]| {
        Some(STEPS[usize::from(steps[i * b.len() + j])])
            .filter(|step| *step != [0, 0])
            .map(|step| [i - step[0], j - step[1]])
    };
    let mut path: Vec<_> = std::iter::successors(Some(best.0), back).collect();
    path.reverse();
    (path, best.1)
}
