//! Correcting inbetweens: breakdowns and arcs.

use egui::{Key, Modifiers};
use glam::DVec2;
use multiplane::unstable::app::studio::Row;
use multiplane::unstable::formats::polylines::OutputLine;

use super::Bench;
use crate::rostrum::Still;
use crate::support::{Folder, assert_at, assert_near, assert_says, distance_to, length, lines_at_rate};

const SKIN: [u8; 3] = [0xf0, 0xb0, 0x80];

/// A figure on a page the size of the frame: a head at `x`, a filled body, an arm at an angle, and perhaps a hat.
fn figure(x: f64, degrees: f64, has_hat: bool) -> String {
    let hat = if has_hat { r#"<path d="M-90 170L0 60L90 170"/>"# } else { "" };
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1920 1080" fill="none" stroke="black" stroke-width="6" stroke-linecap="round">
        <g transform="translate({x} 0)"><circle cy="300" r="100"/><rect x="-80" y="400" width="160" height="400" fill="#3060c0"/>{hat}
        <path d="M0 0H300" transform="translate(80 450) rotate({degrees})" stroke="#a02020" stroke-width="10"/></g></svg>"##
    )
}

/// Three keys at frames 0, 12 and 24. `first` has more fields for the first key, and `more` for the plane.
fn shot(first: &str, more: &str) -> (Folder, Bench) {
    let folder = Folder::new();
    folder.write("a.svg", figure(400.0, -50.0, false));
    folder.write("b.svg", figure(800.0, 40.0, true));
    folder.write("c.svg", figure(1400.0, 0.0, true));
    let keys = format!(
        "{{ frame = 0, art = 'a.svg', seeds = [{{ at = [400, 300], colour = '#f0b080' }}]{first} }}, {{ frame = 12, art = 'b.svg' }}, {{ frame = 24, art = 'c.svg' }}"
    );
    folder.write("film.toml", format!("look = 'colour'\n[[plane]]\n{more}\nkey = [{keys}]\n"));
    let bench = Bench::new(&folder);
    (folder, bench)
}

impl Bench {
    fn all_lines(&mut self) -> Vec<Vec<OutputLine>> {
        lines_at_rate((**self.studio().scene()).clone(), 24.0, 0..=24)
    }

    fn saved_stills(&mut self, folder: &Folder) -> Vec<Still> {
        self.press(Modifiers::COMMAND, Key::S);
        folder.film(&format!("size = [480, 270]\n{}", folder.read("film.toml")), 0..=13)
    }
}

/// The furthest that any point of `from` is from the lines of `to`.
fn furthest(from: &[OutputLine], to: &[OutputLine]) -> f64 {
    let segments = Vec::from_iter(to.iter().flat_map(|line| line.points.windows(2).map(|ends| [ends[0], ends[1]])));
    from.iter().flat_map(|line| &line.points).map(|&at| distance_to(&segments, at)).fold(0.0, f64::max)
}

fn rightmost(lines: &[OutputLine]) -> DVec2 {
    *lines.iter().flat_map(|line| &line.points).max_by(|a, b| a.x.total_cmp(&b.x)).unwrap()
}

#[test]
fn a_touched_inbetween_becomes_a_key_and_no_frame_moves_by_a_pixel() {
    for (first, more, tool) in [
        ("", "", Key::S),
        (", ease = 'overshoot'", "", Key::R),
        (", step = 2", "", Key::E),
        ("", "inbetween = 'linear'", Key::S),
        (", arcs = [{ at = [400, 200], bend = [0, -80] }]", "", Key::S),
    ] {
        let (folder, mut bench) = shot(first, more);
        let (lines, stills) = (bench.all_lines(), bench.saved_stills(&folder));
        bench.key(tool);
        for frame in [4.0, 8.0, 2.0] {
            bench.go_to(frame);
            bench.drag(&[[1800.0, 1000.0]]);
        }
        assert_eq!((bench.frames(Row::Art(0)), bench.studio().frame()), (vec![0, 2, 4, 8, 12, 24], 2.0));
        for (frame, (old, new)) in lines.iter().zip(bench.all_lines()).enumerate() {
            let apart = furthest(old, &new).max(furthest(&new, old));
            assert!(apart < 1.0, "frame {frame} is {apart} px off with {first} {more}");
        }
        for (frame, (old, new)) in stills.iter().zip(bench.saved_stills(&folder)).enumerate() {
            let unlike = old.places().zip(new.places()).filter(|(a, b)| !crate::rostrum::is_near(a.1, b.1, 80)).count();
            assert!(unlike < 12, "{unlike} pixels of frame {frame} differ with {first} {more}");
        }
        (0..3).for_each(|_| bench.press(Modifiers::COMMAND, Key::Z));
        assert_eq!(bench.frames(Row::Art(0)), [0, 12, 24]);
    }
}

