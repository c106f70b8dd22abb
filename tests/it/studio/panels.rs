//! The tools and the panels, as the artist works them.

use std::time::Instant;

use egui::{Event, Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use glam::DVec3;
use multiplane::unstable::app::controls::{Control, InputEvent};
use multiplane::unstable::app::film::Job;
use multiplane::unstable::app::studio::{Edit, Row, StudioCommand, TablePath, Tool, UnsavedArt};
use multiplane::unstable::cel::display_list::Look;
use multiplane::unstable::cel::drawing::{Pigment, ShapeKind as Nib};
use multiplane::unstable::cel::motion::Ease;
use multiplane::unstable::scene::{Fit, Subject};

use super::Bench;
use crate::support::{Folder, assert_at, assert_near, assert_says, lines, page};

impl Bench {
    fn matches(&mut self) -> usize {
        std::mem::take(&mut *self.studio().studio_player.log.spans()).iter().filter(|span| span.work == "match").count()
    }

    /// The least and the greatest x in the picture of the first plane, from the middle of its page.
    fn shown(&mut self) -> [f32; 2] {
        self.settle();
        let points = &self.studio().studio_player.frame.as_ref().unwrap().cels[0].1.points;
        [f32::min, f32::max].map(|pick| points.iter().map(|at| at.x).reduce(pick).unwrap().round())
    }

    fn film(&mut self, folder: &Folder, frame: u32) -> crate::rostrum::Still {
        self.press(Modifiers::COMMAND, Key::S);
        folder.film(&folder.read("film.toml").replace("1920, 1080", "192, 108"), frame..=frame).remove(0)
    }
}

/// A square at frame 0, and another further right at frame 24.
fn two_keys() -> (Folder, Bench) {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    bench.square(260.0, 400.0);
    bench.go_to(24.0);
    bench.square(1260.0, 400.0);
    (folder, bench)
}

#[test]
fn a_new_scene_has_the_pen_ready_and_key_two_brings_the_inbetweens() {
    let (_folder, mut bench) = two_keys();
    assert!(bench.studio().frame_rect().contains(egui::pos2(640.0, 360.0)));
    bench.assert_bounds(0, [260.0, 400.0, 460.0, 600.0]);
    assert_eq!((bench.frames(Row::Art(0)), bench.studio().scene().frames), (vec![0, 24], 25));
    bench.go_to(12.0);
    assert_eq!(bench.shown(), [-200.0, 0.0]);
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((bench.frames(Row::Art(0)), bench.shown()), (vec![0], [-700.0, -500.0]));
    bench.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(bench.shown(), [-200.0, 0.0]);
}

#[test]
fn ink_is_in_the_very_pass_that_hears_the_pen_and_takes_its_pressure() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    let [from, to] = [[300.0, 300.0], [1500.0, 800.0]].map(|at| bench.place(at));
    let (device_id, id, phase) = (egui::TouchDeviceId(1), egui::TouchId(1), egui::TouchPhase::Move);
    bench.0.event(Event::Touch { device_id, id, phase, pos: from, force: Some(0.4) });
    bench.down(from, Modifiers::NONE, true);
    bench.0.event(Event::PointerMoved(to));
    bench.0.step();
    let is_ink = |shape: &egui::epaint::ClippedShape| matches!(shape.shape, egui::Shape::LineSegment { points, .. } if points[0].distance(from) + points[1].distance(to) < 0.1);
    assert!(bench.0.output().shapes.iter().any(is_ink));
    bench.down(to, Modifiers::NONE, false);
    assert!(matches!(bench.sketch(0).figures[0].0[0].tool, Nib::Ink(nib) if (nib.width - 6.0 * 0.49).abs() < 0.2));
}

