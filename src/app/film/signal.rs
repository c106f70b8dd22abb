//! Writes a film as the signal that draws it on a real oscilloscope or laser: a WAV or an ILDA file.

use std::io::{self, BufWriter, Seek, Write};
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3};

use super::output::is_numbered;
use super::{Filmed, Job, count, tone, visible_pieces};
use crate::animate::signal::{Deflector, LaserProfile, LitLine, Modulation, Scan, Scanner, Wavetable};
use crate::cel::colour::beam_colour;
use crate::cel::display_list::Look;
use crate::cel::error::{Error, Report, Result};
use crate::cel::view::Viewport;
use crate::disk::Reader;
use crate::formats::file::{self, Pending};
use crate::formats::polylines::OutputLine;
use crate::formats::{ilda, wav};
use crate::host::{Frame, FrameSource, Overrides};
use crate::scene::{Scene, SignalSettings};

/// Curves are flattened, and lines hidden, for a picture whose longer side is at least this.
const MIN_SIDE_PX: u32 = 1500;

/// The device that a signal is for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SignalDevice {
    /// The sample rate of sound, in samples a second.
    pub rate: Option<u32>,
    /// The scan rate in points a second. If it is set, sound is made for a laser and not for an oscilloscope.
    pub pps: Option<f64>,
    /// Whether sound has a third channel, for blanking.
    pub has_blanking: bool,
    /// Whether an ILDA file uses format 1, with indexed colour.
    pub is_indexed: bool,
    pub profile: Option<LaserProfile>,
}

impl SignalDevice {
    pub const USUAL_RATE: u32 = 96_000;

    /// How sound dims the beam.
    pub fn modulation(&self) -> Modulation {
        if self.has_blanking { Modulation::Level } else { Modulation::None }
    }

    fn scanner(&self, deflector: Deflector, pps: f64, modulation: Modulation) -> Scanner {
        let mut scanner = Scanner::new(deflector, pps, modulation);
        scanner.profile = self.profile.clone();
        scanner
    }

    pub fn for_sound(&self, rate: f64) -> Scanner {
        let deflector = if self.pps.is_some() { Deflector::Mirrors } else { Deflector::Plates };
        self.scanner(deflector, self.pps.unwrap_or(rate).min(rate), self.modulation())
    }

    pub fn for_laser(&self, modulation: Modulation) -> Scanner {
        self.scanner(Deflector::Mirrors, self.pps.unwrap_or(SignalSettings::USUAL_PPS), modulation)
    }

    /// A warning if a pitch leaves so few samples for a picture that its lines lose their shape.
    pub fn too_coarse(table: &Wavetable, hz: f64) -> Option<String> {
        const LONGEST_STEP: f32 = 0.1;
        let cause = "lines lose their detail; lower the pitch, raise --rate or draw less";
        (table.step > LONGEST_STEP)
            .then(|| format!("at {hz:.0} Hz the samples are {:.0}% of the width apart, so {cause}", 50.0 * table.step))
    }

    /// A warning if the scan repeats so slowly that the picture will flicker.
    pub fn flicker(scan: &Scan, pps: f64) -> Option<String> {
        let hz = scan.refresh_hz.filter(|&hz| hz < Scan::FLICKER_HZ - 0.1)?;
        Some(format!(
            "the picture will flicker: it needs {:.0} points, so it is drawn {hz:.1} times a second; \
             raise --pps or --rate, or lower --budget",
            pps / hz
        ))
    }
}

