//! One key's paint, as a list of items that move with a tween's points.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine2, Vec2};
use kurbo::{Cap, Point, Shape as _};

use super::bindings::{BindingsBuilder, PaintBindings, PosedPaint, Ring};
use crate::animate::inbetween::geometry::TweenGeometry;
use crate::animate::opaquing::{PaintLayer, Region, layers};
use crate::cel::drawing::{
    Drawing, Nib, Outline, Paint, PaintExtent, Shape, ShapeGroup, ShapeKind, Stroke, picture_px_each, rasterise,
};

/// A gradient or a picture follows about this many of its shape's points.
const ANCHORS: usize = 16;
/// Fills whose sRGB codes differ by less than this count as the same colour, as two scans of one ink should.
const LIKE_CODES: u8 = 24;
/// A region's `dissolve_power` grows by this much times the share of its border that the other key lacks.
const DISSOLVE_GAIN: f32 = 10.0;
/// A region is new if the key before lacks this share of its border.
const NEW_REGION: f32 = 0.2;

/// The shape of a painted item.
#[derive(Clone, Debug)]
pub enum ItemGeometry {
    /// Outlines made of bound points, each with whether it is closed.
    Rings(Vec<(Ring, bool)>),
    /// Some of the points of one of the tween's lines, all on one stroke in each key.
    Stretch {
        line: usize,
        span: Range<u32>,
        closed: bool,
    },
    Region(Region),
}

/// One thing that is painted.
#[derive(Clone, Debug)]
pub struct PaintItem {
    pub figure: ItemGeometry,
    pub tool: ShapeKind,
    pub paint: Paint,
    pub opacity: f32,
    pub group: Option<usize>,
    pub is_cropped: bool,
    /// The points that a gradient follows, where they are on the key. See [`ItemGeometry::anchors`].
    pub anchors: Vec<Vec2>,
    /// The mean width on the key, if the item is a fill that is as thin as a line.
    pub line_width: Option<f32>,
    /// The exponent of its opacity as it dissolves. Above 1, it keeps colour from showing before its lines do.
    pub dissolve_power: f32,
    /// If the fill changes over at once instead of dissolving, the share of the way from its key for which it shows.
    pub lifetime: Option<f32>,
}

/// A group of shapes whose clip, if it has one, is given as outlines of bound points and an even-odd flag.
#[derive(Clone, Debug)]
pub struct BoundGroup {
    pub parent: Option<usize>,
    pub opacity: f32,
    pub clip: Option<(Vec<(Ring, bool)>, bool)>,
}

/// All the paint of one key, bound to a tween.
#[derive(Clone, Debug)]
pub struct KeyPaint {
    pub bindings: PaintBindings,
    /// The items, from back to front.
    pub items: Vec<PaintItem>,
    pub groups: Vec<BoundGroup>,
    /// Whether each of the key's strokes is drawn with ink.
    pub is_inked: Vec<bool>,
}

impl ItemGeometry {
    /// A few of the shape's points, for a gradient to follow.
    pub fn anchors(&self, posed: &PosedPaint, points: &[Vec2]) -> Vec<Vec2> {
        let all: Vec<_> = match self {
            Self::Rings(rings) => posed.rings(rings).flatten().collect(),
            Self::Stretch { span, .. } => points[span.start as usize..span.end as usize].iter().collect(),
            Self::Region(_) => Vec::new(),
        };
        all.iter().step_by(all.len().div_ceil(ANCHORS).max(1)).map(|&&point| point).collect()
    }
}

/// A cheap signature that tells one outline from most others, measured from its key's origin.
fn signature_of(curve: &kurbo::BezPath, origin: Point) -> (usize, [u64; 4]) {
    let [start, middle] = [0, curve.elements().len() / 2]
        .map(|index| curve.elements().get(index).and_then(|element| element.end_point()).unwrap_or_default() - origin);
    (curve.elements().len(), [start.x, start.y, middle.x, middle.y].map(f64::to_bits))
}

