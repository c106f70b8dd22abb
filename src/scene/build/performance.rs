//! Builds a plane's effects, the drives of any numbers, and the scene's pitch and controls.

use std::sync::Arc;

use super::SceneBuilder;
use super::keys::When;
use crate::animate::effects::EFFECTS;
use crate::cel::error::{Result, suggest};
use crate::cel::limits;
use crate::cel::motion::{Ease, Key, Track};
use crate::formats::midi::{NOTE, VELOCITY};
use crate::scene::drive::{Waveform, note_of};
use crate::scene::schema::{DriveTable, EffectKey, EffectTable, Field, SceneFile};
use crate::scene::setting::Spanned;
use crate::scene::values::{EaseName, Number, named};
use crate::scene::{Drive, Driven, Driver, Effect, PAD_CONTROLS, Performance};

/// A control's name as it is played, from the way that it was typed.
fn control_name(typed: &str) -> Result<String, String> {
    let (kind, rest) = typed.trim().split_once(char::is_whitespace).unwrap_or((typed.trim(), ""));
    let (kind, rest) = (kind.to_lowercase(), Vec::from_iter(rest.split_whitespace()).join(" "));
    match &*kind {
        NOTE | VELOCITY | "input" => Ok(format!("{kind} {rest}").trim().into()),
        "midi" => match rest.parse::<u8>() {
            Ok(number @ ..128) => Ok(format!("midi {number}")),
            _ => Err("a MIDI control has a number from 0 to 127, as in \"midi 74\"".into()),
        },
        "osc" if rest.starts_with('/') => Ok(format!("osc {rest}")),
        "osc" => Err("an OSC address starts with a slash, as in \"osc /fader\"".into()),
        "pad" => {
            named("control of a pad", &rest, &PAD_CONTROLS.map(|name| (name, name))).map(|name| format!("pad {name}"))
        }
        _ => {
            let others = ["sound", "input", NOTE, VELOCITY, "midi 74", "osc /fader", "pad lt"];
            let hint = suggest(typed, Waveform::NAMED.iter().map(|(name, _)| *name).chain(others));
            Err(format!("nothing called \"{typed}\" can drive a number{hint}"))
        }
    }
}

