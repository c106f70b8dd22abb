//! Making a drawing from some of a file's strokes and shapes, cropped to the page, with an uncropped copy beside it.

use std::collections::HashSet;
use std::sync::Arc;

use kurbo::{Rect, Shape as _};

use crate::cel::drawing::{ClipRegion, Drawing, Paint, Shape, Stroke, Style};

/// The outlines of every clip path that applies to `shapes`, without repeats.
fn clip_outlines(shapes: &[Shape]) -> Vec<Stroke> {
    let groups =
        shapes.iter().flat_map(|shape| std::iter::successors(shape.group.as_deref(), |group| group.parent.as_deref()));
    let (mut met, style) = (HashSet::new(), Style { ink: None, fill: None });
    let clips = groups.filter(|&group| met.insert(std::ptr::from_ref(group))).flat_map(|group| &group.clip);
    let outlines = clips.flat_map(|(outlines, _)| outlines);
    outlines
        .map(|outline| Stroke {
            curve: outline.curve.clone(),
            closed: true,
            style,
            name: None,
            shape: Stroke::CLIP,
            is_cropped: false,
        })
        .collect()
}

/// Builds the drawing. `unclipped` holds the uncut strokes of the shapes that have clip paths. With `crop`, whatever
/// lies off the page is hidden.
pub fn drawing<'a>(
    page: Rect,
    crop: bool,
    strokes: impl Iterator<Item = &'a Stroke>,
    unclipped: Vec<&Stroke>,
    shapes: impl Iterator<Item = &'a Shape>,
) -> Drawing {
    let bounds = page.inset(Drawing::PAGE_SLACK * page.size().max_side());
    let window = ClipRegion::from_rect(bounds);
    let on_page = |stroke: &Stroke| {
        let is_inside =
            !crop || (bounds.contains(stroke.ends()[0]) && bounds.contains_rect(stroke.curve.bounding_box()));
        let shows = is_inside || !window.cut(stroke.clone()).is_empty();
        shows.then(|| Stroke { is_cropped: !is_inside, ..stroke.clone() })
    };
    let cropped = |shape: &Shape| {
        let reach = shape.reach().filter(|reach| !crop || reach.overlaps(page))?;
        let paint = match &shape.paint {
            // Some of a picture that is off the page is kept, since it may come on between keys.
            Paint::Pictured(picture) if crop && !picture.is_tiled => {
                Paint::Pictured(picture.within(page.inflate(page.width() / 4.0, page.height() / 4.0)).into())
            }
            paint => paint.clone(),
        };
        Some(Shape { paint, is_cropped: crop && !page.contains_rect(reach), ..shape.clone() })
    };
    let shapes: Vec<_> = shapes.filter_map(cropped).collect();
    let of = |strokes: Vec<Stroke>| Drawing { shapes: Some(shapes.clone()), ..Drawing::new(page, strokes) };
    let uncropped: Vec<_> = strokes.filter_map(on_page).collect();
    let unclipped = (!unclipped.is_empty()).then(|| {
        let clipped: HashSet<_> = unclipped.iter().map(|stroke| stroke.shape).collect();
        let free = uncropped.iter().filter(|stroke| !clipped.contains(&stroke.shape)).cloned();
        let mut strokes: Vec<_> =
            free.chain(unclipped.into_iter().filter_map(on_page)).chain(clip_outlines(&shapes)).collect();
        strokes.sort_by_key(|stroke| stroke.shape);
        Arc::new(of(strokes))
    });
    if uncropped.iter().all(|stroke| !stroke.is_cropped) {
        return Drawing { unclipped, ..of(uncropped) };
    }
    let cut = |stroke: &Stroke| match stroke.is_cropped {
        true => window.cut(Stroke { is_cropped: false, ..stroke.clone() }),
        false => vec![stroke.clone()],
    };
    let cut = of(uncropped.iter().flat_map(cut).collect());
    Drawing { uncropped: Some(of(uncropped).into()), unclipped, ..cut }
}
