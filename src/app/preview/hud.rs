//! The flight instruments: the positions of the sticks, what they are moving, and the state of any take.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};

use super::flight_controls::FlightControls;
use super::overlay::{ACCENT, CARD, CARD_EDGE, DIM, Status, TEXT};
use crate::app::controls::{Action, Freedom, Mode, PlayerCommand};
use crate::scene::Subject;

const RECORDING: Color32 = Color32::from_rgb(255, 85, 75);
pub const SIZE: egui::Vec2 = vec2(330.0, 58.0);
const STICK_RADIUS: f32 = 19.0;

/// The name of the control that gives `command`, preferring the gamepad's if one is connected.
fn control_for(flight_controls: &FlightControls, command: PlayerCommand) -> String {
    let [key, pad] = flight_controls.input_state.config.chords(Action::Do(command));
    let chord = pad.filter(|_| flight_controls.input_state.pad_names().next().is_some()).or(key);
    chord.map_or("(unbound)".into(), |chord| chord.to_string().to_uppercase())
}

fn stick(painter: &Painter, centre: Pos2, at: glam::DVec2, dead_zone: f64) {
    painter.circle_stroke(centre, STICK_RADIUS, Stroke::new(1.0, Color32::from_gray(95)));
    painter.circle_filled(centre, STICK_RADIUS * dead_zone as f32, Color32::from_gray(48));
    let at = at.clamp_length_max(1.0);
    let colour = if at.length() > dead_zone { ACCENT } else { DIM };
    painter.circle_filled(centre + vec2(at.x as f32, -at.y as f32) * STICK_RADIUS, 3.5, colour);
}

/// Draws the sticks and triggers, with `corner` at the bottom left. With no gamepad, they show the keyboard's input.
pub fn instruments(painter: &Painter, corner: Pos2, status: &Status) {
    let (flight_controls, Some(pilot)) = (status.flight_controls, &status.flight_controls.pilot) else { return };
    let card = Align2::LEFT_BOTTOM.anchor_size(corner, SIZE);
    painter.rect(card, 8.0, CARD, (1.0, CARD_EDGE), StrokeKind::Inside);
    let (mut sticks, mut triggers) = flight_controls.input_state.sticks();
    if flight_controls.input_state.pad_names().next().is_none() {
        let push = flight_controls.input_state.push();
        sticks = [[Freedom::Right, Freedom::Forward], [Freedom::LookRight, Freedom::LookUp]]
            .map(|axes| axes.map(|axis| push[axis]).into());
        triggers = [-push[Freedom::Up], push[Freedom::Up]];
    }
    let at = |x: f32| card.left_center() + vec2(x, 0.0);
    for (side, (x, trigger_x)) in [(40.0, 12.0), (86.0, 114.0)].into_iter().enumerate() {
        stick(painter, at(x), sticks[side], flight_controls.input_state.config.feel.dead_zone);
        let bar = Rect::from_center_size(at(trigger_x), vec2(4.0, 2.0 * STICK_RADIUS));
        painter.rect_filled(bar, 2.0, Color32::from_gray(48));
        painter.rect_filled(
            bar.with_min_y(bar.bottom() - bar.height() * triggers[side].clamp(0.0, 1.0) as f32),
            2.0,
            ACCENT,
        );
    }

    let plane = pilot.chosen().map_or("", |plane| &pilot.stand().scene.planes[plane].name);
    let doing = match pilot.mode() {
        Mode::Orbit => format!("Orbiting {plane}"),
        Mode::Plane => format!("Moving {plane}"),
        Mode::Fly if flight_controls.marked_until.is_some() => format!("Chose {plane}"),
        Mode::Fly if let Some(held) = status.overrides.get(Subject::Observer) => {
            format!("Flying at {:.1}", held.position)
        }
        Mode::Fly => "On the scene's keys".into(),
    };
    let mut notes = Vec::from_iter(
        status
            .overrides
            .subjects()
            .next()
            .map(|_| format!("{} hands back", control_for(flight_controls, PlayerCommand::HandBack))),
    );
    notes.extend(status.latency_ms.map(|ms| format!("input {ms:.0} ms")));
    if notes.is_empty() {
        notes.push("Push to fly".into());
    }
    let painter = painter.with_clip_rect(card.shrink(4.0));
    painter.text(at(128.0) - vec2(0.0, 1.0), Align2::LEFT_BOTTOM, doing, FontId::proportional(15.0), TEXT);
    painter.text(at(128.0) + vec2(0.0, 4.0), Align2::LEFT_TOP, notes.join(" · "), FontId::monospace(11.0), DIM);
}

/// Draws the state of any take, with `corner` at the bottom left.
pub fn take(painter: &Painter, corner: Pos2, status: &Status) {
    let control = |command| control_for(status.flight_controls, command);
    let (text, colour) = match (&status.flight_controls.recorder, status.replaying) {
        (Some(recorder), _) => {
            let (seconds, name) =
                (status.clock.origin / status.clock.film_fps, recorder.path().file_name().unwrap_or_default());
            let named = |subject: &Subject| match *subject {
                Subject::Observer => "observer",
                Subject::Plane(plane) => status.scene.planes.get(plane).map_or("", |plane| &plane.name),
            };
            let steered: String = status
                .flight_controls
                .pilot
                .iter()
                .flat_map(|pilot| &pilot.steered)
                .map(|subject| format!("{} · ", named(subject)))
                .collect();
            let speed = Some(status.clock.speed)
                .filter(|&speed| speed != 1.0)
                .map(|speed| format!(" at {speed}×"))
                .unwrap_or_default();
            (
                format!(
                    "{} · {steered}{seconds:.1} s{speed} · {} stops",
                    name.display(),
                    control(PlayerCommand::Record)
                ),
                RECORDING,
            )
        }
        (None, Some(saved)) => {
            let (keep, discard) = (control(PlayerCommand::Keep), control(PlayerCommand::Discard));
            (format!("Replaying {} keys · {keep} keeps · {discard} throws away", saved.keys), ACCENT)
        }
        (None, None) => return,
    };
    let text = painter.layout_no_wrap(text, FontId::monospace(12.0), TEXT);
    let card = Align2::LEFT_BOTTOM.anchor_size(corner, vec2(text.size().x + 42.0, 30.0));
    painter.rect(card, 8.0, CARD, (1.0, CARD_EDGE), StrokeKind::Inside);
    painter.circle_filled(card.left_center() + vec2(16.0, 0.0), 5.0, colour);
    painter.galley(card.left_center() + vec2(30.0, -text.size().y / 2.0), text, TEXT);
}
