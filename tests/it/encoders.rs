//! The writers of GIF, APNG and video, handed pictures whose every pixel is known.

use multiplane::unstable::formats::ffmpeg::{Codec, Video};
use multiplane::unstable::formats::{Movie, apng, exr, gif, png};

use crate::ffmpeg::{decode, frames_of, probe};
use crate::support::{Folder, assert_says, difference};

type Pixels = Vec<[u8; 4]>;

fn paint([width, height]: [u32; 2], colour: impl Fn(u32, u32) -> [u32; 4]) -> Pixels {
    (0..width * height).map(|at| colour(at % width, at / width).map(|level| level as u8)).collect()
}

fn movie(size: [u32; 2], fps: f64, pictures: &[Pixels], has_alpha: bool) -> Movie {
    Movie { size, fps, frames: pictures.len() as u32, has_alpha }
}

fn through_gif(size: [u32; 2], pictures: &[Pixels], has_alpha: bool) -> Vec<Pixels> {
    let (folder, mut bytes) = (Folder::new(), Vec::new());
    gif::write(&mut bytes, &movie(size, 25.0, pictures, has_alpha), None, pictures.iter().cloned().map(Ok)).unwrap();
    frames_of(&folder.write("out.gif", bytes), size)
}

#[test]
fn a_gif_of_up_to_256_colours_is_exact_even_after_a_richer_frame() {
    let size = [33, 32];
    let rich = paint(size, |x, y| [7 * x, 8 * y, 99, 255]);
    let kept_row = paint(size, |x, y| if y == 9 { [7 * x, 72, 99, 255] } else { [1, 2, 3, 255] });
    let full = |shift| paint(size, move |x, y| [(x + 33 * y + if y == 5 { shift } else { 0 }) % 256, 7, 200, 255]);
    let pictures = [rich, kept_row.clone(), kept_row, full(0), full(1)];
    assert!(through_gif(size, &pictures, false)[1..] == pictures[1..]);
}

#[test]
fn a_lossy_gif_is_smaller_and_its_error_never_builds_up() {
    let (size, folder, mut random) = ([64, 48], Folder::new(), fastrand::Rng::with_seed(8));
    for has_alpha in [false, true] {
        // A grainy ramp that brightens by a code a frame, with a hole that moves.
        let picture = |frame: u32| {
            let grain: Vec<_> = (0..64 * 48).map(|_| random.u32(..6)).collect();
            let alpha = |x: u32| if has_alpha && x == frame { 0 } else { 255 };
            paint(size, |x, y| [2 * x + frame + grain[(64 * y + x) as usize], 80, 9, alpha(x)])
        };
        let pictures: Vec<_> = (0..24).map(picture).collect();
        let [whole, lossy] = [None, Some(8)].map(|leeway| {
            let mut bytes = Vec::new();
            gif::write(&mut bytes, &movie(size, 25.0, &pictures, has_alpha), leeway, pictures.iter().cloned().map(Ok))
                .unwrap();
            bytes
        });
        assert!(3 * lossy.len() < 2 * whole.len(), "{} {}", lossy.len(), whole.len());
        for (shown, pixel) in frames_of(&folder.write("out.gif", lossy), size).concat().iter().zip(pictures.concat()) {
            assert!(shown[3] == pixel[3] && (pixel[3] == 0 || difference(shown, &pixel).0 <= 8), "{shown:?} {pixel:?}");
        }
    }
}

#[test]
fn a_rich_gif_keeps_flat_colours_and_mean_tones_and_does_not_crawl() {
    let size = [160, 96];
    let picture = |frame: u32| {
        paint(size, |x, y| match (x.wrapping_sub(20 * frame), y) {
            (0..30, 0..16) => [201, 57, 43, 255],
            (0..30, 16..32) => [8 * x % 256, 90 * frame, 7 * y, 255],
            _ => [x + 40, 2 * y, 250 - x - y / 2, 255],
        })
    };
    let pictures = [0, 1, 2].map(picture);
    let shown = through_gif(size, &pictures, false);
    for (frame, (shown, picture)) in shown.iter().zip(&pictures).enumerate() {
        assert!((0..16).all(|y| shown[160 * y + 20 * frame..][..30] == [[201, 57, 43, 255]; 30]));
        assert!(difference(shown.as_flattened(), picture.as_flattened()).1 < 4.0);
    }
    assert!(shown[0][160 * 32..] == shown[2][160 * 32..]);
    // From afar, dither is nearer the truth than any one entry is.
    let tone = |pixels: &Pixels, corner: usize| {
        (0..16).map(|at| f64::from(pixels[corner + at / 4 * 160 + at % 4][1]) / 16.0).sum::<f64>()
    };
    let corners = (10..22).flat_map(|y| (2..38).map(move |x| 4 * (160 * y + x)));
    let error: f64 = corners.map(|corner| (tone(&shown[0], corner) - tone(&pictures[0], corner)).abs()).sum();
    assert!(error / (12.0 * 36.0) < 1.0, "{error}");
}

