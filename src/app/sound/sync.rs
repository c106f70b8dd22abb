//! A thread that plays a sound file in step with the picture.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

use super::gate::seconds_between;
use super::{Block, Gate, Speaker};
use crate::cel::error::{Error, Report, Result};
use crate::formats::sound::{Decoder, SampleWindow};

/// How far ahead of the clock sound is prepared. This is more than the delay of a wireless device.
const LEAD_SECONDS: f64 = 0.5;
/// The queue has room for [`LEAD_SECONDS`] of sound at 192 kHz, and for an old cue's blocks as well.
const QUEUE_BLOCKS: usize = 1024;
const TOP_UP_EVERY: Duration = Duration::from_millis(20);
/// How often to look for a device while there is none and there is something to play.
const REOPEN_EVERY: Duration = Duration::from_millis(500);

/// The position and speed of a film that is playing. Times in seconds are measured from the start of the film.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoundRun {
    pub at: Instant,
    /// The film's time at the instant `at`.
    pub seconds: f64,
    /// The playback speed. The pitch changes with it, as it does on tape.
    pub speed: f64,
    /// The time at which the film ends. A loop goes back from there to `start_seconds`.
    pub length_seconds: f64,
    pub start_seconds: f64,
    pub is_looping: bool,
}

/// An instruction that says what is to be heard until the next one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SoundCue {
    Silence,
    Run(SoundRun),
    /// A short piece of the film's sound, played once, for scrubbing.
    Grain {
        from_seconds: f64,
        seconds: f64,
    },
}

/// A sound file, and the time in the film at which it starts.
type SoundFile = (Arc<Path>, f64);

enum SyncCommand {
    SetFile(SoundFile),
    Cue(u64, SoundCue),
}

/// A handle to the thread that plays the film's sound. No method blocks, and the thread ends when this is dropped.
pub struct AudioSync {
    commands: Sender<SyncCommand>,
    latest_cue: Arc<AtomicU64>,
}

impl AudioSync {
    /// Starts the thread. It opens the device when it is given its first file, and again whenever the device is lost.
    /// It calls `warn` once each time that it is left without a device.
    pub fn start(warn: impl Fn(&Report) + Send + 'static) -> Self {
        let ((commands, inbox), latest_cue) = (mpsc::channel(), Arc::<AtomicU64>::default());
        let mut sync_thread = SyncThread {
            inbox,
            latest_cue: latest_cue.clone(),
            warn: Box::new(warn),
            file: None,
            loaded: None,
            pass: CuePlayback { number: 0, cue: SoundCue::Silence, made: 0 },
        };
        std::thread::spawn(move || sync_thread.run());
        Self { commands, latest_cue }
    }

    /// Sets the sound file, which starts `start_seconds` into the film.
    pub fn set_file(&self, file: Arc<Path>, start_seconds: f64) {
        let _ = self.commands.send(SyncCommand::SetFile((file, start_seconds)));
    }

    pub fn cue(&self, cue: SoundCue) {
        let _ = self.commands.send(SyncCommand::Cue(self.latest_cue.fetch_add(1, Ordering::Relaxed) + 1, cue));
    }
}

/// The state of the [`AudioSync`] thread. Its methods return `None` once the handle has been dropped.
struct SyncThread {
    inbox: Receiver<SyncCommand>,
    latest_cue: Arc<AtomicU64>,
    warn: Box<dyn Fn(&Report) + Send>,
    file: Option<Arc<Path>>,
    /// The decoded samples of `file`, and the time in the film at which it starts.
    loaded: Option<(SampleWindow, f64)>,
    pass: CuePlayback,
}

impl SyncThread {
    fn complain(&self, fault: Error) {
        if let Error::Input(report) = fault {
            (self.warn)(&report);
        }
    }

