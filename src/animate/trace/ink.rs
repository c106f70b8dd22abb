//! Decides which pixels of a scan are ink.
//!
//! Darkness is the share of the bare paper's light that a pixel absorbs, from 0 to 1, so lighting and tint cancel. A
//! line's edge is where it is half as dark as its own middle, which gives faint and heavy lines their true widths
//! alike.

use glam::IVec2;

use super::grid::{Grid, RgbaGrid, pixels, quantile};
use super::mask::{Mask, extent};
use super::paper::{Paper, hugs_border, on_white};
use super::skeleton::pen_radius;

/// Ink's edge rises from paper to full darkness within this many pixels either way, and a shadow's does not. A smaller
/// reach loses blurred lines. A larger one admits shadows, and erases more of a pale line beside a dark one.
const EDGE_PX: i32 = 4;
/// The least darkness of any ink. A lower value traces stains on clean paper, and a higher one loses light pencil.
const FAINTEST: f32 = 0.06;
/// The least darkness of any ink, in standard deviations of the paper's grain. A lower value traces the grain, and a
/// higher one loses lines in a noisy photograph.
const FAINTEST_GRAINS: f32 = 7.0;
/// The usual ink is at least this many times as dark as the faintest. Near 1, the darkest grain passes for a drawing;
/// much higher, a faint drawing passes for a blank page.
const CLEAR_OF_GRAIN: f32 = 1.35;
/// Darkness on paper that is dimmer than this sRGB code is divided by this code instead. A lower value magnifies the
/// noise in deep shadow, and a higher one makes the lines there too faint.
const DIMMEST_PAPER: f32 = 72.0;
/// A page is blank unless one mark spans more than this share of the longer side: the first for a pale mark, and the
/// second for a dark one. Lower values take a crease or dust for a drawing, and higher ones miss a small drawing.
const DRAWN: [f32; 2] = [0.05, 0.005];
/// The darkness up to which a mark is pale, for [`DRAWN`]. If it is lower, a faint speck makes a page count as drawn
/// on. If it is higher, a small pencil drawing counts as blank.
const PALE: f32 = 0.2;
/// Hysteresis thresholds, as shares of the usual ink's darkness: a mark must reach the first in places, and extends as
/// far as it has the second. Lower values trace ghosts of erased lines; higher ones drop or break light strokes.
const PLAIN: [f32; 2] = [0.42, 0.24];
/// The thresholds that replace [`PLAIN`] in a drawing that is coloured in. If they are lower, the coarse grain of the
/// colouring is traced. If they are higher, the outlines break.
const AMONG_COLOUR: [f32; 2] = [0.8, 0.48];
/// A broad mark that is paler than this share of the usual ink's darkness is a shadow or a smudge. A lower value turns
/// smudges into blots, and a higher one erases blots that are unevenly inked.
const PALEST_BLOT: f32 = 0.6;

/// The darkness of each pixel in its least dark channel and in its darkest, after `passes` of blur. The table has none.
fn darkness(picture: &RgbaGrid, paper: &Paper, passes: u32) -> [Grid<f32>; 2] {
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let bare = paper.channels[channel].enlarged(picture.size);
        picture.zip(&bare, |pixel, bare| (bare - on_white(pixel, channel)) / bare.max(DIMMEST_PAPER))
    });
    let table = paper.table.enlarged(picture.size);
    let of = |pick: Grid<f32>| pick.zip(&table, |dark, table| if table > 0.0 { 0.0 } else { dark }).blurred(passes);
    [of(red.zip(&green, f32::min).zip(&blue, f32::min)), of(red.zip(&green, f32::max).zip(&blue, f32::max))]
}

