//! Bringing a picture back from the adapter.

use bytemuck::Pod;

use super::{Gpu, Scope};
use crate::error::{Error, Result};

/// The scope's last picture, top row first, with its black bars. `P` is one pixel of the scope's
/// [`Pixels`](super::Pixels): `[u8; 4]` or `[f32; 4]`.
pub fn read_back<P: Pod>(gpu: &Gpu, scope: &Scope) -> Result<Vec<P>> {
    let (picture, viewport) = (scope.picture(), scope.viewport());
    let staging =
        gpu.buffer("read-back", picture.buffer.size(), wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(picture.buffer, 0, &staging, 0, None);
    // A failure to map shows when the range is asked for.
    encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., |_| {});
    gpu.queue.submit([encoder.finish()]);
    gpu.finish()?;
    let bytes = staging
        .get_mapped_range(..)
        .map_err(|error| Error::Device(format!("cannot read the picture back: {error}")))?;

    let [[width, height], [left, top], [across, down]] =
        [viewport.output, viewport.origin, viewport.size].map(|pair| pair.map(|px| px as usize));
    let mut pixels = vec![P::zeroed(); width * height];
    let rows = bytes.chunks(picture.layout.bytes_per_row.unwrap_or(1) as usize).take(down);
    for (to, from) in pixels.chunks_mut(width).skip(top).zip(rows) {
        bytemuck::cast_slice_mut(&mut to[left..left + across]).copy_from_slice(&from[..across * size_of::<P>()]);
    }
    Ok(pixels)
}
