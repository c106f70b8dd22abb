//! Bringing a picture back from the adapter.

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::{Gpu, Monitor, PictureSource};
use crate::cel::error::{Error, Result};
use crate::cel::screen::Canvas;
use crate::cel::view::Viewport;

/// A picture that is being copied back from the adapter. The adapter can be given more to do meanwhile.
pub struct PendingReadback {
    staging: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    row_bytes: usize,
    viewport: Viewport,
    canvas: Canvas,
}

impl PendingReadback {
    /// Starts copying a monitor's last picture, using `spare` as the staging buffer if it is large enough.
    pub fn start(gpu: &Gpu, monitor: &dyn Monitor, spare: Option<wgpu::Buffer>) -> Result<Self> {
        let (picture, canvas) = (monitor.picture(), monitor.canvas());
        let row_bytes = match &picture {
            PictureSource::Buffer(from) => from.layout.bytes_per_row,
            PictureSource::Texture(from) => from.format().block_copy_size(None).map(|each| each * from.width()),
            PictureSource::Blank => None,
        };
        let row_bytes = row_bytes.ok_or_else(|| Error::Device("there is no picture to read back".into()))?;
        let row_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = u64::from(row_bytes) * u64::from(canvas.size.y);
        let staging = spare.filter(|spare| spare.size() >= bytes);
        let staging =
            staging.unwrap_or_else(|| gpu.buffer("read-back", bytes, BufferUsages::COPY_DST | BufferUsages::MAP_READ));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        match picture {
            PictureSource::Buffer(from) => encoder.copy_buffer_to_buffer(from.buffer, 0, &staging, 0, bytes),
            PictureSource::Texture(from) => encoder.copy_texture_to_buffer(
                from.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &staging, layout },
                from.size(),
            ),
            PictureSource::Blank => {}
        }
        // A failure to map shows when the range is asked for.
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., |_| {});
        let submission = gpu.queue.submit([encoder.finish()]);
        Ok(Self { staging, submission, row_bytes: row_bytes as usize, viewport: monitor.viewport(), canvas })
    }

    /// Waits for the copy, and puts `part` of the frame in its place among the `pixels` of the whole output. Returns
    /// the staging buffer for reuse. `P` must match the display's [`Pixels`](super::Pixels): `[u8; 4]` or `[f32; 4]`.
    pub fn finish<P: Pod>(self, gpu: &Gpu, part: Canvas, pixels: &mut [P]) -> Result<wgpu::Buffer> {
        gpu.wait_for(Some(self.submission))?;
        let bytes = self
            .staging
            .get_mapped_range(..)
            .map_err(|error| Error::Device(format!("cannot read the picture back: {error}")))?;
        let [[from_x, from_y], [left, top], [across, down]] =
            [part.origin - self.canvas.origin, part.origin + glam::UVec2::from(self.viewport.origin), part.size]
                .map(|pair| pair.to_array().map(|px| px as usize));
        let rows = bytes.chunks(self.row_bytes).skip(from_y).take(down);
        for (to, from) in pixels.chunks_mut(self.viewport.output[0] as usize).skip(top).zip(rows) {
            bytemuck::cast_slice_mut(&mut to[left..left + across])
                .copy_from_slice(&from[from_x * size_of::<P>()..][..across * size_of::<P>()]);
        }
        drop(bytes);
        self.staging.unmap();
        Ok(self.staging)
    }
}

/// Reads back a monitor's last picture, top row first, with its black bars.
pub fn read_back<P: Pod>(gpu: &Gpu, monitor: &dyn Monitor) -> Result<Vec<P>> {
    let mut pixels = bytemuck::zeroed_vec(monitor.viewport().output.iter().map(|&side| side as usize).product());
    PendingReadback::start(gpu, monitor, None)?.finish(gpu, monitor.canvas(), &mut pixels)?;
    Ok(pixels)
}
