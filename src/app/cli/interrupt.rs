//! Ctrl-C and SIGTERM, while a film is being written.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::ProgressBar;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::shared;
use crate::cel::error::Error;

const LOOK_EVERY: Duration = Duration::from_millis(50);
/// Long enough for the writers to clear up. The camera may be deep in a large frame or a pre-roll.
const GRACE: Duration = Duration::from_millis(1500);

/// Gives a flag that a signal sets. If the program has not ended soon after, this ends it with `farewell`.
///
/// The flag is set in the handler itself, so it is never later than the death of an ffmpeg that had
/// the same signal. SIGHUP is left alone, since catching it would undo `nohup`.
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
        // Exit handlers would pull the driver from under a thread that is still drawing.
        signal_hook::low_level::exit(1);
    });
    heard
}
