//! The modal dialogs, which block the studio until they are answered.

use egui::{Align, Button, Key, Layout, RichText, Ui};

use super::chooser::{Answer, Chooser};
use super::export::ExportDialog;
use super::menus::{self, MENUS};
use super::theme::{ACCENT, DIM, FAULT, PANEL, RAISED};
use crate::app::studio::filing::{Leaving, Purpose, Question};
use crate::app::studio::{Edit, Studio};
use crate::formats::access;

/// Draws a dialog's row of buttons, from right to left.
pub fn answers<T>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> T) -> T {
    ui.add_space(8.0);
    ui.spacing_mut().button_padding = egui::vec2(14.0, 5.0);
    ui.allocate_ui_with_layout(egui::vec2(ui.available_width(), 28.0), Layout::right_to_left(Align::Center), add).inner
}

/// Draws a question, and returns the index of the choice that is clicked. Enter chooses the first.
fn ask(ui: &mut Ui, title: &str, text: RichText, choices: &[&str]) -> Option<usize> {
    ui.set_width(440.0);
    ui.heading(title);
    ui.label(text);
    let clicked = answers(ui, |ui| {
        (0..choices.len()).filter(|&choice| ui.add(Button::new(choices[choice]).selected(choice == 0)).clicked()).last()
    });
    clicked.or(ui.input(|input| input.key_pressed(Key::Enter)).then_some(0))
}

fn help(ui: &mut Ui) {
    ui.set_width(ui.ctx().content_rect().width().min(1240.0) - 60.0);
    ui.heading("Shortcuts");
    ui.spacing_mut().interact_size.y = 15.0;
    ui.spacing_mut().item_spacing = egui::vec2(32.0, 3.0);
    ui.columns(4, |columns| {
        for ((title, entries), column) in MENUS.into_iter().zip([0, 0, 1, 2, 2, 3, 3]) {
            let ui = &mut columns[column];
            ui.add_space(6.0);
            ui.colored_label(ACCENT, title);
            for entry in entries.iter().filter(|entry| !entry.2.is_empty()) {
                egui::Sides::new().show(ui, |ui| ui.label(menus::name(entry)), |ui| ui.colored_label(DIM, entry.2[0]));
            }
        }
    });
    ui.add_space(6.0);
    ui.weak("The wheel zooms. Space and a drag, or the middle button, pans.");
}

/// Lists the missing files, each with a button to find it. Returns whether the dialog should close.
fn gaps(ui: &mut Ui, studio: &mut Studio) -> bool {
    ui.set_width(560.0);
    ui.heading("Some of the scene's files are missing");
    ui.label("A crossed box stands in for missing art. You can work and save meanwhile, but not export.");
    egui::ScrollArea::vertical().max_height(260.0).show(ui, |ui| {
        for gap in studio.history.gaps() {
            ui.separator();
            let name = |ui: &mut Ui| drop(ui.strong(&gap.name));
            let ((), find) = egui::Sides::new().shrink_left().truncate().show(ui, name, |ui| ui.button("Find…"));
            ui.colored_label(DIM, &gap.cause);
            if find.clicked() {
                studio.question = Some(Question::Choose(Purpose::Find(gap.name.clone())));
            }
        }
    });
    let can_put_back = !studio.gaps_aside().is_empty();
    let [is_closed, is_put_back] = answers(ui, |ui| {
        [ui.button("Go on without").clicked(), can_put_back && ui.button("Put back from unused").clicked()]
    });
    if is_put_back {
        studio.put_gaps_back();
    }
    is_closed || studio.question.is_some() || studio.history.gaps().is_empty()
}

fn chosen(studio: &mut Studio, purpose: Purpose, path: std::path::PathBuf) {
    access::allow(&path);
    match purpose {
        Purpose::Find(name) => studio.relink(&name, &path),
        Purpose::Open => studio.leave(Leaving::Open(path)),
        Purpose::SaveAs(then) => studio.save(Some(path), then),
        Purpose::Clip => studio.import_clip(&path),
        Purpose::Import | Purpose::Play => studio.import(vec![path], false),
        Purpose::Export => {
            studio.panels.dialog.iter_mut().for_each(|dialog| dialog.name = path.to_string_lossy().into())
        }
        Purpose::Setting(place, key) => {
            let name = studio.document().name_of(&path);
            studio.report(name).map(|name| studio.apply(&Edit::set(place, key, name)));
        }
    }
}

