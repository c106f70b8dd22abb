//! Planes that are drawn by themselves first, and then put on the screen.

use glam::{DVec2, UVec2};
use kurbo::Rect;

use super::content::{DrawPart, PlaneContent};
use crate::cel::display_list::{DisplayList, Lens};
use crate::cel::painting::Cover;
use crate::cel::screen::{Blocks, Canvas, PlanePiece, ScreenMapping};
use crate::display::Gpu;
use crate::display::colour::pipelines::{Blend, ColourSource, PipelineVariant};
use crate::display::colour::pool::ResourcePool;
use crate::display::colour::recording::{Draw, DrawRecorder};

/// A blurred plane's layer is made so small that its least σ is this many of the layer's pixels.
const LAYER_SIGMA_PX: f64 = 1.1;

/// A plane that is drawn by itself first, to blur it or to mix two paintings.
pub struct OffscreenLayer {
    pub frame: Canvas,
    /// The layer's size as a share of the screen's.
    pub scale: DVec2,
    /// `Draw::blur`, and how far that reaches in the layer's pixels.
    blur: Option<([f32; 4], f64)>,
}

fn scaled(rect: Rect, scale: DVec2) -> Rect {
    Rect::new(rect.x0 * scale.x, rect.y0 * scale.y, rect.x1 * scale.x, rect.y1 * scale.y)
}

impl OffscreenLayer {
    /// A layer that is the size of the screen, and is not blurred.
    pub fn sharp(frame: Canvas) -> Self {
        Self { frame, scale: DVec2::ONE, blur: None }
    }

    /// The layer for a blurred plane, or `None` if the plane is sharp. `polygon` is where the plane is, in a frame that
    /// is `scale` times its full size.
    pub fn blurred(
        display_list: &DisplayList,
        mapping: &ScreenMapping,
        polygon: &[DVec2],
        frame: Canvas,
        scale: DVec2,
    ) -> Option<Self> {
        let lens = display_list.lens?;
        let (each, most) = (lens.sigma_px_each() * scale.y, Lens::MAX_SIGMA * f64::from(frame.size.y));
        let offs =
            polygon.iter().map(|&pixel| ((mapping.nearness(pixel) - lens.focus_nearness) * each).clamp(-most, most));
        let (low, high) = (offs.clone().reduce(f64::min)?, offs.reduce(f64::max)?);
        let (least, widest) = (low.max(-high).max(0.0), high.max(-low));
        let share = (LAYER_SIGMA_PX / least).min(1.0);
        let size = (frame.size.as_dvec2() * share).ceil().as_uvec2().max(UVec2::ONE);
        let scale = size.as_dvec2() / frame.size.as_dvec2();
        // Drawing small and enlarging adds this variance, in the layer's pixels.
        let resampling = (1.0 - share * share) / 4.0;
        let blur = [lens.focus_nearness, each * scale.y, most * scale.y, resampling].map(|number| number as f32);
        (widest > Lens::MIN_SIGMA_PX).then(|| Self {
            frame: Canvas::whole(size.into()),
            scale,
            blur: Some((blur, 3.0 * widest * scale.y + 2.0)),
        })
    }

    pub fn reach_px(&self) -> f64 {
        self.blur.map_or(0.0, |(_, reach)| reach)
    }

    /// The part of the layer on which `part` of the screen depends.
    pub fn behind(&self, part: Rect) -> Rect {
        scaled(part, self.scale).inflate(self.reach_px(), self.reach_px())
    }

    /// Draws as much of the layer as `piece` needs, and returns the draw that puts the layer on the screen.
    pub fn draw(
        &self,
        (content, block_px): (&PlaneContent, u32),
        piece: &PlanePiece,
        parts: Vec<DrawPart>,
        gpu: &Gpu,
        pool: &mut ResourcePool,
        recording: &mut DrawRecorder,
    ) -> DrawPart {
        let canvas = content.canvas;
        let [first, second] = ["layer", "blurred"].map(|job| pool.layer(gpu, job, canvas));
        let painted = |reach_px: f64| {
            let blocks = Blocks::new(canvas.part(self.behind(piece.rect())), block_px, |block| {
                content.cover(block.rect().inflate(reach_px, reach_px))
            });
            blocks
                .boxes(canvas.rect(), |_, cover| (cover != Cover::Clear).then_some(()))
                .into_iter()
                .map(|(_, part)| part)
        };
        recording.begin(&first, Some(wgpu::Color::TRANSPARENT));
        for DrawPart { variant, draw, bindings } in parts {
            let blend = if matches!(variant.source, ColourSource::Cells | ColourSource::Tree) {
                Blend::Over
            } else {
                Blend::Add
            };
            recording.draw(PipelineVariant { blend, ..variant }, draw, bindings, painted(0.0));
        }
        if let Some((blur, reach_px)) = self.blur {
            let boxes: Vec<_> = painted(reach_px).collect();
            for (heading, from, to) in [([1.0, 0.0], &first, &second), ([0.0, 1.0], &second, &first)] {
                let draw = Draw { blur, heading, nearness: content.nearness(), ..Draw::of_layer(canvas, DVec2::ONE) };
                recording.begin(to, Some(wgpu::Color::TRANSPARENT));
                recording.draw(
                    PipelineVariant::new(ColourSource::Blur, Blend::Replace),
                    draw,
                    from.bindings(),
                    boxes.iter().copied(),
                );
            }
        }
        let filter = (self.scale != DVec2::ONE).into();
        let variant = PipelineVariant {
            filter,
            is_graded: true,
            is_tilted: content.is_tilted(),
            ..PipelineVariant::new(ColourSource::Copy, Blend::Over)
        };
        DrawPart { variant, draw: Draw::of_layer(canvas, self.scale), bindings: first.bindings() }
    }
}
