//! One plane of a scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;

use super::{BodySettings, Drive, Effect, Projector, Seeding, Tint};
use crate::animate::figure::Figure;
use crate::animate::inbetween::{Hint, Method, PartArc};
use crate::animate::opaquing::Seed;
use crate::cel::display_list::Look;
use crate::cel::motion::{Lag, Squash, Timing, Track, Travel};
use crate::cel::style::PlaneStyle;

/// How a page is sized to the default observer's view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fit {
    #[default]
    Contain,
    Cover,
    Width,
    Height,
    /// The page is this many world units wide.
    Units(f64),
}

/// How a plane keeps facing the observer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Billboard {
    /// It stays parallel to the screen.
    Flat,
    /// It turns only about the vertical, as a tree must.
    Upright,
}

/// One flat sheet on the stand, with its art, its keys and its settings.
#[derive(Clone, Debug)]
pub struct Plane {
    pub name: String,
    pub depth: f64,
    pub fit: Fit,
    /// The point at which the page is aligned with the view, as a share of the way across and down each of them.
    pub anchor: [f64; 2],
    /// The centre of turning and scaling, in the art's units. `None` is the centre of the first key's page.
    pub pivot: Option<DVec2>,
    /// The time during which the plane shows, from its `in` frame to the end of its `out` frame.
    pub shown: std::ops::Range<f64>,
    /// The only look in which the plane shows. `None` is both.
    pub look: Option<Look>,
    pub parent: Option<usize>,
    pub billboard: Option<Billboard>,
    /// How the plane trails behind its parent. With `None` it follows rigidly.
    pub lag: Option<Lag>,
    pub squash: Squash,
    pub method: Method,
    /// The timing of the art keys, of which there is at least one.
    pub timing: Timing,
    /// Each key's index into [`Scene::art`].
    pub keys: Vec<usize>,
    /// The hints for the inbetweens from a key to the next, by the index of the first of the two.
    pub hints: BTreeMap<usize, Vec<Hint>>,
    /// The arcs of the inbetweens from a key to the next, by the index of the first of the two.
    pub arcs: BTreeMap<usize, Vec<PartArc>>,
    /// The breakdowns between the keys, in order of their frames.
    pub breakdowns: Vec<Breakdown>,
    /// The index into [`Scene::art`] of each drawing that the plane keeps, though no key shows it.
    pub spares: Vec<usize>,
    /// Whether the plane is left out of the picture, as a rough is left out of the film.
    pub is_left_out: bool,
    pub in_studio: StudioFlags,
    pub travel: Travel,
    pub scale: Track<2>,
    pub intensity: Track<1>,
    pub opacity: Track<1>,
    pub tint: Tint,
    /// The plane's brightness in the colour look, as `intensity` is its brightness on the scope.
    pub light: Track<1>,
    pub effects: Vec<Effect>,
    pub drives: Vec<Drive>,
    pub style: Arc<PlaneStyle>,
    pub seeding: Seeding,
    /// The most points in the likeness of one of its paintings.
    pub likeness_points: usize,
    pub projector: Projector,
    pub figure: Option<Arc<Figure>>,
    /// The bone of the parent's figure that carries this plane.
    pub hang: Option<usize>,
    pub skin: Option<Skinning>,
    pub body: Option<BodySettings>,
}

/// The settings of a plane that only the studio heeds.
#[derive(Clone, Copy, Debug, Default)]
pub struct StudioFlags {
    pub is_hidden: bool,
    pub is_solo: bool,
    pub is_locked: bool,
}

/// A drawing that stands in for one of the inbetweens of two keys, and corrects those round it.
#[derive(Clone, Debug)]
pub struct Breakdown {
    /// The index of the key before it.
    pub key: usize,
    pub frame: f64,
    /// The share of the keys' interval at which they would show the inbetween that it replaces.
    pub taken_at: f64,
    /// Its index into [`Scene::art`].
    pub art: usize,
    pub seeds: Vec<Seed>,
}

/// The bones that bend a plane's drawings.
#[derive(Clone, Debug)]
pub struct Skinning {
    /// The index of the plane that owns the bones: this one, or its parent.
    pub figure: usize,
    pub bones: Vec<usize>,
    /// The first plane with the same drawing, anchor and bones, whose skin weights this plane shares.
    pub twin: usize,
}

