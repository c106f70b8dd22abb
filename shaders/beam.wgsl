// Stage 1: applies each plane's matrix, clips, and lays down the short segments.
// A thread follows the beam through RUN points. Long segments are left for `long_beam.wgsl`.

// One workgroup's points, all on one plane.
struct Batch {
    first: u32,
    count: u32,
    plane: u32,
    spare: u32,
}

struct BeamPoint {
    at: vec2f,
    // If positive, the beam writes a line to this point. If negative, it moves here blanked and dwells.
    light: f32,
    // The length that the beam has written on this cel so far.
    along: f32,
}

@group(0) @binding(4) var<storage, read> batches: array<Batch>;
@group(0) @binding(5) var<storage, read> points: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> long_beams: array<Beam>;
@group(0) @binding(7) var<storage, read_write> queues: array<OpenQueue, 4>;
// With three guns, the colour of each point's line, as three channels of ten bits.
@group(0) @binding(8) var<storage, read> colours: array<u32>;
@group(0) @binding(9) var occlusion: texture_2d<f32>;

const LONG_PX = 40.0;

// Returns (x·depth, y·depth, depth), with x and y on the splat grid, whose cells are centred on whole numbers.
fn project(plane: BeamPlane, at: vec2f) -> vec3f {
    let point = vec3f(at, 1.0);
    let depth = dot(plane.depth_intensity.xyz, point);
    return vec3f(vec2f(dot(plane.x_near.xyz, point), dot(plane.y_standoff.xyz, point)) + (f32(BORDER) - 0.5) * depth, depth);
}

// Narrows `span` to the part of a segment where a margin, which runs linearly from `start` to `end`, is not negative.
fn narrow(span: vec2f, start: f32, end: f32) -> vec2f {
    let crossing = start / select(start - end, 1.0, start == end);
    let enter = select(0.0, select(crossing, 2.0, end < 0.0), start < 0.0);
    let leave = select(1.0, crossing, end < 0.0 && start >= 0.0);
    return vec2f(max(span.x, enter), min(span.y, leave));
}

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let batch = batches[group.x];
    let plane = planes[batch.plane];
    // The clipping bounds are far enough inside the grid for what `lay` spreads, and far enough outside the picture
    // that a cut end does not show.
    let least = vec2f(5.0);
    let most = vec2f(uniforms.tiles * TILE + 2 * BORDER) - 6.0;

    let first = batch.first + min(thread * RUN, batch.count);
    let end = batch.first + min((thread + 1u) * RUN, batch.count);
    var previous = points[first - 1u];
    for (var index = first; index < end; index++) {
        let words = points[index];
        let point = BeamPoint(words.xy, words.z, words.w);
        let is_dot = point.light < 0.0;
        let a = project(plane, select(previous.xy, point.at, is_dot));
        let b = project(plane, point.at);
        let alongs = vec2f(previous.w, point.along);
        previous = words;

        var span = narrow(vec2f(0.0, 1.0), a.z - plane.x_near.w, b.z - plane.x_near.w);
        for (var axis = 0; axis < 2; axis++) { // unrolled
            span = narrow(span, a[axis] - least[axis] * a.z, b[axis] - least[axis] * b.z);
            span = narrow(span, most[axis] * a.z - a[axis], most[axis] * b.z - b[axis]);
        }
        let start = mix(a, b, span.x);
        let stop = mix(a, b, span.y);
        let nearness = 1.0 / vec2f(start.z, stop.z);
        var ends = clamp(vec4f(start.xy * nearness.x, stop.xy * nearness.y), least.xyxy, most.xyxy);
        // A dot is a line one cell long: that and the tent give it a variance of 1/4 both ways.
        ends += select(vec4f(0.0), vec4f(-0.5, 0.0, 0.5, 0.0), is_dot);
        let energy = point.light * select(uniforms.line_energy, -uniforms.dot_energy, is_dot) * plane.depth_intensity.w * UNITS;
        let times = plane.cue_start_pace.y + plane.cue_start_pace.z * mix(alongs.xx, alongs.yy, span);
        var beam = Beam(ends, nearness, times, energy, batch.plane, 0u);
        if GUNS > 1 {
            beam.colour = colours[index];
        }

        let extent = max(abs(ends.z - ends.x), abs(ends.w - ends.y));
        var is_due = span.x < span.y && energy > 0.0 && extent > 0.0;
        if is_due && extent > LONG_PX {
            let slot = atomicAdd(&queues[LONG_BEAMS].count, 1u);
            // With the queue full, a long segment is drawn here after all.
            if slot < LONG_BEAM_ROOM {
                is_due = false;
                long_beams[slot] = beam;
                if slot % (GROUP / LONG_BEAM_PARTS) == 0u {
                    atomicAdd(&queues[LONG_BEAMS].groups, 1u);
                }
            }
        }
        if is_due {
            lay(beam, plane, 0, 1);
        }
    }
}
