//! Keeping what the window shows while its picture stands still, so that only what has changed over it is drawn again.
//!
//! While the pen is down, a frame differs from the last by a few pixels of wet ink. Drawing all the panels again for those
//! would take most of the frame's time on an adapter that is short of bandwidth.

use egui::Rect;
use egui::epaint::ClippedShape;
use wgpu::TextureUsages;

use crate::display::Gpu;

/// With more separate changes than this, the box round them all is drawn instead.
const MAX_BOXES: usize = 8;

/// Copies of the picture and of the whole window, and the shapes that were drawn over the picture.
#[derive(Default)]
pub struct KeptWindow {
    /// The picture alone, and the picture with the shapes.
    textures: Option<[wgpu::Texture; 2]>,
    state: KeptState,
}

#[derive(Default)]
enum KeptState {
    /// The picture has changed since the last frame. It probably will again, so nothing is kept.
    #[default]
    Changed,
    Still,
    /// The textures show these shapes, at this many pixels to a point.
    Kept(Vec<ClippedShape>, f32),
}

/// The shapes that are in one list and not the other. Shapes are taken to be added or removed in one place.
fn differences<'a>(old: &'a [ClippedShape], new: &'a [ClippedShape]) -> Vec<&'a ClippedShape> {
    let (fewer, more) = if old.len() < new.len() { (old, new) } else { (new, old) };
    let added = more.len() - fewer.len();
    // The place is the one before which most shapes keep their index, and after which most are shifted.
    let gains = (0..fewer.len()).filter(|_| added > 0).scan(0, |gain, index| {
        *gain += i32::from(fewer[index] == more[index]) - i32::from(fewer[index] == more[index + added]);
        Some((*gain, index + 1))
    });
    let (_, place) = gains.fold((0, 0), Ord::max);
    let pairs = fewer.iter().zip(more[..place].iter().chain(&more[place + added..]));
    pairs.filter(|(a, b)| a != b).flat_map(<[_; 2]>::from).chain(&more[place..place + added]).collect()
}

/// The box of whole pixels that a shape may touch, allowing for its soft edge.
fn reach(shape: &ClippedShape, pixels_per_point: f32) -> Rect {
    let points = shape.transform_after_tessellation * shape.shape.visual_bounding_rect();
    let pixels = (points.intersect(shape.clip_rect) * pixels_per_point).expand(2.0);
    Rect::from_min_max(pixels.min.floor(), pixels.max.ceil())
}

/// Merges boxes until none touches another.
fn merged(boxes: impl Iterator<Item = Rect>) -> Vec<Rect> {
    let mut apart: Vec<Rect> = Vec::new();
    for mut own in boxes.filter(Rect::is_positive) {
        while let Some(met) = apart.iter().position(|other| other.intersects(own) || apart.len() >= MAX_BOXES) {
            own = own.union(apart.swap_remove(met));
        }
        apart.push(own);
    }
    apart
}

impl KeptWindow {
    /// Notes that the picture, or a texture that shapes use, has changed.
    pub fn forget(&mut self) {
        self.state = KeptState::Changed;
    }

    /// Makes a texture ready to have `shapes` drawn on it, and returns it with those of them that must be drawn. The
    /// texture is either `target`, or one that must afterwards be copied to it.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        (shapes, pixels_per_point): (Vec<ClippedShape>, f32),
        mut draw_picture: impl FnMut(&mut wgpu::CommandEncoder, &wgpu::Texture),
    ) -> (wgpu::Texture, Vec<ClippedShape>) {
        let mut state = std::mem::replace(&mut self.state, KeptState::Still);
        if matches!(state, KeptState::Changed) || !target.usage().contains(TextureUsages::COPY_DST) {
            draw_picture(encoder, target);
            return (target.clone(), shapes);
        }
        let fitting = self.textures.take().filter(|[own, _]| own.size() == target.size());
        let [picture, window] = &*self.textures.insert(fitting.unwrap_or_else(|| {
            let usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT;
            state = KeptState::Still;
            ["kept picture", "kept window"]
                .map(|label| gpu.texture(label, [target.width(), target.height()], 1, target.format(), usage))
        }));
        let whole = Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(target.width() as f32, target.height() as f32));
        let changed = match &state {
            KeptState::Kept(old, scale) if *scale == pixels_per_point => merged(
                differences(old, &shapes).into_iter().map(|shape| reach(shape, pixels_per_point).intersect(whole)),
            ),
            _ => {
                draw_picture(encoder, picture);
                vec![whole]
            }
        };
        let mut due = Vec::new();
        for part in changed {
            let origin = wgpu::Origin3d { x: part.min.x as u32, y: part.min.y as u32, z: 0 };
            let [from, to] =
                [picture, window].map(|texture| wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() });
            let size =
                wgpu::Extent3d { width: part.width() as u32, height: part.height() as u32, depth_or_array_layers: 1 };
            encoder.copy_texture_to_texture(from, to, size);
            let clipped = |own: &ClippedShape| ClippedShape {
                clip_rect: own.clip_rect.intersect(part / pixels_per_point),
                ..own.clone()
            };
            due.extend(shapes.iter().filter(|shape| reach(shape, pixels_per_point).intersects(part)).map(clipped));
        }
        self.state = KeptState::Kept(shapes, pixels_per_point);
        (window.clone(), due)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_shapes_that_were_added_or_changed_differ() {
        let circle = |x: u8| egui::Shape::circle_filled(egui::pos2(x.into(), 0.0), 1.0, egui::Color32::RED);
        let dot = |x: u8| ClippedShape::new(Rect::EVERYTHING, circle(x));
        let (old, new) = ([1, 2, 3, 4, 5, 6].map(dot), [1, 20, 3, 30, 31, 4, 5, 60].map(dot));
        let expected = [2, 20, 6, 60, 30, 31].map(dot);
        assert_eq!(differences(&old, &new), Vec::from_iter(&expected));
        assert_eq!(differences(&new, &old), Vec::from_iter(&expected));
        assert!(differences(&old, &old).is_empty());
        assert_eq!(merged(expected.iter().map(|shape| reach(shape, 1.0))).len(), 4);
    }
}
