//! Motion capture on other skeletons.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use super::{PERSON, Puppet, folder, text};
use crate::support::{assert_near, lines};

const CONVENTIONS: [[&str; 9]; 4] = [
    ["Hips", "Spine", "Head", "{Side}UpLeg", "{Side}Leg", "{Side}Foot", "{Side}Arm", "{Side}ForeArm", "{Side}Hand"],
    ["root", "thorax", "head", "{s}femur", "{s}tibia", "{s}foot", "{s}humerus", "{s}radius", "{s}wrist"],
    ["pelvis", "spine_01", "head", "thigh_{s}", "calf_{s}", "foot_{s}", "upperarm_{s}", "lowerarm_{s}", "hand_{s}"],
    [
        "m:Hips",
        "m:Chest",
        "m:Head",
        "m:{Side}Hip",
        "m:{Side}Knee",
        "m:{Side}Ankle",
        "m:{Side}Shoulder",
        "m:{Side}Elbow",
        "m:{Side}Wrist",
    ],
];

/// A person with legs of two equal bones, who walks along `heading` for `strides`, each foot dead still for 60% of each.
/// The left lands at the start of each stride. The arms rest stretched out, and hang in the walk.
fn walk(names: [&str; 9], bone: f64, (stride, seconds): (f64, f64), strides: f64, heading: f64) -> String {
    let joint = |name: &str, offset: String, inside: String| {
        format!("JOINT {name}\n{{ OFFSET {offset} CHANNELS 2 Xrotation Zrotation\n{inside} }}\n")
    };
    let chain = |names: &[&str], offsets: [String; 4], (side, s): (&str, &str)| {
        let named = names.iter().map(|name| name.replace("{Side}", side).replace("{s}", s)).zip(offsets.clone());
        named.rev().fold(format!("End Site {{ OFFSET {} }}", offsets[3]), |inside, (name, offset)| {
            joint(&name, offset, inside)
        })
    };
    let both = |part: &dyn Fn(f64, (&str, &str)) -> String| part(1.0, ("Left", "l")) + &part(-1.0, ("Right", "r"));
    let legs = both(&|x, side| {
        chain(
            &names[3..6],
            [format!("{} 0 0", 9.0 * x), format!("0 {} 0", -bone), format!("0 {} 0", -bone), "0 -5 14".into()],
            side,
        )
    });
    let arms = both(&|x, side| {
        chain(
            &names[6..],
            [(18.0, 40), (28.0, 0), (25.0, 0), (9.0, 0)].map(|(out, up)| format!("{} {up} 0", out * x)),
            side,
        )
    });
    let trunk =
        joint(names[1], "0 10 0".into(), joint(names[2], "0 52 0".into(), "End Site { OFFSET 0 18 0 }".into()) + &arms);
    let (count, height) =
        ((strides * seconds * 120.0) as usize + 1, (3.9 * bone * bone - (0.34 * stride).powi(2)).sqrt());
    let row = |frame: usize| {
        let laps = frame as f64 / 120.0 / seconds;
        let leg = |phase: f64| {
            let swing = ((phase.fract() - 0.6) / 0.4).max(0.0);
            let ahead = stride * (0.3 - phase.fract() + swing * swing * (3.0 - 2.0 * swing));
            let down = height - 0.35 * bone * (PI * swing).sin().powi(2);
            let (aim, bend) = (ahead.atan2(down), (ahead.hypot(down) / (2.0 * bone)).min(1.0).acos());
            format!("{} 0 {} 0 {} 0 ", -(aim + bend).to_degrees(), 2.0 * bend.to_degrees(), (aim - bend).to_degrees())
        };
        let (at, arm) = (DVec2::from_angle(heading.to_radians()) * stride * laps, 25.0 * (2.0 * PI * laps).cos());
        format!(
            "{} {} {} {heading} {}{}0 0 0 0 {arm} -90 0 0 0 0 {} 90 0 0 0 0\n",
            at.y,
            height + 5.0,
            at.x,
            leg(laps),
            leg(laps + 0.5),
            -arm
        )
    };
    format!(
        "HIERARCHY\nROOT {}\n{{ OFFSET 0 0 0 CHANNELS 4 Xposition Yposition Zposition Yrotation\n{legs}{trunk} }}\nMOTION\nFrames: {count}\nFrame Time: {}\n{}",
        names[0],
        1.0 / 120.0,
        (0..count).map(row).collect::<String>()
    )
}

