//! The film in the window: its player, and switching to a reloaded or different film without a pause.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};

use tokio::runtime::Handle;

use super::{EventSender, PreviewEvent};
use crate::app::studio::ImportOptions;
use crate::app::window::{SoundTrack, Transmitter, Warn, Watch, needs};
use crate::cel::error::{Error, Report, Result};
use crate::cel::view::Viewport;
use crate::disk::{Inputs, Reader, RealDisk, Setup, WorkLog, is_scene_file};
use crate::formats::file::resolved;
use crate::formats::sound;
use crate::host::{Clock, Frame, Overrides, Playback, Player};
use crate::scene::{Art, Scene};

/// A scene that is ready to play.
pub struct Opened {
    inputs: Inputs,
    pub scene: Arc<Scene>,
    reader: Arc<Reader>,
}

/// Reads the scene, and checks the art that is `in_doubt` for only as long as the wait would go unnoticed. Faults in
/// the rest of the art are found when it is loaded.
pub fn open(inputs: Inputs, warn: &Warn, in_doubt: impl Fn(&Art) -> bool) -> Result<Opened> {
    const PATIENCE: Duration = Duration::from_millis(50);
    let warn = warn.clone();
    let reader = Arc::new(Reader::new(move |warning| warn(warning)));
    let scene = inputs.open(&reader)?;
    scene.sound.iter().try_for_each(|track| sound::check(&track.file))?;
    let started = Instant::now();
    for art in scene.art.iter().filter(|art| in_doubt(art)).take(64).take_while(|_| started.elapsed() < PATIENCE) {
        // A painting's header has been read already.
        reader.drawing(art)?;
    }
    Ok(Opened { inputs, scene: scene.into(), reader })
}

/// A result from a loader thread.
enum Loaded {
    /// The opened scene, and whether it is a new film that should play from its start.
    Film(Result<Opened>, bool),
    /// The watcher of a film's files, and whether it is for a new film.
    Watch(Watch, bool),
}

/// Files that were dropped on the window and are not playing yet.
struct Dropped {
    inputs: Inputs,
    watch: Option<Watch>,
}

type OpenFilm<T> = (mpsc::Sender<T>, mpsc::Receiver<T>);

/// The film that is playing, and any that is being loaded to replace it after a save or a drop.
pub struct Show {
    runtime: Handle,
    tell: EventSender,
    warn: Warn,
    /// The inputs from the command line, whose settings also apply to dropped files.
    asked: Inputs,
    dropped: Option<Dropped>,
    pub inputs: Inputs,
    pub scene: Arc<Scene>,
    pub player: Player,
    pub log: WorkLog,
    sound: SoundTrack,
    pub transmitter: Option<Transmitter>,
    /// A player that takes over as soon as it has a frame.
    incoming: Option<(Opened, Player)>,
    /// Whether the latest load has neither started playing nor failed.
    is_loading: bool,
    /// The file of the take that is being recorded or is about to play. Saves are ignored while this is set.
    frozen_for: Option<PathBuf>,
    /// The speed for the next new film.
    pub next_speed: Option<f64>,
    /// Whether the scene that is playing is an edited version of the one before it.
    pub is_edit: bool,
    /// The number of the latest load. Each result carries its load's number, so that stale ones can be ignored.
    loads: u64,
    loaded: OpenFilm<(u64, Loaded)>,
    watch: Option<Watch>,
    /// Files saved since the scene last loaded.
    saved: HashSet<PathBuf>,
    /// When playing began, or `None` after any later load. Until then, unreadable art that is older than this is bad
    /// input, which ends the show, rather than work in progress.
    untouched_since: Option<SystemTime>,
    /// The error that keeps the last save or drop from playing.
    pub fault: Option<Error>,
}

