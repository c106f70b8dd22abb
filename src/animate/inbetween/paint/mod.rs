//! The paint between two keys.
//!
//! Paint has no motion of its own. Each key's fills, clips and regions are bound to the points of the tween, so they
//! stay with the lines whatever the method or the ease. If a shape of one key keeps to the same place as a shape of the
//! other, the two are twins, and their colours, gradients and widths blend. Any other shape dissolves or changes over.
//! Shapes cannot be built from the tween's own lines, since those are cut wherever a match ends, and do not close.
//!
//! `bindings` fixes points to the lines, `items` lists what each key paints, and `merge` pairs and orders the items.

mod bindings;
mod items;
mod merge;

pub use items::PaintedKey;

use std::collections::{BTreeMap, HashMap};

use glam::{Affine2, Mat2, Vec2};
use kurbo::{Point, Rect};

use super::correction::Retouch;
use super::gaps::HiddenStretches;
use super::geometry::TweenGeometry;
use super::similarity::Similarity;
use crate::animate::opaquing::{Border, Carried, Region, add_region};
use crate::cel::drawing::{Mark, MarkRole, Nib, Paint, PaintExtent, PaintGroup, ShapeKind, VectorPaint};
use bindings::BindingsBuilder;
use items::{ItemGeometry, KeyPaint, PaintItem};
use merge::OrderSlot;

/// A line that is drawn as a fill is gradually clipped to about its mean width over this share of the way from its key.
const SETTLING: f32 = 0.15;

/// The place of one painted item at one instant.
pub(super) enum PaintedFigure {
    /// Ink along a range of the tween's points.
    Ink(std::ops::Range<u32>),
    Fill(Vec<Vec<Vec2>>),
    Region(Vec<Vec<Vec2>>),
    Picture,
}

/// The paint of two keys, paired and bound to their tween.
#[derive(Clone, Debug)]
pub(super) struct PaintTween {
    sides: [KeyPaint; 2],
    /// The items of both keys, from back to front.
    slots: Vec<OrderSlot>,
    /// For each of the second key's groups, its twin among the first key's.
    twin_groups: Vec<Option<usize>>,
    pages: [Rect; 2],
    pub extent: PaintExtent,
    tolerance: f64,
}

/// Where the tween's points carry the regions of its first key, on the page of its second.
pub(super) fn carry_regions(tween: &TweenGeometry, from: PaintedKey, onto: PaintedKey, tolerance: f64) -> Vec<Carried> {
    let (mut bound_points, shapes) = (BindingsBuilder::new(tween, 0, from.drawing), from.drawing.shapes());
    from.regions.iter().flat_map(Region::strokes).for_each(|stroke| _ = bound_points.course(stroke));
    let bindings = bound_points.finish();
    let posed = bindings.pose(tween.pose_at(1));
    let shift = onto.origin - onto.drawing.page.origin();
    // For each shape's number, count how many of its steps go to each shape of the next key.
    let mut votes = HashMap::<u32, BTreeMap<u32, usize>>::new();
    for (own, other) in
        tween.ways[0].iter().zip(&tween.ways[1]).filter(|(own, other)| own.is_somewhere() && other.is_somewhere())
    {
        let [own, other] =
            [(from, own), (onto, other)].map(|(key, spot)| key.drawing.strokes[spot.stroke as usize].shape);
        *votes.entry(own).or_default().entry(other).or_default() += 1;
    }
    let carried = |region: &Region| {
        let polygon = |border: &Border| {
            let points = border.trace(|stroke| posed.course(stroke), tolerance as f32).concat();
            points.into_iter().map(|at| at + Vec2::new(shift.x as f32, shift.y as f32)).collect()
        };
        let ground = region.above.filter(|_| region.is_on_fill).map(|shape| &shapes[shape]).map(|shape| {
            let most = votes.get(&shape.number).and_then(|votes| votes.iter().max_by_key(|(_, count)| **count));
            (shape.paint.clone(), most.map(|(&number, _)| number))
        });
        let is_still_drawn = bindings.lone_share(region) < 0.5;
        Carried {
            polygons: region.borders.iter().map(polygon).collect(),
            seed: region.seed,
            area: region.area,
            coverage: region.coverage,
            is_still_drawn,
            ground,
        }
    };
    from.regions.iter().map(carried).collect()
}

/// The opacity of something that only `key` has. A solid shape stays opaque for half the way, so that nothing shows
/// through where solid shapes of the two keys overlap.
fn presence(key: usize, progress: f32, is_solid: bool) -> f32 {
    let share = if key == 0 { 1.0 - progress } else { progress };
    if is_solid { (2.0 * share).min(1.0) } else { share }
}

/// The similarity transform that best takes the points `then` to the points `now`.
fn motion(then: &[Vec2], now: &[Vec2]) -> Affine2 {
    let Similarity { turn, shift } = Similarity::fit(then.iter().zip(now).map(|(&a, &b)| (a, b, 1.0)), Vec2::X);
    Affine2::from_cols(turn, turn.perp(), shift)
}

