// Stage 8: steps the phosphor, adds the halo, tone-maps and dithers, in one visit to each pixel.
// A thread does ROWS rows of a tile from the list QUEUE. Tiles on the HALOED list have no charge.

@group(0) @binding(2) var<storage, read> queues: array<Queue, 4>;
@group(0) @binding(3) var<storage, read> lists: array<i32>;
@group(0) @binding(4) var<storage, read> touched: array<u32>;
@group(0) @binding(5) var<storage, read> drives: array<vec4u>;
@group(0) @binding(6) var<storage, read> halo: array<u32>;
// Four 8-bit pixels to an element, or with LINEAR the bits of one pixel's floats.
@group(0) @binding(7) var<storage, read_write> picture: array<vec4u>;
// For each row of a tile, the lives of its two quads.
@group(0) @binding(8) var<storage, read_write> quad_lives: array<u32>;

// How fast a bright core turns white.
const OVERDRIVE = 0.24;

// Maps light to display values in one step. x / √((x + toe)(x + shoulder)) follows sRGB's curve through the shadows and
// mid-tones, and rolls off to white at four times a monitor's white.
fn tone(light: vec4f) -> vec4f {
    return min(1.1 * light * inverseSqrt((light + 0.009) * (light + 0.8)), vec4f(1.0));
}

// Ordered noise, strictly between 0 and 1, so that black stays black.
fn dither(x: vec4i, y: i32) -> vec4f {
    return vec4f((x * 25 + y * 39) & vec4i(63)) / 64.0 + 0.5 / 64.0;
}

// The quadratic B-spline through three tiles' centres, at pixels of the middle one.
fn spline(before: f32, middle: f32, after: f32, pixel: vec4f) -> vec4f {
    let t = (pixel + 0.5) / 8.0;
    return before * (0.5 * (1.0 - t) * (1.0 - t)) + middle * (0.5 + t * (1.0 - t)) + after * (0.5 * t * t);
}

// The light that the core of a bright line adds to every channel.
fn overdrive(light: vec4f) -> vec4f {
    return OVERDRIVE * light * min(light * 0.5, vec4f(1.0));
}

// Writes a quad, given its red, green and blue light.
fn write(index: i32, noise: vec4f, light: mat3x4f) {
    if LINEAR != 0 {
        for (var x = 0; x < 4; x++) { // unrolled
            picture[4 * index + x] = bitcast<vec4u>(vec4f(light[0][x], light[1][x], light[2][x], 1.0));
        }
    } else {
        // Positive floats sort in the same order as their bits, and a software adapter compares integers faster.
        let brightest = bitcast<vec4f>(max(bitcast<vec4i>(light[0]), max(bitcast<vec4i>(light[1]), bitcast<vec4i>(light[2]))));
        var codes: array<vec4i, 3>;
        for (var channel = 0; channel < 3; channel++) { // unrolled
            // Each of three guns has a phosphor of its own to overdrive.
            let white = overdrive(select(brightest, light[channel], GUNS > 1));
            codes[channel] = vec4i(tone(light[channel] + white) * 255.0 + noise);
        }
        let packed = (codes[0] << vec4u(RED_SHIFT)) | (codes[1] << vec4u(8)) | (codes[2] << vec4u(16 - RED_SHIFT));
        picture[ready(index)] = ready_quad(vec4u(packed) | vec4u(0xff000000u));
    }
}

// The dispatch is one workgroup wide for every GROUP tiles, and THREADS_PER_TILE high. In a single
// row, a large frame would need more workgroups than an adapter allows.
@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    const THREADS_PER_TILE = u32(TILE / ROWS);
    let thread = (group.x * THREADS_PER_TILE + group.y) * GROUP + lane;
    let slot = thread / THREADS_PER_TILE;
    if slot >= queues[QUEUE].count {
        return;
    }
    let tile = unpack_tile(lists[QUEUE * tile_count() + i32(slot)]);
    let is_touched = QUEUE == CHARGED && touched[tile_index(tile)] != 0u;
    // The halo's lights at the centres of the nine tiles round this one: flash and afterglow, or red, green and blue.
    var around: array<vec4f, 9>;
    for (var index = 0; index < 9; index++) { // unrolled
        let first = ((tile.y + index / 3) * (uniforms.tiles.x + 2) + tile.x + index % 3) * HALO_LAYERS;
        around[index] = vec4f(unpack_light(halo[first]), unpack_light(halo[first + HALO_LAYERS - 1]));
    }
    let has_halo = any(around[4] > vec4f(MIN_HALO));
    for (var index = 0; index < 9; index++) { // unrolled
        around[index] = around[index] * f32(has_halo) - HALO_FLOOR;
    }
    // These uniforms are read once, outside the loop.
    let colours = mat2x3f(uniforms.flash.rgb, uniforms.afterglow.rgb);
    let step = frame_step();
    let stride = uniforms.picture_stride;
    let first_quad = TILE * tile.y * stride + 2 * tile.x;
    let first_row = tile_index(tile) * TILE;
    for (var row = 0; row < ROWS; row++) {
        let y = i32(thread % THREADS_PER_TILE) * ROWS + row;
        var level_with: array<vec4f, 3>;
        for (var column = 0; column < 3; column++) { // unrolled
            for (var light = 0; light < 3; light++) { // unrolled
                level_with[column][light] = spline(around[column][light], around[column + 3][light], around[column + 6][light], vec4f(f32(y))).x;
            }
        }
        let tile_row = first_row + y;
        var packed: array<vec4u, GUNS>;
        for (var gun = 0; gun < GUNS; gun++) { // unrolled
            packed[gun] = vec4u(0u);
            if is_touched {
                packed[gun] = drives[first_row * GUNS + gun * TILE + y];
            }
        }
        var lives = 0u;
        if QUEUE == CHARGED && LEVEL_WORDS > 0 {
            lives = quad_lives[tile_row];
        }
        for (var side = 0; side < 2; side++) { // unrolled
            let x = vec4f(0.0, 1.0, 2.0, 3.0) + 4.0 * f32(side);
            var glow: mat3x4f;
            for (var light = 0; light < 3; light++) { // unrolled
                glow[light] = max(spline(level_with[0][light], level_with[1][light], level_with[2][light], x), vec4f(0.0));
            }
            var flash = Guns();
            var afterglow = Guns();
            if QUEUE == CHARGED {
                for (var gun = 0; gun < GUNS; gun++) { // unrolled
                    flash[gun] = vec4f(unpack_light(packed[gun][2 * side]), unpack_light(packed[gun][2 * side + 1]));
                }
                let excited = excite(step, 2 * tile_row + side, flash, lives & 0xffffu);
                lives = (lives >> 16) | (excited.life << 16);
                afterglow = excited.light;
            }
            var light: mat3x4f;
            for (var channel = 0; channel < 3; channel++) { // unrolled
                let gun = min(channel, GUNS - 1);
                if GUNS > 1 {
                    light[channel] = flash[gun] * colours[0][channel] + afterglow[gun] * colours[1][channel] + glow[channel];
                } else {
                    light[channel] = (flash[gun] + glow[0]) * colours[0][channel] + (afterglow[gun] + glow[1]) * colours[1][channel];
                }
            }
            write(first_quad + y * stride + side, dither(vec4i(x), y), light);
        }
        if QUEUE == CHARGED && LEVEL_WORDS > 0 {
            quad_lives[tile_row] = lives;
        }
    }
}
