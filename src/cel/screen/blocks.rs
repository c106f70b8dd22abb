//! The screen in square blocks, so that only what can be seen is drawn.

use glam::{DVec3, UVec2};
use kurbo::Rect;

use super::ScreenMapping;
use super::mapping::corners;
use crate::cel::painting::Cover;

/// The side of the smallest block, which is a whole number of coverage cells.
pub const BLOCK_PX: u32 = 16;

/// A rectangle of a frame's pixels. Its origin is on a block's corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Canvas {
    pub origin: UVec2,
    pub size: UVec2,
}

impl Canvas {
    pub fn whole(size: [u32; 2]) -> Self {
        Self { origin: UVec2::ZERO, size: size.into() }
    }

    pub fn end(&self) -> UVec2 {
        self.origin + self.size
    }

    pub fn rect(&self) -> Rect {
        Rect::new(self.origin.x.into(), self.origin.y.into(), self.end().x.into(), self.end().y.into())
    }

    pub fn is_empty(&self) -> bool {
        self.size.min_element() == 0
    }

    /// The part of the canvas made of the blocks that `rect` touches.
    pub fn part(&self, rect: Rect) -> Self {
        let block = f64::from(BLOCK_PX);
        let low = UVec2::from([rect.x0, rect.y0].map(|side| ((side / block).floor() * block) as u32)).max(self.origin);
        let high = UVec2::from([rect.x1, rect.y1].map(|side| ((side / block).ceil() * block) as u32)).min(self.end());
        Self { origin: low, size: high.saturating_sub(low) }
    }

    /// Cuts the canvas into tiles with sides of at most `side_px`, which must be a whole number of blocks.
    pub fn tiles(self, side_px: u32) -> impl Iterator<Item = Self> {
        let starts = move |axis: usize| (self.origin[axis]..self.end()[axis]).step_by(side_px as usize);
        let tile = move |origin: UVec2| Self { origin, size: (self.end() - origin).min(UVec2::splat(side_px)) };
        starts(1).flat_map(move |y| starts(0).map(move |x| tile(UVec2::new(x, y))))
    }

    /// The squares of the frame's grid of `side_px` that the canvas meets: the first, and how many across and down.
    fn grid(&self, side_px: u32) -> [UVec2; 2] {
        let first = self.origin / side_px;
        [first, if self.is_empty() { UVec2::ZERO } else { (self.end() - 1) / side_px + 1 - first }]
    }

    /// The canvas's part of each of those squares, row by row.
    fn blocks(self, side_px: u32) -> impl Iterator<Item = Self> {
        let [first, count] = self.grid(side_px);
        let block = move |square: UVec2| {
            let origin = (square * side_px).max(self.origin);
            Self { origin, size: ((square + 1) * side_px).min(self.end()) - origin }
        };
        (0..count.y).flat_map(move |y| (0..count.x).map(move |x| block(first + UVec2::new(x, y))))
    }

    /// The index among [`Self::blocks`] of the one that holds `block`.
    fn index(&self, block: &Self, side_px: u32) -> usize {
        let [first, count] = self.grid(side_px);
        let at = block.origin / side_px - first;
        (at.y * count.x + at.x) as usize
    }
}

/// How much of each block of a canvas something covers.
#[derive(Clone, Debug)]
pub struct Blocks {
    pub canvas: Canvas,
    pub side_px: u32,
    covers: Vec<Cover>,
}

impl Default for Blocks {
    fn default() -> Self {
        Self { canvas: Canvas::default(), side_px: BLOCK_PX, covers: Vec::new() }
    }
}

impl Blocks {
    /// `side_px` must be a multiple of [`BLOCK_PX`].
    pub fn new(canvas: Canvas, side_px: u32, cover: impl FnMut(Canvas) -> Cover) -> Self {
        Self { canvas, side_px, covers: canvas.blocks(side_px).map(cover).collect() }
    }

