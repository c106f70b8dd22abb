//! One clip of motion, split into a posture on the spot, a path over the ground, and the times when each foot is down.
//!
//! Time is measured in laps, where one lap is one playing of the clip.

use glam::DVec3;

use super::{Posed, Poses, Posture, Skeleton};

/// The number of samples of motion in each second.
pub const RATE: f64 = 60.0;
/// The path over the ground is averaged over this long, so that the figure's sway stays in its posture.
const SWAY_SECONDS: f64 = 1.0;
/// A foot stays up for at least this long, and down for at least half as long.
pub const LIFT_SECONDS: f64 = 0.15;

/// The length in frames of a clip that is a single pose. It is not zero, so that it is safe to divide by.
const INSTANT: f64 = 1e-6;

/// The source of a clip's postures.
#[derive(Clone, Debug)]
pub enum ClipMotion {
    Rest,
    /// Pose keys, with the clip's first and last frames.
    Keyed(Box<Poses>, [f64; 2]),
    /// Evenly spaced postures, including both ends. If they come from the model's own clip, the second field has that
    /// clip's index and the seconds at which they start and end in it.
    Sampled(Vec<Posture>, Option<(usize, [f64; 2])>),
}

/// How a clip is to play.
#[derive(Clone, Debug)]
pub struct ClipOptions {
    pub loops: bool,
    /// Whether the clip moves the figure over the ground. `None` leaves it as it was made. `Some(true)` also moves a
    /// walk on the spot forward, as far as its feet push it.
    pub travels: Option<bool>,
    pub speed: f64,
    /// The bones that it moves, if it is a layer.
    pub part: Option<Vec<bool>>,
}

/// A clip that has been analysed for one skeleton, and is ready to play.
#[derive(Clone, Debug)]
pub struct FigureClip {
    pub name: String,
    pub motion: ClipMotion,
    pub playing: ClipOptions,
    /// The length of one lap, in frames of the film.
    pub frames: f64,
    /// How far the motion has taken the figure at each sample.
    path: Vec<DVec3>,
    /// The travel that each lap adds, for a walk on the spot that is made to travel.
    lap_travel: DVec3,
    /// Each foot's bone, and whether the foot is down at each sample.
    contacts: Vec<(usize, Vec<bool>)>,
    /// The shares of a lap at which the first foot lands.
    landings: Vec<f64>,
}

/// The index at or before `share` of the way through `count` samples, and the share of the way to the next.
fn among(count: usize, share: f64) -> (usize, f64) {
    let place = share * (count - 1) as f64;
    let index = (place as usize).min(count - 2);
    (index, place - index as f64)
}

impl ClipMotion {
    fn at(&self, skeleton: &Skeleton, share: f64) -> Posture {
        match self {
            Self::Rest => skeleton.rest(),
            Self::Keyed(poses, [first, last]) => {
                // On its very last frame a cycle would start again.
                let (frame, mut posture) = ((first + (last - first) * share).min(last - 1e-6), skeleton.rest());
                poses.turn(frame, &mut posture);
                poses.reach(skeleton, frame, poses.stays([*first, *last]), &mut posture);
                posture
            }
            Self::Sampled(postures, _) => {
                let (index, share) = among(postures.len(), share);
                let mut posture = postures[index].clone();
                // A capture's quaternions may have either sign, so they are matched to blend the short way round.
                let mut next = postures[index + 1].clone();
                next.turns.iter_mut().zip(&posture.turns).for_each(|(own, other)| *own *= own.dot(*other).signum());
                posture.blend(&next, share, None);
                posture.turns.iter_mut().for_each(|own| *own *= own.w.signum());
                posture
            }
        }
    }
}

/// The smoothed path of the root's positions over the ground, measured from the first. It is level, except that a loop
/// keeps its net rise.
fn path(roots: &[DVec3], loops: bool) -> Vec<DVec3> {
    let last = roots.len() - 1;
    let net = if loops { roots[last] - roots[0] } else { (roots[last] - roots[0]).with_y(0.0) };
    let straight = |index: usize| net * index as f64 / last as f64;
    let sway = |index: usize| (roots[index] - roots[0] - straight(index)).with_y(0.0);
    let half = (SWAY_SECONDS * RATE / 2.0) as usize;
    let mean = |index: usize| {
        let half = if loops { half } else { half.min(index).min(last - index) };
        let around = (0..=2 * half).map(|step| sway((index + last * half + step - half) % last));
        if loops && last < 4 * half { DVec3::ZERO } else { around.sum::<DVec3>() / (2 * half + 1) as f64 }
    };
    let start = mean(0);
    (0..=last).map(|index| straight(index) + mean(index) - start).collect()
}