impl Plane {
    /// The hints from a key to the next.
    pub fn hints_at(&self, key: usize) -> &[Hint] {
        self.hints.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn arcs_at(&self, key: usize) -> &[PartArc] {
        self.arcs.get(&key).map_or(&[], Vec::as_slice)
    }

    /// The breakdowns between a key and the next.
    pub fn breakdowns_after(&self, key: usize) -> &[Breakdown] {
        let [from, to] = [key, key + 1].map(|key| self.breakdowns.partition_point(|own| own.key < key));
        &self.breakdowns[from..to]
    }

    /// The number of the plane's *drawings*, which are its keys and its breakdowns together, in order of their frames.
    pub fn drawing_count(&self) -> usize {
        self.keys.len() + self.breakdowns.len()
    }

    /// A key's index among the drawings.
    pub fn drawing_of_key(&self, key: usize) -> usize {
        key + self.breakdowns.partition_point(|own| own.key < key)
    }

    /// The key that a drawing is or, if it is a breakdown, the key before it and the breakdown.
    pub fn key_of_drawing(&self, drawing: usize) -> (usize, Option<&Breakdown>) {
        let before =
            self.breakdowns.iter().enumerate().take_while(|(index, own)| own.key + 1 + index < drawing).count();
        let own = self.breakdowns.get(before).filter(|own| own.key + 1 + before == drawing);
        (own.map_or(drawing - before, |own| own.key), own)
    }

    /// A drawing's index into [`Scene::art`].
    pub fn art_of_drawing(&self, drawing: usize) -> usize {
        let (key, breakdown) = self.key_of_drawing(drawing);
        breakdown.map_or(self.keys[key], |own| own.art)
    }

    pub fn frame_of_drawing(&self, drawing: usize) -> f64 {
        let (key, breakdown) = self.key_of_drawing(drawing);
        breakdown.map_or(self.timing.frame(key), |own| own.frame)
    }

    /// The last drawing at or before `frame`.
    pub fn drawing_at(&self, frame: f64) -> usize {
        let (key, now) = (self.timing.moment(frame).key(), self.timing.within_lap(self.timing.held_frame(frame)));
        self.drawing_of_key(key) + self.breakdowns_after(key).partition_point(|own| own.frame <= now + 1e-6)
    }

    pub const DEFAULT_DEPTH: f64 = 10.0;
    /// The default for `likeness_points`, which is as many points as the display of 1977 drew.
    pub const USUAL_LIKENESS_POINTS: usize = 2800;

    /// A plane that stands still in the middle of the view.
    pub fn new(name: String, depth: f64, timing: Timing, keys: Vec<usize>) -> Self {
        Self {
            name,
            depth,
            fit: Fit::default(),
            anchor: [0.5; 2],
            pivot: None,
            shown: f64::NEG_INFINITY..f64::INFINITY,
            look: None,
            parent: None,
            billboard: None,
            lag: None,
            squash: Squash::default(),
            method: Method::default(),
            timing,
            keys,
            hints: BTreeMap::new(),
            arcs: BTreeMap::new(),
            breakdowns: Vec::new(),
            spares: Vec::new(),
            is_left_out: false,
            in_studio: StudioFlags::default(),
            travel: Travel::default(),
            scale: Track::default(),
            intensity: Track::default(),
            opacity: Track::default(),
            tint: Tint::default(),
            light: Track::default(),
            effects: Vec::new(),
            drives: Vec::new(),
            style: Arc::default(),
            seeding: Seeding::default(),
            likeness_points: Self::USUAL_LIKENESS_POINTS,
            projector: Projector::default(),
            figure: None,
            hang: None,
            skin: None,
            body: None,
        }
    }

    /// The frames for which the art of `key` has played at `frame`. Consecutive keys of the same art do not restart it.
    pub fn frames_into(&self, key: usize, frame: f64) -> f64 {
        let art = self.keys[key];
        let first = self.keys[..key].iter().rposition(|&other| other != art).map_or(0, |other| other + 1);
        let now = if self.keys.iter().all(|&other| other == art) { frame } else { self.timing.within_lap(frame) };
        now - self.timing.frame(first)
    }

    /// The two ends of each bone that bends `planes[plane]`, at rest and in the units of its art.
    pub fn bones_on_page(planes: &[Self], plane: usize) -> Vec<[DVec2; 2]> {
        let Some(Skinning { figure, bones, .. }) = &planes[plane].skin else { return Vec::new() };
        let bones =
            planes[*figure].figure.iter().flat_map(|figure| bones.iter().map(|&bone| &figure.skeleton.bones[bone]));
        bones.map(|bone| [bone.joint, bone.end].map(|end| DVec2::new(end.x, -end.y))).collect()
    }

    pub fn is_shown(&self, frame: f64) -> bool {
        self.shown.contains(&(frame + 1e-7))
    }
}
