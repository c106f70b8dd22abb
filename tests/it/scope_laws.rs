//! What the beam and the phosphor must do, whatever draws them.

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3};
use kurbo::{Point, Vec2};
use multiplane::unstable::cel::display_list::{DisplayList, PlacedCel};
use multiplane::unstable::cel::phosphor::{DecayLaw, Phosphor, Tube};
use multiplane::unstable::cel::view::{Pose, Projection, Viewport};
use multiplane::unstable::display::{Decay, Exposure, Gpu, Pixels, Scope, Tuning, read_back};

use crate::support::{GPU, assert_near, assert_says};
use crate::tube::{Bench, SIZE, bare, flat, line, phosphor};

const RATES: [f64; 4] = [12.0, 24.0, 60.0, 144.0];
const MIDDLE: Point = Point::new(178.0, 135.0);

fn cut(from: Point, to: Point, pieces: u32) -> Vec<Point> {
    (0..=pieces).map(|piece| from.lerp(to, f64::from(piece) / f64::from(pieces))).collect()
}

#[test]
fn a_line_gives_the_same_light_whole_or_in_pieces_at_any_angle_and_offset() {
    let mut bench = Bench::new(&bare("P1"));
    let expected = 200.0 * bench.scope.optics().line_energy;
    for step in 0..24 {
        let (angle, offset) = (f64::from(step) * TAU / 48.0 + f64::from(step % 2) * 0.05, f64::from(step) * 0.137);
        let (middle, half) = (MIDDLE + (offset, -offset), Vec2::from_angle(angle) * 100.0);
        let whole = bench.still(flat([cut(middle - half, middle + half, 1)]));
        let pieces = bench.still(flat([cut(middle - half, middle + half, 100)]));
        assert_near(whole.total() / expected, 1.0, 0.002);
        assert_near(pieces.total() / expected, 1.0, 0.002);
        assert_near(whole.worst_difference(&pieces) / whole.peak(), 0.0, 0.01);
        // It is where it should be, and as wide.
        let across = |at: Point| (at - middle).cross(Vec2::from_angle(angle));
        assert_near(whole.mean(across), 0.0, 0.01);
        assert_near(whole.mean(|at| across(at).powi(2)), 1.0, 0.01);
    }
}

#[test]
fn a_line_cut_into_separate_strokes_has_dots_only_at_its_two_ends() {
    let mut bench = Bench::new(&Tube { dwell: 1.0, ..bare("P1") });
    let points = cut(Point::new(50.0, 40.0), Point::new(300.0, 200.0), 100);
    let whole = bench.still(flat([points.clone()]));
    let strokes = bench.still(flat(points.windows(2).rev().map(<[_]>::to_vec)));
    assert_near(whole.worst_difference(&strokes) / whole.peak(), 0.0, 0.005);

    let near = |place: Point| {
        whole.pixels().filter(|(at, _)| at.distance(place) < 3.0).map(|(_, light)| light).fold(0.0, f64::max)
    };
    assert!(near(points[0]) > 1.3 * near(points[50]) && near(points[100]) > 1.3 * near(points[50]));
}

#[test]
fn joins_do_not_bead() {
    let mut bench = Bench::new(&Tube { dwell: 1.0, ..bare("P1") });
    let peak = bench.scope.optics().line_energy / TAU.sqrt();
    for sides in [60, 200, 2000] {
        let corner = |side| MIDDLE + Vec2::from_angle(f64::from(side % sides) * TAU / f64::from(sides)) * 100.0;
        let ring = bench.still(flat([(0..=sides).map(corner).collect()]));
        assert_near(ring.peak() / peak, 1.0, 0.03);
    }
}

#[test]
fn the_beam_is_blanked_between_strokes_and_a_dot_shows() {
    let mut bench = Bench::new(&bare("P1"));
    let light = bench.still(flat([
        line((20.0, 20.0), (60.0, 20.0)),
        line((300.0, 250.0), (340.0, 250.0)),
        vec![Point::new(100.5, 200.5)],
    ]));
    let within = |centre: (f64, f64), reach: f64| {
        light.pixels().filter(|(at, _)| at.distance(centre.into()) < reach).map(|(_, light)| light).sum::<f64>()
    };
    assert_eq!(within((180.0, 135.0), 60.0), 0.0);
    assert_near(within((100.5, 200.5), 6.0) / bench.scope.optics().dot_energy, 1.0, 0.01);
}

