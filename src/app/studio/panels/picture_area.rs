//! The picture's place in the window: panning, zooming, and passing the pen to the tools.
//!
//! egui paints nothing over the picture's area, because the renderer has already drawn the picture there.

use egui::{Color32, CursorIcon, Key, PointerButton, Pos2, Rect, Ui, Vec2, vec2};
use glam::{DMat2, DVec2};

use super::pointer::{Pointer, PointerEvent};
use super::theme::{EDGE, FAULT, WELL};
use crate::app::controls::Mouse;
use crate::app::studio::{Studio, Tool};
use crate::cel::view::Viewport;

/// The smallest and largest zoom.
const ZOOMS: [f32; 2] = [0.1, 64.0];
/// The margin round the frame when it is fitted to the view, in points.
const MARGIN: f32 = 16.0;

#[derive(Clone, Copy, PartialEq)]
enum Drag {
    Tool,
    Pan,
    /// A flying drag, which looks round (true) or slides (false).
    Fly(bool),
}

/// The zoom, pan and drag state of the area that shows the picture.
pub struct PictureArea {
    /// The magnification. At 1, the frame fits the view.
    pub zoom: f32,
    pan: Vec2,
    /// The angle by which the picture is turned clockwise.
    pub degrees: f64,
    pub is_mirrored: bool,
    pointer: Pointer,
    drag: Option<Drag>,
    /// Where the film's frame was in the last pass.
    pub frame: Rect,
}

impl Default for PictureArea {
    fn default() -> Self {
        Self {
            zoom: 1.0,
            pan: Vec2::ZERO,
            degrees: 0.0,
            is_mirrored: false,
            pointer: Pointer::default(),
            drag: None,
            frame: Rect::NOTHING,
        }
    }
}

impl PictureArea {
    /// Multiplies the zoom by `by`, keeping still the point at the offset `about` from the view's middle.
    pub fn zoom_about(&mut self, by: f32, about: Vec2) {
        let by = (self.zoom * by).clamp(ZOOMS[0], ZOOMS[1]) / self.zoom;
        (self.zoom, self.pan) = (self.zoom * by, about + (self.pan - about) * by);
    }

    /// The rotation and reflection of the picture about the middle of its frame.
    pub fn turn(&self) -> DMat2 {
        DMat2::from_scale_angle(DVec2::new(if self.is_mirrored { -1.0 } else { 1.0 }, 1.0), self.degrees.to_radians())
    }

    fn frame_in(&self, view: Rect, shape: [u32; 2]) -> Rect {
        let shape = vec2(shape[0] as f32, shape[1] as f32);
        let scale = ((view.size() - Vec2::splat(2.0 * MARGIN)).max(Vec2::splat(8.0)) / shape).min_elem();
        Rect::from_center_size(view.center() + self.pan, shape * scale * self.zoom)
    }
}

/// Two viewports for the view's pixels in the window: a plain one, and one zoomed and panned to match `frame`.
fn viewports(ui: &Ui, view: Rect, frame: Rect, turn: DMat2) -> [Viewport; 2] {
    let scale = ui.pixels_per_point();
    let pixels = |at: Pos2| [at.x, at.y].map(|part| (part * scale).round() as u32);
    let output = pixels(ui.ctx().viewport_rect().max).map(|side| side.max(1));
    let origin = [0, 1].map(|axis| pixels(view.min)[axis].min(output[axis] - 1));
    let size = [0, 1].map(|axis| pixels(view.max)[axis].clamp(origin[axis] + 1, output[axis]) - origin[axis]);
    let axis = DVec2::new((frame.center().x * scale).into(), (frame.center().y * scale).into())
        - DVec2::from(origin.map(f64::from));
    let plain = Viewport::part(output, origin, size);
    [plain, plain.zoomed((frame.height() * scale).into(), axis, turn)]
}

/// A mesh that covers all of the view but the inside of the frame's `corners`.
fn surround(corners: [Pos2; 4], frame: Rect, view: Rect) -> egui::Mesh {
    let (mut mesh, reach) = (egui::Mesh::default(), view.size().length() + view.center().distance(frame.center()));
    for (corner, index) in corners.into_iter().zip(0..) {
        let far = corner + (corner - frame.center()) * reach / frame.size().min_elem();
        [corner, far].into_iter().for_each(|at| mesh.colored_vertex(at, WELL.gamma_multiply(0.97)));
        mesh.indices.extend([0, 1, 2, 1, 2, 3].map(|vertex| (2 * index + vertex) % 8));
    }
    mesh
}

