//! Every command's name and shortcuts, and the menus that list them.

use std::time::Instant;

use egui::{Button, Event, Key, KeyboardShortcut, Modifiers, Response, Ui};

use super::theme::{self, Icon};
use crate::app::controls::{self, Signal};
use crate::app::studio::{Command, Studio, Tool, View};
use crate::scene::Look;

/// A command, its name, and its shortcuts. A name that begins with a dash has a rule above it.
pub type Entry = (Command, &'static str, &'static [&'static str]);

#[rustfmt::skip]
pub const MENUS: [(&str, &[Entry]); 7] = [
    ("File", &[
        (Command::New, "New", &["Ctrl+N"]),
        (Command::Open, "Open…", &["Ctrl+O"]),
        (Command::Save, "-Save", &["Ctrl+S"]),
        (Command::SaveAs, "Save as…", &["Ctrl+Shift+S"]),
        (Command::Import, "-Import art or sound…", &["Ctrl+I"]),
        (Command::Export, "Export…", &["Ctrl+E", "Ctrl+F12"]),
        (Command::FindMissing, "-Find missing files…", &[]),
        (Command::CleanUp, "Clean up unused art…", &[]),
        (Command::Quit, "-Quit", &["Ctrl+Q"]),
    ]),
    ("Edit", &[
        (Command::Undo, "Undo", &["Ctrl+Z"]),
        (Command::Redo, "Redo", &["Ctrl+Shift+Z", "Ctrl+Y"]),
        (Command::Cut, "-Cut", &["Ctrl+X"]),
        (Command::Copy, "Copy", &["Ctrl+C"]),
        (Command::Paste, "Paste", &["Ctrl+V"]),
        (Command::Delete, "Delete", &["Delete", "Backspace", "X"]),
        (Command::SelectAll, "-Select all", &["Ctrl+A"]),
        (Command::Cancel, "Select nothing", &["Escape", "Ctrl+Shift+A"]),
        (Command::Flip, "Flip the selection", &["H"]),
        (Command::Resize(0.8), "-Smaller brush", &["["]),
        (Command::Resize(1.25), "Larger brush", &["]"]),
    ]),
    ("Animate", &[
        (Command::SetKey, "Set a key", &["I", "K"]),
        (Command::RepeatKey { is_linked: false }, "Copy the last key here", &["Shift+D"]),
        (Command::RepeatKey { is_linked: true }, "Show the last key again here", &["Alt+D"]),
        (Command::Play, "-Play or pause", &["Space"]),
        (Command::Step(-1), "Frame before", &["Left", ","]),
        (Command::Step(1), "Frame after", &["Right", "."]),
        (Command::Step(-12), "Twelve frames before", &["Shift+Left"]),
        (Command::Step(12), "Twelve frames after", &["Shift+Right"]),
        (Command::Hop(-1), "Key before", &["Down"]),
        (Command::Hop(1), "Key after", &["Up"]),
        (Command::First, "First frame", &["Home"]),
        (Command::Last, "Last frame", &["End"]),
        (Command::LoopEnd(0), "-Loop from here", &["Ctrl+Home"]),
        (Command::LoopEnd(1), "Loop to here", &["Ctrl+End"]),
        (Command::LoopAll, "Loop the whole film", &["Alt+P"]),
        (Command::Fly, "-Fly by keyboard", &["Shift+F"]),
        (Command::Record, "Record a take", &["Ctrl+R"]),
    ]),
    ("Planes", &[
        (Command::AddDrawing, "New plane of drawings", &["Insert"]),
        (Command::AddBackdrop, "New backdrop", &["Shift+Insert"]),
        (Command::AddFountain, "New fountain", &[]),
        (Command::CopyPlane, "-Duplicate the plane", &["Ctrl+J"]),
        (Command::DeletePlane, "Delete the plane", &[]),
    ]),
    ("Tools", &[
        (Command::Tool(Tool::Select), "Select", &["S", "Ctrl+T"]),
        (Command::Tool(Tool::Reshape), "Reshape", &["R"]),
        (Command::Tool(Tool::Pen), "-Pen", &["B"]),
        (Command::Tool(Tool::Line), "Line", &["V"]),
        (Command::Tool(Tool::Ellipse), "Ellipse", &["O"]),
        (Command::Tool(Tool::Eraser), "Eraser", &["E"]),
        (Command::Tool(Tool::Guide), "-Guide", &["M"]),
        (Command::Tool(Tool::Seed), "Seed", &["F"]),
        (Command::Tool(Tool::PaintPen), "-Paint pen", &["N"]),
        (Command::Tool(Tool::Brush), "Soft brush", &["A"]),
        (Command::Tool(Tool::Wash), "Wash", &["W"]),
        (Command::Tool(Tool::Picker), "Colour picker", &["P"]),
        (Command::Tool(Tool::Move), "-Move", &["G", "T"]),
        (Command::Tool(Tool::Bone), "-Bones", &["J"]),
        (Command::Tool(Tool::Pose), "Pose", &["Q"]),
    ]),
    ("View", &[
        (Command::View(View::Flat), "Flat", &["1"]),
        (Command::View(View::Observer), "Observer", &["2", "0"]),
        (Command::View(View::Stand), "Stand", &["3"]),
        (Command::Look, "-Scope or colour", &["C"]),
        (Command::OnionSkins, "Onion skins", &["Shift+O"]),
        (Command::Zoom(1.25), "-Zoom in", &["+", "=", "Shift++", "Shift+="]),
        (Command::Zoom(0.8), "Zoom out", &["-"]),
        (Command::Fit, "Fit to the window", &["Z", "Shift+C"]),
    ]),
    ("Help", &[(Command::Help, "Shortcuts", &["F1"])]),
];

fn entries() -> impl Iterator<Item = &'static Entry> {
    MENUS.iter().flat_map(|(_, entries)| *entries)
}

pub fn name(entry: &Entry) -> &'static str {
    entry.1.trim_start_matches('-')
}