fn player(runtime: &Handle, opened: &Opened, clock: Clock, tell: &EventSender, log: &WorkLog) -> Player {
    let setup = Setup { is_ranked: true, log: log.clone(), ..Setup::default() };
    let tell = tell.clone();
    let playback = Playback::start(runtime, opened.scene.clone(), RealDisk(opened.reader.clone()), setup, move || {
        tell(PreviewEvent::Ready)
    });
    Player::new(playback, clock)
}

impl Show {
    pub fn new(runtime: Handle, opened: Opened, tell: EventSender, warn: Warn) -> Self {
        let log = WorkLog::default();
        let player = player(&runtime, &opened, Clock::new(opened.scene.fps, opened.scene.frames), &tell, &log);
        let Opened { inputs, scene, .. } = opened;
        let (loaded, saved, untouched_since) = (mpsc::channel(), HashSet::new(), Some(SystemTime::now()));
        let show = Self {
            runtime,
            tell,
            sound: SoundTrack::new(warn.clone()),
            transmitter: None,
            warn,
            asked: inputs.clone(),
            dropped: None,
            inputs,
            scene,
            player,
            log,
            incoming: None,
            is_loading: false,
            frozen_for: None,
            next_speed: None,
            is_edit: false,
            loads: 0,
            loaded,
            watch: None,
            saved,
            untouched_since,
            fault: None,
        };
        show.watch_then(show.inputs.clone(), false, |_| None);
        show
    }

    /// Starts watching `inputs` and then reads them, in the background. In that order, no save can be missed.
    fn watch_then(&self, inputs: Inputs, is_new: bool, read: impl FnOnce(Inputs) -> Option<Loaded> + Send + 'static) {
        let (load, results, tell, warn) = (self.loads, self.loaded.0.clone(), self.tell.clone(), self.warn.clone());
        self.runtime.spawn_blocking(move || {
            let send = |result: Option<Loaded>| {
                if result.is_some_and(|result| results.send((load, result)).is_ok()) {
                    tell(PreviewEvent::Ready);
                }
            };
            let watch = inputs.paths.first().and_then(|path| {
                let unwatched = |cause| warn(&Report::new(path, None, format!("saves will not be noticed: {cause}")));
                let tell = tell.clone();
                Watch::new(&inputs, move |paths| tell(PreviewEvent::Saved(paths))).map_err(unwatched).ok()
            });
            send(watch.map(|watch| Loaded::Watch(watch, is_new)));
            send(read(inputs));
        });
    }

    fn load(&mut self, inputs: Inputs, is_new: bool) {
        self.loads += 1;
        (self.untouched_since, self.incoming, self.is_loading) = (None, None, true);
        let (warn, saved) = (self.warn.clone(), self.saved.clone());
        let was_saved = move |path: &PathBuf| path.ancestors().any(|path| saved.contains(path));
        let in_doubt = move |art: &Art| is_new || art.files().any(|file| needs::route(file).iter().any(&was_saved));
        self.watch_then(inputs, is_new, move |mut inputs| {
            let opened = match open(inputs.clone(), &warn, &in_doubt) {
                // The command line may name a phosphor that only its own scene has.
                Err(Error::Usage(_)) if is_new && inputs.scene_options.phosphor.take().is_some() => {
                    open(inputs, &warn, &in_doubt)
                }
                opened => opened,
            };
            Some(Loaded::Film(opened, is_new))
        });
    }

    /// Plays files that were dropped on the window, or chosen in it.
    pub fn play_dropped(&mut self, mut paths: Vec<PathBuf>, options: ImportOptions) {
        paths.sort_by(|a, b| natord::compare_ignore_case(&a.to_string_lossy(), &b.to_string_lossy()));
        let (arrange, every) = (options.arrange.or(self.asked.arrange), options.every.or(self.asked.every));
        let mut inputs = Inputs { paths, arrange, every, live: None, ..self.asked.clone() };
        if inputs.paths.iter().any(|path| is_scene_file(path)) {
            (inputs.every, inputs.arrange) = (None, None);
        }
        self.play(inputs);
    }

