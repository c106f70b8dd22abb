//! Finds which paint items of two keys are the same thing (twins), and one order in which to paint them all.

use std::collections::HashMap;

use glam::Vec2;

use super::bindings::PosedPaint;
use super::items::{ItemGeometry, KeyPaint, PaintItem};
use crate::animate::inbetween::geometry::TweenGeometry;
use crate::animate::opaquing::Border;
use crate::cel::drawing::{Paint, ShapeKind, bounds, signed_area};

/// One place in the painting order, and the item that is painted there.
#[derive(Clone, Copy, Debug)]
pub struct OrderSlot {
    pub key: usize,
    pub item: usize,
    /// The item of the other key that is the same thing, if there is one.
    pub twin: Option<usize>,
    /// Whether the item shows throughout. If not, it dissolves or changes over. Twins that change places with other
    /// items have a slot each, and change over.
    pub is_whole: bool,
}

/// Measures that agree if two sets of polygons do: their box, their mean point, and their size by area and by length.
type Fingerprint = [f32; 8];

fn fingerprint(polygons: &[impl AsRef<[Vec2]>]) -> Fingerprint {
    let [low, high] = bounds(polygons.iter().flat_map(AsRef::as_ref));
    let (mut area, mut length, mut moment) = (0.0, f32::MIN_POSITIVE, Vec2::ZERO);
    for polygon in polygons.iter().map(AsRef::as_ref) {
        let sides = polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&a, &b)| (a - low, b - low));
        area += signed_area(polygon).abs();
        sides.for_each(|(a, b)| (length, moment) = (length + a.distance(b), moment + a.midpoint(b) * a.distance(b)));
    }
    let mean = low + moment / length;
    [low.x, low.y, high.x, high.y, mean.x, mean.y, 2.0 * area / length, length / 16.0]
}

/// The fingerprints of an item on the first key, half way, and on the second key.
type Fingerprints = [Fingerprint; 3];

fn are_alike(a: &Fingerprints, b: &Fingerprints, slack: f32) -> bool {
    a.as_flattened().iter().zip(b.as_flattened()).all(|(a, b)| (a - b).abs() <= slack)
}

