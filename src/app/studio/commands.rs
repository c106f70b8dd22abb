//! The commands that the studio's menus, buttons and shortcuts ask for, and how each is carried out.

use std::time::Instant;

use kurbo::Affine;

use super::document::tables::frame_of;
use super::filing::{Leaving, Purpose, Question};
use super::player::PlayRange;
use super::sheet::Retiming;
use super::{
    Clipboard, Edit, KeyArt, PaintBoard, Row, Sketch, Studio, StudioView, TablePath, Tool, ToolSettings, UnsavedArt,
};
use crate::app::controls::InputEvent;
use crate::cel::display_list::Look;

/// A request from a menu, a button or a shortcut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StudioCommand {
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
    /// Cut, copy and delete act on the selected lines, or else on the chosen keys, or else on the key at the playhead.
    Cut,
    Copy,
    Paste,
    Delete,
    SelectAll,
    /// Abandons a drag or, if there is none, clears the selection.
    Cancel,
    Flip,
    Recolour,
    /// Sets a key on the chosen row with what is at the playhead. After a plane's last drawing, the new key is empty.
    SetKey,
    BlankKey,
    /// Changes whether dragging a handle sets a key or places its subject.
    Keying,
    ChooseKeys,
    /// Moves the chosen keys by some frames.
    ShiftKeys(i32),
    StretchKeys(f64),
    InsertFrames,
    RemoveFrames,
    /// Puts a range on ones, twos or threes.
    PutOn(u8),
    /// Shows the chosen plane's drawing of this index from the playhead on.
    Expose(usize),
    ExposeNext(isize),
    /// Shows the next key, or the previous one if negative, for as long as the shortcut is held.
    FlipTo(i32),
    /// Changes one of the chosen plane's flags: `hidden`, `solo` or `locked`.
    Toggle(&'static str),
    /// Copies the previous key to the playhead. A linked copy shares its art, and any other gets its own.
    RepeatKey {
        is_linked: bool,
    },
    AddDrawing,
    AddRough,
    AddBackdrop,
    AddFountain,
    CopyPlane,
    DeletePlane,
    Play,
    Step(i32),
    /// Goes to the next key of the chosen row, or to the previous one if negative.
    Hop(i32),
    First,
    Last,
    /// Makes the playhead the loop's first frame (0) or its last (1).
    LoopEnd(usize),
    LoopAll,
    Fly,
    Record,
    Tool(Tool),
    Resize(f64),
    View(StudioView),
    Look,
    OnionSkins,
    Zoom(f32),
    /// Turns the picture clockwise by some degrees.
    Turn(f64),
    Mirror,
    Fit,
    Help,
}

impl Studio {
    pub fn can(&self, command: StudioCommand) -> bool {
        match command {
            _ if self.flight.take.is_some() => matches!(
                command,
                StudioCommand::Record
                    | StudioCommand::Quit
                    | StudioCommand::Look
                    | StudioCommand::View(StudioView::Observer | StudioView::Stand)
            ),
            StudioCommand::Undo => self.history.can_go()[0],
            StudioCommand::Redo => self.history.can_go()[1],
            StudioCommand::Paste => self.clipboard.is_some(),
            StudioCommand::Export => self.export.is_none(),
            StudioCommand::FindMissing => !self.history.gaps().is_empty(),
            StudioCommand::CleanUp => self.path().is_some(),
            StudioCommand::Flip | StudioCommand::Recolour => !self.selection().is_empty(),
            StudioCommand::ShiftKeys(_) => !self.chosen_keys.is_empty(),
            StudioCommand::StretchKeys(_) => self.chosen_keys.is_several(),
            StudioCommand::CopyPlane
            | StudioCommand::DeletePlane
            | StudioCommand::SelectAll
            | StudioCommand::BlankKey
            | StudioCommand::Toggle(_)
            | StudioCommand::Expose(_)
            | StudioCommand::ExposeNext(_) => self.chosen_plane().is_some(),
            StudioCommand::LoopAll => self.range.is_some(),
            _ => true,
        }
    }

