// Laying a segment's energy on the splat grid, for `beam.wgsl` and `long_beam.wgsl`.
//
// The grid gets the segment blurred by a spot of variance 1/4, and `spot.wgsl` adds the rest of the Gaussian. In each
// column that the segment passes, three or four cells are weighted to have the line's own mean and that variance across
// it. Along the line, each cell takes the integral of a tent centred on the nearest point of the line. Integrals add,
// so a line that is cut into pieces leaves exactly the same energy as the whole line.

struct BeamPlane {
    // Each `xyz` is a row of screen_from_cel. The three `w`s are the near plane, the standoff and the intensity.
    x_near: vec4f,
    y_standoff: vec4f,
    depth_intensity: vec4f,
    // `x` is the depth cue's reference depth, or 0 for none. `y` is when the beam reaches the plane, or -1 for a steady
    // plane. `z` is how long the beam takes over one of the cel's units. Times are shares of a pass.
    cue_start_pace: vec3f,
    // 1 if the occlusion map may hide its lines.
    may_be_hidden: u32,
    // Its nearness at a pixel (x, y, 1) is the dot product with `xyz`, and `w` is its opacity.
    nearness_opacity: vec4f,
    // The plane at index n of the table has here the index of the plane that bit n of the occlusion map stands for.
    fading: u32,
}

// A segment on the grid, clipped. 1/depth is linear along it.
struct Beam {
    ends: vec4f,
    nearness: vec2f,
    times: vec2f,
    energy: f32,
    plane: u32,
    colour: u32,
}

@group(0) @binding(1) var<storage, read_write> splat: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> touched: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read> planes: array<BeamPlane>;

// Lines fade over the last of the way to the near plane, so flying through one does not flash.
const NEAR_FADE = 0.8;
// Where the sine of the viewing angle is under this, a plane dims as fast as its lines crowd together.
const GRAZING = 0.12;
// Touched tiles are marked once in this many columns, which keeps the marked boxes close to the line.
const STRIDE = 16;
// The share of one gun's light that falls on the other two phosphors, so that a bright core pales.
const SPILL = 0.025;

fn gain(plane: BeamPlane, nearness: f32, time: f32) -> f32 {
    var gain = saturate((1.0 - plane.x_near.w * nearness) / NEAR_FADE) * saturate(plane.y_standoff.w * nearness / GRAZING);
    if DEPTH_CUE != 0 && plane.cue_start_pace.x > 0.0 {
        gain *= min(pow(plane.cue_start_pace.x * nearness, uniforms.cue_power), 2.0);
    }
    if WRITING != 0 && plane.cue_start_pace.y >= 0.0 {
        gain *= (floor(uniforms.passes.y - time) - floor(uniforms.passes.x - time)) * uniforms.pass_light;
    }
    return gain;
}

// The area under the tent max(0, 1 - |x|), from 0 to `x`.
fn tent_area(x: vec4f) -> vec4f {
    let inside = clamp(x, vec4f(-1.0), vec4f(1.0));
    return inside - 0.5 * inside * abs(inside);
}

// The share of a line's light that gets past one plane's paint at a pixel. At the same depth, the later plane is in front.
fn past(occluder: u32, own: u32, pixel: vec3f) -> f32 {
    let other = planes[occluder].nearness_opacity;
    let nearness = dot(planes[own].nearness_opacity.xyz, pixel);
    let lead = dot(other.xyz - planes[own].nearness_opacity.xyz, pixel);
    let is_in_front = select(lead > 0.0, occluder > own, abs(lead) <= 3e-7 * abs(nearness));
    return 1.0 - select(0.0, other.w, is_in_front);
}

// The share of the light at a place on the grid that no paint hides. `display/colour/occlusion.rs` describes the map.
// The brightest of the four pixels round the place counts, so that a line along the paint's edge is not broken into dashes.
fn unhidden(own: u32, at: vec2f) -> f32 {
    var most = 0.0;
    for (var corner = 0; corner < 4 && most < 1.0; corner++) {
        let pixel = clamp(vec2i(floor(at)) + vec2i(corner & 1, corner >> 1) - BORDER, vec2i(0), uniforms.last_pixel);
        let found = vec4u(textureLoad(occlusion, pixel, 0));
        let centre = vec3f(vec2f(pixel) + 0.5, 1.0);
        var through = 1.0;
        if found.r != 0u {
            through = past(found.r - 1u, own, centre);
        }
        for (var channel = 0u; channel < 3u; channel++) {
            for (var bits = found[channel + 1u]; bits != 0u; bits &= bits - 1u) {
                through *= past(planes[11u * channel + firstTrailingBit(bits)].fading, own, centre);
            }
        }
        most = max(most, through);
    }
    return most;
}

