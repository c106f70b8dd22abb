//! Flying the observer or a plane with the gamepad, and recording that as keys.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::EulerRot;
use toml_edit::Value;

use super::document::tables::{as_number, as_numbers, field, number, numbers};
use super::player::PlayRange;
use super::{Edit, Row, Studio, StudioCommand, StudioView, Tool};
use crate::app::controls::{self, Config, InputEvent, InputState, Mode, Mouse, Pilot, Transport};
use crate::app::take::{Take, USUAL_STEADY_SECONDS, notes_per_frame};
use crate::host::Overrides;
use crate::scene::{Draft, Stance, Subject};

/// How often the picture is redrawn during flight, if the monitor does not set the pace.
const REFRESH: Duration = Duration::from_millis(15);

/// The studio's state for flying: the input, the pilot, and any take that is being recorded.
pub struct Flight {
    input_state: InputState,
    pilot: Option<Pilot>,
    heard: VecDeque<(Instant, InputEvent)>,
    /// The stances of the subjects that have been flown away from their keys.
    pub overrides: Overrides,
    /// Whether the keyboard and the mouse fly too, as they do in `play`.
    pub has_keys: bool,
    /// The take that is being recorded, and the number of samples that it has so far.
    pub take: Option<(Take, usize)>,
    stepped: Instant,
}

/// A rotation as yaw, pitch and roll in degrees, rounded to four decimal places.
pub fn degrees(rotation: glam::DQuat) -> [f64; 3] {
    <[f64; 3]>::from(rotation.to_euler(EulerRot::YXZ)).map(|radians| (radians.to_degrees() * 1e4).round() / 1e4)
}

pub fn row_of(subject: Subject) -> Row {
    if let Subject::Plane(plane) = subject { Row::Move(plane) } else { Row::Observer }
}

