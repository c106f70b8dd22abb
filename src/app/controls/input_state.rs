//! The state of every gamepad and key, and the motion and commands that they ask for.

use std::collections::BTreeMap;

use glam::DVec2;

use super::{Action, Config, Control, Freedom, PlayerCommand, Push, Transport};

/// A control counts as pressed once it has travelled this far, and as released below half of this.
const PRESSED: f64 = 0.5;

/// Which modifier keys are held down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Modifiers {
    pub shift: bool,
    pub ctrl: bool,
    pub alt: bool,
}

/// A movement of the mouse. Drags are in window heights with y up, and the wheel is in clicks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mouse {
    Look(DVec2),
    Slide(DVec2),
    Wheel(f64),
}

/// An event from a gamepad or the keyboard. Each pad and each key is identified by a number.
#[derive(Clone, Debug, PartialEq)]
pub enum InputEvent {
    Plugged {
        pad: usize,
        name: String,
    },
    Unplugged {
        pad: usize,
    },
    /// A control has moved to `value`, which is from 0 to 1.
    Moved {
        pad: usize,
        control: Control,
        value: f64,
    },
    KeyDown {
        key: u64,
        name: String,
        modifiers: Modifiers,
        is_repeat: bool,
    },
    KeyUp {
        key: u64,
    },
    /// The window has lost the focus, so it will not be told when the held keys are released.
    FocusLost,
}

type ControlValues = [f64; Control::NAMES.len()];

#[derive(Default)]
struct Pad {
    name: String,
    raw: ControlValues,
    is_down: [bool; Control::NAMES.len()],
    /// The controls that were pressed as part of a chord, each with the chord's action.
    chorded: BTreeMap<Control, Action>,
}

/// The keys that are held and the position of every gamepad's controls, with the bindings that give them meaning.
pub struct InputState {
    pub config: Config,
    pads: BTreeMap<usize, Pad>,
    keys: BTreeMap<u64, (Freedom, f64)>,
}

/// The position of a stick, with y up. Stick 0 is the left one.
fn stick(values: &ControlValues, stick: usize) -> DVec2 {
    let [right, left, up, down] = std::array::from_fn(|direction| values[4 * stick + direction]);
    DVec2::new(right - left, up - down)
}

impl InputState {
    pub fn new(config: Config) -> Self {
        Self { config, pads: BTreeMap::new(), keys: BTreeMap::new() }
    }

    /// The values after the dead zone, the curve and any inversion. A stick's dead zone is round, so that a slow
    /// diagonal does not snap to an axis.
    fn shaped(&self, raw: &ControlValues) -> ControlValues {
        let feel = &self.config.feel;
        let shape = |travel: f64| ((travel - feel.dead_zone) / (1.0 - feel.dead_zone)).clamp(0.0, 1.0).powf(feel.curve);
        let mut values = raw.map(shape);
        for side in 0..2 {
            let at = stick(raw, side) * DVec2::from(feel.signs[side]);
            let at = at.normalize_or_zero() * shape(at.length());
            values[4 * side..][..4].copy_from_slice(&[at.x, -at.x, at.y, -at.y].map(|value| value.max(0.0)));
        }
        values
    }

    fn on_pad(&self, control: Control, with: impl Fn(Option<Control>) -> bool) -> Option<Action> {
        let mut own = self.config.pad.iter().filter(|(chord, _)| chord.name == Control::NAMES[control.0]);
        own.find(|(chord, _)| with(chord.with.as_deref().and_then(Control::named))).map(|(_, action)| *action)
    }

    fn on_key(&self, name: &str, Modifiers { shift, ctrl, alt }: Modifiers) -> Option<Action> {
        let with = |with: Option<&str>| {
            let bound = self.config.keys.iter().find(|(chord, _)| chord.name == name && chord.with.as_deref() == with);
            bound.map(|(_, action)| *action)
        };
        let held = [(ctrl, "ctrl"), (alt, "alt"), (shift, "shift")].into_iter().filter(|(is_held, _)| *is_held);
        // Commands work with Ctrl or Alt held, since some layouts need AltGr for a bracket. Flying does not, or Ctrl+S
        // would fly backwards.
        let alone = with(None).filter(|action| !(ctrl || alt) || matches!(action, Action::Do(_)) && name != "tab");
        held.filter_map(|(_, modifier)| with(Some(modifier))).next().or(alone)
    }

