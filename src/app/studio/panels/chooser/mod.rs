//! Choosing a file, in the studio's own window, so that it needs no desktop portal. Art is chosen in a `gallery`.

mod gallery;

use std::path::{Path, PathBuf};

use egui::{Button, Key, RichText, TextEdit, Ui};

use super::theme::{self, ACCENT, FAULT, WARNING, WELL};
use crate::app::studio::filing::Purpose;
use crate::app::studio::preferences::Preferences;
use crate::app::studio::{ImportOptions, usual_autosaves};
use crate::cel::error::plain;
use crate::disk::is_scene_file;
use crate::formats::file;
use gallery::Gallery;

/// The state of the dialog that chooses a file.
pub struct Chooser {
    folder: PathBuf,
    /// The folder's entries, each with whether it is a folder, and with folders first; or why it cannot be read.
    entries: Result<Vec<(bool, String)>, String>,
    name: String,
    /// The file that the artist has been told would be replaced.
    warned: Option<PathBuf>,
    is_new: bool,
    /// The thumbnails and the choices, if art is being chosen.
    gallery: Option<Gallery>,
}

/// The user's answer to a [`Chooser`].
pub enum Answer {
    File(PathBuf),
    Art(Vec<PathBuf>, ImportOptions),
    Cancel,
}

fn entries(folder: &Path, purpose: &Purpose) -> Result<Vec<(bool, String)>, String> {
    let is_for_scene = matches!(purpose, Purpose::Open | Purpose::SaveAs(_));
    let paths = folder.read_dir().map_err(|error| plain(&error))?.flatten().map(|entry| entry.path());
    let wanted = paths.filter(|path| path.is_dir() || *purpose == Purpose::Play || is_scene_file(path) == is_for_scene);
    let mut entries: Vec<_> = wanted
        .filter_map(|path| Some((path.is_dir(), path.file_name()?.to_str()?.to_owned())))
        .filter(|(_, name)| !name.starts_with('.'))
        .collect();
    entries.sort_by(|a, b| b.0.cmp(&a.0).then(natord::compare_ignore_case(&a.1, &b.1)));
    Ok(entries)
}

impl Chooser {
    /// A chooser that starts in the folder that holds `near`.
    pub fn new(near: &Path, purpose: &Purpose) -> Self {
        let folder = file::resolved(&near.with_file_name("."));
        let name = near
            .file_name()
            .filter(|_| matches!(purpose, Purpose::SaveAs(_) | Purpose::Export))
            .unwrap_or_default()
            .to_string_lossy()
            .into();
        let gallery = matches!(purpose, Purpose::Import | Purpose::Play).then(Gallery::default);
        Self { entries: entries(&folder, purpose), folder, name, warned: None, is_new: true, gallery }
    }

