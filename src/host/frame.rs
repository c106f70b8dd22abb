//! What the display asks the host for, and what it gets back.

use std::sync::Arc;

use std::time::{Duration, Instant};

use glam::DVec2;

use super::display_list::colour_list;
use super::{Filter, Overrides, Stand};
use crate::animate::effects::{EffectNow, apply_effects};
use crate::cel::display_list::{DisplayList, Look, PlacedCel};
use crate::cel::drawing::{Cel, TOLERANCE_PX};
use crate::cel::error::Error;
use crate::cel::view::Viewport;
use crate::scene::Effect;

/// A frame that the display asks for.
#[derive(Clone, Debug)]
pub struct Request {
    /// The caller's own number for this frame. The host does not interpret it.
    pub tick: u64,
    /// The time to show, in the scene's frames.
    pub frame: f64,
    /// The viewport, which together with the observer decides how finely curves are flattened.
    pub viewport: Viewport,
    /// The observer and planes that are steered by hand, and so ignore their keys.
    pub overrides: Overrides,
    pub look: Look,
    /// How long the frame stays on the screen, in the scene's frames.
    pub span_frames: f64,
    /// How long the shutter stays open after `frame`, in the scene's frames.
    pub shutter_frames: f64,
    pub filter: Filter,
    pub wait_policy: WaitPolicy,
}

/// What to do about a plane that is not ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitPolicy {
    /// Do not wait. Use a stand-in, which at worst is the plane's nearest loaded key.
    None,
    /// Wait for the pair of keys that the frame is between, but for no later pair.
    OwnPair,
    /// Wait for everything that the exact frame needs.
    Full,
}

/// The cels of one instant, each with its plane's index.
pub type Cels = Vec<(usize, Arc<Cel>)>;

/// The host's answer to a [`Request`]. Its cels are still in their planes' own spaces.
#[derive(Clone, Debug)]
pub struct Frame {
    pub request: Request,
    pub stand: Arc<Stand>,
    pub cels: Cels,
    /// The later instants for which the shutter is open: the time of each in the scene's frames, and its cels.
    pub later: Vec<(f64, Cels)>,
    /// How many planes were not ready, and show their nearest loaded key or their last cel instead.
    pub held: usize,
    /// Whether asking again, and waiting, would give a better frame.
    pub rough: bool,
    /// Why a plane is held, if its art cannot be read.
    pub fault: Option<Error>,
    /// The number of points in the frame before any filtering.
    pub whole_points: usize,
    /// How long the host worked on the frame, not counting its waits.
    pub host_time: Duration,
    /// How long the host waited for the disk controller.
    pub disk_wait: Duration,
}

impl Frame {
    /// Places the cels as the observer sees them.
    pub fn place(&self, overrides: &Overrides, viewport: &Viewport) -> Vec<PlacedCel> {
        self.placed(&self.cels, self.request.frame, overrides, viewport)
    }

    fn placed(&self, cels: &Cels, frame: f64, overrides: &Overrides, viewport: &Viewport) -> Vec<PlacedCel> {
        let pose = overrides.pose(&self.stand.scene, frame);
        let place = |(plane, cel): &(usize, Arc<Cel>)| {
            let projection = self.stand.projection_from(&pose, *plane, frame, overrides, viewport);
            let cel = self.with_effects(*plane, cel, frame, overrides, || {
                projection.magnification(self.stand.page(*plane), viewport)
            });
            self.stand.place_with(projection, *plane, cel, frame, overrides)
        };
        cels.iter().map(place).collect()
    }

    /// A cel with its plane's effects. They are applied as it is placed, so that they answer a control at once.
    fn with_effects(
        &self,
        plane: usize,
        cel: &Arc<Cel>,
        frame: f64,
        overrides: &Overrides,
        px_each: impl FnOnce() -> f64,
    ) -> Arc<Cel> {
        let (scene, page) = (&self.stand.scene, self.stand.page(plane));
        if scene.planes[plane].effects.is_empty() {
            return cel.clone();
        }
        let now = |effect: &Effect| {
            let centre =
                effect.centre.map_or(DVec2::new(page.center().x, page.center().y), |at| at - self.stand.origin(plane));
            EffectNow {
                kind: effect.kind,
                numbers: effect.at(scene, frame, &overrides.played),
                centre: centre.as_vec2(),
            }
        };
        let (effects, half) =
            (Vec::from_iter(scene.planes[plane].effects.iter().map(now)), page.size().min_side() / 2.0);
        let (tolerance, started) = ((TOLERANCE_PX / px_each()).clamp(1e-6 * half, 1e-2 * half), Instant::now());
        let made = apply_effects(cel, &effects, half as f32, tolerance, scene.colour_settings.is_editable);
        self.stand.meters[plane].add(started.elapsed());
        made.into()
    }

    /// Makes a display list for the colour look from each of the frame's instants.
    pub fn display_lists(&self, overrides: &Overrides, viewport: &Viewport) -> Vec<DisplayList> {
        let instants =
            [(self.request.frame, &self.cels)].into_iter().chain(self.later.iter().map(|(at, cels)| (*at, cels)));
        instants
            .map(|(at, cels)| {
                colour_list(&self.stand.scene, self.placed(cels, at, overrides, viewport), at, overrides, viewport)
            })
            .collect()
    }

    /// Counts `time` as the host's work on one plane of this frame.
    pub(super) fn count_work(&mut self, plane: usize, time: Duration) {
        self.host_time += time;
        self.stand.meters[plane].add(time);
    }

    pub fn point_count(&self) -> usize {
        self.cels.iter().map(|(_, cel)| cel.points.len()).sum()
    }
}
