//! The sizes and layouts on which the scope's shaders and its buffers must agree.

use bytemuck::{Pod, Zeroable};

use super::optics;
use super::optics::MAX_HALO_REACH;
use super::sizes::{LONG_BEAM_ROOM, RUN_POINTS, TILE_PX};
use crate::display::shader::Constants;
use crate::display::{Optics, Pixels, Tuning};

/// The number of threads among which `expose.wgsl` and the spot share the rows of one tile.
pub fn threads_per_tile(tuning: Tuning) -> u32 {
    if tuning == Tuning::Software { 1 } else { TILE_PX }
}

/// The contents of each queue when it is empty: the three sizes of its dispatch, and its length.
pub fn empty_queues(tuning: Tuning, guns: u32) -> [[u32; 4]; 4] {
    let threads = threads_per_tile(tuning);
    [[0, threads, guns, 0], [0, threads, 1, 0], [0, threads, 1, 0], [0, 1, 1, 0]]
}

/// The settings that are compiled into the scope's shaders.
#[derive(Clone, Debug, PartialEq)]
pub struct ScopeVariant {
    pub pixels: Pixels,
    /// The number of exponentials in the afterglow of each gun.
    terms: u32,
    halo_reaches: [u32; 2],
    pub spot_reach: u32,
    pub guns: u32,
    depth_cue: bool,
    writing: bool,
}

impl ScopeVariant {
    pub fn new(optics: &Optics, pixels: Pixels) -> Self {
        Self {
            pixels,
            terms: optics.decay.terms.len() as u32,
            halo_reaches: optics::halo_reaches(optics),
            spot_reach: optics::spot_reach(optics),
            guns: if optics.tube.phosphor.has_three_guns { 3 } else { 1 },
            depth_cue: optics.tube.depth_cue > 0.0,
            writing: optics.tube.writing_speed.is_some(),
        }
    }

    /// The number of 32-bit words that hold a pixel's afterglow levels, two levels to a word.
    pub fn level_words(&self) -> u32 {
        (self.guns * self.terms).div_ceil(2)
    }

    /// The number of pairs of lights that the halo has.
    pub fn halo_layers(&self) -> u32 {
        self.guns.div_ceil(2)
    }

    /// How far light spreads from a line.
    pub fn reach_px(&self) -> u32 {
        (self.halo_reaches[1] + 3) * TILE_PX + self.spot_reach
    }

    /// The bytes for each pixel in the largest of a scope's buffers.
    pub fn max_bytes_a_pixel(&self) -> u64 {
        4 * u64::from(self.level_words().max(if self.pixels == Pixels::Linear { 4 } else { self.guns }))
    }

    pub fn constants(&self, tuning: Tuning) -> Constants {
        let window = TILE_PX + 2 * self.spot_reach;
        let whole = [
            ("SPOT_REACH", self.spot_reach),
            ("WINDOW_ROWS", window),
            ("WINDOW_QUADS", window / 4),
            ("LEVEL_WORDS", self.level_words()),
            ("TERMS", self.terms.max(1)),
            ("HALO_LAYERS", self.halo_layers()),
            ("SOFTWARE", (tuning == Tuning::Software).into()),
            ("NEAR_REACH", self.halo_reaches[0]),
            ("FAR_REACH", self.halo_reaches[1]),
            ("HALO_TAPS", 2 * self.halo_reaches[1] + 7),
            ("GUNS", self.guns),
            ("DEPTH_CUE", self.depth_cue.into()),
            ("WRITING", self.writing.into()),
            ("LINEAR", (self.pixels == Pixels::Linear).into()),
            ("RED_SHIFT", if self.pixels == Pixels::Bgra8 { 16 } else { 0 }),
            ("ROWS", TILE_PX / threads_per_tile(tuning)),
            ("RUN", RUN_POINTS),
            ("LONG_BEAM_ROOM", LONG_BEAM_ROOM),
            ("LONG_BEAM_PARTS", if tuning == Tuning::Software { 8 } else { 16 }),
        ];
        let real = [("MAX_LEVEL", Optics::MAX_LEVEL), ("HALO_FLOOR", Optics::HALO_FLOOR)];
        whole
            .map(|(name, value)| (name, value.to_string()))
            .into_iter()
            .chain(real.map(|(name, value)| (name, format!("{value:?}"))))
            .collect()
    }
}

/// The numbers that every stage reads. `Uniforms` in `common.wgsl` says what each field is.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Uniforms {
    pub flash: [f32; 4],
    pub afterglow: [f32; 4],
    pub keeps: [f32; 4],
    pub gives: [f32; 4],
    pub halo_gain: [f32; 2],
    pub tiles: [u32; 2],
    pub passes: [f32; 2],
    pub rounding: u32,
    pub picture_stride: u32,
    pub ticks: u32,
    pub pass_light: f32,
    pub line_energy: f32,
    pub dot_energy: f32,
    pub cue_power: f32,
    pub zero: u32,
    pub last_pixel: [u32; 2],
    pub spot: [[f32; 4]; 10],
    pub halo: [[[f32; 2]; 2]; MAX_HALO_REACH as usize / 2],
}

/// The queues of work that one stage fills for a later one, as in `common.wgsl`.
#[derive(Clone, Copy)]
pub enum TileQueue {
    Touched,
    Charged,
    Haloed,
    LongBeams,
}
