//! The command line. Each command has its own file, `shared` has the common flags, and `interrupt` handles Ctrl-C.

mod check;
mod edit;
mod interrupt;
mod new;
mod play;
mod render;
mod shared;
mod stress;
mod trace;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::cel::error::Error;
use crate::formats::access;
use crate::formats::file::unwritable;

/// Builds the list of examples that ends a command's help.
macro_rules! examples {
    ($($line:literal),+ $(,)?) => {
        concat!("Examples:", $("\n  multiplane ", $line),+)
    };
}

/// A real-time vector scope and multiplane animation stand.
#[derive(Parser)]
#[command(name = "multiplane", version, max_term_width = 100)]
#[command(after_help = examples!["play", "new first.toml", "edit first.toml", "render first.toml -o first.gif --size 640x360"])]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
    /// Let models read from this folder, and scenes from its network share; it may be given several times
    #[arg(long, global = true, value_name = "FOLDER", display_order = 100)]
    allow: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Play a scene or drawings in a window; with no input, the demo
    #[command(after_help = examples!["play", "play stand.svg walk.svg run.svg --every 12", "play film.toml --look colour --record flight.toml"])]
    Play(play::PlayArgs),
    /// Write frames as PNG, EXR or SVG, a film as GIF, APNG, MP4, WebM or ProRes, or a signal as WAV or ILDA, with no window
    #[command(after_help = examples!["render film.toml -o film.mp4", "render film.toml -o loop.gif --frames 24-47 --size 640x360", "render film.toml -o frames/%04d.png --alpha --resume"])]
    Render(render::RenderArgs),
    /// Measure how many points this machine holds at each rate, or how fast it draws one load
    #[command(after_help = examples!["stress", "stress film.toml --report speed.html"])]
    Stress(stress::StressArgs),
    /// Turn a scan or photo of a line drawing into strokes, as SVG
    #[command(after_help = examples!["trace sketch.jpg -o sketch.svg"])]
    Trace(trace::TraceArgs),
    /// Draw, paint and stage a film in the studio
    #[command(after_help = examples!["edit film.toml"])]
    Edit(edit::EditArgs),
    /// Read a scene and all its art, and report what is wrong
    #[command(after_help = examples!["check film.toml"])]
    Check(check::CheckArgs),
    /// Start a film: write a commented scene, with a little art
    #[command(after_help = examples!["new second.toml"])]
    New(new::NewArgs),
    /// Print the JSON Schema of scene files, for a text editor
    #[command(after_help = examples!["schema > scene.schema.json"])]
    Schema,
    /// Print a shell's completions
    #[command(after_help = examples!["completions bash > multiplane.bash"])]
    Completions { shell: clap_complete::Shell },
}

/// Prints a result that is likely to be redirected to a file, so a failure to write it is reported.
fn print(text: impl std::fmt::Display) -> Result<ExitCode, Error> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(unwritable("standard output".as_ref(), &error)),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Runs the program: parses the command line, runs the command and reports any error.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    cli.allow.iter().for_each(|folder| access::allow(folder));
    let outcome = match cli.command {
        CliCommand::Play(play) => play.run().map(|()| ExitCode::SUCCESS),
        CliCommand::Render(render) => render.run().map(|()| ExitCode::SUCCESS),
        CliCommand::Stress(stress) => stress.run(),
        CliCommand::Trace(trace) => trace.run().map(|()| ExitCode::SUCCESS),
        CliCommand::Check(check) => check.run().map(|()| ExitCode::SUCCESS),
        CliCommand::New(new) => new.run().map(|()| ExitCode::SUCCESS),
        CliCommand::Schema => print(format_args!("{:#}", crate::scene::json_schema())),
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "multiplane", &mut script);
            print(String::from_utf8_lossy(&script).trim_end())
        }
        CliCommand::Edit(edit) => edit.run().map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        shared::remark("error", &error);
        ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
    })
}
