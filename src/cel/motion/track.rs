//! Keyed numbers and vectors.

use std::array::from_fn;

use super::{Ease, LoopedMoment, Moment, Repeat, Timing};

/// A value at a frame, with the ease that leads on to the next key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key<T> {
    pub frame: f64,
    pub value: T,
    pub ease: Ease,
}

/// A value of `N` numbers that is keyed over time.
#[derive(Clone, Debug, Default)]
pub struct Track<const N: usize> {
    timing: Timing,
    values: Vec<[f64; N]>,
    /// For each key, the sum of the jumps at the ends of the holds before it.
    cuts: Vec<[f64; N]>,
    /// The change per frame at each key that has been given one.
    slopes: Vec<Option<[f64; N]>>,
    /// The constant acceleration over each interval, per frame squared. It may be empty.
    falls: Vec<[f64; N]>,
}

impl<const N: usize> Track<N> {
    /// A track that plays once. The keys' frames must rise.
    pub fn new(keys: &[Key<[f64; N]>]) -> Self {
        Self::timed(
            Timing::new(keys.iter().map(|key| (key.frame, key.ease))),
            keys.iter().map(|key| key.value).collect(),
        )
    }

    /// `values` must have one value for each of the timing's keys.
    pub fn timed(timing: Timing, values: Vec<[f64; N]>) -> Self {
        let mut cut = [0.0; N];
        let cuts = (0..values.len()).map(|key| {
            if key > 0 && timing.ease(key - 1) == Ease::Hold {
                cut = from_fn(|part| cut[part] + values[key][part] - values[key - 1][part]);
            }
            cut
        });
        Self { cuts: cuts.collect(), timing, values, slopes: Vec::new(), falls: Vec::new() }
    }

    /// Sets a slope for any of the keys. Smooth intervals pass the key with that slope, even if they then overshoot.
    pub fn sloped(self, slopes: Vec<Option<[f64; N]>>) -> Self {
        Self { slopes, ..self }
    }

    /// Gives each interval a constant acceleration, which bends it into a parabola that still passes through its keys.
    pub fn falling(self, falls: Vec<[f64; N]>) -> Self {
        Self { falls, ..self }
    }

    pub fn timing(&self) -> &Timing {
        &self.timing
    }

    pub(super) fn values(&self) -> &[[f64; N]] {
        &self.values
    }

    fn change(&self, from: usize, to: usize) -> [f64; N] {
        from_fn(|part| self.values[to][part] - self.values[from][part])
    }

    /// The value at `frame`; `None` if the track has no keys.
    pub fn at(&self, frame: f64) -> Option<[f64; N]> {
        self.on(self.timing.looped(frame))
    }

    pub(super) fn on(&self, looped: LoopedMoment) -> Option<[f64; N]> {
        let from = *self.values.get(looped.moment.key())?;
        let change = |key: usize| self.change(key, key + 1);
        let slope =
            |key: usize| self.slopes.get(key).copied().flatten().unwrap_or_else(|| self.timing.slope_at(key, change));
        let by = match looped.moment {
            Moment::At(_) => [0.0; N],
            Moment::After(key, t) => {
                let (eased, sag) = (
                    self.timing.eased(key, t, change(key), slope),
                    self.timing.interval(key).powi(2) * t * (t - 1.0) / 2.0,
                );
                self.falls.get(key).map_or(eased, |fall| from_fn(|part| eased[part] + fall[part] * sag))
            }
        };
        let laps = if self.timing.repeat() == Repeat::Advance { looped.lap } else { 0.0 };
        let each_lap = self.change(0, self.values.len() - 1);
        Some(from_fn(|part| from[part] + by[part] + laps * each_lap[part]))
    }

    /// The sum of every jump up to `looped`, at the ends of holds and at a loop's seams.
    pub(super) fn cut_by(&self, looped: LoopedMoment) -> [f64; N] {
        let Some(last) = self.values.len().checked_sub(1) else { return [0.0; N] };
        let seam = if self.timing.repeat() == Repeat::Loop { self.change(last, 0) } else { [0.0; N] };
        from_fn(|part| self.cuts[looped.moment.key()][part] + looped.lap * (self.cuts[last][part] + seam[part]))
    }

    /// The value with steps and cuts taken out, so that it changes only as the track moves. It is zero with no keys.
    pub fn unbroken(&self, frame: f64) -> [f64; N] {
        let looped = self.timing.unstepped_moment(frame);
        let (value, cut) = (self.on(looped).unwrap_or([0.0; N]), self.cut_by(looped));
        from_fn(|part| value[part] - cut[part])
    }
}
