//! Listens to gamepads, on a thread that sleeps until one of them moves.

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};

use super::{Control, InputEvent};

fn button_name(button: Button) -> Option<&'static str> {
    Some(match button {
        Button::South => "a",
        Button::East => "b",
        Button::West => "x",
        Button::North => "y",
        Button::LeftTrigger => "lb",
        Button::RightTrigger => "rb",
        Button::LeftTrigger2 => "lt",
        Button::RightTrigger2 => "rt",
        Button::Select => "select",
        Button::Start => "start",
        Button::LeftThumb => "l3",
        Button::RightThumb => "r3",
        Button::DPadUp => "dpad-up",
        Button::DPadDown => "dpad-down",
        Button::DPadLeft => "dpad-left",
        Button::DPadRight => "dpad-right",
        _ => return None,
    })
}

/// The controls that an event sets, with their values.
fn moves(event: EventType) -> Vec<(&'static str, f32)> {
    let both_ways = |[positive, negative]: [&'static str; 2], value: f32| {
        vec![(positive, value.max(0.0)), (negative, (-value).max(0.0))]
    };
    match event {
        EventType::ButtonChanged(button, value, _) => Vec::from_iter(button_name(button).map(|name| (name, value))),
        EventType::AxisChanged(axis, value, _) => match axis {
            Axis::LeftStickX => both_ways(["left-stick-right", "left-stick-left"], value),
            Axis::LeftStickY => both_ways(["left-stick-up", "left-stick-down"], value),
            Axis::RightStickX => both_ways(["right-stick-right", "right-stick-left"], value),
            Axis::RightStickY => both_ways(["right-stick-up", "right-stick-down"], value),
            // The triggers of a pad that has no mapping rest at -1.
            Axis::LeftZ => vec![("lt", value.midpoint(1.0))],
            Axis::RightZ => vec![("rt", value.midpoint(1.0))],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn run(mut gilrs: Gilrs, tell: impl Fn(InputEvent) -> bool) {
    // No event is sent for a pad that is already connected at the start.
    for (id, pad) in gilrs.gamepads() {
        tell(InputEvent::Plugged { pad: id.into(), name: pad.name().into() });
    }
    loop {
        let event = gilrs.next_event_blocking(None).filter_ev(&axis_dpad_to_button, &mut gilrs);
        let Some(event) = event else { continue };
        gilrs.update(&event);
        let pad = event.id.into();
        let moved = |(name, value): (&str, f32)| {
            Some(InputEvent::Moved { pad, control: Control::named(name)?, value: value.into() })
        };
        let signals = match event.event {
            EventType::Connected => vec![InputEvent::Plugged { pad, name: gilrs.gamepad(event.id).name().into() }],
            EventType::Disconnected => vec![InputEvent::Unplugged { pad }],
            event => moves(event).into_iter().filter_map(moved).collect(),
        };
        if !signals.into_iter().all(&tell) {
            return;
        }
    }
}

/// Calls `tell` with each event until it returns false. If no gamepad can be read, calls `give_up` with the reason.
pub fn listen(tell: impl Fn(InputEvent) -> bool + Send + 'static, give_up: impl FnOnce(String) + Send + 'static) {
    // The filters are off because `InputState` applies the dead zone. Rumble is off because its thread would wake
    // twenty times a second.
    let builder = || GilrsBuilder::new().with_default_filters(false).with_force_feedback(false).set_update_state(false);
    std::thread::spawn(move || match builder().build() {
        Ok(gilrs) => run(gilrs, tell),
        Err(error) => give_up(error.to_string()),
    });
}
