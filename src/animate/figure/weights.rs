//! Skinning weights: how much each bone pulls on each place of a drawing.
//!
//! A bone's pull falls off as a power of the distance to it, so a joint's bend is spread over about the limb's own
//! width, whatever that is. Distance is measured through the drawing's silhouette and costs more outside it, so a hand
//! does not drag the hip that it hangs beside. Distance is also divided by the girth of the part round the bone, so a
//! thin arm does not capture the sides of a broad trunk. The weights are a field and not a list for one drawing's
//! points, so they apply to inbetweens and paint too.

use glam::{IVec2, Vec2};

use crate::cel::drawing::{Cel, bounds};

/// The number of grid cells along the longer side of the drawing.
const CELLS: f32 = 150.0;
/// Lines are thickened by this many cells, so that an outline with gaps up to twice as wide still has an inside.
const CLOSING: i32 = 3;
/// The empty cells on each side of the drawing.
const MARGIN: f32 = 8.0;
/// Distance outside the silhouette counts this many times as much as distance inside it.
const OUTSIDE_COST: f32 = 5.0;
const POWER: i32 = 5;
/// A weight below this is dropped, so that most of a limb is rigid.
const MIN: f32 = 0.01;

/// The bones that pull on a point, each as its index among the bones of the [`Weights`] and its weight. The weights add
/// up to one.
pub type BoneWeights = [(u16, f32); 4];

/// The weight of every bone at every cell of a grid over a drawing.
#[derive(Debug)]
pub struct Weights {
    grid: WeightGrid,
    bones: usize,
    /// The weights, cell after cell, with one for each bone in each cell.
    shares: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
struct WeightGrid {
    corner: Vec2,
    cell: f32,
    size: IVec2,
}

impl WeightGrid {
    fn index(&self, at: IVec2) -> usize {
        (at.y * self.size.x + at.x) as usize
    }

    fn places(&self) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
    }

    fn holds(&self, at: IVec2) -> bool {
        at.cmpge(IVec2::ZERO).all() && at.cmplt(self.size).all()
    }

    /// A point's position on the grid, in cells.
    fn place_of(&self, point: Vec2) -> Vec2 {
        (point - self.corner) / self.cell
    }

    fn grown(&self, mask: &[bool], radius: i32) -> Vec<bool> {
        let square = (-radius..=radius).flat_map(|y| (-radius..=radius).map(move |x| IVec2::new(x, y)));
        let disc: Vec<_> = square.filter(|off| off.length_squared() <= radius * radius + 1).collect();
        self.places().map(|at| disc.iter().any(|&off| self.holds(at + off) && mask[self.index(at + off)])).collect()
    }

    /// Whether each cell is outside the lines, and clear of them.
    fn outside(&self, lines: &Cel) -> Vec<bool> {
        let mut ink = vec![false; self.size.element_product() as usize];
        for ends in lines.lines.iter().flat_map(|line| lines.points_of(line).windows(2)) {
            let [from, to] = [ends[0], ends[1]].map(|end| self.place_of(end));
            let steps = from.distance(to).ceil().max(1.0);
            let cells = (0..=steps as u32).map(|step| from.lerp(to, step as f32 / steps).round().as_ivec2());
            cells.filter(|&at| self.holds(at)).for_each(|at| ink[self.index(at)] = true);
        }
        let (walls, mut outside, mut waiting) = (self.grown(&ink, CLOSING), vec![false; ink.len()], vec![IVec2::ZERO]);
        while let Some(at) = waiting.pop() {
            if self.holds(at) && !walls[self.index(at)] && !std::mem::replace(&mut outside[self.index(at)], true) {
                waiting.extend([IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| at + step));
            }
        }
        self.grown(&outside, CLOSING - 2)
    }

    /// The median distance from a bone to the outside of the silhouette, in cells.
    fn girth(&self, [from, to]: [Vec2; 2], outside: &[bool]) -> f32 {
        let mut depths = [0.25, 0.5, 0.75].map(|share| {
            let (middle, beyond) =
                (self.place_of(from.lerp(to, share)), self.places().zip(outside).filter(|(_, is_out)| **is_out));
            beyond.map(|(at, _)| at.as_vec2().distance_squared(middle)).fold(CELLS * CELLS, f32::min).sqrt()
        });
        depths.sort_by(f32::total_cmp);
        depths[1].max(CLOSING as f32)
    }

