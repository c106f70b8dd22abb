//! What stays on the adapter from frame to frame. Whatever a frame does not ask for is let go.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use wgpu::{TextureFormat, TextureUsages};

use super::recording::RenderTarget;
use crate::cel::error::{Error, Result};
use crate::cel::painting::{Painting, Texels};
use crate::cel::screen::{Canvas, CoverageCells};
use crate::display::Gpu;

/// Layer sizes are rounded up to a multiple of this, so that one texture can be reused while a blur changes.
const LAYER_STEP_PX: u32 = 32;
/// A painting that is staged for upload is a third copy in memory, so past this many bytes the uploads are waited for.
const MAX_STAGED_BYTES: usize = 8 << 20;

/// A cache of what the last frame used. Each value has a flag that says whether this frame has asked for it.
struct FrameCache<K, V>(HashMap<K, (V, bool)>);

impl<K, V> Default for FrameCache<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash, V> FrameCache<K, V> {
    fn get(&mut self, key: K, make: impl FnOnce() -> V) -> &V {
        let (value, is_wanted) = self.0.entry(key).or_insert_with(|| (make(), true));
        *is_wanted = true;
        value
    }

    fn sweep(&mut self) {
        self.0.retain(|_, (_, is_wanted)| std::mem::take(is_wanted));
    }
}

/// The textures and buffers that the colour renderer keeps on the adapter between frames.
#[derive(Default)]
pub struct ResourcePool {
    /// Each painting's texture and its size in bytes, by the painting's serial.
    paintings: FrameCache<u64, (wgpu::Texture, usize)>,
    /// Buffers of coverage cells, by the cells' address. Keeping the `Arc` stops that address from being reused.
    cells: FrameCache<usize, (wgpu::Buffer, Arc<CoverageCells>)>,
    layers: FrameCache<(&'static str, [u32; 2]), wgpu::Texture>,
    /// The bytes of paintings that this frame has sent and not waited for.
    staged: usize,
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
    pub fn painting(&mut self, gpu: &Gpu, painting: &Painting) -> wgpu::Texture {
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

    /// Keeps a painting's texture, if it has one, through a frame in which it may be hidden.
    pub fn keep(&mut self, painting: &Painting) {
        self.paintings.0.entry(painting.serial()).and_modify(|(_, is_wanted)| *is_wanted = true);
    }

    pub fn painting_bytes(&self) -> usize {
        self.paintings.0.values().map(|((_, bytes), _)| bytes).sum()
    }

    /// A buffer of a cel's coverage cells: their nodes, then the heads of their lists, then their masks.
    pub fn cells(&mut self, gpu: &Gpu, cells: &Arc<CoverageCells>) -> Result<wgpu::Buffer> {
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
        let upload = || (gpu.buffer_of("cells", &parts, wgpu::BufferUsages::STORAGE), cells.clone());
        Ok(self.cells.get(Arc::as_ptr(cells).addr(), upload).0.clone())
    }

    /// A target in which to draw `canvas`. The same texture is returned for the same `job` and about the same size.
    pub fn layer(&mut self, gpu: &Gpu, job: &'static str, canvas: Canvas) -> RenderTarget {
        let most = gpu.device.limits().max_texture_dimension_2d;
        let size = canvas.size.to_array().map(|side| side.next_multiple_of(LAYER_STEP_PX).min(most));
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        RenderTarget {
            texture: self.layers.get((job, size), || gpu.texture(job, size, 1, LIGHT, usage)).clone(),
            canvas,
        }
    }

    pub fn sweep(&mut self) {
        self.paintings.sweep();
        self.cells.sweep();
        self.layers.sweep();
        self.staged = 0;
    }
}

/// The format of the layers in which light is summed.
pub const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
