//! Finding a sound device for output or input, and choosing its configuration.

use cpal::{SupportedStreamConfig, SupportedStreamConfigRange};

use crate::cel::error::Error;

/// Asks `pick` for a device from each of cpal's hosts in turn, and returns the first one together with a guard.
///
/// ALSA prints a screenful about each device that it lacks, so the guard silences it on this thread until dropped.
pub fn find(mut pick: impl FnMut(&cpal::Host) -> Option<cpal::Device>) -> Option<(impl Sized, cpal::Device)> {
    #[cfg(target_os = "linux")]
    let hush = alsa::Output::local_error_handler();
    #[cfg(not(target_os = "linux"))]
    let hush = ();
    let mut hosts = cpal::available_hosts().into_iter().filter_map(|host| cpal::host_from_id(host).ok());
    Some((hush, hosts.find_map(|host| pick(&host))?))
}

/// Chooses a configuration with this `rate` and at least this many `channels`: the device's `usual` one if that fits,
/// or else the closest of `all`.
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

/// The output device that is wanted, and the sample rate and number of channels that it must have.
#[derive(Clone, Copy)]
pub struct DeviceRequest<'a> {
    /// The device's name or description. `None` means the system's default output.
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
