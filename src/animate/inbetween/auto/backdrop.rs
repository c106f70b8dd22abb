//! Finds the lines that are identical in both keys. They stay still and are kept out of the registration, so a figure
//! is matched the same way with or without a background, and neither drags the other.

use super::chain::Chain;
use super::hints::Pin;
use super::nearest::Nearest;
use crate::cel::drawing::bounds;

/// Lines this close are the same. It is a little more than the error of flattening them.
const SAME: f32 = 5e-4;

/// Marks the chains that stay still, and puts them last, in the same order in both keys. A hinted line is never still.
/// If the keys are identical and only hints move the drawing, as when they turn a wheel, no line is still.
pub fn set_aside(keys: &mut [Vec<Chain>; 2], pins: &[Pin]) {
    let is_hole = |chain: &Chain| chain.painted_side * chain.area() < 0.0;
    let boxes =
        keys.each_ref().map(|chains| chains.iter().map(|chain| bounds(chain.line.points())).collect::<Vec<_>>());
    let (others, mut orders) =
        (Nearest::new(boxes[1].iter().map(|[low, _]| *low)), keys.each_ref().map(|chains| vec![None; chains.len()]));
    for (index, (own, [low, high])) in keys[0].iter().zip(&boxes[0]).enumerate() {
        let is_same = |other: usize| {
            let chain = &keys[1][other];
            orders[1][other].is_none()
                && boxes[1][other][1].distance(*high) < SAME
                && (chain.closed, &chain.name, is_hole(chain)) == (own.closed, &own.name, is_hole(own))
                && (chain.length() - own.length()).abs() < (2.0 * SAME).into()
                && [0.2, 0.45, 0.9].iter().all(|&share| chain.line.nearest(own.line.point_at(share)).1 < SAME)
        };
        if let Some((other, _)) = others.some::<1>(*low, SAME, is_same).last() {
            (orders[0][index], orders[1][other]) = (Some(index), Some(index));
        }
    }
    if !pins.is_empty() && orders.iter().flatten().all(Option::is_some) {
        return;
    }
    let hinted: Vec<_> = pins.iter().flat_map(|pin| [0, 1].map(|key| orders[key][pin.chains[key]])).collect();
    for (chains, orders) in keys.iter_mut().zip(orders) {
        let mut ordered: Vec<_> =
            orders.into_iter().map(|order| order.filter(|_| !hinted.contains(&order))).zip(chains.drain(..)).collect();
        ordered.sort_by_key(|(order, _)| *order);
        chains.extend(ordered.into_iter().map(|(order, chain)| Chain { is_still: order.is_some(), ..chain }));
    }
}
