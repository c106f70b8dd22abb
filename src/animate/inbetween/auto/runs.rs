//! Matching stretches of line, once the keys lie over each other.
//!
//! Whole strokes are not assigned one to one, since that cannot pair one with two, or with part of one. Each pair of
//! chains that run near each other is aligned, and the best alignments take their samples first.

use std::collections::{BTreeMap, BinaryHeap};

use glam::Vec2;
use rayon::prelude::*;

use super::align::{FORBIDDEN, LineSample, Terms, align};
use super::hints::Pin;
use super::ink::{Sample, SampledKey};
use super::level::Displacements;
use super::nearest::Nearest;
use super::twins::Twins;

/// A partner this far from where the registration puts it is no better than none.
const REACH: f32 = 0.02;
/// The cost of a step along one line and not the other, where a perfect pair of samples earns 1.
const STRETCH_COST: f32 = 0.3;
/// The cost of leaving a line anywhere but at a tip.
const CUT_COST: f32 = 0.7;
/// A run that earns less than this is taken to be a chance match.
const MIN_SCORE: f32 = 1.0;
/// The reward for pairing samples of twins, which is so high that they pair however much they differ.
const TWINS_REWARD: f32 = 10.0;

/// A matched stretch of two chains, as pairs of corresponding steps along them. The first key's steps never fall.
#[derive(Clone, Debug)]
pub struct MatchedRun {
    pub chains: [usize; 2],
    pub path: Vec<[i32; 2]>,
}

/// The stretches of two chains in which a run is looked for.
struct SearchWindow {
    chains: [usize; 2],
    /// The steps of each chain, in the order in which they are aligned.
    steps: [Vec<i32>; 2],
    /// Whether the chains pair from end to end or not at all.
    is_whole: bool,
}

struct RunMatcher<'a> {
    inks: &'a [SampledKey<'a>; 2],
    pins: &'a [Pin],
    twins: &'a [Twins],
    points: [Vec<LineSample>; 2],
}

fn points(ink: &SampledKey, motion: &Displacements, key: usize, units: [f32; 2]) -> Vec<LineSample> {
    let point = |(index, sample): (usize, &Sample)| {
        let (moved, chain, spacing) = (motion[key][index], &ink.chains[sample.chain], ink.spacing(sample.chain));
        let along = ink.along(index);
        let places = moved.places(sample.at, key);
        LineSample {
            places: [0, 1].map(|key| places[key] / units[key]),
            heading: moved.half_way(sample.heading),
            painted_side: chain.painted_side,
            bends: Vec2::new(
                chain.bend(along, 1.2 * spacing),
                chain.bend(along, (3.5 * spacing).min(chain.length() / 4.0)),
            ),
            height: sample.height,
            hint: None,
            is_taken: false,
        }
    };
    ink.samples.iter().enumerate().map(point).collect()
}

