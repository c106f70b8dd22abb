// A cel's paint, composited in sRGB as SVG does it. Each cell or leaf lists its marks from the top down.
// `cells.wgsl` or `tree.wgsl` finds the list, and defines `coverage`, the share of a pixel that one of its marks covers.

// The kinds of node. OVER covers what is below it. FLOOD is a seed's paint, which shares a pixel with other floods. GROUP_TOP
// and GROUP_BOTTOM are the top and the bottom of a translucent group.
const OVER = 0u;
const FLOOD = 1u;
const GROUP_TOP = 2u;
const GROUP_BOTTOM = 3u;
// A paint is a colour's three bytes, or has this bit and says where its gradient starts.
const GRADIENT = 0x80000000u;
const RAMP = 512.0;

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
        if GRADIENTS && paint >= GRADIENT {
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
