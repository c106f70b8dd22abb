//! Starting the two tasks, and the display's end of their channels.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};

use super::controller::DiskController;
use super::shelf::SharedShelf;
use super::task::{Host, HostMessage};
use super::{CacheBudget, Disk, Filter, WorkLog};
use crate::cel::drawing::Cel;
use crate::cel::error::{Error, Result};
use crate::scene::{DisplayList, Look, Overrides, PlacedCel, Scene, Stand, Viewport};

/// A thread for each of the two devices.
pub struct Runtime {
    handle: Handle,
    threads: Option<tokio::runtime::Runtime>,
}

impl Runtime {
    pub fn start() -> Result<Self> {
        let threads =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).thread_name("device").enable_all().build();
        let threads = threads.map_err(|error| Error::Device(format!("cannot start threads: {error}")))?;
        Ok(Self { handle: threads.handle().clone(), threads: Some(threads) })
    }

    pub fn handle(&self) -> &Handle {
        &self.handle
    }
}

impl Drop for Runtime {
    /// Nobody waits for keys that were being made ready and will now never be shown.
    fn drop(&mut self) {
        self.threads.take().into_iter().for_each(tokio::runtime::Runtime::shutdown_background);
    }
}

/// How the devices work.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub cache: CacheBudget,
    /// Whether drawings are made ready for filtering as they load. If not, the first filtered frame waits for that.
    pub is_ranked: bool,
    /// Added to the host's work on each frame, to simulate a slow one.
    pub host_delay: Duration,
    pub log: WorkLog,
    /// Shared with the devices of earlier and later versions of the scene.
    pub morgue: Option<super::Morgue>,
}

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
    pub hands: Overrides,
    pub look: Look,
    /// How long it is shown for, in the scene's frames.
    pub span_frames: f64,
    /// How long the shutter is open after it, in the scene's frames.
    pub shutter_frames: f64,
    pub filter: Filter,
    pub patience: WaitPolicy,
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

type Cels = Vec<(usize, Arc<Cel>)>;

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
    pub fn place(&self, hands: &Overrides, viewport: &Viewport) -> Vec<PlacedCel> {
        self.placed(&self.cels, self.request.frame, hands, viewport)
    }

    fn placed(&self, cels: &Cels, frame: f64, hands: &Overrides, viewport: &Viewport) -> Vec<PlacedCel> {
        cels.iter().map(|(plane, cel)| self.stand.place(*plane, cel.clone(), frame, hands, viewport)).collect()
    }

    /// Each of its instants, as the colour camera sees it.
    pub fn tableaux(&self, hands: &Overrides, viewport: &Viewport) -> Vec<DisplayList> {
        let instants =
            [(self.request.frame, &self.cels)].into_iter().chain(self.later.iter().map(|(at, cels)| (*at, cels)));
        instants
            .map(|(at, cels)| self.stand.scene.tableau(self.placed(cels, at, hands, viewport), at, hands, viewport))
            .collect()
    }

    pub fn point_count(&self) -> usize {
        self.cels.iter().map(|(_, cel)| cel.points.len()).sum()
    }
}

/// A running disk controller and host for one scene. They stop when this is dropped.
pub struct Playback {
    pub scene: Arc<Scene>,
    requests: mpsc::Sender<(u64, Request)>,
    parcels: mpsc::Receiver<(u64, HostMessage)>,
    generation: watch::Sender<u64>,
    cels: Cels,
}

impl Playback {
    /// The frames that can be asked for and not yet taken.
    pub const FRAMES_AHEAD: usize = 2;

    /// `wake` is called from the host's thread whenever a frame is ready.
    pub fn start(
        runtime: &Handle,
        scene: Arc<Scene>,
        disk: impl Disk,
        setup: Setup,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        // Both channels have room for a stale generation as well as the current one.
        let (requests, host_requests) = mpsc::channel(2 * Self::FRAMES_AHEAD);
        let (host_parcels, parcels) = mpsc::channel(2 * Self::FRAMES_AHEAD * (scene.planes.len() + 1));
        let (generation, host_generation) = watch::channel(0);
        let (orders, controller_orders) = watch::channel(Vec::new());
        let (stocked, host_stocked) = watch::channel(());
        let (shelf, remarks) = (SharedShelf::default(), disk.clone());
        let warn = move |warning| remarks.warn(warning);
        let host = Host::new(scene.clone(), shelf.clone(), setup.clone(), orders, host_stocked, host_parcels, warn);
        runtime.spawn(DiskController { scene: scene.clone(), disk, shelf, setup, stocked }.run(controller_orders));
        runtime.spawn(host.run(host_requests, host_generation, wake));
        Self { scene, requests, parcels, generation, cels: Vec::new() }
    }

    /// Asks for a frame, after those already asked for. False if the host has no room just now.
    pub fn request(&self, request: Request) -> bool {
        self.requests.try_send((*self.generation.borrow(), request)).is_ok()
    }

    /// Drops every frame asked for so far, finished or not.
    pub fn cancel(&mut self) {
        self.generation.send_modify(|generation| *generation += 1);
        self.cels.clear();
    }

    fn unpack(&mut self, (generation, parcel): (u64, HostMessage)) -> Option<Result<Frame>> {
        match parcel {
            _ if generation != *self.generation.borrow() => None,
            HostMessage::Cel(plane, cel) => {
                self.cels.push((plane, cel));
                None
            }
            HostMessage::End(ending) => {
                let cels = std::mem::take(&mut self.cels);
                Some((*ending).map(|frame| Frame { cels, ..frame }))
            }
        }
    }

    /// The next frame asked for, if it is finished.
    pub fn try_frame(&mut self) -> Option<Result<Frame>> {
        loop {
            let parcel = self.parcels.try_recv().ok()?;
            if let Some(frame) = self.unpack(parcel) {
                return Some(frame);
            }
        }
    }

    /// The next frame asked for.
    pub async fn frame(&mut self) -> Result<Frame> {
        while let Some(parcel) = self.parcels.recv().await {
            if let Some(frame) = self.unpack(parcel) {
                return frame;
            }
        }
        Err(Error::Device("the host has stopped".into()))
    }
}
