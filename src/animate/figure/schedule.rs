//! Which clips play when: one after another with cross-fades, mixed in step, and layered.
//!
//! A mix changes the length of a stride and the time that it takes, so a figure's position depends on all the earlier
//! weights. That is integrated once, and stored at milestones between the mix's keys. Elsewhere it has a closed form.

use glam::DVec3;

use super::{FigureClip, Posture, Skeleton, smooth};
use crate::cel::motion::Track;

/// The number of milestones in each frame, and the most that there are between two keys.
const MILESTONES: (f64, usize) = (4.0, 1024);

/// A cue: the frame at which a clip starts, and how long it takes to fade in over the clip before.
#[derive(Clone, Copy, Debug)]
pub struct ClipStart {
    pub clip: usize,
    pub frame: f64,
    pub fade_frames: f64,
}

/// How far a clip has played and travelled by one frame.
#[derive(Clone, Copy, Debug)]
struct Milestone {
    frame: f64,
    laps: f64,
    /// The travel over the ground since the clip's cue.
    ground: DVec3,
}

/// One playing of a clip, from its cue until the next clip has faded in.
#[derive(Debug)]
struct ClipRun {
    cue: ClipStart,
    milestones: Vec<Milestone>,
    /// The offset that is added to the run's travel once it has faded in, so that the figure does not jump.
    origin: DVec3,
}

/// A figure's clips, with when each one plays and how they are mixed.
#[derive(Debug)]
pub struct ClipSchedule {
    pub clips: Vec<FigureClip>,
    /// The index of each clip that is mixed in, with its keyed weight.
    mixes: Vec<(usize, Track<1>)>,
    runs: Vec<ClipRun>,
}

/// The frame of the last key up to `frame` at which a weight is zero, or else the frame of its first key.
fn entrance(weight: &Track<1>, frame: f64) -> f64 {
    let keys = (1..=weight.timing().moment(frame).key()).rev().map(|key| weight.timing().frame(key));
    let zero = keys.into_iter().find(|&key| weight.at(key) == Some([0.0]));
    zero.unwrap_or(weight.timing().frame(0))
}

/// The laps of a clip that has been mixed in for `frames`, when `leader` has played `laps`. Only a loop keeps in step.
fn beside(clip: &FigureClip, leader: &FigureClip, laps: f64, frames: f64) -> f64 {
    if clip.playing.loops { clip.in_step(leader, laps) } else { frames / clip.frames }
}

impl ClipSchedule {
    /// Makes a schedule from at least one cue. The cues must be in order of frame.
    pub fn new(clips: Vec<FigureClip>, cues: &[ClipStart], mixes: Vec<(usize, Track<1>)>) -> Self {
        let timings = mixes.iter().map(|(_, weight)| weight.timing());
        let mut keys: Vec<_> =
            timings.flat_map(|timing| (0..timing.key_count()).map(|key| timing.frame(key))).collect();
        keys.sort_by(f64::total_cmp);
        keys.dedup();
        let mut score = Self { clips, mixes, runs: Vec::new() };
        for (index, &cue) in cues.iter().enumerate() {
            // A fade is over before the next begins, so no more than two runs ever show.
            let next = cues.get(index + 1);
            let room = if index == 0 { 0.0 } else { next.map_or(f64::MAX, |next| next.frame - cue.frame) };
            let cue = ClipStart { fade_frames: cue.fade_frames.min(room), ..cue };
            let until = next.map_or(f64::MAX, |next| next.frame + next.fade_frames);
            let milestones = score.milestones(cue, keys.iter().copied().skip_while(|&key| key <= cue.frame), until);
            score.runs.push(ClipRun { cue, milestones, origin: DVec3::ZERO });
            if index > 0 {
                let end = cue.frame + cue.fade_frames;
                score.runs[index].origin = score.fading(index, end, 1.0) - score.reached(index, end).ground;
            }
        }
        score
    }

    /// The milestones of a run from its cue to `until`. A gait that follows another gait starts in step with it.
    fn milestones(&self, cue: ClipStart, keys: impl Iterator<Item = f64>, until: f64) -> Vec<Milestone> {
        let (own, before) = (&self.clips[cue.clip], self.runs.last().map(|run| &self.clips[run.cue.clip]));
        let laps = before.filter(|before| before.is_gait() && own.is_gait()).map_or(0.0, |before| {
            own.in_step(before, self.reached(self.runs.len() - 1, cue.frame).laps).rem_euclid(1.0)
        });
        let mut milestones = vec![Milestone { frame: cue.frame, laps, ground: DVec3::ZERO }];
        for key in keys {
            let from = milestones[milestones.len() - 1].frame;
            let frames = key.min(until) - from;
            let count = ((frames * MILESTONES.0).ceil() as usize).min(MILESTONES.1);
            for step in 1..=count {
                let frame = from + frames * step as f64 / count as f64;
                milestones.push(self.advance(own, milestones[milestones.len() - 1], frame));
            }
        }
        milestones
    }

    /// The mixed clips that have any weight at `frame`: the layers if `are_layers`, and otherwise the whole-body clips.
    fn mixed(&self, frame: f64, are_layers: bool) -> impl Iterator<Item = (&FigureClip, f64, &Track<1>)> {
        let weighed = self
            .mixes
            .iter()
            .map(move |(clip, track)| (&self.clips[*clip], track.at(frame).unwrap_or_default()[0].min(1.0), track));
        weighed.filter(move |(clip, weight, _)| *weight > 0.0 && clip.playing.part.is_some() == are_layers)
    }

