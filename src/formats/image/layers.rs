//! The layers of a painting, and how they are composited. `psd` and `ora` read them.

use glam::{IVec2, UVec2};
use resvg::tiny_skia::{BlendMode, ColorU8, Pixmap, PixmapPaint, Transform};

use super::fault::{Fault, Warnings};
use super::pixels::straighten;
use super::profile::Profile;
use super::survey::area;
use super::{ImageHeader, OpenedImage, PictureReader};
use crate::cel::painting::{Raster, Samples};
use crate::formats::ArtPart;
use crate::formats::blending::unblend;
use crate::formats::part::{no_layer_named, no_part_at};

/// Groups may nest this deeply. Each one that is open holds a whole picture.
pub const MAX_NESTING: usize = 32;

/// Some pixels with straight alpha, and where their corner is on the canvas.
pub struct LayerPatch {
    pub corner: IVec2,
    pub size: UVec2,
    pub pixels: Vec<[u8; 4]>,
}

/// A function that decodes a patch when it is wanted, if there is one.
pub type LazyPatch = Box<dyn Fn() -> Result<Option<LayerPatch>, Fault> + Send>;

/// A layer, or a group of layers.
pub struct Layer {
    pub name: String,
    pub is_hidden: bool,
    pub opacity: f32,
    pub blend: BlendMode,
    /// Whether it is a group whose layers are blended with what is behind the group, and not only with each other.
    pub passes_through: bool,
    /// Whether it shows only where the layer below does.
    pub is_clipped: bool,
    pub patch: Option<LazyPatch>,
    /// A patch whose first channel says how much of the layer shows, and the level outside that patch.
    pub mask: Option<(LazyPatch, u8)>,
    /// From back to front.
    pub children: Vec<Layer>,
    /// A warning to give if the layer is drawn.
    pub warning: Option<String>,
}

/// A layered painting.
pub struct LayeredPainting {
    pub size: [u32; 2],
    /// From back to front.
    pub layers: Vec<Layer>,
    /// The picture as the artist's program composited it, if the file has that.
    pub merged: Option<LazyPatch>,
    pub icc: Option<Vec<u8>>,
    pub chosen: ArtPart,
}

/// Each layer that is not clipped, followed by those that are clipped to it.
fn clipping_groups(layers: &[Layer]) -> impl Iterator<Item = &[Layer]> + Clone {
    layers.chunk_by(|_, next| next.is_clipped)
}

fn shown(layers: &[Layer]) -> impl Iterator<Item = &[Layer]> + Clone {
    clipping_groups(layers).filter(|group| !group[0].is_hidden)
}

/// Every layer with any that are clipped to it, with the shallower ones first.
fn all(layers: &[Layer]) -> Vec<&[Layer]> {
    let clipped = layers.iter().filter(|layer| layer.is_clipped).map(std::slice::from_ref);
    clipping_groups(layers).chain(clipped).chain(layers.iter().flat_map(|layer| all(&layer.children))).collect()
}

fn blends(layer: &Layer) -> Option<BlendMode> {
    let inner = || layer.children.iter().filter(|child| !child.is_hidden && !child.is_clipped).find_map(blends);
    if layer.passes_through { inner() } else { Some(layer.blend).filter(|&mode| mode != BlendMode::SourceOver) }
}

fn lay(picture: &Pixmap, opacity: f32, blend_mode: BlendMode, canvas: &mut Pixmap) {
    let paint = PixmapPaint { opacity, blend_mode, ..PixmapPaint::default() };
    canvas.draw_pixmap(0, 0, picture.as_ref(), &paint, Transform::identity(), None);
}