#[test]
fn a_correction_fades_towards_the_keys_and_leaves_the_rest_alone() {
    let (folder, mut bench) = shot("", "");
    let before = bench.all_lines();
    let hand = rightmost(&before[6]);
    bench.go_to(6.0);
    bench.key(Key::R);
    bench.drag(&[hand.as_vec2().into(), (hand + DVec2::new(30.0, -60.0)).as_vec2().into()]);
    let after = bench.all_lines();
    for frame in 0..=24_usize {
        let share = (1.0 - frame.abs_diff(6) as f64 / 6.0).max(0.0);
        let arm = |lines: &[OutputLine]| Vec::from_iter(lines.iter().filter(|line| line.srgb.x > 0.5).cloned());
        assert_at(
            rightmost(&arm(&after[frame])),
            rightmost(&arm(&before[frame])) + DVec2::new(30.0, -60.0) * share,
            3.0,
        );
        let rest = Vec::from_iter(after[frame].iter().filter(|line| line.srgb.x < 0.5).cloned());
        assert!(furthest(&rest, &before[frame]) < 1.0, "frame {frame}");
    }
    let stills = bench.saved_stills(&folder);
    assert!(stills.iter().all(|still| still.count(SKIN) > 1500));
}

#[test]
fn lines_that_are_drawn_erased_and_restyled_on_a_breakdown_reach_the_frames_near_it() {
    let (folder, mut bench) = shot(", ease = 'linear'", "");
    let before = bench.all_lines();
    bench.go_to(6.0);
    bench.key(Key::V);
    bench.drag(&[[560.0, 850.0], [560.0, 1050.0]]);
    let added = Vec::from_iter(
        bench.all_lines().iter().zip(&before).map(|(new, old)| ((length(new) - length(old)) / 50.0).round() as i32),
    );
    assert_eq!([added[1], added[4], added[6], added[8], added[11]], [0, 4, 4, 4, 0]);
    let foot =
        |lines: &[OutputLine]| *lines.iter().flat_map(|line| &line.points).max_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
    assert_at(foot(&bench.all_lines()[8]), [560.0 + 400.0 / 6.0, 1050.0], 8.0);

    let hand = rightmost(&before[6]).as_vec2();
    bench.key(Key::S);
    bench.drag(&[hand.into()]);
    (0..4).for_each(|_| bench.key(Key::CloseBracket));
    let red = Vec::from_iter(bench.saved_stills(&folder).iter().map(|still| still.count([0xa0, 0x20, 0x20])));
    assert!(red[6] > 2 * red[0] && (red[0]..red[6]).contains(&red[3]), "{red:?}");
    bench.studio().tool_settings.ink.colour = [0, 160, 0];
    bench.press(Modifiers::SHIFT, Key::R);
    assert!(bench.saved_stills(&folder)[6].count([0, 160, 0]) > 2 * red[0]);
    bench.key(Key::Delete);
    let stills = bench.saved_stills(&folder);
    let arms =
        [1, 5, 6, 7, 11].map(|frame| stills[frame].count([0xa0, 0x20, 0x20]) + stills[frame].count([0, 160, 0]) > 0);
    assert_eq!(arms, [true, false, false, false, true]);

    bench.key(Key::F);
    bench.drag(&[[600.0, 300.0]]);
    let skins = Vec::from_iter(bench.saved_stills(&folder).iter().map(|still| still.count(SKIN) > 1500));
    assert_eq!([skins[1], skins[5], skins[6], skins[11]], [true, false, false, true]);
}

