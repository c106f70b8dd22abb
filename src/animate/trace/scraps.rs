//! Removes traced lines that the artist never meant: dust, and the twigs (short offshoots) of a line that was gone
//! over.

use glam::Vec2;

use super::grid::pixels;
use super::line::length;
use super::mask::Mask;
use super::pen::PenLine;

/// A lone mark is a speck if it is shorter than this share of the longer side. A lower value keeps dust, and a higher
/// one removes dots such as eyes.
const SPECK: f32 = 0.006;
/// A twig is shorter than the first share of the longer side, and stays within the second of a longer line's ink. Lower
/// values leave a redrawn line hairy, and higher ones remove real strokes that run close beside another.
const TWIG: [f32; 2] = [0.03, 0.003];

/// The lines that were meant, longest first.
pub fn without_scraps(mut lines: Vec<PenLine>, pen_radius: f32, blots: &Mask) -> Vec<PenLine> {
    // Points within 2 pixels of a blot touch it. Less keeps scraps along its edge; more removes short lines near it.
    let mut beside = blots.dilated(2);
    lines.retain(|line| !is_speck(line, pen_radius, &beside));
    lines.sort_by_cached_key(|line| std::cmp::Reverse(length(&line.points).to_bits()));
    let [short, near] = TWIG.map(|share| share * blots.size.max_element() as f32);
    lines.retain(|line| {
        let is_twig = length(&line.points) < short && line.points.iter().all(|&point| beside.under(point));
        if !is_twig {
            let reach = line.radius + near;
            // Discs are stamped about a third of their radius apart. Closer costs time, and much further leaves gaps.
            line.points.iter().step_by((reach / 3.0) as usize + 1).for_each(|&point| stamp(&mut beside, point, reach));
        }
        !is_twig
    });
    lines
}

/// Sets the pixels of a disc.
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
        // A touch of the pen has 80% of the pen's radius or 70% of the speck length, and dust has neither. Lower shares
        // keep dust, and higher ones lose light dots. Even a touch must be 6 pixels long: less keeps noise in a small
        // image, and more loses its dots.
        true if line.radius >= (0.8 * pen_radius).min(0.7 * least) => span + 2.0 * line.radius < least.max(6.0),
        // A thinner lone mark must be twice the speck length or pen radius. Less keeps fibres; more loses fine dashes.
        true => span < 2.0 * least.max(pen_radius),
        // Colouring leaves whiskers on an outline: under 70% of the pen's radius and under 3 speck lengths long. Lower
        // limits keep the whiskers, and higher ones remove fine details such as eyelashes.
        false if line.radius < 0.7 * pen_radius => span < 3.0 * least,
        false => span < line.radius.max(least),
    }
}
