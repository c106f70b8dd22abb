//! Vector paint in its plane's own space, in a form from which a shader can work out any pixel at any zoom.
//!
//! The paint's box is halved again and again, until each leaf has few edges. A leaf lists the marks on it, each with its
//! outlines cut down to the leaf. `colour/tree.wgsl` finds the leaves under a pixel, and measures the exact area of the
//! pixel that each outline encloses. So the tree is made and uploaded once, however the observer moves. A texture would
//! be as cheap to keep, but its edges would blur as the observer came near.

mod pieces;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};
use kurbo::Rect;

use super::node::{CellNode, MAX_GROUPS};
use super::{ScreenMapping, around, corners};
use crate::cel::drawing::{Mark, VectorPaint, overlap};
use crate::cel::painting::Cover;
use pieces::{Outlines, Piece};

/// A leaf with more edges than this is halved.
const MAX_EDGES: usize = 10;
/// A leaf with any edge is halved until it has this share of the paint's longer side, so that most pixels meet no edge.
const MAX_EDGED_SIDE: f32 = 1.0 / 16.0;
/// A leaf is never halved once its side is this many times the paint's tolerance, which is about eight pixels.
const MIN_SIDE_TOLERANCES: f32 = 40.0;
/// Nor is it halved once it has this share of the paint's longer side, which bounds the work on edges that coincide.
const MIN_SIDE: f32 = 1.0 / 2048.0;

/// One box of the tree. The boxes are in the order of a depth-first walk, and those with no paint are left out. It
/// matches `Branch` in `colour/tree.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Branch {
    pub corners: [Vec2; 2],
    /// The index of the first box that is not inside this one.
    pub after: u32,
    /// For a leaf, the index of its first node. It is 0 for any other box.
    pub head: u32,
    /// 1 if solid paint covers all of the box.
    pub is_opaque: u32,
    pub spare: u32,
}

/// One cel's vector paint as a tree of boxes, each leaf of which has a list of marks.
#[derive(Debug)]
pub struct CoverageTree {
    pub vector_paint: Arc<VectorPaint>,
    pub branches: Vec<Branch>,
    /// The [`CellNode`]s, mixed with their outlines. An outline is its winding, its number of edges, 1 if it is even-odd
    /// and the index of the outline that clips it, followed by the two ends of each edge.
    pub nodes: Vec<[u32; 4]>,
    pub has_groups: bool,
}

/// What a mark takes from the groups that it is in.
struct Grouping {
    /// The areas that clip it.
    clips: Vec<usize>,
    /// Its translucent groups, outermost first, as far as the shader can keep them open.
    translucent: Vec<usize>,
    opacity: f32,
    is_solid: bool,
}

/// Builds a tree. Areas are numbered with the page first, then the clip of each group, and then the marks.
struct TreeBuilder<'a> {
    tree: CoverageTree,
    paint: &'a VectorPaint,
    groupings: Vec<Grouping>,
    outlines: Outlines,
    /// The longest side of a leaf that has edges, and the side below which no leaf is halved.
    sides: [f32; 2],
}

impl Grouping {
    fn new(paint: &VectorPaint, mark: &Mark) -> Self {
        let lineage: Vec<_> = std::iter::successors(mark.group, |&group| paint.groups[group].parent).collect();
        let clipping = lineage.iter().filter(|&&group| paint.groups[group].clip.is_some()).map(|group| 1 + group);
        let mut translucent: Vec<_> =
            lineage.iter().rev().copied().filter(|&group| paint.groups[group].opacity < 1.0).collect();
        let deeper = translucent.split_off(translucent.len().min(MAX_GROUPS));
        let opacity = deeper.into_iter().fold(mark.opacity, |opacity, group| opacity * paint.groups[group].opacity);
        let is_solid = opacity * mark.paint.opacities()[0] >= 1.0 && translucent.is_empty();
        Self {
            clips: mark.is_cropped.then_some(0).into_iter().chain(clipping).collect(),
            translucent,
            opacity,
            is_solid,
        }
    }
}

