//! Opaquing: colouring the regions that a drawing's lines enclose.
//!
//! ```text
//! strokes ─ gaps ─► lines and bridges ─ map ─► faces ─ seeds, or the key before ─► regions
//! ```
//!
//! A face is any area that lines enclose, and a region is a face with a colour. A region is found once, on a key, and
//! kept as the stretches of stroke that border it. In any frame it is wherever those stretches are, so it cannot leak,
//! flicker or jump. Flooding each frame afresh from a moving seed would do all three: a seed can slip over a thin
//! region's border, and lines part and cross on the way from key to key.
//!
//! `border` follows a region's strokes as they move, `inherit` and `history` pass colours on to later keys, `key_paint`
//! turns regions into vector paint, and `leaks` explains a seed that is not enclosed.

mod border;
mod crowding;
mod face;
mod flat_fills;
mod gaps;
mod history;
mod inherit;
mod key_paint;
mod leaks;
mod map;
mod slice;

pub(super) use face::samples;
pub(super) use map::enclosed;
use std::collections::{HashMap, HashSet};

use glam::Vec2;
use kurbo::Point;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cel::drawing::{Drawing, Pigment, signed_area};
pub use border::{Border, Course};
use face::Face;
use flat_fills::FlatFills;
use history::PaintHistory;
use inherit::CarriedRegions;
pub use inherit::{Carried, Coverage};
pub use key_paint::{PaintLayer, add_region, layers, paint_of_key};
pub use leaks::{leaks, rivals};
use map::FaceMap;

/// The widest gap that is closed, as a share of the page's longer side, unless a plane says otherwise.
pub const USUAL_GAP: f64 = 0.015;
/// The tolerance for flattening curves, as a share of the page's longer side.
const FLATNESS: f64 = 1e-4;

/// A region is a speck if it has less area than a square of this side, as a share of the page's longer side. A speck
/// with no successor is not reported as an orphan if its seed is accounted for elsewhere on the key.
const SPECK: f64 = 0.02;
/// The share of a carried region that may lie over a neighbour's border only because the match is not exact.
const GRAZE: f32 = 0.15;

/// A point that gives the region round it a colour, or clears its colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seed {
    /// The position, in the art's units.
    pub at: Point,
    pub pigment: Option<Pigment>,
    /// The line of the scene file that it is written on.
    pub line: usize,
    /// A number that is unique among the seeds of its plane.
    pub number: usize,
}

/// A coloured region of a key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Region {
    /// The border round its outside, and then the border of each hole.
    pub borders: Vec<Border>,
    /// The seed that its colour comes from, moved to a point that is inside the region on this key.
    pub seed: Seed,
    pub pigment: Pigment,
    /// The topmost of the drawing's own fills that it lies on, by its index among the shapes.
    pub above: Option<usize>,
    /// Whether `above` is a true fill, and not the paper that covers the whole page.
    pub is_on_fill: bool,
    /// How much of that fill has the region's colour, if no other colour is on the fill.
    pub coverage: Option<Coverage>,
    pub area: f32,
}

/// The colouring of one key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Opaquing {
    /// The coloured regions, largest first.
    pub regions: Vec<Region>,
    /// Seeds that no lines enclose, where they are on this key.
    pub escaped: Vec<Seed>,
    /// Pairs of seeds that give one region two colours.
    pub clashes: Vec<[Seed; 2]>,
    /// The regions of the key before that have no successor here. Each is given as its seed on that key, and the same
    /// seed at the place to which the region is carried.
    pub orphans: Vec<[Seed; 2]>,
    #[serde(skip)]
    pub history: PaintHistory,
}

