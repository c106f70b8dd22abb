//! Transmitting to a laser's DAC.

use std::time::Instant;

use super::{BeamDevice, SentFrame};
use crate::animate::signal::{Modulation, Scanner};
use crate::app::film::SignalDevice;
use crate::app::laser::{Laser, LaserAddress, LaserSwitch};
use crate::cel::error::{Error, Result};

struct OpenLaser(Laser, Scanner);

pub fn open(rig: &SignalDevice, address: &LaserAddress, switch: LaserSwitch) -> Result<Box<dyn BeamDevice>> {
    let scanner = rig.for_laser(Modulation::Level);
    Ok(Box::new(OpenLaser(Laser::open(address, scanner.pps, switch)?, scanner)))
}

impl BeamDevice for OpenLaser {
    fn send(&mut self, sent: &SentFrame, _: bool, _: Option<Instant>, warn: &dyn Fn(String)) {
        let Self(laser, scanner) = self;
        let mut spots = sent.scan(scanner, warn).spots;
        // A frame that was cut short would end in a sudden jump.
        if let Some(most) = laser.capacity.filter(|&most| spots.len() > most) {
            warn(format!(
                "a picture needs {} points and the DAC holds {most}, so it is dark; set --budget",
                spots.len()
            ));
            spots = scanner.scan(&[], most / 8).spots;
        }
        laser.send(&spots, sent.life());
    }

    fn check(&self) -> Result<()> {
        if self.0.is_lost() {
            Err(Error::Device("the link to the laser was lost, so sending has stopped".into()))
        } else {
            Ok(())
        }
    }
}
