//! Paints a beam's path as ink, for the colour look.

use std::collections::BTreeMap;

use glam::Vec2;

use crate::cel::drawing::{Cel, Mark, MarkRole, Paint, Pigment, VectorPaint};

/// The number of opacities to which the ink is quantised.
const LEVELS: f32 = 6.0;

/// The brightness such that the lines dimmer than it give a third of all the light.
fn usual_brightness(cel: &Cel) -> f32 {
    let light = |line| cel.points_of(line).windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f32>();
    let mut lines = Vec::from_iter(cel.lines.iter().map(|line| (line.pen.opacity, line.pen.opacity * light(line))));
    lines.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = lines.iter().map(|line| line.1).sum::<f32>() / 3.0;
    let usual = lines.iter().find(|line| {
        left -= line.1;
        left <= 0.0
    });
    usual.map_or(1.0, |line| line.0)
}

/// Paints ink `width` wide along a cel's lines. Ink does not add up as light does, so a shape is solid however often
/// the beam goes over it, and only the parts that are drawn faster than the rest are faint. A line whose brightness
/// reaches `solid` is always solid.
pub fn inked(cel: &Cel, width: f32, solid: f32) -> VectorPaint {
    let (usual, mut inks) = (usual_brightness(cel).min(solid), BTreeMap::<_, Vec<_>>::new());
    for line in &cel.lines {
        let level = ((line.pen.opacity / usual).min(1.0).sqrt() * LEVELS) as u8;
        let quad = |ends: &[Vec2]| {
            let along = (ends[1] - ends[0]).normalize_or(Vec2::X) * width / 2.0;
            let (from, to, across) = (ends[0] - along / 2.0, ends[1] + along / 2.0, along.perp());
            [from - across, to - across, to + across, from + across]
        };
        let srgb = (line.pen.srgb * 255.0).round().as_u8vec3().to_array();
        inks.entry((level, srgb)).or_default().extend(cel.points_of(line).windows(2).filter(|_| level > 0).map(quad));
    }
    let mut vector_paint = VectorPaint::default();
    for ((level, srgb), quads) in inks.into_iter().filter(|(_, quads)| !quads.is_empty()) {
        let (area, opacity) = (vector_paint.area(quads, false), (f32::from(level) / LEVELS).powi(3));
        let paint = Paint::flat(Pigment::Art(srgb));
        vector_paint.marks.push(Mark { area, role: MarkRole::Ink, paint, opacity, group: None, is_cropped: false });
    }
    vector_paint
}
