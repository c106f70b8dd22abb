//! Running one load through the real pipeline, as fast as it will go.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use serde::Serialize;

use super::memory::{Peak, resident_mb};
use super::{Load, Outlet, noise};
use crate::app::renderer::Renderer;
use crate::app::stats::{Stats, Tally};
use crate::cel::error::Result;
use crate::cel::view::Viewport;
use crate::disk::{Device, Reader, RealDisk, Setup, SlowDisk, WorkSpan};
use crate::display::{Exposure, FrameQueue};
use crate::host::{Frame, FrameSource};

/// Warming up lasts for this many frames, which fills P7's trails, or for `WARM_SECONDS` if that is shorter.
const WARM_FRAMES: f64 = 48.0;
const WARM_SECONDS: f64 = 2.0;
/// A trace of more spans than this would be too large to open.
const MAX_SPANS: usize = 1_000_000;

/// The mean time that each device spends on a frame, in milliseconds.
#[derive(Clone, Debug, Default, Serialize)]
pub struct DeviceTimes {
    pub disk: f64,
    pub host: f64,
    pub display: f64,
    /// The part of the disk's time that reading ahead did not hide.
    pub disk_wait: f64,
    /// The adapter's time for the beam, and then for all that follows the beam, by its own timestamps if it has them.
    pub gpu_beam: Option<f64>,
    pub gpu_phosphor: Option<f64>,
    /// The adapter's time for paint: the colour look, or finding what hides lines on the scope.
    pub gpu_paint: Option<f64>,
    /// The processor time of the whole process, on all threads. It includes the driver's.
    pub process: f64,
}

/// The measurements from one run of one load.
#[derive(Clone, Debug, Default, Serialize)]
pub struct LoadRun {
    pub load: String,
    pub size: [u32; 2],
    /// The rate whose deadline `dropped` is counted against.
    pub target_fps: f64,
    #[serde(flatten)]
    pub stats: Stats,
    pub fps: f64,
    /// The mean rate of the slowest hundredth of the frames.
    pub low_fps: f64,
    /// The lowest and the highest median frame time among the run's fifths.
    pub spread_ms: [f64; 2],
    /// Whether the machine was too busy or too unsteady for the figures to be believed.
    pub is_noisy: bool,
    pub device_ms: DeviceTimes,
    /// The device that the others wait for.
    pub limit: &'static str,
    pub first_frame_ms: f64,
    pub peak_memory_mb: f64,
    /// Resident memory at the first frame that was measured and at the last.
    pub memory_mb: [f64; 2],
    /// Each frame's time.
    #[serde(skip)]
    pub series_ms: Vec<f32>,
    #[serde(skip)]
    pub spans: Arc<Vec<WorkSpan>>,
}

impl LoadRun {
    /// Whether the 99th-percentile frame meets the deadline.
    pub fn holds(&self, fps: f64) -> bool {
        self.stats.frame_ms.p99 <= 1e3 / fps
    }

    /// The load's name and size, by which the same run is found in other findings.
    pub fn title(&self) -> String {
        format!("{} at {}x{}", self.load, self.size[0], self.size[1])
    }
}

/// The outlet, reader and settings that stay the same from one load to the next.
pub struct TestRig<'a> {
    pub outlet: &'a mut dyn Outlet,
    pub reader: Arc<Reader>,
    pub disk_delay: Duration,
    pub host_delay: Duration,
    pub keeps_spans: bool,
    /// The previous load's renderer, whose shaders may be reused.
    pub display: Option<Renderer>,
}

fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn tidy(number: f64) -> f64 {
    (number * 1e3).round() / 1e3
}

