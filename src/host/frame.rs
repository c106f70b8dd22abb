//! What the display asks the host for, and what it gets back.

use std::sync::Arc;

use std::time::Duration;

use super::display_list::colour_list;
use super::{Filter, Overrides, Stand};
use crate::cel::display_list::{DisplayList, Look, PlacedCel};
use crate::cel::drawing::Cel;
use crate::cel::error::Error;
use crate::cel::view::Viewport;

/// A frame that the display asks for.
#[derive(Clone, Debug)]
pub struct Request {
    /// The asker's own number for it.
    pub tick: u64,
    /// In the scene's frames.
    pub frame: f64,
    /// Sets how finely curves are flattened, with the observer.
    pub viewport: Viewport,
    /// What is not on the scene's keys.
    pub overrides: Overrides,
    pub look: Look,
    /// How long it is shown for, in the scene's frames.
    pub span_frames: f64,
    /// How long the shutter is open after it, in the scene's frames.
    pub shutter_frames: f64,
    pub filter: Filter,
    pub wait_policy: WaitPolicy,
}

/// What to do about a plane that is not ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitPolicy {
    /// Make do, at worst with its nearest loaded key.
    None,
    /// Wait for the pair of keys that the frame is between, but for no later pair.
    OwnPair,
    /// Wait for the true frame.
    Full,
}

pub type Cels = Vec<(usize, Arc<Cel>)>;

/// The cels of one instant, still in their planes' own spaces.
#[derive(Clone, Debug)]
pub struct Frame {
    pub request: Request,
    pub stand: Arc<Stand>,
    /// Each with its plane's index.
    pub cels: Cels,
    /// The other instants that the shutter is open for, each with its frame.
    pub later: Vec<(f64, Cels)>,
    /// Planes that were not ready, and show their nearest loaded key.
    pub held: usize,
    /// Whether asking again, and waiting, would give a better frame.
    pub rough: bool,
    /// Why a plane is held, if its art cannot be read.
    pub fault: Option<Error>,
    /// Its points before any filtering.
    pub whole_points: usize,
    /// The host's work on it, without its waits.
    pub host_time: Duration,
    /// How long the host waited for the disk controller.
    pub disk_wait: Duration,
}

impl Frame {
    /// The cels as the observer sees them.
    pub fn place(&self, overrides: &Overrides, viewport: &Viewport) -> Vec<PlacedCel> {
        self.placed(&self.cels, self.request.frame, overrides, viewport)
    }

    fn placed(&self, cels: &Cels, frame: f64, overrides: &Overrides, viewport: &Viewport) -> Vec<PlacedCel> {
        cels.iter().map(|(plane, cel)| self.stand.place(*plane, cel.clone(), frame, overrides, viewport)).collect()
    }

    /// Each of its instants, as the colour camera sees it.
    pub fn display_lists(&self, overrides: &Overrides, viewport: &Viewport) -> Vec<DisplayList> {
        let instants =
            [(self.request.frame, &self.cels)].into_iter().chain(self.later.iter().map(|(at, cels)| (*at, cels)));
        instants
            .map(|(at, cels)| {
                colour_list(&self.stand.scene, self.placed(cels, at, overrides, viewport), at, overrides, viewport)
            })
            .collect()
    }

    pub fn point_count(&self) -> usize {
        self.cels.iter().map(|(_, cel)| cel.points.len()).sum()
    }
}