/// The law's mean over frame `frame` after the beam is cut off.
fn mean_of_law(law: DecayLaw, frame: i64, fps: f64) -> f64 {
    const STEPS: i32 = 4000;
    (0..STEPS)
        .map(|step| law.light_after((frame as f64 - 1.0 + (f64::from(step) + 0.5) / f64::from(STEPS)) / fps))
        .sum::<f64>()
        / f64::from(STEPS)
}

#[test]
fn afterglow_follows_its_law_down_to_a_hundredth_and_then_reaches_black() {
    let own = Phosphor { law: DecayLaw { seconds_to_tenth: 0.05, exponent: Some(1.5) }, ..phosphor("P1") };
    let tubes = ["P1", "P4", "P7", "P11", "P31", "P39"].map(bare).into_iter();
    for tube in tubes.chain([Tube { persistence: 20.0, ..bare("P1") }, Tube { phosphor: own, ..bare("P1") }]) {
        let (law, mut bench) = (tube.phosphor.exaggerated(tube.persistence), Bench::sized([64, 64], &tube));
        for fps in RATES {
            let lit = bench.still(flat([line((10.0, 30.0), (50.0, 34.0))])).total();
            let frames_to_horizon = (law.horizon_seconds() * fps).ceil() as i64;
            for frame in 1..=frames_to_horizon + 1 {
                let left = bench.frame(&[], &Exposure::of_frame(frame, fps, false)).total() / lit;
                let expected = mean_of_law(law, frame, fps);
                let what = format!("{} at {fps} fps, frame {frame}: {left} for {expected}", tube.phosphor.name);
                if frame > frames_to_horizon {
                    assert_eq!(left, 0.0, "{what}");
                } else if law.light_after(frame as f64 / fps) >= 0.01 {
                    assert!((left / expected - 1.0).abs() < 0.02, "{what}");
                } else {
                    // The law ends within this frame, or has ended.
                    assert!((left - expected).abs() < 0.02 * expected + 0.01, "{what}");
                }
            }
        }
    }
}

#[test]
fn the_presets_have_the_published_times_and_end_within_two_seconds() {
    for (name, seconds) in [("P1", 24e-3), ("P4", 60e-6), ("P7", 0.4), ("P11", 274e-6), ("P31", 38e-6), ("P39", 0.15)] {
        assert_near(phosphor(name).law.light_after(seconds), 0.1, 1e-9);
        assert!(phosphor(name).decay(1.0).horizon_seconds <= 2.0);
        assert!(phosphor(name).decay(1e9).horizon_seconds <= 10.0 + 1e-9);
    }
    let p7 = phosphor("P7");
    assert!(
        p7.flash.z > 10.0 * p7.flash.x.max(p7.flash.y) && p7.afterglow.x.min(p7.afterglow.y) > 3.0 * p7.afterglow.z
    );
}

#[test]
fn any_power_law_is_fitted_within_two_per_cent() {
    for step in 0..=60 {
        let law = DecayLaw { seconds_to_tenth: 0.3, exponent: Some(20.0_f64.powf(f64::from(step) / 60.0)) };
        let terms = Decay::of(law).terms;
        for light in (0..=200).map(|step| 0.01_f64.powf(f64::from(step) / 200.0)) {
            let fitted: f64 = terms.iter().map(|(share, tau)| share * (-law.seconds_to(light) / tau).exp()).sum();
            assert!((fitted / light - 1.0).abs() < 0.018, "{law:?}: {fitted} for {light}");
        }
    }
}

