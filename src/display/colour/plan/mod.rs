//! Planning one instant: which blocks of which planes are drawn, and in what order. `content.rs` says how, and
//! `layer.rs` draws a plane by itself first.

mod content;
mod layer;

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use glam::DVec2;

use super::pipelines::{Blend, PipelineVariant};
use super::pool::ResourcePool;
use super::recording::{DrawRecorder, MAX_CUTS, RenderTarget};
use crate::cel::colour::encode;
use crate::cel::display_list::{DisplayList, Lens, PlacedCel};
use crate::cel::error::Result;
use crate::cel::painting::Cover;
use crate::cel::screen::{
    BLOCK_PX, Blocks, Canvas, CoverageCache, OcclusionGrid, PlanePiece, ScreenMapping, around, back_to_front, corners,
};
use crate::cel::style::PlaneStyle;
use crate::display::{Gpu, Tuning};
use content::{DrawPart, PaintCoverage, PlaneContent};
use layer::OffscreenLayer;

/// For a graphics card, blocks are made so large that all the planes together have no more than about this many. It can
/// draw a pixel that is later covered sooner than the processor can find that out.
const CARD_BLOCKS: f64 = 2000.0;
/// Paint with more points than this for each of its pixels is not drawn from its tree, since one thread would read them all.
const MAX_TREE_POINTS_A_PIXEL: f64 = 1000.0;

/// What a plan draws.
#[derive(Clone, Copy)]
pub enum PlanOutput<'a> {
    /// The planes on the background.
    Picture,
    /// The planes alone, with their alpha.
    Alpha,
    /// A value for each plane, wherever it is mostly opaque. A solid plane replaces what is behind it, one that is fading
    /// is added to that, and one with no value is left out.
    Mask(&'a [Option<[f32; 4]>]),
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
    output: PlanOutput<'a>,
    planes: Vec<PlannedPlane<'a>>,
}

impl<'a> PlannedPlane<'a> {
    fn new(
        display_list: &DisplayList,
        index: usize,
        placed: &'a PlacedCel,
        [frame, canvas]: [Canvas; 2],
        scale: DVec2,
        output: PlanOutput,
    ) -> Option<Self> {
        static PLAIN: LazyLock<Arc<PlaneStyle>> = LazyLock::new(Arc::default);
        let (style, mapping) = (placed.style.as_ref().unwrap_or(&PLAIN), ScreenMapping::new(placed, index, scale)?);
        let bounds = PlaneContent::bounds(placed, style).filter(|_| placed.opacity > 0.0)?;
        let mut parts = placed.cel.paintings.len();
        if let PlanOutput::Mask(values) = output {
            // A plane's value must be written only once, so its paintings and its vector paint are mixed first.
            parts += values[index].map(|_| usize::from(placed.cel.vector_paint.is_some()))?;
        }
        let blurred = display_list.lens.and_then(|_| {
            let widest_px = 4.0 * Lens::MAX_SIGMA * f64::from(frame.size.y);
            let polygon = mapping.polygon(bounds, frame.rect().inflate(widest_px, widest_px), 0.0);
            OffscreenLayer::blurred(display_list, &mapping, &polygon, frame, scale)
        });
        let layer = blurred.or((parts > 1).then(|| OffscreenLayer::sharp(frame)));
        let reach_px = layer.as_ref().map_or(0.0, |layer| layer.reach_px() / layer.scale.min_element());
        let polygon =
            Some(mapping.polygon(bounds, frame.rect(), reach_px + 1.0)).filter(|polygon| polygon.len() > 2)?;
        let content = match &layer {
            Some(layer) => {
                let own = ScreenMapping::new(placed, index, scale * layer.scale)?;
                PlaneContent::new(index, placed, style, own, layer.frame, layer.frame.part(layer.behind(canvas.rect())))
            }
            None => PlaneContent::new(index, placed, style, mapping, frame, canvas),
        };
        Some(Self { placed, mapping, polygon, layer, content, blocks: Blocks::default() })
    }

    /// The area of the box round the plane, in pixels.
    fn area_px(&self) -> f64 {
        around(self.polygon.iter().copied()).area()
    }

    fn cover(&self, block: Canvas) -> Cover {
        self.content.cover(self.layer.as_ref().map_or(block.rect(), |layer| layer.behind(block.rect())))
    }
}

/// Gives each plane the coverage of its vector paint. A graphics card gets the paint of a key as a tree.
fn cover_planes(gpu: &Gpu, display_list: &DisplayList, planes: &mut [PlannedPlane], cache: &mut CoverageCache) {
    // Planes that are out of view are asked for too, so that their trees are kept, and are ready when they come into it.
    let all = display_list.planes.iter().map(|placed| (gpu.tuning == Tuning::Hardware).then_some(placed));
    let (trees, max_bytes) = (cache.trees(&Vec::from_iter(all)), gpu.max_storage_bytes());
    for plane in planes.iter_mut() {
        let tree = trees[plane.content.index].clone().filter(|tree| {
            tree.vector_paint.point_count() as f64 <= MAX_TREE_POINTS_A_PIXEL * plane.area_px()
                && tree.bytes() as u64 <= max_bytes
        });
        plane.content.coverage = tree.map(PaintCoverage::Tree);
    }
    let others = planes.iter().map(|plane| plane.content.coverage.is_none().then(|| plane.content.on_screen()));
    let cells = cache.cells(&Vec::from_iter(others));
    for (plane, cells) in planes.iter_mut().zip(cells).filter_map(|(plane, cells)| Some((plane, cells?))) {
        plane.content.coverage = Some(PaintCoverage::Cells(cells));
    }
}