    pub fn obey(&mut self, command: StudioCommand) {
        if command == StudioCommand::Cancel {
            return self.cancel();
        }
        self.lift();
        if !self.can(command) {
            return;
        }
        self.waker.ring();
        let (frame, last) = (self.frame(), f64::from(self.scene().frames - 1));
        match command {
            StudioCommand::New => self.leave(Leaving::New),
            StudioCommand::Quit => self.leave(Leaving::Quit),
            StudioCommand::Save => self.save(None, None),
            StudioCommand::Open => self.question = Some(Question::Choose(Purpose::Open)),
            StudioCommand::SaveAs => self.question = Some(Question::Choose(Purpose::SaveAs(None))),
            StudioCommand::Import => self.question = Some(Question::Choose(Purpose::Import)),
            StudioCommand::FindMissing => self.question = Some(Question::Gaps),
            StudioCommand::CleanUp => self.offer_clean_up(),
            StudioCommand::Export if !self.history.gaps().is_empty() => self.question = Some(Question::Gaps),
            StudioCommand::Export => self.question = Some(Question::Export),
            StudioCommand::Help => self.question = Some(Question::Help),
            StudioCommand::Undo | StudioCommand::Redo => {
                (self.tool_state, self.chosen_keys) = Default::default();
                self.change(|history| if command == StudioCommand::Undo { history.undo() } else { history.redo() });
            }
            StudioCommand::Cut | StudioCommand::Copy | StudioCommand::Delete if !self.selection().is_empty() => {
                self.clip_figures(command != StudioCommand::Delete, command != StudioCommand::Copy)
            }
            StudioCommand::Copy | StudioCommand::Cut if self.chosen_keys.is_several() => {
                self.clipboard = Some(Clipboard::Keys(self.chosen_keys.clone(), command == StudioCommand::Cut));
                self.say("Move the playhead to where the keys are to go, and paste");
            }
            StudioCommand::Delete if self.chosen_keys.is_several() => {
                _ = self.retime(&self.chosen_keys.clone(), None, false)
            }
            StudioCommand::Copy => self.clip_key(),
            StudioCommand::Cut => {
                self.clip_key();
                // Only a key with art can be pasted once it is gone, so any other key is copied and not deleted.
                if let Some(Clipboard::Key(_, _, Some(_))) = self.clipboard {
                    self.delete_key();
                }
            }
            StudioCommand::Delete => self.delete_key(),
            StudioCommand::Cancel => {}
            StudioCommand::Paste => match &self.clipboard {
                Some(Clipboard::Key(row, from, art)) => self.paste_key(*row, *from, art.clone()),
                Some(Clipboard::Keys(keys, is_cut)) => {
                    let (keys, is_cut) = (keys.clone(), *is_cut);
                    let retiming = keys.span().map(|[first, _]| Retiming::shift(frame - first));
                    if self.retime(&keys, retiming, !is_cut) {
                        self.clipboard = Some(Clipboard::Keys(self.chosen_keys.clone(), false));
                    }
                }
                _ => self.paste_figures(),
            },
            StudioCommand::SelectAll => self.select_all(),
            StudioCommand::Flip => self.move_selection(|bounds| Affine::reflect(bounds.center(), (0.0, 1.0))),
            StudioCommand::Recolour => self.recolour_selection(),
            StudioCommand::SetKey => self.set_key(),
            StudioCommand::BlankKey => self.set_blank_key(),
            StudioCommand::Keying => self.tool_settings.sets_keys ^= true,
            StudioCommand::ChooseKeys => self.choose_all_keys(),
            StudioCommand::ShiftKeys(by) => {
                _ = self.retime(&self.chosen_keys.clone(), Some(Retiming::shift(by.into())), false)
            }
            StudioCommand::StretchKeys(ratio) => self.stretch_keys(ratio),
            StudioCommand::InsertFrames | StudioCommand::RemoveFrames => {
                self.splice_frames(command == StudioCommand::RemoveFrames)
            }
            StudioCommand::PutOn(step) => self.put_on(step),
            StudioCommand::Expose(index) => self.expose(index),
            StudioCommand::ExposeNext(by) => self.expose_next(by),
            StudioCommand::FlipTo(by) => match self.flipped_from.take() {
                Some(frame) => self.go_to(frame),
                None => {
                    self.go_to(self.neighbouring_key(Row::Art(self.plane), by));
                    self.flipped_from = Some(frame);
                }
            },
            StudioCommand::Toggle(flag) => self.toggle(self.plane, flag),
            StudioCommand::RepeatKey { is_linked } => {
                let before = self.document().keys(self.row).iter().rposition(|key| frame_of(*key) < frame);
                before.into_iter().for_each(|key| self.copy_key(self.row, key, frame, is_linked));
            }
            StudioCommand::AddDrawing
            | StudioCommand::AddRough
            | StudioCommand::AddBackdrop
            | StudioCommand::AddFountain => {
                let edit = self.new_plane(command);
                if self.apply(&edit) {
                    self.choose(Row::Art(self.scene().planes.len() - 1));
                }
            }
            StudioCommand::CopyPlane if self.apply(&Edit::CopyPlane(self.plane)) => {
                self.choose(Row::Art(self.scene().planes.len() - 1))
            }
            StudioCommand::CopyPlane => {}
            StudioCommand::DeletePlane => _ = self.apply(&Edit::DeletePlane(self.plane)),
            StudioCommand::Play if self.studio_player.run.is_some() => self.go_to(frame.floor()),
            StudioCommand::Play if last == 0.0 && self.range.is_none() => {
                self.say("The film has one frame. Move the playhead on, and draw a second key")
            }
            StudioCommand::Play => self.studio_player.run = Some(PlayRange::Loop(self.range.unwrap_or([0.0, last]))),
            StudioCommand::Step(by) => self.go_to(if by > 0 { frame.floor() } else { frame.ceil() } + f64::from(by)),
            StudioCommand::Hop(by) => self.go_to(self.neighbouring_key(self.row, by)),
            StudioCommand::First => self.go_to(self.range.map_or(0.0, |[first, _]| first)),
            StudioCommand::Last => self.go_to(self.range.map_or(last, |[_, last]| last)),
            StudioCommand::LoopEnd(end) => {
                let mut range = self.range.unwrap_or([0.0, last]);
                range[end] = frame;
                self.set_range(Some(range));
            }
            StudioCommand::LoopAll => self.set_range(None),
            StudioCommand::Fly => {
                self.flight.has_keys ^= true;
                self.flight.hear(Instant::now(), InputEvent::FocusLost);
                self.view = if self.view == StudioView::Flat { StudioView::Observer } else { self.view };
            }
            StudioCommand::Record => self.record(),
            StudioCommand::Tool(tool) => self.select_tool(tool),
            StudioCommand::Resize(by) if self.tool_settings.tool == Tool::Select => self.thicken_selection(by),
            StudioCommand::Resize(by) => {
                self.tool_settings.size().into_iter().for_each(|size| {
                    *size = (*size * by).clamp(*ToolSettings::SIZES.start(), *ToolSettings::SIZES.end())
                })
            }
            StudioCommand::View(view) => {
                self.tool_settings.tool = match (self.view, view, self.tool_settings.tool) {
                    (_, StudioView::Stand, _) => Tool::Move,
                    (_, StudioView::Flat, Tool::Move) => Tool::Pen,
                    (_, StudioView::Flat, Tool::Pose) => Tool::Bone,
                    (_, StudioView::Observer, Tool::Bone) => Tool::Pose,
                    (.., tool) => tool,
                };
                self.view = view;
            }
            StudioCommand::Look => {
                self.look = if self.look == Look::Scope { Look::Colour } else { Look::Scope };
                self.studio_player.pace.start_again();
            }
            StudioCommand::OnionSkins => self.tool_settings.has_onion_skins ^= true,
            StudioCommand::Zoom(by) => self.panels.zoom(by),
            StudioCommand::Turn(degrees) => self.panels.turn(degrees, false),
            StudioCommand::Mirror => self.panels.turn(0.0, true),
            StudioCommand::Fit => self.panels.start_again(),
        }
    }

