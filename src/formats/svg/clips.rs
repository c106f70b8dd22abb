//! Cutting strokes to clip paths and masks, for the scope. The colour look clips its paint as it is drawn.

use std::cmp::Ordering;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Shape as _};

use super::booleans::{FilledOutline, within, without};
use super::curves::{curve, subpaths};
use super::pictures::contents;
use super::shapes::affine;
use crate::cel::drawing::{ClipRegion, Fill, Outline, Stroke, Style};

/// The limit on the number of segments times the number of clip edges. This is about two seconds of cutting.
const MAX_CLIP_WORK: usize = 1_000_000_000;

/// The geometry of one clip path or mask.
#[derive(Default)]
struct ClipShape {
    window: ClipRegion,
    /// The closed curves that it is made of.
    outlines: Vec<BezPath>,
}

/// The stack of clip paths of the groups being read, outermost first. The caller adds the file's name to any error.
#[derive(Default)]
pub struct Clips {
    open: Vec<ClipShape>,
    /// The work done so far, counted against [`MAX_CLIP_WORK`].
    work: usize,
}

/// The shapes of a clip path's group, each cut by any clip path of its own.
fn shapes_of(group: &usvg::Group, art_from_parent: Affine) -> Vec<FilledOutline> {
    let art_from_group = art_from_parent * affine(group.transform());
    let of_node = |node: &usvg::Node| match (node, contents(node)) {
        (_, Some(group)) => shapes_of(group, art_from_group),
        (usvg::Node::Path(path), _) if path.is_visible() => {
            vec![(art_from_group * curve(path), path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd))]
        }
        _ => Vec::new(),
    };
    let clips = std::iter::successors(group.clip_path(), |path| path.clip_path());
    clips.fold(group.children().iter().flat_map(of_node).collect(), |shapes: Vec<_>, path| {
        vec![within(&shapes, &shapes_of(path.root(), art_from_group * affine(path.transform())))]
    })
}

fn spend(clip_work: &mut usize, more: usize) -> Result<(), String> {
    *clip_work += more;
    if *clip_work > MAX_CLIP_WORK {
        return Err("its clip paths are too intricate for this many lines; apply them in the editor".into());
    }
    Ok(())
}

fn cut_all(
    strokes: Vec<Stroke>,
    window: &ClipRegion,
    cut: fn(&ClipRegion, Stroke) -> Vec<Stroke>,
    clip_work: &mut usize,
) -> Result<Vec<Stroke>, String> {
    spend(clip_work, strokes.iter().map(|stroke| stroke.curve.elements().len() * window.edge_count()).sum())?;
    Ok(strokes.into_iter().flat_map(|stroke| cut(window, stroke)).collect())
}

impl Clips {
    pub fn count(&self) -> usize {
        self.open.len()
    }

    /// Pushes a clip path onto the stack. See [`Self::open`].
    pub fn open_path(&mut self, path: &usvg::ClipPath, art_from_group: Affine) -> (Vec<Outline>, bool) {
        self.open(shapes_of(path.root(), art_from_group * affine(path.transform())), &[])
    }

    /// Pushes a clip to all of `shown` that is outside `hidden`. It returns the outlines and whether they are even-odd,
    /// for a [`ShapeGroup`](crate::cel::drawing::ShapeGroup).
    pub fn open(&mut self, mut shown: Vec<FilledOutline>, hidden: &[FilledOutline]) -> (Vec<Outline>, bool) {
        // Under the even-odd rule, outlines that overlap would cancel.
        if !hidden.is_empty() || shown.len() > 1 && shown.iter().any(|(_, even_odd)| *even_odd) {
            shown = vec![without(&shown, hidden)];
        }
        let mut clip = ClipShape::default();
        for (outline, even_odd) in &shown {
            clip.window.add(outline, *even_odd);
            // Make all outlines wind the same way, so that they do not cancel where they overlap.
            let outline = if outline.area() < 0.0 { &outline.reverse_subpaths() } else { outline };
            clip.outlines.extend(subpaths(outline, true).into_iter().filter(|part| part.1).map(|part| part.0));
        }
        let outlines = clip.outlines.iter().map(|curve| Outline { curve: curve.clone(), closed: true }).collect();
        self.open.push(clip);
        (outlines, shown.iter().any(|(_, even_odd)| *even_odd))
    }

    /// Pops all but the first `count` clips.
    pub fn close_to(&mut self, count: usize) {
        self.open.truncate(count);
    }

    /// The pieces of `stroke` that are inside every open clip.
    pub fn cut(&mut self, stroke: Stroke) -> Result<Vec<Stroke>, String> {
        self.open
            .iter()
            .try_fold(vec![stroke], |pieces, clip| cut_all(pieces, &clip.window, ClipRegion::cut, &mut self.work))
    }

    /// The pieces of the open clips' outlines that cross a shape's fill. An edge shared by two outlines is given once.
    pub fn edges_across(
        &mut self,
        outline: &BezPath,
        fill: Fill,
        name: Option<Arc<str>>,
        shape: u32,
    ) -> Result<Vec<Stroke>, String> {
        let (mut area, bounds) = (ClipRegion::default(), outline.control_box());
        area.add(outline, fill.even_odd);
        let (style, work) = (Style { ink: None, fill: Some(fill) }, &mut self.work);
        let mut edges = Vec::new();
        for (index, clip) in self.open.iter().enumerate() {
            spend(work, clip.window.edge_count())?;
            let mut pieces = Vec::new();
            for curve in &clip.outlines {
                let near = curve.segments().filter(|segment| segment.bounding_box().overlaps(bounds)).count();
                if near > 0 {
                    spend(work, near * area.edge_count())?;
                    let whole = Stroke {
                        curve: curve.clone(),
                        closed: true,
                        style,
                        name: name.clone(),
                        shape,
                        is_cropped: false,
                    };
                    pieces.extend(area.cut_short(whole));
                }
            }
            for (other, ClipShape { window, .. }) in self.open.iter().enumerate() {
                let cut = match other.cmp(&index) {
                    Ordering::Less => ClipRegion::cut_short,
                    Ordering::Equal => ClipRegion::uncovered,
                    Ordering::Greater => ClipRegion::cut,
                };
                pieces = cut_all(pieces, window, cut, work)?;
            }
            edges.extend(pieces);
        }
        Ok(edges)
    }
}
