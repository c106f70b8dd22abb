//! Checks on the numbers and names in a model, which its readers share.

use crate::cel::limits::MAGNITUDE;

pub fn is_in_range(number: f32) -> bool {
    f64::from(number).abs() <= MAGNITUDE
}

pub fn number(word: &str) -> Result<f32, String> {
    match word.parse() {
        Ok(number) if is_in_range(number) => Ok(number),
        Ok(_) => Err(format!("{} is not a finite number within ±{MAGNITUDE:e}", quoted(word))),
        Err(_) => Err(format!("expected a number, not {}", quoted(word))),
    }
}

/// Quotes a word from a file for a message, shortening it and escaping unprintable characters.
pub fn quoted(word: &str) -> String {
    const MAX_LETTERS: usize = 120;
    match word.char_indices().nth(MAX_LETTERS) {
        Some((end, _)) => format!("{:?}…", &word[..end]),
        None => format!("{word:?}"),
    }
}

pub fn within(count: usize, limit: usize, things: &str) -> Result<(), String> {
    if count > limit { Err(format!("the model has more than the limit of {limit} {things}")) } else { Ok(()) }
}
