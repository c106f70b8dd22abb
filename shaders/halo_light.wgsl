// Stage 5: works out the light of both phosphor layers at the corners of the tiles, from which the halo is made.
//
// The corners have a phosphor of their own, so the halo is ready before the pixels are stepped
// and each pixel is visited only once.

@group(0) @binding(2) var<storage, read> corner_shares: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> corner_light: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> corner_lives: array<u32>;

fn shares_of(tile: vec2i, gun: i32) -> vec4f {
    if any(tile < vec2i(0)) || any(tile >= uniforms.tiles) {
        return vec4f(0.0);
    }
    return corner_shares[tile_index(tile) * GUNS + gun];
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let first = vec2i(i32(thread.x) * 4, i32(thread.y));
    if first.x > uniforms.tiles.x {
        return;
    }
    var drives: Guns;
    for (var gun = 0; gun < GUNS; gun++) { // unrolled
        // What each column of tiles gives the corners on its left and on its right.
        var sides: array<vec2f, 5>;
        for (var column = 0; column < 5; column++) { // unrolled
            sides[column] = shares_of(first + vec2i(column - 1, -1), gun).zw + shares_of(first + vec2i(column - 1, 0), gun).xy;
        }
        drives[gun] = vec4f(sides[0].y, sides[1].y, sides[2].y, sides[3].y) + vec4f(sides[1].x, sides[2].x, sides[3].x, sides[4].x);
    }
    let quad = first.y * corner_quads_across() + i32(thread.x);
    let excited = excite(frame_step(), quad, drives, corner_lives[quad]);
    corner_lives[quad] = excited.life;
    for (var layer = 0; layer < HALO_LAYERS; layer++) { // unrolled
        // One gun's halo has a flash and an afterglow. Three guns' have their whole lights, two to a layer.
        var pair = mat2x4f(drives[0], excited.light[0]);
        if GUNS > 1 {
            for (var half = 0; half < 2; half++) { // unrolled
                let gun = min(2 * layer + half, GUNS - 1);
                pair[half] = drives[gun] * uniforms.flash[gun] + excited.light[gun] * uniforms.afterglow[gun];
            }
        }
        var packed: vec4u;
        for (var corner = 0; corner < 4; corner++) { // unrolled
            packed[corner] = pack_light(vec2f(pair[0][corner], pair[1][corner]));
        }
        corner_light[layer * corner_quads_across() * (uniforms.tiles.y + 1) + quad] = packed;
    }
}
