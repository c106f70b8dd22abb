//! Filtering to a budget of points.

use glam::Vec2;
use kurbo::{Point, Rect};
use multiplane::unstable::animate::inbetween::linear;
use multiplane::unstable::cel::drawing::{Cel, Drawing, Stroke, step_within, wandering_keys};
use multiplane::unstable::scene::Scene;
use proptest::prelude::*;

use crate::filtered::{moved_px, strayed};
use crate::support::{Folder, assert_near, demo, lines, page, quiet_reader, seeded};

/// The first and the last point of each line.
fn ends(cel: &Cel) -> Vec<[Option<&Vec2>; 2]> {
    cel.lines.iter().map(|line| [cel.points_of(line).first(), cel.points_of(line).last()]).collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_inbetween_strays_past_the_error_and_the_count_is_known_beforehand(seed in 0..1000_u64, error in 0.05..8.0, t in 0.0..1.0_f32) {
        let [from, to] = [seed, seed + 1].map(|seed| wandering_keys(700, 3.0, seed)[0].clone());
        let (tween, step) = (linear([&from, &to], [Point::ZERO; 2], 0.1), step_within(error));
        let [mut whole, mut thinned] = [(); 2].map(|()| Cel::default());
        tween.blend(t, &mut whole);
        tween.thinned(step).blend(t, &mut thinned);
        prop_assert_eq!(ends(&whole), ends(&thinned));
        prop_assert!(f64::from(strayed(&whole, &thinned)) <= error + 1e-3);
        prop_assert_eq!(thinned.points.len(), tween.ranks().count(step));
        prop_assert!(tween.ranks().count(step_within(2.0 * error)) <= thinned.points.len());
    }
}

#[test]
fn corners_ends_and_dots_survive_and_a_long_spiral_is_no_trouble() {
    let corners = [(0.0, 0.0), (500.0, 0.0), (500.0, 6.0), (900.0, 6.0), (600.0, 700.0)].map(Point::from);
    let sides = corners.windows(2).flat_map(|ends| (0..200).map(|step| ends[0].lerp(ends[1], f64::from(step) / 200.0)));
    let spiral =
        (0..200_000).map(|step| (kurbo::Vec2::from_angle(f64::from(step) * 0.3) * f64::from(step) * 0.002).to_point());
    let strokes = vec![
        Stroke::through(sides.chain([corners[4]])),
        Stroke::through([Point::new(3.0, 3.0)]),
        Stroke::through(spiral),
    ];
    let cel = Drawing::new(Rect::new(0.0, 0.0, 900.0, 900.0), strokes).cel(Point::ZERO, 0.1).thinned(step_within(7.0));
    assert_eq!(cel.points_of(&cel.lines[0]), corners.map(|corner| Vec2::new(corner.x as f32, corner.y as f32)));
    assert_eq!(cel.points_of(&cel.lines[1]), [Vec2::splat(3.0)]);
}

#[test]
fn a_budget_is_met_closely_by_all_the_planes_together_and_render_filters_only_when_asked() {
    let demo = demo();
    let count =
        |budget| lines(&Scene { budget, ..demo.clone() }, 30).iter().map(|piece| piece.points.len()).sum::<usize>();
    assert!(count(None) > 4000);
    assert_eq!(count(Some(1_000_000)), count(None));
    for budget in [40, 1000, 2800] {
        assert!(
            (budget / 3..=budget + budget / 20).contains(&count(Some(budget))),
            "{} of {budget}",
            count(Some(budget))
        );
    }
}

#[test]
fn hatching_thins_out_evenly_and_a_lone_dot_outlasts_a_curve() {
    let folder = Folder::new();
    folder.write(
        "hatch.svg",
        page(&(0..1401).map(|line| format!("<path d='M{} 9v50'/>", 5.0 + f64::from(line) / 16.0)).collect::<String>()),
    );
    folder.write("dot.svg", page("<path d='M50 80h0' stroke-linecap='round'/>"));
    folder.write("ring.svg", page("<circle cx='50' cy='50' r='40'/>"));
    let filtered = |names: &[&str], budget| {
        let planes: String =
            names.iter().map(|name| format!("[[plane]]\nkey = [{{ frame = 0, art = '{name}.svg' }}]\n")).collect();
        lines(&Scene { budget: Some(budget), ..folder.scene(&planes).unwrap() }, 0)
    };
    assert!((1370..=1400).contains(&filtered(&["hatch"], 2800).len()));
    assert_eq!(filtered(&["dot", "ring"], 60).len(), 2);
}

#[test]
fn five_thousand_points_filtered_to_2800_move_by_under_half_a_pixel() {
    let demo = demo();
    for name in ["crane", "pagoda", "mountain"] {
        let art = &demo.art[demo.planes.iter().find(|plane| plane.name == name).unwrap().keys[0]];
        assert_near(moved_px(&quiet_reader().drawing(art).unwrap()).unwrap(), 0.0, 0.5);
    }
}
