//! The chooser's view of a folder of art: thumbnails of which several can be chosen, and the question of what they are.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};

use egui::{Context, DragValue, ScrollArea, TextureHandle, Ui, vec2};

use super::Answer;
use crate::app::studio::ImportOptions;
use crate::app::studio::panels::theme::{self, ACCENT, DIM, PAPER};
use crate::app::studio::previews::thumbnail;
use crate::cel::drawing::{Cel, PlacedImage};
use crate::cel::painting::Painting;
use crate::disk::{Reader, art_in, is_art, is_drawing_file};
use crate::formats::{file, image};
use crate::scene::{Arrange, Art, ArtSource};

const COLUMNS: usize = 7;
const TILE: egui::Vec2 = vec2(98.0, 78.0);
const GAP: f32 = 2.0;
/// The width of the dialog, with room for the scroll bar.
pub const WIDTH: f32 = COLUMNS as f32 * (TILE.x + GAP) + 16.0;
const FOLDER: theme::Icon = "M3 6H10L12 8H21V19H3Z";

/// A thumbnail, which another thread fills in.
type ThumbnailSlot = Arc<OnceLock<TextureHandle>>;

/// The thumbnails of one folder, the files that are chosen in it, and what the artist has said of them.
#[derive(Default)]
pub struct Gallery {
    thumbnails: HashMap<String, ThumbnailSlot>,
    /// The queue of the thread that makes thumbnails.
    wanted: Option<mpsc::Sender<(PathBuf, ThumbnailSlot)>>,
    /// The indices of the chosen entries, and of the one that was clicked last.
    chosen: BTreeSet<usize>,
    anchor: usize,
    options: ImportOptions,
    /// The number of files that are passed over after each that is taken.
    skipped: usize,
}

fn picture_of(path: &Path) -> Option<egui::ColorImage> {
    const SIDE: usize = 128;
    if !image::is_image(path) {
        let drawing = Reader::new(|_| {}).drawing(&Art::new(ArtSource::File(path.into()))).ok()?;
        return Some(thumbnail(&drawing.cel(kurbo::Point::ZERO, drawing.page.width() / 256.0), drawing.page, SIDE));
    }
    let (raster, mut cel) = (image::Footage::open(path).ok()?.frame(0).ok()?, Cel::default());
    let page = kurbo::Rect::new(0.0, 0.0, raster.size[0].into(), raster.size[1].into());
    cel.paintings.push(PlacedImage { painting: Painting::new(raster, 0, None, false).into(), page, share: 1.0 });
    Some(thumbnail(&cel, page, SIDE))
}

/// Starts a thread that makes thumbnails, for as long as they are asked for and their slots are held.
fn start_thumbnails(context: Context) -> mpsc::Sender<(PathBuf, ThumbnailSlot)> {
    let (wanted, queue) = mpsc::channel::<(PathBuf, ThumbnailSlot)>();
    std::thread::spawn(move || {
        for (path, slot) in queue.into_iter().filter(|(_, slot)| Arc::strong_count(slot) > 1) {
            picture_of(&path).map(|image| slot.set(context.load_texture("file", image, egui::TextureOptions::LINEAR)));
            context.request_repaint();
        }
    });
    wanted
}

impl Gallery {
    /// Forgets the folder's files, for when another is entered.
    pub fn clear(&mut self) {
        (self.thumbnails, self.chosen, self.anchor) = Default::default();
    }

    fn tile(&mut self, ui: &mut Ui, path: &Path, index: usize, (is_folder, name): &(bool, String)) -> egui::Response {
        let label = if *is_folder { format!("{name}/") } else { name.clone() };
        let (picture, response) = theme::tile(ui, TILE, &label, self.chosen.contains(&index));
        let slot = self.thumbnails.entry(name.clone()).or_insert_with(|| {
            let slot = ThumbnailSlot::default();
            if path.is_file() && (image::is_image(path) || is_drawing_file(path)) {
                let _ = self
                    .wanted
                    .get_or_insert_with(|| start_thumbnails(ui.ctx().clone()))
                    .send((path.into(), slot.clone()));
            }
            slot
        });
        match slot.get() {
            Some(texture) => {
                ui.painter().rect_filled(picture, 2.0, PAPER);
                theme::thumbnail(ui.painter(), picture, picture.size(), texture);
            }
            None if *is_folder => theme::draw(
                ui.painter(),
                FOLDER,
                egui::Rect::from_center_size(picture.center(), vec2(48.0, 48.0)),
                ACCENT,
            ),
            None => {
                let (kind, font) = (file::extension(path).to_uppercase(), egui::FontId::proportional(16.0));
                ui.painter().text(picture.center(), egui::Align2::CENTER_CENTER, kind, font, DIM);
            }
        }
        response
    }