impl TestRig<'_> {
    /// Warms up, and then measures `count` frames of the film at `fps`. `opened` is when the load
    /// began to be made or read.
    pub fn run(&mut self, load: &Load, fps: f64, count: u32, opened: Instant) -> Result<LoadRun> {
        let probed = Instant::now();
        let (was_busy, opened) = (noise::is_machine_busy(), opened + probed.elapsed());
        let (peak, size) = (Peak::start(), self.outlet.resize(load.size)?);
        let viewport = Viewport::fit(load.scene.size, size);
        let setup = Setup { host_delay: self.host_delay, ..Setup::default() };
        let (log, disk) = (setup.log.clone(), SlowDisk(RealDisk(self.reader.clone()), self.disk_delay));
        let mut frame_source = FrameSource::on(load.scene.clone(), disk, setup, viewport, fps)?;
        let display =
            Renderer::new(self.outlet.gpu(), &load.scene, viewport, self.outlet.pixels(), self.display.take())?;
        let display = self.display.insert(display);
        let (gpu, mut frame_queue) = (self.outlet.gpu().clone(), FrameQueue::new(self.outlet.gpu()));
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let mut show = |number: u32, frame: &Frame| {
            let started = Instant::now();
            let ((), own_time) =
                frame_queue.draw(|| display.draw(frame, &Exposure::of_frame(number.into(), fps, number == 0)))?;
            self.outlet.show(display.monitor())?;
            log.note(Device::Display, "draw", number.into(), started);
            Ok((own_time, frame_queue.adapter_times()?))
        };

        frame_source.run(0..=0, |number, frame| show(number, &frame).and_then(|_| gpu.finish()))?;
        let (first_frame_ms, started) = (ms(opened.elapsed()), Instant::now());
        frame_source.run(1..=2, |number, frame| show(number, &frame).and_then(|_| gpu.finish()))?;
        // It takes three frames to fill the adapter's queue.
        let first = 3 + (2.0 * WARM_SECONDS / started.elapsed().as_secs_f64()).clamp(3.0, WARM_FRAMES) as u32;

        let (mut tally, mut series_ms, mut spans) = (Tally::default(), Vec::new(), Vec::new());
        let (mut times, mut memory_mb, mut shown) = (DeviceTimes::default(), [0.0; 2], Instant::now());
        let mut used = ProcessTime::now();
        frame_source.run(3..=first + count - 1, |number, frame| {
            let (own_time, gpu_times) = show(number, &frame)?;
            let (cost, done) = (shown.elapsed(), std::mem::take(&mut *log.spans()));
            if number < first {
                frame.stand.meters.iter().for_each(|meter| _ = meter.take());
                (memory_mb[0], used, shown) = (resident_mb(), ProcessTime::now(), Instant::now());
                return Ok(());
            }
            shown += cost;
            tally.record(cost, frame.point_count(), false);
            tally.record_processor(frame.host_time + own_time, &frame.stand);
            tally.dropped += ((cost.as_secs_f64() * fps).ceil() as u64).saturating_sub(1);
            tally.reduced += u64::from(frame.point_count() < frame.whole_points);
            series_ms.push(ms(cost) as f32);
            let each = |time: Duration| ms(time) / f64::from(count);
            for span in &done {
                *match span.device {
                    Device::Disk => &mut times.disk,
                    Device::Host => &mut times.host,
                    Device::Display => &mut times.display,
                } += each(span.end - span.start);
            }
            times.disk_wait += each(frame.disk_wait);
            let totals = [&mut times.gpu_beam, &mut times.gpu_phosphor, &mut times.gpu_paint];
            for (total, time) in totals.into_iter().zip(gpu_times).filter(|(_, time)| has_timestamps && !time.is_zero())
            {
                *total.get_or_insert(0.0) += each(time);
            }
            if self.keeps_spans && spans.len() < MAX_SPANS {
                spans.extend(done);
            }
            Ok(())
        })?;
        (times.process, memory_mb[1]) = (ms(used.elapsed()) / f64::from(count), resident_mb());
        gpu.finish()?;
        let spread_ms = noise::spread_ms(&series_ms);

        let busiest = [(Device::Disk, times.disk_wait), (Device::Host, times.host), (Device::Display, times.display)];
        let limit =
            busiest.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Device::Display, |(device, _)| device);
        let mut slowest = series_ms.clone();
        slowest.sort_by(|a, b| b.total_cmp(a));
        let rate = |times: &[f32]| tidy(1e3 * times.len() as f64 / times.iter().copied().map(f64::from).sum::<f64>());
        let means = [&mut times.disk, &mut times.host, &mut times.display, &mut times.disk_wait, &mut times.process]
            .into_iter();
        means
            .chain(&mut times.gpu_beam)
            .chain(&mut times.gpu_phosphor)
            .chain(&mut times.gpu_paint)
            .for_each(|time| *time = tidy(*time));
        Ok(LoadRun {
            load: load.name.clone(),
            size,
            target_fps: fps,
            stats: tally.stats(self.outlet.gpu().name()),
            fps: rate(&series_ms),
            low_fps: rate(&slowest[..slowest.len().div_ceil(100)]),
            spread_ms,
            is_noisy: was_busy || noise::is_machine_busy() || load.is_steady && noise::is_unsteady(spread_ms),
            device_ms: times,
            limit: limit.name(),
            first_frame_ms: tidy(first_frame_ms),
            peak_memory_mb: peak.megabytes(),
            memory_mb,
            series_ms,
            spans: spans.into(),
        })
    }
}
