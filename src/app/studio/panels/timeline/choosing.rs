//! Choosing keys in the timeline with clicks and boxes, and dragging them to move, copy and stretch them.

use egui::{Align2, FontId, Painter, Pos2, Rect, Response, StrokeKind, Ui, vec2};

use super::TimeScale;
use crate::app::studio::panels::inspector::Tab;
use crate::app::studio::panels::menus;
use crate::app::studio::panels::theme::{ACCENT, TEXT};
use crate::app::studio::sheet::{ChosenKeys, Retiming};
use crate::app::studio::{Row, Studio, StudioCommand};

/// A drag that is under way in the timeline's rows.
pub enum KeyDrag {
    /// A box from one corner to another, and the keys that stay chosen whatever is in it.
    Box([Pos2; 2], ChosenKeys),
    /// A drag of the key at `frame` of `row`, which began at `grip` across the screen, with what it would do to the chosen keys.
    Keys { row: Row, frame: f64, grip: f32, retiming: Retiming },
}

/// Starts or goes on with a box, if the empty part of a row is being dragged. With Shift, it adds to the chosen keys.
pub fn drag_box(ui: &Ui, studio: &mut Studio, response: &Response) {
    let (origin, adds) = ui.input(|input| (input.pointer.press_origin(), input.modifiers.shift));
    let at = response.interact_pointer_pos().filter(|_| response.dragged_by(egui::PointerButton::Primary));
    if let Some((origin, at)) = origin.zip(at) {
        let kept = match studio.panels.timeline.drag.take() {
            Some(KeyDrag::Box(_, kept)) => kept,
            _ if adds => studio.chosen_keys.clone(),
            _ => {
                studio.chosen_keys.clear();
                ChosenKeys::default()
            }
        };
        studio.panels.timeline.drag = Some(KeyDrag::Box([origin, at], kept));
        ui.ctx().request_repaint();
    }
}

/// What a drag of the key at `frame` to `to` does. With `stretches`, the farther end of the chosen keys stays where it is.
fn retiming(keys: &ChosenKeys, frame: f64, to: f64, stretches: bool) -> Retiming {
    let [first, last] = keys.span().unwrap_or([frame; 2]);
    let about = if frame - first >= last - frame { first } else { last };
    if stretches && about != frame {
        Retiming { about, ratio: ((to.max(0.0) - about) / (frame - about)).max(1e-3), by: 0.0 }
    } else {
        Retiming::shift((to - frame).max(first.min(0.0) - first))
    }
}

/// Handles the pointer on a key whose place is `response`'s. A click goes to it, and with Shift or Ctrl adds it to the chosen
/// keys. A drag moves those, or with Alt or Ctrl copies them, or with Shift stretches them.
pub fn handle(ui: &Ui, studio: &mut Studio, (row, frame): (Row, f64), response: &Response, scale: &TimeScale) {
    let (modifiers, origin) = ui.input(|input| (input.modifiers, input.pointer.press_origin()));
    let is_chosen = studio.chosen_keys.contains(row, frame);
    if response.clicked() && (modifiers.shift || modifiers.command) {
        studio.chosen_keys.set(row, frame, !is_chosen);
    } else if response.clicked() || !is_chosen && (response.secondary_clicked() || response.drag_started()) {
        studio.chosen_keys.clear();
        studio.chosen_keys.set(row, frame, true);
        studio.choose(row);
        studio.tool_state = Default::default();
        if !response.drag_started() {
            studio.go_to(frame);
            studio.panels.tab = if studio.panels.tab == Tab::Drawings { Tab::Drawings } else { Tab::Key };
        }
    }
    response.context_menu(|ui| {
        menus::list(
            ui,
            studio,
            &[(StudioCommand::Copy, "Copy", &["Ctrl+C"]), (StudioCommand::Delete, "Delete", &["Delete"])],
        );
        ui.separator();
        menus::list(ui, studio, &menus::entries_of("Timing")[1..10]);
    });
    let grip = match &studio.panels.timeline.drag {
        Some(KeyDrag::Keys { grip, .. }) => Some(*grip),
        _ => origin.map(|origin| origin.x),
    };
    if let Some((grip, at)) =
        grip.zip(response.interact_pointer_pos()).filter(|_| response.dragged() || response.drag_stopped())
    {
        let to = (frame + scale.frame(at.x) - scale.frame(grip)).round();
        let retiming = retiming(&studio.chosen_keys, frame, to, modifiers.shift);
        studio.panels.timeline.drag = Some(KeyDrag::Keys { row, frame, grip, retiming });
    }
}

/// Shows what the drag does to a key that is drawn at `place`, and chooses the key if it is in the box.
pub fn show_drag(
    painter: &Painter,
    studio: &mut Studio,
    key @ (row, frame): (Row, f64),
    place: Rect,
    scale: &TimeScale,
) {
    match &studio.panels.timeline.drag {
        Some(KeyDrag::Box([from, to], kept)) => {
            let is_inside = Rect::from_two_pos(*from, *to).intersects(place);
            studio.chosen_keys.set(row, frame, is_inside || kept.contains(row, frame));
        }
        Some(KeyDrag::Keys { row: held_row, frame: held, retiming, .. }) if studio.chosen_keys.contains(row, frame) => {
            let to = retiming.frame(frame);
            let ghost = place.translate(vec2(scale.x(to) - scale.x(frame), 0.0));
            painter.rect(ghost, 3.0, ACCENT.gamma_multiply(0.3), (1.5, ACCENT), StrokeKind::Inside);
            if key == (*held_row, *held) {
                let words = format!("{}{to}", if is_copying(painter.ctx()) { "copy to " } else { "" });
                painter.text(
                    ghost.right_center() + vec2(4.0, 0.0),
                    Align2::LEFT_CENTER,
                    words,
                    FontId::proportional(12.0),
                    TEXT,
                );
            }
        }
        _ => {}
    }
}

fn is_copying(context: &egui::Context) -> bool {
    context.input(|input| input.modifiers.alt || input.modifiers.command)
}

/// Draws any box. Once the button is up, ends the drag and retimes the keys that it held.
pub fn finish(ui: &Ui, studio: &mut Studio, painter: &Painter) {
    if let Some(KeyDrag::Box([from, to], _)) = &studio.panels.timeline.drag {
        painter.rect(
            Rect::from_two_pos(*from, *to),
            0.0,
            ACCENT.gamma_multiply(0.15),
            (1.0, ACCENT),
            StrokeKind::Inside,
        );
    }
    let ended = studio.panels.timeline.drag.take_if(|_| !ui.input(|input| input.pointer.any_down()));
    let Some(KeyDrag::Keys { row, frame, retiming, .. }) = ended else { return };
    let (keys, to, is_copy) = (studio.chosen_keys.clone(), retiming.frame(frame), is_copying(ui.ctx()));
    let lone = studio
        .document()
        .key_at(row, frame)
        .filter(|_| !keys.is_several() && studio.document().key_at(row, to).is_none());
    match lone {
        _ if to == frame => {}
        Some(key) if is_copy => studio.copy_key(row, key, to, false),
        _ => _ = studio.retime(&keys, Some(retiming), is_copy).then(|| studio.go_to(to)),
    }
}
