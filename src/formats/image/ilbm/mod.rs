//! Reading the Amiga's IFF ILBM, and the related PBM of Deluxe Paint on the PC. `form` reads the header chunks, `body`
//! the pixels and `cycles` the colour cycles.

mod body;
mod cycles;
mod form;

use super::fault::{Fault, Warnings};
use super::pixels::{BLACK, IndexedPixel, Still, cover, from_entries, palette};
use super::stream::{Frames, ImageStream};
use super::survey::ImageInfo;
use crate::cel::painting::{Cycle, Indexed, Samples};
use body::BitplaneRows;
use form::{IlbmForm, Masking};

// Bits of the display mode, `CAMG`.
const LACE: u32 = 0x4;
const SUPER_HIRES: u32 = 0x20;
const HALF_BRITE: u32 = 0x80;
const HOLD_AND_MODIFY: u32 = 0x800;
const HIRES: u32 = 0x8000;

pub fn survey(source: &mut ImageStream) -> Result<ImageInfo, Fault> {
    let form = IlbmForm::read(source)?;
    Ok(ImageInfo { pixel_aspect: pixel_aspect(&form), ..ImageInfo::new(form.size)? })
}

/// A pixel's width over its height, rounded to a power of two so that 10:11 is square and pixel art scales evenly.
fn pixel_aspect(form: &IlbmForm) -> f64 {
    let has = |bit| f64::from(u8::from(form.mode.unwrap_or(0) & bit != 0));
    let doublings = match form.aspect.map(f64::from) {
        [0.0, _] | [_, 0.0] => has(LACE) - has(HIRES) * (1.0 + has(SUPER_HIRES)),
        [width, height] => (width / height).log2().round(),
    };
    doublings.clamp(-2.0, 2.0).exp2()
}

pub fn frames(mut source: ImageStream, survey: &ImageInfo, warnings: &mut Warnings) -> Result<Box<dyn Frames>, Fault> {
    let form = IlbmForm::read(&mut source)?;
    if form.size != survey.size {
        return Err(Fault::changed());
    }
    if form.palette_by_line {
        warnings.add("the palette changes from line to line, but only the first is used");
    }
    let rows = BitplaneRows::read(&mut source, &form)?;
    let mut colours = colours(&form);
    // With no mode given, six planes with too few colours for them can only mean one of these two modes.
    let mode = form.mode.unwrap_or(match (form.planes, colours.len()) {
        (6, ..=16) => HOLD_AND_MODIFY,
        (6, 32) => HALF_BRITE,
        _ => 0,
    });
    let held = mode & HOLD_AND_MODIFY != 0 && (5..=8).contains(&form.planes) && !form.chunky;
    let half_brite = mode & HALF_BRITE != 0 && form.planes == 6 && !held;
    if half_brite {
        colours.resize(32, BLACK);
        colours.extend_from_within(..);
        // Halve each level as the hardware does, at the palette's own bit depth.
        let halve = |level: u8| if is_four_bit(&form) { (level >> 5) * 17 } else { level >> 1 };
        colours[32..].iter_mut().flat_map(|colour| &mut colour[..3]).for_each(|level| *level = halve(*level));
    }
    let mut cycles = cycles::read(&form, warnings);
    if half_brite {
        cycles.retain(|cycle| cycle.range[1] < 32);
        cycles.extend(cycles.clone().iter().map(|&cycle| Cycle { range: cycle.range.map(|end| end + 32), ..cycle }));
    }
    let mut samples = if form.planes > 8 {
        Samples::Bytes(masked(direct(&rows, form.planes), &rows))
    } else if held {
        Samples::Bytes(masked(hold_and_modify(&rows.byte(0), &form, &colours), &rows))
    } else {
        indexed(&rows, &form, colours, warnings)
    };
    if let Samples::Indexed(indexed) = &mut samples {
        cycles.retain(|cycle| usize::from(cycle.range[1]) < indexed.colours.len());
        indexed.cycles = cycles;
    } else if !cycles.is_empty() {
        warnings.add("colour cycles are ignored, since these pixels cannot be told in one palette");
    }
    Ok(Still::frames(samples, None))
}

