//! The timing of a track's keys, apart from their values.
//!
//! A track that repeats is unrolled into *spans*, each from one key to the next one played. Steps and
//! holds count from the start of a span, also on a ping-pong's way back. Mirroring time instead would
//! show the last of a row of held drawings for only an instant.

use super::{Ease, hermite, steady_slope};

/// A frame this close to a key counts as on it, since one worked out at another rate may miss by a rounding error.
const SNAP_FRAMES: f64 = 1e-7;

/// The frames of a track's keys, in rising order, with the ease that follows each.
#[derive(Clone, Debug, Default)]
pub struct Timing {
    keys: Vec<(f64, Ease)>,
    /// For each key, how many frames each pose after it is held for. Zero, or no entry, means unbroken motion.
    steps: Vec<f64>,
    /// The frames between keys from which steps are counted afresh, in rising order.
    restarts: Vec<f64>,
    repeat: Repeat,
}

/// What a track does before its first key and after its last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeat {
    /// Plays once, and holds the first and last keys.
    #[default]
    Once,
    /// The last key is the seam: on its frame the first key plays again.
    Loop,
    /// Loops, but each lap starts from the value at which the last one ended.
    Advance,
    /// Plays forward and then backward.
    PingPong,
}

impl Repeat {
    /// Whether the last interval leads into the first.
    pub fn has_seam(self) -> bool {
        matches!(self, Self::Loop | Self::Advance)
    }
}

/// A moment, with its lap: the number of seams that lie between it and the keys as written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoopedMoment {
    pub moment: Moment,
    pub lap: f64,
}

