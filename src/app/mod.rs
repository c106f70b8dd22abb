//! The application: everything that users run.
//!
//! `cli` is the command line and `api` is the library's interface. `preview` is the player's window and `studio` is the
//! editor's, and both build on `window`. `film` renders to files and `stress` measures speed. `controls` and `take` fly
//! the camera and record the flight, and `sound` plays and captures audio.

#[warn(missing_docs)]
pub(crate) mod api;
pub mod cli;
pub mod controls;
pub mod desk;
pub mod film;
pub mod laser;
pub(crate) mod preview;
pub mod renderer;
pub mod sound;
pub mod stand_view;
pub mod stats;
pub mod stress;
pub mod studio;
pub mod take;
pub(crate) mod window;
