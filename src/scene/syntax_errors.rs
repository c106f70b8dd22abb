//! Rewords the TOML parser's errors in the manual's terms, with hints for common mistakes.

use std::path::Path;

use crate::cel::error::{Error, suggest};
use crate::formats::text::{line_at, lookalike};

/// A hint at what the writer probably meant, for a line that is not valid TOML.
fn syntax_hint(line: &str, message: &str) -> Option<String> {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    let has = |is_so: fn(&[u8; 3]) -> bool| format!(" {value} ").as_bytes().array_windows().any(is_so);
    let hint = match () {
        () if line.contains('\\') && (message.contains("escape") || message.contains("unicode")) => {
            "between double quotes a backslash is an escape; write / for \\, or use single quotes"
        }
        () if let Some(hint) = lookalike(line) => return Some(hint),
        () if value.starts_with('#') => "a colour needs quotes, as \"#rrggbb\", since # starts a comment",
        () if line.contains("//") || value.ends_with(';') => "a comment starts with #, and nothing ends a line",
        () if message.contains("mantissa") || message.contains("fraction") => {
            "a point needs a digit on each side, as in 0.5"
        }
        () if !value.starts_with(['[', '{'])
            && has(|[a, b, c]| a.is_ascii_digit() && *b == b',' && c.is_ascii_digit()) =>
        {
            "a number has a point, as in 0.5, and a list has brackets, as in [0, 5]"
        }
        () if value.contains('[')
            && has(|[a, b, c]| a.is_ascii_digit() && *b == b' ' && (c.is_ascii_digit() || *c == b'-')) =>
        {
            "the numbers of a list have commas between them"
        }
        () => return None,
    };
    Some(hint.into())
}

fn reword(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(key) if message.starts_with("unknown field") => format!("unknown key \"{key}\"{}", suggest(key, quoted)),
        Some(key) if message.starts_with("missing field") => format!("this table needs \"{key}\""),
        _ if message == "invalid type: map, expected a sequence" => {
            "this table can repeat, so it takes double brackets: [[…]]".into()
        }
        _ => message.trim().replace("expected a sequence", "expected a list, in brackets"),
    }
}

/// Turns the parser's `error` about `text`, the contents of the file at `path`, into an error for the user.
pub fn refusal(path: &Path, text: &str, error: &toml::de::Error) -> Error {
    let Some(line) = error.span().map(|span| line_at(text, span.start)) else {
        return Error::input(path, reword(error.message()));
    };
    let hint = syntax_hint(text.lines().nth(line - 1).unwrap_or_default(), error.message());
    // The hints are about syntax, so they do not apply if the text is valid TOML.
    let hint = hint.filter(|_| toml::de::DeTable::parse(text).is_err());
    Error::input_at(path, line, hint.unwrap_or_else(|| reword(error.message())))
}
