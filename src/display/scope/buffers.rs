//! The scope's buffers whose sizes follow the picture's.

use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages};

use super::layout::{ScopeVariant, Uniforms, empty_queues};
use super::sizes::{GROUP, LONG_BEAM_ROOM, TILE_PX};
use crate::cel::error::{Error, Result};
use crate::display::{Gpu, Pixels, Tuning};

/// The bytes in each long segment that a frame shares out among threads.
pub const BEAM_BYTES: u64 = 48;
const QUAD_BYTES: u64 = 16;

/// The scope's buffers, each named as the shaders name it.
pub struct ScopeBuffers {
    pub size: [u32; 2],
    pub tiles: [u32; 2],
    pub picture_row_quads: u32,
    pub picture_row_bytes: u32,
    pub uniforms: Buffer,
    pub splat: Buffer,
    pub touched: Buffer,
    pub long_beams: Buffer,
    pub queues: Buffer,
    empty_queues: Buffer,
    pub lists: Buffer,
    pub drives: Buffer,
    pub levels: Buffer,
    pub quad_lives: Buffer,
    pub lives: Buffer,
    pub corner_shares: Buffer,
    pub corner_levels: Buffer,
    pub corner_lives: Buffer,
    pub corner_light: Buffer,
    pub halo_rows: Buffer,
    pub halo: Buffer,
    pub picture: Buffer,
}

impl ScopeBuffers {
    pub fn new(gpu: &Gpu, size: [u32; 2], variant: &ScopeVariant) -> Result<Self> {
        let tiles = size.map(|side| side.div_ceil(TILE_PX));
        let [across, down] = tiles.map(u64::from);
        let tile_count = across * down;
        let [level_words, guns, halo_layers] =
            [variant.level_words(), variant.guns, variant.halo_layers()].map(u64::from);
        // The shaders size their own dispatches, and nothing checks those against the adapter's limit.
        if tile_count.div_ceil(GROUP.into()) > gpu.device.limits().max_compute_workgroups_per_dimension.into() {
            let cause = format!("a {}x{} picture is too large for \"{}\"", size[0], size[1], gpu.name());
            return Err(Error::Device(cause + "; choose a smaller --size"));
        }
        let splat_cells: u64 =
            tiles.iter().map(|tiles| u64::from(tiles * TILE_PX + 2 * (variant.spot_reach + TILE_PX))).product();
        let corner_quads = (across + 1).div_ceil(4) * (down + 1);
        let picture_row_quads = (2 * tiles[0]).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / QUAD_BYTES as u32);
        let picture_row_bytes =
            picture_row_quads * QUAD_BYTES as u32 * if variant.pixels == Pixels::Linear { 4 } else { 1 };
        let storage = |label: &str, bytes: u64, usage: BufferUsages| {
            if bytes > gpu.max_storage_bytes() {
                let ([width, height], most) = (size, gpu.max_storage_bytes() >> 20);
                let cause = format!(
                    "a {width}x{height} picture needs a buffer of {} MiB, and \"{}\" allows {most}",
                    bytes >> 20,
                    gpu.name()
                );
                return Err(Error::Device(cause + "; choose a smaller --size"));
            }
            Ok(gpu.buffer(label, bytes, BufferUsages::STORAGE | usage))
        };
        let (kept, cleared) = (BufferUsages::empty(), BufferUsages::COPY_DST);
        let empty_queues = empty_queues(gpu.tuning, variant.guns);
        Ok(Self {
            size,
            tiles,
            picture_row_quads,
            picture_row_bytes,
            picture: storage(
                "picture",
                u64::from(picture_row_bytes) * down * u64::from(TILE_PX),
                BufferUsages::COPY_SRC,
            )?,
            levels: storage("levels", (tile_count * 16 * level_words).max(1) * QUAD_BYTES, kept)?,
            quad_lives: storage("quad lives", tile_count * 8 * 4, kept)?,
            uniforms: gpu.buffer(
                "uniforms",
                size_of::<Uniforms>() as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            splat: storage("splat", guns * splat_cells * 4, cleared)?,
            touched: storage("touched", tile_count * 4, cleared)?,
            long_beams: storage("long beams", u64::from(LONG_BEAM_ROOM) * BEAM_BYTES, kept)?,
            queues: storage("queues", size_of_val(&empty_queues) as u64, cleared | BufferUsages::INDIRECT)?,
            empty_queues: gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("empty queues"),
                contents: bytemuck::bytes_of(&empty_queues),
                usage: BufferUsages::COPY_SRC,
            }),
            lists: storage("lists", 3 * tile_count * 4, kept)?,
            drives: storage("drives", guns * tile_count * 8 * QUAD_BYTES, kept)?,
            lives: storage("lives", tile_count * 4, kept)?,
            corner_shares: storage("corner shares", guns * tile_count * QUAD_BYTES, cleared)?,
            corner_levels: storage("corner levels", corner_quads * level_words.max(1) * QUAD_BYTES, kept)?,
            corner_lives: storage("corner lives", corner_quads * 4, kept)?,
            corner_light: storage("corner light", halo_layers * corner_quads * QUAD_BYTES, kept)?,
            halo_rows: storage("halo rows", halo_layers * (across + 2) * (down + 1) * 8, kept)?,
            halo: storage("halo", halo_layers * (across + 2) * (down + 2) * 4, kept)?,
        })
    }

    /// Clears the buffers and queues that a frame adds to. A graphics card has wiped its splat grid already.
    pub fn begin_frame(&self, encoder: &mut wgpu::CommandEncoder, tuning: Tuning) {
        let splat = (tuning == Tuning::Software).then_some(&self.splat);
        for buffer in [&self.touched, &self.corner_shares].into_iter().chain(splat) {
            encoder.clear_buffer(buffer, 0, None);
        }
        encoder.copy_buffer_to_buffer(&self.empty_queues, 0, &self.queues, 0, None);
    }
}
