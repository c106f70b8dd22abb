//! Reads a pen's pressure on X11 and Wayland, where winit does not report it. The pressure reaches the panels as egui
//! touch events, as it does on Windows.

#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod x11;

use std::sync::Arc;
use std::time::Duration;

use egui::{Event, Pos2};
use winit::window::Window;

/// The event that sets the pressure for the pointer's next events. A `force` of `None` means a mouse.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "winit gives the pressure"))]
fn pressed(pos: Pos2, force: Option<f32>) -> Event {
    Event::Touch { device_id: egui::TouchDeviceId(0), id: egui::TouchId(0), phase: egui::TouchPhase::Move, pos, force }
}

/// A source of events from a drawing tablet.
pub trait Tablet {
    /// Adds what the pen has done to egui's input. It is called before each of the window's own events.
    fn pump(&mut self, input: &mut egui::RawInput, pixels_per_point: f32);

    /// How soon [`Self::pump`] must be called again, if the tablet's events cannot wake the window.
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
