//! Bends a cel with a figure's bones (skinning).
//!
//! Bones are blended as dual quaternions (Kavan and others, 2007), which turn a point about the joint. Blending the
//! places that each bone would take the point to would cut the corner, and pinch an elbow.

use glam::{Affine2, DQuat, DVec3, Quat, Vec2, Vec4, Vec4Swizzles};

use super::Weights;
use super::weights::BoneWeights;
use crate::cel::drawing::{Cel, Line, Paint, VectorPaint};

/// A cel that is subdivided finely enough to bend, with the bone weights of each of its points.
#[derive(Debug)]
pub struct SkinnedCel {
    /// The serial number of the cel that it was made from.
    pub serial: u64,
    lines: Vec<Line>,
    points: Vec<(Vec2, BoneWeights)>,
    /// The subdivided paint, the bone weights of its points, and the bone weights at the middle of each mark.
    vector_paint: Option<(VectorPaint, Vec<BoneWeights>, Vec<BoneWeights>)>,
}

/// A rigid motion as a dual quaternion: the rotation, and then the dual part.
#[derive(Clone, Copy)]
struct DualQuat(Vec4, Vec4);

/// Appends a line's points to `bound` with their weights, adding points wherever the weights change along it.
fn bind(line: &[Vec2], weights: &Weights, bound: &mut Vec<(Vec2, BoneWeights)>) {
    const MAX_PIECES: f32 = 400.0;
    bound.extend(line.first().map(|&first| (first, weights.at(first))));
    for ends in line.windows(2) {
        let pieces = (ends[0].distance(ends[1]) / weights.cell()).round().clamp(1.0, MAX_PIECES);
        let (mut kept, mut skipped) = (bound[bound.len() - 1].1, None);
        for piece in 1..=pieces as u32 {
            let is_last = piece == pieces as u32;
            let point = if is_last { ends[1] } else { ends[0].lerp(ends[1], piece as f32 / pieces) };
            let pulls = weights.at(point);
            if pulls != kept {
                bound.extend(skipped.take());
            } else if !is_last {
                skipped = Some((point, pulls));
                continue;
            }
            bound.push((point, pulls));
            kept = pulls;
        }
    }
}

fn blend(dual_quats: &[DualQuat], pulls: &BoneWeights) -> DualQuat {
    let add = |sum: DualQuat, &(bone, weight): &(u16, f32)| {
        let own = dual_quats[usize::from(bone)];
        DualQuat(sum.0 + own.0 * weight, sum.1 + own.1 * weight)
    };
    pulls.iter().fold(DualQuat(Vec4::ZERO, Vec4::ZERO), add)
}

impl DualQuat {
    /// Moves a point of the cel, and drops the z that results. The dual quaternion need not be of unit length.
    fn carry(self, point: Vec2) -> Vec2 {
        let (Self(turn, dual), point) = (self, glam::Vec3A::from(point.extend(0.0)));
        let (axis, slide) = (glam::Vec3A::from(turn.xyz()), glam::Vec3A::from(dual.xyz()));
        let moved = axis.cross(axis.cross(point) + point * turn.w + slide) + slide * turn.w - axis * dual.w;
        (point + moved * (2.0 / turn.length_squared().max(1e-12))).truncate()
    }
}

impl SkinnedCel {
    /// Binds a cel to `weights`, which must be in the cel's own space.
    pub fn new(cel: &Cel, weights: &Weights) -> Self {
        let mut points = Vec::new();
        let line = |line: &Line| {
            let start = points.len() as u32;
            bind(cel.points_of(line), weights, &mut points);
            Line { start, end: points.len() as u32, ..*line }
        };
        let lines = cel.lines.iter().map(line).collect();
        let vector_paint = |old: &VectorPaint| {
            let (mut pulls, mut bound) = (Vec::new(), Vec::new());
            let mut vector_paint = old.reshaped(|polygon, is_line, new| {
                bind(&[polygon, &polygon[..usize::from(!is_line)]].concat(), weights, &mut bound);
                bound.pop_if(|_| !is_line);
                new.extend(bound.iter().map(|(point, _)| *point));
                pulls.extend(bound.drain(..).map(|(_, pulls)| pulls));
            });
            vector_paint.marks.iter_mut().for_each(|mark| mark.is_cropped = false);
            let middle = |mark: &crate::cel::drawing::Mark| {
                let [low, high] = crate::cel::drawing::bounds(old.polygons(&mark.area).flatten());
                weights.at(low.midpoint(high))
            };
            (vector_paint, pulls, old.marks.iter().map(middle).collect())
        };
        Self { serial: cel.serial(), lines, points, vector_paint: cel.vector_paint.as_deref().map(vector_paint) }
    }

    pub fn point_count(&self) -> usize {
        self.points.len() + self.vector_paint.as_ref().map_or(0, |(vector_paint, ..)| vector_paint.point_count())
    }

    /// Writes the bent cel into `cel`. `bones` has the motion of each bone of the weights in the cel's space, as a
    /// rotation and then a translation.
    pub fn bend(&self, bones: &[(DQuat, DVec3)], cel: &mut Cel) {
        let dual_quat = |(turn, moved): &(DQuat, DVec3)| {
            let (turn, half) = (turn.as_quat(), (*moved / 2.0).as_vec3());
            DualQuat(turn.into(), (Quat::from_vec4(half.extend(0.0)) * turn).into())
        };
        let dual_quats: Vec<_> = bones.iter().map(dual_quat).collect();
        cel.reuse(self.points.len());
        cel.lines.extend(&self.lines);
        for (bent, (point, pulls)) in cel.points.iter_mut().zip(&self.points) {
            *bent = blend(&dual_quats, pulls).carry(*point);
        }
        let Some((rest, pulls, middles)) = &self.vector_paint else { return };
        let mut pulls = pulls.iter();
        let mut vector_paint = rest.reshaped(|polygon, _, new| {
            new.extend(polygon.iter().zip(&mut pulls).map(|(point, pulls)| blend(&dual_quats, pulls).carry(*point)));
        });
        for (mark, pulls) in
            vector_paint.marks.iter_mut().zip(middles).filter(|(mark, _)| !matches!(mark.paint, Paint::Flat(_)))
        {
            const FAR: f32 = 100.0;
            let [origin, x, y] = [Vec2::ZERO, Vec2::X, Vec2::Y].map(|at| blend(&dual_quats, pulls).carry(at * FAR));
            mark.paint = mark.paint.moved(Affine2::from_cols((x - origin) / FAR, (y - origin) / FAR, origin));
        }
        cel.vector_paint = Some(vector_paint.into());
    }
}
