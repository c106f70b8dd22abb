//! The actions that the artist can ask for, and their default bindings to keys and pad controls.

use crate::host::Clock;

/// A degree of freedom in flight. Each is named for its positive direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    Right,
    Up,
    Forward,
    LookRight,
    LookUp,
    RollRight,
    ZoomIn,
}

/// What a key or a pad control is bound to: continuous motion, or a single command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Moves in one degree of freedom, with the given sign, for as long as the control is held.
    Push(Freedom, f64),
    Do(PlayerCommand),
}

/// A single request to the player, from a key, a button or a click.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlayerCommand {
    Transport(Transport),
    HandBack,
    /// Multiplies the speed of flight.
    Throttle(f64),
    Orbit,
    /// Chooses the plane that is this many places further from the observer.
    Choose(isize),
    MovePlane,
    Stand,
    Record,
    Keep,
    Discard,
    Steady,
    NextRate,
    NextPhosphor,
    NextLook,
    Graticule,
    /// Arms a laser.
    Arm,
    /// Shows what a laser's mirrors would draw, or stops doing so.
    Mirrors,
    Lanes,
    /// Opens the dialog in which other files are chosen to play.
    Open,
    FullScreen,
    Help,
    /// Does the first of these that applies: close the help, end a take, clear the error from a dropped file, leave
    /// full screen, quit.
    Back,
    Quit,
}

/// A change to the playback clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    PlayPause,
    /// Pauses, and moves by whole frames.
    Step(f64),
    Seek(f64),
    Loop,
    /// Multiplies the speed of playback.
    Speed(f64),
}

/// A gamepad's button, trigger or stick direction, as an index into [`Control::NAMES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Control(pub usize);

impl Control {
    pub const NAMES: [&str; 24] = crate::scene::PAD_CONTROLS;

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(Self)
    }
}

const fn transport(transport: Transport) -> Action {
    Action::Do(PlayerCommand::Transport(transport))
}

