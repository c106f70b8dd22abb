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
    cue_start_pace: vec4f,
}

// A segment on the grid, clipped. 1/depth is linear along it.
struct Beam {
    ends: vec4f,
    nearness: vec2f,
    times: vec2f,
    energy: f32,
    plane: u32,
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
            let gain = gain(plane, mix(beam.nearness.x, beam.nearness.y, along), mix(beam.times.x, beam.times.y, along));
            let v = ends.y + slope * (u - ends.x);
            let row = i32(v + 0.5);
            let offset = abs(v - f32(row));
            // Three cells would leave a slanting line lopsided. A fourth, beyond the line, mends that.
            let fourth = max(offset * (variance / 2.0 - (1.0 - offset * offset) / 6.0), 0.0);
            let sides = variance + offset * offset;
            let weights = vec4f(0.5 * (sides - offset), 1.0 - sides, 0.5 * (sides + offset), 0.0) + fourth * vec4f(-1.0, 3.0, -3.0, 1.0);
            let side = select(1, -1, v < f32(row));
            let feet = u + (vec4f(-1.0, 0.0, 1.0, 2.0) - offset) * f32(side) * shear;
            let shares = vec4u(vec4i(min(energy * gain, f32(SATURATED / 4u)) * weights * (tent_area(high - feet) - tent_area(low - feet)) + 0.5));
            let cell = select(vec2i(column, row), vec2i(row, column), steep);
            let across = select(vec2i(0, 1), vec2i(1, 0), steep) * side;
            var before = vec4u(0u);
            for (var tap = 0; tap < 4; tap++) { // unrolled
                if shares[tap] > 0u {
                    before[tap] = atomicAdd(&splat[splat_index(cell + (tap - 1) * across)], shares[tap]);
                }
            }
            // Every add that finds a cell full puts it back to full afterwards. Adds in flight may wrap the
            // cell round meanwhile, but only an add that found it full can do that. So however many threads
            // there are, a cell that has been full ends at least full.
            if any(before >= vec4u(SATURATED)) {
                for (var tap = 0; tap < 4; tap++) { // unrolled
                    if before[tap] >= SATURATED {
                        atomicStore(&splat[splat_index(cell + (tap - 1) * across)], SATURATED);
                    }
                }
            }
            continuing {
                column++;
                break if column >= stop;
            }
        }
    }
}
