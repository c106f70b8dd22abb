//! A body for a bare skeleton: an artist's wooden mannequin, of turned pieces that overlap.
//!
//! A skeleton with a person's anatomy gets a person's proportions, whatever joints it has besides. Any other gets a
//! spindle for each bone that matters. One skin over the whole would pinch at the joints, whereas a rigid piece keeps
//! its smooth outline in every pose.

mod anatomy;
mod armature;
mod creature;
mod lathe;
mod person;

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3};

use super::{Binding, Hierarchy, Influences, Model, ModelClip, NodeTransform, Skin};
pub use anatomy::Anatomy;
use armature::Armature;
use lathe::LathedShape;

/// The colours of beech and walnut, in linear light.
const PALE: Vec3 = Vec3::new(0.80, 0.58, 0.34);
const DARK: Vec3 = Vec3::new(0.50, 0.29, 0.14);

struct BodyPiece {
    form: LathedShape,
    /// The joints that carry the piece's start and its end. If they are the same joint, the piece is rigid.
    joints: [usize; 2],
    colour: Vec3,
}

/// Gives a skeleton its body. The skeleton must have at least one joint.
pub fn mannequin(hierarchy: Hierarchy, clip: ModelClip) -> Model {
    let (armature, anatomy) = study(&hierarchy, &clip);
    let pieces = match anatomy {
        Some(anatomy) => person::pieces(&armature, &anatomy),
        None => creature::pieces(&armature, &|_| true, creature::MAX_BONES),
    };
    let bound = |placed: &Affine3A| Some(placed.inverse()).filter(Affine3A::is_finite).unwrap_or_default();
    let skin = Skin { joints: armature.placed.iter().map(bound).enumerate().collect() };
    let (mut surfaces, mut bindings) = (Vec::new(), Vec::new());
    for BodyPiece { form, joints, colour } in pieces {
        let Some(mut surface) = form.turn() else { continue };
        surface.colour = colour;
        let pulls = |&point: &Vec3| {
            // The ends stay rigid, and the middle half bends.
            let share = (2.0 * form.share(point) - 0.5).clamp(0.0, 1.0);
            [(joints[0] as u32, 1.0 - share), (joints[1] as u32, share)]
        };
        let influences = Influences { skin: 0, per_point: 2, pulls: surface.rest.iter().flat_map(pulls).collect() };
        bindings.push(Binding { node: joints[0], morphs: Vec::new(), influences: Some(influences) });
        surfaces.push(surface);
    }
    // The root is a person's pelvis, since the first joint may be a marker that stays on the floor.
    let root_joint = Some(anatomy.map_or(0, |anatomy| anatomy.pelvis));
    Model { surfaces, clips: vec![clip], hierarchy, bindings, skins: vec![skin], root_joint }
}

/// The rotation that stands a person up who was captured with z up. It applies if the person lies along z both at rest
/// and on average through the clip.
pub fn upright(hierarchy: &Hierarchy, clip: &ModelClip) -> Affine3A {
    const SAMPLES: u8 = 16;
    const ALONG: f32 = 0.8; // Within 37 degrees.
    let (armature, Some(anatomy)) = study(hierarchy, clip) else { return Affine3A::IDENTITY };
    let sample =
        |step| anatomy.stature(&Armature::posed(hierarchy, clip, clip.seconds * f64::from(step) / f64::from(SAMPLES)));
    let statures = [anatomy.stature(&armature), (0..=SAMPLES).map(sample).sum()];
    match statures.iter().all(|stature| stature.normalize_or_zero().z > ALONG) {
        true => Affine3A::from_rotation_x(-FRAC_PI_2),
        false => Affine3A::IDENTITY,
    }
}

/// The node transforms from which motion is measured, and the person in the skeleton if there is one. With a `capture`,
/// they are its first frame's, with the rest pose's rotations unless that pose is folded.
pub fn reference(hierarchy: &Hierarchy, capture: Option<&ModelClip>) -> (Vec<NodeTransform>, Option<Anatomy>) {
    let (mut stances, rest) = (hierarchy.rest(), Armature::at_rest(hierarchy));
    let Some(clip) = capture else { return (stances, Anatomy::of(&rest)) };
    let (chosen, anatomy) = study(hierarchy, clip);
    clip.apply(0.0, &mut stances);
    if chosen.placed == rest.placed {
        stances.iter_mut().zip(&hierarchy.nodes).for_each(|(stance, node)| stance.rotation = node.rest.rotation);
    }
    (stances, anatomy)
}

/// Chooses the pose to build the body in, and finds its anatomy. This is the rest pose, unless the skeleton rests
/// folded, with every bone along one axis, and the clip's first frame unfolds it.
fn study<'a>(hierarchy: &'a Hierarchy, clip: &ModelClip) -> (Armature<'a>, Option<Anatomy>) {
    let [rest, first] = [Armature::at_rest(hierarchy), Armature::posed(hierarchy, clip, 0.0)];
    let anatomy = Anatomy::of(&rest);
    let is_folded = anatomy.is_some_and(|anatomy| anatomy.is_folded(&rest) && !anatomy.is_folded(&first));
    (if is_folded { first } else { rest }, anatomy)
}
