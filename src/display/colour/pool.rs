//! What stays on the adapter from frame to frame. Whatever a frame does not ask for is let go.

use std::sync::Arc;

use glam::DVec3;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::model::ModelRenderer;
use super::paints;
use super::recording::RenderTarget;
use crate::cel::display_list::DisplayList;
use crate::cel::drawing::{PicturePixels, VectorPaint};
use crate::cel::error::{Error, Result};
use crate::cel::painting::{Cycle, Painting, Texels};
use crate::cel::screen::{Canvas, CoverageCells, CoverageTree};
use crate::cel::style::{Cycling, PlaneStyle};
use crate::cel::swatches::PaletteIndex;
use crate::display::Gpu;
use crate::display::reuse::{FrameCache, Table};

/// Layer sizes are rounded up to a multiple of this, so that one texture can be reused while a blur changes.
const LAYER_STEP_PX: u32 = 32;
/// A painting that is staged for upload is a third copy in memory, so past this many bytes the uploads are waited for.
const MAX_STAGED_BYTES: usize = 8 << 20;

/// A value that is compared by its address. Holding it stops that address from being used for another.
struct ByAddress<T>(Arc<T>);

impl<T> PartialEq for ByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The plane's style and the version of the palette, with which a table of colours was made.
type Colouring = (ByAddress<PlaneStyle>, u64);

/// An indexed painting's palette, with what it was made from and the time for which it was made.
type PaletteTexture = (wgpu::TextureView, Option<(Colouring, f64)>);

/// A table of the colours of one plane's marks.
struct PaintTable {
    table: Table,
    made_from: Option<(ByAddress<VectorPaint>, Colouring)>,
    has_gradients: bool,
    /// The texels of the plane's pictures, and the pictures that they are from. They outlast the marks of an inbetween.
    texels: Option<(Table, Vec<ByAddress<PicturePixels>>)>,
}

/// The textures and buffers that the colour renderer keeps on the adapter between frames.
#[derive(Default)]
pub struct ResourcePool {
    /// Each painting's texture and its size in bytes, by the painting's serial.
    paintings: FrameCache<u64, (wgpu::Texture, usize)>,
    /// Views of those textures, by the texture, the first mip level and whether that is the only one.
    views: FrameCache<(wgpu::Texture, usize, bool), wgpu::TextureView>,
    /// The renderer of models, which is made when it is first needed.
    models: Option<ModelRenderer>,
    /// The palettes of indexed paintings, by the plane and the serial.
    palettes: FrameCache<(usize, u64), PaletteTexture>,
    /// This and `paints` are found by the plane's index in the display list.
    cells: FrameCache<usize, (Table, Option<ByAddress<CoverageCells>>)>,
    paints: FrameCache<usize, PaintTable>,
    /// The buffers of trees, by the address of their paint.
    trees: FrameCache<usize, (Table, Arc<VectorPaint>)>,
    layers: FrameCache<(&'static str, [u32; 2]), wgpu::TextureView>,
    /// The last palette, and a number that rises whenever it changes.
    palette: (Option<ByAddress<PaletteIndex>>, Vec<DVec3>, u64),
    /// The bytes of paintings that this frame has sent and not waited for.
    staged: usize,
    /// The bytes of vector paint that have been sent to the adapter so far.
    pub paint_bytes_uploaded: u64,
}

/// The index of the largest of a painting's mip levels that the adapter can hold.
pub fn first_level(gpu: &Gpu, painting: &Painting) -> usize {
    let most = gpu.device.limits().max_texture_dimension_2d;
    painting.levels.iter().position(|level| level.size[0].max(level.size[1]) <= most).unwrap_or_default()
}

fn upload(gpu: &Gpu, painting: &Painting) -> wgpu::Texture {
    let format = match painting.texels {
        Texels::Srgb => TextureFormat::Rgba8UnormSrgb,
        Texels::Half => TextureFormat::Rgba16Float,
        Texels::Paired { .. } => TextureFormat::Rgba8Unorm,
    };
    let levels = painting.levels[first_level(gpu, painting)..].iter().map(|level| (level.size, &level.bytes[..]));
    gpu.texture_of("painting", format, &levels.collect::<Vec<_>>())
}

impl ResourcePool {
    /// Starts on a display list: notes its palette, and keeps what its planes have, though they may be hidden.
    pub fn begin(&mut self, display_list: &DisplayList) {
        let (index, lights) = (Some(ByAddress(display_list.swatches.index.clone())), &display_list.swatches.lights);
        if (&index, lights) != (&self.palette.0, &self.palette.1) && !(lights.is_empty() && self.palette.1.is_empty()) {
            self.palette = (index, lights.clone(), self.palette.2 + 1);
        }
        for cel in display_list.planes.iter().map(|placed| &placed.cel) {
            cel.paintings.iter().for_each(|placed_image| self.paintings.keep(placed_image.painting.serial()));
            cel.vector_paint.iter().for_each(|paint| self.trees.keep(Arc::as_ptr(paint).addr()));
        }
    }

