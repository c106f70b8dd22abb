//! Surfaces that ride on a hierarchy, and where their points are at a time.
//!
//! A clip gives stances, stances place the nodes, and the nodes carry the points. The steps are
//! apart so that stances can be blended or corrected between them.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3A};

use super::{Hierarchy, ModelClip, NodeTransform, Surface};

/// Right-handed, with y up.
#[derive(Debug, Default)]
pub struct Model {
    pub surfaces: Vec<Surface>,
    pub clips: Vec<ModelClip>,
    pub hierarchy: Hierarchy,
    /// One for each surface.
    pub bindings: Vec<Binding>,
    pub skins: Vec<Skin>,
    /// The joint that carries the skeleton about.
    pub root_joint: Option<usize>,
}

/// How a surface's points follow the nodes.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    /// It has the morph weights, and carries the points unless a skin does.
    pub node: usize,
    /// For each morph target, how far it moves each point. One that moves none is empty.
    pub morphs: Vec<Vec<Vec3>>,
    pub influences: Option<Influences>,
}

/// Joints, each as its node and its `joint_from_rest`: the inverse bind matrix.
#[derive(Clone, Debug)]
pub struct Skin {
    pub joints: Vec<(usize, Affine3A)>,
}

/// The joints that pull on each point.
#[derive(Clone, Debug)]
pub struct Influences {
    pub skin: usize,
    /// Above zero.
    pub per_point: usize,
    /// A joint of the skin, and its weight. Each point's weights add up to one.
    pub pulls: Vec<(u32, f32)>,
}

impl Model {
    /// The colour of a surface with no material, in linear light.
    pub const CLAY: Vec3 = Vec3::new(0.78, 0.66, 0.54);

    /// Every surface's points in the world. No clip is the rest pose, and a clip's ends are held.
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

    /// Every surface's points in the world: morphed first, and then carried.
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

/// Scales that are each in range can still overflow together. Such a point goes to the origin.
fn finite(point: Vec3A) -> Vec3 {
    if point.is_finite() { point.into() } else { Vec3::ZERO }
}
