//! The faces into which a drawing's lines cut the page. Points are measured from the page's corner.

use glam::{DVec2, Vec2};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::slice::FloatSlice;

use super::border::{Border, BorderEdge};
use super::flat_fills::FlatFills;
use super::gaps::{self, Bridge, FlatStroke};
use super::{FLATNESS, Segment, Segments};
use crate::animate::groups::Groups;
use crate::cel::drawing::{Drawing, Polyline, Stroke, bounds, overlap, signed_area};

/// The spacing of the tests for whether a fill hides a line, as a share of the page's longer side.
const HIDING_STEP: f64 = 4e-3;
/// The distance within which points coincide, as a share of the drawing's size. It is far below the flatness, and far
/// above the grid that `i_overlay` rounds to.
const EPSILON: f64 = 1e-6;

/// An area that lines and bridges enclose.
pub struct Face {
    pub polygons: Vec<Vec<Vec2>>,
    pub borders: Vec<Border>,
    pub bounds: [Vec2; 2],
    /// The indices of the bridges along its borders.
    bridges: Vec<usize>,
}

/// All the faces of a drawing, and the bridges that close their gaps.
pub struct FaceMap {
    pub faces: Vec<Face>,
    bridges: Vec<Bridge>,
}

/// What a piece of line belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Stroke(gaps::StrokePlace),
    Bridge(usize),
}

fn sides(polygons: &[Vec<Vec2>]) -> impl Iterator<Item = (Vec2, Vec2)> {
    polygons.iter().flat_map(|polygon| polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1)))
}

/// Where the polygons cross the row at `y`, each with 1 if it goes down and -1 if up.
fn crossings(polygons: &[Vec<Vec2>], y: f32) -> impl Iterator<Item = (f32, i32)> {
    let crossing = sides(polygons).filter(move |(a, b)| (a.y <= y) != (b.y <= y));
    crossing.map(move |(a, b)| (a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y), if a.y < b.y { 1 } else { -1 }))
}

pub fn winding(polygons: &[Vec<Vec2>], point: Vec2) -> i32 {
    crossings(polygons, point.y).filter(|&(x, _)| x < point.x).map(|(_, way)| way).sum()
}

pub fn is_inside(polygons: &[Vec<Vec2>], point: Vec2) -> bool {
    winding(polygons, point) % 2 != 0
}

/// Points spread over the inside of some polygons, each with about the area that it stands for.
pub fn samples(polygons: &[Vec<Vec2>]) -> Vec<(Vec2, f32)> {
    // The number is odd, so that one row runs through the middle.
    const ROWS: u8 = 15;
    let ([low, high], mut samples) = (bounds(polygons.iter().flatten()), Vec::new());
    let height = (high.y - low.y) / f32::from(ROWS);
    for y in (0..ROWS).map(|row| low.y + (f32::from(row) + 0.5) * height) {
        let mut xs: Vec<_> = crossings(polygons, y).map(|(x, _)| x).collect();
        xs.sort_by(f32::total_cmp);
        for &[from, to] in xs.as_chunks().0 {
            // The middle sample counts for a little more, so that `deepest` picks it.
            let parts = [(0.1, 0.19), (0.3, 0.2), (0.5, 0.22), (0.7, 0.2), (0.9, 0.19)];
            samples
                .extend(parts.map(|(at, share)| (Vec2::new(from + (to - from) * at, y), (to - from) * height * share)));
        }
    }
    samples
}

impl Face {
    fn contains(&self, point: Vec2) -> bool {
        overlap(self.bounds, [point; 2]) && is_inside(&self.polygons, point)
    }

    pub fn area(&self) -> f32 {
        self.polygons.iter().map(|polygon| signed_area(polygon)).sum::<f32>().abs()
    }

    /// Whether the face is a nook: a small area with a wide opening, which only bridges cut off from its neighbour.
    fn is_nook(&self, bridges: &[Bridge]) -> bool {
        // The share of its border that a true face may have open.
        const MAX_OPEN: f64 = 0.1;
        let own = self.bridges.iter().map(|&bridge| bridges[bridge]);
        let (open, widest) = own
            .fold((0.0, 0.0_f64), |(open, widest), way| (open + way.open, widest.max(way.length() + way.open / 4.0)));
        let length: f32 = sides(&self.polygons).map(|(a, b)| a.distance(b)).sum();
        open > MAX_OPEN * f64::from(length) || f64::from(2.0 * self.area() / length) < widest
    }
}