#[test]
fn a_still_picture_is_as_bright_at_any_frame_rate() {
    for tube in [bare("P1"), bare("P7"), Tube { persistence: 5.0, ..bare("P7") }] {
        let mut bench = Bench::sized([64, 64], &tube);
        let picture = [flat([line((10.0, 30.0), (50.0, 34.0))])];
        let settled = bench.still(picture[0].clone()).total();
        for fps in RATES {
            bench.still(flat([]));
            let frames = (bench.scope.optics().decay.horizon_seconds * fps) as i64 + 2;
            (1..frames).for_each(|frame| {
                bench.scope.draw(&DisplayList::of(&picture[..]), &Exposure::of_frame(frame, fps, false)).unwrap()
            });
            assert_near(bench.frame(&picture, &Exposure::of_frame(frames, fps, false)).total() / settled, 1.0, 0.005);
        }
    }
}

#[test]
fn a_dropped_frame_still_ages_the_phosphor() {
    let mut bench = Bench::sized([64, 64], &bare("P7"));
    let mut tenth_frame = |before: &[std::ops::Range<f64>]| {
        bench.still(flat([line((10.0, 30.0), (50.0, 34.0))]));
        before.iter().for_each(|seconds| {
            bench.scope.draw(&DisplayList::of([]), &Exposure { seconds: seconds.clone(), settled: false }).unwrap()
        });
        bench.frame(&[], &Exposure::of_frame(10, 10.0, false)).total()
    };
    assert_near(tenth_frame(&[0.0..0.1, 0.1..0.9]) / tenth_frame(&[0.0..0.3, 0.3..0.6, 0.6..0.9]), 1.0, 0.005);
}

#[test]
fn trails_and_their_halo_reach_true_black_beside_a_line_that_stays() {
    let tube = Tube { intensity: 50.0, ..Tube::default() };
    let mut scope = Scope::new(&GPU, Viewport::fit(SIZE, SIZE), &tube, Pixels::Rgba8).unwrap();
    let (stays, goes) = (flat([line((20.0, 100.0), (330.0, 100.0))]), flat([line((20.0, 112.0), (330.0, 250.0))]));
    let mut after = |first: &[PlacedCel], then: &[PlacedCel]| {
        scope.draw(&DisplayList::of(first), &Exposure::of_frame(0, 24.0, true)).unwrap();
        (1..=48).for_each(|frame| scope.draw(&DisplayList::of(then), &Exposure::of_frame(frame, 24.0, false)).unwrap());
        read_back::<[u8; 4]>(&GPU, &scope).unwrap()
    };
    let (both, alone) = ([stays.clone(), goes], [stays]);
    assert!(after(&both, &[]).iter().all(|pixel| pixel[..3] == [0; 3]));
    assert!(
        crate::support::difference(after(&both, &alone).as_flattened(), after(&alone, &alone).as_flattened()).0 <= 1
    );
}

#[test]
fn the_picture_keeps_its_look_from_720p_to_4k() {
    // The light within each distance of a ring, in units of a 1080-line frame.
    let profile = |height: u32| {
        let scale = f64::from(height) / 1080.0;
        let centre = Point::new(960.0 * scale, 540.0 * scale);
        let ring = (0..=720).map(|step| centre + Vec2::from_angle(f64::from(step % 720) * TAU / 720.0) * 300.0 * scale);
        let light = Bench::sized([height * 16 / 9, height], &Tube::default()).still(flat([ring.collect()]));
        let lit: Vec<_> = light
            .pixels()
            .filter(|(_, light)| *light > 0.0)
            .map(|(at, light)| (at.distance(centre) / scale - 300.0, light))
            .collect();
        [1.0, 3.0, 10.0, 30.0, 100.0].map(|reach: f64| {
            lit.iter().map(|(off, light)| light * (-(off / reach).powi(2)).exp()).sum::<f64>() / scale.powi(2)
        })
    };
    let nominal = profile(1080);
    for height in [720, 2160] {
        profile(height).into_iter().zip(nominal).for_each(|(light, nominal)| assert_near(light / nominal, 1.0, 0.03));
    }
}

fn standing(mut placed: PlacedCel, world_from_cel: DAffine3, pose: &Pose) -> PlacedCel {
    placed.projection = Projection::new(world_from_cel, 0.1, pose, &Viewport::fit(SIZE, SIZE));
    placed
}

