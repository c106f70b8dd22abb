//! Images, on files that are built here.

use std::path::Path;

use gif::DisposalMethod;
use image::{ExtendedColorType, ImageEncoder};
use multiplane::unstable::cel::painting::{Cycle, Indexed, Raster, Samples};
use multiplane::unstable::formats::image::{Footage, ImageHeader, header, is_image};
use png::{BitDepth, ColorType};

use crate::support::{Folder, assert_says, difference};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const CLEAR: [u8; 4] = [0; 4];
/// Black, red, green and blue.
const PALETTE: [u8; 12] = [0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255];

struct Read {
    header: ImageHeader,
    frames: Vec<Raster>,
    warnings: Vec<String>,
}

/// Every file is called a PNG, whatever it is.
fn try_read(bytes: &[u8]) -> multiplane::Result<Read> {
    let folder = Folder::new();
    let path = folder.write("picture.png", bytes);
    let (header, mut footage) = (header(&path)?, Footage::open(&path)?);
    let frames = (0..header.delays_seconds.len().max(1)).map(|index| footage.frame(index));
    Ok(Read { frames: frames.collect::<Result<_, _>>()?, header, warnings: footage.warnings().into() })
}

/// The only frame of a file that gives no warnings.
#[track_caller]
fn still(bytes: &[u8]) -> Raster {
    let Read { header, mut frames, warnings } = try_read(bytes).unwrap();
    assert_eq!((header.size, header.delays_seconds, warnings), (frames[0].size, vec![], vec![]));
    frames.remove(0)
}

#[track_caller]
fn assert_refused(bytes: &[u8], words: &[&str]) {
    let error = try_read(bytes).err().unwrap();
    assert_says(&error, &["picture.png"]);
    assert_says(error, words);
}

/// In eight bits, with every clear pixel alike.
fn colours(raster: &Raster) -> Vec<[u8; 4]> {
    let colours: Vec<_> = match &raster.samples {
        Samples::Bytes(pixels) => pixels.clone(),
        Samples::Deep(pixels) => pixels.iter().map(|pixel| pixel.map(|level| (level >> 8) as u8)).collect(),
        Samples::Indexed(indexed) => indexed.indices.iter().map(|&at| indexed.colours[usize::from(at)]).collect(),
    };
    colours.into_iter().map(|colour| if colour[3] == 0 { CLEAR } else { colour }).collect()
}

#[track_caller]
fn indexed(raster: &Raster) -> &Indexed {
    let Samples::Indexed(indexed) = &raster.samples else { panic!("{raster:?} is not indexed") };
    indexed
}

fn exif(orientation: u8) -> Vec<u8> {
    [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation, 0, 0, 0, 0, 0, 0, 0][..]].concat()
}

type Chunks<'a> = &'a [(&'a [u8; 4], &'a [u8])];

/// A PNG of any chunks after its header.
fn png_of(size: [u32; 2], colour: ColorType, depth: u8, interlaced: bool, chunks: Chunks) -> Vec<u8> {
    let head = [&size.map(u32::to_be_bytes).concat()[..], &[depth, colour as u8, 0, 0, interlaced.into()]].concat();
    let mut bytes = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, data) in [&[(b"IHDR", &head[..])], chunks, &[(b"IEND", &[][..])]].concat() {
        let mut crc = flate2::Crc::new();
        crc.update(&[name, data].concat());
        bytes.extend([&(data.len() as u32).to_be_bytes(), name, data, &crc.sum().to_be_bytes()].concat());
    }
    bytes
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    std::io::copy(&mut flate2::read::ZlibEncoder::new(bytes, Default::default()), &mut packed).unwrap();
    packed
}

fn png_row(width: u32, colour: ColorType, depth: u8, chunks: Chunks, row: &[u8]) -> Vec<u8> {
    png_of([width, 1], colour, depth, false, &[chunks, &[(b"IDAT", &zlib(&[&[0], row].concat()))]].concat())
}

