//! Writing OpenEXR pictures, and reading back the stamp that says which film a frame belongs to.

use std::fs::File;
use std::io::{self, BufReader, Cursor};

use exr::prelude::{AttributeValue, Encoding, Image, SpecificChannels, Text, Vec2, WritableImage};

/// The name of the attribute that holds the stamp.
const STAMP_ATTRIBUTE: &str = "multiplane";

/// Encodes rows of linear light with sRGB's primaries as 32-bit floats, top row first. Alpha is premultiplied.
pub fn encode(size: [u32; 2], pixels: &[[f32; 4]], has_alpha: bool, stamp: Option<&str>) -> io::Result<Vec<u8>> {
    let [width, height] = size.map(|side| side as usize);
    let at = |Vec2(x, y): Vec2<usize>| <(f32, f32, f32, f32)>::from(pixels[y * width + x]);
    let opaque = |place| {
        let (red, green, blue, _) = at(place);
        (red, green, blue)
    };
    let stamp = stamp.and_then(Text::new_or_none).map(|text| (STAMP_ATTRIBUTE.into(), AttributeValue::Text(text)));
    let mut bytes = Cursor::new(Vec::new());
    // This is a macro because RGB and RGBA images have no type in common.
    macro_rules! encode {
        ($channels:expr) => {{
            let mut image = Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, $channels);
            image.layer_data.attributes.other.extend(stamp);
            image.write().to_buffered(&mut bytes)
        }};
    }
    let encoded = if has_alpha { encode!(SpecificChannels::rgba(at)) } else { encode!(SpecificChannels::rgb(opaque)) };
    encoded.map(|()| bytes.into_inner()).map_err(io::Error::other)
}

/// Reads the stamp of an EXR file, which is empty if it has none. Returns `None` unless the file is a complete EXR.
pub fn stamp(file: File) -> Option<String> {
    let reader = exr::block::read(BufReader::new(file), false).ok()?;
    let stamp = match reader.headers().first()?.own_attributes.other.get(&Text::from(STAMP_ATTRIBUTE)) {
        Some(AttributeValue::Text(text)) => text.to_string(),
        _ => String::new(),
    };
    reader.all_chunks(false).ok()?.all(|chunk| chunk.is_ok()).then_some(stamp)
}
