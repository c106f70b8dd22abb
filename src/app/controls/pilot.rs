//! The pilot, which tracks where the observer and the planes have been flown to, away from their keys.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec3;

use super::flight::{self, Inertia};
use super::{ControlResponse, Push};
use crate::cel::limits;
use crate::host::{Overrides, Stand, Tempo};
use crate::scene::{Stance, Subject};

/// The number of simulation steps a second.
const RATE: f64 = 480.0;
/// The time that a subject takes to glide back to its keys.
const RETURN_SECONDS: f64 = 0.6;

/// What the controls move, and how.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Fly,
    /// The observer circles the chosen plane.
    Orbit,
    /// The controls move the chosen plane.
    Plane,
}

/// Simulates flight in fixed steps, and keeps the result as [`Overrides`]. Times are in the seconds of the [`Tempo`]
/// that its methods are given.
#[derive(Clone)]
pub struct Pilot {
    stand: Arc<Stand>,
    feel: ControlResponse,
    /// The speed of flight at full push, in world units a second.
    speed: f64,
    now: f64,
    push: Push,
    /// Whether pushes are ignored until the controls are released.
    ignores_push: bool,
    inertia: Inertia,
    overrides: Overrides,
    /// Each subject that is gliding back to its keys, with the time and the stance at which it set out.
    returning: BTreeMap<Subject, (f64, Stance)>,
    /// The orbit's centre at the last step, and whether that step left the orbit at rest.
    orbit: Option<(DVec3, bool)>,
    mode: Mode,
    chosen: usize,
    /// Whether a plane has been chosen yet. The first choice is the nearest plane in view.
    has_chosen: bool,
    /// The film's frame at the last step.
    frame: f64,
    /// The subjects that the controls have moved since this set was last cleared.
    pub steered: BTreeSet<Subject>,
}

/// The indices of the planes, from near to far.
fn by_depth(stand: &Stand) -> Vec<usize> {
    let mut planes: Vec<_> = (0..stand.scene.planes.len()).rev().collect();
    planes.sort_by(|&a, &b| stand.scene.planes[a].depth.total_cmp(&stand.scene.planes[b].depth));
    planes
}

impl Pilot {
    pub fn new(stand: Arc<Stand>, feel: ControlResponse, now: f64) -> Self {
        // At full push it takes four seconds to reach the middle plane.
        let planes = by_depth(&stand);
        let depth =
            planes.get(planes.len() / 2).map_or(*stand.depths().end(), |&plane| stand.scene.planes[plane].depth);
        Self {
            speed: depth / 4.0 * feel.moving,
            chosen: planes.first().copied().unwrap_or_default(),
            stand,
            feel,
            now,
            push: Push::default(),
            ignores_push: false,
            inertia: Inertia::default(),
            overrides: Overrides::default(),
            returning: BTreeMap::new(),
            orbit: None,
            mode: Mode::Fly,
            has_chosen: false,
            frame: 0.0,
            steered: BTreeSet::new(),
        }
    }

    pub fn stand(&self) -> &Arc<Stand> {
        &self.stand
    }

    /// Switches to another scene. If that is an edit of this one, the observer's override is kept, and so are those of
    /// the planes if their names are unchanged.
    pub fn move_to(&mut self, stand: Arc<Stand>, is_edit: bool) {
        let names = |stand: &Stand| stand.scene.planes.iter().map(|plane| plane.name.clone()).collect::<Vec<_>>();
        let has_same_planes = names(&stand) == names(&self.stand);
        // A stick that is still held from the last take must not take control of the replay.
        let ignores_push = self.ignores_push || !self.push.is_zero();
        let old = std::mem::replace(self, Self { ignores_push, ..Self::new(stand, self.feel, self.now) });
        if has_same_planes {
            (self.chosen, self.has_chosen) = (old.chosen, old.has_chosen);
        }
        if is_edit && has_same_planes {
            *self = Self { stand: self.stand.clone(), speed: self.speed, ..old };
        } else if let Some(stance) = old.overrides.get(Subject::Observer).filter(|_| is_edit) {
            self.overrides.hold(Subject::Observer, stance);
        }
    }

