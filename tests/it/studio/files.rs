//! Nothing is lost: saves, autosaves, other programs, and disks that refuse.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use multiplane::unstable::app::studio::{Row, StudioCommand, UnsavedArt};

use super::Bench;
use crate::desktop::eventually;
use crate::support::{Folder, assert_says, lines, page};

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = folder
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("autosaves"));
    paths
        .flat_map(
            |path| if path.is_dir() { contents(&path) } else { [(path.clone(), std::fs::read(path).unwrap())].into() },
        )
        .collect()
}

impl Bench {
    pub(super) fn save(&mut self) {
        self.press(Modifiers::COMMAND, Key::S);
    }
}

pub fn with_art() -> (Folder, Bench) {
    let folder = Folder::new();
    folder.write("theirs.svg", page("<path d='M10 10H90'/>"));
    folder.write("film.toml", "# Mine.\n[[plane]]\nkey = [{ frame = 0, art = 'theirs.svg' }] # From Inkscape.\n");
    let bench = Bench::new(&folder);
    (folder, bench)
}

#[test]
fn a_save_keeps_comments_and_imported_art_and_every_version_of_its_own() {
    let (folder, mut bench) = with_art();
    let before = contents(&folder.path(""));
    bench.save();
    assert_eq!(contents(&folder.path("")), before);
    bench.square(800.0, 400.0);
    bench.save();
    assert_says(folder.read("film.toml"), &["# Mine.", "# From Inkscape.", "film-art/"]);
    assert_eq!(folder.read("theirs.svg"), page("<path d='M10 10H90'/>"));
    assert_eq!(lines(&folder.scene(&folder.read("film.toml")).unwrap(), 0).len(), 2);
    // That wrote scene.toml, which now names the first version of the art.
    for x in [600.0, 700.0] {
        bench.square(x, 300.0);
        bench.save();
    }
    assert_eq!((contents(&folder.path("film-art")).len(), bench.studio().is_saved()), (3, true));
    folder.run("check scene.toml").succeeds();
    (0..3).for_each(|_| bench.press(Modifiers::COMMAND, Key::Z));
    bench.save();
    assert_eq!(folder.read("film.toml").as_bytes(), before[&folder.path("film.toml")]);
}

#[test]
fn keys_that_are_alike_stay_apart_and_paint_comes_back_whole() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    bench.square(100.0, 100.0);
    bench.go_to(12.0);
    bench.press(Modifiers::SHIFT, Key::D);
    bench.go_to(24.0);
    bench.press(Modifiers::ALT, Key::D);
    bench.key(Key::W);
    bench.drag(&[[300.0, 300.0], [900.0, 700.0]]);
    bench.save();
    let UnsavedArt::Board(painted) = bench.own(1, 0) else { panic!("it is a drawing") };
    drop(bench);
    let mut bench = Bench::new(&folder);
    let scene = bench.studio().scene().clone();
    assert_eq!(scene.planes[0].keys, [0, 1, 1]);
    use multiplane::unstable::scene::Unsaved;
    assert!(bench.studio().history.reader.raster(&scene.art[2], 0).unwrap() == painted.contents());
}

#[test]
fn saved_elsewhere_a_scene_finds_its_imports_and_takes_its_own_art() {
    let (folder, mut bench) = with_art();
    bench.go_to(9.0);
    bench.square(800.0, 400.0);
    bench.save();
    drop(bench);
    let mut bench = Bench::new(&folder);
    bench.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    bench.enter("shots/two");
    std::fs::remove_dir_all(folder.path("film-art")).unwrap();
    assert_says(folder.read("shots/two.toml"), &["../theirs.svg", "two-art/"]);
    folder.run("check shots/two.toml").succeeds();
    assert_says(bench.studio().title(), &["two.toml"]);
}

#[test]
fn a_save_that_fails_changes_nothing_and_leaves_the_work_in_hand() {
    type Spoil = fn(&Folder);
    let read_only: Spoil = |folder| {
        let mut permissions = folder.path("film.toml").metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(folder.path("film.toml"), permissions).unwrap();
    };
    let no_folder: Spoil = |folder| drop(folder.write("film-art", "a file in the way"));
    for (spoil, cause) in [(read_only, "read-only"), (no_folder, "cannot write")] {
        let (folder, mut bench) = with_art();
        bench.square(800.0, 400.0);
        spoil(&folder);
        let before = contents(&folder.path(""));
        bench.save();
        bench.0.get_by_label_contains(cause);
        assert!(contents(&folder.path("")) == before && !bench.studio().is_saved());
        bench.click("Save elsewhere…");
        bench.enter("other.toml");
        assert_eq!(lines(&folder.scene(&folder.read("other.toml")).unwrap(), 0).len(), 2);
    }
}

/// The art is written, and then the disk has no room for the scene.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named_and_the_work_stays_in_hand() {
    let (folder, mut bench) = with_art();
    bench.square(800.0, 400.0);
    std::fs::remove_file(folder.path("film.toml")).unwrap();
    std::os::unix::fs::symlink("/dev/full", folder.path("film.toml")).unwrap();
    bench.save();
    bench.0.get_by_label_contains("no space left");
    assert!(!bench.studio().is_saved() && bench.sketch(0).figures.len() == 2);
}