    /// Plays another film from its start.
    pub fn play(&mut self, inputs: Inputs) {
        self.dropped = Some(Dropped { inputs: inputs.clone(), watch: None });
        self.load(inputs, true);
    }

    pub fn is_loading(&self) -> bool {
        self.is_loading
    }

    /// Ignores saves until another film starts playing or fails to load.
    pub fn freeze(&mut self, take: &Path) {
        (self.frozen_for, self.dropped) = (Some(resolved(take)), None);
    }

    pub fn thaw(&mut self) {
        self.frozen_for = None;
    }

    pub fn has_bad_drop(&self) -> bool {
        self.dropped.is_some() && self.fault.is_some()
    }

    /// Stops waiting for dropped files to be fixed, and clears their error.
    pub fn forget_drop(&mut self) {
        self.loads += 1;
        (self.dropped, self.incoming, self.fault, self.is_loading) = (None, None, None, false);
    }

    pub fn note_saved(&mut self, paths: Vec<PathBuf>) {
        self.take_loaded();
        let concerns = |watch: &Option<Watch>, path: &PathBuf| watch.as_ref().is_some_and(|watch| watch.concerns(path));
        if let Some(take) = &self.frozen_for {
            let is_source = |path: &&PathBuf| *path != take && is_scene_file(path) && concerns(&self.watch, path);
            let warn =
                |path| (self.warn)(&Report::new(path, None, "this save is not in the take, which began before it"));
            return paths.iter().find(is_source).map(PathBuf::as_path).into_iter().for_each(warn);
        }
        let mended = self.dropped.as_ref().filter(|dropped| paths.iter().any(|path| concerns(&dropped.watch, path)));
        if let Some(dropped) = mended {
            return self.load(dropped.inputs.clone(), true);
        }
        let saved: Vec<_> = paths.into_iter().filter(|path| concerns(&self.watch, path)).collect();
        if !saved.is_empty() {
            self.saved.extend(saved);
            self.dropped = None;
            self.load(self.inputs.clone(), false);
        }
    }

    pub fn note_fault(&mut self, fault: Error) {
        if let Error::Input(report) | Error::Output(report) = &fault
            && self.fault.as_ref().is_none_or(|known| known.to_string() != fault.to_string())
        {
            (self.warn)(report);
        }
        self.fault = Some(fault);
    }

    fn end_load(&mut self, fault: Option<Error>) {
        (self.is_loading, self.frozen_for) = (false, None);
        fault.into_iter().for_each(|fault| self.note_fault(fault));
    }

    fn take_loaded(&mut self) {
        while let Ok((load, loaded)) = self.loaded.1.try_recv() {
            match loaded {
                Loaded::Watch(watch, false) if self.watch.is_none() => self.watch = Some(watch),
                _ if load != self.loads => {}
                Loaded::Watch(watch, is_new) => match &mut self.dropped {
                    Some(dropped) if is_new => dropped.watch = Some(watch),
                    _ => self.watch = Some(watch),
                },
                Loaded::Film(Err(fault), _) => self.end_load(Some(fault)),
                Loaded::Film(Ok(opened), is_new) => {
                    let (old, mut clock) = (self.player.clock(), Clock::new(opened.scene.fps, opened.scene.frames));
                    clock.speed = self.next_speed.take().unwrap_or(clock.speed);
                    if !is_new && old.film_frames > 1 {
                        clock = Clock {
                            origin: old.origin.min(clock.last_frame()),
                            playing: old.playing && clock.playing,
                            film_fps: clock.film_fps,
                            film_frames: clock.film_frames,
                            ..old
                        };
                    }
                    let player = player(&self.runtime, &opened, clock, &self.tell, &self.log);
                    self.incoming = Some((opened, player));
                }
            }
        }
    }

