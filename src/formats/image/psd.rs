//! Reading Photoshop's PSD and PSB files, with ag-psd. A layer's pixels are decoded only when it is drawn.

use std::path::Path;
use std::sync::Arc;

use ag_psd::psd::{self, ReadOptions};
use ag_psd::{PixelData, ReadError};
use glam::{DVec2, UVec2};
use resvg::tiny_skia::BlendMode;

use super::OpenedImage;
use super::fault::Fault;
use super::layers::{Layer, LayerPatch, LayeredPainting, LazyPatch, MAX_NESTING, blend_named};
use super::survey::{area, big_endian};
use crate::formats::ArtPart;

impl From<ReadError> for Fault {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::StrictViolation(cause) if cause.starts_with("Color mode") => {
                Self::new("a PSD is read only if it is RGB, grey or indexed; change its mode, or save it as TIFF")
            }
            error => Self::damaged("PSD", error),
        }
    }
}

fn patch(pixels: Option<PixelData>, [left, top]: [Option<f64>; 2]) -> Option<LayerPatch> {
    pixels.map(|PixelData { width, height, data }| LayerPatch {
        corner: DVec2::new(left.unwrap_or(0.0), top.unwrap_or(0.0)).as_ivec2(),
        size: UVec2::new(width, height),
        pixels: data.as_chunks().0.into(),
    })
}

/// Refuses a layer's or a mask's box if it is past the limits.
fn check_box(edges: [Option<f64>; 4]) -> Result<(), Fault> {
    let [left, top, right, bottom] = edges.map(|edge| edge.unwrap_or(0.0));
    area([(right - left) as u32, (bottom - top) as u32]).map(drop)
}

fn layer(mut source: psd::Layer, depth: usize) -> Result<Layer, Fault> {
    if depth > MAX_NESTING {
        return Err(Fault::new(format!("its groups nest deeper than the limit of {MAX_NESTING}")));
    }
    let children = source.children.take().into_iter().flatten().map(|child| layer(child, depth + 1));
    let (children, source) = (children.collect::<Result<Vec<_>, _>>()?, Arc::new(source));
    let (info, mode) = (&source.additional_info, source.blend_mode.unwrap_or(psd::BlendMode::Normal));
    let (name, blend) = (info.name.clone().unwrap_or_default(), blend_named(&format!("{mode:?}")));
    let has_effects = info.effects.as_ref().is_some_and(|effects| effects.disabled != Some(true));
    let left_out =
        [(info.adjustment.is_some(), "adjustment"), (has_effects, "effects"), (blend.is_none(), "blend mode")];
    let warning = left_out.into_iter().find(|(has, _)| *has).map(|(_, what)| {
        format!("the layer \"{name}\" is drawn without its {what}; merge or rasterise it in the painting program")
    });
    let (for_pixels, for_mask) = (source.clone(), source.clone());
    let pixels = move || {
        let psd::Layer { left, top, right, bottom, .. } = *for_pixels;
        check_box([left, top, right, bottom])?;
        Ok(patch(ag_psd::get_layer_image_data(&for_pixels)?, [left, top]))
    };
    let mask = info.mask.as_ref().filter(|mask| mask.disabled != Some(true)).map(|mask| {
        let psd::LayerMaskData { left, top, right, bottom, default_color, .. } = *mask;
        let levels = move || {
            check_box([left, top, right, bottom])?;
            Ok(patch(ag_psd::get_layer_mask_image_data(&for_mask)?, [left, top]))
        };
        (Box::new(levels) as LazyPatch, default_color.unwrap_or(0.0) as u8)
    });
    Ok(Layer {
        name,
        is_hidden: source.hidden == Some(true),
        opacity: (source.opacity.unwrap_or(1.0) * info.fill_opacity.unwrap_or(1.0)).clamp(0.0, 1.0) as f32,
        blend: blend.unwrap_or(BlendMode::SourceOver),
        passes_through: mode == psd::BlendMode::PassThrough,
        is_clipped: source.clipping == Some(true),
        patch: children.is_empty().then(|| Box::new(pixels) as LazyPatch),
        mask,
        children,
        warning,
    })
}

/// The colour profile, which is the image resource numbered 1039. ag-psd passes over it.
fn profile(bytes: &[u8]) -> Option<Vec<u8>> {
    let section = |at: usize| bytes.get(at + 4..)?.get(..big_endian(bytes.get(at..at + 4)?) as usize);
    let start = 30 + section(26)?.len();
    let mark = memchr::memmem::find(section(start)?, b"8BIM\x04\x0f\0\0")?;
    section(start + 4 + mark + 8).map(Vec::from)
}

pub fn open(path: &Path) -> Result<OpenedImage, Fault> {
    let (bytes, yes) = (std::fs::read(path)?, Some(true));
    let options =
        ReadOptions { use_raw_data: yes, skip_thumbnail: yes, skip_linked_files_data: yes, ..Default::default() };
    let mut document = ag_psd::read_psd(&bytes, &options)?;
    let layers = document.children.take().into_iter().flatten().map(|own| layer(own, 0));
    let (layers, resources) =
        (layers.collect::<Result<Vec<_>, _>>()?, document.image_resources.take().unwrap_or_default());
    // Unless it is told to maximise compatibility, Photoshop saves a blank picture in place of the merged one.
    let is_merged = layers.is_empty() || resources.version_info.is_none_or(|info| info.has_real_merged_data);
    let size = [document.width as u32, document.height as u32];
    let merged = move || Ok(patch(ag_psd::get_composite_image_data(&document)?, [None; 2]));
    let merged = is_merged.then(|| Box::new(merged) as LazyPatch);
    LayeredPainting { size, layers, merged, icc: profile(&bytes), chosen: ArtPart::Whole }
        .open(resources.resolution_info.map(|info| info.vertical_resolution))
}
