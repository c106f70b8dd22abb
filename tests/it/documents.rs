//! TIFF, TGA, BMP, PDF, layered paintings and video, and the kinds of file that are named and refused.

use std::io::{Cursor, Write};

use ag_psd::psd::{BlendMode, Layer, LayerAdditionalInfo, Psd};
use multiplane::unstable::formats::image::{Footage, header};
use multiplane::unstable::formats::png;
use proptest::prelude::*;

use crate::support::{Folder, assert_near, assert_says, difference, read_png, seeded};

fn pixels(folder: &Folder, name: &str, frame: usize) -> Vec<[u8; 4]> {
    Footage::open(&folder.path(name)).unwrap().frame(frame).unwrap().into_bytes()
}

#[test]
fn tiff_tga_and_bmp_give_the_pixels_that_ffmpeg_wrote() {
    let folder = Folder::new();
    for (extension, options) in [
        ("tif", "-pix_fmt rgb24 -compression_algo lzw"),
        ("tif", "-pix_fmt rgba -compression_algo deflate"),
        ("tif", "-pix_fmt rgb48le"),
        ("tif", "-pix_fmt gray"),
        ("tif", "-pix_fmt ya8"),
        ("tif", "-pix_fmt monow"),
        ("tif", "-pix_fmt pal8"),
        ("tga", "-pix_fmt bgra"),
        ("tga", "-pix_fmt bgr24 -rle 0"),
        ("bmp", "-pix_fmt bgr24"),
        ("bmp", "-pix_fmt pal8"),
    ] {
        folder.tool("ffmpeg", &format!("-v error -y -f lavfi -i testsrc=37x21 -frames:v 1 {options} a.{extension}"));
        folder.tool("ffmpeg", &format!("-v error -y -i a.{extension} -pix_fmt rgba a.png"));
        let [own, expected] = [extension, "png"].map(|kind| pixels(&folder, &format!("a.{kind}"), 0).into_flattened());
        assert!(difference(&own, &expected).0 <= 1, "{extension} {options}");
    }
}

/// A page of a TIFF, as its tags and the bytes of its one strip.
type TiffPage<'a> = (&'a [(u16, u32)], &'a [u8]);

fn tiff(pages: &[TiffPage]) -> Vec<u8> {
    let mut bytes = b"II*\0".to_vec();
    for (tags, strip) in pages {
        let start = bytes.len() as u32 + 4;
        bytes.extend((start + strip.len() as u32).to_le_bytes().iter().chain(*strip));
        let mut tags = [tags, &[(273, start), (279, strip.len() as u32)][..]].concat();
        tags.sort();
        bytes.extend((tags.len() as u16).to_le_bytes());
        for (tag, value) in tags {
            bytes.extend([&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat());
        }
    }
    [bytes, vec![0; 4]].concat()
}

#[test]
fn each_fax_coding_is_read_in_either_order_of_bits() {
    // The row is two white pixels, three black and three white, whose codes in T.4 are 0111, 10 and 1000.
    let (runs, end_of_line) = ("0111101000", "000000000001");
    for (compression, options, code) in [
        (2, 0, runs.to_owned()),
        (3, 0, format!("{end_of_line}{runs}")),
        (3, 1, format!("{end_of_line}1{runs}")),
        (4, 0, "0010111101".into()),
    ] {
        for order in [1, 2] {
            let byte = |bits: &[u8]| bits.iter().enumerate().map(|(at, bit)| (bit - b'0') << (7 - at)).sum::<u8>();
            let strip =
                code.as_bytes().chunks(8).map(byte).map(|byte| if order == 2 { byte.reverse_bits() } else { byte });
            let tags = [(256, 8), (257, 1), (259, compression), (262, 0), (266, order), (292, options)];
            let folder = Folder::new();
            folder.write("fax.tif", tiff(&[(&tags, &Vec::from_iter(strip))]));
            let row = Vec::from_iter(pixels(&folder, "fax.tif", 0).iter().map(|pixel| pixel[0]));
            assert_eq!(row, [255, 255, 0, 0, 0, 255, 255, 255], "{compression} {options} {order}");
        }
    }
}

fn pages_of_tiff() -> Vec<u8> {
    let grey = |kind| [(254, kind), (256, 2), (257, 1), (258, 8), (262, 1)];
    tiff(&[(&grey(0), &[0; 2]), (&grey(1), &[9; 2]), (&grey(2), &[255; 2])])
}

fn pages_of_pdf() -> Vec<u8> {
    let page = |contents| format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 14.4 7.2]/Contents {contents} 0 R>>");
    let stream = |grey| format!("<</Length 22>>stream\n{grey} g -1 -1 20 20 re f  \nendstream");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>".into(),
        page(5),
        page(6),
        stream(0),
        stream(1),
    ];
    let body =
        String::from_iter((1..).zip(objects).map(|(number, object)| format!("{number} 0 obj\n{object}\nendobj\n")));
    format!("%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF").into()
}

