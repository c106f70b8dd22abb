// Carries the afterglow over to a picture of another size, so that trails outlast a change of
// resolution. It runs once for the pixels and once for the corners of the tiles, which feed the halo.
// A thread does one quad. The uniforms are the old picture's.

struct Sizes {
    // The number of old pixels for each new one.
    step: vec2f,
    tiles: vec2i,
    // The number of quads across, and of rows down.
    extent: vec2i,
    is_corners: vec2u,
}

@group(0) @binding(2) var<storage, read> sizes: Sizes;
@group(0) @binding(3) var<storage, read> old_levels: array<u32>;
@group(0) @binding(4) var<storage, read> old_quad_lives: array<u32>;
@group(0) @binding(5) var<storage, read_write> quad_lives: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> lives: array<atomic<u32>>;

fn quad_of(at: vec2i, tiles: vec2i, is_corners: bool) -> i32 {
    let tile = at.y / TILE * tiles.x + at.x / TILE;
    return select(2 * (tile * TILE + at.y % TILE) + at.x % TILE / 4, at.y * ((tiles.x + 4) >> 2) + at.x / 4, is_corners);
}

// The word that holds a quad's life, and its shift there.
fn life_of(quad: i32, is_corners: bool) -> vec2u {
    return select(vec2u(u32(quad / 2), u32(16 * (quad % 2))), vec2u(u32(quad), 0u), is_corners);
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let own = sizes;
    if i32(thread.x) >= own.extent.x {
        return;
    }
    let is_corners = own.is_corners.x != 0u;
    let first = vec2i(4 * i32(thread.x), i32(thread.y));
    let last = select(TILE * uniforms.tiles - 1, uniforms.tiles, is_corners);
    var life = 0u;
    var sums: array<vec4f, 2 * max(LEVEL_WORDS, 1)>;
    // Each of the quad's pixels takes four samples, so that a thin line is not missed.
    for (var tap = 0; tap < 16; tap++) {
        let x = tap / 4;
        let within = vec2f(f32(tap & 1), f32((tap >> 1) & 1)) / 2.0 + select(0.25, -0.25, is_corners);
        let old = min(vec2i((vec2f(first + vec2i(x, 0)) + within) * own.step + select(0.0, 0.5, is_corners)), last);
        let quad = quad_of(old, uniforms.tiles, is_corners);
        let place = life_of(quad, is_corners);
        life = max(life, (old_quad_lives[place.x] >> place.y) & 0xffffu);
        let share = select(vec4f(0.0), vec4f(0.25), vec4i(x) == vec4i(0, 1, 2, 3));
        for (var word = 0; word < LEVEL_WORDS; word++) { // unrolled
            let packed = old_levels[(quad * LEVEL_WORDS + word) * 4 + old.x % 4];
            let both = unpack_level(vec4u(packed & 0xffffu, packed >> 16, 0u, 0u));
            sums[2 * word] += both.x * share;
            sums[2 * word + 1] += both.y * share;
        }
    }
    let quad = quad_of(first, own.tiles, is_corners);
    for (var word = 0; word < LEVEL_WORDS; word++) { // unrolled
        levels[quad * LEVEL_WORDS + word] = pack_level(sums[2 * word], 1 << 11) | (pack_level(sums[2 * word + 1], 1 << 11) << vec4u(16));
    }
    let place = life_of(quad, is_corners);
    atomicOr(&quad_lives[place.x], life << place.y);
    if !is_corners {
        atomicMax(&lives[quad / 16], 2u * life);
    }
}
