//! The flight controls of the playing window: applying input in order of time, and what it adds to the picture.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::keys::ControlInput;
use super::{EventSender, PreviewEvent};
use crate::app::controls::{self, Config, InputEvent, InputState, Mode, Pilot, PlayerCommand};
use crate::app::desk::Desk;
use crate::app::stand_view::{brackets, outside};
use crate::app::take::Recorder;
use crate::app::window::WindowContent;
use crate::cel::display_list::{Look, PlacedCel};
use crate::cel::view::Viewport;
use crate::host::{Frame, Overrides, Stand, Tempo};

/// How long a plane is marked after it is chosen.
const MARKED_FOR: Duration = Duration::from_millis(2500);

/// How the view of the stand from outside is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StandView {
    #[default]
    Hidden,
    Inset,
    Full,
}

/// What the controls add to the film's own frame: overrides, the view from outside, and the mark on the chosen plane.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BeamOverlay {
    pub overrides: Overrides,
    outside: StandView,
    chosen: Option<usize>,
    is_marked: bool,
}

impl BeamOverlay {
    /// Whether the two differ in anything but the levels of played controls.
    pub fn is_steered_from(&self, other: &Self) -> bool {
        let mut own = self.clone();
        own.overrides.played.clone_from(&other.overrides.played);
        own != *other
    }

    fn stand(&self, frame: &Frame, viewport: &Viewport) -> Vec<PlacedCel> {
        outside(
            &frame.stand,
            &frame.cels,
            frame.request.frame,
            &self.overrides,
            self.chosen.unwrap_or_default(),
            viewport,
        )
    }

    /// The main picture for `frame`. The stand from outside is always drawn on the scope, whatever the look.
    pub fn view(&self, frame: &Frame, viewport: &Viewport) -> WindowContent {
        match frame.request.look {
            _ if self.outside == StandView::Full => WindowContent::Lines(self.stand(frame, viewport)),
            Look::Scope => WindowContent::Lines(self.marked(frame.place(&self.overrides, viewport), frame, viewport)),
            Look::Colour => {
                let mut instants = frame.display_lists(&self.overrides, viewport);
                instants.truncate(if self.overrides == *Overrides::OFF && !self.is_marked { usize::MAX } else { 1 });
                instants[0].planes = self.marked(std::mem::take(&mut instants[0].planes), frame, viewport);
                WindowContent::Colour(instants)
            }
        }
    }

    /// If the chosen plane is marked, brightens it, dims the others and adds brackets round it.
    fn marked(&self, mut placed: Vec<PlacedCel>, frame: &Frame, viewport: &Viewport) -> Vec<PlacedCel> {
        if let Some(chosen) = self.chosen.filter(|_| self.is_marked) {
            for (placed, (plane, _)) in placed.iter_mut().zip(&frame.cels) {
                placed.intensity *= if *plane == chosen { 1.5 } else { 0.45 };
                placed.gain *= if *plane == chosen { 1.0 } else { 0.45 };
            }
            let mark = frame.stand.place(
                chosen,
                brackets(frame.stand.page(chosen)),
                frame.request.frame,
                &self.overrides,
                viewport,
            );
            placed.push(PlacedCel { intensity: 2.0, projection: mark.projection, ..PlacedCel::flat(mark.cel) });
        }
        placed
    }

    /// The smaller picture in the corner of `viewport`, if there is one.
    pub fn inset(&self, frame: &Frame, viewport: &Viewport) -> Option<(Viewport, Vec<PlacedCel>)> {
        let size = viewport.size.map(|side| side * 3 / 8);
        let inset = (self.outside == StandView::Inset && !size.contains(&0)).then(|| Viewport::fit(size, size))?;
        Some((inset, self.stand(frame, &inset)))
    }
}

/// Queues input from the keyboard, the mouse and gamepads, and feeds it to the pilot and to any take's recorder.
pub struct FlightControls {
    pub input_state: InputState,
    /// `None` until the first frame is drawn.
    pub pilot: Option<Pilot>,
    /// The pilot to restore when the next scene starts playing.
    pub resumed: Option<Pilot>,
    pub recorder: Option<Recorder>,
    pub desk: Desk,
    epoch: Instant,
    /// When the first frame was ready. The latency of earlier input is counted from here.
    ready: Instant,
    from_pads: mpsc::Receiver<(Instant, InputEvent)>,
    /// Input that has arrived but has not been acted on.
    queue: VecDeque<(Instant, ControlInput)>,
    outside: StandView,
    pub marked_until: Option<Instant>,
    /// The time of the oldest input that no frame has shown yet.
    pub unshown: Option<Instant>,
    /// Whether any input has been acted on since this was cleared.
    pub has_heard: bool,
    /// A notice for the overlay to show, such as that a pad was plugged in.
    pub remark: Option<String>,
}

impl FlightControls {
    pub fn new(config: Config, desk: Desk, epoch: Instant, tell: EventSender) -> Self {
        let ((sender, from_pads), on_failure) = (mpsc::channel(), tell.clone());
        let (pads_desk, on_play) = (desk.clone(), tell.clone());
        desk.watch(move || on_play(PreviewEvent::Ready));
        let pass_on = move |signal| {
            pads_desk.hear_pad(&signal)
                || sender.send((Instant::now(), signal)).map(|()| tell(PreviewEvent::Ready)).is_ok()
        };
        controls::listen(pass_on, move |cause| on_failure(PreviewEvent::NoPads(cause)));
        Self {
            input_state: InputState::new(config),
            pilot: None,
            resumed: None,
            recorder: None,
            desk,
            epoch,
            ready: epoch,
            from_pads,
            queue: VecDeque::new(),
            outside: StandView::default(),
            marked_until: None,
            unshown: None,
            has_heard: false,
            remark: None,
        }
    }

