//! Translating the window's keyboard and mouse events into input for the controls.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::DVec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, PhysicalKey};

use crate::app::controls::{InputEvent, Modifiers, Mouse};

/// A click may wander this far and still not be a drag.
const SLOP_PX: f64 = 3.0;
/// A touchpad scrolls in pixels, and this many count as a click of a wheel.
const PIXELS_PER_CLICK: f64 = 40.0;

/// One input to the controls: an event from a key or a pad, or a drag or scroll of the mouse.
pub enum ControlInput {
    Signal(InputEvent),
    Mouse(Mouse),
}

/// The state of the keyboard's modifiers and of the mouse, which is needed to translate window events.
#[derive(Default)]
pub struct Keys {
    modifiers: Modifiers,
    /// The pointer's position in the window's pixels.
    pub pointer: DVec2,
    /// The button that is down, where the pointer was last acted on, and whether it has moved.
    drag: Option<(MouseButton, DVec2, bool)>,
}

/// A key's name as the config file spells it: the character that it types, or else the name of the key.
fn name(event: &KeyEvent) -> Option<String> {
    let place = || match event.physical_key {
        PhysicalKey::Code(code) => format!("{code:?}").strip_prefix("Key").map(String::from),
        PhysicalKey::Unidentified(_) => None,
    };
    let name = match &event.logical_key {
        // On a layout with no Latin letters, use the letter that an American keyboard has in that place.
        Key::Character(letter) if letter.chars().all(|letter| letter > '\u{24f}') => {
            place().unwrap_or(letter.to_string())
        }
        Key::Character(letter) => letter.to_string(),
        Key::Named(named) => format!("{named:?}").replace("Arrow", ""),
        Key::Dead(_) | Key::Unidentified(_) => return None,
    };
    Some(name.to_lowercase())
}

impl Keys {
    /// Translates a window event into input, if it is any. A drag can start only where the pointer `is_on_picture`.
    pub fn hear(&mut self, event: &WindowEvent, height_px: f64, is_on_picture: bool) -> Option<ControlInput> {
        match event {
            WindowEvent::ModifiersChanged(modifiers) => {
                let state = modifiers.state();
                self.modifiers = Modifiers {
                    shift: state.shift_key(),
                    ctrl: state.control_key() || state.super_key(),
                    alt: state.alt_key(),
                };
            }
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                let mut hasher = DefaultHasher::new();
                event.physical_key.hash(&mut hasher);
                let key = hasher.finish();
                if !event.state.is_pressed() {
                    return Some(ControlInput::Signal(InputEvent::KeyUp { key }));
                }
                let name = name(event).filter(|_| !is_synthetic)?;
                return Some(ControlInput::Signal(InputEvent::KeyDown {
                    key,
                    name,
                    modifiers: self.modifiers,
                    is_repeat: event.repeat,
                }));
            }
            WindowEvent::Focused(false) => {
                self.drag = None;
                return Some(ControlInput::Signal(InputEvent::FocusLost));
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.drag = (state.is_pressed() && is_on_picture).then_some((*button, self.pointer, false));
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = DVec2::new(position.x, position.y);
                let (button, from, _) =
                    self.drag.filter(|&(_, from, has_moved)| has_moved || from.distance(self.pointer) > SLOP_PX)?;
                self.drag = Some((button, self.pointer, true));
                let by = (self.pointer - from) * DVec2::new(1.0, -1.0) / height_px;
                return Some(ControlInput::Mouse(if button == MouseButton::Left {
                    Mouse::Look(by)
                } else {
                    Mouse::Slide(by)
                }));
            }
            WindowEvent::MouseWheel { delta, .. } => {
                return Some(ControlInput::Mouse(Mouse::Wheel(match delta {
                    MouseScrollDelta::LineDelta(_, clicks) => f64::from(*clicks),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_CLICK,
                })));
            }
            _ => {}
        }
        None
    }
}
