//! The names of the things that the disk controller makes, and what each is made from.

use crate::animate::inbetween::Method;
use crate::cel::drawing::PaintExtent;
use crate::cel::motion::{Ease, Moment};
use crate::scene::{Plane, Scene};

/// How finely curves are flattened: finely enough for 2 to this power pixels a unit.
pub type DetailLevel = i32;

/// The paint that is to go with some lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PaintRequest {
    pub extent: PaintExtent,
    /// Which of the plane's sowings colours them.
    pub seed_key: Option<usize>,
}

/// Something to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetKey {
    /// One of the scene's pieces of art, with its curves.
    Drawing(usize),
    /// The same, as a plane's cel.
    Cel { plane: usize, art: usize, level: DetailLevel, paint_request: Option<PaintRequest> },
    /// Which lines of a plane's key go to which of its next.
    /// See [`Drawing::whole`](crate::cel::drawing::Drawing::whole) for `is_painted`.
    Plan { plane: usize, key: usize, is_painted: bool },
    /// The way from a plane's key to its next.
    Tween { plane: usize, key: usize, level: DetailLevel, paint_request: Option<PaintRequest> },
    /// The same, at the pace that carries it smoothly through its keys.
    Flow { plane: usize, key: usize, level: DetailLevel, paint_request: Option<PaintRequest> },
    /// The regions that a sowing colours, on its own key or handed on to the next.
    Opaquing { plane: usize, seed_key: usize, is_handed_on: bool, is_painted: bool },
    /// One picture of a piece of art, made smaller as [`Painting::shrink`](crate::cel::painting::Painting::shrink) says.
    Painting { art: usize, picture: usize, shrink: u32 },
    /// Its likeness in lines, as a plane's cel.
    Likeness { plane: usize, art: usize, picture: usize },
    /// A piece of art that is a model.
    Model(usize),
    /// The same, with all that it takes up in a plane's clip.
    Extents { plane: usize, art: usize },
    /// How the bones that bend a plane pull on its drawings.
    Weights(usize),
}

impl AssetKey {
    /// The same thing at another level.
    pub fn at_level(mut self, new: DetailLevel) -> Self {
        if let Self::Cel { level, .. } | Self::Tween { level, .. } | Self::Flow { level, .. } = &mut self {
            *level = new;
        }
        self
    }

    /// The same thing without its neighbours' say. It starts and ends at rest.
    pub fn alone(self) -> Self {
        match self {
            Self::Flow { plane, key, level, paint_request } => Self::Tween { plane, key, level, paint_request },
            _ => self,
        }
    }

    /// What shows the interval after a plane's key.
    pub fn interval(
        scene: &Scene,
        plane: usize,
        key: usize,
        level: DetailLevel,
        paint_request: Option<PaintRequest>,
    ) -> Self {
        let own = &scene.planes[plane];
        match own.timing.ease(key) {
            _ if !moves(scene, own, key) => Self::Cel { plane, art: own.keys[key], level, paint_request },
            Ease::Smooth if neighbours(scene, own, key) != [None; 2] => Self::Flow { plane, key, level, paint_request },
            _ => Self::Tween { plane, key, level, paint_request },
        }
    }

    /// What making it is called, and the art or the plane that it is for.
    pub fn work(self) -> (&'static str, usize) {
        match self {
            Self::Drawing(art) | Self::Painting { art, .. } | Self::Model(art) => ("read", art),
            Self::Likeness { art, .. } => ("trace", art),
            Self::Extents { plane, .. } => ("frame", plane),
            Self::Weights(plane) => ("weigh", plane),
            Self::Opaquing { plane, .. } => ("opaque", plane),
            Self::Plan { plane, .. } => ("match", plane),
            Self::Cel { plane, .. } | Self::Tween { plane, .. } | Self::Flow { plane, .. } => ("prepare", plane),
        }
    }

    /// The plane whose settings go into it.
    pub fn plane(self) -> Option<usize> {
        match self {
            Self::Drawing(_) | Self::Painting { .. } | Self::Model(_) => None,
            Self::Likeness { plane, .. } => Some(plane),
            _ => Some(self.work().1),
        }
    }

    /// For an opaquing, the one that it inherits from.
    pub fn inherits_from(self, scene: &Scene) -> Option<Self> {
        let Self::Opaquing { plane, seed_key, is_handed_on, is_painted } = self else { return None };
        if is_handed_on {
            return Some(Self::Opaquing { plane, seed_key, is_handed_on: false, is_painted });
        }
        let (own, before) = (&scene.planes[plane], seed_key.checked_sub(1)?);
        let [from, to] = [before, seed_key].map(|seed_key| own.seeding.seed_keys[seed_key].key);
        let is_handed_on = from != to && differs(scene, own, from);
        (is_handed_on || own.keys[from] == own.keys[to]).then_some(Self::Opaquing {
            plane,
            seed_key: before,
            is_handed_on,
            is_painted,
        })
    }

