//! Open Sound Control, as changes to named controls such as `osc /fader`.

use rosc::{OscPacket, OscType};

/// The longest packet that is read. It also bounds how deeply bundles can nest.
pub const PACKET_BYTES: usize = 4096;
const ADDRESS_BYTES: usize = 200;

fn gather(packet: OscPacket, changes: &mut Vec<(String, f64)>) -> Option<()> {
    let message = match packet {
        OscPacket::Bundle(bundle) => return bundle.content.into_iter().try_for_each(|packet| gather(packet, changes)),
        OscPacket::Message(message) => Some(message).filter(|own| own.addr.len() <= ADDRESS_BYTES)?,
    };
    for (index, argument) in message.args.into_iter().enumerate() {
        let level = match argument {
            OscType::Int(number) => number.into(),
            OscType::Long(number) => number as f64,
            OscType::Float(number) => number.into(),
            OscType::Double(number) => number,
            OscType::Bool(flag) => flag.into(),
            _ => continue,
        };
        let name =
            if index == 0 { format!("osc {}", message.addr) } else { format!("osc {} {}", message.addr, index + 1) };
        changes.push((name, Some(level).filter(|level: &f64| level.abs() <= 1e6)?));
    }
    Some(())
}

/// The controls that a packet sets, or `None` if it is malformed. A message's second number is `osc /address 2`.
pub fn read(bytes: &[u8]) -> Option<Vec<(String, f64)>> {
    let (_, packet) = rosc::decoder::decode_udp(Some(bytes).filter(|bytes| bytes.len() <= PACKET_BYTES)?).ok()?;
    let mut changes = Vec::new();
    gather(packet, &mut changes).map(|()| changes)
}
