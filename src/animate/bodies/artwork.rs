//! Carries a drawing's lines and paint along with its body.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::launch::{PreparedBody, spans_page};
use super::pieces::{indexed, spaced};
use super::smoke::SmokeFlow;
use super::world::BodyMotion;
use super::{BodyKind, within_reach};
use crate::animate::effects::{CelStrands, Strand, subdivide};
use crate::cel::drawing::{Cel, Line, Mark, MarkRole, Nib, bounds};

/// The number of nodes that carry each point of a mesh.
const CARRIERS: usize = 5;
/// No more points than this are added to a drawing so that it bends smoothly.
const MAX_ADDED_POINTS: f32 = 30_000.0;
/// Smoke's lines are divided until their points are this close, or they have been halved [`MAX_HALVINGS`] times.
const SMOKE_STEP: f32 = 0.025;
const MAX_HALVINGS: u32 = 4;
/// A liquid that is drawn with no fill is filled with its ink, at this opacity.
const WASH: f32 = 0.35;

/// What carries a line or an outline. The indices are those of the body's motions.
enum StrandBinding {
    /// It is the paper, and stays where it is.
    Still,
    Whole(usize),
    /// The nodes that carry each of its points, with their weights.
    Points(Vec<[(usize, f32); CARRIERS]>),
}

/// A cel that has been bound to its body.
pub struct Artwork {
    cel: Arc<Cel>,
    /// Its lines and outlines where they are let go, in the world.
    strands: CelStrands,
    bindings: Vec<StrandBinding>,
    world_from_rest: Affine2,
    page: [Vec2; 2],
}

/// Weights that fall smoothly to nothing at the first node that is left out, and are 1 at a node itself.
fn carriers(nodes: &RTree<GeomWithData<[f32; 2], usize>>, at: Vec2) -> [(usize, f32); CARRIERS] {
    let near = Vec::from_iter(
        nodes
            .nearest_neighbor_iter(at.into())
            .take(CARRIERS + 1)
            .map(|node| (node.data, at.distance((*node.geom()).into()))),
    );
    let reach = near.get(CARRIERS).map_or(f32::MAX, |last| last.1 * 1.001);
    let weight = |apart: f32| ((1.0 - apart / reach) / apart.max(1e-4)).powi(2);
    let total: f32 = near.iter().take(CARRIERS).map(|&(_, apart)| weight(apart)).sum();
    std::array::from_fn(|index| {
        near.get(index).map_or((near[0].0, 0.0), |&(node, apart)| (node, weight(apart) / total))
    })
}

/// Appends the points of a segment as the flow carries it, after its first.
fn blow(flow: &SmokeFlow, [from, to]: [(Vec2, Vec2); 2], halvings: u32, points: &mut Vec<Vec2>) {
    if halvings == 0 || from.1.distance(to.1) < SMOKE_STEP {
        return points.push(to.1);
    }
    let middle = (from.0.midpoint(to.0), flow.carry(from.0.midpoint(to.0)));
    blow(flow, [from, middle], halvings - 1, points);
    blow(flow, [middle, to], halvings - 1, points);
}

impl Artwork {
    /// Binds the cel that the body had as it was let go. Its ink must be editable, so that it keeps its width.
    pub fn new(cel: Arc<Cel>, body: &PreparedBody) -> Self {
        let (mut strands, placement) = (CelStrands::of(&cel), &body.launch.placement);
        let segments = indexed(
            body.pieces.iter().zip(0..).flat_map(|(piece, own)| piece.lines.iter().map(move |line| (line, own))),
        );
        let mut numbers = 0..;
        let tree = |rest: &[Vec2]| {
            RTree::bulk_load(
                rest.iter().zip(&mut numbers).map(|(&at, node)| GeomWithData::new(at.into(), node)).collect(),
            )
        };
        let trees = Vec::from_iter(body.meshes.iter().map(|mesh| &mesh.lattice.rest[..]).map(tree));
        let page = body.launch.page_in_world();
        strands.iter_mut().flat_map(|strand| &mut strand.points).for_each(|at| *at = placement.in_world(*at));
        // A liquid is drawn afresh, so only its paper is kept.
        strands.retain(|strand| body.material.kind != BodyKind::Liquid || spans_page(&strand.points, page));
        let finest = strands.iter().map(|strand| strand.length()).sum::<f32>() / MAX_ADDED_POINTS;
        let bind = |strand: &mut Strand| {
            if spans_page(&strand.points, page) {
                return StrandBinding::Still;
            }
            if body.material.kind == BodyKind::Smoke {
                subdivide(std::slice::from_mut(strand), SMOKE_STEP.max(finest));
                return StrandBinding::Whole(0);
            }
            // A side may be shared with a neighbour, so the piece is the one that is beside the most of the strand.
            let mut beside = Vec::<usize>::new();
            for at in spaced(&strand.points, (strand.length() / 12.0).max(1e-3)).iter().map(|at| at.as_dvec2()) {
                let apart = segments.nearest(at).map_or(0.0, |nearest| nearest.nearest(at).distance(at));
                let mut near = Vec::from_iter(segments.within(at, apart + 0.005).map(|segment| segment.tag));
                near.sort_unstable();
                near.dedup();
                beside.extend(near);
            }
            beside.sort_unstable();
            match beside.chunk_by(usize::eq).max_by_key(|votes| votes.len()) {
                Some(&[piece, ..]) if let Some(tree) = trees.get(piece) => {
                    subdivide(std::slice::from_mut(strand), (body.meshes[piece].lattice.spacing / 4.0).max(finest));
                    StrandBinding::Points(strand.points.iter().map(|&at| carriers(tree, at)).collect())
                }
                Some(&[piece, ..]) => StrandBinding::Whole(piece),
                _ => StrandBinding::Still,
            }
        };
        let bindings = strands.iter_mut().map(bind).collect();
        Self { cel, strands, bindings, world_from_rest: placement.world_from_cel, page: body.launch.page }
    }

