//! ILDA files as pictures. They are put together here from the specification's tables.

use glam::DVec2;

use super::scaled;
use crate::support::{Folder, assert_at, assert_says, lines, read_png};

fn section(format: u8, records: &[Vec<u8>]) -> Vec<u8> {
    [&b"ILDA\0\0\0"[..], &[format], &[b' '; 16], &(records.len() as u16).to_be_bytes(), &[0; 6], &records.concat()]
        .concat()
}

/// A red line at `y` and a green one under it, with a blank jump between. In the usual palette those are 0 and 24.
fn frame(format: u8, y: i16) -> Vec<u8> {
    let record = |(x, y, status, index): (i16, i16, u8, u8)| {
        let depth = if matches!(format, 0 | 4) { &[1, 2][..] } else { &[] };
        let colour = match (format, index) {
            (0 | 1, _) => vec![index],
            (_, 0) => vec![0, 0, 255],
            _ => vec![0, 255, 0],
        };
        [&x.to_be_bytes()[..], &y.to_be_bytes(), depth, &[status], &colour].concat()
    };
    section(
        format,
        &[(-16384, y, 0x40, 0), (16384, y, 0, 0), (-16384, -16384, 0x40, 24), (16384, -16384, 0x80, 24)].map(record),
    )
}

/// Each line's first point and its colour.
fn shown(folder: &Folder, number: u32) -> Vec<(DVec2, [f32; 3])> {
    lines(&folder.bare("a.ild"), number).iter().map(|piece| (scaled(piece.points[0]), piece.srgb.into())).collect()
}

#[test]
fn each_format_is_read_frame_by_frame_with_or_without_its_end() {
    let folder = Folder::new();
    for (format, end) in [(0, 32), (1, 0), (4, 0), (5, 32)] {
        folder.write(
            "a.ild",
            [frame(format, 0), frame(format, 8192), frame(format, 16384), section(format, &[])[..end].into()].concat(),
        );
        assert_eq!((folder.bare("a.ild").frames, folder.run("check a.ild").succeeds().err.as_str()), (3, ""));
        for number in 0..3 {
            let [(red_at, red), (green_at, green)] = shown(&folder, number)[..] else { panic!("format {format}") };
            assert_eq!([red, green], [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
            assert_at(red_at, [-0.5, f64::from(number) / 4.0], 1e-3);
            assert_at(green_at, [-0.5, -0.5], 1e-3);
        }
    }
}

#[test]
fn a_palette_holds_for_the_frames_after_it() {
    let folder = Folder::new();
    folder.write("a.ild", [frame(1, 0), section(2, &[vec![0, 0, 255], vec![9; 3]]), frame(1, 0), frame(0, 0)].concat());
    assert_eq!(
        [0, 1, 2].map(|number| shown(&folder, number)[0].1),
        [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 1.0]]
    );
}

#[test]
fn a_frame_lasts_as_long_as_its_points_take() {
    let folder = Folder::new();
    folder.write("a.ild", frame(5, 0).repeat(50));
    assert_says(folder.run("check a.ild --pps 100").succeeds().out, &["48 frames"]);
    assert_says(folder.run("check a.ild --pps 200").succeeds().out, &["24 frames"]);
    assert_eq!(folder.scene("[[plane]]\nrate = 12\nkey = [{ frame = 0, art = 'a.ild' }]").unwrap().frames, 100);
}

#[test]
fn colours_show_on_three_guns_and_in_colour_and_not_on_one_gun() {
    let folder = Folder::new();
    folder.write("a.ild", frame(5, 16384));
    let pixels = |flags: &str| {
        folder.run(&format!("render a.ild -o a.png --size 802x802 {flags}")).succeeds();
        let (width, pixels) = read_png(&folder.path("a.png"));
        [200, 601, 400].map(|y| pixels[y * width + 400].map(i32::from))
    };
    for flags in ["", "--look colour"] {
        let [red, green, jump] = pixels(flags);
        assert!(
            red[0] > 200 && red[1].max(red[2]) < 70 && green[1] > 200 && green[0].max(green[2]) < 70,
            "{red:?} {green:?}"
        );
        assert_eq!(jump, [0; 3]);
    }
    let [red, green, _] = pixels("--phosphor P1");
    assert!(red[1] > 200 && red.iter().zip(green).all(|(a, b)| (a - b).abs() < 3), "{red:?} {green:?}");
}

#[test]
fn a_cut_off_file_plays_what_it_has_and_a_bad_one_names_the_byte() {
    let folder = Folder::new();
    let whole = frame(5, 0).repeat(2);
    for length in 0..whole.len() {
        folder.write("a.ild", &whole[..length]);
        let ran = folder.run("check a.ild");
        assert_eq!(
            (ran.status, ran.err.contains("cut off")),
            (Some(i32::from(length < 40)), length % 64 > 0),
            "{length}: {ran:?}"
        );
    }
    folder.write("a.ild", [frame(5, 0), vec![0x1a]].concat());
    assert_says(folder.run("check a.ild").succeeds().err, &["warning", "byte 64", "no ILDA header"]);
    for (bytes, words) in [
        (b"<svg/>".into(), &["byte 0", "ILDA header"][..]),
        ([frame(5, 0), frame(9, 0)].concat(), &["byte 64", "format 9"]),
        (section(2, &vec![vec![0; 3]; 300]), &["300 colours"]),
    ] {
        folder.write("a.ild", bytes);
        folder.run("check a.ild").fails(1, &[&["a.ild"], words].concat());
    }
}

#[test]
fn a_withdrawn_table_of_colours_colours_the_next_frame_in_either_of_its_layouts() {
    let (folder, colours) = (Folder::new(), vec![vec![0, 0, 255]; 4]);
    let draft = [&b"ILDA\0\0\0\x03\0\0\0\x10\0\0\0\x04"[..], &colours.concat()].concat();
    for table in [section(3, &colours), draft] {
        folder.write("a.ild", [frame(0, 0), table, frame(0, 0), frame(0, 0)].concat());
        assert_eq!([0, 1, 2].map(|number| shown(&folder, number)[0].1[2]), [0.0, 1.0, 0.0]);
    }
}

#[test]
fn every_picture_of_a_cycle_is_shown_though_their_counts_are_equal() {
    let folder = Folder::new();
    let picture = |y: i16| {
        section(1, &Vec::from_iter((0..300_i16).map(|x| [(50 * x).to_be_bytes(), y.to_be_bytes(), [0; 2]].concat())))
    };
    folder.write("a.ild", [0, 8192, 16384].map(picture).concat());
    (0..3).for_each(|number| assert_at(shown(&folder, number)[0].0, [0.0, f64::from(number) / 4.0], 1e-2));
}
