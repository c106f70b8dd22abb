//! What users run: the commands, filming, the stress test, the windows, and the devices for input and sound.

#[warn(missing_docs)]
pub(crate) mod api;
pub mod cli;
pub mod controls;
pub mod film;
pub(crate) mod preview;
pub mod renderer;
pub mod sound;
pub mod stand_view;
pub mod stats;
pub mod stress;
pub mod studio;
pub mod take;
pub(crate) mod window;