    /// Waits up to `patience` for a command, and then carries out all that have arrived.
    fn take_commands(&mut self, patience: Duration) -> Option<()> {
        let mut next = match self.inbox.recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => return None,
            command => command.ok(),
        };
        while let Some(command) = next {
            match command {
                SyncCommand::SetFile((file, start_seconds)) => {
                    let decoder = Decoder::open(&file).map_err(|fault| self.complain(fault)).ok();
                    (self.loaded, self.file) =
                        (decoder.map(|decoder| (SampleWindow::new(decoder), start_seconds)), Some(file));
                }
                SyncCommand::Cue(number, cue) => self.pass = CuePlayback { number, cue, made: 0 },
            }
            next = self.inbox.try_recv().ok();
        }
        Some(())
    }

    fn run(&mut self) -> Option<()> {
        while self.file.is_none() {
            self.take_commands(Duration::MAX)?;
        }
        let mut news = Some("there is no sound device, so the film plays without its sound");
        loop {
            let (blocks, queue) = mpsc::sync_channel(QUEUE_BLOCKS);
            let mut gate = Gate::new(queue, self.latest_cue.clone());
            if let Some(speaker) = Speaker::open(move |out, heard, rate| gate.fill(out, heard, rate)) {
                self.serve(&speaker, &blocks)?;
                news = Some("the sound device has gone, so the film plays without its sound until there is one again");
                // The old device's blocks are lost. A run resumes at the film's current time, and a grain is dropped.
                self.pass.made = if matches!(self.pass.cue, SoundCue::Run(_)) { 0 } else { u64::MAX };
            } else if let Some((cause, file)) = news.take().zip(self.file.as_ref()) {
                (self.warn)(&Report::new(file, None, cause));
            }
            let due = Instant::now() + REOPEN_EVERY;
            while Instant::now() < due || self.pass.cue == SoundCue::Silence {
                self.take_commands(if self.pass.cue == SoundCue::Silence { Duration::MAX } else { REOPEN_EVERY })?;
            }
        }
    }

    /// Carries out commands and keeps the queue of blocks filled, until the device is lost.
    fn serve(&mut self, speaker: &Speaker, blocks: &SyncSender<Block>) -> Option<()> {
        while !speaker.is_lost() {
            if let Some((window, start_seconds)) = &mut self.loaded
                && let Err(fault) = self.pass.top_up(window, *start_seconds, speaker.rate, blocks)
            {
                self.complain(fault);
                self.loaded = None;
            }
            self.take_commands(TOP_UP_EVERY)?;
        }
        Some(())
    }
}

/// The progress made in playing one cue.
struct CuePlayback {
    number: u64,
    cue: SoundCue,
    /// The number of samples that have been sent, or skipped as too late.
    made: u64,
}

impl CuePlayback {
    fn top_up(
        &mut self,
        window: &mut SampleWindow,
        start_seconds: f64,
        rate: f64,
        blocks: &SyncSender<Block>,
    ) -> Result<()> {
        let (at, until_seconds) = match self.cue {
            SoundCue::Silence => return Ok(()),
            SoundCue::Grain { seconds, .. } => (None, seconds),
            SoundCue::Run(SoundRun { at, .. }) => {
                let elapsed = seconds_between(at, Instant::now());
                self.made = self.made.max((elapsed * rate) as u64);
                (Some(at), elapsed + LEAD_SECONDS)
            }
        };
        while (self.made as f64) < until_seconds * rate {
            let due = at.map(|at| at + Duration::from_secs_f64(self.made as f64 / rate));
            let mut block = Block { cue: self.number, due, samples: [[0.0; 2]; Block::SAMPLES] };
            for (number, sample) in (self.made..).zip(&mut block.samples) {
                if let Some((seconds, gain)) = self.cue.after(number as f64 / rate) {
                    *sample = window.at(seconds - start_seconds)?.map(|level| level * gain as f32);
                }
            }
            if blocks.try_send(block).is_err() {
                break;
            }
            self.made += Block::SAMPLES as u64;
        }
        Ok(())
    }
}

impl SoundCue {
    /// Returns the film's time and the gain at `elapsed` seconds into the cue, or `None` if the cue is silent then.
    pub fn after(&self, elapsed: f64) -> Option<(f64, f64)> {
        // The sound fades at the ends of a grain and of the film, where a cut would click.
        const FADE_SECONDS: f64 = 0.003;
        let (origin, into, length) = match *self {
            Self::Silence => return None,
            Self::Grain { from_seconds, seconds } => (from_seconds, elapsed, seconds),
            Self::Run(run) => {
                let (seconds, lap) =
                    (run.seconds + elapsed * run.speed - run.start_seconds, run.length_seconds - run.start_seconds);
                (run.start_seconds, if run.is_looping { seconds % lap } else { seconds }, lap)
            }
        };
        (into < length).then(|| (origin + into, (into.min(length - into) / FADE_SECONDS).min(1.0)))
    }
}