#[test]
fn gif_delays_add_up_to_the_duration_and_none_is_too_short_to_play() {
    for (fps, frames, count, hundredths) in [
        (24.0, 48, 48, 200),
        (29.97, 300, 300, 1001),
        (49.0, 49, 49, 100),
        (120.0, 120, 50, 100),
        (1000.0, 1, 1, 2),
        (0.01, 2, 2, 20_000),
    ] {
        let (pictures, mut bytes) = (vec![vec![[0; 4]]; frames], Vec::new());
        gif::write(&mut bytes, &movie([1, 1], fps, &pictures, false), None, pictures.iter().cloned().map(Ok)).unwrap();
        let reader = ::gif::Decoder::new(&bytes[..]).unwrap();
        assert_eq!(reader.repeat(), ::gif::Repeat::Infinite);
        let delays: Vec<_> = reader.into_iter().map(|frame| frame.unwrap().delay).collect();
        assert_eq!((delays.len(), delays.iter().sum::<u16>()), (count, hundredths), "at {fps}");
        assert!(delays.iter().all(|&delay| delay >= 2));
    }
}

#[test]
fn apng_rates_are_exact() {
    for (fps, delay) in [
        (24.0, (1, 24)),
        (12.5, (2, 25)),
        (23.976, (1001, 24_000)),
        (0.01, (100, 1)),
        (7.3, (10, 73)),
        (1000.0, (1, 1000)),
    ] {
        let (pictures, mut bytes) = (vec![vec![[0; 4]]; 2], Vec::new());
        apng::write(&mut bytes, &movie([1, 1], fps, &pictures, false), pictures.iter().cloned().map(Ok)).unwrap();
        let reader = ::png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let (frame, film) = (reader.info().frame_control.unwrap(), reader.info().animation_control.unwrap());
        assert_eq!(((frame.delay_num, frame.delay_den), film.num_plays), (delay, 0));
    }
}

#[test]
fn alpha_survives_every_format_that_has_it() {
    let (folder, size) = (Folder::new(), [49, 17]);
    let pictures = [0, 1].map(|frame| paint(size, |x, _| [200, 90, 30, [0, 100, 255][(x as usize / 16 + frame) % 3]]));
    let (film, each) = (movie(size, 24.0, &pictures, true), || pictures.iter().cloned().map(Ok));
    let file = |name| std::fs::File::create(folder.path(name)).unwrap();
    apng::write(file("a.apng"), &film, each()).unwrap();
    assert!(frames_of(&folder.path("a.apng"), size) == pictures);
    png::write(file("a.png"), size, pictures[0].clone(), true, None).unwrap();
    assert!(frames_of(&folder.path("a.png"), size) == pictures[..1]);
    let shown = through_gif(size, &pictures, true);
    assert_eq!(shown.len(), pictures.len());
    for (shown, picture) in shown.concat().iter().zip(pictures.concat()) {
        assert!(if picture[3] == 255 { *shown == picture } else { shown[3] == 0 });
    }
    for (name, codec) in [("a.webm", Codec::Vp9), ("a.mov", Codec::ProRes)] {
        Video { path: &folder.path(name), codec, movie: film, sound: None }.write(each(), &false.into()).unwrap();
        let (worst, mean) =
            difference(frames_of(&folder.path(name), size).concat().as_flattened(), pictures.concat().as_flattened());
        assert!(worst <= 12 && mean < 1.5, "{name}: {worst}, {mean}");
    }
    let linear = folder.write("a.exr", exr::encode([1, 1], &[[4.0, 2.0, 1.0, 0.5]], true, None).unwrap());
    assert_eq!(
        decode(&linear, "-pix_fmt gbrapf32le -f rawvideo"),
        [2f32, 1.0, 4.0, 0.5].map(f32::to_le_bytes).concat()
    );
}

#[test]
fn video_is_bt709_at_any_size_and_rate() {
    let folder = Folder::new();
    for (name, codec, size, stored) in [
        ("h264.mp4", Codec::H264, [33, 17], [34, 18]),
        ("h264.mp4", Codec::H264, [1, 1], [2, 2]),
        ("vp9.webm", Codec::Vp9, [33, 17], [33, 17]),
        ("prores.mov", Codec::ProRes, [33, 17], [33, 17]),
        ("prores.mov", Codec::ProRes, [34, 17], [34, 17]),
    ] {
        let (path, pictures) = (&folder.path(name), vec![paint(size, |_, _| [255, 0, 0, 0]); 5]);
        let video = Video { path, codec, movie: movie(size, 29.97, &pictures, false), sound: None };
        video.write(pictures.into_iter().map(Ok), &false.into()).unwrap();
        let tags = ["color_space=bt709", "color_transfer=bt709", "color_primaries=bt709", "color_range=tv"];
        let shape = format!("width={}\nheight={}", stored[0], stored[1]);
        let stream = probe(path, "stream");
        assert_says(&stream, &tags);
        assert_says(
            &stream,
            &[&shape, "r_frame_rate=30000/1001", &format!("codec_name={}", name.split('.').next().unwrap())],
        );
        // BT.709's red. BT.601's is 81, 90, 240.
        let area = (stored[0] * stored[1]) as usize;
        let red = [63, 102, 240].map(|level| vec![level; area]).concat().repeat(5);
        assert!(difference(&decode(path, "-pix_fmt yuv444p -f rawvideo"), &red).0 <= 2, "{name}");
    }
}
