//! Eases, which shape the progress from one key to the next.

/// How progress runs over the interval after a key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ease {
    /// Flows through the keys, starting and ending at rest.
    #[default]
    Smooth,
    Linear,
    /// Stays put, then cuts to the next key.
    Hold,
    /// Progress against time is the cubic from (0, 0) to (1, 1) with the handles `[x1, y1, x2, y2]`.
    /// Both x are from 0 to 1, so that time runs forward.
    Bezier([f64; 4]),
    /// Draws back before it goes, from rest to rest.
    Anticipate,
    /// Goes past the next key and comes back to it, from rest to rest.
    Overshoot,
    /// A position falls freely under gravity. Other values use [`Self::plain`].
    Thrown,
    /// A position takes the path of least squared thrust.
    LeastEffort,
}

impl Ease {
    /// Leaves this key slowly. CSS names eases from the other end, and calls this `ease-in`.
    pub const SLOW_OUT: Self = Self::Bezier([0.42, 0.0, 1.0, 1.0]);
    /// Arrives at the next key slowly. CSS calls this `ease-out`.
    pub const SLOW_IN: Self = Self::Bezier([0.0, 0.0, 0.58, 1.0]);
    pub const SLOW_IN_OUT: Self = Self::Bezier([0.42, 0.0, 0.58, 1.0]);

    /// The eases that have names, as scenes spell them.
    pub const NAMED: [(&str, Self); 13] = [
        ("smooth", Self::Smooth),
        ("linear", Self::Linear),
        ("hold", Self::Hold),
        ("slow-in", Self::SLOW_IN),
        ("slow-out", Self::SLOW_OUT),
        ("slow-in-out", Self::SLOW_IN_OUT),
        ("anticipate", Self::Anticipate),
        ("overshoot", Self::Overshoot),
        ("thrown", Self::Thrown),
        ("least-effort", Self::LeastEffort),
        ("ease-in", Self::SLOW_OUT),
        ("ease-out", Self::SLOW_IN),
        ("ease-in-out", Self::SLOW_IN_OUT),
    ];

    /// The same ease without its physics, which a track of positions adds for itself.
    pub fn plain(self) -> Self {
        match self {
            Self::Thrown => Self::Linear,
            Self::LeastEffort => Self::Smooth,
            _ => self,
        }
    }

    /// The progress after the share `t` of the interval, which may leave 0..1. `Smooth` is taken from rest to rest.
    pub fn progress(self, t: f64) -> f64 {
        match self {
            Self::Smooth | Self::LeastEffort => hermite(t)[0],
            Self::Linear | Self::Thrown => t,
            Self::Hold => 0.0,
            Self::Bezier(handles) => bezier(handles, t),
            Self::Anticipate => anticipation(t),
            Self::Overshoot => 1.0 - anticipation(1.0 - t),
        }
    }

    /// The rate of progress at the start and at the end, or `None` where the neighbouring intervals decide it.
    pub fn end_rates(self) -> Option<[f64; 2]> {
        match self {
            Self::Smooth | Self::LeastEffort => None,
            Self::Linear | Self::Thrown => Some([1.0; 2]),
            Self::Hold | Self::Anticipate | Self::Overshoot => Some([0.0; 2]),
            Self::Bezier([x1, y1, x2, y2]) => {
                Some([starting_rate([x1, y1, x2, y2]), starting_rate([x2, y2, x1, y1].map(|part| 1.0 - part))])
            }
        }
    }
}

/// 3t² - 2t³ - 10t²(1 - t)³, which is 11% of the way back after a quarter of the time.
fn anticipation(t: f64) -> f64 {
    hermite(t)[0] - 10.0 * t * t * (1.0 - t).powi(3)
}

/// The curve's y where its x is `t`. Bisection finds it even where the curve is vertical.
fn bezier([x1, y1, x2, y2]: [f64; 4], t: f64) -> f64 {
    if t <= 0.0 || t >= 1.0 {
        return t.clamp(0.0, 1.0);
    }
    let cubic = |first: f64, second: f64, u: f64| 3.0 * u * (1.0 - u) * (first * (1.0 - u) + second * u) + u * u * u;
    let (mut u, mut reach) = (0.5, 0.25);
    for _ in 0..48 {
        u += if cubic(x1, x2, u) < t { reach } else { -reach };
        reach /= 2.0;
    }
    cubic(y1, y2, u)
}

/// The slope from the start to the first control point that differs from it. A vertical slope is large but finite.
fn starting_rate([x1, y1, x2, y2]: [f64; 4]) -> f64 {
    [(x1, y1), (x2, y2)].into_iter().find(|&handle| handle != (0.0, 0.0)).map_or(1.0, |(x, y)| y / x.max(1e-9))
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
