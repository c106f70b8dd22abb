//! A real-time vector-scope emulator and multiplane animation stand.
//!
//! Start with [`Film`]: load one with [`Film::open`] or build one with [`Film::from_text`], and then
//! [`Film::play`] or [`Film::render`] it. What is documented here keeps working in every later release.

mod animate;
mod app;
mod cel;
mod disk;
mod display;
mod formats;
mod host;
mod scene;

pub use crate::app::api::Film;
pub use crate::cel::display_list::Look;
pub use crate::cel::error::{Error, Report, Result};

/// The internal modules, for this crate's own program, tests and benchmarks. They change without notice.
#[doc(hidden)]
pub mod unstable {
    macro_rules! expose {
        ($($module:ident),+) => {
            $(pub mod $module {
                pub use crate::$module::*;
            })+
        };
    }
    expose!(animate, app, cel, disk, display, formats, host, scene);
}
