//! Every command's name and shortcuts, and the menus that list them.

use std::time::Instant;

use egui::{Button, Event, Key, KeyboardShortcut, Modifiers, Response, Ui};

use super::theme::{self, Icon};
use crate::app::controls::{self, InputEvent};
use crate::app::studio::{Studio, StudioCommand, StudioView, Tool};
use crate::cel::display_list::Look;

/// A command, its name, and its shortcuts. A name that begins with a dash has a rule above it.
pub type MenuEntry = (StudioCommand, &'static str, &'static [&'static str]);

#[rustfmt::skip]
pub const MENUS: [(&str, &[MenuEntry]); 8] = [
    ("File", &[
        (StudioCommand::New, "New", &["Ctrl+N"]),
        (StudioCommand::Open, "Open…", &["Ctrl+O"]),
        (StudioCommand::Save, "-Save", &["Ctrl+S"]),
        (StudioCommand::SaveAs, "Save as…", &["Ctrl+Shift+S"]),
        (StudioCommand::Import, "-Import art or sound…", &["Ctrl+I"]),
        (StudioCommand::Export, "Export…", &["Ctrl+E", "Ctrl+F12"]),
        (StudioCommand::FindMissing, "-Find missing files…", &[]),
        (StudioCommand::CleanUp, "Clean up unused art…", &[]),
        (StudioCommand::Quit, "-Quit", &["Ctrl+Q"]),
    ]),
    ("Edit", &[
        (StudioCommand::Undo, "Undo", &["Ctrl+Z"]),
        (StudioCommand::Redo, "Redo", &["Ctrl+Shift+Z", "Ctrl+Y"]),
        (StudioCommand::Cut, "-Cut", &["Ctrl+X"]),
        (StudioCommand::Copy, "Copy", &["Ctrl+C"]),
        (StudioCommand::Paste, "Paste", &["Ctrl+V"]),
        (StudioCommand::Delete, "Delete", &["Delete", "Backspace", "X"]),
        (StudioCommand::SelectAll, "-Select all", &["Ctrl+A"]),
        (StudioCommand::Cancel, "Select nothing", &["Escape", "Ctrl+Shift+A"]),
        (StudioCommand::Flip, "Flip the selection", &["H"]),
        (StudioCommand::Recolour, "Recolour the selection", &["Shift+R"]),
        (StudioCommand::Resize(0.8), "-Smaller brush, or thinner lines", &["["]),
        (StudioCommand::Resize(1.25), "Larger brush, or thicker lines", &["]"]),
    ]),
    ("Animate", &[
        (StudioCommand::SetKey, "Set a key", &["I", "K"]),
        (StudioCommand::BlankKey, "New blank key", &["Shift+I", "F7"]),
        (StudioCommand::RepeatKey { is_linked: false }, "Copy the last key here", &["Shift+D"]),
        (StudioCommand::RepeatKey { is_linked: true }, "Show the last key again here", &["Alt+D"]),
        (StudioCommand::Keying, "Handles set keys", &["Shift+K"]),
        (StudioCommand::Play, "-Play or pause", &["Space"]),
        (StudioCommand::Step(-1), "Frame before", &["Left", ","]),
        (StudioCommand::Step(1), "Frame after", &["Right", "."]),
        (StudioCommand::Step(-12), "Twelve frames before", &["Shift+Left"]),
        (StudioCommand::Step(12), "Twelve frames after", &["Shift+Right"]),
        (StudioCommand::Hop(-1), "Key before", &["Down"]),
        (StudioCommand::Hop(1), "Key after", &["Up"]),
        (StudioCommand::FlipTo(-1), "Flip to the key before", &["Y"]),
        (StudioCommand::FlipTo(1), "Flip to the key after", &["Shift+Y"]),
        (StudioCommand::First, "First frame", &["Home"]),
        (StudioCommand::Last, "Last frame", &["End"]),
        (StudioCommand::LoopEnd(0), "-Loop from here", &["Ctrl+Home"]),
        (StudioCommand::LoopEnd(1), "Loop to here", &["Ctrl+End"]),
        (StudioCommand::LoopAll, "Loop the whole film", &["Alt+P"]),
        (StudioCommand::Fly, "-Fly by keyboard", &["Shift+F"]),
        (StudioCommand::Record, "Record a take", &["Ctrl+R"]),
    ]),
    ("Timing", &[
        (StudioCommand::ChooseKeys, "Choose the row's keys, then all", &["Shift+A"]),
        (StudioCommand::ShiftKeys(-1), "Keys a frame earlier", &["Alt+Left"]),
        (StudioCommand::ShiftKeys(1), "Keys a frame later", &["Alt+Right"]),
        (StudioCommand::StretchKeys(2.0), "Keys twice as far apart", &["Alt+Up"]),
        (StudioCommand::StretchKeys(0.5), "Keys half as far apart", &["Alt+Down"]),
        (StudioCommand::InsertFrames, "-Insert a frame", &["F5"]),
        (StudioCommand::RemoveFrames, "Remove a frame", &["Shift+F5"]),
        (StudioCommand::PutOn(1), "-On ones", &["Ctrl+1"]),
        (StudioCommand::PutOn(2), "On twos", &["Ctrl+2"]),
        (StudioCommand::PutOn(3), "On threes", &["Ctrl+3"]),
        (StudioCommand::ExposeNext(-1), "-Expose the drawing before", &["PageUp"]),
        (StudioCommand::ExposeNext(1), "Expose the drawing after", &["PageDown"]),
    ]),
    ("Planes", &[
        (StudioCommand::AddDrawing, "New plane of drawings", &["Insert"]),
        (StudioCommand::AddRough, "New rough", &["Alt+Insert"]),
        (StudioCommand::AddBackdrop, "New backdrop", &["Shift+Insert"]),
        (StudioCommand::AddFountain, "New fountain", &[]),
        (StudioCommand::Toggle("hidden"), "-Hide or show the plane", &["Shift+H"]),
        (StudioCommand::Toggle("solo"), "Solo the plane", &["Shift+S"]),
        (StudioCommand::Toggle("locked"), "Lock or unlock the plane", &["Shift+L"]),
        (StudioCommand::CopyPlane, "-Duplicate the plane", &["Ctrl+J"]),
        (StudioCommand::DeletePlane, "Delete the plane", &[]),
    ]),
    ("Tools", &[
        (StudioCommand::Tool(Tool::Select), "Select", &["S", "Ctrl+T"]),
        (StudioCommand::Tool(Tool::Reshape), "Reshape", &["R"]),
        (StudioCommand::Tool(Tool::Pen), "-Pen", &["B"]),
        (StudioCommand::Tool(Tool::Line), "Line", &["V"]),
        (StudioCommand::Tool(Tool::Ellipse), "Ellipse", &["O"]),
        (StudioCommand::Tool(Tool::Eraser), "Eraser", &["E"]),
        (StudioCommand::Tool(Tool::Text), "Text", &["Shift+T"]),
        (StudioCommand::Tool(Tool::Guide), "-Guide", &["M"]),
        (StudioCommand::Tool(Tool::Arc), "Arc", &["U"]),
        (StudioCommand::Tool(Tool::Seed), "Seed", &["F"]),
        (StudioCommand::Tool(Tool::PaintPen), "-Paint pen", &["N"]),
        (StudioCommand::Tool(Tool::Brush), "Soft brush", &["A"]),
        (StudioCommand::Tool(Tool::Wash), "Wash", &["W"]),
        (StudioCommand::Tool(Tool::Picker), "Colour picker", &["P"]),
        (StudioCommand::Tool(Tool::Move), "-Move", &["G", "T"]),
        (StudioCommand::Tool(Tool::Bone), "-Bones", &["J"]),
        (StudioCommand::Tool(Tool::Pose), "Pose", &["Q"]),
    ]),
    ("View", &[
        (StudioCommand::View(StudioView::Flat), "Flat", &["1"]),
        (StudioCommand::View(StudioView::Observer), "Observer", &["2", "0"]),
        (StudioCommand::View(StudioView::Stand), "Stand", &["3"]),
        (StudioCommand::Look, "-Scope or colour", &["C"]),
        (StudioCommand::OnionSkins, "Onion skins", &["Shift+O"]),
        (StudioCommand::Zoom(1.25), "-Zoom in", &["+", "=", "Shift++", "Shift+="]),
        (StudioCommand::Zoom(0.8), "Zoom out", &["-"]),
        (StudioCommand::Turn(-15.0), "Turn anticlockwise", &["4"]),
        (StudioCommand::Turn(15.0), "Turn clockwise", &["6"]),
        (StudioCommand::Mirror, "Mirror the view", &["5"]),
        (StudioCommand::Fit, "Fit to the window", &["Z", "Shift+C"]),
    ]),
    ("Help", &[(StudioCommand::Help, "Shortcuts", &["F1"])]),
];

fn entries() -> impl Iterator<Item = &'static MenuEntry> {
    MENUS.iter().flat_map(|(_, entries)| *entries)
}

pub fn entries_of(menu: &str) -> &'static [MenuEntry] {
    MENUS.iter().find(|(title, _)| *title == menu).map_or(&[], |(_, entries)| entries)
}

