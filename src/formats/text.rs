//! Text as editors save it.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::cel::error::{Error, Result};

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

/// As [`decode`], but takes Windows-1252 if only comments need it. Each runs from `open` to `close`.
pub fn decode_commented(
    path: &Path,
    bytes: &[u8],
    declared: Option<&'static Encoding>,
    [open, close]: [&str; 2],
) -> Result<String> {
    decode(path, bytes, declared).or_else(|fault| {
        let is_harmless =
            |text: &String| text.split(close).all(|part| part.split(open).next().is_none_or(str::is_ascii));
        decode(path, bytes, Some(WINDOWS_1252)).ok().filter(is_harmless).ok_or(fault)
    })
}

pub fn decode_toml(path: &Path, bytes: &[u8]) -> Result<String> {
    decode_commented(path, bytes, None, ["#", "\n"])
}

/// Names any character of `line` that a word processor puts in place of a plain one.
pub fn lookalike(line: &str) -> Option<String> {
    const KINDS: [(&str, &str, &str); 3] = [
        ("“”„‘’", "curly quotes", "straight ones"),
        ("\u{a0}\u{202f}\u{200b}\u{feff}", "a space that does not break", "a plain one"),
        ("−–—", "a long dash", "a hyphen"),
    ];
    let (_, found, wanted) = KINDS.iter().find(|(letters, ..)| line.contains(|letter| letters.contains(letter)))?;
    Some(format!("this line has {found}; write {wanted}"))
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