impl SceneBuilder<'_> {
    fn driver(&self, table: &DriveTable) -> Result<Driver> {
        let (from, band) = (table.from.get_ref().trim(), table.band.as_ref().map(|band| band.get_ref().0));
        let wave = named("wave", from, &Waveform::NAMED).ok();
        let [is_sound, is_input] = ["sound", "input"].map(|name| from.eq_ignore_ascii_case(name));
        if let Some(at) = table.hz.as_ref().or(table.phase.as_ref()).filter(|_| wave.is_none()) {
            return Err(self.refuse(at, "hz and phase are for an oscillator, such as from = \"sine\""));
        }
        let is_measured = |[low, high]: [f64; 2]| (is_sound || is_input) && 0.0 <= low && low < high;
        if let Some(at) = table.band.as_ref().filter(|band| !is_measured(band.get_ref().0)) {
            return Err(self.refuse(at, "band is [low, high] in hertz, for from = \"sound\" or \"input\""));
        }
        Ok(match (wave, &self.sound) {
            (Some(wave), _) => {
                let hz = self.optional("hz", &table.hz, -1000.0..=1000.0)?.unwrap_or(1.0);
                Driver::Oscillator(wave, hz, table.phase.as_ref().map_or(0.0, |phase| phase.get_ref().0))
            }
            (_, Some(sound)) if is_sound => Driver::Sound(self.library.envelope(&sound.file, band)?),
            (_, None) if is_sound => {
                return Err(self.refuse(&table.from, "this follows the sound track, so it needs \"sound\""));
            }
            _ if is_input => {
                Driver::Input(band.map_or("input".into(), |[low, high]| format!("input {low}-{high}").into()), band)
            }
            _ => Driver::Control(control_name(from).map_err(|cause| self.refuse(&table.from, cause))?.into()),
        })
    }

    pub(super) fn drives(&self, tables: &[DriveTable], numbers: &[(&str, Driven)]) -> Result<Vec<Drive>> {
        let drive = |table: &DriveTable| {
            let number = named("number to drive here called", table.number.get_ref(), numbers);
            Ok(Drive {
                number: number.map_err(|cause| self.refuse(&table.number, cause))?,
                driver: self.driver(table)?,
                range: table.range.map_or([0.0, 1.0], |range| range.0),
            })
        };
        tables.iter().map(drive).collect()
    }

    fn effect(&mut self, table: &EffectTable) -> Result<Effect> {
        let kinds = Vec::from_iter(EFFECTS.iter().map(|kind| (kind.name, kind)));
        let name = table.kind.get_ref().replace(['_', ' '], "-").replace("quantize", "quantise");
        let kind = named("effect", &name, &kinds).map_err(|cause| self.refuse(&table.kind, cause))?;
        let whens = table.key.iter().map(|key| When {
            frame: &key.frame,
            ease: key.ease,
            step: &key.step,
            repeat: &key.repeat,
        });
        let whens = Vec::from_iter(whens);
        self.in_order(table.key.iter().map(|key| &key.frame), true)?;
        let mut number = |name,
                          own: &Field<Number>,
                          of: fn(&EffectKey) -> &Field<Number>,
                          usual,
                          range: &std::ops::RangeInclusive<f64>| {
            let name = format!("the {name} of {}", kind.name);
            let values = self.numbers(&name, table.key.iter().map(of), range.clone())?;
            if let Some(own) = own.as_ref().filter(|_| values.iter().any(Option::is_some)) {
                return Err(self.refuse(own, format_args!("{name} has keys, so it takes no value here")));
            }
            let (timing, values) = self.track(&name, &whens, values)?;
            Ok((Track::timed(timing, values), self.optional(&name, own, range.clone())?.unwrap_or(usual)))
        };
        let drives_amount = table.drive.iter().any(|drive| drive.number.get_ref().eq_ignore_ascii_case("amount"));
        let numbers = [
            number(
                "amount",
                &table.amount,
                |key| &key.amount,
                if drives_amount { 0.0 } else { kind.amount },
                &kind.amounts,
            )?,
            number("count", &table.count, |key| &key.count, kind.count, &kind.counts)?,
            number("phase", &table.phase, |key| &key.phase, 0.0, &(-limits::MAGNITUDE..=limits::MAGNITUDE))?,
        ];
        Ok(Effect {
            kind,
            numbers,
            speed: table.speed.map_or(kind.speed, |speed| speed.0),
            centre: table.centre.map(|centre| centre.0.into()),
            drives: self.drives(&table.drive, Driven::OF_EFFECTS)?,
        })
    }

    pub(super) fn effects(&mut self, tables: &[EffectTable]) -> Result<Vec<Effect>> {
        match tables.get(limits::EFFECTS) {
            Some(extra) => Err(self.refuse(&extra.kind, format_args!("a plane can have {} effects", limits::EFFECTS))),
            None => tables.iter().map(|table| self.effect(table)).collect(),
        }
    }

    pub(super) fn performance(&mut self, file: &SceneFile) -> Result<Performance> {
        let whens = file.pitch.iter().map(|key| When {
            frame: &key.frame,
            ease: key.ease,
            step: &key.step,
            repeat: &key.repeat,
        });
        let notes = file.pitch.iter().map(|key| Ok(Some([note_of(self.within("hz", &key.hz, limits::PITCH)?)])));
        let notes = notes.collect::<Result<Vec<_>>>()?;
        let mut made = Performance {
            pitch: self.level("hz", &Vec::from_iter(whens), notes)?,
            notes_file: file.notes.as_ref().map(|name| self.file(name)).transpose()?,
            drives: self.drives(&file.drive, Driven::OF_SCENES)?,
            ..Performance::default()
        };
        for (name, levels) in
            made.notes_file.as_deref().map(|path| self.library.notes(path)).transpose()?.unwrap_or_default()
        {
            let keys = levels.iter().map(|&(seconds, level)| Key {
                frame: seconds * self.fps,
                value: [level],
                ease: Ease::Hold,
            });
            let keys = Vec::from_iter(keys);
            let last = keys.last().map_or(0.0, |key| key.frame.min(f64::from(limits::FRAMES - 2)));
            self.last_key = self.last_key.max(last.floor());
            made.controls.insert(name.into(), Track::new(&keys));
        }
        for table in &file.control {
            let name = self.control(&table.name)?;
            let ease = |own: Option<EaseName>| own.or(Some(EaseName(Ease::Hold)));
            let whens = table.key.iter().map(|key| When {
                frame: &key.frame,
                ease: ease(key.ease),
                step: &key.step,
                repeat: &key.repeat,
            });
            let track = self.level("level", &Vec::from_iter(whens), table.key.iter().map(|key| Some([key.level.0])))?;
            made.controls.insert(name, track);
        }
        Ok(made)
    }

    fn control(&self, name: &Spanned<String>) -> Result<Arc<str>> {
        control_name(name.get_ref()).map(Into::into).map_err(|cause| self.refuse(name, cause))
    }
}
