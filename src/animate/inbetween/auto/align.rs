//! Finds the best stretch of one line to pair with a stretch of another. The method is dynamic time warping, in which a
//! path may start or end anywhere at a price.

use glam::Vec2;

/// The cost of pairing a line in one of the artist's layers with one that is not. It is low, since a hint may pick out
/// more of a part in one key than in the other.
pub const OTHER_LAYER_COST: f32 = 0.5;
/// The cost of crossing a partner at right angles.
const HEADING_COST: f32 = 0.6;
/// The cost of each radian by which two lines bend differently.
const BEND_COST: f32 = 0.2;

/// A point of a line, with everything by which it is compared with another.
#[derive(Clone, Copy, Debug)]
pub struct LineSample {
    /// Its position in each key, in units of the distance at which a partner becomes doubtful.
    pub places: [Vec2; 2],
    pub heading: Vec2,
    /// The side that its own paint is on, as 1 or -1, or 0 if it has none.
    pub painted_side: f32,
    /// The angle that the line turns here, over a short and a longer reach. Moving the whole line does not change it.
    pub bends: Vec2,
    /// The number of the artist's layer that it is in, or 0.
    pub height: u32,
    /// The index of the hint that points at it, if one does.
    pub hint: Option<usize>,
    /// Whether it has a partner already.
    pub is_taken: bool,
}

impl LineSample {
    pub fn reversed(self) -> Self {
        Self { heading: -self.heading, painted_side: -self.painted_side, bends: -self.bends, ..self }
    }

    /// The cost of pairing two samples: about 0 for a perfect partner, and 1 for one that is no better than none.
    pub fn cost(&self, other: &Self) -> f32 {
        let [here, there] = [0, 1].map(|key| self.places[key].distance_squared(other.places[key]));
        let away = here.min(there).midpoint(here.midpoint(there));
        let bends = (self.bends - other.bends).abs().min(Vec2::splat(1.2));
        let unlike = HEADING_COST * (1.0 - self.heading.dot(other.heading))
            + BEND_COST * bends.element_sum()
            + (self.painted_side - other.painted_side).powi(2) / 4.0;
        // Obeying a hint earns as much as a long stretch of line. Going against one costs more than any detour.
        let hinted = match (self.hint, other.hint) {
            (None, None) => 0.0,
            (own, other) if own == other => -20.0,
            _ => 100.0,
        };
        hinted
            + away / (1.0 + 0.3 * away)
            + unlike
            + OTHER_LAYER_COST * f32::from(self.height != other.height)
            + if self.is_taken || other.is_taken { FORBIDDEN } else { 0.0 }
    }
}

/// The rewards and costs by which an alignment is scored.
pub struct Terms {
    /// The reward for each sample that is paired, before its cost is taken off.
    pub reward: f32,
    /// The cost of a step along one line and not the other.
    pub stretch: f32,
    /// The cost of starting or ending anywhere but at one of a line's tips.
    pub cut: f32,
    /// For each line, whether its first and its last point are tips.
    pub tips: [[bool; 2]; 2],
}

/// A cost that is more than any path could earn.
pub const FORBIDDEN: f32 = 1e6;

/// The best alignment of `a` with `b`, as pairs of indices that never fall in either, and its score.
pub fn align(a: &[LineSample], b: &[LineSample], terms: &Terms) -> (Vec<[usize; 2]>, f32) {
    const STEPS: [[usize; 2]; 4] = [[0, 0], [1, 1], [1, 0], [0, 1]];
    let price = |line: usize, end: usize, is_end: bool| if is_end && terms.tips[line][end] { 0.0 } else { terms.cut };
    let mut steps = vec![0_u8; a.len() * b.len()];
    let (mut above, mut row, mut gains) = (vec![f32::MIN; b.len()], vec![f32::MIN; b.len()], vec![0.0; b.len()]);
    let mut best = ([0, 0], f32::MIN);
    for (i, (from, steps)) in a.iter().zip(steps.chunks_mut(b.len())).enumerate() {
        gains.iter_mut().zip(b).for_each(|(gain, to)| *gain = terms.reward - from.cost(to));
        let (starting, ending) = (price(0, 0, i == 0), price(0, 1, i + 1 == a.len()));
        let (mut left, mut corner) = (f32::MIN, f32::MIN);
        for (j, (((score, &up), step), &gain)) in row.iter_mut().zip(&above).zip(steps).zip(&gains).enumerate() {
            let ways = [
                gain - starting - price(1, 0, j == 0),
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
            let total = *score - ending - price(1, 1, j + 1 == b.len());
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
