//! A model: surfaces that are bound to a hierarchy of nodes, and where their points are at a time.
//!
//! A clip gives each node a transform, the transforms place the nodes, and the nodes carry the points. The steps are
//! separate so that transforms can be blended or corrected between them.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3A};

use super::{Hierarchy, ModelClip, NodeTransform, Surface};

/// A 3-D model with its nodes, skins and clips. Its space is right-handed, with y up.
#[derive(Debug, Default)]
pub struct Model {
    pub surfaces: Vec<Surface>,
    pub clips: Vec<ModelClip>,
    pub hierarchy: Hierarchy,
    /// The binding of each surface, in the order of surfaces.
    pub bindings: Vec<Binding>,
    pub skins: Vec<Skin>,
    /// The joint that moves the whole skeleton.
    pub root_joint: Option<usize>,
}

/// How a surface's points follow the nodes.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    /// The node that holds the morph weights, and that carries the points unless a skin does.
    pub node: usize,
    /// For each morph target, how far it moves each point. The list is empty for a target that moves none.
    pub morphs: Vec<Vec<Vec3>>,
    pub influences: Option<Influences>,
}

/// The joints of a skin, each as its node and its `joint_from_rest`, the inverse bind matrix.
#[derive(Clone, Debug)]
pub struct Skin {
    pub joints: Vec<(usize, Affine3A)>,
}

/// The joints that move each point of a skinned surface, with their weights.
#[derive(Clone, Debug)]
pub struct Influences {
    pub skin: usize,
    /// The number of `pulls` for each point, which is above zero.
    pub per_point: usize,
    /// Pairs of a joint of the skin and its weight, point by point. Each point's weights add up to one.
    pub pulls: Vec<(u32, f32)>,
}

impl Model {
    /// The colour of a surface with no material, in linear light.
    pub const CLAY: Vec3 = Vec3::new(0.78, 0.66, 0.54);

    /// Every surface's points in the world. With no clip this is the rest pose, and a clip's ends are held.
    pub fn pose(&self, clip: Option<usize>, seconds: f64) -> Vec<Vec<Vec3>> {
        self.points(&self.stances(clip, seconds))
    }

    /// Where the skeleton's root joint is, if there is a skeleton.
    pub fn root(&self, clip: Option<usize>, seconds: f64) -> Option<Vec3> {
        let joint = self.root_joint?;
        Some(finite(self.hierarchy.place(&self.stances(clip, seconds))[joint].translation))
    }

    pub fn stances(&self, clip: Option<usize>, seconds: f64) -> Vec<NodeTransform> {
        let mut stances = self.hierarchy.rest();
        if let Some(clip) = clip.and_then(|clip| self.clips.get(clip)) {
            clip.apply(seconds, &mut stances);
        }
        stances
    }

    /// Every surface's points in the world. They are morphed first, and then moved by their node or skin.
    pub fn points(&self, stances: &[NodeTransform]) -> Vec<Vec<Vec3>> {
        let placed = self.hierarchy.place(stances);
        let world_from_rest = |&(node, joint_from_rest): &(usize, Affine3A)| placed[node] * joint_from_rest;
        let skins: Vec<Vec<_>> =
            self.skins.iter().map(|skin| skin.joints.iter().map(world_from_rest).collect()).collect();
        let posed = |(surface, binding): (&Surface, &Binding)| {
            let mut points = surface.rest.clone();
            for (morph, &weight) in binding.morphs.iter().zip(&stances[binding.node].weights) {
                if weight != 0.0 {
                    points.iter_mut().zip(morph).for_each(|(point, shift)| *point += *shift * weight);
                }
            }
            match &binding.influences {
                Some(influences) => influences.carry(&mut points, &skins[influences.skin]),
                None => {
                    let world_from_node = placed[binding.node];
                    points
                        .iter_mut()
                        .for_each(|point| *point = finite(world_from_node.transform_point3a((*point).into())));
                }
            }
            points
        };
        self.surfaces.iter().zip(&self.bindings).map(posed).collect()
    }

    /// Roughly what it takes in memory.
    pub fn bytes(&self) -> usize {
        let mut counted = HashSet::new();
        let surface = |surface: &Surface| {
            let texture = surface.texture.as_ref().map_or(0, |(texture, places)| {
                let is_new = counted.insert(Arc::as_ptr(texture));
                size_of_val(&**places) + usize::from(is_new) * size_of_val(&*texture.pixels)
            });
            let points = size_of_val(&*surface.rest) + size_of_val(&*surface.colours);
            let faces = size_of_val(&*surface.triangles) + size_of_val(&*surface.polygons);
            size_of::<Surface>() + points + faces + size_of_val(&*surface.lines) + texture
        };
        let binding = |binding: &Binding| {
            binding.morphs.iter().map(|morph| size_of_val(&**morph)).sum::<usize>()
                + binding.influences.as_ref().map_or(0, |influences| size_of_val(&*influences.pulls))
        };
        self.surfaces.iter().map(surface).sum::<usize>()
            + self.bindings.iter().map(binding).sum::<usize>()
            + self.clips.iter().map(ModelClip::bytes).sum::<usize>()
            + self.skins.iter().map(|skin| size_of_val(&*skin.joints)).sum::<usize>()
            + size_of_val(&*self.hierarchy.nodes)
    }
}

impl Influences {
    /// Linear blend skinning: the weighted sum of where each joint would take the point.
    fn carry(&self, points: &mut [Vec3], world_from_rest: &[Affine3A]) {
        for (point, pulls) in points.iter_mut().zip(self.pulls.chunks_exact(self.per_point)) {
            let (rest, mut sum) = (Vec3A::from(*point), Vec3A::ZERO);
            for &(joint, weight) in pulls {
                if weight != 0.0 {
                    sum += world_from_rest[joint as usize].transform_point3a(rest) * weight;
                }
            }
            *point = finite(sum);
        }
    }
}

/// Sends a point that is not finite to the origin. Scales that are each in range can still overflow together.
fn finite(point: Vec3A) -> Vec3 {
    if point.is_finite() { point.into() } else { Vec3::ZERO }
}
