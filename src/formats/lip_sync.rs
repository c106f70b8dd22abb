//! Reading lip-sync files: Rhubarb's TSV, JSON and XML, Papagayo's own file, and the Moho switch file that both export.

use std::path::Path;

use serde::Deserialize;
use usvg::roxmltree::Document;

use super::{file, text};
use crate::cel::error::{Error, Result};
use crate::cel::limits;

/// The mouths of Rhubarb and of Preston Blair's set, which Papagayo uses. Each row gives the names that stand for a mouth
/// in the two sets, best first, so that a set which lacks one has another to use.
const MOUTHS: [[&[&str]; 2]; 10] = [
    [&["A"], &["MBP", "rest"]],
    [&["B"], &["etc", "E"]],
    [&["C"], &["E", "AI"]],
    [&["D"], &["AI", "E"]],
    [&["E"], &["O", "U"]],
    [&["F"], &["U", "WQ", "O"]],
    [&["G", "B"], &["FV", "etc"]],
    [&["H", "C"], &["L", "etc"]],
    [&["X", "A"], &["rest", "MBP"]],
    [&["F"], &["WQ", "U", "O"]],
];

/// One of the mouths that a lip-sync file can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mouth(usize);

/// Which of the two sets some names of mouths are from. Both have an E, which alone says nothing.
fn set_of<'a>(mut names: impl Iterator<Item = &'a str>) -> usize {
    let is_blairs = |name: &str| MOUTHS.iter().any(|[_, blair]| blair[0].eq_ignore_ascii_case(name));
    usize::from(names.any(|name| is_blairs(name) && !name.eq_ignore_ascii_case("E")))
}

impl Mouth {
    /// Finds the drawing for this mouth by the last word of each one's name. If none is there, gives the name that was wanted.
    pub fn among(self, names: &[String]) -> Result<usize, &'static str> {
        let words = Vec::from_iter(
            names.iter().map(|name| name.rsplit(|letter: char| !letter.is_alphanumeric()).next().unwrap_or(name)),
        );
        let wanted = MOUTHS[self.0][set_of(words.iter().copied())];
        wanted.iter().find_map(|name| words.iter().position(|word| word.eq_ignore_ascii_case(name))).ok_or(wanted[0])
    }
}

pub fn is_lip_sync(path: &Path) -> bool {
    matches!(file::extension(path).as_str(), "tsv" | "txt" | "json" | "xml" | "dat" | "pgo")
}

/// A time in seconds, the name of a mouth, and the line that they are on.
type WrittenCue = (f64, String, usize);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RhubarbJson {
    mouth_cues: Vec<RhubarbCue>,
}

#[derive(Deserialize)]
struct RhubarbCue {
    start: f64,
    value: String,
}

/// The lines after the first `skipped`, each of a number and a mouth. `seconds` turns the number into a time.
fn two_columns(path: &Path, text: &str, skipped: usize, seconds: impl Fn(f64) -> f64) -> Result<Vec<WrittenCue>> {
    let cue = |(line, number): (&str, usize)| match Vec::from_iter(line.split_whitespace())[..] {
        [time, mouth] if let Ok(time) = time.parse() => Ok((seconds(time), mouth.into(), number)),
        _ => Err(Error::input_at(path, number, "each line of a lip-sync file must be a time and a mouth")),
    };
    text.lines().zip(1..).skip(skipped).filter(|(line, _)| !line.trim().is_empty()).map(cue).collect()
}

/// Papagayo's file, which lists voices, their phrases, their words and their mouths, each indented by one more tab.
fn papagayo(path: &Path, text: &str) -> Result<Vec<WrittenCue>> {
    let header = |line: usize| text.lines().nth(line - 1).and_then(|own| own.trim().parse::<f64>().ok());
    let fps = header(3)
        .filter(|fps| limits::FPS.contains(fps))
        .ok_or_else(|| Error::input_at(path, 3, "this is not a frame rate"))?;
    if header(5) != Some(1.0) {
        return Err(Error::input_at(
            path,
            5,
            "the file must have one voice; export each voice from Papagayo as a .dat file",
        ));
    }
    let (mut cues, mut rests) = (vec![(0.0, "rest".to_owned(), 1)], Vec::new());
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| line.starts_with("\t\t\t")) {
        let words = Vec::from_iter(line.split_whitespace());
        let frame = |word: &str| word.parse::<f64>().map_err(|_| Error::input_at(path, number, "this is not a frame"));
        match (line.starts_with("\t\t\t\t"), &words[..]) {
            (true, [at, mouth]) => cues.push((frame(at)? / fps, (*mouth).into(), number)),
            (false, [.., end, _]) => rests.push(((frame(end)? + 1.0) / fps, "rest".into(), number)),
            _ => return Err(Error::input_at(path, number, "this is neither a word nor a mouth")),
        }
    }
    // The mouth rests after each word. A rest comes first, so that a word which starts on the same frame replaces it.
    Ok([rests, cues].concat())
}

/// The mouths of a file's text, in order, each with its time in seconds. A switch file counts in frames at `fps`.
pub fn parse(path: &Path, text: &str, fps: f64) -> Result<Vec<(f64, Mouth)>> {
    let start = text.trim_start();
    let mut cues = if start.starts_with('{') {
        let file: RhubarbJson = serde_json::from_str(text)
            .map_err(|error| Error::input_at(path, error.line(), format_args!("it is not Rhubarb's JSON: {error}")))?;
        file.mouth_cues.into_iter().map(|cue| (cue.start, cue.value, 1)).collect()
    } else if start.starts_with('<') {
        let xml = Document::parse(text).map_err(|error| Error::input_at(path, error.pos().row as usize, error))?;
        let lines = text::Lines::of(text);
        let cue = |node: usvg::roxmltree::Node| {
            let start = node.attribute("start").and_then(|start| start.parse().ok()).unwrap_or(f64::NAN);
            (start, node.text().unwrap_or_default().trim().into(), lines.at(node.range().start))
        };
        xml.descendants().filter(|node| node.has_tag_name("mouthCue")).map(cue).collect()
    } else if start.starts_with("lipsync version") {
        papagayo(path, start)?
    } else if start.starts_with("MohoSwitch") {
        two_columns(path, start, 1, |frame| (frame - 1.0).max(0.0) / fps)?
    } else {
        two_columns(path, text, 0, |seconds| seconds)?
    };
    if cues.is_empty() {
        return Err(Error::input(path, "it has no mouths, so it is not a lip-sync file from Rhubarb or Papagayo"));
    }
    cues.sort_by(|a, b| a.0.total_cmp(&b.0));
    let set = set_of(cues.iter().map(|cue| &*cue.1));
    let mouth = |(seconds, name, line): &WrittenCue| match MOUTHS
        .iter()
        .position(|names| names[set][0].eq_ignore_ascii_case(name))
    {
        _ if !(0.0..f64::from(limits::FRAMES) / fps).contains(seconds) => {
            Err(Error::input_at(path, *line, "this time is outside any film"))
        }
        Some(mouth) => Ok((*seconds, Mouth(mouth))),
        None => Err(Error::input_at(
            path,
            *line,
            format_args!("\"{name}\" is not one of Rhubarb's or Preston Blair's mouths"),
        )),
    };
    cues.iter().map(mouth).collect()
}

pub fn read(path: &Path, fps: f64) -> Result<Vec<(f64, Mouth)>> {
    parse(path, &text::decode(path, &file::read(path, limits::SCENE_BYTES)?, None)?, fps)
}
