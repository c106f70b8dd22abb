// Stage 6: blurs the corners' light along each row. The rows of a second layer come after those of the first.

@group(0) @binding(1) var<storage, read> corner_light: array<u32>;
@group(0) @binding(2) var<storage, read_write> halo_rows: array<vec2u>;

fn source(row: i32, corner: i32, is_near: bool) -> vec4f {
    return unpack_light(corner_light[row * corner_quads_across() * 4 + corner]).xyxy;
}

@compute @workgroup_size(8, GROUP / 8u)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let first = vec2i(i32(thread.x) * 8, i32(thread.y));
    let across = uniforms.tiles.x + 2;
    if first.x >= across || first.y >= HALO_LAYERS * (uniforms.tiles.y + 1) {
        return;
    }
    var sums = blur(first.y, first.x, uniforms.tiles.x + 1);
    for (var step = 0; step < 8; step++) { // unrolled
        if first.x + step < across {
            halo_rows[first.y * across + first.x + step] = vec2u(pack_light(sums[step].xy), pack_light(sums[step].zw));
        }
    }
}
