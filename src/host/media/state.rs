//! What the host keeps for each plane from one frame to the next.

use glam::Vec2;

use std::sync::Arc;

use crate::animate::bodies::Artwork;
use crate::animate::figure::SkinnedCel;
use crate::animate::solid::ModelCamera;
use crate::cel::drawing::{Cel, ErrorStep};
use crate::cel::error::Result;
use crate::cel::motion::Moment;
use crate::disk::{Asset, AssetKey, off_runtime, stopped};
use crate::host::SignalRenderer;
use crate::host::cue::Cue;
use crate::scene::Scene;

/// A blend of up to this many points is over sooner than another thread could be woken for it.
const INLINE_POINTS: usize = 100_000;

/// Runs `work` here if `points` is small, and otherwise on a blocking thread.
pub async fn run_sized<T: Send + 'static>(points: usize, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    if points <= INLINE_POINTS { Ok(work()) } else { off_runtime(work).await }
}

/// Painting a point takes about as long as blending this many.
const PAINT_COST: usize = 50;

/// What a cel of paintings was made from: for each painting or likeness, its serial, its share and its tiles.
pub type PictureInputs = Vec<(u64, f32, Vec<Vec2>)>;

/// The work that a plane's medium keeps from its last cel, to use again for the next.
#[derive(Default)]
pub enum MediumState {
    #[default]
    None,
    /// The drawing that was last made ready to bend.
    Figure(Arc<SkinnedCel>),
    /// The drawing that was last bound to its body, and the asset that it came from.
    Body(AssetKey, Arc<Artwork>),
    Pictures(PictureInputs),
    /// The art's index, the time within it in seconds, and the camera with which a model was last drawn.
    Model((usize, f64, ModelCamera)),
    /// The art's index, and the renderer that holds part of its sound file in memory.
    Signal(usize, SignalRenderer),
}

/// What the host keeps for one plane between frames.
#[derive(Default)]
pub struct PlaneState {
    pub medium: MediumState,
    /// The last cel that the medium made. It is shown again while the next is not ready.
    pub last: Arc<Cel>,
    /// Cels to draw into again. Each comes free when the display drops it.
    pool: Vec<Arc<Cel>>,
    /// What was last filtered, at what step, and the result.
    filtered: Option<(Asset, ErrorStep, Asset)>,
    /// The serial of the cel that was last recoloured, its new colour, and the result.
    recoloured: Option<(u64, [u8; 3], Arc<Cel>)>,
}

impl PlaneState {
    /// A plane that is out of the picture need not keep its paintings in memory.
    pub fn release_paintings(&mut self) {
        if !self.last.paintings.is_empty() {
            (self.last, self.medium, self.recoloured) = Default::default();
        }
    }

    /// Thins `asset` to the points that are needed at `step`. The result is kept until the asset or the step changes.
    pub async fn filtered(&mut self, asset: Asset, step: Option<ErrorStep>) -> Result<Asset> {
        let (last, Some(step)) = (self.filtered.take(), step) else { return Ok(asset) };
        let thinned = match last {
            Some((source, at, thinned)) if source.is(&asset) && at == step => thinned,
            _ => {
                let whole = asset.clone();
                run_sized(asset.point_count(), move || whole.thinned(step)).await?
            }
        };
        self.filtered = Some((asset, step, thinned.clone()));
        Ok(thinned)
    }

    /// `cel` with all its lines in one colour. The result is kept until the cel or the colour changes.
    pub fn recoloured(&mut self, cel: &Cel, codes: [u8; 3]) -> Arc<Cel> {
        let known = self.recoloured.take().filter(|&(serial, own, _)| (serial, own) == (cel.serial(), codes));
        let make = || (cel.serial(), codes, cel.recoloured(glam::U8Vec3::from(codes).as_vec3() / 255.0).into());
        self.recoloured.insert(known.unwrap_or_else(make)).2.clone()
    }

    /// The cel that `asset` gives at the cue's moment.
    pub async fn inbetween(&mut self, scene: &Scene, cue: &Cue, asset: Asset) -> Result<Arc<Cel>> {
        let cost = asset.point_count() * if cue.extent.is_some() { PAINT_COST } else { 1 };
        match (asset, cue.moment) {
            (Asset::Cel(cel), _) => Ok(cel),
            (Asset::Tween(tween), Moment::After(key, t)) => {
                let progress = scene.planes[cue.plane].timing.ease(key).progress(t) as f32;
                self.draw(cost, move |cel| tween.blend(progress, cel)).await
            }
            (Asset::Flow(flow), Moment::After(_, t)) => self.draw(cost, move |cel| flow.blend(t, cel)).await,
            (Asset::Corrected(corrected), Moment::After(_, t)) => match corrected.key_at(t) {
                Some(cel) => Ok(cel),
                None => self.draw(cost, move |cel| corrected.blend(t, cel)).await,
            },
            _ => Err(stopped()),
        }
    }

    /// Runs `draw` on a free cel from the pool. `cost` estimates its work, as a number of points blended.
    pub async fn draw(&mut self, cost: usize, draw: impl FnOnce(&mut Cel) + Send + 'static) -> Result<Arc<Cel>> {
        let free = self.pool.iter().position(|cel| Arc::strong_count(cel) == 1);
        let mut cel = free.and_then(|index| Arc::into_inner(self.pool.swap_remove(index))).unwrap_or_default();
        let work = move || {
            draw(&mut cel);
            Arc::new(cel)
        };
        let cel = run_sized(cost, work).await?;
        self.pool.push(cel.clone());
        Ok(cel)
    }
}
