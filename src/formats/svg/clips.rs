//! Cutting strokes to clip paths, for the scope. The colour look clips its paint as it is drawn.

use std::cmp::Ordering;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Shape as _};

use super::curves::{curve, subpaths};
use super::shapes::affine;
use crate::cel::drawing::{ClipRegion, Fill, Outline, Stroke, Style};

/// Segments times clip edges: about two seconds of cutting.
const MAX_CLIP_WORK: usize = 1_000_000_000;

/// A clip path.
#[derive(Default)]
struct ClipShape {
    window: ClipRegion,
    /// The closed curves that it is made of.
    outlines: Vec<BezPath>,
    /// Whether any of its paths is even-odd.
    even_odd: bool,
}

/// The clips of the groups now open, from the outermost. An error is its cause alone.
#[derive(Default)]
pub struct Clips {
    open: Vec<ClipShape>,
    /// All that has been spent of [`MAX_CLIP_WORK`].
    work: usize,
}

/// Adds to `clip` the shapes of a clip path's group.
fn widen(clip: &mut ClipShape, group: &usvg::Group, art_from_parent: Affine) {
    let art_from_group = art_from_parent * affine(group.transform());
    for node in group.children() {
        match node {
            usvg::Node::Group(group) => widen(clip, group, art_from_group),
            usvg::Node::Text(text) => widen(clip, text.flattened(), art_from_group),
            usvg::Node::Path(path) if path.is_visible() => {
                let even_odd = path.fill().is_some_and(|fill| fill.rule() == usvg::FillRule::EvenOdd);
                let outline = art_from_group * curve(path);
                clip.window.add(&outline, even_odd);
                clip.even_odd |= even_odd;
                // All wind one way, so that where two overlap they do not cancel.
                let outline = if outline.area() < 0.0 { outline.reverse_subpaths() } else { outline };
                clip.outlines.extend(subpaths(&outline, true).into_iter().filter(|part| part.1).map(|part| part.0));
            }
            _ => {}
        }
    }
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

    /// Opens one more, and returns it as a [`Group`](crate::cel::drawing::Group) has it.
    pub fn open(&mut self, path: &usvg::ClipPath, art_from_group: Affine) -> (Vec<Outline>, bool) {
        let mut clip = ClipShape::default();
        widen(&mut clip, path.root(), art_from_group * affine(path.transform()));
        let outlines = clip.outlines.iter().map(|curve| Outline { curve: curve.clone(), closed: true });
        let opened = (outlines.collect(), clip.even_odd);
        self.open.push(clip);
        opened
    }

    /// Closes all but the first `count`.
    pub fn close_to(&mut self, count: usize) {
        self.open.truncate(count);
    }

    /// The pieces of `stroke` that are inside them all.
    pub fn cut(&mut self, stroke: Stroke) -> Result<Vec<Stroke>, String> {
        self.open
            .iter()
            .try_fold(vec![stroke], |pieces, clip| cut_all(pieces, &clip.window, ClipRegion::cut, &mut self.work))
    }

    /// Where their outlines cross the fill of a `shape`. An edge that two outlines share is given once.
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