/// Each action's name in `controls.toml`, the action, and its default keys and pad controls.
#[rustfmt::skip]
pub const ACTIONS: [(&str, Action, &[&str], &[&str]); 46] = [
    ("forward",        Action::Push(Freedom::Forward, 1.0),     &["w"],                 &["left-stick-up"]),
    ("backward",       Action::Push(Freedom::Forward, -1.0),    &["s"],                 &["left-stick-down"]),
    ("left",           Action::Push(Freedom::Right, -1.0),      &["a"],                 &["left-stick-left"]),
    ("right",          Action::Push(Freedom::Right, 1.0),       &["d"],                 &["left-stick-right"]),
    ("rise",           Action::Push(Freedom::Up, 1.0),          &["r"],                 &["rt"]),
    ("sink",           Action::Push(Freedom::Up, -1.0),         &["f"],                 &["lt"]),
    ("look_left",      Action::Push(Freedom::LookRight, -1.0),  &["shift+left"],        &["right-stick-left"]),
    ("look_right",     Action::Push(Freedom::LookRight, 1.0),   &["shift+right"],       &["right-stick-right"]),
    ("look_up",        Action::Push(Freedom::LookUp, 1.0),      &["shift+up", "up"],    &["right-stick-up"]),
    ("look_down",      Action::Push(Freedom::LookUp, -1.0),     &["shift+down", "down"], &["right-stick-down"]),
    ("roll_left",      Action::Push(Freedom::RollRight, -1.0),  &["q"],                 &["lb"]),
    ("roll_right",     Action::Push(Freedom::RollRight, 1.0),   &["e"],                 &["rb"]),
    ("zoom_in",        Action::Push(Freedom::ZoomIn, 1.0),      &["z"],                 &["dpad-up"]),
    ("zoom_out",       Action::Push(Freedom::ZoomIn, -1.0),     &["x"],                 &["dpad-down"]),
    ("fly_slower",     Action::Do(PlayerCommand::Throttle(0.5)),      &["-"],                 &[]),
    ("fly_faster",     Action::Do(PlayerCommand::Throttle(2.0)),      &["=", "+"],            &[]),
    ("hand_back",      Action::Do(PlayerCommand::HandBack),           &["b", "backspace"],    &["b"]),
    ("orbit",          Action::Do(PlayerCommand::Orbit),              &["o"],                 &["y"]),
    ("nearer_plane",   Action::Do(PlayerCommand::Choose(-1)),         &["shift+tab"],         &["dpad-left"]),
    ("farther_plane",  Action::Do(PlayerCommand::Choose(1)),          &["tab"],               &["dpad-right"]),
    ("move_plane",     Action::Do(PlayerCommand::MovePlane),          &["m"],                 &["x"]),
    ("stand",          Action::Do(PlayerCommand::Stand),              &["v"],                 &["r3"]),
    ("record",         Action::Do(PlayerCommand::Record),             &["enter"],             &["start"]),
    ("keep",           Action::Do(PlayerCommand::Keep),               &["k"],                 &["select+a"]),
    ("discard",        Action::Do(PlayerCommand::Discard),            &["delete"],            &["select+b"]),
    ("steady",         Action::Do(PlayerCommand::Steady),             &["y"],                 &["l3"]),
    ("play",           transport(Transport::PlayPause),         &["space"],             &["a"]),
    ("step_back",      transport(Transport::Step(-1.0)),        &["left", ","],         &["select+dpad-left"]),
    ("step_on",        transport(Transport::Step(1.0)),         &["right", "."],        &["select+dpad-right"]),
    ("first_frame",    transport(Transport::Seek(0.0)),         &["home"],              &["select+lb"]),
    ("last_frame",     transport(Transport::Seek(f64::MAX)),    &["end"],               &["select+rb"]),
    ("slower",         transport(Transport::Speed(0.5)),        &["["],                 &["select+dpad-down"]),
    ("faster",         transport(Transport::Speed(2.0)),        &["]"],                 &["select+dpad-up"]),
    ("loop",           transport(Transport::Loop),              &["l"],                 &["select+l3"]),
    ("rate",           Action::Do(PlayerCommand::NextRate),           &["t"],                 &["select+r3"]),
    ("phosphor",       Action::Do(PlayerCommand::NextPhosphor),       &["p"],                 &["select+x"]),
    ("look",           Action::Do(PlayerCommand::NextLook),           &["c"],                 &["select+y"]),
    ("graticule",      Action::Do(PlayerCommand::Graticule),          &["g"],                 &[]),
    ("arm",            Action::Do(PlayerCommand::Arm),                &["f9"],                &[]),
    ("mirrors",        Action::Do(PlayerCommand::Mirrors),            &["f8"],                &[]),
    ("timeline",       Action::Do(PlayerCommand::Lanes),              &["i"],                 &["select+lt"]),
    ("open",           Action::Do(PlayerCommand::Open),               &["ctrl+o"],            &[]),
    ("full_screen",    Action::Do(PlayerCommand::FullScreen),         &["f11", "alt+enter"],  &[]),
    ("help",           Action::Do(PlayerCommand::Help),               &["h", "f1", "?"],      &["select+start"]),
    ("back",           Action::Do(PlayerCommand::Back),               &["escape"],            &[]),
    ("quit",           Action::Do(PlayerCommand::Quit),               &["ctrl+q", "ctrl+w"],  &[]),
];

impl Transport {
    pub fn apply(self, clock: Clock) -> Clock {
        match self {
            Self::PlayPause if clock.playing || clock.film_frames == 1 => Clock { playing: false, ..clock },
            Self::PlayPause if clock.origin >= clock.last_frame() && !clock.looping => {
                Clock { playing: true, origin: 0.0, ..clock }
            }
            Self::PlayPause => Clock { playing: true, ..clock },
            Self::Step(frames) => {
                let next = frames + if frames > 0.0 { clock.origin.floor() } else { clock.origin.ceil() };
                let origin = if clock.looping {
                    next.rem_euclid(clock.film_frames.into())
                } else {
                    next.clamp(0.0, clock.last_frame())
                };
                Clock { playing: false, origin, ..clock }
            }
            Self::Seek(frame) => Clock { origin: frame.clamp(0.0, clock.last_frame()), ..clock },
            Self::Loop => Clock { looping: !clock.looping, ..clock },
            Self::Speed(factor) => Clock { speed: (clock.speed * factor).clamp(1.0 / 16.0, 16.0), ..clock },
        }
    }
}