/// Whether the palette has four bits a channel, which early Amiga programs saved as `0xf0`. Later programs set a flag
/// to say that they save all eight, and a picture with more than six planes is from a later machine.
fn is_four_bit(form: &IlbmForm) -> bool {
    !form.full_palette && !form.chunky && form.planes <= 6 && form.palette.iter().all(|level| level & 0x0f == 0)
}

fn colours(form: &IlbmForm) -> Vec<[u8; 4]> {
    if form.palette.len() < 3 {
        let top = (1 << form.planes.min(8)) - 1;
        return (0..=top).map(|index| (index * 255 / top) as u8).map(|grey| [grey, grey, grey, 255]).collect();
    }
    let shift = if is_four_bit(form) { 4 } else { 0 };
    palette(&form.palette.iter().map(|level| level | level >> shift).collect::<Vec<_>>())
}

fn indexed(rows: &BitplaneRows, form: &IlbmForm, mut colours: Vec<[u8; 4]>, warnings: &mut Warnings) -> Samples {
    let indices = rows.byte(0);
    cover(&mut colours, indices.iter().copied(), warnings);
    if form.masking == Masking::Lasso {
        warnings.add("the lasso is not followed: its colour is transparent everywhere");
    }
    if let (Masking::Colour | Masking::Lasso, Some(colour)) = (form.masking, colours.get_mut(form.transparent)) {
        colour[3] = 0;
    }
    let Some(mask) = rows.mask() else {
        return Samples::Indexed(Indexed { indices, colours, cycles: Vec::new() });
    };
    let entry = |(index, shown): (u8, u8)| match shown {
        0 => IndexedPixel::default(),
        _ => IndexedPixel { colour: colours[usize::from(index)], index: Some(index) },
    };
    from_entries(&indices.into_iter().zip(mask).map(entry).collect::<Vec<_>>(), &colours, None)
}

fn direct(rows: &BitplaneRows, planes: usize) -> Vec<[u8; 4]> {
    let mut pixels: Vec<_> = rows.byte(0).into_iter().map(|red| [red, 0, 0, 255]).collect();
    for channel in 1..planes / 8 {
        pixels.iter_mut().zip(rows.byte(channel)).for_each(|(pixel, level)| pixel[channel] = level);
    }
    pixels
}

/// Decodes hold-and-modify (HAM) pixels. The top two bits of a code say whether the rest is a palette index, or a new
/// blue, red or green for the colour of the pixel to the left.
fn hold_and_modify(codes: &[u8], form: &IlbmForm, colours: &[[u8; 4]]) -> Vec<[u8; 4]> {
    let bits = if form.planes > 6 { 6 } else { 4 };
    let entry = |index: u8| colours.get(usize::from(index)).copied().unwrap_or(BLACK);
    let mut pixels = Vec::with_capacity(codes.len());
    for row in codes.chunks(form.size[0] as usize) {
        let mut colour = entry(0);
        pixels.extend(row.iter().map(|code| {
            let value = code & ((1 << bits) - 1);
            let level = value << (8 - bits) | value >> (2 * bits - 8);
            match code >> bits {
                0 => colour = entry(value),
                1 => colour[2] = level,
                2 => colour[0] = level,
                _ => colour[1] = level,
            }
            let clear = form.masking == Masking::Colour && usize::from(*code) == form.transparent;
            [colour[0], colour[1], colour[2], if clear { 0 } else { 255 }]
        }));
    }
    pixels
}

fn masked(mut pixels: Vec<[u8; 4]>, rows: &BitplaneRows) -> Vec<[u8; 4]> {
    pixels.iter_mut().zip(rows.mask().unwrap_or_default()).for_each(|(pixel, shown)| pixel[3] *= shown);
    pixels
}