    /// Takes over the state and the overrides of `earlier`, without its speed.
    pub fn resume(&mut self, earlier: Self) {
        let (stand, now, ignores_push) = (self.stand.clone(), self.now, self.ignores_push);
        *self = Self { now, push: Push::default(), inertia: Inertia::default(), orbit: None, ..earlier };
        self.move_to(stand, true);
        self.ignores_push = ignores_push;
    }

    /// Multiplies the speed of flight, within limits, and returns a message that gives the new speed.
    pub fn throttle(&mut self, factor: f64) -> String {
        let moving = self.feel.moving * factor;
        if ControlResponse::SENSITIVITIES.contains(&moving) {
            (self.speed, self.feel.moving) = (self.speed * factor, moving);
        }
        format!("Flying at {}× speed", self.feel.moving)
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The index of the chosen plane, or `None` if the scene has no planes.
    pub fn chosen(&self) -> Option<usize> {
        (self.chosen < self.stand.scene.planes.len()).then_some(self.chosen)
    }

    /// The subject that the controls move.
    pub fn subject(&self) -> Subject {
        if self.mode == Mode::Plane { Subject::Plane(self.chosen) } else { Subject::Observer }
    }

    /// Whether the pilot is still changing the picture.
    pub fn is_moving(&self) -> bool {
        let is_aiming = self.mode == Mode::Orbit && !matches!(self.orbit, Some((_, true)));
        !self.push.is_zero() || !self.inertia.is_still() || !self.returning.is_empty() || is_aiming
    }

    /// Advances in whole steps, as far as it can without passing `seconds`.
    pub fn run_to(&mut self, seconds: f64, tempo: &Tempo) {
        loop {
            let next = ((self.now * RATE + 1e-6).floor() + 1.0) / RATE;
            if next > seconds {
                return;
            }
            // An orbit follows its plane, even when nothing pushes it.
            if self.is_moving() || self.mode == Mode::Orbit && tempo.started.is_some() {
                self.step(next, tempo);
            } else {
                self.now = next.max((seconds * RATE).floor() / RATE);
                if self.mode == Mode::Orbit {
                    self.step(self.now, tempo);
                }
            }
        }
    }

    /// Advances to exactly `seconds`, ending with a partial step, so that an event can be applied at that time.
    pub fn come_to(&mut self, seconds: f64, tempo: &Tempo) -> &mut Self {
        self.run_to(seconds, tempo);
        self.step(seconds.max(self.now), tempo);
        self
    }

    /// The overrides at `seconds`. The last partial step is made on a copy, so asking does not change the path.
    pub fn overrides_at(&mut self, seconds: f64, tempo: &Tempo) -> Overrides {
        self.run_to(seconds, tempo);
        std::mem::take(&mut self.clone().come_to(seconds, tempo).overrides)
    }

    fn step(&mut self, to: f64, tempo: &Tempo) {
        let (frames, seconds) = ([self.now, to].map(|seconds| tempo.frame_at(seconds)), to - self.now);
        let (stand, subject) = (&self.stand, self.subject());
        let by = self.inertia.step(self.push, seconds, &self.feel);
        if !by.is_zero() {
            self.steered.insert(subject);
        }
        if !by.is_zero() || self.mode == Mode::Orbit {
            self.returning.remove(&subject);
            let [stance, observer] =
                [subject, Subject::Observer].map(|own| self.overrides.stance(&stand.scene, own, frames[0]));
            let stance = match self.mode {
                Mode::Fly => flight::fly(stance.into(), by, self.speed, &self.feel).into(),
                Mode::Orbit => {
                    let centre = stand.pivot(self.chosen, frames[1], &self.overrides);
                    let carried = self.orbit.map_or(DVec3::ZERO, |(before, _)| centre - before);
                    let stance = Stance { position: stance.position + carried, ..stance };
                    let is_aimed = flight::off_aim(stance.rotation, stance.position - centre).length() < 1e-5;
                    self.orbit = Some((centre, is_aimed && carried == DVec3::ZERO));
                    self.steered.insert(subject);
                    if is_aimed && by.is_zero() {
                        stance
                    } else {
                        flight::orbit(stance.into(), by, centre, seconds, &self.feel).into()
                    }
                }
                Mode::Plane => {
                    // Speed grows with distance, so the plane crosses the screen in the same time at any depth.
                    let distance = stand.pivot(self.chosen, frames[0], &self.overrides).distance(observer.position);
                    let speed = distance.max(0.1 * stand.depths().start()) / 3.0 * self.feel.moving;
                    let parent = stand.world_from_parent(self.chosen, frames[0], &self.overrides);
                    flight::carry(stance, by, speed, observer.rotation, parent, &self.feel)
                }
            };
            // The position is clamped to the range that a scene file allows, so that it can always be saved.
            let most = DVec3::splat(limits::MAGNITUDE);
            self.overrides.hold(subject, Stance { position: stance.position.clamp(-most, most), ..stance });
        }
        self.returning.retain(|&subject, &mut (since, from)| {
            let t = (to - since) / RETURN_SECONDS;
            let eased = t.powi(3) * (10.0 - 15.0 * t + 6.0 * t * t);
            self.overrides.hold(subject, from.lerp(Stance::keyed(&stand.scene, subject, frames[1]), eased));
            if t >= 1.0 {
                self.overrides.release(subject);
            }
            t < 1.0
        });
        (self.now, self.frame) = (to, frames[1]);
    }

    pub fn set_push(&mut self, push: Push) {
        self.ignores_push &= !push.is_zero();
        self.push = if self.ignores_push { Push::default() } else { push };
    }

    /// Adds a one-off movement, in seconds of full push.
    pub fn nudge(&mut self, by: Push) {
        self.inertia.nudge(by, &self.feel);
    }

    /// If no plane has been chosen yet, chooses the nearest one in view and returns true.
    fn choose_first(&mut self) -> bool {
        if std::mem::replace(&mut self.has_chosen, true) {
            return false;
        }
        let pose = self.overrides.pose(&self.stand.scene, self.frame);
        let seen = |plane: usize| {
            (plane, pose.rotation.inverse() * (self.stand.pivot(plane, self.frame, &self.overrides) - pose.position))
        };
        let in_view = by_depth(&self.stand)
            .into_iter()
            .map(seen)
            .filter(|(_, at)| at.truncate().length() < -at.z * pose.view_height() / 2.0);
        self.chosen = in_view.min_by(|a, b| b.1.z.total_cmp(&a.1.z)).map_or(self.chosen, |(plane, _)| plane);
        true
    }

    /// Enters `mode`, or goes back to flying if that is already the mode.
    pub fn toggle(&mut self, mode: Mode) {
        self.choose_first();
        self.mode = if self.mode == mode || self.chosen().is_none() { Mode::Fly } else { mode };
        (self.inertia, self.orbit) = (Inertia::default(), None);
    }

    /// Makes `subject` the one that the controls move.
    pub fn select_tool(&mut self, subject: Subject) {
        if subject != self.subject() {
            (self.mode, self.chosen) =
                if let Subject::Plane(plane) = subject { (Mode::Plane, plane) } else { (Mode::Fly, self.chosen) };
            (self.inertia, self.orbit, self.has_chosen) = (Inertia::default(), None, true);
        }
    }

    /// Chooses the plane that is `by` places further away, wrapping round from the last to the first.
    pub fn choose(&mut self, by: isize) {
        let (planes, by) = (by_depth(&self.stand), if self.choose_first() { 0 } else { by });
        if let Some(place) = planes.iter().position(|&plane| plane == self.chosen) {
            self.chosen = planes[(place as isize + by).rem_euclid(planes.len() as isize) as usize];
        }
        if self.mode != Mode::Fly {
            (self.inertia, self.orbit) = (Inertia::default(), None);
        }
    }

    /// Sends the current subject back to its keys. If it is already on them or on its way, sends back all the others.
    pub fn hand_back(&mut self) {
        let is_held = self.overrides.get(self.subject()).is_some() && !self.returning.contains_key(&self.subject());
        let own = self.subject();
        for subject in self.overrides.subjects().filter(|&subject| subject == own || !is_held) {
            self.returning.extend(self.overrides.get(subject).map(|stance| (subject, (self.now, stance))));
        }
        self.inertia = Inertia::default();
        if self.mode == Mode::Orbit {
            self.toggle(Mode::Orbit);
        }
    }
}
