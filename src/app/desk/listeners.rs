//! Listening to MIDI ports and to an OSC socket, each only if it is asked for.

use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use midir::{MidiInput, MidiInputConnection};

use super::Desk;
use crate::cel::error::{Error, Result, plain};
use crate::formats::midi::Keyboard;
use crate::formats::osc;

/// OSC packets beyond this many in one `WINDOW` are dropped unread.
const MAX_PACKETS: u32 = 500;
const WINDOW: Duration = Duration::from_millis(100);
/// How often a silent socket's thread looks to see whether it is still wanted.
const LOOK_EVERY: Duration = Duration::from_secs(5);

/// What the command line asks to listen to.
#[derive(Clone, Debug, Default)]
pub struct ListenTo {
    /// Part of the name of the MIDI ports to open. The name "all" opens all of them.
    pub midi: Option<String>,
    pub osc: Option<SocketAddr>,
}

/// The open ports and socket. They are closed when this is dropped.
pub struct Listeners {
    _ports: Vec<MidiInputConnection<Keyboard>>,
    _socket: Option<Arc<UdpSocket>>,
}

fn midi_ports(wanted: &str, desk: &Desk) -> Result<Vec<MidiInputConnection<Keyboard>>> {
    let unusable = |cause: String| Error::Device(format!("MIDI cannot be used: {cause}"));
    let client = || MidiInput::new("Multiplane").map_err(|error| unusable(error.to_string()));
    let (lister, mut names, mut open) = (client()?, Vec::new(), Vec::new());
    for port in lister.ports() {
        let (name, desk) = (lister.port_name(&port).unwrap_or_default(), desk.clone());
        if wanted == "all" || name.to_lowercase().contains(&wanted.to_lowercase()) {
            let hear = move |_, bytes: &[u8], keyboard: &mut Keyboard| desk.hear(keyboard.hear_bytes(bytes));
            let connected = client()?.connect(&port, "in", hear, Keyboard::default());
            open.push(connected.map_err(|error| unusable(format!("{name}: {error}")))?);
        }
        names.push(name);
    }
    match (open.is_empty(), names.is_empty()) {
        (_, true) => Err(unusable("there are no ports".into())),
        (true, _) => Err(unusable(format!("no port is called \"{wanted}\"; there are {}", names.join(", ")))),
        _ => Ok(open),
    }
}

fn receive(socket: &Weak<UdpSocket>, desk: &Desk) {
    // Any datagram fits, so one that is too long is seen to be so, and is not silently cut short.
    let (mut bytes, mut since, mut count) = (vec![0; 1 << 16], Instant::now(), 0);
    while let Some(socket) = socket.upgrade() {
        let Ok(length) = socket.recv(&mut bytes) else { continue };
        (since, count) = if since.elapsed() > WINDOW { (Instant::now(), 1) } else { (since, count + 1) };
        desk.hear(Some(&bytes[..length]).filter(|_| count <= MAX_PACKETS).and_then(osc::read));
    }
}

fn osc_socket(address: SocketAddr, desk: Desk) -> Result<Arc<UdpSocket>> {
    let socket = UdpSocket::bind(address)
        .and_then(|socket| socket.set_read_timeout(Some(LOOK_EVERY)).map(|()| Arc::new(socket)));
    let socket =
        socket.map_err(|error| Error::Device(format!("cannot listen for OSC on {address}: {}", plain(&error))))?;
    let watched = Arc::downgrade(&socket);
    std::thread::spawn(move || receive(&watched, &desk));
    Ok(socket)
}

impl ListenTo {
    pub fn start(&self, desk: &Desk) -> Result<Listeners> {
        Ok(Listeners {
            _ports: self.midi.as_ref().map(|name| midi_ports(name, desk)).transpose()?.unwrap_or_default(),
            _socket: self.osc.map(|address| osc_socket(address, desk.clone())).transpose()?,
        })
    }
}
