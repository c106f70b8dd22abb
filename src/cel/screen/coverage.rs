//! Vector paint on the screen: for each small cell, the marks on it and how much of each pixel they cover.
//!
//! Coverage is the exact area, taken from Vello's strips. Only edges need a mask, and a solid mark ends the lists of
//! its cells, so most pixels take one step. The cells hold no colour, so they stay valid when the palette changes.
//! Tessellating for the adapter would have to be done afresh for each inbetween, and four samples a pixel are too few
//! for thin ink.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DVec2, UVec2};
use kurbo::{Affine, PathEl, Point, Rect};
use vello_common::clip::ClipContext;
use vello_common::fearless_simd::Level;
use vello_common::geometry::RectU16;
use vello_common::peniko::Fill;
use vello_common::strip::visit_strip_fill_segments;
use vello_common::strip_generator::{StripGenerator, StripStorage};

use super::mapping::{around, corners};
use super::node::{CellNode, MAX_GROUPS};
use super::{BLOCK_PX, Blocks, Canvas, ScreenMapping};
use crate::cel::drawing::{Area, Mark, VectorPaint};
use crate::cel::painting::Cover;

/// The side of a cell. It equals that of Vello's tiles, so that their alphas serve as the cells' masks.
pub const CELL_PX: u32 = 4;
/// The bit of a cell's head that is set when something in the cell's list is solid.
const OPAQUE: u32 = 1 << 31;

/// One cel's vector paint on the screen, as a grid of cells that each have a list of marks.
#[derive(Debug)]
pub struct CoverageCells {
    pub vector_paint: Arc<VectorPaint>,
    /// The cover of each block. Its canvas is the part of the frame that has cells.
    pub blocks: Blocks,
    /// Each cell's first node, row by row.
    pub heads: Vec<u32>,
    pub nodes: Vec<CellNode>,
    /// The masks. Each holds the coverage of a cell's pixels, column by column.
    pub masks: Vec<[u8; 16]>,
    pub has_groups: bool,
}

/// A group that marks are being added to.
struct OpenGroup {
    group: usize,
    /// The cells in which the group has a floor node, if it is translucent.
    cells: Option<Vec<u32>>,
    is_clipping: bool,
}

struct CellBuilder<'a> {
    cells: CoverageCells,
    vector_paint: &'a VectorPaint,
    mapping: &'a ScreenMapping,
    canvas: Canvas,
    generator: StripGenerator,
    clips: ClipContext,
    open: Vec<OpenGroup>,
    /// For each cell, how many of the open translucent groups have a floor node in it.
    floors: Vec<u8>,
    pixels: Vec<DVec2>,
    path: Vec<PathEl>,
}

fn rule(area: &Area) -> Fill {
    if area.even_odd { Fill::EvenOdd } else { Fill::NonZero }
}

