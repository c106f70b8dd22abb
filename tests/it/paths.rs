//! Splines, and facing along them.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use multiplane::unstable::cel::motion::{Ease, Facing, MotionPath, Repeat, Timing, Track, Travel};
use proptest::prelude::*;

use crate::support::{assert_near, seeded};
use crate::timing::observer;

/// Keys ten frames apart, each with the points to pass after it.
fn travel(keys: &[([f64; 3], Vec<[f64; 3]>)], ease: Ease, repeat: Repeat, facing: Facing) -> Travel {
    let timing = Timing::new((0..keys.len()).map(|key| (key as f64 * 10.0, ease))).repeating(repeat);
    let position = Track::timed(timing, keys.iter().map(|key| key.0).collect());
    let via: Vec<_> = keys.iter().map(|key| key.1.iter().map(|&point| point.into()).collect()).collect();
    Travel { path: Some(MotionPath::new(&position, &via, Some(facing))), position, ..Travel::default() }
}

fn velocity(travel: &Travel, from: f64, to: f64) -> DVec3 {
    (travel.at(to).0 - travel.at(from).0) / (to - from)
}

#[test]
fn four_points_of_a_circle_give_the_circle_at_even_speed() {
    let keys =
        [([1.0, 0.0, 0.0], vec![[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]), ([1.0, 0.0, 0.0], vec![])];
    let circle = travel(&keys, Ease::Smooth, Repeat::Loop, Facing::Plane);
    for frame in (-40..80).map(|quarter| f64::from(quarter) / 4.0) {
        let ((position, rotation), angle) = (circle.at(frame), TAU * frame / 10.0);
        assert_near(position.distance(DVec3::new(angle.cos(), angle.sin(), 0.0)), 0.0, 5e-4);
        assert_near(rotation.angle_between(DQuat::from_rotation_z(angle + TAU / 4.0)), 0.0, 5e-3);
    }
}

#[test]
fn the_ease_acts_on_distance_however_the_points_are_spaced() {
    for ease in [Ease::Linear, Ease::Smooth, Ease::SLOW_IN, Ease::Anticipate, Ease::Overshoot] {
        let keys = [([0.0; 3], vec![[0.1, 0.0, 0.0], [0.1, 0.0, 0.0], [7.0, 0.0, 0.0]]), ([8.0, 0.0, 0.0], vec![])];
        let line = travel(&keys, ease, Repeat::Once, Facing::Plane);
        for frame in (0..=10).map(f64::from) {
            assert_near(line.at(frame).0.x, 8.0 * ease.progress(frame / 10.0), 1e-9);
            assert_near(line.at(frame).1.w, 1.0, 1e-12);
        }
    }
}

#[test]
fn the_observer_looks_along_its_path_with_a_level_horizon() {
    let keys = observer(
        "{ frame = 0, position = [0, 0, 0], via = [[3, 1, -3], [0, 2, -6], [-3, 3, -3]], face = true }, { frame = 40, position = [0, 4, 0] }",
    );
    for frame in (1..40).map(f64::from) {
        let (pose, heading) = (keys.at(frame), keys.at(frame + 1e-4).position - keys.at(frame - 1e-4).position);
        assert_near((pose.rotation * DVec3::NEG_Z).distance(heading.normalize()), 0.0, 1e-5);
        assert_near((pose.rotation * DVec3::X).y, 0.0, 1e-3);
        assert!((pose.rotation * DVec3::Y).y > 0.5);
    }
}

#[test]
fn nothing_snaps_at_rest_over_the_top_or_where_the_path_doubles_back() {
    let pause = [[0.0, 0.0, 0.0], [2.0, 1.0, 0.0], [2.0, 1.0, 0.0], [3.0, 4.0, -1.0]];
    let over_the_top = [[0.0, 0.0, 0.0], [0.0, 1.0, -1.0], [0.0, 2.0, 0.0], [0.0, 1.0, 1.0], [0.0, 0.0, 0.0]];
    let there_and_back = [[0.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 0.0]];
    let twisted = [[2.0, 0.0, 0.0], [0.0, 2.0, 1.0], [-2.0, 0.0, -2.0], [0.0, -1.0, 2.0], [2.0, 0.0, 0.0]];
    for points in [&pause[..], &over_the_top, &there_and_back, &twisted, &[[1.0; 3]; 2]] {
        for repeat in [Repeat::Once, Repeat::PingPong, Repeat::Advance] {
            for facing in [Facing::Plane, Facing::Observer] {
                let keys: Vec<_> = points.iter().map(|&point| (point, vec![])).collect();
                let travel = travel(&keys, Ease::Smooth, repeat, facing);
                for frame in (-500..4500).map(|tick| f64::from(tick) / 50.0) {
                    let [(here, now), (there, next)] = [frame, frame + 0.02].map(|frame| travel.at(frame));
                    assert!(
                        now.angle_between(next) < 0.1 && here.distance(there) < 0.02,
                        "{points:?} {repeat:?} {facing:?} {frame}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_hold_cuts_to_a_new_curve() {
    let keys = observer(
        "{ frame = 0, position = [0, 0, 0], face = true }, { frame = 4, position = [0, 0, -4], ease = 'hold' },
         { frame = 8, position = [9, 0, 0] }, { frame = 12, position = [5, 0, 0] }",
    );
    for (frame, position, ahead) in [
        (2.0, [0.0, 0.0, -2.0], DVec3::NEG_Z),
        (7.0, [0.0, 0.0, -4.0], DVec3::NEG_Z),
        (8.0, [9.0, 0.0, 0.0], DVec3::NEG_X),
    ] {
        assert_near(keys.at(frame).position.distance(position.into()), 0.0, 1e-9);
        assert_near((keys.at(frame).rotation * DVec3::NEG_Z).distance(ahead), 0.0, 1e-9);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn linear_is_even_speed_along_any_spline(points in prop::collection::vec([-9.0..9.0_f64, -9.0..9.0, -9.0..9.0], 3..8)) {
        let keys = [(points[0], points[2..].to_vec()), (points[1], vec![])];
        let travel = travel(&keys, Ease::Linear, Repeat::Once, Facing::Plane);
        let speed = velocity(&travel, 0.0, 1e-5).length();
        for frame in (1..100).map(|tenth| f64::from(tenth) / 10.0) {
            let velocity = velocity(&travel, frame - 1e-6, frame + 1e-6);
            assert_near(velocity.length() / speed, 1.0, 5e-3);
            assert_near((travel.at(frame).1 * DVec3::X).distance(velocity.normalize()), 0.0, 1e-4);
        }
    }

    #[test]
    fn a_smooth_spline_meets_its_keys_and_keeps_its_velocity(points in prop::collection::vec([-2..3_i32, -2..3, -1..1], 2..7), advances: bool) {
        let keys: Vec<_> = points.iter().map(|point| (point.map(f64::from), vec![])).collect();
        let travel = travel(&keys, Ease::Smooth, if advances { Repeat::Advance } else { Repeat::Once }, Facing::Observer);
        for (index, key) in keys.iter().enumerate() {
            let frame = index as f64 * 10.0;
            assert_near(travel.at(frame).0.distance(key.0.into()), 0.0, 1e-9);
            assert_near(velocity(&travel, frame - 1e-5, frame).distance(velocity(&travel, frame, frame + 1e-5)), 0.0, 1e-3);
            prop_assert!(travel.at(frame + 3.0).1.is_normalized());
        }
    }
}
