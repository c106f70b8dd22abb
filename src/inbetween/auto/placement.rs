//! Guesses at how the whole drawing moves.

use std::f32::consts::TAU;

use glam::Vec2;

use super::align::Sample;
use super::chains::Chain;
use super::hints::Pin;
use super::keys::Keys;
use super::nearest::Nearest;

/// A turn, a change of size and a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Similarity {
    /// As a complex number: its angle is the turn and its length the scale.
    pub turn: Vec2,
    pub shift: Vec2,
}

impl Similarity {
    pub const STILL: Self = Self { turn: Vec2::X, shift: Vec2::ZERO };

    pub fn apply(&self, point: Vec2) -> Vec2 {
        self.turn.rotate(point) + self.shift
    }

    pub fn inverse(&self) -> Self {
        Self::taking(self.shift, Vec2::ZERO, Vec2::new(self.turn.x, -self.turn.y) / self.turn.length_squared())
    }

    pub fn taking(from: Vec2, to: Vec2, turn: Vec2) -> Self {
        Self { turn, shift: to - turn.rotate(from) }
    }

    /// The least-squares fit to weighted pairs. Where they are too close together to show a
    /// turn, it is `otherwise`.
    pub fn fit(pairs: impl Iterator<Item = (Vec2, Vec2, f32)> + Clone, otherwise: Vec2) -> Self {
        // As much as points 0.001 apart would say.
        const DOUBT: f32 = 1e-6;
        let total = pairs.clone().map(|(.., weight)| weight).sum::<f32>().max(1e-30);
        let (from, to) = pairs.clone().fold((Vec2::ZERO, Vec2::ZERO), |sum, (from, to, weight)| {
            (sum.0 + from * (weight / total), sum.1 + to * (weight / total))
        });
        let (mut product, mut spread) = (otherwise * DOUBT, DOUBT);
        for (a, b, weight) in pairs {
            product += Vec2::new((a - from).dot(b - to), (a - from).perp_dot(b - to)) * (weight / total);
            spread += a.distance_squared(from) * (weight / total);
        }
        Self::taking(from, to, product / spread)
    }
}

/// A guess at how the whole drawing moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    pub motion: Similarity,
    /// Whether lines that are the same in both keys are left out of it, and stay. They need not:
    /// a ladder that climbs by one rung has such lines too.
    pub holds_backdrop: bool,
}

impl Guess {
    pub fn of_all(motion: Similarity) -> Self {
        Self { motion, holds_backdrop: false }
    }

    pub fn moves(&self, keys: &Keys, key: usize, chain: usize) -> bool {
        !(self.holds_backdrop && keys.is_backdrop[key][chain])
    }
}

/// A few guesses worth trying, the plainest last, since of two that match alike the later is taken.
pub fn guesses(keys: &Keys) -> Vec<Guess> {
    let kinds = [false].into_iter().chain(keys.is_backdrop[0].contains(&true).then_some(true));
    let of_kind = |holds_backdrop| {
        let kind = Guess { motion: Similarity::STILL, holds_backdrop };
        let moving = [0, 1].map(|key| {
            keys.samples[key].iter().filter(|sample| kind.moves(keys, key, sample.chain)).copied().collect()
        });
        motions(keys, &moving).into_iter().rev().map(move |motion| Guess { motion, ..kind })
    };
    keys.pins.iter().take(3).filter_map(|pin| from_pin(keys, pin)).chain(kinds.flat_map(of_kind)).collect()
}

/// The motion that lays one loop on another, going round both from a hint.
fn from_pin(keys: &Keys, pin: &Pin) -> Option<Guess> {
    let chains = [0, 1].map(|key| &keys.chains[key][pin.chains[key]]);
    let at = |key: usize, share: f64| {
        let length = chains[key].length();
        chains[key].point((pin.alongs[key] + share * length).rem_euclid(length))
    };
    let fit = |direction: f64| {
        let pairs =
            (0..24).map(|step| f64::from(step) / 24.0).map(|share| (at(0, share), at(1, direction * share), 1.0));
        Similarity::fit(pairs, Vec2::X)
    };
    // Going round the wrong way, the fit shrinks to nothing.
    let fits = chains.iter().all(|chain| chain.closed).then(|| [1.0, -1.0].map(fit))?;
    let fits = fits.into_iter().filter(|fit| (0.3..3.0).contains(&fit.turn.length()));
    fits.max_by_key(|fit| fit.turn.length().to_bits()).map(Guess::of_all)
}

/// How far a guess goes against the hints, from 0 to 1. A hint counts as its line's share of the drawing.
pub fn defiance(keys: &Keys, guess: Guess) -> f32 {
    let of_pin = |pin: &Pin| {
        let chains = [0, 1].map(|key| &keys.chains[key][pin.chains[key]]);
        let miss = guess.motion.apply(chains[0].point(pin.alongs[0])).distance(chains[1].point(pin.alongs[1]));
        let share = |key: usize| keys.ranges[key][pin.chains[key]].len() as f32 / keys.samples[key].len().max(1) as f32;
        (8.0 * miss / chains[1].length() as f32).min(1.0) * share(0).max(share(1))
    };
    keys.pins.iter().map(of_pin).fold(0.0, f32::max)
}

/// How a whole chain best lies on another, and how badly for its size.
fn fit_chains(from: &Chain, to: &Chain) -> (Similarity, f32) {
    const STEPS: usize = 24;
    let spread = |chain: &Chain| -> Vec<_> {
        (0..STEPS).map(|step| chain.point((step as f64 + 0.5) / STEPS as f64 * chain.length())).collect()
    };
    let (a, b) = (spread(from), spread(to));
    let fits = (0..if to.closed { STEPS } else { 1 }).flat_map(|start| [false, true].map(|back| (start, back))).map(
        |(start, back)| {
            let pairs =
                (0..STEPS).map(|step| (a[step], b[(start + if back { STEPS - 1 - step } else { step }) % STEPS], 1.0));
            let fit = Similarity::fit(pairs.clone(), Vec2::X);
            (fit, pairs.map(|(a, b, _)| fit.apply(a).distance(b)).sum::<f32>() / to.length() as f32)
        },
    );
    fits.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Similarity::STILL, f32::MAX))
}

