//! The errors and warnings of the image readers.

use std::fmt::Display;
use std::io;

use crate::cel::error::plain;

/// The reason why an image cannot be read. The file's name is added later.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Fault(String);

impl Fault {
    pub fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }

    pub fn cut_short() -> Self {
        Self::new("the file ends before the image does")
    }

    pub fn changed() -> Self {
        Self::new("the file changed while it was being read")
    }

    pub fn damaged(format: &str, detail: impl Display) -> Self {
        Self(format!("this {format} is damaged: {}", detail.to_string().trim().trim_end_matches('.')))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::cut_short() } else { Self(plain(&error)) }
    }
}

/// A list of warnings about parts of an image that were ignored or damaged.
#[derive(Default)]
pub struct Warnings(Vec<String>);

impl Warnings {
    /// Adds a warning, unless it is already in the list.
    pub fn add(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.0.contains(&warning) {
            self.0.push(warning);
        }
    }

    pub fn all(&self) -> &[String] {
        &self.0
    }
}
