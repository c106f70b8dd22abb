//! Tracks, eases and rotations.

use glam::{DQuat, DVec3};
use multiplane::unstable::cel::motion::{Attitude, Ease, Key, RotationTrack, Track, quat_from_degrees};
use proptest::prelude::*;

use crate::support::{assert_near, seeded};

fn track(keys: &[(f64, f64)], ease: Ease) -> impl Fn(f64) -> f64 + use<> {
    let track = Track::new(&keys.iter().map(|&(frame, value)| Key { frame, value: [value], ease }).collect::<Vec<_>>());
    move |frame| track.at(frame).unwrap()[0]
}

fn rotation(keys: &[(f64, [f64; 3])], turns: [f64; 3], ease: Ease) -> impl Fn(f64) -> DQuat + use<> {
    let key = |&(frame, degrees): &(f64, [f64; 3])| Key { frame, value: Attitude { degrees, turns }, ease };
    let track = RotationTrack::new(&keys.iter().map(key).collect::<Vec<_>>());
    move |frame| track.at(frame).unwrap()
}

#[track_caller]
fn assert_turned(actual: DQuat, degrees: [f64; 3]) {
    assert_near(actual.dot(quat_from_degrees(degrees)).abs(), 1.0, 1e-9);
}

#[test]
fn a_track_holds_at_its_ends_and_follows_its_ease() {
    let keys = [(2.0, 10.0), (6.0, 30.0)];
    assert_eq!([0.0, 3.0, 9.0].map(track(&keys, Ease::Linear)), [10.0, 15.0, 30.0]);
    assert_eq!([2.0, 5.99, 6.0].map(track(&keys, Ease::Hold)), [10.0, 10.0, 30.0]);
    assert_eq!([3.0, 4.0].map(track(&keys, Ease::Smooth)), [13.125, 20.0]);
}

#[test]
fn rotations_are_yaw_then_pitch_then_roll_in_a_right_handed_space() {
    let turned = |degrees, vector: DVec3| quat_from_degrees(degrees) * vector;
    assert!(turned([90.0, 0.0, 0.0], DVec3::NEG_Z).abs_diff_eq(DVec3::NEG_X, 1e-12));
    assert!(turned([0.0, 90.0, 0.0], DVec3::NEG_Z).abs_diff_eq(DVec3::Y, 1e-12));
    assert!(turned([90.0, 0.0, 90.0], DVec3::X).abs_diff_eq(DVec3::Y, 1e-12));
    assert!(turned([90.0, 90.0, 0.0], DVec3::Y).abs_diff_eq(DVec3::X, 1e-12));
}

#[test]
fn rotations_blend_as_quaternions_the_short_way() {
    let between = |from, to| rotation(&[(0.0, from), (4.0, to)], [0.0; 3], Ease::Linear);
    assert_turned(between([0.0, 0.0, 170.0], [0.0, 0.0, -170.0])(2.0), [0.0, 0.0, 180.0]);
    assert_turned(between([0.0; 3], [0.0, 0.0, 180.0])(2.0), [0.0, 0.0, 90.0]);
    assert_turned(between([0.0; 3], [0.0, 0.0, -180.0])(2.0), [0.0, 0.0, -90.0]);
    let (from, to) = ([10.0, 80.0, 0.0], [120.0, -20.0, 45.0]);
    assert_near(
        between(from, to)(1.0).dot(quat_from_degrees(from).slerp(quat_from_degrees(to), 0.25)).abs(),
        1.0,
        1e-9,
    );
}

#[test]
fn a_key_can_ask_for_whole_turns_or_spell_them_out() {
    assert_turned(
        rotation(&[(0.0, [0.0; 3]), (8.0, [0.0, 0.0, 80.0])], [0.0, 0.0, 2.0], Ease::Linear)(1.0),
        [0.0, 0.0, 100.0],
    );
    assert_turned(
        rotation(&[(0.0, [0.0; 3]), (8.0, [0.0; 3])], [-1.0, 0.0, 0.0], Ease::Linear)(1.0),
        [-45.0, 0.0, 0.0],
    );
    for degrees in [360.0, 540.0, 630.0, -720.0] {
        assert_turned(
            rotation(&[(0.0, [0.0; 3]), (10.0, [0.0, 0.0, degrees])], [0.0; 3], Ease::Linear)(1.0),
            [0.0, 0.0, degrees / 10.0],
        );
    }
}

fn timed<T: Copy>(steps: &[(f64, T)]) -> Vec<(f64, T)> {
    (0..steps.len()).map(|key| (steps[..=key].iter().map(|(gap, _)| gap).sum(), steps[key].1)).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn smooth_keeps_its_velocity_through_keys_and_never_overshoots(steps in prop::collection::vec((1.0..30.0, -50.0..50.0_f64), 2..7)) {
        let keys = timed(&steps);
        let at = track(&keys, Ease::Smooth);
        for &(frame, value) in &keys {
            assert_near(at(frame), value, 1e-9);
            assert_near((at(frame + 1e-5) - value) / 1e-5, (value - at(frame - 1e-5)) / 1e-5, 0.01);
        }
        for pair in keys.windows(2) {
            for step in 1..20 {
                let value = at(pair[0].0 + (pair[1].0 - pair[0].0) * f64::from(step) / 20.0);
                prop_assert!((value - pair[0].1) * (value - pair[1].1) <= 1e-9);
            }
        }
    }

    #[test]
    fn smooth_rotation_keeps_its_angular_velocity_through_keys(steps in prop::collection::vec((4.0..30.0, [-170.0..170.0_f64, -80.0..80.0, -170.0..170.0]), 2..6)) {
        let keys = timed(&steps);
        let at = rotation(&keys, [0.0; 3], Ease::Smooth);
        let spin = |from: f64, to: f64| {
            let step = at(from).inverse() * at(to);
            step.xyz() * step.w.signum() * 2.0 / (to - from)
        };
        for &(frame, degrees) in &keys {
            assert_turned(at(frame), degrees);
            assert_near(spin(frame - 1e-4, frame).distance(spin(frame, frame + 1e-4)), 0.0, 1e-3);
        }
    }
}