    /// The cost of the cheapest path from a bone to each cell, by fast sweeping (Zhao, 2005).
    fn distances(&self, bone: [Vec2; 2], outside: &[bool]) -> Vec<f32> {
        const ROUNDS: usize = 3;
        let [from, to] = bone.map(|end| self.place_of(end));
        let near = |at: IVec2| {
            let share = (at.as_vec2() - from).dot(to - from) / from.distance_squared(to).max(1e-12);
            Some(at.as_vec2().distance(from.lerp(to, share.clamp(0.0, 1.0))))
                .filter(|&apart| apart < 2.0)
                .unwrap_or(1e6)
        };
        let (mut distances, [width, height]) =
            (Vec::from_iter(self.places().map(near)), self.size.as_usizevec2().into());
        for sweep in 0..4 * ROUNDS {
            for y in (1..height - 1).map(|y| if sweep & 2 == 0 { y } else { height - 1 - y }) {
                for at in (1..width - 1).map(|x| y * width + if sweep & 1 == 0 { x } else { width - 1 - x }) {
                    let [a, b] = [1, width].map(|step| distances[at - step].min(distances[at + step]));
                    let cost = if outside[at] { OUTSIDE_COST } else { 1.0 };
                    let through = match (a - b).abs() < cost {
                        true => (a + b + (2.0 * cost * cost - (a - b).powi(2)).sqrt()) / 2.0,
                        false => a.min(b) + cost,
                    };
                    distances[at] = distances[at].min(through);
                }
            }
        }
        distances
    }
}

impl Weights {
    /// Works out the weights for at least one bone. Each is given by its two ends, in the space of `lines`.
    pub fn new(lines: &Cel, bones: &[[Vec2; 2]]) -> Self {
        let [low, high] = bounds(lines.points.iter().chain(bones.as_flattened()));
        let cell = ((high - low).max_element() / CELLS).max(1e-6);
        let size = ((high - low) / cell + 2.0 * MARGIN).ceil().as_ivec2();
        let grid = WeightGrid { corner: low - MARGIN * cell, cell, size };
        let outside = grid.outside(lines);
        let in_girths = |&bone: &[Vec2; 2]| {
            let girth = grid.girth(bone, &outside);
            Vec::from_iter(grid.distances(bone, &outside).into_iter().map(|distance| (distance + 1.0) / girth))
        };
        let distances: Vec<_> = bones.iter().map(in_girths).collect();
        let mut shares = Vec::new();
        for at in 0..outside.len() {
            let nearest = distances.iter().map(|own| own[at]).fold(f32::MAX, f32::min);
            let pulls = distances.iter().map(|own| (nearest / own[at]).powi(POWER));
            let total: f32 = pulls.clone().sum();
            shares.extend(pulls.map(|pull| pull / total));
        }
        Self { grid, bones: bones.len(), shares }
    }

    /// The width of a cell, which is the shortest distance over which weights can change much.
    pub fn cell(&self) -> f32 {
        self.grid.cell
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.shares)
    }

    /// The four strongest bones at a point. The fifth strongest weight is subtracted from theirs, so that no bone
    /// enters or leaves the four with a jump.
    pub fn at(&self, point: Vec2) -> BoneWeights {
        let place = self.grid.place_of(point).max(Vec2::ONE).min(self.grid.size.as_vec2() - 2.001);
        let (corner, share) = (place.as_ivec2(), place.fract());
        let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|off| &self.shares[self.grid.index(corner + off) * self.bones..][..self.bones]);
        let mut strongest = [(0, 0.0); 5];
        for bone in 0..self.bones {
            let [top, bottom] = [(a, b), (c, d)].map(|(left, right)| left[bone] + (right[bone] - left[bone]) * share.x);
            let weight = top + (bottom - top) * share.y;
            if weight > strongest[4].1 {
                strongest[4] = (bone as u16, weight);
                strongest.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
            }
        }
        let least = strongest[4].1.max(MIN).min(0.99 * strongest[0].1);
        let pulls: BoneWeights = std::array::from_fn(|rank| (strongest[rank].0, (strongest[rank].1 - least).max(0.0)));
        let total: f32 = pulls.iter().map(|pull| pull.1).sum();
        pulls.map(|(bone, weight)| if weight > 0.0 { (bone, weight / total) } else { (0, 0.0) })
    }
}
