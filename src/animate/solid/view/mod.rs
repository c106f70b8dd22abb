//! A 3-D scene as a cel: what a camera sees of it, on a page.
//!
//! ```text
//! posed points ─► a painting for the adapter to draw
//!       └─ edges ─► silhouettes and creases ─ what is not hidden ─► lines, and their ink
//! ```
//!
//! Lines are hidden against the depths at their own pixels, so that every output of lines gets the result. Exact
//! hidden-line removal would cost more with each crossing of two edges.

mod cut_outs;
mod edges;
mod mesh;
mod spray;

use std::sync::Arc;

use glam::{Affine3A, DVec2, IVec2, Mat3, Vec3};
use kurbo::Rect;

use super::Model;
use crate::cel::drawing::{Cel, Line, Mark, MarkRole, Nib, Paint, PaintExtent, Pen, Pigment, PlacedImage, VectorPaint};
use crate::cel::model::{Depths, Mesh, PixelProjection, ViewedModel};
use crate::cel::painting::Painting;
use cut_outs::CutOuts;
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
    mesh: Arc<Mesh>,
    cut_outs: CutOuts,
}

impl PreparedModel {
    pub fn new(model: Model) -> Self {
        let edges = model.surfaces.iter().map(MeshEdges::new).collect();
        let mesh = mesh::of_surfaces(&model.surfaces);
        Self { cut_outs: CutOuts::new(&mesh), mesh: mesh.into(), model, edges }
    }

    /// Roughly the memory it takes, for cache budgets.
    pub fn bytes(&self) -> usize {
        self.model.bytes() + self.mesh.bytes() + self.edges.iter().map(MeshEdges::bytes).sum::<usize>()
    }

    /// Draws the model as a cel. `pose` has the points of each surface in the world.
    pub fn cel(&self, mut pose: Vec<Vec<Vec3>>, camera: &ModelCamera) -> Cel {
        pose.iter_mut().flatten().for_each(|point| *point = camera.view_from_world.transform_point3(*point));
        let (lens, mut cel, surfaces) = (camera.lens(), Cel::default(), &self.model.surfaces);
        let is_solid = !camera.is_wireframe;
        let (mut lines, mut normals, mut first) = (Vec::new(), Vec::new(), 0);
        for ((surface, edges), points) in surfaces.iter().zip(&self.edges).zip(&pose) {
            let faces = edges::normals(surface, points);
            let drawn = edges.drawn(surface, points, &faces, camera.is_wireframe);
            lines.extend(drawn.into_iter().map(|line| Vec::from_iter(line.into_iter().map(|point| first + point))));
            if is_solid && camera.extent == Some(PaintExtent::Whole) {
                normals.extend(edges.mean_normals(surface, &faces));
            }
            first += points.len() as u32;
        }
        let mesh = if is_solid { self.mesh.clone() } else { Arc::default() };
        let mut points = pose.concat();
        if is_solid {
            lines = lines.into_iter().flat_map(|line| self.cut_outs.left_of(line)).collect();
        }
        // In colour a cut-out has its own edge, and ink round every leaf would bury it.
        for outline in self.cut_outs.outlines.iter().filter(|_| is_solid && camera.extent != Some(PaintExtent::Whole)) {
            lines.push((points.len() as u32..).take(outline.len()).collect());
            for (corners, weights) in outline {
                points.push(Mat3::from_cols_array_2d(&corners.map(|corner| points[corner as usize].into())) * *weights);
            }
        }
        let viewed = ViewedModel { normals, ..ViewedModel::new(mesh, points, lens) };
        let depths = Depths::along(&viewed, &lines);
        for piece in lines.iter().flat_map(|line| depths.without_hidden_lines(line)) {
            cel.points.extend(piece.iter().map(|&pixel| lens.on_page(pixel)));
            end_line(&mut cel, piece.len(), INK, 1.0);
        }
        if camera.extent.is_some() && viewed.size.min_element() > 0 {
            let (origin, painting) = (viewed.origin, Painting::of_model(viewed));
            let end = origin + IVec2::from(painting.levels[0].size.map(|side| side as i32));
            let [low, high] = [origin, end].map(|corner| <(f64, f64)>::from(lens.on_page(corner.as_vec2()).as_dvec2()));
            cel.paintings.push(PlacedImage {
                painting: painting.into(),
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
