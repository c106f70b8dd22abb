//! A frame as art that can be edited: an SVG file with a layer of curves, widths, colours and fills for each plane.
//!
//! Paintings are drawn by the colour renderer, a plane at a time, and embedded. So only they need an adapter.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, UVec2, Vec3};
use kurbo::{Rect, Shape as _};

use super::capture::colour_tiles;
use crate::cel::colour::codes_from_light;
use crate::cel::display_list::{DisplayList, PlacedCel};
use crate::cel::drawing::{
    ArtSpace, Cel, Mark, MarkRole, Outline, PageUnit, Paint, Pigment, Shape, ShapeKind, TOLERANCE_PX, Tone, VectorPaint,
};
use crate::cel::error::Result;
use crate::cel::screen::ScreenMapping;
use crate::cel::view::Viewport;
use crate::display::{ColourRenderer, Gpu, PendingReadback, Pixels};
use crate::formats::svg::{LayerStyle, PX_AN_INCH, SvgWriter};
use crate::host::{Frame, Overrides};

/// A writer of frames as editable SVG.
pub struct EditableFrames {
    viewport: Viewport,
    has_background: bool,
    /// The renderer for paintings, which is made when the first one is met.
    renderer: Option<(Gpu, ColourRenderer)>,
}

/// The part of a picture that is not clear: its corner, its size and its pixels.
fn trimmed(pixels: &[[u8; 4]], width: u32) -> Option<(UVec2, UVec2, Vec<[u8; 4]>)> {
    let painted =
        pixels.iter().zip(0..).filter(|(pixel, _)| pixel[3] > 0).map(|(_, at)| [UVec2::new(at % width, at / width); 2]);
    let [low, high] = painted.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
    let rows = pixels.chunks(width as usize).take(high.y as usize + 1).skip(low.y as usize);
    Some((low, high - low + 1, rows.flat_map(|row| &row[low.x as usize..=high.x as usize]).copied().collect()))
}

impl EditableFrames {
    pub fn new(viewport: Viewport, has_background: bool) -> Self {
        Self { viewport, has_background, renderer: None }
    }

    /// The pixels of a plane's paintings alone, as they are in the frame.
    fn paintings(&mut self, list: &DisplayList, placed: &PlacedCel) -> Result<Vec<[u8; 4]>> {
        let viewport = self.viewport;
        let (gpu, renderer) = match &mut self.renderer {
            Some(made) => made,
            none => none.insert(
                Gpu::headless().map(|gpu| (gpu.clone(), ColourRenderer::new(&gpu, viewport, Pixels::Rgba8, true)))?,
            ),
        };
        let (mut cel, mut pixels) =
            (Cel::default(), vec![[0; 4]; viewport.output[0] as usize * viewport.output[1] as usize]);
        cel.paintings = placed.cel.paintings.clone();
        let style = placed
            .style
            .as_deref()
            .cloned()
            .map(|style| Arc::new(crate::cel::style::PlaneStyle { glows: false, ..style }));
        let alone =
            [DisplayList { planes: vec![PlacedCel { cel: cel.into(), style, ..placed.clone() }], ..list.clone() }];
        for part in colour_tiles(gpu, viewport, u32::MAX) {
            renderer.refit(viewport, part);
            renderer.draw(&alone)?;
            PendingReadback::start(gpu, renderer, None)?.finish(gpu, part, &mut pixels)?;
        }
        Ok(pixels)
    }

    /// A plane's vector paint as shapes in the frame's pixels, in the colours that the palette, its light and haze give it.
    fn shapes(&self, list: &DisplayList, placed: &PlacedCel, paint: &VectorPaint, depth: f64) -> Vec<Shape> {
        let [origin, size] = [self.viewport.origin, self.viewport.size].map(|pair| UVec2::from(pair).as_dvec2());
        let (style, frame) =
            (placed.style.clone().unwrap_or_default(), Rect::from_origin_size((origin.x, origin.y), (size.x, size.y)));
        let clear = list
            .haze
            .map_or(1.0, |haze| (-(depth - haze.start_depth).max(0.0) / (haze.half_depth - haze.start_depth)).exp2());
        let haze = list.haze.filter(|_| !style.glows).map_or(Vec3::ZERO, |haze| haze.colour).as_dvec3();
        let light = |tone: Tone| haze.lerp(list.swatches.tone(tone, &style) * placed.gain, clear).min(DVec3::ONE);
        let paint_of = |mark: &Mark| {
            style.ink.filter(|_| mark.role == MarkRole::Ink).map_or(mark.paint.clone(), Paint::flat).resolved(&light)
        };
        let page_from_cel = DMat3::from_translation(origin) * placed.projection.screen_from_cel;
        paint.shapes(
            &ArtSpace { page_from_cel, near: placed.projection.near, tolerance: TOLERANCE_PX, frame: Some(frame) },
            paint_of,
        )
    }

