// A cel's paint, composited in sRGB as SVG does it. Each cell or leaf lists its marks from the top down.
// `cells.wgsl` or `tree.wgsl` finds the list, and defines `coverage`, the share of a pixel that one of its marks covers.

// The kinds of node. OVER covers what is below it. FLOOD is a seed's paint, which shares a pixel with other floods. GROUP_TOP
// and GROUP_BOTTOM are the top and the bottom of a translucent group.
const OVER = 0u;
const FLOOD = 1u;
const GROUP_TOP = 2u;
const GROUP_BOTTOM = 3u;
// A paint is a colour's three bytes, or has this bit and says where its gradient or its pictures start.
const GRADIENT = 0x80000000u;
const RAMP = 512.0;
// The tenth word of a gradient is below this. That of a picture has this for each picture of the paint, plus 1 if it is tiled.
const PICTURE = 8u;
const PICTURE_WORDS = 11u;

struct CellNode {
    below: u32,
    step: u32,
    mask: u32,
    opacity: f32,
}

fn number(index: u32) -> f32 {
    return bitcast<f32>(paints[index]);
}

// A gradient is stored as its matrix, its first circle, a word for its spread and whether it is round, and its ramp.
fn gradient(start: u32, at: vec2f) -> vec4f {
    let own = vec2f(number(start), number(start + 1u)) * at.x + vec2f(number(start + 2u), number(start + 3u)) * at.y
        + vec2f(number(start + 4u), number(start + 5u));
    let focus = vec3f(number(start + 6u), number(start + 7u), number(start + 8u));
    let manner = paints[start + 9u];
    // The circle at t has its centre at focus·(1 - t), and a radius that goes from the focus's to 1.
    let off = own - focus.xy;
    let grows = 1.0 - focus.z;
    let a = grows * grows - dot(focus.xy, focus.xy);
    let b = focus.z * grows - dot(off, focus.xy);
    let c = dot(off, off) - focus.z * focus.z;
    let square = b * b + a * c;
    let round = select((select(-1.0, 1.0, a > 0.0) * sqrt(max(square, 0.0)) - b) / a, c / (2.0 * b), abs(a) < 1e-5);
    let is_round = (manner & 1u) != 0u;
    var t = select(own.x, round, is_round);
    let is_off_cone = is_round && (square < 0.0 || focus.z + t * grows < -1e-4);
    t = select(t, 1.0 - abs(2.0 * fract(t / 2.0) - 1.0), manner >> 1u == 1u);
    t = select(t, fract(t), manner >> 1u == 2u);
    let colour = unpack4x8unorm(paints[start + 10u + u32(saturate(t) * (RAMP - 1.0) + 0.5)]);
    return vec4f(colour.rgb, colour.a * f32(!is_off_cone));
}

// A picture is stored as its matrix to the unit square, its first texel, its size, the word above, and its share of the paint.
// This is its premultiplied colour times that share, from the largest mip level that has at most two texels to the pixel.
fn sample_picture(start: u32, pixel: vec2f) -> vec4f {
    let at = own_at(pixel);
    let matrix = mat2x2f(number(start), number(start + 1u), number(start + 2u), number(start + 3u));
    let place = matrix * at + vec2f(number(start + 4u), number(start + 5u));
    let steps = matrix * footprint(pixel, at);
    var first = paints[start + 6u];
    var size = vec2u(paints[start + 7u], paints[start + 8u]);
    while max(length(steps[0] * vec2f(size)), length(steps[1] * vec2f(size))) > 2.1 && size.x * size.y > 1u {
        first += size.x * size.y;
        size = (size + 1u) / 2u;
    }
    let is_tiled = (paints[start + 9u] & 1u) != 0u;
    let texel = select(saturate(place), fract(place), is_tiled) * vec2f(size) + 0.5;
    let after = vec2u(texel);
    let low = select(max(after, vec2u(1u)) - 1u, (after + size - 1u) % size, is_tiled);
    let high = select(min(after, size - 1u), after % size, is_tiled);
    let rows = first + vec2u(low.y, high.y) * size.x;
    let t = fract(texel);
    let above = mix(unpack4x8unorm(texels[rows.x + low.x]), unpack4x8unorm(texels[rows.x + high.x]), t.x);
    let below = mix(unpack4x8unorm(texels[rows.y + low.x]), unpack4x8unorm(texels[rows.y + high.x]), t.x);
    // The mark's own outline gives the picture its edge, so the picture is carried on for a pixel beyond that.
    let is_near = is_tiled || all(abs(place - 0.5) < 0.5 + abs(steps[0]) + abs(steps[1]));
    return mix(above, below, t.y) * number(start + 10u) * f32(is_near);
}

