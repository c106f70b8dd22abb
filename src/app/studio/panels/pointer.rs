//! The pen and the mouse over a view, event by event. egui's own drags start late and report one position a frame.

use egui::{Event, Modifiers, PointerButton, Pos2, Rect, TouchPhase, Ui};

use crate::app::studio::tools::Touch;

/// A press, drag or lift of the pen or the mouse over a view.
pub enum PointerEvent {
    Press(PointerButton, Touch),
    /// A movement, with the offset from the previous position.
    Drag(Touch, egui::Vec2),
    Lift,
}

/// Tracks the pen or the mouse over one view, and turns egui's events into [`PointerEvent`]s.
#[derive(Default)]
pub struct Pointer {
    /// The button that went down over the view, and where it last was.
    down: Option<(PointerButton, Pos2)>,
    /// The pen's pressure, while a pen is in use.
    pressure: Option<f32>,
}

/// Whether a point is on a view, with no menu or dialog in the way.
fn is_over(ui: &Ui, view: Rect, at: Pos2) -> bool {
    view.contains(at)
        && ui.ctx().layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
        && !ui.ctx().any_popup_open()
        && ui.is_enabled()
}

impl Pointer {
    /// The pointer's position, if it is over the view or was there when it was pressed.
    pub fn hover(&self, ui: &Ui, view: Rect) -> Option<Pos2> {
        ui.ctx()
            .pointer_latest_pos()
            .filter(|&at| self.down.is_some() || is_over(ui, view, at) && !ui.input(|input| input.pointer.any_down()))
    }

    pub fn listen(&mut self, ui: &Ui, view: Rect) -> Vec<PointerEvent> {
        let (events, held) = ui.input(|input| (input.events.clone(), input.modifiers));
        let hear = |event: Event| {
            let touch =
                |at: Pos2, modifiers: Modifiers| Touch { at, pressure: self.pressure.unwrap_or(1.0), modifiers };
            match (event, self.down) {
                (Event::Touch { force, phase, .. }, _) => {
                    self.pressure = force.filter(|_| matches!(phase, TouchPhase::Start | TouchPhase::Move))
                }
                // Ignore presses near the border, where a drag resizes the neighbouring panel.
                (Event::PointerButton { pos, button, pressed: true, modifiers }, None)
                    if is_over(ui, view.shrink(5.0), pos) =>
                {
                    self.down = Some((button, pos));
                    return Some(PointerEvent::Press(button, touch(pos, modifiers)));
                }
                (Event::PointerMoved(to), Some((button, from))) => {
                    self.down = Some((button, to));
                    return Some(PointerEvent::Drag(touch(to, held), to - from));
                }
                (Event::PointerButton { button, pressed: false, .. }, Some((own, _))) if button == own => {
                    return self.down.take().map(|_| PointerEvent::Lift);
                }
                (Event::WindowFocused(false), _) => return self.down.take().map(|_| PointerEvent::Lift),
                _ => {}
            }
            None
        };
        events.into_iter().filter_map(hear).collect()
    }
}
