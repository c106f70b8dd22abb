//! Drawing one frame's worth of a signal as a cel.

use glam::{Affine2, Vec2, Vec3};

use crate::animate::signal::{LiveSignal, MARGIN, ScanPoint, Trail, follow, inked, swept};
use crate::cel::drawing::{Cel, point_on};
use crate::cel::error::Result;
use crate::cel::limits;
use crate::cel::phosphor::DecayLaw;
use crate::formats::ilda;
use crate::formats::sound::{Decoder, Recording, SampleWindow, Wiring};
use crate::scene::{Signal, SignalSource};

/// A trace this many full scales long is as bright as a drawn line. A circle that fills the screen is π long.
const USUAL_LENGTH: f32 = 4.0;
/// How far a straight segment may stray from the signal's curve, and the shortest step between two points.
const TOLERANCE_PX: f32 = 0.3;
const MIN_STEP_PX: f32 = 0.6;
/// The time that a mono signal takes to sweep across the screen: one cycle of 50 Hz.
const SWEEP_SECONDS: f64 = 0.02;
/// A frame is cut into this many parts, each of which has faded by its own age.
const AGES: usize = 64;
/// The colour of a sound's trace, and the width of a signal's ink in the colour look, in full scales.
const SOUND_INK: Vec3 = Vec3::new(0.3, 1.0, 0.45);
const INK_WIDTH: f64 = 0.003;
/// The steps in each channel of the colour of a laser's sound.
const HUES: f32 = 32.0;
/// A laser's ink is opaque from this brightness up. Its jumps are blanked, so only its faintest lines need to fade.
const SOLID_LASER: f32 = 0.15;

/// The stretch of a signal that one frame shows, and how to draw it.
#[derive(Clone, Copy, Debug)]
pub struct SignalRequest {
    /// When the stretch begins, measured from the signal's start. `seconds` is its length.
    pub start_seconds: f64,
    pub seconds: f64,
    pub anchor: [f64; 2],
    /// The pixels on the screen for each unit of the signal's page.
    pub px_each: f64,
    pub afterglow: DecayLaw,
    pub is_inked: bool,
}

/// Draws a signal frame by frame. It keeps the part of a sound file that it last read, so the next frame reads on.
#[derive(Default)]
pub struct SignalRenderer(Option<Box<SampleWindow>>);

impl SignalRenderer {
    /// Draws the requested stretch of `signal`. This blocks while it reads the file.
    pub fn cel(&mut self, signal: &Signal, request: &SignalRequest) -> Result<Cel> {
        let (page, half) = (signal.page(), (Signal::SPAN / 2.0) as f32);
        let middle = page.center() - point_on(page, request.anchor);
        let cel_from_signal = Affine2::from_translation(Vec2::new(middle.x as f32, middle.y as f32))
            * Affine2::from_scale(Vec2::new(half, -half))
            * Affine2::from_mat2(signal.signal_settings.matrix());
        let px = (request.px_each as f32).recip().clamp(1e-3, 2.0);
        let mut trail = Trail::new(MIN_STEP_PX * px);
        let (samples, is_swept) = match &signal.feed {
            SignalSource::Laser(index) => {
                draw_laser(
                    index,
                    signal.picture(request.start_seconds + request.seconds / 2.0),
                    cel_from_signal,
                    &mut trail,
                )?;
                (Vec::new(), false)
            }
            SignalSource::Sound(recording) => (self.recorded(recording, request)?, recording.channels == 1),
            SignalSource::Live(live) => latest(live, request),
        };
        let is_coloured = match &signal.feed {
            SignalSource::Sound(recording) => recording.wiring != Wiring::Scope,
            SignalSource::Live(live) => live.samples().is_coloured,
            SignalSource::Laser(_) => true,
        };
        let steps = (samples.len() + 1).saturating_sub(2 * MARGIN);
        let weights = if is_swept { [1.0; AGES] } else { weights_by_age(request) };
        let light = USUAL_LENGTH * 2.0 * half / steps as f32 * if is_swept { 0.5 } else { 1.0 };
        let tolerance = TOLERANCE_PX * px / half / signal.signal_settings.gain.unwrap_or(1.0) as f32;
        follow(&samples, tolerance, |at, step, share| {
            let guns = samples[step + MARGIN].srgb;
            // The hue is rounded, so that noise in the colour channels does not cut a line into pieces.
            let ink = if is_coloured { (guns / guns.max_element().max(1e-6) * HUES).round() / HUES } else { SOUND_INK };
            trail.go(cel_from_signal.transform_point2(at), light * share * weights[step * AGES / steps], ink);
        });
        let mut cel = trail.finish();
        let solid = if is_coloured { SOLID_LASER } else { 1.0 };
        cel.vector_paint = request.is_inked.then(|| inked(&cel, (INK_WIDTH * Signal::SPAN) as f32, solid).into());
        Ok(cel)
    }