impl FaceMap {
    /// Cuts a drawing into faces, closing gaps up to `gap` wide. A nook is merged with its neighbour unless one of the
    /// points in `meant` is inside it.
    pub fn new(drawing: &Drawing, flat_fills: &FlatFills, gap: f64, meant: &[Vec2]) -> Self {
        let flatness = FLATNESS * drawing.page.size().max_side();
        let inked = |(index, stroke): (usize, &Stroke)| {
            let mut points = Vec::new();
            stroke.flatten_into(drawing.page.origin(), flatness, &mut points);
            let (line, mut shown) = (Polyline::new(points), Vec::new());
            let (fill_cover, style) = (flat_fills.over(stroke.shape, line.points()), stroke.style);
            let is_line = style.ink.is_some() || !flat_fills.is_paper(stroke.shape);
            for (point, ends) in line.points().windows(2).enumerate().filter(|_| is_line) {
                let (whole, [start, end]) = (
                    Segment { ends: [0, 1].map(|end| ends[end].as_dvec2()), tag: () },
                    [point, point + 1].map(|at| line.fraction_at(at)),
                );
                shown.extend(
                    fill_cover.shown(whole.ends, flatness * HIDING_STEP / FLATNESS, 3.0 * flatness).into_iter().map(
                        |shares| Segment {
                            ends: shares.map(|share| whole.at(share)),
                            tag: (index, shares.map(|share| start + (end - start) * share)),
                        },
                    ),
                );
            }
            FlatStroke { line, closed: stroke.closed, width: style.pen().width.into(), shown }
        };
        let (strokes, gap): (Vec<_>, _) =
            (drawing.strokes.iter().enumerate().map(inked).collect(), gap + 2.0 * flatness);
        let mut bridges = gaps::bridges(&strokes, gap);
        let (mut faces, outer_bridges) = slice(&strokes, &bridges);
        let needless = needless(&faces, &outer_bridges, &bridges, meant);
        if needless.contains(&true) {
            bridges =
                bridges.into_iter().zip(needless).filter(|(_, needless)| !needless).map(|(kept, _)| kept).collect();
            faces = slice(&strokes, &bridges).0;
        }
        Self { faces, bridges }
    }

    /// The bridges that border a face.
    pub fn bridges(&self, face: usize) -> impl Iterator<Item = Bridge> {
        self.faces[face].bridges.iter().map(|&bridge| self.bridges[bridge])
    }

    pub fn face_at(&self, point: Vec2) -> Option<usize> {
        self.faces.iter().position(|face| face.contains(point))
    }
}

