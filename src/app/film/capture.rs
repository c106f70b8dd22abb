//! Draws a frame source's frames on the adapter, in tiles if they are large, and reads their pixels back.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use crate::cel::display_list::Look;
use crate::cel::error::Result;
use crate::cel::screen::{BLOCK_PX, Canvas};
use crate::cel::view::Viewport;
use crate::display::{ColourRenderer, Exposure, Gpu, Monitor, PendingReadback, Pixels, Scope};
use crate::host::{FrameSource, Overrides, ScopeListBuilder};

/// The pixel format of captured frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PictureFormat {
    /// Whether pixels are linear light, and not 8-bit sRGB.
    pub is_linear: bool,
    /// Whether the background is left out, so that pixels can be transparent.
    pub has_alpha: bool,
}

/// The pixels of one frame, including any letterbox bars, with the top row first.
pub enum FilmedFrame {
    /// sRGB, with straight alpha.
    Display(Vec<[u8; 4]>),
    /// Linear light, with premultiplied alpha.
    Linear(Vec<[f32; 4]>),
}

impl FilmedFrame {
    fn new(picture_format: PictureFormat, [width, height]: [u32; 2]) -> Self {
        let count = width as usize * height as usize;
        if picture_format.is_linear {
            Self::Linear(bytemuck::zeroed_vec(count))
        } else {
            Self::Display(bytemuck::zeroed_vec(count))
        }
    }

    /// Gives each pixel of a scope's picture an alpha equal to its brightness, so that it looks unchanged over black.
    fn lift_off_black(&mut self) {
        match self {
            Self::Linear(pixels) => {
                pixels.iter_mut().for_each(|[red, green, blue, alpha]| *alpha = red.max(*green).max(*blue).min(1.0))
            }
            Self::Display(pixels) => {
                for [codes @ .., alpha] in pixels {
                    *alpha = codes[0].max(codes[1]).max(codes[2]);
                    *codes = codes.map(|code| (f32::from(code) * 255.0 / f32::from(*alpha) + 0.5) as u8);
                }
            }
        }
    }
}

/// The renderer, with the tiles in which it draws each frame.
enum TiledRenderer {
    /// One scope for each tile, since each tile keeps its own afterglow.
    Scopes(Vec<(Scope, Canvas, ScopeListBuilder)>),
    Colour(Box<ColourRenderer>, Vec<Canvas>),
}

/// The tiles that are being read back from the adapter. One stays in flight while the next is prepared.
struct ReadbackQueue {
    gpu: Gpu,
    /// The tiles, oldest first. The last tile of each frame carries that frame's number.
    parts: VecDeque<(PendingReadback, Canvas, Option<u32>)>,
    picture: Option<FilmedFrame>,
    spare: Option<wgpu::Buffer>,
}

/// Draws runs of frames without a window, and returns their pixels.
pub struct FrameCapture {
    frame_source: FrameSource,
    renderer: TiledRenderer,
    readbacks: ReadbackQueue,
    picture_format: PictureFormat,
    /// The number of the frame that would follow on from the scopes' present afterglow.
    next: Option<u32>,
}

impl ReadbackQueue {
    /// Waits for tiles until only `left` remain, and passes each frame that they complete to `take`.
    fn empty(
        &mut self,
        left: usize,
        blank: impl Fn() -> FilmedFrame,
        mut take: impl FnMut(u32, FilmedFrame) -> Result<()>,
    ) -> Result<()> {
        while self.parts.len() > left
            && let Some((returning, part, finished)) = self.parts.pop_front()
        {
            self.spare = Some(match self.picture.get_or_insert_with(&blank) {
                FilmedFrame::Display(pixels) => returning.finish(&self.gpu, part, pixels),
                FilmedFrame::Linear(pixels) => returning.finish(&self.gpu, part, pixels),
            }?);
            finished.and_then(|number| Some(take(number, self.picture.take()?))).transpose()?;
        }
        Ok(())
    }
}

/// The tiles in which a colour frame is drawn. They are no larger than `max_px`, or than the adapter can draw.
pub fn colour_tiles(gpu: &Gpu, viewport: Viewport, max_px: u32) -> Vec<Canvas> {
    // This keeps each of the renderer's layers within 128 MiB.
    const TILE_PX: u32 = 4096;
    // Only half the largest texture is used, since a blurred plane's layer needs a margin as well.
    let side = (gpu.device.limits().max_texture_dimension_2d / 2).min(TILE_PX).min(max_px);
    Canvas::whole(viewport.size).tiles(side.next_multiple_of(BLOCK_PX)).collect()
}

