//! Finds twins, the shapes that are plainly the same in both keys, before anything is registered: those with the same
//! id, the pieces of a cut-out figure, and strokes that were copied from one key to the other and moved. Nearness is a
//! poor guide to these, since legs cross and limbs swing far.

use std::collections::BTreeMap;

use glam::Vec2;

use super::chain::{Chain, MAX_SHAPES, moving};
use super::hints::Pin;
use crate::animate::inbetween::similarity::Similarity;
use crate::cel::drawing::{bounds, overlap};

/// The weight of the mean distance between two shapes once they are laid on each other, relative to their size.
const SHAPE_COST: f32 = 2.0;
/// The cost of one being e times as long as the other.
const SIZE_COST: f32 = 0.8;
/// The cost of moving by a diagonal.
const MOVE_COST: f32 = 0.6;
/// The cost of turning by a radian.
const TURN_COST: f32 = 0.12;
/// A drawing is a cut-out if its paired pieces score this share of what exact copies in the same places would.
const CUT_OUT: f32 = 0.4;
/// Two pieces that cost more than this to pair are different pieces.
const MAX_PIECE_COST: f32 = 0.7;
/// Two pieces are small if their outlines together are shorter than this.
const SMALL: f32 = 0.6;
/// Small pieces are twins if every other partner costs this much more.
const SURE_LEAD: f32 = 0.1;
/// A stroke that was copied, or traced over by hand, has a misfit below this.
const COPY_MISFIT: f32 = 0.15;
/// Misfits that differ by less than this do not tell two strokes apart.
const NOISE: f32 = 0.03;
/// Two lines are beside each other if their boxes overlap once each is widened by this much.
const BESIDE: f32 = 0.01;
/// Two lines that a hint joins pair whole if their misfit is below this.
const HINTED_MISFIT: f32 = 0.4;
/// Shapes are compared at this many points, whatever their lengths.
const POINTS: usize = 32;
/// Two chains that pair from end to end.
#[derive(Clone, Copy)]
pub struct Twins {
    pub chains: [usize; 2],
    /// The number of points by which the second chain's start is shifted round, if it is a loop.
    shift: usize,
    pub is_reversed: bool,
    /// Whether the second is the first turned over, as a wing is on its downstroke.
    pub is_mirrored: bool,
    /// The transform that best lays the first on the second.
    pub motion: Similarity,
    /// How much they differ in shape, size and colour: 0 for copies, and 1 if they are no more alike than any two.
    misfit: f32,
    /// The cost of how far they move and turn, on the same scale as `misfit`.
    effort: f32,
}

/// The twins of two keys, divided by how certain they are.
pub struct FoundTwins {
    /// These are paired whatever the registration finds.
    pub sure: Vec<Twins>,
    /// These only suggest a first guess for the registration.
    pub likely: Vec<Twins>,
}

fn points(chain: &Chain) -> [Vec2; POINTS] {
    std::array::from_fn(|point| chain.line.point_at((point as f64 + 0.5) / POINTS as f64))
}

impl Twins {
    fn new(keys: [&[Chain]; 2], chains: [usize; 2], pins: &[Pin]) -> Self {
        let own @ [from, to] = [0, 1].map(|key| &keys[key][chains[key]]);
        let [a, b] = own.map(points);
        let [middle, other] = [a, b].map(|points| points.iter().sum::<Vec2>() / POINTS as f32);
        let spread = b.iter().map(|at| at.distance(other)).sum::<f32>().max(1e-6);
        let is_hinted = pins.iter().any(|pin| pin.chains == chains);
        let unlike = f32::from(!is_hinted) * SIZE_COST * (from.length() / to.length()).ln().abs() as f32
            + 0.5 * from.pen.srgb.distance(to.pen.srgb);
        let laid = |(shift, is_reversed), is_mirrored: bool| {
            let a = a.map(|at| if is_mirrored { Vec2::new(at.x, 2.0 * middle.y - at.y) } else { at });
            let pairs = (0..POINTS).map(|point| (a[point], b[Self::partner(point, shift, is_reversed)], 1.0));
            let motion = Similarity::fit(pairs.clone(), Vec2::X);
            let misfit = unlike + SHAPE_COST * pairs.map(|(a, b, _)| motion.apply(a).distance(b)).sum::<f32>() / spread;
            // The power is above 1 so that two similar shapes move together, and one does not leap over the other.
            let effort = MOVE_COST * middle.distance(other).powf(1.1) + TURN_COST * motion.turn.to_angle().abs();
            let miss: f32 = pins
                .iter()
                .filter(|pin| pin.chains == chains)
                .map(|pin| motion.apply(pin.points[0]).distance(pin.points[1]))
                .sum();
            let misfit = misfit + miss * POINTS as f32 / spread;
            Self { chains, shift, is_reversed, is_mirrored, motion, misfit, effort }
        };
        let ways =
            (0..if from.closed || to.closed { POINTS } else { 1 }).flat_map(|shift| [(shift, false), (shift, true)]);
        let best = ways
            .map(|way| laid(way, false))
            .fold(laid((0, false), false), |best, other| if other.cost() < best.cost() { other } else { best });
        // A line folds if it fits better mirrored, with each tip kept on its own side. It would otherwise swing round.
        let folded = laid((0, !best.is_reversed), true);
        let folds = !from.closed && !to.closed && best.motion.turn.x < 0.0 && folded.misfit + NOISE < best.misfit;
        if folds { Self { motion: best.motion, ..folded } } else { best }
    }

