//! Pairing whole lines that have changed too much to match stretch by stretch.
//!
//! A hand that is redrawn matches the next hand only in fragments, or not at all. An animator keeps it in one piece and
//! lets its shape change. So if the registration lays two such lines on each other, they pair evenly from end to end.

use std::collections::BTreeMap;

use super::hints::Pin;
use super::ink::SampledKey;
use super::level::Displacements;
use super::nearest::Nearest;
use super::runs::MatchedRun;
use super::twins::Twins;

/// Two lines keep their runs if those that go in one direction match this share of each line.
const ENOUGH: f32 = 0.7;
/// A line is looked for no further than this from where the registration puts it.
const REACH: f32 = 0.15;
/// One line is no more than this many times as long as its partner.
const MAX_GROWTH: i32 = 5;

/// Finds which of a key's chains are still unsettled. Each gets `Some(None)` if it has no runs, `Some(Some(other))` if
/// it has only fragments of runs with that one chain, and otherwise `None`.
fn unsettled(inks: &[SampledKey; 2], key: usize, runs: &[MatchedRun], pins: &[Pin]) -> Vec<Option<Option<usize>>> {
    let mut matched = vec![BTreeMap::<_, [f32; 2]>::new(); inks[key].chains.len()];
    for MatchedRun { chains, path } in runs {
        let [first, last] = [path[0], path[path.len() - 1]];
        let share = |key: usize| (last[key] - first[key]).abs() as f32 / inks[key].step_count(chains[key]) as f32;
        matched[chains[key]].entry(chains[1 - key]).or_default()[usize::from(last[1] < first[1])] +=
            share(0).min(share(1));
    }
    let of_chain = |(chain, matched): (usize, &BTreeMap<usize, [f32; 2]>)| {
        let is_scraps = matched.values().flatten().all(|&share| share < ENOUGH);
        (!inks[key].chains[chain].is_still
            && matched.len() < 2
            && is_scraps
            && pins.iter().all(|pin| pin.chains[key] != chain))
        .then(|| matched.keys().next().copied())
    };
    matched.iter().enumerate().map(of_chain).collect()
}

/// A path at an even pace along chains of `from` and `to` steps. On the second it goes from `start`, one `way` (±1).
fn even_path([from, to]: [i32; 2], (start, way): (i32, i32)) -> impl Iterator<Item = [i32; 2]> {
    let steps = from.max(to);
    (0..=steps).map(move |step| [step * from / steps, start + way * (step * to / steps)])
}

/// Replaces the runs of redrawn lines with whole ones, and those of mirrored twins, which no registration can fit.
pub fn pair_whole(
    inks: &[SampledKey; 2],
    motion: &Displacements,
    twins: &[Twins],
    pins: &[Pin],
    runs: &mut Vec<MatchedRun>,
) {
    let mut whole = BTreeMap::<_, Vec<_>>::new();
    for &Twins { chains, is_reversed, .. } in twins.iter().filter(|twins| twins.is_mirrored) {
        let counts = [0, 1].map(|key| inks[key].step_count(chains[key]));
        runs.retain(|run| run.chains != chains);
        runs.push(MatchedRun {
            chains,
            path: even_path(counts, if is_reversed { (counts[1], -1) } else { (0, 1) }).collect(),
        });
    }
    let unsettled = [0, 1].map(|key| unsettled(inks, key, runs, pins));
    // For each unsettled chain, the unsettled chain of the other key that most of it lands on.
    let landings = [0, 1].map(|key| {
        let (other, tree) = (&inks[1 - key], Nearest::new(inks[1 - key].moving().iter().map(|sample| sample.at)));
        let landing = |(chain, range): (usize, &std::ops::Range<usize>)| {
            let nearest = motion[key][range.clone()]
                .iter()
                .filter(|_| unsettled[key][chain].is_some())
                .filter_map(|moved| tree.within(moved.to, REACH));
            let mut chains: Vec<_> = nearest.map(|(sample, _)| other.samples[sample].chain).collect();
            chains.sort_unstable();
            chains.chunk_by(|a, b| a == b).find(|same| 2 * same.len() > range.len()).map(|same| same[0])
        };
        inks[key].ranges.iter().enumerate().map(landing).collect::<Vec<_>>()
    });
    let mutual = landings[0]
        .iter()
        .enumerate()
        .filter_map(|(from, &to)| Some([from, to.filter(|&to| landings[1][to] == Some(from))?]));
    for chains in mutual {
        let ([from, to], [old, new]) =
            ([0, 1].map(|key| inks[key].step_count(chains[key])), [0, 1].map(|key| &inks[key].chains[chains[key]]));
        let has_other = (0..2).any(|key| {
            unsettled[key][chains[key]].is_some_and(|with| with.is_some_and(|with| with != chains[1 - key]))
        });
        if old.closed != new.closed
            || old.unlikeness(new) > 0.5
            || from.max(to) > MAX_GROWTH * from.min(to)
            || has_other
        {
            continue;
        }
        let path = |laid| even_path([from, to], laid);
        let miss = |&laid: &(i32, i32)| {
            let apart = |[own, other]: [i32; 2]| {
                motion[0][inks[0].index(chains[0], own)]
                    .to
                    .distance(inks[1].samples[inks[1].index(chains[1], other)].at)
            };
            path(laid).map(apart).sum::<f32>().to_bits()
        };
        let ways = (0..if new.closed { to } else { 1 }).flat_map(|start| [(start, 1), (start + to, -1)]);
        if let Some(laid) = ways.min_by_key(miss) {
            whole.entry(chains).or_insert_with(|| path(laid).collect());
        }
    }
    runs.retain(|run| !whole.contains_key(&run.chains));
    runs.extend(whole.into_iter().map(|(chains, path)| MatchedRun { chains, path }));
}