    /// The frame of a row's next key, or of its previous one if `by` is negative. If there is none, it is the playhead's.
    fn neighbouring_key(&self, row: Row, by: i32) -> f64 {
        let (frame, frames) = (self.frame(), self.document().keys(row).into_iter().map(frame_of));
        let beyond = frames.filter(|own| (own - frame) * f64::from(by) > 0.0);
        beyond.min_by(|a, b| (a - frame).abs().total_cmp(&(b - frame).abs())).unwrap_or(frame)
    }

    /// Sets one of a plane's flags if it is clear, and clears it if it is set.
    pub(super) fn toggle(&mut self, plane: usize, flag: &str) {
        let place = TablePath::plane(plane);
        let is_set = self.document().field(&place, flag).and_then(|own| own.as_bool()).unwrap_or_default();
        self.apply(&if is_set { Edit::unset(place, flag) } else { Edit::set(place, flag, true) });
    }

    /// Stops playing, and moves the playhead to `frame`.
    pub fn go_to(&mut self, frame: f64) {
        (self.studio_player.run, self.flipped_from) = (None, None);
        self.studio_player.seek(frame);
    }

    pub(super) fn set_range(&mut self, range: Option<[f64; 2]>) {
        self.range =
            range.map(|[a, b]| [a.min(b).max(0.0).floor(), a.max(b).floor()]).filter(|[first, last]| first < last);
        let range = self.range.unwrap_or([0.0, f64::from(self.scene().frames - 1)]);
        self.studio_player.run = self.studio_player.run.map(|_| PlayRange::Loop(range));
    }

