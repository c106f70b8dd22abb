//! The mathematics of flight: how one short step of input moves the observer or a plane.

use std::ops::{Index, IndexMut};

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::{ControlResponse, Freedom};
use crate::cel::view::Pose;
use crate::scene::Stance;

/// The rate of looking round at full push, in radians a second. Looking slows as the observer zooms in.
const LOOK_RATE: f64 = 1.1;
const ROLL_RATE: f64 = 0.9;
/// At full push, a zoom, a scale or an orbit's radius changes by a factor of exp(GROWTH_RATE) each second.
const GROWTH_RATE: f64 = 0.7;
/// The narrowest and the widest field of view that the controls can zoom to.
const FOV_DEGREES: [f64; 2] = [2.0, 140.0];
/// The time in which an orbit turns 63% of the way to face its centre.
const AIM_SECONDS: f64 = 0.25;

/// An amount for each degree of freedom: how hard its control is pushed, from -1 to 1, or that multiplied by seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Push([f64; 7]);

impl Index<Freedom> for Push {
    type Output = f64;

    fn index(&self, freedom: Freedom) -> &f64 {
        &self.0[freedom as usize]
    }
}

impl IndexMut<Freedom> for Push {
    fn index_mut(&mut self, freedom: Freedom) -> &mut f64 {
        &mut self.0[freedom as usize]
    }
}

impl Push {
    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    /// Clamps each amount to the range -1 to 1, and makes a diagonal move no faster than a straight one.
    pub fn limited(mut self) -> Self {
        self.0 = self.0.map(|amount| amount.clamp(-1.0, 1.0));
        let level = DVec2::new(self[Freedom::Right], self[Freedom::Forward]).clamp_length_max(1.0);
        [self[Freedom::Right], self[Freedom::Forward]] = level.into();
        self
    }
}

/// The speed in each degree of freedom, which lags behind the push: speed' = (push - speed) / τ.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inertia(Push);

fn lag_seconds(freedom: usize, feel: &ControlResponse) -> f64 {
    (feel.inertia_seconds * if freedom <= Freedom::Forward as usize { 1.0 } else { 0.5 }).max(1e-3)
}

impl Inertia {
    pub fn is_still(&self) -> bool {
        self.0.is_zero()
    }

    /// Adds just enough speed to coast a further `by`.
    pub fn nudge(&mut self, by: Push, feel: &ControlResponse) {
        (0..).zip(&mut self.0.0).for_each(|(freedom, speed)| *speed += by.0[freedom] / lag_seconds(freedom, feel));
    }

    /// Advances by `seconds` and returns the exact distance covered, in seconds of full push.
    pub fn step(&mut self, push: Push, seconds: f64, feel: &ControlResponse) -> Push {
        // A decaying speed never reaches zero, so it is cut off below this to let the window stop redrawing.
        const STILL: f64 = 2e-4;
        Push(std::array::from_fn(|freedom| {
            let (lag, wanted, speed) = (lag_seconds(freedom, feel), push.0[freedom], &mut self.0.0[freedom]);
            let caught_up = (wanted - *speed) * -(-seconds / lag).exp_m1();
            *speed = if wanted == 0.0 && speed.abs() < STILL { 0.0 } else { *speed + caught_up };
            wanted * seconds - caught_up * lag
        }))
    }
}

/// The axis that looking left and right turns about. Near level it is the world's vertical, so that the horizon stays
/// straight. When looking steeply or rolled on one side it is the body's own vertical, so there is no attitude in which
/// a stick loses its effect.
fn up(rotation: DQuat) -> DVec3 {
    let own = rotation * DVec3::Y;
    let level = ((own.y.abs() - 0.2) / 0.3).clamp(0.0, 1.0);
    own.lerp(DVec3::Y * own.y.signum(), level).normalize()
}

/// `rotation` after looking right, looking up and rolling right by `radians`.
fn turned(rotation: DQuat, radians: DVec3) -> DQuat {
    let own = DQuat::from_scaled_axis(DVec3::new(radians.y, 0.0, -radians.z));
    (DQuat::from_axis_angle(up(rotation), -radians.x) * rotation * own).normalize()
}

