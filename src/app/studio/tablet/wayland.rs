//! Wayland's tablet protocol, through octotablet. A pen does not move the pointer there, so its events are translated
//! into pointer events.

use std::sync::Arc;
use std::time::Duration;

use egui::{Event, PointerButton, Pos2, pos2};
use octotablet::events::{self, ToolEvent};
use winit::window::Window;

use super::{Tablet, pressed};

/// The tablets of a Wayland display.
pub struct Wayland {
    manager: octotablet::Manager,
    window: Arc<Window>,
    /// The pen's position, while it is near the tablet.
    at: Option<Pos2>,
    /// Whether the pen has touched (true) or lifted (false) in this frame of events. The press is held back until the
    /// frame ends, because the position and the pressure come after it.
    contact: Option<bool>,
    modifiers: egui::Modifiers,
}

impl Wayland {
    pub fn open(window: &Arc<Window>) -> Option<Self> {
        let manager = octotablet::builder::Builder::new().build_shared(window).ok()?;
        Some(Self { manager, window: window.clone(), at: None, contact: None, modifiers: egui::Modifiers::NONE })
    }
}

impl Tablet for Wayland {
    fn pump(&mut self, input: &mut egui::RawInput, pixels_per_point: f32) {
        let scale = self.window.scale_factor() as f32 / pixels_per_point;
        let mut changes = input
            .events
            .iter()
            .filter_map(|event| if let Event::ModifiersChanged(now) = event { Some(*now) } else { None });
        self.modifiers = changes.next_back().unwrap_or(self.modifiers);
        for event in self.manager.pump().into_iter().flatten() {
            let events::Event::Tool { event, .. } = event else { continue };
            match event {
                ToolEvent::Down | ToolEvent::Up => self.contact = Some(matches!(event, ToolEvent::Down)),
                ToolEvent::Pose(pose) => {
                    let at = *self.at.insert(pos2(pose.position[0], pose.position[1]) * scale);
                    input.events.extend([pressed(at, pose.pressure.get()), Event::PointerMoved(at)]);
                }
                ToolEvent::Frame(_) | ToolEvent::Out => {
                    let (button, modifiers) = (PointerButton::Primary, self.modifiers);
                    input.events.extend(self.contact.take().zip(self.at).map(|(pressed, pos)| Event::PointerButton {
                        pos,
                        button,
                        pressed,
                        modifiers,
                    }));
                    let gone = self.at.take_if(|_| matches!(event, ToolEvent::Out));
                    input.events.extend(gone.into_iter().flat_map(|at| [pressed(at, None), Event::PointerGone]));
                }
                _ => {}
            }
        }
    }

    /// winit does not wake for octotablet's events, so a tablet is polled, and more often while its pen is near.
    fn poll_after(&self) -> Option<Duration> {
        (!self.manager.tablets().is_empty()).then(|| Duration::from_millis(if self.at.is_some() { 4 } else { 60 }))
    }
}
