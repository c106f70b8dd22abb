//! Keeping a take on the disk as it is flown.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::{Take, Written, notes_per_frame};
use crate::error::{Error, Result, plain};
use crate::formats::file;
use crate::limits;
use crate::scene::{Draft, Hands, Look, Stand, Subject};

/// How often the file is written again, which is about what a kill can lose.
const SAVE_EVERY: Duration = Duration::from_millis(400);

/// A take that is on the disk.
#[derive(Debug)]
pub struct Saved {
    pub path: PathBuf,
    pub frames: u32,
    pub keys: usize,
    /// Each file that it wrote, and what was there before.
    replaced: Vec<(PathBuf, Option<Vec<u8>>)>,
}

/// Puts a take that could not be written where it can be fetched from, and adds that to its `fault`.
fn rescue(mut fault: Error, text: &str) -> Error {
    let spare = std::env::temp_dir().join(format!("multiplane-take-{:08x}.toml", fastrand::u32(..)));
    if let (Error::Output(report), Ok(())) = (&mut fault, file::write(&spare, text.as_bytes())) {
        report.cause += &format!("; the take is in {}, and will play once it is moved here", spare.display());
    }
    fault
}

impl Saved {
    /// Whether there was no such file before.
    pub fn is_new(&self) -> bool {
        self.replaced[0].1.is_none()
    }

    /// Puts the disk back as it was.
    pub fn discard(self) -> Result<()> {
        for (path, before) in &self.replaced {
            match before {
                Some(bytes) => file::write(path, bytes)?,
                None => std::fs::remove_file(path).map_err(|error| Error::output(path, plain(&error)))?,
            }
        }
        // The folder of its art goes too, if that leaves it empty.
        let _ = self.replaced.get(1).and_then(|(art, _)| art.parent()).map(std::fs::remove_dir);
        Ok(())
    }
}

/// Reduces and writes on a thread of its own.
pub struct Recorder {
    saved: Saved,
    notes: mpsc::Sender<(Hands, BTreeSet<Subject>)>,
    faults: mpsc::Receiver<Error>,
    thread: JoinHandle<Written>,
    noted: usize,
    notes_per_frame: usize,
}

impl Recorder {
    /// Writes the scene to `path` at once, so that a place that cannot be written is known before
    /// anything is flown; but a file that is there is left until then.
    /// The take shows `phosphor` and `look`, if they are given.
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
        let (text, mut replaced) = (draft.text(), Vec::new());
        let art = draft.art_to_write.iter().map(|(path, bytes)| (path.as_path(), *bytes));
        for (path, bytes) in [(path, text.as_bytes())].into_iter().chain(art) {
            let before = path.is_file().then(|| file::read(path, limits::SVG_BYTES)).transpose()?;
            if before.is_none() || !replaced.is_empty() {
                file::write(path, bytes)?;
            }
            replaced.push((path.into(), before));
        }
        let ((notes, inbox), (report, faults)) = (mpsc::channel(), mpsc::channel());
        let (notes_per_frame, own_path) = (notes_per_frame(stand.scene.fps), path.to_owned());
        let is_new = replaced[0].1.is_none();
        let thread = std::thread::spawn(move || {
            let (mut take, mut saved_at) = (Take::new(stand, draft, steady_seconds), Instant::now());
            while let Ok(first) = inbox.recv() {
                [first].into_iter().chain(inbox.try_iter()).for_each(|(hands, steered)| take.note(hands, steered));
                if saved_at.elapsed() >= SAVE_EVERY {
                    saved_at = Instant::now();
                    let written = Some(take.write()).filter(|written| is_new || written.keys > 0);
                    let _ = written.map(|written| {
                        file::write(&own_path, written.text.as_bytes()).map_err(|fault| report.send(fault))
                    });
                }
            }
            take.finish()
        });
        let saved = Saved { path: path.into(), frames: 0, keys: 0, replaced };
        Ok(Self { saved, notes, faults, thread, noted: 0, notes_per_frame })
    }

    pub fn path(&self) -> &Path {
        &self.saved.path
    }

    /// The frame that the next note is for.
    pub fn next_frame(&self) -> f64 {
        self.noted as f64 / self.notes_per_frame as f64
    }

    pub fn note(&mut self, hands: Hands, steered: BTreeSet<Subject>) {
        self.noted += 1;
        // A thread that has failed is found out at the finish.
        let _ = self.notes.send((hands, steered));
    }

    /// Why the file could not be written, since this was last asked. The take goes on regardless.
    pub fn fault(&self) -> Option<Error> {
        self.faults.try_iter().last()
    }

    pub fn finish(self) -> Result<Saved> {
        drop(self.notes);
        let written =
            self.thread.join().map_err(|_| Error::output(&self.saved.path, "the take could not be finished"))?;
        if written.keys > 0 || self.saved.is_new() {
            file::write(&self.saved.path, written.text.as_bytes()).map_err(|fault| rescue(fault, &written.text))?;
        }
        Ok(Saved { frames: written.frames, keys: written.keys, ..self.saved })
    }
}