    /// Reads a frame's samples, with the margin that the filter needs at each end. The file loops.
    fn recorded(&mut self, recording: &Recording, request: &SignalRequest) -> Result<Vec<ScanPoint>> {
        let window = match &mut self.0 {
            Some(window) => window,
            empty => empty.insert(SampleWindow::for_beam(Decoder::open(&recording.path)?).into()),
        };
        let (count, sweep) = counts(request, recording.rate, recording.channels == 1);
        let first = ((request.start_seconds * recording.rate).round() as i64).max(0) % recording.samples;
        // A file that Multiplane wrote starts and ends at rest, so it is padded with its end samples, as is a very
        // short one. In any other file the window is moved, so that the filter never runs off either end.
        let (margin, wanted) = (MARGIN as i64, (count + 2 * MARGIN - 1) as i64);
        let (is_padded, start) = (recording.shape.is_some() || recording.samples < 4 * margin, first + 1 - margin);
        let start = if is_padded { start } else { start.min(recording.samples - wanted).max(0) };
        let inside = start.max(0)..(start + wanted).min(recording.samples);
        let mut samples = window.stretch(inside.clone())?;
        if is_padded {
            let after = (start + wanted - inside.end).min(margin - 1);
            let ends = [(samples[0], inside.start - start), (samples[samples.len() - 1], after)];
            let [before, after] = ends.map(|(end, count)| vec![end; count as usize]);
            samples = [before, samples, after].concat();
        }
        Ok(as_shown(samples, sweep))
    }
}

/// The number of steps between samples that a frame needs and, for mono, how many of them make one sweep.
fn counts(request: &SignalRequest, rate: f64, is_mono: bool) -> (usize, Option<usize>) {
    let count = |seconds: f64| ((seconds * rate).round() as usize).clamp(1, limits::FRAME_SAMPLES / 2);
    if is_mono { (2 * count(SWEEP_SECONDS), Some(count(SWEEP_SECONDS))) } else { (count(request.seconds), None) }
}

/// Mono is drawn against time, in one `sweep` of so many steps. Anything else is drawn as it is.
fn as_shown(samples: Vec<ScanPoint>, sweep: Option<usize>) -> Vec<ScanPoint> {
    match sweep {
        Some(steps) => swept(&samples, steps),
        None => samples,
    }
}

/// The latest samples of a live input, and whether they are swept against time.
fn latest(live: &LiveSignal, request: &SignalRequest) -> (Vec<ScanPoint>, bool) {
    let captured = live.samples();
    let (count, sweep) = counts(request, captured.rate, captured.is_mono);
    let samples = Vec::from_iter(
        captured.samples.range(captured.samples.len().saturating_sub(count + 2 * MARGIN - 1)..).copied(),
    );
    (as_shown(samples, sweep), sweep.is_some())
}

/// The brightness of each part of a frame, oldest first, with a mean of 1. Light given off within the frame counts in
/// full whenever it was drawn, and the rest has faded by its age at the frame's end. So a trail has no steps in it.
fn weights_by_age(request: &SignalRequest) -> [f32; AGES] {
    let left: [f64; AGES] = std::array::from_fn(|part| {
        let age = request.seconds * (1.0 - (part as f64 + 0.5) / AGES as f64);
        request.afterglow.light_after(age).max(0.0)
    });
    let outlasting = left.iter().sum::<f64>() / AGES as f64;
    left.map(|left| (1.0 - outlasting + left) as f32)
}

/// Draws one whole picture of a laser file. A line at the median speed is as bright as a drawn one. A projector's
/// mirrors even out changes of speed, so brightness goes only as the square root of slowness.
fn draw_laser(index: &ilda::Index, picture: usize, cel_from_signal: Affine2, trail: &mut Trail) -> Result<()> {
    // A point at rest has the light of a line this long. With any more, every corner would be a blot.
    const MAX_DWELL: f32 = 0.6;
    let place = |spot: ScanPoint| ScanPoint { at: cel_from_signal.transform_point2(spot.at), ..spot };
    let spots = Vec::from_iter(index.frame(picture)?.into_iter().map(place));
    let lit = spots.windows(2).filter(|ends| ends[1].is_lit()).map(|ends| ends[0].at.distance(ends[1].at));
    let mut steps = Vec::from_iter(lit.filter(|&step| step > 0.0));
    steps.sort_by(f32::total_cmp);
    let usual = steps.get(steps.len() / 2).copied().unwrap_or(MAX_DWELL);
    trail.go(spots[0].at, 0.0, Vec3::ZERO);
    for (before, spot) in spots.iter().take(1).chain(&spots).zip(&spots) {
        let step = before.at.distance(spot.at);
        let light = (usual * step).sqrt().min(3.0 * step).max(MAX_DWELL);
        trail.go(spot.at, light * spot.srgb.max_element().powf(2.2), spot.srgb);
    }
    Ok(())
}