impl<'a> DrawPlan<'a> {
    /// Plans the part `canvas` of `frame`, which is `scale` times the size that the display list was made for.
    pub fn new(
        gpu: &Gpu,
        display_list: &'a DisplayList,
        [frame, canvas]: [Canvas; 2],
        scale: DVec2,
        output: PlanOutput<'a>,
        coverage_cache: &mut CoverageCache,
    ) -> Self {
        let planned = |(index, placed)| PlannedPlane::new(display_list, index, placed, [frame, canvas], scale, output);
        let mut planes: Vec<_> = display_list.planes.iter().enumerate().filter_map(planned).collect();
        let precedence = |plane: &PlannedPlane| plane.mapping.precedence.dot((frame.size.as_dvec2() / 2.0).extend(1.0));
        planes.sort_by(|a, b| precedence(b).total_cmp(&precedence(a)));
        cover_planes(gpu, display_list, &mut planes, coverage_cache);
        let block_px = match gpu.tuning {
            Tuning::Software => BLOCK_PX,
            Tuning::Hardware => {
                let area_px: f64 = planes.iter().map(PlannedPlane::area_px).sum();
                ((area_px / CARD_BLOCKS).sqrt() as u32).next_power_of_two().max(4 * BLOCK_PX)
            }
        };
        let (mut occlusion, last_painted) =
            (OcclusionGrid::new(canvas, block_px), planes.iter().rposition(|plane| plane.content.has_paint()));
        for (index, plane) in planes.iter_mut().enumerate() {
            // With only lines behind it, a cel is composited in sRGB, as on paper. Blur works on light, so the effect
            // fades as the plane blurs.
            let is_on_paper = plane.placed.cel.paintings.is_empty()
                && !plane.placed.glows()
                && matches!(output, PlanOutput::Picture)
                && !display_list.is_srgb
                && last_painted.is_none_or(|last| index >= last);
            let sharpness = plane.layer.as_ref().map_or(1.0, |layer| layer.scale.y.powi(4));
            plane.content.on_paper = f32::from(is_on_paper) * sharpness as f32;
            let (rect, is_solid) = (around(plane.polygon.iter().copied()), plane.placed.is_opaque());
            plane.blocks =
                plane.placed.meter.time(|| occlusion.sift(&plane.mapping, rect, is_solid, |block| plane.cover(block)));
        }
        Self { display_list, output, planes }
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
        let has_background = matches!(self.output, PlanOutput::Picture);
        recording.begin(
            target,
            Some(if has_background { wgpu::Color { r, g, b, a: 1.0 } } else { wgpu::Color::TRANSPARENT }),
        );
        pool.begin(self.display_list);
        let shown = self.planes.iter().enumerate().filter(|(_, plane)| !plane.blocks.is_clear());
        let pieces =
            shown.map(|(index, plane)| PlanePiece::whole(index, plane.polygon.clone(), plane.mapping.precedence));
        let mut made = vec![None; self.planes.len()];
        for piece in back_to_front(pieces.collect()) {
            let (plane, started) = (&self.planes[piece.plane], Instant::now());
            let mut parts: Vec<DrawPart> =
                made[piece.plane].take().map_or_else(|| plane.content.parts(self.display_list, gpu, pool), Ok)?;
            made[piece.plane] = Some(parts.clone());
            if let Some(layer) = &plane.layer {
                parts = vec![layer.draw((&plane.content, plane.blocks.side_px), &piece, parts, gpu, pool, recording)];
                recording.begin(target, None);
            }
            parts.into_iter().for_each(|part| self.record_piece(&piece, part, recording));
            plane.placed.meter.add(started.elapsed());
        }
        Ok(())
    }

    fn record_piece(
        &self,
        piece: &PlanePiece,
        DrawPart { mut variant, mut draw, bindings }: DrawPart,
        recording: &mut DrawRecorder,
    ) {
        let PlannedPlane { placed, mapping, blocks, polygon, content, .. } = &self.planes[piece.plane];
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
        let mut glaze = if placed.glows() { Blend::Screen } else { Blend::Over };
        if let PlanOutput::Mask(values) = self.output {
            (variant.is_mask, draw.gain) = (true, values[content.index].unwrap_or_default());
            glaze = if placed.opacity < 1.0 { Blend::Add } else { Blend::Replace };
        }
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
        let kinds = [(Blend::Replace, false), (glaze, false), (glaze, true)];
        for kind @ (blend, is_cut) in kinds.into_iter().skip(usize::from(glaze == Blend::Replace)) {
            let boxes = boxes.iter().filter(|(own, _)| *own == kind).map(|&(_, part)| part);
            recording.draw(PipelineVariant { blend, is_cut, ..variant }, draw, bindings.clone(), boxes);
        }
    }
}
