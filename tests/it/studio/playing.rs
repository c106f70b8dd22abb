//! Text, effects, drives and bodies in the studio.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::Bench;
use crate::support::{Folder, assert_near, assert_says, lines};

#[test]
fn text_is_placed_typed_given_an_effect_and_bound_to_a_control_by_moving_it() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    bench.press(Modifiers::SHIFT, Key::T);
    bench.drag(&[[500.0, 300.0]]);
    bench.fill("Words", "I|I");
    bench.click("Effects");
    bench.click("Add an effect…");
    bench.click("mirror");
    bench.click("Drive the mirror…");
    bench.click("amount");
    bench.studio().desk.hear(Some(vec![("midi 1".into(), 1.0)]));
    bench.click("Bind");
    bench.studio().desk.hear(Some(vec![("midi 74".into(), 0.5)]));
    bench.settle();
    assert_says(bench.text(), &["kind = \"mirror\"", "from = \"midi 74\""]);
    bench.press(Modifiers::COMMAND, Key::S);

    folder.write(
        "film.toml",
        folder.read("film.toml") + "\n[[control]]\nname = 'midi 74'\nkey = [{ frame = 0, level = 1 }]",
    );
    let strokes = lines(&folder.open("film.toml").unwrap(), 0);
    assert_eq!(strokes.len(), 4);
    strokes.iter().zip([1420.0, 1420.0, 500.0, 500.0]).for_each(|(line, x)| assert_near(line.points[0].x, x, 1.0));
    assert!(Bench::new(&folder).studio().question.is_none());
}

#[test]
fn a_plane_is_given_a_body_and_falls() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    bench.drag(&[[500.0, 300.0], [600.0, 300.0], [700.0, 300.0]]);
    bench.0.get_all_by_label("Body").next_back().unwrap().click_accesskit();
    bench.0.run_steps(3);
    bench.click("rigid");
    bench.settle();
    bench.press(Modifiers::COMMAND, Key::S);
    let scene = folder.open("film.toml").unwrap();
    assert_near(lines(&scene, 12)[0].points[0].y - lines(&scene, 0)[0].points[0].y, 182.0, 2.0);
}
