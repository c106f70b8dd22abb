//! Drives, which add an oscillator, a sound's loudness or a played control to one of the scene's numbers.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::Scene;
use crate::cel::limits;
use crate::cel::motion::{Track, quat_from_degrees};
use crate::formats::midi::{NOTE, VELOCITY};
use crate::formats::sound::ENVELOPE_RATE;

/// The levels of the controls that are being played, by name. They outrank the scene's own keys for those controls.
pub type Played = BTreeMap<Arc<str>, f64>;

/// The names of a gamepad's controls, as on an Xbox pad. Each stick's directions are in the order right, left, up, down.
#[rustfmt::skip]
pub const PAD_CONTROLS: [&str; 24] = [
    "left-stick-right", "left-stick-left", "left-stick-up", "left-stick-down",
    "right-stick-right", "right-stick-left", "right-stick-up", "right-stick-down",
    "lt", "rt", "lb", "rb", "a", "b", "x", "y", "select", "start", "l3", "r3",
    "dpad-right", "dpad-left", "dpad-up", "dpad-down",
];

/// A number that can be driven.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driven {
    /// The position along one axis.
    Position(usize),
    /// Yaw, pitch or roll, in degrees.
    Rotation(usize),
    Scale,
    Fov,
    Intensity,
    Opacity,
    Light,
    Amount,
    Count,
    Phase,
    /// The pitch of the sound, in semitones.
    Semitones,
}

impl Driven {
    /// The numbers that a drive can name, on each thing that can have drives.
    pub const OF_PLANES: &[(&str, Self)] = &[
        ("x", Self::Position(0)),
        ("y", Self::Position(1)),
        ("z", Self::Position(2)),
        ("yaw", Self::Rotation(0)),
        ("tilt", Self::Rotation(1)),
        ("roll", Self::Rotation(2)),
        ("scale", Self::Scale),
        ("intensity", Self::Intensity),
        ("opacity", Self::Opacity),
        ("light", Self::Light),
    ];
    pub const OF_SCENES: &[(&str, Self)] = &[
        ("pitch", Self::Semitones),
        ("x", Self::Position(0)),
        ("y", Self::Position(1)),
        ("z", Self::Position(2)),
        ("yaw", Self::Rotation(0)),
        ("tilt", Self::Rotation(1)),
        ("roll", Self::Rotation(2)),
        ("fov", Self::Fov),
    ];
    pub const OF_EFFECTS: &[(&str, Self)] = &[("amount", Self::Amount), ("count", Self::Count), ("phase", Self::Phase)];
}

/// The shape of an oscillator's wave.
#[derive(Clone, Copy, Debug)]
pub enum Waveform {
    Sine,
    Triangle,
    Saw,
    Square,
    Noise,
}

impl Waveform {
    pub const NAMED: [(&str, Self); 5] = [
        ("sine", Self::Sine),
        ("triangle", Self::Triangle),
        ("saw", Self::Saw),
        ("square", Self::Square),
        ("noise", Self::Noise),
    ];

    /// The level from 0 to 1 after some `turns`. Every wave but noise starts at 0.
    fn level(self, turns: f64) -> f64 {
        let (whole, part) = ((turns + 1e-9).floor(), (turns + 1e-9).rem_euclid(1.0));
        let random =
            |turn: f64| fastrand::Rng::with_seed((turn as i64 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)).f64();
        match self {
            Self::Sine => 0.5 - 0.5 * (TAU * part).cos(),
            Self::Triangle => 1.0 - (2.0 * part - 1.0).abs(),
            Self::Saw => part,
            Self::Square => part.round(),
            Self::Noise => random(whole) + (random(whole + 1.0) - random(whole)) * Self::Sine.level(part / 2.0),
        }
    }
}

/// What gives a drive its level.
#[derive(Clone, Debug)]
pub enum Driver {
    /// A wave, with its turns a second and the turn at which it starts.
    Oscillator(Waveform, f64, f64),
    /// The envelope of the sound track.
    Sound(Arc<[f32]>),
    /// A control, by its name.
    Control(Arc<str>),
    /// The loudness of live input in a band. It is played and recorded as the control of this name.
    Input(Arc<str>, Option<[f64; 2]>),
}

