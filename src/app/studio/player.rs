//! The player that makes the studio's picture. Each edit starts a new one, which finds in the asset cache everything
//! that the edit left unchanged.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use super::{UndoHistory, WindowWaker, layout};
use crate::app::window::{Pace, SoundTrack};
use crate::cel::display_list::Look;
use crate::cel::error::{Report, Result};
use crate::cel::limits;
use crate::cel::view::Viewport;
use crate::disk::{AssetCache, RealDisk, Setup, WorkLog};
use crate::host::{Clock, Frame, Overrides, Playback, Player, Tempo};
use crate::scene::Scene;

/// The frames that are being played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlayRange {
    /// Loops between a first and a last frame.
    Loop([f64; 2]),
    /// Plays on past the end of the film, for recording a take.
    Endless,
}

/// A player, and what it was last asked for.
struct ActivePlayer {
    player: Player,
    scene: Arc<Scene>,
    edition: u64,
    solo: Option<usize>,
    cued: (f64, Option<PlayRange>),
    /// Whether a frame is awaited. Nothing new is asked for until it comes, or a drag would never show a frame.
    is_busy: bool,
}

/// The studio's playhead, with the player that makes frames for it and the latest frame.
pub struct StudioPlayer {
    pub playhead: f64,
    pub run: Option<PlayRange>,
    /// Where the picture goes in the window, before and after zooming and panning.
    pub viewports: Option<[Viewport; 2]>,
    pub frame: Option<Frame>,
    /// The edition that `frame` shows, and the plane that it shows alone, if any.
    pub shown: (u64, Option<usize>),
    /// Whether `frame` is yet to be drawn.
    pub is_fresh: bool,
    pub overrides: Overrides,
    pub pace: Pace,
    pub shared_cache: AssetCache,
    pub log: WorkLog,
    showing: Option<ActivePlayer>,
    sound: SoundTrack,
    epoch: Instant,
    runtime: Handle,
    waker: WindowWaker,
}

impl StudioPlayer {
    pub fn new(runtime: Handle, waker: WindowWaker, warnings: mpsc::Sender<Report>) -> Self {
        Self {
            playhead: 0.0,
            run: None,
            viewports: None,
            frame: None,
            shown: (0, None),
            is_fresh: false,
            overrides: Overrides::default(),
            pace: Pace::new(true),
            shared_cache: AssetCache::for_editing(),
            log: WorkLog::default(),
            showing: None,
            sound: SoundTrack::new(Arc::new(move |warning| drop(warnings.send(warning.clone())))),
            epoch: Instant::now(),
            runtime,
            waker,
        }
    }

    /// Drops the player and the asset cache, for when files have changed or another document is opened.
    pub fn forget(&mut self) {
        (self.shared_cache, self.showing) = (AssetCache::for_editing(), None);
    }

    pub fn seconds(&self, at: Instant) -> f64 {
        at.saturating_duration_since(self.epoch).as_secs_f64()
    }

    pub fn seek(&mut self, frame: f64) {
        self.playhead = frame.clamp(0.0, f64::from(limits::FRAMES - 2));
    }

    fn clock(&self, fps: f64) -> Clock {
        let still = Clock {
            origin: self.playhead,
            looping: false,
            playing: self.run.is_some(),
            ..Clock::new(fps, limits::FRAMES)
        };
        match self.run {
            Some(PlayRange::Loop([first, last])) => {
                let origin = if (first..=last).contains(&self.playhead) { self.playhead } else { first };
                Clock { origin, looping: true, loop_start: first, film_frames: last as u32 + 1, ..still }
            }
            _ => still,
        }
    }

    /// The playback tempo. It stands still until the player has been given the latest playhead and range.
    pub fn tempo(&self, fps: f64) -> Tempo {
        let showing = self.showing.as_ref().filter(|showing| showing.cued == (self.playhead, self.run));
        showing.map_or(Tempo { clock: self.clock(fps), started: None }, |showing| showing.player.tempo())
    }

    /// Whether the picture shows `edition` at the playhead in full quality, with no further frame to come.
    pub fn is_settled(&self, edition: u64) -> bool {
        let is_final = |frame: &Frame| !frame.rough && frame.request.frame == self.playhead;
        self.shown.0 == edition
            && self.frame.as_ref().is_some_and(is_final)
            && self.showing.as_ref().is_some_and(|showing| !showing.is_busy)
    }

    fn cue(&mut self, history: &UndoHistory, solo: Option<usize>) {
        let (clock, cued) = (self.clock(history.scene().fps), (self.playhead, self.run));
        match &mut self.showing {
            Some(showing) if showing.is_busy && showing.cued.1 == self.run => {}
            Some(showing) if (showing.edition, showing.solo) == (history.edition(), solo) => {
                if std::mem::replace(&mut showing.cued, cued) != cued {
                    showing.player.set_clock(clock);
                    showing.is_busy = true;
                }
            }
            _ => {
                let mut scene = solo
                    .map_or_else(|| layout::as_shown(history.scene()), |plane| layout::solo(history.scene(), plane));
                scene.colour_settings.shutter = 0.0;
                let (scene, waker) = (Arc::new(scene), self.waker.clone());
                let setup =
                    Setup { log: self.log.clone(), shared_cache: Some(self.shared_cache.clone()), ..Setup::default() };
                let playback =
                    Playback::start(&self.runtime, scene.clone(), RealDisk(history.reader.clone()), setup, move || {
                        waker.tap()
                    });
                self.showing = Some(ActivePlayer {
                    player: Player::new(playback, clock),
                    scene,
                    edition: history.edition(),
                    solo,
                    cued,
                    is_busy: true,
                });
            }
        }
    }

    /// Asks the player for the frame that is wanted, and returns whether the picture needs redrawing.
    pub fn advance(
        &mut self,
        history: &UndoHistory,
        solo: Option<usize>,
        look: Look,
        overrides: Overrides,
    ) -> Result<bool> {
        let Some([_, viewport]) = self.viewports else { return Ok(false) };
        let (is_moved, mut has_come) = (self.overrides != overrides, false);
        self.overrides = overrides;
        // When a frame arrives the player is free again, so a second pass sends any request that was waiting.
        for _ in 0..2 {
            self.cue(history, solo);
            let (instant, now) = (Instant::now(), self.seconds(Instant::now()));
            let Some(showing) = &mut self.showing else { break };
            self.pace.follow(showing.player.clock(), is_moved);
            showing.player.set_look(look);
            showing.player.filter = self.frame.as_ref().map(|frame| self.pace.filter(frame)).unwrap_or_default();
            let polled = showing.player.poll(now, viewport, &self.overrides);
            self.sound.follow(&showing.scene, showing.player.tempo(), now, instant);
            let Some(frame) = polled.inspect_err(|_| (showing.is_busy, self.run) = (false, None))? else { break };
            if self.run.is_some() && showing.cued == (self.playhead, self.run) {
                (self.playhead, showing.cued.0) = (frame.request.frame, frame.request.frame);
            }
            (self.shown, showing.is_busy, self.is_fresh, has_come) =
                ((showing.edition, showing.solo), false, true, true);
            self.frame.insert(frame).fault.take().map_or(Ok(()), Err)?;
        }
        Ok(has_come || is_moved)
    }

    pub fn next_due(&self) -> Option<Instant> {
        Some(self.epoch + Duration::from_secs_f64(self.showing.as_ref()?.player.next_due()?))
    }
}
