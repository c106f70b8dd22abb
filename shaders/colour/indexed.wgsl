// An indexed painting. Each of the four nearest texels is looked up in the palette, and then they are blended. It is
// FILTERED if one mip level is not enough. With PAIRS, a texel may mix two entries.

// Looks up a palette entry, which is stored as the square root of each channel's light, in ten bits.
fn entry(index: f32) -> vec3f {
    let roots = textureLoad(second, vec2i(i32(index * 255.0 + 0.5), 0), 0).rgb;
    return roots * roots;
}

fn tap(at: vec2i, level: i32, weight: f32) -> vec4f {
    let texel = textureLoad(picture, at, level);
    var colour = entry(texel.r);
    if PAIRS {
        colour = mix(colour, entry(texel.g), texel.b);
    }
    return vec4f(colour, 1.0) * (texel.a * weight);
}

fn filtered(texel: vec2f, steps: mat2x2f) -> vec4f {
    var level = 0;
    var size = draw.extent.xy;
    if FILTERED {
        // `sampling.rs` chooses the level in the same way.
        let long = max(length(steps[0]), length(steps[1]));
        level = min(i32(log2(max(long, 1.0)) + 0.15), i32(textureNumLevels(picture)) - 1);
        size = vec2f(max(vec2u(size) >> vec2u(u32(level)), vec2u(1)));
    }
    let at = texel * (size / draw.extent.xy) - 0.5;
    let share = fract(at);
    var ends = floor(at).xyxy + vec4f(0.0, 0.0, 1.0, 1.0);
    ends -= floor((ends + 0.5) / size.xyxy) * (size * draw.extent.zw).xyxy;
    let box = vec4i(clamp(ends, vec4f(0.0), size.xyxy - 1.0));
    return tap(box.xy, level, (1.0 - share.x) * (1.0 - share.y)) + tap(box.zy, level, share.x * (1.0 - share.y))
        + tap(box.xw, level, (1.0 - share.x) * share.y) + tap(box.zw, level, share.x * share.y);
}
