//! Importing art, sound, palettes and lip sync, and finding a depth at which a new plane will show.

use std::path::{Path, PathBuf};

use kurbo::Shape as _;
use toml_edit::{Item, Table};

use super::document::tables::{as_number, field, frame_of, number, set};
use super::filing::Leaving;
use super::{Edit, KeyArt, Row, Studio, StudioCommand, StudioView, TablePath};
use crate::cel::drawing::{Shape, ShapeKind};
use crate::cel::error::Result;
use crate::disk::{Inputs, SceneOptions, is_art, is_scene_file};
use crate::formats::{access, file, image, lip_sync, sound};
use crate::scene::{Arrange, Art, Draft, Scene};

/// What the artist says of the art that is being imported.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ImportOptions {
    /// What the files are. With `None`, a folder of images is footage, a layered painting is planes, and all else is keys.
    pub arrange: Option<Arrange>,
    /// The frames from one key to the next. With `None`, keys are a second apart.
    pub every: Option<f64>,
    /// Whether the art becomes keys of the chosen plane, from the playhead on, and not a new plane.
    pub is_onto_plane: bool,
}

impl Studio {
    /// Imports files as if they were dropped on the window.
    pub fn import(&mut self, paths: Vec<PathBuf>, is_onto_plane: bool) {
        self.import_as(paths, ImportOptions { is_onto_plane, ..ImportOptions::default() });
    }

    pub fn import_as(&mut self, mut paths: Vec<PathBuf>, options: ImportOptions) {
        paths.iter().for_each(|path| access::allow(path));
        if let Some(scene) = paths.iter().find(|path| is_scene_file(path)) {
            return self.leave(Leaving::Open(scene.clone()));
        }
        if let [path] = &paths[..]
            && file::extension(path) == "bvh"
            && self.chosen_plane().is_some_and(|plane| plane.figure.is_some())
        {
            return self.import_clip(path);
        }
        paths.sort_by(|a, b| natord::compare_ignore_case(&a.to_string_lossy(), &b.to_string_lossy()));
        let (art, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_art(path) || path.is_dir());
        let (lips, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|path| lip_sync::is_lip_sync(path));
        let (before, art) = (self.scene().clone(), (!art.is_empty()).then(|| self.art_edits(art, options)));
        let edits = others.iter().map(|path| self.sound_or_palette(path)).chain(art).collect::<Result<_>>();
        if !self.report(edits).is_some_and(|edits| self.apply(&Edit::All(edits))) {
            return;
        }
        if let Some(new) =
            self.scene().planes.iter().position(|new| before.planes.iter().all(|old| old.name != new.name))
        {
            self.choose(Row::Art(new));
        }
        // Lip sync comes last, since it may need the sound and the mouths that came with it.
        for path in lips {
            self.report(self.lip_synced(&path)).map(|edit| self.apply(&edit));
        }
    }

    pub(super) fn import_clip(&mut self, path: &Path) {
        if self.report(self.clip_from(self.plane, path)).is_some_and(|edit| self.apply(&edit)) {
            self.choose(Row::Play(self.plane));
            self.obey(StudioCommand::View(StudioView::Observer));
        }
    }

    fn sound_or_palette(&self, path: &Path) -> Result<Edit> {
        let name = self.document().name_of(path)?;
        if file::extension(path) == "gpl" {
            return Ok(Edit::Key { row: Row::Palette, frame: self.frame(), name: "file", value: name.into() });
        }
        if matches!(&*file::extension(path), "mid" | "midi") {
            return Ok(Edit::set(TablePath::FILM, "notes", name));
        }
        sound::check(path).map(|()| Edit::set(TablePath::FILM, "sound", name))
    }

    /// The art as a scene of its own, arranged as `play` would arrange it. Reading it finds a bad file before that becomes
    /// part of the document.
    fn arranged(&self, paths: &[PathBuf], options: ImportOptions) -> Result<Scene> {
        let is_layered = matches!(paths, [only] if image::is_image(only) && image::header(only).is_ok_and(|own| own.layers.len() > 1));
        let usual = if is_layered && !options.is_onto_plane { Arrange::Layers } else { Arrange::Keys };
        let arrange = options.arrange.unwrap_or(usual);
        let every = options.every.or((arrange != Arrange::Footage).then_some(self.scene().fps.round().max(1.0)));
        let scene_options = SceneOptions { size: Some(self.scene().size), ..SceneOptions::default() };
        let scene =
            Inputs { every, arrange: Some(arrange), scene_options, ..Inputs::new(paths) }.open(&self.history.reader)?;
        scene.art.iter().take(1).filter(|art| art.is_drawing()).try_for_each(|art| self.history.reader.check(art))?;
        Ok(scene)
    }

