//! Text as editors save it.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::{Error, Result};

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, and makes every line end `\n`.
///
/// `declared` is an encoding that the file names for itself. Bytes that are not text in the
/// encoding found are an error, never a guess.
pub fn decode(path: &Path, bytes: &[u8], declared: Option<&'static Encoding>) -> Result<String> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=127, 0, ..] => (UTF_16LE, 0),
        [0, 1..=127, ..] => (UTF_16BE, 0),
        // A file that could be read as ASCII to find its declaration is not UTF-16, whatever it says.
        _ => (declared.filter(|encoding| encoding.is_ascii_compatible()).unwrap_or(UTF_8), 0),
    });
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    if damaged {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(Error::input_at(
            path,
            line,
            format!("this is not {} text; save the file as UTF-8", encoding.name()),
        ));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

/// The line, counted from 1, that holds byte `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Finds the lines of many offsets without counting from the top each time.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    /// The line, counted from 1, that holds byte `offset`.
    pub fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| end < offset)
    }
}
