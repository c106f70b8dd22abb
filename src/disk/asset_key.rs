//! The keys that name assets, and the other assets that each is made from.

use crate::animate::inbetween::Method;
use crate::cel::drawing::PaintExtent;
use crate::cel::motion::{Ease, Moment};
use crate::scene::{Plane, Scene};

/// How finely curves are flattened. Level n is fine enough for a view of 2^n pixels to each unit of the art.
pub type DetailLevel = i32;

/// A request for the vector paint that goes with the lines of a cel, a tween or a flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PaintRequest {
    pub extent: PaintExtent,
    /// The index of the plane's seed key that colours the regions, if any does.
    pub seed_key: Option<usize>,
}

/// The name of an asset within one scene. Planes, keys and art are given by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetKey {
    /// One of the scene's pieces of art, with its curves.
    Drawing(usize),
    /// A drawing that is flattened into a plane's cel.
    Cel { plane: usize, art: usize, level: DetailLevel, paint_request: Option<PaintRequest> },
    /// The match between the lines of a plane's key and those of its next key. See
    /// [`Drawing::whole`](crate::cel::drawing::Drawing::whole) for `is_painted`.
    Plan { plane: usize, key: usize, is_painted: bool },
    /// The prepared motion from a plane's key to its next key.
    Tween { plane: usize, key: usize, level: DetailLevel, paint_request: Option<PaintRequest> },
    /// A tween that is paced by the tweens before and after it, so that the motion passes smoothly through its keys.
    Flow { plane: usize, key: usize, level: DetailLevel, paint_request: Option<PaintRequest> },
    /// The motion from a plane's key to its next key, through the breakdowns between them.
    Corrected { plane: usize, key: usize, level: DetailLevel, paint_request: Option<PaintRequest> },
    /// The regions that a seed key colours: on its own drawing, or on the next key's drawing if `is_handed_on`.
    Opaquing { plane: usize, seed_key: usize, is_handed_on: bool, is_painted: bool },
    /// One picture of a piece of art, reduced as [`Painting::shrink`](crate::cel::painting::Painting::shrink) says.
    Painting { art: usize, picture: usize, shrink: u32 },
    /// The likeness that is traced from one picture of a piece of art, as a plane's cel.
    Likeness { plane: usize, art: usize, picture: usize },
    /// A piece of art that is a model.
    Model(usize),
    /// A model, with the space that it takes up over the whole of a plane's clip.
    Extents { plane: usize, art: usize },
    /// The skin weights of a plane, which say how strongly each bone pulls on each part of its drawings.
    Weights(usize),
    /// The bodies at the depth of a plane, after a whole number of seconds. The host makes these, and only keeps them here.
    Checkpoint { plane: usize, second: u64 },
}

impl AssetKey {
    /// The key of the same asset at another level of detail.
    pub fn at_level(mut self, new: DetailLevel) -> Self {
        if let Self::Cel { level, .. }
        | Self::Tween { level, .. }
        | Self::Flow { level, .. }
        | Self::Corrected { level, .. } = &mut self
        {
            *level = new;
        }
        self
    }

    /// For a flow, the key of its plain tween, which starts and ends at rest. Any other key is returned unchanged.
    pub fn alone(self) -> Self {
        match self {
            Self::Flow { plane, key, level, paint_request } => Self::Tween { plane, key, level, paint_request },
            _ => self,
        }
    }

    /// The asset that shows the interval after a plane's key.
    pub fn interval(
        scene: &Scene,
        plane: usize,
        key: usize,
        level: DetailLevel,
        paint_request: Option<PaintRequest>,
    ) -> Self {
        match scene.planes[plane].breakdowns_after(key) {
            [] => Self::plain_interval(scene, plane, key, level, paint_request),
            _ => Self::Corrected { plane, key, level, paint_request },
        }
    }

    /// The interval without its breakdowns: a cel if nothing moves, and otherwise a tween or a flow.
    fn plain_interval(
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

    /// The name that the work log gives to making this asset, and the index of the art or the plane that it is for.
    pub fn work(self) -> (&'static str, usize) {
        match self {
            Self::Drawing(art) | Self::Painting { art, .. } | Self::Model(art) => ("read", art),
            Self::Likeness { art, .. } => ("trace", art),
            Self::Extents { plane, .. } => ("frame", plane),
            Self::Weights(plane) => ("weigh", plane),
            Self::Checkpoint { plane, .. } => ("simulate", plane),
            Self::Opaquing { plane, .. } => ("opaque", plane),
            Self::Plan { plane, .. } => ("match", plane),
            Self::Cel { plane, .. } | Self::Tween { plane, .. } | Self::Flow { plane, .. } => ("prepare", plane),
            Self::Corrected { plane, .. } => ("correct", plane),
        }
    }

    /// The plane whose settings the asset depends on, if there is one.
    pub fn plane(self) -> Option<usize> {
        match self {
            Self::Drawing(_) | Self::Painting { .. } | Self::Model(_) => None,
            Self::Likeness { plane, .. } => Some(plane),
            _ => Some(self.work().1),
        }
    }

    /// For an opaquing, the earlier opaquing whose colours it inherits.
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

    /// Whether the asset is for the colour look.
    pub(super) fn is_painted(self) -> bool {
        match self {
            Self::Plan { is_painted, .. } | Self::Opaquing { is_painted, .. } => is_painted,
            Self::Cel { paint_request, .. }
            | Self::Tween { paint_request, .. }
            | Self::Flow { paint_request, .. }
            | Self::Corrected { paint_request, .. } => {
                paint_request.is_some_and(|paint_request| paint_request.extent != PaintExtent::Fills)
            }
            _ => false,
        }
    }

    /// The assets that must be made before this one, in the order in which `prepare` expects them.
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
            Self::Drawing(_)
            | Self::Painting { .. }
            | Self::Likeness { .. }
            | Self::Model(_)
            | Self::Checkpoint { .. } => Vec::new(),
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
            Self::Corrected { plane, key, level, paint_request } => {
                let mut needs = Self::Tween { plane, key, level, paint_request }.needs(scene);
                needs.extend(scene.planes[plane].breakdowns_after(key).iter().map(|own| Self::Drawing(own.art)));
                needs.push(Self::plain_interval(scene, plane, key, level, paint_request));
                needs
            }
            Self::Flow { plane, key, level, paint_request } => {
                let own = &scene.planes[plane];
                // The neighbours are asked for with the paint that they will be shown with, so that each is made once.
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

/// Whether a key and the next can be inbetweened: they are different drawings, or one drawing with hints that move it.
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

/// The intervals just before and just after the one that starts at `key`, each by its first key, if it moves. A loop
/// whose last drawing is not its first has no neighbour across its seam.
pub(super) fn neighbours(scene: &Scene, plane: &Plane, key: usize) -> [Option<usize>; 2] {
    [0, 1].map(|end| {
        let around = plane.timing.intervals_around(key + end)?;
        (plane.keys[around[0] + 1] == plane.keys[around[1]] && moves(scene, plane, around[end])).then_some(around[end])
    })
}
