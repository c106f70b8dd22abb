//! Eases, steps and cycles, as scenes spell them.

use glam::DVec3;
use multiplane::unstable::cel::motion::{
    Attitude, Ease, Moment, Repeat, RotationTrack, Timing, Track, quat_from_degrees,
};
use multiplane::unstable::scene::Observer;
use proptest::prelude::*;

use crate::support::{Folder, assert_near, assert_says, demo, lines, page, seeded};

const REPEATS: [Repeat; 4] = [Repeat::Once, Repeat::Loop, Repeat::Advance, Repeat::PingPong];

pub fn observer(keys: &str) -> Observer {
    Folder::new().scene(&format!("observer = [{keys}]")).unwrap().observer
}

fn timing(gaps: impl IntoIterator<Item = f64>, ease: Ease, repeat: Repeat) -> Timing {
    let frames = gaps.into_iter().scan(0.0, |frame, gap| {
        *frame += gap;
        Some((*frame, ease))
    });
    Timing::new(frames).repeating(repeat)
}

#[test]
fn every_ease_joins_its_keys_at_the_rates_that_it_states() {
    let curves = [[0.2, 0.9, 0.7, -0.4], [0.0, 0.0, 1.0, 1.0]].map(Ease::Bezier);
    for ease in Ease::NAMED.map(|(_, ease)| ease).into_iter().chain(curves).filter(|&ease| ease != Ease::Hold) {
        assert_eq!([0.0, 1.0].map(|t| ease.progress(t)), [0.0, 1.0], "{ease:?}");
        let [start, end] = ease.end_rates().unwrap_or_default();
        assert_near(ease.progress(1e-8) / 1e-8, start, 1e-3);
        assert_near((1.0 - ease.progress(1.0 - 1e-8)) / 1e-8, end, 1e-3);
    }
}

#[test]
fn eases_give_known_answers() {
    let after = |ease: &str, t: f64| {
        observer(&format!(
            "{{ frame = 0, position = [0, 0, 0], ease = {ease} }}, {{ frame = 1, position = [1, 0, 0] }}"
        ))
        .at(t)
        .position
        .x
    };
    // With handles at thirds, x is the parameter and y is the plain cubic.
    assert_near(after(&format!("[{}, 0, {}, 0]", 1.0 / 3.0, 2.0 / 3.0), 0.3), 0.027, 1e-12);
    assert!(after("'slow-out'", 0.5) < 0.4 && after("'slow-in'", 0.5) > 0.6);
    assert_eq!(after("'slow-out'", 0.3), after("'ease-in'", 0.3));
    assert_near(after("'slow-in-out'", 0.5), 0.5, 1e-12);
    assert_near(after("'anticipate'", 0.25), -0.107, 1e-3);
    assert_near(after("'overshoot'", 0.75), 1.107, 1e-3);
    let zoom = observer("{ frame = 0, fov = 170, ease = 'overshoot' }, { frame = 4, fov = 1 }");
    assert_eq!(zoom.at(3.0).fov_degrees, 0.1);
}

#[test]
fn a_slope_is_the_speed_at_its_key() {
    let folder = Folder::new();
    let keys = |slope: &str| {
        format!(
            "observer = [\n{{ frame = 0, position = [0, 0, 0], rotation = [0, 0, 0], slope = {slope} }},\n{{ frame = 10, position = [1, 0, 0], rotation = [0, 0, 0] }}]"
        )
    };
    let pose = folder.scene(&keys("{ position = [0, 2, 0], rotation = [3, 0, 0] }")).unwrap().observer.at(1e-3);
    assert_near(pose.position.y, 2e-3, 1e-6);
    assert_near(pose.rotation.to_scaled_axis().y.to_degrees(), 3e-3, 1e-6);
    assert_says(folder.scene(&keys("{ fov = 1 }")).unwrap_err(), &["scene.toml:2", "slope for fov"]);
    assert_says(
        folder.scene(&keys("{ position = [0, 1, 0] }, path = 'spline'")).unwrap_err(),
        &["scene.toml:2", "no slope"],
    );
}