/// Two by two red; blue over the right column at half alpha, to be undone; green at the top left.
fn apng() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_color(ColorType::Rgba);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_animated(3, 0).unwrap();
    encoder.set_frame_delay(1, 4).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data([RED; 4].as_flattened()).unwrap();
    writer.set_frame_dimension(1, 2).unwrap();
    writer.set_frame_position(1, 0).unwrap();
    writer.set_blend_op(png::BlendOp::Over).unwrap();
    writer.set_dispose_op(png::DisposeOp::Previous).unwrap();
    writer.write_image_data([[0, 0, 255, 128]; 2].as_flattened()).unwrap();
    writer.set_frame_position(0, 0).unwrap();
    writer.set_frame_dimension(1, 1).unwrap();
    writer.set_frame_delay(3, 0).unwrap();
    writer.write_image_data(&GREEN).unwrap();
    writer.finish().unwrap();
    bytes
}

/// Three by two flat blocks of 8 px, whose greys are 0, 40, … 200.
fn jpeg(orientation: u8, colour: ExtendedColorType) -> Vec<u8> {
    let greys = (0..24 * 16).map(|at| (at / (24 * 8) * 3 + at % 24 / 8) as u8 * 40);
    let pixels: Vec<_> = greys.flat_map(|grey| vec![grey; colour.channel_count().into()]).collect();
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 100);
    encoder.set_exif_metadata(exif(orientation)).unwrap();
    encoder.write_image(&pixels, 24, 16, colour).unwrap();
    bytes
}

fn webp(pixels: &[[u8; 4]], exif: Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = image_webp::WebPEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif);
    encoder.encode(pixels.as_flattened(), pixels.len() as u32, 1, image_webp::ColorType::Rgba8).unwrap();
    bytes
}

/// Three pixels: red, to be cleared; green at the right; blue and clear over all.
fn animated_webp() -> Vec<u8> {
    let chunk = |name: &[u8], data: &[u8]| [name, &(data.len() as u32).to_le_bytes(), data].concat();
    let frame = |half_x: u8, flags: u8, pixels: &[[u8; 4]]| {
        let head = [half_x, 0, 0, 0, 0, 0, pixels.len() as u8 - 1, 0, 0, 0, 0, 0, 40, 0, 0, flags];
        chunk(b"ANMF", &[&head, &webp(pixels, vec![])[12..]].concat())
    };
    let start = [b"WEBP".into(), chunk(b"VP8X", &[0x12, 0, 0, 0, 2, 0, 0, 0, 0, 0]), chunk(b"ANIM", &[255; 6])];
    let frames = [frame(0, 1, &[RED; 3]), frame(1, 0, &[GREEN]), frame(0, 0, &[BLUE, CLEAR, CLEAR])];
    chunk(b"RIFF", &[start, frames].concat().concat())
}

fn gif_frame(left: u16, indices: &[u8], dispose: DisposalMethod, delay: u16) -> gif::Frame<'static> {
    gif::Frame { left, dispose, delay, ..gif::Frame::from_indexed_pixels(indices.len() as u16, 1, indices, Some(0)) }
}

fn gif_of([width, height]: [u16; 2], frames: &[gif::Frame]) -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &PALETTE).unwrap();
    frames.iter().for_each(|frame| encoder.write_frame(frame).unwrap());
    encoder.into_inner().unwrap()
}

fn animated_gif() -> Vec<u8> {
    let frames = [
        gif_frame(0, &[1, 1, 1], DisposalMethod::Keep, 0),
        gif_frame(1, &[2, 0], DisposalMethod::Previous, 1),
        gif_frame(2, &[3, 3, 3], DisposalMethod::Background, 2),
        gif_frame(0, &[2], DisposalMethod::Keep, 50),
    ];
    gif_of([3, 1], &frames)
}

