//! The desk, which holds the levels of the controls that are being played: MIDI, OSC, a gamepad's axes and live input.
//!
//! Any thread can set a level. Only the controls that the scene uses are kept, so no flood of messages can fill memory.

mod listeners;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::animate::loudness::LoudnessMeter;
use crate::app::controls::{Control, InputEvent};
use crate::formats::midi::{NOTE, VELOCITY};
use crate::scene::{Driver, Played, Scene};
pub use listeners::{ListenTo, Listeners};

/// The most changes that wait to be recorded.
const MAX_WAITING: usize = 8192;
/// A pad's control counts as moved, for binding, once it is pushed this far.
const PUSHED: f64 = 0.5;

/// A change to a control: when it came, the control's name and its new level.
pub type ControlChange = (Instant, Arc<str>, f64);

#[derive(Default)]
struct DeskState {
    wanted: BTreeSet<Arc<str>>,
    played: Played,
    changes: Vec<ControlChange>,
    /// When the oldest change came that has not yet been sent to a device.
    unsent: Option<Instant>,
    last_moved: Option<String>,
    dropped: u64,
    watchers: Vec<Box<dyn Fn() + Send>>,
}

/// A handle on the desk. Its clones share one set of levels.
#[derive(Clone, Default)]
pub struct Desk(Arc<Mutex<DeskState>>);

impl Desk {
    fn state(&self) -> MutexGuard<'_, DeskState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has `wake` called when there are changes to take. It must not use the desk.
    pub fn watch(&self, wake: impl Fn() + Send + 'static) {
        self.state().watchers.push(Box::new(wake));
    }

    /// Listens for the controls that `scene` uses. Unless it `is_edit` of the last scene, they go back to their keys.
    pub fn follow(&self, scene: &Scene, is_edit: bool) {
        let names = scene.drives().filter_map(|drive| match &drive.driver {
            Driver::Control(name) | Driver::Input(name, _) => Some(name.clone()),
            _ => None,
        });
        let mut state = self.state();
        state.wanted = names.chain([NOTE, VELOCITY].map(Into::into)).collect();
        state.played.retain(|_, _| is_edit);
    }

    /// Sets the controls that one message names, all at once. `None` is a message that was dropped.
    pub fn hear(&self, message: Option<Vec<(String, f64)>>) {
        let (mut state, now) = (self.state(), Instant::now());
        let mut is_news = false;
        state.dropped += u64::from(message.is_none());
        for (name, level) in message.into_iter().flatten() {
            if let Some(name) = state.wanted.get(&*name).cloned().filter(|name| state.played.get(name) != Some(&level))
            {
                is_news |= state.changes.is_empty() || state.unsent.is_none();
                state.played.insert(name.clone(), level);
                state.unsent.get_or_insert(now);
                if state.changes.len() < MAX_WAITING {
                    state.changes.push((now, name, level))
                } else {
                    state.dropped += 1
                }
            }
            if name.starts_with("midi") || name.starts_with("osc") || name.starts_with("pad") && level > PUSHED {
                is_news |= state.last_moved.is_none();
                state.last_moved.get_or_insert(name);
            }
        }
        state.watchers.iter().filter(|_| is_news).for_each(|wake| wake());
    }

    /// Takes a gamepad's event. Returns whether the scene is driven by that control, which should then do nothing else.
    pub fn hear_pad(&self, event: &InputEvent) -> bool {
        let &InputEvent::Moved { control: Control(control), value, .. } = event else { return false };
        let name = format!("pad {}", Control::NAMES[control]);
        let is_wanted = self.state().wanted.contains(&*name);
        self.hear(Some(vec![(name, value)]));
        is_wanted
    }

    /// Measures the scene's live input, for the drives that follow its loudness.
    pub fn measure_input(&self, scene: &Scene) {
        let Some(live) = &scene.live else { return };
        let level = |band| {
            let heard = live.samples();
            let (mut meter, count) =
                (LoudnessMeter::new(heard.rate, band), (4.0 * LoudnessMeter::SECONDS * heard.rate) as usize);
            let latest = heard.samples.range(heard.samples.len().saturating_sub(count)..);
            latest.for_each(|own| meter.hear(if heard.is_mono { own.at.x } else { own.at.x.midpoint(own.at.y) }));
            (f64::from(meter.level()) * 1e3).round() / 1e3
        };
        let levels = scene.drives().filter_map(|drive| match &drive.driver {
            Driver::Input(name, band) => Some((name.to_string(), level(*band))),
            _ => None,
        });
        self.hear(Some(levels.collect()));
    }

    pub fn played(&self) -> Played {
        self.state().played.clone()
    }

    /// The changes since this was last called.
    pub fn take_changes(&self) -> Vec<ControlChange> {
        std::mem::take(&mut self.state().changes)
    }

    /// When the first change came since this was last called.
    pub fn take_unsent(&self) -> Option<Instant> {
        self.state().unsent.take()
    }

    /// The first control that has been moved since this was last called, whether or not the scene uses it.
    pub fn take_moved(&self) -> Option<String> {
        self.state().last_moved.take()
    }

    /// The number of messages that were malformed or came too fast.
    pub fn dropped(&self) -> u64 {
        self.state().dropped
    }
}
