//! Reading a glTF primitive's base colour and alpha from its colour factor, its vertex colours and its texture.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use gltf::json::material::AlphaMode as GltfAlphaMode;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::texture::WrappingMode;
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{Image, Index, texture};

use super::accessor::{Accessors, in_range};
use super::document::{GltfSource, source};
use super::lookup::{during, item};
use super::mesh::{attribute, one_each};
use crate::animate::solid::{Model, Surface, Texture};
use crate::cel::model::{AlphaMode, Wrap};
use crate::formats::model::links::{Content, Links};

/// A cache of textures by image index. Failures are cached too, so each image is decoded at most once.
#[derive(Default)]
pub struct Materials(HashMap<usize, Option<Arc<Texture>>>);

impl Materials {
    pub fn apply_material(
        &mut self,
        surface: &mut Surface,
        primitive: &Primitive,
        accessors: &Accessors,
        links: &mut Links,
    ) -> Result<(), String> {
        let (points, mut alphas) = (surface.rest.len(), Vec::new());
        if let Some(colours) = attribute(primitive, Semantic::Colors(0)) {
            let width = accessors.width(colours)?.clamp(3, 4);
            let colours = accessors.floats(colours, width)?;
            surface.colours = colours.chunks_exact(width).map(light).collect();
            alphas.extend(colours.chunks_exact(width).filter_map(|colour| colour.get(3).copied()));
            one_each("COLOR_0", surface.colours.len(), points)?;
        }
        let Some(index) = primitive.material else {
            surface.colour = if surface.colours.is_empty() { Model::CLAY } else { Vec3::ONE };
            return Ok(());
        };
        let material = item(&accessors.root.materials, index, "material")?;
        let (base, glossy) = (&material.pbr_metallic_roughness, material.extensions.as_ref());
        let (factor, info) = match glossy.and_then(|extensions| extensions.pbr_specular_glossiness.as_ref()) {
            Some(glossy) => (glossy.diffuse_factor.0, &glossy.diffuse_texture),
            None => (base.base_color_factor.0, &base.base_color_texture),
        };
        in_range(&factor).map_err(during(format!("material {index}")))?;
        surface.colour = light(&factor);
        surface.alpha_mode = match material.alpha_mode {
            Valid(GltfAlphaMode::Mask) => AlphaMode::CutOut(material.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
            Valid(GltfAlphaMode::Blend) => AlphaMode::Blended,
            _ => AlphaMode::Opaque,
        };
        if surface.alpha_mode != AlphaMode::Opaque {
            surface.opacities =
                (0..points).map(|point| (factor[3] * alphas.get(point).unwrap_or(&1.0)).clamp(0.0, 1.0)).collect();
        }

        let Some(info) = info else { return Ok(()) };
        let (set, texture_from_mesh) = mapping(info).map_err(during(format!("material {index}")))?;
        let &texture::Texture { source: image, sampler, .. } = item(&accessors.root.textures, info.index, "texture")?;
        if let Some(sampler) = sampler.map(|sampler| item(&accessors.root.samplers, sampler, "sampler")).transpose()? {
            surface.wrap = [sampler.wrap_s, sampler.wrap_t].map(wrap);
        }
        let Some(places) = attribute(primitive, Semantic::TexCoords(set)) else {
            links.warn(format!("the texture of material {index} is left off a mesh with no TEXCOORD_{set}"));
            return Ok(());
        };
        if let Some(texture) = self.texture(image, accessors, links)? {
            let places = accessors.floats(places, 2)?;
            one_each(&format!("TEXCOORD_{set}"), places.len() / 2, points)?;
            let places =
                places.chunks_exact(2).map(|place| texture_from_mesh.transform_point2(Vec2::from_slice(place)));
            surface.texture = Some((texture, places.collect()));
        }
        Ok(())
    }

    fn texture(
        &mut self,
        index: Index<Image>,
        accessors: &Accessors,
        links: &mut Links,
    ) -> Result<Option<Arc<Texture>>, String> {
        // The `gltf` crate uses this index for a texture whose image is given only by an extension.
        if index.value() == u32::MAX as usize {
            links.warn("a texture with no PNG or JPEG image is left off");
            return Ok(None);
        }
        if let Some(known) = self.0.get(&index.value()) {
            return Ok(known.clone());
        }
        let (image, name) = (item(&accessors.root.images, index, "image")?, format!("image {index}"));
        let bytes = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => accessors.view(view).map(Cow::from),
            (Some(uri), _) => match source(uri, links, Content::Image) {
                Ok(GltfSource::Inline(bytes)) => Ok(bytes.into()),
                Ok(GltfSource::File(path)) => links.image(&path).map(Cow::from),
                Err(cause) if uri.starts_with("data:") => Err(cause),
                Err(cause) => return Err(during(name)(cause)),
            },
            (None, None) => Err("it has neither a URI nor a buffer view".into()),
        };
        let texture = links.texture(&format!("the texture in {name}"), bytes);
        self.0.insert(index.value(), texture.clone());
        Ok(texture)
    }
}

fn wrap(mode: Checked<WrappingMode>) -> Wrap {
    match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}

fn light(colour: &[f32]) -> Vec3 {
    Vec3::from_slice(colour).clamp(Vec3::ZERO, Vec3::ONE)
}

/// Which set of coordinates a texture uses, and what `KHR_texture_transform` does to them.
fn mapping(info: &texture::Info) -> Result<(u32, Affine2), String> {
    let Some(change) = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref()) else {
        return Ok((info.tex_coord, Affine2::IDENTITY));
    };
    let (scale, angle, offset) = (change.scale.0, change.rotation.0, change.offset.0);
    [&scale[..], &[angle], &offset].into_iter().try_for_each(in_range)?;
    let texture_from_mesh = Affine2::from_scale_angle_translation(scale.into(), -angle, offset.into());
    Ok((change.tex_coord.unwrap_or(info.tex_coord), texture_from_mesh))
}
