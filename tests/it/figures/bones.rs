//! Keyed angles, hung planes and bent drawings.

use glam::DVec2;

use super::{ARM, Puppet, folder, text};
use crate::support::{assert_at, assert_near, assert_says, lines, page};

#[test]
fn angles_add_down_the_chain_and_go_the_way_their_numbers_say() {
    let retargeted = Puppet::new(&format!(
        "{ARM}\npose = [{{ frame = 0, angles = {{ arm = 0, forearm = 0 }}, ease = 'linear' }}, {{ frame = 27, angles = {{ arm = 270, forearm = -270 }} }}]"
    ));
    retargeted.assert_end("forearm", 9.0, [40.0, 20.0], 1e-9);
    retargeted.assert_end("forearm", 18.0, [10.0, 50.0], 1e-9);
    assert_eq!(retargeted.0.scene.frames, 28);
}

#[test]
fn a_bone_turns_in_three_dimensions_and_a_plumb_one_does_not() {
    let retargeted = Puppet::new(&format!("{ARM}\npose = [{{ frame = 0, angles = {{ forearm = [90, 0, 0] }} }}]"));
    assert_near(retargeted.end("forearm", 0.0).distance([50.0, 50.0, -20.0].into()), 0.0, 1e-9);
    let plumb = ARM.replace("[70, 50]", "[50, 70], plumb = true");
    Puppet::new(&format!("{plumb}\npose = [{{ frame = 0, angles = {{ arm = 90 }} }}]")).assert_end(
        "forearm",
        0.0,
        [20.0, 40.0],
        1e-9,
    );
}

#[test]
fn every_bone_of_a_cycle_keeps_its_time_though_it_has_no_key_at_the_seam() {
    for (repeat, period) in [("loop", 24.0), ("ping-pong", 48.0)] {
        let retargeted = Puppet::new(&format!(
            "{ARM}\npose = [{{ frame = 0, angles = {{ arm = 0 }} }}, {{ frame = 5, angles = {{ forearm = 50 }} }}, \
             {{ frame = 12, angles = {{ arm = 40, forearm = 0 }} }}, {{ frame = 24, repeat = '{repeat}' }}]"
        ));
        for frame in [0.5, 7.0, 20.0] {
            assert_near(
                retargeted.end("forearm", frame).distance(retargeted.end("forearm", frame + 3.0 * period)),
                0.0,
                1e-9,
            );
        }
        assert!(retargeted.end("forearm", 0.0).distance(retargeted.end("forearm", 12.0)) > 10.0);
        retargeted.assert_sound(100, 2.0);
    }
}

#[test]
fn a_hung_plane_goes_with_its_bone_and_stands_where_its_figure_does() {
    let folder = folder();
    folder.write("hand.svg", page("<path d='M70 50H80'/>"));
    let hand = "[[plane]]\nparent = 'figure'\nhang = 'forearm'\nkey = [{ frame = 0, art = 'hand.svg' }]";
    let settings = format!(
        "depth = 4\nanchor = 'bottom'\n{ARM}\npose = [{{ frame = 0, angles = {{ forearm = 90 }}, position = [5, 7] }}]\n{hand}"
    );
    let hand = lines(&folder.scene(&text(&settings)).unwrap(), 0).pop().unwrap();
    assert_at(hand.points[0], [550.0, 370.0], 0.01);
    assert_at(hand.points[1], [550.0, 270.0], 0.01);
}

#[test]
fn an_elbow_bends_without_pinching_and_the_rest_is_rigid() {
    let folder = folder();
    let bent = |degrees: f64| {
        let scene =
            folder.scene(&text(&format!("{ARM}\npose = [{{ frame = 0, angles = {{ forearm = {degrees} }} }}]")));
        Vec::from_iter(lines(&scene.unwrap(), 0).into_iter().flat_map(|piece| piece.points))
    };
    assert!(
        bent(0.0)
            .iter()
            .all(|at| ((at.y - 500.0).abs() - 40.0).abs() < 0.01 || ((at.x - 450.0).abs() - 250.0).abs() < 0.01)
    );
    for degrees in [60.0_f64, 90.0, 120.0] {
        let (outline, elbow) = (bent(degrees), DVec2::splat(500.0));
        let nearest = |to: DVec2| outline.iter().map(|at| at.distance(to)).fold(f64::MAX, f64::min);
        // Blending places would bring the outline to cos(angle / 2) of this.
        assert_near(nearest(elbow), 40.0, 1.0);
        assert_near(nearest(DVec2::new(200.0, 460.0)), 0.0, 0.01);
        assert_near(
            nearest(elbow + DVec2::from_angle(-degrees.to_radians()).rotate(DVec2::new(200.0, 40.0))),
            0.0,
            0.01,
        );
    }
}