    fn seconds(&self, at: Instant) -> f64 {
        at.saturating_duration_since(self.epoch).as_secs_f64()
    }

    /// Gives the pilot the stand of a frame that is about to be shown, and creates the pilot if there is none.
    pub fn follow(&mut self, stand: &Arc<Stand>, is_edit: bool) {
        let now = self.seconds(Instant::now());
        match &mut self.pilot {
            Some(pilot) if Arc::ptr_eq(pilot.stand(), stand) => {}
            Some(pilot) => {
                self.desk.follow(&stand.scene, is_edit);
                pilot.move_to(stand.clone(), is_edit);
                self.resumed.take().into_iter().for_each(|earlier| pilot.resume(earlier));
            }
            None => {
                (self.pilot, self.ready) =
                    (Some(Pilot::new(stand.clone(), self.input_state.config.feel, now)), Instant::now())
            }
        }
    }

    pub fn hear(&mut self, heard: ControlInput) {
        self.queue.push_back((Instant::now(), heard));
    }

    /// Advances the pilot to `at`, and records each frame on the way if a take is running.
    fn run_to(&mut self, at: Instant, tempo: &Tempo) {
        let (seconds, Some(pilot)) = (self.seconds(at), &mut self.pilot) else { return };
        while let Some(recorder) = &mut self.recorder
            && let Some(due) = tempo.time_of(recorder.next_frame()).filter(|&due| due <= seconds)
        {
            recorder.note(pilot.overrides_at(due, tempo), pilot.steered.clone());
        }
        pilot.run_to(seconds, tempo);
    }

    /// Acts on the queued input, each event at its own time, until one gives commands, and returns those. If it returns
    /// none, the queue is used up and the pilot has flown up to the present.
    pub fn catch_up(&mut self, tempo: &Tempo) -> Vec<PlayerCommand> {
        let now = Instant::now();
        for (at, name, level) in self.desk.take_changes() {
            self.recorder
                .iter()
                .for_each(|recorder| recorder.play(tempo.frame_at(self.seconds(at)), name.clone(), level));
        }
        self.queue.extend(self.from_pads.try_iter().map(|(at, signal)| (at, ControlInput::Signal(signal))));
        self.queue.make_contiguous().sort_by_key(|(at, _)| *at);
        while let Some((at, heard)) = self.queue.pop_front_if(|_| self.pilot.is_some()) {
            self.run_to(at, tempo);
            let commands = self.act(at, heard, tempo);
            if !commands.is_empty() {
                return commands;
            }
        }
        self.run_to(now, tempo);
        Vec::new()
    }

    fn act(&mut self, at: Instant, heard: ControlInput, tempo: &Tempo) -> Vec<PlayerCommand> {
        let (seconds, before, Some(pilot)) = (self.seconds(at), self.input_state.push(), &mut self.pilot) else {
            return Vec::new();
        };
        pilot.come_to(seconds, tempo);
        self.has_heard = true;
        let is_nudge = matches!(heard, ControlInput::Mouse(_));
        let mut commands = Vec::new();
        match heard {
            ControlInput::Mouse(mouse) => pilot.nudge(self.input_state.nudge(mouse)),
            ControlInput::Signal(signal) => {
                match &signal {
                    InputEvent::Plugged { name, .. } => self.remark = Some(format!("{name} is ready")),
                    InputEvent::Unplugged { .. } => self.remark = Some("The pad was unplugged".into()),
                    _ => {}
                }
                commands = self.input_state.hear(signal);
            }
        }
        pilot.set_push(self.input_state.push());
        if is_nudge || self.input_state.push() != before {
            self.unshown.get_or_insert(at.max(self.ready));
        }
        for command in &commands {
            match *command {
                PlayerCommand::HandBack => pilot.hand_back(),
                PlayerCommand::Throttle(factor) => self.remark = Some(pilot.throttle(factor)),
                PlayerCommand::Orbit => pilot.toggle(Mode::Orbit),
                PlayerCommand::MovePlane => pilot.toggle(Mode::Plane),
                PlayerCommand::Choose(by) => pilot.choose(by),
                PlayerCommand::Stand => {
                    self.outside = match self.outside {
                        StandView::Hidden => StandView::Inset,
                        StandView::Inset => StandView::Full,
                        StandView::Full => StandView::Hidden,
                    }
                }
                _ => {}
            }
            if matches!(command, PlayerCommand::Choose(_) | PlayerCommand::Orbit) {
                self.marked_until = Some(Instant::now() + MARKED_FOR);
            }
        }
        commands
    }

    /// Whether the picture is to be drawn at the display's rate.
    pub fn is_moving(&self) -> bool {
        self.unshown.is_some() || self.pilot.as_ref().is_some_and(Pilot::is_moving)
    }

    /// Advances the pilot to the present, and returns what the controls add to the picture.
    pub fn beam_overlay(&mut self, tempo: &Tempo) -> BeamOverlay {
        let now = Instant::now();
        self.run_to(now, tempo);
        self.marked_until.take_if(|until| *until <= now);
        let (seconds, Some(pilot)) = (self.seconds(now), &mut self.pilot) else { return BeamOverlay::default() };
        let is_marked = self.marked_until.is_some() || pilot.mode() == Mode::Plane;
        let chosen = pilot.chosen().filter(|_| is_marked || self.outside != StandView::Hidden);
        let mut overrides = pilot.overrides_at(seconds, tempo);
        overrides.played = self.desk.played();
        BeamOverlay { overrides, outside: self.outside, chosen, is_marked }
    }
}