/// One row. `bmhd` is planes, masking, compression and flags; the transparent colour is 1.
fn iff(kind: &[u8], width: u8, bmhd: [u8; 4], aspect: [u8; 2], chunks: Chunks) -> Vec<u8> {
    let head = [&[0, width, 0, 1, 0, 0, 0, 0][..], &bmhd, &[0, 1], &aspect, &[1, 64, 0, 200]].concat();
    let mut form = kind.to_vec();
    for (name, data) in [&[(b"BMHD", &head[..])], chunks].concat() {
        form.extend([name, &(data.len() as u32).to_be_bytes(), data, &[0][..data.len() % 2]].concat());
    }
    [b"FORM", &(form.len() as u32).to_be_bytes(), &form[..]].concat()
}

/// An uncompressed row of up to 16 values. A mask is their next bit.
fn ilbm(planes: u8, masking: u8, values: &[u32], chunks: Chunks) -> Vec<u8> {
    let plane = |bit| values.iter().enumerate().map(|(x, value)| ((value >> bit & 1) as u16) << (15 - x)).sum::<u16>();
    let body: Vec<_> = (0..planes + u8::from(masking == 1)).flat_map(|bit| plane(bit).to_be_bytes()).collect();
    iff(b"ILBM", values.len() as u8, [planes, masking, 0, 0], [10, 11], &[chunks, &[(b"BODY", &body)]].concat())
}

fn pbm() -> Vec<u8> {
    let body = [1, 1, 2, 128, 253, 3, 128];
    let range = [0, 0, 0x40, 0, 0, 0, 1, 3];
    iff(
        b"PBM ",
        5,
        [8, 0, 1, 0],
        [5, 6],
        &[(b"CMAP", &PALETTE), (b"ANNO", b"odd"), (b"BODY", &body), (b"CRNG", &range)],
    )
}

#[test]
fn images_are_known_by_extension_in_any_case() {
    let names = ["a.PNG", "b.Jpeg", "c.lbm", "d.svg", "png"];
    assert_eq!(names.map(|name| is_image(Path::new(name))), [true, true, true, false, false]);
}

