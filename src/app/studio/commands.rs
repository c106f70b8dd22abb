//! What menus, buttons and shortcuts ask for.

use std::time::Instant;

use kurbo::Affine;

use super::document::tables::frame_of;
use super::filing::{Leaving, Purpose, Question};
use super::screening::Run;
use super::{Board, Clipping, Edit, Kit, Own, Piece, Row, Sketch, Studio, Tool, View};
use crate::app::controls::Signal;
use crate::scene::Look;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    New,
    Open,
    Save,
    SaveAs,
    Import,
    Export,
    FindMissing,
    CleanUp,
    Quit,
    Undo,
    Redo,
    /// These act on the selected lines, or if there are none on the key at the playhead.
    Cut,
    Copy,
    Paste,
    Delete,
    SelectAll,
    /// Gives up a drag, or else the selection.
    Cancel,
    Flip,
    /// On the chosen row, with things as they stand. On a row of art it is an empty key.
    SetKey,
    /// Copies the key before the playhead to it, as art of its own or as the very same.
    RepeatKey {
        is_linked: bool,
    },
    AddDrawing,
    AddBackdrop,
    AddFountain,
    CopyPlane,
    DeletePlane,
    Play,
    Step(i32),
    /// To the next key of the chosen row, or the one before.
    Hop(i32),
    First,
    Last,
    /// Makes the playhead the loop's first frame, or its last.
    LoopEnd(usize),
    LoopAll,
    Fly,
    Record,
    Tool(Tool),
    Resize(f64),
    View(View),
    Look,
    OnionSkins,
    Zoom(f32),
    Fit,
    Help,
}

impl Studio {
    pub fn can(&self, command: Command) -> bool {
        match command {
            _ if self.flight.take.is_some() => matches!(
                command,
                Command::Record | Command::Quit | Command::Look | Command::View(View::Observer | View::Stand)
            ),
            Command::Undo => self.history.can_go()[0],
            Command::Redo => self.history.can_go()[1],
            Command::Paste => self.clipping.is_some(),
            Command::Export => self.export.is_none(),
            Command::FindMissing => !self.history.gaps().is_empty(),
            Command::CleanUp => self.path().is_some(),
            Command::Flip => !self.selection().is_empty(),
            Command::CopyPlane | Command::DeletePlane | Command::SelectAll => self.chosen_plane().is_some(),
            Command::LoopAll => self.range.is_some(),
            _ => true,
        }
    }

