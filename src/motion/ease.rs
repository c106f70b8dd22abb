//! The way from one key to the next.

/// How progress runs over the interval after a key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ease {
    /// Flows through the keys, starting and ending at rest.
    #[default]
    Smooth,
    Linear,
    /// Stays put, then cuts to the next key.
    Hold,
}

impl Ease {
    /// The eases that have names, as scenes spell them.
    pub const NAMED: [(&str, Self); 3] = [("smooth", Self::Smooth), ("linear", Self::Linear), ("hold", Self::Hold)];

    /// Progress after the share `t` of the interval. `Smooth` is taken from rest to rest.
    pub fn progress(self, t: f64) -> f64 {
        match self {
            Self::Smooth => hermite(t)[0],
            Self::Linear => t,
            Self::Hold => 0.0,
        }
    }

    /// The rate of progress at the start and at the end, or `None` where the neighbours decide.
    pub fn end_rates(self) -> Option<[f64; 2]> {
        match self {
            Self::Smooth => None,
            Self::Linear => Some([1.0; 2]),
            Self::Hold => Some([0.0; 2]),
        }
    }
}

/// The cubic Hermite weights at `t` of the change, the starting slope and the ending slope.
pub fn hermite(t: f64) -> [f64; 3] {
    [t * t * (3.0 - 2.0 * t), t * (1.0 - t) * (1.0 - t), t * t * (t - 1.0)]
}

/// The slope at a key between two intervals, each given as its mean slope and its length.
///
/// It is their weighted harmonic mean (Fritsch and Butland), and zero at a turning point. That
/// is at most three times either slope, so neither cubic overshoots.
pub fn steady_slope((before, before_frames): (f64, f64), (after, after_frames): (f64, f64)) -> f64 {
    if before * after <= 0.0 {
        return 0.0;
    }
    let (weight_before, weight_after) = (before_frames + 2.0 * after_frames, 2.0 * before_frames + after_frames);
    (weight_before + weight_after) / (weight_before / before + weight_after / after)
}
