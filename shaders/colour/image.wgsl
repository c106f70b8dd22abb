// What true-colour and indexed paintings share. Their own space is the texels of the first mip level that is bound.

fn source(pixel: vec2f) -> vec4f {
    let texel = own_at(pixel);
    let steps = footprint(pixel, texel);
    let each_px = max(sqrt(steps[0] * steps[0] + steps[1] * steps[1]), vec2f(1e-9));
    var at = texel;
    if CRISP {
        // Texels blend only across the one pixel in which they meet.
        let seam = floor(texel + 0.5);
        at = seam + clamp((texel - seam) / min(each_px, vec2f(1.0)), vec2f(-0.5), vec2f(0.5));
    }
    let colour = filtered(at, steps);
    if OPAQUE {
        return colour;
    }
    let inside = saturate(texel / each_px + 0.5) + saturate((draw.extent.xy - texel) / each_px + 0.5) - 1.0;
    let shares = max(inside, draw.extent.zw);
    return colour * (shares.x * shares.y);
}