/// The motions that lay the longest lines on their likenesses. In a dense drawing, every turn
/// about the middle looks as good as any other, and only these tell.
fn from_likenesses(keys: &Keys) -> Vec<Similarity> {
    let longest = |key: usize, count| {
        let mut chains: Vec<_> = keys.chains[key].iter().collect();
        chains.sort_by(|a, b| b.length().total_cmp(&a.length()));
        chains.truncate(count);
        chains
    };
    let (from, to) = (longest(0, 8), longest(1, 4000));
    let mut fits: Vec<_> = from
        .iter()
        .flat_map(|from| {
            let is_like = |to: &&&Chain| {
                to.closed == from.closed && (0.6..1.6).contains(&(to.length() / from.length() / f64::from(keys.scale)))
            };
            let fits = to
                .iter()
                .filter(is_like)
                .take(if from.closed { 24 } else { usize::MAX })
                .map(|to| fit_chains(from, to));
            fits.min_by(|a, b| a.1.total_cmp(&b.1))
        })
        .collect();
    fits.retain(|(fit, _)| (0.3..3.0).contains(&fit.turn.length()));
    fits.into_iter().map(|(fit, _)| fit).collect()
}

/// A few motions worth trying, the plainest first. There are none if a key has no samples.
fn motions(keys: &Keys, samples: &[Vec<Sample>; 2]) -> Vec<Similarity> {
    // About this many samples of each key judge a motion.
    const PROBES: usize = 120;
    // The turns that are tried, 15° apart.
    const TURNS: usize = 24;
    const STEPS: usize = 5;
    let [from, to] = samples;
    if from.is_empty() || to.is_empty() {
        return Vec::new();
    }
    let moments = |key: usize| {
        let weighted = samples[key].iter().map(|sample| (sample.at, keys.spacing(key, sample.chain) as f32));
        let total: f32 = weighted.clone().map(|(_, weight)| weight).sum();
        let centre = weighted.clone().map(|(at, weight)| at * weight).sum::<Vec2>() / total;
        (
            centre,
            (weighted.map(|(at, weight)| at.distance_squared(centre) * weight).sum::<f32>() / total).sqrt().max(1e-3),
            total,
        )
    };
    let [(from_centre, from_radius, _), (to_centre, to_radius, length)] = [0, 1].map(moments);
    let trees = [from, to].map(|samples| Nearest::new(samples.iter().map(|sample| sample.at)));
    // Near enough to count: well under the gap between lines.
    let near = (to_radius * to_radius * 2.0 / length).clamp(0.004, 0.03);

    // Each probe of either key, with the nearest sample of the other.
    let pairs = |guess: Similarity| {
        let back = guess.inverse();
        let probes = |count: usize| (0..count).step_by(count.div_ceil(PROBES));
        let forward = probes(from.len())
            .filter_map(|index| Some((&from[index], &to[trees[1].one(guess.apply(from[index].at))?.0])));
        forward
            .chain(
                probes(to.len())
                    .filter_map(|index| Some((&from[trees[0].one(back.apply(to[index].at))?.0], &to[index]))),
            )
            .collect::<Vec<_>>()
    };
    let settle = |mut guess: Similarity| {
        for _ in 0..STEPS {
            let pairs = pairs(guess);
            let weighted = pairs.iter().map(|(a, b)| {
                (a.at, b.at, 1.0 / (1.0 + guess.apply(a.at).distance_squared(b.at) / (9.0 * near * near)))
            });
            let (fit, centre) = (Similarity::fit(weighted, guess.turn), from_centre);
            // Its size is kept, since nearest points would shrink it to fit anything.
            guess = Similarity::taking(centre, fit.apply(centre), fit.turn.normalize_or(Vec2::X) * guess.turn.length());
        }
        let agreement = |(a, b): &(&Sample, &Sample)| {
            let (gap, alike) = (guess.apply(a.at) - b.at, guess.turn.normalize().rotate(a.heading).dot(b.heading));
            alike * alike / (1.0 + (gap.perp_dot(b.heading).powi(2) + 0.2 * gap.length_squared()) / (near * near))
        };
        (guess, pairs(guess).iter().map(agreement).sum::<f32>() * (1.0 - 0.04 * guess.turn.to_angle().abs()))
    };
    let scale = (to_radius / from_radius).clamp(0.2, 5.0);
    let swept = (0..TURNS).map(|step| {
        Similarity::taking(from_centre, to_centre, Vec2::from_angle(step as f32 * TAU / TURNS as f32) * scale)
    });
    let mut settled: Vec<_> = swept.chain(from_likenesses(keys)).map(settle).collect();
    settled.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut guesses = vec![Similarity::STILL];
    let plain = Similarity::taking(from_centre, to_centre, Vec2::X * keys.scale);
    let likely = settled.iter().filter(|(_, agreement)| *agreement > 0.8 * settled[0].1).map(|(guess, _)| *guess);
    for guess in likely.take(8).chain([plain]) {
        let differs = |other: &Similarity| {
            guess.apply(from_centre).distance(other.apply(from_centre)) + guess.turn.distance(other.turn) * from_radius
                > 3.0 * near
        };
        if guesses.iter().all(differs) && (guesses.len() < 3 || guess.turn == plain.turn) {
            guesses.push(guess);
        }
    }
    guesses
}