#[test]
fn parallax_on_the_scope_follows_the_pinhole_formula() {
    let mut bench = Bench::new(&bare("P1"));
    let pose = Pose { position: DVec3::new(0.7, -0.3, 1.0), ..Pose::default() };
    let focal = 135.0 / 20.0_f64.to_radians().tan();
    for depth in [3.0, 10.0, 80.0] {
        let light = bench.still(standing(
            flat([vec![Point::new(1.0, 0.5)]]),
            DAffine3::from_translation(DVec3::NEG_Z * depth),
            &pose,
        ));
        assert_near(light.mean(|at| at.x), 178.5 + focal * 0.3 / (depth + 1.0), 0.02);
        assert_near(light.mean(|at| at.y), 135.0 - focal * 0.8 / (depth + 1.0), 0.02);
    }
}

#[test]
fn the_near_plane_clips_a_line_that_runs_past_the_observer() {
    let mut bench = Bench::new(&bare("P1"));
    let floor = DAffine3::from_rotation_translation(DQuat::from_rotation_x(TAU / 4.0), DVec3::NEG_Y);
    let through = bench.still(standing(flat([line((0.5, -8.0), (0.5, 50.0))]), floor, &Pose::default()));
    let in_front = bench.still(standing(flat([line((0.5, -8.0), (0.5, -1.0))]), floor, &Pose::default()));
    assert!(through.total() > 10.0);
    assert_near(through.worst_difference(&in_front) / through.peak(), 0.0, 0.01);
    assert_eq!(bench.still(standing(flat([line((0.5, 1.0), (0.5, 50.0))]), floor, &Pose::default())).total(), 0.0);
}

#[test]
fn depth_cueing_dims_far_lines_by_its_power() {
    let mut bench = Bench::new(&Tube { depth_cue: 1.5, ..bare("P1") });
    let mut at_depth = |depth: f64| {
        let placed = standing(
            flat([line((-0.2 * depth, 0.0), (0.2 * depth, 0.0))]),
            DAffine3::from_translation(DVec3::NEG_Z * depth),
            &Pose::default(),
        );
        bench.still(PlacedCel { cue_depth: Some(5.0), ..placed }).total()
    };
    assert_near(at_depth(20.0) / at_depth(5.0), 0.125, 0.002);
}

#[test]
fn focus_spreads_the_light_and_intensity_scales_it() {
    let measure = |tube: Tube| {
        let light = Bench::sized([1080, 1080], &tube).still(flat([line((100.0, 500.3), (900.0, 500.3))]));
        (light.total(), light.mean(|at| (at.y - 500.3).powi(2)).sqrt())
    };
    let (sharp, soft) =
        (measure(Tube { focus: 1.0, ..bare("P31") }), measure(Tube { focus: 5.0, intensity: 3.0, ..bare("P31") }));
    assert_near(soft.0 / sharp.0, 3.0, 0.01);
    assert_near(soft.1 / sharp.1, 5.0, 0.02);
}

#[test]
fn a_long_list_flickers_at_a_finite_writing_speed_and_a_short_one_does_not() {
    // 270 px of line is one frame height, so 20 of them take 1/6 s at 120 heights a second.
    let mut bench = Bench::new(&Tube { writing_speed: Some(120.0), ..bare("P31") });
    let rows = |count: u32| {
        [flat((0..count).map(|row| line((40.0, 20.0 + 12.0 * f64::from(row)), (310.0, 20.0 + 12.0 * f64::from(row)))))]
    };
    let one_row = bench.still(rows(1)[0].clone()).total();
    let mut film = |count| {
        (1..=4).map(|frame| bench.frame(&rows(count), &Exposure::of_frame(frame, 24.0, false))).collect::<Vec<_>>()
    };
    film(1).iter().for_each(|light| assert_near(light.total() / one_row, 1.0, 1e-3));
    for (quarter, light) in film(20).iter().enumerate() {
        // Each frame holds one pass over five rows, and a pass leaves a 60th of a second's light.
        assert_near(light.total() / one_row, 5.0 * 24.0 / 60.0, 0.02);
        assert_near(light.mean(|at| at.y), 44.0 + 60.0 * quarter as f64, 0.5);
    }
}

