//! Plays wavetables at a pitch, with one unbroken phase. It allocates nothing as it plays, so a device's callback can run it.

use std::f64::consts::TAU;

use glam::{DVec2, Vec3};

use super::cycle::{Wavetable, sample_at};

/// The time in which the beam cuts to an unlike picture, or into and out of a rest.
const CUT_SECONDS: f64 = 0.003;
/// In a rest the beam goes round a blanked ring of this radius, too slowly to be heard. Standing still would burn the tube.
const REST_RADIUS: f64 = 0.2;
const REST_HZ: f64 = 12.0;

/// The source of a pitched signal's samples.
pub struct Oscillator {
    /// The samples in a second.
    pub rate: f64,
    /// The pitch, or `None` in a rest.
    pub hz: Option<f64>,
    /// The turns by which the phase moves at each sample.
    step: f64,
    phase: f64,
    rest_phase: f64,
    /// The tables that are being blended, the share of the way between them, and what each sample adds to that.
    tables: [Vec<Vec3>; 2],
    blend: f32,
    blend_step: f32,
    is_cutting: bool,
    has_picture: bool,
    /// The share of the way from the resting ring to the picture. It is `None` before the first sample.
    presence: Option<f32>,
}

impl Oscillator {
    pub fn new(rate: f64) -> Self {
        Self {
            rate,
            hz: None,
            step: 0.0,
            phase: 0.0,
            rest_phase: 0.0,
            tables: [(); 2].map(|()| vec![Vec3::ZERO; Wavetable::SAMPLES]),
            blend: 1.0,
            blend_step: 0.0,
            is_cutting: false,
            has_picture: false,
            presence: None,
        }
    }

    /// An oscillator that starts in a rest. Its rate must be set before it is played.
    pub fn resting() -> Self {
        Self { presence: Some(0.0), ..Self::new(1.0) }
    }

    /// Starts to glide to another picture over `seconds`. With no picture, the beam rests.
    pub fn glide_to(&mut self, table: Option<&Wavetable>, seconds: f64) {
        self.has_picture = table.is_some();
        let (Some(table), [from, to]) = (table, &mut self.tables) else { return };
        from.iter_mut().zip(&*to).for_each(|(from, to)| *from = from.lerp(*to, self.blend));
        to.copy_from_slice(&table.samples);
        self.is_cutting = !table.follows_on;
        self.blend = f32::from(self.presence.is_none_or(|presence| presence == 0.0));
        self.blend_step = (self.rate * if self.is_cutting { CUT_SECONDS } else { seconds }).recip() as f32;
    }

    /// The next sample of X, Y and brightness.
    pub fn sample(&mut self) -> Vec3 {
        let (wanted, fade) =
            (f32::from(self.has_picture && self.hz.is_some()), (CUT_SECONDS * self.rate).recip() as f32);
        let presence = self.presence.map_or(wanted, |now| wanted.clamp(now - fade, now + fade));
        self.step = self.hz.map_or(self.step, |hz| hz / self.rate);
        let [from, to] = self.tables.each_ref().map(|table| sample_at(table, self.phase));
        let is_dark = presence < 1.0 || self.is_cutting && self.blend < 1.0;
        let mut sample = from.lerp(to, self.blend).with_z(if is_dark {
            0.0
        } else {
            from.z.min(to.z).max(to.z * self.blend.floor())
        });
        if presence < 1.0 {
            self.rest_phase = (self.rest_phase + REST_HZ / self.rate).fract();
            let resting = (DVec2::from_angle(TAU * self.rest_phase) * REST_RADIUS).as_vec2().extend(0.0);
            sample = resting.lerp(sample, presence);
        }
        (self.presence, self.phase) = (Some(presence), (self.phase + self.step).fract());
        self.blend = (self.blend + self.blend_step).min(1.0);
        sample
    }
}
