//! Unsaved work, kept in the user's own state folder in case the studio is killed.
//!
//! Each open scene locks a folder there. An unlocked folder that holds work was left by a studio that died.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use blake3::Hash;
use serde::{Deserialize, Serialize};

use super::save::{decode, encode, hash_of};
use crate::app::studio::WindowWaker;
use crate::app::studio::document::{Document, Original};
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::formats::file;
use crate::scene::route;

/// The longest that a change waits to be written.
const DELAY: Duration = Duration::from_millis(1200);
const WORK: &str = "work.json";
const UNTITLED: &str = "untitled";
const TOO_MANY: &str = "the scene is open too many times";

#[derive(Serialize, Deserialize)]
struct Work {
    origin: PathBuf,
    text: String,
    /// The file in this folder for each of the document's own pieces of art.
    art: BTreeMap<String, String>,
    /// The hash of the scene file that the work started from.
    known: Option<String>,
    /// The path of the scene's file. If it is absent, `origin` is used.
    #[serde(default)]
    home: Option<PathBuf>,
    #[serde(default)]
    originals: BTreeMap<String, Original>,
}

impl Work {
    fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(WORK);
        serde_json::from_slice(&file::read(&path, 4 * limits::SCENE_BYTES)?).map_err(|error| Error::input(&path, error))
    }

    fn write(&self, folder: &Path) -> Result<()> {
        file::write(&folder.join(WORK), &serde_json::to_vec(self).map_err(|error| Error::output(folder, error))?)
    }

    fn home(&self) -> &Path {
        self.home.as_ref().unwrap_or(&self.origin)
    }
}

fn folders_in(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Whether a folder is an autosave folder that no running studio has locked.
fn is_idle(folder: &Path) -> bool {
    File::open(folder.join("lock")).is_ok_and(|lock| !matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)))
}

/// The autosave folders that the scene at `path` may use. With no `path`, those for an untitled scene.
fn folders_for(root: &Path, path: Option<&Path>) -> Vec<PathBuf> {
    let name = path.map_or(UNTITLED.into(), |path| {
        blake3::hash(file::resolved(path).as_os_str().as_encoded_bytes()).to_hex()[..16].to_owned()
    });
    (1..=16).map(|number| root.join(format!("{name}-{number}"))).collect()
}

/// The scene text of every autosave, whichever studio wrote it.
pub fn unsaved_texts(root: &Path) -> Vec<String> {
    folders_in(root).filter_map(|folder| Some(Work::read(&folder).ok()?.text)).collect()
}

/// Unsaved work for a scene that is no longer where it was.
#[derive(Clone, Debug, PartialEq)]
pub struct Orphan {
    folder: PathBuf,
    /// Where its scene used to be.
    pub home: PathBuf,
}

impl Orphan {
    /// The latest work that seems to be for the scene that is now at `path`. Either this file has the contents that the
    /// work started from and the old path does not, or it has the same name and the old folder has gone.
    pub fn find(root: &Path, path: &Path) -> Option<Self> {
        let hash = hash_of(path).map(|hash| hash.to_string());
        let is_named =
            |folder: &PathBuf| !folder.file_name().unwrap_or_default().to_string_lossy().starts_with(UNTITLED);
        let orphan = |folder: PathBuf| {
            let work = Work::read(&folder).ok()?;
            let home = work.home();
            let has_moved = hash.is_some() && work.known == hash && hash_of(home).map(|old| old.to_string()) != hash;
            let is_namesake = home.file_name() == path.file_name() && !home.with_file_name(".").exists();
            let written = folder.join(WORK).metadata().ok()?.modified().ok()?;
            (has_moved || is_namesake).then(|| ((has_moved, written), Self { folder, home: home.into() }))
        };
        let orphans = folders_in(root).filter(|folder| is_named(folder) && is_idle(folder)).filter_map(orphan);
        orphans.max_by_key(|(rank, _)| *rank).map(|(_, orphan)| orphan)
    }

