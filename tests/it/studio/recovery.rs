//! Art that others still need, files that go missing, and unsaved work whose scene has moved.

use std::path::Path;

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use multiplane::unstable::app::studio::{Edit, Row, StudioCommand, TablePath};

use super::Bench;
use super::files::with_art;
use crate::support::{CHECKOUT, Folder, assert_says, lines, names, page};

impl Bench {
    #[track_caller]
    fn answer(&mut self, label: &str) {
        self.until("the artist was asked", |bench| bench.0.query_by_label(label).is_some());
        self.click(label);
    }

    fn obey(&mut self, command: StudioCommand) {
        self.studio().obey(command);
        self.0.run_steps(3);
    }

    fn gaps(&mut self) -> Vec<String> {
        self.studio().history.gaps().iter().map(|gap| gap.name.clone()).collect()
    }
}

#[test]
fn a_save_leaves_the_art_that_another_studio_and_a_backup_still_name() {
    let (folder, mut first) = with_art();
    let mut second = Bench::new(&folder);
    first.square(800.0, 400.0);
    first.save();
    let backup = folder.read("film.toml");
    second.until("it took up the save", |bench| bench.text() == backup);
    second.go_to(12.0);
    second.square(600.0, 300.0);
    first.square(700.0, 500.0);
    first.save();
    second.answer("Keep mine");
    second.save();
    let scene = folder.open("film.toml").unwrap();
    assert_eq!([0, 12].map(|frame| lines(&scene, frame).len()), [2, 1]);
    assert_eq!(lines(&folder.scene(&backup).unwrap(), 0).len(), 2);
}

#[test]
fn a_clean_up_moves_only_what_nothing_names_and_it_can_be_put_back() {
    let (folder, mut bench) = with_art();
    let mut versions = Vec::new();
    for x in [500.0, 600.0, 700.0] {
        bench.square(x, 300.0);
        bench.save();
        versions.push(folder.read("film.toml"));
    }
    folder.write("backups/monday/film.toml", &versions[1]);
    folder.write("film-art/notes.txt", "Mine.");
    bench.obey(StudioCommand::CleanUp);
    bench.click("Move them");
    let unused = names(&folder.path("film-art/unused"));
    assert!(unused.len() == 1 && versions[0].contains(&unused[0]), "{unused:?}");
    assert_eq!(names(&folder.path("film-art")).len(), 4);
    drop(bench);

    folder.write("film.toml", &versions[0]);
    let mut bench = Bench::new(&folder);
    bench.answer("Put back from unused");
    assert_eq!((bench.gaps().len(), lines(bench.studio().scene(), 0).len()), (0, 2));
}

#[test]
fn a_scene_opens_with_gaps_keeps_its_settings_and_is_mended_by_finding_one_file() {
    let folder = Folder::new();
    for (name, y) in [("1.svg", 10), ("2.svg", 50)] {
        folder.write(&format!("moved/{name}"), page(&format!("<path d='M10 {y}H90'/>")));
    }
    let hinted = "{ frame = 0, art = 'art/1.svg', hints = [{ from = [10, 10], to = [10, 50] }] }";
    let text = format!("[[plane]]\nkey = [{hinted}, {{ frame = 9, art = 'art/2.svg' }}]\n");
    folder.write("film.toml", &text);
    let mut bench = Bench::new(&folder);
    bench.answer("Go on without");
    bench.settle();
    assert_eq!(
        (bench.gaps(), lines(bench.studio().scene(), 0).len()),
        (vec!["art/1.svg".into(), "art/2.svg".into()], 3)
    );
    bench.square(800.0, 400.0);
    assert_eq!(bench.text(), text, "a stand-in is not drawn on");
    assert!(!bench.studio().apply(&Edit::set(Row::Art(0).key(0), "art", "typo.svg")));
    assert!(bench.studio().apply(&Edit::set(TablePath::FILM, "fps", 12)));
    bench.save();
    assert_says(bench.notice() + &folder.read("film.toml"), &["art/1.svg, which is missing", &text, "fps = 12"]);

    bench.obey(StudioCommand::Export);
    bench.0.get_all_by_label("Find…").next().unwrap().click_accesskit();
    bench.0.run_steps(3);
    bench.enter("moved/1.svg");
    assert_eq!((bench.gaps().len(), lines(bench.studio().scene(), 9).len()), (0, 1));
    assert_says(bench.text(), &["moved/1.svg", "moved/2.svg", "hints = [{ from"]);
}

#[test]
fn a_file_that_goes_and_comes_back_is_noticed() {
    let (folder, mut bench) = with_art();
    bench.settle();
    std::fs::rename(folder.path("theirs.svg"), folder.path("away")).unwrap();
    bench.until("it was missed", |bench| bench.0.query_by_label("A file is missing…").is_some());
    std::fs::rename(folder.path("away"), folder.path("theirs.svg")).unwrap();
    bench.until("it was found", |bench| bench.gaps().is_empty());
}

