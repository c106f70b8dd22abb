//! The staggered grid on which a liquid's pressure is found. It has cells only where there are drops.
//!
//! A cell is two drops wide. It holds the velocity along x at its left face, and that along y at its top face. A face is
//! shut if a wall comes between the middles of its two cells, so a wall needs no thickness.

use std::ops::Range;

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::LiquidDrop;
use super::shore::{crossing, nearest};
use crate::animate::bodies::STEP_SECONDS;
use crate::animate::bodies::walls::{Sweep, Sweeps};

/// The share of a drop's own velocity that is given up for the grid's in a step: with no friction, and for each unit of it.
const SMOOTHING: [f32; 2] = [0.03, 0.2];
/// The rate at which liquid that rests on something is slowed, for each second, in the same form.
const CALMING: [f32; 2] = [0.5, 2.5];

/// Drops that are nearer than this share of their spacing are each moved apart by a share of the overlap.
const NEAREST: f32 = 0.9;
const SEPARATION: f32 = 0.3;
/// Only this many of a block's drops are moved apart, since the work grows with the square of their number.
const MAX_SEPARATED: usize = 12;

/// One side of a cell.
#[derive(Clone, Copy, Default)]
pub struct GridFace {
    /// The sum of the drops' shares of the face, and the same with each weighted by its drop's weight.
    pub count: f32,
    pub mass: f32,
    /// The sum of the drops' momenta, until the pressure makes it their mean velocity.
    pub velocity: f32,
    /// The velocity of the wall that shuts it, if one does.
    pub wall: Option<f32>,
    /// What the pressure adds to its velocity, and how far drops are shifted through it to even them out, if it has
    /// liquid on either side.
    pub change: Option<Vec2>,
}

pub struct GridCell {
    pub place: IVec2,
    /// The density of the drops round its middle, which is 1 in full liquid.
    pub fill: f32,
    pub faces: [GridFace; 2],
    /// The share of the space round its middle that is on its own side of the walls.
    open: f32,
    /// The range of [`LiquidGrid::near`] that has the walls beside it.
    walls: Range<usize>,
}

/// The drops that are between the middles of the same four cells, and the three by three cells that start with those.
pub struct DropBlock {
    pub drops: Range<usize>,
    cells: [usize; 9],
}

pub struct LiquidGrid<'a> {
    pub side: f32,
    pub cells: Vec<GridCell>,
    /// The mean velocity of the walls that the liquid touches.
    pub shore_velocity: Vec2,
    indices: FxHashMap<(i32, i32), usize>,
    walls: &'a [&'a Sweeps],
    near: Vec<&'a Sweep>,
    /// The last patch of cells that was searched for walls as a whole, and whether it has any.
    patch: ([IVec2; 2], bool),
}

/// The same as `at.floor()`, which would be a call to the C library on the oldest processors that are built for.
#[inline]
pub fn floor(at: Vec2) -> IVec2 {
    let whole = at.as_ivec2();
    whole - IVec2::from(whole.as_vec2().cmpgt(at))
}

/// Four of a block's cells, from `first` on, with their bilinear weights at `share` of the way across them.
#[inline]
fn stencil(block: &DropBlock, first: usize, share: Vec2) -> [(usize, f32); 4] {
    let rest = 1.0 - share;
    [(0, rest.x * rest.y), (1, share.x * rest.y), (3, rest.x * share.y), (4, share.x * share.y)]
        .map(|(step, weight)| (block.cells[first + step], weight))
}

/// The cells whose faces across `axis` are round a point that is `share` of the way across its block.
#[inline]
fn face_stencil(block: &DropBlock, axis: usize, mut share: Vec2) -> [(usize, f32); 4] {
    let is_past = share[axis] >= 0.5;
    share[axis] += if is_past { -0.5 } else { 0.5 };
    stencil(block, usize::from(is_past) * [1, 3][axis], share)
}

