//! Writes a sketch as an ordinary SVG file, with any gradients, pictures, clips and translucent groups that it came with.

use std::fmt::{Result, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::UVec2;
use kurbo::{Affine, Cap, Join, PathEl, Point};

use super::Sketch;
use crate::cel::colour::hex;
use crate::cel::drawing::{
    Outline, PageUnit, Paint, Picture, Pigment, Shape, ShapeGroup, ShapeKind, Spread, TOLERANCE_PX, picture_px_each,
};
use crate::formats::svg::PX_AN_INCH;
use crate::formats::{image, png};

/// Pictures are written as finely as if the page's longer side had this many pixels.
const PAGE_PX: f64 = 2048.0;

#[derive(Default)]
struct Writer {
    text: String,
    /// The groups whose tags are still open, outermost first.
    open: Vec<Arc<ShapeGroup>>,
    ids: usize,
    /// The pixels for each unit of the page with which pictures are written.
    px_each: f64,
    /// The `href` of each pattern's picture so far, with the picture unmoved.
    tiles: Vec<(Picture, String)>,
}

fn colour(pigment: Pigment) -> String {
    hex(if let Pigment::Art(codes) | Pigment::Fixed(codes) = pigment { codes } else { [0; 3] })
}

/// Joins numbers with spaces. They are read back as `f32`, so no more precision than that is written.
fn list(numbers: impl IntoIterator<Item = f64>) -> String {
    Vec::from_iter(numbers.into_iter().map(|number| (number as f32).to_string())).join(" ")
}

fn data(outlines: &[Outline], path_from_art: Affine) -> String {
    let mut data = String::new();
    let points = |points: &[Point]| list(points.iter().map(|&at| path_from_art * at).flat_map(|at| [at.x, at.y]));
    for outline in outlines {
        data.extend(outline.curve.iter().map(|element| match element {
            PathEl::MoveTo(to) => format!("M{}", points(&[to])),
            PathEl::LineTo(to) => format!("L{}", points(&[to])),
            PathEl::QuadTo(control, to) => format!("Q{}", points(&[control, to])),
            PathEl::CurveTo(first, second, to) => format!("C{}", points(&[first, second, to])),
            PathEl::ClosePath => String::new(),
        }));
        data += if outline.closed {
            "Z"
        } else if outline.curve.elements().len() == 1 {
            "h0"
        } else {
            ""
        };
    }
    data
}

/// The attributes that embed a picture as a PNG image, with one unit for each pixel.
fn embedded(picture: &Picture, size: UVec2) -> String {
    let (mut pixels, mut bytes) = (picture.draw(size), Vec::new());
    image::straighten(&mut pixels);
    // Writing to memory cannot fail.
    let _ = png::write(&mut bytes, size.into(), pixels, true, None);
    format!(r#"width="{}" height="{}" href="data:image/png;base64,{}""#, size.x, size.y, BASE64_STANDARD.encode(bytes))
}

/// The transform to the page from the pixels of a picture that is drawn at `size`.
fn art_from_pixel(picture: &Picture, size: UVec2) -> Affine {
    Affine::new(picture.cel_from_window().to_cols_array().map(f64::from))
        * Affine::scale_non_uniform(f64::from(size.x).recip(), f64::from(size.y).recip())
}

impl Writer {
    /// Writes a picture as a filter of the lines that carry it, so that it is read back with those lines.
    fn picture(&mut self, shape: &Shape, picture: &Picture, is_shadow: bool) -> Result {
        self.enter(shape.group.as_ref())?;
        let (id, size) = (self.id(), picture.size_at(self.px_each));
        let region = format!(r#"filterUnits="userSpaceOnUse" x="0" y="0" width="{}" height="{}""#, size.x, size.y);
        write!(self.text, r#"<filter id="{id}" {region} color-interpolation-filters="sRGB">"#)?;
        writeln!(self.text, r#"<feImage x="0" y="0" {}/></filter>"#, embedded(picture, size))?;
        let placed = art_from_pixel(picture, size);
        // A shadow's lines are written with their own paint.
        let lines = if is_shadow { String::new() } else { data(&shape.outlines, placed.inverse()) };
        write!(self.text, r#"<g transform="matrix({})" opacity="{}" "#, list(placed.as_coeffs()), shape.opacity)?;
        writeln!(self.text, r#"filter="url(#{id})"><path d="{lines}" stroke="black"/></g>"#)
    }

    /// Writes a pattern, and returns the value of an attribute that paints with it. Patterns of one tile share its image.
    fn pattern(&mut self, picture: &Picture, path_from_art: Affine) -> std::result::Result<String, std::fmt::Error> {
        let (size, mut unmoved) = (picture.size_at(self.px_each), picture.clone());
        unmoved.cel_from_own = glam::Affine2::from_scale(size.as_vec2());
        let tile = match self.tiles.iter().find(|(known, _)| *known == unmoved) {
            Some((_, id)) => id.clone(),
            None => {
                let id = self.id();
                writeln!(self.text, r#"<defs><image id="{id}" {}/></defs>"#, embedded(picture, size))?;
                self.tiles.push((unmoved, id.clone()));
                id
            }
        };
        let (id, matrix) = (self.id(), list((path_from_art * art_from_pixel(picture, size)).as_coeffs()));
        write!(
            self.text,
            r#"<pattern id="{id}" patternUnits="userSpaceOnUse" width="{}" height="{}" "#,
            size.x, size.y
        )?;
        writeln!(self.text, r##"patternTransform="matrix({matrix})"><use href="#{tile}"/></pattern>"##)?;
        Ok(format!("url(#{id})"))
    }

    fn id(&mut self) -> String {
        self.ids += 1;
        format!("n{}", self.ids)
    }

    fn enter(&mut self, group: Option<&Arc<ShapeGroup>>) -> Result {
        let mut wanted: Vec<_> = std::iter::successors(group, |group| group.parent.as_ref()).cloned().collect();
        wanted.reverse();
        let shared = self.open.iter().zip(&wanted).take_while(|(open, wanted)| Arc::ptr_eq(open, wanted)).count();
        self.text += &"</g>\n".repeat(self.open.len() - shared);
        for group in &wanted[shared..] {
            let mut clipped = String::new();
            if let Some((outlines, even_odd)) = &group.clip {
                let (id, data, rule) =
                    (self.id(), data(outlines, Affine::IDENTITY), if *even_odd { "evenodd" } else { "nonzero" });
                writeln!(self.text, r#"<clipPath id="{id}"><path d="{data}" clip-rule="{rule}"/></clipPath>"#)?;
                clipped = format!(r#" clip-path="url(#{id})""#);
            }
            writeln!(self.text, r#"<g opacity="{}"{clipped}>"#, group.opacity)?;
        }
        self.open = wanted;
        Ok(())
    }

    /// The value of a `fill` or `stroke` attribute for a paint. A gradient's definition is written out first.
    fn paint(&mut self, paint: &Paint, path_from_art: Affine) -> std::result::Result<String, std::fmt::Error> {
        if let Paint::Pictured(picture) = paint {
            return self.pattern(picture, path_from_art);
        }
        let Some(gradient) = paint.gradient() else {
            return Ok(if let Paint::Flat(tone) = paint { colour(tone.pigments[0]) } else { "none".into() });
        };
        let (kind, form) = match gradient.focus {
            Some(focus) => {
                ("radial", format!(r#"cx="0" cy="0" r="1" fx="{}" fy="{}" fr="{}""#, focus.x, focus.y, focus.z))
            }
            None => ("linear", r#"x1="0" y1="0" x2="1" y2="0""#.into()),
        };
        let spread = match gradient.spread {
            Spread::Pad => "pad",
            Spread::Reflect => "reflect",
            Spread::Repeat => "repeat",
        };
        let matrix =
            list((path_from_art * Affine::new(gradient.cel_from_own.to_cols_array().map(f64::from))).as_coeffs());
        let id = self.id();
        write!(self.text, r#"<{kind}Gradient id="{id}" {form} spreadMethod="{spread}" "#)?;
        write!(self.text, r#"gradientUnits="userSpaceOnUse" gradientTransform="matrix({matrix})">"#)?;
        for stop in gradient.stops.iter() {
            write!(
                self.text,
                r#"<stop offset="{}" stop-color="{}" stop-opacity="{}"/>"#,
                stop.offset,
                colour(stop.pigment),
                stop.opacity
            )?;
        }
        writeln!(self.text, "</{kind}Gradient>")?;
        Ok(format!("url(#{id})"))
    }

    /// Writes one `<path>`, for a single shape or for a fill together with the ink on its outline.
    fn path(&mut self, shapes: &[Shape]) -> Result {
        if let (ShapeKind::Picture { is_shadow, .. }, Paint::Pictured(picture)) = (shapes[0].tool, &shapes[0].paint) {
            return self.picture(&shapes[0], picture, is_shadow);
        }
        self.enter(shapes[0].group.as_ref())?;
        let nib = shapes.iter().find_map(|shape| if let ShapeKind::Ink(nib) = shape.tool { Some(nib) } else { None });
        let slant = nib.map(|nib| nib.slant).filter(|slant| !slant.abs_diff_eq(glam::Mat2::IDENTITY, 1e-4));
        let art_from_path = slant
            .map(|slant| slant.to_cols_array().map(f64::from))
            .map(|[a, b, c, d]| Affine::new([a, b, c, d, 0.0, 0.0]));
        let (path_from_art, mut style) = (art_from_path.unwrap_or_default().inverse(), String::new());
        let mut say =
            |name: &str, value: Option<String>| style.extend(value.map(|value| format!(r#" {name}="{value}""#)));
        say("transform", art_from_path.map(|matrix| format!("matrix({})", list(matrix.as_coeffs()))));
        say("paint-order", (shapes.len() > 1 && matches!(shapes[0].tool, ShapeKind::Ink(_))).then(|| "stroke".into()));
        for shape in shapes {
            let (paint, opacity) =
                (self.paint(&shape.paint, path_from_art)?, (shape.opacity < 1.0).then(|| shape.opacity.to_string()));
            match shape.tool {
                ShapeKind::Picture { .. } => {}
                ShapeKind::Fill { even_odd } => {
                    say("fill", Some(paint));
                    say("fill-opacity", opacity);
                    say("fill-rule", even_odd.then(|| "evenodd".into()));
                }
                ShapeKind::Ink(nib) => {
                    say("stroke", Some(paint));
                    say("stroke-opacity", opacity);
                    say("stroke-width", Some(nib.width.to_string()));
                    say(
                        "stroke-linecap",
                        (nib.caps[0] != Cap::Round).then(|| format!("{:?}", nib.caps[0]).to_lowercase()),
                    );
                    say("stroke-linejoin", (nib.join != Join::Round).then(|| format!("{:?}", nib.join).to_lowercase()));
                    say("stroke-miterlimit", (nib.join == Join::Miter).then(|| nib.miter_limit.to_string()));
                }
            }
        }
        writeln!(self.text, r#"<path d="{}"{style}/>"#, data(&shapes[0].outlines, path_from_art))
    }

    fn sketch(&mut self, Sketch { page, unit, figures, .. }: &Sketch) -> Result {
        let view = list([page.x0, page.y0, page.width(), page.height()]);
        write!(self.text, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" "#)?;
        let stated = match *unit {
            PageUnit::Physical(inches) => Some((page.size() * inches, "in")),
            PageUnit::Nominal(inches) => Some((page.size() * inches * PX_AN_INCH, "")),
            PageUnit::Unknown => None,
        };
        if let Some((size, unit)) = stated {
            write!(self.text, r#"width="{}{unit}" height="{}{unit}" "#, size.width as f32, size.height as f32)?;
        }
        let shapes = figures.iter().flat_map(|figure| &*figure.0);
        self.px_each = picture_px_each(shapes, TOLERANCE_PX * page.size().max_side() / PAGE_PX);
        writeln!(self.text, r#"fill="none" stroke-linecap="round" stroke-linejoin="round">"#)?;
        let is_ink = |shape: &Shape| matches!(shape.tool, ShapeKind::Ink(_));
        let is_picture = |shape: &Shape| matches!(shape.tool, ShapeKind::Picture { .. });
        for figure in figures {
            figure
                .0
                .chunk_by(|a, b| is_ink(a) != is_ink(b) && a.outlines == b.outlines && !is_picture(a) && !is_picture(b))
                .try_for_each(|shapes| self.path(shapes))?;
        }
        self.enter(None)?;
        writeln!(self.text, "</svg>")
    }
}

pub fn write(sketch: &Sketch) -> String {
    let mut writer = Writer::default();
    // Writing to a string cannot fail.
    let _ = writer.sketch(sketch);
    writer.text
}
