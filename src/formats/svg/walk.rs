//! Walking usvg's tree, to turn its groups into clips, translucent groups and pictures. `paths` converts each path.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use kurbo::{Affine, Rect, Shape as _};
use resvg::tiny_skia::BlendMode;

use super::clips::Clips;
use super::masks::MaskOutlines;
use super::paths::{PathConverter, points};
use super::pictures::{self, Siblings, contents, rect};
use super::shapes::affine;
use super::{SvgLayer, images, shadows};
use crate::cel::drawing::{Outline, Paint, Picture, Shape, ShapeGroup, ShapeKind, Stroke};

/// If more children of one group than this have blend modes, they are drawn as one picture. Each picture draws all
/// that is behind it again, so the cost of keeping them apart grows as the square of their number.
const MAX_BLENDED_APART: usize = 32;

/// Everything that a usvg tree draws.
#[derive(Default)]
pub struct TreeContents {
    pub strokes: Vec<Stroke>,
    pub shapes: Vec<Shape>,
    /// The strokes that are under a clip path, as they were before being cut.
    pub unclipped: Vec<Stroke>,
    /// The range of `strokes` that each layer holds.
    pub layers: Vec<Range<usize>>,
}

/// A file as usvg has read it.
pub struct SvgTree {
    pub tree: Arc<usvg::Tree>,
    /// The copy whose filters draw only shadows, if it differs. See [`shadows`].
    pub shadows: Option<Arc<usvg::Tree>>,
    pub art_from_tree: Affine,
    /// The width of one of the viewer's pixels, in the art's units.
    pub pixel: f64,
}

struct TreeWalker<'a> {
    file: &'a SvgTree,
    contents: TreeContents,
    layer_by_id: HashMap<&'a str, usize>,
    clips: Clips,
    paths: PathConverter,
    /// For each group that is open, its children that have been drawn, and whether blend modes inside it stop there.
    drawn: Vec<(Siblings, bool)>,
    /// The innermost enclosing group that has a clip path or is translucent.
    group: Option<Arc<ShapeGroup>>,
    /// The number of pictures that stand in for what is being read. If there are any, it gives only lines for the scope.
    pictured: usize,
    /// Every stroke so far, before any clip cut it.
    outlines: Vec<Outline>,
}

/// Collects all that a file draws, in painting order. The caller adds the file's name to any error.
pub fn walk(file: &SvgTree, layers: &[SvgLayer]) -> Result<TreeContents, String> {
    let mut walker = TreeWalker {
        file,
        contents: TreeContents { layers: vec![0..0; layers.len()], ..TreeContents::default() },
        layer_by_id: layers.iter().enumerate().map(|(index, layer)| (layer.id.as_str(), index)).collect(),
        clips: Clips::default(),
        paths: PathConverter::new(file.pixel),
        drawn: Vec::new(),
        group: None,
        pictured: 0,
        outlines: Vec::new(),
    };
    walker.paths.count(points(file.tree.root(), 1.0))?;
    walker.group(file.tree.root(), Vec::new(), file.art_from_tree, 1.0)?;
    Ok(walker.contents)
}

/// Whether a node, or something in it, is blended with what is behind the node.
fn blends(node: &usvg::Node) -> bool {
    let usvg::Node::Group(group) = node else { return false };
    group.blend_mode() != usvg::BlendMode::Normal || !group.should_isolate() && group.children().iter().any(blends)
}

fn blend_mode(group: &usvg::Group) -> Option<BlendMode> {
    use usvg::BlendMode as Svg;
    Some(match group.blend_mode() {
        Svg::Normal => return None,
        Svg::Multiply | Svg::Darken | Svg::ColorBurn => BlendMode::Multiply,
        Svg::Screen | Svg::Lighten | Svg::ColorDodge | Svg::PlusLighter => BlendMode::Screen,
        Svg::Overlay | Svg::SoftLight | Svg::HardLight => BlendMode::Overlay,
        _ => BlendMode::SourceOver,
    })
}

fn masks(group: &usvg::Group) -> impl Iterator<Item = &usvg::Mask> {
    std::iter::successors(group.mask(), |mask| mask.mask())
}

