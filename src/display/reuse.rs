//! Using buffers and bind groups again from frame to frame, since making them costs the driver more than filling them.

use std::collections::HashMap;
use std::hash::Hash;

use wgpu::{Buffer, BufferUsages};

use super::Gpu;

/// A cache of what the last frame used. Each value has a flag that says whether this frame has asked for it.
pub struct FrameCache<K, V>(HashMap<K, (V, bool)>);

impl<K, V> Default for FrameCache<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash, V> FrameCache<K, V> {
    pub fn get(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let (value, is_wanted) = self.0.entry(key).or_insert_with(|| (make(), true));
        *is_wanted = true;
        value
    }

    /// Keeps a value, if there is one, through a frame that may not ask for it.
    pub fn keep(&mut self, key: K) {
        self.0.entry(key).and_modify(|(_, is_wanted)| *is_wanted = true);
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.values().map(|(value, _)| value)
    }

    /// Ends a frame, and lets go of whatever it did not ask for.
    pub fn sweep(&mut self) {
        self.0.retain(|_, (_, is_wanted)| std::mem::take(is_wanted));
    }
}

/// A buffer that is written whole each time, and grows to fit.
pub struct Table {
    pub buffer: Buffer,
}

impl Table {
    pub fn new(gpu: &Gpu, usage: BufferUsages) -> Self {
        Self { buffer: gpu.buffer("table", 1024, usage | BufferUsages::COPY_DST) }
    }

    /// Writes `parts` end to end. Each must be a whole number of 32-bit words.
    pub fn write(&mut self, gpu: &Gpu, parts: &[&[u8]]) {
        let (bytes, mut offset) = (parts.iter().map(|part| part.len() as u64).sum::<u64>(), 0);
        if bytes > self.buffer.size() {
            let room = (bytes + bytes / 4).next_multiple_of(16).min(gpu.max_storage_bytes()).max(bytes);
            self.buffer = gpu.buffer("table", room, self.buffer.usage());
        }
        for part in parts.iter().filter(|part| !part.is_empty()) {
            gpu.queue.write_buffer(&self.buffer, offset, part);
            offset += part.len() as u64;
        }
    }
}
