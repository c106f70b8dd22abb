//! A contact sheet: evenly spaced frames of a film, in one picture.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec2;

use super::Job;
use super::glyphs::{self, Glyph};
use super::output::{Format, OutputFiles};
use crate::app::renderer::Renderer;
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::cel::motion::Timing;
use crate::cel::view::Viewport;
use crate::disk::Reader;
use crate::display::{Exposure, Gpu, Pixels, read_back};
use crate::formats::{file, png};
use crate::host::FrameSource;
use crate::scene::Scene;

/// The most frames on a sheet: 32 by 32.
pub const MAX_CELLS: u32 = 1024;
/// If no size is given, the grid of cells fits in a square with this side, and each cell is at most a third of it.
const USUAL_SIDE_PX: u32 = 1920;
const PAPER: [u8; 4] = [34, 34, 38, 255];
const INK: [u8; 4] = [200, 200, 205, 255];
const KEY_INK: [u8; 4] = [255, 184, 64, 255];

/// Writes `count` frames of the job's range as one PNG, and returns the number written, which is lower if the range is
/// shorter. The job's size is the size of one cell.
pub fn contact_sheet(
    scene: Arc<Scene>,
    reader: Arc<Reader>,
    job: &Job,
    count: u32,
    mut progress: impl FnMut(u64, u64),
) -> Result<u32> {
    let is_one_png =
        OutputFiles::new(&job.output).is_ok_and(|target| target.format == Format::Png && !target.is_sequence());
    if !is_one_png {
        return Err(Error::Usage(format!("{}: a contact sheet is one .png file", job.output.display())));
    }
    let fps = job.fps.unwrap_or(scene.fps);
    let frames = evenly_spaced(job.frames_of_one_file(&scene, fps)?, count);
    let mut sheet = ContactSheet::new(frames.len() as u32, scene.size, job.size)?;
    let viewport = Viewport::fit(scene.size, sheet.cell);
    let mut frame_source = FrameSource::new(scene.clone(), reader, viewport, fps)?;
    // Art that cannot be read is reported first, and at once, even where there is no adapter.
    frame_source.run(frames[0]..=frames[0], |_, _| Ok(()))?;
    let gpu = Gpu::headless()?;
    let mut display = Renderer::new(&gpu, &scene, viewport, Pixels::Rgba8, None)?;
    for (index, &number) in (0..).zip(&frames) {
        frame_source.run(number..=number, |_, frame| {
            display.draw(&frame, &Exposure::of_frame(number.into(), fps, true))?;
            sheet.mount(index, &read_back(&gpu, display.monitor())?, number, key_on(&scene, frame.request.frame));
            Ok(())
        })?;
        progress(u64::from(index) + 1, frames.len() as u64);
    }
    let bytes = png::encode(sheet.size, &sheet.pixels).map_err(|cause| Error::output(&job.output, cause))?;
    file::write(&job.output, &bytes)?;
    Ok(frames.len() as u32)
}

