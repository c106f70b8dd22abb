//! What is on one plane, and how the shaders are to draw it.

use std::sync::Arc;

use glam::{DMat3, DVec2};
use kurbo::Rect;

use crate::cel::display_list::{DisplayList, PlacedCel};
use crate::cel::error::Result;
use crate::cel::painting::{Cover, Texels};
use crate::cel::screen::{CELL_PX, Canvas, CoverageCells, CoverageTree, PaintOnScreen, ScreenImage, ScreenMapping};
use crate::cel::style::PlaneStyle;
use crate::display::Gpu;
use crate::display::colour::paints;
use crate::display::colour::pipelines::{Blend, ColourSource, PipelineVariant};
use crate::display::colour::pool::{ResourcePool, first_level};
use crate::display::colour::recording::{Draw, DrawBindings};
use crate::display::colour::sampling::Sampling;

/// A cel's vector paint, or one painting, ready to be drawn over any boxes of the frame.
#[derive(Clone)]
pub struct DrawPart {
    pub variant: PipelineVariant,
    pub draw: Draw,
    pub bindings: DrawBindings,
}

/// The form in which a plane's vector paint is drawn.
pub enum PaintCoverage {
    Cells(Arc<CoverageCells>),
    Tree(Arc<CoverageTree>),
}

/// The vector paint and paintings of one plane, in the pixels of `frame`, which is the screen's or a layer's.
pub struct PlaneContent<'a> {
    /// The plane's index in the display list.
    pub index: usize,
    placed: &'a PlacedCel,
    style: &'a Arc<PlaneStyle>,
    mapping: ScreenMapping,
    frame: Canvas,
    pub canvas: Canvas,
    screen_images: Vec<ScreenImage>,
    pub coverage: Option<PaintCoverage>,
    /// From 0 to 1, how far the vector paint is composited on the background in sRGB, as an SVG viewer would do it.
    pub on_paper: f32,
}

impl<'a> PlaneContent<'a> {
    /// The bounds of all that the plane can show, in the cel's space.
    pub fn bounds(placed: &PlacedCel, style: &PlaneStyle) -> Option<Rect> {
        let vector_paint = placed
            .cel
            .vector_paint
            .iter()
            .filter(|vector_paint| vector_paint.point_count() > 0)
            .map(|vector_paint| vector_paint.rect());
        vector_paint
            .chain(placed.cel.paintings.iter().map(|placed_image| ScreenImage::bounds(placed_image, style.tile)))
            .reduce(|a, b| a.union(b))
    }

    pub fn new(
        index: usize,
        placed: &'a PlacedCel,
        style: &'a Arc<PlaneStyle>,
        mapping: ScreenMapping,
        frame: Canvas,
        canvas: Canvas,
    ) -> Self {
        let screen_images = placed
            .cel
            .paintings
            .iter()
            .map(|placed_image| ScreenImage::new(placed_image, &mapping, style.tile))
            .collect();
        Self { index, placed, style, mapping, frame, canvas, screen_images, coverage: None, on_paper: 0.0 }
    }

