// Carries the afterglow over to a picture of another size, so that trails outlast a change of
// resolution. A thread does one row of a tile, from the nearest pixels of the old picture.
// The halo's own afterglow starts afresh.

struct Sizes {
    // The old pixels to a new one.
    step: vec2f,
    old_tiles: vec2i,
    tiles: vec2i,
}

@group(0) @binding(0) var<storage, read> sizes: Sizes;
@group(0) @binding(1) var<storage, read> old_levels: array<u32>;
@group(0) @binding(2) var<storage, read> old_quad_lives: array<u32>;
@group(0) @binding(3) var<storage, read_write> levels: array<u32>;
@group(0) @binding(4) var<storage, read_write> quad_lives: array<u32>;
@group(0) @binding(5) var<storage, read_write> lives: array<atomic<u32>>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let own = sizes;
    if i32(thread.x) >= own.tiles.x {
        return;
    }
    let tile = i32(thread.y / 8u) * own.tiles.x + i32(thread.x);
    let row = tile * 8 + i32(thread.y % 8u);
    var life = vec2u(0u);
    for (var x = 0; x < 8; x++) {
        let old = min(vec2i((vec2f(f32(8 * i32(thread.x) + x), f32(thread.y)) + 0.5) * own.step), 8 * own.old_tiles - 1);
        let old_row = (old.y / 8 * own.old_tiles.x + old.x / 8) * 8 + old.y % 8;
        let old_side = old.x % 8 / 4;
        life[x / 4] = max(life[x / 4], (old_quad_lives[old_row] >> u32(16 * old_side)) & 0xffffu);
        for (var word = 0; word < LEVEL_WORDS; word++) {
            levels[((2 * row + x / 4) * LEVEL_WORDS + word) * 4 + x % 4] = old_levels[((2 * old_row + old_side) * LEVEL_WORDS + word) * 4 + old.x % 4];
        }
    }
    quad_lives[row] = life.x | (life.y << 16);
    atomicMax(&lives[tile], 2u * max(life.x, life.y));
}
