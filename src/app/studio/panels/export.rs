//! The dialog that sets up an export.

use std::path::{Path, PathBuf};

use egui::{Button, ComboBox, DragValue, TextEdit, Ui};

use super::form::row;
use super::theme::WARNING;
use crate::app::film::{Job, SignalDevice};
use crate::app::studio::Studio;
use crate::app::studio::filing::{Purpose, Question};
use crate::cel::display_list::Look;
use crate::cel::limits;
use crate::formats::file;
use crate::host::FrameSource;
use crate::scene::SignalSettings;

/// Each format's extension, its name, and whether it can leave the background out.
const FORMATS: [(&str, &str, bool); 10] = [
    ("mp4", "MP4 video", false),
    ("webm", "WebM video", true),
    ("mov", "ProRes video", true),
    ("gif", "GIF", true),
    ("apng", "Animated PNG", true),
    ("png", "PNG sequence", true),
    ("exr", "EXR sequence", true),
    ("svg", "SVG sequence", true),
    ("wav", "XY sound, for a scope", false),
    ("ild", "ILDA, for a laser", false),
];

/// The settings in the export dialog.
pub struct ExportDialog {
    /// The output's path, which is relative to the scene's folder unless it is absolute.
    pub name: String,
    look: Look,
    width: u32,
    fps: f64,
    /// The first and last frames to export, counted at the scene's own frame rate.
    frames: [u32; 2],
    has_alpha: bool,
    /// The name of the one plane to film, if there is one.
    plane: Option<String>,
    rig: SignalDevice,
    /// Whether the name field should take the keyboard focus.
    is_new: bool,
    /// The existing file that Enter has already declined to replace once. A second Enter replaces it.
    warned: Option<PathBuf>,
}

impl ExportDialog {
    /// A dialog with the scene's settings. `name` is the file name from the previous export dialog, if there was one.
    pub fn new(studio: &Studio, name: Option<String>) -> Self {
        let (scene, stem) = (
            studio.scene(),
            studio.path().and_then(Path::file_stem).map_or("film".into(), |stem| stem.to_string_lossy()),
        );
        let frames =
            studio.range.map_or([0, scene.frames - 1], |range| range.map(|frame| (frame as u32).min(scene.frames - 1)));
        Self {
            name: name.unwrap_or(format!("{stem}.mp4")),
            look: studio.look,
            width: scene.size[0],
            fps: scene.fps,
            frames,
            has_alpha: false,
            plane: None,
            rig: SignalDevice::default(),
            is_new: true,
            warned: None,
        }
    }

    pub fn path(&self, studio: &Studio) -> PathBuf {
        studio.path().unwrap_or("film".as_ref()).with_file_name(self.name.trim())
    }

    fn set_format(&mut self, extension: &str) {
        let bare = Path::new(&self.name).with_extension("").to_string_lossy().into_owned();
        let bare = file::numbering(&bare)
            .map_or(bare.clone(), |(before, _, after)| format!("{}{after}", before.trim_end_matches(['/', '-', '_'])));
        self.name = if matches!(extension, "png" | "exr" | "svg") {
            format!("{bare}/%04d.{extension}")
        } else {
            format!("{bare}.{extension}")
        };
    }

    /// Draws the settings of the device that a signal is for.
    fn signal_rows(&mut self, ui: &mut Ui, is_ilda: bool) {
        let SignalDevice { rate, pps, has_blanking, is_indexed, .. } = &mut self.rig;
        if !is_ilda {
            row(ui, "Sample rate".into(), |ui, _| {
                for own in [48_000, SignalDevice::USUAL_RATE, 192_000] {
                    let is_chosen = rate.unwrap_or(SignalDevice::USUAL_RATE) == own;
                    *rate =
                        if ui.radio(is_chosen, format!("{} kHz  ", own / 1000)).clicked() { Some(own) } else { *rate };
                }
            });
            row(ui, "".into(), |ui, _| ui.checkbox(has_blanking, "A third channel, for blanking"));
            *pps = None;
            return;
        }
        row(ui, "Laser speed".into(), |ui, _| {
            let field = DragValue::new(pps.get_or_insert(SignalSettings::USUAL_PPS))
                .range(limits::PPS)
                .speed(100)
                .max_decimals(0);
            ui.add(field.update_while_editing(false)).accessible_name("Points a second");
            ui.weak(" points a second");
        });
        row(ui, "ILDA format".into(), |ui, _| {
            ui.spacing_mut().item_spacing.x = 14.0;
            [(false, "5, true colour"), (true, "1, the usual palette")]
                .map(|(own, name)| ui.radio_value(is_indexed, own, name))
        });
    }