    pub fn obey(&mut self, command: Command) {
        if command == Command::Cancel {
            return self.cancel();
        }
        self.lift();
        if !self.can(command) {
            return;
        }
        self.bell.ring();
        let (frame, last) = (self.frame(), f64::from(self.scene().frames - 1));
        match command {
            Command::New => self.leave(Leaving::New),
            Command::Quit => self.leave(Leaving::Quit),
            Command::Save => self.save(None, None),
            Command::Open => self.question = Some(Question::Choose(Purpose::Open)),
            Command::SaveAs => self.question = Some(Question::Choose(Purpose::SaveAs(None))),
            Command::Import => self.question = Some(Question::Choose(Purpose::Import)),
            Command::FindMissing => self.question = Some(Question::Gaps),
            Command::CleanUp => self.offer_clean_up(),
            Command::Export if !self.history.gaps().is_empty() => self.question = Some(Question::Gaps),
            Command::Export => self.question = Some(Question::Export),
            Command::Help => self.question = Some(Question::Help),
            Command::Undo | Command::Redo => {
                self.hand = Default::default();
                self.change(|history| if command == Command::Undo { history.undo() } else { history.redo() });
            }
            Command::Cut | Command::Copy | Command::Delete if !self.selection().is_empty() => {
                self.clip_figures(command != Command::Delete, command != Command::Copy)
            }
            Command::Copy => self.clip_key(),
            Command::Cut => {
                self.clip_key();
                // Only art outlives its key.
                if let Some(Clipping::Key(_, _, Some(_))) = self.clipping {
                    self.delete_key();
                }
            }
            Command::Delete => self.delete_key(),
            Command::Cancel => {}
            Command::Paste => match &self.clipping {
                Some(Clipping::Key(row, from, art)) => self.paste_key(*row, *from, art.clone()),
                _ => self.paste_figures(),
            },
            Command::SelectAll => self.select_all(),
            Command::Flip => self.move_selection(|bounds| Affine::reflect(bounds.center(), (0.0, 1.0))),
            Command::SetKey => self.set_key(),
            Command::RepeatKey { is_linked } => {
                let before = self.document().keys(self.row).iter().rposition(|key| frame_of(*key) < frame);
                before.into_iter().for_each(|key| self.copy_key(self.row, key, frame, is_linked));
            }
            Command::AddDrawing | Command::AddBackdrop | Command::AddFountain => {
                let edit = self.new_plane(command);
                if self.apply(&edit) {
                    self.choose(Row::Art(self.scene().planes.len() - 1));
                }
            }
            Command::CopyPlane if self.apply(&Edit::CopyPlane(self.plane)) => {
                self.choose(Row::Art(self.scene().planes.len() - 1))
            }
            Command::CopyPlane => {}
            Command::DeletePlane => _ = self.apply(&Edit::DeletePlane(self.plane)),
            Command::Play if self.screening.run.is_some() => self.go_to(frame.floor()),
            Command::Play if last == 0.0 && self.range.is_none() => {
                self.say("The film has one frame. Move the playhead on, and draw a second key")
            }
            Command::Play => self.screening.run = Some(Run::Loop(self.range.unwrap_or([0.0, last]))),
            Command::Step(by) => self.go_to(if by > 0 { frame.floor() } else { frame.ceil() } + f64::from(by)),
            Command::Hop(by) => {
                let frames = self
                    .document()
                    .keys(self.row)
                    .into_iter()
                    .map(frame_of)
                    .filter(|own| (own - frame) * f64::from(by) > 0.0);
                self.go_to(frames.min_by(|a, b| (a - frame).abs().total_cmp(&(b - frame).abs())).unwrap_or(frame));
            }
            Command::First => self.go_to(self.range.map_or(0.0, |[first, _]| first)),
            Command::Last => self.go_to(self.range.map_or(last, |[_, last]| last)),
            Command::LoopEnd(end) => {
                let mut range = self.range.unwrap_or([0.0, last]);
                range[end] = frame;
                self.set_range(Some(range));
            }
            Command::LoopAll => self.set_range(None),
            Command::Fly => {
                self.flight.has_keys ^= true;
                self.flight.hear(Instant::now(), Signal::FocusLost);
                self.view = if self.view == View::Flat { View::Observer } else { self.view };
            }
            Command::Record => self.record(),
            Command::Tool(tool) => self.take_up(tool),
            Command::Resize(by) => self
                .kit
                .size()
                .into_iter()
                .for_each(|size| *size = (*size * by).clamp(*Kit::SIZES.start(), *Kit::SIZES.end())),
            Command::View(view) => {
                self.kit.tool = match (self.view, view, self.kit.tool) {
                    (_, View::Stand, _) => Tool::Move,
                    (_, View::Flat, Tool::Move) => Tool::Pen,
                    (_, View::Flat, Tool::Pose) => Tool::Bone,
                    (_, View::Observer, Tool::Bone) => Tool::Pose,
                    (.., tool) => tool,
                };
                self.view = view;
            }
            Command::Look => {
                self.look = if self.look == Look::Scope { Look::Colour } else { Look::Scope };
                self.screening.pace.start_again();
            }
            Command::OnionSkins => self.kit.has_onion_skins ^= true,
            Command::Zoom(by) => self.panels.zoom(by),
            Command::Fit => self.panels.start_again(),
        }
    }

    /// Stops there.
    pub fn go_to(&mut self, frame: f64) {
        self.screening.run = None;
        self.screening.seek(frame);
    }

    pub(super) fn set_range(&mut self, range: Option<[f64; 2]>) {
        self.range =
            range.map(|[a, b]| [a.min(b).max(0.0).floor(), a.max(b).floor()]).filter(|[first, last]| first < last);
        let range = self.range.unwrap_or([0.0, f64::from(self.scene().frames - 1)]);
        self.screening.run = self.screening.run.map(|_| Run::Loop(range));
    }

    /// Paint cannot be seen on the scope, nor a plane's place or pose in the flat view. That shows a figure at rest.
    fn take_up(&mut self, tool: Tool) {
        self.kit.tool = tool;
        if tool == Tool::Seed || tool.implement().is_some() {
            self.look = Look::Colour;
        }
        if tool == Tool::Bone {
            self.choose_figure();
        }
        self.view = match (tool, self.view) {
            (Tool::Move | Tool::Pose, View::Flat) => View::Observer,
            (Tool::Bone, _) => View::Flat,
            (_, view) => view,
        };
    }

    pub(super) fn new_plane(&self, command: Command) -> Edit {
        let size = self.scene().size;
        let (name, art) = match command {
            Command::AddBackdrop => ("backdrop", Some(Own::Board(Board::blank(size).into()))),
            Command::AddFountain => ("fountain", None),
            _ => ("drawing", Some(Own::Sketch(Sketch::blank(size).into()))),
        };
        Edit::AddPlane {
            name: name.into(),
            depth: self.free_depth(command == Command::AddBackdrop),
            art: art.map(Piece::Own),
        }
    }
}
