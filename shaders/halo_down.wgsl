// Stage 7: finishes the halo, and lists the tiles that need exposing. A tile that is dark and
// was dark is on no list, and keeps its black pixels.

@group(0) @binding(3) var<storage, read> halo_rows: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> halo: array<u32>;
@group(0) @binding(5) var<storage, read> touched: array<u32>;
// For each tile, twice the ticks of afterglow that it has left, plus one if its pixels are not black.
@group(0) @binding(6) var<storage, read_write> lives: array<u32>;

// `top` is the index of the column's first corner.
fn source(top: i32, corner: i32, is_near: bool) -> vec4f {
    let index = top + corner * (uniforms.tiles.x + 2);
    var near = vec2f(0.0);
    if is_near {
        near = unpack_light(halo_rows[index].x);
    }
    return vec4f(near, unpack_light(halo_rows[index].y));
}

// Whether the tile belongs on the CHARGED list, and on the HALOED list.
fn classify(tile: vec2i, has_halo: bool) -> vec2<bool> {
    let before = lives[tile_index(tile)];
    let is_touched = touched[tile_index(tile)] != 0u;
    let is_charged = is_touched || before > 1u;
    let is_lit = is_charged || has_halo;
    let life = select(max(before >> 1, uniforms.ticks) - uniforms.ticks, select(0u, HORIZON_TICKS, LEVEL_WORDS > 0), is_touched);
    lives[tile_index(tile)] = 2u * life + u32(is_lit);
    return vec2(is_charged, !is_charged && (is_lit || before != 0u));
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let first = vec2i(i32(thread.x), i32(thread.y) * 8);
    let size = uniforms.tiles + 2;
    if first.x >= size.x {
        return;
    }
    var haloed = 0u;
    for (var layer = 0; layer < HALO_LAYERS; layer++) {
        var sums = blur(first.x + layer * size.x * (uniforms.tiles.y + 1), first.y, uniforms.tiles.y + 1);
        for (var step = 0; step < 8; step++) { // unrolled
            let glow = pack_light(sums[step].xy * uniforms.halo_gain.x + sums[step].zw * uniforms.halo_gain.y);
            if first.y + step < size.y {
                halo[((first.y + step) * size.x + first.x) * HALO_LAYERS + layer] = glow;
            }
            haloed |= u32(any(unpack_light(glow) > vec2f(MIN_HALO))) << u32(step);
        }
    }
    var chosen = vec2u(0u);
    for (var step = 0; step < 8; step++) { // unrolled
        let centre = first + vec2i(0, step);
        if all(centre > vec2i(0)) && all(centre <= uniforms.tiles) {
            chosen |= vec2u(classify(centre - 1, ((haloed >> u32(step)) & 1u) != 0u)) << vec2u(u32(step));
        }
    }
    enqueue(CHARGED, first - 1, chosen.x);
    enqueue(HALOED, first - 1, chosen.y);
}