#[test]
fn other_formats_are_named() {
    assert_refused(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", &["HEIC"]);
    assert_refused(b"\0\0\0\x18ftypmif1\0\0\0\0mif1avif", &["AVIF"]);
    assert_refused(b"", &["empty"]);
}

#[test]
fn a_header_past_the_limits_is_refused_and_one_within_needs_no_pixels() {
    let empty = |size| png_of(size, ColorType::Rgb, 8, false, &[(b"IDAT", &[])]);
    assert_refused(&empty([32_769, 1]), &["32769×1", "32768"]);
    assert_refused(&empty([20_000, 20_000]), &["20000×20000", "134217728"]);
    assert_refused(&empty([0, 4]), &["no pixels"]);
    assert_eq!(header(&Folder::new().write("a.png", empty([32_768, 4096]))).unwrap().size, [32_768, 4096]);
    let dot = gif_of([1, 1], &[gif_frame(0, &[1], DisposalMethod::Keep, 0)]);
    let (start, frame) = dot[..dot.len() - 1].split_at(13 + PALETTE.len());
    assert_refused(&[start, &frame.repeat(100_001), b";"].concat(), &["100000 frames"]);
}

#[test]
fn png_gives_every_colour_type() {
    let bytes = |colour, depth, chunks, row| still(&png_row(2, colour, depth, chunks, row)).samples;
    let pair = |a, b| Samples::Bytes(vec![a, b]);
    assert_eq!(bytes(ColorType::Grayscale, 2, &[], &[0b0111_0000]), pair([85, 85, 85, 255], [255; 4]));
    assert_eq!(bytes(ColorType::GrayscaleAlpha, 8, &[], &[1, 2, 3, 4]), pair([1, 1, 1, 2], [3, 3, 3, 4]));
    assert_eq!(bytes(ColorType::Rgb, 8, &[], &[255, 0, 0, 0, 255, 0]), pair(RED, GREEN));
    let key: Chunks = &[(b"tRNS", &[0, 1, 0, 2, 0, 3])];
    assert_eq!(bytes(ColorType::Rgb, 8, key, &[1, 2, 3, 255, 0, 0]), pair([1, 2, 3, 0], RED));
    let deep = Samples::Deep(vec![[258, 258, 258, 65535], [772, 772, 772, 65535]]);
    assert_eq!(bytes(ColorType::Grayscale, 16, &[], &[1, 2, 3, 4]), deep);
}

#[test]
fn indexed_png_keeps_its_indices_through_interlacing() {
    // Passes 1, 4, 6 and 7 of the rows 0 1 2 and 3 2 1.
    let passes = zlib(&[0, 0, 0, 0b1000_0000, 0, 0b0100_0000, 0, 0b1110_0100]);
    let chunks: Chunks = &[(b"PLTE", &PALETTE), (b"tRNS", &[0]), (b"IDAT", &passes)];
    let raster = still(&png_of([3, 2], ColorType::Indexed, 2, true, chunks));
    assert_eq!(indexed(&raster).indices, [0, 1, 2, 3, 2, 1]);
    assert_eq!(indexed(&raster).colours, [CLEAR, RED, GREEN, BLUE]);
    let past = try_read(&png_row(1, ColorType::Indexed, 8, &[(b"PLTE", &PALETTE)], &[9])).unwrap();
    assert_eq!(colours(&past.frames[0]), [[0, 0, 0, 255]]);
    assert_says(&past.warnings[0], &["palette lacks"]);
}

#[test]
fn jpeg_is_set_upright_in_all_eight_ways() {
    let (wide, tall) = ([24, 16], [16, 24]);
    let blocks = ["012345", "210543", "543210", "345012", "031425", "304152", "524130", "251403"];
    for (orientation, expected) in (1..).zip(blocks) {
        for colour in [ExtendedColorType::L8, ExtendedColorType::Rgb8] {
            let raster = still(&jpeg(orientation, colour));
            assert_eq!(raster.size, if orientation < 5 { wide } else { tall });
            let pixels = colours(&raster);
            let corners = pixels.chunks(raster.size[0] as usize).step_by(8).flat_map(|row| row.iter().step_by(8));
            let found: String = corners.map(|pixel| char::from(b'0' + (pixel[1] + 20) / 40)).collect();
            assert_eq!(found, expected, "orientation {orientation}");
            assert!(pixels.iter().all(|pixel| pixel[3] == 255));
        }
    }
}

#[test]
fn png_and_webp_are_set_upright() {
    let (row, turn) = (zlib(&[0, 255, 0, 0, 0, 255, 0]), exif(8));
    let early = png_of([2, 1], ColorType::Rgb, 8, false, &[(b"eXIf", &turn), (b"IDAT", &row)]);
    let late = png_of([2, 1], ColorType::Rgb, 8, false, &[(b"IDAT", &row), (b"eXIf", &turn)]);
    for bytes in [early, late, webp(&[RED, GREEN], turn)] {
        assert_eq!(still(&bytes), Raster { size: [1, 2], samples: Samples::Bytes(vec![GREEN, RED]) });
    }
}

#[test]
fn a_profile_is_converted_unless_it_is_srgb() {
    let read = |icc: &[u8]| {
        let chunk = [b"name\0\0", &zlib(icc)[..]].concat();
        try_read(&png_row(1, ColorType::Rgba, 8, &[(b"iCCP", &chunk)], &[200, 100, 50, 77])).unwrap()
    };
    // By the matrix from linear Display P3 to linear sRGB.
    let wide = read(&moxcms::ColorProfile::new_display_p3().encode().unwrap());
    assert!(difference(&colours(&wide.frames[0])[0], &[215, 93, 31, 77]).0 <= 1, "{:?}", wide.frames);
    assert_eq!(colours(&read(&moxcms::ColorProfile::new_srgb().encode().unwrap()).frames[0]), [[200, 100, 50, 77]]);
    assert_says(&read(b"nonsense").warnings[0], &["profile", "sRGB"]);
}

#[test]
fn a_pngs_own_gamma_and_primaries_are_converted() {
    let words = |numbers: &[u32]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_be_bytes()));
    let p3 = words(&[31_270, 32_900, 68_000, 32_000, 26_500, 69_000, 15_000, 6_000]);
    for (name, chunk, expected) in [
        (b"gAMA", words(&[100_000]), [229, 168, 122]),
        (b"gAMA", words(&[45_455]), [200, 100, 50]),
        (b"cHRM", p3, [215, 93, 31]),
        (b"cICP", vec![12, 13, 0, 1], [215, 93, 31]),
    ] {
        let read = try_read(&png_row(1, ColorType::Rgb, 8, &[(name, &chunk)], &[200, 100, 50])).unwrap();
        assert!(difference(&colours(&read.frames[0])[0][..3], &expected).0 <= 1, "{:?}", read.frames);
    }
}

