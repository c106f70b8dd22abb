//! The pinhole camera, which projects a plane's own space to pixels.

use glam::{DAffine3, DMat2, DMat3, DQuat, DVec2, DVec3};
use kurbo::Rect;

/// The observer's position, rotation and field of view at one instant. It looks down its own -z, with y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
    /// The vertical field of view.
    pub fov_degrees: f64,
}

impl Pose {
    pub const DEFAULT_FOV_DEGREES: f64 = 40.0;
    pub const FOV_DEGREES: std::ops::RangeInclusive<f64> = 0.1..=175.0;

    /// How tall the view is, one unit away.
    pub fn view_height(&self) -> f64 {
        2.0 * (self.fov_degrees.to_radians() / 2.0).tan()
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, fov_degrees: Self::DEFAULT_FOV_DEGREES }
    }
}

/// The part of an output that the frame fills; the rest is black bars.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub output: [u32; 2],
    pub origin: [u32; 2],
    pub size: [u32; 2],
    /// The frame's height before it is rounded to whole pixels.
    height_px: f64,
    /// The viewport's middle. Like `axis`, where the observer's axis meets it, this is measured from its corner.
    centre: DVec2,
    axis: DVec2,
    /// The rotation or reflection of the picture about `axis`.
    turn: DMat2,
}

impl Viewport {
    /// The largest frame shaped like `shape` that fits in the middle of `output`.
    pub fn fit(shape: [u32; 2], output: [u32; 2]) -> Self {
        let scale = (f64::from(output[0]) / f64::from(shape[0])).min(f64::from(output[1]) / f64::from(shape[1]));
        let size = [0, 1].map(|axis| ((f64::from(shape[axis]) * scale).round() as u32).clamp(1, output[axis]));
        let origin = [0, 1].map(|axis| (output[axis] - size[axis]) / 2);
        let centre = DVec2::from(output.map(f64::from)) / 2.0 - DVec2::from(origin.map(f64::from));
        Self {
            output,
            origin,
            size,
            height_px: f64::from(shape[1]) * scale,
            centre,
            axis: centre,
            turn: DMat2::IDENTITY,
        }
    }

    /// A viewport that fills the given rectangle of `output`.
    pub fn part(output: [u32; 2], origin: [u32; 2], size: [u32; 2]) -> Self {
        Self { output, origin, ..Self::fit(size, size) }
    }

    /// The same viewport, looking at a frame that is `height_px` tall, has its middle at `axis`, and is turned about that.
    pub fn zoomed(self, height_px: f64, axis: DVec2, turn: DMat2) -> Self {
        Self { height_px, axis, turn, ..self }
    }

    /// The focal length: the pixels that one unit covers, one unit away.
    pub fn focal_px(&self, pose: &Pose) -> f64 {
        self.height_px / pose.view_height()
    }

    /// The viewport's middle, measured from its corner.
    pub fn centre(&self) -> DVec2 {
        self.centre
    }
}

/// The perspective projection of one plane onto the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// Takes (x, y, 1) in a cel to (x·depth, y·depth, depth), in the viewport's pixels with y down.
    pub screen_from_cel: DMat3,
    /// Anything at a smaller depth is clipped.
    pub near: f64,
    /// The perpendicular distance from the observer to the plane. It is zero when the plane is seen edge-on.
    pub standoff: f64,
}

impl Projection {
    /// For cels that are already in pixels.
    pub const FLAT: Self = Self { screen_from_cel: DMat3::IDENTITY, near: 0.01, standoff: 1.0 };

    pub fn new(world_from_cel: DAffine3, near: f64, pose: &Pose, viewport: &Viewport) -> Self {
        let view_from_cel =
            DAffine3::from_rotation_translation(pose.rotation, pose.position).inverse() * world_from_cel;
        let (focal_px, centre) = (viewport.focal_px(pose), viewport.axis);
        let to_screen =
            |view: DVec3| (viewport.turn * DVec2::new(view.x, -view.y) * focal_px - centre * view.z).extend(-view.z);
        let (across, down, origin) =
            (view_from_cel.matrix3.x_axis, view_from_cel.matrix3.y_axis, view_from_cel.translation);
        Self {
            screen_from_cel: DMat3::from_cols(to_screen(across), to_screen(down), to_screen(origin)),
            near,
            standoff: across.cross(down).normalize_or_zero().dot(origin).abs(),
        }
    }

    /// Estimates the most pixels that one of the cel's units covers, over the part of `page` that is in view.
    pub fn magnification(&self, page: Rect, viewport: &Viewport) -> f64 {
        let corners = [(page.x0, page.y0), (page.x1, page.y0), (page.x0, page.y1), (page.x1, page.y1)];
        let depths = corners.map(|(x, y)| (self.screen_from_cel * DVec3::new(x, y, 1.0)).z);
        // Nothing in view is much nearer than the plane's nearest point.
        let depth = depths.into_iter().fold(f64::MAX, f64::min).max(self.standoff / 2.0).max(self.near);
        let stretch = |axis: DVec3| {
            (axis.truncate() - viewport.centre() * axis.z).length() + viewport.centre().length() * axis.z.abs()
        };
        stretch(self.screen_from_cel.x_axis).max(stretch(self.screen_from_cel.y_axis)) / depth
    }

    /// Whether any part of a box in the cel may be in view, or close enough to the view to enter it soon.
    pub fn may_show(&self, [low, high]: [glam::Vec2; 2], viewport: &Viewport) -> bool {
        let corners = [low, high, low.with_x(high.x), low.with_y(high.y)]
            .map(|at| self.screen_from_cel * at.as_dvec2().extend(1.0));
        let (centre, reach) = (viewport.centre(), viewport.centre() * 1.5);
        let margins = |at: DVec3| {
            let off = at.truncate() - centre * at.z;
            [at.z, reach.x * at.z - off.x, reach.x * at.z + off.x, reach.y * at.z - off.y, reach.y * at.z + off.y]
        };
        (0..5).all(|side| corners.iter().any(|&corner| margins(corner)[side] > 0.0))
    }

    /// Clips a segment to the near plane and a viewport of `size`. Returns its ends in pixels, and which were cut.
    pub fn clip(&self, ends: [glam::Vec2; 2], size: [u32; 2]) -> Option<([DVec2; 2], [bool; 2])> {
        let [a, b] = ends.map(|end| self.screen_from_cel * end.as_dvec2().extend(1.0));
        // A line along the frame's very edge is inside.
        const SLACK_PX: f64 = 1e-3;
        let [width, height] = size.map(|side| f64::from(side) + SLACK_PX);
        let margins = |p: DVec3| {
            [p.z - self.near, p.x + SLACK_PX * p.z, p.y + SLACK_PX * p.z, width * p.z - p.x, height * p.z - p.y]
        };
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for (from, to) in margins(a).into_iter().zip(margins(b)) {
            match (from >= 0.0, to >= 0.0) {
                (true, true) => {}
                (true, false) => leave = leave.min(from / (from - to)),
                (false, true) => enter = enter.max(from / (from - to)),
                (false, false) => return None,
            }
        }
        let pixel = |p: DVec3| (p.truncate() / p.z).clamp(DVec2::ZERO, size.map(f64::from).into());
        (enter < leave).then(|| ([enter, leave].map(|t| pixel(a.lerp(b, t))), [enter > 0.0, leave < 1.0]))
    }
}
