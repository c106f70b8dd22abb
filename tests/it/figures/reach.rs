//! Inverse kinematics.

use glam::{DVec2, DVec3};
use proptest::prelude::*;

use super::{ARM, Puppet};
use crate::support::{assert_near, seeded};

fn reaching(bend: &str, poses: &str) -> Puppet {
    Puppet::new(&format!("{}\npose = [{poses}]", ARM.replace("[70, 50]", &format!("[70, 50]{bend}"))))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_target_in_reach_is_met_within_a_thousandth(
        way in prop::array::uniform3(-1.0..1.0),
        distance in prop_oneof![10.0..50.0, 49.7..50.0],
        angles in prop::array::uniform3(-170.0..170.0),
    ) {
        let target = DVec3::new(20.0, 50.0, 0.0) + DVec3::from(way).normalize() * distance;
        let retargeted = reaching("", &format!("{{ frame = 0, angles = {{ forearm = {angles:?} }}, reach = {{ forearm = {target} }} }}"));
        assert_near(retargeted.end("forearm", 0.0).distance(target), 0.0, 0.05);
        retargeted.assert_sound(1, 1e-9);
    }
}

#[test]
fn the_elbow_is_on_the_side_that_is_asked_for() {
    // Sides of 30 and 20 make a right angle over √1300.
    let (base, pose) =
        (1300_f64.sqrt(), format!("{{ frame = 0, reach = {{ forearm = [{}, 50] }} }}", 20.0 + 1300_f64.sqrt()));
    for (bend, side) in [("'anticlockwise'", 1.0), ("'clockwise'", -1.0), ("[0, -1]", -1.0), ("[0, 1]", 1.0)] {
        reaching(&format!(", bend = {bend}"), &pose).assert_end(
            "arm",
            0.0,
            [20.0 + 900.0 / base, 50.0 + side * 600.0 / base],
            1e-9,
        );
    }
}

#[test]
fn out_of_reach_it_points_straight_and_gets_there_with_no_snap() {
    let retargeted = reaching(
        "",
        "{ frame = 0, reach = { forearm = [20, 5] }, ease = 'linear' }, { frame = 10, reach = { forearm = [20, -5] } }",
    );
    retargeted.assert_end("forearm", 5.2, [20.0, 0.0], 1e-5);
    retargeted.assert_end("arm", 10.0, [20.0, 20.0], 1e-5);
    // With no softening, the elbow's speed has no bound: over such a step it would be 150.
    let elbow = |step: u32| retargeted.end("arm", 4.5 + f64::from(step) / 1000.0);
    let fastest = (0..1000).map(|step| 1000.0 * elbow(step).distance(elbow(step + 1))).fold(0.0, f64::max);
    assert!(fastest < 7.0, "{fastest}");
}

#[test]
fn its_weight_leads_from_the_keyed_angles_to_the_target() {
    let retargeted = reaching(
        "",
        "{ frame = 0, reach = { forearm = [20, -50] }, reach_weight = { forearm = 0 }, ease = 'linear' }, { frame = 10, reach_weight = { forearm = 1 } }",
    );
    for (frame, degrees) in [(0.0, 0.0_f64), (5.0, 45.0), (10.0, 90.0)] {
        retargeted.assert_end(
            "forearm",
            frame,
            (DVec2::new(20.0, 50.0) + 50.0 * DVec2::from_angle(-degrees.to_radians())).into(),
            1e-5,
        );
    }
}

#[test]
fn the_fox_s_feet_stay_put_in_every_lap() {
    let inputs = multiplane::unstable::disk::Inputs::new([concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/fox.toml")]);
    let mut scene = inputs.open(&crate::support::quiet_reader()).unwrap();
    scene.planes.retain(|plane| plane.figure.is_some());
    let retargeted = Puppet::of(scene);
    for (lap, frame) in [0.0, 1.0, 500.0].into_iter().flat_map(|lap| [3.0, 4.4, 7.0, 9.0].map(|frame| (lap, frame))) {
        retargeted.assert_end("near-foot", 24.0 * lap + frame, [294.0 + 200.0 * lap, 492.0], 2.0);
        retargeted.assert_end("far-shin", 24.0 * lap + frame + 12.0, [348.0 + 200.0 * lap, 476.0], 2.0);
    }
    retargeted.assert_sound(50, 5.0);
}
