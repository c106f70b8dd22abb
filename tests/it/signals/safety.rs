//! The laws that every signal keeps: no patch gets too much light, the beam never rests, and mirrors are never hurried.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use multiplane::unstable::animate::signal::{Deflector, LitLine, Modulation, ScanPoint, Scanner};
use multiplane::unstable::formats::ilda;
use proptest::prelude::*;

use super::out::leg;
use crate::support::{Folder, assert_near, page, seeded};

/// The manual's figures: a mirror's longest step, and the patches of a laser and of a scope.
const MIRROR_STEP: f32 = 0.08;
const PATCHES: [f32; 2] = [0.01, 0.004];

/// The most of `places` in any square of that width.
fn fullest(mut places: Vec<Vec2>, width: f32) -> usize {
    places.sort_by(|a, b| a.x.total_cmp(&b.x));
    let in_strip = |first: usize| {
        let strip = places[first..].iter().take_while(|at| at.x <= places[first].x + width);
        let mut heights = Vec::from_iter(strip.map(|at| at.y));
        heights.sort_by(f32::total_cmp);
        (0..heights.len()).map(|low| heights.partition_point(|&y| y <= heights[low] + width) - low).max().unwrap_or(0)
    };
    (0..places.len()).map(in_strip).max().unwrap_or(0)
}

/// The most points in a row that are within `reach` of the first of them.
fn longest_stay(spots: &[ScanPoint], reach: f32) -> usize {
    let stay =
        |first: usize| spots[first..].iter().take_while(|spot| spot.at.distance(spots[first].at) < reach).count();
    (0..spots.len()).map(stay).max().unwrap_or(0)
}

fn longest_step(spots: &[ScanPoint]) -> f32 {
    spots.windows(2).map(|ends| ends[0].at.distance(ends[1].at)).fold(0.0, f32::max)
}

/// Clusters of dots, scribbles and strokes, from far smaller than a patch to as large as the field.
fn picture(random: &mut fastrand::Rng) -> Vec<LitLine> {
    let mut legs = Vec::new();
    for _ in 0..random.usize(0..4) {
        let (size, middle) = (10_f32.powf(-3.5 * random.f32()), Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0);
        let (count, length) = [(1, 2), (1, 300), (60, 1), (12, 4)][random.usize(0..4)];
        for _ in 0..count {
            let mut point =
                || (middle + size * (Vec2::new(random.f32(), random.f32()) - 0.5)).clamp(Vec2::NEG_ONE, Vec2::ONE);
            let points = Vec::from_iter((0..length).map(|_| point()));
            legs.push(LitLine {
                points,
                srgb: Vec3::splat(if random.bool() { 1.0 } else { 0.02 + 0.9 * random.f32() }),
            });
        }
    }
    legs
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn any_picture_keeps_the_laws_on_any_device(seed: u64, is_laser: bool, wiring in 0..3_usize) {
        let modulation = [Modulation::None, Modulation::OnOff, Modulation::Level][wiring];
        let (deflector, pps, count) = if is_laser { (Deflector::Mirrors, 30_000.0, 1250) } else { (Deflector::Plates, 48_000.0, 2000) };
        let (mut scanner, mut random) = (Scanner::new(deflector, pps, modulation), fastrand::Rng::with_seed(seed));
        let (mut all, has_blanking) = (vec![ScanPoint::default()], modulation != Modulation::None);
        for _ in 0..3 {
            let legs = picture(&mut random);
            let spots = scanner.scan(&legs, count).spots;
            prop_assert!(spots.len() >= count && spots.iter().all(|spot| spot.at.abs().max_element() <= 1.0001));
            prop_assert_eq!(spots.iter().any(ScanPoint::is_lit) || !has_blanking, !legs.is_empty() || !has_blanking);
            let seen = spots.iter().filter(|spot| spot.is_lit() || !has_blanking).map(|spot| spot.at).collect();
            let share = fullest(seen, PATCHES[usize::from(!is_laser)]) as f64 / spots.len() as f64;
            prop_assert!(share <= if has_blanking { 0.0125 } else { 0.055 }, "a patch has {share} of the time");
            prop_assert!(longest_stay(&spots, 0.001) as f64 / pps <= 6e-4, "{}", longest_stay(&spots, 0.001));
            // A laser's frame can be repeated or skipped.
            prop_assert!(!(is_laser && has_blanking) || spots[spots.len() - 1].at.length() < 1e-3);
            all.extend(spots);
        }
        prop_assert!(!is_laser || longest_step(&all) <= MIRROR_STEP + 3e-4, "{}", longest_step(&all));
    }
}

