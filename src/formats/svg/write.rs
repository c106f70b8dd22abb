//! Writes shapes as an ordinary SVG file, with their gradients, pictures, clips and translucent groups.

use std::fmt::{Result, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DVec2, UVec2};
use kurbo::{Affine, Cap, Join, PathEl, Point, Rect};

use super::PX_AN_INCH;
use super::layers::INKSCAPE;
use crate::cel::colour::hex;
use crate::cel::drawing::{
    Outline, PageUnit, Paint, Picture, Pigment, Shape, ShapeGroup, ShapeKind, Spread, TOLERANCE_PX, picture_px_each,
};
use crate::formats::text::escape_xml;
use crate::formats::{image, png};

/// Pictures are written as finely as if the page's longer side had this many pixels.
const PAGE_PX: f64 = 2048.0;

/// How a layer is laid over those before it.
#[derive(Clone, Copy)]
pub struct LayerStyle {
    pub opacity: f64,
    /// The σ of its blur, in the page's units.
    pub blur: Option<f64>,
    /// Whether it only lightens what is behind it.
    pub glows: bool,
}

impl LayerStyle {
    pub const PLAIN: Self = Self { opacity: 1.0, blur: None, glows: false };
}

/// An SVG file that is being written. Writing to a string cannot fail, so the results of its own steps are dropped.
#[derive(Default)]
pub struct SvgWriter {
    page: Rect,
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
    let mut pixels = picture.draw(size);
    image::straighten(&mut pixels);
    embedded_pixels(pixels, size)
}

