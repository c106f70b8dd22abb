//! The toolbar, the settings of the chosen tool, and the status bar that says how to use it.

use std::time::Duration;

use egui::{Align, DragValue, Layout, RichText, Slider, Ui};

use super::menus::{button, word};
use super::theme::{self, DIM, FAULT, Icon, WARNING};
use crate::app::studio::preferences::OnionSkins;
use crate::app::studio::{Studio, StudioCommand, Tool, ToolSettings};

/// How long a notice stays in the status bar. An error stays until the next edit.
const LINGER: Duration = Duration::from_secs(8);

#[rustfmt::skip]
const TOOLS: [&[(Tool, Icon, &str)]; 6] = [
    &[
        (Tool::Select, "M6 3V19L10.5 15L13.5 21L16 19.8L13.2 14H19Z", "Click a line or drag a box; Shift adds. Drag to move, the squares to scale, the knob to turn"),
        (Tool::Reshape, "M2 19C8 19 7 10 12 10C17 10 16 19 22 19M12 7V2M9.5 4.5L12 2L14.5 4.5", "Drag to pull the lines near the pointer, or only those that are selected"),
    ],
    &[
        (Tool::Pen, "M4 20L5 15L16 4L20 8L9 19ZM14 6L18 10M5 15L9 19", "Draw. An inbetween becomes a key that holds what was showing. After the last key, a blank one is made"),
        (Tool::Line, "M4 20L20 4", "Drag a straight line. Shift keeps it to steps of 15°"),
        (Tool::Ellipse, "M2.5 12A9.5 7 0 1 0 21.5 12A9.5 7 0 1 0 2.5 12", "Drag an ellipse. Shift keeps it round"),
        (Tool::Eraser, "M9 20L3 14L13 4L21 12L13 20ZM8 9L16 17M13 20H21", "Rub out the chosen plane's lines or paint"),
        (Tool::Text, "M5 7V4H19V7M12 4V20M9 20H15", "Click to place text, and type its words above; a bar starts a new line. Shift-click adds another text"),
    ],
    &[
        (Tool::Guide, "M3 5V19M21 5V19M6 15C9 8 14 8 18 12M18 8V12H14", "Solid lines become dashed ones of the same colour. Drag between two to match them, with Shift to put that line in front; click a pin to undo that"),
        (Tool::Arc, "M3 20C5 4 19 4 21 20M10 8A2 2 0 1 0 14 8A2 2 0 1 0 10 8", "Drag a line or its path sideways to bend its arc, or along the path to make that part lead or lag. Right-click straightens it"),
        (Tool::Seed, "M4 11L11 4L19 12L12 19ZM4 11H18M8 2L11 5M21 16C19 19 19 21 21 21C23 21 23 19 21 16", "Click inside lines to colour them, on this key and all after it. Right-click takes a colour away"),
    ],
    &[
        (Tool::PaintPen, "M4 20L6 14L16 3L21 8L10 18ZM6 14L10 18M13 20H21", "Paint the backdrop with a crisp edge. Ctrl-click picks a colour"),
        (Tool::Brush, "M10 13L19 3L21 5L13 16ZM10 13C5 13 7 19 3 20C8 22 13 21 13 16", "Paint the backdrop softly. Ctrl-click picks a colour"),
        (Tool::Wash, "M12 3C8 9 5.5 12 5.5 15A6.5 6.5 0 0 0 18.5 15C18.5 12 16 9 12 3M9 15A3 3 0 0 0 12 18", "Lay a translucent wash on the backdrop. Each new one deepens it"),
        (Tool::Picker, "M4 20L5 16L14 7L17 10L8 19ZM12 5L19 12M14 7L17 4C19 2 22 5 20 7L17 10", "Click to take up a colour of the chosen plane"),
    ],
    &[(Tool::Move, "M12 2V22M2 12H22M9 5L12 2L15 5M9 19L12 22L15 19M5 9L2 12L5 15M19 9L22 12L19 15", "Arrows move, rings turn and the square scales. Place moves it for the whole film, and Animate sets a key here. From outside, drag a plane to change its depth")],
    &[
        (Tool::Bone, "M4 20L7 11L20 4L13 17ZM7 11L13 17", "Drag out a bone; start on another's end to go on from it. Shift-drag moves a joint, and a right click deletes a bone"),
        (Tool::Pose, "M9.5 4.5A2.5 2.5 0 1 0 14.5 4.5A2.5 2.5 0 1 0 9.5 4.5M12 7V14L7 21M12 14L16 17L15 22M5 12L12 9L17 10L20 6", "Drag a ring to reach, a bone to turn it, or the square to move it all. Shift-drag an end to nudge the clip to a mark"),
    ],
];

pub fn tools(ui: &mut Ui, studio: &mut Studio) {
    ui.spacing_mut().item_spacing.y = 2.0;
    egui::ScrollArea::vertical().scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden).show(
        ui,
        |ui| {
            for group in TOOLS {
                group.iter().for_each(|&(tool, icon, _)| {
                    _ = button(ui, studio, StudioCommand::Tool(tool), icon, 30.0, studio.tool_settings.tool == tool)
                });
                ui.add_space(9.0);
            }
        },
    );
}

fn onion_settings(ui: &mut Ui, onion: &mut OnionSkins) {
    ui.add(Slider::new(&mut onion.before, 0..=5).text("Keys before"));
    ui.add(Slider::new(&mut onion.after, 0..=5).text("Keys after"));
    ui.add(Slider::new(&mut onion.strength, 0.1..=1.0).max_decimals(2).text("Strength"));
}

