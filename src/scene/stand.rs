//! Where the planes stand in the world.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
use kurbo::Rect;

use super::{Fit, Placed, Plane, Pose, Projection, Scene, Viewport};
use crate::drawing::{Cel, point_on};
use crate::motion::{Squash, Wake};

/// The near plane, as a share of a plane's depth, so that it suits a scene of any scale.
const NEAR_SHARE: f64 = 0.01;

/// A scene with the pages of its planes' first keys, which set their sizes.
#[derive(Debug)]
pub struct Stand {
    pub scene: Arc<Scene>,
    rests: Vec<Rest>,
    /// For each plane that lags: the wake of its own lag, then of that and the next above it, and so on.
    wakes: Vec<Vec<Wake>>,
    nearest_depth: f64,
}

/// A plane before it moves.
#[derive(Debug)]
struct Rest {
    /// In the cel's space.
    page: Rect,
    world_from_cel: DAffine3,
    pivot: DVec3,
}

impl Rest {
    fn new(plane: &Plane, page: Rect, frame_size: [u32; 2]) -> Self {
        let view_height = plane.depth * Pose::default().view_height();
        let view = DVec2::new(view_height * f64::from(frame_size[0]) / f64::from(frame_size[1]), view_height);
        let fits = view / DVec2::new(page.width(), page.height());
        let scale = match plane.fit {
            Fit::Contain => fits.min_element(),
            Fit::Cover => fits.max_element(),
            Fit::Width => fits.x,
            Fit::Height => fits.y,
            Fit::Units(width) => width / page.width(),
        };
        let anchor = view * DVec2::new(plane.anchor[0] - 0.5, 0.5 - plane.anchor[1]);
        let world_from_cel = DAffine3::from_translation(anchor.extend(-plane.depth))
            * DAffine3::from_scale(DVec3::new(scale, -scale, 1.0));
        let origin = point_on(page, plane.anchor).to_vec2();
        let pivot =
            plane.pivot.unwrap_or(DVec2::new(page.center().x, page.center().y)) - DVec2::new(origin.x, origin.y);
        Self { page: page - origin, world_from_cel, pivot: world_from_cel.transform_point3(pivot.extend(0.0)) }
    }
}

/// A plane, its parent, and so on up.
fn lineage(scene: &Scene, plane: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(plane), |&plane| scene.planes[plane].parent)
}

fn wakes(scene: &Scene, plane: usize) -> Vec<Wake> {
    if scene.planes[plane].lag.is_none() {
        return Vec::new();
    }
    let chain: Vec<_> = lineage(scene, plane).filter_map(|plane| scene.planes[plane].lag).collect();
    (1..=chain.len()).map(|links| Wake::new(&chain[..links])).collect()
}

impl Stand {
    /// `pages` has the page of each plane's first key.
    pub fn new(scene: Arc<Scene>, pages: &[Rect]) -> Self {
        let rests = scene.planes.iter().zip(pages).map(|(plane, &page)| Rest::new(plane, page, scene.size)).collect();
        let nearest_depth =
            scene.planes.iter().map(|plane| plane.depth).reduce(f64::min).unwrap_or(Plane::DEFAULT_DEPTH);
        let wakes = (0..scene.planes.len()).map(|plane| wakes(&scene, plane)).collect();
        Self { scene, rests, wakes, nearest_depth }
    }

    /// The first key's page, in the cel's space.
    pub fn page(&self, plane: usize) -> Rect {
        self.rests[plane].page
    }

    /// What a plane's own move keys do to the world: scale, squash, turn about the pivot, then move.
    /// A descendant that lags feels them through a `wake`.
    fn own_move(&self, index: usize, frame: f64, wake: Option<&Wake>) -> DAffine3 {
        let (plane, pivot) = (&self.scene.planes[index], self.rests[index].pivot);
        let (position, rotation) =
            wake.map_or_else(|| plane.travel.at(frame), |wake| plane.travel.trailed(frame, wake));
        let behind = wake.map(|wake| wake.offset(plane.scale.timing(), frame, |frame| plane.scale.unbroken(frame)));
        let scale = DVec2::from(plane.scale.at(frame).unwrap_or([1.0; 2])) + DVec2::from(behind.unwrap_or_default());
        let shape = self.squashed(plane, frame, rotation) * DMat3::from_diagonal(scale.extend(1.0));
        DAffine3::from_mat3_translation(DMat3::from_quat(rotation) * shape, pivot + position)
            * DAffine3::from_translation(-pivot)
    }

    /// The change of shape from a plane's motion within its own glass, which is turned by `rotation`.
    fn squashed(&self, plane: &Plane, frame: f64, rotation: DQuat) -> DMat3 {
        if plane.squash == Squash::default() {
            return DMat3::IDENTITY;
        }
        let (now, window_frames) =
            (plane.travel.position.timing().held_frame(frame), Squash::WINDOW_SECONDS * self.scene.fps);
        let [past, present, future] =
            [-window_frames, 0.0, window_frames].map(|ahead| plane.travel.unbroken(now + ahead));
        let view_height = plane.depth * Pose::default().view_height();
        let velocity = |moved: DVec3| (rotation.inverse() * moved).truncate() / (view_height * Squash::WINDOW_SECONDS);
        DMat3::from_mat2(plane.squash.shape(velocity(present - past), velocity(future - present)))
    }

    pub fn world_from_cel(&self, plane: usize, frame: f64) -> DAffine3 {
        let lags = |plane: &usize| self.scene.planes[*plane].lag.is_some();
        let mut wakes = lineage(&self.scene, plane).find(lags).into_iter().flat_map(|first| &self.wakes[first]);
        let (mut placed, mut wake) = (self.rests[plane].world_from_cel, None);
        for mover in lineage(&self.scene, plane) {
            placed = self.own_move(mover, frame, wake) * placed;
            if lags(&mover) {
                wake = wakes.next();
            }
        }
        placed
    }

    pub fn projection(&self, plane: usize, frame: f64, pose: &Pose, viewport: &Viewport) -> Projection {
        Projection::new(self.world_from_cel(plane, frame), self.scene.planes[plane].depth * NEAR_SHARE, pose, viewport)
    }

    /// Puts a plane's cel before the observer.
    pub fn place(&self, plane: usize, cel: Arc<Cel>, frame: f64, pose: &Pose, viewport: &Viewport) -> Placed {
        Placed {
            cel,
            projection: self.projection(plane, frame, pose, viewport),
            intensity: self.scene.planes[plane].intensity.at(frame).map_or(1.0, |[intensity]| intensity.max(0.0)),
            cue_depth: Some(self.nearest_depth),
        }
    }
}
