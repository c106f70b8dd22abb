//! The error type, and the reports that say where in a file something went wrong.

use std::fmt;
use std::path::{Path, PathBuf};

/// Everything that Multiplane reports as a failure.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene or a drawing could not be read, or says something impossible.
    #[error("{0}")]
    Input(Report),
    /// A file could not be written.
    #[error("{0}")]
    Output(Report),
    /// The request makes no sense, whatever the files hold.
    #[error("{0}")]
    Usage(String),
    /// The graphics adapter, the window or the system failed.
    #[error("{0}")]
    Device(String),
}

/// A result whose failure is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn input(file: &Path, cause: impl fmt::Display) -> Self {
        Self::Input(Report::new(file, None, cause))
    }

    pub(crate) fn input_at(file: &Path, line: usize, cause: impl fmt::Display) -> Self {
        Self::Input(Report::new(file, Some(line), cause))
    }

    pub(crate) fn output(file: &Path, cause: impl fmt::Display) -> Self {
        Self::Output(Report::new(file, None, cause))
    }
}

/// A remark about a place in a file. It prints as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Report {
    /// The file, as the user named it.
    pub file: PathBuf,
    /// The line, counted from 1, where the cause has one.
    pub line: Option<usize>,
    /// What is wrong and, where that is known, what to do.
    pub cause: String,
}

impl Report {
    pub(crate) fn new(file: &Path, line: Option<usize>, cause: impl fmt::Display) -> Self {
        Self { file: file.into(), line, cause: cause.to_string() }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.cause)
    }
}

/// The end of a message about an unknown name: the nearest valid one, or else the choices.
pub(crate) fn suggest<'a>(wrong: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 24;
    let valid: Vec<_> = valid.into_iter().collect();
    let wrong = wrong.to_lowercase();
    let distance = |name: &str| strsim::damerau_levenshtein(&wrong, &name.to_lowercase());
    match valid.iter().min_by_key(|name| distance(name)) {
        None => String::new(),
        Some(name) if distance(name) <= (name.len() / 3).max(1) => format!("; did you mean \"{name}\"?"),
        Some(_) if valid.len() > MAX_LISTED => format!("; the choices are {}, …", valid[..MAX_LISTED].join(", ")),
        Some(_) => format!("; the choices are {}", valid.join(", ")),
    }
}

/// An I/O error in plain words, without its number.
pub(crate) fn plain(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}
