//! Planes together in colour: order, light, haze, focus, the shutter, and large frames.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use multiplane::unstable::app::film::{FilmedFrame, FrameCapture, PictureFormat};
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::host::{FrameSource, Overrides, Stand};
use proptest::prelude::*;

use crate::rostrum::{BLACK, BLUE, GREEN, RED, WHITE, code, is_near, plane};
use crate::support::{Folder, GPU, assert_near, difference, page, quiet_reader, read_png, seeded};

fn cards() -> Folder {
    let folder = Folder::new();
    [("red", RED), ("green", GREEN), ("blue", BLUE), ("white", WHITE), ("black", BLACK)]
        .into_iter()
        .for_each(|(name, colour)| folder.paint_flat(&format!("{name}.png"), colour));
    folder.write("bar.svg", page("<rect x='45' y='-9' width='10' height='118' fill='white' stroke='none'/>"));
    folder
}

#[test]
fn planes_are_ordered_by_where_they_are_and_blend_in_light() {
    let folder = cards();
    let middle = |planes: [String; 2]| folder.still(&planes.concat()).at(100, 100);
    assert_eq!(middle([plane("red.png", "depth = 5"), plane("blue.png", "")]), RED);
    assert_eq!(middle([plane("red.png", ""), plane("blue.png", "")]), BLUE);
    assert_eq!(
        middle([plane("red.png", "depth = 20\nmove = [{ frame = 0, position = [0, 0, 12] }]"), plane("blue.png", "")]),
        RED
    );
    let glaze = [plane("red.png", ""), plane("blue.png", "move = [{ frame = 0, opacity = 0.25 }]")];
    folder.still(&glaze.concat()).shows(100, 100, [code(0.75), 0, code(0.25)]);
    folder.still(&format!("[colour]\nblend = 'srgb'\n{}", glaze.concat())).shows(100, 100, [191, 0, 64]);
    let behind = "observer = [{ frame = 0, position = [0, 0, -30], rotation = [180, 0, 0] }]";
    folder
        .still(&format!("{behind}\n{}{}", plane("red.png", "depth = 20"), plane("blue.png", "")))
        .shows(100, 100, RED);
}

#[test]
fn opacity_tint_and_light_are_keyed_and_haze_grows_with_depth() {
    let folder = cards();
    let moves = "move = [{ frame = 0, opacity = 1, light = 1, tint = '#ffffff', ease = 'linear' }, { frame = 2, opacity = 0 }, { frame = 3, opacity = 1, light = 0.25, tint = '#ff8000' }]";
    let stills = folder.film(&format!("background = '#000000'\n{}", plane("white.png", moves)), 0..=3);
    stills[0].shows(9, 9, WHITE);
    stills[2].shows(9, 9, BLACK);
    stills[3].shows(9, 9, [code(0.25), code(0.25 * 0.2159), 0]);
    for (depth, left) in [(4, 1.0), (15, 0.5), (25, 0.25)] {
        let text = format!(
            "[colour]\nhaze = '#0000ff'\nhaze_start = 5\nhaze_depth = 15\n{}",
            plane("red.png", &format!("depth = {depth}"))
        );
        folder.still(&text).shows(9, 9, [code(left), 0, code(1.0 - left)]);
    }
}

/// The light in a row, its middle, and its variance about that.
fn moments(row: &[f64]) -> [f64; 3] {
    let sum = |weight: &dyn Fn(f64) -> f64| {
        row.iter().enumerate().map(|(x, light)| light * weight(x as f64 + 0.5)).sum::<f64>()
    };
    let (total, middle) = (sum(&|_| 1.0), sum(&|x| x) / sum(&|_| 1.0));
    [total, middle, sum(&|x| (x - middle).powi(2)) / total]
}

#[test]
fn a_plane_is_blurred_as_a_thin_lens_would_blur_it() {
    let folder = cards();
    let lens = "observer = [{ frame = 0, focus = 10, aperture = 0.5 }, { frame = 1, focus = 12 }, { frame = 2, focus = 20 }, { frame = 3, focus = 5 }]";
    let stills = folder.film(&format!("background = '#000000'\n{lens}\n{}", plane("bar.svg", "")), 0..=3);
    for (still, focus) in stills.iter().zip([10.0_f64, 12.0, 20.0, 5.0]) {
        // The disc's width is the focal length, in pixels, times the aperture times the difference in nearness.
        let disc_px = 100.0 / 20_f64.to_radians().tan() * 0.5 * (0.1 - 1.0 / focus).abs();
        let [light, middle, variance] = moments(&still.row(100, 0));
        assert_near(light, 20.0, 0.5);
        assert_near(middle, 100.0, 0.2);
        assert_near(variance - 399.0 / 12.0, (disc_px / 4.0).powi(2), 0.2 * (disc_px / 4.0).powi(2) + 0.2);
    }
    let backdrop = folder.still(&format!("{lens}\n{}", plane("red.png", "depth = 40")));
    assert_eq!(backdrop.count(RED), 200 * 200, "a backdrop that fills the frame has no pale border");
}