/// The middle pixel of one frame in colour.
fn middle(folder: &Folder, inputs: &str) -> [u8; 3] {
    folder.run(&format!("render {inputs} --look colour --size 16x8 -o out.png")).succeeds();
    read_png(&folder.path("out.png")).1[4 * 16 + 8]
}

#[test]
fn the_pages_of_a_document_are_footage_or_keys_and_a_scene_picks_one() {
    let folder = Folder::new();
    for (name, bytes) in [("pages.tif", pages_of_tiff()), ("pages.pdf", pages_of_pdf())] {
        folder.write(name, bytes);
        assert_says(folder.run(&format!("check {name}")).succeeds().out, &["1 key", "2 frames"]);
        assert_says(folder.run(&format!("check {name} --as scan")).succeeds().out, &["2 keys", "25 frames"]);
        assert_eq!([0, 1].map(|frame| middle(&folder, &format!("{name} --frames {frame}"))), [[0; 3], [255; 3]]);
        let scene = |page| {
            format!(
                "size = [16, 8]\nbackground = '#f00'\n[[plane]]\nkey = [{{ frame = 0, art = '{name}', layer = {page} }}]"
            )
        };
        folder.write("page.toml", scene(2));
        assert_eq!(middle(&folder, "page.toml"), [255; 3]);
        folder.write("page.toml", scene(3));
        folder.run("check page.toml").fails(1, &["page.toml:4", "no page 3"]);
    }
    assert_eq!(header(&folder.path("pages.pdf")).unwrap().size, [60, 30]);
}

