// Adding tiles to a list, for `gather.wgsl` and `halo_down.wgsl`.

@group(0) @binding(1) var<storage, read_write> queues: array<OpenQueue, 4>;
@group(0) @binding(2) var<storage, read_write> lists: array<i32>;

// Adds tiles from the column of eight that starts at `top`: those whose bits are set in `chosen`. One atomic add
// reserves all their slots, since every thread contends for the same counter.
fn enqueue(queue: i32, top: vec2i, chosen: u32) {
    if chosen == 0u {
        return;
    }
    let count = countOneBits(chosen);
    let first = atomicAdd(&queues[queue].count, count);
    let groups = (vec2u(first, first + count) + GROUP - 1u) / GROUP;
    if groups.y > groups.x {
        atomicAdd(&queues[queue].groups, groups.y - groups.x);
    }
    var slot = queue * tile_count() + i32(first);
    for (var row = 0; row < 8; row++) { // unrolled
        if ((chosen >> u32(row)) & 1u) != 0u {
            lists[slot] = pack_tile(top + vec2i(0, row));
            slot++;
        }
    }
}
