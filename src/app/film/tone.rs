//! Makes the samples of a film that has a pitch.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::{SignalDevice, count, legs};
use crate::animate::signal::{CycleMaker, Modulation, Oscillator};
use crate::cel::error::Result;
use crate::host::{FrameSource, Overrides};

/// The picture is worked out at least this many times a second, and is blended between those instants.
const INSTANTS_HZ: f64 = 120.0;
/// The pitch is worked out afresh after this many samples.
const TUNE_EVERY: u64 = 16;

/// Gives `write` the samples of `frames`, a few at a time, with the number of frames that are done. Returns a warning if
/// the pitch leaves too few samples for the picture.
pub fn run(
    frame_source: &mut FrameSource,
    frames: RangeInclusive<u32>,
    rate: f64,
    modulation: Modulation,
    mut write: impl FnMut(u32, &[Vec3]) -> Result<()>,
) -> Result<Option<String>> {
    let (scene, viewport, film_length) = (
        frame_source.scene().clone(),
        frame_source.viewport,
        FrameSource::length(frame_source.scene(), frame_source.fps),
    );
    let each =
        ((INSTANTS_HZ / frame_source.fps).ceil() as u32).min(u32::MAX / (film_length.max(*frames.end()) + 1)).max(1);
    frame_source.fps *= f64::from(each);
    let (fps, first, instants) = (frame_source.fps, frames.start() * each, count(&frames) * each);
    let (mut cycles, mut oscillator, mut written) = (CycleMaker::new(rate, modulation), Oscillator::new(rate), 0);
    // Plays up to the start of an instant, from the scene's frame at the instant before.
    let mut play = |oscillator: &mut Oscillator, instant: u32, from_frame: f64| {
        let (start, end) = (written, (f64::from(instant) * rate / fps).round() as u64);
        let sample = |number: u64| {
            if (number - start).is_multiple_of(TUNE_EVERY) {
                let pitch =
                    scene.pitch(from_frame + (number - start) as f64 / rate * scene.fps, &Overrides::OFF.played);
                oscillator.hz = pitch.and_then(|(hz, is_sounding)| is_sounding.then_some(hz));
            }
            oscillator.sample()
        };
        written = end;
        write(instant / each, &Vec::from_iter((start..end).map(sample)))
    };
    let (mut before, mut coarsest) = (0.0, (0.0, None));
    frame_source.run(first..=first + instants - 1, |number, frame| {
        let hz = scene.pitch(frame.request.frame, &Overrides::OFF.played).map_or(INSTANTS_HZ, |(hz, _)| hz);
        let table = cycles.table(&legs(&frame, Overrides::OFF, &viewport), hz);
        if let Some(table) = table.as_ref().filter(|table| table.step > coarsest.0) {
            coarsest = (
                table.step,
                SignalDevice::too_coarse(table, hz).map(|cause| format!("in frame {}, {cause}", number / each)),
            );
        }
        oscillator.glide_to(table.as_ref(), fps.recip());
        play(&mut oscillator, number - first, std::mem::replace(&mut before, frame.request.frame))
    })?;
    play(&mut oscillator, instants, before).map(|()| coarsest.1)
}
