// Stage 3: lists the tiles that the beam touched. A thread looks at a column of eight tiles.

@group(0) @binding(3) var<storage, read> touched: array<u32>;

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let top = vec2i(i32(thread.x), i32(thread.y) * 8);
    var chosen = 0u;
    for (var row = 0; row < 8; row++) { // unrolled
        let tile = top + vec2i(0, row);
        if all(tile < uniforms.tiles) {
            chosen |= touched[tile_index(tile)] << u32(row);
        }
    }
    enqueue(TOUCHED, top, chosen);
}