/// A name, a colour, the left edge of 8 columns, the opacity, and
/// whether the layer is hidden and whether it multiplies.
type PaintedLayer = (&'static str, [u8; 4], u32, f64, bool, bool);

/// The layers of a painting of 16×8, from back to front.
const LAYERS: [PaintedLayer; 5] = [
    ("left", [0, 0, 200, 255], 0, 1.0, false, false),
    ("right", [200, 200, 0, 255], 8, 1.0, false, false),
    ("notes", [0, 255, 0, 255], 4, 1.0, true, false),
    ("mist", [255, 255, 255, 255], 0, 0.4, false, false),
    ("shade", [255, 128, 128, 255], 4, 1.0, false, true),
];

fn psd() -> Vec<u8> {
    let layer = |(name, colour, left, opacity, is_hidden, multiplies): PaintedLayer| Layer {
        additional_info: LayerAdditionalInfo { name: Some(name.into()), ..Default::default() },
        left: Some(left.into()),
        top: Some(0.0),
        opacity: Some(opacity),
        hidden: Some(is_hidden),
        blend_mode: multiplies.then_some(BlendMode::Multiply),
        image_data: Some(ag_psd::PixelData { width: 8, height: 8, data: colour.repeat(64) }),
        ..Default::default()
    };
    let painting = Psd { width: 16.0, height: 8.0, children: Some(LAYERS.map(layer).into()), ..Default::default() };
    ag_psd::write_psd(&painting, &Default::default())
}

fn archive(entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn ora() -> Vec<u8> {
    let tags = LAYERS.iter().rev().map(|(name, _, left, opacity, is_hidden, multiplies)| {
        let (shown, mode) = (if *is_hidden { "hidden" } else { "visible" }, if *multiplies { "multiply" } else { "src-over" });
        format!("<layer name='{name}' src='{name}.png' x='{left}' opacity='{opacity}' visibility='{shown}' composite-op='svg:{mode}'/>")
    });
    let stack = format!("<image w='16' h='8'><stack>{}</stack></image>", String::from_iter(tags));
    let images = LAYERS.map(|(name, colour, ..)| (format!("{name}.png"), png::encode([8, 8], &[colour; 64]).unwrap()));
    archive(images.into_iter().chain([("stack.xml".into(), stack.into())]))
}

#[test]
fn each_top_layer_of_a_painting_is_a_plane_and_together_they_look_as_they_were_painted() {
    let folder = Folder::new();
    for (name, bytes) in [("set.psd", psd()), ("set.ora", ora())] {
        folder.write(name, bytes);
        let planes = folder.open(name).unwrap().planes.into_iter().map(|plane| plane.name);
        assert_eq!(Vec::from_iter(planes), ["left", "right", "mist", "shade"]);
        middle(&folder, name);
        let row = &read_png(&folder.path("out.png")).1[4 * 16..];
        for (x, expected) in [(1, [102, 102, 222]), (6, [102, 51, 111]), (10, [200, 100, 0]), (14, [200, 200, 0])] {
            assert!(difference(&row[x], &expected).0 <= 2, "{name} at {x}: {:?}", row[x]);
        }
        let scene =
            |layer| format!("size = [16, 8]\n[[plane]]\nkey = [{{ frame = 0, art = '{name}', layer = '{layer}' }}]");
        folder.write("one.toml", scene("notes"));
        assert_eq!(middle(&folder, "one.toml"), [0, 255, 0]);
        folder.write("one.toml", scene("mits"));
        folder.run("check one.toml").fails(1, &["one.toml:3", "no layer \"mits\""]);
    }
    folder.write("set.kra", archive([("mergedimage.png".into(), png::encode([2, 1], &[[9, 80, 7, 255]; 2]).unwrap())]));
    assert_eq!(middle(&folder, "set.kra"), [9, 80, 7]);
}

#[test]
fn any_frame_of_a_video_is_exact_in_any_order() {
    let folder = Folder::new();
    let source = "-v error -f lavfi -i color=s=32x16:r=30000/1001:d=4,geq=lum=20+N*3/2:cb=128:cr=128";
    for (name, options) in [
        ("a.mp4", "-c:v libx264 -g 12 -bf 3 -qp 1"),
        ("a.mkv", "-c:v libx264 -g 12 -qp 1"),
        ("a.mts", "-c:v libx264 -g 12 -qp 1"),
        ("a.avi", "-c:v libx264 -g 12 -qp 1"),
        ("a.mov", "-c:v prores"),
    ] {
        folder.tool("ffmpeg", &format!("{source} {options} {name}"));
        let mut footage = Footage::open(&folder.path(name)).unwrap();
        assert_eq!(footage.header.pictures(), 120, "{name}");
        assert_near(footage.header.delays_seconds[77], 1.001 / 30.0, 1e-6);
        for frame in [100, 3, 119, 61, 60, 62, 0] {
            let grey = footage.frame(frame).unwrap().into_bytes()[100][1];
            let expected = (4 + frame * 3 / 2) as f64 * 255.0 / 219.0;
            assert!((f64::from(grey) - expected).abs() < 0.9, "{name}, frame {frame}: {grey} for {expected}");
        }
    }
}

#[test]
fn a_video_alone_keeps_its_rate_and_its_sound_and_cannot_name_other_files() {
    let folder = Folder::new();
    folder.tool("ffmpeg", "-v error -f lavfi -i testsrc=32x16:r=12:d=1 -f lavfi -i sine=d=1 -c:a libopus take.webm");
    let scene = folder.open("take.webm").unwrap();
    assert_eq!((scene.fps, scene.frames, scene.sound.is_some()), (12.0, 12, true));
    folder.write("list.mp4", "ffconcat version 1.0\nfile take.webm\n");
    folder.run("check list.mp4").fails(1, &["list.mp4", "ffmpeg cannot read it"]);
}

#[test]
fn a_kind_that_is_not_read_is_named_with_what_to_save_it_as() {
    let folder = Folder::new();
    for (name, bytes, words) in [
        ("a.heic", &b"\0\0\0\x18ftypheic"[..], ["HEIC", "save it as JPEG"]),
        ("a.jpg", b"\0\0\0\x18ftypheic", ["HEIC", "save it as JPEG"]),
        ("a.json", br#"{"v":"5.7","fr":24,"layers":[]}"#, ["Lottie", "export it as"]),
        ("a.xcf", b"gimp xcf v011", ["GIMP", "OpenRaster"]),
        ("a.ai", b"%PDF-1.6", ["PDF", "end its name in .pdf"]),
    ] {
        folder.write(name, bytes);
        folder.run(&format!("check {name}")).fails(1, &words);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_document_is_read_or_refused(kind in 0..4_usize, damage in prop::collection::vec(any::<(usize, u8)>(), 1..6)) {
        let (name, mut bytes) = [("a.tif", pages_of_tiff as fn() -> _), ("a.pdf", pages_of_pdf), ("a.psd", psd), ("a.ora", ora)]
            .map(|(name, make)| (name, make()))[kind].clone();
        let length = bytes.len();
        damage.into_iter().for_each(|(at, byte)| bytes[at % length] = byte);
        let folder = Folder::new();
        if let Err(error) = crate::read::whole(&folder.write(name, bytes)) {
            assert_says(error, &[name]);
        }
    }
}