/// A fill's mean width (twice its area over its outline's length), if it is as thin as a pen's line.
fn line_width(shape: &Shape, page: kurbo::Rect) -> Option<f32> {
    // This is a share of the page's longer side.
    const THICKEST: f64 = 0.01;
    let ShapeKind::Fill { .. } = shape.tool else { return None };
    let curves = shape.outlines.iter().map(|outline| &outline.curve);
    let length: f64 = curves.clone().map(|curve| curve.perimeter(1e-3 * page.width())).sum();
    let width = 2.0 * curves.map(kurbo::Shape::area).sum::<f64>().abs() / length;
    (width < THICKEST * page.size().max_side() && length > 30.0 * width).then_some(width as f32)
}

fn lineage(group: &Option<Arc<ShapeGroup>>) -> impl Iterator<Item = &ShapeGroup> {
    std::iter::successors(group.as_deref(), |group| group.parent.as_deref())
}

struct KeyPaintBuilder<'a> {
    key: PaintedKey<'a>,
    shapes: &'a [Shape],
    bound_points: BindingsBuilder<'a>,
    /// The indices of each shape's strokes, by the shape's number.
    strokes: HashMap<u32, Vec<usize>>,
    /// The signatures of the other key's outlines. An outline that is in both keys and is not a stroke stays still.
    others: HashSet<(usize, [u64; 4])>,
    groups: Vec<BoundGroup>,
    known: HashMap<*const ShapeGroup, usize>,
    tolerance: f64,
}

impl KeyPaintBuilder<'_> {
    /// Binds `outlines`. One that is among `strokes` follows that stroke, and any other follows those nearest to it.
    fn rings(&mut self, outlines: &[Outline], strokes: &[usize]) -> Vec<(Ring, bool)> {
        let (all, origin) = (&self.key.drawing.strokes, self.key.origin);
        let own: HashMap<_, _> =
            strokes.iter().map(|&stroke| (signature_of(&all[stroke].curve, origin), stroke)).collect();
        let mut hosts = None;
        let ring = |outline: &Outline| {
            let mark = signature_of(&outline.curve, origin);
            if let Some(&stroke) = own.get(&mark).filter(|&&stroke| all[stroke].curve == outline.curve) {
                return self.bound_points.course(stroke);
            }
            let hosts = &*hosts.get_or_insert_with(|| self.bound_points.hosts(strokes.iter().copied()));
            self.bound_points.beside(
                outline,
                Some(hosts).filter(|_| !self.others.contains(&mark)),
                origin,
                self.tolerance,
            )
        };
        outlines.iter().map(ring).zip(outlines.iter().map(|outline| outline.closed)).collect()
    }

    /// The strokes of every shape in a group or, if there are none, in the nearest enclosing group that has some.
    fn strokes_in(&self, group: Option<&ShapeGroup>) -> Vec<usize> {
        let of = |group: &ShapeGroup| {
            let inside = self.shapes.iter().filter(|shape| lineage(&shape.group).any(|own| std::ptr::eq(own, group)));
            inside.filter_map(|shape| self.strokes.get(&shape.number)).flatten().copied().collect::<Vec<_>>()
        };
        let mut groups = std::iter::successors(group, |group| group.parent.as_deref());
        groups.find_map(|group| Some(of(group)).filter(|strokes| !strokes.is_empty())).unwrap_or_default()
    }

    fn group(&mut self, group: &Option<Arc<ShapeGroup>>) -> Option<usize> {
        let group = group.as_deref()?;
        if let Some(&index) = self.known.get(&std::ptr::from_ref(group)) {
            return Some(index);
        }
        let parent = self.group(&group.parent);
        let mut strokes = if group.clip.is_some() { self.strokes_in(Some(group)) } else { Vec::new() };
        strokes.extend(self.strokes.get(&Stroke::CLIP).into_iter().flatten());
        let clip = group.clip.as_ref().map(|(outlines, even_odd)| (self.rings(outlines, &strokes), *even_odd));
        self.known.insert(group, self.groups.len());
        self.groups.push(BoundGroup { parent, opacity: group.opacity, clip });
        Some(self.groups.len() - 1)
    }
}