/// The affine transform that best takes the points `then` to the points `now`, so that a picture squashes with its lines.
/// Across points that lie along one line, it is the similarity transform.
fn stretching(then: &[Vec2], now: &[Vec2]) -> Affine2 {
    // The weight of the similarity transform, as a share of the points' spread.
    const STIFFNESS: f32 = 1e-3;
    let [from, to] = [then, now].map(|points| points.iter().sum::<Vec2>() / points.len() as f32);
    let moment = |points: &[Vec2], mean: Vec2| -> Mat2 {
        let outer = |(a, b): (Vec2, Vec2)| Mat2::from_cols(b * a.x, b * a.y);
        then.iter().zip(points).map(|(&a, &b)| (a - from, b - mean)).map(outer).sum()
    };
    let (similar, spread) = (motion(then, now), moment(then, from));
    let prior = STIFFNESS * (spread.x_axis.x + spread.y_axis.y);
    let matrix = (moment(now, to) + similar.matrix2 * prior) * (spread + Mat2::IDENTITY * prior).inverse();
    if matrix.determinant() > 1e-6 { Affine2::from_mat2_translation(matrix, to - matrix * from) } else { similar }
}

impl PaintTween {
    pub fn new(tween: &TweenGeometry, keys: [PaintedKey; 2], extent: PaintExtent, tolerance: f64) -> Self {
        let sides = [0, 1].map(|key| KeyPaint::new(tween, key, keys, extent, tolerance));
        let (slots, twin_groups) = merge::merge(tween, &sides, tolerance);
        let pages = keys.map(|key| key.drawing.page - key.origin.to_vec2());
        Self { sides, slots, twin_groups, pages, extent, tolerance }
    }

    /// The paint for a copy of the tween with only the points that are `kept`. It leaves out the ink of the lines.
    pub fn thinned(&self, tween: &TweenGeometry, kept: impl Iterator<Item = bool>) -> Self {
        let (mut thinned, kept): (_, Vec<_>) = (self.clone(), kept.collect());
        (0..2).for_each(|key| thinned.sides[key].bindings.rebind(tween.pose_at(key), &kept));
        thinned
            .slots
            .retain(|slot| !matches!(self.sides[slot.key].items[slot.item].figure, ItemGeometry::Stretch { .. }));
        thinned
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        let pictures = self.sides.iter().flat_map(|side| &side.items).flat_map(|item| item.paint.pictures());
        let pixels: HashMap<_, _> = pictures
            .flat_map(|picture| &picture.pixels)
            .map(|own| (own.texels.as_ptr(), size_of_val(&own.texels[..])))
            .collect();
        let sides = self.sides.iter().map(|side| side.bindings.bytes() + size_of_val(&side.items[..]));
        sides.chain(pixels.into_values()).sum()
    }

    /// The index of a key's group in the [`VectorPaint`] of a frame.
    fn group(&self, key: usize, group: Option<usize>) -> Option<usize> {
        group.map(
            |group| {
                if key == 0 { group } else { self.twin_groups[group].unwrap_or(self.sides[0].groups.len() + group) }
            },
        )
    }

    /// What is painted in each place of the painting order, when the tween's points are `points`.
    pub fn figures(&self, points: &[Vec2]) -> Vec<PaintedFigure> {
        let posed = self.sides.each_ref().map(|side| side.bindings.pose(points));
        let figure = |slot: &OrderSlot| {
            let (item, posed) = (&self.sides[slot.key].items[slot.item], &posed[slot.key]);
            let polygon = |border: &Border| border.trace(|stroke| posed.course(stroke), self.tolerance as f32).concat();
            match (&item.figure, item.tool) {
                (_, ShapeKind::Picture { .. }) => PaintedFigure::Picture,
                (ItemGeometry::Stretch { span, .. }, _) => PaintedFigure::Ink(span.clone()),
                (ItemGeometry::Rings(rings), _) => PaintedFigure::Fill(posed.rings(rings).map(Vec::from).collect()),
                (ItemGeometry::Region(region), _) => {
                    PaintedFigure::Region(region.borders.iter().map(polygon).collect())
                }
            }
        };
        self.slots.iter().map(figure).collect()
    }

