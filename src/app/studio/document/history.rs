//! The undo history: every state that the document has been in, and the scene built from the present one.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Document, Edit, MissingFile, Row, gaps};
use crate::animate::inbetween::check_hints;
use crate::cel::error::{Error, Result};
use crate::disk::Reader;
use crate::scene::Scene;

/// A document's scene, and the missing files that it was built without.
type Built = (Scene, Vec<MissingFile>);

fn build(document: &Document, reader: &Reader) -> Result<Built> {
    let (mut scene, gaps) = document.scene_with_gaps()?;
    if !gaps.is_empty() {
        gaps::fit_stand_ins(&mut scene, reader);
    }
    Ok((scene, gaps))
}

/// The present document and its scene, with the documents that undo and redo lead to.
pub struct UndoHistory {
    before: Vec<Document>,
    now: Document,
    after: Vec<Document>,
    scene: Arc<Scene>,
    gaps: Vec<MissingFile>,
    /// A counter that goes up whenever the scene changes.
    edition: u64,
    /// The id of the drag or the typing that made the last step, for as long as it may still add to that step.
    gesture: Option<u64>,
    pub reader: Arc<Reader>,
}

impl UndoHistory {
    pub fn new(document: Document, reader: Arc<Reader>) -> Result<Self> {
        let ((scene, gaps), (before, after)) = (build(&document, &reader)?, Default::default());
        Ok(Self { before, now: document, after, scene: scene.into(), gaps, edition: 0, gesture: None, reader })
    }

    pub fn document(&self) -> &Document {
        &self.now
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// The files that the scene names and that cannot be read.
    pub fn gaps(&self) -> &[MissingFile] {
        &self.gaps
    }

    pub fn edition(&self) -> u64 {
        self.edition
    }

    /// Every file that the document names, or would name after undoing or redoing.
    pub fn files(&self) -> Vec<PathBuf> {
        let documents = self.before.iter().chain([&self.now]).chain(&self.after);
        let names = BTreeSet::from_iter(documents.flat_map(Document::names).map(|(name, _)| name));
        names.iter().filter_map(|name| self.now.path_of(name)).collect()
    }

    /// Whether there is anything to undo, and anything to redo.
    pub fn can_go(&self) -> [bool; 2] {
        [!self.before.is_empty(), !self.after.is_empty()]
    }

    /// Applies an edit as a new step. An edit that would make the scene invalid changes nothing.
    pub fn apply(&mut self, edit: &Edit) -> Result<()> {
        self.step_to(self.now.edited(edit)?, false)
    }

    /// Applies an edit as part of the step that `gesture` has just made, or else as a new step.
    pub fn amend(&mut self, gesture: u64, edit: &Edit) -> Result<()> {
        let (steps, document) = (self.before.len(), self.now.edited(edit)?);
        if self.gesture != Some(gesture) {
            self.step_to(document, false)?;
            self.gesture = (self.before.len() > steps).then_some(gesture);
        } else if document != self.now {
            let (document, scene) = self.vetted(document, false)?;
            self.show(document, scene);
        }
        Ok(())
    }

    /// Ends any gesture. A gesture that left the document unchanged leaves no step.
    pub fn seal(&mut self) {
        if self.gesture.take().is_some() {
            self.before.pop_if(|base| *base == self.now);
        }
    }

    /// Takes back what any gesture has done so far.
    pub fn abandon(&mut self) -> Result<()> {
        if self.gesture.take().is_some() {
            self.undo()?;
            self.after.clear();
        }
        Ok(())
    }

    /// Replaces the whole document, as a new step. The new document may name missing files.
    pub fn put(&mut self, document: Document) -> Result<()> {
        self.step_to(document, true)
    }

    fn step_to(&mut self, document: Document, allows_new_gaps: bool) -> Result<()> {
        self.seal();
        if document != self.now {
            let (document, scene) = self.vetted(document, allows_new_gaps)?;
            let old = self.show(document, scene);
            self.before.push(old);
            self.after.clear();
        }
        Ok(())
    }

    pub fn undo(&mut self) -> Result<()> {
        self.seal();
        let scene = self.before.last().map(|document| build(document, &self.reader)).transpose()?;
        if let Some((scene, document)) = scene.zip(self.before.pop()) {
            let old = self.show(document, scene);
            self.after.push(old);
        }
        Ok(())
    }

    pub fn redo(&mut self) -> Result<()> {
        let scene = self.after.last().map(|document| build(document, &self.reader)).transpose()?;
        if let Some((scene, document)) = scene.zip(self.after.pop()) {
            let old = self.show(document, scene);
            self.before.push(old);
        }
        Ok(())
    }

    /// Builds the scene again, since its files have changed.
    pub fn refresh(&mut self, reader: Arc<Reader>) -> Result<()> {
        self.reader = reader;
        self.show(self.now.clone(), build(&self.now, &self.reader)?);
        Ok(())
    }

    fn show(&mut self, document: Document, (scene, gaps): Built) -> Document {
        (self.scene, self.gaps, self.edition) = (scene.into(), gaps, self.edition + 1);
        std::mem::replace(&mut self.now, document)
    }

    /// Checks a document by building its scene, and removes any hints whose lines have been erased.
    fn vetted(&self, document: Document, allows_new_gaps: bool) -> Result<(Document, Built)> {
        let ((scene, gaps), mut strays) = (build(&document, &self.reader)?, Vec::new());
        if !allows_new_gaps && !gaps.is_empty() {
            let known = BTreeSet::from_iter(self.now.names().into_iter().map(|(name, _)| name));
            if let Some(gap) = gaps.iter().find(|gap| !known.contains(&gap.name)) {
                return Err(Error::input(&document.origin, &gap.cause));
            }
        }
        let is_new = |serial| self.scene.art.iter().all(|old| old.source.serial() != Some(serial));
        for (index, plane) in scene.planes.iter().enumerate() {
            for (&drawing, hints) in &plane.hints {
                let pair = [drawing, drawing + 1].map(|key| &scene.art[plane.keys[key]]);
                let is_rehinted = self.scene.planes.get(index).and_then(|old| old.hints.get(&drawing)).map(Vec::len)
                    != Some(hints.len());
                // Hints that reappear because their missing art has been found do not count as new.
                let is_rehinted = is_rehinted && gaps.len() >= self.gaps.len();
                let Some(key) = document.art_key(index, plane.drawing_of_key(drawing)) else { continue };
                if is_rehinted || pair.iter().filter_map(|art| art.source.serial()).any(is_new) {
                    let (from, to) = (self.reader.drawing(pair[0])?, self.reader.drawing(pair[1])?);
                    let is_stray =
                        |&hint: &usize| check_hints([from.whole(false), to.whole(false)], &hints[hint..=hint]).is_err();
                    let place = Row::Art(index).key(key);
                    strays.extend((0..hints.len()).rev().filter(is_stray).map(|index| Edit::Remove {
                        place: place.clone(),
                        list: "hints",
                        index,
                    }));
                }
            }
        }
        if strays.is_empty() {
            return Ok((document, (scene, gaps)));
        }
        let document = document.edited(&Edit::All(strays))?;
        build(&document, &self.reader).map(|built| (document, built))
    }
}
