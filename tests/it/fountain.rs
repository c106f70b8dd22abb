//! The fountain, against its equations.

use multiplane::unstable::animate::solid::Fountain;
use multiplane::unstable::formats::polylines::OutputLine;

use crate::support::{Folder, assert_near, lines, lines_at_rate};

#[test]
fn drops_fly_as_the_equations_say() {
    let plain = Fountain {
        spread_degrees: 0.0,
        drag: 0.0,
        height: 0.0,
        speed: 10.0,
        gravity: 10.0,
        bounce: 0.5,
        life: 3.0,
        rate: 50.0,
        seed: 1,
    };
    assert!(plain.drops(1.0).len().abs_diff(150) <= 1);
    for drop in plain.drops(1.0) {
        // It lands after two seconds, and leaves again at half the speed.
        let age = f64::from(drop.age) * 3.0;
        let (t, speed) = if age < 2.0 { (age, 10.0) } else { (age - 2.0, 5.0) };
        assert_near(drop.position.y.into(), speed * t - 5.0 * t * t, 1e-4);
    }
    for drop in (Fountain { drag: 0.7, life: 1.0, ..plain }).drops(-4.0) {
        let (t, terminal) = (f64::from(drop.age), 10.0 / 0.7);
        assert_near(drop.position.y.into(), (10.0 + terminal) / 0.7 * (1.0 - (-0.7 * t).exp()) - terminal * t, 1e-4);
    }
    let (usual, [low, high]) = (Fountain::default(), Fountain::default().bounds());
    assert!(usual.drops(7.0).iter().all(|drop| drop.position.clamp(low, high) == drop.position));
    assert_ne!(usual.drops(7.0), Fountain { seed: 2, ..usual }.drops(7.0));
}

#[test]
fn the_fountain_flies_in_parabolas_and_is_the_same_at_any_rate() {
    let folder = Folder::new();
    let text = "size = [400, 400]\nframes = 48\n[[plane]]\ncamera = [{ frame = 0, position = [0, 0, 10], fov = 90 }]\n\
        fountain = { rate = 400, life = 1, speed = 10, spread = 0, gravity = 10, drag = 0, height = 0 }";
    let scene = folder.scene(text).unwrap();
    // At 20 pixels to a unit, a drop is 200·t - 100·t² up, and its streak is its speed over 0.03 s.
    let risen = Vec::from_iter(lines(&scene, 7).into_iter().filter(|piece| piece.points[0].y < 190.0));
    assert!(risen.len() > 100, "{} drops", risen.len());
    for OutputLine { points, .. } in risen {
        let speed = (200.0_f64.powi(2) - 400.0 * (200.0 - points[0].y)).max(0.0).sqrt();
        assert_near(points[1].y - points[0].y, 0.03 * speed, 0.05);
    }
    assert!(lines(&scene, 7).len() > 350);
    assert_eq!(lines_at_rate(scene.clone(), 60.0, 0..=30)[30], lines(&scene, 12));
}
