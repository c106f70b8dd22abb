// One direction of the halo's blur, for `halo_across.wgsl` and `halo_down.wgsl`.
//
// It goes from the corners of the tiles to their centres, with one more tile all round. A value
// is one layer's pair of lights (see `halo_light.wgsl`) for the near halo, then the same for the far one.

// The weights, near and far, of the corner `offset` - 1/2 tiles past a centre.
fn halo_weights(offset: i32) -> vec2f {
    let apart = max(offset - 1, -offset);
    let pair = uniforms.halo[min(apart, FAR_REACH - 1) >> 1];
    return select(vec2f(0.0), select(pair.xy, pair.zw, (apart & 1) == 1), vec2i(apart) < vec2i(NEAR_REACH, FAR_REACH));
}

// Blurs eight tiles' centres along a row or column, starting at centre `first`. Each corner is read once.
fn blur(line: i32, first: i32, corners: i32) -> array<vec4f, 8> {
    var sums: array<vec4f, 8>;
    for (var tap = 0; tap < HALO_TAPS; tap++) { // unrolled
        let corner = first - FAR_REACH + tap;
        let is_near = tap >= FAR_REACH - NEAR_REACH && tap < FAR_REACH + NEAR_REACH + 7;
        let value = source(line, clamp(corner, 0, corners - 1), is_near) * f32(corner >= 0 && corner < corners);
        for (var step = 0; step < 8; step++) { // unrolled
            sums[step] += value * halo_weights(tap - FAR_REACH + 1 - step).xxyy;
        }
    }
    return sums;
}
