//! Finds where the tips of chains touch other lines.

use super::ink::{Junction, SampledKey};

/// For each chain, what its start and its end touch.
pub type Junctions = Vec<[Option<Junction>; 2]>;

/// The junctions at which the tips of open, moving chains touch a line in their own layer.
pub fn junctions(ink: &SampledKey) -> Junctions {
    let of_tip = |tip: usize| {
        ink.touches[tip].filter(|junction| ink.layer(ink.index_at(junction.host, junction.along)) == ink.layer(tip))
    };
    let of_chain = |(chain, range): (&super::chain::Chain, &std::ops::Range<usize>)| {
        [range.start, range.end - 1].map(|tip| of_tip(tip).filter(|_| !chain.closed && !chain.is_still))
    };
    ink.chains.iter().zip(&ink.ranges).map(of_chain).collect()
}
