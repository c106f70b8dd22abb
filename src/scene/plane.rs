//! One plane of a scene.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;

use super::{Projector, Seeding, Tint};
use crate::animate::figure::Figure;
use crate::animate::inbetween::{Hint, Method};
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
    pub travel: Travel,
    pub scale: Track<2>,
    pub intensity: Track<1>,
    pub opacity: Track<1>,
    pub tint: Tint,
    /// The plane's brightness in the colour look, as `intensity` is its brightness on the scope.
    pub light: Track<1>,
    pub style: Arc<PlaneStyle>,
    pub seeding: Seeding,
    /// The most points in the likeness of one of its paintings.
    pub likeness_points: usize,
    pub projector: Projector,
    pub figure: Option<Arc<Figure>>,
    /// The bone of the parent's figure that carries this plane.
    pub hang: Option<usize>,
    pub skin: Option<Skinning>,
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
            travel: Travel::default(),
            scale: Track::default(),
            intensity: Track::default(),
            opacity: Track::default(),
            tint: Tint::default(),
            light: Track::default(),
            style: Arc::default(),
            seeding: Seeding::default(),
            likeness_points: Self::USUAL_LIKENESS_POINTS,
            projector: Projector::default(),
            figure: None,
            hang: None,
            skin: None,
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