    /// A chooser that starts in the folder from which art was last taken, if that is still there.
    pub fn remembering(preferences: &Preferences, near: &Path, purpose: &Purpose) -> Self {
        let last = preferences
            .import_folder
            .as_ref()
            .filter(|folder| folder.is_dir() && matches!(purpose, Purpose::Import | Purpose::Play));
        Self::new(&last.map_or(near.into(), |folder| folder.join("art")), purpose)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn enter(&mut self, folder: &Path, purpose: &Purpose) {
        self.folder = file::resolved(folder);
        self.entries = entries(&self.folder, purpose);
        self.gallery.iter_mut().for_each(Gallery::clear);
    }

    /// The path that the typed name means. The name may be relative, absolute, or start with `~/`.
    fn path(&self, purpose: &Purpose) -> PathBuf {
        let home = self.name.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        let path = home.unwrap_or_else(|| self.folder.join(self.name.trim()));
        if matches!(purpose, Purpose::SaveAs(_)) && !path.is_dir() && !is_scene_file(&path) {
            path.with_added_extension("toml")
        } else {
            path
        }
    }

    /// Draws the folder's entries, and returns whether a file was double-clicked.
    fn listing(&mut self, ui: &mut Ui, purpose: &Purpose) -> bool {
        let (entries, mut clicked) = (self.entries.as_deref().unwrap_or_default(), None);
        self.entries.as_ref().err().map(|cause| ui.colored_label(FAULT, cause));
        let height = (ui.ctx().content_rect().height() - 320.0).clamp(150.0, 330.0);
        let area = egui::ScrollArea::vertical()
            .id_salt(&self.folder)
            .auto_shrink(false)
            .max_height(height)
            .min_scrolled_height(height);
        if let Some(gallery) = &mut self.gallery {
            clicked = gallery.show(ui, area, &self.folder, entries);
        } else {
            area.show_rows(ui, 22.0, entries.len(), |ui, shown| {
                ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
                    for (is_folder, name) in &entries[shown] {
                        let label =
                            if *is_folder { RichText::new(format!("{name}/")).color(ACCENT) } else { name.into() };
                        let response = ui.selectable_label(*name == self.name, label);
                        clicked = response
                            .clicked()
                            .then(|| (*is_folder, name.clone(), response.double_clicked()))
                            .or(clicked.take());
                    }
                });
            });
        }
        match clicked {
            Some((true, name, _)) => self.enter(&self.folder.join(name), purpose),
            Some((false, _, is_twice)) if self.gallery.is_some() => {
                self.name.clear();
                return is_twice;
            }
            Some((false, name, is_twice)) => {
                return std::mem::replace(&mut self.name, name.clone()) == name && is_twice;
            }
            None => {}
        }
        false
    }

    pub fn show(&mut self, ui: &mut Ui, purpose: &Purpose) -> Option<Answer> {
        let (title, verb) = match purpose {
            Purpose::Open => ("Open a scene", "Open"),
            Purpose::SaveAs(_) => ("Save the scene as", "Save"),
            Purpose::Import => ("Import art, sound, lip sync or a palette", "Import"),
            Purpose::Play => ("Play a scene or some art", "Play"),
            Purpose::Clip => ("Take a clip from a BVH or glTF file", "Import"),
            Purpose::Find(name) => (&*format!("Find {name}"), "Choose"),
            Purpose::Export | Purpose::Setting(..) => ("Choose a file", "Choose"),
        };
        ui.set_width(if self.gallery.is_some() { gallery::WIDTH } else { 560.0 });
        ui.heading(title);
        ui.horizontal(|ui| {
            let up = self.folder.parent().map(PathBuf::from).filter(|_| ui.button("Up").clicked());
            up.or(dirs::home_dir().filter(|_| ui.button("Home").clicked()))
                .into_iter()
                .for_each(|folder| self.enter(&folder, purpose));
            ui.add(egui::Label::new(RichText::new(self.folder.display().to_string()).weak()).truncate());
        });
        let mut is_chosen = egui::Frame::new()
            .fill(WELL)
            .corner_radius(5)
            .inner_margin(4)
            .show(ui, |ui| self.listing(ui, purpose))
            .inner;
        let field = ui
            .add(
                TextEdit::singleline(&mut self.name)
                    .hint_text("A name, or a whole path")
                    .desired_width(f32::INFINITY)
                    .margin(5),
            )
            .accessible_name("File name");
        let (is_entered, path) =
            (field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)), self.path(purpose));
        if std::mem::take(&mut self.is_new) || is_entered {
            field.request_focus();
            super::select_text(ui, field.id, &self.name);
        }
        let entries = self.entries.as_deref().unwrap_or_default();
        let several =
            self.gallery.as_ref().filter(|_| self.name.trim().is_empty()).map(|own| own.chosen(&self.folder, entries));
        let paths = several.filter(|paths| !paths.is_empty()).unwrap_or(vec![path.clone()]);
        let path = paths[0].clone();
        self.gallery.iter_mut().for_each(|gallery| gallery.ask(ui, &paths, *purpose == Purpose::Import));
        let is_warned = self.warned.as_ref() == Some(&path);
        let is_cancelled = super::dialogs::answers(ui, |ui| {
            let takes_folder = path.is_dir()
                && (self.gallery.is_some()
                    || matches!(purpose, Purpose::Find(name) if Path::new(name).extension().is_none()));
            let button = Button::new(if is_warned {
                "Replace".into()
            } else if takes_folder {
                format!("{verb} this folder")
            } else if paths.len() > 1 {
                format!("{verb} {} files", paths.len())
            } else {
                verb.into()
            })
            .selected(true);
            let is_possible = takes_folder
                || path.is_file()
                || !path.is_dir() && matches!(purpose, Purpose::SaveAs(_) | Purpose::Export | Purpose::Setting(..));
            is_chosen |= ui.add_enabled(is_possible, button).clicked() || is_entered && is_possible && !path.is_dir();
            let is_cancelled = ui.button("Cancel").clicked();
            is_warned.then(|| ui.colored_label(WARNING, "There is already a file of that name."));
            is_cancelled
        });
        if is_entered && path.is_dir() {
            self.enter(&path, purpose);
            self.name.clear();
        } else if is_chosen && matches!(purpose, Purpose::SaveAs(_)) && path.exists() && !is_warned {
            self.warned = Some(path);
        } else if is_chosen && let Some(gallery) = &self.gallery {
            return Some(gallery.answer(paths));
        } else if is_chosen {
            return Some(Answer::File(path));
        }
        is_cancelled.then_some(Answer::Cancel)
    }
}

/// The chooser, as a dialog of its own for the `play` window.
pub struct PlayChooser(Chooser);

impl PlayChooser {
    pub fn new(near: &Path) -> Self {
        Self(Chooser::remembering(&Preferences::read(&Preferences::path(&usual_autosaves())), near, &Purpose::Play))
    }

    /// Draws the dialog. Once it is closed, returns the files that were chosen, if any, and what they are.
    pub fn show(&mut self, ui: &Ui) -> Option<(Vec<PathBuf>, ImportOptions)> {
        let answer = super::dialogs::modal(ui, "play", |ui| {
            theme::style(ui.style_mut());
            self.0.show(ui, &Purpose::Play)
        });
        let Answer::Art(paths, options) =
            answer.or(ui.input(|input| input.key_pressed(Key::Escape)).then_some(Answer::Cancel))?
        else {
            return Some(Default::default());
        };
        let file = Preferences::path(&usual_autosaves());
        Preferences { import_folder: Some(self.0.folder.clone()), ..Preferences::read(&file) }.write(&file);
        Some((paths, options))
    }
}
