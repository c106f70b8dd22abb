//! The loudness of a sound, or of one band of it.

/// A meter that follows a sound's samples. A steady sine within its band reads as its amplitude.
pub struct LoudnessMeter {
    /// For the band's low and high edges: the filter's gain, and the state of each of its stages.
    edges: Option<[(f32, [[f32; 2]; 2]); 2]>,
    follows: f32,
    power: f32,
}

impl LoudnessMeter {
    /// The time over which the power is averaged.
    pub const SECONDS: f64 = 0.025;

    /// `band` is in hertz. With `None`, the whole sound is measured.
    pub fn new(rate: f64, band: Option<[f64; 2]>) -> Self {
        let edge = |hz: f64| ((std::f64::consts::PI * (hz / rate).min(0.49)).tan() as f32, Default::default());
        Self {
            edges: band.map(|band| band.map(edge)),
            follows: (Self::SECONDS * rate).recip().min(1.0) as f32,
            power: 0.0,
        }
    }

    /// Each edge of the band is a Butterworth filter of the fourth order, made of two state-variable filters.
    pub fn hear(&mut self, mut sample: f32) {
        for (is_low_edge, (gain, stages)) in [true, false].into_iter().zip(self.edges.iter_mut().flatten()) {
            for ([first, second], damping) in stages.iter_mut().zip([1.848, 0.765]) {
                let high = (sample - (damping + *gain) * *first - *second) / (1.0 + *gain * (damping + *gain));
                let middle = *gain * high + *first;
                let low = *gain * middle + *second;
                (*first, *second) = (*gain * high + middle, *gain * middle + low);
                sample = if is_low_edge { high } else { low };
            }
        }
        self.power += (2.0 * sample * sample - self.power) * self.follows;
    }

    pub fn level(&self) -> f32 {
        self.power.sqrt()
    }
}