    /// Draws the entries. A click chooses a file, Ctrl adds one, and Shift adds all those from the last. Returns what was
    /// clicked: whether it is a folder, its name, and whether it was clicked twice.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        area: ScrollArea,
        folder: &Path,
        entries: &[(bool, String)],
    ) -> Option<(bool, String, bool)> {
        let (mut clicked, modifiers) = (None, ui.input(|input| input.modifiers));
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        area.show_rows(ui, TILE.y, entries.len().div_ceil(COLUMNS), |ui, rows| {
            for row in rows {
                ui.horizontal(|ui| {
                    for (index, entry) in entries.iter().enumerate().skip(row * COLUMNS).take(COLUMNS) {
                        let response = self.tile(ui, &folder.join(&entry.1), index, entry);
                        clicked = response.clicked().then(|| (index, response.double_clicked())).or(clicked);
                    }
                });
            }
        });
        let (index, is_twice) = clicked?;
        let is_twice = is_twice && modifiers.is_none() && self.chosen.contains(&index);
        if modifiers.shift {
            self.chosen.extend((self.anchor.min(index)..=self.anchor.max(index)).filter(|&own| !entries[own].0));
        } else if !modifiers.command {
            self.chosen = [index].into();
        } else if !self.chosen.remove(&index) {
            self.chosen.insert(index);
        }
        self.anchor = index;
        Some((entries[index].0, entries[index].1.clone(), is_twice))
    }

    pub fn chosen(&self, folder: &Path, entries: &[(bool, String)]) -> Vec<PathBuf> {
        self.chosen.iter().map(|&index| folder.join(&entries[index].1)).collect()
    }

    /// Asks what the `paths` are, and how they are to be timed. With `has_planes`, they can also go on the chosen plane.
    pub fn ask(&mut self, ui: &mut Ui, paths: &[PathBuf], has_planes: bool) {
        let (is_folder, ImportOptions { arrange, every, is_onto_plane }) = (paths[0].is_dir(), &mut self.options);
        let kinds = [
            (
                None,
                "As they seem",
                "Keys, or footage if they are a folder of images, or planes if they are one file's layers",
            ),
            (Some(Arrange::Keys), "Keys", "Drawings are inbetweened, and paintings dissolve"),
            (Some(Arrange::Scan), "Scans", "Pictures of drawings, which are traced into lines and inbetweened"),
            (Some(Arrange::Footage), "Footage", "Each is held until the next"),
            (Some(Arrange::Layers), "A plane each", "The first is at the back"),
        ];
        ui.add_enabled_ui(is_folder || paths.iter().any(|path| is_art(path)), |ui| {
            ui.horizontal(|ui| {
                ui.weak("They are");
                kinds
                    .into_iter()
                    .for_each(|(kind, name, tip)| _ = ui.radio_value(arrange, kind, name).on_hover_text(tip));
            });
            ui.horizontal(|ui| {
                let mut stride = self.skipped + 1;
                ui.weak("Take one in");
                if ui
                    .add(DragValue::new(&mut stride).range(1..=100).speed(0.05))
                    .accessible_name("Take one in")
                    .changed()
                {
                    // The drawings that are taken keep the frames that they would have had on ones.
                    (self.skipped, *every) = (stride - 1, (stride > 1).then_some(stride as f64));
                }
                ui.weak("  Frames apart");
                let mut frames = every.unwrap_or(0.0);
                let worded = |frames: f64, _| if frames == 0.0 { "usual".into() } else { frames.to_string() };
                let field =
                    DragValue::new(&mut frames).range(0.0..=1000.0).speed(0.1).max_decimals(0).custom_formatter(worded);
                let field = ui
                    .add(field)
                    .accessible_name("Frames apart")
                    .on_hover_text("Usually keys are a second apart, and footage is on ones");
                *every = if field.changed() { Some(frames.round()).filter(|&frames| frames > 0.0) } else { *every };
                ui.add_space(12.0);
                has_planes.then(|| ui.checkbox(is_onto_plane, "On the chosen plane, from the playhead"));
            });
        });
    }

    pub fn answer(&self, paths: Vec<PathBuf>) -> Answer {
        let inside = Some(&paths[0])
            .filter(|path| path.is_dir() && self.skipped > 0)
            .and_then(|folder| art_in(folder, false).ok());
        let paths = inside.map_or(paths, |files| files.iter().map(|file| file.to_path_buf()).collect());
        Answer::Art(paths.into_iter().step_by(self.skipped + 1).collect(), self.options)
    }
}
