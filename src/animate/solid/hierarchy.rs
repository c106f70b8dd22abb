//! Nodes that carry one another: a scene's objects and a skeleton's joints alike.

use glam::{Affine3A, Quat, Vec3};

/// A node's local transform and morph weights, which are all that a clip can change of it.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeTransform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    /// The weight of each morph target of the node's surfaces.
    pub weights: Vec<f32>,
}

impl Default for NodeTransform {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE, weights: Vec::new() }
    }
}

/// An object of a scene or a joint of a skeleton.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    /// The parent's index, which is lower than this node's.
    pub parent: Option<usize>,
    /// A fixed transform that lies between the parent and the node's own [`NodeTransform`].
    pub parent_from_mount: Affine3A,
    pub rest: NodeTransform,
}

/// A list of nodes with every parent before its children, so that one pass places them all.
#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    pub nodes: Vec<Node>,
}

impl Hierarchy {
    pub fn rest(&self) -> Vec<NodeTransform> {
        self.nodes.iter().map(|node| node.rest.clone()).collect()
    }

    /// Forward kinematics: each node's `world_from_node`, which is parent · mount · T · R · S.
    pub fn place(&self, stances: &[NodeTransform]) -> Vec<Affine3A> {
        let mut placed: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for (node, stance) in self.nodes.iter().zip(stances) {
            let mount_from_node =
                Affine3A::from_scale_rotation_translation(stance.scale, stance.rotation, stance.translation);
            let world_from_parent = node.parent.map_or(Affine3A::IDENTITY, |parent| placed[parent]);
            placed.push(world_from_parent * node.parent_from_mount * mount_from_node);
        }
        placed
    }

    /// A node's parent, its parent's parent, and so on.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.nodes[node].parent, |&node| self.nodes[node].parent)
    }

    /// The children of each node, in the order of nodes.
    pub fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                children[parent].push(index);
            }
        }
        children
    }
}