/// The furthest that a foot gets from where it was, while the performer's is dead still, in strides.
fn slide(retargeted: &Puppet, foot: &str, laps: std::ops::Range<u32>) -> f64 {
    let stride = retargeted.end(foot, 24.0).distance(retargeted.end(foot, 48.0));
    let frames = laps.flat_map(|lap| {
        (0..=26).map(move |half| [0.5, 0.5 + f64::from(half) / 2.0].map(|frame| 24.0 * f64::from(lap) + frame))
    });
    frames.map(|[from, to]| retargeted.end(foot, from).distance(retargeted.end(foot, to)) / stride).fold(0.0, f64::max)
}

#[test]
fn every_convention_drives_a_drawing_alike_whichever_way_it_walked() {
    let folder = folder();
    let stumpy = PERSON.replace("[51, 75]", "[51, 68]");
    let puppets = CONVENTIONS.iter().zip([0.0, 90.0, 200.0, -45.0]).map(|(names, heading)| {
        folder.write(&format!("{heading}.bvh"), walk(*names, 42.0, (120.0, 1.0), 1.0, heading));
        Puppet::of(folder.scene(&text(&format!("{stumpy}\nclips.walk.file = '{heading}.bvh'"))).unwrap())
    });
    let puppets: Vec<_> = puppets.collect();
    for retargeted in &puppets {
        // The left foot is ahead, and the left hand behind.
        assert!(retargeted.end("left shin", 0.0).x > 60.0 && retargeted.end("right shin", 0.0).x < 45.0);
        assert_near(retargeted.end("left arm", 0.0).x, 50.0 - 15.0 * 25_f64.to_radians().sin(), 0.01);
        assert_near(retargeted.end("head", 240.0).x - retargeted.end("head", 0.0).x, 10.0 * 120.0 * 40.0 / 84.0, 60.0);
        assert_near(retargeted.end("left shin", 31.0).y, 95.0, 0.4);
        assert_near(slide(retargeted, "left shin", 0..4), 0.0, 0.01);
        assert_near(retargeted.end("left shin", 40.3).distance(puppets[0].end("left shin", 40.3)), 0.0, 0.05);
    }
    puppets[0].assert_sound(60, 1.5);
}

#[test]
fn bones_with_no_helpful_names_are_known_by_their_shape_or_by_a_map() {
    let folder = folder();
    folder.write("a.bvh", walk(CONVENTIONS[0], 42.0, (120.0, 1.0), 1.0, 0.0));
    let bones = "bone = [{ name = 'a', from = [50, 55], to = [50, 25] }, { name = 'b', parent = 'a', to = [50, 10] },
        { name = 'c', from = [56, 55], to = [57, 75] }, { name = 'd', parent = 'c', to = [58, 95] },
        { name = 'e', from = [44, 55], to = [43, 75] }, { name = 'f', parent = 'e', to = [42, 95] },
        { name = 'g', parent = 'a', to = [80, 25] }, { name = 'h', parent = 'a', to = [20, 25] }]";
    let retargeted =
        |more: &str| Puppet::of(folder.scene(&text(&format!("{bones}\n{more}\nclips.walk.file = 'a.bvh'"))).unwrap());
    assert!(retargeted("").end("d", 0.0).x > 70.0 && retargeted("").end("g", 0.0).y > 45.0);
    let named =
        folder.scene(&text(&format!("{}\nclips.walk.file = 'a.bvh'", bones.replace("'g'", "'left arm'")))).unwrap();
    assert_eq!(Puppet::of(named).posed(5.0), retargeted("").posed(5.0));
    assert_eq!(retargeted("clips.walk.joints = { g = 'LeftArm' }").posed(5.0), retargeted("").posed(5.0));
    assert!(retargeted("facing = 'left'").end("b", 48.0).x < -40.0);
    let mapped = retargeted("clips.walk.joints = { g = 'Spine' }");
    assert_near(mapped.end("g", 0.0).y, mapped.end("a", 0.0).y, 1e-6);
}

