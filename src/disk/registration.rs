//! Lining a scan up with the first key of its plane.

use kurbo::{Affine, Point, Rect};

use crate::cel::drawing::{Drawing, PageMeasure};

/// The transform that turns, scales and moves one pair of points onto another.
fn taking(from: [Point; 2], to: [Point; 2]) -> Affine {
    let [own, other] = [from, to].map(|[start, end]| {
        Affine::new([end.x - start.x, end.y - start.y, start.y - end.y, end.x - start.x, start.x, start.y])
    });
    other * own.inverse()
}

fn transform(scan: &mut Drawing, by: Affine, page: Rect) {
    let scale = by.determinant().abs().sqrt() as f32;
    for stroke in &mut scan.strokes {
        stroke.curve.apply_affine(by);
        stroke.style.ink.iter_mut().for_each(|ink| ink.width *= scale);
    }
    (scan.page, scan.pegs) = (page, scan.pegs.map(|pegs| pegs.map(|peg| by * peg)));
}

/// Moves a scan, which is measured in its pixels, onto the first key's page. That is done by their peg holes if both have
/// them, and otherwise by their resolutions. `own` is the page that the scan's file states.
pub fn register(
    scan: &mut Drawing,
    own: Option<PageMeasure>,
    first_page: Option<PageMeasure>,
    first_scan: Option<&Drawing>,
) {
    if let Some((pegs, first @ &Drawing { pegs: Some(first_pegs), .. })) = scan.pegs.zip(first_scan) {
        scan.unit = first.unit;
        transform(scan, taking(pegs, first_pegs), first.page);
    } else if let Some(own) = own {
        let scale = first_page.map_or(1.0, |first| own.scale_to(first));
        scan.unit = own.unit.scaled(scale);
        // A fax's pixels are not square.
        let by = Affine::scale_non_uniform(scale * own.size.width / scan.page.width(), scale);
        transform(scan, by, (own.size * scale).to_rect());
    }
}
