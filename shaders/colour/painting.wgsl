// A true-colour painting. It is FILTERED if one mip level is not enough, and SLANTED if one sample is not.

const MAX_TAPS = 8.0;

// Chooses a mip level, as `sampling.rs` does. One is used alone where it can be, which is sharper than mixing two.
fn level(texels_px: f32) -> f32 {
    let halvings = log2(max(texels_px, 1.0));
    return floor(halvings) + saturate((fract(halvings) - 0.45) / 0.4);
}

fn filtered(texel: vec2f, steps: mat2x2f) -> vec4f {
    let place = texel / draw.extent.xy;
    if !FILTERED {
        return textureSampleLevel(picture, smoothly, place, 0.0);
    }
    let lengths = vec2f(length(steps[0]), length(steps[1]));
    let long = max(lengths.x, lengths.y);
    if !SLANTED {
        return textureSampleLevel(picture, smoothly, place, level(long));
    }
    let short = max(abs(determinant(steps)) / long, 1.0);
    let taps = clamp(ceil(long / short - 0.5), 1.0, MAX_TAPS);
    let stride = select(steps[1], steps[0], lengths.x > lengths.y) / (taps * draw.extent.xy);
    let chosen = level(max(long / taps, short));
    var sum = vec4f(0.0);
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        sum += textureSampleLevel(picture, smoothly, place + stride * (tap - taps / 2.0), chosen);
    }
    return sum / taps;
}
