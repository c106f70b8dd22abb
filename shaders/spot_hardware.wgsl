// The spot for a graphics card, where eight threads share a tile. Each blurs a row of the window along its length, and
// passes it to the others through workgroup memory. Each then sums the rows for its own row of the tile.

// A row of each of the workgroup's eight tiles, for each thread.
var<workgroup> rows: array<mat2x4f, GROUP>;
var<workgroup> row_shares: array<vec4f, GROUP>;

// The dispatch is one workgroup wide for every GROUP tiles, TILE high, and one deep for each gun.
@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = (group.x * TILE + group.y) * (GROUP / TILE) + lane / TILE;
    // A thread with no tile of its own must still reach every barrier, so it goes through the last one without storing.
    let count = queues[TOUCHED].count;
    let tile = unpack_tile(lists[TOUCHED * tile_count() + i32(min(slot, count - 1u))]);
    let gun = i32(group.z);
    let y = i32(lane % TILE);
    let first_lane = i32(lane) - y;
    var sums = mat2x4f();
    for (var first = 0; first < WINDOW_ROWS; first += TILE) {
        rows[lane] = blur_row(tile, gun, min(first + y, WINDOW_ROWS - 1));
        workgroupBarrier();
        for (var row = 0; row < TILE; row++) {
            sums += rows[first_lane + row] * weight(first + row - SPOT_REACH - y);
        }
        workgroupBarrier();
    }
    if slot < count {
        row_shares[lane] = store_row(tile, gun, y, sums[0], sums[1]);
    }
    workgroupBarrier();
    if slot < count && y == 0 {
        var shares = vec4f(0.0);
        for (var row = 0; row < TILE; row++) {
            shares += row_shares[first_lane + row];
        }
        corner_shares[tile_index(tile) * GUNS + gun] = shares;
    }
}
