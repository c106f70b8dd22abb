// Stage 9, when the picture is drawn smaller than it is shown: enlarges it, bilinearly.
// A thread does a quad in each of eight rows, and blends each row of the source across only once.

struct Sizes {
    // The number of source pixels for each pixel of the picture, and the source's last pixel.
    step: vec2f,
    last: vec2i,
    // `extent` is the picture's size in quads and rows. `strides` is the words in a row of the source, and the quads in
    // a row of the picture.
    extent: vec2i,
    strides: vec2i,
    zero: vec2u,
}

@group(0) @binding(0) var<storage, read> sizes: Sizes;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> picture: array<vec4u>;

// Blends four pairs of 8-bit pixels, two channels at a time. `share` is in 256ths.
fn blend(a: vec4u, b: vec4u, share: vec4u) -> vec4u {
    const EVEN = vec4u(0x00ff00ffu);
    const HALF = 0x00800080u;
    let outer = ((a & EVEN) * (256u - share) + (b & EVEN) * share + HALF) >> vec4u(8);
    let inner = ((a >> vec4u(8)) & EVEN) * (256u - share) + ((b >> vec4u(8)) & EVEN) * share + HALF;
    return (outer & EVEN) | (inner & ~EVEN);
}

fn gather(at: vec4i) -> vec4u {
    return vec4u(source[at.x], source[at.y], source[at.z], source[at.w]);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let own = sizes;
    if i32(thread.x) >= own.extent.x {
        return;
    }
    let across = max((f32(4u * thread.x) + vec4f(0.5, 1.5, 2.5, 3.5)) * own.step.x - 0.5, vec4f(0.0));
    let left = min(vec4i(across), vec4i(own.last.x));
    let right = min(left + 1, vec4i(own.last.x));
    let rightward = vec4u(fract(across) * 256.0);
    var above = vec4u(0u);
    var below = vec4u(0u);
    var y = i32(thread.y) * 8;
    let end = min(y + 8, own.extent.y);
    var row = i32(max((f32(y) + 0.5) * own.step.y - 0.5, 0.0)) - 2;
    for (; y < end; y++) {
        let down = max((f32(y) + 0.5) * own.step.y - 0.5, 0.0);
        for (; row < i32(down); row++) {
            let start = min(row + 2, own.last.y) * own.strides.x;
            above = below;
            below = blend(gather(start + left), gather(start + right), rightward);
        }
        // The `max` is for the same reason as `ready_quad` in `common.wgsl`.
        picture[y * own.strides.y + i32(thread.x)] = max(blend(above, below, vec4u(u32(fract(down) * 256.0))), own.zero.xxxx);
    }
}
