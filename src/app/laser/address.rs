//! Naming a laser's DAC, and finding it.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use laser_dac::{
    BackendKind, Dac, DacDiscovery, DacInfo, DacType, EnabledDacTypes, EtherDreamBackend, IdnBackend, ether_dream, idn,
};

/// Each kind's name on the command line, and the library's kinds that it covers.
const KINDS: [(&str, &[DacType]); 4] = [
    ("ether-dream", &[DacType::EtherDream]),
    ("idn", &[DacType::Idn]),
    ("helios", &[DacType::Helios]),
    ("lasercube", &[DacType::LaserCubeUsb, DacType::LaserCubeNetwork]),
];
const ANSWER_WAIT: Duration = Duration::from_millis(500);

/// A DAC as `--device` names it: its kind, and perhaps its address or its name.
#[derive(Clone, Debug)]
pub struct LaserAddress {
    kind: (&'static str, &'static [DacType]),
    place: Option<String>,
}

impl std::fmt::Display for LaserAddress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\"{}{}\"", self.kind.0, self.place.as_ref().map(|place| format!(":{place}")).unwrap_or_default())
    }
}

fn socket_address(place: &str, usual_port: u16) -> Result<SocketAddr, String> {
    let found = place.to_socket_addrs().or_else(|_| (place, usual_port).to_socket_addrs());
    found.ok().and_then(|mut all| all.find(SocketAddr::is_ipv4)).ok_or_else(|| "that is no IPv4 address".into())
}

fn idn_at(address: SocketAddr) -> Result<IdnBackend, String> {
    let servers = idn::ServerScanner::new(0).and_then(|mut scanner| scanner.scan_address(address, ANSWER_WAIT));
    let server = servers.map_err(|error| error.to_string())?.into_iter().next().ok_or("it does not answer")?;
    let service = server.find_laser_projector().ok_or("it has no laser")?.clone();
    let mut backend = IdnBackend::new(server, service);
    backend.set_point_format(idn::stream::PointFormat::XyrgbHighRes);
    Ok(backend)
}

impl LaserAddress {
    /// The DAC that a device's `name` means, or `None` if it names a sound device.
    pub fn named(name: &str) -> Option<Self> {
        let (kind, place) = name.split_once(':').map_or((name, None), |(kind, place)| (kind, Some(place.into())));
        let letters = |name: &str| name.replace(['-', ' '], "").to_lowercase();
        Some(Self { kind: KINDS.into_iter().find(|(own, _)| letters(own) == letters(kind))?, place })
    }

    /// Finds the DAC. One with a network address is asked directly, and any other is searched for.
    pub(super) fn find(&self) -> Result<Dac, String> {
        let backend = match (self.kind.1, &self.place) {
            ([DacType::EtherDream], Some(place)) => {
                let address = socket_address(place, ether_dream::protocol::COMMUNICATION_PORT)?;
                BackendKind::fifo(Box::new(EtherDreamBackend::with_address(address, None)))
            }
            ([DacType::Idn], Some(place)) => {
                BackendKind::fifo(Box::new(idn_at(socket_address(place, idn::protocol::IDN_PORT)?)?))
            }
            _ => return self.search(),
        };
        let backend = backend.map_err(|error| error.to_string())?;
        Ok(Dac::new(
            DacInfo::new(self.to_string(), self.to_string(), backend.dac_type(), backend.caps().clone()),
            backend,
        ))
    }

    /// If several DACs answer, none is guessed at, since it might be pointing at people.
    fn search(&self) -> Result<Dac, String> {
        let mut kinds = EnabledDacTypes::none();
        self.kind.1.iter().for_each(|kind| _ = kinds.enable(kind.clone()));
        let mut discovery = DacDiscovery::new(kinds);
        let mut found = discovery.scan();
        let names = Vec::from_iter(found.iter().map(|own| format!("{}:{}", self.kind.0, own.name()))).join(", ");
        found.retain(|own| self.place.as_ref().is_none_or(|place| own.name().eq_ignore_ascii_case(place)));
        match found.pop().filter(|_| found.is_empty()) {
            Some(only) => discovery.open_discovered(only).map_err(|error| error.to_string()),
            None if names.is_empty() => Err("none was found".into()),
            None => Err(format!("name one of {names}")),
        }
    }
}