    /// Makes the renderer of models, if that has not been done.
    pub fn compile_models(&mut self, gpu: &Gpu) -> &mut ModelRenderer {
        self.models.get_or_insert_with(|| ModelRenderer::new(gpu))
    }

    fn uploaded(&mut self, gpu: &Gpu, painting: &Painting) -> wgpu::Texture {
        let make = || {
            if self.staged > MAX_STAGED_BYTES {
                gpu.queue.submit([]);
                // A lost device is reported later, when the frame is waited for.
                drop(gpu.finish());
                self.staged = 0;
            }
            self.staged += painting.bytes();
            (upload(gpu, painting), painting.bytes())
        };
        self.paintings.get(painting.serial(), make).0.clone()
    }

    /// A view of the mip levels of a plane's painting from `level` on, or of that one if it `is_alone`.
    pub fn painting(
        &mut self,
        gpu: &Gpu,
        plane: usize,
        painting: &Painting,
        level: usize,
        is_alone: bool,
    ) -> wgpu::TextureView {
        let texture = match &painting.model {
            None => self.uploaded(gpu, painting),
            Some(model) => {
                let textures = model.mesh.batches.iter().map(|batch| batch.texture.as_deref());
                let mut view = |own: &Painting| self.painting(gpu, plane, own, first_level(gpu, own), false);
                let textures: Vec<_> = textures.map(|texture| texture.map(&mut view)).collect();
                let levels = if is_alone { level + 1 } else { painting.levels.len() };
                self.compile_models(gpu).draw(gpu, plane, (painting, model), levels, &textures)
            }
        };
        let view = || {
            let (base_mip_level, mip_level_count) =
                ((level - first_level(gpu, painting)) as u32, is_alone.then_some(1));
            texture.create_view(&wgpu::TextureViewDescriptor { base_mip_level, mip_level_count, ..Default::default() })
        };
        self.views.get((texture.clone(), level, is_alone), view).clone()
    }

    pub fn painting_bytes(&self) -> usize {
        self.paintings.values().map(|(_, bytes)| bytes).sum()
    }

    /// The palette of an indexed painting on one plane. `key` is the plane's index and the painting's serial.
    pub fn palette(
        &mut self,
        gpu: &Gpu,
        key: (usize, u64),
        (colours, cycles): (&[[u8; 3]], &[Cycle]),
        style: &Arc<PlaneStyle>,
        display_list: &DisplayList,
    ) -> wgpu::TextureView {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let make = || {
            (
                gpu.texture("palette", [256, 1], 1, TextureFormat::Rgb10a2Unorm, usage)
                    .create_view(&Default::default()),
                None,
            )
        };
        let (view, made_from) = self.palettes.get(key, make);
        let is_cycling = style.cycling != Cycling::Off && !style.cycles.as_deref().unwrap_or(cycles).is_empty();
        let inputs =
            Some(((ByAddress(style.clone()), self.palette.2), if is_cycling { display_list.seconds } else { 0.0 }));
        if *made_from != inputs {
            let words = paints::of_entries(display_list.swatches.indexed(colours, style, cycles, display_list.seconds));
            let (texture, layout) = (view.texture(), wgpu::TexelCopyBufferLayout::default());
            gpu.queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(&words), layout, texture.size());
            *made_from = inputs;
        }
        view.clone()
    }