impl FrameCapture {
    pub fn new(gpu: &Gpu, frame_source: FrameSource, picture_format: PictureFormat) -> Result<Self> {
        Self::tiled(gpu, frame_source, picture_format, u32::MAX)
    }

    /// Like [`Self::new`], with tiles no larger than `max_px` or than the adapter can draw.
    pub fn tiled(gpu: &Gpu, frame_source: FrameSource, picture_format: PictureFormat, max_px: u32) -> Result<Self> {
        let (viewport, pixels) =
            (frame_source.viewport, if picture_format.is_linear { Pixels::Linear } else { Pixels::Rgba8 });
        let renderer = match frame_source.scene().look {
            Look::Scope => {
                let scopes = Scope::tiled(gpu, viewport, &frame_source.scene().tube, pixels, max_px)?.into_iter();
                TiledRenderer::Scopes(scopes.map(|(scope, part)| (scope, part, ScopeListBuilder::default())).collect())
            }
            Look::Colour => TiledRenderer::Colour(
                ColourRenderer::new(gpu, viewport, pixels, picture_format.has_alpha).into(),
                colour_tiles(gpu, viewport, max_px),
            ),
        };
        let readbacks = ReadbackQueue { gpu: gpu.clone(), parts: VecDeque::new(), picture: None, spare: None };
        Ok(Self { frame_source, renderer, readbacks, picture_format, next: None })
    }

    /// Draws each of `frames` and passes its picture to `take`. On the scope, some earlier frames are drawn first to
    /// build up the afterglow, unless the last run has just drawn them.
    pub fn run(
        &mut self,
        frames: RangeInclusive<u32>,
        progress: &mut impl FnMut(u64, u64),
        mut take: impl FnMut(u32, FilmedFrame) -> Result<()>,
    ) -> Result<()> {
        let Self { frame_source, renderer, readbacks, picture_format, next } = self;
        let (fps, viewport, (first, last)) = (frame_source.fps, frame_source.viewport, frames.into_inner());
        let pre_roll = match renderer {
            TiledRenderer::Scopes(scopes) => {
                first.saturating_sub((scopes[0].0.optics().pre_roll_seconds() * fps).ceil() as u32 + 1)
            }
            TiledRenderer::Colour(..) => first,
        };
        let resumed = next.take().filter(|next| (pre_roll..=first).contains(next));
        let (start, is_lifted) =
            (resumed.unwrap_or(pre_roll), picture_format.has_alpha && matches!(renderer, TiledRenderer::Scopes(_)));
        let (gpu, blank) = (readbacks.gpu.clone(), || FilmedFrame::new(*picture_format, viewport.output));
        let mut take = |number, mut picture: FilmedFrame| {
            if is_lifted {
                picture.lift_off_black();
            }
            take(number, picture)
        };
        frame_source.run(start..=last, |number, frame| {
            let mut bring_back = |monitor: &dyn Monitor, part: Canvas| {
                let is_last = part.end() == viewport.size.into();
                readbacks.parts.push_back((
                    PendingReadback::start(&gpu, monitor, readbacks.spare.take())?,
                    part,
                    is_last.then_some(number),
                ));
                readbacks.empty(1, blank, &mut take)
            };
            match renderer {
                TiledRenderer::Scopes(scopes) => {
                    let exposure = Exposure::of_frame(number.into(), fps, resumed.is_none() && number == start);
                    let planes = frame.place(Overrides::OFF, &viewport);
                    for (scope, part, builder) in scopes {
                        scope.draw(&builder.build(&planes, scope.target()), &exposure)?;
                        if number < first { gpu.finish() } else { bring_back(scope, *part) }?;
                    }
                }
                TiledRenderer::Colour(colour, parts) => {
                    let instants = frame.display_lists(Overrides::OFF, &viewport);
                    for &part in &*parts {
                        colour.refit(viewport, part);
                        colour.draw(&instants)?;
                        bring_back(&**colour, part)?;
                    }
                }
            }
            progress((number - start + 1).into(), (last - start + 1).into());
            Ok(())
        })?;
        *next = Some(last + 1);
        readbacks.empty(0, blank, take)
    }
}
