//! The things that the disk controller makes, and what each is made from.

use std::sync::Arc;

use kurbo::Shape;

use super::Disk;
use super::disk::off_runtime;
use crate::drawing::{Cel, Drawing};
use crate::error::{Error, Result};
use crate::inbetween::{self, Tween};
use crate::limits;
use crate::scene::Scene;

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
    /// The way from a plane's key to its next.
    Tween { plane: usize, key: usize, level: Level },
}

/// Something made.
#[derive(Clone, Debug)]
pub enum Stock {
    Drawing(Arc<Drawing>),
    Cel(Arc<Cel>),
    Tween(Arc<Tween>),
    Failed(Error),
}

impl Stock {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Drawing(drawing) => drawing.bytes(),
            Self::Cel(cel) => cel.bytes(),
            Self::Tween(tween) => tween.bytes(),
            Self::Failed(_) => 0,
        }
    }
}

impl Order {
    /// The same thing at another level.
    pub fn at_level(mut self, new: Level) -> Self {
        if let Self::Cel { level, .. } | Self::Tween { level, .. } = &mut self {
            *level = new;
        }
        self
    }

    /// What must be made first.
    pub fn needs(self, scene: &Scene) -> Vec<Self> {
        match self {
            Self::Drawing(_) => Vec::new(),
            Self::Cel { art, .. } => vec![Self::Drawing(art)],
            Self::Tween { plane, key, .. } => {
                scene.planes[plane].keys[key..=key + 1].iter().map(|&art| Self::Drawing(art)).collect()
            }
        }
    }

    /// Makes it from the stock for its [`Self::needs`]. A failure is stock too, so it is not tried again.
    pub async fn fill(self, scene: Arc<Scene>, disk: impl Disk, needs: Vec<Stock>) -> Stock {
        let made = match self {
            Self::Drawing(art) => disk.read(&scene.art[art]).await.map(Stock::Drawing),
            _ => off_runtime(move || self.prepare(&scene, &needs)).await.flatten(),
        };
        made.unwrap_or_else(Stock::Failed)
    }

    fn prepare(self, scene: &Scene, needs: &[Stock]) -> Result<Stock> {
        if let Some(failed) = needs.iter().find(|stock| matches!(stock, Stock::Failed(_))) {
            return Ok(failed.clone());
        }
        match (self, needs) {
            (Self::Cel { plane, level, .. }, [Stock::Drawing(drawing)]) => {
                let origin = drawing.point_on_page(scene.planes[plane].anchor);
                Ok(Stock::Cel(Arc::new(drawing.cel(origin, tolerance(level, &[drawing])))))
            }
            (Self::Tween { plane, level, .. }, [Stock::Drawing(from), Stock::Drawing(to)]) => {
                let keys = [&**from, &**to];
                let origins = keys.map(|key| key.point_on_page(scene.planes[plane].anchor));
                Ok(Stock::Tween(Arc::new(inbetween::linear(keys, origins, tolerance(level, &keys)))))
            }
            _ => Err(Error::Device(format!("the disk controller has no way to make {self:?}"))),
        }
    }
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
