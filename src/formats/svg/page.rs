//! Finding an SVG's page, and its size on paper.

use std::path::Path;

use kurbo::{Affine, Rect, Size};
use svgtypes::{Length, LengthUnit};
use usvg::roxmltree::Node;

use super::source::{Edits, line_of};
use crate::cel::drawing::{PageMeasure, PageUnit, Stroke};
use crate::cel::error::{Error, Result};
use crate::cel::limits;

/// CSS has this many pixels to the inch.
pub const PX_AN_INCH: f64 = 96.0;

/// The page that a file states.
pub struct StatedPage {
    pub page: Rect,
    pub unit: PageUnit,
    /// The transform from usvg's coordinates to the page's.
    pub art_from_tree: Affine,
}

/// A length in inches, unless it is a share of the window.
fn inches(Length { number, unit }: Length) -> Option<f64> {
    let an_inch = match unit {
        LengthUnit::None | LengthUnit::Px => PX_AN_INCH,
        LengthUnit::Em => PX_AN_INCH / 16.0,
        LengthUnit::Ex => PX_AN_INCH / 8.0,
        LengthUnit::In => 1.0,
        LengthUnit::Cm => 2.54,
        LengthUnit::Mm => 25.4,
        LengthUnit::Pt => 72.0,
        LengthUnit::Pc => 6.0,
        _ => return None,
    };
    Some(number / an_inch)
}

impl StatedPage {
    /// The page that the viewBox gives, or else the width and height. If there is a viewBox, the width and height are
    /// removed, so that usvg only moves the viewBox to the origin, unscaled.
    pub fn take(path: &Path, root: Node, edits: &mut Edits) -> Result<Option<Self>> {
        let refuse = |cause: String| Error::input_at(path, line_of(root), cause);
        let lengths = ["width", "height"].map(|name| root.attribute(name)?.trim().parse::<Length>().ok());
        if lengths.iter().flatten().any(|length| length.number <= 0.0) {
            return Err(refuse("the page's width and height must be above zero".into()));
        }
        use LengthUnit::{Cm, In, Mm, Pc, Pt};
        let is_on_paper = lengths.iter().flatten().any(|length| matches!(length.unit, In | Cm | Mm | Pt | Pc));
        let unit = if is_on_paper { PageUnit::Physical } else { PageUnit::Nominal };
        let [width, height] = lengths.map(|length| inches(length?));
        let Some(text) = root.attribute("viewBox") else {
            return Ok(width.zip(height).map(|size| Self {
                page: (Size::from(size) * PX_AN_INCH).to_rect(),
                unit: unit(PX_AN_INCH.recip()),
                art_from_tree: Affine::IDENTITY,
            }));
        };
        let usable = |view: &svgtypes::ViewBox| {
            view.w.min(view.h) > 1e-9
                && [view.x, view.y, view.w, view.h].iter().all(|number| number.abs() <= limits::MAGNITUDE)
        };
        let view = text.parse().ok().filter(usable);
        let view = view.ok_or_else(|| {
            refuse(format!("viewBox=\"{text}\" must be four numbers, with a width and height above zero"))
        })?;
        edits.remove_attribute(root, "width");
        edits.remove_attribute(root, "height");
        let is_stretched = root.attribute("preserveAspectRatio") == Some("none");
        let stretch =
            width.zip(height).filter(|_| is_stretched).map_or(1.0, |(width, height)| height / width * view.w / view.h);
        let art_from_tree = Affine::scale_non_uniform(1.0, stretch) * Affine::translate((view.x, view.y));
        let page = art_from_tree.transform_rect_bbox(Rect::new(0.0, 0.0, view.w, view.h));
        let each = [(width, page.width()), (height, page.height())].map(|(inches, units)| Some(inches? / units));
        Ok(Some(Self {
            page,
            unit: each.into_iter().flatten().reduce(f64::min).map(unit).unwrap_or_default(),
            art_from_tree,
        }))
    }

    pub fn measure(&self) -> PageMeasure {
        PageMeasure { size: self.page.size(), unit: self.unit }
    }

    /// The same page in the units of another file's.
    pub fn in_units_of(self, first: Option<PageMeasure>) -> Self {
        let scale = first.map_or(1.0, |first| self.measure().scale_to(first));
        Self {
            page: self.page.scale_from_origin(scale),
            unit: self.unit.scaled(scale),
            art_from_tree: self.art_from_tree.then_scale(scale),
        }
    }
}

/// Makes a page for a file that states none, from the bounds of its strokes plus a margin.
pub fn page_around(strokes: &[Stroke]) -> Rect {
    let bounds =
        strokes.iter().map(|stroke| stroke.curve.control_box().union_pt(stroke.ends()[0])).reduce(|a, b| a.union(b));
    let bounds = bounds.unwrap_or(Rect::new(0.0, 0.0, 100.0, 100.0));
    let margin = (bounds.size().max_side() * 0.05).max(1e-3);
    bounds.inflate(margin, margin)
}
