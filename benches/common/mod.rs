//! What the benchmarks share.

#![expect(dead_code, reason = "each benchmark uses only a part")]

pub mod corpus;
pub mod race;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The command line, without the flags that cargo adds.
pub fn words() -> impl Iterator<Item = String> {
    std::env::args().skip(1).filter(|word| !word.starts_with('-'))
}

/// Whether a word on the command line picks the row. With no words, all are picked.
pub fn is_wanted(row: &str) -> bool {
    words().next().is_none() || words().any(|word| row.contains(&word))
}

/// Of an even number of figures, the higher of the middle two.
pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// The program. `scripts/pack` moves it to another machine, and names it in `MULTIPLANE_PROGRAM`.
pub fn program() -> Command {
    Command::new(std::env::var("MULTIPLANE_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_multiplane").into()))
}

/// The report of `multiplane stress`, run in `folder` as a process of its own.
pub fn stress(folder: &Path, arguments: &str) -> Outcome<Value> {
    let output = program().current_dir(folder).args(["stress", "--json"]).args(arguments.split(' ')).output()?;
    Ok(serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())?)
}