#[test]
fn a_capture_drives_a_model_of_other_proportions_and_other_names() {
    let folder = folder();
    folder.write("tall.bvh", walk(CONVENTIONS[2], 60.0, (10.0, 1.0), 0.0, 0.0));
    folder.write("a.bvh", walk(CONVENTIONS[1], 42.0, (120.0, 1.0), 1.0, 130.0));
    let scene = folder.scene("[[plane]]\nkey = [{ frame = 0, art = 'tall.bvh' }]\nclips.walk.file = 'a.bvh'").unwrap();
    assert!(lines(&scene, 0) != lines(&scene, 6) && scene.frames == 25);
    let retargeted = Puppet::of(scene);
    let stride = retargeted.end("head", 48.0) - retargeted.end("head", 24.0);
    assert_near(stride.distance(DVec3::Z * 120.0 * 60.0 / 42.0), 0.0, 2.0);
    let arm = retargeted.end("upperarm_l", 0.0)
        - retargeted.posed(0.0).joints[retargeted.figure().skeleton.find("upperarm_l").unwrap()];
    assert_near(arm.angle_between(DVec3::new(0.0, -25_f64.to_radians().cos(), -25_f64.to_radians().sin())), 0.0, 1e-3);
    assert_near(slide(&retargeted, "calf_l", 0..3), 0.0, 0.01);
    retargeted.assert_sound(30, 5.0);
}

#[test]
fn a_model_s_own_clip_looks_the_same_once_it_is_a_figure() {
    let (folder, plane) = (
        folder(),
        "[[plane]]\nkey = [{ frame = 0, art = 'walk.bvh' }]\ncamera = [{ frame = 0, position = [0, 90, 400] }]",
    );
    let scene = folder.scene(&format!("{plane}\npose = [{{ frame = 0 }}]")).unwrap();
    let model = multiplane::unstable::formats::model::read(&folder.path("walk.bvh")).unwrap().model;
    let retargeted = Puppet::of(scene);
    let points = retargeted.figure().model.as_ref().unwrap().points(&model, &retargeted.posed(8.0).posture, None);
    let worst = points
        .concat()
        .iter()
        .zip(model.pose(Some(0), 1.0 / 3.0).concat())
        .map(|(a, b)| a.distance(b))
        .fold(0.0, f32::max);
    assert_near(worst.into(), 0.0, 0.05);
}

#[test]
fn a_cycle_is_found_in_a_long_capture() {
    let folder = folder();
    folder.write("a.bvh", walk(CONVENTIONS[0], 42.0, (120.0, 0.9), 4.4, 20.0));
    let retargeted =
        Puppet::of(folder.scene(&text(&format!("{PERSON}\nclips.walk = {{ file = 'a.bvh', cycle = true }}"))).unwrap());
    assert_near(retargeted.figure().score.clips[0].frames, 0.9 * 24.0, 0.3);
}

#[test]
fn feet_stay_planted_and_bones_whole_as_a_walk_turns_into_a_run() {
    let folder = folder();
    folder.write("a.bvh", walk(CONVENTIONS[0], 42.0, (90.0, 1.0), 1.0, 0.0));
    folder.write("b.bvh", walk(CONVENTIONS[1], 42.0, (150.0, 0.6), 2.0, 70.0));
    let clips = "clips = { walk.file = 'a.bvh', run = { file = 'b.bvh', from = 0.2, to = 0.8 } }";
    for how in [
        "pose = [{ frame = 10, mix = { run = 0 } }, { frame = 80, mix = { run = 1 } }]",
        "play = [{ frame = 0, clip = 'walk' }, { frame = 41, clip = 'run', fade = 12 }]",
    ] {
        let retargeted = Puppet::of(folder.scene(&text(&format!("{PERSON}\n{clips}\n{how}"))).unwrap());
        retargeted.assert_sound(100, 3.0);
        // One foot or the other is always still. In a cross-fade each clip keeps its own pace, so both can be in the air.
        let is_fading = |frame: &f64| how.starts_with("play") && (44.0..50.0).contains(frame);
        for frame in (0..400).map(|quarter| f64::from(quarter) / 4.0).filter(|frame| !is_fading(frame)) {
            let speeds = ["left shin", "right shin"]
                .map(|foot| (retargeted.end(foot, frame).x - retargeted.end(foot, frame + 0.25).x).abs());
            assert!(speeds[0].min(speeds[1]) < 0.05, "{how}: {speeds:?} at {frame}");
        }
    }
}
