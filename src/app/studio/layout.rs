//! The layout of the scene's planes and the art of its keys, known straight after an edit, without the player.

use std::collections::HashMap;
use std::sync::Arc;

use kurbo::Rect;

use super::document::is_stand_in;
use super::{PaintBoard, Sketch, UndoHistory, UnsavedArt};
use crate::cel::error::{Error, Result};
use crate::formats::image;
use crate::host::Stand;
use crate::scene::{Art, ColourSettings, Fit, Observer, OwnHiding, Plane, Scene};

/// The stand for the present scene, with caches of its keys' pages and of the art last opened for editing.
pub struct SceneLayout {
    pub stand: Arc<Stand>,
    /// The pages that have been asked for, by the art's index in the scene.
    pages: HashMap<usize, Rect>,
    known: HashMap<u64, Rect>,
    /// The art that was last read from a file for editing, with its identity.
    opened: Option<(u64, UnsavedArt)>,
}

/// A scene that shows one plane alone, square on and at rest.
pub fn solo(scene: &Scene, plane: usize) -> Scene {
    let own = scene.planes[plane].clone();
    let plane = Plane {
        fit: Fit::Contain,
        anchor: own.anchor,
        method: own.method,
        hints: own.hints,
        arcs: own.arcs,
        breakdowns: own.breakdowns,
        seeding: own.seeding,
        likeness_points: own.likeness_points,
        projector: own.projector,
        style: own.style,
        tint: own.tint,
        light: own.light,
        ..Plane::new(own.name, own.depth, own.timing, own.keys)
    };
    Scene {
        planes: vec![plane],
        observer: Observer::default(),
        colour_settings: ColourSettings { haze: None, ..scene.colour_settings.clone() },
        ..scene.clone()
    }
}

/// The scene as the studio shows it: with its roughs, and without the planes that are hidden or that others' solos hide.
pub fn as_shown(scene: &Scene) -> Scene {
    let mut shown = scene.clone();
    shown.planes.iter_mut().zip(0..).for_each(|(own, plane)| own.is_left_out = is_hidden(scene, plane));
    shown
}

pub fn is_hidden(scene: &Scene, plane: usize) -> bool {
    let own = scene.planes[plane].in_studio;
    !own.is_solo && (own.is_hidden || scene.planes.iter().any(|other| other.in_studio.is_solo))
}

impl SceneLayout {
    /// A layout that has no planes until [`Self::follow`] is called.
    pub fn empty() -> Self {
        let stand = Stand::new(Scene::new(Vec::new(), Vec::new()).into(), &[]).into();
        Self { stand, pages: HashMap::new(), known: HashMap::new(), opened: None }
    }

    /// Updates the stand to the history's scene. A plane whose art cannot be read gets a page the size of the frame, so
    /// that it can still be given other art.
    pub fn follow(&mut self, history: &UndoHistory) -> Result<()> {
        let scene = history.scene();
        if Arc::ptr_eq(scene, &self.stand.scene) {
            return Ok(());
        }
        self.pages.clear();
        let pages: Vec<_> = (0..scene.planes.len()).map(|plane| self.page(history, plane, 0)).collect();
        let spare = Sketch::blank(scene.size).page;
        self.stand =
            Stand::new(scene.clone(), &Vec::from_iter(pages.iter().map(|page| *page.as_ref().unwrap_or(&spare))))
                .into();
        pages.into_iter().try_for_each(|page| page.map(drop))
    }

    /// Clears what was read from files, for when they have changed.
    pub fn forget(&mut self) {
        (self.known, self.opened) = Default::default();
    }

    /// The page of a plane's `key`th piece of art, in the art's own units.
    pub fn page(&mut self, history: &UndoHistory, plane: usize, key: usize) -> Result<Rect> {
        let index = history.scene().planes[plane].art_of_drawing(key);
        let art = &history.scene().art[index];
        if let Some(&page) = self.pages.get(&index).or_else(|| self.known.get(&art.identity())) {
            return Ok(page);
        }
        let page = match (own(history, plane, key), art.files().next()) {
            (Some(UnsavedArt::Sketch(sketch)), _) => sketch.page,
            (Some(UnsavedArt::Board(board)), _) => Sketch::blank(board.size).page,
            (_, Some(file)) if art.tracing.is_some() && art.first_key.is_none() => {
                image::Footage::open(file)?.part(&art.part)?.header.measure().size.to_rect()
            }
            _ => history.reader.drawing(art)?.page,
        };
        self.known.extend(art.files().next().filter(|_| art.is_drawing()).map(|_| (art.identity(), page)));
        Ok(*self.pages.entry(index).or_insert(page))
    }

    /// A key's art in a form that can be edited. Art from a file is copied, and the file is never changed.
    pub fn art(&mut self, history: &UndoHistory, plane: usize, key: usize) -> Result<UnsavedArt> {
        let art = &history.scene().art[history.scene().planes[plane].art_of_drawing(key)];
        let opened = self.opened.clone().filter(|(identity, _)| *identity == art.identity()).map(|(_, own)| own);
        if let Some(own) = own(history, plane, key).cloned().filter(|_| art.tracing.is_none()).or(opened) {
            return Ok(own);
        }
        let own = match art.pictures() {
            _ if is_stand_in(art) => {
                return Err(Error::Usage("This key's file is missing, so it cannot be changed".into()));
            }
            _ if art.is_drawing() => UnsavedArt::Sketch(
                Sketch::of(&*history.reader.drawing(&Art {
                    crop: false,
                    hides_own: OwnHiding::Never,
                    ..art.clone()
                })?)
                .into(),
            ),
            Some(pictures) if pictures.count() == 1 && pictures.page.width() == f64::from(pictures.size[0]) => {
                UnsavedArt::Board(PaintBoard::of(history.reader.raster(art, 0)?).into())
            }
            _ => {
                return Err(Error::Usage(
                    "Only a drawing, or a still painting with square pixels, can be changed here".into(),
                ));
            }
        };
        Ok(self.opened.insert((art.identity(), own)).1.clone())
    }
}

fn own(history: &UndoHistory, plane: usize, key: usize) -> Option<&UnsavedArt> {
    history.document().own.get(history.document().art_name(plane, key)?)
}
