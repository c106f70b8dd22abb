//! Starting the disk controller's task and the host's, and the display's end of the host's channels.

use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};

use super::frame::Cels;
use super::task::{Host, HostMessage};
use super::{Frame, Request};
use crate::cel::error::{Error, Result};
use crate::disk::{AssetFeed, Disk, Setup};
use crate::scene::Scene;

/// A tokio runtime with two worker threads, enough to run the disk controller and the host side by side.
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
    /// Shuts down without waiting for assets that are still being prepared, since they will never be shown.
    fn drop(&mut self) {
        self.threads.take().into_iter().for_each(tokio::runtime::Runtime::shutdown_background);
    }
}

/// A running disk controller and host for one scene. They stop when this is dropped.
pub struct Playback {
    pub scene: Arc<Scene>,
    requests: mpsc::Sender<(u64, Request)>,
    messages: mpsc::Receiver<(u64, HostMessage)>,
    generation: watch::Sender<u64>,
    cels: Cels,
}

impl Playback {
    /// The most frames that may have been asked for and not yet taken.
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
        let (host_messages, messages) = mpsc::channel(2 * Self::FRAMES_AHEAD * (scene.planes.len() + 1));
        let (generation, host_generation) = watch::channel(0);
        let host = Host::new(AssetFeed::start(runtime, scene.clone(), disk, setup.clone()), setup, host_messages);
        runtime.spawn(host.run(host_requests, host_generation, wake));
        Self { scene, requests, messages, generation, cels: Vec::new() }
    }

    /// Asks for a frame, after those already asked for. Returns false if the host's queue is full.
    pub fn request(&self, request: Request) -> bool {
        self.requests.try_send((*self.generation.borrow(), request)).is_ok()
    }

    /// Drops every frame asked for so far, finished or not.
    pub fn cancel(&mut self) {
        self.generation.send_modify(|generation| *generation += 1);
        self.cels.clear();
    }

    fn unpack(&mut self, (generation, message): (u64, HostMessage)) -> Option<Result<Frame>> {
        match message {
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
            let message = self.messages.try_recv().ok()?;
            if let Some(frame) = self.unpack(message) {
                return Some(frame);
            }
        }
    }

    /// Waits for the next frame that was asked for.
    pub async fn frame(&mut self) -> Result<Frame> {
        while let Some(message) = self.messages.recv().await {
            if let Some(frame) = self.unpack(message) {
                return frame;
            }
        }
        Err(Error::Device("the host has stopped".into()))
    }
}