// The colour of a picture, or of two that one dissolves into, with straight alpha.
fn pictures(start: u32, pixel: vec2f) -> vec4f {
    var sum = vec4f(0.0);
    for (var index = 0u; index < paints[start + 9u] / PICTURE; index++) {
        sum += sample_picture(start + index * PICTURE_WORDS, pixel);
    }
    return vec4f(sum.rgb / max(sum.a, 1e-6), sum.a);
}

// The colour of a list of marks, in sRGB with premultiplied alpha.
fn composite(head: u32, pixel: vec2f, probe: Probe) -> vec4f {
    var next = head;
    var sum = vec4f(0.0);
    // The open group's weight in the sum, how much still shows through it, and the share that no flood has taken.
    var weight = 1.0;
    var clear = 1.0;
    var dry = 1.0;
    // The saved `weight` and `clear` of the groups that enclose it, innermost first.
    var weights = vec4f(0.0);
    var clears = vec4f(0.0);
    loop {
        let packed = nodes[next];
        let node = CellNode(packed.x, packed.y, packed.z, bitcast<f32>(packed.w));
        let kind = node.step & 3u;
        let paint = paints[node.step >> 2u];
        var colour = vec4f(unpack4x8unorm(paint).rgb, 1.0);
        if PICTURES && paint >= GRADIENT && paints[paint - GRADIENT + 9u] >= PICTURE {
            colour = pictures(paint - GRADIENT, pixel);
        } else if GRADIENTS && paint >= GRADIENT {
            colour = gradient(paint - GRADIENT, own_at(pixel));
        }
        var alpha = coverage(node.mask, probe) * node.opacity * colour.a;
        alpha = select(alpha, min(alpha, dry), kind == FLOOD);
        if GROUPS && kind == GROUP_TOP {
            weights = vec4f(weight, weights.xyz);
            clears = vec4f(clear, clears.xyz);
            weight *= clear * node.opacity;
            clear = 1.0;
        } else if GROUPS && kind == GROUP_BOTTOM {
            weight = weights.x;
            clear = clears.x * (1.0 - node.opacity * (1.0 - clear));
            weights = weights.yzww;
            clears = clears.yzww;
        } else {
            sum += vec4f(colour.rgb, 1.0) * (weight * clear * alpha);
            dry -= alpha * f32(kind == FLOOD);
            clear *= 1.0 - alpha * f32(kind == OVER);
        }
        next = node.below;
        continuing {
            break if next == 0u;
        }
    }
    return sum;
}

// The light of a composited colour.
fn paint_light(sum: vec4f) -> vec4f {
    let lit = vec4f(light(sum.rgb / max(sum.a, 1e-6)) * sum.a, sum.a);
    if PAPER {
        // Over the background, this gives what compositing on it in sRGB would.
        let wanted = light(sum.rgb + draw.paper.rgb * (1.0 - sum.a));
        let paper = light(draw.paper.rgb);
        let shares = (wanted + 1e-9) / (paper + 1e-9);
        let through = min(1.0 - sum.a, min(shares.r, min(shares.g, shares.b)));
        return mix(lit, vec4f(wanted - paper * through, 1.0 - through), draw.paper.a);
    }
    return lit;
}
