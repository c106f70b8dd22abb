//! The studio's panels and dialogs, one to a file. They hold no part of the document: they read it, and give the studio
//! edits and commands. This file lays them out, and `form`, `pointer` and `theme` hold the parts that they share.

mod body;
mod chooser;
mod dialogs;
mod drawings;
mod ease;
mod effects;
mod export;
mod figure;
pub mod form;
mod inspector;
mod key_lists;
mod menus;
mod outside;
mod palette;
mod picture_area;
mod pointer;
mod theme;
mod timeline;
mod toolbar;

use egui::{Frame, Margin, Panel, Ui};

use super::{Studio, StudioView};
pub use chooser::PlayChooser;
pub use theme::{ACCENT, FAULT, WARNING};

/// What the widgets remember from one pass to the next.
#[derive(Default)]
pub struct Panels {
    /// The egui context that has been given the theme and holds the thumbnails.
    context: Option<egui::Context>,
    picture_area: picture_area::PictureArea,
    outside: outside::OutsideView,
    timeline: timeline::Timeline,
    tab: inspector::Tab,
    /// The setting that is being typed in place of its usual widget.
    typed: Option<u64>,
    mixed: egui::ecolor::HsvaGamma,
    chooser: Option<chooser::Chooser>,
    dialog: Option<export::ExportDialog>,
    exported: Option<String>,
    /// The row that the timeline was last scrolled to.
    row: Option<super::Row>,
    has_panned: bool,
}

impl Panels {
    pub fn zoom(&mut self, by: f32) {
        self.picture_area.zoom_about(by, egui::Vec2::ZERO);
    }

    /// Turns the picture on the screen, and mirrors it if asked to.
    pub fn turn(&mut self, degrees: f64, mirrors: bool) {
        let area = &mut self.picture_area;
        area.is_mirrored ^= mirrors;
        area.degrees = (if mirrors { -area.degrees } else { area.degrees } + degrees + 180.0).rem_euclid(360.0) - 180.0;
    }

    pub fn picture_turn(&self) -> glam::DMat2 {
        self.picture_area.turn()
    }

    /// Resets the zoom and pan of every view, so that its contents fit.
    pub fn start_again(&mut self) {
        (self.picture_area, self.outside, self.timeline) = Default::default();
    }
}

/// Selects all the text of a field, so that typing replaces it.
fn select_text(ui: &Ui, field: egui::Id, text: &str) {
    let mut state = egui::TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    let [start, end] = [0, text.chars().count()].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(ui.ctx(), field);
}

impl Studio {
    /// Where the film's frame is in the window, in points.
    pub fn frame_rect(&self) -> egui::Rect {
        self.panels.picture_area.frame
    }

    /// Where a point of the world appears in the view from outside.
    pub fn seen_from_outside(&self, at: glam::DVec3) -> Option<egui::Pos2> {
        self.panels.outside.eye?.see(at)
    }

    /// The x position of a frame on the timeline.
    pub fn timeline_x(&self, frame: f64) -> Option<f32> {
        Some(self.panels.timeline.scale?.x(frame))
    }

    /// Imports dropped files into a new plane, or with Shift into the chosen one.
    fn catch_files(&mut self, ui: &Ui, view: egui::Rect) {
        let (dropped, is_hovering, is_shifted) = ui.input(|input| {
            (input.raw.dropped_files.clone(), !input.raw.hovered_files.is_empty(), input.modifiers.shift)
        });
        if is_hovering {
            ui.painter().rect(
                view.shrink(10.0),
                10.0,
                egui::Color32::from_black_alpha(190),
                (2.0, ACCENT),
                egui::StrokeKind::Inside,
            );
            let words = "Drop art for a new plane, or with Shift for a key of this one";
            ui.painter().text(
                view.center(),
                egui::Align2::CENTER_CENTER,
                words,
                egui::FontId::proportional(17.0),
                theme::TEXT,
            );
        }
        if !dropped.is_empty() && self.flight.take.is_none() {
            self.import(dropped.iter().map(|file| file.path().into()).collect(), is_shifted);
        }
    }

    /// Runs one egui pass over all the panels.
    pub fn show(&mut self, ui: &mut Ui) {
        if self.panels.context.as_ref() != Some(ui.ctx()) {
            theme::apply_theme(ui.ctx());
            (self.panels.context, self.previews) = (Some(ui.ctx().clone()), Default::default());
            return ui.ctx().request_discard("the theme has changed");
        }
        // Read these before the widgets run, so that the key that closes a field or a menu does nothing more.
        let (is_typing, is_asked) =
            (ui.ctx().text_edit_focused() || ui.ctx().any_popup_open(), self.question.is_some());
        // On Ctrl+S, commit the field that is being typed in, so that the save includes it.
        if ui.input(|input| input.modifiers.command && input.key_pressed(egui::Key::S)) {
            ui.memory_mut(egui::Memory::stop_text_input);
        }
        let frame = |x: i8, y: i8| Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(x, y));
        Panel::top("menus").exact_size(34.0).frame(frame(6, 0)).show(ui, |ui| menus::show(ui, self));
        Panel::bottom("status").exact_size(25.0).frame(frame(10, 0)).show(ui, |ui| toolbar::status(ui, self));
        Panel::left("tools")
            .exact_size(44.0)
            .resizable(false)
            .frame(frame(6, 6))
            .show(ui, |ui| toolbar::tools(ui, self));
        let inspector =
            Panel::right("inspector").default_size(self.preferences.inspector_width).size_range(250.0..=520.0);
        let inspector = inspector.frame(frame(10, 8)).show(ui, |ui| {
            // A child that overflows must not widen the panel, or the picture would move under the pen.
            let mut inside = ui.new_child(egui::UiBuilder::new().max_rect(ui.max_rect()));
            ui.take_available_space();
            inside.add_enabled_ui(self.flight.take.is_none(), |ui| {
                palette::show(ui, self);
                ui.add_space(8.0);
                inspector::show(ui, self);
            });
        });
        let most = (ui.available_height() * 0.6).max(90.0);
        let timeline = Panel::bottom("timeline")
            .resizable(true)
            .default_size(self.preferences.timeline_height)
            .size_range(90.0..=most);
        let timeline = timeline.frame(frame(0, 0)).show(ui, |ui| timeline::show(ui, self));
        // A panel that has only been squeezed by a small window keeps the size that it was given.
        if ui.input(|input| input.pointer.is_decidedly_dragging()) {
            self.preferences.inspector_width = inspector.response.rect.width();
            self.preferences.timeline_height = timeline.response.rect.height();
        }
        Panel::top("options").exact_size(34.0).frame(frame(10, 0)).show(ui, |ui| toolbar::options(ui, self));
        let whole = ui.available_rect_before_wrap();
        let mut view = whole;
        if self.view == StudioView::Stand {
            let (left, right) = whole.split_left_right_at_x((whole.left() + 0.54 * whole.width()).round());
            outside::show(ui, self, left);
            view = right;
        }
        picture_area::show(ui, self, view);
        self.catch_files(ui, whole);
        dialogs::show(ui, self);
        if !is_asked {
            menus::listen(ui, self, is_typing);
        }
        if !self.tool_state.is_down() && !ui.input(|input| input.pointer.any_down()) {
            self.history.seal();
            self.keep_preferences();
        }
        self.keep_unfinished(ui.ctx());
        self.previews.sweep();
    }
}