impl LayerPatch {
    /// Calls `visit` with each pixel of the canvas that the patch covers, and the patch's own pixel there.
    fn over(&self, canvas: &mut Pixmap, mut visit: impl FnMut(&mut [u8; 4], [u8; 4])) {
        let size = UVec2::new(canvas.width(), canvas.height()).as_ivec2();
        let [low, high] =
            [self.corner, self.corner.saturating_add_unsigned(self.size)].map(|at| at.clamp(IVec2::ZERO, size));
        let rows = canvas.data_mut().as_chunks_mut().0.chunks_exact_mut(size.x as usize);
        for (y, row) in (0..).zip(rows).filter(|(y, _)| (low.y..high.y).contains(y) && low.x < high.x) {
            let start = (y - self.corner.y) as usize * self.size.x as usize + (low.x - self.corner.x) as usize;
            let own = self.pixels.get(start..).unwrap_or_default();
            row[low.x as usize..high.x as usize].iter_mut().zip(own).for_each(|(pixel, own)| visit(pixel, *own));
        }
    }

    fn copy_to(&self, canvas: &mut Pixmap) {
        self.over(canvas, |pixel, [red, green, blue, alpha]| {
            *pixel = bytemuck::cast(ColorU8::from_rgba(red, green, blue, alpha).premultiply());
        });
    }
}

/// Multiplies each pixel of `picture` by the alpha of the same pixel of `mask`.
fn mask_by(mask: &Pixmap, picture: &mut Pixmap) {
    lay(mask, 1.0, BlendMode::DestinationIn, picture);
}

impl LayeredPainting {
    pub fn open(self, dpi: Option<f64>) -> Result<OpenedImage, Fault> {
        area(self.size)?;
        let layers = shown(&self.layers).map(|group| group[0].name.clone()).collect();
        Ok((ImageHeader { dpi, layers, ..ImageHeader::still(self.size) }, Box::new(self)))
    }

    fn blank(&self) -> Result<Pixmap, Fault> {
        Pixmap::new(self.size[0], self.size[1]).ok_or_else(|| Fault::new("the painting has no pixels"))
    }

    /// Draws a layer and those that are clipped to it, on a canvas.
    fn draw(&self, group: &[Layer], canvas: &mut Pixmap, warnings: &mut Warnings) -> Result<(), Fault> {
        let (layer, clipped) = (&group[0], &group[1..]);
        layer.warning.iter().for_each(|warning| warnings.add(warning));
        if layer.passes_through && layer.opacity == 1.0 && layer.mask.is_none() && clipped.is_empty() {
            return shown(&layer.children).try_for_each(|child| self.draw(child, canvas, warnings));
        }
        let mut own = self.blank()?;
        layer
            .patch
            .as_ref()
            .map(|patch| patch())
            .transpose()?
            .flatten()
            .into_iter()
            .for_each(|patch| patch.copy_to(&mut own));
        shown(&layer.children).try_for_each(|child| self.draw(child, &mut own, warnings))?;
        if let Some((patch, outside)) = &layer.mask {
            let mut mask = self.blank()?;
            mask.data_mut().fill(*outside);
            patch()?.into_iter().for_each(|patch| patch.over(&mut mask, |pixel, [level, ..]| *pixel = [level; 4]));
            mask_by(&mask, &mut own);
        }
        if clipped.iter().any(|layer| !layer.is_hidden) {
            // The clipped layers are blended with the base's colours as if it were opaque, and then take its shape.
            let (shape, pixels) = (own.clone(), own.data_mut().as_chunks_mut().0);
            straighten(pixels);
            pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
            clipped.chunks(1).filter(|one| !one[0].is_hidden).try_for_each(|one| self.draw(one, &mut own, warnings))?;
            mask_by(&shape, &mut own);
        }
        lay(&own, layer.opacity, layer.blend, canvas);
        Ok(())
    }

