//! OpenEXR pictures.

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};

/// Encodes rows of linear light with sRGB's primaries as 32-bit floats, top row first.
pub fn encode([width, height]: [u32; 2], pixels: &[[f32; 4]]) -> exr::error::Result<Vec<u8>> {
    let channels = SpecificChannels::rgb(|Vec2(x, y): Vec2<usize>| {
        let [red, green, blue, _] = pixels[y * width as usize + x];
        (red, green, blue)
    });
    let image = Image::from_encoded_channels((width as usize, height as usize), Encoding::SMALL_LOSSLESS, channels);
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes)?;
    Ok(bytes.into_inner())
}