pub fn name(entry: &MenuEntry) -> &'static str {
    entry.1.trim_start_matches('-')
}

pub fn shortcut(written: &str) -> Option<KeyboardShortcut> {
    let (mut modifiers, mut rest) = (Modifiers::NONE, written);
    for (prefix, modifier) in [("Ctrl+", Modifiers::COMMAND), ("Shift+", Modifiers::SHIFT), ("Alt+", Modifiers::ALT)] {
        (modifiers, rest) = rest.strip_prefix(prefix).map_or((modifiers, rest), |rest| (modifiers | modifier, rest));
    }
    Some(KeyboardShortcut::new(modifiers, Key::from_name(rest)?))
}

fn tip(command: StudioCommand) -> (&'static str, String) {
    let entry = entries().find(|entry| entry.0 == command);
    let name = entry.map_or("", name);
    (name, entry.and_then(|entry| entry.2.first()).map_or(name.into(), |keys| format!("{name}  ({keys})")))
}

/// Draws an icon button that gives a command.
pub fn button(
    ui: &mut Ui,
    studio: &mut Studio,
    command: StudioCommand,
    icon: Icon,
    side: f32,
    is_on: bool,
) -> Response {
    let (name, tip) = tip(command);
    let response = ui
        .add_enabled_ui(studio.can(command), |ui| theme::button(ui, icon, side, name, is_on))
        .inner
        .on_hover_text(tip);
    if response.clicked() {
        studio.obey(command);
    }
    response
}