impl Opaquing {
    /// Colours a drawing. Each face takes the `carried` colour that covers most of it, unless a seed in it gives it
    /// another. `new` seeds override `old` ones. `gap` is the widest gap to close, in the art's units.
    pub fn new(drawing: &Drawing, gap: Option<f64>, carried: &[Carried], [old, new]: [&[Seed]; 2]) -> Self {
        if carried.is_empty() && old.is_empty() && new.is_empty() {
            return Self::default();
        }
        let (corner, side) = (drawing.page.origin(), drawing.page.size().max_side());
        let on_page = |at: Point| on_page(drawing, at);
        let in_art = |at: Vec2| corner + (f64::from(at.x), f64::from(at.y));
        let (carried_regions, flat_fills) = (CarriedRegions::new(carried), FlatFills::new(drawing, FLATNESS * side));
        let meant = old.iter().chain(new).map(|seed| on_page(seed.at));
        let meant: Vec<_> =
            meant.chain(carried_regions.regions.iter().filter_map(|holding| deepest(&holding.inside))).collect();
        let asked: Vec<_> =
            carried_regions.regions.iter().flat_map(|holding| &holding.inside).map(|(at, _)| *at).collect();
        let map = FaceMap::new(drawing, &flat_fills, gap.unwrap_or(USUAL_GAP * side), &meant, &asked);

        let inherit = |face: &Face| {
            let samples = carried_regions.may_reach(face).then(|| face::samples(&face.polygons))?;
            let at = deepest(&samples)?;
            let mut edges = face.borders.iter().flat_map(|border| &border.0);
            let is_between_fills = edges.all(|edge| drawing.strokes[edge.stroke].style.fill.is_some());
            Some(Seed {
                at: in_art(at),
                ..carried_regions.successor(face, &samples, flat_fills.under(at), is_between_fills)?
            })
        };
        let (mut sown, mut made): (Vec<_>, _) = (map.faces.par_iter().map(inherit).collect(), Self::default());
        let mut known: HashSet<_> = sown.iter().flatten().map(|seed| seed.number).collect();
        for holding in carried_regions.regions.iter().rev() {
            let Carried { seed, is_still_drawn, area, .. } = *holding.carried;
            let successor = |at: Vec2| map.face_at(at).and_then(|face| sown[face]);
            let at = deepest(&holding.inside).or(holding.carried.polygons.iter().flatten().next().copied());
            let Some(carried) = at.map(|at| Seed { at: in_art(at), ..seed }) else { continue };
            let is_known = known.contains(&seed.number);
            let area_where = |test: &dyn Fn(Option<Seed>) -> bool| {
                holding.inside.iter().filter(|&&(at, _)| test(successor(at))).map(|(_, area)| area).sum::<f32>()
            };
            // A slight overlap with a neighbour of the same colour does not count as a successor.
            let least = if is_known { 0.0 } else { GRAZE * area_where(&|_| true) };
            if is_known && holding.carried.coverage.is_some_and(Coverage::is_whole)
                || area_where(&|successor| successor.is_some_and(|successor| successor.pigment == seed.pigment)) > least
            {
                continue;
            }
            // A region that has gone under another colour, or whose lines have gone, has not escaped.
            if is_still_drawn
                && !is_known
                && area_where(&|successor| successor.is_none()) > area_where(&|successor| successor.is_some())
            {
                made.escaped.push(carried);
                known.insert(seed.number);
            } else if !is_known || f64::from(area) > (SPECK * side).powi(2) {
                made.orphans.push([seed, carried]);
            }
        }
        for (index, &seed) in old.iter().chain(new).enumerate() {
            match map.face_at(on_page(seed.at)).map(|face| sown[face].replace(seed)) {
                None if index >= old.len() => made.escaped.push(seed),
                Some(Some(other)) if other.pigment != seed.pigment && new.contains(&other) => {
                    made.clashes.push([other, seed])
                }
                _ => {}
            }
        }
        let coverages = coverages(&map.faces, &sown, &flat_fills);
        let region = |(face, seed): (Face, Option<Seed>)| {
            let (seed, area) = (seed.filter(|_| !face.borders.is_empty())?, face.area());
            let ground = flat_fills.under(on_page(seed.at));
            let (above, is_on_fill) =
                (ground.map(|ground| ground.index), ground.is_some_and(|ground| !ground.is_paper));
            let coverage = above.filter(|_| is_on_fill).and_then(|above| coverages.get(&above).copied());
            Some(Region { coverage, borders: face.borders, seed, pigment: seed.pigment?, above, is_on_fill, area })
        };
        let mut regions: Vec<_> = map.faces.into_iter().zip(sown).filter_map(region).collect();
        regions.sort_by(|a, b| b.area.total_cmp(&a.area));
        Self { regions, ..made }
    }

