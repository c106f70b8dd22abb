//! Opening, saving and exporting, and the questions that these ask the artist.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::files::{DocumentFiles, Export, Orphan, SceneHome};
use super::{Row, Studio, TablePath, reader};
use crate::app::film::Job;
use crate::cel::display_list::Look;
use crate::cel::error::Error;
use crate::disk::numbered;
use crate::formats::file;
use crate::scene::Scene;

/// A way of leaving the document, which goes ahead once any unsaved work has been dealt with.
#[derive(Clone, Debug, PartialEq)]
pub enum Leaving {
    Quit,
    New,
    Open(PathBuf),
}

/// What a file is being chosen for.
#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    Open,
    SaveAs(Option<Leaving>),
    Import,
    /// The files are for the `play` window.
    Play,
    /// The file holds motion for the chosen plane's figure.
    Clip,
    Export,
    /// The file is the value of a setting, given by its table and its name.
    Setting(TablePath, &'static str),
    /// The file replaces the missing one that has this name in the scene.
    Find(String),
}

/// A dialogue that is waiting for the artist's answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Unsaved(Leaving),
    /// Another program has changed the scene, and there is unsaved work.
    Conflict,
    /// Some of the files that the scene names cannot be read.
    Gaps,
    /// Asks whether to restore unsaved work from where the scene used to be.
    Moved(Orphan),
    /// The imported file of this name has changed, and the studio shows an edited copy of it.
    OriginalChanged(String),
    /// Asks whether to move this many unused files into `unused/`.
    CleanUp(usize),
    /// The work could not be saved, for this reason.
    Unwritten(String),
    Choose(Purpose),
    Export,
    /// Asks whether to quit, although that would cancel an export.
    Exporting,
    Help,
}

impl Studio {
    pub fn path(&self) -> Option<&Path> {
        self.files.path()
    }

    pub fn is_saved(&self) -> bool {
        *self.document() == self.files.saved
    }

    pub fn title(&self) -> String {
        let name = self.path().and_then(Path::file_name).map_or("Untitled".into(), |name| name.to_string_lossy());
        format!("{}{name} - Multiplane", if self.is_saved() { "" } else { "*" })
    }

    /// Sets up a newly opened document: chooses its nearest plane of drawings, and asks about unsaved work and files.
    pub(super) fn greet(&mut self) {
        let scene = self.scene().clone();
        let rank = |&plane: &usize| {
            (!scene.art[scene.planes[plane].keys[0]].is_drawing(), scene.planes[plane].depth.to_bits())
        };
        self.choose((0..scene.planes.len()).rev().min_by_key(rank).map_or(Row::Observer, Row::Art));
        if !self.is_saved() {
            self.say("Unsaved work was brought back. Undo goes back to what was saved");
            self.question = self.files.home.as_ref().is_some_and(SceneHome::is_changed).then_some(Question::Conflict);
        } else if let Some(orphan) = self.path().and_then(|path| Orphan::find(&self.autosaves, path)) {
            self.question = Some(Question::Moved(orphan));
        }
        self.later_questions = (!self.history.gaps().is_empty()).then_some(Question::Gaps).into_iter().collect();
        self.ask_about_originals();
    }

    /// Waits for any save, and ends any take or stroke that is under way, so that it becomes part of the document.
    fn finish_in_hand(&mut self) {
        self.finish_save(true);
        if self.flight.take.is_some() {
            self.record();
        }
        self.lift();
    }

    /// Prepares for the end of the process. If the artist was not asked about unsaved work, all of it is autosaved.
    pub fn shut_down(&mut self) {
        if !self.has_quit {
            self.finish_in_hand();
            self.files.keep(self.history.document());
        }
        self.export = None;
        self.files.autosave.close();
    }

    /// Leaves the document, asking first if there is unsaved work.
    pub fn leave(&mut self, leaving: Leaving) {
        self.finish_in_hand();
        match leaving {
            Leaving::Quit if self.export.is_some() => self.question = Some(Question::Exporting),
            _ if self.is_saved() => self.leave_now(leaving),
            _ => self.question = Some(Question::Unsaved(leaving)),
        }
    }

    /// Leaves the document without asking. Unsaved work is discarded, unless the other scene cannot be opened.
    pub(super) fn leave_now(&mut self, leaving: Leaving) {
        let path = match &leaving {
            Leaving::Open(path) => Some(path.as_path()),
            Leaving::New => None,
            Leaving::Quit => {
                self.files.autosave.keep(None);
                (self.autosaved, self.has_quit) = (Some(self.history.edition()), true);
                return;
            }
        };
        let opened = DocumentFiles::open(path, &self.autosaves, reader(&self.warnings.0, &self.waker), &self.waker);
        let Some((files, history)) = self.report(opened) else { return };
        std::mem::replace(&mut self.files, files).autosave.keep(None);
        (self.range, self.tool_state, self.autosaved, self.notice, self.studio_player.run) = Default::default();
        (self.look, self.studio_player.playhead, self.studio_player.frame) = (history.scene().look, 0.0, None);
        self.chosen_keys.clear();
        self.flight.release();
        self.panels.start_again();
        self.forget_files();
        self.change(|old| {
            *old = history;
            Ok(())
        });
        self.greet();
    }

    fn forget_files(&mut self) {
        self.previews = Default::default();
        self.studio_player.forget();
        self.layout.forget();
    }

    pub(super) fn read_files_again(&mut self) {
        let reader = reader(&self.warnings.0, &self.waker);
        self.forget_files();
        self.change(|history| history.refresh(reader));
    }

