//! Pen pressure through XInput 2. A pen moves the ordinary pointer, and its pressure is an axis of its own device.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{self, ConnectionExt as _, Fp3232, XIEventMask};
use x11rb::protocol::xproto::ConnectionExt as _;

use super::{Tablet, pressed};

/// The pressure of any pen on an X11 display, which a background thread listens for.
pub struct X11 {
    /// The pen's latest pressure, or `None` if a mouse has moved since.
    pressure: Arc<Mutex<Option<f32>>>,
    told: Option<f32>,
}

/// A device's pressure axis: its number, and its minimum and maximum values.
type Axis = (u16, [f64; 2]);

fn real(number: &Fp3232) -> f64 {
    f64::from(number.integral) + f64::from(number.frac) / 2_f64.powi(32)
}

fn pens(server: &impl Connection) -> Option<HashMap<u16, Axis>> {
    let label = server.intern_atom(false, b"Abs Pressure").ok()?.reply().ok()?.atom;
    let pen = |device: &xinput::XIDeviceInfo| {
        let axis =
            device.classes.iter().filter_map(|class| class.data.as_valuator()).find(|axis| axis.label == label)?;
        Some((device.deviceid, (axis.number, [real(&axis.min), real(&axis.max)])))
    };
    Some(server.xinput_xi_query_device(xinput::Device::ALL).ok()?.reply().ok()?.infos.iter().filter_map(pen).collect())
}

/// The pressure in an event, from 0 to 1. An event has a value only for each axis whose bit is set in its mask.
fn reading(mask: &[u32], values: &[f64], (axis, [least, most]): Axis) -> Option<f32> {
    let is_set = |axis: &u16| mask.get(usize::from(axis / 32)).is_some_and(|word| word >> (axis % 32) & 1 == 1);
    let value = values.get((0..axis).filter(is_set).count()).filter(|_| is_set(&axis) && most > least)?;
    Some(((value - least) / (most - least)).clamp(0.0, 1.0) as f32)
}

impl X11 {
    /// Listens on a connection of its own. Raw events come from every device, whichever window has the pointer.
    pub fn open() -> Option<Self> {
        let (server, screen) = x11rb::connect(None).ok()?;
        server.xinput_xi_query_version(2, 2).ok()?.reply().ok()?;
        let mask = xinput::EventMask {
            deviceid: xinput::Device::ALL.into(),
            mask: vec![XIEventMask::RAW_MOTION | XIEventMask::RAW_BUTTON_PRESS | XIEventMask::HIERARCHY],
        };
        server.xinput_xi_select_events(server.setup().roots.get(screen)?.root, &[mask]).ok()?.check().ok()?;
        let (mut known, pressure) = (pens(&server)?, Arc::<Mutex<Option<f32>>>::default());
        let latest = pressure.clone();
        std::thread::spawn(move || {
            while let Ok(event) = server.wait_for_event() {
                match event {
                    Event::XinputHierarchy(_) => known = pens(&server).unwrap_or_default(),
                    Event::XinputRawMotion(raw) | Event::XinputRawButtonPress(raw) => {
                        let (values, mut latest) = (
                            Vec::from_iter(raw.axisvalues.iter().map(real)),
                            latest.lock().unwrap_or_else(PoisonError::into_inner),
                        );
                        *latest = known
                            .get(&raw.sourceid)
                            .and_then(|&axis| reading(&raw.valuator_mask, &values, axis).or(*latest));
                    }
                    _ => {}
                }
            }
        });
        Some(Self { pressure, told: None })
    }
}

impl Tablet for X11 {
    fn pump(&mut self, input: &mut egui::RawInput, _: f32) {
        let pressure = *self.pressure.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(&mut self.told, pressure) != pressure {
            input.events.push(pressed(egui::Pos2::ZERO, pressure));
        }
    }
}

#[cfg(test)]
mod tests {
    /// This is a unit test because Xvfb has no device with pressure for an integration test to use.
    #[test]
    fn pressure_is_found_among_the_axes_that_an_event_has() {
        let axis = (2, [0.0, 2048.0]);
        assert_eq!(super::reading(&[0b111], &[10.0, 20.0, 512.0], axis), Some(0.25));
        assert_eq!(super::reading(&[0b1110], &[20.0, 1024.0, 9.0], axis), Some(0.5));
        assert_eq!(super::reading(&[0b1011], &[10.0, 20.0, 9.0], axis), None);
    }
}