#[test]
fn closing_asks_about_unsaved_work() {
    let (folder, mut bench) = with_art();
    bench.square(800.0, 400.0);
    bench.press(Modifiers::COMMAND, Key::Q);
    bench.click("Cancel");
    assert!(!bench.studio().has_quit);
    bench.press(Modifiers::COMMAND, Key::Q);
    bench.click("Don't save");
    assert!(bench.studio().has_quit);
    drop(bench);
    let mut bench = Bench::new(&folder);
    assert!(bench.studio().is_saved() && bench.studio().document().own.is_empty());
    bench.square(800.0, 400.0);
    bench.press(Modifiers::COMMAND, Key::N);
    bench.click("Save");
    assert_says(bench.studio().title() + &folder.read("film.toml"), &["Untitled", "film-art/"]);
    bench.press(Modifiers::COMMAND, Key::O);
    bench.enter(folder.path("film.toml").to_str().unwrap());
    assert_says(bench.text(), &["# Mine."]);
}

#[test]
fn unsaved_work_comes_back_as_a_step_but_not_to_a_second_studio() {
    let (folder, mut bench) = with_art();
    bench.square(800.0, 400.0);
    eventually("the work was kept", || {
        contents(&folder.path("autosaves")).keys().any(|path| path.ends_with("work.json")).then_some(())
    });
    assert!(super::open(&folder, "film.toml").is_saved());
    drop(bench);
    let mut bench = Bench::new(&folder);
    assert_says(bench.notice(), &["brought back"]);
    assert_eq!(bench.sketch(0).figures.len(), 2);
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(bench.text(), folder.read("film.toml"));
}

#[test]
fn another_programs_change_is_noticed_and_neither_version_is_lost() {
    let (folder, mut bench) = with_art();
    let original = folder.read("film.toml");
    let change = |bench: &mut Bench, fps: u32| {
        bench.0.run_steps(2);
        folder.write("film.toml", format!("fps = {fps}\n{original}"));
    };
    change(&mut bench, 10);
    bench.until("it was taken up", |bench| bench.studio().scene().fps == 10.0);
    for (fps, answer, spare, kept) in
        [(11, "Keep mine", "film-theirs-1.toml", 10.0), (12, "Take theirs", "film-mine-1.toml", 12.0)]
    {
        bench.square(800.0, 400.0);
        change(&mut bench, fps);
        bench.until("the artist was asked", |bench| bench.0.query_by_label(answer).is_some());
        bench.click(answer);
        let other = folder.scene(&folder.read(spare)).unwrap();
        assert_eq!(
            (bench.studio().scene().fps, other.fps, lines(&other, 0).len()),
            if fps == 11 { (kept, 11.0, 1) } else { (kept, 10.0, 3) }
        );
    }
    // One that does not parse cannot be taken up, and a save does not write over it.
    folder.write("film.toml", "half a thought");
    bench.until("the artist was told", |bench| bench.notice().contains("left be"));
    bench.save();
    assert_eq!(folder.read("film-theirs-2.toml"), "half a thought");
}

#[test]
fn art_that_is_changed_outside_is_shown_again() {
    let (folder, mut bench) = with_art();
    bench.settle();
    folder.write("theirs.svg", page("<path d='M10 10H90M10 50H90M10 90H90'/>"));
    bench.until("it was drawn", |bench| {
        bench.studio().studio_player.frame.as_ref().is_some_and(|frame| frame.cels[0].1.lines.len() == 3)
    });
}

#[test]
fn any_art_can_be_dropped_and_a_bad_file_changes_nothing() {
    let (folder, mut bench) = with_art();
    folder.paint_flat("sky.png", [0, 0, 200]);
    let keys = ["run/10.svg", "run/9.svg"].map(|name| folder.write(name, page("<circle r='9'/>")));
    let model = folder.write("walk.bvh", include_str!("../../../scenes/walker/walk.bvh"));
    for paths in
        [vec![folder.path("sky.png")], keys.into(), vec![model, folder.write("night.gpl", "GIMP Palette\n1 2 3 ink\n")]]
    {
        bench.studio().import(paths, false);
        bench.settle();
    }
    let scene = bench.studio().scene().clone();
    assert_eq!(
        Vec::from_iter(scene.planes[1..].iter().map(|plane| (&*plane.name, plane.depth, plane.keys.len()))),
        [("sky", 15.0, 1), ("run", 8.0, 2), ("walk", 6.4, 1)]
    );
    assert!(scene.palette.index.names.contains_key("ink") && bench.studio().row == Row::Art(3));
    for name in ["bad.svg", "bad.png", "bad.docx"] {
        let before = bench.text();
        bench.studio().import(vec![folder.write(name, "nonsense")], false);
        assert!(bench.text() == before && bench.notice().contains(name), "{}", bench.notice());
    }
}

#[test]
fn an_export_runs_while_the_studio_does_and_can_be_cancelled() {
    let folder = Folder::new();
    folder.write("art.svg", page(""));
    folder
        .write("film.toml", "size = [192, 108]\nframes = 100000\n[[plane]]\nkey = [{ frame = 0, art = 'art.svg' }]\n");
    let mut bench = Bench::new(&folder);
    bench.studio().obey(StudioCommand::Export);
    bench.0.run_steps(3);
    bench.enter("long.gif");
    bench.until("it made progress", |bench| bench.studio().export.as_ref().unwrap().progress > 0.0);
    bench.square(800.0, 400.0);
    bench.click("Cancel export");
    bench.until("it stopped", |bench| bench.notice().contains("cancelled"));
    assert!(!folder.path("long.gif").exists());
    bench.studio().range = Some([2.0, 4.0]);
    bench.press(Modifiers::COMMAND, Key::E);
    bench.enter("out/%d.svg");
    bench.until("it finished", |bench| bench.notice().contains("Exported"));
    assert_says(folder.read("out/4.svg"), &["<polyline"]);
}
