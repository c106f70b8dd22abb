//! The playing window. `app` is its event loop, and `show` loads and plays the film. `keys` and `flight_controls`
//! handle input, and `takes` records it. `overlay` draws `timeline`, `hud`, `lanes` and `help` over the picture.

mod app;
mod flight_controls;
mod help;
mod hud;
mod keys;
mod lanes;
mod mirrors;
mod overlay;
mod show;
mod takes;
mod timeline;

use std::path::PathBuf;
use std::sync::Arc;

use super::stats::Stats;
use crate::app::controls::Config;
use crate::app::desk::{Desk, ListenTo};
use crate::app::film::SignalDevice;
use crate::app::take::{Saved, check_destination};
use crate::app::window::{Loss, Transmitter, Warn, event_loop, interrupted};
use crate::cel::error::{Error, Report, Result};
use crate::disk::{Inputs, refuse_as_output};
use crate::host::{Clock, Runtime};
use crate::scene::Scene;
use app::PreviewApp;
use show::Show;

/// How often the film is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Rate {
    /// At the scene's own fps.
    #[default]
    Film,
    Fixed(f64),
    /// Once for each refresh of the monitor.
    Display,
}

/// The options for [`play`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub inputs: Inputs,
    pub rate: Rate,
    /// A multiplier for the film's speed.
    pub speed: Option<f64>,
    /// Closes the window this long after the first frame is shown.
    pub exit_after_seconds: Option<f64>,
    /// Whether to keep every point and pixel, even if frames are then dropped.
    pub is_unfiltered: bool,
    /// Records from the start, into this scene file.
    pub record: Option<PathBuf>,
    /// Overrides the config file's setting for steadying takes.
    pub steady_seconds: Option<f64>,
    pub lose: Option<Loss>,
    /// The scope or laser that the picture is for, and whether to send to it, in place of any sound track.
    pub rig: SignalDevice,
    pub is_sent: bool,
    /// The name of the device to send to, if it is not the default sound device.
    pub device: Option<String>,
    /// Whether to start by showing what a laser's mirrors would draw.
    pub shows_mirrors: bool,
    pub listen_to: ListenTo,
}

/// The messages that other threads send to the window's thread.
enum PreviewEvent {
    /// The host or a loader has finished something.
    Ready,
    Saved(Vec<PathBuf>),
    /// No gamepad can be used, for the reason given.
    NoPads(String),
    /// The signal can no longer be sent.
    Failed(Error),
    Interrupted,
}

type EventSender = Arc<dyn Fn(PreviewEvent) + Send + Sync>;

/// Plays until the window is closed, and returns the takes that were kept. It must
/// be called on the main thread, and only once.
pub fn play(options: Options, warn: impl Fn(&Report) + Send + Sync + 'static) -> Result<(Stats, Vec<Saved>)> {
    let warn: Warn = Arc::new(warn);
    // Bad input is reported before a missing display is, and before a window flashes up.
    let opened = show::open(options.inputs.clone(), &warn, |_| true)?;
    refuse_as_output(&opened.scene, options.record.clone())?;
    options.record.as_deref().map_or(Ok(()), check_destination)?;
    let (config, desk) = (Config::load()?, Desk::default());
    desk.follow(&opened.scene, false);
    let _listeners = options.listen_to.start(&desk)?;
    let event_loop = event_loop()?;
    let proxy = event_loop.create_proxy();
    // Sending fails only after the event loop has ended, when the message no longer matters.
    let tell: EventSender = Arc::new(move |news| drop(proxy.send_event(news)));
    let runtime = Runtime::start()?;
    let on_interrupt = tell.clone();
    runtime.handle().spawn(async move {
        interrupted().await;
        on_interrupt(PreviewEvent::Interrupted);
    });
    let mut show = Show::new(runtime.handle().clone(), opened, tell.clone(), warn.clone());
    options.speed.into_iter().for_each(|speed| show.player.set_clock(Clock { speed, ..show.player.clock() }));
    let on_loss = tell.clone();
    let on_loss = move |fault| on_loss(PreviewEvent::Failed(fault));
    let transmit = || Transmitter::start(options.rig.clone(), options.device.clone(), desk.clone(), warn, on_loss);
    show.transmitter = options.is_sent.then(transmit).transpose()?;
    let mut app = PreviewApp::new(show, options, config, desk, tell);
    let ran = event_loop.run_app(&mut app);
    let outcome = app.finish();
    ran.map_err(|error| Error::Device(format!("the window failed: {error}")))?;
    outcome
}

/// The window's title for a scene.
fn title(inputs: &Inputs, scene: &Scene) -> String {
    let name = scene.file.as_ref().or(inputs.paths.first()).and_then(|path| path.file_name());
    let name = name.or(inputs.live.as_ref().map(|live| live.name().as_os_str()));
    format!("{} - Multiplane", name.map_or("Demo".into(), |name| name.to_string_lossy()))
}