    /// The seeds that would give the same key the same colouring.
    pub fn seeds(&self) -> impl Iterator<Item = Seed> {
        self.regions.iter().map(|region| region.seed)
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        let borders = self.regions.iter().flat_map(|region| &region.borders);
        size_of_val(&self.regions[..]) + borders.map(Border::bytes).sum::<usize>()
    }
}

/// The coverage of each fill that has just one colour on it, by the fill's index among the shapes.
fn coverages(faces: &[Face], sown: &[Option<Seed>], flat_fills: &FlatFills) -> HashMap<usize, Coverage> {
    let mut areas = HashMap::<_, HashMap<_, f32>>::new();
    for (face, seed) in faces.iter().zip(sown).filter(|_| flat_fills.has_fills()) {
        if let Some(ground) = deepest(&face::samples(&face.polygons)).and_then(|at| flat_fills.under(at)) {
            *areas.entry(ground.index).or_default().entry(seed.and_then(|seed| seed.pigment)).or_default() +=
                face.area();
        }
    }
    let coverage = |(ground, mut areas): (usize, HashMap<_, f32>)| {
        let bare = areas.remove(&None).unwrap_or_default();
        (areas.len() == 1).then(|| (ground, Coverage { bare, coloured: areas.into_values().sum() }))
    };
    areas.into_iter().filter_map(coverage).collect()
}

/// A point of the art, measured from its page's corner.
fn on_page(drawing: &Drawing, at: Point) -> Vec2 {
    Vec2::new((at.x - drawing.page.x0) as f32, (at.y - drawing.page.y0) as f32)
}

/// The position of the sample that stands for the most area, which is well inside its polygon.
fn deepest(samples: &[(Vec2, f32)]) -> Option<Vec2> {
    samples.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| *at)
}

/// A region's borders in one frame.
pub struct TracedRegion<'a> {
    region: &'a Region,
    /// The points along each edge of each border.
    edges: Vec<Vec<Vec<Vec2>>>,
    /// Each border's edges, joined end to end.
    polygons: Vec<Vec<Vec2>>,
}

impl TracedRegion<'_> {
    /// Whether the outer border runs anticlockwise, as that of a wing does once it has beaten past the body. On a key,
    /// every outer border runs clockwise.
    pub fn is_inside_out(&self) -> bool {
        self.polygons.first().is_some_and(|outer| signed_area(outer) < 0.0)
    }
}

impl Region {
    /// Whether the region runs off the page of its key.
    pub fn is_cropped(&self, key: &Drawing) -> bool {
        self.strokes().any(|stroke| key.strokes[stroke].is_cropped)
    }

    /// The region's borders where `course` puts its strokes.
    pub fn trace<'a>(&self, course: impl Fn(usize) -> Course<'a>, tolerance: f64) -> TracedRegion<'_> {
        let edges: Vec<_> = self.borders.iter().map(|border| border.trace(&course, tolerance as f32 / 2.0)).collect();
        TracedRegion { region: self, polygons: edges.iter().map(|edges| edges.concat()).collect(), edges }
    }

    /// The indices of the strokes that border the region. Some may come more than once.
    pub fn strokes(&self) -> impl Iterator<Item = usize> + Clone {
        self.borders.iter().flat_map(|border| &border.0).map(|edge| edge.stroke)
    }
}
