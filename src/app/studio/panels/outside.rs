//! The stand from outside: the observer's frustum and the planes in it, as in the paper's Figure 7.

use egui::{Align2, Color32, FontId, Painter, PointerButton, Rect, Ui};
use glam::DVec3;
use kurbo::Point;

use super::pointer::{Pointer, PointerEvent};
use super::theme::{ACCENT, DIM, EDGE, TEXT, WARNING};
use crate::app::stand_view::{ATTITUDE_DEGREES, foreground, framing, pyramid};
use crate::app::studio::Studio;
use crate::app::studio::tools::ViewCamera;
use crate::cel::view::Viewport;
use crate::host::Overrides;
use crate::scene::Subject;

const GROUND: Color32 = Color32::from_rgb(22, 24, 30);
/// The most points that are drawn for lines, over all the planes.
const MAX_POINTS: usize = 24_000;

/// The camera and drag state of the view of the stand from outside.
pub struct OutsideView {
    /// The camera's yaw, pitch and roll, in degrees.
    attitude: [f64; 3],
    zoom: f32,
    pan: egui::Vec2,
    pointer: Pointer,
    /// Whether the drag orbits the stand (true) or pans (false). It is `None` if the drag moves a plane or a handle.
    drag: Option<bool>,
    /// The camera of the last pass. It stays fixed while a plane or a handle is dragged.
    pub eye: Option<ViewCamera>,
}

impl Default for OutsideView {
    fn default() -> Self {
        let [yaw, pitch, roll] = ATTITUDE_DEGREES;
        Self {
            attitude: [yaw + 6.0, pitch + 4.0, roll],
            zoom: 1.0,
            pan: egui::Vec2::ZERO,
            pointer: Pointer::default(),
            drag: None,
            eye: None,
        }
    }
}

fn wire(painter: &Painter, eye: &ViewCamera, [from, to]: [DVec3; 2], width: f32, colour: Color32) {
    eye.see(from).zip(eye.see(to)).map(|ends| painter.line_segment(ends.into(), (width, colour)));
}

/// A camera that frames the observer and the planes, except for any far backdrop that is not chosen.
fn framed(studio: &Studio, view: Rect) -> ViewCamera {
    let (stand, outside, frame) = (&studio.layout.stand, &studio.panels.outside, studio.frame());
    let planes = &stand.scene.planes;
    let reach = foreground(planes.iter().map(|plane| plane.depth)).unwrap_or_default();
    let is_framed = |&plane: &usize| plane == studio.plane || planes[plane].depth <= reach;
    let pages = (0..planes.len()).filter(is_framed).flat_map(|plane| stand.corners(plane, frame, Overrides::OFF));
    let camera = pyramid(&stand.scene.observer.at(frame), stand.scene.size, *stand.depths().start());
    let points: Vec<_> = pages.chain(camera.into_iter().flatten()).collect();
    let size = [view.width() - 70.0, view.height() - 40.0].map(|side| side.max(16.0) as u32);
    let pose = framing(&points, outside.attitude, &Viewport::fit(size, size));
    ViewCamera {
        turn: glam::DMat2::IDENTITY,
        pose,
        height: size[1] as f32 * outside.zoom,
        middle: view.center() + outside.pan + egui::vec2(-16.0, 0.0),
    }
}

fn floor(painter: &Painter, eye: &ViewCamera, studio: &Studio) {
    let reach = studio.chosen_plane().map_or(10.0, |plane| plane.depth).max(*studio.layout.stand.depths().start());
    let (step, level) = (10_f64.powf((reach / 3.0).log10().floor()), -0.42 * reach);
    let step = if reach / step > 12.0 { 2.0 * step } else { step };
    let count = (reach * 1.3 / step).ceil() as i32;
    for line in 0..=count {
        let (along, far, colour) = (f64::from(line) * step, f64::from(count) * step, Color32::from_white_alpha(7));
        wire(painter, eye, [-0.5, 0.5].map(|side| DVec3::new(side * far, level, -along)), 1.0, colour);
        wire(painter, eye, [0.0, -far].map(|z| DVec3::new(along - far / 2.0, level, z)), 1.0, colour);
    }
}

