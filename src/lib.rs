//! A real-time vector-scope emulator and multiplane animation stand.
//!
//! Start with [`Film`]: load one with [`Film::open`] or build one with [`Film::from_text`], and then
//! [`Film::play`] or [`Film::render`] it. What is documented here keeps working in every later release.

#[warn(missing_docs)]
mod api;
mod cli;
mod colour;
mod compose;
mod controls;
mod display;
mod drawing;
#[warn(missing_docs)]
mod error;
mod figure;
mod film;
mod formats;
mod groups;
mod inbetween;
mod limits;
mod motion;
mod opaquing;
mod painting;
mod playback;
mod preview;
mod scene;
mod signal;
mod solid;
mod sound;
mod stress;
mod studio;
mod take;
mod trace;
mod window;

pub use api::Film;
pub use error::{Error, Report, Result};
pub use scene::Look;

/// The insides, for this crate's own program, tests and benchmarks. They change without notice.
#[doc(hidden)]
pub mod unstable {
    macro_rules! expose {
        ($($module:ident),+) => {
            $(pub mod $module {
                pub use crate::$module::*;
            })+
        };
    }
    expose!(
        cli, colour, compose, controls, display, drawing, figure, film, formats, inbetween, limits, motion, opaquing,
        painting, playback, scene, signal, solid, sound, stress, studio, take, trace
    );
}
