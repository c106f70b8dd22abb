//! The import dialog, and where imported art is put.

use egui::{Key, Modifiers};
use multiplane::unstable::app::studio::Row;

use super::Bench;
use crate::support::{Folder, assert_says, page};

#[test]
fn every_second_scan_of_a_folder_becomes_a_key_and_the_dialog_comes_back_to_that_folder() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("scans")).unwrap();
    for scan in 0..5 {
        let is_ink = move |x: u32, y: u32| (f64::from(x).hypot(f64::from(y)) - f64::from(60 + 10 * scan)).abs() < 2.0;
        folder.paint(
            &format!("scans/{scan}.png"),
            [200, 200],
            |x, y| if is_ink(x, y) { [0, 0, 0, 255] } else { [255; 4] },
        );
    }
    let mut bench = Bench::new(&folder);
    bench.press(Modifiers::COMMAND, Key::I);
    bench.click("scans/");
    bench.click("Scans");
    bench.fill("Take one in", "2");
    bench.click("Import this folder");
    assert_eq!(bench.frames(Row::Art(0)), [0, 2, 4]);
    assert_says(bench.text(), &["name = \"scans\"", "medium = \"scan\"", "scans/4.png"]);
    bench.press(Modifiers::COMMAND, Key::S);
    let mut bench = Bench::new(&folder);
    bench.press(Modifiers::COMMAND, Key::I);
    bench.click("1.png");
    bench.0.event(egui::Event::ModifiersChanged(Modifiers::SHIFT));
    bench.click("3.png");
    bench.0.event(egui::Event::ModifiersChanged(Modifiers::NONE));
    bench.click("A plane each");
    bench.click("Import 3 files");
    assert_eq!(bench.studio().scene().planes.len(), 4);
}

#[test]
fn whatever_is_imported_or_painted_can_be_seen() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    bench.square(860.0, 440.0);
    folder.paint("sky.png", [160, 90], |_, _| [0, 0, 255, 255]);
    folder.paint("dusk.png", [160, 90], |_, _| [255, 0, 255, 255]);
    folder.paint("bush.png", [160, 90], |x, _| [0, 255, 0, if x < 40 { 255 } else { 0 }]);
    ["sky.png", "bush.png", "dusk.png"]
        .into_iter()
        .for_each(|name| bench.studio().import(vec![folder.path(name)], false));
    bench.press(Modifiers::SHIFT, Key::Insert);
    bench.key(Key::N);
    bench.drag(&[[1500.0, 200.0], [1800.0, 200.0]]);
    bench.press(Modifiers::COMMAND, Key::S);
    let still = folder.still(&folder.read("film.toml").replace("1920, 1080", "960, 540"));
    still.shows(100, 270, [0, 255, 0]).shows(700, 400, [255, 0, 255]).shows(825, 100, [200, 68, 47]).shows(
        480,
        220,
        [34, 28, 38],
    );
}

#[test]
fn ink_that_goes_off_a_cropped_page_is_explained() {
    let folder = Folder::new();
    folder.write("art.svg", page("<circle r='9'/>"));
    folder.write("film.toml", "[[plane]]\nkey = [{ frame = 0, art = 'art.svg' }]");
    let mut bench = Bench::new(&folder);
    bench.square(900.0, 400.0);
    assert_eq!(bench.notice(), "");
    bench.square(100.0, 400.0);
    assert_says(bench.notice(), &["Crop to page"]);
}
