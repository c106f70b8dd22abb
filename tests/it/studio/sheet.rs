//! The exposure sheet, and the switches that change what the studio shows.

use egui::{Key, Modifiers, Pos2, pos2, vec2};
use egui_kittest::kittest::Queryable;
use multiplane::unstable::app::studio::{Row, StudioCommand};
use multiplane::unstable::cel::motion::Ease;

use super::Bench;
use crate::support::{Folder, assert_at, assert_says, lines, page};

/// A plane `a` with drawings at frames 0, 6, 12 and 18, and moves at 6 and 18.
fn shot() -> (Folder, Bench) {
    let folder = Folder::new();
    (0..4).for_each(|key| {
        drop(folder.write(&format!("{key}.svg"), page(&format!("<circle cx='{}' cy='50' r='9'/>", 20 + 20 * key))))
    });
    let keys = Vec::from_iter((0..4).map(|key| format!("{{ frame = {}, art = '{key}.svg' }}", 6 * key))).join(", ");
    let moves = "move = [{ frame = 6, position = [0, 0, 0] }, { frame = 18, position = [1, 0, 0] }]";
    folder.write("film.toml", format!("[[plane]]\nname = 'a'\nout = 40\nkey = [{keys}]\n{moves}\n"));
    let bench = Bench::new(&folder);
    (folder, bench)
}

impl Bench {
    fn both(&mut self) -> [Vec<i64>; 2] {
        [self.frames(Row::Art(0)), self.frames(Row::Move(0))]
    }

    fn on_row(&mut self, row: &str, frame: f64) -> Pos2 {
        pos2(
            self.studio().timeline_x(frame).unwrap(),
            self.0.get_by_role_and_label(egui::Role::Row, row).rect().center().y,
        )
    }

    fn drag_key(&mut self, modifiers: Modifiers, from: f64, to: f64) {
        let way = [from, from.midpoint(to), to].map(|frame| self.on_row("a", frame) + vec2(8.0, 0.0));
        self.drag_slowly(modifiers, &way);
    }

    fn drag_slowly(&mut self, modifiers: Modifiers, way: &[Pos2]) {
        self.down(way[0], modifiers, true);
        for &at in &way[1..] {
            self.0.event(egui::Event::PointerMoved(at));
            self.0.run_steps(2);
        }
        self.down(way[way.len() - 1], modifiers, false);
        self.0.event(egui::Event::ModifiersChanged(Modifiers::NONE));
        self.0.run_steps(2);
    }

    /// The stem of the file that each key of the first plane shows.
    fn exposures(&mut self) -> String {
        let keys = self.studio().document().keys(Row::Art(0));
        let stem = |key: &&dyn toml_edit::TableLike| {
            format!(
                "{}:{}",
                key.get("frame").unwrap().as_integer().unwrap(),
                key.get("art").unwrap().as_str().unwrap().replace(".svg", "")
            )
        };
        Vec::from_iter(keys.iter().map(stem)).join(" ")
    }
}

#[test]
fn keys_of_several_rows_are_moved_stretched_copied_and_deleted_as_one_step() {
    let (_folder, mut bench) = shot();
    let corners = [bench.on_row("a moves", 30.0), bench.on_row("a", 20.0), bench.on_row("a", 12.5)];
    bench.drag_slowly(Modifiers::NONE, &corners);
    bench.drag_key(Modifiers::NONE, 12.0, 20.0);
    assert_eq!(bench.both(), [vec![0, 6, 20, 26], vec![6, 26]]);
    bench.drag_key(Modifiers::SHIFT, 26.0, 38.0);
    assert_eq!(bench.both(), [vec![0, 6, 20, 38], vec![6, 38]]);
    bench.drag_key(Modifiers::ALT, 20.0, 30.0);
    assert_eq!(bench.both(), [vec![0, 6, 20, 30, 38, 48], vec![6, 38, 48]]);
    bench.drag_key(Modifiers::NONE, 30.0, 20.0);
    assert_says(bench.notice(), &["key at frame 20 already"]);
    bench.key(Key::Delete);
    assert_eq!(bench.both(), [vec![0, 6, 20, 38], vec![6, 38]]);
    (0..4).for_each(|_| bench.press(Modifiers::COMMAND, Key::Z));
    assert!(bench.studio().is_saved());
    bench.studio().choose(Row::Art(0));
    bench.press(Modifiers::SHIFT, Key::A);
    bench.press(Modifiers::ALT, Key::ArrowDown);
    bench.0.event(egui::Event::Copy);
    bench.go_to(12.0);
    bench.studio().obey(StudioCommand::Paste);
    assert_eq!(bench.exposures(), "0:0 3:1 6:2 9:3 12:0 15:1 18:2 21:3");
}

