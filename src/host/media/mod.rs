//! Making a cel of each medium: `drawing.rs` with `bodies.rs`, `paintings.rs`, `model.rs`, and `signal.rs` with `beam.rs`. Each works on
//! a [`PlaneJob`], and keeps what it can use again in a [`PlaneState`].
//!
//! To add a medium, give [`Medium`] a case for it and write its file here. The compiler then points at the two matches
//! below, which say what the disk controller must make for it, and how that becomes a cel.

use std::sync::Arc;

use std::time::Instant;

mod beam;
mod bodies;
mod drawing;
mod job;
mod model;
mod paintings;
mod signal;
mod state;

pub use beam::{SignalRenderer, SignalRequest};
pub use bodies::{Simulations, walls_ahead};
pub use job::PlaneJob;
pub use state::{PlaneState, run_sized};

use super::cue::Cue;
use super::pictures::ShownPicture;
use crate::cel::drawing::Cel;
use crate::cel::error::Result;
use crate::disk::{Asset, AssetKey};
use crate::scene::{Medium, Scene};

/// What a medium gives the host for one instant.
pub enum Output {
    /// None of the plane's keys has been loaded yet.
    Nothing,
    /// A cel, or a tween that is yet to be blended. The point budget may thin either.
    Lines(Asset),
    /// A cel whose points carry its light, so that it must not be thinned.
    Unfiltered(Arc<Cel>),
}

/// The asset that a cue's plane is drawn from. Paintings are not listed here, since they share a budget of their own.
pub fn needs(scene: &Scene, cue: &Cue) -> Option<AssetKey> {
    match scene.art[cue.art(scene)].medium {
        Medium::Drawing => Some(drawing::asset_key(scene, &bodies::released_cue(scene, cue).unwrap_or(*cue))),
        Medium::Model(_) => Some(AssetKey::Extents { plane: cue.plane, art: cue.art(scene) }),
        Medium::Pictures(_) | Medium::Fountain(..) | Medium::Signal(_) => None,
    }
}

/// Makes one plane's output for an instant. `pictures` are those that the frame's picture budget allows.
pub async fn produce(
    job: &mut PlaneJob<'_>,
    pictures: &[ShownPicture],
    simulations: &mut Simulations,
) -> Result<Output> {
    let lines = |cel| Output::Lines(Asset::Cel(cel));
    let started = Instant::now();
    let output = match &job.scene.art[job.cue.art(job.scene)].medium {
        // These three wait for the disk controller here, so they log whatever is the host's work themselves.
        Medium::Drawing if let Some(released) = bodies::released_cue(job.scene, job.cue) => {
            return bodies::cel(job, simulations, &released).await.map(lines);
        }
        Medium::Drawing => return Ok(drawing::fetch(job).await?.map_or(Output::Nothing, Output::Lines)),
        Medium::Pictures(_) => return paintings::cel(job, pictures).await.map(lines),
        Medium::Model(page) => lines(model::model_cel(job, *page).await?),
        Medium::Fountain(page, fountain) => lines(model::fountain_cel(job, *page, *fountain).await?),
        Medium::Signal(signal) => Output::Unfiltered(signal::cel(job, signal).await?),
    };
    job.log_work("project", started);
    Ok(output)
}
