//! The dubber: a thread that runs a sound file in step with the picture.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

use super::gate::seconds_between;
use super::{Block, Decoder, Gate, Head, Speaker};
use crate::error::{Error, Report, Result};

/// How far ahead of the clock sound is made: more than a wireless device lags.
const LEAD_SECONDS: f64 = 0.5;
/// Room for that at 192 kHz, and for an old cue's as well.
const QUEUE_BLOCKS: usize = 1024;
const TOP_UP_EVERY: Duration = Duration::from_millis(20);

/// The film, running. Times are the film's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub at: Instant,
    /// Where the film is `at` that instant.
    pub seconds: f64,
    /// As on tape, the pitch goes with it.
    pub speed: f64,
    /// Where the film ends, and where a loop goes back to.
    pub length_seconds: f64,
    pub start_seconds: f64,
    pub is_looping: bool,
}

/// What is to be heard from now on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Silence,
    Run(Run),
    /// A short piece of the film, once.
    Grain {
        from_seconds: f64,
        seconds: f64,
    },
}

/// A file, and the film's time at its start.
type Track = (Arc<Path>, f64);

enum Order {
    Lace(Track),
    Cue(u64, Cue),
}

/// Nothing here waits. The thread ends when this is dropped.
pub struct Dubber {
    orders: Sender<Order>,
    latest_cue: Arc<AtomicU64>,
}

impl Dubber {
    /// Opens the device when it is given its first file. Without one, it warns once and does nothing.
    pub fn start(warn: impl Fn(&Report) + Send + 'static) -> Self {
        let ((orders, inbox), latest_cue) = (mpsc::channel(), Arc::<AtomicU64>::default());
        let (blocks, queue) = mpsc::sync_channel(QUEUE_BLOCKS);
        let mut gate = Gate::new(queue, latest_cue.clone());
        std::thread::spawn(move || {
            let first = inbox.iter().find_map(|order| if let Order::Lace(track) = order { Some(track) } else { None });
            let Some(track) = first else { return };
            let file = track.0.clone();
            let cause = match Speaker::open(move |out, heard, rate| gate.fill(out, heard, rate)) {
                None => Some("there is no sound device, so the film plays without its sound"),
                Some(speaker) => {
                    serve(&speaker, track, &inbox, &blocks, &warn);
                    speaker.is_lost().then_some("the sound device has gone, so the film plays on without its sound")
                }
            };
            cause.into_iter().for_each(|cause| warn(&Report::new(&file, None, cause)));
        });
        Self { orders, latest_cue }
    }

    /// Takes up a file, which starts `start_seconds` into the film.
    pub fn lace(&self, file: Arc<Path>, start_seconds: f64) {
        // With no device, nobody is listening.
        let _ = self.orders.send(Order::Lace((file, start_seconds)));
    }

    pub fn cue(&self, cue: Cue) {
        let _ = self.orders.send(Order::Cue(self.latest_cue.fetch_add(1, Ordering::Relaxed) + 1, cue));
    }
}

/// Follows orders until they end or the device is lost.
fn serve(
    speaker: &Speaker,
    track: Track,
    inbox: &Receiver<Order>,
    blocks: &SyncSender<Block>,
    warn: &impl Fn(&Report),
) {
    let complain = |fault| {
        if let Error::Input(report) = fault {
            warn(&report);
        }
    };
    let lace = |(file, start): Track| Decoder::open(&file).map(|file| (Head::new(file), start)).map_err(complain).ok();
    let (mut laced, mut pass) = (lace(track), Pass { number: 0, cue: Cue::Silence, made: 0 });
    while !speaker.is_lost() {
        let first = match inbox.recv_timeout(TOP_UP_EVERY) {
            Err(RecvTimeoutError::Disconnected) => return,
            order => order.ok(),
        };
        for order in first.into_iter().chain(inbox.try_iter()) {
            match order {
                Order::Lace(track) => laced = lace(track),
                Order::Cue(number, cue) => pass = Pass { number, cue, made: 0 },
            }
        }
        let Some((head, start_seconds)) = &mut laced else { continue };
        if let Err(fault) = pass.top_up(head, *start_seconds, speaker.rate, blocks) {
            complain(fault);
            laced = None;
        }
    }
}

/// The sound of one cue.
struct Pass {
    number: u64,
    cue: Cue,
    /// The samples that have been sent, or passed over as too late.
    made: u64,
}

impl Pass {
    fn top_up(&mut self, head: &mut Head, start_seconds: f64, rate: f64, blocks: &SyncSender<Block>) -> Result<()> {
        let (at, until_seconds) = match self.cue {
            Cue::Silence => return Ok(()),
            Cue::Grain { seconds, .. } => (None, seconds),
            Cue::Run(Run { at, .. }) => {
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
                    *sample = head.at(seconds - start_seconds)?.map(|level| level * gain as f32);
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

impl Cue {
    /// The film's time and the gain, `elapsed` seconds into the cue, unless it is silent then.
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