impl RunMatcher<'_> {
    /// The stretch of a chain that holds all of `steps` and a little more. On a loop it leaves out the widest space
    /// between them, and it is `None` if that space is very small.
    fn span(&self, key: usize, chain: usize, mut steps: Vec<i32>) -> Option<[i32; 2]> {
        const SPARE: i32 = 5;
        let count = self.inks[key].step_count(chain);
        steps.sort_unstable();
        if !self.inks[key].chains[chain].closed {
            return Some([(steps[0] - SPARE).max(0), (steps[steps.len() - 1] + SPARE).min(count)]);
        }
        steps.push(steps[0] + count);
        let widest = steps.windows(2).max_by_key(|ends| ends[1] - ends[0])?;
        (widest[1] - widest[0] > 2 * SPARE).then(|| [widest[1] - SPARE, widest[0] + count + SPARE])
    }

    /// The window round some `pairs` of similar steps, which are sorted with the most similar first.
    fn window(&self, chains: [usize; 2], is_reversed: bool, pairs: &[[i32; 2]]) -> SearchWindow {
        let [from, to] = [0, 1].map(|key| &self.inks[key].chains[chains[key]]);
        let (are_loops, is_whole) = (from.closed && to.closed, from.twins.is_some() && from.closed == to.closed);
        let steps = [0, 1].map(|key| {
            let (count, is_loop) = (self.inks[key].step_count(chains[key]), self.inks[key].chains[chains[key]].closed);
            let span = self.span(key, chains[key], pairs.iter().map(|pair| pair[key]).collect()).filter(|_| !is_whole);
            // If the window takes in a whole loop, the loop starts where its partner does.
            let start = match () {
                () if !is_loop => 0,
                () if are_loops => pairs[0][key],
                () => pairs.iter().min_by_key(|pair| pair[1 - key]).map_or(0, |pair| pair[key]),
            };
            let [first, last] = span.unwrap_or([start, start + count]);
            if key == 1 && is_reversed { (first..=last).rev().collect() } else { (first..=last).collect() }
        });
        SearchWindow { chains, steps, is_whole }
    }

    /// A window for each pair of chains that have similar free samples, and for each pair that are hinted or twins.
    fn windows(&self) -> Vec<SearchWindow> {
        let found = super::space::both(|key| {
            let (own, others) = (&self.points[key], &self.points[1 - key]);
            let tree = Nearest::new(others.iter().map(|point| point.places[1 - key]));
            let mut found = Vec::new();
            for (index, point) in own.iter().enumerate().filter(|(_, point)| !point.is_taken) {
                for (other, _) in tree.some::<8>(point.places[1 - key], 1.5, |other| !others[other].is_taken) {
                    let costs = [point.cost(&others[other]), point.cost(&others[other].reversed())];
                    let samples = if key == 0 { [index, other] } else { [other, index] };
                    found.extend(
                        (costs[0].min(costs[1]) < 1.0).then(|| (costs[0].min(costs[1]), samples, costs[1] < costs[0])),
                    );
                }
            }
            found
        });
        let mut found = found.concat();
        for pin in self.pins {
            let samples = [0, 1].map(|key| pin.sample(&self.inks[key], key));
            found.extend([false, true].map(|is_reversed| (-1.0, samples, is_reversed)));
        }
        for (twins, shares) in self.twins.iter().flat_map(|twins| Some((twins, twins.shares().next()?))) {
            let sample = |key: usize| {
                self.inks[key]
                    .index_at(twins.chains[key], shares[key] * self.inks[key].chains[twins.chains[key]].length())
            };
            found.push((1.0, [0, 1].map(sample), twins.is_reversed));
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for (_, samples, is_reversed) in found {
            let chains = [0, 1].map(|key| self.inks[key].samples[samples[key]].chain);
            pairs
                .entry((chains, is_reversed))
                .or_default()
                .push([0, 1].map(|key| self.inks[key].step_of(samples[key])));
        }
        let are_free =
            |chains: &[usize; 2]| self.inks[0].chains[chains[0]].twins == self.inks[1].chains[chains[1]].twins;
        pairs
            .iter()
            .filter(|((chains, _), _)| are_free(chains))
            .map(|(&(chains, is_reversed), pairs)| self.window(chains, is_reversed, pairs))
            .collect()
    }

    /// The best run among a window's free samples, and what it earns.
    fn best_run(&self, window: &SearchWindow) -> Option<(f32, MatchedRun)> {
        let SearchWindow { chains, ref steps, is_whole } = *window;
        let [from, to] = [0, 1].map(|key| {
            let is_reversed = steps[key][0] > steps[key][1];
            let points = steps[key].iter().map(|&step| self.points[key][self.inks[key].index(chains[key], step)]);
            points.map(|point| if is_reversed { point.reversed() } else { point }).collect::<Vec<_>>()
        });
        if [&from, &to].iter().any(|points| {
            if is_whole { points.iter().any(|point| point.is_taken) } else { points.iter().all(|point| point.is_taken) }
        }) {
            return None;
        }
        let own = [0, 1].map(|key| &self.inks[key].chains[chains[key]]);
        let tips = [0, 1].map(|key| {
            let is_tip = |step: i32| !own[key].closed && step % self.inks[key].step_count(chains[key]) == 0;
            [steps[key][0], steps[key][steps[key].len() - 1]].map(|step| is_whole || is_tip(step))
        });
        let reward = if own[0].twins.is_some() { TWINS_REWARD } else { 1.0 - own[0].unlikeness(own[1]) };
        let cut = if is_whole { FORBIDDEN } else { CUT_COST };
        let (path, score) = align(&from, &to, &Terms { reward, stretch: STRETCH_COST, cut, tips });
        let path: Vec<_> = path.iter().map(|step| [0, 1].map(|key| steps[key][step[key]])).collect();
        let has_length = (0..2).all(|key| path[0][key].abs_diff(path[path.len() - 1][key]) >= 2);
        (score > MIN_SCORE && has_length).then_some((score, MatchedRun { chains, path }))
    }

    fn samples<'a>(&'a self, run: &'a MatchedRun) -> impl Iterator<Item = (usize, usize)> + 'a {
        run.path.iter().flat_map(|step| [0, 1].map(|key| (key, self.inks[key].index(run.chains[key], step[key]))))
    }

    /// Accepts runs, the best first. If a run has lost samples to a better one, its window is searched again.
    fn claim(mut self) -> Vec<MatchedRun> {
        let (windows, mut runs) = (self.windows(), Vec::new());
        let mut offers: Vec<_> = windows.par_iter().map(|window| self.best_run(window)).collect();
        let rank = |offer: &Option<(f32, MatchedRun)>, window: usize| {
            offer.as_ref().map(|(score, _)| (score.to_bits(), window))
        };
        let mut queue: BinaryHeap<_> =
            offers.iter().zip(0..).filter_map(|(offer, window)| rank(offer, window)).collect();
        while let Some((_, window)) = queue.pop() {
            let is_free = |run: &MatchedRun| self.samples(run).all(|(key, sample)| !self.points[key][sample].is_taken);
            if let Some((_, run)) = offers[window].take().filter(|(_, run)| is_free(run)) {
                let samples: Vec<_> = self.samples(&run).collect();
                samples.into_iter().for_each(|(key, sample)| self.points[key][sample].is_taken = true);
                runs.push(run);
            }
            offers[window] = self.best_run(&windows[window]);
            queue.extend(rank(&offers[window], window));
        }
        runs
    }
}

/// Finds the stretches of the two keys' lines that pair. No two of them share a sample.
pub fn match_lines(inks: &[SampledKey; 2], motion: &Displacements, twins: &[Twins], pins: &[Pin]) -> Vec<MatchedRun> {
    let units = inks.each_ref().map(|ink| REACH * ink.size);
    let mut points = super::space::both(|key| points(&inks[key], motion, key, units));
    for (index, pin) in pins.iter().enumerate() {
        (0..2).for_each(|key| points[key][pin.sample(&inks[key], key)].hint = Some(index));
    }
    RunMatcher { inks, pins, twins, points }.claim()
}
