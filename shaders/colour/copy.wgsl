// A layer as it is. With STRAIGHT, its alpha is divided out again, as 8-bit files want.

fn source(pixel: vec2f) -> vec4f {
    var colour = copied(pixel);
    if LESS_FIRST {
        colour -= textureLoad(second, vec2i(pixel - draw.extent.xy), 0);
    }
    if FROM_SRGB {
        colour = vec4f(light(saturate(colour.rgb / max(colour.a, 1e-6))) * colour.a, colour.a);
    }
    if STRAIGHT {
        return vec4f(colour.rgb / max(colour.a, 1e-6), colour.a);
    }
    return select(max(colour, vec4f(0.0)), colour, GRADED || !OPAQUE);
}
