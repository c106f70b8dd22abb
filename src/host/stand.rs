//! Where the planes stand in the world.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::Mutex;

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
use kurbo::Rect;

use super::overrides::Overrides;
use crate::animate::figure::{Posed, SwingHistory};
use crate::cel::display_list::PlacedCel;
use crate::cel::drawing::{Cel, point_on};
use crate::cel::meter::Meter;
use crate::cel::motion::{LagFilter, Squash, Track};
use crate::cel::view::{Pose, Projection, Viewport};
use crate::scene::{Billboard, Driven, Fit, Plane, Scene, Subject};

/// The near plane, as a share of a plane's depth, so that it suits a scene of any scale.
const NEAR_SHARE: f64 = 0.01;

/// A scene's planes, arranged in the world. Each plane is sized by the page of its first key.
#[derive(Debug)]
pub struct Stand {
    pub scene: Arc<Scene>,
    rests: Vec<Rest>,
    /// For each plane that lags, a filter for its own lag, then one that adds the next lagging ancestor's, and so on.
    lag_filters: Vec<Vec<LagFilter>>,
    depths: RangeInclusive<f64>,
    pub(super) pose_caches: Vec<PoseCache>,
    /// The time that the host and the display have spent on each plane.
    pub meters: Vec<Meter>,
}

/// A plane's place and size before any motion is applied.
#[derive(Debug)]
struct Rest {
    /// The first key's page, in the cel's space.
    page: Rect,
    world_from_cel: DAffine3,
    pivot: DVec3,
    /// The origin of the cel's space on the page, in the art's units.
    origin: DVec2,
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
        Self {
            page: page - origin,
            origin: DVec2::new(origin.x, origin.y),
            world_from_cel,
            pivot: world_from_cel.transform_point3(pivot.extend(0.0)),
        }
    }
}

/// The indices of a plane, its parent, and so on up.
pub(super) fn lineage(scene: &Scene, plane: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(plane), |&plane| scene.planes[plane].parent)
}

fn lag_filters(scene: &Scene, plane: usize) -> Vec<LagFilter> {
    if scene.planes[plane].lag.is_none() {
        return Vec::new();
    }
    let chain: Vec<_> = lineage(scene, plane).filter_map(|plane| scene.planes[plane].lag).collect();
    (1..=chain.len()).map(|links| LagFilter::new(&chain[..links])).collect()
}

impl Stand {
    /// `pages` has the page of each plane's first key.
    pub fn new(scene: Arc<Scene>, pages: &[Rect]) -> Self {
        let rests = scene.planes.iter().zip(pages).map(|(plane, &page)| Rest::new(plane, page, scene.size)).collect();
        let [nearest, farthest] = [f64::min, f64::max]
            .map(|pick| scene.planes.iter().map(|plane| plane.depth).reduce(pick).unwrap_or(Plane::DEFAULT_DEPTH));
        let lag_filters = (0..scene.planes.len()).map(|plane| lag_filters(&scene, plane)).collect();
        Self {
            pose_caches: scene.planes.iter().map(|_| PoseCache::default()).collect(),
            meters: scene.planes.iter().map(|_| Meter::default()).collect(),
            scene,
            rests,
            lag_filters,
            depths: nearest..=farthest,
        }
    }

    /// The first key's page, in the cel's space.
    pub fn page(&self, plane: usize) -> Rect {
        self.rests[plane].page
    }

    /// The origin of the cel's space on the first key's page, in the art's units.
    pub fn origin(&self, plane: usize) -> DVec2 {
        self.rests[plane].origin
    }

    /// The transform from the space of a plane's drawn figure to the world, before the plane moves.
    pub fn rest_from_figure(&self, plane: usize) -> DAffine3 {
        let Rest { world_from_cel, origin, .. } = self.rests[plane];
        let corner = world_from_cel.transform_point3(-origin.extend(0.0));
        DAffine3::from_mat3_translation(DMat3::IDENTITY * world_from_cel.matrix3.x_axis.x, corner)
    }

    /// The width of the first key's page in the world, before the plane moves.
    pub fn width(&self, plane: usize) -> f64 {
        self.rests[plane].page.width() * self.rests[plane].world_from_cel.matrix3.x_axis.x
    }

