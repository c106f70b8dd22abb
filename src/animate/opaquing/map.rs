//! The faces into which a drawing's lines cut the page. Points are measured from the page's corner.
//!
//! Lines that all cross each other make faces by the square of their number, and few of those faces are ever painted. So
//! `crowding` leaves out the lines that are buried in a mass of others, and only a window round the points that are
//! asked about is cut. The window grows until it holds their faces.

use glam::Vec2;

use super::face::Face;
use super::flat_fills::FlatFills;
use super::gaps::{self, Bridge, FlatStroke};
use super::slice::slice;
use super::{FLATNESS, crowding};
use crate::animate::groups::Groups;
use crate::animate::spatial::{Boxes, Segment};
use crate::cel::drawing::{Drawing, Polyline, Stroke, bounds};

/// The spacing of the tests for whether a fill hides a line, as a share of the page's longer side.
const HIDING_STEP: f64 = 4e-3;
/// A face must be this many gaps clear of the window's edge, so that the nooks beside it are in the window too.
const CLEAR_GAPS: f64 = 4.0;

/// The faces of a drawing, and the bridges that close their gaps.
pub struct FaceMap {
    pub faces: Vec<Face>,
    bridges: Vec<Bridge>,
    /// The indices of the bridges that border the outside.
    outer_bridges: Vec<usize>,
    boxes: Boxes,
}

/// The strokes of a drawing, each with the segments of it that no fill hides.
fn flatten(drawing: &Drawing, flat_fills: &FlatFills, flatness: f64) -> Vec<FlatStroke> {
    let inked = |(index, stroke): (usize, &Stroke)| {
        let mut points = Vec::new();
        stroke.flatten_into(drawing.page.origin(), flatness, &mut points);
        let (line, mut shown) = (Polyline::new(points), Vec::new());
        let (fill_cover, style) = (flat_fills.over(stroke.shape, line.points()), stroke.style);
        let is_line = style.ink.is_some() || !flat_fills.is_paper(stroke.shape);
        for (point, ends) in line.points().windows(2).enumerate().filter(|_| is_line) {
            let tag = (index, [point, point + 1].map(|at| line.fraction_at(at)));
            let whole = Segment { ends: [0, 1].map(|end| ends[end].as_dvec2()), tag };
            let parts = fill_cover.shown(whole.ends, flatness * HIDING_STEP / FLATNESS, 3.0 * flatness);
            shown.extend(parts.into_iter().map(|shares| whole.part(shares)));
        }
        FlatStroke { line, closed: stroke.closed, width: style.pen().width.into(), shown }
    };
    drawing.strokes.iter().enumerate().map(inked).collect()
}

/// The outer outline of each area that some lines enclose, once gaps up to `gap` wide have been closed.
pub fn enclosed(lines: &[Vec<Vec2>], gap: f64) -> Vec<Vec<Vec2>> {
    let flat = |(index, points): (usize, &Vec<Vec2>)| {
        let line = Polyline::new(points.clone());
        let segment = |point: usize| {
            let ends = [point, point + 1];
            Segment {
                ends: ends.map(|end| points[end].as_dvec2()),
                tag: (index, ends.map(|end| line.fraction_at(end))),
            }
        };
        let shown = (0..points.len() - 1).map(segment).collect();
        FlatStroke { line, closed: points.len() > 3 && points.first() == points.last(), width: 0.0, shown }
    };
    let strokes = Vec::from_iter(lines.iter().enumerate().map(flat));
    let ([low, high], bridges) = (gaps::extent(&strokes), gaps::bridges(&strokes, gap));
    let (faces, _) = slice(&strokes, &bridges, [low - gap as f32, high + gap as f32]);
    faces.into_iter().filter_map(|face| face.polygons.into_iter().next()).collect()
}