#[test]
fn in_the_observers_view_ink_lands_under_the_pen_however_the_plane_stands() {
    let folder = Folder::new();
    folder.write("art.svg", page(""));
    let moved = "observer = [{ frame = 0, position = [1, 0.5, 2], rotation = [5, -3, 10] }]\n[[plane]]\nanchor = 'bottom'\ncrop = false\n\
        key = [{ frame = 0, art = 'art.svg' }]\nmove = [{ frame = 0, rotation = [35, 20, -15], scale = [1.5, 0.9] }]";
    folder.write("film.toml", moved);
    let mut bench = Bench::new(&folder);
    bench.key(Key::Plus);
    bench.0.key_down(Key::Space);
    bench.drag(&[[900.0, 500.0], [1000.0, 560.0]]);
    bench.0.key_up(Key::Space);
    bench.key(Key::V);
    assert!(bench.studio().studio_player.run.is_none() && bench.studio().is_saved());
    bench.drag(&[[700.0, 400.0], [1100.0, 650.0]]);
    let line = &lines(bench.studio().scene(), 0)[0].points;
    assert_at(line[0], [700.0, 400.0], 0.5);
    assert_at(line[1], [1100.0, 650.0], 0.5);
    // The player's own picture is where the pen was, too.
    bench.settle();
    let studio_player = &bench.0.state().studio_player;
    let ([_, lens], frame) = (studio_player.viewports.unwrap(), studio_player.frame.as_ref().unwrap());
    let seen = frame.place(&studio_player.overrides, &lens)[0].projection.screen_from_cel
        * frame.cels[0].1.points[0].as_dvec2().extend(1.0);
    let pen = bench.place([700.0, 400.0]);
    assert_at(seen.truncate() / seen.z + glam::UVec2::from(lens.origin).as_dvec2(), [pen.x.into(), pen.y.into()], 0.5);
    bench.key(Key::Num1);
    bench.drag(&[[960.0, 540.0], [1068.0, 540.0]]);
    assert_near(bench.sketch(0).figures[1].bounds().unwrap().x1, 60.0, 0.1);
}

#[test]
fn lines_are_selected_moved_scaled_turned_reshaped_erased_and_copied() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    bench.click("Ellipse");
    bench.drag(&[[400.0, 400.0], [800.0, 600.0]]);
    bench.click("Select");
    bench.drag(&[[300.0, 300.0], [900.0, 700.0]]);
    bench.drag(&[[600.0, 500.0], [650.0, 520.0], [700.0, 500.0]]);
    bench.assert_bounds(0, [500.0, 400.0, 900.0, 600.0]);
    let margin = 6.0 * 1920.0 / bench.studio().frame_rect().width();
    bench.drag(&[[900.0 + margin, 500.0], [500.0 + 1.5 * (400.0 + margin), 500.0]]);
    bench.assert_bounds(0, [500.0, 400.0, 1100.0, 600.0]);
    bench.drag_on_screen(
        Modifiers::SHIFT,
        &[bench.place([800.0, 400.0 - margin]) - vec2(0.0, 22.0), bench.place([1200.0, 510.0])],
    );
    bench.assert_bounds(0, [700.0, 200.0, 900.0, 800.0]);
    bench.0.event(Event::Copy);
    bench.0.step();
    bench.go_to(10.0);
    bench.0.event(Event::Paste(" ".into()));
    bench.key(Key::R);
    bench.drag(&[[900.0, 500.0], [1000.0, 500.0]]);
    bench.assert_bounds(1, [700.0, 200.0, 1000.0, 800.0]);
    bench.key(Key::E);
    bench.drag(&[[600.0, 600.0], [1100.0, 600.0]]);
    assert_eq!([0, 1].map(|key| bench.sketch(key).figures.len()), [1, 2]);
    bench.press(Modifiers::COMMAND, Key::A);
    bench.key(Key::Delete);
    assert!(bench.sketch(1).figures.is_empty() && bench.frames(Row::Art(0)) == [0, 10]);
    (0..8).for_each(|_| bench.press(Modifiers::COMMAND, Key::Z));
    assert!(bench.studio().is_saved());
}

