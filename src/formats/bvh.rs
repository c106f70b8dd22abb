//! Reading Biovision's BVH motion capture files, which hold a skeleton and then a row of numbers for each frame.
//!
//! A joint's rotations multiply in the order of its channels, so the last is the first to act. Its
//! position channels take the place of its offset.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::model::values::{number, quoted, within};
use crate::animate::solid::{
    AnimationChannel, Hierarchy, Interpolation, Model, ModelClip, Node, Property, mannequin, upright,
};
use crate::cel::error::{Error, Result};
use crate::cel::limits::{BVH_JOINTS, MODEL_NUMBERS};

/// What one column of the motion data controls.
#[derive(Clone, Copy)]
struct Column {
    joint: usize,
    property: Property,
    axis: usize,
}

/// A tokeniser that reads the file a word at a time.
#[derive(Clone)]
struct Words<'a> {
    path: &'a Path,
    rest: &'a str,
    /// The line number of the last word taken.
    line: usize,
}

pub fn read(path: &Path, text: &str) -> Result<Model> {
    let text = &without_comments(text);
    read_bare(path, text).map_err(|fault| match fault {
        Error::Input(mut report)
            if report.line.and_then(|line| text.lines().nth(line - 1)).is_some_and(has_decimal_comma) =>
        {
            report.cause = "a number must have a point, as in 0.5, and not a comma".into();
            Error::Input(report)
        }
        other => other,
    })
}

fn has_decimal_comma(line: &str) -> bool {
    let words = line.split_whitespace();
    words.clone().count() > 1
        && words.filter_map(|word| word.split_once(',')).any(|(_, after)| after.parse::<u64>().is_ok())
}

/// Removes comments, which the format lacks but people still write. A `#` within a joint's name is kept.
fn without_comments(text: &str) -> Cow<'_, str> {
    fn bare(line: &str) -> &str {
        let line = line.split("//").next().unwrap_or(line);
        if line.trim_start().starts_with('#') { "" } else { line.split(" # ").next().unwrap_or(line) }
    }
    if text.contains('#') || text.contains('/') {
        Vec::from_iter(text.lines().map(bare)).join("\n").into()
    } else {
        text.into()
    }
}

fn read_bare(path: &Path, text: &str) -> Result<Model> {
    // DOS ends a file with control-Z.
    let mut words = Words { path, rest: text.trim_end_matches(['\0', '\x1a']), line: 1 };
    let (mut hierarchy, columns) = skeleton(&mut words)?;
    let mut channels = Vec::new();
    if words.peek().is_some() {
        let (times, rows) = motion(&mut words, columns.len())?;
        channels = key(&mut hierarchy, &columns, &times, &rows);
    }
    let clip = ModelClip::new(path.file_stem().unwrap_or_default().to_string_lossy().into(), channels);
    hierarchy.nodes[0].parent_from_mount = upright(&hierarchy, &clip);
    Ok(mannequin(hierarchy, clip))
}

fn skeleton(words: &mut Words) -> Result<(Hierarchy, Vec<Column>)> {
    words.expect("HIERARCHY")?;
    let (mut nodes, mut columns, mut open) = (Vec::<Node>::new(), Vec::new(), Vec::new());
    while !open.is_empty() || words.peek().is_some_and(|word| !word.eq_ignore_ascii_case("MOTION")) {
        let word = words.take("a closing brace")?;
        match (word.to_ascii_uppercase().as_str(), open.last().copied()) {
            ("ROOT" | "JOINT", parent) | ("END" | "ENDSITE", parent @ Some(_)) => {
                let name = words.name();
                let is_end = word.starts_with(['E', 'e']);
                words.expect("{")?;
                open.push(nodes.len());
                nodes.push(Node { name: if is_end { "" } else { name }.into(), parent, ..Node::default() });
                within(nodes.len(), BVH_JOINTS, "joints").map_err(|cause| words.error(cause))?;
            }
            ("OFFSET", Some(joint)) => {
                nodes[joint].rest.translation = Vec3::new(words.number()?, words.number()?, words.number()?);
            }
            ("CHANNELS", Some(joint)) => {
                for _ in 0..words.count("channels")? {
                    columns.push(column(words, joint)?);
                }
            }
            ("}", Some(_)) => drop(open.pop()),
            (_, Some(_)) => return Err(words.unexpected("OFFSET, CHANNELS, JOINT, End Site or a closing brace", word)),
            (_, None) => return Err(words.unexpected("ROOT or MOTION", word)),
        }
    }
    if nodes.is_empty() {
        return Err(words.error("the hierarchy has no ROOT"));
    }
    Ok((Hierarchy { nodes }, columns))
}