impl FaceMap {
    /// Cuts a drawing into faces, closing gaps up to `gap` wide. A nook is merged with its neighbour unless one of the
    /// points in `meant` is inside it. The map has the faces at `meant` and at `asked`, and may lack others, unless the
    /// drawing has fills.
    pub fn new(drawing: &Drawing, flat_fills: &FlatFills, gap: f64, meant: &[Vec2], asked: &[Vec2]) -> Self {
        let side = drawing.page.size().max_side();
        let (mut strokes, gap) = (flatten(drawing, flat_fills, FLATNESS * side), gap + 2.0 * FLATNESS * side);
        let walls = crowding::remove_buried(&mut strokes, side, meant);
        let bridges = [gaps::bridges(&strokes, gap), walls].concat();

        let ([low, high], [least, most]) = (bounds(meant.iter().chain(asked)), gaps::extent(&strokes));
        let clear = (CLEAR_GAPS * gap).max(0.01 * side) as f32;
        let margins = std::iter::successors(Some(1.5 * clear), |margin| Some(1.6 * margin));
        // A window is worth trying while it has under half of the drawing's area.
        let is_small =
            |[low, high]: &[Vec2; 2]| 2.0 * (*high - *low).element_product() < (most - least).element_product();
        let windows = margins.map(|margin| [low - margin, high + margin]).take_while(is_small);
        let enough = windows.filter(|_| !flat_fills.has_fills()).find_map(|window @ [low, high]| {
            let holds_all = |map: &Self| {
                let is_clear = |face: usize| {
                    let [least, most] = map.faces[face].bounds;
                    (least - low).min(high - most).min_element() > clear
                };
                meant.iter().chain(asked).all(|&point| map.face_at(point).is_some_and(is_clear))
            };
            let map = Some(Self::cut(&strokes, bridges.clone(), window)).filter(holds_all)?;
            Some(map.without_nooks(&strokes, meant, window)).filter(holds_all)
        });
        let whole = [least - clear, most + clear];
        enough.unwrap_or_else(|| Self::cut(&strokes, bridges, whole).without_nooks(&strokes, meant, whole))
    }

    fn cut(strokes: &[FlatStroke], bridges: Vec<Bridge>, window: [Vec2; 2]) -> Self {
        let (faces, outer_bridges) = slice(strokes, &bridges, window);
        Self { boxes: Boxes::new(faces.iter().map(|face| face.bounds)), faces, bridges, outer_bridges }
    }

    /// The same map, cut again without the bridges that only cut off nooks.
    fn without_nooks(self, strokes: &[FlatStroke], meant: &[Vec2], window: [Vec2; 2]) -> Self {
        let needless = needless(&self, meant);
        if !needless.contains(&true) {
            return self;
        }
        let kept =
            self.bridges.into_iter().zip(needless).filter(|(_, needless)| !needless).map(|(kept, _)| kept).collect();
        drop((self.faces, self.boxes));
        Self::cut(strokes, kept, window)
    }

    /// The bridges that border a face.
    pub fn bridges(&self, face: usize) -> impl Iterator<Item = Bridge> {
        self.faces[face].bridges.iter().map(|&bridge| self.bridges[bridge])
    }

    pub fn face_at(&self, point: Vec2) -> Option<usize> {
        self.boxes.meeting([point; 2]).filter(|&face| self.faces[face].contains(point)).min()
    }
}

/// For each bridge, whether it only cuts off a nook, and so can be removed. Each nook joins one neighbour, through its
/// widest opening.
fn needless(map: &FaceMap, meant: &[Vec2]) -> Vec<bool> {
    let FaceMap { faces, bridges, outer_bridges, .. } = map;
    let (outside, mut beside) = (faces.len(), vec![Vec::new(); bridges.len()]);
    for (face, own) in faces.iter().map(|face| &face.bridges[..]).chain([&outer_bridges[..]]).enumerate() {
        own.iter().for_each(|&bridge| beside[bridge].push(face));
    }
    let mut is_nook: Vec<_> = faces.iter().map(|face| face.is_nook(bridges)).chain([false]).collect();
    meant.iter().filter_map(|&point| map.face_at(point)).for_each(|face| is_nook[face] = false);
    let mut groups = Groups::new(outside + 1);
    let mut order: Vec<_> = (0..bridges.len()).collect();
    order.sort_by(|&a, &b| bridges[b].length().total_cmp(&bridges[a].length()));
    // A nook joins an enclosed face in preference to the outside.
    order.sort_by_key(|&bridge| beside[bridge].contains(&outside));
    let mut needless = vec![false; bridges.len()];
    // A bridge that is wholly under ink is always kept, since it only makes sure that two lines meet.
    for bridge in order.into_iter().filter(|&bridge| bridges[bridge].open > 0.0) {
        let mut roots: Vec<_> = beside[bridge].iter().map(|&face| groups.find(face)).collect();
        roots.sort_by_key(|&root| (is_nook[root], root));
        roots.dedup();
        needless[bridge] = roots.iter().skip(1).all(|&root| is_nook[root]);
        for &root in roots.iter().filter(|_| needless[bridge]) {
            groups.merge(root, roots[0]);
            is_nook[root] = is_nook[roots[0]];
        }
    }
    needless
}