    /// The least and the greatest depth at which a plane stands.
    pub fn depths(&self) -> RangeInclusive<f64> {
        self.depths.clone()
    }

    /// A plane's own motion as a transform of the world, and its rotation alone. It scales, squashes and turns about
    /// the pivot, and then moves. For a descendant that lags, the keys are first delayed by the filter `lag_filter`.
    fn own_move(
        &self,
        index: usize,
        frame: f64,
        overrides: &Overrides,
        lag_filter: Option<&LagFilter>,
    ) -> (DAffine3, DQuat) {
        let (plane, pivot) = (&self.scene.planes[index], self.rests[index].pivot);
        let (mut position, mut rotation, mut shape) = match overrides.get(Subject::Plane(index)) {
            Some(held) => (held.position, held.rotation, DMat3::from_diagonal(held.size.extend(1.0))),
            None => {
                let (position, rotation) = lag_filter
                    .map_or_else(|| plane.travel.at(frame), |lag_filter| plane.travel.trailed(frame, lag_filter));
                let behind = lag_filter.map(|lag_filter| {
                    lag_filter.offset(plane.scale.timing(), frame, |frame| plane.scale.unbroken(frame))
                });
                let scale =
                    DVec2::from(plane.scale.at(frame).unwrap_or([1.0; 2])) + DVec2::from(behind.unwrap_or_default());
                (position, rotation, self.squashed(plane, frame, rotation) * DMat3::from_diagonal(scale.extend(1.0)))
            }
        };
        if !plane.drives.is_empty() {
            let (moved, turned) = self.scene.driven_stance(&plane.drives, frame, &overrides.played);
            let scale = 1.0 + self.scene.driven(&plane.drives, Driven::Scale, frame, &overrides.played);
            (position, rotation) = (position + moved, rotation * turned);
            shape *= DMat3::from_diagonal(DVec3::new(scale, scale, 1.0));
        }
        let moved = DAffine3::from_mat3_translation(DMat3::from_quat(rotation) * shape, pivot + position);
        (moved * DAffine3::from_translation(-pivot), rotation)
    }

    /// The squash and stretch caused by a plane's motion along its own surface, which is turned by `rotation`.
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

    /// The combined motion of a plane and all its ancestors, as a transform of the world.
    pub fn world_from_rest(&self, plane: usize, frame: f64, overrides: &Overrides) -> DAffine3 {
        let lags = |plane: &usize| self.scene.planes[*plane].lag.is_some();
        let mut lag_filters =
            lineage(&self.scene, plane).find(lags).into_iter().flat_map(|first| &self.lag_filters[first]);
        let mut lag_filter = None;
        let own_move = |mover: usize| {
            let own = self.own_move(mover, frame, overrides, lag_filter);
            if lags(&mover) {
                lag_filter = lag_filters.next();
            }
            (mover, own)
        };
        let moves: Vec<_> = lineage(&self.scene, plane).map(own_move).collect();
        let (mut world_from_rest, mut turned) = (DAffine3::IDENTITY, DQuat::IDENTITY);
        for (mover, (own, own_turn)) in moves.into_iter().rev() {
            if let Some((bone_motion, turn)) = self.bone_motion(mover, frame) {
                (world_from_rest, turned) = (world_from_rest * bone_motion, turned * turn);
            }
            world_from_rest *= own;
            if let Some(billboard) = self.scene.planes[mover].billboard {
                // Facing the observer replaces the ancestors' rotations. The plane's own rotation still applies.
                let pivot = world_from_rest.transform_point3(self.rests[mover].pivot);
                let faced = facing(billboard, pivot, &overrides.pose(&self.scene, frame));
                let turn = DAffine3::from_rotation_translation(faced * turned.inverse(), pivot);
                (world_from_rest, turned) = (turn * DAffine3::from_translation(-pivot) * world_from_rest, faced);
            }
            turned *= own_turn;
        }
        world_from_rest
    }

