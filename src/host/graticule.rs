//! The graticule: the measuring grid on the scope's screen.

use std::sync::Arc;

use kurbo::{Point, Rect, Vec2};

use crate::cel::display_list::PlacedCel;
use crate::cel::drawing::{Drawing, Stroke};

/// The number of squares along the frame's shorter side, and of ticks in each square along the two axes.
const DIVISIONS: f64 = 8.0;
const TICKS: i32 = 5;
/// The graticule's brightness, as a share of that of a line in the picture.
const BRIGHTNESS: f64 = 0.035;

pub fn graticule([width, height]: [u32; 2], brightness: f64) -> PlacedCel {
    let page = Rect::new(0.0, 0.0, width.into(), height.into());
    let tick = page.size().min_side() / DIVISIONS / f64::from(TICKS);
    let mut strokes = Vec::new();
    for (along, across, reach) in [
        (Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0), page.width()),
        (Vec2::new(0.0, 1.0), Vec2::new(1.0, 0.0), page.height()),
    ] {
        let count = (reach / 2.0 / tick) as i32;
        for index in -count..=count {
            let middle = page.center() + along * tick * f64::from(index);
            let half = across * if index % TICKS == 0 { page.size().max_side() } else { tick / 4.0 };
            strokes.push(Stroke::through([middle - half, middle + half]));
        }
    }
    let mut cel = Drawing::new(page, strokes).cel(Point::ZERO, 1.0);
    cel.lines.iter_mut().for_each(|line| line.dwell = [0.0; 2]);
    PlacedCel { intensity: BRIGHTNESS * brightness, ..PlacedCel::flat(Arc::new(cel)) }
}