/// Up to `count` distinct frames, spread evenly over `range` from one end to the other. There is always at least one.
fn evenly_spaced(range: RangeInclusive<u32>, count: u32) -> Vec<u32> {
    let span = range.end() - range.start();
    let gaps = count.saturating_sub(1).min(span);
    let frame = |gap: u32| range.start() + (f64::from(span) * f64::from(gap) / f64::from(gaps.max(1))).round() as u32;
    (0..=gaps).map(frame).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum KeyKind {
    Drawing,
    Move,
}

/// The kind of key that falls on `frame`, if any. A track with only one key is ignored, since it has no inbetweens.
fn key_on(scene: &Scene, frame: f64) -> Option<KeyKind> {
    let is_keyed = |timing: &Timing| timing.key_count() > 1 && timing.has_key_on(frame);
    let shown = scene.planes.iter().filter(|plane| plane.shown.contains(&frame));
    if shown.clone().any(|plane| is_keyed(&plane.timing)) {
        return Some(KeyKind::Drawing);
    }
    let travels = shown.clone().map(|plane| &plane.travel).chain([&scene.observer.travel]);
    let mut moves = travels
        .flat_map(|travel| [travel.position.timing(), travel.rotation.timing()])
        .chain(shown.flat_map(|plane| [plane.scale.timing(), plane.intensity.timing()]))
        .chain([scene.observer.fov_degrees.timing()]);
    moves.any(is_keyed).then_some(KeyKind::Move)
}

/// A grid of cells, each above its label. Lengths are in pixels.
struct ContactSheet {
    columns: u32,
    cell: [u32; 2],
    gutter: u32,
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
}

impl ContactSheet {
    /// A label is this many gutters tall.
    const LABEL_GUTTERS: u32 = 3;

    fn new(count: u32, shape: [u32; 2], cell: Option<[u32; 2]>) -> Result<Self> {
        let columns = f64::from(count).sqrt().ceil() as u32;
        let rows = count.div_ceil(columns);
        let cell = cell.unwrap_or_else(|| Viewport::fit(shape, [USUAL_SIDE_PX / columns.max(3); 2]).size);
        let gutter = (cell[0].max(cell[1]) / 64).max(5);
        let size = [gutter + columns * (cell[0] + gutter), gutter + rows * (cell[1] + Self::LABEL_GUTTERS * gutter)];
        if size.iter().any(|&side| side > limits::FRAME_SIDE_PX) {
            return Err(Error::Usage(format!(
                "the sheet would be {}x{}, past the limit of {} a side; --size is the size of each of its frames",
                size[0],
                size[1],
                limits::FRAME_SIDE_PX
            )));
        }
        Ok(Self { columns, cell, gutter, size, pixels: vec![PAPER; (size[0] * size[1]) as usize] })
    }

    fn row(&mut self, left: u32, y: u32, width: u32) -> &mut [[u8; 4]] {
        &mut self.pixels[(y * self.size[0] + left) as usize..][..width as usize]
    }

    /// Copies a picture into the cell `index` and labels it. A key drawing also gets a border.
    fn mount(&mut self, index: u32, picture: &[[u8; 4]], number: u32, key: Option<KeyKind>) {
        let ([width, height], gutter) = (self.cell, self.gutter);
        let left = gutter + index % self.columns * (width + gutter);
        let top = gutter + index / self.columns * (height + Self::LABEL_GUTTERS * gutter);
        let is_drawing = key == Some(KeyKind::Drawing);
        if is_drawing {
            let rule = gutter / 5;
            (top - rule..top + height + rule).for_each(|y| self.row(left - rule, y, width + 2 * rule).fill(KEY_INK));
        }
        for (y, row) in (top..).zip(picture.chunks(width as usize)) {
            self.row(left, y, width).copy_from_slice(row);
        }
        let mut label: Vec<_> =
            number.to_string().bytes().map(|digit| glyphs::DIGITS[usize::from(digit - b'0')]).collect();
        label.extend(key.map(|_| if is_drawing { glyphs::SOLID_DIAMOND } else { glyphs::HOLLOW_DIAMOND }));
        self.write([left, top + height], &label, if is_drawing { KEY_INK } else { INK });
    }

    /// Draws a label in the strip under a cell, cut off at the cell's width.
    fn write(&mut self, [left, top]: [u32; 2], label: &[Glyph], ink: [u8; 4]) {
        let gutter = self.gutter as f32;
        let (unit_px, margin) = (1.4 * gutter / glyphs::HEIGHT, Vec2::new(0.3, 0.7) * gutter);
        let advance_px = glyphs::ADVANCE * unit_px;
        let width = (((label.len() + 1) as f32 * advance_px) as u32).min(self.cell[0]);
        for y in 0..Self::LABEL_GUTTERS * self.gutter {
            for (x, pixel) in self.row(left, top + y, width).iter_mut().enumerate() {
                let at = Vec2::new(x as f32, y as f32) + 0.5 - margin;
                let inked = |(place, figure): (usize, &Glyph)| {
                    glyphs::coverage(figure, at - Vec2::X * place as f32 * advance_px, unit_px)
                };
                let cover = label.iter().enumerate().map(inked).fold(0.0, f32::max);
                *pixel = std::array::from_fn(|part| {
                    (f32::from(pixel[part]) * (1.0 - cover) + f32::from(ink[part]) * cover).round() as u8
                });
            }
        }
    }
}