/// Inverts each run of `value` that is shorter than `least`.
fn drop_short(flags: &mut [bool], value: bool, least: usize, loops: bool) {
    let turn = flags.iter().position(|&flag| flag != value);
    let Some(turn) = turn.map(|turn| if loops { turn } else { 0 }) else { return };
    flags.rotate_left(turn);
    flags
        .chunk_by_mut(|a, b| a == b)
        .filter(|run| run[0] == value && run.len() < least)
        .for_each(|run| run.fill(!value));
    flags.rotate_right(turn);
}

/// The motion of one foot through a clip.
struct Footsteps {
    bone: usize,
    /// For each sample but the last: the foot's height above its lowest point, and its move to the next sample.
    steps: Vec<(f64, DVec3)>,
}

impl Footsteps {
    fn new(bone: usize, samples: &[Posed]) -> Self {
        let floor = samples.iter().map(|posed| posed.ends[bone].y).fold(f64::MAX, f64::min);
        let step = |pair: &[Posed]| (pair[0].ends[bone].y - floor, pair[1].ends[bone] - pair[0].ends[bone]);
        Self { bone, steps: samples.windows(2).map(step).collect() }
    }

    /// Whether the foot is down at each sample, which it is while it is low, and slow compared with the body's `pace`.
    /// `leg` is the leg's length, and `belt` is how far the ground moves under the figure in each sample.
    fn contacts(&self, leg: f64, belt: DVec3, pace: f64, loops: bool) -> Vec<bool> {
        const LOW_LEGS: f64 = 0.15;
        const SLOW_LEGS_A_SECOND: f64 = 0.2;
        let slow = (0.5 * pace).max(SLOW_LEGS_A_SECOND * leg / RATE);
        let is_down = |&(height, moved): &(f64, DVec3)| height < LOW_LEGS * leg && moved.distance(belt) < slow;
        let (mut flags, lift) = (Vec::from_iter(self.steps.iter().map(is_down)), (LIFT_SECONDS * RATE) as usize);
        drop_short(&mut flags, false, lift, loops);
        drop_short(&mut flags, true, lift / 2, loops);
        flags
    }
}

/// How far the ground moves in each sample under a figure that is on the spot, like a treadmill's belt. It is the
/// median move of whichever foot is lowest.
fn belt(feet: &[Footsteps], count: usize) -> DVec3 {
    let lowest = |index: usize| feet.iter().map(|foot| foot.steps[index]).min_by(|a, b| a.0.total_cmp(&b.0));
    let mut steps: Vec<_> = (0..count).filter_map(lowest).collect();
    // In a run no foot is down for much of the time, so only the lower half of the samples count.
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    steps.truncate(count.div_ceil(2));
    DVec3::from([0, 1, 2].map(|axis| {
        steps.sort_by(|a, b| a.1[axis].total_cmp(&b.1[axis]));
        steps.get(steps.len() / 2).filter(|_| axis != 1).map_or(0.0, |step| step.1[axis])
    }))
}

