//! Telling what a file is from its first bytes, and what to do about a kind that is not read.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::file;

/// A kind of file that holds pictures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Png,
    Jpeg,
    Webp,
    Gif,
    Ilbm,
    Tiff,
    Bmp,
    Psd,
    Pdf,
    /// An archive, which may be an OpenRaster or a Krita painting.
    Zip,
    Video,
    /// A kind that is not read, with the message that names it and says what to save it as.
    Unread(&'static str),
}

use FileKind::{Bmp, Gif, Ilbm, Jpeg, Pdf, Png, Psd, Tiff, Unread, Video, Webp, Zip};

const HEIC: FileKind = Unread("this is a HEIC image, which is not read; save it as JPEG or PNG");
const AVIF: FileKind = Unread("this is an AVIF image, which is not read; save it as PNG");
const JPEG_XL: FileKind = Unread("this is a JPEG XL image, which is not read; save it as PNG");
const RAW: FileKind = Unread("this is a camera's raw photograph, which is not read; save it as JPEG or TIFF");
const OTHER_IFF: FileKind = Unread("this is an IFF file but not ILBM, which is not read; save it as PNG");
const POSTSCRIPT: FileKind =
    Unread("this is PostScript (EPS or an old AI file), which is not read; save it as SVG or PDF");
const FLASH: FileKind =
    Unread("this is a Flash (SWF) film, which is not read; export it as numbered SVG or PNG frames");
const LOTTIE: FileKind =
    Unread("this is a Lottie animation, which is not read; export it as numbered SVG or PNG frames, or as a video");

/// Each signature's offset in the file, its bytes and its kind. The first match is used.
const SIGNATURES: &[(usize, &[u8], FileKind)] = &[
    (0, b"\x89PNG\r\n", Png),
    (0, b"\xff\xd8\xff", Jpeg),
    (8, b"WEBP", Webp),
    (0, b"GIF8", Gif),
    (8, b"ILBM", Ilbm),
    (8, b"PBM ", Ilbm),
    (8, b"ANIM", Unread("this is an IFF animation, which is not read; save it as GIF or as numbered images")),
    (0, b"FORM", OTHER_IFF),
    (0, b"FOR4", OTHER_IFF),
    (0, b"II*\0\x10\0\0\0CR", RAW),
    (0, b"II*\0", Tiff),
    (0, b"II+\0", Tiff),
    (0, b"MM\0*", Tiff),
    (0, b"MM\0+", Tiff),
    (0, b"BM", Bmp),
    (0, b"8BPS", Psd),
    (0, b"%PDF", Pdf),
    (0, b"PK\x03\x04", Zip),
    (
        0,
        b"gimp xcf",
        Unread("this is a GIMP (XCF) document, which is not read; export it as OpenRaster or PSD to keep its layers"),
    ),
    (0, b"CSFCHUNK", Unread("this is a Clip Studio document, which is not read; export it as PSD to keep its layers")),
    (
        0,
        b"BLENDER",
        Unread("this is a Blender file, which is not read; export it as glTF, or its Grease Pencil as SVG"),
    ),
    (0, b"Kaydara FBX", Unread("this is an FBX model, which is not read; export it as glTF")),
    (0, b"%!PS", POSTSCRIPT),
    (0, b"\xc5\xd0\xd3\xc6", POSTSCRIPT),
    (0, b"FWS", FLASH),
    (0, b"CWS", FLASH),
    (4, b"ftyphe", HEIC),
    (4, b"ftypmif", HEIC),
    (4, b"ftypmsf", HEIC),
    (4, b"ftypcrx", RAW),
    (4, b"ftyp", Video),
    (0, b"\x1a\x45\xdf\xa3", Video),
    (8, b"AVI ", Video),
    (0, b"\xff\x0a", JPEG_XL),
    (4, b"JXL ", JPEG_XL),
    (0, b"v/1\x01", Unread("this is an OpenEXR image, which is not read; save it as 16-bit PNG or TIFF")),
    (0, b"version https://git-lfs", Unread("this is a Git LFS pointer, and not the file itself; run `git lfs pull`")),
];

/// The kind of a file that starts with these bytes.
pub fn kind_of(start: &[u8]) -> Option<FileKind> {
    let has = |offset: usize, mark: &[u8]| start.get(offset..).is_some_and(|rest| rest.starts_with(mark));
    // The AVIF brand may be anywhere in the file's list of brands.
    if has(4, b"ftyp") && (8..32).step_by(4).any(|offset| has(offset, b"avi")) {
        return Some(AVIF);
    }
    let has_key = |key: &&str| memchr::memmem::find(start, key.as_bytes()).is_some();
    if start.trim_ascii_start().starts_with(b"{") && ["\"fr\"", "\"layers\""].iter().all(has_key) {
        return Some(LOTTIE);
    }
    SIGNATURES.iter().find(|(offset, mark, _)| has(*offset, mark)).map(|(.., kind)| *kind)
}

/// The message for a file on the disk, if it is of a kind that is known and is not read.
pub fn unread(path: &Path) -> Option<&'static str> {
    let mut start = Vec::new();
    File::open(path.is_file().then_some(path)?).and_then(|file| file.take(1024).read_to_end(&mut start)).ok()?;
    if let Unread(cause) = kind_of(&start)? { Some(cause) } else { None }
}

/// The message for a file that was taken for an SVG, if it is known to be something else.
pub fn misread(path: &Path, bytes: &[u8]) -> Option<String> {
    let kind = match (kind_of(bytes)?, file::extension(path).as_str()) {
        (Zip, "lottie") => LOTTIE,
        (Tiff, "dng" | "nef" | "arw" | "pef") => RAW,
        (kind, _) => kind,
    };
    let (kind, extension) = match kind {
        Unread(cause) => return Some(cause.into()),
        Zip => return Some("this is a ZIP archive, which is not read; save the art as SVG, PSD or OpenRaster".into()),
        Png => ("a PNG image", "png"),
        Jpeg => ("a JPEG image", "jpg"),
        Webp => ("a WebP image", "webp"),
        Gif => ("a GIF image", "gif"),
        Ilbm => ("an ILBM image", "iff"),
        Tiff => ("a TIFF image", "tif"),
        Bmp => ("a BMP image", "bmp"),
        Psd => ("a Photoshop document", "psd"),
        Pdf => ("a PDF document", "pdf"),
        Video => ("a video", "mp4"),
    };
    Some(format!("this is {kind}, not SVG; end its name in .{extension}"))
}