    fn partner(point: usize, shift: usize, is_reversed: bool) -> usize {
        (shift + if is_reversed { POINTS - 1 - point } else { point }) % POINTS
    }

    fn cost(&self) -> f32 {
        self.misfit + self.effort
    }

    /// Pairs of corresponding places on the two chains, as shares of their lengths.
    pub fn shares(&self) -> impl Iterator<Item = [f64; 2]> {
        let pair = |point| [point, Self::partner(point, self.shift, self.is_reversed)];
        (0..POINTS).map(move |point| pair(point).map(|point| (point as f64 + 0.5) / POINTS as f64))
    }
}

/// Every candidate pairing of some chains of one key with some of the other, with a row for each of the first key's.
fn offers(keys: [&[Chain]; 2], [from, to]: &[Vec<usize>; 2]) -> Vec<Vec<Twins>> {
    from.iter().map(|&from| to.iter().map(|&to| Twins::new(keys, [from, to], &[])).collect()).collect()
}

/// Picks the (row, column) pairs of offers that are worth most together, by swapping partners while that gains.
fn assign(offers: &[Vec<Twins>], worth: impl Fn(usize, usize) -> f32) -> Vec<(usize, usize)> {
    let [rows, columns] = [offers.len(), offers.first().map_or(0, Vec::len)];
    let worth =
        |row: usize, column: usize| if row < rows && column < columns { worth(row, column).max(0.0) } else { 0.0 };
    let mut partners: Vec<_> = (0..rows.max(columns)).collect();
    loop {
        let gain = |[a, b]: [usize; 2]| {
            worth(a, partners[b]) + worth(b, partners[a]) - worth(a, partners[a]) - worth(b, partners[b])
        };
        let exchanges = (0..partners.len()).flat_map(|a| (0..a).map(move |b| ([a, b], gain([a, b]))));
        let Some(([a, b], _)) = exchanges.filter(|(_, gain)| *gain > 1e-5).max_by(|a, b| a.1.total_cmp(&b.1)) else {
            break;
        };
        partners.swap(a, b);
    }
    partners.into_iter().enumerate().filter(|&(row, column)| worth(row, column) > 0.0).collect()
}

/// The other offers that involve either chain of the offer at `row` and `column`.
fn rivals(offers: &[Vec<Twins>], row: usize, column: usize) -> impl Iterator<Item = &Twins> {
    let all = offers[row].iter().chain(offers.iter().map(move |row| &row[column]));
    all.filter(move |rival| rival.chains != offers[row][column].chains)
}

fn length(keys: [&[Chain]; 2], chains: [usize; 2]) -> f32 {
    (keys[0][chains[0]].length() + keys[1][chains[1]].length()) as f32
}

/// Pairs the pieces of a cut-out figure, and says whether each pair is sure. Pieces may be redrawn a good deal, but
/// they keep about the same places in the painting order.
fn of_layers(keys: [&[Chain]; 2]) -> Vec<(Twins, bool)> {
    let layers = keys.map(|chains| (0..chains.len()).filter(|&chain| chains[chain].is_layer).collect::<Vec<_>>());
    let lengths =
        [0, 1].map(|key| layers[key].iter().map(|&chain| keys[key][chain].length() as f32).collect::<Vec<_>>());
    let totals = lengths.each_ref().map(|lengths| lengths.iter().sum::<f32>());
    let height = |key: usize, layer: usize| {
        (lengths[key][..layer].iter().sum::<f32>() + lengths[key][layer] / 2.0) / totals[key]
    };
    let offers = offers(keys, &layers);
    let worth = |row: usize, column: usize| {
        let cost = offers[row][column].cost() + (height(0, row) - height(1, column)).abs();
        (1.0 - cost) * length(keys, offers[row][column].chains)
    };
    let pairs = assign(&offers, worth);
    let is_cut_out =
        pairs.iter().map(|&(row, column)| worth(row, column)).sum::<f32>() > CUT_OUT * (totals[0] + totals[1]);
    // Two small pieces that are alike and side by side, as eyes are, are left to the registration. Two that lie on each
    // other, as a fill and its shading do, can be told apart only here.
    let judged = |(row, column): (usize, usize)| {
        let own = offers[row][column];
        (
            own,
            length(keys, own.chains) > SMALL
                || rivals(&offers, row, column).all(|rival| {
                    rival.cost() > own.cost() + SURE_LEAD || (rival.effort - own.effort).abs() < NOISE / 3.0
                }),
        )
    };
    pairs
        .into_iter()
        .filter(|&(row, column)| is_cut_out && offers[row][column].cost() < MAX_PIECE_COST)
        .map(judged)
        .collect()
}