/// A stance as the three fields of a key: position, rotation, and either field of view or scale.
pub fn fields(subject: Subject, Stance { position, rotation, size }: Stance) -> [(&'static str, Value); 3] {
    let sized = if size.x == size.y { number(size.x) } else { numbers(&size.to_array()) };
    [
        ("position", numbers(&position.to_array())),
        ("rotation", numbers(&degrees(rotation))),
        (if subject == Subject::Observer { "fov" } else { "scale" }, sized),
    ]
}

impl Flight {
    pub fn new(config: Config) -> Self {
        Self {
            input_state: InputState::new(config),
            pilot: None,
            heard: VecDeque::new(),
            overrides: Overrides::default(),
            has_keys: false,
            take: None,
            stepped: Instant::now(),
        }
    }

    pub fn hear(&mut self, at: Instant, signal: InputEvent) {
        self.heard.push_back((at, signal));
    }

    pub fn nudge(&mut self, mouse: Mouse) {
        self.pilot.iter_mut().for_each(|pilot| pilot.nudge(self.input_state.nudge(mouse)));
    }

    /// Puts everything back on its keys.
    pub fn release(&mut self) {
        (self.pilot, self.overrides) = Default::default();
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.pilot.as_ref().is_some_and(Pilot::is_moving).then_some(self.stepped + REFRESH)
    }
}

impl Studio {
    /// The edit that keys some of a stance's [`fields`] at the playhead, chosen by their indices in `which`. A field
    /// that has no keys yet also gets one at frame 0, with its old value.
    pub(super) fn keyed(&self, subject: Subject, stance: Stance, which: &[usize]) -> Edit {
        let (row, frame, mut edits) = (row_of(subject), self.frame(), Vec::new());
        let [rest, now] = [Stance::keyed(self.scene(), subject, 0.0), stance].map(|stance| fields(subject, stance));
        for (name, rest, now) in which.iter().map(|&field| (now[field].0, rest[field].1.clone(), now[field].1.clone()))
        {
            let is_first = frame > 0.0 && self.document().keys(row).iter().all(|key| !key.contains_key(name));
            edits.extend(is_first.then_some(Edit::Key { row, frame: 0.0, name, value: rest }));
            edits.push(Edit::Key { row, frame, name, value: now });
        }
        Edit::All(edits)
    }

    /// The edit that gives a subject some of a stance's [`fields`] at the playhead without animating it. Every key that
    /// sets such a field is changed by as much, and a field that has no key gets one at frame 0.
    pub(super) fn placed(&self, subject: Subject, stance: Stance, which: &[usize]) -> Edit {
        let (row, mut edits) = (row_of(subject), Vec::new());
        let [old, new] =
            [Stance::keyed(self.scene(), subject, self.frame()), stance].map(|stance| fields(subject, stance));
        let parts =
            |value: &Value| as_numbers(value).or(as_number(value).map(|number| vec![number])).unwrap_or_default();
        for &index in which {
            let (name, old, new) = (new[index].0, parts(&old[index].1), parts(&new[index].1));
            let changed = |value: &Value| {
                let (own, part) = (parts(value), |all: &[f64], part: usize| {
                    all.get(part).or(all.first()).copied().unwrap_or_default()
                });
                let change = |at| match (part(&own, at), part(&old, at), part(&new, at)) {
                    (own, old, new) if matches!(name, "position" | "rotation") || old == 0.0 => own + new - old,
                    (own, old, new) => own * new / old,
                };
                match Vec::from_iter((0..own.len().max(new.len())).map(change))[..] {
                    [only] => number(only),
                    ref all => numbers(all),
                }
            };
            let (keys, before) = (self.document().keys(row), edits.len());
            for (place, key) in keys.iter().enumerate().map(|(place, key)| (row.key(place), *key)) {
                edits.extend(field(key, name).map(|value| Edit::set(place.clone(), name, changed(value))));
                let via = field(key, "via").and_then(Value::as_array).filter(|_| name == "position");
                edits.extend(via.map(|via| Edit::set(place, "via", Value::from_iter(via.iter().map(changed)))));
            }
            let value = fields(subject, stance)[index].1.clone();
            edits.extend((edits.len() == before).then_some(Edit::Key { row, frame: 0.0, name, value }));
        }
        Edit::All(edits)
    }

    /// Advances the pilot to `seconds`, sampling its path for any take that is being recorded.
    fn fly_to(&mut self, seconds: f64) {
        let (fps, Flight { pilot: Some(pilot), take, .. }) = (self.history.scene().fps, &mut self.flight) else {
            return;
        };
        let tempo = self.studio_player.tempo(fps);
        while let Some((take, notes)) = take
            && let Some(due) = tempo.time_of(*notes as f64 / notes_per_frame(fps) as f64).filter(|&due| due <= seconds)
        {
            take.note(pilot.overrides_at(due, &tempo), pilot.steered.clone());
            *notes += 1;
        }
        pilot.come_to(seconds, &tempo);
    }

    pub(super) fn fly(&mut self) {
        let (stand, now) = (self.layout.stand.clone(), self.studio_player.seconds(Instant::now()));
        let subject = if self.tool_settings.tool == Tool::Move { self.subject() } else { Subject::Observer };
        let pilot = self
            .flight
            .pilot
            .get_or_insert_with(|| Pilot::new(stand.clone(), self.flight.input_state.config.feel, now));
        if !Arc::ptr_eq(pilot.stand(), &stand) {
            pilot.move_to(stand, true);
        }
        pilot.select_tool(subject);
        while let Some((at, signal)) = self.flight.heard.pop_front() {
            self.fly_to(self.studio_player.seconds(at));
            if let InputEvent::Plugged { name, .. } = &signal {
                self.say(format!("{name} is ready"));
            }
            let commands = self.flight.input_state.hear(signal);
            self.flight.pilot.iter_mut().for_each(|pilot| pilot.set_push(self.flight.input_state.push()));
            commands.into_iter().for_each(|command| self.heed(command));
        }
        self.fly_to(now);
        let tempo = self.studio_player.tempo(self.scene().fps);
        self.flight.overrides =
            self.flight.pilot.as_mut().map(|pilot| pilot.overrides_at(now, &tempo)).unwrap_or_default();
        self.flight.stepped = Instant::now();
    }

    /// Carries out a command from the controls, if the studio has an equivalent of what it does in `play`.
    fn heed(&mut self, command: controls::PlayerCommand) {
        use controls::PlayerCommand as Pad;
        self.waker.ring();
        match command {
            Pad::HandBack => self.flight.pilot.iter_mut().for_each(Pilot::hand_back),
            Pad::Throttle(factor) => {
                if let Some(remark) = self.flight.pilot.as_mut().map(|pilot| pilot.throttle(factor)) {
                    self.say(remark);
                }
            }
            Pad::Orbit => self.flight.pilot.iter_mut().for_each(|pilot| pilot.toggle(Mode::Orbit)),
            Pad::MovePlane | Pad::Choose(_) if !self.scene().planes.is_empty() => {
                let by = if let Pad::Choose(by) = command { by } else { 0 };
                let is_held = self.tool_settings.tool == Tool::Move && self.subject() != Subject::Observer;
                let plane = (self.plane as isize + by).rem_euclid(self.scene().planes.len() as isize) as usize;
                self.tool_settings.tool = Tool::Move;
                self.choose(if by == 0 && is_held { Row::Observer } else { Row::Move(plane) });
            }
            Pad::Record => self.obey(StudioCommand::Record),
            Pad::Keep => self.obey(StudioCommand::SetKey),
            Pad::Discard => self.obey(StudioCommand::Undo),
            Pad::NextLook => self.obey(StudioCommand::Look),
            Pad::Stand => self.obey(StudioCommand::View(if self.view == StudioView::Stand {
                StudioView::Observer
            } else {
                StudioView::Stand
            })),
            Pad::Back => self.obey(if self.flight.take.is_some() { StudioCommand::Record } else { StudioCommand::Fly }),
            Pad::Transport(Transport::PlayPause) => self.obey(StudioCommand::Play),
            Pad::Transport(Transport::Step(by)) => self.obey(StudioCommand::Step(by as i32)),
            Pad::Transport(Transport::Seek(to)) => {
                self.obey(if to > 0.0 { StudioCommand::Last } else { StudioCommand::First })
            }
            _ => {}
        }
    }

    /// Starts a take from frame 0, or ends the present one and applies it as a step that can be undone.
    pub(super) fn record(&mut self) {
        self.flight.hear(Instant::now(), InputEvent::FocusLost);
        if let Some((take, _)) = self.flight.take.take() {
            let written = take.finish();
            (self.studio_player.run, self.studio_player.playhead, self.flight.has_keys) = (None, 0.0, false);
            self.flight.release();
            if written.keys == 0 {
                self.say("Nothing was flown, so there is no take");
            } else if self.apply(&Edit::Rewrite(written.text)) {
                self.say(format!("The take has {} keys. Undo throws it away", written.keys));
            }
        } else if let Some(draft) = self.report(Draft::of_text(self.scene())) {
            let steady_seconds = if self.tool_settings.steadies_takes { USUAL_STEADY_SECONDS } else { 0.0 };
            self.flight.pilot.iter_mut().for_each(|pilot| pilot.steered.clear());
            self.flight.take = Some((Take::new(self.layout.stand.clone(), draft, steady_seconds), 0));
            (self.studio_player.run, self.studio_player.playhead, self.flight.has_keys) =
                (Some(PlayRange::Endless), 0.0, true);
            self.view = if self.view == StudioView::Flat { StudioView::Observer } else { self.view };
        }
    }
}