    /// The text of one frame's file.
    pub fn svg(&mut self, frame: &Frame) -> Result<String> {
        let (viewport, lists) = (self.viewport, frame.display_lists(Overrides::OFF, &self.viewport));
        let (list, page) = (&lists[0], Rect::new(0.0, 0.0, viewport.output[0].into(), viewport.output[1].into()));
        let shown = Rect::new(0.0, 0.0, viewport.size[0].into(), viewport.size[1].into());
        let mut writer = SvgWriter::new(page, PageUnit::Nominal(PX_AN_INCH.recip()));
        let flat = |within: &[Rect], codes| Shape {
            number: 0,
            outlines: within.iter().map(|rect| Outline { curve: rect.to_path(0.0), closed: true }).collect(),
            tool: ShapeKind::Fill { even_odd: true },
            paint: Paint::flat(Pigment::Fixed(codes)),
            opacity: 1.0,
            group: None,
            is_cropped: false,
        };
        if self.has_background {
            let paper = [flat(&[page], codes_from_light(list.background.as_dvec3()))];
            writer.layer("background", LayerStyle::PLAIN, |writer| writer.shapes([&paper[..]].into_iter()));
        }
        // Each plane is taken to be at the depth of the middle of its part in view.
        let depth_of = |index: usize, placed: &PlacedCel| {
            let mapping = ScreenMapping::new(placed, index, DVec2::ONE)?;
            let page =
                placed.cel.vector_paint.as_ref().map_or(frame.stand.page(frame.cels[index].0), |paint| paint.page);
            let own = Some(mapping.polygon(page, shown, 0.0)).filter(|polygon| !polygon.is_empty());
            let middle = own.map_or(viewport.centre(), |own| own.iter().sum::<DVec2>() / own.len() as f64);
            Some(mapping.precedence.dot(middle.extend(1.0)).recip()).filter(|&depth| depth > placed.projection.near)
        };
        let planes =
            list.planes.iter().enumerate().filter_map(|(index, placed)| Some((index, depth_of(index, placed)?)));
        let mut planes = Vec::from_iter(planes);
        planes.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (index, depth) in planes {
            let (placed, name) = (&list.planes[index], &frame.stand.scene.planes[frame.cels[index].0].name);
            let pixels = (!placed.cel.paintings.is_empty()).then(|| self.paintings(list, placed)).transpose()?;
            let image = pixels.and_then(|pixels| trimmed(&pixels, viewport.output[0]));
            let shapes = placed
                .cel
                .vector_paint
                .as_ref()
                .map(|paint| self.shapes(list, placed, paint, depth))
                .unwrap_or_default();
            let near_fade = ((1.0 - placed.projection.near / depth) / ScreenMapping::NEAR_FADE).min(1.0);
            let blur = list.lens.and_then(|lens| lens.sigma_px(depth.recip(), shown.height()));
            // A painting's pixels are already faded and blurred.
            let own = if image.is_some() {
                LayerStyle::PLAIN
            } else {
                LayerStyle { opacity: placed.opacity * near_fade, blur, glows: false }
            };
            writer.layer(name, LayerStyle { glows: placed.glows(), ..own }, |writer| {
                image.into_iter().for_each(|(corner, size, pixels)| writer.image(corner, size, pixels));
                writer.shapes(shapes.chunk_by(|a, b| a.number == b.number));
            });
        }
        if self.has_background && viewport.size != viewport.output {
            let origin = kurbo::Vec2::new(viewport.origin[0].into(), viewport.origin[1].into());
            let bars = [flat(&[page, shown + origin], [0; 3])];
            writer.layer("bars", LayerStyle::PLAIN, |writer| writer.shapes([&bars[..]].into_iter()));
        }
        Ok(writer.finish())
    }
}