/// Pairs the longest lines that are much the same in both keys, and says whether each is surely a copy. A pair is not
/// sure if so little of the drawing is copied that the resemblance may be chance. Nor is it sure if another partner
/// would do as well and it may belong with a line beside it, as a paw belongs with its leg.
fn of_lines(keys: [&[Chain]; 2]) -> Vec<(Twins, bool)> {
    let longest = keys.map(|chains| {
        let mut longest: Vec<_> = (0..chains.len()).collect();
        longest.sort_by(|&a, &b| chains[b].length().total_cmp(&chains[a].length()));
        longest.truncate(MAX_SHAPES);
        longest
    });
    let total: f64 = (0..2).flat_map(|key| longest[key].iter().map(move |&chain| keys[key][chain].length())).sum();
    let offers = offers(keys, &longest);
    let pairs = assign(&offers, |row, column| {
        (1.0 - offers[row][column].misfit - offers[row][column].cost()) * length(keys, offers[row][column].chains)
    });
    let is_copy = |&(row, column): &(usize, usize)| offers[row][column].misfit < COPY_MISFIT;
    let copied: f32 =
        pairs.iter().copied().filter(is_copy).map(|(row, column)| length(keys, offers[row][column].chains)).sum();
    let stands_out = |&(row, column): &(usize, usize)| {
        let own = offers[row][column];
        f64::from(length(keys, own.chains)) > total / 6.0
            || rivals(&offers, row, column).all(|rival| rival.misfit > own.misfit + NOISE)
    };
    let around = |(row, column): (usize, usize)| {
        let [low, high] = bounds(keys[0][offers[row][column].chains[0]].line.points());
        [low - BESIDE, high + BESIDE]
    };
    let leaders: Vec<_> = pairs.iter().copied().filter(stands_out).map(around).collect();
    let judged = |pair @ (row, column): (usize, usize)| {
        let is_plain = stands_out(&pair) || !leaders.iter().any(|&leader| overlap(leader, around(pair)));
        (offers[row][column], is_plain && is_copy(&pair) && f64::from(copied) > total / 2.0)
    };
    pairs.into_iter().map(judged).collect()
}

/// Finds the twins and numbers their chains, and returns them with some pairs that are only likely. A hint overrules an
/// id, and an id overrules the rest.
pub fn twins(keys: &mut [Vec<Chain>; 2], pins: &[Pin]) -> FoundTwins {
    let (all, own) = (keys.each_ref().map(Vec::as_slice), keys.each_ref().map(|chains| moving(chains)));
    let mut named = BTreeMap::<_, [Vec<usize>; 2]>::new();
    for (key, chains) in own.iter().enumerate() {
        for (index, chain) in chains.iter().enumerate() {
            chain.name.iter().for_each(|name| named.entry(name).or_default()[key].push(index));
        }
    }
    let named =
        named.values().flat_map(|[from, to]| from.iter().zip(to)).map(|(&from, &to)| Twins::new(own, [from, to], pins));
    // Hinted lines are twins only if their shapes agree with the hints. Otherwise they may pair only in part.
    let hinted = pins.iter().map(|pin| Twins::new(own, pin.chains, pins)).filter(|twins| twins.misfit < HINTED_MISFIT);
    let layers = of_layers(own);
    let lines = if layers.is_empty() { of_lines(own) } else { Vec::new() };
    let mut offers: Vec<_> = named.map(|twins| (twins, true)).chain(layers).chain(lines).collect();
    let is_sole =
        |twins: &Twins| pins.iter().all(|pin| (pin.chains[0] == twins.chains[0]) == (pin.chains[1] == twins.chains[1]));
    offers.splice(..0, hinted.map(|twins| (twins, true)));
    offers.retain(|(twins, _)| is_sole(twins));
    let still = (own[0].len()..all[0].len()).zip(own[1].len()..);
    offers.extend(still.map(|chains| (Twins::new(all, chains.into(), &[]), true)));
    let (mut sure, mut likely) = (Vec::new(), Vec::new());
    for (twins, is_sure) in offers {
        if !is_sure || (0..2).any(|key| keys[key][twins.chains[key]].twins.is_some()) {
            likely.extend((!is_sure).then_some(twins));
            continue;
        }
        for (chains, own) in keys.iter_mut().zip(twins.chains) {
            chains[own].twins = Some(sure.len());
            if let Chain { is_layer: true, layer, .. } = chains[own] {
                let details = chains.iter_mut().filter(|chain| chain.layer == layer);
                details.for_each(|chain| _ = chain.layer_twins.get_or_insert(sure.len()));
            }
        }
        sure.push(twins);
    }
    FoundTwins { sure, likely }
}
