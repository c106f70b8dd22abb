//! A 3-D scene as a cel: what a camera sees of it, on a page.
//!
//! ```text
//! posed points ─ depth ─► the nearest triangle at each pixel ─ shade ─► a painting
//!       └─ edges ─► silhouettes and creases ─ what is not hidden ─► lines, and their ink
//! ```
//!
//! Lines are hidden against a depth buffer on the CPU, so that every output of lines gets the result, and the picture
//! is an ordinary painting. Exact hidden-line removal would cost more with each crossing of two edges, whereas this
//! costs the same for any model that covers as many pixels.

mod depth;
mod edges;
mod shade;
mod spray;

use glam::{Affine3A, DVec2, Vec2, Vec3};
use kurbo::Rect;

use super::Model;
use crate::cel::drawing::{
    Cel, Line, Mark, MarkRole, Nib, Paint, PaintExtent, Pen, Pigment, PlacedImage, VectorPaint, stretch_within,
};
use crate::cel::painting::Painting;
use depth::Depths;
use edges::MeshEdges;
pub use spray::spray;

/// The picture's side is never more pixels than this.
const MAX_PX: f64 = 4096.0;
const INK: [u8; 3] = [34, 26, 38];
/// The width of a model's lines, as a share of the page's height.
const INK_WIDTH: f64 = 0.0026;

/// A camera, and the page that its picture is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModelCamera {
    /// The camera looks down its own -z.
    pub view_from_world: Affine3A,
    /// The height of the view, one unit away.
    pub view_height: f32,
    /// Anything at a smaller depth is cut away.
    pub near: f32,
    /// The rectangle that the picture fills, in the cel's space.
    pub page: Rect,
    /// The pixels that one of the page's units will cover.
    pub px_each: f64,
    pub extent: Option<PaintExtent>,
    pub is_wireframe: bool,
}

/// The projection from the camera's space to the pixels of a picture of the page.
#[derive(Clone, Copy)]
struct PixelProjection {
    size: Vec2,
    focal_px: f32,
    near: f32,
    page: Rect,
}

impl ModelCamera {
    fn lens(&self) -> PixelProjection {
        let px_each = self.px_each.min(MAX_PX / self.page.size().max_side());
        let size = (DVec2::new(self.page.width(), self.page.height()) * px_each).round().max(DVec2::ONE).as_vec2();
        PixelProjection { size, focal_px: size.y / self.view_height, near: self.near, page: self.page }
    }

    /// How far a line's ink may stray from its true outline, in the page's units.
    fn tolerance(&self) -> f64 {
        0.2 / self.px_each
    }
}

impl PixelProjection {
    /// Returns a point's position in pixels, and one over its depth.
    fn project(&self, point: Vec3) -> Vec3 {
        let nearness = -point.z.recip();
        (self.size / 2.0 + Vec2::new(point.x, -point.y) * (self.focal_px * nearness)).extend(nearness)
    }

    fn on_page(&self, pixel: Vec2) -> Vec2 {
        let Rect { x0, y0, x1, y1 } = self.page;
        Vec2::new(x0 as f32, y0 as f32) + pixel / self.size * Vec2::new((x1 - x0) as f32, (y1 - y0) as f32)
    }

    /// The part of a segment that is in the picture, projected.
    fn clip(&self, [from, to]: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let reach = self.size / (2.0 * self.focal_px);
        let margins = |at: Vec3| {
            [
                -at.z - self.near,
                -at.z * reach.x - at.x,
                -at.z * reach.x + at.x,
                -at.z * reach.y - at.y,
                -at.z * reach.y + at.y,
            ]
        };
        let shares = stretch_within(margins(from).into_iter().zip(margins(to)))?;
        Some(shares.map(|share| self.project(if share == 1.0 { to } else { from.lerp(to, share) })))
    }
}

/// Adds to `cel` a line through the last `points` of its points.
fn end_line(cel: &mut Cel, points: usize, srgb: [u8; 3], opacity: f32) {
    let (end, pen) =
        (cel.points.len() as u32, Pen { srgb: Vec3::from(srgb.map(f32::from)) / 255.0, opacity, width: 0.0 });
    cel.lines.push(Line { start: end - points as u32, end, pen, dwell: [0.0; 2] });
}

/// Adds to `vector_paint` the ink of some of a cel's lines.
fn ink<'a>(
    vector_paint: &mut VectorPaint,
    cel: &Cel,
    lines: impl Iterator<Item = &'a Line>,
    nib: Nib,
    (srgb, opacity): ([u8; 3], f32),
    camera: &ModelCamera,
) {
    let area = vector_paint.inked(lines.map(|line| (cel.points_of(line), false)), nib, camera.tolerance());
    vector_paint.marks.push(Mark {
        area,
        role: MarkRole::Ink,
        paint: Paint::flat(Pigment::Art(srgb)),
        opacity,
        group: None,
        is_cropped: false,
    });
}

/// A model, made ready to be drawn in any pose.
#[derive(Debug)]
pub struct PreparedModel {
    pub model: Model,
    /// The edges of each surface.
    edges: Vec<MeshEdges>,
}

impl PreparedModel {
    pub fn new(model: Model) -> Self {
        let edges = model.surfaces.iter().map(MeshEdges::new).collect();
        Self { model, edges }
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        self.model.bytes() + self.edges.iter().map(MeshEdges::bytes).sum::<usize>()
    }

    /// Draws the model as a cel. `pose` has the points of each surface in the world.
    pub fn cel(&self, mut pose: Vec<Vec<Vec3>>, camera: &ModelCamera) -> Cel {
        pose.iter_mut().flatten().for_each(|point| *point = camera.view_from_world.transform_point3(*point));
        let (lens, mut cel, surfaces) = (camera.lens(), Cel::default(), &self.model.surfaces);
        let is_solid = !camera.is_wireframe;
        let depths = Depths::new(&lens, surfaces.iter().zip(&pose).filter(|_| is_solid));
        let normals: Vec<_> =
            surfaces.iter().zip(&pose).map(|(surface, points)| edges::normals(surface, points)).collect();
        for (index, (edges, points)) in self.edges.iter().zip(&pose).enumerate() {
            for chain in edges.drawn(&surfaces[index], points, &normals[index], camera.is_wireframe) {
                for piece in depths.without_hidden_lines(&lens, chain.iter().map(|&point| points[point as usize])) {
                    cel.points.extend(piece.iter().map(|&pixel| lens.on_page(pixel)));
                    end_line(&mut cel, piece.len(), INK, 1.0);
                }
            }
        }
        if let (Some(extent), Some([low, high])) = (camera.extent, depths.bounds()) {
            let raster = match extent {
                PaintExtent::Whole => shade::picture(&lens, &depths, self, &pose, &normals),
                PaintExtent::Fills => shade::blank(&depths),
            };
            let [low, high] = [low, high].map(|corner| <(f64, f64)>::from(lens.on_page(corner.as_vec2()).as_dvec2()));
            cel.paintings.push(PlacedImage {
                painting: Painting::new(raster, 0, None, true).into(),
                page: Rect::from_points(low, high),
                share: 1.0,
            });
        }
        if camera.extent == Some(PaintExtent::Whole) {
            let (mut vector_paint, width) =
                (VectorPaint::default(), INK_WIDTH * camera.page.height() * if is_solid { 1.0 } else { 0.4 });
            ink(&mut vector_paint, &cel, cel.lines.iter(), Nib::round(width as f32), (INK, 1.0), camera);
            cel.vector_paint = Some(vector_paint.into());
        }
        cel
    }
}