pub fn shortcut(written: &str) -> Option<KeyboardShortcut> {
    let (mut modifiers, mut rest) = (Modifiers::NONE, written);
    for (prefix, modifier) in [("Ctrl+", Modifiers::COMMAND), ("Shift+", Modifiers::SHIFT), ("Alt+", Modifiers::ALT)] {
        (modifiers, rest) = rest.strip_prefix(prefix).map_or((modifiers, rest), |rest| (modifiers | modifier, rest));
    }
    Some(KeyboardShortcut::new(modifiers, Key::from_name(rest)?))
}

fn tip(command: Command) -> (&'static str, String) {
    let entry = entries().find(|entry| entry.0 == command);
    let name = entry.map_or("", name);
    (name, entry.and_then(|entry| entry.2.first()).map_or(name.into(), |keys| format!("{name}  ({keys})")))
}

/// A picture that gives a command.
pub fn button(ui: &mut Ui, studio: &mut Studio, command: Command, icon: Icon, side: f32, is_on: bool) -> Response {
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

/// A word that gives a command.
pub fn word(ui: &mut Ui, studio: &mut Studio, command: Command, label: &str, is_on: bool) {
    if ui.add_enabled(studio.can(command), Button::new(label).selected(is_on)).on_hover_text(tip(command).1).clicked() {
        studio.obey(command);
    }
}

pub fn list(ui: &mut Ui, studio: &mut Studio, entries: &[Entry]) {
    for entry @ &(command, written, keys) in entries {
        written.starts_with('-').then(|| ui.separator());
        let button = Button::new(name(entry)).shortcut_text(keys.first().copied().unwrap_or_default());
        if ui.add_enabled(studio.can(command), button).clicked() {
            studio.obey(command);
        }
    }
}

pub fn show(ui: &mut Ui, studio: &mut Studio) {
    ui.horizontal_centered(|ui| {
        ui.allocate_ui(egui::vec2(400.0, 22.0), |ui| {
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
            word(ui, studio, Command::Export, "Export…", false);
            ui.add_space(22.0);
            for (look, label) in [(Look::Colour, "Colour"), (Look::Scope, "Scope")] {
                if ui
                    .add(Button::new(label).selected(studio.look == look))
                    .on_hover_text(tip(Command::Look).1)
                    .clicked()
                    && studio.look != look
                {
                    studio.obey(Command::Look);
                }
            }
            ui.add_space(22.0);
            for (view, label) in [(View::Stand, "Stand"), (View::Observer, "Observer's view"), (View::Flat, "Flat")] {
                word(ui, studio, Command::View(view), label, studio.view == view);
            }
        });
    });
}

/// Obeys the keyboard. Space plays when it is let go, unless it was held to pan.
pub fn listen(ui: &Ui, studio: &mut Studio, is_typing: bool) {
    for event in ui.input(|input| input.events.clone()) {
        let command = match event {
            Event::Key { key, physical_key, pressed, repeat, modifiers }
                if studio.flight.has_keys && !is_typing && !(modifiers.command && pressed) =>
            {
                let (name, key) = (key.name().to_lowercase(), physical_key.unwrap_or(key) as u64);
                let modifiers = controls::Modifiers { shift: modifiers.shift, ctrl: false, alt: modifiers.alt };
                let signal = if pressed {
                    Signal::KeyDown { key, name, modifiers, is_repeat: repeat }
                } else {
                    Signal::KeyUp { key }
                };
                studio.flight.hear(Instant::now(), signal);
                None
            }
            Event::WindowFocused(false) => {
                studio.flight.hear(Instant::now(), Signal::FocusLost);
                None
            }
            Event::Key { key: Key::Space, pressed: false, .. } => {
                (!std::mem::take(&mut studio.panels.has_panned)).then_some(Command::Play)
            }
            Event::Key { key: Key::Space, .. } => None,
            Event::Key { key, pressed: true, modifiers, .. } => {
                let is_pressed =
                    |own: KeyboardShortcut| own.logical_key == key && modifiers.matches_exact(own.modifiers);
                entries()
                    .find(|entry| entry.2.iter().filter_map(|keys| shortcut(keys)).any(is_pressed))
                    .map(|entry| entry.0)
            }
            Event::Copy => Some(Command::Copy),
            Event::Cut => Some(Command::Cut),
            Event::Paste(_) => Some(Command::Paste),
            _ => None,
        };
        command
            .filter(|&command| !is_typing || command == Command::Save)
            .into_iter()
            .for_each(|command| studio.obey(command));
    }
    // The window passes a paste on only while its own clipboard has something.
    if std::mem::replace(&mut studio.panels.has_clipping, studio.clipping.is_some()) != studio.clipping.is_some() {
        ui.ctx().copy_text(" ".into());
    }
}