pub fn show(ui: &mut Ui, studio: &mut Studio, view: Rect) {
    let (is_spaced, wheel, pinch) =
        ui.input(|input| (input.key_down(Key::Space), input.smooth_scroll_delta().y, input.zoom_delta()));
    let (shape, pointer) = (studio.scene().size, studio.panels.picture_area.pointer.hover(ui, view));
    match pointer {
        Some(_) if studio.flight.has_keys && wheel != 0.0 => studio.flight.nudge(Mouse::Wheel((wheel / 40.0).into())),
        Some(at) if wheel != 0.0 || pinch != 1.0 => {
            studio.panels.picture_area.zoom_about(pinch * (wheel / 250.0).exp(), at - view.center())
        }
        _ => {}
    }
    for heard in studio.panels.picture_area.pointer.listen(ui, view) {
        let picture_area = &mut studio.panels.picture_area;
        let frame = picture_area.frame_in(view, shape);
        match (heard, picture_area.drag) {
            (PointerEvent::Press(button, _), _) if studio.flight.has_keys => {
                picture_area.drag = Some(Drag::Fly(button == PointerButton::Primary))
            }
            (PointerEvent::Press(PointerButton::Primary, touch), _) if !is_spaced => {
                picture_area.drag = Some(Drag::Tool);
                studio.press(&studio.eye(frame.height(), frame.center()), touch, false);
            }
            // Many desktops keep Alt-click for moving windows, so a right click does the same.
            (PointerEvent::Press(PointerButton::Secondary, mut touch), _)
                if matches!(studio.tool_settings.tool, Tool::Seed | Tool::Arc | Tool::Bone) =>
            {
                (picture_area.drag, touch.modifiers.alt) = (Some(Drag::Tool), true);
                studio.press(&studio.eye(frame.height(), frame.center()), touch, false);
            }
            (PointerEvent::Press(..), _) => {
                (picture_area.drag, studio.panels.has_panned) = (Some(Drag::Pan), is_spaced)
            }
            (PointerEvent::Drag(_, by), Some(Drag::Pan)) => picture_area.pan += by,
            (PointerEvent::Drag(_, by), Some(Drag::Fly(looks))) => {
                let by = DVec2::new(by.x.into(), (-by.y).into()) / f64::from(frame.height());
                studio.flight.nudge(if looks { Mouse::Look(by) } else { Mouse::Slide(by) });
            }
            (PointerEvent::Drag(touch, _), _) => studio.drag(touch),
            (PointerEvent::Lift, _) => {
                picture_area.drag = None;
                studio.lift();
            }
        }
    }
    let (frame, painter) = (studio.panels.picture_area.frame_in(view, shape), ui.painter_at(view));
    let turn = studio.panels.picture_area.turn();
    (studio.panels.picture_area.frame, studio.studio_player.viewports) =
        (frame, Some(viewports(ui, view, frame, turn)));
    let corners = [frame.left_top(), frame.right_top(), frame.right_bottom(), frame.left_bottom()].map(|corner| {
        let off = turn.as_mat2() * glam::Vec2::from(<[f32; 2]>::from(corner - frame.center()));
        frame.center() + vec2(off.x, off.y)
    });
    painter.add(surround(corners, frame, view));
    let rim = if studio.flight.take.is_some() {
        (2.0, FAULT)
    } else {
        (1.0, Color32::from_gray(70).lerp_to_gamma(EDGE, 0.2))
    };
    painter.add(egui::Shape::closed_line(corners.into(), rim));
    studio.show_tools(&painter, &studio.eye(frame.height(), frame.center()), pointer.filter(|_| !is_spaced));
    if pointer.is_some() {
        ui.ctx().set_cursor_icon(match studio.tool_settings.tool {
            _ if is_spaced || studio.panels.picture_area.drag == Some(Drag::Pan) => CursorIcon::Grabbing,
            Tool::Select | Tool::Move => CursorIcon::Default,
            _ => CursorIcon::Crosshair,
        });
    }
}
