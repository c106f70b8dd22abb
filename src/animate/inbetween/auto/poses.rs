//! The poses between the keys.
//!
//! Each short piece of line should turn at an even rate and change its length evenly (Sederberg's intrinsic blend), and
//! so should the gap to a neighbour that moves with it. These aims conflict round loops, so the points are placed by
//! least squares (as in Alexa's as-rigid-as-possible blend). Moving each point on a path of its own, straight or
//! spiral, would not keep lengths.

use std::f32::consts::PI;

use glam::{DVec2, Vec2};

use super::nearest::Nearest;
use super::net::{Net, Tie, at_place};
use super::solve::Springs;
use crate::animate::inbetween::geometry::CURVED_POSES;
use crate::animate::inbetween::similarity::{Similarity, unwind};

/// A point that moves less than this keeps to a straight path. Two scans of one line differ by less.
const STILL: f32 = 0.01;
/// How weakly a point that moves far is pulled to its default path. This only places a loose part as a whole.
const LOOSE: f32 = 1e-4;
/// How strongly two lines that touch hold together, against 1 along a line.
const NEIGHBOURS: f32 = 0.15;
/// Neighbours that slip by more than this share of their gap let go of each other.
const SLIP: f32 = 0.3;
/// The number of poses that are not keys.
const BETWEEN: usize = CURVED_POSES - 2;

/// A point's place in each pose.
pub type PointPath = [Vec2; CURVED_POSES];

pub fn progress(pose: usize) -> f32 {
    pose as f32 / (CURVED_POSES - 1) as f32
}

/// A vector at `t` of its way from `from` to `to`, blended in a frame that turns by `radians`.
pub fn swing([from, to]: [Vec2; 2], radians: f32, t: f32) -> Vec2 {
    Vec2::from_angle(radians * t).rotate(from.lerp(Vec2::from_angle(-radians).rotate(to), t))
}

/// A vector in each pose between the keys, turning and changing its length evenly. It turns the way round that is
/// nearer to the angle `near`. A vector that nearly reverses has no right way round, so it shrinks through the middle.
fn sweep(ends: [Vec2; 2], near: f32) -> [DVec2; BETWEEN] {
    let own = unwind(ends[0].perp_dot(ends[1]).atan2(ends[0].dot(ends[1])), near) - near;
    // A vector that starts or ends with no length has no angle of its own.
    let own = if ends[0].length().min(ends[1].length()) < 1e-5 { 0.0 } else { own };
    let radians = near + own * ((PI - own.abs()) / (0.6 * PI)).min(1.0);
    std::array::from_fn(|pose| swing(ends, radians, progress(pose + 1)).as_dvec2())
}

/// Springs that pull each point to its default path, which is straight, or curved if the whole drawing turns. The less
/// a point moves, the more strongly it is pulled, so a planted foot stays planted.
fn homes(net: &Net) -> Springs<BETWEEN> {
    let whole = Similarity::fit(net.ends.iter().map(|&[from, to]| (from, to, 1.0)), Vec2::X).turn;
    let centres = [0, 1].map(|key| net.ends.iter().map(|ends| ends[key]).sum::<Vec2>() / net.ends.len() as f32);
    let misfit = |turn: Vec2| -> f32 {
        net.ends.iter().map(|[from, to]| turn.rotate(*from - centres[0]).distance_squared(*to - centres[1])).sum()
    };
    let explained = 1.0 - misfit(whole) / misfit(Vec2::X * whole.length()).max(1e-12);
    let mean_turn = net.turns.iter().sum::<f32>() / net.turns.len() as f32;
    let turning = ((explained - 0.5) / 0.3).clamp(0.0, 1.0);
    let radians = unwind(whole.to_angle(), mean_turn) * turning;
    // In a drawing that turns as a whole, a point may nearly keep its place by chance.
    let still = STILL * (1.0 - 0.8 * turning);
    let home = |&[from, to]: &[Vec2; 2]| {
        let stillness = (1.0 + (from.distance(to) / still).powi(2)).powi(-2);
        let at = |t: f32| {
            (centres[0].lerp(centres[1], t) + swing([from - centres[0], to - centres[1]], radians, t))
                .lerp(from.lerp(to, t), stillness / (stillness + LOOSE))
        };
        (std::array::from_fn(|pose| at(progress(pose + 1)).as_dvec2()), f64::from(LOOSE + stillness))
    };
    let (homes, weights) = net.ends.iter().map(home).unzip();
    Springs::new(homes, weights)
}

fn springs(net: &Net) -> Springs<BETWEEN> {
    let mut springs = homes(net);
    let step = |from: usize, to: usize| [0, 1].map(|key| net.ends[to][key] - net.ends[from][key]);
    let mut join = |from: usize, to: usize, weight: f32| {
        let turn = net.turns[from].midpoint(unwind(net.turns[to], net.turns[from]));
        springs.join(from, to, weight.into(), &sweep(step(from, to), turn));
    };
    net.ranges.iter().flat_map(|range| range.start..range.end - 1).for_each(|knot| join(knot, knot + 1, 1.0));
    net.ties.iter().filter(|tie| tie.knot != tie.host()).for_each(|tie| join(tie.knot, tie.host(), 2.0));
    // Neighbouring lines hold together to the extent that the gap between them turns as they both do.
    let trees = [0, 1].map(|key| Nearest::new(net.ends.iter().map(|ends| ends[key])));
    for (knot, key) in (0..net.ends.len()).zip([0, 1].into_iter().cycle()) {
        for (other, gap) in trees[key].some::<2>(net.ends[knot][key], 0.25, |other| net.are_apart(knot, other)) {
            let [before, after] = step(knot, other);
            let slip = |knot: usize| (Vec2::from_angle(net.turns[knot]) * net.growth).rotate(before).distance(after);
            let strain = slip(knot).min(slip(other)) / (SLIP * gap + 0.004);
            let weight = NEIGHBOURS * (-strain * strain).exp() / (1.0 + gap / 0.02).powi(2);
            if weight > 1e-5 {
                join(knot, other, weight);
            }
        }
    }
    springs
}

/// Moves a tied end exactly onto the line that it is tied to, bending the knots behind it.
fn mend(net: &Net, paths: &mut [PointPath], &Tie { knot, places, .. }: &Tie) {
    let on_host = |paths: &[PointPath], pose: usize| {
        at_place(places[0] + (places[1] - places[0]) * progress(pose), |host| paths[host][pose])
    };
    let offsets = [0, CURVED_POSES - 1].map(|pose| paths[knot][pose] - on_host(paths, pose));
    for pose in 1..CURVED_POSES - 1 {
        let miss = on_host(paths, pose) + swing(offsets, net.turns[knot], progress(pose)) - paths[knot][pose];
        net.behind(knot).for_each(|(behind, share)| paths[behind][pose] += miss * share);
    }
}

/// Works out the path of each knot through the poses.
pub fn paths(net: &Net) -> Vec<PointPath> {
    let path = |(&[from, to], between): (&[Vec2; 2], [DVec2; BETWEEN])| {
        let mut path = [to; CURVED_POSES];
        path[0] = from;
        if from.distance(to) > 1e-5 {
            path[1..].iter_mut().zip(between).for_each(|(pose, between)| *pose = between.as_vec2());
        }
        path
    };
    let mut paths: Vec<_> = net.ends.iter().zip(springs(net).settle()).map(path).collect();
    // The ties are mended twice, since mending one end can move the line that another is tied to.
    net.ties.iter().chain(&net.ties).for_each(|tie| mend(net, &mut paths, tie));
    paths
}