/// The attributes that embed rows of sRGB with straight alpha.
fn embedded_pixels(pixels: Vec<[u8; 4]>, size: UVec2) -> String {
    let mut bytes = Vec::new();
    // Writing to memory cannot fail.
    let _ = png::write(&mut bytes, size.into(), pixels, true, None);
    format!(r#"width="{}" height="{}" href="data:image/png;base64,{}""#, size.x, size.y, BASE64_STANDARD.encode(bytes))
}

/// The transform to the page from the pixels of a picture that is drawn at `size`.
fn art_from_pixel(picture: &Picture, size: UVec2) -> Affine {
    Affine::new(picture.cel_from_window().to_cols_array().map(f64::from))
        * Affine::scale_non_uniform(f64::from(size.x).recip(), f64::from(size.y).recip())
}

impl SvgWriter {
    /// Writes a picture. If lines carry it, it is written as their filter, so that it is read back with them.
    fn picture(&mut self, shape: &Shape, picture: &Picture, is_shadow: bool) -> Result {
        self.enter(shape.group.as_ref())?;
        let (id, size) = (self.id(), picture.size_at(self.px_each));
        if shape.outlines.is_empty() {
            let (matrix, image) = (list(art_from_pixel(picture, size).as_coeffs()), embedded(picture, size));
            return writeln!(self.text, r#"<image transform="matrix({matrix})" opacity="{}" {image}/>"#, shape.opacity);
        }
        let (mut placed, mut region, mut source) =
            (art_from_pixel(picture, size), size.as_dvec2(), embedded(picture, size));
        // A filter cannot be turned, so a picture that is turned is an element of its own, which an upright filter shows.
        if let [_, b, c, ..] = placed.as_coeffs()
            && b.abs().max(c.abs()) > 1e-6 * placed.determinant().abs().sqrt()
        {
            let (around, each) = (placed.transform_rect_bbox(Rect::new(0.0, 0.0, region.x, region.y)), self.px_each);
            let upright = Affine::translate(around.origin().to_vec2()) * Affine::scale(each.recip());
            let matrix = list((upright.inverse() * placed).as_coeffs());
            writeln!(self.text, r#"<defs><image id="{id}-image" transform="matrix({matrix})" {source}/></defs>"#)?;
            (placed, region) = (upright, (DVec2::new(around.width(), around.height()) * each).ceil());
            source = format!(r##"href="#{id}-image""##);
        }
        write!(self.text, r#"<filter id="{id}" filterUnits="userSpaceOnUse" x="0" y="0" "#)?;
        write!(self.text, r#"width="{}" height="{}" color-interpolation-filters="sRGB">"#, region.x, region.y)?;
        writeln!(self.text, r#"<feImage x="0" y="0" {source}/></filter>"#)?;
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

    pub fn new(page: Rect, unit: PageUnit) -> Self {
        let view = list([page.x0, page.y0, page.width(), page.height()]);
        let stated = match unit {
            PageUnit::Physical(inches) => Some((page.size() * inches, "in")),
            PageUnit::Nominal(inches) => Some((page.size() * inches * PX_AN_INCH, "")),
            PageUnit::Unknown => None,
        };
        let size = stated.map(|(size, unit)| {
            format!(r#"width="{}{unit}" height="{}{unit}" "#, size.width as f32, size.height as f32)
        });
        let text = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:inkscape=\"{INKSCAPE}\" viewBox=\"{view}\" {}\
             fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n",
            size.unwrap_or_default()
        );
        Self { page, text, ..Self::default() }
    }

    /// Writes shapes from back to front. Each item of `figures` is kept apart from the others.
    pub fn shapes<'a>(&mut self, figures: impl Iterator<Item = &'a [Shape]> + Clone) {
        self.px_each = picture_px_each(figures.clone().flatten(), TOLERANCE_PX * self.page.size().max_side() / PAGE_PX);
        let is_ink = |shape: &Shape| matches!(shape.tool, ShapeKind::Ink(_));
        let is_picture = |shape: &Shape| matches!(shape.tool, ShapeKind::Picture { .. });
        let is_one_path = |a: &Shape, b: &Shape| {
            is_ink(a) != is_ink(b) && a.outlines == b.outlines && !is_picture(a) && !is_picture(b)
        };
        let mut paths = figures.flat_map(|figure| figure.chunk_by(is_one_path));
        let _ = paths.try_for_each(|shapes| self.path(shapes)).and_then(|()| self.enter(None));
    }

    /// Writes rows of sRGB with straight alpha, one to each unit of the page, with their top left corner at `corner`.
    pub fn image(&mut self, corner: UVec2, size: UVec2, pixels: Vec<[u8; 4]>) {
        let _ = writeln!(self.text, r#"<image x="{}" y="{}" {}/>"#, corner.x, corner.y, embedded_pixels(pixels, size));
    }

    /// Writes a named layer, which holds whatever `contents` writes.
    pub fn layer(
        &mut self,
        name: &str,
        LayerStyle { opacity, blur, glows }: LayerStyle,
        contents: impl FnOnce(&mut Self),
    ) {
        let (id, name, mut style) = (self.id(), escape_xml(name), String::new());
        style.extend((opacity < 1.0).then(|| format!(r#" opacity="{}""#, opacity as f32)));
        style.extend(glows.then_some(r#" style="mix-blend-mode:screen""#));
        if let Some(sigma) = blur {
            let Rect { x0, y0, x1, y1 } = self.page.inset(3.0 * sigma).expand();
            let region =
                format!(r#"filterUnits="userSpaceOnUse" x="{x0}" y="{y0}" width="{}" height="{}""#, x1 - x0, y1 - y0);
            self.text += &format!(
                "<filter id=\"{id}-blur\" {region}><feGaussianBlur stdDeviation=\"{}\"/></filter>\n",
                sigma as f32
            );
            style += &format!(r#" filter="url(#{id}-blur)""#);
        }
        self.text += &format!(
            "<g id=\"{id}\" inkscape:groupmode=\"layer\" inkscape:label=\"{name}\" data-name=\"{name}\"{style}>\n"
        );
        contents(self);
        self.text += "</g>\n";
    }

    pub fn finish(self) -> String {
        self.text + "</svg>\n"
    }
}