impl CellBuilder<'_> {
    /// Projects some polygons into `path`, measured from the canvas's corner. Those off the canvas are left out.
    fn trace(&mut self, polygons: impl Iterator<Item = impl Iterator<Item = DVec2> + Clone>) {
        let (frame, origin) = (self.canvas.rect(), self.canvas.origin.as_dvec2());
        self.path.clear();
        for polygon in polygons {
            self.pixels.clear();
            self.mapping.project(polygon, frame, &mut self.pixels);
            if self.pixels.len() > 2 && around(self.pixels.iter().copied()).overlaps(frame) {
                // A nearly level side can upset the winding of a whole row. Snapping to 1/256 pixel makes it level.
                let snapped = self.pixels.iter().map(|&at| ((at - origin) * 256.0).round() / 256.0);
                let mut points = snapped.map(|at| Point::new(at.x, at.y));
                self.path.extend(points.next().map(PathEl::MoveTo).into_iter().chain(points.map(PathEl::LineTo)));
                self.path.push(PathEl::ClosePath);
            }
        }
    }

    fn trace_area(&mut self, area: &Area) {
        self.trace(self.vector_paint.polygons(area).map(|polygon| polygon.iter().map(|at| at.as_dvec2())));
    }

    fn clip(&mut self, rule: Fill) {
        self.clips.push_clip_path(self.path.iter().copied(), &mut self.generator, rule, Affine::IDENTITY, None);
    }

    fn push(&mut self, cell: usize, node: CellNode) {
        let (nodes, head) = (&mut self.cells.nodes, &mut self.cells.heads[cell]);
        let node = CellNode { below: *head & !OPAQUE, ..node };
        // Neighbouring cells mostly have the same list, so they share its nodes.
        if bytemuck::bytes_of(&nodes[nodes.len() - 1]) != bytemuck::bytes_of(&node) {
            nodes.push(node);
        }
        *head = *head & OPAQUE | (nodes.len() - 1) as u32;
    }

    /// Closes and opens groups until just `group` and its ancestors are open. Returns the combined opacity of the
    /// groups that are nested too deeply for the shader.
    fn enter(&mut self, group: Option<usize>) -> f32 {
        let groups = &self.vector_paint.groups;
        let mut lineage: Vec<_> = std::iter::successors(group, |&group| groups[group].parent).collect();
        lineage.reverse();
        let shared = self.open.iter().zip(&lineage).take_while(|(open, group)| open.group == **group).count();
        for OpenGroup { group, cells, is_clipping } in self.open.split_off(shared).into_iter().rev() {
            if is_clipping {
                self.clips.pop_clip();
            }
            for cell in cells.into_iter().flatten().map(|cell| cell as usize) {
                self.floors[cell] -= 1;
                self.push(
                    cell,
                    CellNode { below: 0, step: CellNode::GROUP_TOP, mask: 0, opacity: groups[group].opacity },
                );
            }
        }
        for &group in &lineage[shared..] {
            if let Some(clip) = &groups[group].clip {
                self.trace_area(clip);
                self.clip(rule(clip));
            }
            let has_room = self.open.iter().filter(|open| open.cells.is_some()).count() < MAX_GROUPS;
            let cells = (groups[group].opacity < 1.0 && has_room).then(Vec::new);
            self.cells.has_groups |= cells.is_some();
            self.open.push(OpenGroup { group, cells, is_clipping: groups[group].clip.is_some() });
        }
        self.open.iter().filter(|open| open.cells.is_none()).map(|open| groups[open.group].opacity).product()
    }

    /// Gives a cell a floor node for each open translucent group that has none there yet.
    fn lay_floors(&mut self, cell: usize) {
        let (groups, mut opacities) = (&self.vector_paint.groups, Vec::new());
        let translucent = self.open.iter_mut().filter_map(|open| Some((open.group, open.cells.as_mut()?)));
        for (group, cells) in translucent.skip(self.floors[cell].into()) {
            cells.push(cell as u32);
            opacities.push(groups[group].opacity);
        }
        for opacity in opacities {
            self.floors[cell] += 1;
            self.push(cell, CellNode { below: 0, step: CellNode::GROUP_BOTTOM, mask: 0, opacity });
        }
    }

    fn mark(&mut self, index: u32, mark: &Mark, strips: &mut StripStorage) {
        let opacity = mark.opacity * self.enter(mark.group);
        if mark.is_cropped {
            self.trace([corners(self.vector_paint.page).into_iter()].into_iter());
            self.clip(Fill::NonZero);
        }
        self.trace_area(&mark.area);
        strips.clear();
        if !self.path.is_empty() {
            let (path, clip) = (self.path.iter().copied(), self.clips.get().map(|clip| clip.path));
            self.generator.generate_filled_path(path, rule(&mark.area), Affine::IDENTITY, None, strips, clip);
        }
        if mark.is_cropped {
            self.clips.pop_clip();
        }
        let is_grouped = self.open.iter().any(|open| open.cells.is_some());
        let is_solid = opacity * mark.paint.opacities()[0] >= 1.0 && !is_grouped;
        let node = CellNode::of_mark(index, mark, opacity);
        let solid = OPAQUE | self.cells.nodes.len() as u32;
        self.cells.nodes.push(node);
        let grid = cell_count(self.canvas);
        let cell_of = |x: u16, y: u16| usize::from(y) * grid.x as usize + usize::from(x);
        let lay = |builder: &mut Self, cell: usize, mask: &[u8; 16]| {
            let is_full = *mask == [u8::MAX; 16];
            if is_solid && is_full {
                builder.cells.heads[cell] = solid;
            } else if *mask != [0; 16] {
                if is_grouped {
                    builder.lay_floors(cell);
                }
                builder
                    .push(cell, CellNode { mask: if is_full { 0 } else { builder.cells.masks.len() as u32 }, ..node });
                builder.cells.masks.extend((!is_full).then_some(mask));
            }
        };
        visit_strip_fill_segments(
            &strips.strips,
            RectU16::new(0, 0, grid.x as u16, grid.y as u16),
            self,
            |builder, edge| {
                let masks = strips.alphas[edge.alpha_idx as usize..].as_chunks().0;
                (edge.tile_x0..edge.tile_x1)
                    .zip(masks)
                    .for_each(|(x, mask)| lay(builder, cell_of(x, edge.tile_y), mask));
            },
            |builder, inside| match cell_of(inside.tile_x0, inside.tile_y)..cell_of(inside.tile_x1, inside.tile_y) {
                cells if is_solid => builder.cells.heads[cells].fill(solid),
                cells => cells.for_each(|cell| lay(builder, cell, &[u8::MAX; 16])),
            },
        );
    }
}

