//! Finds which frames of a stopped sequence are still to be drawn.
//!
//! Each frame carries its own stamp, so there is no separate record for several machines to share, or to fall out of
//! step with the folder. The most recently written frame shows which film was being made. If that is this film, any
//! frames of another film are old ones that it was replacing, and they are drawn again.

use std::cmp::Reverse;
use std::fs::File;
use std::ops::RangeInclusive;

use super::output::{Format, OutputFiles};
use super::stamp::Stamp;
use crate::cel::error::{Error, Result};
use crate::formats::{exr, png};

/// How many frames either side of the job's range are searched for the latest file: an hour at 24 fps.
const NEIGHBOURS: u32 = 86_400;

type Runs = Vec<RangeInclusive<u32>>;

fn refuse(target: &OutputFiles, frame: u32, cause: &str) -> Error {
    Error::output(&target.path(frame), format!("cannot resume: {cause}; leave out --resume to start again"))
}

/// The runs of `frames` that are not done.
fn runs_left(frames: RangeInclusive<u32>, mut is_done: impl FnMut(u32) -> Result<bool>) -> Result<Runs> {
    let mut runs = Runs::new();
    for frame in frames {
        match runs.last_mut() {
            _ if is_done(frame)? => {}
            Some(run) if run.end() + 1 == frame => *run = *run.start()..=frame,
            _ => runs.push(frame..=frame),
        }
    }
    Ok(runs)
}

/// The runs of PNG or EXR frames still to draw, in a film of `length` frames. A truncated file counts as missing.
pub fn pictures_left(target: &OutputFiles, frames: RangeInclusive<u32>, length: u32, stamp: &Stamp) -> Result<Runs> {
    let mark = |frame| {
        let file = File::open(Some(target.path(frame)).filter(|path| path.is_file())?).ok()?;
        if target.format == Format::Exr { exr::stamp(file) } else { png::stamp(file) }
    };
    let near = frames.start().saturating_sub(NEIGHBOURS)..length.min(frames.end() + NEIGHBOURS);
    let written = |frame| Some((target.path(frame).metadata().ok()?.modified().ok()?, frame));
    let mut newest_first = Vec::from_iter(near.filter_map(written));
    newest_first.sort_by_key(|&(time, _)| Reverse(time));
    // A coarse clock gives many files the same time, and any of them may have been written last.
    for together in newest_first.chunk_by(|a, b| a.0 == b.0) {
        let judged = together.iter().filter_map(|&(_, frame)| Some((stamp.difference(&mark(frame)?), frame)));
        match judged.min() {
            Some((Some(cause), frame)) => return Err(refuse(target, frame, &cause)),
            Some((None, _)) => break,
            None => {}
        }
    }
    runs_left(frames, |frame| Ok(mark(frame).is_some_and(|mark| stamp.difference(&mark).is_none())))
}

/// The runs of SVG frames still to write. The fixed layout of these files has no room for a stamp, so each one that
/// exists is compared with the text from `draw`.
pub fn lines_left(
    target: &OutputFiles,
    frames: RangeInclusive<u32>,
    mut draw: impl FnMut(u32) -> Result<String>,
) -> Result<Runs> {
    runs_left(frames, |frame| {
        let text = Some(target.path(frame)).filter(|path| path.is_file()).map(std::fs::read_to_string);
        match text {
            Some(Ok(text)) if text.trim_end().ends_with("</svg>") => (text == draw(frame)?)
                .then_some(true)
                .ok_or_else(|| refuse(target, frame, "the scene, its art or the flags changed since it was made")),
            _ => Ok(false),
        }
    })
}
