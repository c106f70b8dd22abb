//! Paintings and footage on planes.

use std::sync::Arc;

use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::disk::Inputs;
use multiplane::unstable::display::{ColourRenderer, Pixels};
use multiplane::unstable::host::{FrameSource, Overrides};
use multiplane::unstable::scene::Arrange;

use crate::rostrum::{BLACK, BLUE, GREEN, RED, WHITE, code, is_near, plane};
use crate::support::{Folder, GPU, assert_says, quiet_reader};

fn speckle(x: u32, y: u32) -> [u8; 4] {
    let [red, green, blue, _] = (x * 7919 + y * 104_729).wrapping_mul(0x9e37_79b9).to_be_bytes();
    [red, green, blue, 255]
}

#[test]
fn a_painting_at_its_own_size_is_itself() {
    let folder = Folder::new();
    folder.paint("art.png", [201, 133], speckle);
    let still = folder.still(&format!("size = [201, 133]\n{}", plane("art.png", "")));
    for (at, _) in still.places() {
        let [colour @ .., _] = speckle(at.x as u32, at.y as u32);
        still.shows(at.x as usize, at.y as usize, colour);
    }
}

#[test]
fn a_fine_pattern_keeps_its_light_however_small_or_slanted_it_is() {
    let folder = Folder::new();
    folder.paint("art.png", [1023, 1023], |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    for more in
        ["", "index = 2", "move = [{ frame = 0, scale = 0.37 }]", "move = [{ frame = 0, rotation = [0, -60, 10] }]"]
    {
        let still = folder.still(&format!("background = '#ff0000'\n{}", plane("art.png", more)));
        let middle = still.places().filter(|(at, _)| at.distance([100.0; 2].into()) < 25.0);
        middle.for_each(|(at, pixel)| assert!(is_near(pixel, [code(0.5); 3], 4), "{pixel:?} at {at} with {more}"));
    }
}

#[test]
fn clear_pixels_leave_no_fringe() {
    let folder = Folder::new();
    folder.paint("art.png", [300, 300], |x, y| {
        if x.abs_diff(150).pow(2) + y.abs_diff(150).pow(2) < 8000 { [255; 4] } else { [0; 4] }
    });
    for more in ["scale = 0.2", "scale = 1.3", "scale = 1.5, position = [0, 0, -9]"] {
        let still = folder.still(&format!(
            "observer = [{{ frame = 0, focus = 10, aperture = 1 }}]\n{}",
            plane("art.png", &format!("move = [{{ frame = 0, {more} }}]"))
        ));
        assert_eq!(still.count(WHITE), still.pixels.len(), "{more}");
    }
}

#[test]
fn sixteen_bits_reach_the_exr() {
    let folder = Folder::new();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.write_header().unwrap().write_image_data(&[0x10, 0x00, 0x10, 0x60]).unwrap();
    folder.write("deep.png", bytes);
    folder.run("render deep.png --look colour --size 2x1 -o out.exr").succeeds();
    let image = exr::prelude::read_first_flat_layer_from_file(folder.path("out.exr")).unwrap();
    let lights: Vec<_> = image.layer_data.channel_data.list[0].sample_data.values_as_f32().collect();
    for (light, sample) in lights.into_iter().zip([0x1000, 0x1060]) {
        let wanted = multiplane::unstable::cel::colour::decode(f64::from(sample) / 65535.0);
        crate::support::assert_near(light.into(), wanted, 0.003 * wanted);
    }
}

#[test]
fn pixel_art_stays_crisp_on_request_and_tiles_without_a_seam() {
    let folder = Folder::new();
    folder.paint("art.png", [4, 4], |x, y| if (x + y) % 2 == 0 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
    let pure = |more: &str| {
        let still = folder.still(&plane("art.png", more));
        still.count(RED) + still.count(BLUE)
    };
    assert_eq!([pure("crisp = true"), pure("crisp = true\nindex = 2")], [200 * 200; 2]);
    assert!(pure("") < 4000);
    // The view is 7.279 units wide, so this is a pan of a thousand pages.
    let pan = |more: &str, x: f64| {
        folder.still(&plane("art.png", &format!("{more}\nmove = [{{ frame = 0, position = [{x}, 0, 0] }}]")))
    };
    for more in ["tile = 'x'", "tile = true\nindex = 2"] {
        assert!(pan(more, 7279.4047).furthest_from(&pan(more, 0.0)) <= 2);
        assert!(pan(more, 3.639_702).furthest_from(&pan(more, 0.0)) <= 2);
    }
    assert_eq!(pan("tile = 'y'", 100.0).count(WHITE), 200 * 200);
}

#[test]
fn footage_plays_by_its_own_times_and_loops() {
    let folder = Folder::new();
    let mut bytes = Vec::new();
    let mut encoder = gif::Encoder::new(&mut bytes, 2, 2, [RED, GREEN, BLUE].as_flattened()).unwrap();
    for (index, delay) in [(0, 10), (1, 30), (2, 20)] {
        encoder.write_frame(&gif::Frame { delay, ..gif::Frame::from_indexed_pixels(2, 2, [index; 4], None) }).unwrap();
    }
    drop(encoder);
    folder.write("reel.gif", bytes);
    [(8, RED), (9, GREEN), (10, BLUE)]
        .into_iter()
        .for_each(|(number, colour)| folder.paint_flat(&format!("run/{number:02}.png"), colour));
    let shown = |text: String| {
        folder
            .film(&format!("fps = 10\nframes = 8\n{text}"), 0..=7)
            .iter()
            .map(|still| still.at(99, 99))
            .collect::<Vec<_>>()
    };
    assert_eq!(shown(plane("reel.gif", "")), [RED, GREEN, GREEN, GREEN, BLUE, BLUE, RED, GREEN]);
    assert_eq!(shown(plane("run/%02d.png", "")), [RED, GREEN, BLUE, RED, GREEN, BLUE, RED, GREEN]);
    assert_eq!(shown(plane("run", "medium = 'footage'\nrate = 5")), [RED, RED, GREEN, GREEN, BLUE, BLUE, RED, RED]);
    assert_eq!(folder.scene(&format!("fps = 10\n{}", plane("reel.gif", ""))).unwrap().frames, 6);
    assert_says(folder.run("check run --as footage --every 2").succeeds().out, &["6 frames"]);
    assert_says(folder.run("check run/%02d.png").succeeds().out, &["3 frames"]);
}

#[test]
fn paintings_as_keys_dissolve_in_light() {
    let folder = Folder::new();
    folder.paint_flat("black.png", BLACK);
    folder.paint("half.png", [8, 8], |x, _| if x < 4 { [255; 4] } else { [0; 4] });
    let keys = "[[plane]]\nkey = [{ frame = 0, art = 'black.png', ease = 'linear' }, { frame = 4, art = 'half.png' }]";
    let stills = folder.film(&format!("background = '#0000ff'\n{keys}"), 1..=1);
    stills[0].shows(30, 100, [code(0.25); 3]).shows(170, 100, [0, 0, code(0.25)]);
}

#[test]
fn a_folder_of_layers_shares_a_scale_stands_on_the_bottom_edge_and_keeps_each_in_sight() {
    let folder = Folder::new();
    folder.paint("art/sky.png", [100, 100], |_, _| [0, 0, 255, 255]);
    folder.paint("art/hills.png", [100, 50], |_, _| [0, 255, 0, 255]);
    folder.paint("art/a-bush.png", [50, 25], |_, _| [255, 0, 0, 255]);
    let mut inputs = Inputs { arrange: Some(Arrange::Layers), ..Inputs::new([folder.path("art")]) };
    inputs.scene_options.size = Some([200, 200]);
    let still = folder.film_inputs(inputs.clone(), 0..=0).0.remove(0);
    assert_eq!([BLUE, GREEN, RED].map(|colour| still.count(colour)), [20_000, 15_000, 5000]);
    still.shows(50, 150, RED).shows(149, 199, RED);
    let depths: Vec<_> = inputs.open(&quiet_reader()).unwrap().planes.iter().map(|plane| plane.depth.round()).collect();
    assert_eq!(depths, [20.0, 13.0, 10.0]);
}

#[test]
fn more_paintings_than_memory_stay_within_the_budget() {
    let folder = Folder::new();
    let held = |alpha: u8| {
        let planes = (0..40).map(|index| {
            folder.paint(&format!("{index}.png"), [256, 256], |_, _| [index, 0, 0, alpha]);
            plane(&format!("{index}.png"), &format!("depth = {}", 10 + index))
        });
        let text = format!("size = [256, 256]\nlook = 'colour'\n[colour]\nmemory = 2\n{}", planes.collect::<String>());
        let (scene, viewport) = (Arc::new(folder.scene(&text).unwrap()), Viewport::fit([256; 2], [256; 2]));
        let (mut display, mut bytes) = (ColourRenderer::new(&GPU, viewport, Pixels::Rgba8, false), 0);
        let mut frame_source = FrameSource::new(scene, quiet_reader(), viewport, 24.0).unwrap();
        frame_source
            .run(0..=0, |_, frame| {
                bytes = frame
                    .cels
                    .iter()
                    .flat_map(|(_, cel)| &cel.paintings)
                    .map(|placed_image| placed_image.painting.bytes())
                    .sum();
                display.draw(&frame.display_lists(Overrides::OFF, &viewport))
            })
            .unwrap();
        assert_eq!(display.painting_bytes(), bytes);
        (bytes, folder.film_with_warnings(&text, 0..=0).1)
    };
    let (bytes, warnings) = held(20);
    assert!((1 << 20..=2 << 20).contains(&bytes), "{bytes}");
    assert_says(warnings, &["2 MiB", "less sharply", "memory"]);
    // Only the nearest can be seen, and it is whole.
    assert_eq!(held(255), ((256 * 256 * 4 - 1) / 3 * 4, String::new()));
}

#[test]
fn bad_paintings_are_refused_by_name() {
    let folder = Folder::new();
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 40_000, 40_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
    drop(writer);
    folder.write("vast.png", bytes);
    folder.run("render vast.png --look colour -o out.png").fails(1, &["vast.png", "40000", "limit"]);
    folder.paint("cut.png", [64, 64], speckle);
    folder.write("cut.png", &std::fs::read(folder.path("cut.png")).unwrap()[..2000]);
    folder.run("render cut.png --look colour -o out.png").fails(1, &["cut.png"]);
    folder.run("check cut.png").fails(1, &["cut.png"]);
    assert!(!folder.path("out.png").exists());
    folder.paint_flat("art.png", RED);
    let refused =
        |key: &str| folder.scene(&format!("[[plane]]\nkey = [{{ frame = 0, art = 'art.png', {key} }}]")).unwrap_err();
    assert_says(refused("layer = 'sky'"), &["scene.toml:2", "only an SVG"]);
    assert_says(refused("seeds = [{ at = [1, 1], colour = '#fff' }]"), &["scene.toml:2", "painting"]);
}
