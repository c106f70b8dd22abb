//! Handling Ctrl-C and SIGTERM while a film is being written.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::ProgressBar;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::shared;
use crate::cel::error::Error;

const LOOK_EVERY: Duration = Duration::from_millis(50);
/// How long the writers get to clear up. The renderer may be in the middle of a large frame or a pre-roll.
const GRACE: Duration = Duration::from_millis(1500);

/// Returns a flag that a signal sets. If the program has not ended soon after, this prints `farewell` and ends it.
///
/// The flag is set in the handler itself, so it is already set when an ffmpeg that got the same signal is found dead.
/// SIGHUP is left alone, since catching it would undo `nohup`.
pub fn catch(farewell: Error, bar: ProgressBar) -> Arc<AtomicBool> {
    let heard = Arc::<AtomicBool>::default();
    for signal in [SIGINT, SIGTERM] {
        // A signal that cannot be caught still ends the program.
        let _ = signal_hook::flag::register(signal, heard.clone());
    }
    let watched = heard.clone();
    std::thread::spawn(move || {
        while !watched.load(Ordering::Relaxed) {
            std::thread::sleep(LOOK_EVERY);
        }
        std::thread::sleep(GRACE);
        bar.finish_and_clear();
        shared::remark("error", farewell);
        // This skips the exit handlers, which would shut the driver down while a thread is still drawing.
        signal_hook::low_level::exit(1);
    });
    heard
}