pub fn options(ui: &mut Ui, studio: &mut Studio) {
    ui.horizontal_centered(|ui| {
        let tool_settings = &mut studio.tool_settings;
        let slider = |ui: &mut Ui, name: &str, slider: Slider| {
            let label = ui.label(RichText::new(name).color(DIM));
            ui.add(slider).labelled_by(label.id);
            ui.add_space(12.0);
        };
        tool_settings.size().into_iter().for_each(|size| {
            slider(ui, "Size", Slider::new(size, ToolSettings::SIZES).logarithmic(true).max_decimals(1))
        });
        match tool_settings.tool {
            Tool::Pen => slider(ui, "Steadying", Slider::new(&mut tool_settings.steadying, 0.0..=40.0).max_decimals(0)),
            Tool::PaintPen | Tool::Brush | Tool::Wash => {
                slider(ui, "Opacity", Slider::new(&mut tool_settings.opacity, 0.05..=1.0).max_decimals(2))
            }
            Tool::Select => {
                [
                    (StudioCommand::SelectAll, "All"),
                    (StudioCommand::Flip, "Flip"),
                    (StudioCommand::Resize(0.8), "Thinner"),
                    (StudioCommand::Resize(1.25), "Thicker"),
                    (StudioCommand::Recolour, "Recolour"),
                ]
                .into_iter()
                .for_each(|(command, label)| word(ui, studio, command, label, false));
            }
            Tool::Text => crate::app::studio::tools::text::field(ui, studio),
            Tool::Move => {
                for (sets_keys, name, tip) in [
                    (false, "Place", "A drag moves it for the whole film  (Shift+K)"),
                    (true, "Animate", "A drag sets a key at the playhead  (Shift+K)"),
                ] {
                    ui.radio_value(&mut studio.tool_settings.sets_keys, sets_keys, name).on_hover_text(tip);
                }
                ui.add_space(12.0);
                word(ui, studio, StudioCommand::SetKey, "Set key", false);
                word(ui, studio, StudioCommand::Fly, "Fly", studio.flight.has_keys);
                word(
                    ui,
                    studio,
                    StudioCommand::Record,
                    if studio.flight.take.is_some() { "Stop the take" } else { "Record" },
                    studio.flight.take.is_some(),
                );
                ui.add_space(12.0);
                ui.checkbox(&mut studio.tool_settings.keeps_size, "Keep size in the frame")
                    .on_hover_text("A plane that is dragged in depth grows or shrinks to look the same");
                ui.checkbox(&mut studio.tool_settings.steadies_takes, "Steady takes");
            }
            _ => {}
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            button(ui, studio, StudioCommand::Fit, theme::FIT, 24.0, false);
            let mut percent = studio.panels.picture_area.zoom * 100.0;
            if ui.add(DragValue::new(&mut percent).suffix("%").max_decimals(0)).accessible_name("Zoom").changed() {
                studio.panels.zoom(percent / 100.0 / studio.panels.picture_area.zoom);
            }
            if studio.panels.picture_area.degrees != 0.0 {
                let field = DragValue::new(&mut studio.panels.picture_area.degrees).suffix("°").max_decimals(0);
                ui.add(field).accessible_name("Turn of the view");
            }
            button(ui, studio, StudioCommand::Mirror, theme::MIRROR, 24.0, studio.panels.picture_area.is_mirrored);
            let settings = theme::button(ui, "M7 10L12 15L17 10", 18.0, "Onion skin settings", false);
            egui::Popup::menu(&settings)
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
                .show(|ui| onion_settings(ui, &mut studio.preferences.onion_skins));
            ui.add_space(-6.0);
            button(ui, studio, StudioCommand::OnionSkins, theme::ONION, 24.0, studio.tool_settings.has_onion_skins);
        });
    });
}

pub fn status(ui: &mut Ui, studio: &mut Studio) {
    studio.notice.take_if(|notice| !notice.is_fault && notice.since.elapsed() > LINGER);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        if let Some(export) = &studio.export {
            if ui.small_button("Cancel export").clicked() {
                export.cancel();
            }
            let left = export.seconds_left().map(|seconds| format!(", {seconds:.0} s left")).unwrap_or_default();
            ui.add(
                egui::ProgressBar::new(export.progress)
                    .desired_width(220.0)
                    .corner_radius(4)
                    .text(format!("Exporting: {:.0}%{left}", 100.0 * export.progress)),
            );
        }
        let gaps = studio.history.gaps().len();
        let missing = if gaps == 1 { "A file is missing…".into() } else { format!("{gaps} files are missing…") };
        if gaps > 0 && ui.small_button(RichText::new(missing).color(WARNING)).clicked() {
            studio.obey(StudioCommand::FindMissing);
        }
        let hint = TOOLS
            .iter()
            .copied()
            .flatten()
            .find(|(tool, ..)| *tool == studio.tool_settings.tool)
            .map_or("", |(.., hint)| hint);
        let (text, colour) = match &studio.notice {
            _ if studio.flight.take.is_some() => {
                ("Recording. Fly with the gamepad, or W A S D R F and the mouse. Enter ends the take", FAULT)
            }
            Some(notice) if notice.is_fault => (&*notice.text, FAULT),
            Some(notice) => {
                ui.ctx().request_repaint_after(LINGER.saturating_sub(notice.since.elapsed()));
                (&*notice.text, theme::TEXT)
            }
            None if studio.flight.has_keys => {
                ("Fly with W A S D R F and the mouse. K sets a key, Enter records a take, and Escape leaves", WARNING)
            }
            None if studio.flight.overrides.subjects().next().is_some() => {
                ("This is not on a key yet. K sets one here, and Escape puts it back", WARNING)
            }
            None => (hint, DIM),
        };
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(egui::Label::new(RichText::new(text).color(colour).size(12.5)).truncate())
        });
    });
}