#[test]
fn frames_are_inserted_and_removed_on_every_row() {
    let (_folder, mut bench) = shot();
    bench.go_to(6.0);
    bench.key(Key::F5);
    assert_eq!(bench.both(), [vec![0, 6, 13, 19], vec![6, 19]]);
    assert_says(bench.text(), &["out = 41"]);
    bench.press(Modifiers::SHIFT, Key::F5);
    assert_eq!(bench.both(), [vec![0, 6, 12, 18], vec![6, 18]]);
    bench.studio().range = Some([5.0, 13.0]);
    bench.press(Modifiers::SHIFT, Key::F5);
    assert_eq!((bench.exposures(), bench.frames(Row::Move(0))), ("0:0 5:2 9:3".into(), vec![5, 9]));
}

#[test]
fn a_range_goes_on_threes_and_the_rest_stays_on_ones() {
    let (_folder, mut bench) = shot();
    bench.studio().range = Some([6.0, 12.0]);
    bench.press(Modifiers::COMMAND, Key::Num3);
    let timing = bench.studio().scene().planes[0].timing.clone();
    assert_eq!([5, 7, 8, 9, 11, 13].map(|frame| timing.held_frame(frame.into())), [5.0, 6.0, 6.0, 9.0, 9.0, 13.0]);
    bench.press(Modifiers::COMMAND, Key::Num1);
    assert_eq!(bench.studio().scene().planes[0].timing.held_frame(8.0), 8.0);
}

#[test]
fn the_picker_exposes_a_drawing_and_keeps_the_one_that_it_replaces() {
    let (folder, mut bench) = shot();
    bench.click("Drawings");
    bench.go_to(6.0);
    bench.click("4: 3");
    bench.go_to(8.0);
    bench.press(Modifiers::ALT, Key::Num1);
    assert_eq!(bench.exposures(), "0:0 6:3 8:0 12:2 18:3");
    assert_eq!(bench.studio().scene().planes[0].timing.ease(0), Ease::Hold);
    bench.press(Modifiers::COMMAND, Key::S);
    let mut bench = Bench::new(&folder);
    bench.go_to(8.0);
    bench.key(Key::PageDown);
    assert_eq!(bench.exposures(), "0:0 6:3 8:1 12:2 18:3");
    assert_says(bench.text(), &["out = 40"]);
    assert!(!bench.text().contains("spare"));
    bench.studio().range = Some([0.0, 12.0]);
    bench.press(Modifiers::COMMAND, Key::Num2);
    assert_eq!(bench.exposures(), "0:0 2:3 4:1 6:2 12:3");
}

#[test]
fn every_kind_of_lip_sync_file_gives_the_same_exposures_in_either_set_of_mouths() {
    let files = [
        ("a.tsv", "\u{feff}0.00\tX\r\n0.25\tD\r\n0.50\tA\r\n0.75\tX\r\n"),
        (
            "a.json",
            r#"{"metadata": {}, "mouthCues": [{"start": 0, "end": 0.25, "value": "X"}, {"start": 0.25, "value": "D"}, {"start": 0.5, "value": "A"}, {"start": 0.75, "value": "X"}]}"#,
        ),
        (
            "a.xml",
            r#"<?xml version="1.0"?><rhubarbResult><mouthCues><mouthCue start="0">X</mouthCue><mouthCue start="0.25">D</mouthCue><mouthCue start="0.5">A</mouthCue><mouthCue start="0.75">X</mouthCue></mouthCues></rhubarbResult>"#,
        ),
        ("a.dat", "MohoSwitch1\n1 rest\n7 AI\n13 MBP\n19 rest\n"),
        (
            "a.pgo",
            "lipsync version 1\na.wav\n12\n20\n1\n\tVoice 1\n\tam\n\t1\n\t\tam\n\t\t3\n\t\t8\n\t\t1\n\t\t\tam 3 8 2\n\t\t\t\t3 AI\n\t\t\t\t6 MBP\n",
        ),
    ];
    for [rest, wide, shut, other] in [["mouth-X", "mouth-D", "mouth-A", "mouth-E"], ["rest", "ai", "mbp", "e"]] {
        let folder = Folder::new();
        let mouths =
            [rest, wide, shut, other].map(|name| folder.write(&format!("{name}.svg"), page("<circle r='9'/>")));
        folder.write("film.toml", "fps = 24");
        let mut bench = Bench::new(&folder);
        let options = multiplane::unstable::app::studio::ImportOptions { every: Some(1.0), ..Default::default() };
        bench.studio().import_as(mouths.into(), options);
        for (name, text) in files {
            bench.studio().import(vec![folder.write(name, text)], false);
            assert_eq!(bench.exposures(), format!("0:{rest} 6:{wide} 12:{shut} 18:{rest}"), "{name}");
            assert_eq!(bench.studio().scene().planes[0].spares.len(), 1);
            bench.press(Modifiers::COMMAND, Key::Z);
        }
        for (text, words) in [
            ("0.0\tX\nsoon\tA", "bad.tsv:2:"),
            ("0.0\tQ", "\"Q\" is not one"),
            ("0.0\tX\n1.0\tF", "needs the mouth"),
            ("", "no mouths"),
        ] {
            bench.studio().import(vec![folder.write("bad.tsv", text)], false);
            assert_says(bench.notice(), &[words]);
        }
    }
}

