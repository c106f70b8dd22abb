//! An SVG's true lines, and its picture. Both come from resvg, and owe nothing to the reader under test.

use glam::Vec2;
use kurbo::{BezPath, PathEl, Point};
use resvg::tiny_skia::{self, LineCap, LineJoin, Paint, PathBuilder, PathSegment, Pixmap, Transform};
use resvg::usvg::{self, Group, Node, Tree};

/// The paper reaches past the SVG's page and lines by this share of its longer side.
const MARGIN: f32 = 0.04;

pub struct Original {
    tree: Tree,
    pixels_from_page: Transform,
    size: [u32; 2],
    /// One for each subpath, in pixels.
    pub lines: Vec<Vec<Vec2>>,
    /// Whether it is strokes alone, with nothing filled.
    pub is_line_art: bool,
}

impl Original {
    pub fn new(text: &str, longer_side_px: f32) -> Option<Self> {
        let tree = Tree::from_str(text, &usvg::Options::default(), &usvg::Resolvers::default()).ok()?;
        let (page, ink) = (tree.size(), tree.root().abs_stroke_bounding_box()?);
        let low = Vec2::new(ink.left(), ink.top()).min(Vec2::ZERO);
        let extent = Vec2::new(ink.right(), ink.bottom()).max(Vec2::new(page.width(), page.height())) - low;
        let scale = longer_side_px * (1.0 - 2.0 * MARGIN) / extent.max_element();
        let corner = MARGIN * longer_side_px - low * scale;
        let mut original = Self {
            pixels_from_page: Transform::from_row(scale, 0.0, 0.0, scale, corner.x, corner.y),
            size: (extent * scale + 2.0 * MARGIN * longer_side_px).round().as_uvec2().into(),
            tree: tree.clone(),
            lines: Vec::new(),
            is_line_art: true,
        };
        original.gather(tree.root());
        (!original.lines.is_empty()).then_some(original)
    }

    fn gather(&mut self, group: &Group) {
        for node in group.children() {
            match node {
                Node::Group(group) => self.gather(group),
                Node::Path(path) if path.is_visible() && (path.fill().is_some() || path.stroke().is_some()) => {
                    self.is_line_art &= path.fill().is_none();
                    let placed = path.data().clone().transform(self.pixels_from_page.pre_concat(path.abs_transform()));
                    self.lines.extend(placed.iter().flat_map(flattened));
                }
                _ => {}
            }
        }
    }

    /// With its own widths, caps and colours.
    pub fn as_drawn(&self) -> Option<Pixmap> {
        let mut pixmap = Pixmap::new(self.size[0], self.size[1])?;
        resvg::render(&self.tree, self.pixels_from_page, &mut pixmap.as_mut());
        Some(pixmap)
    }

    /// Every line and outline gone over with one black pen.
    pub fn in_pen(&self, width: f32) -> Option<Pixmap> {
        let mut pixmap = Pixmap::new(self.size[0], self.size[1])?;
        let pen =
            tiny_skia::Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Default::default() };
        for line in &self.lines {
            let mut path = PathBuilder::new();
            path.move_to(line[0].x, line[0].y);
            line[1..].iter().for_each(|point| path.line_to(point.x, point.y));
            pixmap.stroke_path(&path.finish()?, &Paint::default(), &pen, Transform::identity(), None);
        }
        Some(pixmap)
    }
}

fn flattened(path: &tiny_skia::Path) -> Vec<Vec<Vec2>> {
    let at = |point: tiny_skia::Point| Point::new(point.x.into(), point.y.into());
    let element = |segment| match segment {
        PathSegment::MoveTo(to) => PathEl::MoveTo(at(to)),
        PathSegment::LineTo(to) => PathEl::LineTo(at(to)),
        PathSegment::QuadTo(a, to) => PathEl::QuadTo(at(a), at(to)),
        PathSegment::CubicTo(a, b, to) => PathEl::CurveTo(at(a), at(b), at(to)),
        PathSegment::Close => PathEl::ClosePath,
    };
    let mut lines: Vec<Vec<Vec2>> = Vec::new();
    kurbo::flatten(path.segments().map(element).collect::<BezPath>(), 0.02, |element| {
        lines.extend(matches!(element, PathEl::MoveTo(_)).then(Vec::new));
        if let Some(line) = lines.last_mut() {
            let end = element.end_point().map(|end| Vec2::new(end.x as f32, end.y as f32));
            line.extend(end.or(line.first().copied()));
        }
    });
    lines.retain(|line| line.len() > 1);
    lines
}