fn planes(painter: &Painter, eye: &ViewCamera, studio: &mut Studio) {
    let (stand, frame, overrides) = (studio.layout.stand.clone(), studio.frame(), studio.flight.overrides.clone());
    let mut planes: Vec<_> =
        (0..stand.scene.planes.len()).filter(|&plane| stand.scene.planes[plane].is_shown(frame)).collect();
    // The planes are nearly parallel, so sorting by distance along z orders them correctly from either side.
    planes.sort_by_cached_key(|&plane| {
        std::cmp::Reverse((stand.pivot(plane, frame, &overrides).z - eye.pose.position.z).abs().to_bits())
    });
    let shown =
        studio.studio_player.frame.clone().filter(|shown| shown.stand.scene.planes.len() == stand.scene.planes.len());
    for &plane in &planes {
        let (own, page, is_chosen) =
            (&stand.scene.planes[plane], stand.page(plane), studio.subject() == Subject::Plane(plane));
        let (sheet, key) = (
            eye.sheet(stand.world_from_cel(plane, frame, &overrides), page, Point::ZERO),
            own.timing.moment(frame).key(),
        );
        let outline = sheet.outline(page);
        let fill = if is_chosen { ACCENT.gamma_multiply(0.14) } else { Color32::from_white_alpha(6) };
        (outline.len() == 5)
            .then(|| painter.add(egui::Shape::convex_polygon(outline[..4].into(), fill, egui::Stroke::NONE)));
        if stand.scene.art[own.keys[key]].pictures().is_some() {
            let texture = studio.thumbnail(painter.ctx(), plane, own.keys[key], 256);
            texture
                .and_then(|texture| sheet.mesh(texture.id(), page, 6, Color32::WHITE.gamma_multiply(0.9)))
                .map(|mesh| painter.add(mesh));
        } else if let Some((_, cel)) = shown.iter().flat_map(|shown| &shown.cels).find(|(own, _)| *own == plane) {
            let lines: Vec<_> = sheet.lines(cel, MAX_POINTS / planes.len() + 1).collect();
            lines.iter().for_each(|(line, points)| {
                _ = painter.line(points.clone(), (2.4, GROUND.gamma_multiply(0.6 * line.pen.opacity)))
            });
            lines
                .into_iter()
                .for_each(|(line, points)| _ = painter.line(points, (1.1, TEXT.gamma_multiply(line.pen.opacity))));
        }
        let top = outline.iter().copied().min_by(|a, b| a.y.total_cmp(&b.y)).filter(|_| is_chosen || planes.len() <= 6);
        painter.line(outline, if is_chosen { (1.6, ACCENT) } else { (1.0, DIM.gamma_multiply(0.6)) });
        let label = format!("{}  {}", own.name, (own.depth * 100.0).round() / 100.0);
        top.map(|top| {
            painter.text(
                top - egui::vec2(0.0, 3.0),
                Align2::CENTER_BOTTOM,
                label,
                FontId::proportional(12.0),
                if is_chosen { ACCENT } else { DIM },
            )
        });
    }
}

fn observer(painter: &Painter, eye: &ViewCamera, studio: &Studio) {
    let (scene, depths) = (studio.scene(), studio.layout.stand.depths());
    let pose = studio.flight.overrides.pose(scene, studio.frame());
    pyramid(&pose, scene.size, *depths.end())
        .into_iter()
        .take(4)
        .for_each(|ray| wire(painter, eye, ray, 1.0, WARNING.gamma_multiply(0.3)));
    let width = if studio.subject() == Subject::Observer { 1.8 } else { 1.2 };
    pyramid(&pose, scene.size, 0.14 * depths.start())
        .into_iter()
        .for_each(|edge| wire(painter, eye, edge, width, WARNING));
    let way = (0..=128).map(|step| scene.observer.at(f64::from(scene.frames - 1) * f64::from(step) / 128.0).position);
    let mut way: Vec<_> = way.filter_map(|at| eye.see(at)).collect();
    way.dedup();
    painter.extend(egui::Shape::dotted_line(&way, WARNING.gamma_multiply(0.7), 5.0, 1.0));
}

pub fn show(ui: &mut Ui, studio: &mut Studio, view: Rect) {
    let pointer = studio.panels.outside.pointer.hover(ui, view);
    let eye = studio.panels.outside.eye.filter(|_| studio.tool_state.is_down()).unwrap_or_else(|| framed(studio, view));
    let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 250.0).exp());
    for heard in studio.panels.outside.pointer.listen(ui, view) {
        match (heard, studio.panels.outside.drag) {
            (PointerEvent::Press(button, touch), _) => {
                if button == PointerButton::Primary && studio.flight.take.is_none() {
                    studio.press(&eye, touch, true);
                }
                studio.panels.outside.drag = (!studio.tool_state.is_down())
                    .then_some(!touch.modifiers.shift && button != PointerButton::Secondary);
            }
            (PointerEvent::Drag(_, by), Some(true)) => {
                let [yaw, pitch, _] = &mut studio.panels.outside.attitude;
                (*yaw, *pitch) = (*yaw - 0.4 * f64::from(by.x), (*pitch - 0.4 * f64::from(by.y)).clamp(-89.0, 89.0));
            }
            (PointerEvent::Drag(_, by), Some(false)) => studio.panels.outside.pan += by,
            (PointerEvent::Drag(touch, _), None) => studio.drag(touch),
            (PointerEvent::Lift, _) => studio.lift(),
        }
        ui.ctx().request_repaint();
    }
    let (outside, painter) = (&mut studio.panels.outside, ui.painter_at(view));
    (outside.eye, outside.zoom) = (Some(eye), (outside.zoom * pointer.map_or(1.0, |_| zoom)).clamp(0.1, 30.0));
    painter.rect_filled(view, 0.0, GROUND);
    floor(&painter, &eye, studio);
    planes(&painter, &eye, studio);
    observer(&painter, &eye, studio);
    studio.show_handles(&painter, &eye, pointer);
    painter.vline(view.right() - 0.5, view.y_range(), (1.0, EDGE));
}
