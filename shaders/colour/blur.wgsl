// One direction of a Gaussian blur, as wide at each pixel as the lens makes it.

// If the blur spans more than this many pairs of pixels on each side, its samples are spread further apart.
const MAX_PAIRS = 12.0;

fn source(pixel: vec2f) -> vec4f {
    let wanted = min(abs(nearness_at(pixel) - draw.blur.x) * draw.blur.y, draw.blur.z);
    let sigma = sqrt(max(wanted * wanted - draw.blur.w, 0.01));
    let stride = max(sigma * 3.0 / (2.0 * MAX_PAIRS), 1.0);
    let fall = -0.5 * stride * stride / (sigma * sigma);
    let at = place_of(pixel);
    var sum = layer_at(at);
    var total = 1.0;
    // One bilinear sample reads two neighbouring pixels, each in proportion to its weight.
    for (var apart = 1.0; apart * stride < 3.0 * sigma; apart += 2.0) {
        let weights = exp(fall * vec2f(apart * apart, (apart + 1.0) * (apart + 1.0)));
        let weight = weights.x + weights.y;
        let off = draw.heading * stride * (apart + weights.y / weight);
        sum += (layer_at(at - off) + layer_at(at + off)) * weight;
        total += 2.0 * weight;
    }
    return sum / total;
}
