//! resvg's picture of an SVG, and how near another picture is to it.

use multiplane::unstable::formats::svg::Fonts;
use resvg::tiny_skia::{Color, Pixmap, Transform};

/// A pixel is at an edge if a neighbour differs from it by more than this.
const EDGE: u8 = 8;
/// An edge this strong in one picture must have an edge beside it in the other.
const STRONG_EDGE: u8 = 64;

/// The page, fitted in the middle of a white picture. `fit` is given the page's size, and returns the picture's.
pub fn by_resvg(text: &str, fit: impl Fn([f32; 2]) -> [u32; 2]) -> Result<([u32; 2], Vec<[u8; 3]>), usvg::Error> {
    let (fonts, options) = (Fonts::default(), usvg::Options { font_size: 16.0, ..Default::default() });
    let tree = usvg::Tree::from_str(text, &options, &usvg::Resolvers { font: &fonts, ..Default::default() })?;
    let page = [tree.size().width(), tree.size().height()];
    let size @ [width, height] = fit(page);
    let scale = (width as f32 / page[0]).min(height as f32 / page[1]);
    let [left, top] = [0, 1].map(|axis| (size[axis] as f32 - page[axis] * scale) / 2.0);
    let mut pixmap = Pixmap::new(width, height).ok_or(usvg::Error::InvalidSize)?;
    pixmap.fill(Color::WHITE);
    resvg::render(&tree, Transform::from_row(scale, 0.0, 0.0, scale, left, top), &mut pixmap.as_mut());
    Ok((size, pixmap.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect()))
}

/// Shares of the pixels.
#[derive(Debug)]
pub struct Likeness {
    /// Those away from the reference's edges that are within 8/255 of it.
    pub flat: f64,
    /// Those on a strong edge of either picture that have an edge of the other within a pixel.
    pub edges: f64,
}

fn apart(a: [u8; 3], b: [u8; 3]) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or_default()
}

impl Likeness {
    pub fn of(picture: &[[u8; 3]], reference: &[[u8; 3]], width: usize) -> Self {
        let around = |at: usize| {
            let (x, y, last) = (at % width, at / width, picture.len() / width - 1);
            (y.max(1) - 1..=last.min(y + 1))
                .flat_map(move |y| (x.max(1) - 1..width.min(x + 2)).map(move |x| y * width + x))
        };
        let contrast = |pixels: &[[u8; 3]]| -> Vec<u8> {
            (0..pixels.len())
                .map(|at| around(at).map(|near| apart(pixels[at], pixels[near])).max().unwrap_or(0))
                .collect()
        };
        let contrasts = [reference, picture].map(contrast);
        let share = |verdicts: Vec<bool>| {
            1.0 - verdicts.iter().filter(|is_met| !**is_met).count() as f64 / verdicts.len().max(1) as f64
        };
        let flat =
            (0..picture.len()).filter(|&at| contrasts[0][at] <= EDGE).map(|at| apart(picture[at], reference[at]) <= 8);
        let strong = (0..2)
            .flat_map(|own| (0..picture.len()).map(move |at| (own, at)))
            .filter(|&(own, at)| contrasts[own][at] > STRONG_EDGE);
        let edges = strong.map(|(own, at)| around(at).any(|near| contrasts[1 - own][near] > STRONG_EDGE / 4));
        Self { flat: share(flat.collect()), edges: share(edges.collect()) }
    }

    pub fn is_close(&self) -> bool {
        self.flat >= 0.99 && self.edges >= 0.99
    }
}