#[test]
fn steps_count_from_each_key_and_last_until_they_are_changed() {
    let keys = observer(
        "{ frame = 1, position = [1, 0, 0], ease = 'linear', step = 2 }, { frame = 4, position = [4, 0, 0], ease = 'linear' },
         { frame = 8, position = [8, 0, 0], ease = 'linear', step = 0 }, { frame = 10, position = [10, 0, 0] }",
    );
    let frames = [0.0, 2.9, 3.0 - 1e-9, 3.5, 4.0, 5.0, 7.5, 8.5];
    assert_eq!(frames.map(|frame| keys.at(frame).position.x), [1.0, 1.0, 3.0, 3.0, 4.0, 4.0, 6.0, 8.5]);
}

#[test]
fn a_loop_cuts_back_an_advance_carries_on_and_a_ping_pong_returns() {
    let played = |repeat: &str| {
        let keys = observer(&format!(
            "{{ frame = 0, position = [0, 0, 0], rotation = [0, 0, 0], fov = 10, ease = 'linear' }},
             {{ frame = 4, position = [4, 0, 0], rotation = [0, 0, 40], fov = 14, repeat = '{repeat}' }}"
        ));
        let poses = [-1.0, 4.0, 5.0, 4001.0].map(|frame| keys.at(frame));
        for pose in poses {
            assert_near(pose.rotation.dot(quat_from_degrees([0.0, 0.0, pose.position.x * 10.0])).abs(), 1.0, 1e-9);
        }
        (poses.map(|pose| pose.position.x), poses[2].fov_degrees)
    };
    assert_eq!(played("loop"), ([3.0, 0.0, 1.0, 1.0], 11.0));
    assert_eq!(played("advance"), ([-1.0, 4.0, 5.0, 4001.0], 11.0));
    assert_eq!(played("ping-pong"), ([1.0, 4.0, 3.0, 1.0], 13.0));
}

#[test]
fn a_smooth_loop_of_one_whole_turn_spins_evenly() {
    let spin = observer("{ frame = 0, rotation = [0, 0, 0] }, { frame = 10, rotation = [0, 0, 360], repeat = 'loop' }");
    for frame in [1.0, 9.5, 10.0, 23.0] {
        assert_near(spin.at(frame).rotation.dot(quat_from_degrees([0.0, 0.0, 36.0 * frame])).abs(), 1.0, 1e-12);
    }
}

#[test]
fn a_ping_pong_holds_each_drawing_equally_long_both_ways() {
    let held = timing([0.0, 2.0, 2.0], Ease::Hold, Repeat::PingPong);
    assert_eq!(
        (0..10).map(|frame| held.moment(frame.into()).key()).collect::<Vec<_>>(),
        [0, 0, 1, 1, 2, 2, 1, 1, 0, 0]
    );
    let twos = timing([0.0, 4.0], Ease::Linear, Repeat::PingPong).stepped([2.0; 2]);
    let half = Moment::After(0, 0.5);
    assert_eq!(
        [1.0, 3.0, 4.0, 5.0, 6.0, 7.0].map(|frame| twos.moment(frame)),
        [Moment::At(0), half, Moment::At(1), Moment::At(1), half, half]
    );
}

#[test]
fn both_ends_of_a_loop_lie_between_its_last_interval_and_its_first() {
    let around = |repeat| [0, 1, 3].map(|key| timing([1.0; 4], Ease::Smooth, repeat).intervals_around(key));
    assert_eq!(around(Repeat::Loop), [Some([2, 0]), Some([0, 1]), Some([2, 0])]);
    assert_eq!(around(Repeat::PingPong), [None, Some([0, 1]), None]);
}

