//! What the viewer can ask for, and the keys that ask.

use winit::keyboard::{Key, ModifiersState, NamedKey};

use crate::playback::Clock;

/// One request, from a key or a click.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Transport(Transport),
    NextRate,
    NextPhosphor,
    Graticule,
    FullScreen,
    Help,
    /// Closes the help, clears a bad drop, leaves full screen or quits: the first that applies.
    Back,
    Quit,
}

/// A change to the clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    PlayPause,
    /// Pauses, and moves by whole frames.
    Step(f64),
    Seek(f64),
    Loop,
    /// Multiplies the speed.
    Speed(f64),
}

/// The help's rows.
pub const HELP: [(&str, &str); 11] = [
    ("Space", "play or pause"),
    ("Left  Right", "step a frame"),
    ("Home  End", "first or last frame"),
    ("[  ]", "half or double speed"),
    ("L", "loop"),
    ("T", "frame rate: the film's, 12, 24, the display's"),
    ("P", "next phosphor"),
    ("G", "graticule"),
    ("F11", "full screen"),
    ("H  F1  ?", "this help"),
    ("Esc", "back, or quit"),
];

pub fn for_key(key: &Key, modifiers: ModifiersState) -> Option<Command> {
    let is_shortcut = modifiers.control_key() || modifiers.super_key();
    let transport = match key {
        Key::Named(NamedKey::Space) => Transport::PlayPause,
        Key::Named(NamedKey::ArrowLeft) if !modifiers.shift_key() => Transport::Step(-1.0),
        Key::Named(NamedKey::ArrowRight) if !modifiers.shift_key() => Transport::Step(1.0),
        Key::Named(NamedKey::Home) => Transport::Seek(0.0),
        Key::Named(NamedKey::End) => Transport::Seek(f64::MAX),
        Key::Named(NamedKey::F1) => return Some(Command::Help),
        Key::Named(NamedKey::F11) => return Some(Command::FullScreen),
        Key::Named(NamedKey::Enter) if modifiers.alt_key() => return Some(Command::FullScreen),
        Key::Named(NamedKey::Escape) => return Some(Command::Back),
        Key::Character(letter) => match letter.to_lowercase().as_str() {
            "q" | "w" if is_shortcut => return Some(Command::Quit),
            "," => Transport::Step(-1.0),
            "." => Transport::Step(1.0),
            "[" => Transport::Speed(0.5),
            "]" => Transport::Speed(2.0),
            "l" => Transport::Loop,
            "t" => return Some(Command::NextRate),
            "p" => return Some(Command::NextPhosphor),
            "g" => return Some(Command::Graticule),
            "h" | "?" => return Some(Command::Help),
            _ => return None,
        },
        _ => return None,
    };
    Some(Command::Transport(transport))
}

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