fn turn(by: Push, look_rate: f64, feel: &ControlResponse) -> DVec3 {
    DVec3::new(by[Freedom::LookRight] * look_rate, by[Freedom::LookUp] * look_rate, by[Freedom::RollRight] * ROLL_RATE)
        * feel.looking
}

/// The move that `by` asks for, in world space, for a body that is turned by `rotation`.
fn shift(by: Push, rotation: DQuat) -> DVec3 {
    rotation * DVec3::new(by[Freedom::Right], 0.0, -by[Freedom::Forward]) + up(rotation) * by[Freedom::Up]
}

fn zoomed(pose: Pose, by: Push) -> f64 {
    if by[Freedom::ZoomIn] == 0.0 {
        return pose.fov_degrees;
    }
    let half_height = pose.view_height() / 2.0 * (-GROWTH_RATE * by[Freedom::ZoomIn]).exp();
    // A scene's keys may have set a field of view outside the range that the controls can reach.
    let (least, most) = (FOV_DEGREES[0].min(pose.fov_degrees), FOV_DEGREES[1].max(pose.fov_degrees));
    (2.0 * half_height.atan()).to_degrees().clamp(least, most)
}

/// The observer's pose after flying freely for one step. `speed` is in world units a second.
pub fn fly(pose: Pose, by: Push, speed: f64, feel: &ControlResponse) -> Pose {
    let turn = turn(by, LOOK_RATE * (pose.view_height() / Pose::default().view_height()).min(1.5), feel);
    Pose {
        position: pose.position + shift(by, turned(pose.rotation, turn / 2.0)) * speed,
        rotation: turned(pose.rotation, turn),
        fov_degrees: zoomed(pose, by),
    }
}

/// The observer's pose after orbiting `centre` for one step. Either stick goes round it, and pushing forward goes
/// towards it. The view turns gradually to face it.
pub fn orbit(pose: Pose, by: Push, centre: DVec3, seconds: f64, feel: &ControlResponse) -> Pose {
    let round = |moving: Freedom, looking: Freedom| by[moving] * feel.moving + by[looking] * feel.looking;
    let radians =
        DVec2::new(round(Freedom::Right, Freedom::LookRight), round(Freedom::Up, Freedom::LookUp)) * -LOOK_RATE;
    let rotation = turned(pose.rotation, radians.extend(0.0));
    let nearer = (-GROWTH_RATE * by[Freedom::Forward] * feel.moving).exp();
    let arm = rotation * pose.rotation.inverse() * (pose.position - centre) * nearer;
    let aim = off_aim(rotation, arm) * -(-seconds / AIM_SECONDS).exp_m1();
    let rotation = turned(rotation, aim.extend(by[Freedom::RollRight] * ROLL_RATE * feel.looking));
    Pose { position: centre + arm, rotation, fov_degrees: zoomed(pose, by) }
}

/// How far right and up an observer at the end of `arm` must look to face its start, in radians.
pub fn off_aim(rotation: DQuat, arm: DVec3) -> DVec2 {
    let to_centre = rotation.inverse() * -arm.normalize_or(rotation * DVec3::Z);
    DVec2::new(to_centre.x.atan2(-to_centre.z), to_centre.y.clamp(-1.0, 1.0).asin())
}

/// A plane's stance after one step. It moves along the axes of the observer, whose rotation is `view`. The look
/// controls turn its face, and the zoom controls scale it.
pub fn carry(
    stance: Stance,
    by: Push,
    speed: f64,
    view: DQuat,
    world_from_parent: DMat3,
    feel: &ControlResponse,
) -> Stance {
    let shift = world_from_parent.inverse() * shift(by, view) * speed;
    let grown = stance.size * (GROWTH_RATE * by[Freedom::ZoomIn]).exp();
    Stance {
        // A parent that is scaled to zero has no inverse, so its child cannot move.
        position: stance.position + if shift.is_finite() { shift } else { DVec3::ZERO },
        rotation: turned(stance.rotation, turn(by, -LOOK_RATE, feel)),
        size: if (1e-3..1e4).contains(&grown.abs().max_element()) { grown } else { stance.size },
    }
}