    /// Draws the dialog, and returns whether it should close.
    pub fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        let scene = studio.scene().clone();
        let height = (f64::from(self.width) * f64::from(scene.size[1]) / f64::from(scene.size[0]))
            .round()
            .clamp(1.0, limits::FRAME_SIDE_PX.into()) as u32;
        ui.set_width(420.0);
        ui.heading("Export the film");
        let is_entered = row(ui, "File".into(), |ui, _| {
            let field = ui
                .add_sized(
                    [ui.available_width() - 32.0, 22.0],
                    TextEdit::singleline(&mut self.name).align(egui::Align2::LEFT_CENTER),
                )
                .accessible_name("Film's file");
            if std::mem::take(&mut self.is_new) {
                field.request_focus();
                super::select_text(ui, field.id, &self.name);
            }
            if ui.button("…").accessible_name("Choose the film's file").clicked() {
                studio.question = Some(Question::Choose(Purpose::Export));
            }
            field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
        });
        let extension = file::extension(self.name.trim().as_ref());
        let format = FORMATS.iter().find(|(own, ..)| *own == extension);
        row(ui, "Format".into(), |ui, _| {
            let list = ComboBox::from_id_salt("format")
                .width(160.0)
                .height(320.0)
                .selected_text(format.map_or("", |(_, name, _)| name));
            let chosen = list.show_ui(ui, |ui| {
                FORMATS.iter().filter(|(own, name, _)| ui.selectable_label(*own == extension, *name).clicked()).last()
            });
            chosen.response.accessible_name("Format");
            chosen.inner.flatten().into_iter().for_each(|(extension, ..)| self.set_format(extension));
        });
        let (is_signal, is_svg) = (matches!(&*extension, "wav" | "ild"), extension == "svg");
        if is_signal {
            self.signal_rows(ui, extension == "ild");
        } else {
            row(ui, "Look".into(), |ui, _| {
                ui.spacing_mut().item_spacing.x = 14.0;
                let names = if is_svg { ["The scope's lines", "Editable art"] } else { ["The scope", "In colour"] };
                [(Look::Scope, names[0]), (Look::Colour, names[1])]
                    .map(|(look, name)| ui.radio_value(&mut self.look, look, name))
            });
            row(ui, "Size".into(), |ui, _| {
                let field = DragValue::new(&mut self.width).range(1..=limits::FRAME_SIDE_PX).speed(4);
                ui.add(field.update_while_editing(false)).accessible_name("Film's width");
                ui.weak(format!(" by {height} pixels"));
            });
        }
        row(ui, "Planes".into(), |ui, _| {
            let list = ComboBox::from_id_salt("planes").width(160.0).height(320.0);
            let list = list.selected_text(self.plane.as_ref().map_or("All".into(), |name| format!("Only {name}")));
            let shown = list.show_ui(ui, |ui| {
                ui.selectable_value(&mut self.plane, None, "All");
                for name in scene.planes.iter().map(|plane| &plane.name) {
                    self.has_alpha |=
                        ui.selectable_value(&mut self.plane, Some(name.clone()), format!("Only {name}")).clicked();
                }
            });
            shown.response.accessible_name("Planes to film");
        });
        row(ui, "Frames".into(), |ui, _| {
            ui.add(DragValue::new(&mut self.frames[0]).range(0..=scene.frames - 1)).accessible_name("From frame");
            ui.weak(" to ");
            let first = self.frames[0];
            ui.add(DragValue::new(&mut self.frames[1]).range(first..=scene.frames - 1).update_while_editing(false))
                .accessible_name("To frame");
            ui.weak("  at ");
            ui.add(DragValue::new(&mut self.fps).range(limits::FPS).speed(0.2).max_decimals(3).suffix(" fps"))
                .accessible_name("Film's rate");
        });
        let is_editable = is_svg && self.look == Look::Colour;
        let can_be_clear = format.is_some_and(|(.., can)| *can) && is_svg == is_editable;
        row(ui, "".into(), |ui, _| {
            ui.add_enabled(can_be_clear, egui::Checkbox::new(&mut self.has_alpha, "Leave the background out"))
        });
        let output = self.path(studio);
        let is_there =
            output.exists() || output.parent().is_some_and(|folder| folder.exists() && self.name.contains("/%"));
        self.is_new |= is_entered;
        let is_entered = is_entered && (!is_there || self.warned.replace(output.clone()).as_ref() == Some(&output));
        let (is_started, is_cancelled) = super::dialogs::answers(ui, |ui| {
            let start = ui
                .add_enabled(format.is_some(), Button::new(if is_there { "Replace" } else { "Export" }).selected(true));
            let answers = (start.clicked() || is_entered && format.is_some(), ui.button("Cancel").clicked());
            is_there.then(|| ui.colored_label(WARNING, "There is already a file of that name."));
            answers
        });
        if is_started {
            let last = FrameSource::length(&scene, self.fps) - 1;
            let [from, end] = [self.frames[0], self.frames[1] + 1]
                .map(|frame| (f64::from(frame) * self.fps / scene.fps - 1e-6).ceil() as u32);
            let is_still = matches!(&*extension, "png" | "exr" | "svg") && file::numbering(&self.name).is_none();
            let frames = if is_still {
                [((studio.frame() * self.fps / scene.fps) as u32).min(last); 2]
            } else {
                [from.min(last), end.saturating_sub(1).max(from).min(last)]
            };
            let (size, has_alpha) = (Some([self.width, height]), self.has_alpha && can_be_clear);
            studio.start_export(
                Job {
                    output,
                    frames: Some(frames[0]..=frames[1]),
                    size,
                    fps: Some(self.fps),
                    has_alpha,
                    is_editable,
                    planes: self.plane.iter().cloned().collect(),
                    rig: if is_signal { self.rig.clone() } else { SignalDevice::default() },
                    ..Job::default()
                },
                self.look,
            );
        }
        is_started || is_cancelled
    }
}