struct PaintMatcher<'a> {
    sides: &'a [KeyPaint; 2],
    posed: [[PosedPaint<'a>; 3]; 2],
    slack: f32,
    twin_groups: Vec<Option<usize>>,
}

impl PaintMatcher<'_> {
    fn prints(&self, key: usize, figure: &ItemGeometry) -> Option<Fingerprints> {
        let of = |posed: &PosedPaint| match figure {
            ItemGeometry::Rings(rings) => fingerprint(&posed.rings(rings).collect::<Vec<_>>()),
            ItemGeometry::Region(region) => {
                let polygon = |border: &Border| border.trace(|stroke| posed.course(stroke), self.slack / 4.0).concat();
                fingerprint(&region.borders.iter().map(polygon).collect::<Vec<_>>())
            }
            ItemGeometry::Stretch { .. } => Fingerprint::default(),
        };
        (!matches!(figure, ItemGeometry::Stretch { .. })).then(|| self.posed[key].each_ref().map(of))
    }

    /// Pairs a group of each key, and their ancestors, if they clip alike and neither has another partner.
    fn join_groups(&mut self, groups: [Option<usize>; 2]) -> bool {
        let [Some(first), Some(second)] = groups else { return groups == [None; 2] };
        if let Some(twin) = self.twin_groups[second] {
            return twin == first;
        }
        let (a, b) = (&self.sides[0].groups[first], &self.sides[1].groups[second]);
        let clips = [(0, a), (1, b)].map(|(key, group)| self.prints(key, &ItemGeometry::Rings(group.clip.clone()?.0)));
        let clip_alike = match &clips {
            [Some(a), Some(b)] => are_alike(a, b, self.slack),
            clips => *clips == [None; 2],
        };
        let may_join = clip_alike && !self.twin_groups.contains(&Some(first)) && self.join_groups([a.parent, b.parent]);
        self.twin_groups[second] = may_join.then_some(first);
        may_join
    }

    fn may_pair(&mut self, a: &PaintItem, b: &PaintItem) -> bool {
        let is_like = match (&a.figure, &b.figure) {
            (ItemGeometry::Region(a), ItemGeometry::Region(b)) => {
                a.pigment == b.pigment && a.above.is_some() == b.above.is_some()
            }
            (ItemGeometry::Rings(_), ItemGeometry::Rings(_)) => {
                use ShapeKind::{Ink, Picture};
                a.tool == b.tool || matches!((a.tool, b.tool), (Ink(_), Ink(_)) | (Picture { .. }, Picture { .. }))
            }
            (ItemGeometry::Stretch { .. }, ItemGeometry::Stretch { .. }) => true,
            _ => false,
        };
        is_like && a.paint.leads_to(&b.paint) && self.join_groups([a.group, b.group])
    }

    /// For each of the first key's items, its twin among the second key's.
    fn twins(&mut self) -> Vec<Option<usize>> {
        let [firsts, seconds] = self.sides.each_ref().map(|side| &side.items);
        let start = |item: &PaintItem| {
            if let ItemGeometry::Stretch { span, .. } = &item.figure { Some(span.start) } else { None }
        };
        let stretches: HashMap<_, _> =
            seconds.iter().enumerate().filter_map(|(index, item)| Some((start(item)?, index))).collect();
        let printed =
            seconds.iter().enumerate().filter_map(|(index, item)| Some((self.prints(1, &item.figure)?, index)));
        let mut printed: Vec<_> = printed.collect();
        printed.sort_by(|a, b| a.0[1][4].total_cmp(&b.0[1][4]));
        let mut is_taken = vec![false; seconds.len()];
        let twin = |item: &PaintItem| {
            let mut alike: Vec<_> = start(item).and_then(|start| stretches.get(&start)).copied().into_iter().collect();
            if let Some(own) = self.prints(0, &item.figure) {
                let near = &printed[printed.partition_point(|(other, _)| other[1][4] < own[1][4] - self.slack)..];
                let near = near.iter().take_while(|(other, _)| other[1][4] <= own[1][4] + self.slack);
                alike.extend(near.filter(|(other, _)| are_alike(&own, other, self.slack)).map(|(_, index)| index));
                alike.sort_unstable();
            }
            let twin = alike.into_iter().find(|&other| !is_taken[other] && self.may_pair(item, &seconds[other]))?;
            is_taken[twin] = true;
            Some(twin)
        };
        firsts.iter().map(twin).collect()
    }
}

/// Each item's height in the painting order. Neighbours share a height if their order cannot show, because they are
/// regions that lie on no fill, or solid paint of one colour.
fn heights(items: &[PaintItem]) -> Vec<usize> {
    let is_on_no_fill =
        |item: &PaintItem| matches!(&item.figure, ItemGeometry::Region(region) if region.above.is_none());
    let is_solid =
        |item: &PaintItem| item.opacity >= 1.0 && matches!(item.paint, Paint::Flat(_)) && !is_on_no_fill(item);
    let commute = |a: &PaintItem, b: &PaintItem| {
        (is_on_no_fill(a) && is_on_no_fill(b))
            || (is_solid(a) && is_solid(b) && (&a.paint, a.group) == (&b.paint, b.group))
    };
    items.chunk_by(commute).enumerate().flat_map(|(height, run)| std::iter::repeat_n(height, run.len())).collect()
}

/// The indices of a longest non-decreasing subsequence of `values`.
fn longest_rise(values: &[usize]) -> Vec<usize> {
    let (mut tails, mut before): (Vec<usize>, _) = (Vec::new(), vec![None; values.len()]);
    for (index, &value) in values.iter().enumerate() {
        let length = tails.partition_point(|&tail| values[tail] <= value);
        before[index] = length.checked_sub(1).map(|last| tails[last]);
        tails.splice(length..(length + 1).min(tails.len()), [index]);
    }
    let mut rise: Vec<_> = std::iter::successors(tails.last().copied(), |&index| before[index]).collect();
    rise.reverse();
    rise
}

