//! Swings chains of lagging bones, such as tails and hair.
//!
//! The end of each such bone follows its rigid position on a spring, as a lagging plane does, with one more spring for
//! each link of its chain. Its trail is the offset that the springs give it. The bone then points from its trailing
//! joint to its trailing end, and keeps its length.

use std::collections::VecDeque;

use glam::{DAffine3, DVec3};

use super::skeleton::arc;
use super::{Figure, Posed, Skeleton};
use crate::cel::motion::LagFilter;

/// The most samples of the past that a frame needs.
const MAX_SAMPLES: f64 = 256.0;
/// The trails may bring a bone's end towards its joint by this share of its length at most. Otherwise a falling
/// figure's hair would flip in one frame.
const MAX_SHORTENING: f64 = 0.7;

/// The source of a figure's motion as a whole through the world.
pub trait Carrier {
    fn world_from_figure(&self, frame: f64) -> DAffine3;
    /// Whether the figure may jump after frame `from` and no later than `to`. A jump does not swing the chains.
    fn may_cut_between(&self, from: f64, to: f64) -> bool;
}

/// The bones that lag, parents first, each with its springs.
#[derive(Debug, Default)]
pub struct Chains {
    links: Vec<(usize, LagFilter)>,
    horizon_frames: f64,
    /// The interval between samples of the past, which fall on its multiples.
    step_frames: f64,
}

/// A cache of the samples that were last needed. Each has the rigid ends of the lagging bones in the world, and whether
/// there is a cut just before it.
#[derive(Debug, Default)]
pub struct SwingHistory {
    first: i64,
    samples: VecDeque<(Vec<DVec3>, bool)>,
}

impl Chains {
    pub fn new(skeleton: &Skeleton) -> Self {
        let link = |bone: usize| {
            let chain: Vec<_> = skeleton.lineage(bone).map_while(|above| skeleton.bones[above].lag).collect();
            (!chain.is_empty()).then(|| (bone, LagFilter::new(&chain)))
        };
        let links: Vec<_> = (0..skeleton.bones.len()).filter_map(link).collect();
        let horizon_frames = links.iter().map(|(_, lag_filter)| lag_filter.horizon_frames()).fold(0.0, f64::max);
        let least = skeleton.bones.iter().filter_map(|bone| bone.lag).map(|lag| lag.frames).fold(3.0, f64::min);
        Self { links, horizon_frames, step_frames: (least / 3.0).max(horizon_frames / MAX_SAMPLES) }
    }

    /// Updates `past` to hold the samples from `horizon_frames` before `frame` to just after it.
    fn recall(&self, figure: &Figure, frame: f64, carrier: &dyn Carrier, past: &mut SwingHistory) {
        let [first, last] = [frame - self.horizon_frames, frame].map(|frame| (frame / self.step_frames).floor() as i64);
        let stale = usize::try_from(first - past.first).unwrap_or(usize::MAX);
        past.samples.drain(..stale.min(past.samples.len()));
        past.first = first;
        for index in first + past.samples.len() as i64..=last + 1 {
            let at = index as f64 * self.step_frames;
            let (posed, world_from_figure) = (figure.skeleton.place(figure.posture(at)), carrier.world_from_figure(at));
            let ends = self.links.iter().map(|(bone, _)| world_from_figure.transform_point3(posed.ends[*bone]));
            let before = at - self.step_frames;
            past.samples
                .push_back((ends.collect(), carrier.may_cut_between(before, at) || figure.may_cut_between(before, at)));
        }
    }

    /// The offset from the rigid position of a link's end to where its springs have it, in the world.
    fn trail(&self, link: usize, frame: f64, past: &SwingHistory) -> DVec3 {
        let (mut unbroken, mut moved) = (vec![DVec3::ZERO], DVec3::ZERO);
        for ((before, _), (after, is_cut)) in past.samples.iter().zip(past.samples.iter().skip(1)) {
            moved = if *is_cut { moved } else { after[link] - before[link] };
            unbroken.push(unbroken[unbroken.len() - 1] + moved);
        }
        let leader = |frame: f64| {
            let place = frame / self.step_frames - past.first as f64;
            let index = (place as usize).min(unbroken.len() - 2);
            unbroken[index].lerp(unbroken[index + 1], place - index as f64).into()
        };
        self.links[link].1.behind(frame, leader).into()
    }

    pub(super) fn swing(&self, figure: &Figure, frame: f64, carrier: &dyn Carrier, past: &mut SwingHistory) -> Posed {
        let (skeleton, rigid) = (&figure.skeleton, figure.skeleton.place(figure.posture(frame)));
        let figure_from_world = (!self.links.is_empty()).then(|| carrier.world_from_figure(frame).matrix3.inverse());
        let Some(figure_from_world) = figure_from_world.filter(|matrix| matrix.is_finite()) else { return rigid };
        self.recall(figure, frame, carrier, past);
        let within = DVec3::new(1.0, 1.0, f64::from(!skeleton.is_flat()));
        let (mut trails, mut posed) = (vec![DVec3::ZERO; skeleton.bones.len()], rigid.clone());
        for (link, &(bone, _)) in self.links.iter().enumerate() {
            trails[bone] = figure_from_world * self.trail(link, frame, past) * within;
            let (along, length) = (rigid.ends[bone] - rigid.joints[bone]).normalize_and_length();
            let pull =
                (trails[bone] - skeleton.bones[bone].parent.map_or(DVec3::ZERO, |parent| trails[parent])) / length;
            let aim = along * (1.0 + MAX_SHORTENING * (pull.dot(along) / MAX_SHORTENING).tanh())
                + pull.reject_from_normalized(along);
            let turn = skeleton.turned(&posed, bone, arc(posed.ends[bone] - posed.joints[bone], aim, DVec3::Z));
            posed.posture.turns[bone] = turn;
            posed = skeleton.place(posed.posture);
        }
        posed
    }
}
