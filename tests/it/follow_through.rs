//! Squash, stretch and lag.

use glam::{DAffine3, DVec2};
use kurbo::Rect;
use multiplane::unstable::cel::motion::Squash;
use multiplane::unstable::cel::view::Pose;
use multiplane::unstable::host::{Overrides, Stand};
use proptest::prelude::*;

use crate::support::{Folder, assert_near, page, seeded};

/// Planes called "0", "1" and so on, on which a unit of the page is a unit of the world.
fn stand(planes: &[&str]) -> Stand {
    let folder = Folder::new();
    folder.write("a.svg", page(""));
    let table = |(name, keys)| {
        format!("[[plane]]\nname = '{name}'\nwidth = 100\nkey = [{{ frame = 0, art = 'a.svg' }}]\n{keys}\n")
    };
    let scene = folder.scene(&planes.iter().enumerate().map(table).collect::<String>()).unwrap();
    Stand::new(scene.into(), &vec![Rect::new(0.0, 0.0, 100.0, 100.0); planes.len()])
}

fn sides(placed: DAffine3) -> [f64; 2] {
    [placed.matrix3.x_axis.length(), placed.matrix3.y_axis.length()]
}

#[test]
fn a_bouncing_ball_stretches_in_flight_and_squashes_as_it_lands() {
    let ball = stand(&["stretch = 0.2\nsquash = 0.1
        move = [{ frame = 0, position = [0, 6, 0], ease = 'linear' }, { frame = 12, position = [0, 0, 0], repeat = 'ping-pong' }]"]);
    let speed = 12.0 / (10.0 * Pose::default().view_height());
    for (frame, strain) in [(6.0, 0.2 * speed), (12.0, -0.1 * 2.0 * speed), (42.0, 0.2 * speed)] {
        let [width, height] = sides(ball.world_from_cel(0, frame, Overrides::OFF));
        assert_near(height, strain.exp(), 1e-9);
        assert_near(width * height, 1.0, 1e-9);
    }
}

#[test]
fn cuts_and_steps_are_not_motion() {
    let stand = stand(&[
        "stretch = 1\nmove = [{ frame = 0, position = [0, 0, 0], rotation = [0, 0, 0], ease = 'hold' }, { frame = 5, position = [9, 0, 0], rotation = [0, 0, 90] }]",
        "parent = '0'\nlag = 3",
        "stretch = 1\nsquash = 1\nmove = [{ frame = 0, position = [0, 0, 0], ease = 'linear', step = 2 }, { frame = 8, position = [1, 0, 0], repeat = 'loop' }]",
        "parent = '2'\nlag = 4",
    ]);
    for frame in (0..40).map(|half| f64::from(half) / 2.0) {
        let [cut, follower, scroll, trailer] =
            [0, 1, 2, 3].map(|plane| stand.world_from_cel(plane, frame, Overrides::OFF));
        assert_near(sides(cut)[0], 1.0, 1e-9);
        assert!(follower.abs_diff_eq(cut, 1e-9), "{frame}");
        assert_near(sides(scroll)[0], sides(stand.world_from_cel(2, 4.0, Overrides::OFF))[0], 1e-9);
        assert_near(scroll.translation.x - trailer.translation.x, 0.5, 1e-6);
    }
}

#[test]
fn steady_motion_is_trailed_by_the_sum_of_the_lags() {
    let stand = stand(&[
        "move = [{ frame = -500, position = [0, 0, 0], rotation = [0, 0, 0], scale = 1, turns = 20, ease = 'linear' },
                 { frame = 500, position = [90, 30, 0], rotation = [0, 0, 0], scale = 3 }]",
        "parent = '0'\nlag = 3",
        "parent = '1'",
        "parent = '2'\nlag = 1.5\ndamping = 1",
    ]);
    for (plane, lag) in [(1, 3.0), (2, 3.0), (3, 4.5)] {
        assert!(
            stand
                .world_from_cel(plane, 7.3, Overrides::OFF)
                .abs_diff_eq(stand.world_from_cel(0, 7.3 - lag, Overrides::OFF), 1e-6),
            "{plane}"
        );
    }
}

#[test]
fn a_chain_of_followers_moves_as_simulated_springs_do_and_comes_to_rest() {
    for damping in [0.2, 0.5, 1.0] {
        let link = |parent| format!("parent = '{parent}'\nlag = 2\ndamping = {damping}");
        let stand = stand(&[
            "move = [{ frame = 0, position = [0, 0, 0] }, { frame = 12, position = [1, 0, 0] }]",
            &link(0),
            &link(1),
        ]);
        let x = |plane, frame| stand.world_from_cel(plane, frame, Overrides::OFF).translation.x;
        let (omega, dt, mut springs) = (damping, 1e-3, [(0.0, 0.0); 2]);
        for tick in 0..80_000 {
            let frame = f64::from(tick) * dt;
            let mut leader = x(0, frame);
            for (index, (at, speed)) in springs.iter_mut().enumerate() {
                if tick % 1000 == 0 {
                    assert_near(x(index + 1, frame), *at, if damping < 0.5 { 0.08 } else { 0.01 });
                }
                *speed += (omega * omega * (leader - *at) - 2.0 * damping * omega * *speed) * dt;
                *at += *speed * dt;
                leader = *at;
            }
        }
        assert_eq!(x(2, 1000.0), 1.0);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_squash_keeps_area_and_is_bounded(amounts in [0.0..2.0, 0.0..2.0], before in [-5.0..5.0, -5.0..5.0], after in [-5.0..5.0, -5.0..5.0]) {
        let shape = Squash { stretch: amounts[0], squash: amounts[1] }.shape(DVec2::from(before), DVec2::from(after));
        assert_near(shape.determinant(), 1.0, 1e-9);
        prop_assert!(shape.x_axis.length().max(shape.y_axis.length()) <= 3.0 + 1e-9);
    }
}
