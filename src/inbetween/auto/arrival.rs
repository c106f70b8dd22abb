//! How each line with no partner comes or goes.
//!
//! Alone, it is drawn out from its root, or swells. But where one key's lines replace the other's,
//! two half-drawn sets would be a heap of scraps. There the old lines dissolve into the new, piece
//! by piece from the middle of the drawing outwards, so that every part is whole in every frame.
//! Dissolving them all at once would double the line on the screen, and leave only ghosts.

use glam::Vec2;

use super::links::Link;
use super::nearest::Nearest;
use super::poses::Knot;
use crate::inbetween::tween::{CURVED_POSES, Manner};

/// A closed line swells from its middle if it is no wider than this. A larger one would sweep
/// across the drawing.
const MOST_SWELLING: f32 = 0.2;
/// A line with no root that is longer than this would be seen to be half drawn.
const LONGEST_FLOATING: f32 = 0.25;
/// Lines of the two keys that pass this near each other replace each other.
const RIVAL: f32 = 0.035;
/// The most line that may show, against the longer key's.
const MOST_LINE: f32 = 1.05;
/// The steps between knots that dissolve together.
const PIECE_STEPS: usize = 4;
const MIDDLE: usize = CURVED_POSES / 2;

/// One manner for each step between a link's knots; none for a line that both keys have.
pub type Manners = Vec<Manner>;

/// A stretch that dissolves.
struct Piece {
    link: usize,
    steps: std::ops::Range<usize>,
    key: usize,
    length: f32,
    /// From 0 for the first of its key's to 1 for the last.
    turn: f32,
}

fn length(knots: &[Knot], key: usize) -> f32 {
    let pose = key * (CURVED_POSES - 1);
    knots.windows(2).map(|ends| ends[0].poses[pose].distance(ends[1].poses[pose])).sum()
}

/// `None` if it is to dissolve. `lone` has each key's lines with no partner, and the link of each point.
fn manner(
    link: &Link,
    knots: &[Knot],
    (index, key): (usize, usize),
    lone: &[(Nearest, Vec<usize>); 2],
) -> Option<Manner> {
    let is_near = |knot: &Knot, (tree, owners): &(Nearest, Vec<usize>)| {
        tree.some::<1>(knot.poses[MIDDLE], RIVAL, |point| owners[point] != index).next().is_some()
    };
    let is_rivalled = |knot: &&Knot| is_near(knot, &lone[1 - key]);
    let doubled = knots.iter().filter(|knot| knot.is_root).count();
    if 2 * knots.iter().filter(is_rivalled).count() > knots.len() || doubled > 2.max(knots.len() / 4) {
        return None;
    }
    if link.is_loop {
        let width = knots.iter().map(|knot| knot.poses[MIDDLE].distance(knots[0].poses[MIDDLE])).fold(0.0, f32::max);
        // One that is part of a larger newcomer would come adrift from it.
        let is_alone = || !knots.iter().any(|knot| lone.iter().any(|lone| is_near(knot, lone)));
        return (width <= MOST_SWELLING && is_alone()).then_some(Manner::Swells);
    }
    let is_root = [0, 1].map(|end| link.attached[end] || knots[end * (knots.len() - 1)].is_root);
    let root = (1.0 + f32::from(is_root[1]) - f32::from(is_root[0])) / 2.0;
    (is_root[0] != is_root[1] || length(knots, key) <= LONGEST_FLOATING).then_some(Manner::DrawnFrom(root))
}

/// When a piece starts and ends its dissolve, if each takes the share `width` of the way.
fn window(piece: &Piece, width: f32) -> [f32; 2] {
    // Nothing changes in the frames beside a key.
    const MARGIN: f32 = 0.03;
    let start = MARGIN + (1.0 - 2.0 * MARGIN) * piece.turn * (1.0 - width);
    [start, start + (1.0 - 2.0 * MARGIN) * width]
}

/// Sorts the pieces from the middle outwards, and gives each key's their turns, evenly by length.
fn take_turns(pieces: &mut [Piece], knots: &[Vec<Knot>]) -> [f32; 2] {
    let all = knots.iter().flatten().map(|knot| knot.poses[MIDDLE]);
    let centre = all.clone().sum::<Vec2>() / all.count().max(1) as f32;
    pieces.sort_by_cached_key(|piece| knots[piece.link][piece.steps.start].poses[MIDDLE].distance(centre).to_bits());
    let mut totals = [0.0; 2];
    for piece in &mut *pieces {
        piece.turn = totals[piece.key] + piece.length / 2.0;
        totals[piece.key] += piece.length;
    }
    pieces.iter_mut().for_each(|piece| piece.turn /= totals[piece.key].max(f32::MIN_POSITIVE));
    totals
}

pub fn manners(links: &[Link], knots: &[Vec<Knot>]) -> Vec<Manners> {
    let of_key = |key: usize| links.iter().zip(knots).filter(move |(link, _)| link.chains[key].is_some());
    let lone = [0, 1].map(|key| {
        let lone = (0..links.len()).filter(|&link| links[link].lone_key() == Some(key));
        let (points, owners): (Vec<_>, _) =
            lone.flat_map(|link| knots[link].iter().map(move |knot| (knot.poses[MIDDLE], link))).unzip();
        (Nearest::new(points), owners)
    });
    let (mut manners, mut pieces) = (vec![Manners::new(); links.len()], Vec::new());
    for (index, (link, knots)) in links.iter().zip(knots).enumerate() {
        let (Some(key), count) = (link.lone_key(), knots.len() - 1) else { continue };
        let manner = manner(link, knots, (index, key), &lone);
        manners[index] = vec![manner.unwrap_or(Manner::Swells); count];
        for first in (0..count).step_by(PIECE_STEPS).filter(|_| manner.is_none()) {
            let steps = first..count.min(first + PIECE_STEPS);
            pieces.push(Piece { link: index, key, length: length(&knots[first..=steps.end], key), steps, turn: 0.0 });
        }
    }
    let dissolving = take_turns(&mut pieces, knots);
    let lengths = [0, 1].map(|key| of_key(key).map(|(_, knots)| length(knots, key)).sum::<f32>());
    let line_at = |progress: f32, width: f32| {
        let shows = |piece: &&Piece| (progress > window(piece, width)[1 - piece.key]) == (piece.key == 1);
        let rest = (lengths[0] - dissolving[0]) * (1.0 - progress) + (lengths[1] - dissolving[1]) * progress;
        rest + pieces.iter().filter(shows).map(|piece| piece.length).sum::<f32>()
    };
    let fits =
        |&width: &f32| (1..25).all(|step| line_at(step as f32 / 25.0, width) <= MOST_LINE * lengths[0].max(lengths[1]));
    let width = [1.0, 0.7, 0.5, 0.35, 0.25, 0.17, 0.1].into_iter().find(fits).unwrap_or(0.05);
    for piece in &pieces {
        manners[piece.link][piece.steps.clone()].fill(Manner::Dissolves(window(piece, width)));
    }
    manners
}
