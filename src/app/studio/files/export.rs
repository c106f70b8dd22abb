//! Exports a film on a background thread, from the scene as it was when the export began.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::app::film::{self, Filmed, Job};
use crate::app::studio::WindowWaker;
use crate::cel::error::Result;
use crate::disk::Reader;
use crate::scene::Scene;

/// The least time between reports of progress. Each one redraws the window, which takes time from the export.
const REPORT_EVERY: Duration = Duration::from_millis(250);

enum ExportMessage {
    Progress(f32),
    Done(Result<Filmed>),
}

/// An export that is running in the background. Dropping it cancels it.
pub struct Export {
    pub output: PathBuf,
    /// The share of the work that is done, from 0 to 1.
    pub progress: f32,
    started: Instant,
    stop: Arc<AtomicBool>,
    words: mpsc::Receiver<ExportMessage>,
    thread: Option<JoinHandle<()>>,
}

impl Export {
    pub fn start(scene: Scene, reader: Arc<Reader>, job: Job, waker: WindowWaker) -> Self {
        let ((report, words), output, stop) = (mpsc::channel(), job.output.clone(), job.stop.clone());
        let thread = std::thread::spawn(move || {
            let (say, mut said) = (|word| report.send(word).map(|()| waker.ring()).unwrap_or_default(), Instant::now());
            say(ExportMessage::Done(film::render(scene.into(), reader, &job, |done, total| {
                if said.elapsed() > REPORT_EVERY {
                    said = Instant::now();
                    say(ExportMessage::Progress(done as f32 / total as f32));
                }
            })));
        });
        Self { output, progress: 0.0, started: Instant::now(), stop, words, thread: Some(thread) }
    }

    pub fn cancel(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    pub fn seconds_left(&self) -> Option<f32> {
        (self.progress > 0.02).then(|| self.started.elapsed().as_secs_f32() * (1.0 / self.progress - 1.0))
    }

    /// Updates `progress`, and returns the export's result once it has ended.
    pub fn outcome(&mut self) -> Option<Result<Filmed>> {
        loop {
            match self.words.try_recv().ok()? {
                ExportMessage::Progress(progress) => self.progress = progress,
                ExportMessage::Done(outcome) => return Some(outcome),
            }
        }
    }
}

impl Drop for Export {
    /// Cancels the export and waits for its thread, so that no half-written file is left.
    fn drop(&mut self) {
        self.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}