/// For each bridge, whether it only cuts off a nook, and so can be removed. Each nook joins one neighbour, through its
/// widest opening. `outer_bridges` lists the bridges that border the outside.
fn needless(faces: &[Face], outer_bridges: &[usize], bridges: &[Bridge], meant: &[Vec2]) -> Vec<bool> {
    let (outside, mut beside) = (faces.len(), vec![Vec::new(); bridges.len()]);
    for (face, own) in faces.iter().map(|face| &face.bridges[..]).chain([outer_bridges]).enumerate() {
        own.iter().for_each(|&bridge| beside[bridge].push(face));
    }
    let is_nook = |face: &Face| face.is_nook(bridges) && !meant.iter().any(|&point| face.contains(point));
    let mut is_nook: Vec<_> = faces.iter().map(is_nook).chain([false]).collect();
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

/// Cuts the page along the strokes and bridges. Returns the faces, and the bridges that border the outside.
fn slice(strokes: &[FlatStroke], bridges: &[Bridge]) -> (Vec<Face>, Vec<usize>) {
    let [low, high] = bounds(strokes.iter().flat_map(|inked| inked.line.points())).map(|corner| corner.as_dvec2());
    let size = (high - low).max_element();
    if !(size > 0.0 && size.is_finite()) {
        return Default::default();
    }
    let hair = EPSILON * size;
    let mut segments: Vec<_> =
        gaps::segments(strokes).map(|Segment { ends, tag }| Segment { ends, tag: Owner::Stroke(tag) }).collect();
    for (index, &Bridge { from, to, .. }) in bridges.iter().enumerate() {
        // A small cross at each end makes sure that it meets its line, however that is rounded.
        let crosses = [from, to].into_iter().flat_map(|end| {
            [DVec2::new(hair, 0.0), DVec2::new(0.0, hair), DVec2::new(-hair, 0.0), DVec2::new(0.0, -hair)]
                .map(|arm| [end, end + arm])
        });
        segments.extend(crosses.chain([[from, to]]).map(|ends| Segment { ends, tag: Owner::Bridge(index) }));
    }
    let (low, high) = (low - 0.1 * size, high + 0.1 * size);
    let page = vec![[low.x, low.y], [high.x, low.y], [high.x, high.y], [low.x, high.y]];
    let cuts: Vec<_> = segments.iter().map(|segment| segment.ends.map(<[f64; 2]>::from).to_vec()).collect();
    let pieces = page.slice_by(&cuts, FillRule::NonZero);
    let lines = Segments::new(segments);
    let mut outer_bridges = Vec::new();
    let face = |piece: Vec<Vec<[f64; 2]>>| {
        let polygons: Vec<Vec<_>> =
            piece.iter().map(|polygon| polygon.iter().map(|&at| DVec2::from(at).as_vec2()).collect()).collect();
        let [least, most] = bounds(polygons.first()?);
        let is_outside = f64::from(least.x) < low.x + 0.05 * size;
        if f64::from((most - least).max_element()) < 8.0 * hair {
            return None;
        }
        let mut bridges = Vec::new();
        let borders = piece
            .iter()
            .skip(is_outside.into())
            .filter_map(|polygon| follow(polygon, strokes, &lines, hair, &mut bridges))
            .collect();
        bridges.sort_unstable();
        bridges.dedup();
        if is_outside {
            outer_bridges.append(&mut bridges);
            return None;
        }
        Some(Face { polygons, borders, bounds: [least, most], bridges })
    };
    (pieces.into_iter().filter_map(face).collect(), outer_bridges)
}

/// Finds the strokes that a polygon runs along, and adds the bridges to `bridges`.
fn follow(
    polygon: &[[f64; 2]],
    strokes: &[FlatStroke],
    lines: &Segments<Owner>,
    hair: f64,
    bridges: &mut Vec<usize>,
) -> Option<Border> {
    let mut edges: Vec<(BorderEdge, [DVec2; 2])> = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (mut at, to) = (DVec2::from(from), DVec2::from(to));
        let heading = (to - at).normalize_or_zero();
        // One side of the polygon may run along several segments.
        while (to - at).dot(heading) > 3.0 * hair {
            let (probe, last) = (at + heading * 2.0 * hair, edges.last().map(|(edge, _)| edge.stroke));
            let choice = |segment: &Segment<Owner>| match segment.tag {
                Owner::Stroke((stroke, _)) => (0, Some(stroke) != last, stroke),
                Owner::Bridge(bridge) => (1, true, bridge),
            };
            let reach = |segment: &Segment<Owner>| {
                segment.ends.map(|end| (end - at).dot(heading)).into_iter().fold(0.0, f64::max)
            };
            // At a shallow crossing both lines pass the probe, and only one of them goes the same way.
            let runs_along = |segment: &Segment<Owner>| {
                let far = at + heading * reach(segment).min(at.distance(to));
                segment.nearest(far).distance(far) < hair
            };
            let near = lines.within(probe, hair / 2.0).filter(runs_along).min_by_key(choice);
            let segment = near.or_else(|| lines.nearest(probe))?;
            let next = at + heading * reach(&segment).min(at.distance(to)).max(2.0 * hair);
            match segment.tag {
                Owner::Bridge(bridge) => bridges.push(bridge),
                Owner::Stroke((stroke, [start, end])) => {
                    let FlatStroke { line, closed, .. } = &strokes[stroke];
                    let span = [at, next].map(|at| start + (end - start) * segment.share(at));
                    let seam = |before: &BorderEdge| if *closed { (before.span[1] - span[0]).round() } else { 0.0 };
                    let carries_on = |before: &BorderEdge| {
                        before.stroke == stroke
                            && (before.span[1] - span[0] - seam(before)).abs() * line.length() < 16.0 * hair
                            && (before.span[1] - before.span[0]) * (span[1] - span[0]) >= 0.0
                    };
                    match edges.last_mut().filter(|(before, _)| carries_on(before)) {
                        Some((before, ends)) => (before.span[1], ends[1]) = (span[1] + seam(before), next),
                        None => edges.push((BorderEdge { stroke, span, gap: 0.0 }, [at, next])),
                    }
                }
            }
            at = next;
        }
    }
    let start = |index: usize| edges[index % edges.len()].1[0];
    let gapped = edges
        .iter()
        .enumerate()
        .map(|(index, (edge, ends))| BorderEdge { gap: ends[1].distance(start(index + 1)) as f32, ..*edge });
    (!edges.is_empty()).then(|| Border(gapped.collect()))
}
