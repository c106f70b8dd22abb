//! Drawing parts of usvg's tree with resvg, as the pictures that stand in for what lines and flat paint cannot show.

use std::ops::Range;
use std::sync::Arc;

use glam::UVec2;
use kurbo::{Affine, Rect};
use resvg::tiny_skia::{self, BlendMode, Pixmap, Transform};

use super::shapes::{affine, flat, narrowed};
use crate::cel::drawing::Picture;
use crate::cel::limits::DRAWING_PIXELS;
use crate::formats::blending::unblend;

/// The longer side of the small copy from which a picture's extent is found.
const PROBE_PX: f64 = 96.0;

/// The most samples that are taken across one pixel of a picture that holds a finer image.
const MAX_OVERSAMPLING: u32 = 4;

/// Some consecutive children of one group of a tree.
#[derive(Clone)]
pub struct Siblings {
    pub tree: Arc<usvg::Tree>,
    /// The index of each node on the way from the root to the group.
    pub route: Vec<usize>,
    pub children: Range<usize>,
    pub art_from_group: Affine,
}

/// The group of things that a node draws, unless it is a path or a raster image.
pub fn contents(node: &usvg::Node) -> Option<&usvg::Group> {
    match node {
        usvg::Node::Group(group) => Some(group),
        usvg::Node::Text(text) => Some(text.flattened()),
        usvg::Node::Image(image) => match image.kind() {
            usvg::ImageKind::SVG(tree) if image.is_visible() => Some(tree.root()),
            _ => None,
        },
        usvg::Node::Path(_) => None,
    }
}

pub fn rect(rect: usvg::Rect) -> Rect {
    Rect::new(rect.left().into(), rect.top().into(), rect.right().into(), rect.bottom().into())
}

/// A box that holds all that a node draws, in its parent's space.
fn reach(node: &usvg::Node) -> Option<Rect> {
    match node {
        usvg::Node::Group(group) => {
            Some(affine(group.transform()).transform_rect_bbox(rect(group.layer_bounding_box()?.to_rect())))
        }
        _ => node.stroke_bounding_box().map(rect),
    }
}

fn transform(affine: Affine) -> Transform {
    let [sx, ky, kx, sy, tx, ty] = affine.as_coeffs().map(|part| part as f32);
    Transform { sx, ky, kx, sy, tx, ty }
}

/// Draws each of `nodes` that falls on the pixmap.
fn draw_nodes(nodes: &[usvg::Node], pixel_from_parent: Affine, pixmap: &mut Pixmap) {
    let whole = Rect::new(0.0, 0.0, pixmap.width().into(), pixmap.height().into());
    let shows =
        |node: &&usvg::Node| reach(node).is_some_and(|own| pixel_from_parent.transform_rect_bbox(own).overlaps(whole));
    let placed = transform(pixel_from_parent);
    for node in nodes.iter().filter(shows) {
        match (node.abs_layer_bounding_box(), node) {
            // resvg moves the node's box to the origin, which is undone here.
            (Some(own), _) => {
                _ = resvg::render_node(node, placed.pre_translate(own.x(), own.y()), &mut pixmap.as_mut())
            }
            // It will not draw a level or upright line by itself, since that has no box.
            (None, usvg::Node::Path(path)) if let Some(stroke) = path.stroke().filter(|_| path.is_visible()) => {
                let (([red, green, blue], alpha), mut paint) = (flat(stroke.paint()), tiny_skia::Paint::default());
                paint.set_color_rgba8(red, green, blue, (255.0 * alpha * stroke.opacity().get()).round() as u8);
                pixmap.stroke_path(path.data(), &paint, &stroke.to_tiny_skia(), placed, None);
            }
            _ => {}
        }
    }
}

/// The pixels for each unit of their parent's space of the finest raster image among some nodes, or 0 if there is none.
fn finest_image(nodes: &[usvg::Node]) -> f64 {
    let of = |node: &usvg::Node| match (node, contents(node)) {
        // usvg keeps a filter's steps to itself, so all that can be known is whether it names an image.
        (_, Some(group)) if group.filters().iter().any(|filter| format!("{filter:?}").contains("ImageKind::")) => {
            f64::MAX
        }
        (_, Some(group)) => finest_image(group.children()) / affine(group.transform()).determinant().abs().sqrt(),
        (usvg::Node::Image(_), _) => 1.0,
        _ => 0.0,
    };
    nodes.iter().map(of).fold(0.0, f64::max)
}

