//! Checks and builds the timing that every kind of key shares: frame, ease, step and repeat.

use super::SceneBuilder;
use crate::cel::error::Result;
use crate::cel::limits;
use crate::cel::motion::{Repeat, Timing, Track};
use crate::scene::schema::Field;
use crate::scene::setting::Spanned;
use crate::scene::values::{EaseName, Number, RepeatName};

/// A key's timing. It applies to each field that the key sets.
#[derive(Clone, Copy)]
pub struct When<'a> {
    pub frame: &'a Spanned<Number>,
    pub ease: Option<EaseName>,
    pub step: &'a Field<Number>,
    pub repeat: &'a Field<RepeatName>,
}

impl SceneBuilder<'_> {
    /// Checks that keys come in order. With `may_share`, two can fall on one frame.
    pub(super) fn in_order<'k>(
        &mut self,
        frames: impl IntoIterator<Item = &'k Spanned<Number>>,
        may_share: bool,
    ) -> Result<()> {
        let mut before = f64::MIN;
        for at in frames {
            let most = f64::from(limits::FRAMES - 1);
            let frame = self.within("frame", at, -most..=most)?;
            if frame < before {
                return Err(
                    self.refuse(at, format_args!("keys are out of order: frame {frame} comes after frame {before}"))
                );
            }
            if frame - before < 1e-6 && !may_share {
                return Err(self.refuse(at, format_args!("two keys set the same thing at frame {frame}")));
            }
            before = frame;
            self.last_key = self.last_key.max(frame);
        }
        Ok(())
    }

    /// Checks that keys come in order, and that each `step` and `repeat` has something to act on.
    /// `fields` says, for each field, which keys set it.
    pub(super) fn check_keys(&mut self, keys: &[When], fields: &[Vec<bool>]) -> Result<()> {
        self.in_order(keys.iter().map(|key| key.frame), true)?;
        for (index, key) in keys.iter().enumerate() {
            let mut own = fields.iter().filter(|sets| sets[index]);
            if let Some(step) = key.step.as_ref().filter(|_| own.clone().next().is_none()) {
                return Err(
                    self.refuse(step, "step applies to what its key sets, and this key sets nothing that moves")
                );
            }
            if let Some(repeat) = key.repeat.as_ref().filter(|_| !own.any(|sets| sets[..index].contains(&true))) {
                return Err(self.refuse(
                    repeat,
                    "repeat goes on the last key of a cycle, and no earlier key sets what this one does",
                ));
            }
        }
        Ok(())
    }

    /// The value that each key gives to one numeric field, checked against `range`. It is `None` if the key omits it.
    pub(super) fn numbers<'k>(
        &self,
        name: &str,
        fields: impl Iterator<Item = &'k Field<Number>>,
        range: std::ops::RangeInclusive<f64>,
    ) -> Result<Vec<Option<[f64; 1]>>> {
        fields.map(|field| Ok(self.optional(name, field, range.clone())?.map(|number| [number]))).collect()
    }

    /// Builds the track of a field that would leave its range under `repeat = "advance"`, and so loops instead.
    pub(super) fn level<const N: usize>(
        &mut self,
        name: &str,
        keys: &[When],
        values: impl IntoIterator<Item = Option<[f64; N]>>,
    ) -> Result<Track<N>> {
        self.bounded(name, keys, values).map(|(timing, values)| Track::timed(timing, values))
    }

    /// As [`Self::track`], except that `repeat = "advance"` becomes a loop.
    pub(super) fn bounded<T>(
        &mut self,
        name: &str,
        keys: &[When],
        values: impl IntoIterator<Item = Option<T>>,
    ) -> Result<(Timing, Vec<T>)> {
        let (timing, values) = self.track(name, keys, values)?;
        let repeat = if timing.repeat() == Repeat::Advance { Repeat::Loop } else { timing.repeat() };
        Ok((timing.repeating(repeat), values))
    }

    /// The timing and the values of the keys that set the field `name`.
    pub(super) fn track<T>(
        &mut self,
        name: &str,
        keys: &[When],
        values: impl IntoIterator<Item = Option<T>>,
    ) -> Result<(Timing, Vec<T>)> {
        let (keys, values): (Vec<&When>, Vec<T>) =
            keys.iter().zip(values).filter_map(|(key, value)| Some((key, value?))).unzip();
        self.in_order(keys.iter().map(|key| key.frame), false)?;
        let Some((last, earlier)) = keys.split_last() else { return Ok((Timing::default(), values)) };
        if let Some(early) = earlier.iter().find_map(|key| key.repeat.as_ref()) {
            let cause = format_args!(
                "repeat goes on the last key that sets {name}, which is at frame {}",
                last.frame.get_ref().0
            );
            return Err(self.refuse(early, cause));
        }
        let (mut steps, mut step) = (Vec::new(), 0.0);
        for key in &keys {
            step = self.optional("step, in frames,", key.step, 0.0..=limits::FRAMES.into())?.unwrap_or(step);
            steps.push(if step < 1e-6 { 0.0 } else { step });
        }
        let frames =
            keys.iter().map(|key| (key.frame.get_ref().0, key.ease.map(|ease| ease.0.plain()).unwrap_or_default()));
        let repeat = last.repeat.as_ref().map(|repeat| repeat.get_ref().0).unwrap_or_default();
        Ok((Timing::new(frames).stepped(steps).repeating(repeat), values))
    }
}
