//! Text as a drawing, in the single-stroke font NewStroke or in an installed outline font.

use std::fmt::Write;

use kurbo::{Point, Size};
use vector_text_core::Renderer;
use vector_text_newstroke::NewstrokeRenderer;

use super::text::escape_xml;

/// The height of NewStroke's capitals and the y of its baseline, in its own units, and the last letter that it can have.
const CAPITAL: f64 = 21.0;
const BASELINE: f64 = 9.0;
const LAST_LETTER: char = '\u{27fe}';
/// An outline font's capitals are about this share of its size.
const CAPITAL_EM: f64 = 0.72;
/// Baselines are this many capitals apart.
const LEADING: f64 = 1.65;

/// Some words, and how they are set on a page.
#[derive(Clone, Debug)]
pub struct Lettering {
    pub words: String,
    /// The family of an outline font, or `None` for the single-stroke font.
    pub font: Option<String>,
    /// The height of a capital.
    pub height: f64,
    /// The middle of the block of text, or of its left or right side.
    pub at: Point,
    /// 0 aligns lines on the left, 0.5 in the middle, and 1 on the right.
    pub align: f64,
    pub page: Size,
}

/// A letter's strokes and its width, or `None` if the single-stroke font lacks it.
fn glyph(letter: char) -> Option<(Vec<vector_text_core::Point>, f64)> {
    let letter = if letter.is_whitespace() { ' ' } else { Some(letter).filter(|&own| own <= LAST_LETTER)? };
    // The font tells a letter's width only by how far it moves the next.
    let [bar, mut both] = ["|".into(), format!("{letter}|")].map(|text| NewstrokeRenderer::render_text(&text, ()));
    let width = f64::from(both.last()?.x - bar.last()?.x);
    both.truncate(both.len() - bar.len());
    (width > 0.0).then_some((both, width))
}

impl Lettering {
    /// The first letter that the single-stroke font is asked for and lacks.
    pub fn missing_letter(&self) -> Option<char> {
        self.words.chars().filter(|_| self.font.is_none()).find(|&letter| glyph(letter).is_none())
    }

    /// The text of an SVG file that draws the words.
    pub fn svg(&self) -> String {
        let Size { width, height } = self.page;
        let mut svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">"#);
        let first = self.at.y + self.height * (1.0 - LEADING * (self.words.lines().count() as f64 - 1.0)) / 2.0;
        for (line, number) in self.words.lines().zip(0..) {
            let baseline = first + LEADING * self.height * f64::from(number);
            svg += &self
                .font
                .as_ref()
                .map_or_else(|| self.strokes(line, baseline), |font| self.outlines(line, font, baseline));
        }
        svg + "</svg>"
    }

    fn outlines(&self, line: &str, font: &str, baseline: f64) -> String {
        let (anchor, size) = (["start", "middle", "end"][(2.0 * self.align) as usize], self.height / CAPITAL_EM);
        let (x, font, line) = (self.at.x, escape_xml(&font.replace(['\'', '\\'], "")), escape_xml(line));
        format!(
            r#"<text x="{x}" y="{baseline}" font-size="{size}" font-family="'{font}'" text-anchor="{anchor}" xml:space="preserve">{line}</text>"#
        )
    }

    fn strokes(&self, line: &str, baseline: f64) -> String {
        let (glyphs, scale) = (Vec::from_iter(line.chars().filter_map(glyph)), self.height / CAPITAL);
        let mut left = self.at.x - self.align * scale * glyphs.iter().map(|(_, width)| width).sum::<f64>();
        let mut data = String::new();
        for (points, width) in glyphs {
            for (index, point) in points.iter().enumerate() {
                let (x, y) = (left + scale * f64::from(point.x), baseline + scale * (f64::from(point.y) - BASELINE));
                // Writing to a string cannot fail.
                let _ = write!(data, "{}{x:.3} {y:.3}", if point.pen && index > 0 { 'L' } else { 'M' });
            }
            left += scale * width;
        }
        let pen = 1.5 * scale;
        format!(
            r#"<path d="{data}" fill="none" stroke="black" stroke-width="{pen}" stroke-linecap="round" stroke-linejoin="round"/>"#
        )
    }
}