    /// The paint at `progress`, when the tween's points are `points` and its lines have `gaps`.
    pub fn vector_paint(
        &self,
        points: &[Vec2],
        gaps: &HiddenStretches,
        progress: f32,
        retouch: Retouch,
    ) -> VectorPaint {
        let posed = self.sides.each_ref().map(|side| side.bindings.pose(points));
        let mut vector_paint = VectorPaint::new(self.extent);
        let [from, to] = self.pages.map(|page| [page.origin(), Point::new(page.x1, page.y1)]);
        vector_paint.page =
            Rect::from_points(from[0].lerp(to[0], progress.into()), from[1].lerp(to[1], progress.into()));
        for (key, side) in self.sides.iter().enumerate() {
            for (index, group) in side.groups.iter().enumerate() {
                let clip =
                    group.clip.as_ref().map(|(rings, even_odd)| vector_paint.area(posed[key].rings(rings), *even_odd));
                vector_paint.groups.push(PaintGroup {
                    parent: self.group(key, group.parent),
                    opacity: group.opacity,
                    clip,
                });
                if let Some(twin) = self.twin_groups.get(index).copied().flatten().filter(|_| key == 1) {
                    vector_paint.groups[twin].opacity += (group.opacity - vector_paint.groups[twin].opacity) * progress;
                }
            }
        }
        for (slot, &OrderSlot { key, item, twin, is_whole }) in self.slots.iter().enumerate() {
            if retouch.removes(slot) {
                continue;
            }
            let (side, own) = (&self.sides[key], &self.sides[key].items[item]);
            let other = twin.map_or(own, |twin| &self.sides[1 - key].items[twin]);
            let ends: [(usize, &PaintItem); 2] = match (key, twin) {
                (_, None) => [(key, own); 2],
                (0, _) => [(0, own), (1, other)],
                _ => [(0, other), (1, own)],
            };
            let [first, second] = ends.map(|(_, item)| item);
            let is_solid = [first, second].iter().all(|item| item.opacity * item.paint.opacities()[0] >= 1.0);
            let mut opacity = first.opacity + (second.opacity - first.opacity) * progress;
            // Twins that change places in the order do so half way.
            let (away, lifetime) = ((progress - key as f32).abs(), twin.map(|_| 0.5).or(own.lifetime));
            let repaint = retouch.repaint(slot);
            opacity *= match lifetime {
                _ if is_whole || repaint.is_some() => 1.0,
                Some(lifetime) if away < lifetime || key == 0 && away == lifetime && away < 1.0 => 1.0,
                Some(_) => continue,
                None => presence(key, progress, is_solid).powf(own.dissolve_power),
            };
            let (mut group, is_cropped) = (self.group(key, own.group), first.is_cropped || second.is_cropped);
            let paints = ends.map(|(key, item)| {
                let now = || item.figure.anchors(&posed[key], points);
                match item.paint {
                    Paint::Flat(_) => item.paint.clone(),
                    Paint::Pictured(_) => item.paint.moved(stretching(&item.anchors, &now())),
                    _ => item.paint.moved(motion(&item.anchors, &now())),
                }
            });
            let paint = if twin.is_some() { Paint::between(paints, progress) } else { paints[0].clone() };
            let restyle = retouch.of_paint(slot);
            let (paint, nib) = (restyle.paint(paint), |from: Nib, to| restyle.nib(from.lerp(to, progress)));
            let (role, area) = match (&own.figure, first.tool, second.tool) {
                (_, ShapeKind::Picture { .. }, _) => (MarkRole::Fill, vector_paint.area_of_pictures(&paint)),
                (ItemGeometry::Region(region), ..) => {
                    let repainted = repaint.map(|pigment| Region { pigment, ..region.clone() });
                    let traced =
                        repainted.as_ref().unwrap_or(region).trace(|stroke| posed[key].course(stroke), self.tolerance);
                    // A region with no twin ends when it turns inside out, since it would then cover its neighbours.
                    if twin.is_some() || repaint.is_some() || !traced.is_inside_out() {
                        let is_inked = |stroke: usize| side.is_inked[stroke];
                        add_region(&mut vector_paint, traced, (opacity, is_cropped), is_inked, self.tolerance);
                    }
                    continue;
                }
                (ItemGeometry::Rings(rings), ShapeKind::Ink(from), ShapeKind::Ink(to)) => {
                    let lines = posed[key].rings(rings).zip(rings.iter().map(|&(_, closed)| closed));
                    (MarkRole::Ink, vector_paint.inked(lines, nib(from, to), self.tolerance))
                }
                (ItemGeometry::Rings(rings), ..) => {
                    // The two edges of a line that is drawn as a fill may move apart, so its paint is clipped to them.
                    if let Some(width) = own.line_width.filter(|_| twin.is_none()) {
                        let settled = ((progress - key as f32).abs() / SETTLING).clamp(0.03, 1.0);
                        let sides = posed[key].rings(rings).map(|ring| (ring, true));
                        let clip = vector_paint.outlined(sides, Nib::round(1.6 * width / settled), self.tolerance);
                        vector_paint.groups.push(PaintGroup { parent: group, opacity: 1.0, clip: Some(clip) });
                        group = Some(vector_paint.groups.len() - 1);
                    }
                    (
                        MarkRole::Fill,
                        vector_paint.area(posed[key].rings(rings), own.tool == ShapeKind::Fill { even_odd: true }),
                    )
                }
                (ItemGeometry::Stretch { span, closed, .. }, ShapeKind::Ink(from), ShapeKind::Ink(to)) => {
                    let (nib, whole) = (nib(from, to), &points[span.start as usize..span.end as usize]);
                    let pieces = gaps.pieces(points, span.clone());
                    let lines = pieces.iter().flatten().map(|piece| (&piece[..], false));
                    let lines = lines.chain(pieces.is_none().then_some((whole, *closed)));
                    (MarkRole::Ink, vector_paint.inked(lines, nib, self.tolerance))
                }
                _ => continue,
            };
            if area.polygons.is_empty() {
                continue;
            }
            vector_paint.marks.push(Mark { area, role, paint, opacity, group, is_cropped });
        }
        vector_paint
    }
}