    /// Selects a tool, and switches to a look and a view in which it can work. Paint cannot be seen on the scope. The
    /// flat view shows neither a plane's position nor its pose, so it shows a figure at rest.
    fn select_tool(&mut self, tool: Tool) {
        self.tool_settings.tool = tool;
        if tool == Tool::Seed || tool.implement().is_some() {
            self.look = Look::Colour;
        }
        if tool == Tool::Bone {
            self.choose_figure();
        }
        self.view = match (tool, self.view) {
            (Tool::Move | Tool::Pose, StudioView::Flat) => StudioView::Observer,
            (Tool::Bone, _) => StudioView::Flat,
            (_, view) => view,
        };
    }

    pub(super) fn new_plane(&self, command: StudioCommand) -> Edit {
        let size = self.scene().size;
        let (name, art) = match command {
            StudioCommand::AddBackdrop => ("backdrop", Some(UnsavedArt::Board(PaintBoard::blank(size).into()))),
            StudioCommand::AddFountain => ("fountain", None),
            StudioCommand::AddRough => ("rough", Some(UnsavedArt::Sketch(Sketch::blank(size).into()))),
            _ => ("drawing", Some(UnsavedArt::Sketch(Sketch::blank(size).into()))),
        };
        let (name, art, place) = (name.into(), art.map(KeyArt::Own), TablePath::plane(self.scene().planes.len()));
        if command != StudioCommand::AddRough {
            return Edit::AddPlane { name, depth: self.free_depth(command == StudioCommand::AddBackdrop), art };
        }
        // A rough is in blue pencil, at the depth of the plane that it is for, so that the two move together.
        let depth = self.chosen_plane().map_or_else(|| self.free_depth(false), |own| own.depth);
        let settings = [Edit::set(place.clone(), "rough", true), Edit::set(place, "ink", "#4a90e2")];
        Edit::All([Edit::AddPlane { name, depth, art }].into_iter().chain(settings).collect())
    }
}