#[test]
fn a_seed_repaints_a_breakdown_even_if_its_lines_have_a_gap() {
    let (folder, mut bench) = shot(", ease = 'linear'", "");
    bench.go_to(6.0);
    bench.key(Key::E);
    bench.drag(&[[500.0, 270.0], [500.0, 330.0]]);
    bench.key(Key::F);
    bench.studio().tool_settings.paint.entry = None;
    bench.studio().tool_settings.paint.colour = [0, 160, 0];
    bench.drag(&[[600.0, 300.0]]);
    let stills = bench.saved_stills(&folder);
    let faces = [1, 5, 6, 7, 11].map(|frame| [SKIN, [0, 160, 0]].map(|colour| stills[frame].count(colour) > 1500));
    assert_eq!(faces, [[true, false], [false, true], [false, true], [false, true], [true, false]]);
}

#[test]
fn moving_a_breakdown_retimes_its_pose_and_a_new_neighbour_makes_it_a_full_key() {
    let (_folder, mut bench) = shot(", ease = 'linear'", "");
    let before = bench.all_lines();
    bench.go_to(6.0);
    bench.key(Key::I);
    bench.studio().chosen_keys.set(Row::Art(0), 6.0, true);
    (0..3).for_each(|_| bench.press(Modifiers::ALT, Key::ArrowLeft));
    let after = bench.all_lines();
    for (now, then) in [(1, 2), (3, 6), (6, 8), (12, 12)] {
        assert!(furthest(&after[now], &before[then]) < 1.0, "frame {now}");
    }
    bench.go_to(9.0);
    bench.press(Modifiers::SHIFT, Key::I);
    assert!(bench.sketch(2).figures.is_empty() && !bench.text().contains("between"));
}

#[test]
fn dragging_a_path_bends_it_and_makes_its_part_lead() {
    let folder = Folder::new();
    let mut bench = Bench::new(&folder);
    for (frame, x) in [(0.0, 200.0), (24.0, 1400.0)] {
        bench.go_to(frame);
        bench.square(x, 200.0);
        bench.key(Key::O);
        bench.drag(&[[x, 700.0], [x + 150.0, 850.0]]);
        bench.key(Key::B);
    }
    let middles = |bench: &mut Bench, frame: usize| {
        let lines = bench.all_lines().swap_remove(frame);
        [true, false].map(|is_top| {
            let points = lines.iter().flat_map(|line| &line.points).filter(|at| (at.y < 600.0) == is_top);
            points.clone().copied().reduce(DVec2::min).unwrap().midpoint(points.copied().reduce(DVec2::max).unwrap())
        })
    };
    bench.go_to(12.0);
    bench.key(Key::U);
    bench.settle();
    bench.drag(&[[800.0, 200.0], [850.0, 150.0], [920.0, 100.0]]);
    let [square, ball] = middles(&mut bench, 12);
    assert_at(square, [1020.0, 200.0], 4.0);
    assert_at(ball, [875.0, 775.0], 2.0);
    assert_at(middles(&mut bench, 24)[0], [1500.0, 300.0], 2.0);
    assert_near(bench.studio().scene().planes[0].arcs[&0][0].lead, 0.4, 0.02);
    bench.studio().choose(Row::Art(0));
    bench.click("Key");
    bench.click("Delete Arc 1");
    assert_at(middles(&mut bench, 12)[0], [900.0, 300.0], 2.0);
}

#[test]
fn what_is_wrong_with_a_breakdown_or_an_arc_is_named() {
    let (folder, _bench) = shot("", "");
    for (middle, last, words) in [
        ("between = 1.5", "", "between"),
        ("arcs = [{ at = [1, 2], lead = 3 }]", "", "an arc's lead"),
        ("ease = 'linear'", ", arcs = [{ at = [1, 2] }]", "arcs lead to the next drawing"),
    ] {
        let keys = format!(
            "{{ frame = 0, art = 'a.svg' }}, {{ frame = 5, art = 'b.svg', {middle} }}, {{ frame = 9, art = 'c.svg'{last} }}"
        );
        assert_says(folder.scene(&format!("[[plane]]\nkey = [{keys}]")).unwrap_err(), &[":2:", words]);
    }
}