    /// Saves to `path` or to the scene's own file, asking for one if there is neither. `then` follows on success.
    pub(super) fn save(&mut self, path: Option<PathBuf>, then: Option<Leaving>) {
        self.lift();
        self.finish_save(true);
        let Some(path) = path.or(self.path().map(PathBuf::from)) else {
            self.question = Some(Question::Choose(Purpose::SaveAs(then)));
            return;
        };
        self.files.start_save(self.history.document(), &path);
        self.say(format!("Saving {}…", path.display()));
        if let Some(leaving) = then.filter(|_| self.finish_save(true)) {
            self.leave_now(leaving);
        }
    }

    /// Reports any save that has ended, after waiting for it if it `must`. Returns whether one has succeeded.
    pub fn finish_save(&mut self, must: bool) -> bool {
        let Some((path, outcome)) = self.files.finish_save(must) else { return false };
        let is_saved = outcome.is_ok();
        self.autosaved = None;
        match outcome {
            Ok(spare) => {
                let spare = spare
                    .map(|spare| format!(". Another program's version is in {}", spare.display()))
                    .unwrap_or_default();
                let is_gone = |(name, _): &(String, _)| {
                    !self.document().own.contains_key(name) && self.document().path_of(name).is_none()
                };
                let gone = self.document().names().into_iter().find(is_gone);
                let gone = gone.map(|(name, _)| format!(", but it names {name}, which is missing")).unwrap_or_default();
                self.say(format!("Saved {}{gone}{spare}", path.display()));
                self.notice.iter_mut().for_each(|notice| notice.ends_with_edit = true);
            }
            Err(fault) => (self.notice, self.question) = (None, Some(Question::Unwritten(fault.to_string()))),
        }
        self.waker.ring();
        is_saved
    }

    /// Loads the version on the disk, as a step that can be undone. Any unsaved work is first saved beside it.
    pub(super) fn take_theirs(&mut self) {
        self.finish_save(true);
        let Some(home) = &self.files.home else { return };
        let spare = (!self.is_saved()).then(|| file::free_name(&home.path, "mine"));
        let read = SceneHome::read(&home.path).and_then(|(home, theirs)| {
            theirs.scene_with_gaps()?;
            spare.iter().try_for_each(|spare| SceneHome::new(spare).save(self.document()).map(drop))?;
            Ok((home, theirs))
        });
        let read = read.map_err(|fault| {
            Error::Usage(format!("Another program has changed the scene, and its version is left be: {fault}"))
        });
        let Some((home, theirs)) = self.report(read) else { return };
        (self.files.home, self.files.saved, self.tool_state, self.autosaved) =
            (Some(home), theirs.clone(), Default::default(), None);
        self.change(|history| history.put(theirs));
        self.say(match spare {
            Some(spare) => format!("This is the other program's version. Yours is in {}", spare.display()),
            None => "Another program changed the scene. Undo goes back to yours".into(),
        });
    }

    /// Carries on with the studio's version. The other program's version is at once copied to another name.
    pub(super) fn keep_mine(&mut self) {
        self.finish_save(true);
        let spared = self.files.home.as_mut().map_or(Ok(None), SceneHome::spare_theirs);
        if let Some(spare) = self.report(spared).flatten() {
            self.say(format!("The other program's version is in {}", spare.display()));
        }
        self.autosaved = None;
    }

    pub(super) fn attend_to_files(&mut self) {
        self.finish_save(false);
        if self.autosaved.replace(self.history.edition()) != Some(self.history.edition()) {
            self.files.keep(self.history.document());
            let watched = self.files.watch(&self.history);
            self.report(watched);
        }
        if let Some(fault) = self.files.autosave.fault() {
            self.report::<()>(Err(Error::Usage(format!("Autosave: {fault}"))));
        }
        if !self.tool_state.is_down() && self.flight.take.is_none() && !self.files.is_saving() {
            let outside = self.files.outside();
            if outside.is_art {
                self.read_files_again();
                self.ask_about_originals();
            }
            if outside.is_scene && self.is_saved() {
                self.take_theirs();
            } else if outside.is_scene {
                self.question = Some(Question::Conflict);
                self.waker.ring();
            }
            if self.question.is_none() && !self.later_questions.is_empty() {
                self.question = self.later_questions.pop_front();
                self.waker.ring();
            }
        }
        if let Some((outcome, export)) =
            self.export.as_mut().and_then(Export::outcome).and_then(|outcome| Some((outcome, self.export.take()?)))
        {
            match outcome {
                Err(_) if export.is_cancelled() => self.say("The export was cancelled"),
                Ok(_) => self.say(format!("Exported {}", export.output.display())),
                Err(_) => drop(self.report(outcome)),
            }
        }
    }

    pub fn start_export(&mut self, job: Job, look: Look) {
        if !self.history.gaps().is_empty() {
            return self.ask_later(Question::Gaps);
        }
        let outputs = numbered(&job.output).unwrap_or_else(|| vec![job.output.as_path().into()]);
        let outputs = HashSet::<PathBuf>::from_iter(outputs.iter().map(|path| file::resolved(path)));
        if let Some(art) = self.history.files().into_iter().find(|art| outputs.contains(&file::resolved(art))) {
            self.report::<()>(Err(Error::output(&art, "this is also an input; choose another name for the output")));
            return;
        }
        let scene = Scene { look, ..(**self.scene()).clone() };
        self.export = Some(Export::start(scene, reader(&self.warnings.0, &self.waker), job, self.waker.clone()));
    }
}