/// The area in and round light colour that was laid between dark outlines, or `None` if the drawing is not coloured in.
fn colouring(least: &Grid<f32>, most: &Grid<f32>) -> Option<Mask> {
    // An outline has more than this darkness in every channel. A lower value takes deep colours for outlines, and a
    // higher one misses grey outlines.
    const OUTLINE: f32 = 0.4;
    // A colour's channels differ by more than this darkness. A lower value admits noise; a higher one misses tints.
    const COLOUR: f32 = 0.1;
    // The search uses a grid about 400 cells long. The sizes below are in its cells, so they all shrink if it is finer
    // and grow if it is coarser.
    let step = (least.size.max_element() / 400).max(1);
    let few = |grid: &Grid<f32>| Grid::from_fn((least.size / step).max(IVec2::ONE), |cell| grid.get(cell * step));
    let (least, most) = (few(least), few(most));
    let coloured = least.zip(&most, |least, most| f32::from(least < OUTLINE && most - least > COLOUR));
    // Colouring is over 60% coloured after 4 passes of blur (σ = 1.4 cells), and at least 9 cells wide. Less blur or a
    // higher share misses streaky crayon, as a greater width misses small areas. The opposite admits coloured lines.
    let broad = coloured.blurred(4).map(|share| share > 0.6).opened(4);
    // Colouring may stop 6 cells short of its outline. Less misses loose colouring; more counts unrelated lines.
    let outlined = least.map(|least| least > OUTLINE).dilated(6);
    let rim: Vec<_> = broad.members().into_iter().filter(|&cell| broad.is_at_rim(cell)).collect();
    // The colouring must have over 200 cells of rim, and over a third of them near an outline. Lower limits let one
    // coloured blot make the whole page's thresholds stricter, and higher ones leave real colouring to be traced.
    let is_coloured_in = rim.len() > 200 && 3 * rim.iter().filter(|&&cell| outlined.get(cell)).count() > rim.len();
    // A margin of 8 cells takes in stray colour, which would be traced. Much more would hide coloured lines nearby.
    is_coloured_in.then(|| broad.zip(&outlined, |broad, outlined| broad || outlined).dilated(8))
}

/// The mask of the picture's ink. `passes` of blur reduce the grain first.
pub fn ink(picture: &RgbaGrid, passes: u32) -> Mask {
    let [least, most] = darkness(picture, &Paper::under(picture), passes);
    let colouring = colouring(&least, &most).map(|near| near.map(f32::from).enlarged(picture.size));
    // The darkest channel has three quarters of the weight, so a colour counts for a little less than black. Cameras
    // record colour with more noise, which a greater weight admits. A much smaller weight loses yellow lines.
    let mut dark = least.zip(&most, |least, most| 0.25 * least + 0.75 * most);
    if let Some(colouring) = &colouring {
        dark = Grid::from_fn(dark.size, |at| if colouring.get(at) > 0.5 { least.get(at) } else { dark.get(at) });
    }
    let found = marks(&dark, if colouring.is_some() { AMONG_COLOUR } else { PLAIN });
    // White lines on a transparent ground show only in alpha.
    found
        .or_else(|| clear_ground(picture).and_then(|alpha| marks(&alpha.blurred(passes), PLAIN)))
        .unwrap_or(Mask::new(dark.size))
}

/// The picture's alpha as darkness, if over half of its pixels are fully transparent. A smaller share would take a
/// blank cut-out sheet for ink, and a larger one would miss bold white drawings.
fn clear_ground(picture: &RgbaGrid) -> Option<Grid<f32>> {
    let clear = picture.cells.iter().filter(|pixel| pixel[3] == 0).count();
    (2 * clear > picture.cells.len()).then(|| picture.map(|pixel| f32::from(pixel[3]) / 255.0))
}

