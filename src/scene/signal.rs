//! Art that is a signal: XY sound, a laser file or live input.

use std::path::Path;
use std::sync::Arc;

use glam::{Mat2, Vec2};
use kurbo::Rect;

use crate::animate::signal::LiveSignal;
use crate::cel::error::Report;
use crate::formats::ilda;
use crate::formats::sound::{self, Recording};

/// A signal's settings. Those that are `None` are left as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SignalSettings {
    pub gain: Option<f64>,
    pub is_swapped: Option<bool>,
    /// After any swap.
    pub flip: Option<[bool; 2]>,
    /// For a laser file: its points a second, or outranking that, its frames a second.
    pub pps: Option<f64>,
    pub rate: Option<f64>,
}

impl SignalSettings {
    pub const USUAL_PPS: f64 = 30_000.0;
    pub const GAINS: std::ops::RangeInclusive<f64> = 0.001..=1000.0;

    /// From a signal's own X and Y to those that are shown.
    pub fn matrix(&self) -> Mat2 {
        let signs = Vec2::from(self.flip.unwrap_or_default().map(|is_flipped| if is_flipped { -1.0 } else { 1.0 }));
        let swap = if self.is_swapped == Some(true) { Mat2::from_cols(Vec2::Y, Vec2::X) } else { Mat2::IDENTITY };
        Mat2::from_diagonal(signs * self.gain.unwrap_or(1.0) as f32) * swap
    }
}

#[derive(Clone, Debug)]
pub enum SignalSource {
    Sound(Recording),
    Laser(Arc<ilda::Index>),
    Live(Arc<LiveSignal>),
}

#[derive(Clone, Debug)]
pub struct Signal {
    pub feed: SignalSource,
    pub signal_settings: SignalSettings,
    /// When each picture of a laser file ends, in seconds.
    ends: Arc<[f64]>,
}

impl Signal {
    /// Full scale, from end to end, in a page's units.
    pub const SPAN: f64 = 1000.0;

    pub fn is_signal(path: &Path) -> bool {
        ilda::is_ilda(path) || sound::is_sound(path)
    }

    pub fn new(feed: SignalSource, fps: f64) -> Self {
        let mut signal = Self { feed, signal_settings: SignalSettings::default(), ends: [].into() };
        signal.adjust(SignalSettings::default(), fps);
        signal
    }

    /// A laser's picture lasts as long as its points take, and a short one is scanned again for a frame of the film.
    /// But if all are of one length they were padded to keep time, at any rate that a film might have.
    pub fn adjust(&mut self, new: SignalSettings, fps: f64) {
        const MAX_FPS: f64 = 121.0;
        let old = self.signal_settings;
        self.signal_settings = SignalSettings {
            gain: new.gain.or(old.gain),
            is_swapped: new.is_swapped.or(old.is_swapped),
            flip: new.flip.or(old.flip),
            pps: new.pps.or(old.pps),
            rate: new.rate.or(old.rate),
        };
        let SignalSource::Laser(index) = &self.feed else { return };
        let (pps, mut passed) = (self.signal_settings.pps.unwrap_or(SignalSettings::USUAL_PPS), 0.0);
        let [least, most] = [index.counts().min(), index.counts().max()].map(|count| f64::from(count.unwrap_or(0)));
        let shortest = if most - least <= 1.0 && least * MAX_FPS >= pps { 0.0 } else { fps.recip() };
        let ends = index.counts().map(|count| {
            passed += self.signal_settings.rate.map_or((f64::from(count) / pps).max(shortest), f64::recip);
            passed
        });
        self.ends = ends.collect();
    }

    /// It is square, unless the file was written here from a frame of another shape.
    pub fn page(&self) -> Rect {
        let shape = match &self.feed {
            SignalSource::Sound(recording) => recording.shape,
            SignalSource::Laser(index) => index.shape,
            SignalSource::Live(_) => None,
        };
        let shape = shape.filter(|shape| (1e-4..=1e4).contains(shape)).unwrap_or(1.0);
        Rect::new(0.0, 0.0, Self::SPAN * shape.min(1.0), Self::SPAN / shape.max(1.0))
    }

    /// Of one showing. Live input goes round once an hour, to no effect, and a laser's only picture is a still.
    pub fn seconds(&self) -> f64 {
        match &self.feed {
            SignalSource::Sound(recording) => recording.samples as f64 / recording.rate,
            // Padding to whole points leaves the end a little late.
            SignalSource::Laser(_) => self.ends[1..].last().map_or(0.0, |end| end - 1e-4),
            SignalSource::Live(_) => 3600.0,
        }
    }

    /// The picture of a laser file that shows after so long. It loops.
    pub fn picture(&self, seconds: f64) -> usize {
        let within = seconds.max(0.0) % self.ends.last().unwrap_or(&1.0);
        self.ends.partition_point(|&end| end <= within).min(self.ends.len().saturating_sub(1))
    }

    pub fn warning(&self) -> Option<Report> {
        match &self.feed {
            SignalSource::Sound(recording) => recording.warning.clone(),
            SignalSource::Laser(index) => index.warning.clone(),
            SignalSource::Live(live) => live.samples().warning.take(),
        }
    }
}