#[test]
fn apng_and_webp_frames_are_blended_and_disposed_of() {
    let Read { header, frames, .. } = try_read(&apng()).unwrap();
    let mixed = [127, 0, 128, 255];
    assert_eq!(header.delays_seconds, [0.25, 0.25, 0.03]);
    let expected = [[RED; 4], [RED, mixed, RED, mixed], [GREEN, RED, RED, RED]];
    assert_eq!(frames.iter().map(colours).collect::<Vec<_>>(), expected);
    let Read { header, frames, .. } = try_read(&animated_webp()).unwrap();
    assert_eq!(header.delays_seconds, [0.04; 3]);
    let expected = [[RED; 3], [CLEAR, CLEAR, GREEN], [BLUE, CLEAR, GREEN]];
    assert_eq!(frames.iter().map(colours).collect::<Vec<_>>(), expected);
}

#[test]
fn gif_frames_are_composited_in_their_own_indices() {
    let Read { header, frames, warnings } = try_read(&animated_gif()).unwrap();
    assert_eq!(header.delays_seconds, [0.1, 0.1, 0.02, 0.5]);
    let indices: Vec<_> = frames.iter().map(|frame| indexed(frame).indices.clone()).collect();
    assert_eq!(indices, [[1, 1, 1], [1, 2, 1], [1, 1, 3], [2, 1, 0]]);
    assert_eq!(indexed(&frames[3]).colours, [CLEAR, RED, GREEN, BLUE]);
    assert_says(&warnings[0], &["outside"]);
}

#[test]
fn a_gif_frame_loses_its_indices_only_while_two_palettes_clash() {
    let frame = |indices: &[u8]| gif_frame(0, indices, DisposalMethod::Keep, 0);
    let local = |indices| gif::Frame { palette: Some(vec![0, 0, 0, 0, 0, 255]), ..frame(indices) };
    let frames = try_read(&gif_of([2, 1], &[frame(&[1, 1]), local(&[1]), local(&[0, 1])])).unwrap().frames;
    assert_eq!(frames[1].samples, Samples::Bytes(vec![BLUE, RED]));
    assert_eq!((&indexed(&frames[2]).indices, colours(&frames[2])), (&vec![1, 1], vec![BLUE; 2]));
}

#[test]
fn an_interlaced_gif_smaller_than_its_screen_gets_a_clear_entry() {
    let frame = gif::Frame { interlaced: true, ..gif::Frame::from_indexed_pixels(1, 4, [0, 2, 1, 3], None) };
    let raster = still(&gif_of([1, 5], &[frame]));
    assert_eq!((&indexed(&raster).indices, indexed(&raster).colours[4]), (&vec![0, 1, 2, 3, 4], CLEAR));
}

#[test]
fn frames_are_the_same_in_any_order_and_on_any_thread() {
    for bytes in [animated_gif(), apng(), animated_webp(), pbm()] {
        let (frames, folder) = (try_read(&bytes).unwrap().frames, Folder::new());
        let mut footage = Footage::open(&folder.write("a.gif", bytes)).unwrap();
        let asking = std::thread::spawn(move || {
            for index in [2, 2, 0, 1, 0, 2].map(|index| index % frames.len()) {
                assert_eq!(footage.frame(index).unwrap(), frames[index]);
            }
            assert_says(footage.frame(frames.len()).unwrap_err(), &["a.gif", "no frame"]);
        });
        asking.join().unwrap();
    }
}

