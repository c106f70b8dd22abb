// What every stage of the scope shares. `src/display/scope/mod.rs` has the design.
//
// Constants in capitals that are not declared in these files come from `ScopeVariant::constants` and `Stages::new`. A
// loop marked `// unrolled` is written out in full for a software adapter; see `src/display/shader.rs`.

// The number of pixels along a tile's side. A quad is four pixels in a row, so a tile is 16 quads.
const TILE = 8;
// A quad's light for each gun. A tube has one gun, or one each for red, green and blue.
alias Guns = array<vec4f, GUNS>;
// The number of threads in a workgroup.
const GROUP = 64u;

// The splat grid counts energy in fixed point, so that sums are exact in any order. A cell has room for 4,096 lines,
// and then stays saturated however many more come.
const UNITS = 262144.0;
const SATURATED = 1073741824u;

// Afterglow ends this many ticks after the beam has left.
const HORIZON_TICKS = 250u;

struct Uniforms {
    // The colours of the phosphor's two layers, in linear sRGB.
    flash: vec4f,
    afterglow: vec4f,
    // For each exponential: the share of its level that outlasts the frame, and the light that
    // a level of one gives off during it.
    keeps: vec4f,
    gives: vec4f,
    // The near and the far halo's shares of the light.
    halo_gain: vec2f,
    tiles: vec2i,
    // The frame's start and end, counted in passes of the beam over the display list.
    passes: vec2f,
    // The dither that is added to a level's bits before the low twelve are dropped.
    rounding: i32,
    picture_stride: i32,
    ticks: u32,
    pass_light: f32,
    // The energy in one pixel of a line's length, and in a dot.
    line_energy: f32,
    dot_energy: f32,
    cue_power: f32,
    zero: u32,
    // The picture's bottom right pixel.
    last_pixel: vec2i,
    // The spot's weights, from its centre out.
    spot: array<vec4f, 10>,
    // The halos' weights, near then far, from half a tile out.
    halo: array<vec4f, 32>,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;

// These two return their argument unchanged, and exist for speed. lavapipe does each access to memory in a loop over
// its threads, and LLVM moves the arithmetic that feeds an access into that loop, where it is done one word at a time.
// LLVM does not move a `max`, and cannot know that `uniforms.zero` is zero. A graphics card needs no such help.
fn ready(index: i32) -> i32 {
    return select(index, i32(max(u32(index), uniforms.zero)), SOFTWARE != 0);
}

fn ready_quad(quad: vec4u) -> vec4u {
    return select(quad, max(quad, vec4u(uniforms.zero)), SOFTWARE != 0);
}

// A list of work: the arguments of the dispatch that will do it, and its length.
struct Queue {
    groups: vec3u,
    count: u32,
}

// A `Queue`, as a stage that adds to it sees it.
struct OpenQueue {
    groups: atomic<u32>,
    ones: array<u32, 2>,
    count: atomic<u32>,
}

// The queues. The first three are lists of tiles, stored end to end in `lists`: tiles that the beam touched in this
// frame, tiles that it touched or that have afterglow, and tiles that have only halo or must be cleared to black.
const TOUCHED = 0;
const CHARGED = 1;
const HALOED = 2;
const LONG_BEAMS = 3;

fn tile_count() -> i32 {
    return uniforms.tiles.x * uniforms.tiles.y;
}

fn tile_index(tile: vec2i) -> i32 {
    return tile.y * uniforms.tiles.x + tile.x;
}

fn pack_tile(tile: vec2i) -> i32 {
    return tile.x | (tile.y << 16);
}

fn unpack_tile(packed: i32) -> vec2i {
    return vec2i(packed & 0xffff, packed >> 16);
}

// The splat grid has a border of the spot's reach and one more tile. It is stored in blocks of
// 4×4 cells, one cache line each, so that a line costs the same in any direction. The guns' blocks
// for one place are side by side.
const BORDER = SPOT_REACH + TILE;

fn splat_index(cell: vec2i, gun: i32) -> i32 {
    let blocks_across = (uniforms.tiles.x * TILE + 2 * BORDER) >> 2;
    return ((((cell.y >> 2) * blocks_across + (cell.x >> 2)) * GUNS + gun) << 4) | ((cell.y & 3) << 2) | (cell.x & 3);
}

// Light passes between stages as pairs of half floats, scaled to keep the faintest out of the
// range that an adapter may flush to zero.
const HALF_SCALE = 64.0;

fn pack_light(light: vec2f) -> u32 {
    return pack2x16float(min(light * HALF_SCALE, vec2f(65504.0)));
}

fn unpack_light(packed: u32) -> vec2f {
    return unpack2x16float(packed) * (1.0 / HALF_SCALE);
}

// A tile's halo is drawn if it is brighter than this at its centre. Every pixel loses HALO_FLOOR of its halo, so skipping a
// fainter tile leaves no visible edge.
const MIN_HALO = HALO_FLOOR / 4.0;

// The halo is worked out at the corners of the tiles, in rows of whole quads.
fn corner_quads_across() -> i32 {
    return (uniforms.tiles.x + 4) >> 2;
}