/// These scenes have every kind of file between them.
#[test]
fn any_one_file_or_all_of_them_can_be_missing_or_damaged() {
    use multiplane::unstable::app::studio::Document;
    let folder = Folder::new();
    let scenes = ["scenes", "tests/promises/1"].into_iter().flat_map(|from| {
        folder.tool("cp", &format!("-r {CHECKOUT}/{from} ."));
        let copy = folder.path(Path::new(from).file_name().unwrap().to_str().unwrap());
        Vec::from_iter(names(&copy).iter().filter(|name| name.ends_with(".toml")).map(|name| copy.join(name)))
    });
    let mut kinds = std::collections::BTreeSet::new();
    for path in scenes {
        let text = std::fs::read_to_string(&path).unwrap();
        let document = Document::new(&path, &text, Default::default()).unwrap();
        let files = std::collections::BTreeSet::from_iter(document.names().into_iter().map(|(name, _)| name));
        let elsewhere = Document::new(&folder.path("none/film.toml"), &text, Default::default()).unwrap();
        assert_eq!(elsewhere.scene_with_gaps().unwrap().1.len(), files.len(), "{path:?}");
        for (name, file) in
            files.iter().filter_map(|name| Some((name, document.path_of(name).filter(|file| file.is_file())?)))
        {
            std::fs::rename(&file, folder.path("away")).unwrap();
            let (scene, gaps) = document.scene_with_gaps().unwrap_or_else(|fault| panic!("{name}: {fault}"));
            assert!(gaps.len() == 1 && gaps[0].name == *name && scene.text.as_deref() == Some(&*text), "{name}");
            std::fs::write(&file, "damaged").unwrap();
            document.scene_with_gaps().unwrap_or_else(|fault| panic!("{name}: {fault}"));
            std::fs::rename(folder.path("away"), &file).unwrap();
            kinds.insert(file.extension().unwrap().to_str().unwrap().to_owned());
        }
    }
    assert!(["svg", "png", "gpl", "bvh", "gltf", "wav", "ild"].iter().all(|kind| kinds.contains(*kind)), "{kinds:?}");
}

#[test]
fn unsaved_work_comes_back_though_art_is_missing_or_the_scene_is_spoilt() {
    type Spoil = fn(&Folder);
    let lose_art: Spoil = |folder| std::fs::remove_file(folder.path("theirs.svg")).unwrap();
    let spoil_art: Spoil = |folder| drop(folder.write("theirs.svg", "half a drawing"));
    let spoil_scene: Spoil = |folder| drop(folder.write("film.toml", "half a thought"));
    for spoil in [lose_art, spoil_art, spoil_scene] {
        let (folder, mut bench) = with_art();
        bench.go_to(12.0);
        bench.square(800.0, 400.0);
        drop(bench);
        spoil(&folder);
        assert_eq!(Bench::new(&folder).sketch(1).figures.len(), 1);
    }
}

#[test]
fn unsaved_work_is_offered_after_its_folder_is_renamed_and_not_to_a_copy() {
    let (folder, mut bench) = with_art();
    bench.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    bench.enter("old/film");
    drop(bench);
    std::fs::copy(folder.path("theirs.svg"), folder.path("old/own.svg")).unwrap();
    folder.write("old/film.toml", folder.read("old/film.toml").replace("../theirs", "own"));
    let mut bench = Bench::on(&folder, "old/film.toml");
    bench.go_to(12.0);
    bench.square(800.0, 400.0);
    drop(bench);

    folder.tool("cp", "-r old copy");
    assert!(super::open(&folder, "copy/film.toml").question.is_none());
    std::fs::rename(folder.path("old"), folder.path("new")).unwrap();
    Bench::on(&folder, "new/film.toml").answer("Not now");
    let mut bench = Bench::on(&folder, "new/film.toml");
    bench.answer("Bring it back");
    assert_eq!((bench.sketch(1).figures.len(), bench.gaps().len()), (1, 0));
    bench.save();
    assert_says(folder.read("new/film.toml"), &["\"own.svg\"", "\"film-art/"]);
    folder.run("check new/film.toml").succeeds();
    assert!(!folder.path("old").exists());
}

#[test]
fn the_artist_is_told_when_the_original_of_edited_art_changes_even_while_the_studio_is_shut() {
    let (folder, mut bench) = with_art();
    bench.square(800.0, 400.0);
    folder.write("theirs.svg", page("<path d='M10 10H90M10 50H90M10 90H90'/>"));
    bench.answer("Keep my copy");
    assert_eq!(lines(bench.studio().scene(), 0).len(), 2);
    drop(bench);
    let mut bench = Bench::new(&folder);
    bench.answer("Use the file");
    assert_eq!(lines(bench.studio().scene(), 0).len(), 3);
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(bench.sketch(0).figures.len(), 2);
}

#[test]
fn opening_clears_what_a_kill_left() {
    let (folder, bench) = with_art();
    drop(bench);
    for name in [
        ".film.toml.aB3dEf",
        "film-art/.art-12345678.svg.Zq9XoP",
        "autosaves/0123456789abcdef-1/lock",
        ".film.toml.backup",
    ] {
        folder.write(name, "");
    }
    drop(Bench::new(&folder));
    assert_eq!(names(&folder.path("")), [".film.toml.backup", "autosaves", "film-art", "film.toml", "theirs.svg"]);
    assert!(names(&folder.path("film-art")).is_empty() && names(&folder.path("autosaves")).is_empty());
}

/// The system may end the process as soon as the window's loop has ended, so nothing may be left to a destructor.
#[test]
fn shutting_down_unasked_has_the_stroke_in_hand_on_the_disk_at_once() {
    let (folder, mut bench) = with_art();
    let [from, to] = [[800.0, 400.0], [1000.0, 600.0]].map(|at| bench.place(at));
    bench.down(from, Modifiers::NONE, true);
    bench.0.event(egui::Event::PointerMoved(to));
    bench.0.run_steps(2);
    bench.studio().shut_down();
    assert_eq!(Bench::new(&folder).sketch(0).figures.len(), 2);
}
