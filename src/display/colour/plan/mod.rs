//! Planning one instant: which blocks of which planes are drawn, and in what order. `content.rs` says how.

mod content;

use std::sync::LazyLock;

use glam::{DVec2, UVec2};
use kurbo::Rect;

use super::pipelines::{Blend, ColourSource, PipelineVariant};
use super::pool::ResourcePool;
use super::recording::{Draw, DrawRecorder, MAX_CUTS, RenderTarget};
use crate::cel::colour::encode;
use crate::cel::display_list::{DisplayList, PlacedCel};
use crate::cel::error::Result;
use crate::cel::painting::Cover;
use crate::cel::screen::{
    Blocks, Canvas, CoverageCache, OcclusionGrid, PlanePiece, ScreenMapping, around, back_to_front, corners,
};
use crate::cel::style::PlaneStyle;
use crate::display::Gpu;
use content::{DrawPart, PlaneContent};

/// A blur with a smaller σ, in pixels, changes no 8-bit code.
const MIN_SIGMA_PX: f64 = 0.28;
/// A blurred plane's layer is made so small that its least σ is this many of the layer's pixels.
const LAYER_SIGMA_PX: f64 = 1.1;
/// The largest σ of a blur, in frame heights.
const MAX_SIGMA: f64 = 0.02;

/// A plane that is drawn by itself first, to blur it or to mix two paintings.
struct OffscreenLayer {
    frame: Canvas,
    /// The layer's size as a share of the screen's.
    scale: DVec2,
    /// `Draw::blur`, and how far that reaches in the layer's pixels.
    blur: Option<([f32; 4], f64)>,
}

/// A plane that may be seen.
struct PlannedPlane<'a> {
    placed: &'a PlacedCel,
    mapping: ScreenMapping,
    /// The polygon of the whole frame within which the plane may show.
    polygon: Vec<DVec2>,
    layer: Option<OffscreenLayer>,
    content: PlaneContent<'a>,
    /// The blocks of the plane that show.
    blocks: Blocks,
}

/// The planes of one instant, nearest first, each with the blocks of it that show.
pub struct DrawPlan<'a> {
    display_list: &'a DisplayList,
    has_alpha: bool,
    planes: Vec<PlannedPlane<'a>>,
}

fn scaled(rect: Rect, scale: DVec2) -> Rect {
    Rect::new(rect.x0 * scale.x, rect.y0 * scale.y, rect.x1 * scale.x, rect.y1 * scale.y)
}

impl OffscreenLayer {
    /// The layer for a blurred plane, or `None` if the plane is sharp. `polygon` is where the plane is, in a frame that
    /// is `scale` times its full size.
    fn blurred(
        display_list: &DisplayList,
        mapping: &ScreenMapping,
        polygon: &[DVec2],
        frame: Canvas,
        scale: DVec2,
    ) -> Option<Self> {
        let lens = display_list.lens?;
        // A disc has the variance of a Gaussian whose σ is a quarter of its width.
        let (each, most) = (lens.blur_px * scale.y / 4.0, MAX_SIGMA * f64::from(frame.size.y));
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
        (widest > MIN_SIGMA_PX).then(|| Self {
            frame: Canvas::whole(size.into()),
            scale,
            blur: Some((blur, 3.0 * widest * scale.y + 2.0)),
        })
    }

    fn reach_px(&self) -> f64 {
        self.blur.map_or(0.0, |(_, reach)| reach)
    }

    /// The part of the layer on which `part` of the screen depends.
    fn behind(&self, part: Rect) -> Rect {
        scaled(part, self.scale).inflate(self.reach_px(), self.reach_px())
    }
}