/// A level that is added to a number, after it has been mapped from 0–1 on to `range`.
#[derive(Clone, Debug)]
pub struct Drive {
    pub number: Driven,
    pub driver: Driver,
    pub range: [f64; 2],
}

/// A scene's pitch, the drives of that and of the observer, and its controls' keys.
#[derive(Clone, Debug, Default)]
pub struct Performance {
    /// The pitch, as the number of a MIDI note, so that it glides evenly through the octaves.
    pub pitch: Track<1>,
    /// The pitch in hertz, if the command line sets one.
    pub fixed_hz: Option<f64>,
    pub notes_file: Option<Arc<std::path::Path>>,
    pub controls: BTreeMap<Arc<str>, Track<1>>,
    pub drives: Vec<Drive>,
}

/// The number of the MIDI note with a pitch of `hz`.
pub fn note_of(hz: f64) -> f64 {
    69.0 + 12.0 * (hz / 440.0).log2()
}

impl Scene {
    /// A control's level: as it is being played, or else as it is keyed.
    pub fn control(&self, name: &str, frame: f64, played: &Played) -> Option<f64> {
        played.get(name).copied().or_else(|| Some(self.performance.controls.get(name)?.at(frame)?[0]))
    }

    fn level(&self, driver: &Driver, frame: f64, played: &Played) -> f64 {
        match driver {
            Driver::Oscillator(wave, hz, start) => wave.level(start + hz * frame / self.fps),
            Driver::Sound(levels) => {
                let place = (frame - self.sound.as_ref().map_or(0.0, |own| own.start_frame)) / self.fps * ENVELOPE_RATE;
                levels.get(place as usize).filter(|_| place >= 0.0).map_or(0.0, |&level| level.into())
            }
            Driver::Control(name) | Driver::Input(name, _) => self.control(name, frame, played).unwrap_or(0.0),
        }
    }

    /// What some `drives` add to one number.
    pub fn driven(&self, drives: &[Drive], number: Driven, frame: f64, played: &Played) -> f64 {
        let added =
            |Drive { driver, range: [low, high], .. }: &Drive| low + (high - low) * self.level(driver, frame, played);
        drives.iter().filter(|drive| drive.number == number).map(added).sum()
    }

    /// What some `drives` add to a position, and the rotation that they add.
    pub fn driven_stance(&self, drives: &[Drive], frame: f64, played: &Played) -> (DVec3, DQuat) {
        let all = |number: fn(usize) -> Driven| [0, 1, 2].map(|axis| self.driven(drives, number(axis), frame, played));
        (all(Driven::Position).into(), quat_from_degrees(all(Driven::Rotation)))
    }

    /// Every drive in the scene.
    pub fn drives(&self) -> impl Iterator<Item = &Drive> {
        let effects = self.planes.iter().flat_map(|plane| &plane.effects).flat_map(|effect| &effect.drives);
        self.planes.iter().flat_map(|plane| &plane.drives).chain(effects).chain(&self.performance.drives)
    }

    /// The pitch in hertz, and whether it is sounding. It is `None` if the scene has no pitch and no note has been played.
    pub fn pitch(&self, frame: f64, played: &Played) -> Option<(f64, bool)> {
        let Performance { pitch, fixed_hz, drives, .. } = &self.performance;
        let is_overruled = fixed_hz.is_some() && !played.contains_key(NOTE);
        let note = self.control(NOTE, frame, played).filter(|&note| note > 0.0 && !is_overruled);
        let is_sounding = note.is_none() || self.control(VELOCITY, frame, played).is_none_or(|velocity| velocity > 0.0);
        let note = note.or(fixed_hz.map(note_of)).or_else(|| Some(pitch.at(frame)?[0]))?;
        let hz = 440.0 * ((note + self.driven(drives, Driven::Semitones, frame, played) - 69.0) / 12.0).exp2();
        Some((hz.clamp(*limits::PITCH.start(), *limits::PITCH.end()), is_sounding))
    }

    /// Whether anything gives the scene a pitch, at any frame.
    pub fn is_pitched(&self) -> bool {
        self.performance.controls.contains_key(NOTE) || self.pitch(0.0, &Played::new()).is_some()
    }
}
