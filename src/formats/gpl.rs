//! Reading GIMP palettes (`.gpl` files).

use std::path::Path;

use super::{file, text};
use crate::cel::error::{Error, Result};
use crate::cel::limits::{PALETTE_BYTES, PALETTE_COLOURS};

/// One colour of a palette.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Swatch {
    pub srgb: [u8; 3],
    pub name: Option<String>,
}

/// Reads the palette's colours in order. There is always at least one. The alpha that Aseprite adds is dropped.
pub fn read(path: &Path) -> Result<Vec<Swatch>> {
    let bytes = file::read(path, PALETTE_BYTES)?;
    let text = text::decode(path, &bytes, None)?;
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let (number, first) = lines.next().unwrap_or((1, ""));
    if !first.to_lowercase().starts_with("gimp palette") {
        return Err(Error::input_at(path, number, "this is not a GIMP palette, which begins \"GIMP Palette\""));
    }
    let mut has_alpha = false;
    let mut swatches = Vec::new();
    for (number, line) in lines.filter(|(_, line)| !line.starts_with('#')) {
        let failed = |cause: String| Error::input_at(path, number, cause);
        let (key, value) = line.split_once(':').unwrap_or_default();
        match key.trim().to_lowercase().as_str() {
            "name" | "columns" => {}
            "channels" => has_alpha = value.trim().eq_ignore_ascii_case("rgba"),
            _ if swatches.len() == PALETTE_COLOURS => {
                return Err(failed(format!("the palette has more than the limit of {PALETTE_COLOURS} colours")));
            }
            _ => swatches.push(swatch(line, has_alpha).map_err(failed)?),
        }
    }
    if swatches.is_empty() {
        return Err(Error::input(path, "the palette has no colours"));
    }
    Ok(swatches)
}

fn swatch(mut line: &str, has_alpha: bool) -> Result<Swatch, String> {
    let mut level = |channel: &str| {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        line = rest.trim_start();
        word.parse::<u8>().map_err(|_| match word {
            "" => format!("the colour has no {channel}"),
            _ => format!("{channel} must be a whole number from 0 to 255, not \"{word:.24}\""),
        })
    };
    let srgb = [level("red")?, level("green")?, level("blue")?];
    if has_alpha {
        level("alpha")?;
    }
    let named = !line.is_empty() && !line.eq_ignore_ascii_case("untitled");
    Ok(Swatch { srgb, name: named.then(|| line.into()) })
}
