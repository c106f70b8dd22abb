//! Which pixels are ink.
//!
//! Darkness is measured against the bare paper, so light and tint cancel. A line's edge is where it
//! is half as dark as its own middle, which gives faint and heavy lines their true widths alike.

use glam::IVec2;

use super::grid::{Grid, RgbaGrid, pixels, quantile};
use super::mask::{Mask, extent};
use super::paper::{Paper, hugs_border, on_white};
use super::skeleton::pen_radius;

/// Ink's edge rises from paper to full darkness within this many pixels either way. A shadow's does not.
const EDGE_PX: i32 = 4;
/// The least darkness of any ink, and the same in deviations of the paper's grain.
const FAINTEST: f32 = 0.06;
const FAINTEST_GRAINS: f32 = 7.0;
/// The usual ink is darker than the least by this factor.
const CLEAR_OF_GRAIN: f32 = 1.35;
/// Darker paper is measured as if it had this code, or its noise would count for too much.
const DIMMEST_PAPER: f32 = 72.0;
/// A page is blank unless one mark is plainly drawn. These are the least shares of the longer side that
/// a pale mark and a dark one must span, and the darkness that parts them.
const DRAWN: [f32; 2] = [0.05, 0.005];
const PALE: f32 = 0.2;
/// As shares of the usual ink's darkness: a mark must somewhere reach the first, and goes on while it has the second.
const PLAIN: [f32; 2] = [0.42, 0.24];
/// The same among colouring, whose grain is coarse.
const AMONG_COLOUR: [f32; 2] = [0.8, 0.48];
/// What is broad and paler than this share of the ink is a shadow or a smudge.
const PALEST_BLOT: f32 = 0.6;

/// The share of the paper's light that each pixel takes, in the channels where that is least and most.
fn darkness(picture: &RgbaGrid, paper: &Paper, passes: u32) -> [Grid<f32>; 2] {
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let bare = paper.channels[channel].enlarged(picture.size);
        picture.zip(&bare, |pixel, bare| (bare - on_white(pixel, channel)) / bare.max(DIMMEST_PAPER))
    });
    let table = paper.table.enlarged(picture.size);
    let of = |pick: Grid<f32>| pick.zip(&table, |dark, table| if table > 0.0 { 0.0 } else { dark }).blurred(passes);
    [of(red.zip(&green, f32::min).zip(&blue, f32::min)), of(red.zip(&green, f32::max).zip(&blue, f32::max))]
}

/// Where light colour has been laid between dark outlines, if the drawing is coloured in.
fn colouring(least: &Grid<f32>, most: &Grid<f32>) -> Option<Mask> {
    // Darkness in every channel, and the gap between channels that makes a colour.
    const OUTLINE: f32 = 0.4;
    const COLOUR: f32 = 0.1;
    let step = (least.size.max_element() / 400).max(1);
    let few = |grid: &Grid<f32>| Grid::from_fn((least.size / step).max(IVec2::ONE), |cell| grid.get(cell * step));
    let (least, most) = (few(least), few(most));
    let coloured = least.zip(&most, |least, most| f32::from(least < OUTLINE && most - least > COLOUR));
    let broad = coloured.blurred(4).map(|share| share > 0.6).opened(4);
    let outlined = least.map(|least| least > OUTLINE).dilated(6);
    let rim: Vec<_> = broad.members().into_iter().filter(|&cell| broad.is_at_rim(cell)).collect();
    let is_coloured_in = rim.len() > 200 && 3 * rim.iter().filter(|&&cell| outlined.get(cell)).count() > rim.len();
    is_coloured_in.then(|| broad.zip(&outlined, |broad, outlined| broad || outlined).dilated(8))
}

/// `passes` of blur quieten the grain first.
pub fn ink(picture: &RgbaGrid, passes: u32) -> Mask {
    let [least, most] = darkness(picture, &Paper::under(picture), passes);
    let colouring = colouring(&least, &most).map(|near| near.map(f32::from).enlarged(picture.size));
    // A colour counts for a little less than black, since cameras record it with more noise.
    let mut dark = least.zip(&most, |least, most| 0.25 * least + 0.75 * most);
    if let Some(colouring) = &colouring {
        dark = Grid::from_fn(dark.size, |at| if colouring.get(at) > 0.5 { least.get(at) } else { dark.get(at) });
    }
    let found = marks(&dark, if colouring.is_some() { AMONG_COLOUR } else { PLAIN });
    // White lines on nothing show only in alpha.
    found
        .or_else(|| clear_ground(picture).and_then(|alpha| marks(&alpha.blurred(passes), PLAIN)))
        .unwrap_or(Mask::new(dark.size))
}

