//! Passes colours on from the regions of one key to the faces of the next.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Seed;
use super::face::{self, Face};
use super::flat_fills::FlatFill;
use crate::animate::polygon::Polygon;
use crate::animate::spatial::Boxes;
use crate::cel::drawing::Paint;

/// The visible areas of a fill that are coloured and that are bare, for a fill with just one colour on it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Coverage {
    pub coloured: f32,
    pub bare: f32,
}

impl Coverage {
    /// Whether the colour covers the whole fill, but for slivers between lines that nearly coincide. Such a colour
    /// stays on the whole fill as more of it comes into view.
    pub fn is_whole(self) -> bool {
        self.bare < 0.03 * self.coloured
    }

    /// Whether a face on the next key is too large to be what was left bare on a mostly coloured fill.
    fn claims(self, face: &Face) -> bool {
        2.0 * self.bare < face.area().min(self.coloured)
    }
}

/// A region of the key before, moved to where its lines are on this key.
pub struct Carried {
    /// Its outline and holes, measured from the page's corner.
    pub polygons: Vec<Vec<Vec2>>,
    pub seed: Seed,
    /// Its area on its own key.
    pub area: f32,
    /// Whether its lines are in this key too.
    pub is_still_drawn: bool,
    /// See [`Region::coverage`](super::Region::coverage).
    pub coverage: Option<Coverage>,
    /// If it lay on a fill: that fill's paint, and the number of the shape that the fill becomes on this key, if any.
    pub ground: Option<(Paint, Option<u32>)>,
}

/// Carried regions, the smallest first. Where two overlap, the smaller is taken to be in front, as an arm is of a body.
pub struct CarriedRegions<'a> {
    pub regions: Vec<IndexedRegion<'a>>,
    boxes: Boxes,
    /// The indices of the regions that have a [`Coverage`].
    on_fills: Vec<usize>,
}

/// A carried region, with its polygon and sample points for testing overlaps.
pub struct IndexedRegion<'a> {
    pub carried: &'a Carried,
    /// See [`face::samples`].
    pub inside: Vec<(Vec2, f32)>,
    polygon: Polygon,
}

impl<'a> CarriedRegions<'a> {
    pub fn new(carried: &'a [Carried]) -> Self {
        let holding = |carried: &'a Carried| IndexedRegion {
            carried,
            inside: face::samples(&carried.polygons),
            polygon: Polygon::new(&carried.polygons, true),
        };
        let mut regions: Vec<_> = carried.iter().map(holding).collect();
        regions.sort_by_cached_key(|holding| holding.inside.iter().map(|(_, area)| area).sum::<f32>().to_bits());
        let on_fills = (0..regions.len()).filter(|&region| regions[region].carried.coverage.is_some()).collect();
        Self { boxes: Boxes::new(regions.iter().map(|holding| holding.polygon.corners)), regions, on_fills }
    }

    /// Whether any region can be a face's predecessor. If none can, the face need not be sampled.
    pub fn may_reach(&self, face: &Face) -> bool {
        !self.on_fills.is_empty() || self.boxes.meeting(face.bounds).next().is_some()
    }

    /// The seed whose colour covers most of a face, unless more of the face is bare. `samples` are the face's, and
    /// `ground` is the fill under it. A face on a fill takes only a colour that lay on that fill before, and always
    /// takes one that covered the whole fill.
    ///
    /// A face that `is_between_fills` is bordered only by fills, so its shape is whatever they happen to leave in view.
    pub fn successor(
        &self,
        face: &Face,
        samples: &[(Vec2, f32)],
        ground: Option<&FlatFill>,
        is_between_fills: bool,
    ) -> Option<Seed> {
        let ground = ground.filter(|ground| !ground.is_paper);
        // 0 if the region lay on the same fill or neither is on one, and 1 if its fill has gone but had the same paint.
        let misfit = |holding: &IndexedRegion| match (&holding.carried.ground, ground) {
            (None, None) => Some(0),
            (Some((_, become_)), Some(ground)) if *become_ == Some(ground.number) => Some(0),
            (Some((paint, None)), Some(ground)) if *paint == ground.paint => Some(1),
            _ => None,
        };
        let claims = |coverage: Coverage| coverage.is_whole() || is_between_fills && coverage.claims(face);
        let mut on_fills = self.on_fills.iter().map(|&region| &self.regions[region]);
        if let Some(holding) =
            on_fills.find(|holding| holding.carried.coverage.is_some_and(claims) && misfit(holding) == Some(0))
        {
            return Some(holding.carried.seed);
        }
        let fitting = |region: usize| Some((misfit(&self.regions[region])?, region));
        let mut near: Vec<_> = self.boxes.meeting(face.bounds).filter_map(fitting).collect();
        near.sort_unstable();
        let (mut votes, mut bare) = (Vec::<(Seed, f32)>::new(), 0.0);
        for &(at, area) in samples {
            let covering =
                near.iter().map(|&(_, region)| &self.regions[region]).find(|holding| holding.polygon.encloses(at));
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
