//! A drawing's large fills, as layers that may slide over each other.

use super::chain::{Chain, MAX_SHAPES};
use crate::cel::drawing::{bounds, overlap};

/// A fill with less area than a square of this side is not a layer, but a detail on one.
const MIN_LAYER: f32 = 0.03;
/// A piece of a cut-out has few holes. A fill with more outlines than this is a whole drawing's ink, saved as a fill.
const MAX_OUTLINES: usize = 6;

/// Makes each large fill a layer. Any other line joins the layer under it that is nearest in the painting order, which
/// is the order of `chains`.
pub fn by_painting_order(chains: &mut [Chain]) {
    for shape in
        chains.chunk_by_mut(|a, b| a.fill.is_some() && a.fill == b.fill).filter(|shape| shape.len() > MAX_OUTLINES)
    {
        shape.iter_mut().for_each(|chain| chain.is_edge_of_ink = true);
    }
    let boxes: Vec<_> = chains.iter().map(|chain| bounds(chain.line.points())).collect();
    let fills = chains.iter().enumerate().filter(|(_, chain)| chain.fill.is_some() && !chain.is_edge_of_ink);
    let mut large: Vec<_> =
        fills.map(|(index, chain)| (index, chain.area().abs())).filter(|(_, area)| area.sqrt() > MIN_LAYER).collect();
    large.sort_by(|a, b| b.1.total_cmp(&a.1));
    large.truncate(MAX_SHAPES);
    for (index, &own) in boxes.iter().enumerate() {
        let overlaps = |&other: &usize| overlap(boxes[other], own);
        let under = large
            .iter()
            .map(|(other, _)| *other)
            .filter(overlaps)
            .min_by_key(|&other| (other > index, other.abs_diff(index)));
        chains[index].layer = under.and_then(|other| chains[other].fill);
        chains[index].is_layer = under == Some(index);
    }
}
