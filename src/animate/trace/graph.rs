//! Turns a skeleton into a graph of runs of points between nodes, and prunes its spurs.
//!
//! A fork is a node where three or more ends meet, and a free end meets no other. A spur is a short false branch that a
//! bump in the ink's edge leaves on the skeleton.

use std::collections::HashMap;

use glam::{IVec2, Vec2};

use super::grid::{AROUND, Grid, centre, quantile};
use super::line::length;
use super::mask::Mask;

/// A branch is a spur unless its ink stands out of the line by this many of the line's radii, plus [`SPUR_PX`]. A lower
/// value keeps false branches at corners, and a higher one removes short real strokes.
const SPUR_RADII: f32 = 0.8;
/// The pixels that are added for a rough edge. Fewer leave whiskers on fine lines, and more remove small ticks.
const SPUR_PX: f32 = 2.5;
/// On a broad line, a branch whose tip is deeper than this share of the fork's depth was made by the pen, not by a
/// corner, and need stand out only half as many radii. A lower value keeps the spurs of corners, and a higher one
/// removes stubby strokes.
const BLUNT: f32 = 0.45;
/// A line of more than this radius has enough pixels across it for the shape of its ink to be read. A lower value reads
/// grain as curves and corners, and a higher one ignores the real ones of bold lines.
pub const BROAD_PX: f32 = 8.0;
/// The error, in pixels, that is allowed in the depths of a round end. Less leaves hooks on the ends of lines, and more
/// shortens tapering ones.
const ROUND_PX: f32 = 1.5;

/// A stretch of skeleton from one node to another, with no fork between.
pub struct SkeletonRun {
    /// The points are about a pixel apart, and go from the first node to the second.
    pub points: Vec<Vec2>,
    pub nodes: [usize; 2],
}

/// One of a run's two ends: twice the run's index, plus one for its last end. So `end ^ 1` is the run's other end.
pub type End = usize;

/// A skeleton as runs that meet at nodes.
pub struct Graph {
    pub runs: Vec<SkeletonRun>,
    /// Where each node is.
    pub nodes: Vec<Vec2>,
}

impl SkeletonRun {
    /// The run's radius in pixels, as the 40th percentile of its depths. A higher one would measure the swelling at its
    /// forks, and a much lower one its thin spots.
    pub fn radius(&self, depths: &Grid<f32>) -> f32 {
        quantile(self.points.iter().map(|&point| depths.under(point)), 0.4)
    }
}

impl Graph {
    pub fn of(skeleton: &Mask, depths: &Grid<f32>) -> Self {
        let mut graph = Self::walked(skeleton);
        graph.unhook(depths);
        while graph.prune(depths) {
            graph.splice();
            graph.unhook(depths);
        }
        graph
    }

    /// Takes each free end back to the centre of its round tip. Past that, a skeleton wanders off to the rim.
    fn unhook(&mut self, depths: &Grid<f32>) {
        for end in self.meetings().into_iter().filter(|ends| ends.len() == 1).flatten() {
            let Some(tip) = self.points_from(end).next() else { continue };
            let holds_tip = |point: &Vec2| point.distance(tip) + depths.under(tip) < depths.under(*point) + ROUND_PX;
            let inner = self.points_from(end).enumerate().filter(|(_, point)| holds_tip(point));
            let centre = inner.min_by_key(|&(_, point)| std::cmp::Reverse(depths.under(point).to_bits()));
            let (cut, points) = (centre.map_or(0, |(index, _)| index), &mut self.runs[end / 2].points);
            if end % 2 == 0 { drop(points.drain(..cut)) } else { points.truncate(points.len() - cut) }
        }
    }

    /// Builds the graph by walking along the skeleton from each fork and each tip.
    fn walked(skeleton: &Mask) -> Self {
        let around = |pixel: IVec2| AROUND.into_iter().map(move |step| pixel + step).filter(|&next| skeleton.get(next));
        let (members, mut forks) = (skeleton.members(), Mask::new(skeleton.size));
        members.iter().for_each(|&pixel| forks.set(pixel, around(pixel).count() > 2));
        let tips = members.iter().filter(|&&pixel| around(pixel).count() < 2).map(|&pixel| vec![pixel]);
        let knots: Vec<_> = forks.pieces().into_iter().chain(tips).collect();
        let mut node_at: HashMap<_, _> =
            knots.iter().enumerate().flat_map(|(node, knot)| knot.iter().map(move |&pixel| (pixel, node))).collect();
        let middle = |knot: &Vec<IVec2>| knot.iter().copied().map(centre).sum::<Vec2>() / knot.len() as f32;
        let mut graph = Self { runs: Vec::new(), nodes: knots.iter().map(middle).collect() };
        let mut passed = Mask::new(skeleton.size);
        // Whatever is left once every node has been walked from is a ring, and is given a node.
        for &start in knots.iter().flatten().chain(&members) {
            if passed.get(start) {
                continue;
            }
            let from = *node_at.entry(start).or_insert_with(|| {
                graph.nodes.push(centre(start));
                graph.nodes.len() - 1
            });
            passed.set(start, true);
            if around(start).next().is_none() {
                graph.nodes.push(centre(start));
                graph.runs.push(SkeletonRun { points: vec![centre(start)], nodes: [from, graph.nodes.len() - 1] });
            }
            for mut pixel in around(start) {
                if passed.get(pixel) || node_at.get(&pixel) == Some(&from) {
                    continue;
                }
                let (mut points, mut last) = (vec![graph.nodes[from]], start);
                while !node_at.contains_key(&pixel) {
                    passed.set(pixel, true);
                    points.push(centre(pixel));
                    (last, pixel) = (pixel, around(pixel).find(|&next| next != last).unwrap_or(start));
                }
                points.push(graph.nodes[node_at[&pixel]]);
                graph.runs.push(SkeletonRun { points, nodes: [from, node_at[&pixel]] });
            }
        }
        graph
    }

