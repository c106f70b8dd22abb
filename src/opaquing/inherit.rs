//! Handing colours from the regions of one key to the faces of the next.

use glam::Vec2;

use super::Seed;
use super::ground::Ground;
use super::map::{self, Face, is_inside};
use crate::drawing::{Paint, bounds};

/// A region of the key before, where its lines have carried it.
pub struct Carried {
    /// Measured from the page's corner.
    pub polygons: Vec<Vec<Vec2>>,
    pub seed: Seed,
    /// Whether its lines are in this key too.
    pub is_still_drawn: bool,
    /// The paint of any fill that it lay on, and the number of the shape that has become.
    pub ground: Option<(Paint, Option<u32>)>,
}

/// Carried regions, the smallest first. Where two overlap, the smaller is taken to be in front, as an arm is of a body.
pub struct Estate<'a>(Vec<Holding<'a>>);

pub struct Holding<'a> {
    pub carried: &'a Carried,
    /// See [`map::samples`].
    pub inside: Vec<(Vec2, f32)>,
    bounds: [Vec2; 2],
}

impl<'a> Estate<'a> {
    pub fn new(carried: &'a [Carried]) -> Self {
        let holding = |carried: &'a Carried| Holding {
            carried,
            inside: map::samples(&carried.polygons),
            bounds: bounds(carried.polygons.iter().flatten()),
        };
        let mut holdings: Vec<_> = carried.iter().map(holding).collect();
        holdings.sort_by_cached_key(|holding| holding.inside.iter().map(|(_, area)| area).sum::<f32>().to_bits());
        Self(holdings)
    }

    pub fn holdings(&self) -> &[Holding<'a>] {
        &self.0
    }

    /// The seed whose colour covers most of a face, unless more is bare. A fill of the drawing's own takes only
    /// a colour that lay on that fill before. `samples` are the face's.
    pub fn heir(&self, face: &Face, samples: &[(Vec2, f32)], ground: Option<&Ground>) -> Option<Seed> {
        let meets = |[low, high]: [Vec2; 2], [least, most]: [Vec2; 2]| low.cmple(most).all() && least.cmple(high).all();
        let ground = ground.filter(|ground| !ground.is_paper);
        // How well it fits, from 0.
        let misfit = |holding: &Holding| match (&holding.carried.ground, ground) {
            (None, None) => Some(0),
            (Some((_, become_)), Some(ground)) if *become_ == Some(ground.number) => Some(0),
            (Some((paint, _)), Some(ground)) if *paint == ground.paint => Some(1),
            _ => None,
        };
        let mut near: Vec<_> =
            self.0.iter().filter(|holding| meets(holding.bounds, face.bounds) && misfit(holding).is_some()).collect();
        near.sort_by_key(|holding| misfit(holding));
        let (mut votes, mut bare) = (Vec::<(Seed, f32)>::new(), 0.0);
        for &(at, area) in samples {
            let covering =
                near.iter().find(|holding| meets(holding.bounds, [at; 2]) && is_inside(&holding.carried.polygons, at));
            let Some(seed) = covering.map(|holding| holding.carried.seed) else {
                bare += area;
                continue;
            };
            match votes.iter_mut().find(|(other, _)| other.pigment == seed.pigment) {
                Some((_, total)) => *total += area,
                None => votes.push((seed, area)),
            }
        }
        Some(votes.into_iter().filter(|&(_, area)| area > bare).max_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }
}
