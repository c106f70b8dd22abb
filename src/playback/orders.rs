//! The things that the disk controller makes, and what each is made from.

use std::sync::Arc;

use glam::DVec2;
use kurbo::Shape;

use super::disk::off_runtime;
use super::{Disk, sowing};
use crate::drawing::{Cel, Drawing, Extent};
use crate::error::{Error, Result};
use crate::figure::Weights;
use crate::inbetween::{self, Flow, Method, Painted, Plan, Tween};
use crate::limits;
use crate::motion::{Ease, Moment};
use crate::opaquing::{Opaquing, Region, key_coat};
use crate::painting::Painting;
use crate::scene::{Art, Extents, Plane, Scene, Tracing};
use crate::solid::Maquette;

/// How finely curves are flattened: finely enough for 2 to this power pixels a unit.
pub type Level = i32;

/// The most that a flattened curve strays on screen.
const TOLERANCE_PX: f64 = 0.2;

/// The paint that is to go with some lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Coating {
    pub extent: Extent,
    /// Which of the plane's sowings colours them.
    pub sowing: Option<usize>,
}

/// Something to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// One of the scene's pieces of art, with its curves.
    Drawing(usize),
    /// The same, as a plane's cel.
    Cel { plane: usize, art: usize, level: Level, coating: Option<Coating> },
    /// Which lines of a plane's key go to which of its next.
    /// See [`Drawing::whole`] for `is_painted`.
    Plan { plane: usize, key: usize, is_painted: bool },
    /// The way from a plane's key to its next.
    Tween { plane: usize, key: usize, level: Level, coating: Option<Coating> },
    /// The same, at the pace that carries it smoothly through its keys.
    Flow { plane: usize, key: usize, level: Level, coating: Option<Coating> },
    /// The regions that a sowing colours, on its own key or handed on to the next.
    Opaquing { plane: usize, sowing: usize, is_handed_on: bool, is_painted: bool },
    /// One picture of a piece of art, made smaller as [`Painting::shrink`] says.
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

/// Something made.
#[derive(Clone, Debug)]
pub enum Stock {
    Drawing(Arc<Drawing>),
    Cel(Arc<Cel>),
    Plan(Arc<Plan>),
    Tween(Arc<Tween>),
    Flow(Arc<Flow>),
    Opaquing(Arc<Opaquing>),
    Painting(Arc<Painting>),
    Model(Arc<Maquette>),
    Extents(Arc<Maquette>, Arc<Extents>),
    Weights(Arc<Weights>),
    Failed(Error),
}

impl Stock {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Drawing(drawing) => drawing.bytes(),
            Self::Cel(cel) => cel.bytes(),
            Self::Tween(tween) => tween.bytes(),
            Self::Plan(plan) => plan.bytes(),
            Self::Flow(flow) => flow.bytes(),
            Self::Opaquing(opaquing) => opaquing.bytes(),
            Self::Painting(painting) => painting.bytes(),
            Self::Model(maquette) => maquette.bytes(),
            Self::Weights(weights) => weights.bytes(),
            Self::Extents(..) | Self::Failed(_) => 0,
        }
    }
}

impl Order {
    /// The same thing at another level.
    pub fn at_level(mut self, new: Level) -> Self {
        if let Self::Cel { level, .. } | Self::Tween { level, .. } | Self::Flow { level, .. } = &mut self {
            *level = new;
        }
        self
    }

    /// The same thing without its neighbours' say. It starts and ends at rest.
    pub fn alone(self) -> Self {
        match self {
            Self::Flow { plane, key, level, coating } => Self::Tween { plane, key, level, coating },
            _ => self,
        }
    }

