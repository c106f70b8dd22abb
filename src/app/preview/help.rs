//! The help card, which lists the keyboard and gamepad bindings.

use egui::{Color32, FontId, Painter, Rect, StrokeKind, vec2};

use super::overlay::{ACCENT, CARD_EDGE, DIM, TEXT};
use crate::app::controls::{ACTIONS, Chord, Config};

/// The card's two blocks of rows. Each row has a label and the names of its actions.
#[rustfmt::skip]
const BLOCKS: [&[(&str, &[&str])]; 2] = [
    &[
        ("move", &["forward", "left", "backward", "right"]),
        ("look", &["look_up", "look_left", "look_down", "look_right"]),
        ("sink, rise", &["sink", "rise"]),
        ("roll", &["roll_left", "roll_right"]),
        ("zoom or scale", &["zoom_in", "zoom_out"]),
        ("fly slower, faster", &["fly_slower", "fly_faster"]),
        ("hand back", &["hand_back"]),
        ("choose a plane", &["nearer_plane", "farther_plane"]),
        ("orbit it", &["orbit"]),
        ("move it", &["move_plane"]),
        ("see the stand", &["stand"]),
        ("record a take", &["record"]),
        ("keep, throw away", &["keep", "discard"]),
        ("steady takes", &["steady"]),
        ("arm a laser", &["arm"]),
    ],
    &[
        ("play or pause", &["play"]),
        ("step a frame", &["step_back", "step_on"]),
        ("first, last frame", &["first_frame", "last_frame"]),
        ("play slower, faster", &["slower", "faster"]),
        ("loop", &["loop"]),
        ("frame rate", &["rate"]),
        ("phosphor", &["phosphor"]),
        ("look", &["look"]),
        ("graticule, mirrors", &["graticule", "mirrors"]),
        ("device timeline", &["timeline"]),
        ("full screen", &["full_screen"]),
        ("this help", &["help"]),
        ("back, or quit", &["back"]),
    ],
];
const FOOTNOTE: &str =
    "Drag to look, right-drag to slide, scroll to move on. Drag the timeline to scrub. Drop files to play them.";
const ROW: f32 = 22.0;
const MARGIN: f32 = 16.0;
const GUTTER: f32 = 18.0;

/// Describes several chords briefly. The four directions of a stick become the stick's name, and a modifier or d-pad
/// prefix that they all share is written once.
fn together(chords: &[&Chord]) -> String {
    let stick = |chord: &Chord| Some(chord.name.rsplit_once('-')?.0.replace('-', " "));
    if chords.len() == 4 && stick(chords[0]).is_some() && chords.iter().all(|chord| stick(chord) == stick(chords[0])) {
        return stick(chords[0]).unwrap_or_default();
    }
    let is_dpad = chords.iter().all(|chord| chord.name.starts_with("dpad-"));
    let shared = chords
        .first()
        .and_then(|first| first.with.as_ref().filter(|_| chords.iter().all(|chord| chord.with == first.with)));
    let word = |chord: &&Chord| {
        let arrows = [("left", "←"), ("right", "→"), ("up", "↑"), ("down", "↓")];
        let name = chord.name.strip_prefix("dpad-").filter(|_| is_dpad).unwrap_or(&chord.name);
        let name = arrows.into_iter().find(|arrow| arrow.0 == name).map_or(name, |arrow| arrow.1);
        Chord { with: chord.with.clone().filter(|_| shared.is_none()), name: name.into() }.to_string()
    };
    let starts = shared
        .map(|with| format!("{with} +"))
        .into_iter()
        .chain((is_dpad && !chords.is_empty()).then(|| "dpad".into()));
    starts.chain(chords.iter().map(word)).collect::<Vec<_>>().join(" ")
}

/// Draws the card in the middle of `room`, shrunk if it would not fit.
pub fn help(painter: &Painter, room: Rect, config: &Config) {
    let write = |text: &str, is_chord: bool, colour: Color32, scale: f32| {
        let font = if is_chord { FontId::monospace(12.5 * scale) } else { FontId::proportional(14.0 * scale) };
        painter.layout_no_wrap(text.into(), font, colour)
    };
    let bound = |names: &[&str], device: usize| {
        let actions = names.iter().filter_map(|name| ACTIONS.iter().find(|known| known.0 == *name));
        together(&actions.filter_map(|known| config.chords(known.1)[device]).collect::<Vec<_>>())
    };
    let columns = BLOCKS.into_iter().flat_map(|rows| {
        let meanings = rows.iter().map(|row| row.0.to_owned()).collect::<Vec<_>>();
        let [keys, pad] = [0, 1].map(|device| rows.iter().map(|row| bound(row.1, device)).collect());
        [("", meanings), ("keys", keys), ("pad", pad)]
    });
    let (mut cells, mut x) = (Vec::new(), 0.0);
    for (heading, texts) in columns {
        let is_chord = !heading.is_empty();
        x += if is_chord || x == 0.0 { 0.0 } else { GUTTER };
        let width = texts.iter().map(|text| write(text, is_chord, TEXT, 1.0).size().x).fold(30.0, f32::max);
        cells.push((x, 0.0, heading.to_owned(), false, DIM));
        cells.extend(
            (1..).zip(texts).map(|(row, text)| (x, row as f32, text, is_chord, if is_chord { ACCENT } else { TEXT })),
        );
        x += width + GUTTER;
    }
    let rows = BLOCKS[0].len() as f32 + 1.3;
    cells.push((0.0, rows, FOOTNOTE.into(), false, DIM));
    let width = (x - GUTTER).max(write(FOOTNOTE, false, DIM, 1.0).size().x);
    let size = vec2(width, ROW * (rows + 0.8)) + vec2(2.0, 2.0) * MARGIN;
    let scale = (room.size() / size).min_elem().clamp(0.1, 1.0);

    let card = Rect::from_center_size(room.center(), size * scale);
    painter.rect(card, 8.0 * scale, Color32::from_black_alpha(245), (1.0, CARD_EDGE), StrokeKind::Inside);
    for (x, row, text, is_chord, colour) in cells {
        painter.galley(
            card.min + vec2(MARGIN + x, MARGIN + ROW * row) * scale,
            write(&text, is_chord, colour, scale),
            colour,
        );
    }
}
