//! The playing window.

mod app;
mod cockpit;
mod glow;
mod help;
mod hud;
mod keys;
mod lanes;
mod needs;
mod overlay;
mod pace;
mod pane;
mod screen;
mod show;
mod sound_track;
mod takes;
mod test_window;
mod timeline;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

use winit::event_loop::EventLoop;

use crate::controls::Config;
use crate::error::{Error, Report, Result};
use crate::playback::Runtime;
use crate::scene::{Inputs, Scene};
use crate::stress::Stats;
use crate::take::Saved;
use app::App;
use show::Show;
pub use test_window::TestWindow;

const NO_DISPLAY: &str = "there is no display to open a window on. Run this in a desktop session or under \
    `xvfb-run`, or write frames to files with `multiplane render`";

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

/// A failure to bring about on purpose, for testing recovery from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Surface,
    Device,
}

/// How to play.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub inputs: Inputs,
    pub rate: Rate,
    /// Counted from the first frame shown.
    pub exit_after_seconds: Option<f64>,
    /// Whether to keep every point and pixel, even if frames are then dropped.
    pub is_unfiltered: bool,
    /// Records from the start, into this scene file.
    pub record: Option<PathBuf>,
    /// Outranks the config file's.
    pub steady_seconds: Option<f64>,
    pub lose: Option<Loss>,
}

/// What other threads tell the window's.
enum News {
    /// The host or a loader has finished something.
    Ready,
    Saved(Vec<PathBuf>),
    /// With the reason.
    NoPads(String),
    Interrupted,
}

type Tell = Arc<dyn Fn(News) + Send + Sync>;
type Warn = Arc<dyn Fn(&Report) + Send + Sync>;

/// Plays until the window is closed, and returns the takes that were kept. It must
/// be called on the main thread, and only once.
pub fn play(options: Options, warn: impl Fn(&Report) + Send + Sync + 'static) -> Result<(Stats, Vec<Saved>)> {
    let warn: Warn = Arc::new(warn);
    // Bad input is reported before a missing display is, and before a window flashes up.
    let opened = show::open(options.inputs.clone(), &warn, |_| true)?;
    opened.scene.refuse_as_output(options.record.clone())?;
    let config = Config::load()?;
    let event_loop = event_loop()?;
    let proxy = event_loop.create_proxy();
    // Once the loop has ended there is nobody to tell.
    let tell: Tell = Arc::new(move |news| drop(proxy.send_event(news)));
    let runtime = Runtime::start()?;
    let on_interrupt = tell.clone();
    runtime.handle().spawn(async move {
        interrupted().await;
        on_interrupt(News::Interrupted);
    });
    let mut app = App::new(Show::new(runtime.handle().clone(), opened, tell.clone(), warn), options, config, tell);
    let ran = event_loop.run_app(&mut app);
    let outcome = app.finish();
    ran.map_err(|error| Error::Device(format!("the window failed: {error}")))?;
    outcome
}

/// Waits for Ctrl-C, or for the system's request to end.
async fn interrupted() {
    #[cfg(unix)]
    let ended = async {
        use tokio::signal::unix::{SignalKind, signal};
        let (mut terminated, mut hung_up) = (signal(SignalKind::terminate()).ok()?, signal(SignalKind::hangup()).ok()?);
        tokio::select! { heard = terminated.recv() => heard, heard = hung_up.recv() => heard }
    };
    #[cfg(not(unix))]
    let ended = std::future::ready(None::<()>);
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Some(()) = ended => {}
        else => std::future::pending().await,
    }
}

fn event_loop() -> Result<EventLoop<News>> {
    #[cfg(target_os = "linux")]
    {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let on_wayland = is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET");
        if !on_wayland && !is_set("DISPLAY") {
            return Err(Error::Device(NO_DISPLAY.into()));
        }
        // winit would panic over this.
        if xkbcommon_dl::xkbcommon_option().is_none()
            || !on_wayland && xkbcommon_dl::x11::xkbcommon_x11_option().is_none()
        {
            return Err(Error::Device(
                "the keyboard library is missing: on Debian or Ubuntu, `sudo apt install libxkbcommon-x11-0`".into(),
            ));
        }
    }
    EventLoop::with_user_event().build().map_err(|error| {
        // winit's own message starts with the place in its source.
        let text = error.to_string();
        let cause = text.split_once(": ").map_or(&*text, |(_, cause)| cause);
        Error::Device(format!("{NO_DISPLAY}. X11 needs libxcursor1, libxi6 and libxrandr2 ({cause})"))
    })
}

/// The window's title for a scene.
fn title(inputs: &Inputs, scene: &Scene) -> String {
    let name = scene.file.as_ref().or(inputs.paths.first()).and_then(|path| path.file_name());
    format!("{} - Multiplane", name.map_or("Demo".into(), |name| name.to_string_lossy()))
}
