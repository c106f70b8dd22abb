//! Writes a take's file without losing anything that was there before.

use std::path::{Path, PathBuf};

use crate::cel::error::{Error, Result, plain};
use crate::cel::limits;
use crate::formats::{file, leftovers};

/// The first line of every take. A file without it is somebody's scene, and is never recorded over.
const HEADING: &str = "# A take, recorded by Multiplane.";

/// Fails if `path` holds anything but an earlier take.
pub fn check(path: &Path) -> Result<()> {
    let refuse = |cause| Err(Error::output(path, format!("{cause}; choose another name for the take, or remove this")));
    match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(metadata) if metadata.is_symlink() => refuse("this is a link, and a take is not written through one"),
        Ok(_) if contents(path)?.is_some_and(|bytes| bytes.starts_with(HEADING.as_bytes())) => Ok(()),
        Ok(_) => refuse("this file is there already, and is not a take"),
    }
}

fn contents(path: &Path) -> Result<Option<Vec<u8>>> {
    path.is_file().then(|| file::read(path, limits::SCENE_BYTES)).transpose()
}

/// Adds the heading that marks a take to a scene's text, unless it is there already.
pub fn headed(text: &str) -> String {
    if text.starts_with(HEADING) { text.into() } else { format!("{HEADING}\n{text}") }
}

/// The file that a take is written to, with all that is needed to undo the writing.
#[derive(Debug)]
pub struct Destination {
    path: PathBuf,
    /// What the file held when the take began.
    before: Option<Vec<u8>>,
    /// The contents that may be written over without a copy: this take so far, or the earlier pass that it builds on.
    expendable: Option<Vec<u8>>,
    /// The paths of the backup copies that were made of any other contents found in the file.
    pub spares: Vec<PathBuf>,
    /// The built-in art that was written out for the take.
    new_art: Vec<PathBuf>,
}

impl Destination {
    /// `is_next_pass` says that the file is the scene being flown, which the take builds on and so may write over.
    pub fn open(path: &Path, is_next_pass: bool) -> Result<Self> {
        if !is_next_pass {
            check(path)?;
        }
        leftovers::clear_for(path);
        let before = contents(path)?;
        let expendable = before.clone().filter(|_| is_next_pass);
        Ok(Self { path: path.into(), before, expendable, spares: Vec::new(), new_art: Vec::new() })
    }

    /// Whether there was no such file before.
    pub fn is_new(&self) -> bool {
        self.before.is_none()
    }

    /// Writes a piece of art that the take names, unless it is there already.
    pub fn add_art(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        if !path.exists() {
            file::write(path, bytes)?;
            self.new_art.push(path.into());
        }
        Ok(())
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        if let Some(other) = contents(&self.path)?.filter(|bytes| Some(bytes) != self.expendable.as_ref()) {
            let spare = file::free_name(&self.path, "earlier");
            file::write(&spare, &other)?;
            self.spares.push(spare);
            self.expendable = Some(other);
        }
        let bytes = headed(text).into_bytes();
        file::write(&self.path, &bytes)?;
        self.expendable = Some(bytes);
        Ok(())
    }

    /// Puts the disk back as it was before the take.
    pub fn restore(self) -> Result<()> {
        let remove = |path: &PathBuf| std::fs::remove_file(path).map_err(|error| Error::output(path, plain(&error)));
        match &self.before {
            Some(bytes) => file::write(&self.path, bytes)?,
            None => remove(&self.path)?,
        }
        let copies = self.spares.iter().filter(|spare| contents(spare).is_ok_and(|bytes| bytes == self.before));
        copies.chain(&self.new_art).try_for_each(remove)?;
        // The folder of its art goes too, if that leaves it empty.
        let _ = self.new_art.first().and_then(|art| art.parent()).map(std::fs::remove_dir);
        Ok(())
    }
}
