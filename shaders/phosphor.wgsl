// Stepping the phosphor over one frame, for `halo_light.wgsl` and `expose.wgsl`.
//
// The drive is the light that the beam puts in. Each exponential has a level that relaxes towards it: level' = (drive -
// level) / τ. The drive is steady during a frame, so the step and the light given off are both exact, and a still
// picture gives off its drive at any frame rate.

// For each quad, the levels of each gun's TERMS terms, two to a word.
@group(0) @binding(1) var<storage, read_write> levels: array<vec4u>;

// A level is a 16-bit float with no sign, from 2⁻²⁸ up to 16. A half float would spend a bit on
// the sign and ten octaves on levels that are never reached. Rounding is dithered over time, so
// that a change smaller than the last bit still adds up.
const MIN_LEVEL_BITS = 99 << 23;

fn pack_level(level: vec4f, rounding: i32) -> vec4u {
    return vec4u(max(bitcast<vec4i>(level) + (rounding - MIN_LEVEL_BITS), vec4i(0))) >> vec4u(12);
}

fn unpack_level(packed: vec4u) -> vec4f {
    return bitcast<vec4f>((packed << vec4u(12)) + MIN_LEVEL_BITS) - bitcast<f32>(u32(MIN_LEVEL_BITS));
}

// The uniforms that say what this frame does to a level.
struct Step {
    keeps: vec4f,
    gives: vec4f,
    ticks: u32,
    rounding: i32,
}

fn frame_step() -> Step {
    return Step(uniforms.keeps, uniforms.gives, uniforms.ticks, uniforms.rounding);
}

struct Excited {
    // The mean light of the afterglow layer over the frame. The flash is the drive itself.
    light: Guns,
    life: u32,
}

// Steps one quad's levels over the frame. `life` is the number of ticks until its afterglow ends, and the beam renews
// it. That is what lets a sum of exponentials reach true black at a stated time.
fn excite(step: Step, quad: i32, drives: Guns, life: u32) -> Excited {
    var is_lit = false;
    var charging: Guns;
    var light: Guns;
    for (var gun = 0; gun < GUNS; gun++) { // unrolled
        is_lit |= any(drives[gun] > vec4f(0.0));
        // A phosphor holds only so much, and gives off the rest at once.
        charging[gun] = min(drives[gun], vec4f(MAX_LEVEL));
        light[gun] = drives[gun] - charging[gun] * dot(step.gives, vec4f(1.0));
    }
    let fade = select(saturate(f32(i32(life)) * (4.0 / f32(HORIZON_TICKS))), 1.0, is_lit);
    let life_left = select(max(life, step.ticks) - step.ticks, HORIZON_TICKS, is_lit);
    for (var word = 0; word < LEVEL_WORDS; word++) { // unrolled
        let index = ready(quad * LEVEL_WORDS + word);
        let packed = levels[index];
        var stepped = vec4u(0u);
        for (var half = 0; half < 2; half++) { // unrolled
            let gun = min((2 * word + half) / TERMS, GUNS - 1);
            let term = (2 * word + half) % TERMS;
            if 2 * word + half < GUNS * TERMS {
                let level = unpack_level((packed >> vec4u(16u * u32(half))) & vec4u(0xffffu));
                light[gun] += level * (step.gives[term] * fade);
                stepped |= pack_level(mix(charging[gun], level, step.keeps[term]), step.rounding) << vec4u(16u * u32(half));
            }
        }
        levels[index] = ready_quad(select(stepped, vec4u(0u), life_left == 0u));
    }
    return Excited(light, life_left);
}
