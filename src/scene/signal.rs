//! Art that is a signal: XY sound, a laser file or live input.

use std::path::Path;
use std::sync::Arc;

use glam::{Mat2, Vec2};
use kurbo::Rect;

use crate::animate::signal::LiveSignal;
use crate::cel::error::Report;
use crate::formats::ilda;
use crate::formats::sound::{self, Recording};

/// Changes to a signal's settings. A field that is `None` leaves that setting as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SignalSettings {
    pub gain: Option<f64>,
    pub is_swapped: Option<bool>,
    /// Whether X and Y are each reversed, after any swap.
    pub flip: Option<[bool; 2]>,
    /// The speed of a laser file, in points a second.
    pub pps: Option<f64>,
    /// The speed of a laser file in pictures a second, which overrides `pps`.
    pub rate: Option<f64>,
}

impl SignalSettings {
    pub const USUAL_PPS: f64 = 30_000.0;
    pub const GAINS: std::ops::RangeInclusive<f64> = 0.001..=1000.0;

    /// The matrix that takes a signal's own X and Y to those that are shown.
    pub fn matrix(&self) -> Mat2 {
        let signs = Vec2::from(self.flip.unwrap_or_default().map(|is_flipped| if is_flipped { -1.0 } else { 1.0 }));
        let swap = if self.is_swapped == Some(true) { Mat2::from_cols(Vec2::Y, Vec2::X) } else { Mat2::IDENTITY };
        Mat2::from_diagonal(signs * self.gain.unwrap_or(1.0) as f32) * swap
    }
}

/// Where a signal's points come from: a sound file, an ILDA file or live input.
#[derive(Clone, Debug)]
pub enum SignalSource {
    Sound(Recording),
    Laser(Arc<ilda::Index>),
    Live(Arc<LiveSignal>),
}

/// A signal that is shown as art, with its settings.
#[derive(Clone, Debug)]
pub struct Signal {
    pub feed: SignalSource,
    pub signal_settings: SignalSettings,
    /// When each picture of a laser file ends, in seconds.
    ends: Arc<[f64]>,
}

impl Signal {
    /// The width of a full-scale signal, from one extreme to the other, in a page's units.
    pub const SPAN: f64 = 1000.0;

    pub fn is_signal(path: &Path) -> bool {
        ilda::is_ilda(path) || sound::is_sound(path)
    }

    pub fn new(feed: SignalSource, fps: f64) -> Self {
        let mut signal = Self { feed, signal_settings: SignalSettings::default(), ends: [].into() };
        signal.adjust(SignalSettings::default(), fps);
        signal
    }

    /// Applies `new` settings, and times a laser file's pictures again. Each lasts as long as its points take to draw,
    /// and at least one frame of the film, so that every one is seen. That minimum does not apply to pictures that were
    /// padded to keep time, up to about 120 a second. They were if they all have the same number of points, and either
    /// Multiplane wrote them or their speed has been given.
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
        let is_timed = index.shape.is_some() || self.signal_settings.pps.is_some();
        let shortest = if is_timed && most - least <= 1.0 && least * MAX_FPS >= pps { 0.0 } else { fps.recip() };
        let ends = index.counts().map(|count| {
            passed += self.signal_settings.rate.map_or((f64::from(count) / pps).max(shortest), f64::recip);
            passed
        });
        self.ends = ends.collect();
    }

    /// The signal's page. It is square, unless Multiplane wrote the file from a frame of another shape.
    pub fn page(&self) -> Rect {
        let shape = match &self.feed {
            SignalSource::Sound(recording) => recording.shape,
            SignalSource::Laser(index) => index.shape,
            SignalSource::Live(_) => None,
        };
        let shape = shape.filter(|shape| (1e-4..=1e4).contains(shape)).unwrap_or(1.0);
        Rect::new(0.0, 0.0, Self::SPAN * shape.min(1.0), Self::SPAN / shape.max(1.0))
    }

    /// The time that the signal takes to play once. It is zero for a laser file of one picture, which is a still. Live
    /// input counts as an hour, after which it loops to no effect.
    pub fn seconds(&self) -> f64 {
        match &self.feed {
            SignalSource::Sound(recording) => recording.samples as f64 / recording.rate,
            // Padding to whole points leaves the end a little late.
            SignalSource::Laser(_) => self.ends[1..].last().map_or(0.0, |end| end - 1e-4),
            SignalSource::Live(_) => 3600.0,
        }
    }

    /// The index of the laser file's picture that shows `seconds` after the start. The file loops.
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
