//! What is traced but was never meant: dust, and the twigs and rungs of a line that was gone over.

use glam::Vec2;

use super::grid::pixels;
use super::line::length;
use super::mask::Mask;
use super::pen::PenLine;

/// A lone mark is a speck if it is shorter than this share of the longer side.
const SPECK: f32 = 0.006;
/// A twig is shorter than the first share of the longer side, and stays within the second of a longer line's ink.
const TWIG: [f32; 2] = [0.03, 0.003];

/// The lines that were meant, longest first.
pub fn without_scraps(mut lines: Vec<PenLine>, pen_radius: f32, blots: &Mask) -> Vec<PenLine> {
    let mut beside = blots.dilated(2);
    lines.retain(|line| !is_speck(line, pen_radius, &beside));
    lines.sort_by_cached_key(|line| std::cmp::Reverse(length(&line.points).to_bits()));
    let [short, near] = TWIG.map(|share| share * blots.size.max_element() as f32);
    lines.retain(|line| {
        let is_twig = length(&line.points) < short && line.points.iter().all(|&point| beside.under(point));
        if !is_twig {
            let reach = line.radius + near;
            line.points.iter().step_by((reach / 3.0) as usize + 1).for_each(|&point| stamp(&mut beside, point, reach));
        }
        !is_twig
    });
    lines
}

fn stamp(mask: &mut Mask, at: Vec2, radius: f32) {
    let (middle, reach) = (at.floor().as_ivec2(), radius as i32);
    let square = pixels(glam::IVec2::splat(2 * reach + 1)).map(|step| step - reach);
    square
        .filter(|step| step.length_squared() as f32 <= radius * radius)
        .for_each(|step| mask.set(middle + step, true));
}

fn is_speck(line: &PenLine, pen_radius: f32, near_blots: &Mask) -> bool {
    let (span, least) = (length(&line.points), SPECK * near_blots.size.max_element() as f32);
    let is_at_blot = line.points.iter().any(|&point| near_blots.under(point));
    match line.is_alone && !is_at_blot {
        // A touch of the pen is as wide as its line or is plain to see, and dust is neither.
        true if line.radius >= (0.8 * pen_radius).min(0.7 * least) => span + 2.0 * line.radius < least.max(6.0),
        true => span < 2.0 * least.max(pen_radius),
        // Colouring leaves whiskers on an outline.
        false if line.radius < 0.7 * pen_radius => span < 3.0 * least,
        false => span < line.radius.max(least),
    }
}