    /// The axes, in the world, along which a plane's own position is measured.
    pub fn world_from_parent(&self, plane: usize, frame: f64, overrides: &Overrides) -> DMat3 {
        let bone_motion =
            self.bone_motion(plane, frame).map_or(DMat3::IDENTITY, |(bone_motion, _)| bone_motion.matrix3);
        self.scene.planes[plane]
            .parent
            .map_or(bone_motion, |parent| self.world_from_rest(parent, frame, overrides).matrix3 * bone_motion)
    }

    /// Whether `ancestor` is `plane` itself or one of its ancestors.
    pub fn carries(&self, ancestor: usize, plane: usize) -> bool {
        lineage(&self.scene, plane).any(|carrier| carrier == ancestor)
    }

    pub fn world_from_cel(&self, plane: usize, frame: f64, overrides: &Overrides) -> DAffine3 {
        self.world_from_rest(plane, frame, overrides) * self.rests[plane].world_from_cel
    }

    /// Where a plane's pivot is in the world.
    pub fn pivot(&self, plane: usize, frame: f64, overrides: &Overrides) -> DVec3 {
        self.world_from_rest(plane, frame, overrides).transform_point3(self.rests[plane].pivot)
    }

    /// The corners of a plane's page in the world, going round it.
    pub fn corners(&self, plane: usize, frame: f64, overrides: &Overrides) -> [DVec3; 4] {
        let (Rect { x0, y0, x1, y1 }, world_from_cel) =
            (self.page(plane), self.world_from_cel(plane, frame, overrides));
        [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(|(x, y)| world_from_cel.transform_point3(DVec3::new(x, y, 0.0)))
    }

    pub fn projection(&self, plane: usize, frame: f64, overrides: &Overrides, viewport: &Viewport) -> Projection {
        self.projection_from(&overrides.pose(&self.scene, frame), plane, frame, overrides, viewport)
    }

    /// A plane's projection, given the observer's `pose`, which is worked out once for all the planes of a frame.
    pub(super) fn projection_from(
        &self,
        pose: &Pose,
        plane: usize,
        frame: f64,
        overrides: &Overrides,
        viewport: &Viewport,
    ) -> Projection {
        let near = self.scene.planes[plane].depth * NEAR_SHARE;
        Projection::new(self.world_from_cel(plane, frame, overrides), near, pose, viewport)
    }

    /// Gives a cel its plane's projection, brightness, tint and style at `frame`.
    pub fn place(
        &self,
        plane: usize,
        cel: Arc<Cel>,
        frame: f64,
        overrides: &Overrides,
        viewport: &Viewport,
    ) -> PlacedCel {
        self.place_with(self.projection(plane, frame, overrides, viewport), plane, cel, frame, overrides)
    }

    pub(super) fn place_with(
        &self,
        projection: Projection,
        plane: usize,
        cel: Arc<Cel>,
        frame: f64,
        overrides: &Overrides,
    ) -> PlacedCel {
        let Plane { intensity, opacity, tint, light, style, drives, .. } = &self.scene.planes[plane];
        // An ease may overshoot, so the levels are clamped.
        let level = |track: &Track<1>, number| {
            (track.at(frame).map_or(1.0, |[level]| level) + self.scene.driven(drives, number, frame, &overrides.played))
                .max(0.0)
        };
        let opacity = level(opacity, Driven::Opacity).min(1.0);
        PlacedCel {
            cel,
            projection,
            intensity: level(intensity, Driven::Intensity) * opacity,
            style: Some(style.clone()),
            opacity,
            gain: tint.at(frame, &self.scene.palette) * level(light, Driven::Light),
            cue_depth: Some(*self.depths.start()),
            meter: self.meters[plane].clone(),
        }
    }
}

/// The turn that makes a plane whose pivot is `at` face the observer.
fn facing(billboard: Billboard, at: DVec3, observer: &Pose) -> DQuat {
    let towards = observer.position - at;
    match billboard {
        Billboard::Flat => observer.rotation,
        Billboard::Upright => DQuat::from_rotation_y(towards.x.atan2(towards.z)),
    }
}

/// One figure's recent poses and swing history, kept so that they need not be worked out again.
#[derive(Debug, Default)]
pub struct PoseCache(pub Mutex<(RecentPoses, SwingHistory)>);

/// Poses, each with its frame, the latest first.
type RecentPoses = VecDeque<(f64, Arc<Posed>)>;
