//! Keyed position and rotation, taken together.

use glam::{DQuat, DVec3};

use super::rotation::short_way;
use super::{LagFilter, LoopedMoment, Moment, MotionPath, RotationTrack, Track};

/// Where something is and how it is turned, over time.
#[derive(Clone, Debug, Default)]
pub struct Travel {
    pub position: Track<3>,
    /// The curve through the positions. With none, each coordinate is eased on its own.
    pub path: Option<MotionPath>,
    /// The keyed rotation, in the object's own axes after it has turned to face along its path.
    pub rotation: RotationTrack,
}

impl Travel {
    pub fn at(&self, frame: f64) -> (DVec3, DQuat) {
        let (position, facing) = self.on(self.position.timing().looped(frame));
        (position, facing * self.rotation.at(frame).unwrap_or_default())
    }

    /// The position, and the attitude that the path gives.
    fn on(&self, looped: LoopedMoment) -> (DVec3, DQuat) {
        let keyed = |looped| DVec3::from(self.position.on(looped).unwrap_or_default());
        let Some(path) = &self.path else { return (keyed(looped), DQuat::IDENTITY) };
        let (offset, facing) = path.at(self.position.timing(), looped.moment);
        (keyed(LoopedMoment { moment: Moment::At(looped.moment.key()), ..looped }) + offset, facing)
    }

    /// The position with steps and cuts taken out, so that it changes only as the object moves.
    pub fn unbroken(&self, frame: f64) -> DVec3 {
        let looped = self.position.timing().unstepped_moment(frame);
        self.on(looped).0 - DVec3::from(self.position.cut_by(looped))
    }

    /// The position and rotation of a follower that lags through the filter `lag_filter`. It cuts when its leader does.
    pub fn trailed(&self, frame: f64, lag_filter: &LagFilter) -> (DVec3, DQuat) {
        let (position, rotation) = self.at(frame);
        let offset = lag_filter.offset(self.position.timing(), frame, |frame| self.unbroken(frame).into());
        (position + DVec3::from(offset), DQuat::from_scaled_axis(self.turn_behind(frame, lag_filter)) * rotation)
    }

    /// The rotation from the leader to its follower, as axis times angle. It is exact for turns about a single axis.
    fn turn_behind(&self, frame: f64, lag_filter: &LagFilter) -> DVec3 {
        let (turning, moving) = (self.rotation.timing(), self.position.timing());
        let faces = self.path.as_ref().is_some_and(MotionPath::turns_its_traveller);
        if !faces && turning.key_count() < 2 {
            return DVec3::ZERO;
        }
        let attitude = |frame: f64| {
            let facing = if faces { self.on(moving.unstepped_moment(frame)).1 } else { DQuat::IDENTITY };
            facing * self.rotation.on(turning.unstepped_moment(frame)).unwrap_or_default()
        };
        let now = if turning.key_count() < 2 { moving } else { turning }.held_frame(frame);
        let (mut later, mut after) = (now, attitude(now));
        let (mut behind, mut spin_per_frame, mut unseen_frames) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        for (age_frames, share) in lag_filter.taps() {
            let (earlier, before) = (now - age_frames, attitude(now - age_frames));
            unseen_frames += share * (later - earlier);
            // Across a cut, the spin is taken to be the same as just before the cut.
            let is_cut = turning.may_cut_between(earlier, later) || (faces && moving.may_cut_between(earlier, later));
            if !is_cut && earlier < later {
                spin_per_frame = short_way(after * before.inverse()) / (later - earlier);
                behind -= spin_per_frame * std::mem::take(&mut unseen_frames);
            }
            (later, after) = (earlier, before);
        }
        behind - spin_per_frame * unseen_frames
    }
}
