//! Pins the points of a pair that must go exactly to each other: corners, lines that stand still, and hints.

use super::chain::Chain;
use super::hints::Pin;
use super::ink::SampledKey;
use super::pair::Pair;

/// A chain's sharp turns, as distances along it.
pub fn corners(chain: &Chain, step: f64) -> Vec<f64> {
    const SHARP_RADIANS: f32 = 0.45;
    let reach = (step / 4.0).min(chain.length() / 16.0);
    let turns = chain.point_alongs().map(|along| (along, chain.bend(along, reach).abs()));
    let sharp: Vec<_> = turns.filter(|&(_, turn)| turn > SHARP_RADIANS).collect();
    // A small rounded corner is one corner, at its sharpest.
    sharp
        .chunk_by(|a, b| b.0 - a.0 < reach)
        .filter_map(|corner| corner.iter().max_by(|a, b| a.1.total_cmp(&b.1)))
        .map(|corner| corner.0)
        .collect()
}

/// Moves a knot's partner to the very same position as the knot, or returns `None` if its line does not pass there.
fn standing_still(inks: &[SampledKey; 2], pair: &Pair, [from, mut to]: [f64; 2]) -> Option<[f64; 2]> {
    const SAME_PLACE: f32 = 1e-4;
    let (at, chain, step) =
        (inks[0].chains[pair.chains[0]].point(from), &inks[1].chains[pair.chains[1]], inks[1].spacing(pair.chains[1]));
    let expected = to;
    for _ in 0..4 {
        let heading = (chain.point(to + step / 8.0) - chain.point(to - step / 8.0)).normalize_or_zero();
        to += f64::from((at - chain.point(to)).dot(heading));
    }
    // A line that turns end for end is in the same place too, but runs the other way.
    let ahead = |key: usize, along: f64| {
        let chain = &inks[key].chains[pair.chains[key]];
        chain.point(along + pair.direction(key) * step / 2.0) - chain.point(along - pair.direction(key) * step / 2.0)
    };
    (ahead(0, from).dot(ahead(1, to)) > 0.0
        && chain.point(to).distance(at) < SAME_PLACE
        && (to - expected).abs() < 4.0 * step)
        .then_some([from, to])
}

/// Adjusts a pair so that corners go to corners and still points stay still, and then so that it obeys the hints.
pub fn pin(inks: &[SampledKey; 2], pair: &mut Pair, corners: [&[f64]; 2], hints: &[Pin]) {
    let chains = [0, 1].map(|key| &inks[key].chains[pair.chains[key]]);
    let [from, to] = [0, 1].map(|key| chains[key].laps_within(corners[key], pair.ends(key)));
    let (step, direction) = (inks[1].spacing(pair.chains[1]), pair.direction(1));
    let mut offers = Vec::new();
    for &corner in &from {
        let (expected, turn) = (pair.partner(corner).1, chains[0].bend(corner, inks[0].spacing(pair.chains[0]) / 2.0));
        let near = to[to.partition_point(|&other| other < expected - 3.0 * step)..]
            .iter()
            .take_while(|&&other| other < expected + 3.0 * step);
        // A corner may pair with one that bends the other way, as an elbow can, but only as a last choice.
        let cost = |other: f64| {
            (other - expected).abs()
                + if chains[1].bend(other, step / 2.0) * direction as f32 * turn > 0.0 { 0.0 } else { 3.0 * step }
        };
        offers.extend(near.map(|&other| (cost(other), [corner, other])));
    }
    offers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pins: Vec<[f64; 2]> = Vec::new();
    for (_, offer) in offers {
        let place = pins.partition_point(|pin| pin[0] < offer[0]);
        let is_before = |a: &[f64; 2], b: &[f64; 2]| a[0] < b[0] && (b[1] - a[1]) * direction > 0.0;
        if pins[..place].last().is_none_or(|pin| is_before(pin, &offer))
            && pins.get(place).is_none_or(|pin| is_before(&offer, pin))
        {
            pins.insert(place, offer);
        }
    }

    // Only stretches of three or more still knots count, since lines that merely cross share one knot at most.
    let still: Vec<_> = pair.knots.iter().map(|&knot| standing_still(inks, pair, knot)).collect();
    // A side may overlap its old position while its corners move, so a still knot must agree with the corners by it.
    let is_clear = |knot: &[f64; 2]| {
        let place = pins.partition_point(|pin| pin[0] < knot[0]);
        pins[place.saturating_sub(1)..pins.len().min(place + 1)]
            .iter()
            .all(|pin| (0.5..2.0).contains(&((knot[1] - pin[1]) * direction / (knot[0] - pin[0]))))
    };
    let stretches = still.chunk_by(|a, b| a.is_some() == b.is_some()).filter(|stretch| stretch.len() > 2);
    let mut kept: Vec<_> =
        stretches.flatten().flatten().copied().filter(is_clear).chain(pins.iter().copied()).collect();
    kept.sort_by(|a, b| a[0].total_cmp(&b[0]));
    pair.pass_through(&kept);

    let on_pair = |pin: &&Pin| pin.chains == pair.chains;
    let placed = |pin: &Pin| {
        let [from, to] = [0, 1].map(|key| chains[key].laps_within(&[pin.alongs[key]], pair.ends(key)).first().copied());
        Some([from?, to?])
    };
    let mut hinted: Vec<_> = hints.iter().filter(on_pair).filter_map(placed).collect();
    hinted.sort_by(|a, b| a[0].total_cmp(&b[0]));
    pair.pass_through(&hinted);
}

/// Shifts a loop's knots so that it starts at a pair of corners or at a hint, since its ends cannot be pinned.
pub fn start_loop_exactly(inks: &[SampledKey; 2], pair: &mut Pair, corners: [&[f64]; 2], hints: &[Pin]) {
    let hint = hints.iter().find(|pin| pin.chains == pair.chains);
    let shifts = [0, 1].map(|key| {
        let (start, reach) = (pair.knots[0][key], 1.5 * inks[key].spacing(pair.chains[key]));
        let wanted = hint.map_or(corners[key], |pin| std::slice::from_ref(&pin.alongs[key]));
        let near = inks[key].chains[pair.chains[key]].laps_within(wanted, [start - reach, start + reach]);
        near.into_iter().map(|along| along - start).min_by(|a, b| a.abs().total_cmp(&b.abs()))
    });
    let still = standing_still(inks, pair, pair.knots[0]).filter(|_| hint.is_none());
    if let [Some(from), Some(to)] = still.map_or(shifts, |[_, to]| [Some(0.0), Some(to - pair.knots[0][1])]) {
        pair.knots.iter_mut().for_each(|knot| *knot = [knot[0] + from, knot[1] + to]);
    }
}