/// Draws the dialog for `question`. Afterwards `studio.question` is the next one to ask, which is the same one unless
/// it was answered or led to another.
fn put(ui: &mut Ui, studio: &mut Studio, question: Question) {
    let name = studio
        .path()
        .and_then(|path| path.file_name())
        .map_or("this scene".into(), |name| name.to_string_lossy().into_owned());
    let is_answered = match question.clone() {
        Question::Unsaved(leaving) => {
            let answer = ask(
                ui,
                &format!("Save the changes to {name}?"),
                "They will be lost if you do not.".into(),
                &["Save", "Cancel", "Don't save"],
            );
            match answer {
                Some(0) => studio.save(None, Some(leaving)),
                Some(2) => studio.leave_now(leaving),
                _ => {}
            }
            answer.is_some()
        }
        Question::Exporting => {
            let text = "It will not be written if you quit now.".into();
            let answer = ask(ui, "A film is being exported", text, &["Go on exporting", "Quit"]);
            if answer == Some(1) {
                studio.export = None;
                studio.leave(Leaving::Quit);
            }
            answer.is_some()
        }
        Question::Conflict => {
            let text = "You have changes of your own. Whichever version you do not go on with is saved beside it.";
            let answer =
                ask(ui, &format!("Another program has changed {name}"), text.into(), &["Keep mine", "Take theirs"]);
            answer.map(|answer| if answer == 0 { studio.keep_mine() } else { studio.take_theirs() }).is_some()
        }
        Question::Gaps => gaps(ui, studio),
        Question::Moved(orphan) => {
            let text =
                format!("It was for {}, which seems to be this scene before it was moved.", orphan.home.display());
            let answer = ask(ui, "There is unsaved work", text.into(), &["Bring it back", "Not now", "Delete it"]);
            match answer {
                Some(0) => studio.adopt(&orphan),
                Some(2) => drop(studio.report(orphan.delete())),
                _ => {}
            }
            answer.is_some()
        }
        Question::OriginalChanged(file) => {
            let text = "The scene shows the copy that you have changed here. The file is left as it is either way, and Undo \
                brings your copy back.";
            let answer =
                ask(ui, &format!("{file} has changed on the disk"), text.into(), &["Keep my copy", "Use the file"]);
            if answer == Some(1) {
                studio.apply(&studio.document().revert_to(&file));
            }
            answer.is_some()
        }
        Question::CleanUp(count) => {
            let text = format!(
                "No scene in this folder uses {count} of the files in the scene's art folder. They will be moved into \"unused\" \
                 there, which is yours to empty."
            );
            let answer = ask(ui, "Clean up unused art?", text.into(), &["Move them", "Cancel"]);
            if answer == Some(0) {
                studio.clean_up();
            }
            answer.is_some()
        }
        Question::Unwritten(cause) => {
            let text = RichText::new(format!("{cause}\n\nYour work is still here, and the last save is as it was."))
                .color(FAULT);
            let answer = ask(ui, "The scene was not saved", text, &["Save elsewhere…", "Close"]);
            studio.question = (answer == Some(0)).then_some(Question::Choose(Purpose::SaveAs(None)));
            answer.is_some()
        }
        Question::Choose(purpose) => {
            let film =
                studio.panels.dialog.as_ref().filter(|_| purpose == Purpose::Export).map(|dialog| dialog.path(studio));
            let near = film.unwrap_or(studio.path().unwrap_or(&studio.document().origin).into());
            let chooser =
                studio.panels.chooser.get_or_insert_with(|| Chooser::remembering(&studio.preferences, &near, &purpose));
            let (answer, folder) = (chooser.show(ui, &purpose), chooser.folder().to_owned());
            let is_answered = answer.is_some();
            studio.question = (is_answered && purpose == Purpose::Export).then_some(Question::Export);
            match answer {
                Some(Answer::File(path)) => chosen(studio, purpose, path),
                Some(Answer::Art(paths, options)) => {
                    studio.preferences.import_folder =
                        paths[0].parent().filter(|_| !paths[0].is_dir()).map_or(Some(folder), |own| Some(own.into()));
                    studio.import_as(paths, options);
                }
                Some(Answer::Cancel) | None => {}
            }
            is_answered
        }
        Question::Export => {
            let mut dialog = studio
                .panels
                .dialog
                .take()
                .unwrap_or_else(|| ExportDialog::new(studio, studio.panels.exported.clone()));
            let is_done = dialog.show(ui, studio);
            studio.panels.exported = Some(dialog.name.clone());
            studio.panels.dialog = Some(dialog);
            is_done
        }
        Question::Help => {
            help(ui);
            answers(ui, |ui| ui.button("Close").clicked())
        }
    };
    if !is_answered {
        studio.question.get_or_insert(question);
    }
}

/// Draws a dialog over the window.
pub fn modal<T>(ui: &Ui, name: impl std::hash::Hash + std::fmt::Debug, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let frame = egui::Frame::new().fill(PANEL).stroke((1.0, RAISED)).corner_radius(9).inner_margin(18);
    let spaced = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = 8.0;
        contents(ui)
    };
    egui::Modal::new(egui::Id::unique(name)).frame(frame).show(ui.ctx(), spaced).inner
}

pub fn show(ui: &Ui, studio: &mut Studio) {
    if let Some(question) = studio.question.take() {
        let is_escaped = question != Question::Conflict
            && !ui.ctx().any_popup_open()
            && ui.input(|input| input.key_pressed(Key::Escape));
        modal(ui, std::mem::discriminant(&question), |ui| put(ui, studio, question.clone()));
        studio.question.take_if(|_| is_escaped);
        if studio.question.as_ref() != Some(&question) {
            studio.panels.chooser = None;
            ui.ctx().request_repaint();
        }
    }
    studio
        .panels
        .dialog
        .take_if(|_| !matches!(studio.question, Some(Question::Export | Question::Choose(Purpose::Export))));
}