#[test]
fn escape_gives_up_a_stroke_and_the_key_that_it_made() {
    let (_folder, mut bench) = two_keys();
    let before = bench.studio().document().clone();
    bench.go_to(40.0);
    bench.down(bench.place([500.0, 500.0]), Modifiers::NONE, true);
    assert_eq!(bench.frames(Row::Art(0)), [0, 24, 40]);
    bench.key(Key::Escape);
    bench.down(bench.place([600.0, 500.0]), Modifiers::NONE, false);
    assert_eq!(*bench.studio().document(), before);
}

#[test]
fn editing_a_key_matches_only_its_two_pairs_again() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    for key in 0..5_u8 {
        bench.go_to(f64::from(key) * 4.0);
        bench.square(200.0 + 200.0 * f32::from(key), 400.0);
    }
    let visit_all = |bench: &mut Bench| {
        for frame in [2.0, 6.0, 10.0, 14.0] {
            bench.go_to(frame);
            bench.settle();
        }
        bench.matches()
    };
    assert!(visit_all(&mut bench) > 0);
    bench.go_to(8.0);
    bench.square(300.0, 700.0);
    assert_eq!(visit_all(&mut bench), 2);
    bench.studio().apply(&Edit::All(vec![
        Edit::set(TablePath::plane(0), "depth", 30),
        Edit::MoveKey { row: Row::Art(0), key: 1, frame: 5.0 },
    ]));
    assert_eq!(visit_all(&mut bench), 0);
    (0..2).for_each(|_| bench.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(visit_all(&mut bench), 0);
}

#[test]
fn a_drag_in_the_guide_corrects_a_match_and_goes_with_its_line() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    bench.key(Key::V);
    for (frame, x) in [(0.0, 400.0), (24.0, 1200.0)] {
        bench.go_to(frame);
        [300.0, 700.0].into_iter().for_each(|y| bench.drag(&[[x, y], [x + 200.0, y]]));
    }
    let off_middle = |bench: &mut Bench| {
        lines(bench.studio().scene(), 12)
            .iter()
            .flat_map(|piece| &piece.points)
            .map(|at| (at.y - 500.0).abs())
            .fold(f64::MAX, f64::min)
    };
    assert_near(off_middle(&mut bench), 200.0, 1.0);
    bench.key(Key::M);
    bench.settle();
    bench.drag(&[[1300.0, 705.0], [500.0, 295.0]]);
    bench.drag(&[[500.0, 700.0], [1300.0, 300.0]]);
    assert_at(<(f64, f64)>::from(bench.studio().scene().planes[0].hints[&0][0].points[0]).into(), [500.0, 300.0], 0.5);
    assert!(off_middle(&mut bench) < 50.0, "the lines should cross the middle");
    bench.drag(&[[500.0, 700.0]]);
    bench.press(Modifiers::COMMAND, Key::A);
    bench.drag(&[[1300.0, 500.0], [1500.0, 500.0]]);
    let hints = bench.studio().scene().planes[0].hints[&0].clone();
    assert!(hints.len() == 1 && (hints[0].points[1].x - 1500.0).abs() < 0.5, "{hints:?}");
}

#[test]
fn a_seed_colours_every_key_and_the_palette_can_be_keyed() {
    let (folder, mut bench) = two_keys();
    bench.go_to(0.0);
    bench.click("Seed");
    for name in ["leaf", "water"] {
        bench.click(name);
        bench.drag(&[[if name == "leaf" { 300.0 } else { 420.0 }, 500.0]]);
    }
    assert_eq!(
        (bench.studio().scene().planes[0].seeding.seed_keys[0].seeds.len(), bench.studio().look),
        (1, Look::Colour)
    );
    bench.fill("Colour in hand", "0000ff");
    bench.go_to(24.0);
    bench.click("Key the palette");
    bench.fill("Colour in hand", "#ff0000");
    bench.fill("Colour's name", "fire");
    assert_eq!((bench.frames(Row::Palette), bench.text().contains("water")), (vec![0, 24], false));
    bench.film(&folder, 0).shows(36, 50, [0, 0, 255]);
    bench.film(&folder, 24).shows(136, 50, [255, 0, 0]).shows(36, 50, [255; 3]);
}