/// The lines in view, scaled so that the frame's longer side runs from -1 to 1. Very faint lines are left out.
pub fn legs(frame: &Frame, overrides: &Overrides, viewport: &Viewport) -> Vec<LitLine> {
    // The faintest line that is kept, as a share of the brightest line's opacity.
    const FAINTEST: f32 = 0.015;
    let [origin, size] = [viewport.origin, viewport.size].map(|pair| DVec2::from(pair.map(f64::from)));
    let scaled = |at: &DVec2| ((2.0 * (at - origin) - size) / size.max_element()).as_vec2() * Vec2::new(1.0, -1.0);
    let leg = |piece: &OutputLine| LitLine {
        points: piece.points.iter().map(scaled).collect(),
        srgb: beam_colour(piece.srgb) * piece.opacity.min(1.0),
    };
    let pieces = visible_pieces(&frame.place(overrides, viewport), viewport);
    let faintest = FAINTEST * pieces.iter().map(|piece| piece.opacity).fold(0.0, f32::max).min(1.0);
    pieces.iter().filter(|piece| piece.opacity >= faintest.max(0.004)).map(leg).collect()
}

/// The first `channels` of each sample, in 16 bits.
fn pcm(samples: impl Iterator<Item = Vec3>, channels: u16) -> Vec<u8> {
    let levels = samples.flat_map(|sample| sample.to_array().into_iter().take(channels.into()));
    levels.flat_map(|level| ((level * f32::from(i16::MAX)).round() as i16).to_le_bytes()).collect()
}

pub fn is_wanted(job: &Job) -> bool {
    ilda::is_ilda(&job.output) || file::extension(&job.output) == "wav"
}

/// The frames to write, or an error if the job does not suit or fit its signal format.
fn frames(scene: &Scene, job: &Job, fps: f64) -> Result<RangeInclusive<u32>> {
    let frames = job.frames_of_one_file(scene, fps)?;
    let refuse = |cause: &str| Err(Error::Usage(format!("{}: {cause}", job.output.display())));
    let samples = f64::from(count(&frames)) / fps * f64::from(job.rig.rate.unwrap_or(SignalDevice::USUAL_RATE));
    let bytes = samples * if job.rig.has_blanking { 6.0 } else { 4.0 };
    match ilda::is_ilda(&job.output) {
        _ if job.has_alpha || job.is_resumed || is_numbered(&job.output) => {
            refuse("a signal is one file, with no alpha and no --resume")
        }
        is_laser if scene.performance.fixed_hz.is_some() && (is_laser || job.rig.pps.is_some()) => {
            refuse("--pitch is for an oscilloscope; a laser's mirrors trace a picture as fast as they safely can")
        }
        true if job.rig.is_indexed && job.rig.profile.as_ref().is_some_and(|profile| profile.power < 1.0) => {
            refuse("--ilda-format 1 has no dim colours, so it cannot keep to the profile's power")
        }
        false if job.rig.profile.is_some() && !job.rig.has_blanking => {
            refuse("two channels cannot keep to a profile's power or masks; add --blanking")
        }
        true if count(&frames) as usize > ilda::MAX => {
            refuse("an ILDA file holds 65535 frames; choose fewer with --frames")
        }
        true if job.rig.pps.unwrap_or(SignalSettings::USUAL_PPS) / fps >= ilda::MAX as f64 => {
            refuse("an ILDA frame holds 65535 points; lower --pps or raise --fps")
        }
        false if bytes > wav::MAX_BYTES as f64 => {
            refuse("a WAV file holds 4 GiB; lower --rate, or choose fewer --frames")
        }
        _ => Ok(frames),
    }
}

