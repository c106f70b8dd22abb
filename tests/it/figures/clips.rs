//! Playing, fading, mixing, layering and nudging clips.

use super::{ARM, PERSON, Puppet, folder, text};
use crate::support::assert_near;

use multiplane::unstable::disk::refuse_as_output;

/// The arm swings up and back while the whole goes `stride` to the right.
fn swing(name: &str, frames: u32, stride: u32, degrees: u32, more: &str) -> String {
    format!(
        "[plane.clips.{name}]\n{more}\npose = [{{ frame = 0, position = [0, 0], angles = {{ arm = 0 }}, ease = 'linear' }}, \
         {{ frame = {}, angles = {{ arm = {degrees} }}, ease = 'linear' }}, {{ frame = {frames}, position = [{stride}, 0] }}]\n",
        frames / 2
    )
}

fn travelled(retargeted: &Puppet, frame: f64) -> f64 {
    retargeted.posed(frame).joints[0].x - 20.0
}

#[test]
fn a_clip_loops_with_root_motion_or_in_place_or_plays_once() {
    for (more, frame, end) in [
        ("", 2010.0, [20.0 + 4020.0, 0.0]),
        ("travel = false", 2010.0, [20.0, 0.0]),
        ("speed = 2", 15.0, [80.0, 0.0]),
        ("loop = false", 2010.0, [60.0, 0.0]),
    ] {
        Puppet::new(&format!("{ARM}\n{}", swing("a", 20, 40, 90, more))).assert_end("forearm", frame, end, 1e-3);
    }
}

#[test]
fn a_cross_fade_fades_the_speed_and_never_steps_back() {
    let plays = "play = [{ frame = 0, clip = 'a' }, { frame = 30, clip = 'rest', fade = 10 }]";
    let retargeted = Puppet::new(&format!("{ARM}\n{plays}\n{}", swing("a", 20, 40, 90, "")));
    retargeted.assert_end("forearm", 30.0, [80.0, 0.0], 1e-3);
    retargeted.assert_end("forearm", 99.0, [70.0 + 60.0 + 10.0, 50.0], 1e-3);
    assert!((0..500).all(|tenth| travelled(&retargeted, f64::from(tenth + 1) / 10.0)
        > travelled(&retargeted, f64::from(tenth) / 10.0) - 1e-4));
    retargeted.assert_sound(50, 1.5);
}

#[test]
fn a_mix_is_in_step_and_takes_the_mean_time_and_stride() {
    let clips = [swing("walk", 24, 40, 60, ""), swing("run", 16, 80, 120, "")].concat();
    let half = Puppet::new(&format!("{ARM}\npose = [{{ frame = 0, mix = {{ run = 0.5 }} }}]\n{clips}"));
    half.assert_end("forearm", 110.0, [20.0 + 5.5 * 60.0, 0.0], 1e-3);

    // A lap takes 24 - 8w frames, and w is t / 40, so by frame 40 there have been 5 ln(3/2) laps.
    let weights = "pose = [{ frame = 0, mix = { run = 0 }, ease = 'linear' }, { frame = 40, mix = { run = 1 } }]";
    let (ramp, laps) = (Puppet::new(&format!("{ARM}\n{weights}\n{clips}")), 5.0 * 1.5_f64.ln());
    ramp.assert_end(
        "forearm",
        40.0 + 16.0 * (3.0 - laps),
        [70.0 + 160.0 * laps - 200.0 + 80.0 * (3.0 - laps), 50.0],
        0.01,
    );
    ramp.assert_sound(60, 2.5);
}

#[test]
fn a_layer_moves_only_its_own_bones_from_its_first_weight() {
    let wave = "[plane.clips.wave]\nonly = ['forearm']\npose = [{ frame = 0, angles = { arm = 77, forearm = 0 } }, { frame = 5, angles = { forearm = -180 } }, { frame = 10 }]";
    let retargeted = Puppet::new(&format!(
        "{ARM}\npose = [{{ frame = 5, mix = {{ wave = 1 }} }}]\n{}{wave}",
        swing("a", 20, 0, 90, "")
    ));
    retargeted.assert_end("arm", 10.0, [20.0, 20.0], 1e-3);
    retargeted.assert_end("forearm", 10.0, [20.0, 40.0], 1e-3);
}

