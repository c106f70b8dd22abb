//! Reading GIF. The file's palette indices are kept wherever a frame allows it.

use gif::{DecodeOptions, Decoder, DecodingError, DisposalMethod};

use super::canvas::{AnimationCanvas, Disposal, FramePlacement};
use super::fault::{Fault, Warnings};
use super::pixels::{IndexedPixel, cover, from_entries, palette};
use super::stream::{Frames, ImageStream};
use super::survey::{ImageInfo, area};
use crate::cel::painting::Samples;

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::Io(error) => error.into(),
            DecodingError::UnexpectedEof => Self::cut_short(),
            error => Self::damaged("GIF", error),
        }
    }
}

fn options() -> DecodeOptions {
    let mut options = DecodeOptions::new();
    options.allow_unknown_blocks(true);
    options
}

pub fn survey(source: &mut ImageStream, warnings: &mut Warnings) -> Result<ImageInfo, Fault> {
    let mut options = options();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(source)?;
    let screen = [decoder.width(), decoder.height()].map(u32::from);
    let mut survey = (!screen.contains(&0)).then(|| ImageInfo::new(screen)).transpose()?;
    let no_frames = || Fault::damaged("GIF", "it has no frames");
    loop {
        match (decoder.read_next_frame(), &mut survey) {
            (Ok(Some(frame)), survey) => {
                let FramePlacement { corner, size, .. } = patch(frame);
                area(size)?;
                let reach = [corner[0] + size[0], corner[1] + size[1]];
                // Some writers leave the screen's size at zero.
                let survey = match survey {
                    Some(survey) => survey,
                    None => survey.insert(ImageInfo::new(reach)?),
                };
                if reach[0] > survey.size[0] || reach[1] > survey.size[1] {
                    warnings.add("a frame reaches outside the picture, and is cut to it");
                }
                // Browsers treat a delay of 10 ms as if no delay were given.
                survey.add_frame(if frame.delay > 1 { f64::from(frame.delay) / 100.0 } else { 0.0 })?;
            }
            (Ok(None), _) => break,
            (Err(error), Some(survey)) => break survey.break_off(error.into(), warnings)?,
            (Err(error), None) => return Err(error.into()),
        }
    }
    survey.filter(|survey| !survey.delays_seconds.is_empty()).ok_or_else(no_frames)
}

fn patch(frame: &gif::Frame) -> FramePlacement {
    FramePlacement {
        corner: [frame.left, frame.top].map(u32::from),
        size: [frame.width, frame.height].map(u32::from),
        blend: true,
        disposal: match frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
            DisposalMethod::Background => Disposal::Clear,
            DisposalMethod::Previous => Disposal::Restore,
        },
    }
}

pub fn frames(source: ImageStream, survey: &ImageInfo) -> Result<Box<dyn Frames>, Fault> {
    let decoder = options().read_info(source)?;
    Ok(Box::new(GifAnimation { decoder, canvas: AnimationCanvas::new(survey.size), colours: Vec::new(), clear: None }))
}

struct GifAnimation {
    decoder: Decoder<ImageStream>,
    canvas: AnimationCanvas<IndexedPixel>,
    /// The last frame's palette.
    colours: Vec<[u8; 4]>,
    /// The most recent transparent index of any frame.
    clear: Option<u8>,
}

impl Frames for GifAnimation {
    fn advance(&mut self, warnings: &mut Warnings) -> Result<(), Fault> {
        let frame = self.decoder.next_frame_info()?.ok_or_else(Fault::cut_short)?;
        let (patch, clear) = (patch(frame), frame.transparent);
        let mut indices = vec![0; area(patch.size)?];
        if !indices.is_empty() {
            self.decoder.read_into_buffer(&mut indices)?;
        }
        self.colours = palette(self.decoder.palette()?);
        self.clear = clear.or(self.clear);
        cover(&mut self.colours, indices.iter().copied().filter(|&index| Some(index) != clear), warnings);
        self.canvas.lay(patch, &indices, |index| match Some(index) {
            named if named == clear => IndexedPixel::default(),
            named => IndexedPixel { colour: self.colours[usize::from(index)], index: named },
        });
        Ok(())
    }

    fn samples(&mut self, _: &mut Warnings) -> Result<Samples, Fault> {
        Ok(from_entries(self.canvas.pixels(), &self.colours, self.clear))
    }

    fn profile(&mut self) -> Option<Vec<u8>> {
        self.decoder.icc_profile().map(Vec::from)
    }
}
