//! The outline of some drops: a contour of their density, at the level that encloses as much as they stand for.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::grid::floor;
use crate::cel::drawing::{signed_area, simplified};

/// How far a drop's density spreads, in spacings. It is wide enough to hide how unevenly the drops lie.
const SPREAD: f32 = 2.4;
/// The level is kept within these, so that a splash does not swell into a fog and a pool does not break up.
const LEVELS: [f32; 2] = [0.2, 0.55];
/// Bubbles of fewer drops' area than the first are filled, as thin cracks are, and specks of less than the second are left out.
const LEAST_AREAS: [f32; 2] = [24.0, 1.0];
/// The rounds of smoothing that take the ripple of single drops out of an outline.
const SMOOTHING: usize = 6;
/// Samples are kept in square tiles of this side.
const TILE: i32 = 8;

/// The density of drops, sampled at their own spacing, which is the unit here.
#[derive(Default)]
struct DropDensity(FxHashMap<IVec2, [f32; (TILE * TILE) as usize]>);

impl DropDensity {
    fn slot(at: IVec2) -> (IVec2, usize) {
        let tile = at.div_euclid(IVec2::splat(TILE));
        (tile, ((at.y - tile.y * TILE) * TILE + at.x - tile.x * TILE) as usize)
    }

    fn add(&mut self, drop: Vec2) {
        let (low, high) = (floor(drop - SPREAD) + 1, floor(drop + SPREAD));
        let ([first, last], scale) =
            ([low, high].map(|at| Self::slot(at).0), 3.0 / (std::f32::consts::PI * SPREAD * SPREAD));
        for tile in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
            let (samples, corner) = (self.0.entry(tile).or_insert([0.0; _]), tile * TILE);
            let ([low, high], own) = (
                [low, high].map(|at| (at - corner).clamp(IVec2::ZERO, IVec2::splat(TILE - 1))),
                drop - corner.as_vec2(),
            );
            for y in low.y..high.y + 1 {
                for x in low.x..high.x + 1 {
                    let nearness =
                        (1.0 - own.distance_squared(Vec2::new(x as f32, y as f32)) / (SPREAD * SPREAD)).max(0.0);
                    samples[(y * TILE + x) as usize] += scale * nearness * nearness;
                }
            }
        }
    }

    fn at(&self, at: IVec2) -> f32 {
        let (tile, index) = Self::slot(at);
        self.0.get(&tile).map_or(0.0, |samples| samples[index])
    }

    /// The samples that are above `level` and have one above them that is not, in reading order.
    fn tops(&self, level: f32) -> Vec<IVec2> {
        let places = self.0.iter().flat_map(|(&tile, samples)| {
            (0..TILE * TILE)
                .filter(move |&index| samples[index as usize] > level)
                .map(move |index| tile * TILE + IVec2::new(index % TILE, index / TILE))
        });
        let mut tops = Vec::from_iter(places.filter(|&at| self.at(at - IVec2::Y) <= level));
        tops.sort_unstable_by_key(|at| (at.y, at.x));
        tops
    }
}

/// Smooths a closed line without shrinking it, by steps that go alternately in and out (Taubin, 1995).
fn smoothed(mut points: Vec<Vec2>) -> Vec<Vec2> {
    for share in [0.5, -0.52].into_iter().cycle().take(2 * SMOOTHING) {
        let around =
            |at: usize| points[(at + points.len() - 1) % points.len()].midpoint(points[(at + 1) % points.len()]);
        points = (0..points.len()).map(|at| points[at].lerp(around(at), share)).collect();
    }
    points
}

/// The closed outlines of drops that each stand for a square of side `spacing`. Holes run the other way round.
pub fn outlines(drops: &[Vec2], spacing: f32) -> Vec<Vec<Vec2>> {
    let mut density = DropDensity::default();
    drops.iter().for_each(|&drop| density.add(drop / spacing));
    let mut samples = Vec::from_iter(density.0.values().flatten().copied());
    if drops.is_empty() {
        return Vec::new();
    }
    let rank = drops.len().min(samples.len() - 1);
    let level = samples.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1.clamp(LEVELS[0], LEVELS[1]);
    let outline = |sides: Vec<[IVec2; 2]>| {
        let crossing = |[inside, out]: [IVec2; 2]| {
            let (own, beyond) = (density.at(inside), density.at(inside + out));
            inside.as_vec2() + out.as_vec2() * (own - level) / (own - beyond)
        };
        let mut points = smoothed(sides.into_iter().map(crossing).collect());
        let area = signed_area(&points);
        points.push(points[0]);
        let is_crack = -area < points.len() as f32;
        let mut points = simplified(&points, 0.02);
        points.pop();
        (if area < 0.0 { -area > LEAST_AREAS[0] && !is_crack } else { area > LEAST_AREAS[1] })
            .then(|| points.into_iter().map(|at| at * spacing).collect())
    };
    crate::animate::trace::borders(density.tops(level), |at| density.at(at) > level)
        .into_iter()
        .filter_map(outline)
        .collect()
}
