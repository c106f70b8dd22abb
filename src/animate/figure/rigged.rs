//! Treats a model's nodes as a skeleton, turning its clips into postures, and postures back into its points.

use glam::{DMat3, DQuat, DVec3, Vec3};

use super::{Body, Bone, Posture, Skeleton};
use crate::animate::solid::{self, Hierarchy, Model, NodeTransform};

/// A model's skeleton and clips, with one bone for each of its nodes.
#[derive(Debug)]
pub struct Rigged {
    pub skeleton: Skeleton,
    pub body: Body,
    pub clips: Vec<solid::ModelClip>,
    rest: Vec<NodeTransform>,
    mounts: Vec<Mount>,
}

/// The space in which a node's transform is given, when the model is at rest.
#[derive(Debug)]
struct Mount {
    figure_from_mount: DMat3,
    turn: DQuat,
    /// Whether the node is not held to its parent as a bone is, and so may change its distance from it.
    may_slide: bool,
}

/// Makes a bone of each node. It ends at the joint of the child whose descendants reach furthest.
fn bones(hierarchy: &Hierarchy, joints: &[DVec3]) -> Vec<Bone> {
    let bone = |(index, (node, &joint)): (usize, (&solid::Node, &DVec3))| Bone {
        name: if node.name.is_empty() { format!("joint {index}") } else { node.name.clone() },
        is_twist: ["twist", "roll"].iter().any(|word| node.name.to_lowercase().contains(word)),
        parent: node.parent,
        joint,
        end: joint,
        ..Bone::default()
    };
    let mut bones: Vec<_> = hierarchy.nodes.iter().zip(joints).enumerate().map(bone).collect();
    let mut reaches = vec![0.0; bones.len()];
    for child in (0..bones.len()).rev() {
        let Some(parent) = bones[child].parent else { continue };
        let (own, reach) = (&bones[child], reaches[child] + joints[child].distance(joints[parent]));
        let end = if own.is_twist || own.joint == joints[parent] { own.end } else { own.joint };
        if reach > reaches[parent] {
            (reaches[parent], bones[parent].end) = (reach, end);
        }
    }
    bones
}

impl Rigged {
    /// Rigs a model. If it `is_capture`, it rests at the position where its first clip starts.
    pub fn new(model: Model, is_capture: bool) -> Self {
        let Model { hierarchy, clips, skins, root_joint, .. } = model;
        let (rest, anatomy) = solid::reference(&hierarchy, clips.first().filter(|_| is_capture));
        let placed = hierarchy.place(&rest);
        let joints: Vec<_> = placed.iter().map(|placed| placed.translation.as_dvec3()).collect();
        let skeleton = Skeleton::new(bones(&hierarchy, &joints), root_joint.unwrap_or(0));

        let mut is_bone = vec![false; joints.len()];
        skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| is_bone[joint.0] = true);
        let mount = |(index, node): (usize, &solid::Node)| {
            let above = node.parent.map_or(glam::Affine3A::IDENTITY, |parent| placed[parent]);
            let figure_from_mount = (above * node.parent_from_mount).matrix3.as_dmat3();
            // A mirroring matrix is not a rotation, but its negative is, and both transform a rotation in the same way.
            let axes = [0, 1, 2].map(|axis| figure_from_mount.col(axis).normalize_or(DVec3::AXES[axis]));
            let axes = DMat3::from_cols(axes[0], axes[1], axes[2]);
            let is_held = is_bone[index] && node.parent.is_some_and(|parent| is_bone[parent]);
            Mount {
                figure_from_mount,
                turn: DQuat::from_mat3(&(axes * axes.determinant().signum())).normalize(),
                may_slide: !is_held || skeleton.lineage(skeleton.root).any(|above| above == index),
            }
        };
        let mounts = hierarchy.nodes.iter().enumerate().map(mount).collect();
        let body = anatomy.map(|anatomy| Body::of_model(&skeleton, &anatomy)).unwrap_or_default();
        Self { skeleton, body, clips, rest, mounts }
    }

    fn stances(&self, clip: Option<(usize, f64)>) -> Vec<NodeTransform> {
        let mut stances = self.rest.clone();
        if let Some((clip, seconds)) = clip.and_then(|(clip, seconds)| Some((self.clips.get(clip)?, seconds))) {
            clip.apply(seconds, &mut stances);
        }
        stances
    }

    pub fn posture(&self, clip: usize, seconds: f64) -> Posture {
        let own = |((stance, rest), mount): ((&NodeTransform, &NodeTransform), &Mount)| {
            let turn = mount.turn * (stance.rotation * rest.rotation.inverse()).as_dquat() * mount.turn.inverse();
            let shift = mount.figure_from_mount * (stance.translation - rest.translation).as_dvec3();
            (turn.normalize(), shift * f64::from(mount.may_slide))
        };
        let (turns, shifts) =
            self.stances(Some((clip, seconds))).iter().zip(&self.rest).zip(&self.mounts).map(own).unzip();
        Posture { turns, shifts, offset: DVec3::ZERO }
    }

    /// The points of `model` in a posture. Scales and morph weights come from `clip`, which is the index of one of the
    /// model's clips and the seconds into it.
    pub fn points(&self, model: &Model, posture: &Posture, clip: Option<(usize, f64)>) -> Vec<Vec<Vec3>> {
        // The model's file may have changed since the scene was read.
        let fits = |(own, node): (&NodeTransform, &solid::Node)| own.weights.len() == node.rest.weights.len();
        if model.hierarchy.nodes.len() != self.rest.len() || !self.rest.iter().zip(&model.hierarchy.nodes).all(fits) {
            return model.pose(None, 0.0);
        }
        let mut stances = self.stances(clip);
        for (index, (stance, mount)) in stances.iter_mut().zip(&self.mounts).enumerate() {
            let shift =
                Some(mount.figure_from_mount.inverse() * posture.shifts[index]).filter(|shift| shift.is_finite());
            stance.rotation =
                (mount.turn.inverse() * posture.turns[index] * mount.turn).as_quat() * self.rest[index].rotation;
            stance.translation = self.rest[index].translation + shift.unwrap_or_default().as_vec3();
        }
        let mut points = model.points(&stances);
        points.iter_mut().flatten().for_each(|point| *point += posture.offset.as_vec3());
        points
    }
}
