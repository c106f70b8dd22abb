// Vector paint whose coverage the processor has worked out, in cells of 4×4 pixels. See `cel/screen/coverage.rs`.

// Where a pixel's coverage is in a mask: its column's word in mask 0, and the first bit of its row.
struct Probe {
    column: u32,
    row: u32,
}

fn coverage(mask: u32, probe: Probe) -> f32 {
    return f32((words[probe.column + 4u * mask] >> probe.row) & 255u) / 255.0;
}

fn source(pixel: vec2f) -> vec4f {
    let at = vec2i(pixel);
    let cell = (at >> vec2u(2)) - draw.grid.xy;
    let head = draw.grid.w + cell.y * draw.grid.z + cell.x;
    // A painting on the same cel may reach further than the cells do.
    let has_cell = u32(cell.x) < u32(draw.grid.z) && cell.y >= 0 && head < i32(draw.masks_start);
    let probe = Probe(draw.masks_start + u32(at.x & 3), 8u * u32(at.y & 3));
    return paint_light(composite(select(0u, words[max(head, 0)] & 0x7fffffffu, has_cell), pixel, probe));
}
