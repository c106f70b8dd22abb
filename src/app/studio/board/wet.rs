//! A stroke of paint that is still being made, kept apart from its painting as the coverage of each pixel.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;

use super::TILE;

/// The distance between a soft brush's dabs, as a share of its radius.
const SPACING: f32 = 0.15;
/// The optical density along the middle of a soft brush's stroke, which makes it 98% opaque.
const DENSITY: f32 = 4.0;
/// The opacity of one wash. A wash does not darken where it crosses itself.
const WASH: f32 = 0.3;

/// The kind of mark that a brush makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implement {
    /// Opaque, with a crisp edge.
    Pen,
    Soft,
    Wash,
    Eraser,
}

/// The settings with which a stroke is painted.
#[derive(Clone, Copy, Debug)]
pub struct Brush {
    pub implement: Implement,
    /// The radius at full pressure, in the painting's pixels.
    pub radius: f32,
    pub opacity: f32,
}

/// A stroke that is being painted, and is not yet part of its painting.
pub struct WetStroke {
    pub brush: Brush,
    size: [u32; 2],
    /// The tiles, by column and row. They hold optical density for a soft brush, and coverage for the others.
    tiles: BTreeMap<[usize; 2], Vec<f32>>,
    /// The tiles that have changed since this set was last cleared.
    pub touched: BTreeSet<[usize; 2]>,
    last: (Vec2, f32),
    /// How far a soft brush has to go to its next dab.
    to_dab: f32,
}

/// The roughness of the paper, from 0 to 1: smooth value noise that varies over about one unit.
fn tooth(at: Vec2) -> f32 {
    let (cell, share) = (at.as_uvec2(), at - at.as_uvec2().as_vec2());
    let height = |x: u32, y: u32| {
        let mixed = (cell.x + x).wrapping_mul(0x9e37_79b9) ^ (cell.y + y).wrapping_mul(0x85eb_ca6b);
        ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 16) as f32 / 65536.0
    };
    let eased = share * share * (3.0 - 2.0 * share);
    let [top, bottom] = [0, 1].map(|y| height(0, y) + (height(1, y) - height(0, y)) * eased.x);
    top + (bottom - top) * eased.y
}

impl WetStroke {
    /// Starts a stroke on a painting of `size` pixels. A mouse has a `pressure` of 1.
    pub fn new(brush: Brush, size: [u32; 2], at: Vec2, pressure: f32) -> Self {
        let mut wet =
            Self { brush, size, tiles: BTreeMap::new(), touched: BTreeSet::new(), last: (at, pressure), to_dab: 0.0 };
        wet.move_to(at, pressure);
        wet
    }

    /// Calls `change` for each pixel within `reach` of a segment. It is given the pixel's value, how far along the
    /// segment the nearest point lies (from 0 to 1), and the distance to that point.
    fn along(&mut self, [from, to]: [Vec2; 2], reach: f32, change: impl Fn(&mut f32, f32, f32)) {
        let edge = glam::UVec2::from(self.size).as_vec2();
        let [low, high] = [from.min(to) - reach, from.max(to) + reach + 1.0]
            .map(|at| at.clamp(Vec2::ZERO, edge).to_array().map(|part| part as usize));
        let (way, stride) = (to - from, (to - from) / from.distance_squared(to).max(1e-12));
        let nearest = |at: Vec2| {
            let share = (at - from).dot(stride).clamp(0.0, 1.0);
            (share, at.distance(from + way * share))
        };
        for place in (low[1] / TILE..high[1].div_ceil(TILE))
            .flat_map(|y| (low[0] / TILE..high[0].div_ceil(TILE)).map(move |x| [x, y]))
        {
            let [across, down] =
                [0, 1].map(|axis| low[axis].max(place[axis] * TILE)..high[axis].min((place[axis] + 1) * TILE));
            let middle = (Vec2::new(place[0] as f32, place[1] as f32) + 0.5) * TILE as f32;
            if across.is_empty() || down.is_empty() || nearest(middle).1 > reach + 0.71 * TILE as f32 {
                continue;
            }
            self.touched.insert(place);
            let tile = self.tiles.entry(place).or_insert_with(|| vec![0.0; TILE * TILE]);
            for y in down {
                for (x, amount) in across.clone().zip(&mut tile[y % TILE * TILE + across.start % TILE..]) {
                    let (share, distance) = nearest(Vec2::new(x as f32, y as f32) + 0.5);
                    change(amount, share, distance);
                }
            }
        }
    }

    /// Extends the stroke to `to`. More pressure makes a pen wider, and a soft brush or a wash denser.
    pub fn move_to(&mut self, to: Vec2, pressure: f32) {
        let ((from, before), radius) = (std::mem::replace(&mut self.last, (to, pressure)), self.brush.radius.max(0.5));
        let pressed = |share: f32| before + (pressure - before) * share;
        match self.brush.implement {
            Implement::Pen | Implement::Eraser => self.along([from, to], radius + 1.0, |amount, share, distance| {
                *amount = amount.max((radius * (0.15 + 0.85 * pressed(share)) - distance + 0.5).min(1.0));
            }),
            Implement::Wash => self.along([from, to], radius, |amount, share, distance| {
                let inward = ((radius - distance) / (0.12 * radius + 1.0)).clamp(0.0, 1.0);
                *amount = amount.max(inward * inward * (3.0 - 2.0 * inward) * pressed(share));
            }),
            Implement::Soft => {
                let length = from.distance(to);
                while self.to_dab <= length {
                    // Along a line, (1 - d²)³ integrates to 32/35 of the radius. The first dab is heavier, since it
                    // stands for half a stroke.
                    let share = self.to_dab / length.max(1e-6);
                    let load =
                        DENSITY * pressed(share) * if self.tiles.is_empty() { 0.3 } else { SPACING * 35.0 / 32.0 };
                    self.along([from.lerp(to, share); 2], radius, |amount, _, distance| {
                        *amount += load * (1.0 - (distance / radius).powi(2)).max(0.0).powi(3);
                    });
                    self.to_dab += SPACING * radius;
                }
                self.to_dab -= length;
            }
        }
    }

    pub fn tiles(&self) -> impl Iterator<Item = [usize; 2]> {
        self.tiles.keys().copied()
    }

    /// The stroke's opacity at each pixel of a tile.
    pub fn alphas(&self, place: [usize; 2]) -> impl Iterator<Item = f32> {
        let alpha = move |(at, &amount): (usize, &f32)| match self.brush.implement {
            _ if amount <= 0.0 => 0.0,
            Implement::Pen | Implement::Eraser => amount,
            Implement::Soft => 1.0 - (-amount).exp(),
            Implement::Wash => {
                let at = Vec2::new((place[0] * TILE + at % TILE) as f32, (place[1] * TILE + at / TILE) as f32);
                // Pigment settles in the paper's hollows, and gathers at the edge as it dries.
                WASH * amount * (0.8 + 0.12 * tooth(at / 3.0) + 0.28 * tooth(at / 90.0) + 1.6 * amount * (1.0 - amount))
            }
        };
        self.tiles.get(&place).into_iter().flatten().enumerate().map(alpha).map(|alpha| alpha * self.brush.opacity)
    }
}
