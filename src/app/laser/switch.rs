//! The switch that arms a laser. It is checked on the DAC's own thread, just before points leave, so the beam goes dark
//! whichever other thread has stalled.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use laser_dac::{LaserPoint, OutputFilter, OutputFilterContext, SessionControl};

#[derive(Default)]
struct SwitchState {
    control: Option<SessionControl>,
    /// While it is armed, when the window was last known to be alive.
    alive: Option<Instant>,
    /// When the frame that is being repeated becomes too old to be lit.
    stale_at: Option<Instant>,
}

impl SwitchState {
    fn set_armed(&mut self, is_armed: bool) {
        // If the session has ended, there is no beam left to switch.
        let _ = self.control.as_ref().map(if is_armed { SessionControl::arm } else { SessionControl::disarm });
        self.alive = is_armed.then(Instant::now);
    }

    fn disarm_if_stalled(&mut self) {
        if self.alive.is_some_and(|alive| alive.elapsed() > LaserSwitch::STALL) {
            self.set_armed(false);
        }
    }
}

/// A handle on the switch, which starts disarmed.
#[derive(Clone, Default)]
pub struct LaserSwitch(Arc<Mutex<SwitchState>>);

impl LaserSwitch {
    /// If the window does not call [`Self::keep_alive`] for this long, the laser is disarmed.
    pub const STALL: Duration = Duration::from_millis(400);

    fn state(&self) -> MutexGuard<'_, SwitchState> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        state.disarm_if_stalled();
        state
    }

    pub(super) fn connect(&self, control: SessionControl) {
        self.state().control = Some(control);
    }

    pub(super) fn light_for(&self, life: Option<Duration>) {
        self.state().stale_at = life.map(|life| Instant::now() + life);
    }

    pub fn is_armed(&self) -> bool {
        self.state().alive.is_some()
    }

    /// Returns whether it was armed before.
    pub fn set_armed(&self, is_armed: bool) -> bool {
        let mut state = self.state();
        let was_armed = state.alive.is_some();
        state.set_armed(is_armed);
        was_armed
    }

    pub fn keep_alive(&self) {
        self.state().alive.iter_mut().for_each(|alive| *alive = Instant::now());
    }
}

impl OutputFilter for LaserSwitch {
    fn filter(&mut self, points: &mut [LaserPoint], _: &OutputFilterContext) {
        let state = self.state();
        if state.alive.is_none() || state.stale_at.is_some_and(|at| at <= Instant::now()) {
            points.iter_mut().for_each(|point| *point = LaserPoint::blanked(point.x, point.y));
        }
    }
}