fn clear_ground(picture: &RgbaGrid) -> Option<Grid<f32>> {
    let clear = picture.cells.iter().filter(|pixel| pixel[3] == 0).count();
    (2 * clear > picture.cells.len()).then(|| picture.map(|pixel| f32::from(pixel[3]) / 255.0))
}

/// The darkness of the usual ink, and the floor that it stands clear of, which is at least `faintest`.
///
/// It is the median of the steps above the floor, with the greater counting for more. Steps that crowd
/// just above the floor are the tail of the grain, as in a crease or a shadow, so the floor is raised past them.
fn usual_darkness(steps: &Grid<f32>, mut faintest: f32) -> Option<[f32; 2]> {
    let mut steps: Vec<_> = steps.cells.iter().step_by(3).copied().filter(|&step| step > faintest).collect();
    steps.sort_unstable_by(f32::total_cmp);
    loop {
        let above = &steps[steps.partition_point(|&step| step <= faintest)..];
        let mut left = above.iter().map(|&step| f64::from(step * step)).sum::<f64>() / 2.0;
        let usual = *above.iter().find(|&step| {
            left -= f64::from(step * step);
            left <= 0.0
        })?;
        if usual > CLEAR_OF_GRAIN * faintest {
            return Some([usual, faintest]);
        }
        faintest = usual;
    }
}

fn marks(dark: &Grid<f32>, [begins, goes_on]: [f32; 2]) -> Option<Mask> {
    let few = || pixels((dark.size + 6) / 7).map(|cell| cell * 7);
    // For normal noise, the median difference of two pixels is 0.95 deviations.
    let grain = quantile(few().map(|pixel| (dark.get(pixel) - dark.nearest(pixel + EDGE_PX)).abs()), 0.5) / 0.95;
    let ground = quantile(few().map(|pixel| dark.get(pixel)), 0.3).min(FAINTEST);
    let dark = dark.map(|dark| (dark - ground).max(0.0));
    let steps = dark.dilated(EDGE_PX).zip(&dark.eroded(EDGE_PX), |high, low| high - low);
    let [usual, faintest] = usual_darkness(&steps, FAINTEST.max(FAINTEST_GRAINS * grain))?;

    let pen = pen_radius(&dark.map(|dark| dark > PALEST_BLOT * usual).depths());
    let smudges = dark.opened((3.0 * pen) as i32 + dark.size.max_element() / 100 + 1);
    let blots = smudges.map(|smudge| smudge > PALEST_BLOT * usual).dilated(EDGE_PX);
    let smudges = smudges.zip(&blots, |smudge, is_blot| if is_blot { 0.0 } else { smudge });
    let dark = dark.zip(&smudges, |dark, smudge| (dark - smudge) / (1.0 - smudge).max(0.1));

    let (begins, goes_on) = ((begins * usual).max(faintest), (goes_on * usual).max(faintest / 2.0));
    let mut mask = dark.zip(&dark.dilated(EDGE_PX), |dark, peak| dark > goes_on && dark > 0.5 * peak);
    let mut is_drawn_on = false;
    for piece in mask.pieces() {
        let sharp = piece.iter().filter(|&&pixel| dark.get(pixel).min(steps.get(pixel)) > begins).count();
        let rim = piece.iter().filter(|&&pixel| mask.is_at_rim(pixel)).count();
        let own = quantile(piece.iter().map(|&pixel| dark.get(pixel)), 0.75);
        if 8 * sharp < rim || own < faintest || hugs_border(&mask, &piece) {
            mask.fill(&piece, false);
        } else {
            let least = DRAWN[usize::from(own > PALE)] * mask.size.max_element() as f32;
            is_drawn_on |= own > CLEAR_OF_GRAIN * faintest && extent(&piece) > least;
        }
    }
    is_drawn_on.then_some(mask)
}
