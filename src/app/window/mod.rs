//! What the playing window and the studio share. `surface` and `screen` draw in a window, `pace` lowers the quality to
//! keep the frame rate, and `glow` times the afterglow. `watch` notices saves of the files that `needs` lists.
//! `sound_track` plays the scene's sound, and `transmitter` sends the picture to a real scope or laser.

mod glow;
mod kept;
pub mod needs;
mod pace;
mod screen;
mod sound_track;
mod surface;
mod transmitter;
mod watch;

use std::sync::Arc;

use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowAttributes};

use crate::cel::error::{Error, Report, Result};
pub use glow::Glow;
pub use pace::Pace;
pub use screen::{Screen, WindowContent, apply_theme};
pub use sound_track::SoundTrack;
pub use surface::WindowSurface;
pub use transmitter::Transmitter;
pub use watch::Watch;

const NO_DISPLAY: &str = "there is no display to open a window on. Run this in a desktop session or under \
    `xvfb-run`, or write frames to files with `multiplane render`";

/// After this many failures in a row with no frame drawn, the device is given up as lost.
pub const MAX_FAILURES: u32 = 3;

/// A callback that reports a warning, from any thread.
pub type Warn = Arc<dyn Fn(&Report) + Send + Sync>;

/// A failure to bring about on purpose, for testing recovery from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Surface,
    Device,
}

/// Waits for Ctrl-C, or for the system's request to end.
pub async fn interrupted() {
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

pub fn event_loop<News>() -> Result<EventLoop<News>> {
    #[cfg(target_os = "linux")]
    {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let on_wayland = is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET");
        if !on_wayland && !is_set("DISPLAY") {
            return Err(Error::Device(NO_DISPLAY.into()));
        }
        // winit would panic if the keyboard library were missing.
        if xkbcommon_dl::xkbcommon_option().is_none()
            || !on_wayland && xkbcommon_dl::x11::xkbcommon_x11_option().is_none()
        {
            return Err(Error::Device(
                "the keyboard library is missing: on Debian or Ubuntu, `sudo apt install libxkbcommon-x11-0`".into(),
            ));
        }
    }
    let builder = &mut EventLoop::with_user_event();
    // The default menu's Cmd+Q ends the process without asking the window. With no menu, it arrives as an ordinary key.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
    builder.build().map_err(|error| {
        // winit's message starts with a location in its own source, which is left out.
        let text = error.to_string();
        let cause = text.split_once(": ").map_or(&*text, |(_, cause)| cause);
        Error::Device(format!("{NO_DISPLAY}. X11 needs libxcursor1, libxi6 and libxrandr2 ({cause})"))
    })
}

pub fn open_window(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Arc<Window>> {
    let window = event_loop.create_window(attributes);
    window.map(Arc::new).map_err(|error| Error::Device(format!("cannot open a window: {error}")))
}
