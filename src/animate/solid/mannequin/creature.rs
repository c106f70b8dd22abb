//! The body of a skeleton of any shape: a spindle for each bone, which is thicker the more that the bone carries.

use glam::Vec3;

use super::armature::Armature;
use super::lathe::LathedShape;
use super::{BodyPiece, PALE};

/// The most bones that get a spindle, which come to about 4,000 triangles.
pub const MAX_BONES: usize = 26;
/// Bones shorter than this share of the skeleton's size get no spindle of their own.
const SHORTEST: f32 = 0.04;
/// The radius of a bone that carries everything, and that of the thinnest bone, as shares of the skeleton's size.
const RADII: [f32; 2] = [0.085, 0.02];
/// A bone's greatest radius, as a share of its length.
const STOUTEST: f32 = 0.45;

/// Builds at most `most` pieces, for the bones that are `wanted`.
pub fn pieces(armature: &Armature, wanted: &dyn Fn(usize) -> bool, most: usize) -> Vec<BodyPiece> {
    let mut loads: Vec<_> = armature.joints().map(|joint| armature.length(joint)).collect();
    let whole: f32 = loads.iter().sum();
    if whole == 0.0 {
        return vec![BodyPiece { form: LathedShape::ball(armature.at(0), Vec3::Y, 1.0), joints: [0; 2], colour: PALE }];
    }
    for joint in armature.joints().rev() {
        if let Some(parent) = armature.parent(joint) {
            loads[parent] += loads[joint];
        }
    }

    // The shortest bone is removed repeatedly, and the bones beyond it are extended to start where it did.
    let bone = |joint| Some([armature.parent(joint)?, joint]).filter(|_| wanted(joint));
    let mut bones: Vec<_> = armature.joints().filter_map(bone).collect();
    let length = |&[from, to]: &[usize; 2]| armature.at(from).distance(armature.at(to));
    while let Some((index, shortest)) = bones.iter().map(length).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
        if bones.len() <= most && (shortest >= SHORTEST * armature.size || bones.len() == 1) {
            break;
        }
        let [from, to] = bones.remove(index);
        if armature.are_apart(from, to) {
            bones.iter_mut().filter(|bone| bone[0] == to).for_each(|bone| bone[0] = from);
        }
    }

    let piece = |&[from, to]: &[usize; 2]| {
        let radius = (RADII[0] * (loads[to] / whole).powf(0.4)).max(RADII[1]) * armature.size;
        let radius = radius.min(STOUTEST * length(&[from, to]));
        let overlap = (armature.at(to) - armature.at(from)).normalize_or_zero() * 0.6 * radius;
        let form =
            LathedShape::spindle([armature.at(from) - overlap, armature.at(to) + overlap], radius, 0.35, [0.8, 0.65]);
        BodyPiece { form, joints: [from, armature.parent(to).unwrap_or(from)], colour: PALE }
    };
    bones.iter().map(piece).collect()
}
