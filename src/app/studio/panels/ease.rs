//! The editor that shows an ease as a curve of progress against time, with a Bézier's two handles.

use egui::{Color32, Pos2, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::theme::{ACCENT, DIM, PANEL, WARNING, WELL};
use crate::cel::motion::Ease;

/// The progress at the bottom and top of the graph, which leaves room to anticipate and overshoot.
const SHOWN: [f32; 2] = [-0.35, 1.35];

/// The Bézier handles that best approximate an ease.
fn handles(ease: Ease) -> [f64; 4] {
    match ease {
        Ease::Bezier(handles) => handles,
        Ease::Linear | Ease::Thrown | Ease::Hold => [0.33, 0.33, 0.67, 0.67],
        Ease::Smooth | Ease::LeastEffort => [0.33, 0.0, 0.67, 1.0],
        Ease::Anticipate => [0.5, -0.35, 0.6, 1.0],
        Ease::Overshoot => [0.4, 0.0, 0.5, 1.35],
    }
}

/// Draws the curve, and returns the new handles while one is dragged. `frames` is the distance to the next key.
pub fn curve(ui: &mut Ui, ease: Ease, frames: f64) -> Option<[f64; 4]> {
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), 132.0), Sense::hover());
    let (painter, inner) = (ui.painter_at(whole), whole.shrink2(vec2(14.0, 6.0)).with_max_x(whole.right() - 34.0));
    let at = |time: f64, progress: f64| {
        pos2(
            egui::lerp(inner.x_range(), time as f32),
            egui::remap(progress as f32, SHOWN[0]..=SHOWN[1], inner.bottom()..=inner.top()),
        )
    };
    painter.rect_filled(whole, 5.0, WELL);
    painter.rect_stroke(
        Rect::from_two_pos(at(0.0, 0.0), at(1.0, 1.0)),
        0.0,
        (1.0, PANEL.lerp_to_gamma(DIM, 0.15)),
        egui::StrokeKind::Middle,
    );
    // An animator's spacing chart: a tick for each inbetween.
    let ticks = frames.round().clamp(1.0, 48.0);
    for tick in (0..=ticks as u32).map(|tick| f64::from(tick) / ticks) {
        painter.hline(
            whole.right() - 20.0..=whole.right() - 8.0,
            at(0.0, if tick < 1.0 { ease.progress(tick) } else { 1.0 }).y,
            (1.0, DIM),
        );
    }
    let line: Vec<Pos2> = (0..=64)
        .map(|step| f64::from(step) / 64.0)
        .map(|time| at(time, ease.progress(time)))
        .chain([at(1.0, 1.0)])
        .collect();
    painter.line(line, (2.0, ACCENT));
    let (mut handles, mut is_dragged) = (handles(ease), false);
    for ((handle, end), name) in
        handles.chunks_mut(2).zip([0.0, 1.0]).zip(["Handle out of this key", "Handle into the next key"])
    {
        let place = inner.clamp(at(handle[0], handle[1]));
        let response =
            ui.interact(Rect::from_center_size(place, vec2(16.0, 16.0)), ui.scope_id().with(name), Sense::drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, name));
        if let Some(to) = response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO) {
            let own = [
                egui::remap_clamp(to.x, inner.x_range(), 0.0..=1.0),
                egui::remap(to.y, inner.bottom()..=inner.top(), SHOWN[0]..=SHOWN[1]).clamp(-2.0, 3.0),
            ];
            handle.copy_from_slice(&own.map(|part| (f64::from(part) * 100.0).round() / 100.0));
            is_dragged = true;
        }
        painter.line_segment([at(end, end), place], (1.0, WARNING.gamma_multiply(0.6)));
        painter.circle_filled(place, 4.5, if response.hovered() { Color32::WHITE } else { WARNING });
    }
    is_dragged.then_some(handles)
}
