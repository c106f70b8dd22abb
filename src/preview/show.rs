//! The film in the window: its player, and taking up another without a break.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};

use tokio::runtime::Handle;

use super::watch::Watch;
use super::{News, Tell, Warn};
use crate::error::{Error, Report, Result};
use crate::playback::{Budget, Clock, Files, Frame, Playback, Player};
use crate::scene::{Art, Inputs, Pose, Reader, Scene, Viewport};

/// A scene that is ready to play.
pub struct Opened {
    inputs: Inputs,
    scene: Arc<Scene>,
    reader: Arc<Reader>,
}

/// Reads the scene, and tries the art that is `in_doubt` for as long as nobody would notice the
/// wait. Art further on is found out when it is loaded.
pub fn open(inputs: Inputs, warn: &Warn, in_doubt: impl Fn(&Art) -> bool) -> Result<Opened> {
    const PATIENCE: Duration = Duration::from_millis(50);
    let warn = warn.clone();
    let reader = Arc::new(Reader::new(move |warning| warn(warning)));
    let scene = inputs.open_to_show(&reader)?;
    let started = Instant::now();
    for art in scene.art.iter().filter(|art| in_doubt(art)).take(64).take_while(|_| started.elapsed() < PATIENCE) {
        reader.drawing(art)?;
    }
    Ok(Opened { inputs, scene: scene.into(), reader })
}

/// What a loader thread has made.
enum Loaded {
    /// With whether it is a new film, to be played from its start.
    Film(Result<Opened>, bool),
    Watch(Watch),
}

type Channel<T> = (mpsc::Sender<T>, mpsc::Receiver<T>);

pub struct Show {
    runtime: Handle,
    tell: Tell,
    warn: Warn,
    pub inputs: Inputs,
    pub scene: Arc<Scene>,
    pub player: Player,
    /// A player that takes over as soon as it has a frame.
    incoming: Option<(Opened, Player)>,
    /// Results carry the number of the load that they belong to, and only the latest counts.
    loads: u64,
    loaded: Channel<(u64, Loaded)>,
    watch: Option<Watch>,
    /// Files saved since the scene last loaded.
    saved: HashSet<PathBuf>,
    /// Until a file is touched, art that cannot be read is bad input rather than work in progress.
    untouched_since: Option<SystemTime>,
    /// Why the last save or drop is not the one playing.
    pub fault: Option<Error>,
}

fn player(runtime: &Handle, opened: &Opened, clock: Clock, tell: &Tell) -> Player {
    let tell = tell.clone();
    let playback =
        Playback::start(runtime, opened.scene.clone(), Files(opened.reader.clone()), Budget::default(), move || {
            tell(News::Ready)
        });
    Player::new(playback, clock)
}

impl Show {
    pub fn new(runtime: Handle, opened: Opened, tell: Tell, warn: Warn) -> Self {
        let player = player(&runtime, &opened, Clock::new(opened.scene.fps, opened.scene.frames), &tell);
        let Opened { inputs, scene, .. } = opened;
        let (loaded, saved, untouched_since) = (mpsc::channel(), HashSet::new(), Some(SystemTime::now()));
        let show = Self {
            runtime,
            tell,
            warn,
            inputs,
            scene,
            player,
            incoming: None,
            loads: 0,
            loaded,
            watch: None,
            saved,
            untouched_since,
            fault: None,
        };
        show.start_watching();
        show
    }

    fn in_background(&self, work: impl FnOnce() -> Option<Loaded> + Send + 'static) {
        let (load, results, tell) = (self.loads, self.loaded.0.clone(), self.tell.clone());
        self.runtime.spawn_blocking(move || {
            if work().is_some_and(|result| results.send((load, result)).is_ok()) {
                tell(News::Ready);
            }
        });
    }

    fn start_watching(&self) {
        let (inputs, scene, tell, warn) =
            (self.inputs.clone(), self.scene.clone(), self.tell.clone(), self.warn.clone());
        self.in_background(move || {
            let path = inputs.paths.first()?;
            let unwatched = |cause| warn(&Report::new(path, None, format!("saves will not be noticed: {cause}")));
            Watch::new(&inputs, &scene, tell).map(Loaded::Watch).map_err(unwatched).ok()
        });
    }

