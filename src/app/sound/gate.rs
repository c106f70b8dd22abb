//! Playing blocks of sound at the times when they are due. This runs in the device's callback.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Receiver;
use std::time::Instant;

use glam::Vec2;

use crate::formats::sound::Stereo;

/// How far playing sound may drift before it is corrected. A device's clock jitters, and every correction is audible.
const SLACK_SECONDS: f64 = 0.03;
/// A jump in the waveform is multiplied by this at each sample, so it fades in a few milliseconds and does not click.
const JUMP_DECAY: f32 = 0.99;

/// A short run of samples on its way to the device.
pub struct Block {
    /// The number of the cue that the block was made for.
    pub cue: u64,
    /// When the first sample should be heard. `None` means as soon as possible.
    pub due: Option<Instant>,
    pub samples: [Stereo; Self::SAMPLES],
}

impl Block {
    pub const SAMPLES: usize = 256;
}

/// The reader of the queue of blocks. It holds samples back or skips them so that each is heard when it is due.
pub struct Gate {
    blocks: Receiver<Block>,
    /// The number of the newest cue. Blocks of earlier cues are dropped.
    latest_cue: Arc<AtomicU64>,
    /// The current block, and how many of its samples have been played or skipped.
    block: Option<(Block, usize)>,
    /// The cue that the last sample came from, or `None` if that sample was silence.
    running: Option<u64>,
    last: Vec2,
    jump: Vec2,
}

impl Gate {
    pub fn new(blocks: Receiver<Block>, latest_cue: Arc<AtomicU64>) -> Self {
        Self { blocks, latest_cue, block: None, running: None, last: Vec2::ZERO, jump: Vec2::ZERO }
    }

    /// Fills `out`, whose first sample will be heard at `heard`.
    pub fn fill(&mut self, out: &mut [Stereo], heard: Instant, rate: f64) {
        let latest_cue = self.latest_cue.load(Ordering::Relaxed);
        for (index, out) in out.iter_mut().enumerate() {
            let was_running = self.running;
            let (sample, has_skipped) = self.next(latest_cue, heard, index as f64, rate);
            if has_skipped || self.running != was_running {
                self.jump = self.last - sample;
            }
            self.jump = if self.jump.abs().max_element() > 1e-5 { self.jump * JUMP_DECAY } else { Vec2::ZERO };
            self.last = sample + self.jump;
            *out = self.last.into();
        }
    }

    /// Returns the sample to play `offset` samples after `heard`, and whether any were skipped to reach it.
    fn next(&mut self, latest_cue: u64, heard: Instant, offset: f64, rate: f64) -> (Vec2, bool) {
        let mut has_skipped = false;
        loop {
            self.block.take_if(|(block, gone)| block.cue < latest_cue || *gone >= Block::SAMPLES);
            let Some((block, gone)) = &mut self.block else {
                self.block = self.blocks.try_recv().ok().map(|block| (block, 0));
                if self.block.is_none() {
                    break;
                }
                continue;
            };
            let late = block.due.map_or(0.0, |due| seconds_between(due, heard) * rate + offset - *gone as f64);
            let slack = if self.running == Some(block.cue) && !has_skipped { SLACK_SECONDS * rate } else { 1.0 };
            if late < -slack {
                break;
            } else if late > slack {
                (*gone, has_skipped) = (gone.saturating_add(late as usize), true);
            } else {
                (*gone, self.running) = (*gone + 1, Some(block.cue));
                return (block.samples[*gone - 1].into(), has_skipped);
            }
        }
        self.running = None;
        (Vec2::ZERO, false)
    }
}

pub(super) fn seconds_between(from: Instant, to: Instant) -> f64 {
    if to >= from { (to - from).as_secs_f64() } else { -(from - to).as_secs_f64() }
}