#[test]
fn the_gap_that_a_seed_leaks_by_is_pointed_out() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    bench.drag(&[[1000.0, 200.0], [1400.0, 200.0], [1400.0, 900.0], [400.0, 900.0], [400.0, 200.0], [900.0, 200.0]]);
    bench.key(Key::F);
    bench.drag(&[[900.0, 600.0]]);
    bench.settle();
    let leaks = &bench.studio().paint_faults(0, 0).unwrap().leaks;
    assert!(leaks.len() == 1 && !leaks[0].1.is_empty(), "{leaks:?}");
    leaks[0]
        .1
        .iter()
        .for_each(|[from, to]| assert_at(<(f64, f64)>::from(from.midpoint(*to)).into(), [950.0, 200.0], 1.0));
    bench.key(Key::V);
    bench.drag(&[[900.0, 200.0], [1000.0, 200.0]]);
    bench.settle();
    assert!(bench.studio().paint_faults(0, 0).unwrap().leaks.is_empty());
}

#[test]
fn the_timeline_shows_each_pairs_confidence_and_a_colour_that_ends_is_pointed_out() {
    let (_folder, mut bench) = two_keys();
    bench.settle();
    bench.0.get_by_label("Confidence 100%");
    bench.go_to(0.0);
    bench.square(1100.0, 400.0);
    bench.key(Key::F);
    bench.drag(&[[360.0, 500.0]]);
    bench.go_to(24.0);
    bench.settle();
    assert!(
        bench.0.query_by_label("Confidence 100%").is_none() && bench.0.query_by_label_contains("Confidence").is_some()
    );
    assert_eq!(bench.studio().paint_faults(0, 1).unwrap().orphans.len(), 1);
}

#[test]
fn paint_makes_a_backdrop_whose_tied_colours_alone_are_relit() {
    let (folder, mut bench) = two_keys();
    bench.click("Paint pen");
    (0..10).for_each(|_| bench.key(Key::CloseBracket));
    bench.click("A colour of its own");
    bench.fill("Colour in hand", "008000");
    bench.drag(&[[100.0, 900.0], [1800.0, 900.0]]);
    bench.click("sky");
    bench.drag(&[[100.0, 150.0], [1800.0, 150.0]]);
    bench.key(Key::E);
    bench.drag(&[[1000.0, 0.0], [1000.0, 300.0]]);
    let scene = bench.studio().scene().clone();
    assert_eq!(
        (&*scene.planes[1].name, scene.planes[1].depth, scene.planes[1].style.ties[0]),
        ("backdrop", 15.0, ([0, 128, 0], Pigment::Fixed([0, 128, 0])))
    );
    assert!(matches!(bench.own(1, 0), UnsavedArt::Board(board) if board.pixel(1000.0, 150.0)[3] == 0));
    bench.key(Key::P);
    bench.drag(&[[500.0, 900.0]]);
    assert_eq!(
        (bench.studio().tool_settings.paint.entry.clone(), bench.studio().tool_settings.paint.colour),
        (None, [0, 128, 0])
    );
    bench.drag(&[[500.0, 150.0]]);
    bench.click("Key the palette");
    bench.fill("Colour in hand", "ff8000");
    bench.film(&folder, 0).shows(50, 15, [0xa5, 0xd3, 0xea]);
    bench.film(&folder, 24).shows(50, 15, [255, 128, 0]).shows(50, 90, [0, 128, 0]);
}