impl<'a> PlannedPlane<'a> {
    fn new(
        display_list: &DisplayList,
        index: usize,
        placed: &'a PlacedCel,
        [frame, canvas]: [Canvas; 2],
        scale: DVec2,
    ) -> Option<Self> {
        static PLAIN: LazyLock<PlaneStyle> = LazyLock::new(PlaneStyle::default);
        let (style, mapping) = (placed.style.as_deref().unwrap_or(&PLAIN), ScreenMapping::new(placed, index, scale)?);
        let bounds = PlaneContent::bounds(placed, style).filter(|_| placed.opacity > 0.0)?;
        let widest_px = if display_list.lens.is_some() { 4.0 * MAX_SIGMA * f64::from(frame.size.y) } else { 0.0 };
        let mixed = (placed.cel.paintings.len() > 1).then_some(OffscreenLayer { frame, scale: DVec2::ONE, blur: None });
        let layer = OffscreenLayer::blurred(
            display_list,
            &mapping,
            &mapping.polygon(bounds, frame.rect().inflate(widest_px, widest_px), 0.0),
            frame,
            scale,
        )
        .or(mixed);
        let reach_px = layer.as_ref().map_or(0.0, |layer| layer.reach_px() / layer.scale.min_element());
        let polygon =
            Some(mapping.polygon(bounds, frame.rect(), reach_px + 1.0)).filter(|polygon| polygon.len() > 2)?;
        let content = match &layer {
            Some(layer) => {
                let own = ScreenMapping::new(placed, index, scale * layer.scale)?;
                PlaneContent::new(placed, style, own, layer.frame, layer.frame.part(layer.behind(canvas.rect())))
            }
            None => PlaneContent::new(placed, style, mapping, frame, canvas),
        };
        Some(Self { placed, mapping, polygon, layer, content, blocks: Blocks::default() })
    }

    fn cover(&self, block: Canvas) -> Cover {
        self.content.cover(self.layer.as_ref().map_or(block.rect(), |layer| layer.behind(block.rect())))
    }

    /// Draws as much of the plane's layer as `piece` needs, and returns the draw that puts the layer on the screen.
    fn draw_layer(
        &self,
        layer: &OffscreenLayer,
        piece: &PlanePiece,
        parts: Vec<DrawPart>,
        gpu: &Gpu,
        pool: &mut ResourcePool,
        recording: &mut DrawRecorder,
    ) -> DrawPart {
        let (canvas, content) = (self.content.canvas, &self.content);
        let [first, second] = ["layer", "blurred"].map(|job| pool.layer(gpu, job, canvas));
        let painted = |reach_px: f64| {
            let blocks = Blocks::new(canvas.part(layer.behind(piece.rect())), |block| {
                content.cover(block.rect().inflate(reach_px, reach_px))
            });
            blocks
                .boxes(canvas.rect(), |_, cover| (cover != Cover::Clear).then_some(()))
                .into_iter()
                .map(|(_, part)| part)
        };
        recording.begin(&first, Some(wgpu::Color::TRANSPARENT));
        for DrawPart { variant, draw, bindings } in parts {
            let blend = if variant.source == ColourSource::VectorPaint { Blend::Over } else { Blend::Add };
            recording.draw(PipelineVariant { blend, ..variant }, draw, bindings, painted(0.0));
        }
        if let Some((blur, reach_px)) = layer.blur {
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
        let filter = (layer.scale != DVec2::ONE).into();
        let variant = PipelineVariant {
            filter,
            is_graded: true,
            is_tilted: content.is_tilted(),
            ..PipelineVariant::new(ColourSource::Copy, Blend::Over)
        };
        DrawPart { variant, draw: Draw::of_layer(canvas, layer.scale), bindings: first.bindings() }
    }
}

impl<'a> DrawPlan<'a> {
    /// Plans the part `canvas` of `frame`, which is `scale` times the size that the display list was made for.
    pub fn new(
        display_list: &'a DisplayList,
        frame: Canvas,
        canvas: Canvas,
        scale: DVec2,
        has_alpha: bool,
        coverage_cache: &mut CoverageCache,
    ) -> Self {
        let planned = |(index, placed)| PlannedPlane::new(display_list, index, placed, [frame, canvas], scale);
        let mut planes: Vec<_> = display_list.planes.iter().enumerate().filter_map(planned).collect();
        let precedence = |plane: &PlannedPlane| plane.mapping.precedence.dot((frame.size.as_dvec2() / 2.0).extend(1.0));
        planes.sort_by(|a, b| precedence(b).total_cmp(&precedence(a)));
        let cells = coverage_cache.cut(&planes.iter().map(|plane| plane.content.vector_paint()).collect::<Vec<_>>());
        let (mut occlusion, last_painted) =
            (OcclusionGrid::new(canvas), planes.iter().rposition(|plane| plane.content.has_paint()));
        for (index, (plane, cells)) in planes.iter_mut().zip(cells).enumerate() {
            plane.content.cells = cells;
            // With only lines behind it, a cel is composited in sRGB, as on paper. Blur works on light, so the effect
            // fades as the plane blurs.
            let is_on_paper = plane.placed.cel.paintings.is_empty()
                && !plane.placed.glows()
                && !has_alpha
                && !display_list.is_srgb
                && last_painted.is_none_or(|last| index >= last);
            let sharpness = plane.layer.as_ref().map_or(1.0, |layer| layer.scale.y.powi(4));
            plane.content.on_paper = f32::from(is_on_paper) * sharpness as f32;
            let (rect, is_solid) = (around(plane.polygon.iter().copied()), plane.placed.is_opaque());
            plane.blocks = occlusion.sift(&plane.mapping, rect, is_solid, |block| plane.cover(block));
        }
        Self { display_list, has_alpha, planes }
    }