fn cell_count(canvas: Canvas) -> UVec2 {
    canvas.size.map(|side| side.div_ceil(CELL_PX))
}

impl CoverageCells {
    pub fn new(vector_paint: &Arc<VectorPaint>, mapping: &ScreenMapping, canvas: Canvas) -> Self {
        let canvas = canvas.part(around(mapping.polygon(vector_paint.rect(), canvas.rect(), 1.0)));
        let (grid, nodes) = (cell_count(canvas), vec![CellNode::zeroed()]);
        let (heads, masks) = (vec![0; grid.element_product() as usize], vec![[u8::MAX; 16]]);
        let cells = Self {
            vector_paint: vector_paint.clone(),
            blocks: Blocks::default(),
            heads,
            nodes,
            masks,
            has_groups: false,
        };
        if canvas.is_empty() {
            return cells;
        }
        let [width, height] = (grid * CELL_PX).to_array().map(|side| side as u16);
        let mut builder = CellBuilder {
            floors: vec![0; if vector_paint.groups.is_empty() { 0 } else { cells.heads.len() }],
            cells,
            vector_paint,
            mapping,
            canvas,
            generator: StripGenerator::new(width, height, Level::try_detect().unwrap_or(Level::baseline())),
            clips: ClipContext::new(),
            open: Vec::new(),
            pixels: Vec::new(),
            path: Vec::new(),
        };
        let mut strips = StripStorage::default();
        (0..)
            .zip(&vector_paint.marks)
            .filter(|(_, mark)| mark.opacity > 0.0)
            .for_each(|(index, mark)| builder.mark(index, mark, &mut strips));
        builder.enter(None);
        let heads = &builder.cells.heads;
        let blocks = Blocks::new(canvas, BLOCK_PX, |block| {
            let (first, count) = ((block.origin - canvas.origin) / CELL_PX, cell_count(block));
            let rows = (first.y..first.y + count.y)
                .flat_map(|y| &heads[(y * grid.x + first.x) as usize..][..count.x as usize]);
            match rows.fold((0, OPAQUE), |(any, all), head| (any | head, all & head)) {
                (0, _) => Cover::Clear,
                (_, 0) => Cover::Partial,
                _ => Cover::Opaque,
            }
        });
        Self { blocks, ..builder.cells }
    }

    /// How much of a pixel is painted. A gradient counts as its mean opacity, and a group's marks are faded one by one.
    pub fn alpha(&self, pixel: UVec2) -> f32 {
        let canvas = self.blocks.canvas;
        let at = pixel.wrapping_sub(canvas.origin);
        if !at.cmplt(canvas.size).all() {
            return 0.0;
        }
        let mut next = self.heads[(at.y / CELL_PX * cell_count(canvas).x + at.x / CELL_PX) as usize];
        let (mut clear, mut flooded, mut fade) = (1.0, 0.0_f32, 1.0);
        while next != 0 && next & OPAQUE == 0 {
            let node = self.nodes[next as usize];
            let [least, most] = self.vector_paint.marks[(node.step >> CellNode::KIND_BITS) as usize].paint.opacities();
            let mask = self.masks[node.mask as usize][(at.x % CELL_PX * CELL_PX + at.y % CELL_PX) as usize];
            let alpha = f32::from(mask) / 255.0 * node.opacity * least.midpoint(most) * fade;
            match node.step % (1 << CellNode::KIND_BITS) {
                CellNode::OVER => clear *= 1.0 - alpha,
                CellNode::FLOOD => flooded += alpha,
                CellNode::GROUP_TOP => fade *= node.opacity.max(1e-6),
                _ => fade /= node.opacity.max(1e-6),
            }
            next = node.below;
        }
        if next == 0 { 1.0 - clear * (1.0 - flooded.min(1.0)) } else { 1.0 }
    }
}

impl VectorPaint {
    /// The bounding box of the paint.
    pub fn rect(&self) -> Rect {
        let [low, high] = self.bounds().map(|corner| corner.as_dvec2());
        Rect { x0: low.x, y0: low.y, x1: high.x, y1: high.y }
    }
}