    fn load(&mut self, inputs: Inputs, is_new: bool) {
        self.loads += 1;
        (self.untouched_since, self.incoming) = (None, None);
        let (warn, saved) = (self.warn.clone(), self.saved.clone());
        let in_doubt = move |art: &Art| {
            is_new || art.file().and_then(|file| file.canonicalize().ok()).is_some_and(|file| saved.contains(&file))
        };
        self.in_background(move || Some(Loaded::Film(open(inputs, &warn, in_doubt), is_new)));
    }

    /// Plays files that were dropped on the window.
    pub fn play_dropped(&mut self, mut paths: Vec<PathBuf>) {
        paths.sort_by(|a, b| natord::compare_ignore_case(&a.to_string_lossy(), &b.to_string_lossy()));
        self.load(Inputs::new(paths), true);
    }

    pub fn note_saved(&mut self, paths: Vec<PathBuf>) {
        // A broken scene may be waiting for art that it did not name before.
        let concerns = |path: &PathBuf| {
            self.watch.as_ref().is_some_and(|watch| watch.concerns(path))
                || self.fault.is_some() && Inputs::is_drawing(path)
        };
        let saved: Vec<_> = paths.into_iter().filter(concerns).collect();
        if !saved.is_empty() {
            self.saved.extend(saved);
            self.load(self.inputs.clone(), false);
        }
    }

    fn note_fault(&mut self, fault: Error) {
        if let Error::Input(report) = &fault
            && self.fault.as_ref().is_none_or(|known| known.to_string() != fault.to_string())
        {
            (self.warn)(report);
        }
        self.fault = Some(fault);
    }

    fn take_loaded(&mut self) {
        while let Ok((load, loaded)) = self.loaded.1.try_recv() {
            match loaded {
                Loaded::Watch(watch) => self.watch = Some(watch),
                Loaded::Film(..) if load != self.loads => {}
                Loaded::Film(Err(fault), _) => self.note_fault(fault),
                Loaded::Film(Ok(opened), is_new) => {
                    let (old, mut clock) = (self.player.clock(), Clock::new(opened.scene.fps, opened.scene.frames));
                    if !is_new && old.film_frames > 1 {
                        clock = Clock {
                            origin: old.origin.min(clock.last_frame()),
                            playing: old.playing && clock.playing,
                            film_fps: clock.film_fps,
                            film_frames: clock.film_frames,
                            ..old
                        };
                    }
                    let player = player(&self.runtime, &opened, clock, &self.tell);
                    self.incoming = Some((opened, player));
                }
            }
        }
    }

    /// The frame to show at `now`, if there is a new one. An error ends the show.
    pub fn poll(&mut self, now: f64, output: [u32; 2], pose: Option<Pose>) -> Result<Option<Frame>> {
        self.take_loaded();
        if let Some((opened, mut player)) = self.incoming.take() {
            match player.poll(now, Viewport::fit(opened.scene.size, output), pose) {
                Ok(None) => self.incoming = Some((opened, player)),
                Ok(Some(Frame { fault: Some(fault), .. })) | Err(fault) => self.note_fault(fault),
                Ok(frame) => {
                    player.dropped = self.player.dropped;
                    (self.inputs, self.scene, self.player, self.fault) = (opened.inputs, opened.scene, player, None);
                    self.saved.clear();
                    self.start_watching();
                    return Ok(frame);
                }
            }
        }
        let frame = self.player.poll(now, Viewport::fit(self.scene.size, output), pose)?;
        if let Some(fault) = frame.as_ref().and_then(|frame| frame.fault.clone()) {
            let was_so_at_start = |since| match &fault {
                Error::Input(report) => {
                    report.file.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|saved| saved < since)
                }
                _ => true,
            };
            if self.untouched_since.is_some_and(was_so_at_start) {
                return Err(fault);
            }
            self.note_fault(fault);
        }
        Ok(frame)
    }
}
