// What every stage of the colour look shares. `src/display/colour/mod.rs` has the design.
//
// Flags in capitals that are not declared in these files, and `read_flags`, come from `PipelineVariant::shader`. Colours are linear
// light with premultiplied alpha. Pixel coordinates are the whole frame's, whatever part of it is being drawn.

const MAX_CUTS = 16;

struct Draw {
    // The rows of the matrix from a pixel to the source's own space. The third row gives nearness (1 / depth), and its
    // `w` is the near plane's depth.
    own_x: vec4f,
    own_y: vec4f,
    nearness: vec4f,
    // The corner and the size of the target.
    canvas: vec4f,
    // What the source's colour is multiplied by, and its opacity.
    gain: vec4f,
    // The haze's colour, and how many times the plane's own colour halves in each unit of depth past `haze_start`.
    haze: vec4f,
    // For vector paint: the background in sRGB, and from 0 to 1, how far the paint is composited on it in sRGB.
    paper: vec4f,
    // For a painting: its size, and 1 for each axis along which it is tiled. For a layer: the corner and the size of
    // the part of the frame that it holds.
    extent: vec4f,
    // For cells: the first, the number in a row, and where their heads start in `words`. For a tree: where its branches
    // start in `nodes`, and their number.
    grid: vec4i,
    // The nearness that is in focus, σ for each unit away from it, the largest σ, and the variance of resampling.
    blur: vec4f,
    // The direction in which a blur runs.
    heading: vec2f,
    haze_start: f32,
    masks_start: u32,
    cut_count: i32,
    flags: u32,
    // For each cut, `xyz` gives how far inside it a pixel is, and `w` is 1 if what is beyond it is painted later.
    cuts: array<vec4f, MAX_CUTS>,
}

@group(0) @binding(0) var<uniform> draw: Draw;
@group(0) @binding(1) var<storage, read> nodes: array<vec4u>;
@group(0) @binding(2) var<storage, read> words: array<u32>;
@group(0) @binding(3) var<storage, read> paints: array<u32>;
@group(0) @binding(4) var picture: texture_2d<f32>;
@group(0) @binding(5) var smoothly: sampler;
// A palette, or the first instant of a blurred frame.
@group(0) @binding(6) var second: texture_2d<f32>;
// The pictures among vector paint, in premultiplied sRGB.
@group(0) @binding(7) var<storage, read> texels: array<u32>;

// A plane fades over the last of the way to the near plane, so flying through one does not flash.
const NEAR_FADE = 0.8;

// A plane's colour is its source's times `gain`, plus its alpha times `lift`.
struct Grade {
    gain: vec4f,
    lift: vec3f,
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) gain: vec4f,
    @location(1) @interpolate(flat, either) lift: vec3f,
}

// Decodes sRGB to light. The polynomial is within 0.05 of a code of the true curve, and costs far less than a power.
fn light(srgb: vec3f) -> vec3f {
    let high = 0.6400098 + srgb * (-0.2741929 + srgb * 0.0730688);
    let curve = 0.0009633 + srgb * (0.0315296 + srgb * (0.5286214 + srgb * high));
    return select(curve, srgb / 12.92, srgb <= vec3f(0.04045));
}

fn srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}

fn nearness_at(pixel: vec2f) -> f32 {
    return dot(draw.nearness.xyz, vec3f(pixel, 1.0));
}

fn own_at(pixel: vec2f) -> vec2f {
    let own = vec2f(dot(draw.own_x.xyz, vec3f(pixel, 1.0)), dot(draw.own_y.xyz, vec3f(pixel, 1.0)));
    if TILTED {
        return own / max(nearness_at(pixel), 1e-20);
    }
    return own;
}

// How far a step of one pixel goes in the source's own space, across and down.
fn footprint(pixel: vec2f, own: vec2f) -> mat2x2f {
    let steps = mat2x2f(draw.own_x.x, draw.own_y.x, draw.own_x.y, draw.own_y.y);
    if TILTED {
        return (steps - mat2x2f(own * draw.nearness.x, own * draw.nearness.y)) * (1.0 / max(nearness_at(pixel), 1e-20));
    }
    return steps;
}

fn grade(nearness: f32) -> Grade {
    let opacity = draw.gain.a * saturate((1.0 - draw.nearness.w * nearness) / NEAR_FADE) * f32(nearness > 0.0);
    let clear = exp2(-draw.haze.a * max(1.0 / max(nearness, 1e-20) - draw.haze_start, 0.0));
    return Grade(vec4f(draw.gain.rgb * clear, 1.0) * opacity, draw.haze.rgb * (1.0 - clear) * opacity);
}

@vertex
fn corner(@location(0) pixel: vec2f) -> Corner {
    let place = (pixel - draw.canvas.xy) / draw.canvas.zw;
    let graded = grade(nearness_at(pixel));
    return Corner(vec4f(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0), graded.gain, graded.lift);
}

// What to multiply a piece's colour by, so that the pieces of a plane add up to it exactly where they meet.
fn share_of_piece(pixel: vec2f, alpha: f32) -> f32 {
    var own = 1.0;
    var later = 0.0;
    for (var index = 0; index < draw.cut_count; index++) {
        let cut = draw.cuts[index];
        let inside = saturate(dot(cut.xyz, vec3f(pixel, 1.0)) + 0.5);
        later += own * (1.0 - inside) * cut.w;
        own *= inside;
    }
    return own / max(1.0 - later * alpha, 1e-6);
}

// Whether a pixel's centre is in the piece, and its plane is neither behind the observer nor cut by the near plane.
fn is_in_piece(pixel: vec2f) -> bool {
    var is_inside = nearness_at(pixel) > 0.0 && nearness_at(pixel) * draw.nearness.w < 1.0;
    for (var index = 0; index < draw.cut_count; index++) {
        let inside = dot(draw.cuts[index].xyz, vec3f(pixel, 1.0));
        is_inside = is_inside && (inside > 0.0 || (inside == 0.0 && draw.cuts[index].w > 0.0));
    }
    return is_inside;
}

// The file for each kind of source defines `source`, which gives its colour at a pixel.
@fragment
fn main(corner: Corner) -> @location(0) vec4f {
    let pixel = corner.position.xy + draw.canvas.xy;
    read_flags();
    var colour = source(pixel);
    if MASK {
        if colour.a < 0.5 || !is_in_piece(pixel) {
            discard;
        }
        return draw.gain;
    }
    if GRADED {
        var graded = Grade(corner.gain, corner.lift);
        if TILTED {
            graded = grade(nearness_at(pixel));
        }
        colour = colour * graded.gain + vec4f(graded.lift * colour.a, 0.0);
    }
    if TO_SRGB {
        colour = vec4f(srgb(colour.rgb / max(colour.a, 1e-6)) * colour.a, colour.a);
    }
    if CUT {
        colour *= share_of_piece(pixel, colour.a);
    }
    return colour;
}