    /// The frame to show at `now`, if there is a new one. An error ends the show.
    pub fn poll(&mut self, now: f64, output: [u32; 2], overrides: &Overrides) -> Result<Option<Frame>> {
        let instant = Instant::now();
        let frame = self.poll_picture(now, output, overrides);
        // The transmitter uses the same device, so a sound track would disturb the picture that it sends.
        if self.transmitter.is_none() {
            self.sound.follow(&self.scene, self.player.tempo(), now, instant);
        }
        frame
    }

    fn poll_picture(&mut self, now: f64, output: [u32; 2], overrides: &Overrides) -> Result<Option<Frame>> {
        self.take_loaded();
        if let Some((opened, mut player)) = self.incoming.take() {
            match player.poll(now, Viewport::fit(opened.scene.size, output), overrides) {
                Ok(None) => self.incoming = Some((opened, player)),
                Ok(Some(Frame { fault: Some(fault), .. })) | Err(fault) => self.end_load(Some(fault)),
                Ok(frame) => {
                    player.dropped = self.player.dropped;
                    (self.inputs, self.scene, self.player, self.fault) = (opened.inputs, opened.scene, player, None);
                    self.saved.clear();
                    self.end_load(None);
                    self.is_edit = self.dropped.is_none();
                    if let Some(dropped) = self.dropped.take() {
                        self.watch = dropped.watch;
                    }
                    return Ok(frame);
                }
            }
        }
        let frame = self.player.poll(now, Viewport::fit(self.scene.size, output), overrides)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    /// This is a unit test because a drop on the real window needs another program to drag from.
    #[test]
    fn a_drop_keeps_the_command_line_and_a_bad_one_can_be_cleared_or_mended() -> Result<(), Box<dyn std::error::Error>>
    {
        let folder = tempfile::tempdir()?;
        let [first, second, scene] = ["1.svg", "2.svg", "film.toml"].map(|name| folder.path().join(name));
        for path in [&first, &second] {
            std::fs::write(path, "<svg xmlns='http://www.w3.org/2000/svg'><circle r='9'/></svg>")?;
        }
        std::fs::write(&scene, "broken")?;
        let mut inputs = Inputs { every: Some(5.0), ..Inputs::new([&first, &second]) };
        inputs.scene_options.phosphor = Some("p31".into());
        let (runtime, (sender, news)) = (crate::host::Runtime::start()?, mpsc::channel());
        let (tell, warn): (EventSender, Warn) = (Arc::new(move |news| drop(sender.send(news))), Arc::new(|_| {}));
        let mut show = Show::new(runtime.handle().clone(), open(inputs, &warn, |_| true)?, tell, warn);
        let original = show.scene.clone();
        let until = |show: &mut Show, is_done: fn(&Show) -> bool| -> Result<(), Box<dyn std::error::Error>> {
            while show.poll(0.0, [64, 36], Overrides::OFF).map(|_| !is_done(show))? {
                if let PreviewEvent::Saved(paths) = news.recv_timeout(Duration::from_secs(30))? {
                    show.note_saved(paths);
                }
            }
            Ok(())
        };

        show.play_dropped(vec![scene.clone()], ImportOptions::default());
        until(&mut show, Show::has_bad_drop)?;
        show.forget_drop();
        assert!(show.fault.is_none());
        show.play_dropped(vec![scene.clone()], ImportOptions::default());
        until(&mut show, Show::has_bad_drop)?;
        std::fs::write(&scene, "[[plane]]\nkey = [{ frame = 0, art = '1.svg' }]")?;
        until(&mut show, |show| show.scene.file.is_some() && show.fault.is_none())?;
        assert_eq!(show.scene.tube.phosphor, original.tube.phosphor);
        show.play_dropped(vec![first, second], ImportOptions::default());
        until(&mut show, |show| show.scene.file.is_none())?;
        assert_eq!((show.scene.frames, &show.scene.tube.phosphor), (original.frames, &original.tube.phosphor));
        Ok(())
    }
}
