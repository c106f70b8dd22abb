//! Timing a frame's two halves by the adapter's own clock.

use std::time::Duration;

use wgpu::{BufferUsages, ComputePassDescriptor, ComputePassTimestampWrites};

use crate::display::Gpu;

/// The timestamps in a frame: the start of the beam, the start of the stages after it, and the end.
const STAMPS: u32 = 3;

/// The timestamp queries for one frame, and the buffers through which they are read.
pub struct Stopwatch {
    stamps: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl Stopwatch {
    /// `None` if the adapter has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let bytes = u64::from(STAMPS * wgpu::QUERY_SIZE);
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            stamps: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: STAMPS,
            }),
            resolved: gpu.buffer("timestamps", bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: gpu.buffer("timestamps", bytes, BufferUsages::COPY_DST | BufferUsages::MAP_READ),
        })
    }

    /// Describes a pass that writes the given timestamps at its start and end. Some adapters can time only passes.
    pub fn pass(&self, start: u32, end: Option<u32>) -> ComputePassDescriptor<'_> {
        let writes = ComputePassTimestampWrites {
            query_set: &self.stamps,
            beginning_of_pass_write_index: Some(start),
            end_of_pass_write_index: end,
        };
        ComputePassDescriptor { label: None, timestamp_writes: Some(writes) }
    }

    /// Copies out the frame's timestamps. They must be read before this is called again.
    pub fn stop(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.resolve_query_set(&self.stamps, 0..STAMPS, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., |_| {});
    }

    /// Reads the times of the frame's two halves. The adapter must have finished the frame.
    pub fn read(&self, gpu: &Gpu) -> Option<[Duration; 2]> {
        let stamps: [u64; STAMPS as usize] = bytemuck::pod_read_unaligned(&self.readable.get_mapped_range(..).ok()?);
        self.readable.unmap();
        let nanoseconds = |half: usize| {
            stamps[half + 1].saturating_sub(stamps[half]) as f64 * f64::from(gpu.queue.get_timestamp_period())
        };
        Some([0, 1].map(|half| Duration::from_nanos(nanoseconds(half) as u64)))
    }
}
