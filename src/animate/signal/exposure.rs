//! Caps the time for which any small patch of the field is lit.
//!
//! A limit on speed alone would not do: a scribble moves fast and still stays in one place. So the lit points in every
//! patch are counted. Where there are too many they are thinned evenly, which leaves each line there its share. A point
//! is left out if the line is the same without it, and is otherwise blanked.

use glam::Vec2;

use super::{Deflector, Modulation, ScanPoint};

/// The longest that the beam stays in one patch at a time.
const MAX_DWELL_SECONDS: f64 = 5e-4;
/// The largest share of the time that one patch gets. It equals [`MAX_DWELL_SECONDS`] in each 24th of a second.
const MAX_SHARE: f32 = 0.012;
/// The largest share for a scope with no blanking, where the time that is taken away shows as a line at the bottom.
const MAX_SHARE_UNBLANKED: f32 = 0.05;
/// A patch is always allowed this many points, because a corner needs about so many however slow the device is.
const MIN_POINTS: f32 = 8.0;
/// The widths of patch that are checked, as multiples of the smallest. Each is allowed that multiple of the points. A
/// line is then held to the same speed at both sizes, and a filled spot to much less than its small patches allow.
const SCALES: [f32; 2] = [1.0, 4.0];
/// Thinning aims at this share of the cap, which leaves room for rounding to whole points.
const MARGIN: f32 = 0.9;
/// No lines can be told apart in a patch that has this many times its allowance.
const SWAMPED: f32 = 4.0;
/// A point is left out only if that moves its line by no more than this, in full scales.
const MAX_STRAY: f32 = 0.002;

/// The number of points in each square of 3 by 3 cells. A cell is half a patch wide, so every patch lies within one of
/// the squares.
struct Counts {
    cell: f32,
    side: usize,
    squares: Vec<u32>,
}

impl Counts {
    fn new(patch: f32) -> Self {
        let side = (4.0 / patch) as usize + 4;
        Self { cell: patch / 2.0, side, squares: vec![0; side * side] }
    }

    /// The squares that `at` is in.
    fn around(&self, at: Vec2) -> [usize; 9] {
        let cell = ((at.clamp(Vec2::NEG_ONE, Vec2::ONE) + 1.0) / self.cell).as_usizevec2();
        std::array::from_fn(|index| (cell.y + index / 3) * self.side + cell.x + index % 3)
    }

    fn add(&mut self, at: Vec2) {
        self.around(at).into_iter().for_each(|square| self.squares[square] += 1);
    }

    fn fullest(&self, at: Vec2) -> f32 {
        self.around(at).into_iter().map(|square| self.squares[square]).max().unwrap_or(0) as f32
    }

    fn clear(&mut self, spots: &[ScanPoint]) {
        spots.iter().for_each(|spot| self.around(spot.at).into_iter().for_each(|square| self.squares[square] = 0));
    }
}

/// The filter that thins a pass's points until no patch is lit for too long.
pub struct ExposureCap {
    /// The width of the smallest patch, in full scales.
    patch: f32,
    share: f32,
    max_dwell: usize,
    top_speed: f32,
    has_blanking: bool,
    /// The counts for each of [`SCALES`]. They are all zero between passes.
    counts: [Counts; 2],
}

impl ExposureCap {
    pub fn new(deflector: Deflector, pps: f64, modulation: Modulation) -> Self {
        let has_blanking = modulation != Modulation::None;
        // A laser's patch is 0.5% of the field, or a little more than a pupil at three metres. A scope's is about the
        // size of its spot.
        let patch = if deflector == Deflector::Mirrors { 0.01 } else { 0.004 };
        Self {
            patch,
            share: if has_blanking || deflector == Deflector::Mirrors { MAX_SHARE } else { MAX_SHARE_UNBLANKED },
            max_dwell: (MAX_DWELL_SECONDS * pps).max(MIN_POINTS.into()) as usize,
            top_speed: deflector.top_speed(),
            has_blanking,
            counts: SCALES.map(|scale| Counts::new(scale * patch)),
        }
    }

