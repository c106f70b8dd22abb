//! MIDI, from a file or a port, as changes to named controls: `note`, `velocity`, and `midi 74` and the like.

use std::collections::BTreeMap;
use std::path::Path;

use midly::live::LiveEvent;
use midly::{Format, MetaMessage, MidiMessage, Smf, Timing, TrackEventKind};

use super::file;
use crate::cel::error::{Error, Result};
use crate::cel::limits;

/// The control that holds the number of the note that sounded last, with any bend. It is 0 before the first.
pub const NOTE: &str = "note";
/// The control that holds that note's velocity, from 0 to 1. It is 0 in a rest.
pub const VELOCITY: &str = "velocity";

/// General MIDI's channel for drums, whose notes are not pitches.
const DRUMS: u8 = 9;
const BEND_SEMITONES: f64 = 2.0;
const SUSTAIN: u8 = 64;
const ALL_NOTES_OFF: [u8; 2] = [120, 123];

/// The levels of some controls, each as a list of times in seconds and the levels from then on.
pub type ControlLevels = BTreeMap<String, Vec<(f64, f64)>>;

/// The keys that are down. One note sounds at a time, which is the one that was pressed last.
#[derive(Default)]
pub struct Keyboard {
    /// Each key's channel, number and velocity, and whether only the pedal holds it.
    down: Vec<(u8, u8, u8, bool)>,
    is_sustained: bool,
    bend: f64,
}

impl Keyboard {
    /// The controls that a message from a port sets, or `None` if it is malformed.
    pub fn hear_bytes(&mut self, bytes: &[u8]) -> Option<Vec<(String, f64)>> {
        match LiveEvent::parse(bytes).ok()? {
            LiveEvent::Midi { channel, message } => Some(self.hear(channel.into(), message)),
            _ => Some(Vec::new()),
        }
    }

    fn hear(&mut self, channel: u8, message: MidiMessage) -> Vec<(String, f64)> {
        let mut changes = Vec::new();
        match message {
            MidiMessage::Controller { controller, value } => {
                changes.push((format!("midi {controller}"), f64::from(value.as_int()) / 127.0));
                match controller.as_int() {
                    SUSTAIN => self.is_sustained = value >= 64,
                    number if ALL_NOTES_OFF.contains(&number) => self.down.retain(|own| own.0 != channel),
                    _ => return changes,
                }
            }
            _ if channel == DRUMS => return changes,
            MidiMessage::NoteOn { key, vel } if vel > 0 => {
                self.down.retain(|own| (own.0, own.1) != (channel, key.into()));
                self.down.push((channel, key.into(), vel.into(), false));
            }
            MidiMessage::NoteOn { key, .. } | MidiMessage::NoteOff { key, .. } => {
                self.down.iter_mut().for_each(|own| own.3 |= (own.0, own.1) == (channel, key.into()))
            }
            MidiMessage::PitchBend { bend } => self.bend = BEND_SEMITONES * bend.as_f64(),
            _ => return changes,
        }
        self.down.retain(|own| self.is_sustained || !own.3);
        changes.extend(self.down.last().map(|own| (NOTE.into(), f64::from(own.1) + self.bend)));
        changes.push((VELOCITY.into(), self.down.last().map_or(0.0, |own| f64::from(own.2) / 127.0)));
        changes
    }
}

/// Reads a Standard MIDI File.
pub fn read(path: &Path) -> Result<ControlLevels> {
    let bytes = file::read(path, limits::MIDI_BYTES)?;
    let smf = Smf::parse(&bytes).map_err(|error| Error::input(path, format!("it cannot be read as MIDI: {error}")))?;
    let (mut events, mut tick) = (Vec::new(), 0_u64);
    for track in &smf.tracks {
        tick *= u64::from(smf.header.format == Format::Sequential);
        for event in track {
            tick += u64::from(event.delta.as_int());
            events.push((tick, event.kind));
        }
    }
    events.sort_by_key(|(tick, _)| *tick);
    let mut levels = ControlLevels::new();
    let (mut keyboard, mut beat_seconds, mut seconds, mut last) = (Keyboard::default(), 0.5, 0.0, 0);
    for (tick, kind) in events {
        let tick_seconds = match smf.header.timing {
            Timing::Metrical(ticks) => beat_seconds / f64::from(ticks.as_int().max(1)),
            Timing::Timecode(fps, ticks) => (f64::from(fps.as_f32()) * f64::from(ticks.max(1))).recip(),
        };
        seconds += (tick - std::mem::replace(&mut last, tick)) as f64 * tick_seconds;
        match kind {
            TrackEventKind::Meta(MetaMessage::Tempo(micros)) => beat_seconds = f64::from(micros.as_int()) / 1e6,
            TrackEventKind::Midi { channel, message } => {
                for (name, level) in keyboard.hear(channel.into(), message) {
                    // A control is at 0 until it is first set, and the time before the first note is a rest.
                    let own = levels
                        .entry(name)
                        .or_insert_with_key(|name| vec![(0.0, if name == NOTE { level } else { 0.0 })]);
                    own.pop_if(|(time, _)| seconds - *time < 1e-3);
                    own.push((seconds, level));
                }
            }
            _ => {}
        }
    }
    if !levels.contains_key(NOTE) {
        levels.remove(VELOCITY);
    }
    if levels.is_empty() {
        Err(Error::input(path, "it has no notes and no controls, apart from any drums"))
    } else {
        Ok(levels)
    }
}