#[test]
fn a_limb_does_not_drag_what_lies_beside_it() {
    let folder = folder();
    // The arm's bone is nearer to the body's side than the body's own is.
    folder.write("a.svg", page("<path d='M10 10H66V90H60V16H54V90H10Z'/>"));
    let bones =
        "bone = [{ name = 'body', from = [32, 90], to = [32, 13] }, { name = 'arm', from = [63, 13], to = [63, 90] }]";
    let scene = folder.scene(&text(&format!("{bones}\npose = [{{ frame = 0, angles = {{ arm = 20 }} }}]"))).unwrap();
    let points = lines(&scene, 0).remove(0).points;
    assert!(points.iter().any(|at| at.distance(DVec2::new(540.0, 900.0)) < 40.0));
    assert!(points.iter().any(|at| at.x > 900.0));
}

#[test]
fn paint_and_inbetweens_bend_too() {
    let folder = folder();
    folder.write("b.svg", page("<path d='M20 42H70V58H20Z'/>"));
    let keys = "[{ frame = -6, art = 'a.svg', seeds = [{ at = [60, 50], colour = '#ff0000' }] }, { frame = 6, art = 'b.svg' }]";
    let still =
        folder.still(&format!("[[plane]]\nkey = {keys}\n{ARM}\npose = [{{ frame = 0, angles = {{ forearm = 90 }} }}]"));
    for (x, y, colour) in [(60, 100, [255, 0, 0]), (108, 68, [255, 0, 0]), (130, 100, [255; 3])] {
        still.shows(x, y, colour);
    }
}

#[test]
fn mistakes_name_their_line_and_the_nearest_name() {
    let (folder, arm) = (folder(), "[[plane.bone]]\nname = 'arm'\nfrom = [1, 1]\nto = [9, 9]\n");
    let cases: [(&str, &[&str]); 11] = [
        ("parent = 'hand'\n[[plane.bone]]\nname = 'hand'\nparent = 'arm'\nto = [5, 5]", &[":9:", "own ancestor"]),
        ("[[plane.bone]]\nname = 'hand'\nparent = 'amr'\nto = [5, 5]", &[":11:", "did you mean \"arm\""]),
        ("[[plane.bone]]\nname = 'hand'\nparent = 'arm'\nto = [9, 9]", &[":12:", "\"hand\" has no length"]),
        ("[[plane.bone]]\nname = 'arm'", &[":10:", "name of its own"]),
        ("[[plane.pose]]\nframe = 0\nangles = { arn = 3 }", &[":11:", "did you mean \"arm\""]),
        ("[[plane.pose]]\nframe = 0\nreach = { arm = [3, 3] }", &[":11:", "second bone of a limb"]),
        ("[[plane.pose]]\nframe = 0\nmix = { rest = 2 }", &[":11:", "from 0 to 1"]),
        (
            "[plane.clips.wave]\npose = [{ frame = 0 }]\n[[plane.play]]\nframe = 0\nclip = 'wav'",
            &[":13:", "did you mean \"wave\""],
        ),
        ("[plane.clips.walk]\nfile = 'walk.bvh'\njoints = { arm = 'LeftArn' }", &[":11:", "did you mean \"LeftArm\""]),
        ("[plane.clips.walk]\nfile = 'walk.bvh'\nto = 9", &[":11:", "to, in seconds"]),
        (
            "[[plane]]\nparent = 'figure'\nhang = 'ram'\nkey = [{ frame = 0, art = 'a.svg' }]",
            &[":11:", "did you mean \"arm\""],
        ),
    ];
    for (more, words) in cases {
        assert_says(folder.scene(&text(&format!("{arm}{more}"))).unwrap_err(), words);
    }
    let stranger = format!("{}[plane.clips.walk]\nfile = 'walk.bvh'", arm.replace("arm", "stalk"));
    assert_says(folder.scene(&text(&stranger)).unwrap_err(), &[":9:", "pair them in \"joints\""]);
    assert_says(folder.scene(&text("pose = [{ frame = 0 }]")).unwrap_err(), &[":5:", "has no bones"]);
}
