//! Draws a cel as a thumbnail, on the CPU.

use egui::{Color32, ColorImage};
use glam::{DVec2, Vec2, Vec4};
use kurbo::Rect;

use crate::cel::drawing::{Cel, PlacedImage};
use crate::cel::painting::{CURVE, Texels};

const INK: Color32 = Color32::from_rgb(38, 34, 44);

/// A painting's colour at a point, from the smallest mip level that has about a texel for each of `wide` pixels.
fn paint_at(PlacedImage { painting, page, .. }: &PlacedImage, at: DVec2, wide: usize) -> Option<Color32> {
    let ([low, high], on_page) =
        (painting.kept, (at - DVec2::new(page.x0, page.y0)) / DVec2::new(page.width(), page.height()));
    let share =
        Some((on_page - low) / (high - low)).filter(|share| share.min_element() >= 0.0 && share.max_element() < 1.0)?;
    let level = painting
        .levels
        .iter()
        .rfind(|level| f64::from(level.size[0]) >= wide as f64 * (high.x - low.x) * 0.7)
        .or(painting.levels.first())?;
    let [x, y] = [0, 1].map(|axis| (share[axis] * f64::from(level.size[axis])) as usize);
    let texel = level.bytes.chunks_exact(painting.texels.bytes_each()).nth(y * level.size[0] as usize + x)?;
    let straight = |light: Vec4| CURVE.codes((light / light.w.max(1e-4)).with_w(light.w));
    let [red, green, blue, alpha] = match &painting.texels {
        Texels::Srgb => straight(CURVE.light(texel.try_into().ok()?)),
        Texels::Half => {
            straight(bytemuck::try_pod_read_unaligned::<[half::f16; 4]>(texel).ok()?.map(half::f16::to_f32).into())
        }
        Texels::Paired { colours, .. } => {
            colours.get(usize::from(texel[0])).map(|&[red, green, blue]| [red, green, blue, texel[3]])?
        }
    };
    Some(Color32::from_rgba_unmultiplied(red, green, blue, alpha))
}

/// Draws a cel's first painting, or else its lines, on a transparent page whose longer side is `side` pixels.
pub fn thumbnail(cel: &Cel, page: Rect, side: usize) -> ColorImage {
    let (scale, corner) = (side as f64 / page.size().max_side(), DVec2::new(page.x0, page.y0));
    let [wide, tall] = [page.width(), page.height()].map(|length| ((length * scale).round() as usize).max(1));
    let mut cover = vec![0.0_f32; wide * tall];
    // A model's surface is drawn by the adapter, so its thumbnail shows its lines.
    let painting = cel.paintings.first().filter(|placed| placed.painting.model.is_none());
    for line in cel.lines.iter().filter(|_| painting.is_none()) {
        let points: Vec<_> =
            cel.points_of(line).iter().map(|at| ((at.as_dvec2() - corner) * scale).as_vec2() - 0.5).collect();
        for (from, to) in points.iter().zip(points.iter().skip(1).chain(points.last())) {
            let steps = (2.0 * from.distance(*to)).clamp(1.0, 4.0 * side as f32) as usize;
            for at in (0..steps).map(|step| from.lerp(*to, step as f32 / steps as f32)) {
                for pixel in
                    (0..9_u8).map(|near| at.round() + Vec2::new(f32::from(near % 3), f32::from(near / 3)) - 1.0)
                {
                    if pixel.min_element() >= 0.0 && pixel.x < wide as f32 && pixel.y < tall as f32 {
                        let own = &mut cover[pixel.y as usize * wide + pixel.x as usize];
                        *own = own.max((1.25 - pixel.distance(at)).min(1.0));
                    }
                }
            }
        }
    }
    let pixel = |(index, &cover): (usize, &f32)| {
        let at = corner + (DVec2::new((index % wide) as f64, (index / wide) as f64) + 0.5) / scale;
        painting.and_then(|placed_image| paint_at(placed_image, at, wide)).unwrap_or(INK.gamma_multiply(cover))
    };
    ColorImage::new([wide, tall], cover.iter().enumerate().map(pixel).collect())
}