    /// The lit points that the smallest patch may have in a pass that lasts for `duration` points.
    fn allowance(&self, duration: usize) -> f32 {
        (self.share * duration as f32).max(MIN_POINTS)
    }

    /// The shortest step with which a line takes no more than a third of a patch's allowance. That leaves room for a
    /// corner or a crossing, so that ordinary pictures need no thinning.
    pub fn min_step(&self, duration: usize) -> f32 {
        3.0 * 1.5 * self.patch / self.allowance(duration).min(2.0 * self.max_dwell as f32)
    }

    /// Whether the beam can go from `last` straight to `next`, and leave much the same light as by way of `spot`.
    /// A patch that `is_swamped` is only a blot, so there any short way will do.
    fn can_skip(&self, [last, spot, next]: [ScanPoint; 3], is_swamped: bool) -> bool {
        let chord = next.at - last.at;
        let lit = if next.srgb == spot.srgb { chord } else { Vec2::ZERO };
        let along = ((spot.at - last.at).dot(lit) / lit.length_squared().max(1e-12)).clamp(0.0, 1.0);
        let is_alike = spot.at.distance(last.at + along * lit) <= MAX_STRAY && chord.length() <= 3.0 * self.patch;
        chord.length() <= self.top_speed
            && (is_alike || is_swamped && chord.length() <= self.patch || !self.has_blanking)
    }

    /// Thins the `spots` of a pass that lasts for `duration` points. The first and the last keep their positions.
    pub fn apply(&mut self, spots: &[ScanPoint], duration: usize) -> Vec<ScanPoint> {
        let (allowance, has_blanking) = (self.allowance(duration), self.has_blanking);
        let is_seen = |spot: &ScanPoint| spot.is_lit() || !has_blanking;
        // How full the fullest patch round a point is, as a count for the smallest scale.
        let load = |counts: &[Counts; 2], at, more: f32| {
            counts.iter().zip(SCALES).map(|(counts, scale)| (counts.fullest(at) + more) / scale).fold(0.0, f32::max)
        };
        for counts in &mut self.counts {
            spots.iter().filter(|spot| is_seen(spot)).for_each(|spot| counts.add(spot.at));
        }
        let loads = Vec::from_iter(spots.iter().map(|spot| load(&self.counts, spot.at, 0.0)));
        self.counts.iter_mut().for_each(|counts| counts.clear(spots));

        let (mut kept, mut credit) = (Vec::<ScanPoint>::with_capacity(spots.len()), 0.999);
        for (index, &spot) in spots.iter().enumerate() {
            let latest = kept.len().checked_sub(self.max_dwell).map(|first| &kept[first..]);
            let has_stayed =
                latest.is_some_and(|latest| latest.iter().all(|old| old.at.distance(spot.at) < self.patch));
            let mut is_allowed = !has_stayed;
            if is_seen(&spot) && loads[index] > allowance {
                credit = f32::min(credit, 1.0) + MARGIN * allowance / loads[index];
                is_allowed &= credit >= 1.0 && load(&self.counts, spot.at, 1.0) <= allowance;
                if is_allowed {
                    credit -= 1.0;
                    self.counts.iter_mut().for_each(|counts| counts.add(spot.at));
                }
            }
            let is_swamped = has_stayed || loads[index] > SWAMPED * allowance;
            let neighbours = kept.last().zip(spots.get(index + 1));
            if is_allowed {
                kept.push(spot);
            } else if !neighbours.is_some_and(|(&last, &next)| self.can_skip([last, spot, next], is_swamped)) {
                kept.push(ScanPoint::blanked(spot.at));
            }
        }
        self.counts.iter_mut().for_each(|counts| counts.clear(spots));
        kept
    }
}
