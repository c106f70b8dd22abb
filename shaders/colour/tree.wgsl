// Vector paint in its plane's own space, as a tree of boxes. See `cel/screen/tree/mod.rs`.
//
// Edges are taken into the pixel's own space, where it is the unit square, and the area that they enclose there is exact.
// A pixel that lies on several leaves is the sum of its parts, each composited by itself.

struct Branch {
    corners: vec4f,
    after: u32,
    head: u32,
    is_opaque: u32,
    spare: u32,
}

// One pixel, on one leaf.
struct Probe {
    // The pixel's centre on the plane, and the matrix from an offset on the plane to one in pixels.
    centre: vec2f,
    pixel_from_own: mat2x2f,
    // The area of the pixel that is on the leaf. It is negative if the plane is seen from behind.
    area: f32,
}

fn in_pixel(own: vec2f, probe: Probe) -> vec2f {
    return probe.pixel_from_own * (own - probe.centre) + 0.5;
}

// The area of the unit square that is to the left of an edge, which is negative if the edge goes up.
fn area_beside(start: vec2f, end: vec2f) -> f32 {
    let rows = saturate(vec2f(start.y, end.y));
    let xs = start.x + (rows - start.y) * ((end.x - start.x) / select(end.y - start.y, 1.0, rows.x == rows.y));
    let low = min(xs.x, xs.y);
    let high = max(xs.x, xs.y);
    let within = saturate(vec2f(low, high));
    let swept = (within.y - within.x) * (within.y + within.x) / 2.0 + max(high - max(low, 1.0), 0.0);
    return (rows.y - rows.x) * select(within.x, swept / max(high - low, 1e-6), high - low > 1e-6);
}

// The share of the pixel's part on the leaf that is inside an outline and all the outlines that clip it.
fn coverage(first: u32, probe: Probe) -> f32 {
    var share = 1.0;
    var outline = first;
    while outline != 0u {
        let header = nodes[outline];
        var area = 0.0;
        for (var edge = 1u; edge <= header.y; edge++) {
            let ends = bitcast<vec4f>(nodes[outline + edge]);
            area += area_beside(in_pixel(ends.xy, probe), in_pixel(ends.zw, probe));
        }
        let winding = f32(bitcast<i32>(header.x)) + area / probe.area;
        share *= min(abs(select(winding, winding - 2.0 * round(winding / 2.0), header.z != 0u)), 1.0);
        outline = header.w;
    }
    return share;
}

fn source(pixel: vec2f) -> vec4f {
    let centre = own_at(pixel);
    let steps = footprint(pixel, centre);
    let pixel_from_own = mat2x2f(steps[1].y, -steps[0].y, -steps[1].x, steps[0].x) * (1.0 / determinant(steps));
    let reach = (abs(steps[0]) + abs(steps[1])) / 2.0;
    var sum = vec4f(0.0);
    var index = select(u32(draw.grid.y), 0u, nearness_at(pixel) > 1e-15);
    while index < u32(draw.grid.y) {
        let words = nodes[u32(draw.grid.x) + 2u * index + 1u];
        let branch = Branch(bitcast<vec4f>(nodes[u32(draw.grid.x) + 2u * index]), words.x, words.y, words.z, words.w);
        // The box and the pixel meet if no side of either has the other wholly beyond it.
        let margins = min(centre - branch.corners.xy, branch.corners.zw - centre);
        let half = (branch.corners.zw - branch.corners.xy) / 2.0;
        let apart = abs(pixel_from_own * (branch.corners.xy + half - centre));
        let is_met = all(margins > -reach) && all(apart < 0.5 + abs(pixel_from_own[0]) * half.x + abs(pixel_from_own[1]) * half.y);
        index = select(branch.after, index + 1u, is_met);
        if is_met && branch.head != 0u {
            var probe = Probe(centre, pixel_from_own, sign(determinant(steps)));
            if any(margins < reach) {
                let a = in_pixel(branch.corners.xy, probe);
                let b = in_pixel(branch.corners.zy, probe);
                let c = in_pixel(branch.corners.zw, probe);
                let d = in_pixel(branch.corners.xw, probe);
                probe.area = area_beside(a, b) + area_beside(b, c) + area_beside(c, d) + area_beside(d, a);
            }
            if abs(probe.area) > 1e-7 {
                sum += composite(branch.head, pixel, probe) * abs(probe.area);
            }
        }
    }
    return paint_light(sum / max(sum.a, 1.0));
}