    /// Reassigns the work to the scene at `path`, so that opening that scene restores it.
    pub fn adopt(&self, root: &Path, path: &Path) -> Result<()> {
        let (mut work, home) = (Work::read(&self.folder)?, file::resolved(path));
        let way = route(&work.home().with_file_name("."), &work.origin).map_or(work.origin.clone(), PathBuf::from);
        (work.origin, work.home) = (file::resolved(&home.with_file_name(".").join(way)), Some(home));
        let free = folders_for(root, Some(path)).into_iter().find(|folder| !folder.exists());
        let free = free.ok_or_else(|| Error::output(root, TOO_MANY))?;
        std::fs::rename(&self.folder, &free).map_err(|error| file::unwritable(&free, &error))?;
        work.write(&free)
    }

    pub fn delete(&self) -> Result<()> {
        std::fs::remove_dir_all(&self.folder).map_err(|error| file::unwritable(&self.folder, &error))
    }
}

/// A document, and the hash of its scene file when that was last read or saved.
pub type AutosaveState = (Document, Option<Hash>);

/// A handle to the thread that writes unsaved work to the autosave folder.
pub struct Autosave {
    /// The channel to the thread. A message of `None` means that everything is saved.
    changes: Option<mpsc::Sender<Option<AutosaveState>>>,
    faults: mpsc::Receiver<Error>,
    thread: Option<JoinHandle<()>>,
}

fn read(folder: &Path) -> Result<AutosaveState> {
    let work = Work::read(folder)?;
    let own =
        work.art.into_iter().map(|(name, file)| Ok((name, decode(&folder.join(file))?))).collect::<Result<_>>()?;
    let mut document = Document::new(&work.origin, &work.text, own)?;
    document.originals = work.originals;
    document.scene_with_gaps()?;
    Ok((document, work.known.and_then(|hex| Hash::from_hex(hex).ok())))
}

/// Writes the work to `folder` and removes stale files. `run` makes the art's file names unique to this studio.
fn write(folder: &Path, home: Option<&Path>, kept: Option<AutosaveState>, run: u32) -> Result<()> {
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
        let (text, known) = (document.text.to_string(), known.map(|hash| hash.to_string()));
        Work { origin, text, art, known, home: home.map(PathBuf::from), originals: document.originals }
            .write(folder)?;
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
) -> std::io::Result<(PathBuf, File, Option<AutosaveState>)> {
    // A studio that is killed with nothing unsaved leaves its folder behind.
    for folder in folders_in(root).filter(|folder| !folder.join(WORK).exists() && is_idle(folder)) {
        let _ = std::fs::remove_dir_all(folder);
    }
    let (left, free): (Vec<_>, Vec<_>) =
        folders_for(root, path).into_iter().partition(|folder| folder.join(WORK).exists());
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
    Err(std::io::Error::other(TOO_MANY))
}

impl Autosave {
    /// Starts autosaving the scene at `path`, or an untitled one. With `recovers`, returns any work left behind.
    pub fn open(root: &Path, path: Option<&Path>, recovers: bool, waker: WindowWaker) -> (Self, Option<AutosaveState>) {
        let ((changes, inbox), (report, faults)) = (mpsc::channel::<Option<AutosaveState>>(), mpsc::channel());
        let (folder, lock, kept) = match claim(root, path, recovers, &report) {
            Ok(claimed) => claimed,
            Err(error) => {
                let _ = report.send(file::unwritable(root, &error));
                return (Self { changes: None, faults, thread: None }, None);
            }
        };
        let home = path.map(file::resolved);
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
                let fault = write(&folder, home.as_deref(), latest, run).err();
                let is_news = !std::mem::replace(&mut has_failed, fault.is_some());
                if fault.is_some_and(|fault| is_news && report.send(fault).is_ok()) {
                    waker.ring();
                }
            }
            drop(lock);
            if !folder.join(WORK).exists() {
                let _ = std::fs::remove_dir_all(folder);
            }
        });
        (Self { changes: Some(changes), faults, thread: Some(thread) }, kept)
    }

    /// Queues work to be written. `None` means that nothing is unsaved, and clears the autosave.
    pub fn keep(&self, kept: Option<AutosaveState>) {
        self.changes.iter().for_each(|changes| drop(changes.send(kept.clone())));
    }

    pub fn fault(&self) -> Option<Error> {
        self.faults.try_recv().ok()
    }

    /// Writes any work that is waiting, and stops the thread. Later changes are not kept.
    pub fn close(&mut self) {
        self.changes = None;
        self.thread.take().map(JoinHandle::join);
    }
}

impl Drop for Autosave {
    fn drop(&mut self) {
        self.close();
    }
}
