//! Physical eases, against their closed forms.

use glam::DVec3;
use multiplane::unstable::scene::Scene;

use crate::support::{Folder, assert_near, assert_says, page};

fn moving(settings: &str, moves: &str) -> multiplane::Result<Scene> {
    let folder = Folder::new();
    folder.write("a.svg", page("<circle r='9'/>"));
    folder.scene(&format!("{settings}\n[[plane]]\nkey = [{{ frame = 0, art = 'a.svg' }}]\nmove = [{moves}]"))
}

fn at(scene: &Scene, frame: f64) -> DVec3 {
    scene.planes[0].travel.at(frame).0
}

#[test]
fn what_is_thrown_follows_the_parabola_at_any_rate_and_in_every_lap() {
    for (settings, fps, gravity) in [("", 24.0, 9.81), ("fps = 60\ngravity = 1.6", 60.0, 1.6)] {
        let moves = format!(
            "{{ frame = 0, position = [0, 0, 0], ease = 'thrown' }}, {{ frame = {}, position = [4, 1, -2], repeat = 'advance' }}",
            2.0 * fps
        );
        let (scene, launch) = (moving(settings, &moves).unwrap(), DVec3::new(2.0, 0.5 + gravity, -1.0));
        for (lap, seconds) in [(0.0, 0.013), (3.0, 1.7), (0.0, 1.0), (1.0, 0.4)] {
            let expected =
                DVec3::new(4.0, 1.0, -2.0) * lap + launch * seconds - DVec3::Y * gravity * seconds * seconds / 2.0;
            assert_near(at(&scene, (2.0 * lap + seconds) * fps).distance(expected), 0.0, 1e-9);
        }
    }
}

#[test]
fn keys_that_lie_on_the_cubic_from_rest_to_rest_change_nothing_of_it() {
    let cubic = |frame: f64| 10.0 * (3.0 * (frame / 40.0).powi(2) - 2.0 * (frame / 40.0).powi(3));
    for frames in [&[0.0, 40.0][..], &[0.0, 3.0, 11.0, 30.0, 40.0]] {
        let key = |&frame: &f64| {
            format!("{{ frame = {frame}, position = [0, {}, 0], ease = 'least-effort' }},", cubic(frame))
        };
        let scene = moving("", &frames.iter().map(key).collect::<String>()).unwrap();
        (0..=80)
            .map(|half| f64::from(half) / 2.0)
            .for_each(|frame| assert_near(at(&scene, frame).y, cubic(frame), 1e-9));
    }
}

#[test]
fn no_other_way_through_the_keys_takes_less_thrust() {
    let thrust = |ease: &str, slope: &str| {
        let moves = format!(
            "{{ frame = 0, position = [0, 0, 0], ease = '{ease}' }}, {{ frame = 6, position = [1, 3, 0], ease = '{ease}'{slope} }}, \
             {{ frame = 20, position = [5, 2, 1], ease = '{ease}' }}, {{ frame = 30, position = [2, 0, 0] }}"
        );
        let scene = moving("", &moves).unwrap();
        let place = |step: i32| at(&scene, f64::from(step) / 50.0);
        let thrust: f64 =
            (1..1500).map(|step| (place(step - 1) - 2.0 * place(step) + place(step + 1)).length_squared()).sum();
        (thrust, (place(301) - place(299)) * 25.0)
    };
    let (least, velocity) = thrust("least-effort", "");
    assert!(least < 0.8 * thrust("smooth", "").0);
    for nudge in [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y] {
        let slope = format!(", slope = {{ position = {:?} }}", (velocity + 0.02 * nudge).to_array());
        assert!(least < thrust("least-effort", &slope).0, "{nudge}");
    }
}

#[test]
fn a_physical_ease_takes_no_path() {
    let moves =
        "{ frame = 0, position = [0, 0, 0], ease = 'thrown', path = 'spline' }, { frame = 9, position = [1, 0, 0] }";
    assert_says(moving("", moves).unwrap_err(), &["scene.toml:4", "no path"]);
}
