//! Measurements of a skeleton in one pose.

use glam::{Affine3A, Vec3};

use crate::animate::solid::{Hierarchy, ModelClip, NodeTransform};

/// Two joints that are closer than this share of the skeleton's size count as being in one place.
const NEGLIGIBLE: f32 = 0.004;

/// A skeleton placed in one pose and measured. A joint's bone is the one that leads to it from its parent.
pub struct Armature<'a> {
    pub hierarchy: &'a Hierarchy,
    pub children: Vec<Vec<usize>>,
    pub placed: Vec<Affine3A>,
    /// For each joint, the length of the longest run of bones that starts with its own.
    pub reach: Vec<f32>,
    /// The greatest reach.
    pub size: f32,
}

impl<'a> Armature<'a> {
    pub fn at_rest(hierarchy: &'a Hierarchy) -> Self {
        Self::new(hierarchy, &hierarchy.rest())
    }

    pub fn posed(hierarchy: &'a Hierarchy, clip: &ModelClip, seconds: f64) -> Self {
        let mut stances = hierarchy.rest();
        clip.apply(seconds, &mut stances);
        Self::new(hierarchy, &stances)
    }

    fn new(hierarchy: &'a Hierarchy, stances: &[NodeTransform]) -> Self {
        let (children, placed) = (hierarchy.children(), hierarchy.place(stances));
        let mut armature = Self { hierarchy, reach: vec![0.0; placed.len()], children, placed, size: 0.0 };
        for joint in armature.joints().rev() {
            let beyond = armature.longest_child(joint).map_or(0.0, |longest_child| armature.reach[longest_child]);
            armature.reach[joint] = armature.length(joint) + beyond;
            armature.size = armature.size.max(armature.reach[joint]);
        }
        armature
    }

    pub fn joints(&self) -> std::ops::Range<usize> {
        0..self.placed.len()
    }

    pub fn at(&self, joint: usize) -> Vec3 {
        self.placed[joint].translation.into()
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.hierarchy.nodes[joint].parent
    }

    pub fn length(&self, joint: usize) -> f32 {
        self.parent(joint).map_or(0.0, |parent| self.at(parent).distance(self.at(joint)))
    }

    pub fn are_apart(&self, a: usize, b: usize) -> bool {
        self.at(a).distance(self.at(b)) > NEGLIGIBLE * self.size
    }

    pub fn is_named(&self, joint: usize, words: &[&str]) -> bool {
        let name = self.hierarchy.nodes[joint].name.to_lowercase();
        // The part before a colon is the character's name, and is ignored.
        words.iter().any(|word| name.rsplit(':').next().is_some_and(|name| name.contains(word)))
    }

    /// The child with the greatest reach.
    pub fn longest_child(&self, joint: usize) -> Option<usize> {
        self.children[joint].iter().copied().max_by(|&a, &b| self.reach[a].total_cmp(&self.reach[b]))
    }

    /// A joint, its furthest-reaching child, and so on to a tip.
    pub fn descent(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(joint), |&joint| self.longest_child(joint))
    }

    /// A joint and then its ancestors.
    pub fn ascent(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::once(joint).chain(self.hierarchy.ancestors(joint))
    }

    /// The lowest common ancestor of two joints, which may be one of them.
    pub fn fork(&self, mut a: usize, mut b: usize) -> Option<usize> {
        while a != b {
            (a, b) = (a.min(b), self.parent(a.max(b))?);
        }
        Some(a)
    }
}