    pub fn point_count(&self) -> usize {
        self.strands.iter().map(|strand| strand.points.len()).sum()
    }

    /// The cel after the body's `motion`. Its ink is given its width within `tolerance`, unless it `stays_editable`.
    pub fn moved(&self, motion: &BodyMotion, cel_from_world: Affine2, tolerance: f64, stays_editable: bool) -> Cel {
        let in_cel = |at: Vec2| cel_from_world.transform_point2(within_reach(at));
        let mut strands = self.strands.clone();
        for (strand, binding) in strands.iter_mut().zip(&self.bindings) {
            let whole = match (binding, motion) {
                (StrandBinding::Whole(piece), BodyMotion::Carried(motions)) => {
                    strand.points.iter_mut().for_each(|at| *at = motions[*piece].transform_point2(*at));
                    strand.is_rigid = true;
                    motions[*piece]
                }
                (StrandBinding::Points(carriers), BodyMotion::Carried(motions)) => {
                    for (at, own) in strand.points.iter_mut().zip(carriers) {
                        *at = own.iter().map(|&(node, weight)| motions[node].transform_point2(*at) * weight).sum();
                    }
                    let share =
                        |own: &[(usize, f32); CARRIERS]| glam::Mat3::from(motions[own[0].0]) / carriers.len() as f32;
                    Affine2::from_mat3(carriers.iter().map(share).sum())
                }
                (StrandBinding::Whole(_), BodyMotion::Blown(flow)) => {
                    let (ends, [low, high]) =
                        (Vec::from_iter(strand.points.iter().map(|&at| (at, flow.carry(at)))), bounds(&strand.points));
                    (strand.points, strand.strength) = (vec![ends[0].1], flow.strength);
                    ends.windows(2).for_each(|ends| blow(flow, [ends[0], ends[1]], MAX_HALVINGS, &mut strand.points));
                    let [least, most] = bounds(&strand.points);
                    Affine2::from_translation(least.midpoint(most) - low.midpoint(high))
                }
                _ => Affine2::IDENTITY,
            };
            strand.points.iter_mut().for_each(|at| *at = in_cel(*at));
            strand.paint_motion = Some(cel_from_world * whole * self.world_from_rest)
                .filter(|own| own.is_finite() && own.matrix2.determinant().is_normal());
        }
        strands.retain(|strand| strand.strength > 0.0);
        let mut cel = strands.cel(&self.cel, tolerance, stays_editable);
        if let BodyMotion::Poured(outlines) = motion {
            let outlines = Vec::from_iter(outlines.iter().map(|outline| outline.iter().copied().map(in_cel).collect()));
            self.pour(&mut cel, &outlines, cel_from_world * self.world_from_rest, tolerance);
        }
        cel
    }

    /// Adds a liquid's outlines to `cel`, in the pen, the fill and the ink of the largest shapes that it was drawn with.
    fn pour(&self, cel: &mut Cel, outlines: &[Vec<Vec2>], paint_motion: Affine2, tolerance: f64) {
        let size = |points: &[Vec2]| {
            let [low, high] = bounds(points);
            if spans_page(points, self.page) { 0 } else { low.distance(high).to_bits() }
        };
        let largest = self.cel.lines.iter().max_by_key(|line| size(self.cel.points_of(line)));
        for (outline, line) in outlines.iter().zip(largest.into_iter().cycle()) {
            let start = cel.points.len() as u32;
            cel.points.extend(outline.iter().chain(outline.first()));
            cel.lines.push(Line { start, end: cel.points.len() as u32, pen: line.pen, dwell: [0.0; 2] });
        }
        let paints = self.cel.vector_paint.as_deref().zip(cel.vector_paint.as_mut().map(Arc::make_mut));
        let Some((old, paint)) = paints.filter(|_| !outlines.is_empty()) else { return };
        let largest = |is_ink: bool| {
            let marks = old.marks.iter().rev().filter(|mark| (mark.role == MarkRole::Ink) == is_ink);
            let sized = marks
                .filter_map(|mark| Some((old.polygons(&mark.area).map(size).max().filter(|&size| size > 0)?, mark)));
            let (_, mark) = sized.max_by_key(|(size, _)| *size)?;
            Some(Mark { paint: mark.paint.moved(paint_motion), group: None, is_cropped: false, ..mark.clone() })
        };
        let (ink, wash) = (largest(true), |ink: Mark| Mark { opacity: ink.opacity * WASH, ..ink });
        if let Some(fill) = largest(false).or(ink.clone().map(wash)) {
            let area = paint.area(outlines, false);
            paint.marks.push(Mark { area, role: MarkRole::Fill, ..fill });
        }
        if let Some((line, ink)) = ink.and_then(|ink| Some((old.centre_line(ink.area.polygons.start)?, ink))) {
            let area =
                paint.inked(outlines.iter().map(|outline| (outline, true)), Nib::round(line.nib.width), tolerance);
            paint.marks.push(Mark { area, ..ink });
        }
    }
}