    fn cover_of(&self, block: &Canvas) -> Cover {
        self.covers[self.canvas.index(block, self.side_px)]
    }

    pub fn is_clear(&self) -> bool {
        self.covers.iter().all(|&cover| cover == Cover::Clear)
    }

    /// The cover of the blocks of `frame` that `rect` touches. Blocks outside this canvas count as clear.
    pub fn cover(&self, rect: Rect, frame: Canvas) -> Cover {
        let (asked, known) = (frame.part(rect), self.canvas.part(rect));
        let mut covers = known
            .blocks(self.side_px)
            .map(|block| self.cover_of(&block))
            .chain((asked != known).then_some(Cover::Clear));
        let first = covers.next().unwrap_or(Cover::Clear);
        if first != Cover::Partial && covers.all(|cover| cover == first) { first } else { Cover::Partial }
    }

    /// Merges the blocks within `rect` into a few boxes of one `kind` each. Blocks that have no kind are left out.
    pub fn boxes<K: Copy + PartialEq>(
        &self,
        rect: Rect,
        kind: impl Fn(Canvas, Cover) -> Option<K>,
    ) -> Vec<(K, Canvas)> {
        let (part, mut boxes) = (self.canvas.part(rect), Vec::<(K, Canvas)>::new());
        let kinds: Vec<_> =
            part.blocks(self.side_px).map(|block| (kind(block, self.cover_of(&block)), block)).collect();
        let mut above: Vec<usize> = Vec::new();
        for row in kinds.chunks(part.grid(self.side_px)[1].x.max(1) as usize) {
            let mut reached = Vec::new();
            for run in row.chunk_by(|a, b| a.0 == b.0) {
                let (Some(kind), Canvas { origin, .. }) = run[0] else { continue };
                let size = run[run.len() - 1].1.end() - origin;
                let continues = |&index: &usize| {
                    (boxes[index].0, boxes[index].1.origin.x, boxes[index].1.size.x) == (kind, origin.x, size.x)
                };
                let index = above.iter().copied().find(continues).unwrap_or_else(|| {
                    boxes.push((kind, Canvas { origin, size: size.with_y(0) }));
                    boxes.len() - 1
                });
                boxes[index].1.size.y += size.y;
                reached.push(index);
            }
            above = reached;
        }
        boxes
    }
}

/// A grid that records, for each block of a canvas, the precedence of a plane that is opaque all over the block.
pub struct OcclusionGrid {
    canvas: Canvas,
    side_px: u32,
    /// Each block, and the precedence if it has one.
    precedences: Vec<(Canvas, Option<DVec3>)>,
}

impl OcclusionGrid {
    pub fn new(canvas: Canvas, side_px: u32) -> Self {
        Self { canvas, side_px, precedences: canvas.blocks(side_px).map(|block| (block, None)).collect() }
    }

    /// Finds the visible blocks of a plane within `rect`. If the plane `is_solid`, its opaque blocks then hide planes
    /// that are sifted later, so it is best to take the nearest first.
    pub fn sift(
        &mut self,
        mapping: &ScreenMapping,
        rect: Rect,
        is_solid: bool,
        cover: impl Fn(Canvas) -> Cover,
    ) -> Blocks {
        Blocks::new(self.canvas.part(rect), self.side_px, |block| {
            let (corners, (whole, occlusion)) =
                (corners(block.rect()), &mut self.precedences[self.canvas.index(&block, self.side_px)]);
            if occlusion.is_some_and(|occlusion| {
                corners.iter().all(|at| (occlusion - mapping.precedence).dot(at.extend(1.0)) > 0.0)
            }) {
                return Cover::Clear;
            }
            match cover(block) {
                Cover::Opaque if is_solid && corners.iter().all(|&at| mapping.is_solid_at(at)) => {
                    *occlusion = (block == *whole).then_some(mapping.precedence).or(*occlusion);
                    Cover::Opaque
                }
                cover => cover.and(Cover::Clear),
            }
        })
    }
}