/// Interleaves the unpaired slots of two keys by their relative heights, keeping each outermost group together.
fn interleave(sides: &[KeyPaint; 2], runs: [Vec<OrderSlot>; 2]) -> impl Iterator<Item = OrderSlot> {
    let mut dealt = Vec::new();
    for (side, run) in sides.iter().zip(&runs) {
        let outermost = |slot: &OrderSlot| {
            std::iter::successors(side.items[slot.item].group, |&group| side.groups[group].parent).last()
        };
        // Regions start at the same height in both keys, so that one key's are not under the other's background.
        let first_region = run.iter().position(|slot| matches!(side.items[slot.item].figure, ItemGeometry::Region(_)));
        let (mut below, middle) = (0, first_region.map_or(run.len() as f32 / 2.0, |first| first as f32));
        for together in run.chunk_by(|a, b| outermost(a).is_some() && outermost(a) == outermost(b)) {
            let above = below as f32 + 0.5 - middle;
            let height = above / if above < 0.0 { middle } else { run.len() as f32 - middle };
            dealt.extend(together.iter().map(|&slot| (height, slot)));
            below += together.len();
        }
    }
    dealt.sort_by(|a, b| a.0.total_cmp(&b.0));
    dealt.into_iter().map(|(_, slot)| slot)
}

/// The painting order, and for each of the second key's groups, its twin among the first key's.
pub fn merge(tween: &TweenGeometry, sides: &[KeyPaint; 2], tolerance: f64) -> (Vec<OrderSlot>, Vec<Option<usize>>) {
    let middle = tween.middle_pose();
    let posed =
        sides.each_ref().map(|side| [tween.pose_at(0), &middle, tween.pose_at(1)].map(|pose| side.bindings.pose(pose)));
    let mut matcher =
        PaintMatcher { sides, posed, slack: 4.0 * tolerance as f32, twin_groups: vec![None; sides[1].groups.len()] };
    let mut twins = [matcher.twins(), vec![None; sides[1].items.len()]];
    for (first, second) in twins[0].clone().into_iter().enumerate() {
        second.into_iter().for_each(|second| twins[1][second] = Some(first));
    }
    let heights = sides.each_ref().map(|side| heights(&side.items));
    let mut pairs: Vec<_> = twins[0].iter().enumerate().filter_map(|(first, &second)| Some([first, second?])).collect();
    pairs.sort_by_key(|&[first, second]| (heights[0][first], heights[1][second]));
    let rise = longest_rise(&pairs.iter().map(|&[_, second]| heights[1][second]).collect::<Vec<_>>());
    let mut is_placed = sides.each_ref().map(|side| vec![false; side.items.len()]);
    rise.iter().for_each(|&pair| (0..2).for_each(|key| is_placed[key][pairs[pair][key]] = true));

    let slot = |key: usize, item: usize| {
        let (own, twin) = (&sides[key].items[item], twins[key][item]);
        // A line that only one key has does not dissolve, since the tween's gaps make it come and go.
        let is_lone = matches!((&own.figure, own.tool), (ItemGeometry::Stretch { line, .. }, ShapeKind::Ink(_)) if tween.lines[*line].lone_key.is_some());
        OrderSlot { key, item, twin, is_whole: is_lone }
    };
    let mut rest = [0, 1].map(|key| {
        (0..sides[key].items.len()).filter(|&item| !is_placed[key][item]).collect::<Vec<_>>().into_iter().peekable()
    });
    let mut slots = Vec::new();
    for pair in rise.into_iter().map(|pair| Some(pairs[pair])).chain([None]) {
        let below = [0, 1].map(|key| {
            let is_below = |&item: &usize| pair.is_none_or(|pair| heights[key][item] < heights[key][pair[key]]);
            std::iter::from_fn(|| rest[key].next_if(is_below)).map(|item| slot(key, item)).collect()
        });
        slots.extend(interleave(sides, below));
        slots.extend(pair.map(|[first, _]| OrderSlot { is_whole: true, ..slot(0, first) }));
    }
    // Regions that lie on no fill are painted first, and where they overlap the smaller is in front.
    let flooded = |slot: &OrderSlot| match &sides[slot.key].items[slot.item].figure {
        ItemGeometry::Region(region) if region.above.is_none() => region.area,
        _ => -1.0,
    };
    slots.sort_by(|a, b| flooded(b).total_cmp(&flooded(a)));
    (slots, matcher.twin_groups)
}
