//! The lines of a frame as the observer sees them, worked out without the adapter.

use glam::DVec2;

use crate::cel::display_list::PlacedCel;
use crate::cel::screen::Canvas;
use crate::cel::view::Viewport;
use crate::formats::polylines::OutputLine;
use crate::host::HiddenLineRemover;

/// Each stretch of a line that is in view and not hidden, in the output's pixels.
pub fn visible_pieces(planes: &[PlacedCel], viewport: &Viewport) -> Vec<OutputLine> {
    let origin = DVec2::from(viewport.origin.map(f64::from));
    let mut pieces: Vec<OutputLine> = Vec::new();
    for placed in HiddenLineRemover::default().hide(planes, viewport.size, Canvas::whole(viewport.size)) {
        for line in &placed.cel.lines {
            let (points, opacity) = (placed.cel.points_of(line), line.pen.opacity * placed.intensity.min(1.0) as f32);
            if opacity < 1e-3 || points.is_empty() {
                continue;
            }
            let first_piece = pieces.len();
            let mut is_joined = false;
            // A dot is one segment of no length.
            for index in 1..points.len().max(2) {
                let clipped =
                    placed.projection.clip([points[index - 1], points[index.min(points.len() - 1)]], viewport.size);
                if let Some(([from, to], [cut_start, _])) = clipped {
                    match pieces.last_mut() {
                        Some(piece) if is_joined && !cut_start => piece.points.push(to + origin),
                        _ => pieces.push(OutputLine {
                            points: vec![from + origin, to + origin],
                            opacity,
                            srgb: line.pen.srgb,
                        }),
                    }
                }
                is_joined = clipped.is_some_and(|(_, [_, cut_end])| !cut_end);
            }
            // A closed line is not broken where it starts, so its first piece is joined on to its last.
            if is_joined && pieces.len() > first_piece + 1 && points.first() == points.last() {
                let start = pieces.remove(first_piece);
                pieces.last_mut().into_iter().for_each(|end| end.points.extend(&start.points[1..]));
            }
        }
    }
    pieces
}
