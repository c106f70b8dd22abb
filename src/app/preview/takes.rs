//! Recording in the window: starting a take, replaying it, and keeping it or throwing it away.

use std::path::{Path, PathBuf};

use super::flight_controls::FlightControls;
use super::show::Show;
use crate::app::controls::Pilot;
use crate::app::take::{Recorder, Saved, USUAL_STEADY_SECONDS};
use crate::cel::display_list::Look;
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::disk::{Inputs, SceneOptions, refuse_as_output};
use crate::formats::file;
use crate::host::Clock;

/// The takes made in the playing window, with the settings for recording the next.
pub struct Takes {
    /// The file for every take, if the command line names one.
    out: Option<PathBuf>,
    /// Whether to start a take as soon as the scene is ready.
    is_due: bool,
    pub is_steadied: bool,
    steady_seconds: f64,
    /// The clock and the pilot as they were before the last take, for a retake.
    set_up: Option<(Clock, Pilot)>,
    /// Why a take could not be saved, if one could not.
    lost: Option<Error>,
    /// The take being replayed, and what was playing before it.
    pub replaying: Option<(Saved, Inputs)>,
    kept: Vec<Saved>,
}

/// The first of `name-take-1.toml`, `name-take-2.toml` and so on that is not in `folder`.
fn free_name(folder: &Path, inputs: &Inputs) -> PathBuf {
    let stem =
        inputs.paths.first().and_then(|path| path.file_stem()).map_or("demo".into(), |stem| stem.to_string_lossy());
    let stem =
        stem.rsplit_once("-take-").filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(&*stem, |(stem, _)| stem);
    file::free_name(&folder.join(format!("{stem}.toml")), "take")
}

impl Takes {
    pub fn new(out: Option<PathBuf>, steady_seconds: f64) -> Self {
        let is_steadied = steady_seconds > 0.0;
        let steady_seconds = if is_steadied { steady_seconds } else { USUAL_STEADY_SECONDS };
        Self {
            is_due: out.is_some(),
            out,
            is_steadied,
            steady_seconds,
            set_up: None,
            lost: None,
            replaying: None,
            kept: Vec::new(),
        }
    }

    /// Ends any take. An empty one is thrown away, unless the command line named its file and that file is new.
    fn end(&mut self, flight_controls: &mut FlightControls) -> Result<Option<Saved>> {
        let Some(recorder) = flight_controls.recorder.take() else { return Ok(None) };
        let saved = recorder.finish().inspect_err(|fault| self.lost = Some(fault.clone()))?;
        if saved.keys > 0 || self.out.is_some() && saved.is_new() {
            return Ok(Some(saved));
        }
        flight_controls.remark = Some("Nothing was flown, so there is no take".into());
        saved.discard().map(|()| None)
    }

    /// Starts a take, or ends one and replays it.
    pub fn toggle(&mut self, flight_controls: &mut FlightControls, show: &mut Show) -> Result<()> {
        if flight_controls.recorder.is_none() {
            self.is_due ^= true;
            return Ok(());
        }
        self.set_up.iter().for_each(|&(clock, _)| show.player.set_clock(Clock { origin: 0.0, ..clock }));
        let ended = self.end(flight_controls);
        let Ok(Some(saved)) = ended else {
            show.thaw();
            return ended.map(drop);
        };
        let before = show.inputs.clone();
        let (scene_options, live) = (SceneOptions { pitch: None, ..before.scene_options.clone() }, before.live.clone());
        show.play(Inputs { scene_options, live, ..Inputs::new([&saved.path]) });
        self.replaying = Some((saved, before));
        Ok(())
    }

    /// Starts a take that is due, once the scene is ready. `phosphor` and `look`, if given, override the scene's.
    pub fn start_if_due(
        &mut self,
        flight_controls: &mut FlightControls,
        show: &mut Show,
        phosphor: Option<&str>,
        look: Option<Look>,
    ) -> Result<()> {
        let Some(pilot) = flight_controls.pilot.as_mut().filter(|_| self.is_due && !show.is_loading()) else {
            return Ok(());
        };
        self.is_due = false;
        self.keep();
        let steady_seconds = if self.is_steadied { self.steady_seconds } else { 0.0 };
        let start = |path: &Path| Recorder::start(pilot.stand().clone(), path, phosphor, look, steady_seconds);
        let recorder = match &self.out {
            Some(out) if self.kept.iter().any(|saved| saved.path == *out) => start(out),
            Some(out) => refuse_as_output(&show.scene, [out.clone()]).and_then(|()| start(out)),
            None => {
                let beside = show.scene.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
                start(&free_name(beside, &show.inputs))
                    .or_else(|_: Error| start(&free_name(Path::new(""), &show.inputs)))
            }
        }?;
        pilot.steered.clear();
        flight_controls.desk.played().into_iter().for_each(|(name, level)| recorder.play(0.0, name, level));
        let clock = self.set_up.insert((show.player.clock(), pilot.clone())).0;
        show.freeze(recorder.path());
        flight_controls.recorder = Some(recorder);
        // The film runs on past its end, as it will in the take, and does not loop.
        show.player.set_clock(Clock {
            origin: 0.0,
            playing: true,
            looping: false,
            film_frames: limits::FRAMES,
            ..clock
        });
        Ok(())
    }

    /// Keeps the take that is being replayed, if any, and returns it.
    pub fn keep(&mut self) -> Option<&Saved> {
        let (saved, _) = self.replaying.take()?;
        self.kept.retain(|earlier| earlier.path != saved.path);
        self.kept.push(saved);
        self.kept.last()
    }

    /// Throws away any take that is being recorded or replayed, and goes back to how things were before it.
    pub fn discard(&mut self, flight_controls: &mut FlightControls, show: &mut Show) -> Result<bool> {
        if flight_controls.recorder.is_some() {
            self.toggle(flight_controls, show)?;
        }
        let Some((saved, before)) = self.replaying.take() else { return Ok(false) };
        show.freeze(&saved.path);
        (show.next_speed, flight_controls.resumed) =
            self.set_up.take().map(|(clock, pilot)| (clock.speed, pilot)).unzip();
        let discarded = saved.discard();
        show.play(before);
        discarded.map(|()| true)
    }

    /// Keeps whatever is being recorded or replayed.
    pub fn finish(&mut self, flight_controls: &mut FlightControls) {
        self.keep();
        // A take that cannot be saved is noted in `lost`.
        self.replaying = self.end(flight_controls).ok().flatten().map(|saved| (saved, Inputs::default()));
        self.keep();
    }

    /// Every take that was kept, or the error if one could not be saved.
    pub fn into_kept(self) -> Result<Vec<Saved>> {
        self.lost.map_or(Ok(self.kept), Err)
    }
}
