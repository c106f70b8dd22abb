//! Decoding text files in the encodings that editors use, escaping XML, and finding line numbers.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::cel::error::{Error, Result};

fn not_text(path: &Path, line: usize, encoding: &'static Encoding) -> Error {
    Error::input_at(path, line, format!("this is not {} text; save the file as UTF-8", encoding.name()))
}

/// Decodes a file by its byte-order mark, or else by the encoding that it `declared`, or else as UTF-8. Every line end
/// becomes `\n`, and a byte that is not text becomes U+FFFD.
pub fn decode(path: &Path, bytes: &[u8], declared: Option<&'static Encoding>) -> Result<String> {
    let (text, encoding, _) = declared.unwrap_or(UTF_8).decode(bytes);
    if text.bytes().take(2).any(|byte| byte == 0) {
        return Err(not_text(path, 1, encoding));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

/// Like [`decode`], but refuses a byte that is not text unless it is in a comment, which runs from `open` to `close`.
pub fn decode_commented(
    path: &Path,
    bytes: &[u8],
    declared: Option<&'static Encoding>,
    [open, close]: [&str; 2],
) -> Result<String> {
    let (text, mut start) = (decode(path, bytes, declared)?, 0);
    if !text.contains(char::REPLACEMENT_CHARACTER) || str::from_utf8(bytes).is_ok() {
        return Ok(text);
    }
    for part in text.split_inclusive(close) {
        if let Some(at) = part.split(open).next().and_then(|code| code.find(char::REPLACEMENT_CHARACTER)) {
            return Err(not_text(path, line_at(&text, start + at), declared.unwrap_or(UTF_8)));
        }
        start += part.len();
    }
    Ok(text)
}

pub fn decode_toml(path: &Path, bytes: &[u8]) -> Result<String> {
    decode_commented(path, bytes, None, ["#", "\n"])
}

/// Escapes `text` for use in an attribute or an element of XML or HTML.
pub fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&apos;")
}

/// A hint for an error message, if `line` has a character that word processors put in place of a plain one.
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

/// An index of a text's line ends, for finding the lines of many offsets without counting from the top each time.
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
