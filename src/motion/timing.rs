//! When a track's keys fall, whatever they hold.

use super::{Ease, steady_slope};

/// The frames of a track's keys, in rising order, and the ease after each.
#[derive(Clone, Debug, Default)]
pub struct Timing {
    keys: Vec<(f64, Ease)>,
}

/// Where a frame falls among a track's keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// On a key, or holding it.
    At(usize),
    /// Between a key and the next, with the share of the interval that has passed.
    After(usize, f64),
}

impl Moment {
    /// The last key at or before this moment.
    pub fn key(self) -> usize {
        let (Self::At(key) | Self::After(key, _)) = self;
        key
    }
}

impl Timing {
    pub fn new(keys: impl IntoIterator<Item = (f64, Ease)>) -> Self {
        Self { keys: keys.into_iter().collect() }
    }

    pub fn key_count(&self) -> usize {
        self.keys.len()
    }

    pub fn frame(&self, key: usize) -> f64 {
        self.keys[key].0
    }

    pub fn ease(&self, key: usize) -> Ease {
        self.keys[key].1
    }

    /// The frames from `key` to the next.
    pub fn interval(&self, key: usize) -> f64 {
        self.frame(key + 1) - self.frame(key)
    }

    /// A track holds before its first key and after its last.
    pub fn moment(&self, frame: f64) -> Moment {
        // A frame worked out at another rate may miss its key by a rounding error.
        const SNAP_FRAMES: f64 = 1e-7;
        let next = self.keys.partition_point(|&(at, _)| at <= frame + SNAP_FRAMES);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.keys.len() || self.ease(key) == Ease::Hold || frame - self.frame(key) < SNAP_FRAMES
        {
            return Moment::At(key);
        }
        Moment::After(key, (frame - self.frame(key)) / self.interval(key))
    }

    /// The keys and intervals that play from `frame` on, each with the frames until it does: all
    /// within `reach` frames, and always the next key and the interval after it.
    pub fn moments_ahead(&self, frame: f64, reach: f64) -> impl Iterator<Item = (f64, Moment)> {
        let now = self.moment(frame).key();
        let keys = (now..self.keys.len()).take_while(move |&key| key <= now + 1 || self.frame(key) <= frame + reach);
        keys.flat_map(move |key| {
            let wait = (self.frame(key) - frame).max(0.0);
            let has_interval = key + 1 < self.keys.len() && self.ease(key) != Ease::Hold;
            [Some((wait, Moment::At(key))), has_interval.then_some((wait, Moment::After(key, 0.0)))]
                .into_iter()
                .flatten()
        })
    }

    /// The intervals that end and start at `key`, each named by its first key.
    pub fn intervals_around(&self, key: usize) -> Option<[usize; 2]> {
        (key > 0 && key + 1 < self.keys.len()).then(|| [key - 1, key])
    }

    /// The change per frame with which a smooth interval passes `key`, given how much the value
    /// changes over the intervals around it.
    ///
    /// Next to another ease it takes up that ease's speed, as far as it can without overshoot.
    pub fn slope_between(&self, [before, after]: [usize; 2], changes: [f64; 2]) -> f64 {
        let frames = [before, after].map(|key| self.interval(key));
        let slopes = [changes[0] / frames[0], changes[1] / frames[1]];
        let within_reach = |wanted: f64, own: f64| if wanted * own > 0.0 { own * (wanted / own).min(3.0) } else { 0.0 };
        match (self.ease(before).end_rates(), self.ease(after).end_rates()) {
            (Some([_, rate]), _) => within_reach(slopes[0] * rate, slopes[1]),
            (_, Some([rate, _])) => within_reach(slopes[1] * rate, slopes[0]),
            (None, None) => steady_slope((slopes[0], frames[0]), (slopes[1], frames[1])),
        }
    }

    /// [`Self::slope_between`] for each part of a value. `change` gives an interval's change.
    pub fn slope_at<const N: usize>(&self, key: usize, change: impl Fn(usize) -> [f64; N]) -> [f64; N] {
        let Some(around) = self.intervals_around(key) else { return [0.0; N] };
        let [before, after] = around.map(change);
        std::array::from_fn(|part| self.slope_between(around, [before[part], after[part]]))
    }
}
