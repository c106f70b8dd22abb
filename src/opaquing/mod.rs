//! Opaquing: colouring the regions that a drawing's lines enclose.
//!
//! ```text
//! strokes ─ gaps ─► lines and bridges ─ map ─► faces ─ seeds, or the key before ─► regions
//! ```
//!
//! A region is found once, on a key, and kept as the stretches of stroke that border it. In any
//! frame it is wherever those stretches are, so it cannot leak, flicker or jump. Flooding each
//! frame afresh from a moving seed would do all three: a seed can slip over a thin region's
//! border, and lines part and cross on the way from key to key.

mod border;
mod gaps;
mod key_coat;
mod lines;
mod map;

use glam::Vec2;
use kurbo::Point;

use crate::drawing::{Drawing, Pigment, bounds};
pub use border::{Border, Course};
pub use key_coat::{Layer, add_region, key_coat, layers};
pub use lines::{Segment, Segments};
use map::{Face, Map, is_inside};

/// The widest gap that is closed, as a share of the page's longer side, unless a plane says otherwise.
const USUAL_GAP: f64 = 0.015;

/// The artist's word that the region round a point has a colour, or has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seed {
    /// In the art's units.
    pub at: Point,
    pub pigment: Option<Pigment>,
    /// Where it stands in the scene file.
    pub line: usize,
}

/// A coloured region of a key.
#[derive(Clone, Debug)]
pub struct Region {
    /// Round its outside, and then round each hole.
    pub borders: Vec<Border>,
    /// The seed that it descends from, and a point that is inside it on this key.
    pub seed: Seed,
    pub pigment: Pigment,
    /// The topmost of the drawing's own fills that it lies on, by its index among the shapes.
    pub above: Option<usize>,
}

/// The colouring of one key.
#[derive(Clone, Debug, Default)]
pub struct Opaquing {
    pub regions: Vec<Region>,
    /// Seeds that no lines enclose, where they are on this key.
    pub escaped: Vec<Seed>,
}

/// A region of the key before, where its lines have carried it.
pub struct Carried {
    /// Measured from the page's corner.
    pub polygons: Vec<Vec<Vec2>>,
    pub seed: Seed,
    /// Whether its lines are in this key too.
    pub is_still_drawn: bool,
}

impl Opaquing {
    /// Each face takes the colour that covers most of it, of those `carried`, and then that of any seed in it.
    pub fn new(drawing: &Drawing, gap: Option<f64>, carried: &[Carried], seeds: &[Seed]) -> Self {
        if carried.is_empty() && seeds.is_empty() {
            return Self::default();
        }
        let corner = drawing.page.origin();
        let on_page = |at: Point| Vec2::new((at.x - corner.x) as f32, (at.y - corner.y) as f32);
        let in_art = |at: Vec2| corner + (f64::from(at.x), f64::from(at.y));
        let insides: Vec<_> = carried.iter().map(|old| map::samples(&old.polygons)).collect();
        let meant =
            seeds.iter().map(|seed| on_page(seed.at)).chain(insides.iter().filter_map(|inside| deepest(inside)));
        let gap = gap.unwrap_or(USUAL_GAP * drawing.page.size().max_side());
        let map = Map::new(drawing, gap, &meant.collect::<Vec<_>>());

        let boxes: Vec<_> = carried.iter().map(|old| bounds(old.polygons.iter().flatten())).collect();
        let inherit = |face: &Face| {
            let (old, at) = inherited(face, carried, &boxes)?;
            Some(Seed { at: in_art(at), ..carried[old].seed })
        };
        let mut sown: Vec<_> = map.faces.iter().map(inherit).collect();
        let (mut escaped, least_area) = (Vec::new(), (USUAL_GAP * drawing.page.size().max_side()).powi(2) as f32);
        for (old, inside) in carried.iter().zip(&insides).filter(|(old, _)| old.is_still_drawn) {
            let area = |is_enclosed: bool| -> f32 {
                inside.iter().filter(|(at, _)| map.face_at(*at).is_some() == is_enclosed).map(|(_, area)| area).sum()
            };
            // A sliver of a colour that goes on elsewhere is no loss.
            let goes_on = sown.iter().flatten().any(|seed: &Seed| seed.pigment == old.seed.pigment);
            let at =
                deepest(inside).filter(|_| area(false) > 3.0 * area(true) + if goes_on { least_area } else { 0.0 });
            escaped.extend(at.map(|at| Seed { at: in_art(at), ..old.seed }));
        }
        for seed in seeds {
            match map.face_at(on_page(seed.at)) {
                Some(face) => sown[face] = Some(*seed),
                None => escaped.push(*seed),
            }
        }
        let shapes = drawing.shapes();
        let region = |(face, seed): (Face, Option<Seed>)| {
            let seed = seed?;
            let above = shapes.iter().rposition(|shape| shape.covers(seed.at));
            Some(Region { borders: face.borders, seed, pigment: seed.pigment?, above })
        };
        Self { regions: map.faces.into_iter().zip(sown).filter_map(region).collect(), escaped }
    }

    /// Seeds that would colour the same key just so.
    pub fn seeds(&self) -> impl Iterator<Item = Seed> {
        self.regions.iter().map(|region| region.seed)
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        let borders = self.regions.iter().flat_map(|region| &region.borders);
        size_of_val(&self.regions[..]) + borders.map(Border::bytes).sum::<usize>()
    }
}

/// The sample that stands for the most area, which is well inside.
fn deepest(samples: &[(Vec2, f32)]) -> Option<Vec2> {
    samples.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| *at)
}

/// A carried region of the colour that covers most of `face`, unless more is bare, and a point inside the face.
fn inherited(face: &Face, carried: &[Carried], boxes: &[[Vec2; 2]]) -> Option<(usize, Vec2)> {
    let meets = |[low, high]: [Vec2; 2], [least, most]: [Vec2; 2]| low.cmple(most).all() && least.cmple(high).all();
    let near: Vec<_> = (0..carried.len()).filter(|&old| meets(boxes[old], face.bounds)).collect();
    let samples = if near.is_empty() { Vec::new() } else { map::samples(&face.polygons) };
    let (mut votes, mut bare) = (Vec::<(usize, f32)>::new(), 0.0);
    for &(at, area) in &samples {
        let Some(&old) = near.iter().find(|&&old| meets(boxes[old], [at; 2]) && is_inside(&carried[old].polygons, at))
        else {
            bare += area;
            continue;
        };
        match votes.iter_mut().find(|(other, _)| carried[*other].seed.pigment == carried[old].seed.pigment) {
            Some((_, total)) => *total += area,
            None => votes.push((old, area)),
        }
    }
    let (old, _) = votes.into_iter().filter(|&(_, area)| area > bare).max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((old, deepest(&samples)?))
}
