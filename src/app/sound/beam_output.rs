//! Opening a sound device for a scope or a laser.
//!
//! A beam's signal needs more care than music does. Each channel must reach its own output socket, since the beam stays
//! lit if the blanking channel is mixed away. The stream must end with its device, not move to the loudspeakers.

use cpal::traits::{DeviceTrait, HostTrait};

use super::device::{self, fitting};
use super::health::Health;
use super::speaker::FillCallback;
use super::{DeviceRequest, Speaker};
use crate::cel::error::{Error, Result, suggest};

/// The names that a device goes by: the system's name for it, and then its description.
fn names(device: &cpal::Device) -> Vec<String> {
    let id = device.id().map(|id| id.id().to_owned());
    id.into_iter().chain(device.description().map(|own| own.name().to_owned())).collect()
}

/// Refuses a device whose chain of ALSA plugins drops channels, or passes them to a sound server that may move the
/// stream. The plugins accept any number of channels, and do either without reporting it.
#[cfg(target_os = "linux")]
fn check_route(name: &str, wanted: DeviceRequest, channels: u16) -> Result<()> {
    let chain = || {
        let pcm = alsa::PCM::new(name, alsa::Direction::Playback, true)?;
        let (settings, mut text) = (alsa::pcm::HwParams::any(&pcm)?, alsa::Output::buffer_open()?);
        settings.set_channels(channels.into())?;
        pcm.hw_params(&settings)?;
        pcm.dump(&mut text).map(|()| text.to_string())
    };
    let chain =
        chain().map_err(|error| Error::Device(format!("the sound device \"{name}\" cannot be opened: {error}")))?;
    if chain.contains("PulseAudio") || chain.contains("PipeWire") {
        let cause =
            "goes through a sound server that could send the signal elsewhere; name a sink or a card with --device";
        return Err(Error::Device(format!("the sound device \"{name}\" {cause}")));
    }
    let count = |line: &str| line.trim().strip_prefix("channels")?.trim_start_matches([' ', ':']).parse::<u16>().ok();
    let is_narrowed = chain.lines().filter_map(count).any(|count| count < wanted.channels);
    if is_narrowed { Err(wanted.too_few_channels(name)) } else { Ok(()) }
}

/// Starts a stream on the device. Returns `None` if no device was named and the system has none. This can
/// block.
pub fn open(wanted: DeviceRequest, fill: FillCallback<3>) -> Result<Option<Speaker>> {
    let mut choices = Vec::new();
    #[cfg(target_os = "linux")]
    if let Some(server) = super::pulse::Server::connect() {
        match server.sink(wanted) {
            Ok(sink) => return server.play(&sink, wanted, fill).map(Some),
            Err(sinks) => choices = sinks,
        }
    }
    let found = device::find(|host| match wanted.name {
        Some(_) => host.output_devices().ok()?.find(|device| {
            choices.extend(names(device).into_iter().take(1));
            wanted.is_one_of(&names(device))
        }),
        // A stream opened on "the default device" moves when the default changes, so open that device by name.
        None => host
            .default_output_device()
            .map(|usual| usual.id().ok().and_then(|id| host.device_by_id(&id)).unwrap_or(usual)),
    });
    let Some(((_hush, device), usual)) =
        found.and_then(|found| found.1.default_output_config().ok().map(|usual| (found, usual)))
    else {
        let hint = |name| suggest(name, choices.iter().map(String::as_str));
        return wanted.name.map_or(Ok(None), |name| {
            Err(Error::Device(format!("no sound device \"{name}\" can be opened{}", hint(name))))
        });
    };
    let name = names(&device).into_iter().next().unwrap_or_default();
    let config = fitting(usual, || device.supported_output_configs().ok(), wanted.rate, wanted.channels);
    let config = config.ok_or_else(|| wanted.too_few_channels(&name))?;
    #[cfg(target_os = "linux")]
    check_route(&name, wanted, config.channels())?;
    let speaker = Speaker::on(&device, config, Health::new(true), fill);
    speaker.map(Some).ok_or_else(|| Error::Device(format!("the sound device \"{name}\" cannot be started")))
}
