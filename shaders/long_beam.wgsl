// Stage 2: lays down the long segments, each shared among several threads.

@group(0) @binding(4) var<storage, read> long_beams: array<Beam>;
@group(0) @binding(5) var<storage, read> queues: array<Queue, 4>;
@group(0) @binding(6) var occlusion: texture_2d<f32>;

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x / LONG_BEAM_PARTS;
    if slot < min(queues[LONG_BEAMS].count, LONG_BEAM_ROOM) {
        let beam = long_beams[slot];
        lay(beam, planes[beam.plane], i32(thread.x % LONG_BEAM_PARTS), LONG_BEAM_PARTS);
    }
}
