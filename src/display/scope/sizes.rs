//! The fixed sizes that the scope's buffers, optics and shaders agree on.

/// The number of threads in a workgroup, as in `common.wgsl`.
pub const GROUP: u32 = 64;
/// The side of a tile: `TILE` in `common.wgsl`.
pub const TILE_PX: u32 = 8;
/// The number of points that one thread follows: enough to be worth the cost of fetching their plane.
pub const RUN_POINTS: u32 = 8;
/// The most long segments that one frame can share out among threads.
pub const LONG_BEAM_ROOM: u32 = 1 << 17;