#[test]
fn hidden_solo_and_rough_planes_differ_between_the_studio_and_the_film_and_a_locked_one_does_not_change() {
    let (_folder, mut bench) = shot();
    let shown = |bench: &mut Bench| {
        bench.settle();
        let in_studio =
            Vec::from_iter(bench.studio().studio_player.frame.as_ref().unwrap().cels.iter().map(|(plane, _)| *plane));
        (in_studio, lines(bench.studio().scene(), 0).len())
    };
    bench.press(Modifiers::ALT, Key::Insert);
    bench.square(100.0, 100.0);
    assert_eq!(shown(&mut bench), (vec![0, 1], 1));
    bench.click("Hide a");
    assert_eq!(shown(&mut bench), (vec![1], 1));
    bench.click("Solo a");
    assert_eq!(shown(&mut bench), (vec![0], 1));
    bench.click("Lock a");
    let text = bench.text();
    bench.studio().choose(Row::Art(0));
    bench.square(800.0, 400.0);
    bench.key(Key::Delete);
    bench.key(Key::F5);
    assert_eq!(bench.text(), text);
    bench.press(Modifiers::SHIFT, Key::L);
    bench.square(800.0, 400.0);
    assert_eq!(bench.sketch(0).figures.len(), 2);
}

#[test]
fn a_turned_and_mirrored_view_shows_the_ink_under_the_pen() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    (0..6).for_each(|_| bench.key(Key::Num6));
    bench.key(Key::Num5);
    bench.key(Key::V);
    bench.drag(&[[1060.0, 240.0], [1060.0, 540.0]]);
    // Mirroring a quarter turn swaps the axes.
    assert_at(lines(bench.studio().scene(), 0)[0].points[0], [660.0, 640.0], 1.0);
    bench.settle();
    let player = &bench.0.state().studio_player;
    let ([_, lens], frame) = (player.viewports.unwrap(), player.frame.as_ref().unwrap());
    let seen = frame.place(&player.overrides, &lens)[0].projection.screen_from_cel
        * frame.cels[0].1.points[0].as_dvec2().extend(1.0);
    let pen = bench.place([1060.0, 240.0]);
    assert_at(seen.truncate() / seen.z + glam::UVec2::from(lens.origin).as_dvec2(), [pen.x.into(), pen.y.into()], 0.5);
}

#[test]
fn flipping_shows_the_key_before_until_the_key_is_let_go() {
    let (_folder, mut bench) = shot();
    bench.go_to(9.0);
    bench.0.key_down(Key::Y);
    bench.0.run_steps(2);
    assert_eq!(bench.studio().frame(), 6.0);
    bench.0.key_up(Key::Y);
    bench.0.run_steps(2);
    assert_eq!(bench.studio().frame(), 9.0);
}

#[test]
fn a_click_anywhere_on_the_ruler_gives_that_frame_and_keeps_the_scale() {
    let (_folder, mut bench) = shot();
    let y = bench.0.get_by_label("Ruler").rect().center().y;
    for frame in [95.0, 3.0, 90.0] {
        let x = bench.studio().timeline_x(frame).unwrap();
        bench.drag_on_screen(Modifiers::NONE, &[pos2(x, y)]);
        assert_eq!((bench.studio().frame(), bench.studio().timeline_x(frame)), (frame, Some(x)));
    }
}

#[test]
fn placing_moves_a_plane_for_the_whole_film_and_an_arrow_wins_over_a_ring() {
    let (_folder, mut bench) = shot();
    bench.go_to(12.0);
    bench.key(Key::G);
    let before = [0, 12, 18].map(|frame| lines(bench.studio().scene(), frame)[0].points[0]);
    let middle = bench.place([960.0 + 0.5 * 1080.0 / 7.279, 540.0]);
    // The roll ring crosses the X arrow 40 points from the middle.
    bench.drag_on_screen(Modifiers::NONE, &[middle + vec2(40.0, 4.0), middle + vec2(90.0, 30.0)]);
    assert_eq!(bench.frames(Row::Move(0)), [6, 18]);
    let by = f64::from(50.0 * 1920.0 / bench.studio().frame_rect().width());
    for (frame, before) in [0, 12, 18].into_iter().zip(before) {
        assert_at(lines(bench.studio().scene(), frame)[0].points[0], [before.x + by, before.y], 2.0);
    }
}

#[test]
fn a_panel_keeps_its_size_for_the_next_run() {
    let (folder, mut bench) = shot();
    let top = |bench: &mut Bench| bench.0.get_by_label("Ruler").rect().top();
    let edge = pos2(600.0, top(&mut bench) - 32.0);
    bench.drag_slowly(Modifiers::NONE, &[edge, edge - vec2(0.0, 40.0), edge - vec2(0.0, 80.0)]);
    let moved = top(&mut bench);
    drop(bench);
    assert!(moved < edge.y - 40.0 && (top(&mut Bench::new(&folder)) - moved).abs() < 1.0);
}