#[test]
fn a_joint_meets_each_of_its_marks_and_gets_there_smoothly() {
    let marks =
        "{ frame = 40, bone = 'left forearm', at = [130, 50] }, { frame = 75, bone = 'right shin', at = [190, 94] }";
    let clip = "[plane.clips.walk]\nfile = 'walk.bvh'\ntravel = true";
    let retargeted =
        Puppet::new(&format!("{PERSON}\nplay = [{{ frame = 0, clip = 'walk', marks = [{marks}] }}]\n{clip}"));
    retargeted.assert_end("left forearm", 40.0, [130.0, 50.0], 0.04);
    retargeted.assert_end("right shin", 75.0, [190.0, 94.0], 0.04);
    retargeted.assert_sound(100, 1.5);
    assert_near(
        retargeted.end("head", 0.0).distance(Puppet::new(&format!("{PERSON}\n{clip}")).end("head", 0.0)),
        0.0,
        1e-6,
    );
}

#[test]
fn a_take_and_an_export_know_a_clip_s_file() {
    let folder = folder();
    let scene = folder.scene(&text(&format!("{PERSON}\nclips.walk.file = 'walk.bvh'"))).unwrap();
    let draft = multiplane::unstable::scene::Draft::new(&scene, &folder.path("takes/a.toml")).unwrap();
    assert!(draft.text().contains("../walk.bvh") && refuse_as_output(&scene, [folder.path("walk.bvh")]).is_err());
}

#[test]
fn a_still_that_is_mixed_in_keeps_the_pace_and_a_one_off_starts_with_its_weight() {
    let walk = swing("walk", 20, 40, 90, "");
    let still = Puppet::new(&format!("{ARM}\npose = [{{ frame = 0, mix = {{ rest = 0.5 }} }}]\n{walk}"));
    still.assert_end("arm", 50.0, [70.0 + 30.0 * 0.5_f64.sqrt(), 50.0 - 30.0 * 0.5_f64.sqrt()], 1e-3);
    for part in ["", "only = ['arm']"] {
        let weights = "pose = [{ frame = 0, mix = { once = 0 } }, { frame = 47, mix = { once = 0 } }, { frame = 48, mix = { once = 1 } }]";
        let once =
            Puppet::new(&format!("{ARM}\n{weights}\n{}", swing("once", 20, 0, 90, &format!("loop = false\n{part}"))));
        once.assert_end("arm", 57.0, [20.0, 20.0], 1e-3);
    }
}

#[test]
fn a_blend_does_not_snap_as_a_turn_passes_half_way_round() {
    Puppet::new(&format!("{ARM}\npose = [{{ frame = 0, mix = {{ a = 0.5 }} }}]\n{}", swing("a", 20, 0, 220, "")))
        .assert_sound(20, 1.1);
}

#[test]
fn a_stride_may_be_given_at_the_seam_alone() {
    let clip = "clips.a.pose = [{ frame = 0 }, { frame = 10, position = [30, 0] }]";
    Puppet::new(&format!("{ARM}\n{clip}")).assert_end("arm", 25.0, [125.0, 50.0], 1e-3);
}

#[test]
fn planted_feet_stay_as_the_body_sways_and_a_mark_that_cannot_be_met_is_refused() {
    let bones = PERSON.replace("to = [50, 95]", "to = [50, 95], plant = true");
    let poses = "pose = [{ frame = 0, position = [0, 0] }, { frame = 12, position = [6, 10] }, { frame = 24, position = [0, 0] }]";
    for keys in [poses.into(), format!("clips.sway.{poses}")] {
        let retargeted = Puppet::new(&format!("{bones}\n{keys}"));
        retargeted.assert_end("spine", 12.0, [56.0, 35.0], 1e-3);
        (0..24).for_each(|frame| retargeted.assert_end("left shin", frame.into(), [50.0, 95.0], 0.04));
    }
    let marked = "pose = [{ frame = 0, reach = { forearm = [40, 60] } }]\nplay = [{ frame = 0, clip = 'rest', marks = [{ frame = 9, bone = 'forearm', at = [45, 60] }] }]";
    crate::support::assert_says(
        folder().scene(&text(&format!("{ARM}\n{marked}"))).unwrap_err(),
        &[":7:", "it has a reach"],
    );
}
