//! Where one line touches another.

use super::ink::SampledKey;
use super::nearest::Nearest;

/// Lines this close touch. A pen and a tracer both leave gaps of nearly 1% at junctions.
pub const TOUCH: f32 = 0.009;

#[derive(Clone, Copy, Debug)]
pub struct Junction {
    /// The chain that is touched, and the distance along it.
    pub host: usize,
    pub along: f64,
}

/// For each chain, what its start and its end touch.
pub type Junctions = Vec<[Option<Junction>; 2]>;

/// For each sample, the nearest other line of its layer that touches it. A line may come round and touch itself.
pub fn touches(ink: &SampledKey) -> Vec<Option<Junction>> {
    let tree = Nearest::new(ink.samples.iter().map(|sample| sample.at));
    let of_sample = |(index, sample): (usize, &super::ink::Sample)| {
        let (own, count) = (&ink.chains[sample.chain], ink.ranges[sample.chain].len());
        // The ink of a broad pen meets sooner than the middles of its lines do.
        let touch = (TOUCH * ink.size).max(own.pen.width.min(3.0 * TOUCH));
        let is_other = |other: usize| {
            let steps = if own.closed {
                other.abs_diff(index).min(count.abs_diff(other.abs_diff(index)))
            } else {
                other.abs_diff(index)
            };
            ink.chains[ink.samples[other].chain].layer == own.layer
                && (ink.samples[other].chain != sample.chain || steps > 4)
        };
        let foot = |(other, _): (usize, f32)| {
            let host = ink.samples[other].chain;
            let along = ink.chains[host].foot(sample.at, ink.along(other), ink.spacing(host));
            (ink.chains[host].point(along).distance(sample.at), Junction { host, along })
        };
        let feet = tree.some::<3>(sample.at, touch + ink.step as f32, is_other).map(foot);
        feet.filter(|(gap, _)| *gap < touch).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, junction)| junction)
    };
    ink.samples.iter().enumerate().map(of_sample).collect()
}

/// The tips that touch a line in their own layer.
pub fn junctions(ink: &SampledKey) -> Junctions {
    let of_tip = |tip: usize| {
        ink.touches[tip].filter(|junction| ink.layer(ink.index_at(junction.host, junction.along)) == ink.layer(tip))
    };
    let of_chain = |(chain, range): (&super::chains::Chain, &std::ops::Range<usize>)| {
        [range.start, range.end - 1].map(|tip| of_tip(tip).filter(|_| !chain.closed && !chain.is_still))
    };
    ink.chains.iter().zip(&ink.ranges).map(of_chain).collect()
}