#[test]
fn on_the_stand_planes_are_dragged_in_depth_and_handles_set_keys() {
    let (_folder, mut bench) = two_keys();
    bench.click("Stand");
    bench.press(Modifiers::SHIFT, Key::K);
    let drag = |bench: &mut Bench, from: DVec3, by: DVec3| {
        let way = [from, from + by].map(|at| bench.studio().seen_from_outside(at).unwrap());
        bench.drag_on_screen(Modifiers::NONE, &way);
    };
    let before = lines(bench.studio().scene(), 0)[0].points[0];
    drag(&mut bench, DVec3::new(-5.0, -3.0, -10.0), DVec3::NEG_Z * 5.0);
    assert_near(bench.studio().scene().planes[0].depth, 15.0, 1.5);
    assert_at(lines(bench.studio().scene(), 0)[0].points[0], before, 0.01);
    bench.press(Modifiers::COMMAND, Key::Z);
    bench.click("Keep size in the frame");
    drag(&mut bench, DVec3::new(-5.0, -3.0, -10.0), DVec3::NEG_Z * 5.0);
    assert!(matches!(bench.studio().scene().planes[0].fit, Fit::Units(width) if (width - 12.94).abs() < 0.01));
    assert!(lines(bench.studio().scene(), 0)[0].points[0].x > before.x + 150.0);

    // The observer's upright arrow, and then its ring of yaw.
    bench.studio().choose(Row::Observer);
    bench.0.step();
    let [middle, above] = [0.0, 1.0].map(|y| bench.studio().seen_from_outside(DVec3::Y * y).unwrap());
    drag(&mut bench, DVec3::Y * f64::from(54.0 / middle.distance(above)), DVec3::Y * 2.0);
    let observer = &bench.studio().scene().clone().observer;
    assert!(observer.at(24.0).position.distance(DVec3::Y * 2.0) < 0.01 && observer.at(0.0).position == DVec3::ZERO);
    // In its own view the plane slides with the pointer, turns by its ring and scales by its square.
    bench.key(Key::Num2);
    bench.go_to(0.0);
    bench.studio().choose(Row::Move(0));
    let (start, middle) = (lines(bench.studio().scene(), 0)[0].points[0], bench.place([960.0, 540.0]));
    bench.drag(&[[600.0, 400.0], [700.0, 450.0]]);
    assert_at(lines(bench.studio().scene(), 0)[0].points[0], start + glam::DVec2::new(100.0, 50.0), 0.5);
    bench.press(Modifiers::COMMAND, Key::Z);
    bench.drag_on_screen(Modifiers::NONE, &[middle + vec2(46.5, -46.5), middle + vec2(93.0, -93.0)]);
    bench.drag_on_screen(Modifiers::COMMAND, &[middle + vec2(-28.3, 28.3), middle + vec2(28.3, 28.3)]);
    assert_says(bench.text(), &["scale = 2", "rotation = [0, 0, 90]"]);
}

#[test]
fn the_gamepad_flies_and_sets_keys_and_records_a_take() {
    let (_folder, mut bench) = two_keys();
    let push = |bench: &mut Bench, name: &str, value: f64| {
        bench
            .studio()
            .flight
            .hear(Instant::now(), InputEvent::Moved { pad: 0, control: Control::named(name).unwrap(), value });
        bench.0.step();
    };
    let tap = |bench: &mut Bench, name: &str| [1.0, 0.0].into_iter().for_each(|value| push(bench, name, value));
    let fly = |bench: &mut Bench, stick: &str, subject: Subject| {
        push(bench, stick, 1.0);
        bench.until("it flew", |bench| {
            bench.studio().flight.overrides.get(subject).is_some_and(|held| held.position.length() > 0.5)
        });
        push(bench, stick, 0.0);
    };
    tap(&mut bench, "x");
    assert_eq!(bench.studio().tool_settings.tool, Tool::Move);
    fly(&mut bench, "left-stick-right", Subject::Plane(0));
    bench.key(Key::K);
    assert!(bench.frames(Row::Move(0)) == [0, 24] && bench.studio().scene().planes[0].travel.at(24.0).0.x > 0.5);
    tap(&mut bench, "x");
    let before = bench.text();
    tap(&mut bench, "start");
    fly(&mut bench, "left-stick-up", Subject::Observer);
    bench.until("the take ran on", |bench| bench.studio().frame() > 30.0);
    tap(&mut bench, "start");
    let scene = bench.studio().scene().clone();
    assert!(
        scene.frames > 30
            && scene.observer.at(30.0).position.z < -0.3
            && scene.observer.at(0.0).position.length() < 0.1
    );
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(bench.text(), before);
}