    /// The inputs from which the plane's coverage cells are made.
    pub fn on_screen(&self) -> PaintOnScreen<'a> {
        (self.placed, self.mapping, self.canvas)
    }

    /// Whether the plane has fills or paintings, and not only lines.
    pub fn has_paint(&self) -> bool {
        !self.screen_images.is_empty()
            || self.placed.cel.vector_paint.as_ref().is_some_and(|vector_paint| vector_paint.has_fills())
    }

    pub fn cover(&self, rect: Rect) -> Cover {
        let rect = rect.intersect(self.frame.rect());
        let vector_paint = self.coverage.iter().map(|coverage| match coverage {
            PaintCoverage::Cells(cells) => cells.blocks.cover(rect, self.frame),
            PaintCoverage::Tree(tree) => tree.cover(rect, &self.mapping),
        });
        vector_paint
            .chain(self.screen_images.iter().map(|screen_image| screen_image.cover(rect)))
            .reduce(Cover::and)
            .unwrap_or(Cover::Clear)
    }

    /// Whether the plane's depth changes across the frame.
    pub fn is_tilted(&self) -> bool {
        let nearness = self.mapping.cel_from_screen.row(2);
        nearness.truncate().abs().dot(self.frame.size.as_dvec2()) > 1e-7 * nearness.z.abs()
    }

    /// The value of [`Draw::nearness`] for this plane, with no near plane.
    pub fn nearness(&self) -> [f32; 4] {
        self.mapping.cel_from_screen.row(2).extend(0.0).as_vec4().into()
    }

    fn part(&self, source: ColourSource, own_from_screen: DMat3) -> DrawPart {
        let is_tilted = self.is_tilted();
        let row = |row| {
            (own_from_screen.row(row) / if is_tilted { 1.0 } else { own_from_screen.z_axis.z })
                .extend(0.0)
                .as_vec4()
                .into()
        };
        DrawPart {
            variant: PipelineVariant { is_tilted, is_graded: is_tilted, ..PipelineVariant::new(source, Blend::Over) },
            draw: Draw { own_x: row(0), own_y: row(1), nearness: self.nearness(), ..Draw::plain() },
            bindings: DrawBindings::default(),
        }
    }

    fn vector_part(
        &self,
        coverage: &PaintCoverage,
        display_list: &DisplayList,
        gpu: &Gpu,
        pool: &mut ResourcePool,
    ) -> Result<DrawPart> {
        let DrawPart { mut variant, mut draw, mut bindings } =
            self.part(ColourSource::Cells, self.mapping.cel_from_screen);
        let vector_paint = match coverage {
            PaintCoverage::Cells(cells) => {
                let (Canvas { origin, size }, heads_start) = (cells.blocks.canvas, size_of_val(&cells.nodes[..]) / 4);
                draw.grid = [origin.x / CELL_PX, origin.y / CELL_PX, size.x.div_ceil(CELL_PX), heads_start as u32]
                    .map(|part| part as i32);
                draw.masks_start = (heads_start + cells.heads.len()) as u32;
                (variant.has_groups, bindings.cells) = (cells.has_groups, Some(pool.cells(gpu, self.index, cells)?));
                &cells.vector_paint
            }
            PaintCoverage::Tree(tree) => {
                (variant.source, draw.grid) =
                    (ColourSource::Tree, [tree.nodes.len() as i32, tree.branches.len() as i32, 0, 0]);
                (variant.has_groups, bindings.cells) = (tree.has_groups, Some(pool.tree(gpu, tree)));
                &tree.vector_paint
            }
        };
        let (paints, has_gradients, texels) = pool.paints(gpu, self.index, vector_paint, self.style, display_list);
        (variant.has_pictures, bindings.texels) = (texels.is_some(), texels);
        (variant.has_gradients, variant.is_on_paper, bindings.paints) =
            (has_gradients, self.on_paper > 0.0, Some(paints));
        if variant.is_on_paper {
            draw.paper = paints::srgb(display_list.background.as_dvec3()).extend(self.on_paper).into();
        }
        Ok(DrawPart { variant, draw, bindings })
    }

    fn image_part(
        &self,
        screen_image: &ScreenImage,
        bounds: Rect,
        display_list: &DisplayList,
        gpu: &Gpu,
        pool: &mut ResourcePool,
    ) -> DrawPart {
        let (painting, first) = (&screen_image.painting, first_level(gpu, &screen_image.painting));
        let polygon = self.mapping.polygon(bounds, self.frame.rect(), 1.0);
        let Sampling { level, filter } = Sampling::new(screen_image, &polygon, first);
        let size = DVec2::from(painting.levels[level].size.map(f64::from));
        let mut texel_from_screen = DMat3::from_scale(size / screen_image.size()) * screen_image.texel_from_screen;
        // Whole repeats of a tiled painting are subtracted, so that a long pan keeps its precision in 32-bit floats.
        let nearest =
            polygon.iter().map(|pixel| texel_from_screen * pixel.extend(1.0)).max_by(|a, b| a.z.total_cmp(&b.z));
        let laps = nearest.map_or(DVec2::ZERO, |texel| {
            (texel.truncate() / texel.z / size).floor() * DVec2::from(screen_image.tile.map(f64::from))
        });
        texel_from_screen = DMat3::from_translation(-laps * size) * texel_from_screen;

        let DrawPart { mut variant, mut draw, mut bindings } = self.part(ColourSource::Painting, texel_from_screen);
        if let Texels::Paired { colours, cycles } = &painting.texels {
            bindings.second =
                Some(pool.palette(gpu, (self.index, painting.serial()), (colours, cycles), self.style, display_list));
            (variant.source, variant.has_pairs) =
                (ColourSource::Indexed, painting.shrink > 0 || level > 0 || filter > 0);
        }
        (variant.filter, variant.is_crisp) = (filter, self.style.is_crisp);
        variant.is_graded |= screen_image.share < 1.0;
        draw.gain[3] = screen_image.share;
        draw.extent = [size.x as f32, size.y as f32, screen_image.tile[0].into(), screen_image.tile[1].into()];
        (bindings.picture, bindings.tile) =
            (Some(pool.painting(gpu, self.index, painting, level, filter == 0)), screen_image.tile);
        DrawPart { variant, draw, bindings }
    }

    pub fn parts(&self, display_list: &DisplayList, gpu: &Gpu, pool: &mut ResourcePool) -> Result<Vec<DrawPart>> {
        let mut parts = Vec::new();
        for (screen_image, placed_image) in self.screen_images.iter().zip(&self.placed.cel.paintings) {
            parts.push(self.image_part(
                screen_image,
                ScreenImage::bounds(placed_image, screen_image.tile),
                display_list,
                gpu,
                pool,
            ));
        }
        parts.extend(
            self.coverage.as_ref().map(|coverage| self.vector_part(coverage, display_list, gpu, pool)).transpose()?,
        );
        Ok(parts)
    }
}