fn find(pieces: &[Piece], area: usize) -> Option<&Piece> {
    Some(&pieces[pieces.binary_search_by_key(&area, |piece| piece.area).ok()?])
}

impl TreeBuilder<'_> {
    /// The index of the mark that a piece is of, unless it is of a clip.
    fn mark(&self, piece: &Piece) -> Option<usize> {
        piece.area.checked_sub(1 + self.paint.groups.len())
    }

    /// Leaves out the pieces that cannot show in their box, and says whether solid paint covers it.
    fn prune(&self, pieces: &mut Vec<Piece>) -> bool {
        pieces.retain(|piece| piece.is_inside() != Some(false));
        let marks = pieces.split_off(pieces.partition_point(|piece| self.mark(piece).is_none()));
        let (clips, mut is_opaque) = (pieces.len(), false);
        for piece in marks {
            let grouping = &self.groupings[self.mark(&piece).unwrap_or_default()];
            let own_clips = grouping.clips.iter().map(|&area| find(&pieces[..clips], area));
            if own_clips.clone().any(|clip| clip.is_none()) {
                continue;
            }
            if grouping.is_solid && own_clips.flatten().chain([&piece]).all(|piece| piece.rings.is_empty()) {
                pieces.truncate(clips);
                is_opaque = true;
            }
            pieces.push(piece);
        }
        is_opaque
    }

    /// Adds the box with these `corners`, and those inside it.
    fn branch(&mut self, corners: [Vec2; 2], mut pieces: Vec<Piece>) {
        let is_opaque = self.prune(&mut pieces);
        if pieces.last().and_then(|piece| self.mark(piece)).is_none() {
            return;
        }
        let (index, size) = (self.tree.branches.len(), corners[1] - corners[0]);
        self.tree.branches.push(Branch { corners, is_opaque: is_opaque.into(), ..Branch::zeroed() });
        let allowed = if size.max_element() > self.sides[0] { 0 } else { MAX_EDGES };
        if pieces.iter().map(|piece| piece.edges).sum::<usize>() <= allowed || size.max_element() <= self.sides[1] {
            self.tree.branches[index].head = self.list(&pieces);
        } else {
            let (axis, height) = (size.max_position(), self.outlines.height());
            for side in 0..2 {
                let mut half = corners;
                half[1 - side][axis] = corners[0][axis].midpoint(corners[1][axis]);
                let cut = pieces.iter().map(|piece| self.outlines.cut(piece, half, axis, side)).collect();
                self.branch(half, cut);
                self.outlines.pop_to(height);
            }
        }
        self.tree.branches[index].after = self.tree.branches.len() as u32;
    }

    /// Stores a leaf's list of marks from the bottom up, and returns the index of the top one.
    fn list(&mut self, pieces: &[Piece]) -> u32 {
        let (first_mark, nodes) = (1 + self.paint.groups.len(), &mut self.tree.nodes);
        let (mut head, mut open) = (0, &[][..]);
        let marks = pieces.iter().filter(|piece| piece.area >= first_mark).map(Some);
        for piece in marks.chain([None]) {
            let grouping = piece.map(|piece| &self.groupings[piece.area - first_mark]);
            let wanted = grouping.map_or(&[][..], |grouping| &grouping.translucent);
            let shared = open.iter().zip(wanted).take_while(|(a, b)| a == b).count();
            let closed = open[shared..].iter().rev().map(|&group| (CellNode::GROUP_TOP, group));
            for (step, group) in closed.chain(wanted[shared..].iter().map(|&group| (CellNode::GROUP_BOTTOM, group))) {
                nodes.push(bytemuck::cast(CellNode {
                    below: head,
                    step,
                    mask: 0,
                    opacity: self.paint.groups[group].opacity,
                }));
                head = nodes.len() as u32 - 1;
            }
            open = wanted;
            let Some((piece, grouping)) = piece.zip(grouping) else { break };
            let (mark, mut mask) = (piece.area - first_mark, 0);
            let outlined = grouping.clips.iter().filter_map(|&area| find(pieces, area)).chain([piece]);
            for own in outlined.filter(|own| !own.rings.is_empty()) {
                let start = nodes.len();
                nodes.push([own.winding as u32, 0, own.even_odd.into(), mask]);
                nodes.extend(self.outlines.edges(own).map(bytemuck::cast::<_, [u32; 4]>));
                (nodes[start][1], mask) = ((nodes.len() - start - 1) as u32, start as u32);
            }
            let node = CellNode::of_mark(mark as u32, &self.paint.marks[mark], grouping.opacity);
            nodes.push(bytemuck::cast(CellNode { below: head, mask, ..node }));
            head = nodes.len() as u32 - 1;
        }
        head
    }
}