#[test]
fn the_graticule_marks_eight_divisions() {
    let light = Bench::new(&Tube { graticule: 1.0, ..bare("P1") }).still(flat([]));
    let row = |y: f64| light.pixels().filter(|(at, _)| (at.y - y).abs() < 2.0).map(|(_, light)| light).sum::<f64>();
    assert!((1..8).all(|division| row(f64::from(division) * 33.75) > 3.0 * row(f64::from(division) * 33.75 + 16.0)));
}

#[test]
fn a_pile_of_lines_saturates_and_never_wraps_to_dark() {
    let mut bench = Bench::new(&Tube { intensity: 100.0, ..bare("P1") });
    let mut pile = |lines: usize| {
        bench.still(flat([(0..=lines).map(|index| Point::new(100.0 + 9.0 * (index % 2) as f64, 100.3)).collect()]))
    };
    let (many, more) = (pile(5_000), pile(5_000_000));
    assert!(many.peak() > 500.0);
    assert!(more.values.iter().zip(&many.values).all(|(more, many)| more >= many && more.is_finite()));
}

#[test]
fn a_held_cel_is_uploaded_once() {
    let mut bench = Bench::new(&bare("P1"));
    let held = flat([cut(Point::ZERO, MIDDLE, 99)]);
    for frame in 0..5 {
        let moving = flat([line((0.0, 0.0), (frame as f64 + 1.0, 50.0))]);
        bench.frame(&[held.clone(), moving], &Exposure::of_frame(frame, 24.0, false));
    }
    assert_eq!(bench.scope.points_uploaded(), 100 + 5 * 2);
}

#[test]
fn five_million_points_span_buffers_and_are_drawn_whole() {
    let mut bench = Bench::new(&Tube { intensity: 0.1, ..bare("P1") });
    let turn = |step: u32| MIDDLE + Vec2::from_angle(f64::from(step) * 0.002) * (20.0 + f64::from(step) * 2e-5);
    let spiral: Vec<_> = (0..5_000_000).map(turn).collect();
    let length: f64 = spiral.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
    assert_near(bench.still(flat([spiral])).total() / (length * bench.scope.optics().line_energy), 1.0, 0.002);
}

/// Every add is as large as one can be, so a few of them in flight are enough to wrap a cell round.
#[test]
fn every_cell_under_a_pile_of_the_brightest_lines_ends_full() {
    let mut bench = Bench::new(&Tube { intensity: 100.0, ..bare("P1") });
    let mut pile = |lines: usize| {
        let zigzag = (0..=lines).map(|index| Point::new(100.0 + 30.0 * (index % 2) as f64, 100.5));
        bench.still(PlacedCel { intensity: 1e6, ..flat([zigzag.collect()]) })
    };
    let full = pile(2048);
    for lines in (1..=24).map(|number| 2048 + 97 * number) {
        assert_eq!(pile(lines).worst_difference(&full), 0.0, "{lines} lines");
    }
}

/// A card allows 65,535 workgroups in a row, which is 33 megapixels at one thread for each row of a tile. This device allows 100,
/// and has wgpu drop any dispatch that asks for more.
#[test]
fn a_fully_lit_frame_stays_within_a_cards_limit_on_workgroups() {
    let flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
    let descriptor = wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
    let mut gpu = Gpu::open(&wgpu::Instance::new(descriptor), None).unwrap();
    let required_limits = wgpu::Limits { max_compute_workgroups_per_dimension: 100, ..gpu.device.limits() };
    let device = gpu.adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() });
    ((gpu.device, gpu.queue), gpu.tuning) = (pollster::block_on(device).unwrap(), Tuning::Hardware);
    let scope = |size| Scope::new(&gpu, Viewport::fit(size, size), &bare("P1"), Pixels::Linear);
    let (mut lit, rows) = (scope([512, 512]).unwrap(), (0..64).map(|row| f64::from(8 * row) + 4.5));
    lit.draw(&DisplayList::of([flat(rows.map(|y| line((-9.0, y), (600.0, y))))]), &Exposure::of_frame(0, 24.0, true))
        .unwrap();
    let pixels = read_back::<[f32; 4]>(&gpu, &lit).unwrap();
    assert!(pixels.chunks(512).skip(4).step_by(8).flatten().all(|pixel| pixel[1] > 0.05));
    assert_says(scope([1024, 512]).err().unwrap(), &["too large"]);
}