    /// Integrates from a milestone to `frame`, with the weights as they are half way. A clip that is a single pose
    /// takes its lap time from the clips that it is mixed with.
    fn advance(&self, own: &FigureClip, from: Milestone, frame: f64) -> Milestone {
        let mixed = || self.mixed(from.frame.midpoint(frame), false);
        let geared = mixed().filter(|(other, ..)| other.playing.loops && !other.is_still());
        let lap = geared.fold((!own.is_still()).then_some(own.frames), |lap, (other, weight, _)| {
            let theirs = other.frames * other.gearing(own);
            Some(lap.map_or(theirs, |lap| lap + (theirs - lap) * weight))
        });
        let laps = from.laps + lap.map_or(0.0, |lap| (frame - from.frame) / lap);
        let moved = mixed().fold(own.ground(laps) - own.ground(from.laps), |moved, (other, weight, track)| {
            let start = entrance(track, from.frame.midpoint(frame));
            let [before, after] =
                [(from.laps, from.frame), (laps, frame)].map(|(laps, frame)| beside(other, own, laps, frame - start));
            moved.lerp(other.ground(after) - other.ground(before), weight)
        });
        Milestone { frame, laps, ground: from.ground + moved }
    }

    /// How far a run has got by `frame`. A clip that is cued at the film's start is taken to have been playing before
    /// it, but a later one waits for its cue.
    fn reached(&self, run: usize, frame: f64) -> Milestone {
        let ClipRun { cue, milestones, .. } = &self.runs[run];
        let frame = if cue.frame > 0.0 { frame.max(cue.frame) } else { frame };
        let passed = milestones.partition_point(|milestone| milestone.frame <= frame);
        self.advance(&self.clips[cue.clip], milestones[passed.saturating_sub(1)], frame)
    }

    /// The run that was cued last, and the share of its fade that has passed.
    fn latest(&self, frame: f64) -> (usize, f64) {
        let run = self.runs.partition_point(|run| run.cue.frame <= frame + 1e-7).saturating_sub(1);
        let cue = self.runs[run].cue;
        (run, if cue.fade_frames > 0.0 { ((frame - cue.frame) / cue.fade_frames).clamp(0.0, 1.0) } else { 1.0 })
    }

    /// The figure's travel when `run` is `t` of the way through its fade. Speeds are faded, not positions, or a figure
    /// that stops would step back. The mean of the fade up to `t` is t² - t³/2.
    fn fading(&self, run: usize, frame: f64, t: f64) -> DVec3 {
        let [start, now] = [self.runs[run].cue.frame, frame].map(|frame| self.reached(run - 1, frame).ground);
        self.runs[run - 1].origin + start + (now - start).lerp(self.reached(run, frame).ground, t * t * (1.0 - t / 2.0))
    }

    pub fn ground(&self, frame: f64) -> DVec3 {
        let (run, t) = self.latest(frame);
        if t < 1.0 { self.fading(run, frame, t) } else { self.runs[run].origin + self.reached(run, frame).ground }
    }

    /// Evaluates `of` for each clip that plays at `frame`, at that clip's laps, and blends the results as the clips
    /// are.
    fn blended<T>(&self, frame: f64, of: impl Fn(&FigureClip, f64) -> T, blend: impl Fn(&mut T, &T, f64)) -> T {
        let of_run = |run: usize| {
            let (own, laps) = (&self.clips[self.runs[run].cue.clip], self.reached(run, frame).laps);
            let mut value = of(own, laps);
            for (other, weight, track) in self.mixed(frame, false) {
                blend(&mut value, &of(other, beside(other, own, laps, frame - entrance(track, frame))), weight);
            }
            value
        };
        let (run, t) = self.latest(frame);
        let mut value = of_run(run);
        if t < 1.0 {
            blend(&mut value, &of_run(run - 1), 1.0 - smooth(t));
        }
        value
    }

    /// The blended posture at `frame`, layers included, with the travel over the ground taken out.
    pub fn posture(&self, skeleton: &Skeleton, frame: f64) -> Posture {
        let of = |clip: &FigureClip, laps| clip.posture(skeleton, laps);
        let mut posture = self.blended(frame, of, |own, other, share| own.blend(other, share, None));
        for (layer, weight, track) in self.mixed(frame, true) {
            let laps = (frame - entrance(track, frame)) / layer.frames;
            posture.blend(&of(layer, laps), weight, layer.playing.part.as_deref());
        }
        posture
    }

    /// Whether any clip has footsteps for `foot` that are to be planted.
    pub fn has_steps(&self, foot: usize) -> bool {
        self.clips.iter().any(|clip| clip.has_steps(foot))
    }

    pub fn is_down(&self, foot: usize, frame: f64) -> bool {
        let of = |clip: &FigureClip, laps| f64::from(clip.is_down(foot, laps));
        let is_taken = |(layer, weight, _): (&FigureClip, f64, _)| {
            weight > 0.5 && layer.playing.part.iter().any(|part| part[foot])
        };
        self.blended(frame, of, |own, other, share| *own += (other - *own) * share) > 0.5
            && !self.mixed(frame, true).any(is_taken)
    }

    /// The clip that was cued last.
    pub fn playing(&self, frame: f64) -> &FigureClip {
        &self.clips[self.runs[self.latest(frame).0].cue.clip]
    }

    /// If the clip that was cued last is one of the model's own, its index and the seconds into it.
    pub fn source(&self, frame: f64) -> Option<(usize, f64)> {
        self.playing(frame).source(self.reached(self.latest(frame).0, frame).laps)
    }
}