impl CoverageTree {
    /// Makes the tree of some paint whose polygons are within `tolerance` of their curves.
    pub fn new(paint: &Arc<VectorPaint>, tolerance: f32) -> Self {
        let groupings: Vec<_> = paint.marks.iter().map(|mark| Grouping::new(paint, mark)).collect();
        let has_groups = groupings.iter().any(|grouping| !grouping.translucent.is_empty());
        let ([low, high], mut outlines) = (paint.bounds(), Outlines::default());
        let page = corners(paint.page).map(|corner| corner.as_vec2().clamp(low.min(high), high.max(low)));
        let clips = paint.groups.iter().map(|group| group.clip.as_ref());
        let areas = clips.chain(paint.marks.iter().map(|mark| (mark.opacity > 0.0).then_some(&mark.area)));
        let mut pieces = vec![outlines.push(0, false, [&page[..]].into_iter())];
        pieces.retain(|_| paint.marks.iter().any(|mark| mark.is_cropped));
        for (number, area) in (1..).zip(areas) {
            pieces.extend(area.map(|area| outlines.push(number, area.even_odd, paint.polygons(area))));
        }
        let side = (high - low).max_element();
        // Far from the origin, a 32-bit float cannot tell the halves of a small box apart.
        let rounding = 16.0 * f32::EPSILON * low.abs().max(high.abs()).max_element();
        let sides = [MAX_EDGED_SIDE * side, (MIN_SIDE * side).max(MIN_SIDE_TOLERANCES * tolerance).max(rounding)];
        let tree = Self { vector_paint: paint.clone(), branches: Vec::new(), nodes: vec![[0; 4]], has_groups };
        let mut builder = TreeBuilder { tree, paint, groupings, outlines, sides };
        if low.cmplt(high).all() && side.is_finite() {
            builder.branch([low, high], pieces);
        }
        builder.tree
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.branches[..]) + size_of_val(&self.nodes[..])
    }

    /// The paint's cover of a rectangle of the screen.
    pub fn cover(&self, pixels: Rect, mapping: &ScreenMapping) -> Cover {
        let pixels = corners(pixels.inflate(1.0, 1.0));
        if pixels.iter().any(|&pixel| mapping.nearness(pixel) <= 0.0) {
            return Cover::Partial;
        }
        let Rect { x0, y0, x1, y1 } = around(pixels.map(|pixel| mapping.cel_point(pixel)));
        let asked @ [low, high] = [DVec2::new(x0, y0).as_vec2(), DVec2::new(x1, y1).as_vec2()];
        let (mut index, mut opaque_area) = (0, 0.0);
        while let Some(branch @ &Branch { corners: [least, most], .. }) = self.branches.get(index) {
            index = match (overlap(branch.corners, asked), branch.is_opaque != 0, branch.head) {
                (false, ..) => branch.after as usize,
                (true, true, _) => {
                    opaque_area += (most.min(high).as_dvec2() - least.max(low).as_dvec2()).element_product();
                    branch.after as usize
                }
                (true, false, 0) => index + 1,
                (true, false, _) => return Cover::Partial,
            };
        }
        match opaque_area / (high.as_dvec2() - low.as_dvec2()).element_product() {
            0.0 => Cover::Clear,
            share if share > 1.0 - 1e-9 => Cover::Opaque,
            _ => Cover::Partial,
        }
    }
}
