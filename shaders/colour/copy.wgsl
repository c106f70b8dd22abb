// Copies a layer. LESS_FIRST subtracts the frame's first instant, FROM_SRGB decodes a layer that was blended in sRGB,
// and STRAIGHT divides the alpha out again, as 8-bit files need.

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