pub fn write(scene: &Scene, reader: Arc<Reader>, job: &Job, mut progress: impl FnMut(u64, u64)) -> Result<Filmed> {
    let (fps, path, rig) = (job.fps.unwrap_or(scene.fps), &job.output, &job.rig);
    let (frames, is_laser) = (frames(scene, job, fps)?, ilda::is_ilda(path));
    let size = scene.size.map(|side| side * MIN_SIDE_PX.div_ceil(scene.size[0].max(scene.size[1])));
    let (viewport, shape) = (Viewport::fit(size, size), f64::from(size[0]) / f64::from(size[1]));
    let mut frame_source =
        FrameSource::new(Scene { look: Look::Scope, ..scene.clone() }.into(), reader.clone(), viewport, fps)?;
    let (rate, channels) = (rig.rate.unwrap_or(SignalDevice::USUAL_RATE), 2 + u16::from(rig.has_blanking));
    let modulation = if rig.is_indexed { Modulation::OnOff } else { Modulation::Level };
    let mut scanner = match is_laser {
        true => rig.for_laser(modulation),
        false => rig.for_sound(rate.into()),
    };
    scanner.fit(size);
    let (total, pps, failed) = (count(&frames), scanner.pps, |error: io::Error| file::unwritable(path, &error));
    let by_frame = |done: u32, each_second: f64| (f64::from(done) * each_second / fps).round() as u64;
    let encoder = ilda::Encoder { is_indexed: rig.is_indexed, frames: total as u16, shape };
    let pending = Pending::open(path).map_err(failed)?;
    let mut out = BufWriter::new(pending.file());
    if !is_laser {
        out.write_all(&wav::opening(rate, channels, by_frame(total, rate.into()), shape)).map_err(failed)?;
    }
    let finish = |mut out: BufWriter<_>, warning: Option<String>| {
        warning.into_iter().for_each(|cause| reader.warn(Report::new(path, None, cause)));
        out.flush().map_err(failed)
    };
    if !is_laser && rig.pps.is_none() && scene.is_pitched() {
        let warning = tone::run(&mut frame_source, frames, rate.into(), rig.modulation(), |done, samples| {
            job.go_on()?;
            progress(done.into(), total.into());
            out.write_all(&pcm(samples.iter().copied(), channels)).map_err(failed)
        })?;
        return finish(out, warning)
            .and_then(|()| pending.commit().map_err(failed))
            .map(|()| Filmed { written: total, kept: 0 });
    }
    let (mut done, mut samples, mut slowest) = (0, 0, None::<(usize, String)>);
    frame_source.run(frames, |number, frame| {
        job.go_on()?;
        done += 1;
        progress(done.into(), total.into());
        // Sound must keep time, so when a frame overruns, the frames whose time has already passed are skipped.
        let due = by_frame(done, rate.into()).saturating_sub(samples);
        let wanted = if is_laser {
            by_frame(done, pps) - by_frame(done - 1, pps)
        } else {
            (due as f64 * pps / f64::from(rate)) as u64
        };
        if !is_laser && due == 0 {
            return Ok(());
        }
        let scan = scanner.scan(&legs(&frame, Overrides::OFF, &viewport), wanted as usize);
        let (needed, room) = (scan.spots.len(), (pps / fps).ceil() as usize);
        let outcome = if is_laser { "a laser will play it slowly" } else { "it runs over into the next" };
        let (is_slow, slow) =
            (needed > room + 1, || format!("the picture needs {needed} points and has time for {room}, so {outcome}"));
        if let Some(cause) = SignalDevice::flicker(&scan, pps).or_else(|| is_slow.then(slow)) {
            slowest = slowest.take().max(Some((scan.spots.len(), format!("in frame {number}, {cause}"))));
        }
        if is_laser && scan.spots.len() > ilda::MAX {
            let cause = format!(
                "frame {number} needs {} points, and an ILDA frame holds 65535; set --budget",
                scan.spots.len()
            );
            return Err(Error::output(path, cause));
        }
        if is_laser {
            return out.write_all(&encoder.section(done as u16 - 1, &scan.spots)).map_err(failed);
        }
        let length = (due * scan.spots.len() as u64 / wanted.max(1)).max(1);
        samples += length;
        out.write_all(&pcm(scan.samples(length as usize), channels)).map_err(failed)
    })?;
    if is_laser {
        out.write_all(&encoder.section(0, &[])).map_err(failed)?;
    } else if samples != by_frame(total, rate.into()) {
        out.rewind().and_then(|()| out.write_all(&wav::opening(rate, channels, samples, shape))).map_err(failed)?;
    }
    finish(out, slowest.map(|(_, cause)| cause))?;
    pending.commit().map_err(failed)?;
    Ok(Filmed { written: total, kept: 0 })
}