fn column(words: &mut Words, joint: usize) -> Result<Column> {
    const WANTED: &str = "a channel such as Xposition or Zrotation";
    let word = words.take(WANTED)?;
    let (axis, property) = match word.to_ascii_lowercase().as_bytes() {
        [axis @ b'x'..=b'z', kind @ ..] if kind == b"position" => (*axis, Property::Translation),
        [axis @ b'x'..=b'z', kind @ ..] if kind == b"rotation" => (*axis, Property::Rotation),
        [axis @ b'x'..=b'z', kind @ ..] if kind == b"scale" => (*axis, Property::Scale),
        _ => return Err(words.unexpected(WANTED, word)),
    };
    Ok(Column { joint, property, axis: usize::from(axis - b'x') })
}

/// Reads the motion block, and returns each frame's time and all the rows of numbers. A row may span several lines.
fn motion(words: &mut Words, width: usize) -> Result<(Arc<[f32]>, Vec<f32>)> {
    words.expect("MOTION")?;
    words.expect("Frames")?;
    let frames = words.count("frames")?;
    words.expect("Frame")?;
    words.expect("Time")?;
    let frame_seconds = words.number()?;
    if frame_seconds <= 0.0 && frames > 1 {
        return Err(words.error("the frame time must be above zero"));
    }
    let wanted = frames.saturating_mul(width);
    // If the file has no room for that many numbers, the check for a short file below gives a better message.
    within(wanted.min(words.rest.len() / 2 + 1), MODEL_NUMBERS, "numbers").map_err(|cause| words.error(cause))?;
    let mut rows = Vec::new();
    // The first line that does not hold exactly one frame, and how many numbers it has.
    let mut odd = None;
    let (mut last_line, mut is_wrapped) = (words.line, true);
    for (line, line_number) in words.rest.lines().zip(words.line..) {
        let before = rows.len();
        for word in line.split(is_gap).filter(|word| !word.is_empty()) {
            let at_line = |cause| Error::input_at(words.path, line_number, cause);
            rows.push(number(word).map_err(at_line)?);
            within(rows.len(), MODEL_NUMBERS, "numbers").map_err(at_line)?;
        }
        let count = rows.len() - before;
        if count > 0 {
            last_line = line_number;
            is_wrapped &= width > 0 && before % width + count <= width;
            odd = odd.or((count != width).then_some((line_number, count)));
        }
    }
    if let Some((line, count)) = odd.filter(|_| rows.len() != wanted && !(is_wrapped && rows.len() % width == 0)) {
        let short = if rows.len() < wanted { "the motion block is short: " } else { "" };
        let cause = format!("{short}this frame has {count} values, but the hierarchy has {width} channels");
        return Err(Error::input_at(words.path, line, cause));
    }
    if rows.len() < wanted {
        let cause = format!("the motion block is short: it has {} of its {frames} frames", rows.len() / width);
        return Err(Error::input_at(words.path, last_line, cause));
    }
    let time = |frame| (frame as f64 * f64::from(frame_seconds)) as f32;
    Ok(((0..rows.len() / width.max(1)).map(time).collect(), rows))
}

