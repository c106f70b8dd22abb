//! Decides when each line with no partner comes or goes. No line fades: each of its points either shows or does not.
//!
//! Where lines of one key are replaced by lines of the other, they change over together, so the drawing is joined up
//! like one key or the other in every frame. A line that nothing replaces shortens back to its root, where it is
//! attached. A figure that is joined to nothing shrinks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::Vec2;

use super::chain::Chain;
use super::ink::{SampledKey, TOUCH};
use super::nearest::Nearest;
use super::net::Net;
use super::poses::{PointPath, progress};
use crate::animate::groups::Groups;
use crate::animate::inbetween::geometry::CURVED_POSES;
use crate::cel::drawing::bounds;

/// Lines of the two keys that pass this near each other half way replace each other.
const REPLACE_DISTANCE: f32 = 0.03;
/// The greatest length of line that changes over at once. More would make a crowded drawing jump.
const MAX_GROUP: f32 = 4.0;
/// A group counts as redrawn, and changes over, if each key's length of line in it is over this share of the other's.
const REDRAWN: f32 = 0.25;
/// The groups change over one after another during this share of the way, centred near the middle.
const SPREAD: f32 = 0.4;
/// Changeovers are this much later if only the first key has leftover lines. By then those are close to other ink.
const LEAN: f32 = 0.25;
/// The least share of the way that a line takes to shorten back to its root.
const MIN_SPAN: f32 = 0.55;

const MIDDLE: usize = CURVED_POSES / 2;

/// The length of a link in the key that has it.
fn length(net: &Net, link: usize) -> f32 {
    let knots = &net.links[link].knots;
    (knots[knots.len() - 1][0] - knots[0][0]).abs() as f32
}

/// Sorts the links with no partner into groups that come and go together. Links are grouped if they touch, if they
/// continue from the same end of a matched line, or if they pass each other half way.
fn groups(inks: &[SampledKey; 2], net: &Net, paths: &[PointPath]) -> Vec<Vec<usize>> {
    let (mut groups, mut sizes) =
        (Groups::new(net.links.len()), Vec::from_iter((0..net.links.len()).map(|link| length(net, link))));
    let mut merge = |a: usize, b: usize| {
        let [a, b] = [a, b].map(|link| groups.find(link));
        if a != b && sizes[a] + sizes[b] < MAX_GROUP {
            sizes[a.min(b)] = sizes[a] + sizes[b];
            groups.merge(a, b);
        }
    };
    let lone: Vec<_> = (0..net.links.len()).filter(|&link| net.links[link].lone_key().is_some()).collect();
    let (mut carrying_on, mut on_layers) = (BTreeMap::new(), BTreeMap::new());
    for &link in &lone {
        net.links[link].attached.iter().flatten().for_each(|end| merge(link, *carrying_on.entry(end).or_insert(link)));
    }
    // The details on a layer that has no twin come and go together with it.
    for (link, key, chain) in
        lone.iter().flat_map(|&link| (0..2).filter_map(move |key| Some((link, key, net.links[link].chains[key]?))))
    {
        if let Chain { layer: Some(layer), layer_twins: None, .. } = inks[key].chains[chain] {
            merge(link, *on_layers.entry((key, layer)).or_insert(link));
        }
    }
    for tie in net.ties.iter().filter(|tie| net.lone_key(tie.knot).and(net.lone_key(tie.host())).is_some()) {
        merge(net.owners[tie.knot], net.owners[tie.host()]);
    }
    let knots: Vec<_> = lone.iter().flat_map(|&link| net.ranges[link].clone()).collect();
    let on_keys = [0, 1].map(|key| Nearest::new(knots.iter().map(|&knot| net.ends[knot][key])));
    for (knot, key) in knots.iter().filter_map(|&knot| Some((knot, net.lone_key(knot)?))) {
        let is_beside =
            |other: usize| net.lone_key(knots[other]) == Some(key) && net.owners[knots[other]] != net.owners[knot];
        on_keys[key]
            .some::<1>(net.ends[knot][key], TOUCH, is_beside)
            .for_each(|(other, _)| merge(net.owners[knot], net.owners[knots[other]]));
    }
    let tree = Nearest::new(knots.iter().map(|&knot| paths[knot][MIDDLE]));
    for &link in &lone {
        let is_rival = |other: usize| net.lone_key(knots[other]) != net.links[link].lone_key();
        let near =
            net.ranges[link].clone().flat_map(|knot| tree.some::<1>(paths[knot][MIDDLE], REPLACE_DISTANCE, is_rival));
        let mut rivals: Vec<_> = near.map(|(other, _)| net.owners[knots[other]]).collect();
        rivals.sort_unstable();
        if let Some(main) = rivals
            .chunk_by(|a, b| a == b)
            .max_by_key(|same| same.len())
            .filter(|_| 2 * rivals.len() > net.ranges[link].len())
        {
            merge(link, main[0]);
        }
    }
    groups.of(lone)
}

