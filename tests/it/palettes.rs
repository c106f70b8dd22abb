//! Palette keys, and what they recolour.

use crate::rostrum::{BLACK, BLUE, GREEN, RED, Still, WHITE, plane};
use crate::support::{Folder, assert_says, page};

/// Four upright bands, of indices 0 to 3.
fn bands(folder: &Folder) {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 40, 40);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette([BLACK, RED, GREEN, BLUE].concat());
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&Vec::from_iter((0..1600).map(|at| (at % 40 / 10) as u8)))
        .unwrap();
    folder.write("bands.png", bytes);
}

fn across(still: &Still) -> [[u8; 3]; 4] {
    [25, 75, 125, 175].map(|x| still.at(x, 100))
}

#[test]
fn keys_blend_in_oklab_and_recolour_seeds_inks_fills_and_the_background() {
    let folder = Folder::new();
    folder.write("art.svg", page("<rect x='10' y='10' width='30' height='30' stroke='#ff0000' stroke-width='4'/><rect x='60' y='10' width='30' height='30' fill='#ff0000'/>"));
    let film = |more: &str| {
        let palette = "background = 'sky'\npalette = [{ frame = 0, ease = 'linear', colours = { sky = '#000000', coat = '#ff0000', line = '#00ff00' } },\
            { frame = 2, colors = { sky = '#ffffff', coat = '#0000ff' } }]";
        folder.film(&format!("{palette}\n[[plane]]\n{more}\nkey = [{{ frame = 0, art = 'art.svg', seeds = [{{ at = [20, 20], colour = 'coat' }}] }}]"), 0..=2)
    };
    // CSS gives color-mix(in oklab, red, blue) as rgb(140, 83, 162).
    for (still, (sky, vector_paint)) in film("").iter().zip([(BLACK, RED), ([99; 3], [140, 83, 162]), (WHITE, BLUE)]) {
        still.shows(100, 150, sky).shows(50, 50, vector_paint).shows(20, 50, vector_paint).shows(150, 50, vector_paint);
    }
    film("palette = false")[2].shows(50, 50, BLUE).shows(20, 50, RED).shows(150, 50, RED);
    film("ink = 'line'")[2].shows(20, 50, GREEN).shows(150, 50, BLUE);
}

#[test]
fn files_and_numbers_recolour_an_indexed_painting() {
    let folder = Folder::new();
    bands(&folder);
    folder.write("day.gpl", "GIMP Palette\n#\n255 255 255 snow\n0 0 255 deep sea\n255 0 0\n");
    let keys = "palette = [{ frame = 0, file = 'bands.png' }, { frame = 1, file = 'day.gpl' }, { frame = 2, colours = { 'deep sea' = '#000000', 3 = '#00ff00' } }]";
    let stills = folder.film(&format!("{keys}\n{}", plane("bands.png", "")), 0..=2);
    assert_eq!([across(&stills[0]), across(&stills[2])], [[BLACK, RED, GREEN, BLUE], [WHITE, BLACK, RED, GREEN]]);
    assert_eq!(
        across(&folder.film(&format!("{keys}\n{}", plane("bands.png", "palette = false")), 2..=2)[0]),
        [BLACK, RED, GREEN, BLUE]
    );
    let by_colour =
        "palette = [{ frame = 0, colours = { leaf = '#00ff00' } }, { frame = 1, colours = { leaf = '#ffffff' } }]";
    assert_eq!(
        across(&folder.film(&format!("{by_colour}\n{}", plane("bands.png", "")), 1..=1)[0]),
        [BLACK, RED, WHITE, BLUE]
    );
}

#[test]
fn a_true_colour_painting_can_be_indexed() {
    let folder = Folder::new();
    folder.paint("art.png", [40, 40], |x, y| {
        if x < 20 { [230 + (y % 9) as u8, 20, 10, 255] } else { [10, 10, 120 + (y % 9) as u8, 255] }
    });
    let palette = "palette = [{ frame = 0, colours = { warm = '#ff0000', cool = '#000080' } }, { frame = 1, colours = { warm = '#00ff00' } }]";
    folder.film(&format!("{palette}\n{}", plane("art.png", "index = 'palette'")), 1..=1)[0]
        .shows(50, 100, GREEN)
        .shows(150, 100, [0, 0, 128]);
    folder.still(&plane("art.png", "index = 2")).shows(50, 100, [234, 20, 10]).shows(150, 37, [10, 10, 124]);
    folder
        .still(&format!(
            "palette = [{{ frame = 0, colours = {{ 0 = '#ffffff' }} }}]\n{}",
            plane("art.png", "index = 2")
        ))
        .shows(150, 100, WHITE);
}

