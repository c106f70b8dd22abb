//! The lists of marks from which the shaders composite vector paint, for a cell of the screen or a leaf of a tree.

use bytemuck::{Pod, Zeroable};

use crate::cel::drawing::{Mark, MarkRole};

/// The shader keeps this many translucent groups open. Groups nested more deeply fade their marks one by one.
pub const MAX_GROUPS: usize = 4;

/// One step of a cell's list, which runs from the top mark down. It matches `CellNode` in `vector_paint.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct CellNode {
    /// The index of the next node down. Node 0 ends the list.
    pub below: u32,
    /// The node's kind in the lowest `KIND_BITS` bits, and its mark's index in the bits above.
    pub step: u32,
    /// The index of the node's mask, or in a tree of its first outline. It is 0 if the mark covers the whole cell.
    pub mask: u32,
    pub opacity: f32,
}

impl CellNode {
    pub(super) const OVER: u32 = 0;
    pub(super) const FLOOD: u32 = 1;
    /// These two mark the top and the bottom of a translucent group in a list.
    pub(super) const GROUP_TOP: u32 = 2;
    pub(super) const GROUP_BOTTOM: u32 = 3;
    pub(super) const KIND_BITS: u32 = 2;

    /// The node of a mark that covers a whole cell, with nothing below it.
    pub(super) fn of_mark(index: u32, mark: &Mark, opacity: f32) -> Self {
        let kind = if mark.role == MarkRole::Flood { Self::FLOOD } else { Self::OVER };
        Self { below: 0, step: index << Self::KIND_BITS | kind, mask: 0, opacity }
    }
}