#[test]
fn a_file_cut_short_is_warned_of_or_refused() {
    for (bytes, lost, frames) in
        [(animated_gif(), 4, 3), (apng(), 20, 2), (animated_webp(), 6, 2), (jpeg(1, ExtendedColorType::Rgb8), 12, 1)]
    {
        let read = try_read(&bytes[..bytes.len() - lost]).unwrap();
        assert_eq!(read.frames.len(), frames);
        assert_says(read.warnings.concat(), &["cut short"]);
    }
    for (bytes, lost) in [(png_row(1, ColorType::Rgb, 8, &[], &[1, 2, 3]), 24), (ilbm(2, 0, &[1], &[]), 1)] {
        assert_refused(&bytes[..bytes.len() - lost], &["ends before"]);
    }
}

#[test]
fn ilbm_gives_indices_masks_and_transparent_colours() {
    let read = |masking, values: &[u32]| still(&ilbm(2, masking, values, &[(b"CMAP", &PALETTE)]));
    assert_eq!(indexed(&read(0, &[0, 1, 2, 3, 0, 0, 0, 0, 3])).indices, [0, 1, 2, 3, 0, 0, 0, 0, 3]);
    assert_eq!(colours(&read(2, &[1, 2])), [CLEAR, GREEN]);
    let masked = read(1, &[4 + 1, 1, 4 + 3]);
    assert_eq!((&indexed(&masked).indices, colours(&masked)), (&vec![1, 4, 3], vec![RED, CLEAR, BLUE]));
}

#[test]
fn pbm_is_unpacked_with_or_without_padding() {
    let mut unpadded = pbm();
    unpadded.remove(unpadded.windows(3).position(|word| word == b"odd").unwrap() + 3);
    for raster in [still(&pbm()), still(&unpadded)] {
        assert_eq!(indexed(&raster).indices, [1, 2, 3, 3, 3]);
        assert_eq!(indexed(&raster).cycles, [Cycle { range: [1, 3], steps_per_second: 60.0 }]);
    }
}

#[test]
fn ilbm_gives_the_amigas_modes() {
    let read = |planes, mode: u32, values: &[u32]| {
        colours(&still(&ilbm(planes, 0, values, &[(b"CMAP", &PALETTE), (b"CAMG", &mode.to_be_bytes())])))
    };
    assert_eq!(read(6, 0x80, &[1, 33]), [RED, [127, 0, 0, 255]]);
    assert_eq!(read(6, 0x800, &[1, 0x18, 0x20, 0x3f]), [RED, [255, 0, 136, 255], [0, 0, 136, 255], [0, 255, 136, 255]]);
    assert_eq!(read(8, 0x800, &[2, 0x7f, 0xa0]), [GREEN, [0, 255, 255, 255], [130, 255, 255, 255]]);
    assert_eq!(read(24, 0, &[0x030201]), [[1, 2, 3, 255]]);
    assert_eq!(read(32, 0, &[0x04030201]), [[1, 2, 3, 4]]);
}

#[test]
fn a_four_bit_palette_is_stretched_unless_it_is_vouched_for() {
    let read = |flags, blue| {
        let chunks: Chunks = &[(b"CMAP", &[0xf0, 0x80, blue]), (b"BODY", &[0, 0])];
        colours(&still(&iff(b"ILBM", 1, [1, 0, 0, flags], [1, 1], chunks)))[0]
    };
    assert_eq!([read(0, 0), read(0x80, 0), read(0, 1)], [[255, 136, 0, 255], [240, 128, 0, 255], [240, 128, 1, 255]]);
}