#[test]
fn the_shutter_smears_motion_and_never_a_cut() {
    let folder = cards();
    // The bar crosses a tenth of the view, 20 pixels, in each frame.
    let film = |ease: &str, end: f64| {
        let moves = format!(
            "move = [{{ frame = 0, position = [0, 0, 0], ease = '{ease}' }}, {{ frame = {end}, position = [{}, 0, 0] }}]",
            0.727_94 * end
        );
        folder.film(
            &format!("background = '#000000'\nframes = 4\n[colour]\nshutter = 180\n{}", plane("bar.svg", &moves)),
            0..=2,
        )
    };
    let [light, middle, variance] = moments(&film("linear", 3.0)[1].row(100, 0));
    assert_near(light, 20.0, 0.7);
    assert_near(middle, 125.0, 0.6);
    assert_near(variance, (400.0 + 100.0) / 12.0, 2.0);
    for still in [film("hold", 1.0), film("hold", 1.25)].concat() {
        assert_eq!(still.count(WHITE), 20 * 200);
    }
    let moving = plane(
        "bar.svg",
        "move = [{ frame = 0, position = [0, 0, 0], ease = 'linear' }, { frame = 1, position = [2, 0, 0] }]",
    );
    assert_eq!(
        folder.still(&format!("background = '#d0d8e0'\n[colour]\nshutter = 360\nsamples = 64\n{moving}")).at(5, 5),
        [0xd0, 0xd8, 0xe0]
    );
    let cut = "[[plane]]\nkey = [{ frame = 0, art = 'red.png', ease = 'hold' }, { frame = 0.2, art = 'blue.png' }]\nmove = [{ frame = 0, scale = 2, ease = 'linear' }, { frame = 1, scale = 3 }]";
    folder.still(&format!("[colour]\nshutter = 360\n{cut}")).shows(100, 100, RED);
}

proptest! {
    #![proptest_config(seeded(16))]

    /// Against rays cast one at a time, with the planes sorted along each.
    #[test]
    fn tilted_glazes_cross_as_rays_find_them(seed: u64) {
        let (folder, mut random) = (cards(), fastrand::Rng::with_seed(seed));
        let glazes = [("red", DVec3::X, 1.0), ("green", DVec3::Y, 0.5), ("blue", DVec3::Z, 0.7), ("black", DVec3::ZERO, 0.4)];
        let mut any = |most: f64| (2.0 * random.f64() - 1.0) * most;
        let planes = glazes.map(|(name, _, opacity)| {
            let (position, rotation) = ([any(1.0), any(1.0), any(1.0)], [any(75.0), any(75.0), any(180.0)]);
            plane(&format!("{name}.png"), &format!("move = [{{ frame = 0, position = {position:?}, rotation = {rotation:?}, opacity = {opacity} }}]"))
        });
        let still = folder.still(&planes.concat());
        let scene = folder.open("scene.toml").unwrap();
        let (stand, viewport) = (Stand::new(scene.into(), &[kurbo::Rect::new(0.0, 0.0, 8.0, 8.0); 4]), Viewport::fit([200; 2], [200; 2]));
        let inverses = [0, 1, 2, 3].map(|plane| stand.projection(plane, 0.0, Overrides::OFF, &viewport).screen_from_cel.inverse());
        let cast = |pixel: DVec2| {
            let hits = inverses.iter().zip(glazes).map(|(inverse, glaze)| (*inverse * pixel.extend(1.0), glaze));
            let mut hits: Vec<_> = hits.filter(|(hit, _)| hit.z > 0.0 && (hit.truncate() / hit.z).abs().max_element() < 4.0).collect();
            hits.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
            hits.iter().fold(DVec3::ONE, |behind, (_, (_, colour, opacity))| behind.lerp(*colour, *opacity)).to_array().map(code)
        };
        for (at, pixel) in still.places() {
            // A pixel on an edge is a mix of what is either side of it, and nothing else.
            let around = [(-0.8, -0.8), (0.8, -0.8), (-0.8, 0.8), (0.8, 0.8), (0.0, 0.0)].map(|nudge| cast(at + DVec2::from(nudge)));
            if around.iter().all(|&colour| colour == around[0]) && !is_near(pixel, around[0], 2) {
                let close = (0..81).map(|spot| cast(at + DVec2::new(f64::from(spot % 9), f64::from(spot / 9)) / 4.0 - 1.0));
                prop_assert!(close.into_iter().any(|colour| colour != around[0]), "{pixel:?} and not {:?} at {at}", around[0]);
            }
        }
    }
}