/// The darkness of the usual ink, and the noise floor under it, which is at least `faintest`. `steps` is the range of
/// darkness round each pixel. The result is `None` if nothing stands clear of the floor.
///
/// The usual darkness is the median of the steps above the floor, each weighted by its square. Steps that crowd just
/// above the floor are the tail of the grain, as in a crease or a shadow, so the floor is raised past them.
fn usual_darkness(steps: &Grid<f32>, mut faintest: f32) -> Option<[f32; 2]> {
    // Only every third pixel is sorted, to save time. A much longer stride could miss a small drawing.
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

/// The marks in an image of darkness, by thresholds such as [`PLAIN`], or `None` if the page is blank.
fn marks(dark: &Grid<f32>, [begins, goes_on]: [f32; 2]) -> Option<Mask> {
    // The page is sampled every 7 pixels each way. A closer spacing costs time, and a wider one is less reliable.
    let few = || pixels((dark.size + 6) / 7).map(|cell| cell * 7);
    // For normal noise, the median difference of two pixels is 0.95 deviations.
    let grain = quantile(few().map(|pixel| (dark.get(pixel) - dark.nearest(pixel + EDGE_PX)).abs()), 0.5) / 0.95;
    // The bare paper's darkness is the 30th percentile. A higher one lands on ink in a dense drawing, and a lower one
    // lands on the brightest grain.
    let ground = quantile(few().map(|pixel| dark.get(pixel)), 0.3).min(FAINTEST);
    let dark = dark.map(|dark| (dark - ground).max(0.0));
    let steps = dark.dilated(EDGE_PX).zip(&dark.eroded(EDGE_PX), |high, low| high - low);
    let [usual, faintest] = usual_darkness(&steps, FAINTEST.max(FAINTEST_GRAINS * grain))?;

    let pen = pen_radius(&dark.map(|dark| dark > PALEST_BLOT * usual).depths());
    // A smudge holds a square whose radius is 3 pen radii plus 1% of the longer side. A smaller square erases broad
    // pale lines, and a larger one leaves small smudges to be traced.
    let smudges = dark.opened((3.0 * pen) as i32 + dark.size.max_element() / 100 + 1);
    let blots = smudges.map(|smudge| smudge > PALEST_BLOT * usual).dilated(EDGE_PX);
    let smudges = smudges.zip(&blots, |smudge, is_blot| if is_blot { 0.0 } else { smudge });
    // Ink is measured against the smudge under it. The divisor stops at 0.1, so noise grows tenfold at most; a much
    // higher limit would leave lines on a smudge too faint.
    let dark = dark.zip(&smudges, |dark, smudge| (dark - smudge) / (1.0 - smudge).max(0.1));

    // A mark may continue down to half of the noise floor. Lower, it spreads into the grain; higher, faint lines break.
    let (begins, goes_on) = ((begins * usual).max(faintest), (goes_on * usual).max(faintest / 2.0));
    // The edge is at half of the nearby peak. A smaller share widens blurred lines, and a larger one thins them.
    let mut mask = dark.zip(&dark.dilated(EDGE_PX), |dark, peak| dark > goes_on && dark > 0.5 * peak);
    let mut is_drawn_on = false;
    for piece in mask.pieces() {
        let sharp = piece.iter().filter(|&&pixel| dark.get(pixel).min(steps.get(pixel)) > begins).count();
        let rim = piece.iter().filter(|&&pixel| mask.is_at_rim(pixel)).count();
        // A mark's darkness is its upper quartile. A lower quantile measures its soft edge; a higher one, its noise.
        let own = quantile(piece.iter().map(|&pixel| dark.get(pixel)), 0.75);
        // A mark needs one dark, sharp pixel for every 8 of its rim. Asking for fewer keeps soft shadows, and asking
        // for more drops lines that are mostly faint.
        if 8 * sharp < rim || own < faintest || hugs_border(&mask, &piece) {
            mask.fill(&piece, false);
        } else {
            let least = DRAWN[usize::from(own > PALE)] * mask.size.max_element() as f32;
            is_drawn_on |= own > CLEAR_OF_GRAIN * faintest && extent(&piece) > least;
        }
    }
    is_drawn_on.then_some(mask)
}
