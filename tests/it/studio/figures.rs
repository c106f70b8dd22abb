//! Rigging and posing by hand.

use egui::{Key, Modifiers};
use glam::DVec3;

use super::Bench;
use crate::support::{Folder, assert_near, assert_says};

fn end(bench: &mut Bench, bone: &str, frame: f64) -> DVec3 {
    let figure = bench.studio().scene().planes[0].figure.clone().unwrap();
    figure.skeleton.place(figure.posture(frame)).ends[figure.skeleton.find(bone).unwrap()]
}

#[track_caller]
fn assert_end(bench: &mut Bench, bone: &str, frame: f64, [x, y]: [f64; 2]) {
    assert_near(end(bench, bone, frame).distance(DVec3::new(x, -y, 0.0)), 0.0, 3.0);
}

/// With an arm of two bones, and the pose tool in hand.
fn rigged(folder: &Folder) -> Bench {
    let mut bench = Bench::new(folder);
    bench.square(500.0, 400.0);
    bench.key(Key::J);
    bench.drag(&[[500.0, 500.0], [800.0, 500.0]]);
    bench.drag(&[[803.0, 502.0], [1100.0, 500.0]]);
    bench.key(Key::Q);
    bench
}

#[test]
fn bones_are_dragged_out_and_a_dragged_hand_is_a_key_that_can_be_undone() {
    let folder = Folder::new();
    let mut bench = rigged(&folder);
    let before = bench.text();
    bench.go_to(12.0);
    bench.drag(&[[1100.0, 500.0], [1000.0, 400.0], [800.0, 200.0]]);
    assert_end(&mut bench, "bone 2", 12.0, [800.0, 200.0]);
    assert_end(&mut bench, "bone 2", 0.0, [1100.0, 500.0]);
    bench.settle();
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(bench.text(), before);
}

#[test]
fn a_bone_is_turned_the_whole_moved_and_a_mark_set() {
    let folder = Folder::new();
    let mut bench = rigged(&folder);
    bench.go_to(12.0);
    bench.drag(&[[950.0, 500.0], [900.0, 400.0], [800.0, 300.0]]);
    assert_end(&mut bench, "bone 2", 12.0, [800.0, 200.0]);
    bench.drag(&[[500.0, 500.0], [550.0, 600.0]]);
    assert_end(&mut bench, "bone 2", 12.0, [850.0, 300.0]);
    assert_end(&mut bench, "bone 2", 0.0, [1100.0, 500.0]);
    let way = [[850.0, 300.0], [950.0, 300.0]].map(|at| bench.place(at));
    bench.drag_on_screen(Modifiers::SHIFT, &way);
    assert_says(bench.text(), &["marks = [{ frame = 12, bone = \"bone 2\""]);
    assert_end(&mut bench, "bone 2", 12.0, [950.0, 300.0]);

    bench.key(Key::J);
    let way = [bench.place([650.0, 500.0])];
    bench.drag_on_screen(Modifiers::ALT, &way);
    assert!(!bench.text().contains("bone 1"));
    assert_end(&mut bench, "bone 2", 12.0, [950.0, 300.0]);
}

#[test]
fn renaming_a_bone_keeps_its_keys_and_poses_become_a_clip() {
    use multiplane::unstable::app::studio::Edit;
    let folder = Folder::new();
    let mut bench = rigged(&folder);
    bench.go_to(12.0);
    bench.drag(&[[1100.0, 500.0], [800.0, 200.0]]);
    assert!(bench.studio().apply(&Edit::RenameBone { plane: 0, bone: 1, name: Some("forearm".into()) }));
    assert_end(&mut bench, "forearm", 12.0, [800.0, 200.0]);
    let midway = end(&mut bench, "forearm", 6.0);
    bench.click("Clips");
    bench.click("From the poses");
    assert_says(bench.text(), &["[plane.clips.poses]", "loop = false"]);
    assert_near(end(&mut bench, "forearm", 6.0).distance(midway), 0.0, 3.0);
}

#[test]
fn a_model_s_hand_is_dragged_and_a_dropped_capture_becomes_its_clip() {
    let folder = Folder::new();
    let capture = folder.write("walk.bvh", include_str!("../../../scenes/walker/walk.bvh"));
    // At 90°, 270 units away, a unit is two of the frame's pixels.
    folder.write("film.toml", "[[plane]]\nkey = [{ frame = 0, art = 'walk.bvh' }]\ncamera = [{ frame = 0, position = [0, 100, 270], fov = 90 }]\n");
    let mut bench = Bench::new(&folder);
    bench.key(Key::Q);
    let posed = Folder::new()
        .scene(&format!("[[plane]]\nkey = [{{ frame = 0, art = '{}' }}]\npose = [{{ frame = 0 }}]", capture.display()));
    let figure = posed.unwrap().planes[0].figure.clone().unwrap();
    let tool_state = figure.skeleton.place(figure.posture(0.0)).ends[figure.skeleton.find("LeftForeArm").unwrap()];
    bench.drag(&[[100.0, 100.0]]);
    assert!(bench.studio().is_saved());
    let scale = 540.0 / (270.0 - tool_state.z);
    let seen = [960.0 + tool_state.x * scale, 540.0 - (tool_state.y - 100.0) * scale].map(|part| part as f32);
    bench.drag(&[seen, [seen[0] + 20.0, seen[1] - 80.0]]);
    assert_near(
        end(&mut bench, "LeftForeArm", 0.0).distance(tool_state + DVec3::new(20.0, 80.0, 0.0) / scale),
        0.0,
        1.0,
    );
    bench.go_to(30.0);
    bench.studio().import(vec![capture], false);
    assert_says(bench.text(), &["[plane.clips.walk]", "frame = 30"]);
    assert_eq!(bench.studio().scene().planes.len(), 1);
}

#[test]
fn a_pose_in_a_later_lap_goes_in_the_first_and_a_figure_is_drawn_on_at_rest() {
    use multiplane::unstable::app::studio::{Edit, Row, StudioView};
    let folder = Folder::new();
    let mut bench = rigged(&folder);
    let key = |frame, name, value: toml_edit::Value| Edit::Key { row: Row::Pose(0), frame, name, value };
    let angles = toml_edit::InlineTable::from_iter([("bone 2", 0)]).into();
    assert!(bench.studio().apply(&Edit::All(vec![key(0.0, "angles", angles), key(24.0, "repeat", "loop".into())])));
    bench.go_to(43.0);
    bench.drag(&[[950.0, 500.0], [900.0, 400.0], [800.0, 300.0]]);
    [19.0, 43.0, 67.0].into_iter().for_each(|frame| assert_end(&mut bench, "bone 2", frame, [800.0, 200.0]));
    let before = bench.text();
    bench.key(Key::B);
    bench.square(100.0, 100.0);
    assert_eq!((bench.studio().view, bench.text()), (StudioView::Flat, before));
}
