//! The point budget: filtering, and the governor that sets it.

use std::time::Duration;

use glam::Vec2;
use kurbo::{Point, Rect};
use multiplane::unstable::drawing::{Cel, Drawing, Polyline, Stroke, step_within, wandering_keys};
use multiplane::unstable::inbetween::linear;
use multiplane::unstable::playback::{Cost, Economy, Governor};
use multiplane::unstable::scene::{Inputs, Scene};
use proptest::prelude::*;

use crate::support::{assert_near, lines, quiet_reader, seeded};

/// The furthest that a point of a line of `whole` is from the same line of `thinned`.
fn strayed(whole: &Cel, thinned: &Cel) -> f32 {
    assert_eq!(whole.lines.len(), thinned.lines.len());
    let of_line = |(whole_line, line)| {
        let (before, after) = (whole.points_of(whole_line), thinned.points_of(line));
        assert_eq!((before.first(), before.last()), (after.first(), after.last()));
        let after = Polyline::new(after.into());
        before.iter().map(|&point| after.nearest(point).1).fold(0.0, f32::max)
    };
    whole.lines.iter().zip(&thinned.lines).map(of_line).fold(0.0, f32::max)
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
        prop_assert!(f64::from(strayed(&whole, &thinned)) <= error + 1e-3);
        prop_assert_eq!(thinned.points.len(), tween.ranks().count(step));
        prop_assert!(tween.ranks().count(step + 8) <= thinned.points.len());
    }
}

#[test]
fn corners_ends_and_dots_survive_and_a_long_spiral_is_no_trouble() {
    let corners = [(0.0, 0.0), (500.0, 0.0), (500.0, 9.0), (900.0, 9.0), (600.0, 700.0)].map(Point::from);
    let sides = corners.windows(2).flat_map(|ends| (0..200).map(|step| ends[0].lerp(ends[1], f64::from(step) / 200.0)));
    let spiral =
        (0..200_000).map(|step| (kurbo::Vec2::from_angle(f64::from(step) * 0.3) * f64::from(step) * 0.002).to_point());
    let strokes = vec![
        Stroke::through(sides.chain([corners[4]])),
        Stroke::through([Point::new(3.0, 3.0)]),
        Stroke::through(spiral),
    ];
    let cel =
        Drawing { page: Rect::new(0.0, 0.0, 900.0, 900.0), strokes }.cel(Point::ZERO, 0.1).thinned(step_within(12.0));
    assert_eq!(cel.points_of(&cel.lines[0]), corners.map(|corner| Vec2::new(corner.x as f32, corner.y as f32)));
    assert_eq!(cel.points_of(&cel.lines[1]), [Vec2::splat(3.0)]);
}

#[test]
fn a_budget_is_met_closely_by_all_the_planes_together_and_render_filters_only_when_asked() {
    let demo = Inputs::default().open(&quiet_reader()).unwrap();
    let count =
        |budget| lines(&Scene { budget, ..demo.clone() }, 30).iter().map(|piece| piece.points.len()).sum::<usize>();
    assert!(count(None) > 4000);
    assert_eq!(count(Some(1_000_000)), count(None));
    for budget in [40, 1000, 2800] {
        assert!(
            (budget / 2..=budget + budget / 20).contains(&count(Some(budget))),
            "{} of {budget}",
            count(Some(budget))
        );
    }
}

#[test]
fn five_thousand_points_filtered_to_2800_move_by_under_half_a_pixel() {
    let demo = Inputs::default().open(&quiet_reader()).unwrap();
    for name in ["crane", "pagoda", "mountain"] {
        let art = &demo.art[demo.planes.iter().find(|plane| plane.name == name).unwrap().keys[0]];
        assert_near(crate::filtered::moved_px(&quiet_reader().drawing(art).unwrap()).unwrap(), 0.0, 0.5);
    }
}

/// A machine whose parts take these shares of a frame at full quality, give or take a tenth.
fn simulate(processor: f64, adapter: f64, window: f64, governor: &mut Governor, frames: usize) -> Vec<(Economy, f64)> {
    let mut random = fastrand::Rng::with_seed(1);
    let frame = |_| {
        let (economy, noise) = (governor.economy(), 0.9 + 0.2 * random.f64());
        let points = economy.tolerance_px().map_or(1.0, |px| (0.12 / px).sqrt());
        let shares = [processor * points, adapter * economy.resolution() * (0.5 + 0.5 * points), window];
        let [processor, adapter, window] = shares.map(|share| Duration::from_secs_f64(share * noise / 24.0));
        governor.note(Cost { processor, adapter, window }, 1.0 / 24.0);
        (economy, shares.iter().sum::<f64>() * noise)
    };
    (0..frames).map(frame).collect()
}

#[test]
fn the_governor_gives_up_what_helps_settles_and_wins_it_back() {
    for (processor, adapter) in [(0.1, 0.5), (3.0, 0.2), (0.05, 1.0), (0.1, 2.5), (0.5, 3.0)] {
        let mut governor = Governor::default();
        let frames = simulate(processor, adapter, 0.1, &mut governor, 24 * 600);
        assert!(frames[24..].iter().all(|(_, load)| *load < 1.0), "{processor}, {adapter}");
        let changes = frames[24..].windows(2).filter(|pair| pair[0].0 != pair[1].0).count();
        assert!(changes <= 8, "it hunted {changes} times");
        assert_eq!(governor.economy().resolution() < 1.0, adapter >= 1.0);
        assert_eq!(governor.economy().tolerance_px().is_some(), processor + adapter > 1.0);
        simulate(0.01, 0.05, 0.1, &mut governor, 24 * 10);
        assert_eq!(governor.economy(), Economy::default());
    }
}

#[test]
fn the_governor_ruins_nothing_for_a_hiccup_or_for_a_slow_window() {
    let mut governor = Governor::default();
    for _ in 0..20 {
        simulate(0.1, 9.0, 0.1, &mut governor, 2);
        simulate(0.1, 0.3, 0.1, &mut governor, 1);
    }
    simulate(0.1, 0.5, 1.5, &mut governor, 100);
    assert_eq!(governor.economy(), Economy::default());
}
