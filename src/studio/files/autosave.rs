//! Unsaved work, kept in the user's own state folder in case the studio is killed.
//!
//! Each open scene has a folder there, which it locks. One that is not locked and holds work was left by a studio that died.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use blake3::Hash;
use serde::{Deserialize, Serialize};

use super::save::{decode, encode};
use crate::error::{Error, Result};
use crate::formats::file;
use crate::limits;
use crate::studio::Bell;
use crate::studio::document::Document;

/// The longest that a change waits to be written.
const DELAY: Duration = Duration::from_millis(1200);
const WORK: &str = "work.json";

#[derive(Serialize, Deserialize)]
struct Work {
    origin: PathBuf,
    text: String,
    /// The file in this folder for each of the document's own pieces of art.
    art: BTreeMap<String, String>,
    /// The hash of the scene's file that it was made from.
    known: Option<String>,
}

/// A document, and what its file held when it was last read or saved.
pub type Kept = (Document, Option<Hash>);

pub struct Autosave {
    /// `None` says that all is saved.
    changes: Option<mpsc::Sender<Option<Kept>>>,
    faults: mpsc::Receiver<Error>,
    thread: Option<JoinHandle<()>>,
}

fn read(folder: &Path) -> Result<Kept> {
    let path = folder.join(WORK);
    let work: Work = serde_json::from_slice(&file::read(&path, 4 * limits::SCENE_BYTES)?)
        .map_err(|error| Error::input(&path, error))?;
    let own =
        work.art.into_iter().map(|(name, file)| Ok((name, decode(&folder.join(file))?))).collect::<Result<_>>()?;
    let document = Document::new(&work.origin, &work.text, own)?;
    document.scene()?;
    Ok((document, work.known.and_then(|hex| Hash::from_hex(hex).ok())))
}

/// `run` makes the names of art differ from those of any earlier studio.
fn write(folder: &Path, kept: Option<Kept>, run: u32) -> Result<()> {
    let mut wanted = vec!["lock".to_owned()];
    if let Some((document, known)) = kept {
        let mut art = BTreeMap::new();
        for (name, own) in &document.own {
            let stem = format!("{run:08x}-{}", own.serial());
            let mut file =
                ["svg", "png"].map(|kind| format!("{stem}.{kind}")).into_iter().find(|name| folder.join(name).exists());
            if file.is_none() {
                let (bytes, kind) = encode(own);
                file::write(&folder.join(file.insert(format!("{stem}.{kind}"))), &bytes)?;
            }
            art.extend(file.map(|file| (name.clone(), file)));
        }
        wanted.extend(art.values().cloned().chain([WORK.into()]));
        let origin = std::path::absolute(&document.origin).unwrap_or(document.origin.to_path_buf());
        let work = Work { origin, text: document.text.to_string(), art, known: known.map(|hash| hash.to_string()) };
        file::write(&folder.join(WORK), &serde_json::to_vec(&work).map_err(|error| Error::output(folder, error))?)?;
    } else {
        let _ = std::fs::remove_file(folder.join(WORK));
    }
    for entry in folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| wanted.iter().all(|name| entry.file_name() != **name))
    {
        let _ = std::fs::remove_file(entry.path());
    }
    Ok(())
}

/// Locks a folder for the scene at `path`, and reads any work in it. Work that cannot be read is left where it is.
fn claim(
    root: &Path,
    path: Option<&Path>,
    recovers: bool,
    faults: &mpsc::Sender<Error>,
) -> std::io::Result<(PathBuf, File, Option<Kept>)> {
    let name = path.map_or("untitled".into(), |path| {
        blake3::hash(file::resolved(path).as_os_str().as_encoded_bytes()).to_hex()[..16].to_owned()
    });
    let folders = (1..=16).map(|number| root.join(format!("{name}-{number}")));
    let (left, free): (Vec<_>, Vec<_>) = folders.partition(|folder| folder.join(WORK).exists());
    for folder in left.into_iter().filter(|_| recovers).chain(free) {
        std::fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        if !matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            match folder.join(WORK).exists().then(|| read(&folder)).transpose() {
                Ok(kept) => return Ok((folder, lock, kept)),
                Err(fault) => drop(
                    faults.send(Error::input(&folder, format!("this unsaved work cannot be brought back: {fault}"))),
                ),
            }
        }
    }
    Err(std::io::Error::other("the scene is open too many times"))
}

impl Autosave {
    /// For the scene at `path`, or for one that has none yet. If it `recovers`, it returns any work that was left.
    pub fn open(root: &Path, path: Option<&Path>, recovers: bool, bell: Bell) -> (Self, Option<Kept>) {
        let ((changes, inbox), (report, faults)) = (mpsc::channel::<Option<Kept>>(), mpsc::channel());
        let (folder, lock, kept) = match claim(root, path, recovers, &report) {
            Ok(claimed) => claimed,
            Err(error) => {
                let _ = report.send(file::unwritable(root, &error));
                return (Self { changes: None, faults, thread: None }, None);
            }
        };
        let thread = std::thread::spawn(move || {
            let (run, mut has_failed) = (fastrand::u32(..), false);
            while let Ok(mut latest) = inbox.recv() {
                let due = Instant::now() + DELAY;
                while latest.is_some()
                    && let Some(later) =
                        due.checked_duration_since(Instant::now()).and_then(|left| inbox.recv_timeout(left).ok())
                {
                    latest = later;
                }
                let fault = write(&folder, latest, run).err();
                let is_news = !std::mem::replace(&mut has_failed, fault.is_some());
                if fault.is_some_and(|fault| is_news && report.send(fault).is_ok()) {
                    bell.ring();
                }
            }
            drop(lock);
            if !folder.join(WORK).exists() {
                let _ = std::fs::remove_dir_all(folder);
            }
        });
        (Self { changes: Some(changes), faults, thread: Some(thread) }, kept)
    }

    /// `None` if there is nothing unsaved.
    pub fn keep(&self, kept: Option<Kept>) {
        self.changes.iter().for_each(|changes| drop(changes.send(kept.clone())));
    }

    pub fn fault(&self) -> Option<Error> {
        self.faults.try_recv().ok()
    }
}

impl Drop for Autosave {
    /// Writes what is waiting.
    fn drop(&mut self) {
        self.changes = None;
        self.thread.take().map(JoinHandle::join);
    }
}