/// A picture whose pixels come from `draw`, which is given a clear pixmap and the transform to its pixels. resvg skips
/// the pixels of an image that it shrinks, so the picture is drawn at about `image_px_each` and is then reduced.
fn picture(window: Rect, image_px_each: f64, draw: impl Fn(Affine, &mut Pixmap) + Send + Sync + 'static) -> Picture {
    Picture::new(window, move |window, size| {
        let pixels = f64::from(size.element_product());
        let times = (image_px_each * (window.area() / pixels).sqrt()).min((DRAWING_PIXELS as f64 / pixels).sqrt());
        let drawn = size * (times as u32).clamp(1, MAX_OVERSAMPLING);
        let Some(mut pixmap) = Pixmap::new(drawn.x, drawn.y) else { return Vec::new() };
        let scale =
            Affine::scale_non_uniform(f64::from(drawn.x) / window.width(), f64::from(drawn.y) / window.height());
        draw(scale * Affine::translate(-window.origin().to_vec2()), &mut pixmap);
        let whole = image::RgbaImage::from_raw(drawn.x, drawn.y, pixmap.take()).unwrap_or_default();
        let reduced = if drawn == size { whole } else { image::imageops::thumbnail(&whole, size.x, size.y) };
        reduced.as_raw().as_chunks().0.into()
    })
}

impl Siblings {
    pub fn nodes(&self) -> &[usvg::Node] {
        let group =
            self.route.iter().try_fold(self.tree.root(), |group, &child| contents(group.children().get(child)?));
        group.and_then(|group| group.children().get(self.children.clone())).unwrap_or_default()
    }

    fn draw(&self, pixel_from_art: Affine, pixmap: &mut Pixmap) {
        draw_nodes(self.nodes(), pixel_from_art * self.art_from_group, pixmap);
    }

    /// The picture of these nodes, unless they cover no area. If they have a blend mode, `backdrop` is what they are
    /// blended with.
    pub fn picture(self, backdrop: Option<(BlendMode, Vec<Self>)>) -> Option<Picture> {
        let window = self.nodes().iter().filter_map(reach).reduce(|a, b| a.union(b))?;
        // The picture keeps to the group's own axes, so that an image that is turned still fills it.
        let (art_from_own, image_px_each) = (self.art_from_group, finest_image(self.nodes()));
        let is_usable = window.area().is_normal() && narrowed(art_from_own).inverse().is_finite();
        let draw = move |pixel_from_own: Affine, pixmap: &mut Pixmap| {
            let pixel_from_art = pixel_from_own * art_from_own.inverse();
            let behind = backdrop.as_ref().map(|(mode, backdrop)| {
                let mut behind = pixmap.clone();
                backdrop.iter().for_each(|siblings| siblings.draw(pixel_from_art, &mut behind));
                (*mode, behind)
            });
            self.draw(pixel_from_art, pixmap);
            if let Some((mode, behind)) = behind {
                let mut blended = behind.clone();
                self.draw(pixel_from_art, &mut blended);
                unblend(pixmap, mode, &behind, &blended);
            }
        };
        is_usable.then(|| picture(window, image_px_each, draw).moved(narrowed(art_from_own)))
    }
}

/// The endless picture of a pattern.
pub fn of_pattern(pattern: &Arc<usvg::Pattern>) -> Picture {
    let (tile, root) = (rect(pattern.rect().to_rect()), [usvg::Node::Group(pattern.root().clone().into())]);
    let image_px_each = finest_image(&root);
    let draw = move |pixel_from_tile, pixmap: &mut Pixmap| draw_nodes(&root, pixel_from_tile, pixmap);
    let path_from_tile = affine(pattern.transform()) * Affine::translate(tile.origin().to_vec2());
    let mut picture = picture(tile.size().to_rect(), image_px_each, draw).moved(narrowed(path_from_tile));
    picture.is_tiled = true;
    picture
}

/// Shrinks the window of a filter's picture to what the filter really paints, since its region may be the whole page.
/// `least` is a box on the drawing that is kept in any case.
pub fn tighten(picture: &mut Picture, least: Option<Rect>) {
    let (size, window) = (picture.size_at(PROBE_PX / f64::from(picture.sides().max_element())), picture.window);
    let pixels = (0..).zip(picture.draw(size)).filter(|(_, pixel)| pixel[3] > 0);
    let places = pixels.map(|(index, _)| UVec2::new(index % size.x, index / size.x));
    let [low, high] = places.fold([size, UVec2::ZERO], |[low, high], at| [low.min(at), high.max(at + 1)]);
    // Two more pixels on each side allow for paint that is too faint to show at this size.
    let [low, high] = [low.saturating_sub(UVec2::splat(2)), high + 2].map(|at| at.as_dvec2() / size.as_dvec2());
    let on_window = |at: glam::DVec2| crate::cel::drawing::point_on(window, at.into());
    let own_from_art = Affine::new(picture.cel_from_own.inverse().to_cols_array().map(f64::from));
    let painted = low.cmplt(high).all().then(|| Rect::from_points(on_window(low), on_window(high)));
    let kept = painted.into_iter().chain(least.map(|least| own_from_art.transform_rect_bbox(least)));
    let kept = kept.reduce(|a, b| a.union(b)).map(|kept| kept.intersect(window));
    picture.window = kept.filter(|kept| kept.area() > 0.0).unwrap_or(window);
}
