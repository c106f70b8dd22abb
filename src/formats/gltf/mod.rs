//! Reading glTF 2.0, as text or as GLB. `document` parses the file and `accessor` reads its buffers. `scene`, `mesh`,
//! `material` and `animation` convert the parts of the model.
//!
//! The `gltf` crate provides the schema and splits a GLB. Its document and accessor readers are not used, because they
//! panic on some damaged files and trust the file's counts. Each index is checked here as it is followed, so a fault in
//! something that is never shown does no harm.

mod accessor;
mod animation;
mod document;
mod instances;
mod lookup;
mod material;
mod mesh;
mod scene;

use std::path::{Path, PathBuf};

use super::model::links::{Content, Links};
use super::model::values::within;
use crate::animate::solid::{Model, Property};
use crate::cel::error::{Error, Result};
use crate::cel::limits::{MODEL_NODES, MODEL_POINTS, MODEL_TRIANGLES};
use accessor::Accessors;
use lookup::{during, item};
use material::Materials;
use scene::Tree;

pub fn read(path: &Path, bytes: &[u8], links: &mut Links) -> Result<Model> {
    let (root, chunk) = document::parse(path, bytes)?;
    let mut attempt = || {
        let buffers = document::buffers(&root, chunk.as_deref(), links)?;
        assemble(&Accessors::new(&root, &buffers), links)
    };
    attempt().map_err(|cause| Error::input(path, cause))
}

/// The paths of the external buffers and images that a model names.
pub fn linked(path: &Path, bytes: &[u8], links: &Links) -> Result<Vec<PathBuf>> {
    let (root, _) = document::parse(path, bytes)?;
    let buffers = root.buffers.iter().map(|buffer| (&buffer.uri, Content::Data));
    let images = root.images.iter().map(|image| (&image.uri, Content::Image));
    let file = |(uri, content): (&Option<String>, _)| match document::source(uri.as_ref()?, links, content) {
        Ok(document::GltfSource::File(path)) => Some(path),
        _ => None,
    };
    Ok(buffers.chain(images).filter_map(file).collect())
}

fn assemble(accessors: &Accessors, links: &mut Links) -> Result<Model, String> {
    let root = accessors.root;
    let (tree, hierarchy) = Tree::of(root)?;
    let mut model = Model { hierarchy, ..Model::default() };
    let mut materials = Materials::default();
    let mut skins = vec![None; root.skins.len()];
    let (mut points, mut drawn) = (0, 0);
    for (index, place) in tree.shown(root)? {
        let node = &root.nodes[index];
        let Some(mesh_index) = node.mesh else { continue };
        let mesh = item(&root.meshes, mesh_index, "mesh").map_err(during(format!("node {index}")))?;
        let mut skin = None;
        if let Some(skin_index) = node.skin {
            let source = item(&root.skins, skin_index, "skin").map_err(during(format!("node {index}")))?;
            let known = &mut skins[skin_index.value()];
            if known.is_none() {
                *known = Some(model.skins.len());
                model.skins.push(tree.skin(source, accessors).map_err(during(format!("skin {skin_index}")))?);
            }
            skin = known.map(|skin| (skin, source.joints.len()));
        }
        let copies =
            instances::of(node, accessors).map_err(during(format!("node {index}")))?.filter(|_| skin.is_none());
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let mut attempt = || {
                let Some((mut surface, mut binding)) = mesh::shape(primitive, place, skin, accessors)? else {
                    return Ok(());
                };
                materials.apply_material(&mut surface, primitive, accessors, links)?;
                copies.iter().try_for_each(|copies| instances::multiply(&mut surface, &mut binding, copies))?;
                points += surface.rest.len();
                drawn += surface.triangles.len() + surface.lines.len();
                model.surfaces.push(surface);
                model.bindings.push(binding);
                within(points, MODEL_POINTS, "points")?;
                within(drawn, MODEL_TRIANGLES, "triangles and lines")?;
                within(model.surfaces.len(), MODEL_NODES, "surfaces")
            };
            attempt().map_err(during(format!("mesh {mesh_index}, primitive {number}")))?;
        }
        model.hierarchy.nodes[place].rest.weights =
            mesh::weights(node, mesh, accessors).map_err(during(format!("node {index}")))?;
    }
    if model.surfaces.is_empty() {
        return Err("the scene has no meshes to show".into());
    }
    for (index, source) in root.animations.iter().enumerate() {
        let clip = animation::clip(source, index, &tree, &model.hierarchy, accessors, links);
        model.clips.push(clip.map_err(during(format!("animation {index}")))?);
    }
    model.root_joint = root_joint(&model);
    Ok(model)
}

/// Chooses the root joint of the largest skin. A rig's top joint often never moves, so this prefers the highest joint
/// that a clip translates and that carries over half of the skin's joints. Failing that, it is the highest of all.
fn root_joint(model: &Model) -> Option<usize> {
    let skin = model.skins.iter().max_by_key(|skin| skin.joints.len())?;
    let nodes = &model.hierarchy.nodes;
    let mut carried = vec![0; nodes.len()];
    skin.joints.iter().for_each(|joint| carried[joint.0] = 1);
    let is_joint = carried.clone();
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            carried[parent] += carried[index];
        }
    }
    let channels = model.clips.iter().flat_map(|clip| &clip.channels);
    let moving = channels.filter(|channel| {
        channel.property == Property::Translation && channel.values.chunks(3).any(|value| value != &channel.values[..3])
    });
    let leading =
        moving.map(|channel| channel.node).filter(|&node| is_joint[node] == 1 && 2 * carried[node] > skin.joints.len());
    leading.min().or(skin.joints.iter().map(|joint| joint.0).min())
}
