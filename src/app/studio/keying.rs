//! Setting, copying, pasting and deleting keys, on any row of the timeline.

use super::document::tables::numbers;
use super::flight::fields;
use super::{Clipboard, Edit, KeyArt, PaintBoard, Row, Sketch, Studio, Tool, UnsavedArt};
use crate::cel::colour::{codes_from_light, hex};
use crate::cel::drawing::Pigment;
use crate::scene::{Art, Projector, Stance, Subject};

/// Whether art moves by itself, as footage does, so that an empty key would only cut it off.
pub(super) fn is_running(art: &Art) -> bool {
    art.medium.is_redrawn() || art.pictures().is_some_and(|pictures| pictures.count() > 1)
}

impl Studio {
    /// The edit that adds an empty key at the playhead: a drawing or a painting, whichever the plane shows there.
    pub(super) fn blank_key(&mut self, plane: usize) -> Option<Edit> {
        let (own, frame) = (&self.history.scene().planes[plane], self.frame());
        let key = own.timing.moment(frame).key();
        let size = self.history.scene().art[own.keys[key]].pictures().map(|pictures| pictures.size);
        let page = self.layout.page(&self.history, plane, own.drawing_of_key(key));
        let sketch = UnsavedArt::Sketch(Sketch::new(self.report(page)?, Vec::new()).into());
        Some(Edit::SetArt {
            plane,
            frame,
            art: KeyArt::Own(size.map_or(sketch, |size| UnsavedArt::Board(PaintBoard::blank(size).into()))),
        })
    }

    /// The edit that gives a plane a key at the playhead, if it needs one. Between two keys, the new one holds what is
    /// showing. Before the first and after the last, it is empty.
    pub(super) fn key_showing(&mut self, plane: usize) -> Option<Edit> {
        let (scene, frame) = (self.scene().clone(), self.frame());
        let own = &scene.planes[plane];
        if self.moving_key(plane).is_some() {
            let made = self.breakdown_here(plane);
            return self.report(made)?;
        }
        if own.timing.has_key_on(frame) {
            return None;
        }
        let (drawing, is_between) =
            (own.drawing_at(frame), (own.timing.frame(0)..own.timing.frame(own.keys.len() - 1)).contains(&frame));
        if is_between && scene.art[own.art_of_drawing(drawing)].is_drawing() {
            return Some(self.key_copy(Row::Art(plane), self.document().art_key(plane, drawing)?, frame, false));
        }
        self.blank_key(plane)
    }

    pub(super) fn set_blank_key(&mut self) {
        if self.document().key_at(Row::Art(self.plane), self.frame()).is_some() {
            self.say("There is a key here already");
        } else if self.blank_key(self.plane).is_some_and(|edit| self.apply(&edit)) {
            self.choose(Row::Art(self.plane));
        }
    }

    pub(super) fn set_key(&mut self) {
        let (frame, scene, overrides) = (self.frame(), self.scene().clone(), self.flight.overrides.clone());
        let stance = |subject: Subject| self.keyed(subject, overrides.stance(&scene, subject, frame), &[0, 1, 2]);
        let edit = match self.row {
            _ if overrides.subjects().next().is_some() => Edit::All(overrides.subjects().map(stance).collect()),
            Row::Art(_) | Row::Move(_) if self.tool_settings.tool == Tool::Move => stance(self.subject()),
            Row::Observer | Row::Move(_) => stance(self.subject()),
            Row::Art(plane) if scene.planes[plane].keys.iter().all(|&art| is_running(&scene.art[art])) => {
                stance(self.subject())
            }
            Row::Camera(plane) => {
                let own = &scene.planes[plane].projector.camera;
                let is_keyed = own.travel.rotation.timing().key_count() > 0;
                let [_, (name, value), _] = fields(Subject::Observer, Stance::from(own.at(frame)));
                let usual = numbers(&Projector::USUAL_DEGREES);
                Edit::Key { row: self.row, frame, name, value: if is_keyed { value } else { usual } }
            }
            Row::Pose(plane) | Row::Play(plane) => match self.figure_key(plane) {
                Some(edit) => edit,
                None => return,
            },
            Row::Palette => return self.key_palette(),
            Row::Art(_) if self.document().key_at(self.row, frame).is_some() => {
                return self.say("There is a key here already");
            }
            Row::Art(plane) => return self.key_showing(plane).into_iter().for_each(|edit| _ = self.apply(&edit)),
        };
        if self.apply(&edit) {
            self.flight.release();
        }
    }

