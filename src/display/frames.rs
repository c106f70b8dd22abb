//! Keeping two frames in flight, and timing them.
//!
//! The processor prepares a frame while the adapter draws the one before. Nothing waits to see how long a frame took. Each
//! submission is put between two timestamps instead, and those are read once the adapter has reached them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use wgpu::BufferUsages;

use super::{Gpu, Tuning};
use crate::cel::error::Result;

/// The most submissions of one frame that are timed apart. Any more are timed together with the last.
const MAX_TIMED: usize = 64;

/// The parts of the adapter's work that are timed apart.
#[derive(Clone, Copy, Debug)]
pub enum AdapterWork {
    Beam,
    /// All that follows the beam on the scope.
    Phosphor,
    Paint,
}

/// The adapter's time on each part of a frame, in the order of [`AdapterWork`].
pub type AdapterTimes = [Duration; 3];

/// The timestamps of one frame, and the buffers through which they are read.
#[derive(Debug)]
struct Timestamps {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    /// The work between each pair of timestamps.
    works: Vec<AdapterWork>,
    is_ready: Arc<AtomicBool>,
}

impl Timestamps {
    /// `None` if the adapter has no timestamps.
    fn new(gpu: &Gpu) -> Option<Self> {
        let count = 2 * MAX_TIMED as u32;
        let bytes = u64::from(count * wgpu::QUERY_SIZE);
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count,
            }),
            resolved: gpu.buffer("timestamps", bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: gpu.buffer("timestamps", bytes, BufferUsages::COPY_DST | BufferUsages::MAP_READ),
            works: Vec::new(),
            is_ready: Arc::default(),
        })
    }

    /// Records an empty pass that writes one timestamp. Some adapters can time only passes.
    fn write(&self, encoder: &mut wgpu::CommandEncoder, index: usize) {
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index as u32),
        };
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) });
    }

    fn resolve(&self, encoder: &mut wgpu::CommandEncoder) {
        let is_ready = self.is_ready.clone();
        encoder.resolve_query_set(&self.queries, 0..2 * self.works.len() as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |_| {
            is_ready.store(true, Ordering::Release)
        });
    }

    /// Reads the times, and leaves the timestamps ready for another frame.
    fn read(&mut self, gpu: &Gpu) -> Option<AdapterTimes> {
        let stamps: [[u64; 2]; MAX_TIMED] = bytemuck::pod_read_unaligned(&self.readable.get_mapped_range(..).ok()?);
        self.readable.unmap();
        self.is_ready.store(false, Ordering::Release);
        let (mut times, tick_ns) = (AdapterTimes::default(), f64::from(gpu.queue.get_timestamp_period()));
        for (work, [start, end]) in self.works.drain(..).zip(stamps) {
            times[work as usize] += Duration::from_nanos((end.saturating_sub(start) as f64 * tick_ns) as u64);
        }
        Some(times)
    }
}

/// What is known so far of the frame that is being drawn.
#[derive(Debug)]
pub struct FrameRecord {
    started: Instant,
    /// The time spent in submitting, which is the driver's and may include waiting for the adapter.
    submitting: Duration,
    timestamps: Option<Timestamps>,
}

impl Gpu {
    fn record(&self) -> MutexGuard<'_, Option<FrameRecord>> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Submits the commands that `encode` records, and counts them as `work` if the frame is being timed.
    pub(super) fn submit(&self, work: AdapterWork, encode: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut timestamps = self.record().as_mut().and_then(|record| record.timestamps.take());
        if let Some(timestamps) = timestamps.as_mut().filter(|timestamps| timestamps.works.len() < MAX_TIMED) {
            timestamps.write(&mut encoder, 2 * timestamps.works.len());
            timestamps.works.push(work);
            // Once lavapipe has drawn anything, it puts off a timestamp until the next barrier or the submission's end.
            if self.tuning == Tuning::Software {
                let next = self.device.create_command_encoder(&Default::default());
                self.queue.submit([std::mem::replace(&mut encoder, next).finish()]);
            }
        }
        encode(&mut encoder);
        timestamps.iter().for_each(|timestamps| timestamps.write(&mut encoder, 2 * timestamps.works.len() - 1));
        let (commands, started) = (encoder.finish(), Instant::now());
        self.queue.submit([commands]);
        if let Some(record) = &mut *self.record() {
            (record.submitting, record.timestamps) = (record.submitting + started.elapsed(), timestamps);
        }
    }
}

/// The frames that an adapter has been given and may not have finished.
pub struct FrameQueue {
    gpu: Gpu,
    in_flight: VecDeque<(wgpu::SubmissionIndex, Timestamps)>,
    spare: Vec<Timestamps>,
    latest: AdapterTimes,
}

impl FrameQueue {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), in_flight: VecDeque::new(), spare: Vec::new(), latest: AdapterTimes::default() }
    }

    /// Runs `draw`, once no more than one earlier frame is unfinished. Returns its result, and the time that it took
    /// outside the driver's queue. An adapter with no timestamps is waited for, and that wait is taken as its time.
    pub fn draw<T>(&mut self, draw: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
        if let Some(before_last) = self.in_flight.len().checked_sub(2) {
            self.gpu.wait_for(Some(self.in_flight[before_last].0.clone()))?;
        }
        self.adapter_times()?;
        let timestamps = self.spare.pop().or_else(|| Timestamps::new(&self.gpu));
        *self.gpu.record() = Some(FrameRecord { started: Instant::now(), submitting: Duration::ZERO, timestamps });
        let (drawn, record) = (draw(), self.gpu.record().take());
        let Some(FrameRecord { started, submitting, timestamps }) = record else { return Ok((drawn?, Duration::ZERO)) };
        let own_time = started.elapsed().saturating_sub(submitting);
        match timestamps {
            Some(timestamps) if timestamps.works.is_empty() => self.spare.push(timestamps),
            Some(timestamps) => {
                let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
                timestamps.resolve(&mut encoder);
                self.in_flight.push_back((self.gpu.queue.submit([encoder.finish()]), timestamps));
            }
            None => {
                self.gpu.finish()?;
                self.latest = [Duration::ZERO, Duration::ZERO, started.elapsed().saturating_sub(own_time)];
            }
        }
        Ok((drawn?, own_time))
    }

    /// The adapter's times for the latest frame that it has finished. It reports any failure, and does not wait.
    pub fn adapter_times(&mut self) -> Result<AdapterTimes> {
        self.gpu.check()?;
        while let Some((_, mut timestamps)) =
            self.in_flight.pop_front_if(|(_, own)| own.is_ready.load(Ordering::Acquire))
        {
            if let Some(times) = timestamps.read(&self.gpu) {
                self.latest = times;
                self.spare.push(timestamps);
            }
        }
        Ok(self.latest)
    }
}
