//! A fountain's drops, each drawn as the streak that it leaves on the eye.

use super::{ModelCamera, end_line, ink};
use crate::animate::solid::Droplet;
use crate::cel::drawing::{Cel, Nib, PaintExtent, VectorPaint};

/// A streak's length is the distance that its drop travels in this time.
const STREAK_SECONDS: f32 = 0.03;
const WATER: [u8; 3] = [150, 200, 240];
/// The width of a streak in colour, as a share of the page's height.
const DROP_WIDTH: f64 = 0.0034;
/// So many drops crowd together that each must be faint.
const OPACITY: f32 = 0.6;
/// A drop fades over this last share of its life. In colour it does so in a few steps.
const FADING: f32 = 0.25;
const FADES: u8 = 6;

/// Draws drops as a cel. Each streak runs from where its drop is to where the drop has just been.
pub fn spray(drops: &[Droplet], camera: &ModelCamera) -> Cel {
    let (lens, mut cel) = (camera.lens(), Cel::default());
    for drop in drops {
        let ends = [drop.position, drop.position - drop.velocity * STREAK_SECONDS];
        if let Some(ends) = lens.clip(ends.map(|end| camera.view_from_world.transform_point3(end))) {
            cel.points.extend(ends.map(|end| lens.on_page(end.truncate())));
            end_line(&mut cel, 2, WATER, OPACITY * ((1.0 - drop.age) / FADING).min(1.0));
        }
    }
    if camera.extent == Some(PaintExtent::Whole) {
        let (mut vector_paint, nib) = (VectorPaint::default(), Nib::round((DROP_WIDTH * camera.page.height()) as f32));
        for fade in (1..=FADES).map(f32::from) {
            let lines = cel.lines.iter().filter(|line| (line.pen.opacity / OPACITY * f32::from(FADES)).round() == fade);
            ink(&mut vector_paint, &cel, lines, nib, (WATER, 0.85 * fade / f32::from(FADES)), camera);
        }
        cel.vector_paint = Some(vector_paint.into());
    }
    cel
}
