//! The timeline along the bottom of the playing window.

use egui::{Align2, Color32, FontId, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::overlay::{ACCENT, DIM, Status, TEXT};
use crate::app::controls::{PlayerCommand, Transport};

pub const HEIGHT: f32 = 54.0;

/// Draws the play button, the scrubber and the read-outs into `rect`.
pub fn timeline(ui: &mut Ui, rect: Rect, status: &Status, commands: &mut Vec<PlayerCommand>) {
    let (clock, painter) = (status.clock, ui.painter().clone());
    let mut ask = |transport| commands.push(PlayerCommand::Transport(transport));
    painter.rect_filled(rect, 0.0, Color32::from_black_alpha(200));

    let button = Rect::from_center_size(pos2(rect.left() + 28.0, rect.center().y), vec2(36.0, 36.0));
    let response = ui.interact(button, ui.scope_id().with("play"), Sense::CLICK);
    let (middle, colour) = (button.center(), if response.hovered() { Color32::WHITE } else { TEXT });
    if clock.playing {
        for side in [-4.5, 4.5] {
            painter.rect_filled(Rect::from_center_size(middle + vec2(side, 0.0), vec2(4.5, 16.0)), 1.0, colour);
        }
    } else {
        let corners = [vec2(-6.0, -9.0), vec2(9.0, 0.0), vec2(-6.0, 9.0)].map(|corner| middle + corner);
        painter.add(Shape::convex_polygon(corners.into(), colour, Stroke::NONE));
    }
    if response.clicked() {
        ask(Transport::PlayPause);
    }

    let (left, right, y) = (button.right() + 12.0, rect.right() - 20.0, rect.top() + 18.0);
    let last = clock.last_frame().max(1.0);
    let at = |frame: f64| pos2(egui::lerp(left..=right, (frame / last).clamp(0.0, 1.0) as f32), y);
    painter.hline(left..=right, y, Stroke::new(3.0, Color32::from_gray(56)));
    painter.hline(left..=at(clock.origin).x, y, Stroke::new(3.0, ACCENT));
    // Keys are marked while there is room to tell them apart.
    let timings = status.scene.planes.iter().map(|plane| &plane.timing).filter(|timing| timing.key_count() > 1);
    if timings.clone().map(|timing| timing.key_count()).sum::<usize>() as f32 * 6.0 < right - left {
        for frame in timings
            .flat_map(|timing| (0..timing.key_count()).map(|key| timing.frame(key)))
            .filter(|frame| (0.0..=last).contains(frame))
        {
            painter.vline(at(frame).x, y - 8.0..=y - 4.0, Stroke::new(1.0, DIM));
        }
    }
    let observer = status.scene.observer.travel.position.timing();
    if observer.key_count() > 1 && (observer.key_count() as f32) < right - left {
        for frame in
            (0..observer.key_count()).map(|key| observer.frame(key)).filter(|frame| (0.0..=last).contains(frame))
        {
            painter.vline(at(frame).x, y + 4.0..=y + 8.0, Stroke::new(1.0, ACCENT));
        }
    }
    painter.circle_filled(at(clock.origin), 6.0, Color32::WHITE);
    let track = Rect::from_min_max(pos2(left - 8.0, rect.top()), rect.max);
    let response = ui.interact(track, ui.scope_id().with("scrub"), Sense::CLICK | Sense::DRAG);
    if let Some(pointer) = response.interact_pointer_pos() {
        let frame = (f64::from((pointer.x - left) / (right - left)) * last).round().clamp(0.0, clock.last_frame());
        if clock.playing {
            ask(Transport::PlayPause);
        }
        if frame != clock.origin {
            ask(Transport::Seek(frame));
        }
    }

    let (font, baseline) = (FontId::monospace(12.0), rect.bottom() - 15.0);
    let position =
        format!("{} / {}   {:.2} s", clock.origin.floor(), clock.last_frame(), clock.origin / clock.film_fps);
    let written = painter.text(pos2(left, baseline), Align2::LEFT_CENTER, position, font.clone(), TEXT);
    let mut settings = vec![format!("{} fps", (clock.rate * 100.0).round() / 100.0)];
    settings.extend((clock.speed != 1.0).then(|| format!("{}× speed", clock.speed)));
    settings.extend([if clock.looping { "loop" } else { "once" }, status.phosphor, "H for help"].map(String::from));
    let settings = painter.layout_no_wrap(settings.join("  ·  "), font, DIM);
    if right - settings.size().x > written.right() + 16.0 {
        painter.galley(pos2(right - settings.size().x, baseline - settings.size().y / 2.0), settings, DIM);
    }
}
