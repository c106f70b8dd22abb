//! A pen's pressure, where winit does not give it. It reaches the panels as egui's touch events do on Windows.

#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod x11;

use std::sync::Arc;
use std::time::Duration;

use egui::{Event, Pos2};
use winit::window::Window;

/// What sets the pressure of the pointer's next events. `None` is a mouse.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "winit gives the pressure"))]
fn pressed(pos: Pos2, force: Option<f32>) -> Event {
    Event::Touch { device_id: egui::TouchDeviceId(0), id: egui::TouchId(0), phase: egui::TouchPhase::Move, pos, force }
}

pub trait Tablet {
    /// Adds what the pen has done to egui's input. It is called before each of the window's own events.
    fn pump(&mut self, input: &mut egui::RawInput, pixels_per_point: f32);

    /// How soon it must be pumped again, if its news cannot wake the window.
    fn poll_after(&self) -> Option<Duration> {
        None
    }
}

#[cfg(target_os = "linux")]
pub fn open(window: &Arc<Window>) -> Option<Box<dyn Tablet>> {
    use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
    match window.display_handle().ok()?.as_raw() {
        RawDisplayHandle::Wayland(_) => Some(Box::new(wayland::Wayland::open(window)?)),
        _ => Some(Box::new(x11::X11::open()?)),
    }
}

#[cfg(not(target_os = "linux"))]
pub fn open(_: &Arc<Window>) -> Option<Box<dyn Tablet>> {
    None
}