impl FigureClip {
    /// `seconds` is the motion's own length, and `feet` the bones whose ends may touch the ground.
    pub fn new(
        name: String,
        (motion, seconds): (ClipMotion, f64),
        playing: ClipOptions,
        skeleton: &Skeleton,
        feet: &[usize],
        fps: f64,
    ) -> Self {
        let count = ((seconds * RATE).round() as usize).max(1);
        let sample = |index: usize| skeleton.place(motion.at(skeleton, index as f64 / count as f64));
        let samples: Vec<_> = (0..=count).map(sample).collect();
        let path = path(&Vec::from_iter(samples.iter().map(|posed| posed.joints[skeleton.root])), playing.loops);
        let feet: Vec<_> = feet.iter().map(|&bone| Footsteps::new(bone, &samples)).collect();

        let leg = feet.iter().map(|foot| skeleton.limb_length(foot.bone)).fold(0.0, f64::max);
        let is_on_spot = playing.loops && path[count].length() < 0.05 * leg;
        let belt = if is_on_spot { belt(&feet, count) } else { DVec3::ZERO };
        let pace = belt.length() + path.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>() / count as f64;
        let mut contacts: Vec<_> =
            feet.iter().map(|foot| (foot.bone, foot.contacts(leg, belt, pace, playing.loops))).collect();
        let lands = |index: &usize| {
            contacts.first().is_some_and(|(_, down)| down[*index] && !down[(index + count - 1) % count])
        };
        let landings = (0..count).filter(lands).map(|index| index as f64 / count as f64).collect();

        // Feet are not planted if they are meant to slide back on the spot, or if keys already say where they belong.
        let is_sliding = playing.travels.map_or(belt.length() * count as f64 > 0.05 * leg, |travels| !travels);
        let is_placed = |foot: usize| match &motion {
            ClipMotion::Keyed(poses, ends) => {
                let is_anchored = poses.stays(*ends) && poses.anchors(skeleton).any(|anchor| anchor == foot);
                is_anchored || poses.reaches.iter().any(|reach| reach.bone == foot)
            }
            _ => false,
        };
        contacts.retain(|(foot, _)| seconds > 0.0 && !is_sliding && !is_placed(*foot));
        Self {
            name,
            frames: (seconds * fps / playing.speed).max(INSTANT),
            lap_travel: if playing.travels == Some(true) { -belt * count as f64 } else { DVec3::ZERO },
            contacts,
            motion,
            playing,
            path,
            landings,
        }
    }

    /// Splits `laps` into the whole laps and the share of the current one.
    fn parted(&self, laps: f64) -> (f64, f64) {
        // A frame worked out at another rate may miss the seam by a rounding error.
        let whole = if self.playing.loops { (laps + 1e-9).floor() } else { 0.0 };
        (whole, (laps - whole).clamp(0.0, 1.0))
    }

    fn along(&self, share: f64) -> DVec3 {
        let (index, share) = among(self.path.len(), share);
        self.path[index].lerp(self.path[index + 1], share)
    }

    /// The posture after `laps`, with the travel over the ground taken out.
    pub fn posture(&self, skeleton: &Skeleton, laps: f64) -> Posture {
        let (_, share) = self.parted(laps);
        let posture = self.motion.at(skeleton, share);
        Posture { offset: posture.offset - self.along(share), ..posture }
    }

    pub fn ground(&self, laps: f64) -> DVec3 {
        let (whole, share) = self.parted(laps);
        let own = self.along(1.0) * whole + self.along(share);
        if self.playing.travels == Some(false) { DVec3::ZERO } else { own + self.lap_travel * laps }
    }

    pub fn has_steps(&self, foot: usize) -> bool {
        self.contacts.iter().any(|(bone, _)| *bone == foot)
    }

    pub fn is_down(&self, foot: usize, laps: f64) -> bool {
        let at = |down: &[bool]| down[((self.parted(laps).1 * down.len() as f64) as usize).min(down.len() - 1)];
        self.contacts.iter().any(|(bone, down)| *bone == foot && at(down))
    }

    /// Whether the clip is a single pose, which takes no time.
    pub fn is_still(&self) -> bool {
        self.frames <= INSTANT
    }

    /// Whether the clip is a loop with footsteps in it.
    pub fn is_gait(&self) -> bool {
        self.playing.loops && !self.landings.is_empty()
    }

    /// The laps that this clip plays for each of `leader`'s, when their footsteps keep time.
    pub fn gearing(&self, leader: &Self) -> f64 {
        leader.landings.len().max(1) as f64 / self.landings.len().max(1) as f64
    }

    /// The laps at which this clip is in step with `leader`, when that has played `laps`.
    pub fn in_step(&self, leader: &Self, laps: f64) -> f64 {
        let [own, other] = [self, leader].map(|clip| clip.landings.first().copied().unwrap_or_default());
        own + (laps - other) * self.gearing(leader)
    }

    /// If this is one of the model's own clips, its index and the seconds into it after `laps`.
    pub fn source(&self, laps: f64) -> Option<(usize, f64)> {
        let ClipMotion::Sampled(_, Some((clip, [from, to]))) = self.motion else { return None };
        Some((clip, from + (to - from) * self.parted(laps).1))
    }
}