    /// Keys every colour as it is at the playhead.
    pub(super) fn key_palette(&mut self) {
        let (frame, swatches) = (self.frame(), self.scene().palette.at(self.frame()));
        let colours = self
            .entries()
            .into_iter()
            .map(|(name, entry)| (name, hex(codes_from_light(swatches.light(Pigment::Entry(entry))))));
        let value = colours.collect::<toml_edit::InlineTable>().into();
        if self.document().key_at(Row::Palette, frame).is_some() {
            self.say("The palette has a key here already");
        } else if self.apply(&Edit::Key { row: Row::Palette, frame, name: "colours", value }) {
            self.say(format!("The palette has a key at frame {frame}. Choose a colour, and change it"));
        }
    }

    /// The edit that copies a key to `frame`. Unless `is_linked`, the new key gets its own copy of any art that can be edited.
    fn key_copy(&mut self, row: Row, key: usize, frame: f64, is_linked: bool) -> Edit {
        let mut edits = vec![Edit::CopyKey { row, key, frame }];
        if let Row::Art(plane) = row
            && let Some(drawing) = (0..self.scene().planes[plane].drawing_count())
                .find(|&drawing| self.document().art_key(plane, drawing) == Some(key))
            && let Some(art) = (!is_linked).then(|| self.layout.art(&self.history, plane, drawing).ok()).flatten()
        {
            edits.push(Edit::SetArt { plane, frame, art: KeyArt::Own(art) });
        }
        Edit::All(edits)
    }

    pub(super) fn copy_key(&mut self, row: Row, key: usize, frame: f64, is_linked: bool) {
        let edit = self.key_copy(row, key, frame, is_linked);
        if self.apply(&edit) {
            self.go_to(frame);
        }
    }

    pub(super) fn clip_key(&mut self) {
        let (row, frame) = (self.row, self.frame());
        let Some(key) = self.document().key_at(row, frame) else { return };
        let name = self.document().field(&row.key(key), "art").and_then(|name| Some(name.as_str()?.to_owned()));
        let art = row.plane().zip(name).map(|(plane, name)| {
            let drawing = self.scene().planes[plane].drawing_at(frame);
            self.layout.art(&self.history, plane, drawing).map_or(KeyArt::File(name), KeyArt::Own)
        });
        self.clipboard = Some(Clipboard::Key(row, frame, art));
    }

    /// Pastes a key at the playhead. On its own row the whole key is copied, and on another plane only its art.
    pub(super) fn paste_key(&mut self, row: Row, from: f64, art: Option<KeyArt>) {
        match (self.document().key_at(row, from).filter(|_| row == self.row), art, self.row) {
            (Some(key), ..) => self.copy_key(row, key, self.frame(), false),
            (None, Some(art), Row::Art(plane)) => _ = self.apply(&Edit::SetArt { plane, frame: self.frame(), art }),
            _ => self.say("That key can be pasted only on its own row, while it is still there"),
        }
    }

    pub(super) fn delete_key(&mut self) {
        match (self.row, self.document().key_at(self.row, self.frame())) {
            (Row::Art(plane), Some(key))
                if self.scene().planes[plane].keys.len() == 1 && self.document().art_key(plane, 0) == Some(key) =>
            {
                self.say("A plane needs one key. Delete the plane instead");
            }
            (row, Some(key)) if self.apply(&Edit::DeleteKey { row, key }) => {
                self.say(format!("The key at frame {} is deleted", self.frame()));
            }
            _ => {}
        }
    }
}
