//! Reading TGA and BMP, with the `image` crate.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use image::{ImageError, ImageFormat, ImageReader};

use super::fault::{Fault, Warnings};
use super::survey::{area, array};
use super::{ImageHeader, OpenedImage, PictureReader};
use crate::cel::painting::{Raster, Samples};

struct BitmapReader(PathBuf, ImageFormat);

impl BitmapReader {
    fn start(&self) -> Result<ImageReader<BufReader<File>>, Fault> {
        let mut reader = ImageReader::with_format(BufReader::new(File::open(&self.0)?), self.1);
        reader.no_limits();
        Ok(reader)
    }

    fn fault(&self, error: ImageError) -> Fault {
        match error {
            ImageError::IoError(error) => error.into(),
            error => Fault::damaged(&self.1.extensions_str()[0].to_uppercase(), error),
        }
    }

    fn size(&self) -> Result<[u32; 2], Fault> {
        Ok(self.start()?.into_dimensions().map_err(|error| self.fault(error))?.into())
    }
}

pub fn open(path: &Path, format: ImageFormat) -> Result<OpenedImage, Fault> {
    let reader = BitmapReader(path.into(), format);
    // A BMP gives its rows to the metre at this place, unless it has OS/2's short header.
    let start = array::<46>(&mut File::open(path)?).ok().filter(|start| format == ImageFormat::Bmp && start[14] >= 40);
    let dpi = start.and_then(|start| Some(f64::from(u32::from_le_bytes(*start.last_chunk()?)) * 0.0254));
    Ok((ImageHeader { dpi, ..ImageHeader::still(reader.size()?) }, Box::new(reader)))
}

impl PictureReader for BitmapReader {
    fn picture(&mut self, _: usize, _: &mut Warnings) -> Result<Raster, Fault> {
        area(self.size()?)?;
        let picture = self.start()?.decode().map_err(|error| self.fault(error))?.into_rgba8();
        let mut pixels: Vec<[u8; 4]> = bytemuck::cast_slice(picture.as_raw()).into();
        // Some programs write a fourth byte that they do not use, and leave it at zero. A blank cel has no colours in it.
        if pixels.iter().all(|pixel| pixel[3] == 0) && pixels.iter().any(|pixel| *pixel != pixels[0]) {
            pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
        }
        Ok(Raster { size: picture.dimensions().into(), samples: Samples::Bytes(pixels) })
    }
}
