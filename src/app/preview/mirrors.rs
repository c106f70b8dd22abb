//! Showing what a laser's mirrors would really draw, in place of the picture.

use glam::{UVec2, Vec2};

use crate::animate::signal::{Scanner, drawn_by_mirrors};
use crate::app::film::legs;
use crate::cel::display_list::PlacedCel;
use crate::cel::drawing::{Cel, Line, Pen};
use crate::cel::view::Viewport;
use crate::host::{Frame, Overrides};

/// The lines that the mirrors would draw for a frame that lasts for `seconds`.
pub fn view(
    scanner: &mut Scanner,
    frame: &Frame,
    overrides: &Overrides,
    viewport: &Viewport,
    seconds: f64,
) -> PlacedCel {
    scanner.fit(viewport.size);
    let scan = scanner.scan(&legs(frame, overrides, viewport), (scanner.pps * seconds) as usize);
    let (mut cel, half) = (Cel::default(), UVec2::from(viewport.size).as_vec2() / 2.0);
    let passes = scan.refresh_hz.map_or(1.0, |hz| (hz * scan.spots.len() as f64 / scanner.pps).round() as f32);
    for line in drawn_by_mirrors(&scan.spots) {
        let (start, brightness) = (cel.points.len() as u32, line.srgb.max_element());
        cel.points.extend(line.points.iter().map(|&at| half + at * Vec2::new(1.0, -1.0) * half.max_element()));
        let pen = Pen { srgb: line.srgb / brightness, opacity: brightness / passes, width: 1.0 };
        cel.lines.push(Line { start, end: cel.points.len() as u32, pen, dwell: [0.0; 2] });
    }
    PlacedCel::flat(cel.into())
}
