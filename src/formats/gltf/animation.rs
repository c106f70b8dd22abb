//! Converting a glTF animation to a clip.

use gltf::json::validation::Checked::Valid;
use gltf::json::{Animation, animation};

use super::accessor::Accessors;
use super::lookup::{during, item};
use super::scene::Tree;
use crate::animate::solid::{AnimationChannel, Hierarchy, Interpolation, ModelClip, Property};
use crate::formats::model::links::Links;

/// Converts the animation at `index`. If it has no name, its index is used as one.
pub fn clip(
    source: &Animation,
    index: usize,
    tree: &Tree,
    hierarchy: &Hierarchy,
    accessors: &Accessors,
    links: &mut Links,
) -> Result<ModelClip, String> {
    let mut channels = Vec::new();
    for (number, channel) in source.channels.iter().enumerate() {
        let mut attempt = || {
            let node = tree.place(channel.target.node)?;
            let (property, width) = match channel.target.path {
                Valid(animation::Property::Translation) => (Property::Translation, 3),
                Valid(animation::Property::Rotation) => (Property::Rotation, 4),
                Valid(animation::Property::Scale) => (Property::Scale, 3),
                Valid(animation::Property::MorphTargetWeights) => {
                    (Property::Weights, hierarchy.nodes[node].rest.weights.len())
                }
                _ => {
                    links.warn(format!("animation {index} keys an unknown property, which is left still"));
                    return Ok(());
                }
            };
            // A node that shows no morph targets has no weights to key.
            if width > 0 {
                let sampler = item(&source.samplers, channel.sampler, "sampler")?;
                channels.push(keys(sampler, node, property, width, accessors)?);
            }
            Ok(())
        };
        attempt().map_err(during(format!("channel {number}")))?;
    }
    let name = source.name.clone().filter(|name| !name.is_empty());
    Ok(ModelClip::new(name.unwrap_or_else(|| index.to_string()), channels))
}

fn keys(
    sampler: &animation::Sampler,
    node: usize,
    property: Property,
    width: usize,
    accessors: &Accessors,
) -> Result<AnimationChannel, String> {
    let (interpolation, per_key) = match sampler.interpolation {
        Valid(animation::Interpolation::Step) => (Interpolation::Step, width),
        Valid(animation::Interpolation::Linear) => (Interpolation::Linear, width),
        Valid(animation::Interpolation::CubicSpline) => (Interpolation::Cubic, 3 * width),
        _ => return Err("its interpolation is not STEP, LINEAR or CUBICSPLINE".into()),
    };
    let times = accessors.floats(sampler.input, 1)?;
    if times.is_empty() {
        return Err("it has no keys".into());
    }
    if !times.is_sorted() {
        return Err(format!("the times in accessor {} are not in order", sampler.input));
    }
    let values = accessors.floats(sampler.output, if property == Property::Weights { 1 } else { width })?;
    let wanted = times.len().saturating_mul(per_key);
    if values.len() != wanted {
        let (keys, found) = (times.len(), values.len());
        return Err(format!("its {keys} keys need {wanted} numbers, but accessor {} has {found}", sampler.output));
    }
    Ok(AnimationChannel { node, property, interpolation, times: times.into(), values })
}