#[test]
fn in_the_timeline_keys_are_added_dragged_copied_eased_and_deleted() {
    let (_folder, mut bench) = two_keys();
    let slide = |bench: &mut Bench, label: &str, modifiers, frames: [f64; 2]| {
        let [from, to] = frames.map(|frame| bench.studio().timeline_x(frame).unwrap());
        let own = bench.0.get_by_label(label).rect().center();
        let start = if label == "Ruler" { egui::pos2(from, own.y) } else { own };
        bench.drag_on_screen(modifiers, &[start, start + vec2((to - from) / 2.0, 0.0), start + vec2(to - from, 0.0)]);
    };
    slide(&mut bench, "drawing key 24", Modifiers::NONE, [24.0, 30.0]);
    slide(&mut bench, "drawing key 0", Modifiers::ALT, [0.0, 60.0]);
    slide(&mut bench, "Ruler", Modifiers::NONE, [3.0, 45.0]);
    bench.click("Set a key");
    assert_eq!(bench.frames(Row::Art(0)), [0, 30, 45, 60]);
    bench.assert_bounds(3, [260.0, 400.0, 460.0, 600.0]);
    bench.key(Key::X);
    bench.click("drawing key 0");
    assert_eq!((bench.frames(Row::Art(0)), bench.studio().frame()), (vec![0, 30, 60], 0.0));
    let handle = bench.0.get_by_label("Handle out of this key").rect().center();
    bench.drag_on_screen(Modifiers::NONE, &[handle, handle + vec2(30.0, 5.0), handle + vec2(60.0, 15.0)]);
    assert!(
        matches!(bench.studio().scene().planes[0].timing.ease(0), Ease::Bezier([0.5..0.8, -0.3..0.0, 0.67, 1.0])),
        "{}",
        bench.text()
    );
    bench.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(bench.studio().scene().planes[0].timing.ease(0), Ease::Smooth);

    slide(&mut bench, "Ruler", Modifiers::SHIFT, [10.0, 14.0]);
    bench.key(Key::Space);
    let seen = std::cell::RefCell::new(Vec::new());
    bench.until("it looped twice", |bench| {
        seen.borrow_mut().push(bench.studio().frame());
        seen.borrow().windows(2).filter(|pair| pair[1] < pair[0]).count() > 1
    });
    assert!(
        seen.borrow().iter().skip_while(|frame| **frame == 0.0).all(|frame| (10.0..=14.0).contains(frame)),
        "{seen:?}"
    );
    bench.key(Key::C);
    bench.until("it played in colour", |bench| {
        bench.studio().studio_player.frame.as_ref().unwrap().request.look == Look::Colour
    });
}

#[test]
fn settings_are_set_reset_and_refused_with_the_reason() {
    let (_folder, mut bench) = two_keys();
    bench.fill("Name", "ball");
    bench.fill("Depth", "25");
    bench.click("Film");
    bench.fill("Frame rate", "12");
    assert_says(bench.text(), &["name = \"ball\"", "depth = 25", "fps = 12"]);
    bench.click("Reset Frame rate");
    let before = bench.text();
    bench.fill("Sound starts", "5");
    assert!(!before.contains("fps") && bench.text() == before);
    bench.0.get_by_label_contains("sound_start places a sound track");
    bench.studio().choose(Row::Observer);
    bench.click("Key");
    bench.fill("Field of view", "60");
    bench.click("Path");
    bench.fill("Slope", "{ fov = 1 }");
    assert_says(bench.text(), &["[[observer]]\nframe = 24\nfov = 60\nslope = { fov = 1 }"]);
}

