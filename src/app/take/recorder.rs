//! Saves a take to the disk again and again while it is being flown.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::destination::{Destination, headed};
use super::flown::notes_per_frame;
use super::{Take, Written};
use crate::cel::display_list::Look;
use crate::cel::error::{Error, Result};
use crate::formats::file;
use crate::host::{Overrides, Stand};
use crate::scene::{Draft, Subject};

/// How often the file is written again, which is about as much as is lost if the program is killed.
const SAVE_EVERY: Duration = Duration::from_millis(400);

/// A finished take that has been saved, and that can still be discarded.
#[derive(Debug)]
pub struct Saved {
    pub path: PathBuf,
    pub frames: u32,
    pub keys: usize,
    destination: Destination,
}

/// Saves a take that could not be written to the temporary folder instead, and adds its path to the message of `fault`.
fn rescue(mut fault: Error, text: &str) -> Error {
    let spare = std::env::temp_dir().join(format!("multiplane-take-{:08x}.toml", fastrand::u32(..)));
    if let (Error::Output(report), Ok(())) = (&mut fault, file::write(&spare, headed(text).as_bytes())) {
        report.cause += &format!("; the take is in {}, and will play once it is moved here", spare.display());
    }
    fault
}

impl Saved {
    /// Whether there was no such file before.
    pub fn is_new(&self) -> bool {
        self.destination.is_new()
    }

    /// The backup copies of the earlier take that this one replaced, and of anything saved to its file during the take.
    pub fn spares(&self) -> &[PathBuf] {
        &self.destination.spares
    }

    /// Puts the disk back as it was.
    pub fn discard(self) -> Result<()> {
        self.destination.restore()
    }
}

/// What the recorder's thread is told.
enum TakeNote {
    /// A sample of the overrides, and the subjects that have been steered so far.
    Flown(Overrides, BTreeSet<Subject>),
    /// A frame, a control and its new level.
    Played(f64, Arc<str>, f64),
}

/// A recorder of one take, which fits keys and writes the file on a thread of its own.
pub struct Recorder {
    path: PathBuf,
    notes: mpsc::Sender<TakeNote>,
    faults: mpsc::Receiver<Error>,
    thread: JoinHandle<(Written, Destination)>,
    noted: usize,
    notes_per_frame: usize,
}

impl Recorder {
    /// Starts a take. A new file is written at once, so that a path that cannot be written is found before anything is
    /// flown. An existing file is left alone until the take has keys. The take sets `phosphor` and `look`, if they are
    /// given.
    pub fn start(
        stand: Arc<Stand>,
        path: &Path,
        phosphor: Option<&str>,
        look: Option<Look>,
        steady_seconds: f64,
    ) -> Result<Self> {
        let mut draft = Draft::new(&stand.scene, path)?;
        look.into_iter().for_each(|look| draft.set_look(look));
        phosphor.into_iter().for_each(|name| draft.set_phosphor(name));
        let mut destination = Destination::open(path, stand.scene.file.as_deref() == Some(path))?;
        if destination.is_new() {
            destination.write(&draft.text())?;
        }
        draft.art_to_write.iter().try_for_each(|(path, bytes)| destination.add_art(path, bytes))?;
        let ((notes, inbox), (report, faults)) = (mpsc::channel(), mpsc::channel());
        let notes_per_frame = notes_per_frame(stand.scene.fps);
        let thread = std::thread::spawn(move || {
            let (mut take, mut saved_at) = (Take::new(stand, draft, steady_seconds), Instant::now());
            while let Ok(first) = inbox.recv() {
                [first].into_iter().chain(inbox.try_iter()).for_each(|note| match note {
                    TakeNote::Flown(overrides, steered) => take.note(overrides, steered),
                    TakeNote::Played(frame, name, level) => take.play(frame, name, level),
                });
                if saved_at.elapsed() >= SAVE_EVERY {
                    saved_at = Instant::now();
                    let written = Some(take.write()).filter(|written| destination.is_new() || written.keys > 0);
                    let _ = written.map(|written| destination.write(&written.text).map_err(|fault| report.send(fault)));
                }
            }
            (take.finish(), destination)
        });
        Ok(Self { path: path.into(), notes, faults, thread, noted: 0, notes_per_frame })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The frame at which the next sample is due.
    pub fn next_frame(&self) -> f64 {
        self.noted as f64 / self.notes_per_frame as f64
    }

    pub fn note(&mut self, overrides: Overrides, steered: BTreeSet<Subject>) {
        self.noted += 1;
        // If the thread has failed, `finish` reports it.
        let _ = self.notes.send(TakeNote::Flown(overrides, steered));
    }

    pub fn play(&self, frame: f64, name: Arc<str>, level: f64) {
        let _ = self.notes.send(TakeNote::Played(frame, name, level));
    }

    /// The latest error in writing the file since this was last called. The take goes on regardless.
    pub fn fault(&self) -> Option<Error> {
        self.faults.try_iter().last()
    }

    pub fn finish(self) -> Result<Saved> {
        drop(self.notes);
        let (written, mut destination) =
            self.thread.join().map_err(|_| Error::output(&self.path, "the take could not be finished"))?;
        if written.keys > 0 || destination.is_new() {
            destination.write(&written.text).map_err(|fault| rescue(fault, &written.text))?;
        }
        Ok(Saved { path: self.path, frames: written.frames, keys: written.keys, destination })
    }
}