/// For each of a key's strokes, the stretches of the tween's lines that lie along it. Each comes with whether its start
/// and its end are tips of the stroke.
fn stretches(tween: &TweenGeometry, key: usize, strokes: &[Stroke]) -> Vec<Vec<(ItemGeometry, [bool; 2])>> {
    let mut stretches = vec![Vec::new(); strokes.len()];
    let strokes_at = |point: u32| [0, 1].map(|key| tween.ways[key][point as usize].stroke);
    for (line, span) in tween.line_spans().enumerate().filter(|(_, span)| !span.is_empty()) {
        let mut start = span.start;
        for end in span.clone().skip(usize::from(span.len() > 1)) {
            if end + 1 < span.end && strokes_at(end + 1) == strokes_at(end) {
                continue;
            }
            let stroke = strokes_at(end)[key] as usize;
            if let Some(stretches) = stretches.get_mut(stroke) {
                let is_tip = |point: u32| {
                    !strokes[stroke].closed && !(1e-4..1.0 - 1e-4).contains(&tween.spots[key][point as usize].along)
                };
                let closed = end > start + 2
                    && (0..2).all(|key| tween.pose_at(key)[start as usize] == tween.pose_at(key)[end as usize]);
                stretches
                    .push((ItemGeometry::Stretch { line, span: start..end + 1, closed }, [start, end].map(is_tip)));
            }
            start = end;
        }
    }
    stretches
}