    /// What shows the interval after a plane's key.
    pub fn interval(scene: &Scene, plane: usize, key: usize, level: Level, coating: Option<Coating>) -> Self {
        let own = &scene.planes[plane];
        match own.timing.ease(key) {
            _ if !moves(scene, own, key) => Self::Cel { plane, art: own.keys[key], level, coating },
            Ease::Smooth if neighbours(scene, own, key) != [None; 2] => Self::Flow { plane, key, level, coating },
            _ => Self::Tween { plane, key, level, coating },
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
    pub fn forebear(self, scene: &Scene) -> Option<Self> {
        let Self::Opaquing { plane, sowing, is_handed_on, is_painted } = self else { return None };
        if is_handed_on {
            return Some(Self::Opaquing { plane, sowing, is_handed_on: false, is_painted });
        }
        let (own, before) = (&scene.planes[plane], sowing.checked_sub(1)?);
        let [from, to] = [before, sowing].map(|sowing| own.seeding.sowings[sowing].key);
        let is_handed_on = from != to && differs(scene, own, from);
        (is_handed_on || own.keys[from] == own.keys[to]).then_some(Self::Opaquing {
            plane,
            sowing: before,
            is_handed_on,
            is_painted,
        })
    }

    /// Whether it is for the colour look.
    fn is_painted(self) -> bool {
        match self {
            Self::Plan { is_painted, .. } | Self::Opaquing { is_painted, .. } => is_painted,
            Self::Cel { coating, .. } | Self::Tween { coating, .. } | Self::Flow { coating, .. } => {
                coating.is_some_and(|coating| coating.extent == Extent::Whole)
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
        let opaquing = |plane: usize, coating: Option<Coating>, is_handed_on: bool| {
            Some(Self::Opaquing { plane, sowing: coating?.sowing?, is_handed_on, is_painted })
        };
        match self {
            Self::Drawing(_) | Self::Painting { .. } | Self::Likeness { .. } | Self::Model(_) => Vec::new(),
            Self::Extents { art, .. } => vec![Self::Model(art)],
            Self::Weights(plane) => vec![Self::Drawing(scene.planes[plane].keys[0])],
            Self::Cel { plane, art, coating, .. } => {
                [Self::Drawing(art)].into_iter().chain(opaquing(plane, coating, false)).collect()
            }
            Self::Plan { plane, key, .. } => drawings(plane, key).collect(),
            Self::Tween { plane, key, coating, .. } => {
                let own = &scene.planes[plane];
                let sowing = own.seeding.at(&own.timing, Moment::At(key + 1), own.timing.frame(key + 1));
                let next = opaquing(plane, coating.map(|coating| Coating { sowing, ..coating }), false);
                pair(plane, key)
                    .chain([false, true].into_iter().filter_map(|on| opaquing(plane, coating, on)))
                    .chain(next)
                    .collect()
            }
            Self::Flow { plane, key, level, coating } => {
                let own = &scene.planes[plane];
                // They are asked for as they will be shown, so that each is made once.
                let neighbour = |key: usize| {
                    let sowing = own.seeding.at(&own.timing, Moment::At(key), own.timing.frame(key));
                    Self::Tween { plane, key, level, coating: coating.map(|coating| Coating { sowing, ..coating }) }
                };
                let keys = neighbours(scene, own, key).into_iter().flatten();
                [self.alone()].into_iter().chain(keys.map(neighbour)).collect()
            }
            Self::Opaquing { plane, sowing, is_handed_on, .. } => {
                let (own, key) = (&scene.planes[plane], scene.planes[plane].seeding.sowings[sowing].key);
                let art: Vec<_> =
                    if is_handed_on { pair(plane, key).collect() } else { vec![Self::Drawing(own.keys[key])] };
                art.into_iter().chain(self.forebear(scene)).collect()
            }
        }
    }

    /// Makes it from the stock for its [`Self::needs`]. A failure is stock too, so it is not tried again.
    pub async fn fill(self, scene: Arc<Scene>, disk: impl Disk, needs: Vec<Stock>, is_ranked: bool) -> Stock {
        let (own_scene, prepare) = (scene.clone(), move |stock: &Stock| _ = is_ranked.then(|| stock.ranks()));
        let made = match self {
            Self::Drawing(art) => disk.read(&scene.art[art]).await.map(Stock::Drawing),
            Self::Model(art) => disk.build(&scene.art[art]).await.map(Stock::Model),
            Self::Likeness { plane, art, picture } => {
                let own = &scene.planes[plane];
                let traced = Art {
                    tracing: Some(Tracing::Likeness { picture, points: own.likeness_points }),
                    ..scene.art[art].clone()
                };
                let cel =
                    |drawing: Arc<Drawing>| Stock::Cel(drawing.cel(drawing.point_on_page(own.anchor), 1.0).into());
                disk.read(&traced).await.map(cel)
            }
            Self::Painting { art, picture, shrink } => {
                let hang = move |raster| {
                    let pictures = own_scene.art[art].pictures.as_ref();
                    let (indexing, is_tiled) =
                        pictures.map_or((None, false), |own| (own.indexing.as_ref(), own.is_tiled));
                    Stock::Painting(Painting::new(raster, shrink, indexing, is_tiled).into())
                };
                match disk.decode(&scene.art[art], picture).await {
                    Ok(raster) => off_runtime(move || hang(raster)).await,
                    Err(fault) => Err(fault),
                }
            }
            _ => off_runtime(move || self.prepare(&own_scene, &needs).inspect(prepare)).await.flatten(),
        };
        let stock = made.unwrap_or_else(Stock::Failed);
        sowing::escapes(&scene, self, &stock).into_iter().for_each(|warning| disk.warn(warning));
        stock
    }

    pub(super) fn prepare(self, scene: &Scene, needs: &[Stock]) -> Result<Stock> {
        let (mut drawings, mut plan, mut tweens, mut opaquings) = (Vec::new(), None, Vec::new(), Vec::new());
        for stock in needs {
            match stock {
                Stock::Failed(_) => return Ok(stock.clone()),
                Stock::Drawing(drawing) => drawings.push(drawing.whole(self.is_painted())),
                Stock::Plan(made) => plan = Some(&**made),
                Stock::Tween(tween) => tweens.push(tween),
                Stock::Opaquing(opaquing) => opaquings.push(&**opaquing),
                _ => {}
            }
        }
        let origin = |plane: usize, key: &Drawing| key.point_on_page(scene.planes[plane].anchor);
        let regions = |key: usize| opaquings.get(key).map_or(&[][..], |opaquing| &opaquing.regions);
        let extent = |coating: Option<Coating>| {
            Some(coating.filter(|&coating| !opaquings.is_empty() || !is_bare(coating, &drawings))?.extent)
        };
        Ok(match (self, &drawings[..], &tweens[..]) {
            (Self::Cel { plane, level, coating, .. }, &[drawing], _) => {
                let (origin, tolerance) = (origin(plane, drawing), tolerance(level, &drawings));
                let shown = if let [Stock::Drawing(shown), ..] = needs { shown } else { drawing };
                let mut cel = shown.cel(origin, tolerance);
                cel.coat =
                    extent(coating).map(|extent| key_coat(drawing, regions(0), extent, origin, tolerance).into());
                Stock::Cel(cel.into())
            }
            (Self::Plan { plane, key, .. }, &[from, to], _) => {
                let hints = scene.planes[plane].hints.get(&key).map_or(&[][..], Vec::as_slice);
                let plan = Plan::new([from, to], [from, to].map(|key| origin(plane, key)), hints);
                Stock::Plan(plan.map_err(|stray| scene.refuse_hint(stray))?.into())
            }
            (Self::Tween { plane, level, coating, .. }, &[from, to], _) => {
                let (keys, tolerance) = ([from, to], tolerance(level, &drawings));
                let origins = keys.map(|key| origin(plane, key));
                let tween = plan
                    .map_or_else(|| inbetween::linear(keys, origins, tolerance), |plan| plan.tween(keys, tolerance));
                // The opaquings are any of this key's and what it hands on, and last the next key's.
                let [own, handed_on, next] = if opaquings.len() > 1 { [0, 1, 2] } else { [1, 1, 0] }.map(regions);
                let is_fresh = |region: &&Region| handed_on.iter().all(|old| old.seed.number != region.seed.number);
                let fresh: Vec<_> = next.iter().filter(is_fresh).cloned().collect();
                let painted = [(0, own, &[][..]), (1, handed_on, &fresh)].map(|(key, regions, fresh)| Painted {
                    drawing: keys[key],
                    origin: origins[key],
                    regions,
                    fresh,
                });
                let tween = tween.cropped(keys, origins);
                Stock::Tween(Arc::new(match extent(coating) {
                    Some(extent) => tween.painted(painted, extent, tolerance),
                    None => tween,
                }))
            }
            (Self::Flow { plane, key, .. }, _, [own, others @ ..]) => {
                let (plane, mut others) = (&scene.planes[plane], others.iter().map(|tween| &***tween));
                let neighbours = neighbours(scene, plane, key).map(|neighbour| neighbour.and_then(|_| others.next()));
                Stock::Flow(Flow::new(Arc::clone(own), neighbours, &plane.timing, key).into())
            }
            (Self::Opaquing { plane, sowing, is_handed_on: false, .. }, &[drawing], _) => {
                Stock::Opaquing(sowing::sow(scene, plane, sowing, drawing, opaquings.first().copied()).into())
            }
            (Self::Opaquing { plane, .. }, &[from, to], _) if let [own] = opaquings[..] => {
                Stock::Opaquing(sowing::inherit(scene, plane, own, [from, to], plan).into())
            }
            (Self::Extents { plane, art }, ..) if let [Stock::Model(maquette)] = needs => {
                Stock::Extents(maquette.clone(), scene.extents(plane, art, &maquette.model)?.into())
            }
            (Self::Weights(plane), &[drawing], _) => {
                let origin = origin(plane, drawing);
                let in_cel = |ends: [DVec2; 2]| ends.map(|end| (end - DVec2::new(origin.x, origin.y)).as_vec2());
                let bones: Vec<_> = Plane::bones_on_page(&scene.planes, plane).into_iter().map(in_cel).collect();
                Stock::Weights(Weights::new(&drawing.cel(origin, 1e-3 * drawing.page.size().max_side()), &bones).into())
            }
            _ => return Err(Error::Device(format!("the disk controller has no way to make {self:?}"))),
        })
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

/// Whether the scope need not ask `drawings` for their paint, since they have none that hides.
fn is_bare(coating: Coating, drawings: &[&Drawing]) -> bool {
    let is_filled = |drawing: &&Drawing| match &drawing.shapes {
        Some(shapes) => shapes.iter().any(|shape| matches!(shape.tool, crate::drawing::Tool::Fill { .. })),
        None => drawing.strokes.iter().any(|stroke| stroke.style.fill.is_some()),
    };
    coating.extent == Extent::Fills && !drawings.iter().any(is_filled)
}

/// The moving intervals that lead into and out of the one after `key`. A loop whose last drawing
/// is not its first is cut at the seam.
fn neighbours(scene: &Scene, plane: &Plane, key: usize) -> [Option<usize>; 2] {
    [0, 1].map(|end| {
        let around = plane.timing.intervals_around(key + end)?;
        (plane.keys[around[0] + 1] == plane.keys[around[1]] && moves(scene, plane, around[end])).then_some(around[end])
    })
}

/// The tolerance for `level` in the art's units, loosened if it would pass the limit on points.
fn tolerance(level: Level, drawings: &[&Drawing]) -> f64 {
    let wanted = TOLERANCE_PX / 2.0_f64.powi(level);
    // A curve of a given size takes about √(size / tolerance) points at most.
    let segments = drawings.iter().flat_map(|drawing| &drawing.strokes).flat_map(|stroke| stroke.curve.segments());
    let curves = segments.filter(|segment| !matches!(segment, kurbo::PathSeg::Line(_)));
    let roots: f64 = curves.map(|curve| curve.bounding_box().size().max_side().sqrt()).sum();
    wanted.max((roots / limits::DRAWING_POINTS as f64).powi(2))
}
