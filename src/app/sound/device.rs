//! Finding the system's sound device, to play on or to listen to.

use cpal::{SupportedStreamConfig, SupportedStreamConfigRange};

use crate::cel::error::Error;

/// The device that `pick` takes from the first host that has one.
///
/// ALSA would print a screenful about each device that it lacks, so it is hushed on this thread until what
/// comes with the device is dropped.
pub fn find(mut pick: impl FnMut(&cpal::Host) -> Option<cpal::Device>) -> Option<(impl Sized, cpal::Device)> {
    #[cfg(target_os = "linux")]
    let hush = alsa::Output::local_error_handler();
    #[cfg(not(target_os = "linux"))]
    let hush = ();
    let mut hosts = cpal::available_hosts().into_iter().filter_map(|host| cpal::host_from_id(host).ok());
    Some((hush, hosts.find_map(|host| pick(&host))?))
}

/// A device's `usual` set-up if that will do, or else the one of `all` that is most like it.
pub fn fitting<I: Iterator<Item = SupportedStreamConfigRange>>(
    usual: SupportedStreamConfig,
    all: impl FnOnce() -> Option<I>,
    rate: Option<u32>,
    channels: u16,
) -> Option<SupportedStreamConfig> {
    let rate = rate.unwrap_or(usual.sample_rate());
    if usual.channels() >= channels && usual.sample_rate() == rate {
        return Some(usual);
    }
    let fit = all()?.filter(|own| own.channels() >= channels).filter_map(|own| own.try_with_sample_rate(rate));
    fit.min_by_key(|own| (own.sample_format() != usual.sample_format(), own.channels()))
}

/// What is asked of the device.
#[derive(Clone, Copy)]
pub struct DeviceRequest<'a> {
    /// Its name or its description. With none, it is the system's usual output.
    pub name: Option<&'a str>,
    pub rate: Option<u32>,
    pub channels: u16,
}

impl DeviceRequest<'_> {
    /// Whether a device that goes by these `names` is the one that was asked for.
    pub(super) fn is_one_of(&self, names: &[String]) -> bool {
        self.name.is_some_and(|wanted| names.iter().any(|name| name.eq_ignore_ascii_case(wanted)))
    }

    pub(super) fn too_few_channels(&self, device: &str) -> Error {
        Error::Device(format!(
            "the sound device \"{device}\" does not have {} channels{}, so nothing is sent; choose another with --device",
            self.channels,
            self.rate.map(|rate| format!(" at {rate} Hz")).unwrap_or_default()
        ))
    }
}