impl KeyPaint {
    pub fn new(tween: &TweenGeometry, key: usize, keys: [PaintedKey; 2], extent: PaintExtent, tolerance: f64) -> Self {
        let (own, other) = (keys[key], keys[1 - key]);
        let (shapes, mut strokes) = (own.drawing.shapes(), HashMap::<_, Vec<_>>::new());
        own.drawing
            .strokes
            .iter()
            .enumerate()
            .for_each(|(index, stroke)| strokes.entry(stroke.shape).or_default().push(index));
        let others = other.drawing.shapes.iter().flatten().flat_map(|shape| {
            let clips = lineage(&shape.group).flat_map(|group| &group.clip).flat_map(|(outlines, _)| outlines);
            shape.outlines.iter().chain(clips).map(|outline| signature_of(&outline.curve, other.origin))
        });
        let mut builder = KeyPaintBuilder {
            key: own,
            shapes: &shapes,
            bound_points: BindingsBuilder::new(tween, key, own.drawing),
            strokes,
            others: others.collect(),
            groups: Vec::new(),
            known: HashMap::new(),
            tolerance,
        };
        let is_inked: Vec<_> = own.drawing.strokes.iter().map(|stroke| stroke.style.ink.is_some()).collect();
        let mut stretches =
            if extent != PaintExtent::Fills { stretches(tween, key, &own.drawing.strokes) } else { Vec::new() };
        let cel_from_art = Affine2::from_translation(Vec2::new(-own.origin.x as f32, -own.origin.y as f32));
        let other_fills: HashSet<_> =
            other.drawing.strokes.iter().filter_map(|stroke| Some(stroke.style.fill?.srgb)).collect();
        let has_pictures =
            other.drawing.shapes.iter().flatten().any(|shape| matches!(shape.tool, ShapeKind::Picture { .. }));
        let mut items = Vec::new();
        let fresh = own.fresh.iter().filter(|region| builder.bound_points.region(region) > NEW_REGION);
        let regions: Vec<_> = own.regions.iter().chain(fresh).cloned().collect();
        for layer in layers(&shapes, &regions, extent) {
            let shape = &match layer {
                PaintLayer::Shape(shape) => Cow::Borrowed(shape),
                // The region covers a whole fill. Its border is partly the shapes in front, which move differently, so
                // the fill's own outline is used instead.
                PaintLayer::Region(Region { coverage: Some(coverage), above: Some(above), pigment, .. })
                    if coverage.is_whole() =>
                {
                    Cow::Owned(Shape { paint: Paint::flat(*pigment), opacity: 1.0, ..shapes[*above].clone() })
                }
                PaintLayer::Region(region) => {
                    let dissolve_power =
                        1.0 + (DISSOLVE_GAIN * builder.bound_points.region(region)).min(DISSOLVE_GAIN / 4.0);
                    let (figure, tool) = (ItemGeometry::Region(region.clone()), ShapeKind::Fill { even_odd: false });
                    let paint = Paint::flat(region.pigment);
                    items.push(PaintItem {
                        figure,
                        tool,
                        paint,
                        opacity: 1.0,
                        group: None,
                        is_cropped: region.is_cropped(own.drawing),
                        anchors: Vec::new(),
                        line_width: None,
                        dissolve_power,
                        lifetime: None,
                    });
                    continue;
                }
            };
            let last = if let ShapeKind::Picture { last, .. } = shape.tool { last } else { shape.number };
            let strokes = (shape.number..=last).filter_map(|number| builder.strokes.get(&number)).flatten();
            let (strokes, group) = (Vec::from_iter(strokes.copied()), builder.group(&shape.group));
            let (paint, &Shape { opacity, is_cropped, .. }) = (shape.paint.moved(cel_from_art), &**shape);
            let item = |figure, tool| PaintItem {
                figure,
                tool,
                paint: paint.clone(),
                opacity,
                group,
                is_cropped,
                anchors: Vec::new(),
                line_width: None,
                dissolve_power: 1.0,
                lifetime: None,
            };
            let inked: Vec<_> = strokes.iter().copied().filter(|&stroke| is_inked[stroke]).collect();
            // Ink may show inside a clip, or on the page, even where its centre line is outside.
            let is_whole = || {
                inked
                    .iter()
                    .map(|&stroke| &own.drawing.strokes[stroke].curve)
                    .eq(shape.outlines.iter().map(|outline| &outline.curve))
            };
            let is_clipped = lineage(&shape.group).any(|group| group.clip.is_some());
            let nib = match shape.tool {
                ShapeKind::Ink(nib) if !inked.is_empty() && (!is_clipped || is_whole()) => nib,
                tool => {
                    // A fill whose outline has no partner goes when that does. Otherwise, if the other key has a fill
                    // of a similar colour, that takes over half way. So does one picture from another.
                    let fill = strokes.first().and_then(|&stroke| own.drawing.strokes[stroke].style.fill);
                    let is_like = |srgb: &[u8; 3]| {
                        fill.is_some_and(|fill| (0..3).all(|part| fill.srgb[part].abs_diff(srgb[part]) < LIKE_CODES))
                    };
                    let has_successor = match tool {
                        ShapeKind::Picture { .. } => has_pictures,
                        _ => other_fills.iter().any(is_like),
                    };
                    let lifetime = builder.bound_points.lifetime(&strokes).or(has_successor.then_some(0.5));
                    let hosts = if strokes.is_empty() { builder.strokes_in(shape.group.as_deref()) } else { strokes };
                    let figure = ItemGeometry::Rings(builder.rings(&shape.outlines, &hosts));
                    items.push(PaintItem {
                        line_width: line_width(shape, own.drawing.page),
                        lifetime,
                        ..item(figure, tool)
                    });
                    continue;
                }
            };
            for (figure, is_tip) in inked.into_iter().flat_map(|stroke| std::mem::take(&mut stretches[stroke])) {
                // Round ends hide the cuts within a stroke.
                let caps = is_tip.map(|is_tip| if is_tip { nib.caps[0] } else { Cap::Round });
                items.push(item(figure, ShapeKind::Ink(Nib { caps, ..nib })));
            }
        }
        rasterise(items.iter_mut().map(|item| &mut item.paint), picture_px_each(&*shapes, tolerance));
        let bindings = builder.bound_points.finish();
        let posed = bindings.pose(tween.pose_at(key));
        for item in items.iter_mut().filter(|item| !matches!(item.paint, Paint::Flat(_))) {
            item.anchors = item.figure.anchors(&posed, tween.pose_at(key));
        }
        Self { bindings, items, groups: builder.groups, is_inked }
    }
}

/// One key's drawing, and the regions to colour in it.
#[derive(Clone, Copy)]
pub struct PaintedKey<'a> {
    pub drawing: &'a Drawing,
    pub origin: Point,
    pub regions: &'a [Region],
    /// The regions that this key's own seeds add. Those whose lines are new are coloured as the lines appear.
    pub fresh: &'a [Region],
}
