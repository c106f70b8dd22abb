//! Keyed numbers and vectors.

use super::{Ease, Moment, Timing, hermite};

/// A value at a frame, and the way on from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key<T> {
    pub frame: f64,
    pub value: T,
    pub ease: Ease,
}

/// `N` numbers that change together.
#[derive(Clone, Debug, Default)]
pub struct Track<const N: usize> {
    timing: Timing,
    values: Vec<[f64; N]>,
}

impl<const N: usize> Track<N> {
    /// The keys' frames must rise.
    pub fn new(keys: &[Key<[f64; N]>]) -> Self {
        Self {
            timing: Timing::new(keys.iter().map(|key| (key.frame, key.ease))),
            values: keys.iter().map(|key| key.value).collect(),
        }
    }

    /// The value at `frame`; `None` if the track has no keys.
    pub fn at(&self, frame: f64) -> Option<[f64; N]> {
        let (key, t) = match self.timing.moment(frame) {
            Moment::At(key) => return self.values.get(key).copied(),
            Moment::After(key, t) => (key, t),
        };
        let change =
            |key: usize| std::array::from_fn::<_, N, _>(|part| self.values[key + 1][part] - self.values[key][part]);
        let (from, by, ease) = (self.values[key], change(key), self.timing.ease(key));
        if ease != Ease::Smooth {
            let progress = ease.progress(t);
            return Some(std::array::from_fn(|part| from[part] + by[part] * progress));
        }
        let [leaving, arriving] = [key, key + 1].map(|key| self.timing.slope_at(key, change));
        let ([of_change, of_leaving, of_arriving], frames) = (hermite(t), self.timing.interval(key));
        Some(std::array::from_fn(|part| {
            from[part] + by[part] * of_change + (leaving[part] * of_leaving + arriving[part] * of_arriving) * frames
        }))
    }
}
