// Stage 4: blurs the splat grid into the full Gaussian spot. A thread does one touched tile,
// and also shares the tile's energy among its four corners for the halo.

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

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= queues[TOUCHED].count {
        return;
    }
    let tile = unpack_tile(lists[TOUCHED * tile_count() + i32(thread.x)]);
    let window = (tile + 1) * TILE;
    var quads: array<vec4f, 16>;
    for (var row = 0; row < WINDOW_ROWS; row++) { // unrolled
        var left = vec4f(0.0);
        var right = vec4f(0.0);
        for (var quad = 0; quad < WINDOW_QUADS; quad++) { // unrolled
            let cells = vec4f(vec4i(min(splat[ready(splat_index(window + vec2i(4 * quad, row)) >> 2)], vec4u(SATURATED))));
            for (var cell = 0; cell < 4; cell++) { // unrolled
                left += cells[cell] * weights(4 * quad + cell - SPOT_REACH);
                right += cells[cell] * weights(4 * quad + cell - SPOT_REACH - 4);
            }
        }
        for (var y = 0; y < 8; y++) { // unrolled
            quads[2 * y] += left * weight(row - SPOT_REACH - y);
            quads[2 * y + 1] += right * weight(row - SPOT_REACH - y);
        }
    }

    let rightward = vec4f(0.5, 1.5, 2.5, 3.5) / 8.0;
    var shares = vec4f(0.0);
    for (var y = 0; y < 8; y++) { // unrolled
        let left = quads[2 * y] * (1.0 / UNITS);
        let right = quads[2 * y + 1] * (1.0 / UNITS);
        drives[tile_index(tile) * 8 + y] = ready_quad(vec4u(pack_light(left.xy), pack_light(left.zw), pack_light(right.xy), pack_light(right.zw)));
        let to_sides = vec2f(dot(left, 1.0 - rightward) + dot(right, 0.5 - rightward), dot(left, rightward) + dot(right, 0.5 + rightward));
        let downward = (f32(y) + 0.5) / 8.0;
        shares += vec4f(to_sides * (1.0 - downward), to_sides * downward);
    }
    corner_shares[tile_index(tile)] = shares / 64.0;
}
