// Clears the splat grid for the next frame, on a graphics card. Only the touched tiles have anything on them, and most of
// a large frame is seldom touched. A software adapter clears the whole grid at once, which is quicker for it.

@group(0) @binding(1) var<storage, read> queues: array<Queue, 4>;
@group(0) @binding(2) var<storage, read> lists: array<i32>;
@group(0) @binding(3) var<storage, read_write> splat: array<vec4u>;

// The dispatch is the same as the spot's, so eight threads share a tile.
@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = (group.x * TILE + group.y) * (GROUP / TILE) + lane / TILE;
    if slot >= queues[TOUCHED].count {
        return;
    }
    // A tile clears the first cells of its window. The last in a row or a column clears the rest of its window too.
    let tile = unpack_tile(lists[TOUCHED * tile_count() + i32(slot)]);
    let size = select(vec2i(TILE), vec2i(WINDOW_ROWS), tile == uniforms.tiles - 1);
    for (var row = i32(lane % TILE); row < size.y; row += TILE) {
        for (var column = 0; column < size.x; column += 4) {
            splat[splat_index((tile + 1) * TILE + vec2i(column, row), i32(group.z)) >> 2] = vec4u(0u);
        }
    }
}