    /// The layer that a part names, with those that are clipped to it.
    fn find(&self, part: &ArtPart) -> Result<Option<&[Layer]>, Fault> {
        let (all, mut stack) = (all(&self.layers), shown(&self.layers));
        let found = match part {
            ArtPart::Whole => return Ok(None),
            ArtPart::Stacked(index) => {
                stack.nth(*index).ok_or_else(|| no_part_at(*index, shown(&self.layers).count(), "layer"))
            }
            ArtPart::Layer(name) => (all.iter().copied().find(|group| group[0].name == *name))
                .ok_or_else(|| no_layer_named(name, all.iter().map(|group| group[0].name.as_str()))),
        };
        found.map(Some).map_err(Fault::new)
    }

    /// One layer by itself. If it is at the top level and has a blend mode, it gives that blend when it is laid over
    /// the layers behind it.
    fn alone(&self, group: &[Layer], warnings: &mut Warnings) -> Result<Pixmap, Fault> {
        let mut picture = self.blank()?;
        self.draw(group, &mut picture, warnings)?;
        let index = self.layers.iter().position(|layer| std::ptr::eq(layer, &group[0]));
        if let Some((index, mode)) = index.zip(blends(&group[0])) {
            let mut backdrop = self.blank()?;
            shown(&self.layers[..index]).try_for_each(|behind| self.draw(behind, &mut backdrop, warnings))?;
            let mut blended = backdrop.clone();
            self.draw(group, &mut blended, warnings)?;
            unblend(&mut picture, mode, &backdrop, &blended);
        }
        Ok(picture)
    }

    fn whole(&self, warnings: &mut Warnings) -> Result<Pixmap, Fault> {
        let mut picture = self.blank()?;
        match self.merged.as_ref().map(|merged| merged()).transpose()?.flatten() {
            Some(merged) => merged.copy_to(&mut picture),
            None => shown(&self.layers).try_for_each(|group| self.draw(group, &mut picture, warnings))?,
        }
        Ok(picture)
    }
}

impl PictureReader for LayeredPainting {
    fn picture(&mut self, _: usize, warnings: &mut Warnings) -> Result<Raster, Fault> {
        let picture = match self.find(&self.chosen)? {
            Some(group) => self.alone(group, warnings)?,
            None => self.whole(warnings)?,
        };
        let mut pixels: Vec<_> = bytemuck::cast_slice(picture.data()).into();
        straighten(&mut pixels);
        let mut samples = Samples::Bytes(pixels);
        let profile = self.icc.as_ref().and_then(|icc| Profile::unless_srgb(icc, warnings));
        profile.into_iter().for_each(|profile| profile.convert(&mut samples, warnings));
        Ok(Raster { size: self.size, samples })
    }

    fn choose(&mut self, layer: &ArtPart) -> Result<(), Fault> {
        self.find(layer)?;
        self.chosen = layer.clone();
        Ok(())
    }
}

/// The blend mode that has this name in CSS, in any case and with or without its hyphens.
pub fn blend_named(name: &str) -> Option<BlendMode> {
    Some(match name.to_ascii_lowercase().replace('-', "").as_str() {
        "normal" | "srcover" | "passthrough" => BlendMode::SourceOver,
        "multiply" => BlendMode::Multiply,
        "screen" => BlendMode::Screen,
        "overlay" => BlendMode::Overlay,
        "darken" => BlendMode::Darken,
        "lighten" => BlendMode::Lighten,
        "colordodge" => BlendMode::ColorDodge,
        "colorburn" => BlendMode::ColorBurn,
        "hardlight" => BlendMode::HardLight,
        "softlight" => BlendMode::SoftLight,
        "difference" => BlendMode::Difference,
        "exclusion" => BlendMode::Exclusion,
        "hue" => BlendMode::Hue,
        "saturation" => BlendMode::Saturation,
        "color" => BlendMode::Color,
        "luminosity" => BlendMode::Luminosity,
        "plus" | "lineardodge" => BlendMode::Plus,
        "dstin" => BlendMode::DestinationIn,
        "dstout" => BlendMode::DestinationOut,
        "srcatop" => BlendMode::SourceAtop,
        "dstatop" => BlendMode::DestinationAtop,
        _ => return None,
    })
}