#[test]
fn a_speck_shows_for_half_a_millisecond_and_the_beam_moves_on() {
    let folder = Folder::new();
    let around = (0..400).map(|turn| Vec2::from_angle(turn as f32 * 2.4) * 0.15 + 50.0);
    let points = String::from_iter(around.map(|at| format!("{},{} ", at.x, at.y)));
    folder.write("speck.svg", page(&format!("<polyline points='{points}'/>")));
    folder.run("render speck.svg -o out.ild").succeeds();
    let spots = ilda::Index::open(&folder.path("out.ild").into()).unwrap().frame(0).unwrap();
    let lit = spots.iter().filter(|spot| spot.is_lit()).count();
    assert!(spots.len() == 1250 && (8..=15).contains(&lit), "{lit} of {}", spots.len());
    assert!(fullest(spots.iter().map(|spot| spot.at).collect(), 0.01) < 40);
}

#[test]
fn mirrors_cross_the_field_in_a_millisecond_however_crowded_the_frame() {
    let legs = [-1.0, 1.0].map(|x| leg(&[[x, -0.01], [x, 0.01]]));
    let scan = Scanner::new(Deflector::Mirrors, 30_000.0, Modulation::Level).scan(&legs, 20);
    let crossing = scan.spots.split(ScanPoint::is_lit).map(<[ScanPoint]>::len).max().unwrap();
    assert_eq!(crossing, 29);
    let turns = scan.spots.windows(3).filter(|three| !three.iter().any(ScanPoint::is_lit));
    assert!(turns.into_iter().all(|at| (at[0].at + at[2].at - 2.0 * at[1].at).length() <= 0.0201));
}

#[test]
fn where_the_beam_has_no_levels_a_dim_line_gets_less_of_its_time() {
    let ring = |x: f32, brightness: f32| {
        let points =
            (0..=96).map(|step| Vec2::from_angle(TAU * (step % 96) as f32 / 96.0) * 0.3 + Vec2::X * x).collect();
        LitLine { points, srgb: Vec3::splat(brightness) }
    };
    let time_on = |spots: &[ScanPoint], x: f32| {
        spots.iter().filter(|spot| (spot.at.distance(Vec2::X * x) - 0.3).abs() < 0.006).count() as f64
    };
    let scan = |legs: &[LitLine]| Scanner::new(Deflector::Plates, 96_000.0, Modulation::None).scan(legs, 4000).spots;
    let full = time_on(&scan(&[ring(0.0, 1.0)]), 0.0);
    for brightness in [0.03, 0.1, 0.5, 0.9] {
        let beside = scan(&[ring(-0.5, 1.0), ring(0.5, brightness)]);
        assert_near(time_on(&beside, 0.5) / time_on(&beside, -0.5) / f64::from(brightness), 1.0, 0.15);
        // A picture that fades as a whole gives its time to the bottom of the field.
        assert_near(time_on(&scan(&[ring(0.0, brightness)]), 0.0) / full, brightness.into(), 0.025);
    }
    let lit = |modulation, brightness| {
        let spots = Scanner::new(Deflector::Mirrors, 30_000.0, modulation).scan(&[ring(0.0, brightness)], 1250).spots;
        spots.iter().filter(|spot| spot.is_lit()).count() as f64
    };
    assert_near(lit(Modulation::OnOff, 0.25) / lit(Modulation::OnOff, 1.0), 0.25, 0.02);
    assert_eq!(lit(Modulation::Level, 0.25), lit(Modulation::Level, 1.0));
}
