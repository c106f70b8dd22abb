//! Reading glTF's nodes into a hierarchy with parents first, and reading the scene and skins that refer to them.

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index, Root};

use super::accessor::{Accessors, in_range};
use super::lookup::{during, item};
use crate::animate::solid::{Hierarchy, Node, NodeTransform, Skin};
use crate::cel::limits::MODEL_NODES;
use crate::formats::model::values::{quoted, within};

/// The mapping between the file's node indices and places in the model's hierarchy.
pub struct Tree {
    /// For each node of the file, its place in the hierarchy.
    places: Vec<usize>,
    /// For each place in the hierarchy, the index of the file's node.
    order: Vec<usize>,
}

impl Tree {
    pub fn of(root: &Root) -> Result<(Self, Hierarchy), String> {
        let count = root.nodes.len();
        within(count, MODEL_NODES, "nodes")?;
        let children = |node: usize| root.nodes[node].children.iter().flatten();
        let label = |node: usize| match &root.nodes[node].name {
            Some(name) => format!("node {node} ({})", quoted(name)),
            None => format!("node {node}"),
        };
        let mut parents = vec![None; count];
        for node in 0..count {
            for &child in children(node) {
                item(&root.nodes, child, "node").map_err(during(format!("the children of {}", label(node))))?;
                if let Some(other) = parents[child.value()].replace(node) {
                    let child = label(child.value());
                    return Err(format!(
                        "the hierarchy is cyclic or joins up: {child} is a child of {other} and of {node}"
                    ));
                }
            }
        }
        let mut waiting: Vec<_> = (0..count).rev().filter(|&node| parents[node].is_none()).collect();
        let (mut order, mut places) = (Vec::new(), vec![usize::MAX; count]);
        while let Some(node) = waiting.pop() {
            places[node] = order.len();
            order.push(node);
            waiting.extend(children(node).rev().map(Index::value));
        }
        // A node that no root leads to is on or below a cycle, so going up `count` parents from it ends on the cycle.
        if let Some(lost) = places.iter().position(|&place| place == usize::MAX) {
            let node = (0..count).fold(lost, |node, _| parents[node].unwrap_or(node));
            return Err(format!("the hierarchy is cyclic: {} is its own ancestor", label(node)));
        }

        let mut is_keyed = vec![false; count];
        for channel in root.animations.iter().flat_map(|animation| &animation.channels) {
            is_keyed.get_mut(channel.target.node.value()).into_iter().for_each(|is_keyed| *is_keyed = true);
        }
        let converted = |&index: &usize| {
            let parent = parents[index].map(|parent| places[parent]);
            node(&root.nodes[index], parent, is_keyed[index]).map_err(during(label(index)))
        };
        let hierarchy = Hierarchy { nodes: order.iter().map(converted).collect::<Result<_, _>>()? };
        if let Some(place) = hierarchy.place(&hierarchy.rest()).iter().position(|placed| !placed.is_finite()) {
            return Err(format!("{}: its scale and its ancestors' multiply to no finite number", label(order[place])));
        }
        Ok((Self { places, order }, hierarchy))
    }

    pub fn place(&self, index: Index<json::Node>) -> Result<usize, String> {
        item(&self.places, Index::new(index.value() as u32), "node").copied()
    }

    /// The index and place of each node in the default scene, or else the first scene. With no scene, all are shown.
    pub fn shown(&self, root: &Root) -> Result<Vec<(usize, usize)>, String> {
        let scene = root.scene.map(|scene| item(&root.scenes, scene, "scene")).transpose()?.or(root.scenes.first());
        let mut is_shown = vec![scene.is_none(); self.order.len()];
        for &node in scene.iter().flat_map(|scene| &scene.nodes) {
            self.place(node).map_err(during("the scene"))?;
            is_shown[node.value()] = true;
        }
        for &node in &self.order {
            for child in root.nodes[node].children.iter().flatten() {
                is_shown[child.value()] |= is_shown[node];
            }
        }
        Ok(self.order.iter().copied().zip(0..).filter(|&(node, _)| is_shown[node]).collect())
    }

    pub fn skin(&self, skin: &json::Skin, accessors: &Accessors) -> Result<Skin, String> {
        let count = skin.joints.len();
        let matrices = match skin.inverse_bind_matrices {
            Some(index) => accessors.floats(index, 16)?.as_chunks().0.iter().map(affine).collect(),
            None => vec![Affine3A::IDENTITY; count],
        };
        if matrices.len() < count {
            return Err(format!("it has {count} joints but {} inverse bind matrices", matrices.len()));
        }
        let joints = skin.joints.iter().zip(matrices).map(|(&joint, matrix)| Ok((self.place(joint)?, matrix)));
        Ok(Skin { joints: joints.collect::<Result<_, String>>()? })
    }
}

fn affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}

fn node(source: &json::Node, parent: Option<usize>, is_keyed: bool) -> Result<Node, String> {
    let translation = source.translation.unwrap_or([0.0; 3]);
    let rotation = source.rotation.unwrap_or_default().0;
    let scale = source.scale.unwrap_or([1.0; 3]);
    let matrix = source.matrix.unwrap_or(Mat4::IDENTITY.to_cols_array());
    [&translation[..], &rotation, &scale, &matrix].into_iter().try_for_each(in_range)?;

    let mut parent_from_mount = affine(&matrix);
    let mut parts = (Vec3::from(scale), Quat::from_array(rotation), Vec3::from(translation));
    if parent_from_mount != Affine3A::IDENTITY {
        parts = (Vec3::ONE, Quat::IDENTITY, Vec3::ZERO);
        // The format forbids keying a node that has a matrix, but exporters do it.
        if is_keyed && parent_from_mount.matrix3.determinant().is_normal() {
            parts = std::mem::take(&mut parent_from_mount).to_scale_rotation_translation();
        }
    }
    let (scale, rotation, translation) = parts;
    let rotation = Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
    let rest = NodeTransform { translation, rotation, scale, weights: Vec::new() };
    Ok(Node { name: source.name.clone().unwrap_or_default(), parent, parent_from_mount, rest })
}