/// Draws a text button that gives a command.
pub fn word(ui: &mut Ui, studio: &mut Studio, command: StudioCommand, label: &str, is_on: bool) {
    if ui.add_enabled(studio.can(command), Button::new(label).selected(is_on)).on_hover_text(tip(command).1).clicked() {
        studio.obey(command);
    }
}

fn give(ui: &Ui, studio: &mut Studio, command: StudioCommand) {
    studio.obey(command);
    // egui reports a paste only if the system's clipboard holds something, so a space is put there.
    if matches!(command, StudioCommand::Copy | StudioCommand::Cut) && studio.clipboard.is_some() {
        ui.ctx().copy_text(" ".into());
    }
}

pub fn list(ui: &mut Ui, studio: &mut Studio, entries: &[MenuEntry]) {
    for entry @ &(command, written, keys) in entries {
        written.starts_with('-').then(|| ui.separator());
        let button = Button::new(name(entry)).shortcut_text(keys.first().copied().unwrap_or_default());
        if ui.add_enabled(studio.can(command), button).clicked() {
            give(ui, studio, command);
        }
    }
}

pub fn show(ui: &mut Ui, studio: &mut Studio) {
    ui.horizontal_centered(|ui| {
        ui.allocate_ui(egui::vec2(460.0, 22.0), |ui| {
            egui::MenuBar::new().ui(ui, |ui| {
                ui.spacing_mut().button_padding.x = 6.0;
                ui.spacing_mut().item_spacing.x = 2.0;
                for (title, entries) in MENUS {
                    ui.menu_button(title, |ui| list(ui, studio, entries));
                }
            });
        });
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            word(ui, studio, StudioCommand::Export, "Export…", false);
            ui.add_space(22.0);
            for (look, label) in [(Look::Colour, "Colour"), (Look::Scope, "Scope")] {
                if ui
                    .add(Button::new(label).selected(studio.look == look))
                    .on_hover_text(tip(StudioCommand::Look).1)
                    .clicked()
                    && studio.look != look
                {
                    studio.obey(StudioCommand::Look);
                }
            }
            ui.add_space(22.0);
            for (view, label) in
                [(StudioView::Stand, "Stand"), (StudioView::Observer, "Observer's view"), (StudioView::Flat, "Flat")]
            {
                word(ui, studio, StudioCommand::View(view), label, studio.view == view);
            }
        });
    });
}