    /// The ends that meet at each node.
    pub fn meetings(&self) -> Vec<Vec<End>> {
        let mut meetings = vec![Vec::new(); self.nodes.len()];
        self.runs.iter().flat_map(|run| run.nodes).enumerate().for_each(|(end, node)| meetings[node].push(end));
        meetings
    }

    /// Removes spurs, shortest first, but leaves each fork at least two branches. Returns whether it removed any.
    fn prune(&mut self, depths: &Grid<f32>) -> bool {
        let (meetings, mut is_spur) = (self.meetings(), vec![false; self.runs.len()]);
        for (ends, &fork) in meetings.iter().zip(&self.nodes).filter(|(ends, _)| ends.len() > 2) {
            let radius = depths.under(fork);
            let spur = |&end: &End| {
                let run = &self.runs[end / 2];
                let reach = run.points.iter().map(|&point| point.distance(fork) + depths.under(point));
                let stands_out = reach.fold(0.0, f32::max) - radius;
                let is_free = meetings[run.nodes[1 - end % 2]].len() == 1;
                let is_blunt = self.points_from(end ^ 1).next().is_some_and(|tip| depths.under(tip) > BLUNT * radius);
                let radii = if is_blunt && radius > BROAD_PX { SPUR_RADII / 2.0 } else { SPUR_RADII };
                (is_free && stands_out < radii * radius + SPUR_PX).then_some((stands_out, end / 2))
            };
            let mut spurs: Vec<_> = ends.iter().filter_map(spur).collect();
            spurs.sort_by(|a, b| a.0.total_cmp(&b.0));
            spurs.iter().take(ends.len() - 2).for_each(|&(_, run)| is_spur[run] = true);
        }
        let mut verdicts = is_spur.iter();
        self.runs.retain(|_| verdicts.next() == Some(&false));
        is_spur.contains(&true)
    }

    /// Joins runs into one wherever exactly two ends meet.
    fn splice(&mut self) {
        let mut partners = vec![None; 2 * self.runs.len()];
        for ends in self.meetings() {
            if let [a, b] = ends[..] {
                (partners[a], partners[b]) = (Some(b), Some(a));
            }
        }
        let node = |end: End| self.runs[end / 2].nodes[end % 2];
        let spliced = |chain: Vec<End>| {
            let mut points: Vec<_> = chain.iter().flat_map(|&end| self.points_from(end)).collect();
            points.dedup();
            SkeletonRun { points, nodes: [node(chain[0]), node(chain[chain.len() - 1] ^ 1)] }
        };
        self.runs = chains(&partners).into_iter().map(spliced).collect();
    }

    /// A run's points, beginning at one of its ends.
    pub fn points_from(&self, end: End) -> impl Iterator<Item = Vec2> + Clone {
        let points = &self.runs[end / 2].points;
        (0..points.len()).map(move |index| points[if end.is_multiple_of(2) { index } else { points.len() - 1 - index }])
    }

    /// Removes each run that `is_inside` a crossing, and merges the nodes at its two ends.
    pub fn contract(&mut self, is_inside: impl Fn(&Self, usize, &[Vec<End>]) -> bool) {
        let (meetings, mut is_gone) = (self.meetings(), vec![false; self.runs.len()]);
        let (mut merged, mut is_used) = (Vec::from_iter(0..self.nodes.len()), vec![false; self.nodes.len()]);
        let mut inside: Vec<_> = (0..self.runs.len()).filter(|&run| is_inside(self, run, &meetings)).collect();
        inside.sort_by_cached_key(|&run| length(&self.runs[run].points).to_bits());
        for run in inside {
            // A node is merged only once in a call, or hatching would all become one node.
            let [a, b] = self.runs[run].nodes;
            if a != b && !is_used[a] && !is_used[b] {
                (is_used[a], is_used[b], is_gone[run], merged[b]) = (true, true, true, a);
                self.nodes[a] = self.nodes[a].midpoint(self.nodes[b]);
            }
        }
        let mut verdicts = is_gone.iter();
        self.runs.retain(|_| verdicts.next() == Some(&false));
        self.runs.iter_mut().for_each(|run| run.nodes = run.nodes.map(|node| merged[node]));
    }
}

/// Links runs into chains, given the end that each end is joined to. A chain lists the end by which it enters each run.
pub fn chains(partners: &[Option<End>]) -> Vec<Vec<End>> {
    let (mut is_taken, mut chains) = (vec![false; partners.len() / 2], Vec::new());
    // Free ends come first, and then only rings are left.
    for first in (0..partners.len()).filter(|&end| partners[end].is_none()).chain(0..partners.len()) {
        let ends = std::iter::successors(Some(first), |end| partners[end ^ 1]);
        let chain: Vec<_> = ends.take_while(|end| !std::mem::replace(&mut is_taken[end / 2], true)).collect();
        chains.extend((!chain.is_empty()).then_some(chain));
    }
    chains
}