#[test]
fn only_clearly_oblong_pixels_have_an_aspect() {
    let aspect = |aspect, mode: u32| {
        let bytes = iff(b"ILBM", 1, [1, 0, 0, 0], aspect, &[(b"CAMG", &mode.to_be_bytes()), (b"BODY", &[0, 0])]);
        try_read(&bytes).unwrap().header.pixel_aspect
    };
    assert_eq!([[10, 11], [5, 6], [5, 11], [20, 11]].map(|given| aspect(given, 0)), [1.0, 1.0, 0.5, 2.0]);
    assert_eq!([0x8000, 4, 0x8004].map(|mode| aspect([0, 0], mode)), [0.5, 2.0, 1.0]);
}

#[test]
fn only_ranges_that_move_become_cycles() {
    let chunks: Chunks = &[
        (b"CRNG", &[0, 0, 0x0a, 0, 0, 3, 22, 30]),
        (b"CRNG", &[0, 0, 0x40, 0, 0, 0, 1, 2]),
        (b"CRNG", &[0, 0, 0, 36, 0, 1, 1, 3]),
        (b"CRNG", &[0, 0, 0x40, 0, 0, 1, 4, 4]),
        (b"CCRT", &[0, 1, 5, 9, 0, 0, 0, 0, 0, 3, 0xd0, 0x90, 0, 0]),
        (b"DRNG", &[0, 2, 0x20, 0, 0, 1, 0, 3, 0, 12, 1, 11, 2, 10]),
        (b"DRNG", &[0, 2, 0x20, 0, 0, 1, 0, 3, 0, 13, 1, 14, 2, 13]),
    ];
    let read = try_read(&ilbm(5, 0, &[0], chunks)).unwrap();
    let cycles = [([22, 30], -9.375), ([5, 9], 4.0), ([10, 12], -30.0)];
    assert_eq!(
        indexed(&read.frames[0]).cycles,
        cycles.map(|(range, steps_per_second)| Cycle { range, steps_per_second })
    );
    assert_says(read.warnings.concat(), &["DRNG"]);
}

#[test]
fn a_damaged_file_gives_a_whole_picture_or_an_error() {
    let (mut random, mut pictures) = (fastrand::Rng::with_seed(1977), 0);
    let chunks: Chunks = &[(b"CMAP", &PALETTE), (b"CAMG", &[0, 0, 0, 0x80]), (b"CRNG", &[0, 0, 9, 0, 0, 1, 1, 3])];
    let stills = [jpeg(6, ExtendedColorType::Rgb8), webp(&[RED, CLEAR], exif(6)), ilbm(6, 1, &[1, 99], chunks), pbm()];
    for whole in stills.into_iter().chain([apng(), animated_gif(), animated_webp()]) {
        for _ in 0..200 {
            let mut bytes = whole.clone();
            for _ in 0..random.usize(1..4) {
                bytes[random.usize(..whole.len())] = [0, 1, 255, random.u8(..)][random.usize(..4)];
            }
            bytes.truncate(random.usize(..whole.len() * 5));
            let folder = Folder::new();
            let path = folder.write("a.iff", &bytes);
            let Ok(ImageHeader { size, delays_seconds, .. }) = header(&path) else { continue };
            if size[0] * size[1] > 1 << 18 {
                continue;
            }
            match Footage::open(&path).unwrap().frame(delays_seconds.len().saturating_sub(1)) {
                Ok(raster) => {
                    assert_eq!(colours(&raster).len() as u32, size[0] * size[1], "{bytes:?}");
                    pictures += 1;
                }
                Err(error) => assert_says(error, &["a.iff"]),
            }
        }
    }
    assert!(pictures > 0, "every file was refused or passed over");
}

/// The file holds four patches of ink and a press profile. The expected colours are what Little CMS makes of them.
#[test]
fn a_cmyk_jpeg_is_read_through_its_profile() {
    let pixels = colours(&still(include_bytes!("inks.jpg")));
    let expected = [[255, 255, 255], [56, 157, 197], [205, 62, 121], [32, 32, 32]];
    for (patch, colour) in expected.into_iter().enumerate() {
        let pixel = pixels[4 * 32 + 8 * patch + 4];
        assert!((0..3).all(|channel| pixel[channel].abs_diff(colour[channel]) <= 4), "{pixel:?} is not {colour:?}");
    }
}