/// Carries out keyboard shortcuts. Space plays when it is released, unless it was held to pan.
pub fn listen(ui: &Ui, studio: &mut Studio, is_typing: bool) {
    for event in ui.input(|input| input.events.clone()) {
        let command = match event {
            Event::Key { key, physical_key, pressed, repeat, modifiers }
                if studio.flight.has_keys && !is_typing && !(modifiers.command && pressed) =>
            {
                let (name, key) = (key.name().to_lowercase(), physical_key.unwrap_or(key) as u64);
                let modifiers = controls::Modifiers { shift: modifiers.shift, ctrl: false, alt: modifiers.alt };
                let signal = if pressed {
                    InputEvent::KeyDown { key, name, modifiers, is_repeat: repeat }
                } else {
                    InputEvent::KeyUp { key }
                };
                studio.flight.hear(Instant::now(), signal);
                None
            }
            Event::WindowFocused(false) => {
                studio.flight.hear(Instant::now(), InputEvent::FocusLost);
                None
            }
            Event::Key { key: Key::Space, pressed: false, .. } => {
                (!std::mem::take(&mut studio.panels.has_panned)).then_some(StudioCommand::Play)
            }
            Event::Key { key: Key::Space, .. } => None,
            Event::Key { key: Key::Y, pressed, repeat, .. } if repeat || !pressed => {
                studio.flipped_from.filter(|_| !pressed).map(|_| StudioCommand::FlipTo(0))
            }
            Event::Key { key, pressed: true, modifiers, .. }
                if modifiers.matches_exact(Modifiers::ALT)
                    && let Ok(number @ 1..=9) = key.name().parse::<usize>() =>
            {
                Some(StudioCommand::Expose(number - 1))
            }
            Event::Key { key, pressed: true, modifiers, .. } => {
                let is_pressed =
                    |own: KeyboardShortcut| own.logical_key == key && modifiers.matches_exact(own.modifiers);
                entries()
                    .find(|entry| entry.2.iter().filter_map(|keys| shortcut(keys)).any(is_pressed))
                    .map(|entry| entry.0)
            }
            Event::Copy => Some(StudioCommand::Copy),
            Event::Cut => Some(StudioCommand::Cut),
            Event::Paste(_) | Event::PasteImage(_) => Some(StudioCommand::Paste),
            _ => None,
        };
        if let Some(command) = command.filter(|&command| !is_typing || command == StudioCommand::Save) {
            give(ui, studio, command);
        }
    }
}