/// Gathers each joint's columns into animation channels. A bone with position channels rests as in the first frame.
fn key(hierarchy: &mut Hierarchy, columns: &[Column], times: &Arc<[f32]>, rows: &[f32]) -> Vec<AnimationChannel> {
    let mut channels = Vec::new();
    let mut numbered: Vec<_> = columns.iter().copied().enumerate().collect();
    numbered.sort_by_key(|(_, column)| (column.joint, column.property as u8));
    for own in numbered.chunk_by(|(_, a), (_, b)| (a.joint, a.property) == (b.joint, b.property)) {
        let Column { joint, property, .. } = own[0].1;
        let Node { rest, parent, .. } = &mut hierarchy.nodes[joint];
        let rows = rows.chunks_exact(columns.len());
        let is_idle = rows.clone().all(|row| own.iter().all(|(index, _)| row[*index] == 0.0));
        // Some exporters give every joint position channels, and fill them with zeros.
        if times.is_empty() || is_idle && parent.is_some() && property != Property::Rotation {
            continue;
        }
        let mut values = Vec::new();
        for row in rows {
            if property == Property::Rotation {
                let turn = |&(index, column): &(usize, Column)| {
                    Quat::from_axis_angle(Vec3::AXES[column.axis], row[index].to_radians())
                };
                values.extend(own.iter().map(turn).product::<Quat>().to_array());
            } else {
                let mut vector = if property == Property::Scale { rest.scale } else { rest.translation };
                own.iter().for_each(|&(index, column)| vector[column.axis] = row[index]);
                values.extend(vector.to_array());
            }
        }
        if property == Property::Translation && parent.is_some() {
            rest.translation = Vec3::from_slice(&values);
        }
        channels.push(AnimationChannel {
            node: joint,
            property,
            interpolation: Interpolation::Linear,
            times: times.clone(),
            values,
        });
    }
    channels
}

fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || letter == ':' || letter == ','
}

impl<'a> Words<'a> {
    /// Takes the next word. A brace is a word of its own, with or without space round it.
    fn next(&mut self) -> Option<&'a str> {
        let (gap, rest) = self.rest.split_at(self.rest.find(|letter| !is_gap(letter))?);
        self.line += gap.matches('\n').count();
        let end = rest.find(|letter| is_gap(letter) || letter == '{' || letter == '}').unwrap_or(rest.len());
        let word;
        (word, self.rest) = rest.split_at(end.max(1));
        Some(word)
    }

    fn peek(&self) -> Option<&'a str> {
        self.clone().next()
    }

    /// Takes the rest of the line, up to any opening brace, as a name. A name may contain spaces and colons.
    fn name(&mut self) -> &'a str {
        let name;
        (name, self.rest) = self.rest.split_at(self.rest.find(['\n', '{']).unwrap_or(self.rest.len()));
        name.trim()
    }

    fn take(&mut self, wanted: &str) -> Result<&'a str> {
        self.next().ok_or_else(|| self.error(format!("expected {wanted}, but the file ends")))
    }

    fn expect(&mut self, keyword: &str) -> Result<()> {
        let wanted = quoted(keyword);
        let word = self.take(&wanted)?;
        if word.eq_ignore_ascii_case(keyword) { Ok(()) } else { Err(self.unexpected(&wanted, word)) }
    }

    fn number(&mut self) -> Result<f32> {
        number(self.take("a number")?).map_err(|cause| self.error(cause))
    }

    fn count(&mut self, things: &str) -> Result<usize> {
        let wanted = format!("the number of {things}");
        let word = self.take(&wanted)?;
        word.trim_end_matches(".0").parse().map_err(|_| self.unexpected(&wanted, word))
    }

    fn unexpected(&self, wanted: &str, word: &str) -> Error {
        self.error(format!("expected {wanted}, not {}", quoted(word)))
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::input_at(self.path, self.line, cause)
    }
}
