//! Telling what a file is from its first bytes.

/// Each signature's offset in the file, its bytes, and a description of the format. The first match is used.
const SIGNATURES: [(usize, &[u8], &str); 25] = [
    (0, b"\x89PNG\r\n", PNG),
    (0, b"\xff\xd8\xff", JPEG),
    (8, b"WEBP", WEBP),
    (0, b"GIF8", GIF),
    (8, b"ILBM", ILBM),
    (8, b"PBM ", ILBM),
    (8, b"ANIM", "an IFF animation"),
    (0, b"FORM", "an IFF file but not ILBM"),
    (0, b"FOR4", "an IFF file but not ILBM"),
    (0, b"II*\0", TIFF),
    (0, b"II+\0", TIFF),
    (0, b"MM\0*", TIFF),
    (0, b"MM\0+", TIFF),
    (0, b"BM", "a BMP image"),
    (0, b"8BPS", "a Photoshop (PSD) document"),
    (0, b"gimp xcf", "a GIMP (XCF) document"),
    (4, b"ftyphe", HEIC),
    (4, b"ftypmif", HEIC),
    (4, b"ftypmsf", HEIC),
    (4, b"ftyp", "a video"),
    (0, b"\xff\x0a", "a JPEG XL image"),
    (4, b"JXL ", "a JPEG XL image"),
    (0, b"v/1\x01", "an OpenEXR image"),
    (0, b"%PDF", "a PDF document"),
    (0, b"version https://git-lfs", "a Git LFS pointer"),
];

pub const PNG: &str = "a PNG image";
pub const JPEG: &str = "a JPEG image";
pub const WEBP: &str = "a WebP image";
pub const GIF: &str = "a GIF image";
pub const ILBM: &str = "an ILBM image";
const TIFF: &str = "a TIFF image";
const HEIC: &str = "a HEIC image";

/// Describes the format of a file that starts with these bytes, in words for a message.
pub fn describe(start: &[u8]) -> Option<&'static str> {
    let has = |offset: usize, mark: &[u8]| start.get(offset..).is_some_and(|rest| rest.starts_with(mark));
    // The AVIF brand may be anywhere in the file's list of brands.
    if has(4, b"ftyp") && (8..32).step_by(4).any(|offset| has(offset, b"avi")) {
        return Some("an AVIF image");
    }
    SIGNATURES.iter().find(|(offset, mark, _)| has(*offset, mark)).map(|(.., kind)| *kind)
}
