//! Recovering missing files, art that a clean-up has put aside, and unsaved work whose scene has moved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files::{Orphan, cleanup};
use super::filing::{Leaving, Question};
use super::{Edit, Studio};
use crate::cel::error::Result;
use crate::disk::numbered;
use crate::formats::file;

impl Studio {
    /// Asks a question once those before it have been answered.
    pub(super) fn ask_later(&mut self, question: Question) {
        if self.question.as_ref() != Some(&question) && !self.later_questions.contains(&question) {
            self.later_questions.push_back(question);
        }
    }

    /// Tells the artist of imported files that have changed while the studio shows its own copies of them.
    pub(super) fn ask_about_originals(&mut self) {
        for name in self.files.changed_originals(self.history.document()) {
            self.ask_later(Question::OriginalChanged(name));
        }
    }

    /// Brings back unsaved work from before the scene was moved, as a step that can be undone.
    pub(super) fn adopt(&mut self, orphan: &Orphan) {
        let Some(path) = self.path().map(PathBuf::from) else { return };
        if self.report(orphan.adopt(&self.autosaves, &path)).is_some() {
            self.leave_now(Leaving::Open(path));
        }
    }

    /// Makes the scene name `found` in place of the missing file `name`. Other files that are missing from the same
    /// folder are looked for beside `found`.
    pub(super) fn relink(&mut self, name: &str, found: &Path) {
        let document = self.document();
        let as_path = |name: &str| PathBuf::from(name.replace('\\', "/"));
        let new_place = |other: &str| {
            let beside = found.with_file_name(as_path(other).file_name()?);
            let is_there = beside.exists() || numbered(&beside).is_some();
            match other == name {
                // Any one picture of a sequence shows where the sequence is.
                true if file::numbering(name).is_none() => Some(found.to_path_buf()),
                _ => (as_path(other).parent() == as_path(name).parent() && is_there).then_some(beside),
            }
        };
        let places = self.history.gaps().iter().filter_map(|gap| Some((gap.name.clone(), new_place(&gap.name)?)));
        let names = places.map(|(old, path)| Ok((old, document.name_of(&path)?))).collect::<Result<BTreeMap<_, _>>>();
        let text = names.map(|names| document.renamed(&names));
        if self.report(text).is_some_and(|text| self.apply(&Edit::Rewrite(text))) && !self.history.gaps().is_empty() {
            self.ask_later(Question::Gaps);
        }
    }

    /// The missing files that a clean-up has put aside.
    pub(super) fn gaps_aside(&self) -> Vec<PathBuf> {
        let places = self.history.gaps().iter().filter_map(|gap| self.document().place_of(&gap.name));
        places.filter(|path| cleanup::is_aside(path)).collect()
    }

    pub(super) fn put_gaps_back(&mut self) {
        self.report(self.gaps_aside().iter().try_for_each(|path| cleanup::put_back(path)));
        self.read_files_again();
    }

    /// Asks whether to put the unused art aside, or says that there is none.
    pub(super) fn offer_clean_up(&mut self) {
        self.finish_save(true);
        match self.files.unused_art(&self.history).len() {
            0 => self.say("All the art in the scene's own folder is in use, or is needed for undoing"),
            count => self.question = Some(Question::CleanUp(count)),
        }
    }

    pub(super) fn clean_up(&mut self) {
        self.finish_save(true);
        let unused = self.files.unused_art(&self.history);
        let moved = self.report(unused.iter().try_for_each(|path| cleanup::put_aside(path)));
        if let Some(place) = moved.and(unused.first()).map(|path| cleanup::aside(path)) {
            self.say(format!("The unused art is in {}", place.parent().unwrap_or(&place).display()));
        }
    }
}