impl<'a> LiquidGrid<'a> {
    pub fn new(side: f32, walls: &'a [&'a Sweeps]) -> Self {
        Self {
            side,
            cells: Vec::new(),
            shore_velocity: Vec2::ZERO,
            indices: FxHashMap::default(),
            walls,
            near: Vec::new(),
            patch: ([IVec2::MAX, IVec2::MIN], true),
        }
    }

    fn middle(&self, place: IVec2) -> Vec2 {
        (place.as_vec2() + 0.5) * self.side
    }

    /// The index of the cell at `place`, which is made if there is none.
    pub fn index(&mut self, place: IVec2) -> usize {
        let index = *self.indices.entry(place.into()).or_insert(self.cells.len());
        if index == self.cells.len() {
            let cell = self.new_cell(place);
            self.cells.push(cell);
        }
        index
    }

    /// Whether there may be a wall beside a cell. Cells are made along rows, so one search serves a run of them.
    fn may_have_walls(&mut self, place: IVec2) -> bool {
        let [low, high] = self.patch.0;
        if place.cmplt(low).any() || place.cmpgt(high).any() {
            let patch = [place - IVec2::new(0, 2), place + IVec2::new(6, 2)];
            let corners = [self.middle(patch[0] - 1), self.middle(patch[1] + 1)];
            self.patch = (patch, self.walls.iter().any(|walls| walls.meeting(corners).next().is_some()));
        }
        self.patch.1
    }

    /// Whether a box is within a block's cells, and none of those has a wall beside it.
    pub fn is_clear(&self, block: &DropBlock, [low, high]: [Vec2; 2]) -> bool {
        let corner = self.cells[block.cells[0]].place;
        let is_within = low.cmpge(self.middle(corner - 1)).all() && high.cmple(self.middle(corner + 3)).all();
        is_within && block.cells.iter().all(|&cell| self.cells[cell].walls.is_empty())
    }

    fn new_cell(&mut self, place: IVec2) -> GridCell {
        if !self.may_have_walls(place) {
            return GridCell { place, fill: 0.0, faces: Default::default(), open: 1.0, walls: 0..0 };
        }
        let (middle, side, first) = (self.middle(place), self.side, self.near.len());
        self.near.extend(self.walls.iter().flat_map(|walls| walls.meeting([middle - side, middle + side])));
        let near = &self.near[first..];
        let face = |axis: usize| {
            let shuts =
                |sweep: &&Sweep| Some((**sweep, crossing([middle - Vec2::AXES[axis] * side, middle], sweep[0])?));
            let velocity = |([from, to], along): (Sweep, f32)| {
                let (moved, normal) = ((to[0] - from[0]).lerp(to[1] - from[1], along), (from[1] - from[0]).perp());
                moved.project_onto(normal)[axis] / STEP_SECONDS
            };
            GridFace { wall: near.iter().find_map(shuts).map(velocity), ..GridFace::default() }
        };
        // The nearest wall hides a part of the space, and in a corner so does the nearest that faces another way.
        let away = || near.iter().map(|sweep| middle - nearest(sweep[0], middle).0);
        let by_length = |way: &Vec2| way.length_squared().to_bits();
        let closest = away().min_by_key(by_length);
        let other = closest.and_then(|own| {
            away().filter(|way| way.dot(own) < 0.5 * way.length() * own.length()).min_by_key(by_length)
        });
        let open = [closest, other]
            .iter()
            .flatten()
            .map(|way| if way.abs().max_element() < side { 0.5 + way.length() / side } else { 1.0 })
            .product();
        GridCell { place, fill: 0.0, faces: [face(0), face(1)], open, walls: first..self.near.len() }
    }

    /// Sorts the drops into blocks, and adds up their density and momentum.
    pub fn gather(&mut self, drops: &mut [LiquidDrop]) -> Vec<DropBlock> {
        let scale = self.side.recip();
        let corner = |drop: &LiquidDrop| floor(drop.at * scale - 0.5);
        drops.sort_by_cached_key(|drop| (i64::from(corner(drop).y) << 32) + i64::from(corner(drop).x));
        let mut blocks = Vec::<DropBlock>::with_capacity(drops.len() / 3);
        self.indices.reserve(drops.len() / 2);
        self.cells.reserve(drops.len() / 2);
        for own in drops.chunk_by(|a, b| corner(a) == corner(b)) {
            let (start, corner) = (blocks.last().map_or(0, |last| last.drops.end), corner(&own[0]));
            let left = blocks.last().map(|last| last.cells).filter(|cells| self.cells[cells[1]].place == corner);
            let cells = std::array::from_fn(|cell| match left {
                Some(cells) if cell % 3 < 2 => cells[cell + 1],
                _ => self.index(corner + IVec2::new(cell as i32 % 3, cell as i32 / 3)),
            });
            let block = DropBlock { drops: start..start + own.len(), cells };
            for drop in own {
                let share = drop.at * scale - 0.5 - corner.as_vec2();
                let seen = stencil(&block, 0, share).map(|(index, weight)| {
                    let cell = &self.cells[index];
                    let hides = |sweep: &&Sweep| crossing([drop.at, self.middle(cell.place)], sweep[0]).is_some();
                    (index, if self.near[cell.walls.clone()].iter().any(hides) { 0.0 } else { weight })
                });
                // A drop that a wall hides from its nearest cells counts in full for the others, or drops would pile up there.
                let total: f32 = seen.iter().map(|(_, weight)| weight).sum();
                seen.into_iter().for_each(|(index, weight)| self.cells[index].fill += weight / total.max(1e-6) / 4.0);
                for axis in 0..2 {
                    for (index, weight) in face_stencil(&block, axis, share) {
                        let face = &mut self.cells[index].faces[axis];
                        face.count += weight;
                        face.mass += weight * drop.weight;
                        face.velocity += weight * drop.weight * drop.velocity[axis];
                    }
                }
            }
            blocks.push(block);
        }
        for cell in &mut self.cells {
            cell.fill /= cell.open;
            cell.faces.iter_mut().for_each(|face| face.velocity /= face.mass.max(1e-12));
        }
        blocks
    }

    /// How far to move each drop away from those that are too near it. The grid cannot see drops bunch within a cell,
    /// which they do against walls, and that would show in their outline.
    pub fn separations(&self, blocks: &[DropBlock], drops: &[LiquidDrop]) -> Vec<Vec2> {
        let (mut own, mut shifts) = (vec![0..0; self.cells.len()], vec![Vec2::ZERO; drops.len()]);
        for DropBlock { drops, cells } in blocks {
            own[cells[0]] = drops.start..drops.end.min(drops.start + MAX_SEPARATED);
        }
        let (places, least) = (Vec::from_iter(drops.iter().map(|drop| drop.at)), NEAREST * self.side / 2.0);
        for DropBlock { cells, .. } in blocks {
            for [first, second] in
                [[0, 0], [0, 1], [0, 3], [0, 4], [1, 3]].map(|pair| pair.map(|cell| &own[cells[cell]]))
            {
                for a in first.clone() {
                    for b in second.start.max(a + 1)..second.end {
                        let apart = places[b] - places[a];
                        if apart.length_squared() < least * least {
                            let (way, distance) = apart.normalize_and_length();
                            // Drops in a row along a wall must be pushed a little askew, or they would never leave it.
                            let way = way + way.perp() * if (a + b) % 2 == 0 { 0.2 } else { -0.2 };
                            shifts[a] -= way * (least - distance) * SEPARATION;
                            shifts[b] += way * (least - distance) * SEPARATION;
                        }
                    }
                }
            }
        }
        shifts
    }

    /// A drop's velocity after the pressure has acted, and how far it is to be shifted.
    #[inline]
    pub fn result(&self, block: &DropBlock, drop: &LiquidDrop, gravity: Vec2) -> (Vec2, Vec2) {
        let share = drop.at / self.side - 0.5 - self.cells[block.cells[0]].place.as_vec2();
        let (mut velocity, mut shift, mut pushed) = (drop.velocity, Vec2::ZERO, Vec2::ZERO);
        for axis in 0..2 {
            let (mut total, mut change, mut mean) = (0.0, Vec2::ZERO, 0.0);
            for (index, weight) in face_stencil(block, axis, share) {
                let face = &self.cells[index].faces[axis];
                if let Some(own) = face.change {
                    (total, change, mean) = (total + weight, change + own * weight, mean + face.velocity * weight);
                }
            }
            if total > 1e-6 {
                let smoothing = (SMOOTHING[0] + SMOOTHING[1] * drop.friction).min(1.0);
                (pushed[axis], shift[axis]) = (change.x / total, change.y / total);
                velocity[axis] += pushed[axis] + (mean / total - velocity[axis]) * smoothing;
            }
        }
        // Liquid that is falling freely is not slowed.
        let support = (-pushed.dot(gravity) / (gravity.length_squared() * STEP_SECONDS).max(1e-9)).clamp(0.0, 1.0);
        let calming = support * (CALMING[0] + CALMING[1] * drop.friction) * STEP_SECONDS;
        (velocity.lerp(self.shore_velocity, calming), shift)
    }
}
