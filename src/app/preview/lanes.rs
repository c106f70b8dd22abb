//! Figure 8 of the 1977 paper, live: what each device did in the last second, and what each frame cost.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke, StrokeKind, pos2, vec2};

use super::overlay::{ACCENT, CARD, CARD_EDGE, DIM, FAULT, TEXT, WARNING};
use crate::disk::{Device, WorkLog};

const SHOWN: Duration = Duration::from_secs(1);
const LANE: f32 = 20.0;
const GRAPH: f32 = 64.0;
const DISK: Color32 = Color32::from_rgb(154, 216, 106);

/// Draws the card at the top left of `room`. `costs_ms` holds the costs of the latest frames, oldest first.
pub fn lanes(painter: &Painter, room: Rect, log: &WorkLog, costs_ms: &VecDeque<f32>, rate: f64) {
    let card = Rect::from_min_size(room.min, vec2(room.width().min(620.0), 3.0 * LANE + GRAPH + 56.0));
    painter.rect(card, 8.0, CARD, (1.0, CARD_EDGE), StrokeKind::Inside);
    let (left, right, font) = (card.left() + 70.0, card.right() - 50.0, FontId::monospace(11.0));
    let write =
        |x: f32, y: f32, align, text: String, colour| painter.text(pos2(x, y), align, text, font.clone(), colour);

    let spans = log.spans();
    // The graph ends at the latest work, so that it still shows something when every device is idle.
    let end = spans.back().map_or_else(Instant::now, |span| span.end);
    let x_of = |at: Instant| right - (right - left) * ((end - at).as_secs_f32() / SHOWN.as_secs_f32()).min(1.0);
    for (lane, (device, colour)) in Device::ALL.into_iter().zip([DISK, WARNING, ACCENT]).enumerate() {
        let y = card.top() + 12.0 + LANE * (lane as f32 + 0.5);
        painter.hline(left..=right, y, Stroke::new(1.0, Color32::from_gray(45)));
        let own = spans.iter().filter(|span| span.device == device && end - span.end < SHOWN);
        let mut stretches: Vec<_> = own.map(|span| [x_of(span.start), x_of(span.end)]).collect();
        let busy = stretches.iter().map(|[from, to]| to - from).sum::<f32>() / (right - left);
        // Merge neighbouring spans, since the work for hundreds of planes can fall within one pixel.
        stretches.dedup_by(|next, before| (next[1] - before[0] < 1.5).then(|| before[1] = next[1]).is_some());
        for [from, to] in stretches {
            painter.rect_filled(
                Rect::from_x_y_ranges(from..=(to - 0.5).max(from + 1.0), y - 6.0..=y + 6.0),
                0.0,
                colour,
            );
        }
        write(card.left() + 12.0, y, Align2::LEFT_CENTER, device.name().into(), TEXT);
        write(card.right() - 10.0, y, Align2::RIGHT_CENTER, format!("{:.0}%", 100.0 * busy.abs().min(1.0)), DIM);
    }
    let top = card.top() + 12.0 + 3.0 * LANE;
    write(left, top, Align2::LEFT_TOP, "1 s ago".into(), DIM);
    write(right, top, Align2::RIGHT_TOP, "now".into(), DIM);

    let (deadline_ms, floor) = (1e3 / rate as f32, card.bottom() - 12.0);
    let y_of = |ms: f32| floor - GRAPH * (ms / (1.5 * deadline_ms)).min(1.0);
    for (x, &ms) in (1..).map(|age| right - 3.0 * age as f32).take_while(|&x| x >= left).zip(costs_ms.iter().rev()) {
        painter.rect_filled(
            Rect::from_x_y_ranges(x..=x + 2.0, y_of(ms)..=floor),
            0.0,
            if ms > deadline_ms { FAULT } else { ACCENT },
        );
    }
    painter.hline(left..=right, y_of(deadline_ms), Stroke::new(1.0, WARNING));
    write(card.right() - 10.0, y_of(deadline_ms), Align2::RIGHT_CENTER, format!("{deadline_ms:.0} ms"), WARNING);
    let last = costs_ms.back().map_or(String::new(), |ms| format!("\n{ms:.1} ms"));
    write(card.left() + 12.0, floor, Align2::LEFT_BOTTOM, format!("frame{last}"), TEXT);
}
