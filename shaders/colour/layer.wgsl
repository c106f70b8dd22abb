// Reading a layer: a picture that has been drawn already. Its own space is its texture's pixels, with no perspective.

fn layer_at(at: vec2f) -> vec4f {
    let within = clamp(at, vec2f(0.5), draw.extent.zw - 0.5);
    return textureSampleLevel(picture, smoothly, within / vec2f(textureDimensions(picture)), 0.0);
}

fn place_of(pixel: vec2f) -> vec2f {
    return pixel * vec2f(draw.own_x.x, draw.own_y.y) - draw.extent.xy;
}

// The layer is FILTERED unless its pixels are the same size as the target's.
fn copied(pixel: vec2f) -> vec4f {
    if !FILTERED {
        return textureLoad(picture, vec2i(pixel - draw.extent.xy), 0);
    }
    return layer_at(place_of(pixel));
}