/// For each knot with no partner, its distance from a root along such lines. A line that touches nothing is rooted at
/// its middle.
fn depths(net: &Net) -> Vec<f32> {
    let (mut depths, mut queue) = (vec![f32::MAX; net.ends.len()], BinaryHeap::new());
    let mut across = BTreeMap::<_, Vec<_>>::new();
    for tie in net.ties.iter().filter(|tie| net.lone_key(tie.knot).is_some()) {
        if net.lone_key(tie.host()).is_none() {
            queue.push((Reverse(0), tie.knot));
        } else {
            across.entry(tie.knot).or_default().push(tie.host());
            across.entry(tie.host()).or_default().push(tie.knot);
        }
    }
    let mut middles =
        net.ranges.iter().map(|range| range.start.midpoint(range.end - 1)).filter(|&knot| net.lone_key(knot).is_some());
    while let Some((Reverse(bits), knot)) = queue.pop().or_else(|| middles.next().map(|knot| (Reverse(0), knot))) {
        if let (Some(key), f32::MAX) = (net.lone_key(knot), depths[knot]) {
            depths[knot] = f32::from_bits(bits);
            let along = [knot.wrapping_sub(1), knot + 1]
                .into_iter()
                .filter(|&next| net.owners.get(next) == Some(&net.owners[knot]));
            for next in along.chain(across.get(&knot).into_iter().flatten().copied()) {
                queue.push((
                    Reverse((depths[knot] + net.ends[knot][key].distance(net.ends[next][key])).to_bits()),
                    next,
                ));
            }
        }
    }
    depths
}

/// Changes the `paths` of some links so that they shrink to their centre towards the key that lacks them.
fn shrink(net: &Net, links: &[usize], paths: &mut [PointPath]) {
    let knots = links.iter().flat_map(|&link| net.ranges[link].clone());
    let key = knots.clone().find_map(|knot| net.lone_key(knot)).unwrap_or_default();
    let middle = |pose: usize| knots.clone().map(|knot| paths[knot][pose]).sum::<Vec2>() / knots.clone().count() as f32;
    for (pose, middle) in std::array::from_fn::<_, CURVED_POSES, _>(middle).into_iter().enumerate() {
        let gone = (progress(pose) - key as f32).abs();
        knots.clone().for_each(|knot| paths[knot][pose] = paths[knot][pose].lerp(middle, gone));
    }
}

/// For each knot with no partner, the share of the way from its own key for which it shows. It also changes the `paths`
/// of the lines that shrink.
pub fn lifetimes(inks: &[SampledKey; 2], net: &Net, paths: &mut [PointPath]) -> Vec<f32> {
    let (groups, depths) = (groups(inks, net, paths), depths(net));
    let lengths = |links: &[usize]| {
        [0, 1].map(|key| {
            links
                .iter()
                .filter(|&&link| net.links[link].lone_key() == Some(key))
                .map(|&link| length(net, link))
                .sum::<f32>()
        })
    };
    let [all_old, all_new] = lengths(&groups.concat());
    let middle = 0.5 + LEAN * (all_old - all_new) / (all_old + all_new);
    let [top, bottom] = bounds(paths.iter().map(|path| &path[MIDDLE])).map(|corner| corner.y);
    let mut is_rooted = vec![false; net.links.len()];
    net.ties.iter().for_each(|tie| is_rooted[net.owners[tie.knot]] |= net.lone_key(tie.host()).is_none());
    let is_whole_fill = |&link: &usize| {
        net.links[link].attached == [None; 2]
            && !net.is_edge_of_ink[link]
            && net.links[link].own_chains(inks).any(|chain| chain.fill.is_some())
    };

    let (mut lifetimes, mut drawn_back) = (vec![1.0; net.ends.len()], [Vec::new(), Vec::new()]);
    for group in &groups {
        let knots = |link: usize| net.ranges[link].clone().filter_map(|knot| Some((knot, net.lone_key(knot)?)));
        let ([old, new], has_bridge) = (lengths(group), group.iter().any(|&link| net.is_bridge(link)));
        let is_figure = group.len() > 1 || has_bridge || net.links[group[0]].is_loop;
        let is_adrift = old.min(new) == 0.0 && group.iter().all(|&link| !is_rooted[link] && !net.is_edge_of_ink[link]);
        if is_figure && is_adrift {
            shrink(net, group, paths);
        } else if has_bridge || old.min(new) > REDRAWN * old.max(new) {
            // Groups change over from the top of the drawing down, so that no one frame jumps.
            let down = (paths[net.ranges[group[0]].start][MIDDLE].y - top) / (bottom - top).max(1e-6);
            let changeover = middle + SPREAD * (down - 0.5);
            group
                .iter()
                .flat_map(|&link| knots(link))
                .for_each(|(knot, key)| lifetimes[knot] = (changeover - key as f32).abs());
        } else {
            // Paint cannot shorten as a line does, so a filled shape shrinks.
            let (fills, lines): (Vec<_>, Vec<_>) = group.iter().copied().partition(is_whole_fill);
            fills.chunks(1).for_each(|fill| shrink(net, fill, paths));
            let knots = lines.iter().flat_map(|&link| knots(link));
            let deepest = knots.clone().map(|(knot, _)| depths[knot]).fold(1e-9, f32::max);
            knots.for_each(|(knot, key)| drawn_back[key].push((knot, 1.0 - depths[knot] / deepest)));
        }
    }
    // If both keys have lines that shorten, the first key's have mostly gone before the second's appear.
    let count = drawn_back[0].len() + drawn_back[1].len();
    for knots in drawn_back {
        let span = (knots.len() as f32 / count as f32).max(MIN_SPAN);
        knots.into_iter().for_each(|(knot, share)| lifetimes[knot] = share * span);
    }
    // A line that is behind something in the other key lasts all the way, since that part will hide it.
    lifetimes
        .into_iter()
        .zip(&net.is_covered)
        .map(|(lifetime, &is_covered)| if is_covered { 1.0 } else { lifetime })
        .collect()
}