    /// Whether it is for the colour look.
    pub(super) fn is_painted(self) -> bool {
        match self {
            Self::Plan { is_painted, .. } | Self::Opaquing { is_painted, .. } => is_painted,
            Self::Cel { paint_request, .. } | Self::Tween { paint_request, .. } | Self::Flow { paint_request, .. } => {
                paint_request.is_some_and(|paint_request| paint_request.extent == PaintExtent::Whole)
            }
            _ => false,
        }
    }

    /// What must be made first.
    pub fn needs(self, scene: &Scene) -> Vec<Self> {
        let is_painted = self.is_painted();
        let drawings =
            |plane: usize, key: usize| scene.planes[plane].keys[key..=key + 1].iter().map(|&art| Self::Drawing(art));
        let pair = |plane: usize, key: usize| {
            drawings(plane, key).chain((scene.planes[plane].method == Method::Auto).then_some(Self::Plan {
                plane,
                key,
                is_painted,
            }))
        };
        let opaquing = |plane: usize, paint_request: Option<PaintRequest>, is_handed_on: bool| {
            Some(Self::Opaquing { plane, seed_key: paint_request?.seed_key?, is_handed_on, is_painted })
        };
        match self {
            Self::Drawing(_) | Self::Painting { .. } | Self::Likeness { .. } | Self::Model(_) => Vec::new(),
            Self::Extents { art, .. } => vec![Self::Model(art)],
            Self::Weights(plane) => vec![Self::Drawing(scene.planes[plane].keys[0])],
            Self::Cel { plane, art, paint_request, .. } => {
                [Self::Drawing(art)].into_iter().chain(opaquing(plane, paint_request, false)).collect()
            }
            Self::Plan { plane, key, .. } => drawings(plane, key).collect(),
            Self::Tween { plane, key, paint_request, .. } => {
                let own = &scene.planes[plane];
                let seed_key = own.seeding.at(&own.timing, Moment::At(key + 1), own.timing.frame(key + 1));
                let next = opaquing(
                    plane,
                    paint_request.map(|paint_request| PaintRequest { seed_key, ..paint_request }),
                    false,
                );
                pair(plane, key)
                    .chain([false, true].into_iter().filter_map(|on| opaquing(plane, paint_request, on)))
                    .chain(next)
                    .collect()
            }
            Self::Flow { plane, key, level, paint_request } => {
                let own = &scene.planes[plane];
                // They are asked for as they will be shown, so that each is made once.
                let neighbour = |key: usize| {
                    let seed_key = own.seeding.at(&own.timing, Moment::At(key), own.timing.frame(key));
                    Self::Tween {
                        plane,
                        key,
                        level,
                        paint_request: paint_request.map(|paint_request| PaintRequest { seed_key, ..paint_request }),
                    }
                };
                let keys = neighbours(scene, own, key).into_iter().flatten();
                [self.alone()].into_iter().chain(keys.map(neighbour)).collect()
            }
            Self::Opaquing { plane, seed_key, is_handed_on, .. } => {
                let (own, key) = (&scene.planes[plane], scene.planes[plane].seeding.seed_keys[seed_key].key);
                let art: Vec<_> =
                    if is_handed_on { pair(plane, key).collect() } else { vec![Self::Drawing(own.keys[key])] };
                art.into_iter().chain(self.inherits_from(scene)).collect()
            }
        }
    }
}

/// Whether a key and the next are two drawings, or one that hints move.
fn differs(scene: &Scene, plane: &Plane, key: usize) -> bool {
    let are_drawings = plane.keys[key..=key + 1].iter().all(|&art| scene.art[art].is_drawing());
    are_drawings && (plane.keys[key] != plane.keys[key + 1] || plane.hints.contains_key(&key))
}

/// Whether the drawing changes on the way from a key to the next.
fn moves(scene: &Scene, plane: &Plane, key: usize) -> bool {
    plane.timing.ease(key) != Ease::Hold && differs(scene, plane, key)
}

/// Whether a key has a next one, and the way to it is found by matching the two.
pub(super) fn is_matched(scene: &Scene, plane: &Plane, key: usize) -> bool {
    plane.method == Method::Auto && key + 1 < plane.keys.len() && moves(scene, plane, key)
}

/// The moving intervals that lead into and out of the one after `key`. A loop whose last drawing
/// is not its first is cut at the seam.
pub(super) fn neighbours(scene: &Scene, plane: &Plane, key: usize) -> [Option<usize>; 2] {
    [0, 1].map(|end| {
        let around = plane.timing.intervals_around(key + end)?;
        (plane.keys[around[0] + 1] == plane.keys[around[1]] && moves(scene, plane, around[end])).then_some(around[end])
    })
}