/// A span: the stretch from one key to the next one played.
struct KeyInterval {
    start_frame: f64,
    from: usize,
    /// The interval that the span crosses. It is `from`, or the one before that on a ping-pong's way back.
    interval: usize,
    lap: f64,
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
        Self { keys: keys.into_iter().collect(), ..Self::default() }
    }

    /// After each key, a pose is held for that key's step, in frames: 2 is on twos, and 0 is unbroken.
    pub fn stepped(self, steps: impl IntoIterator<Item = f64>) -> Self {
        Self { steps: steps.into_iter().collect(), ..self }
    }

    /// Makes a new step begin on each of `frames`, as one does on a key.
    pub fn restarting_steps(self, frames: impl IntoIterator<Item = f64>) -> Self {
        Self { restarts: frames.into_iter().collect(), ..self }
    }

    /// Sets how the track repeats. A track with fewer than two keys always plays once.
    pub fn repeating(self, repeat: Repeat) -> Self {
        Self { repeat: if self.keys.len() < 2 { Repeat::Once } else { repeat }, ..self }
    }

    pub fn repeat(&self) -> Repeat {
        self.repeat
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

    /// The number of spans in a lap, and the frames that they take. The track must repeat.
    fn lap(&self) -> (i64, f64) {
        let last = self.keys.len() - 1;
        let ways = if self.repeat == Repeat::PingPong { 2 } else { 1 };
        (last as i64 * ways, (self.frame(last) - self.frame(0)) * ways as f64)
    }

    /// The number of the span that holds `frame`. Span 0 starts at the first key.
    fn span_at(&self, frame: f64) -> i64 {
        let last_up_to = |frame: f64| self.keys.partition_point(|&(at, _)| at <= frame).saturating_sub(1) as i64;
        if self.repeat == Repeat::Once {
            return last_up_to(frame + SNAP_FRAMES);
        }
        let ((spans, period), last) = (self.lap(), self.keys.len() - 1);
        let since_first = frame + SNAP_FRAMES - self.frame(0);
        let lap = (since_first / period).floor();
        let within = self.frame(0) + since_first - lap * period;
        let span = if self.repeat == Repeat::PingPong && within >= self.frame(last) {
            spans - 1 - last_up_to(2.0 * self.frame(last) - within).min(last as i64 - 1)
        } else {
            last_up_to(within).min(last as i64 - 1)
        };
        (lap.clamp(-1e15, 1e15) as i64).saturating_mul(spans).saturating_add(span)
    }

    fn span(&self, number: i64) -> KeyInterval {
        if self.repeat == Repeat::Once {
            let key = number as usize;
            return KeyInterval { start_frame: self.frame(key), from: key, interval: key, lap: 0.0 };
        }
        let ((spans, period), last) = (self.lap(), self.keys.len() - 1);
        let (laps, index) = (number.div_euclid(spans) as f64, number.rem_euclid(spans) as usize);
        let lap = if self.repeat.has_seam() { laps } else { 0.0 };
        if index < last {
            return KeyInterval { start_frame: self.frame(index) + laps * period, from: index, interval: index, lap };
        }
        let from = 2 * last - index;
        KeyInterval {
            start_frame: 2.0 * self.frame(last) - self.frame(from) + laps * period,
            from,
            interval: from - 1,
            lap,
        }
    }

    /// Whether there are inbetweens after `key`.
    fn moves_after(&self, key: usize) -> bool {
        key + 1 < self.keys.len() && self.ease(key) != Ease::Hold
    }

    /// The frame whose pose shows at `frame`: the start of its step, counted from the key just left.
    pub fn held_frame(&self, frame: f64) -> f64 {
        if self.steps.is_empty() || self.keys.is_empty() {
            return frame;
        }
        let span = self.span(self.span_at(frame));
        match self.steps.get(span.interval) {
            Some(&step) if step > 0.0 => {
                let since = frame + SNAP_FRAMES - span.start_frame;
                let restart = self.restarts.iter().map(|at| at - self.frame(span.from)).rfind(|&after| after <= since);
                let after = restart.filter(|_| span.from == span.interval).unwrap_or(0.0).max(0.0);
                span.start_frame + after + ((since - after) / step).floor() * step
            }
            _ => frame,
        }
    }

    /// Where `frame` would fall if there were no steps.
    pub fn unstepped_moment(&self, frame: f64) -> LoopedMoment {
        if self.keys.is_empty() {
            return LoopedMoment { moment: Moment::At(0), lap: 0.0 };
        }
        let KeyInterval { start_frame, from, interval, lap } = self.span(self.span_at(frame));
        if !self.moves_after(interval) || frame - start_frame < SNAP_FRAMES {
            return LoopedMoment { moment: Moment::At(from), lap };
        }
        let share = ((frame - start_frame) / self.interval(interval)).min(1.0);
        LoopedMoment { moment: Moment::After(interval, if from == interval { share } else { 1.0 - share }), lap }
    }

    /// The frame of the first lap that plays as `frame` does.
    pub fn within_lap(&self, frame: f64) -> f64 {
        let KeyInterval { start_frame, from, interval, .. } = self.span(self.span_at(frame));
        self.frame(from) + if from == interval { frame - start_frame } else { start_frame - frame }
    }

    pub fn looped(&self, frame: f64) -> LoopedMoment {
        self.unstepped_moment(self.held_frame(frame))
    }

    /// Where `frame` falls among the keys. A track holds before its first key and after its last, unless it repeats.
    pub fn moment(&self, frame: f64) -> Moment {
        self.looped(frame).moment
    }

    /// Whether a key falls on `frame`, in any lap.
    pub fn has_key_on(&self, frame: f64) -> bool {
        !self.keys.is_empty() && (self.span(self.span_at(frame)).start_frame - frame).abs() <= 2.0 * SNAP_FRAMES
    }

    /// Whether the value may jump after `from` and up to `to`, because a hold ends or a loop starts again.
    pub fn may_cut_between(&self, from: f64, to: f64) -> bool {
        let spans = (self.span_at(from)..self.span_at(to)).take(2 * self.keys.len());
        spans.map(|number| self.span(number).interval).any(|interval| {
            self.ease(interval) == Ease::Hold || (self.repeat == Repeat::Loop && interval + 2 == self.keys.len())
        })
    }

    /// The keys and intervals that play from `frame` on, each with the frames until it starts. It lists those within
    /// `reach` frames, and always the next key and the interval after it, but no more than one lap.
    pub fn moments_ahead(&self, frame: f64, reach: f64) -> impl Iterator<Item = (f64, Moment)> {
        let now = self.span_at(frame);
        let end = if self.repeat == Repeat::Once { self.keys.len() as i64 } else { now.saturating_add(self.lap().0) };
        let spans = (now..end).map(|number| self.span(number)).enumerate();
        spans.take_while(move |(ahead, span)| *ahead <= 1 || span.start_frame <= frame + reach).flat_map(
            move |(ahead, span)| {
                let wait = (span.start_frame - frame).max(0.0);
                let inbetweens = self.moves_after(span.interval).then_some((wait, Moment::After(span.interval, 0.0)));
                // Before its first key, a track already shows it.
                std::iter::once((if ahead == 0 { 0.0 } else { wait }, Moment::At(span.from))).chain(inbetweens)
            },
        )
    }

    /// The intervals that end and start at `key`, each named by its first key. A loop's first and last keys both lie
    /// between its last interval and its first. It is `None` at an end of the track, where the value is at rest.
    pub fn intervals_around(&self, key: usize) -> Option<[usize; 2]> {
        if key > 0 && key + 1 < self.keys.len() {
            return Some([key - 1, key]);
        }
        self.repeat.has_seam().then(|| [self.keys.len() - 2, 0])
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

    /// Applies [`Self::slope_between`] to each part of a value. `change` gives an interval's change.
    pub fn slope_at<const N: usize>(&self, key: usize, change: impl Fn(usize) -> [f64; N]) -> [f64; N] {
        let Some(around) = self.intervals_around(key) else { return [0.0; N] };
        let [before, after] = around.map(change);
        std::array::from_fn(|part| self.slope_between(around, [before[part], after[part]]))
    }

    /// How far a value has moved after the share `t` of the interval after `key`, over which its whole change is `by`.
    /// A smooth interval asks `slope` for the change per frame at its two keys.
    pub fn eased<const N: usize>(
        &self,
        key: usize,
        t: f64,
        by: [f64; N],
        slope: impl Fn(usize) -> [f64; N],
    ) -> [f64; N] {
        if self.ease(key) != Ease::Smooth {
            let progress = self.ease(key).progress(t);
            return by.map(|by| by * progress);
        }
        let [leaving, arriving] = [key, key + 1].map(slope);
        let ([of_change, of_leaving, of_arriving], frames) = (hermite(t), self.interval(key));
        std::array::from_fn(|part| {
            by[part] * of_change + (leaving[part] * of_leaving + arriving[part] * of_arriving) * frames
        })
    }
}