#[test]
fn a_glaze_has_no_seam_where_it_passes_through_a_clear_plane() {
    let folder = cards();
    folder.write("frame.svg", page("<rect x='2' y='2' width='96' height='96'/><path d='M10 50H90M50 10V90' stroke-opacity='0.001' stroke-width='60'/>"));
    let still = folder.still(
        &[plane("frame.svg", ""), plane("blue.png", "move = [{ frame = 0, rotation = [40, 20, 0], opacity = 0.5 }]")]
            .concat(),
    );
    still
        .places()
        .filter(|(at, _)| at.distance(DVec2::splat(100.0)) < 40.0)
        .for_each(|(at, _)| _ = still.shows(at.x as usize, at.y as usize, [188, 188, 255]));
}

fn busy_scene(folder: &Folder, look: &str) -> String {
    folder.write(
        "ring.svg",
        page("<circle cx='50' cy='50' r='30' fill='gold' stroke-width='3'/><path d='M0 0L100 90'/>"),
    );
    folder.write("box.svg", page("<rect x='15' y='25' width='70' height='55' fill='teal'/><path d='M0 90L100 0'/>"));
    format!(
        "size = [400, 300]\nframes = 6\nlook = '{look}'\nobserver = [{{ frame = 0, focus = 10, aperture = 0.4 }}]\n[colour]\nshutter = 180\nsamples = 3\n{}{}\
         [[plane]]\nkey = [{{ frame = 0, art = 'ring.svg' }}, {{ frame = 5, art = 'box.svg' }}]",
        plane("box.svg", "depth = 30"),
        plane("green.png", "move = [{ frame = 0, rotation = [60, 0, 0], scale = 0.6 }]")
    )
}

#[test]
fn a_frame_in_tiles_is_the_frame_and_a_range_is_the_same_alone() {
    let folder = cards();
    for look in ["colour", "scope"] {
        let scene = Arc::new(folder.scene(&busy_scene(&folder, look)).unwrap());
        let film = |max_px: u32, first: u32| {
            let frame_source =
                FrameSource::new(scene.clone(), quiet_reader(), Viewport::fit(scene.size, [400, 340]), 24.0).unwrap();
            let mut last = Vec::new();
            let keep = |_, picture| {
                last = if let FilmedFrame::Display(pixels) = picture { pixels.concat() } else { Vec::new() };
                Ok(())
            };
            FrameCapture::tiled(&GPU, frame_source, PictureFormat::default(), max_px)
                .unwrap()
                .run(first..=3, &mut |_, _| {}, keep)
                .unwrap();
            last
        };
        let whole = film(u32::MAX, 0);
        assert!(whole.chunks(4).filter(|pixel| pixel[1] > 40).count() > 400);
        assert!(difference(&film(if look == "scope" { 256 } else { 144 }, 0), &whole).0 <= 2, "{look}");
        assert!(difference(&film(u32::MAX, 3), &whole).0 <= u8::from(look == "scope"), "{look}");
    }
}

#[test]
fn alpha_leaves_the_background_out_in_either_look() {
    let folder = cards();
    folder.write(
        "art.svg",
        page("<rect width='50' height='100' fill='#ff8000' fill-opacity='0.5' stroke='none'/><path d='M75 0V100'/>"),
    );
    let pixels = |look: &str| {
        folder.run(&format!("render art.svg --size 100x100 --look {look} --alpha -o out.png")).succeeds();
        multiplane::unstable::formats::image::Footage::open(&folder.path("out.png"))
            .unwrap()
            .frame(0)
            .unwrap()
            .into_bytes()
    };
    let colour = pixels("color");
    assert!(difference(&colour[5025], &[255, 128, 0, 128]).0 <= 1 && colour[5060][3] == 0, "{:?}", colour[5025]);
    let scope = pixels("scope");
    folder.run("render art.svg --size 100x100 -o black.png").succeeds();
    let over_black: Vec<_> = scope
        .iter()
        .flat_map(|pixel| {
            [0, 1, 2].map(|channel| (f32::from(pixel[channel]) * f32::from(pixel[3]) / 255.0).round() as u8)
        })
        .collect();
    assert!(
        difference(&over_black, read_png(&folder.path("black.png")).1.as_flattened()).0 <= 1 && scope[5025][3] < 10
    );
}

#[test]
fn the_temple_turns_from_night_to_morning_with_its_keeper_opaqued() {
    let temple = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes/temple.toml");
    let folder = Folder::new();
    let ran: crate::support::Ran = folder
        .command(crate::support::PROGRAM)
        .arg("render")
        .arg(temple)
        .args(["--size", "320x180", "--fps", "0.11", "-o", "%d.png"])
        .output()
        .unwrap()
        .into();
    assert_eq!(ran.succeeds().err, "");
    let [night, morning] = ["0.png", "1.png"].map(|name| read_png(&folder.path(name)).1);
    let mean = |pixels: &[[u8; 3]]| pixels.iter().map(|pixel| usize::from(pixel[1])).sum::<usize>() / pixels.len();
    assert!(mean(&night) < 50 && mean(&morning) > 130);
    assert!(morning.iter().filter(|&&pixel| is_near(pixel, [0xe2, 0x55, 0x3a], 6)).count() > 60, "the robe");
}