#[test]
fn drawings_cycle_while_their_plane_moves_once() {
    let folder = Folder::new();
    folder.write("a.svg", page(r#"<path d="M10 10V20"/>"#));
    folder.write("b.svg", page(r#"<path d="M10 50V60"/>"#));
    let scene = folder
        .scene(
            "size = [100, 100]\n[[plane]]\ninbetween = 'linear'
             key = [{ frame = 0, art = 'a.svg', ease = 'linear', step = 2 }, { frame = 4, art = 'b.svg', repeat = 'ping-pong' }]
             move = [{ frame = 0, position = [0, 0, 0] }, { frame = 20, position = [1, 0, 0] }]",
        )
        .unwrap();
    assert_eq!(scene.frames, 21);
    let tops = [1, 3, 5, 7, 9, 19].map(|frame| lines(&scene, frame)[0].points[0]);
    assert_eq!(tops.map(|top| top.y.round()), [10.0, 30.0, 50.0, 30.0, 10.0, 30.0]);
    assert!(tops.is_sorted_by(|a, b| a.x < b.x));
}

#[test]
fn the_demo_starts_mid_swing_and_joins_up_with_itself() {
    let demo = demo();
    assert_near(demo.observer.at(0.0).position.length(), 0.0, 1e-12);
    assert_near(demo.observer.at(-1.0).position.distance(demo.observer.at(239.0).position), 0.0, 1e-12);
    assert!(demo.planes.iter().all(|plane| plane.timing.moment(240.0) == Moment::At(0)));
}

#[test]
fn hints_keep_their_key_and_their_line() {
    let folder = Folder::new();
    folder.write("a.svg", page(r#"<path d="M1 2L3 4"/>"#));
    let scene = folder.scene(
        "[[plane]]\nkey = [{ frame = 0, art = 'a.svg' }, { frame = 1, seeds = [{ at = [0, 0], colour = '#000000' }] },
         { frame = 2, art = 'a.svg', hints = [\n{ from = [1, 2], to = [3, 4] }] }, { frame = 3, art = 'a.svg' }]",
    );
    let hints = scene.unwrap().planes.remove(0).hints;
    assert_eq!((hints.len(), hints[&1][0].line, hints[&1][0].points), (1, 4, [(1.0, 2.0).into(), (3.0, 4.0).into()]));
}

#[test]
fn bad_timing_gets_the_file_the_line_and_the_cause() {
    let folder = Folder::new();
    folder.write("a.svg", page(""));
    let drawn = |plane: &str, first: &str, last: &str| {
        format!(
            "[[plane]]\n{plane}\n[[plane.key]]\nframe = 0\nart = 'a.svg'\n{first}\n[[plane.key]]\nframe = 5\nart = 'a.svg'\n{last}"
        )
    };
    let moved = |first: &str, last: &str| {
        format!(
            "[[observer]]\nframe = 0\nposition = [0, 0, 0]\n{first}\n[[observer]]\nframe = 5\nposition = [1, 0, 0]\n{last}"
        )
    };
    let hint = "hints = [{ from = [0, 0], to = [1, 1] }]";
    for (text, line, cause) in [
        (drawn("", "ease = [2, 0, 1, 1]", ""), 6, "from 0 to 1, not 2"),
        (drawn("", "ease = [0, 0, 1]", ""), 6, "[x1, y1, x2, y2]"),
        (drawn("", "step = -2", ""), 6, "step, in frames, must be"),
        (drawn("", "repeat = 'loop'", ""), 6, "last key"),
        (drawn("", "", "repeat = 'pingpong'"), 10, "did you mean \"ping-pong\"?"),
        (drawn("", "", "repeat = 'advance'"), 10, "drawings cannot advance"),
        (drawn("", "", hint), 10, "this is the last"),
        (drawn("inbetween = 'linear'", hint, ""), 6, "takes no hints"),
        (drawn("", "hints = [{ from = [0, 0] }]", ""), 6, "needs \"to\""),
        (drawn("lag = 2", "", ""), 2, "needs \"parent\""),
        (drawn("damping = 1", "", ""), 2, "needs \"lag\""),
        (drawn("stretch = 1", "", ""), 2, "own motion"),
        (drawn("squash = -1", "", ""), 2, "squash must be"),
        (
            moved("", "repeat = 'loop'\n[[observer]]\nframe = 9\nposition = [0, 0, 0]"),
            8,
            "sets position, which is at frame 9",
        ),
        (moved("", "[[observer]]\nframe = 9\nstep = 2"), 10, "sets nothing"),
        (moved("", "via = [[0, 1, 0]]"), 8, "a later one"),
        (moved("via = [[0, 1, 0]]\nease = 'hold'", ""), 4, "a hold cuts"),
        (moved("via = [0, 1, 0]", ""), 4, "three numbers"),
        (moved("", "face = true"), 8, "the first of"),
        (moved("path = 'splin'", ""), 4, "did you mean \"spline\"?"),
    ] {
        assert_says(folder.scene(&text).unwrap_err(), &[&format!("scene.toml:{line}: "), cause]);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn smooth_keeps_its_velocity_across_seams_and_never_overshoots(
        steps in prop::collection::vec((2.0..30.0, -50.0..50.0_f64), 2..7), repeat in prop::sample::select(&REPEATS[1..]),
    ) {
        let timing = timing(steps.iter().map(|step| step.0), Ease::Smooth, repeat);
        let (first, last) = (timing.frame(0), timing.frame(steps.len() - 1));
        let track = Track::timed(timing, steps.iter().map(|step| [step.1]).collect());
        let at = |frame: f64| track.unbroken(frame)[0];
        for seam in [-3.0, 0.0, 1.0, 2.0].map(|laps| first + laps * (last - first)) {
            assert_near((at(seam + 1e-5) - at(seam)) / 1e-5, (at(seam) - at(seam - 1e-5)) / 1e-5, 0.01);
        }
        for frame in (0..100).map(|share| first + (last - first) * f64::from(share) / 100.0) {
            let key = track.timing().moment(frame).key();
            prop_assert!((at(frame) - steps[key].1) * (at(frame) - steps[key + 1].1) <= 1e-9);
        }
    }

    #[test]
    fn smooth_rotation_keeps_its_angular_velocity_across_seams(
        mut steps in prop::collection::vec((4.0..30.0, [-170.0..170.0_f64, -80.0..80.0, -170.0..170.0], -1..2_i32), 2..6),
        repeat in prop::sample::select(&REPEATS[1..]),
    ) {
        if repeat == Repeat::Loop {
            steps.push(steps[0]);
        }
        let timing = timing(steps.iter().map(|step| step.0), Ease::Smooth, repeat);
        let (first, last) = (timing.frame(0), timing.frame(steps.len() - 1));
        let values: Vec<_> = steps.iter().map(|&(_, degrees, turns)| Attitude { degrees, turns: [turns.into(), 0.0, 0.0] }).collect();
        let track = RotationTrack::timed(timing, &values);
        let spin = |from: f64, to: f64| -> DVec3 {
            let step = track.at(from).unwrap().inverse() * track.at(to).unwrap();
            step.xyz() * step.w.signum() * 2.0 / (to - from)
        };
        for seam in [-3.0, 0.0, 1.0, 2.0].map(|laps| first + laps * (last - first)) {
            assert_near(spin(seam - 1e-4, seam).distance(spin(seam, seam + 1e-4)), 0.0, 1e-3);
        }
    }

    #[test]
    fn what_is_about_to_play_is_listed_ahead_in_order(
        gaps in prop::collection::vec(0.5..9.0, 1..6), repeat in prop::sample::select(&REPEATS[..]),
        ease in prop::sample::select(&[Ease::Smooth, Ease::Hold][..]), step in 0..4_u32, frame in -99.0..99.0, reach in 0.0..99.0,
    ) {
        let timing = timing(gaps.iter().copied(), ease, repeat).stepped(vec![step.into(); gaps.len()]);
        let ahead: Vec<_> = timing.moments_ahead(frame, reach).collect();
        prop_assert!(ahead.len() <= 4 * gaps.len() && ahead.is_sorted_by(|a, b| a.0 <= b.0));
        for wait in (0..=50).map(|share| reach * f64::from(share) / 50.0) {
            let needed = match timing.moment(frame + wait) {
                Moment::After(key, _) => Moment::After(key, 0.0),
                at => at,
            };
            prop_assert!(ahead.iter().any(|&(due, moment)| moment == needed && due <= wait + 1e-6), "{needed:?} in {wait}");
        }
    }
}