#[test]
fn every_panel_shows_for_every_row_of_the_temple_and_then_rests() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    bench.studio().import(vec![concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/temple.toml").into()], false);
    bench.key(Key::Num3);
    let planes = bench.studio().scene().planes.len();
    for row in (0..planes)
        .flat_map(|plane| [Row::Art(plane), Row::Move(plane), Row::Camera(plane)])
        .chain([Row::Observer, Row::Palette])
    {
        bench.studio().choose(row);
        ["Plane", "Key", "Film"].into_iter().for_each(|tab| bench.click(tab));
    }
    bench.key(Key::F1);
    bench.click("Close");
    bench.settle();
    assert!(planes > 3 && bench.studio().is_saved() && bench.notice().is_empty(), "{}", bench.notice());
    assert!(bench.0.run() < 4 && !bench.studio().advance() && bench.studio().next_due().is_none());
}

#[test]
fn drawing_in_a_later_lap_of_a_cycle_goes_into_the_first() {
    let (_folder, mut bench) = two_keys();
    bench.studio().apply(&Edit::set(Row::Art(0).key(1), "repeat", "loop"));
    bench.go_to(74.0);
    bench.square(700.0, 100.0);
    assert_eq!((bench.frames(Row::Art(0)), bench.studio().frame()), (vec![0, 2, 24], 2.0));
    bench.assert_bounds(1, [280.0, 100.0, 900.0, 600.0]);
}

#[test]
fn a_key_that_is_cut_can_be_pasted_on_another_plane() {
    let (_folder, mut bench) = two_keys();
    [StudioCommand::Cut, StudioCommand::AddDrawing, StudioCommand::Paste]
        .into_iter()
        .for_each(|command| bench.studio().obey(command));
    assert_eq!([bench.frames(Row::Art(0)), bench.frames(Row::Art(1))], [vec![0], vec![0, 24]]);
    assert!(matches!(bench.own(1, 1), UnsavedArt::Sketch(sketch) if sketch.figures.len() == 1));
}

#[test]
fn a_save_takes_in_what_is_being_typed_and_keeps_line_ends_and_comments_in_place() {
    let folder = Folder::new();
    folder.write("a.svg", page("<circle r='9'/>"));
    folder.write("film.toml", "[[plane]]\r\nkey = [\r\n  { frame = 0, art = 'a.svg' }, # first\r\n]\r\n");
    let mut bench = Bench::new(&folder);
    bench.go_to(5.0);
    bench.square(700.0, 100.0);
    bench.0.get_all_by_label("Depth").next_back().unwrap().focus();
    bench.0.run_steps(2);
    bench.press(Modifiers::COMMAND, Key::A);
    bench.0.event(Event::Text("7".into()));
    bench.press(Modifiers::COMMAND, Key::S);
    assert_says(folder.read("film.toml"), &["depth = 7\r\n", "'a.svg' }, # first\r\n"]);
}

#[test]
fn deleting_a_plane_leaves_the_others_with_their_own_parents() {
    let folder = Folder::new();
    folder.write("a.svg", page("<circle r='9'/>"));
    folder.write("film.toml", "[[plane]]\nkey = [{ frame = 0, art = 'a.svg' }]\n".repeat(4) + "parent = 'plane 2'");
    let mut bench = Bench::new(&folder);
    assert!(bench.studio().apply(&Edit::DeletePlane(0)));
    assert_eq!(bench.studio().scene().planes[2].parent, Some(0));
}

#[test]
fn an_export_never_replaces_art_that_undo_would_bring_back() {
    let folder = Folder::new();
    let art = folder.write("a.svg", page("<circle r='9'/>"));
    folder.write("film.toml", "[[plane]]\nkey = [{ frame = 0, art = 'a.svg' }]");
    let mut bench = Bench::new(&folder);
    bench.square(700.0, 100.0);
    bench.studio().start_export(Job { output: art, ..Job::default() }, Look::Scope);
    assert_says(bench.notice(), &["a.svg", "also an input"]);
}