#[test]
fn colours_cycle_in_steps_or_smoothly() {
    let folder = Folder::new();
    bands(&folder);
    let film = |range: &str, cycling: &str| {
        let more = format!("cycles = [{{ {range}, rate = 12 }}]\ncycling = '{cycling}'");
        folder.film(&format!("frames = 7\n{}", plane("bands.png", &more)), 0..=6)
    };
    let stepped: Vec<_> = film("from = 1, to = 3", "stepped").iter().map(across).collect();
    assert_eq!(stepped[..3], [[BLACK, RED, GREEN, BLUE], [BLACK, RED, GREEN, BLUE], [BLACK, BLUE, RED, GREEN]]);
    assert_eq!(stepped[6], stepped[0]);
    assert_eq!(across(&film("from = 3, to = 1", "stepped")[2]), [BLACK, GREEN, BLUE, RED]);
    assert_eq!(across(&film("from = 1, to = 3", "off")[2]), stepped[0]);
    film("from = 1, to = 3", "smooth")[1].shows(75, 100, [140, 83, 162]).shows(25, 100, BLACK);
}

#[test]
fn mistakes_in_colours_name_their_line() {
    let folder = Folder::new();
    folder.paint_flat("art.png", RED);
    folder.write("art.svg", page(""));
    folder.write("bad.gpl", "GIMP Palette\n1 2\n");
    let palette = "[[palette]]\nframe = 0\ncolours = { coat = '#c0392b' }\n";
    for (text, words) in [
        (format!("background = 'caot'\n{palette}"), &["scene.toml:1", "did you mean \"coat\""][..]),
        (format!("{palette}{}", plane("art.png", "ink = 'red'")), &["scene.toml:6", "no colour \"red\""]),
        (plane("art.png", "index = 'palette'"), &["scene.toml:3", "no [[palette]]"]),
        (plane("art.png", "index = 300"), &["scene.toml:3", "2 to 256"]),
        (plane("art.png", "cycles = [{ from = 1, to = 256, rate = 1 }]"), &["scene.toml:3", "0 to 255"]),
        ("[[palette]]\nframe = 0\nfile = 'art.png'".into(), &["art.png", "not indexed"]),
        ("[[palette]]\nframe = 0\nfile = 'bad.gpl'".into(), &["bad.gpl:2"]),
        (format!("{}{}", "\n", plane("art.svg", "tile = true")), &["scene.toml:2", "tile is for paintings"]),
        (format!("background = 8\n{palette}"), &["scene.toml:1", "no colour \"8\""]),
        ("[colour]\nhaze = '#ffffff'".into(), &["scene.toml:2", "haze_depth"]),
        (plane("art.png", "move = [{ frame = 0, opacity = 50 }]"), &["scene.toml:3", "0 to 1"]),
    ] {
        assert_says(folder.scene(&text).unwrap_err(), words);
    }
}

#[test]
fn a_tint_follows_the_entry_that_it_names() {
    let folder = Folder::new();
    folder.write("art.svg", page("<rect width='100' height='100' fill='#ffffff'/>"));
    let palette =
        "palette = [{ frame = 0, colours = { sun = '#ff0000' } }, { frame = 1, colours = { sun = '#0000ff' } }]";
    let moves = "move = [{ frame = 1, tint = 'sun', ease = 'linear' }, { frame = 3, tint = '#ff0000' }]";
    let stills = folder.film(&format!("{palette}\n{}", plane("art.svg", moves)), 0..=3);
    for (still, colour) in stills.iter().zip([RED, BLUE, [140, 83, 162], RED]) {
        still.shows(100, 100, colour);
    }
}

#[test]
fn a_glow_adds_light_and_takes_none_away() {
    let folder = Folder::new();
    bands(&folder);
    folder.write("wall.svg", page("<rect width='100' height='100' fill='#bc0000'/>"));
    let scene = |more: &str| {
        format!("{}\n{}", plane("wall.svg", "depth = 20"), plane("bands.png", &format!("glows = true\n{more}")))
    };
    // 0xbc is half of the light.
    assert_eq!(across(&folder.film(&scene(""), 0..=0)[0]), [[188, 0, 0], RED, [188, 255, 0], [188, 0, 255]]);
    let [half, most] = [0.5, 0.75].map(crate::rostrum::code);
    let dimmed = &folder.film(&scene("move = [{ frame = 0, opacity = 0.5 }]"), 0..=0)[0];
    dimmed.shows(25, 100, [188, 0, 0]).shows(75, 100, [most, 0, 0]).shows(125, 100, [188, half, 0]);
}
