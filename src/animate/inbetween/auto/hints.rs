//! Finding the lines that hints point at.

use glam::Vec2;
use kurbo::Point;

use super::chain::Chain;
use super::chains;
use super::ink::SampledKey;
use super::space::Space;
use crate::animate::inbetween::Hint;
use crate::cel::drawing::Drawing;

/// A hint may miss its line by this much.
const REACH: f32 = 0.04;

/// A hint, as a place along a chain of each key.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    pub chains: [usize; 2],
    pub alongs: [f64; 2],
    /// The positions of those two places.
    pub points: [Vec2; 2],
    pub layer: Option<u32>,
}

impl Pin {
    /// The sample nearest to it in one key.
    pub fn sample(&self, ink: &SampledKey, key: usize) -> usize {
        ink.index_at(self.chains[key], self.alongs[key])
    }
}

/// A hint with no line near one of its points.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("this hint points at nothing: the {} key has no line near [{}, {}]", ["first", "next"][*.key], .point.x, .point.y)]
pub struct StrayHint {
    /// The line of the scene file that the hint is on.
    pub line: usize,
    key: usize,
    point: Point,
}

pub(super) fn pins(chains: &[Vec<Chain>; 2], space: &Space, hints: &[Hint]) -> Result<Vec<Pin>, StrayHint> {
    let find = |hint: &Hint, key: usize| {
        let target = space.point(key, hint.points[key]);
        let places = chains[key].iter().enumerate().map(|(index, chain)| (index, chain.line.nearest(target)));
        let (chain, (share, _)) =
            places.min_by(|a, b| a.1.1.total_cmp(&b.1.1)).filter(|(_, (_, miss))| *miss <= REACH)?;
        Some((chain, share * chains[key][chain].length()))
    };
    let pin = |hint: &Hint| {
        let [from, to] =
            [0, 1].map(|key| find(hint, key).ok_or(StrayHint { line: hint.line, key, point: hint.points[key] }));
        let (from, to) = (from?, to?);
        let points = [chains[0][from.0].point(from.1), chains[1][to.0].point(to.1)];
        Ok(Pin { points, chains: [from.0, to.0], alongs: [from.1, to.1], layer: hint.layer })
    };
    hints.iter().map(pin).collect()
}

/// Checks that every hint points at a line, without matching the keys.
pub fn check_hints(keys: [&Drawing; 2], hints: &[Hint]) -> Result<(), StrayHint> {
    let space = Space::new(keys, [Point::ZERO; 2]);
    pins(&chains::of_keys(keys, &space), &space, hints).map(drop)
}