    /// The table of the colours of a plane's marks, whether any of them is a gradient or a picture, and the texels of its
    /// pictures if it has any.
    pub fn paints(
        &mut self,
        gpu: &Gpu,
        plane: usize,
        paint: &Arc<VectorPaint>,
        style: &Arc<PlaneStyle>,
        display_list: &DisplayList,
    ) -> (wgpu::Buffer, bool, Option<wgpu::Buffer>) {
        let table = || Table::new(gpu, BufferUsages::STORAGE);
        let make = || PaintTable { table: table(), made_from: None, has_gradients: false, texels: None };
        let (own, inputs) = (
            self.paints.get(plane, make),
            Some((ByAddress(paint.clone()), (ByAddress(style.clone()), self.palette.2))),
        );
        if own.made_from != inputs {
            let pixels = paint.pixels();
            let words = paints::of_vector_paint(paint, &pixels, &display_list.swatches, style);
            own.table.write(gpu, &[bytemuck::cast_slice(&words)]);
            (own.made_from, own.has_gradients) = (inputs, words.len() > paint.marks.len());
            let wanted = Vec::from_iter(pixels.iter().cloned().map(ByAddress));
            own.texels = (!pixels.is_empty()).then(|| own.texels.take().unwrap_or_else(|| (table(), Vec::new())));
            if let Some((texels, held)) = own.texels.as_mut().filter(|(_, held)| *held != wanted) {
                texels.write(gpu, &Vec::from_iter(pixels.iter().map(|own| own.texels.as_flattened())));
                *held = wanted;
            }
        }
        (own.table.buffer.clone(), own.has_gradients, own.texels.as_ref().map(|(texels, _)| texels.buffer.clone()))
    }

    /// A buffer of a plane's coverage cells: their nodes, then the heads of their lists, then their masks.
    pub fn cells(&mut self, gpu: &Gpu, plane: usize, cells: &Arc<CoverageCells>) -> Result<wgpu::Buffer> {
        let parts =
            [bytemuck::cast_slice(&cells.nodes), bytemuck::cast_slice(&cells.heads), cells.masks.as_flattened()];
        let (bytes, most) = (parts.iter().map(|part| part.len() as u64).sum::<u64>(), gpu.max_storage_bytes());
        if bytes > most {
            return Err(Error::Device(format!(
                "the edges of one cel need a buffer of {} MiB, and \"{}\" allows {}; choose a smaller --size",
                bytes >> 20,
                gpu.name(),
                most >> 20
            )));
        }
        let (table, held) = self.cells.get(plane, || (Table::new(gpu, BufferUsages::STORAGE), None));
        if held.replace(ByAddress(cells.clone())) != Some(ByAddress(cells.clone())) {
            table.write(gpu, &parts);
            self.paint_bytes_uploaded += bytes;
        }
        Ok(table.buffer.clone())
    }

    /// A buffer of a tree: its nodes, and then its branches.
    pub fn tree(&mut self, gpu: &Gpu, tree: &CoverageTree) -> wgpu::Buffer {
        let upload = || {
            let mut table = Table::new(gpu, BufferUsages::STORAGE);
            table.write(gpu, &[bytemuck::cast_slice(&tree.nodes), bytemuck::cast_slice(&tree.branches)]);
            self.paint_bytes_uploaded += tree.bytes() as u64;
            (table, tree.vector_paint.clone())
        };
        self.trees.get(Arc::as_ptr(&tree.vector_paint).addr(), upload).0.buffer.clone()
    }

    /// A target in which to draw `canvas`. The same texture is returned for the same `job` and about the same size.
    pub fn layer(&mut self, gpu: &Gpu, job: &'static str, canvas: Canvas) -> RenderTarget {
        let most = gpu.device.limits().max_texture_dimension_2d;
        let size = canvas.size.to_array().map(|side| side.next_multiple_of(LAYER_STEP_PX).min(most));
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let make = || gpu.texture(job, size, 1, LIGHT, usage).create_view(&Default::default());
        RenderTarget { view: self.layers.get((job, size), make).clone(), canvas }
    }

    pub fn sweep(&mut self) {
        self.paintings.sweep();
        self.views.sweep();
        self.models.iter_mut().for_each(ModelRenderer::sweep);
        self.palettes.sweep();
        self.cells.sweep();
        self.paints.sweep();
        self.trees.sweep();
        self.layers.sweep();
        self.staged = 0;
    }
}

/// The format of the layers in which light is summed.
pub const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
