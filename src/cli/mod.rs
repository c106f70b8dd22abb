//! The command line: one file to a command.

mod check;
mod edit;
mod interrupt;
mod play;
mod render;
mod shared;
mod stress;
mod trace;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Error;

/// A real-time vector scope and multiplane animation stand.
#[derive(Parser)]
#[command(name = "multiplane", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play a scene or drawings in a window; with no input, the demo
    Play(play::Play),
    /// Write frames as PNG, EXR or SVG, a film as GIF, APNG, MP4, WebM or ProRes, or a signal as WAV or ILDA, with no window
    Render(render::Render),
    /// Measure how many points this machine holds at each rate, or how fast it draws one load
    Stress(stress::Stress),
    /// Turn a scan or photo of a line drawing into strokes, as SVG
    Trace(trace::Trace),
    /// Draw, paint and stage a film in the studio
    Edit(edit::Edit),
    /// Read a scene and all its art, and report what is wrong
    Check(check::Check),
}

/// The whole program.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Play(play) => play.run().map(|()| ExitCode::SUCCESS),
        Command::Render(render) => render.run().map(|()| ExitCode::SUCCESS),
        Command::Stress(stress) => stress.run(),
        Command::Trace(trace) => trace.run().map(|()| ExitCode::SUCCESS),
        Command::Check(check) => check.run().map(|()| ExitCode::SUCCESS),
        Command::Edit(edit) => edit.run().map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        shared::remark("error", &error);
        ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
    })
}