    fn art_edits(&self, paths: Vec<PathBuf>, options: ImportOptions) -> Result<Edit> {
        let (alone, mut edits) = (self.arranged(&paths, options)?, Vec::new());
        let onto = self.chosen_plane().filter(|_| options.is_onto_plane).map(|_| self.plane);
        let is_short = alone.art[0].medium.is_redrawn() && self.scene().frames < alone.frames;
        edits.extend(is_short.then(|| Edit::set(TablePath::FILM, "frames", number(alone.frames.into()))));
        let (back, frame) = (&alone.planes[0], self.frame());
        let depth =
            self.free_depth(alone.art[back.keys[0]].pictures().is_some() && self.is_opaque(&alone.art[back.keys[0]]));
        // A folder of pictures is one piece of footage, which plays by itself.
        if let ([folder], None, None | Some(Arrange::Footage)) = (&paths[..], options.every, options.arrange)
            && folder.is_dir()
            && alone.art.iter().all(|art| art.pictures().is_some())
        {
            let (art, name) = (KeyArt::File(self.document().name_of(folder)?), back.name.clone());
            return Ok(onto.map_or(Edit::AddPlane { name, depth, art: Some(art.clone()) }, |plane| Edit::SetArt {
                plane,
                frame,
                art,
            }));
        }
        for mut table in Draft::new(&alone, &self.document().origin)?.into_planes() {
            if let Some(plane) = onto {
                edits.extend(
                    field(&table, "medium").map(|medium| Edit::set(TablePath::plane(plane), "medium", medium.clone())),
                );
                let keys =
                    table.remove("key").and_then(|keys| Item::into_array_of_tables(keys).ok()).unwrap_or_default();
                edits.extend(keys.into_iter().map(|mut key: Table| {
                    let frame = frame + frame_of(&key);
                    set(&mut key, "frame", Some(number(frame)));
                    Edit::Expose { plane, frames: frame..=frame, keys: vec![key] }
                }));
                continue;
            }
            // Scaling the depths and the widths alike keeps the planes in register.
            for name in ["depth", "width"] {
                let scaled = field(&table, name).and_then(as_number).map(|own| number(own * depth / back.depth));
                set(&mut table, name, scaled);
            }
            if let (Some(folder), [_, _, ..], [_]) =
                (paths[0].parent().and_then(Path::file_name), &paths[..], &alone.planes[..])
                && back.name.chars().all(|letter| letter.is_ascii_digit())
            {
                set(&mut table, "name", Some(folder.to_string_lossy().as_ref().into()));
            }
            edits.push(Edit::ImportPlane(table));
        }
        // Drawings take the place of the empty plane with which a new scene starts.
        if onto.is_none() && alone.art[0].is_drawing() && self.is_blank() {
            edits.push(Edit::DeletePlane(0));
        }
        Ok(Edit::All(edits))
    }

    /// Whether the scene has one plane, with one key, on which nothing is drawn.
    fn is_blank(&self) -> bool {
        let (scene, reader) = (self.scene(), &self.history.reader);
        let is_empty = |art: &Art| art.is_drawing() && reader.drawing(art).is_ok_and(|own| own.shapes().is_empty());
        matches!(&scene.planes[..], [only] if only.figure.is_none() && matches!(only.keys[..], [art] if is_empty(&scene.art[art])))
    }

    /// Whether a piece of art hides nearly all that is behind its page.
    fn is_opaque(&self, art: &Art) -> bool {
        const NEARLY: f64 = 0.9;
        if art.pictures().is_some() {
            let Ok(pixels) = self.history.reader.raster(art, 0).map(|raster| raster.into_bytes()) else { return false };
            return pixels.iter().filter(|pixel| pixel[3] > 200).count() as f64 > NEARLY * pixels.len() as f64;
        }
        let Some(drawing) =
            (art.is_drawing() && art.tracing.is_none()).then(|| self.history.reader.drawing(art).ok()).flatten()
        else {
            return false;
        };
        let area = |shape: &Shape| match shape.tool {
            ShapeKind::Picture { .. } => shape.reach().map_or(0.0, |reach| reach.area()),
            _ => shape.outlines.iter().map(|outline| outline.curve.area()).sum::<f64>().abs(),
        };
        drawing
            .shapes()
            .iter()
            .any(|shape| shape.may_hide() && shape.opacity > 0.8 && area(shape) > NEARLY * drawing.page.area())
    }

    /// A depth for a new plane: in front of all the others or, if it `is_behind`, as far back as it can still be seen.
    pub(super) fn free_depth(&self, is_behind: bool) -> f64 {
        let (scene, depths) = (self.scene(), self.layout.stand.depths());
        if scene.planes.is_empty() || !is_behind {
            return depths.start() * if scene.planes.is_empty() { 1.0 } else { 0.8 };
        }
        let mut planes = Vec::from_iter(&scene.planes);
        planes.sort_by(|a, b| a.depth.total_cmp(&b.depth));
        let Some(wall) = planes.iter().find(|own| self.is_opaque(&scene.art[own.keys[0]])) else {
            return depths.end() * 1.5;
        };
        planes.iter().rfind(|own| own.depth < wall.depth).map_or(0.8 * wall.depth, |own| own.depth.midpoint(wall.depth))
    }
}
