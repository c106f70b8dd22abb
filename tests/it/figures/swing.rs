//! Chains.

use super::{Puppet, folder, text};
use crate::support::{assert_near, lines, lines_at_rate};

/// Two links of 20, hanging down.
const TAIL: &str = "bone = [{ name = 'a', from = [50, 10], to = [50, 30], lag = 2 }, { name = 'b', parent = 'a', to = [50, 50], lag = 2 }]";
const PULLED: &str = "pose = [{ frame = 0, position = [0, 0], ease = 'linear' }, { frame = 100, position = [500, 0] }]";

#[test]
fn a_chain_trails_by_its_lag_swings_past_and_settles() {
    let retargeted = Puppet::new(&format!("{TAIL}\n{PULLED}"));
    // At 5 a frame each end is 10 further behind, so each link leans by atan(10 / 20).
    let lean = 0.5_f64.atan();
    retargeted.assert_end("b", 90.0, [500.0 - 40.0 * lean.sin(), 10.0 + 40.0 * lean.cos()], 0.05);
    assert!((100..120).any(|frame| retargeted.end("b", frame.into()).x > 551.0));
    retargeted.assert_end("b", 200.0, [550.0, 50.0], 1e-6);
    retargeted.assert_sound(120, 1.2);
}

#[test]
fn a_plane_s_own_move_swings_it_and_a_cut_does_not() {
    let moved = |ease: &str| {
        let moves = format!(
            "move = [{{ frame = 0, position = [0, 0, 0], ease = '{ease}' }}, {{ frame = 100, position = [-50, 0, 0] }}]"
        );
        Puppet::new(&format!("width = 10\n{TAIL}\n{moves}"))
    };
    assert_near(moved("linear").end("a", 90.0).x, 50.0 + 20.0 * 0.5_f64.atan().sin(), 0.05);
    Puppet::new(&format!("{TAIL}\n{}", PULLED.replace("linear", "hold"))).assert_end("b", 102.0, [550.0, 50.0], 1e-6);
    [99.9, 100.0, 100.3, 102.0].into_iter().for_each(|frame| moved("hold").assert_end("b", frame, [50.0, 50.0], 1e-6));
}

#[test]
fn a_figure_is_the_same_at_any_rate_and_after_any_seek() {
    let folder = folder();
    let bones = super::PERSON.replacen('[', "[{ name = 'hair', parent = 'head', to = [35, 30], lag = 2 },", 1);
    let scene = folder
        .scene(&format!(
            "frames = 99\n{}",
            text(&format!("{bones}\nclips.walk = {{ file = 'walk.bvh', travel = true, speed = 0.5 }}"))
        ))
        .unwrap();
    let (played, sought) = (Puppet::of(scene.clone()), Puppet::of(scene.clone()));
    let forward: Vec<_> = (0..60).map(|frame| played.posed(frame.into())).collect();
    [59, 3, 40, 41, 0, 22].into_iter().for_each(|frame| assert_eq!(sought.posed(frame as f64), forward[frame]));
    assert_eq!(lines_at_rate(scene.clone(), 60.0, 0..=30)[30], lines(&scene, 12));
}
