// Stage 4: blurs the splat grid into the full Gaussian spot, and shares each tile's energy among its four corners for
// the halo. This file has the mathematics. `spot_software.wgsl` and `spot_hardware.wgsl` share it out among threads.

@group(0) @binding(1) var<storage, read> queues: array<Queue, 4>;
@group(0) @binding(2) var<storage, read> lists: array<i32>;
@group(0) @binding(3) var<storage, read> splat: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> drives: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> corner_shares: array<vec4f>;

fn weight(offset: i32) -> f32 {
    let apart = min(abs(offset), SPOT_REACH);
    return select(0.0, uniforms.spot[apart >> 2][apart & 3], abs(offset) <= SPOT_REACH);
}

// The weights with which a cell adds to the quad that starts `offset` pixels to its left.
fn weights(offset: i32) -> vec4f {
    return vec4f(weight(offset), weight(offset - 1), weight(offset - 2), weight(offset - 3));
}

// Blurs one row of a tile's window along its length, which gives the tile's left and right quads.
fn blur_row(tile: vec2i, gun: i32, row: i32) -> mat2x4f {
    var left = vec4f(0.0);
    var right = vec4f(0.0);
    for (var quad = 0; quad < WINDOW_QUADS; quad++) { // unrolled
        let index = splat_index((tile + 1) * TILE + vec2i(4 * quad, row), gun) >> 2;
        let cells = vec4f(vec4i(min(splat[ready(index)], vec4u(SATURATED))));
        for (var cell = 0; cell < 4; cell++) { // unrolled
            left += cells[cell] * weights(4 * quad + cell - SPOT_REACH);
            right += cells[cell] * weights(4 * quad + cell - SPOT_REACH - 4);
        }
    }
    return mat2x4f(left, right);
}

// Stores row `y` of a tile's drive, given in the grid's units, and returns what it gives to each of the tile's corners.
fn store_row(tile: vec2i, gun: i32, y: i32, left_units: vec4f, right_units: vec4f) -> vec4f {
    let left = left_units * (1.0 / UNITS);
    let right = right_units * (1.0 / UNITS);
    let packed = vec4u(pack_light(left.xy), pack_light(left.zw), pack_light(right.xy), pack_light(right.zw));
    drives[(tile_index(tile) * GUNS + gun) * TILE + y] = ready_quad(packed);
    let rightward = vec4f(0.5, 1.5, 2.5, 3.5) / 8.0;
    let to_sides = vec2f(dot(left, 1.0 - rightward) + dot(right, 0.5 - rightward), dot(left, rightward) + dot(right, 0.5 + rightward));
    let downward = (f32(y) + 0.5) / 8.0;
    return vec4f(to_sides * (1.0 - downward), to_sides * downward) / 64.0;
}
