//! The card that lists the keys.

use egui::{Color32, FontId, Painter, Rect, StrokeKind, vec2};

use super::commands::HELP;
use super::overlay::{ACCENT, CARD, CARD_EDGE, DIM, TEXT};

const FOOTNOTE: &str = "Drag the timeline to scrub. Drop files to play them.";
const ROW: f32 = 23.0;
const MARGIN: f32 = 14.0;
const GUTTER: f32 = 24.0;

/// Draws the card in the middle of `room`, shrunk if it would not fit.
pub fn help(painter: &Painter, room: Rect) {
    let write = |text: &str, font: FontId, colour: Color32| painter.layout_no_wrap(text.into(), font, colour);
    let keys = |text, scale: f32| write(text, FontId::monospace(13.0 * scale), ACCENT);
    let words = |text, scale: f32, colour| write(text, FontId::proportional(14.0 * scale), colour);
    let column = GUTTER + HELP.iter().map(|row| keys(row.0, 1.0).size().x).fold(0.0, f32::max);
    let width = column + HELP.iter().map(|row| words(row.1, 1.0, TEXT).size().x).fold(0.0, f32::max);
    let size = vec2(width, ROW * (HELP.len() + 1) as f32) + vec2(2.0, 2.0) * MARGIN;
    let scale = (room.size() / size).min_elem().clamp(0.1, 1.0);

    let card = Rect::from_center_size(room.center(), size * scale);
    painter.rect(card, 8.0 * scale, CARD, (1.0, CARD_EDGE), StrokeKind::Inside);
    let at = |x: f32, row: f32| card.min + vec2(MARGIN + x, MARGIN + ROW * row) * scale;
    for (row, (names, meaning)) in HELP.into_iter().enumerate() {
        painter.galley(at(0.0, row as f32), keys(names, scale), ACCENT);
        painter.galley(at(column, row as f32), words(meaning, scale, TEXT), TEXT);
    }
    painter.galley(at(0.0, HELP.len() as f32 + 0.3), words(FOOTNOTE, scale, DIM), DIM);
}