    fn move_control(&mut self, id: usize, control: Control, value: f64) -> Vec<PlayerCommand> {
        let mut pad = self.pads.remove(&id).unwrap_or_default();
        pad.raw[control.0] = value;
        let mut commands = Vec::new();
        for (index, value) in self.shaped(&pad.raw).into_iter().enumerate() {
            let was_down = pad.is_down[index];
            pad.is_down[index] = value >= if was_down { PRESSED / 2.0 } else { PRESSED };
            let chord = self.on_pad(Control(index), |with| with.is_some_and(|with| pad.is_down[with.0]));
            if value == 0.0 {
                pad.chorded.remove(&Control(index));
            } else if let Some(action) = chord.filter(|_| !was_down) {
                pad.chorded.insert(Control(index), action);
            }
            if let Some(Action::Do(command)) =
                self.action_of(&pad, Control(index)).filter(|_| pad.is_down[index] && !was_down)
            {
                commands.push(command);
            }
        }
        self.pads.insert(id, pad);
        commands
    }

    fn action_of(&self, pad: &Pad, control: Control) -> Option<Action> {
        pad.chorded.get(&control).copied().or_else(|| self.on_pad(control, |with| with.is_none()))
    }

    /// Updates the state with an event, and returns the commands that the event triggers.
    pub fn hear(&mut self, signal: InputEvent) -> Vec<PlayerCommand> {
        match signal {
            InputEvent::Plugged { pad, name } => drop(self.pads.insert(pad, Pad { name, ..Pad::default() })),
            InputEvent::Unplugged { pad } => drop(self.pads.remove(&pad)),
            InputEvent::Moved { pad, control, value } => return self.move_control(pad, control, value),
            InputEvent::KeyDown { key, name, modifiers, is_repeat } => match self.on_key(&name, modifiers) {
                Some(Action::Push(freedom, sign)) if !is_repeat => drop(self.keys.insert(key, (freedom, sign))),
                Some(Action::Do(command @ PlayerCommand::Transport(Transport::Step(_))))
                    if !self.keys.contains_key(&key) =>
                {
                    return vec![command];
                }
                Some(Action::Do(command)) if !is_repeat => return vec![command],
                _ => {}
            },
            InputEvent::KeyUp { key } => drop(self.keys.remove(&key)),
            InputEvent::FocusLost => self.keys.clear(),
        }
        Vec::new()
    }

    /// The combined push of all the keys and pad controls that are held.
    pub fn push(&self) -> Push {
        let mut push = Push::default();
        self.keys.values().for_each(|&(freedom, sign)| push[freedom] += sign);
        for pad in self.pads.values() {
            for (index, value) in self.shaped(&pad.raw).into_iter().enumerate().filter(|(_, value)| *value > 0.0) {
                if let Some(Action::Push(freedom, sign)) = self.action_of(pad, Control(index)) {
                    push[freedom] += sign * value;
                }
            }
        }
        push.limited()
    }

    /// Converts a movement of the mouse to the seconds of full push that would go as far.
    pub fn nudge(&self, mouse: Mouse) -> Push {
        let (mut nudge, feel) = (Push::default(), &self.config.feel);
        match mouse {
            Mouse::Look(by) => {
                [nudge[Freedom::LookRight], nudge[Freedom::LookUp]] =
                    (by * DVec2::from(feel.signs[2]) * feel.mouse).into()
            }
            Mouse::Slide(by) => [nudge[Freedom::Right], nudge[Freedom::Up]] = (by * 2.0 * feel.mouse).into(),
            Mouse::Wheel(clicks) => nudge[Freedom::Forward] = clicks * 0.15 * feel.mouse,
        }
        nudge
    }

    pub fn pad_names(&self) -> impl Iterator<Item = &str> {
        self.pads.values().map(|pad| pad.name.as_str())
    }

    /// The positions of the two sticks and the two triggers, combined over all pads and before any dead zone.
    pub fn sticks(&self) -> ([DVec2; 2], [f64; 2]) {
        let values = std::array::from_fn(|index| self.pads.values().map(|pad| pad.raw[index]).fold(0.0, f64::max));
        let trigger = |name| Control::named(name).map_or(0.0, |control| values[control.0]);
        ([0, 1].map(|side| stick(&values, side)), ["lt", "rt"].map(trigger))
    }
}