// Adds one gun's energy to four cells in a row.
fn add(cell: vec2i, across: vec2i, gun: i32, energies: vec4f) {
    let shares = vec4u(vec4i(energies + 0.5));
    var before = vec4u(0u);
    for (var tap = 0; tap < 4; tap++) { // unrolled
        if shares[tap] > 0u {
            before[tap] = atomicAdd(&splat[splat_index(cell + (tap - 1) * across, gun)], shares[tap]);
        }
    }
    // Every add that finds a cell full puts it back to full afterwards. Adds in flight may wrap the
    // cell round meanwhile, but only an add that found it full can do that. So however many threads
    // there are, a cell that has been full ends at least full.
    if any(before >= vec4u(SATURATED)) {
        for (var tap = 0; tap < 4; tap++) { // unrolled
            if before[tap] >= SATURATED {
                atomicStore(&splat[splat_index(cell + (tap - 1) * across, gun)], SATURATED);
            }
        }
    }
}

// Marks every tile whose spot reaches the cells from `low` to `high`.
fn touch(low: vec2i, high: vec2i) {
    let first = max((low - TILE - 2 * SPOT_REACH) >> vec2u(3), vec2i(0));
    let last = min((high - TILE) >> vec2u(3), uniforms.tiles - 1);
    var tile = first;
    while tile.y <= last.y && first.x <= last.x {
        atomicStore(&touched[tile_index(tile)], 1u);
        tile = select(vec2i(tile.x + 1, tile.y), vec2i(first.x, tile.y + 1), tile.x == last.x);
    }
}

// Lays down part `part` of `parts` of a beam. Its longer axis is called u, and the other v.
fn lay(beam: Beam, plane: BeamPlane, part: i32, parts: i32) {
    let travel = beam.ends.zw - beam.ends.xy;
    // The margin makes all the pieces of an exact diagonal choose the same axis, however they are rounded.
    let steep = abs(travel.y) > 1.003 * abs(travel.x);
    let ends = select(beam.ends, beam.ends.yxwz, steep);
    let low = min(ends.x, ends.z);
    let high = max(ends.x, ends.z);
    let per_u = 1.0 / (ends.z - ends.x);
    let slope = (ends.w - ends.y) * per_u;
    let stretch = 1.0 + slope * slope;
    let energy = beam.energy * sqrt(stretch);
    let colour = vec3f((vec3u(beam.colour) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) / 1023.0;
    let guns = select(vec3f(1.0), SPILL + (1.0 - SPILL) * colour * colour, GUNS > 1);
    // This variance along v is 1/4 when it is measured at right angles to the line.
    let variance = 0.25 * stretch;
    // Moving one row off the line moves the nearest point of the line this far along u.
    let shear = slope / stretch;

    let first = i32(low - 1.2 * abs(shear));
    let columns = i32(ceil(high + 1.2 * abs(shear))) - first + 1;
    var column = first + columns * part / parts;
    let end = first + columns * (part + 1) / parts;
    while column < end {
        let stop = min(column + STRIDE, end);
        let rows = vec2i(ends.y + slope * (vec2f(f32(column), f32(stop - 1)) - ends.x));
        let box = vec4i(column, min(rows.x, rows.y) - 1, stop - 1, max(rows.x, rows.y) + 2);
        touch(select(box.xy, box.yx, steep), select(box.zw, box.wz, steep));
        loop {
            let u = f32(column);
            let along = saturate((u - ends.x) * per_u);
            var light = energy * gain(plane, mix(beam.nearness.x, beam.nearness.y, along), mix(beam.times.x, beam.times.y, along));
            let v = ends.y + slope * (u - ends.x);
            if SOFTWARE == 0 && plane.may_be_hidden != 0u {
                light *= unhidden(beam.plane, mix(beam.ends.xy, beam.ends.zw, along));
            }
            let row = i32(v + 0.5);
            let offset = abs(v - f32(row));
            // Three cells would leave a slanting line lopsided. A fourth, beyond the line, mends that.
            let fourth = max(offset * (variance / 2.0 - (1.0 - offset * offset) / 6.0), 0.0);
            let sides = variance + offset * offset;
            let weights = vec4f(0.5 * (sides - offset), 1.0 - sides, 0.5 * (sides + offset), 0.0) + fourth * vec4f(-1.0, 3.0, -3.0, 1.0);
            let side = select(1, -1, v < f32(row));
            let feet = u + (vec4f(-1.0, 0.0, 1.0, 2.0) - offset) * f32(side) * shear;
            let energies = min(light, f32(SATURATED / 4u)) * weights * (tent_area(high - feet) - tent_area(low - feet));
            let cell = select(vec2i(column, row), vec2i(row, column), steep);
            let across = select(vec2i(0, 1), vec2i(1, 0), steep) * side;
            for (var gun = 0; gun < GUNS; gun++) { // unrolled
                add(cell, across, gun, energies * guns[gun]);
            }
            continuing {
                column++;
                break if column >= stop;
            }
        }
    }
}