impl TreeWalker<'_> {
    fn enter(&mut self, opacity: f32, clip: Option<(Vec<Outline>, bool)>) {
        self.group = Some(ShapeGroup { parent: self.group.take(), opacity, clip }.into());
    }

    /// What has been drawn that a blend mode would mix with.
    fn backdrop(&self) -> Vec<Siblings> {
        let isolated = self.drawn.iter().rposition(|(_, is_isolated)| *is_isolated).unwrap_or(0);
        self.drawn[isolated..].iter().map(|(siblings, _)| siblings.clone()).collect()
    }

    /// Reads some nodes with `read`, and gives them a picture that is carried by their lines. The picture goes behind
    /// their paint if it `is_shadow`, and otherwise takes its place.
    fn with_picture(
        &mut self,
        picture: Option<Picture>,
        (is_shadow, group): (bool, Option<Arc<ShapeGroup>>),
        read: impl FnOnce(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        let (number, index, first) = (self.paths.next_number(), self.contents.shapes.len(), self.outlines.len());
        self.pictured += usize::from(!is_shadow);
        read(self)?;
        self.pictured -= usize::from(!is_shadow);
        let Some(picture) = picture else { return Ok(()) };
        let mut outlines = self.outlines[first..].to_vec();
        if outlines.is_empty() {
            let corners = picture.corners().map(|corner| <(f64, f64)>::from(corner.as_dvec2()).into());
            outlines.push(Outline { curve: Stroke::through(corners.into_iter().cycle().take(5)).curve, closed: true });
        }
        let tool = ShapeKind::Picture { last: self.paths.last_number(), is_shadow };
        let paint = Paint::Pictured(picture.into());
        let shape = Shape { number, outlines: outlines.into(), tool, paint, opacity: 1.0, group, is_cropped: false };
        self.contents.shapes.insert(index, shape);
        Ok(())
    }

    /// Opens a group's clips and masks, and the region of its filter.
    fn open_clips(&mut self, group: &usvg::Group, art_from_group: Affine) {
        for path in std::iter::successors(group.clip_path(), |path| path.clip_path()) {
            let clip = self.clips.open_path(path, art_from_group);
            self.enter(1.0, Some(clip));
        }
        let drawn = group.stroke_bounding_box().map(rect).unwrap_or_default();
        let regions = masks(group).map(usvg::Mask::rect).chain(group.filters_bounding_box());
        let regions = regions.map(|region| rect(region.to_rect())).filter(|region| !region.contains_rect(drawn));
        let shown = regions.map(|region| (vec![(art_from_group * region.to_path(1.0), false)], Vec::new()));
        let masked = masks(group).map(|mask| MaskOutlines::new(mask, art_from_group));
        for (shown, hidden) in shown.chain(masked.map(|mask| (mask.shown, mask.hidden))) {
            let clip = self.clips.open(shown, &hidden);
            self.enter(1.0, Some(clip));
        }
    }

    /// Reads the group that is at the end of `route`. `opacity` is that of its ancestors.
    fn group(
        &mut self,
        group: &usvg::Group,
        route: Vec<usize>,
        art_from_parent: Affine,
        opacity: f32,
    ) -> Result<(), String> {
        let art_from_group = art_from_parent * affine(group.transform());
        let (first_stroke, open_clips) = (self.contents.strokes.len(), self.clips.count());
        let (outer, first_shape) = (self.group.clone(), self.contents.shapes.len());
        let (picture, is_shadow) =
            if self.pictured == 0 { self.picture_of(group, &route, art_from_parent) } else { (None, false) };
        self.open_clips(group, art_from_group);
        let solid = self.group.clone();
        if group.opacity().get() < 1.0 {
            self.enter(group.opacity().get(), None);
        }
        let siblings = Siblings { tree: self.file.tree.clone(), route, children: 0..0, art_from_group };
        let read = |walker: &mut Self| walker.children(group, siblings, opacity * group.opacity().get());
        match picture {
            // The picture already has the group's own clips and opacity.
            Some(picture) => self.with_picture(picture, (is_shadow, outer.clone()), read)?,
            None => read(self)?,
        }
        // A translucent group of only one shape is not needed: the shape can take the group's opacity.
        if let [only] = &mut self.contents.shapes[first_shape..]
            && only.group.as_ref().map(Arc::as_ptr) == self.group.as_ref().map(Arc::as_ptr)
        {
            (only.group, only.opacity) = (solid, only.opacity * group.opacity().get());
        }
        self.group = outer;
        self.clips.close_to(open_clips);
        if let Some(layer) = self.layer_by_id.remove(group.id()) {
            self.contents.layers[layer] = first_stroke..self.contents.strokes.len();
        }
        Ok(())
    }

    /// The picture that a group needs, if it needs one, and whether that is only its shadow. The picture itself is
    /// `None` if the group draws nothing.
    fn picture_of(
        &self,
        group: &usvg::Group,
        route: &[usize],
        art_from_parent: Affine,
    ) -> (Option<Option<Picture>>, bool) {
        let (mode, is_filtered) = (blend_mode(group), !group.filters().is_empty());
        let is_soft = masks(group).any(|mask| !MaskOutlines::new(mask, Affine::IDENTITY).is_clip);
        let Some((&index, route)) = route.split_last().filter(|_| mode.is_some() || is_filtered || is_soft) else {
            return (None, false);
        };
        let of = |tree: &Arc<usvg::Tree>| Siblings {
            tree: tree.clone(),
            route: route.into(),
            children: index..index + 1,
            art_from_group: art_from_parent,
        };
        let is_plain = mode.is_none() && !is_soft && group.opacity().get() == 1.0;
        let casts = |copy: &Siblings| {
            is_plain && copy.nodes().first().and_then(contents).is_some_and(|copy| shadows::is_shadow(copy, group))
        };
        let shadow = self.file.shadows.as_ref().map(of).filter(casts);
        let is_shadow = shadow.is_some();
        let mut picture =
            shadow.unwrap_or_else(|| of(&self.file.tree)).picture(mode.map(|mode| (mode, self.backdrop())));
        if let Some(picture) = picture.as_mut().filter(|_| is_filtered) {
            let art_from_group = art_from_parent * affine(group.transform());
            let drawn = group.stroke_bounding_box().map(|own| art_from_group.transform_rect_bbox(rect(own)));
            pictures::tighten(picture, drawn);
        }
        (Some(picture), is_shadow)
    }

    /// Reads all of a group's children. `siblings` stands for none of them.
    fn children(&mut self, group: &usvg::Group, siblings: Siblings, opacity: f32) -> Result<(), String> {
        let (nodes, level) = (group.children(), self.drawn.len());
        self.drawn.push((siblings.clone(), group.should_isolate()));
        let read = |walker: &mut Self, mut range: Range<usize>| {
            range.try_for_each(|index| {
                walker.drawn[level].0.children = 0..index;
                walker.node(&nodes[index], Siblings { children: index..index + 1, ..siblings.clone() }, opacity)
            })
        };
        let blended = Vec::from_iter((0..nodes.len()).filter(|&index| self.pictured == 0 && blends(&nodes[index])));
        if blended.len() > MAX_BLENDED_APART {
            let together = blended[0]..blended[blended.len() - 1] + 1;
            read(self, 0..together.start)?;
            self.drawn[level].0.children = 0..together.start;
            let picture = Siblings { children: together.clone(), ..siblings.clone() }
                .picture(Some((BlendMode::SourceOver, self.backdrop())));
            self.with_picture(picture, (false, self.group.clone()), |walker| read(walker, together.clone()))?;
            read(self, together.end..nodes.len())?;
        } else {
            read(self, 0..nodes.len())?;
        }
        self.drawn.pop();
        Ok(())
    }

    /// Reads one node, which is all that `own` stands for.
    fn node(&mut self, node: &usvg::Node, own: Siblings, opacity: f32) -> Result<(), String> {
        match (node, contents(node)) {
            (_, Some(group)) => {
                self.group(group, [&own.route[..], &[own.children.start]].concat(), own.art_from_group, opacity)
            }
            (usvg::Node::Path(path), _) if path.is_visible() => self.path(path, own.art_from_group, opacity),
            (usvg::Node::Image(image), _) if image.is_visible() => {
                let Some(mut picture) = own.picture(None) else { return Ok(()) };
                let size = self.file.tree.size();
                let page = Rect::new(0.0, 0.0, size.width().into(), size.height().into());
                let lines =
                    images::lines_of(&mut picture, self.file.art_from_tree.transform_rect_bbox(page).size().max_side());
                self.paths.count(lines.iter().map(|line| line.curve.elements().len()).sum())?;
                self.with_picture((self.pictured == 0).then_some(picture), (false, self.group.clone()), |walker| {
                    let shape = walker.paths.last_number();
                    lines.into_iter().try_for_each(|line| walker.add_stroke(Stroke { shape, ..line }))
                })
            }
            _ => Ok(()),
        }
    }

    fn add_stroke(&mut self, stroke: Stroke) -> Result<(), String> {
        if self.pictured > 0 || self.file.shadows.is_some() {
            self.outlines.push(Outline { curve: stroke.curve.clone(), closed: stroke.closed });
        }
        self.contents.unclipped.extend((self.clips.count() > 0).then(|| stroke.clone()));
        self.contents.strokes.extend(self.clips.cut(stroke)?);
        Ok(())
    }

    fn path(&mut self, path: &usvg::Path, art_from_path: Affine, opacity: f32) -> Result<(), String> {
        let Some(converted) = self.paths.convert(path, art_from_path, opacity)? else { return Ok(()) };
        let shapes = converted.shapes.into_iter().filter(|_| self.pictured == 0);
        self.contents.shapes.extend(shapes.map(|shape| Shape { group: self.group.clone(), ..shape }));
        converted.strokes.into_iter().try_for_each(|stroke| self.add_stroke(stroke))?;
        if let Some(fill) = converted.fill.filter(|_| self.clips.count() > 0) {
            let outline = art_from_path * super::curves::curve(path);
            let edges = self.clips.edges_across(&outline, fill, converted.name, self.paths.last_number())?;
            self.paths.count(edges.iter().map(|edge| edge.curve.elements().len()).sum())?;
            self.contents.strokes.extend(edges);
        }
        Ok(())
    }
}