    pub fn record(
        &self,
        gpu: &Gpu,
        pool: &mut ResourcePool,
        recording: &mut DrawRecorder,
        target: &RenderTarget,
    ) -> Result<()> {
        let [r, g, b] = self
            .display_list
            .background
            .as_dvec3()
            .to_array()
            .map(|light| if self.display_list.is_srgb { encode(light) } else { light });
        recording.begin(
            target,
            Some(if self.has_alpha { wgpu::Color::TRANSPARENT } else { wgpu::Color { r, g, b, a: 1.0 } }),
        );
        self.display_list
            .planes
            .iter()
            .flat_map(|placed| &placed.cel.paintings)
            .for_each(|placed_image| pool.keep(&placed_image.painting));
        let shown = self.planes.iter().enumerate().filter(|(_, plane)| !plane.blocks.is_clear());
        let pieces =
            shown.map(|(index, plane)| PlanePiece::whole(index, plane.polygon.clone(), plane.mapping.precedence));
        let mut made = vec![None; self.planes.len()];
        for piece in back_to_front(pieces.collect()) {
            let plane = &self.planes[piece.plane];
            let mut parts: Vec<DrawPart> =
                made[piece.plane].take().map_or_else(|| plane.content.parts(self.display_list, gpu, pool), Ok)?;
            made[piece.plane] = Some(parts.clone());
            if let Some(layer) = &plane.layer {
                parts = vec![plane.draw_layer(layer, &piece, parts, gpu, pool, recording)];
                recording.begin(target, None);
            }
            parts.into_iter().for_each(|part| self.record_piece(&piece, part, recording));
        }
        Ok(())
    }

    fn record_piece(
        &self,
        piece: &PlanePiece,
        DrawPart { mut variant, mut draw, bindings }: DrawPart,
        recording: &mut DrawRecorder,
    ) {
        let PlannedPlane { placed, mapping, blocks, polygon, .. } = &self.planes[piece.plane];
        draw.nearness = mapping.cel_from_screen.row(2).extend(mapping.near).as_vec4().into();
        draw.gain = placed.gain.extend(placed.opacity).as_vec4().into();
        if let Some(haze) = self.display_list.haze {
            // Haze dims a glow, and lends it no colour.
            let colour = haze.colour * f32::from(!placed.glows());
            draw.haze = colour.extend((haze.half_depth - haze.start_depth).recip() as f32).into();
            draw.haze_start = haze.start_depth as f32;
        }
        let is_solid = polygon.iter().all(|&pixel| mapping.is_solid_at(pixel));
        variant.is_graded |=
            draw.gain != [1.0; 4] || self.display_list.haze.is_some() || !is_solid || variant.is_tilted;
        variant.is_to_srgb = self.display_list.is_srgb;
        let cuts = &piece.cuts[piece.cuts.len().saturating_sub(MAX_CUTS)..];
        draw.cut_count = cuts.len() as i32;
        for (slot, cut) in draw.cuts.iter_mut().zip(cuts) {
            *slot = cut.inside_px.extend(cut.is_behind.into()).as_vec4().into();
        }
        let glaze = if placed.glows() { Blend::Screen } else { Blend::Over };
        let kind = |block: Canvas, cover: Cover| {
            let mut is_cut = false;
            for cut in &piece.cuts {
                let insides = corners(block.rect()).map(|corner| cut.inside_px.dot(corner.extend(1.0)));
                is_cut |= insides.iter().any(|&inside| inside < 0.0);
                insides.iter().find(|&&inside| inside > 0.0)?;
            }
            let blend = if cover == Cover::Opaque && !is_cut { Blend::Replace } else { glaze };
            (cover != Cover::Clear).then_some((blend, is_cut))
        };
        let boxes = blocks.boxes(piece.rect(), kind);
        for kind @ (blend, is_cut) in [(Blend::Replace, false), (glaze, false), (glaze, true)] {
            let boxes = boxes.iter().filter(|(own, _)| *own == kind).map(|&(_, part)| part);
            recording.draw(PipelineVariant { blend, is_cut, ..variant }, draw, bindings.clone(), boxes);
        }
    }
}
