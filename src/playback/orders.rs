//! The things that the disk controller makes, and what each is made from.

use std::sync::Arc;

use kurbo::Shape;

use super::Disk;
use super::disk::off_runtime;
use crate::drawing::{Cel, Drawing};
use crate::error::{Error, Result};
use crate::inbetween::{self, Flow, Method, Plan, Tween};
use crate::limits;
use crate::motion::Ease;
use crate::scene::{Plane, Scene};

/// How finely curves are flattened: finely enough for 2 to this power pixels a unit.
pub type Level = i32;

/// The most that a flattened curve strays on screen.
const TOLERANCE_PX: f64 = 0.2;

/// Something to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// One of the scene's pieces of art, with its curves.
    Drawing(usize),
    /// The same, as a plane's cel.
    Cel { plane: usize, art: usize, level: Level },
    /// Which lines of a plane's key go to which of its next.
    Plan { plane: usize, key: usize },
    /// The way from a plane's key to its next.
    Tween { plane: usize, key: usize, level: Level },
    /// The same, at the pace that carries it smoothly through its keys.
    Flow { plane: usize, key: usize, level: Level },
}

/// Something made.
#[derive(Clone, Debug)]
pub enum Stock {
    Drawing(Arc<Drawing>),
    Cel(Arc<Cel>),
    Plan(Arc<Plan>),
    Tween(Arc<Tween>),
    Flow(Arc<Flow>),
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
            Self::Failed(_) => 0,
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
            Self::Flow { plane, key, level } => Self::Tween { plane, key, level },
            _ => self,
        }
    }

    /// What shows the interval after a plane's key.
    pub fn interval(scene: &Scene, plane: usize, key: usize, level: Level) -> Self {
        let own = &scene.planes[plane];
        match own.timing.ease(key) {
            _ if !moves(own, key) => Self::Cel { plane, art: own.keys[key], level },
            Ease::Smooth if neighbours(own, key) != [None; 2] => Self::Flow { plane, key, level },
            _ => Self::Tween { plane, key, level },
        }
    }

    /// What making it is called, and the art or the plane that it is for.
    pub fn work(self) -> (&'static str, usize) {
        match self {
            Self::Drawing(art) => ("read", art),
            Self::Plan { plane, .. } => ("match", plane),
            Self::Cel { plane, .. } | Self::Tween { plane, .. } | Self::Flow { plane, .. } => ("prepare", plane),
        }
    }

    /// What must be made first.
    pub fn needs(self, scene: &Scene) -> Vec<Self> {
        let drawings =
            |plane: usize, key: usize| scene.planes[plane].keys[key..=key + 1].iter().map(|&art| Self::Drawing(art));
        match self {
            Self::Drawing(_) => Vec::new(),
            Self::Cel { art, .. } => vec![Self::Drawing(art)],
            Self::Plan { plane, key } => drawings(plane, key).collect(),
            Self::Tween { plane, key, .. } => drawings(plane, key)
                .chain((scene.planes[plane].method == Method::Auto).then_some(Self::Plan { plane, key }))
                .collect(),
            Self::Flow { plane, key, level } => {
                let keys = [key].into_iter().chain(neighbours(&scene.planes[plane], key).into_iter().flatten());
                keys.map(|key| Self::Tween { plane, key, level }).collect()
            }
        }
    }

    /// Makes it from the stock for its [`Self::needs`]. A failure is stock too, so it is not tried again.
    pub async fn fill(self, scene: Arc<Scene>, disk: impl Disk, needs: Vec<Stock>, is_ranked: bool) -> Stock {
        let made = match self {
            Self::Drawing(art) => disk.read(&scene.art[art]).await.map(Stock::Drawing),
            _ => {
                off_runtime(move || self.prepare(&scene, &needs).inspect(|stock| _ = is_ranked.then(|| stock.ranks())))
                    .await
                    .flatten()
            }
        };
        made.unwrap_or_else(Stock::Failed)
    }

    fn prepare(self, scene: &Scene, needs: &[Stock]) -> Result<Stock> {
        if let Some(failed) = needs.iter().find(|stock| matches!(stock, Stock::Failed(_))) {
            return Ok(failed.clone());
        }
        let origins = |plane: usize, keys: [&Drawing; 2]| keys.map(|key| key.point_on_page(scene.planes[plane].anchor));
        match (self, needs) {
            (Self::Cel { plane, level, .. }, [Stock::Drawing(drawing)]) => {
                let origin = drawing.point_on_page(scene.planes[plane].anchor);
                Ok(Stock::Cel(Arc::new(drawing.cel(origin, tolerance(level, &[drawing])))))
            }
            (Self::Plan { plane, key }, [Stock::Drawing(from), Stock::Drawing(to)]) => {
                let hints = scene.planes[plane].hints.get(&key).map_or(&[][..], Vec::as_slice);
                let plan = Plan::new([from, to], origins(plane, [from, to]), hints)
                    .map_err(|stray| scene.refuse_hint(stray))?;
                Ok(Stock::Plan(Arc::new(plan)))
            }
            (Self::Tween { plane, level, .. }, [Stock::Drawing(from), Stock::Drawing(to), plan @ ..]) => {
                let keys = [&**from, &**to];
                Ok(Stock::Tween(Arc::new(match plan {
                    [Stock::Plan(plan)] => plan.tween(keys, tolerance(level, &keys)),
                    _ => inbetween::linear(keys, origins(plane, keys), tolerance(level, &keys)),
                })))
            }
            (Self::Flow { plane, key, .. }, [Stock::Tween(own), others @ ..]) => {
                let mut others = others
                    .iter()
                    .filter_map(|stock| if let Stock::Tween(tween) = stock { Some(&**tween) } else { None });
                let neighbours =
                    neighbours(&scene.planes[plane], key).map(|neighbour| neighbour.and_then(|_| others.next()));
                Ok(Stock::Flow(Arc::new(Flow::new(own.clone(), neighbours, &scene.planes[plane].timing, key))))
            }
            _ => Err(Error::Device(format!("the disk controller has no way to make {self:?}"))),
        }
    }
}

/// Whether the drawing changes on the way from a key to the next.
fn moves(plane: &Plane, key: usize) -> bool {
    plane.timing.ease(key) != Ease::Hold && (plane.keys[key] != plane.keys[key + 1] || plane.hints.contains_key(&key))
}

/// The moving intervals that lead into and out of the one after `key`. A loop whose last drawing
/// is not its first is cut at the seam.
fn neighbours(plane: &Plane, key: usize) -> [Option<usize>; 2] {
    [0, 1].map(|end| {
        let around = plane.timing.intervals_around(key + end)?;
        (plane.keys[around[0] + 1] == plane.keys[around[1]] && moves(plane, around[end])).then_some(around[end])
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
