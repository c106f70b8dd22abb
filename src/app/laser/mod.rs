//! Sending frames to a laser's DAC. `address` finds the DAC, and `switch` keeps it dark unless it is armed and all is well.

mod address;
mod switch;

use std::time::Duration;

use laser_dac::{DacType, FrameSession, FrameSessionConfig, LaserPoint, OutputModel, TransitionPlan};

use crate::animate::signal::ScanPoint;
use crate::cel::error::{Error, Result};
pub use address::LaserAddress;
pub use switch::LaserSwitch;

/// The wait after disarming, in which the DAC is sent dark points to follow those that it holds.
const DARKENING_WAIT: Duration = Duration::from_millis(200);

/// An open DAC, which repeats the last frame that it was given. Dropping it blanks the beam.
pub struct Laser {
    session: FrameSession,
    switch: LaserSwitch,
    /// The library turns the picture upside down for some DACs. This factor undoes that, so that y is up as in ILDA.
    sign: f32,
    /// The most points in a frame, if the DAC holds whole frames.
    pub capacity: Option<usize>,
}

impl Laser {
    /// Connects to the DAC, disarmed.
    pub fn open(address: &LaserAddress, pps: f64, switch: LaserSwitch) -> Result<Self> {
        // Every frame starts and ends in the middle, and has its own delay, so the library is to add nothing.
        let config = FrameSessionConfig::new(pps.round() as u32)
            .with_transition_fn(Box::new(|_, _, _| TransitionPlan::Transition(Vec::new())))
            .with_color_delay(Duration::ZERO)
            .with_output_filter(Box::new(switch.clone()));
        let started = address.find().and_then(|dac| dac.start_frame_session(config).map_err(|error| error.to_string()));
        let (session, info) =
            started.map_err(|cause| Error::Device(format!("the laser {address} cannot be opened: {cause}")))?;
        switch.connect(session.control());
        let capacity = (info.caps.output_model == OutputModel::UsbFrameSwap).then_some(info.caps.max_points_per_chunk);
        let sign = if matches!(info.kind, DacType::EtherDream | DacType::Idn | DacType::Helios) { -1.0 } else { 1.0 };
        Ok(Self { session, switch, sign, capacity })
    }

    /// Sends a frame, which may be lit for `life`, or with `None` for as long as the window is alive.
    pub fn send(&self, spots: &[ScanPoint], life: Option<Duration>) {
        let point = |&ScanPoint { at, srgb }: &ScanPoint| {
            let [red, green, blue] = (srgb * f32::from(u16::MAX)).to_array().map(|level| level.round() as u16);
            LaserPoint::new(
                self.sign * at.x,
                self.sign * at.y,
                red,
                green,
                blue,
                if srgb == glam::Vec3::ZERO { 0 } else { u16::MAX },
            )
        };
        self.session.send_frame(laser_dac::Frame::new(spots.iter().map(point).collect()));
        self.switch.light_for(life);
    }

    pub fn is_lost(&self) -> bool {
        self.session.is_finished()
    }
}

impl Drop for Laser {
    fn drop(&mut self) {
        self.switch.set_armed(false);
        if !self.is_lost() {
            std::thread::sleep(DARKENING_WAIT);
        }
    }
}
