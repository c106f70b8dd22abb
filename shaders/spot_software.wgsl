// The spot for a software adapter, where a thread does all of one tile for one gun, and keeps it in registers.

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= queues[TOUCHED].count {
        return;
    }
    let tile = unpack_tile(lists[TOUCHED * tile_count() + i32(thread.x)]);
    let gun = i32(thread.z);
    var quads: array<vec4f, 16>;
    for (var row = 0; row < WINDOW_ROWS; row++) { // unrolled
        let blurred = blur_row(tile, gun, row);
        for (var y = 0; y < 8; y++) { // unrolled
            quads[2 * y] += blurred[0] * weight(row - SPOT_REACH - y);
            quads[2 * y + 1] += blurred[1] * weight(row - SPOT_REACH - y);
        }
    }
    var shares = vec4f(0.0);
    for (var y = 0; y < 8; y++) { // unrolled
        shares += store_row(tile, gun, y, quads[2 * y], quads[2 * y + 1]);
    }
    corner_shares[tile_index(tile) * GUNS + gun] = shares;
}
