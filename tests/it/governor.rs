//! The governor, which gives up points and pixels to keep time.

use std::time::Duration;

use kurbo::{Point, Rect};
use multiplane::unstable::cel::display_list::{DisplayList, PlacedCel};
use multiplane::unstable::cel::drawing::{Drawing, Stroke, wandering_keys};
use multiplane::unstable::cel::phosphor::{Phosphor, Tube};
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::display::{Exposure, Pixels, Scope, read_back};
use multiplane::unstable::host::{Cost, Governor, QualityLevel};

use crate::desktop::Desktop;
use crate::support::{Folder, GPU, assert_near, page};

/// A machine whose parts take these shares of a frame at full quality, give or take a tenth.
fn simulate(
    processor: f64,
    adapter: f64,
    window: f64,
    governor: &mut Governor,
    frames: usize,
) -> Vec<(QualityLevel, f64)> {
    let mut random = fastrand::Rng::with_seed(1);
    let frame = |_| {
        let (quality, noise) = (governor.quality(), 0.9 + 0.2 * random.f64());
        let points = quality.tolerance_px().map_or(1.0, |px| (0.12 / px).sqrt());
        let shares = [processor * points, adapter * quality.resolution() * (0.5 + 0.5 * points), window];
        let [processor, adapter, window] = shares.map(|share| Duration::from_secs_f64(share * noise / 24.0));
        governor.note(Cost { processor, adapter, window }, 1.0 / 24.0);
        (quality, shares.iter().sum::<f64>() * noise)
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
        assert_eq!(governor.quality().resolution() < 1.0, adapter >= 1.0);
        assert_eq!(governor.quality().tolerance_px().is_some(), processor + adapter > 1.0);
        simulate(0.01, 0.05, 0.1, &mut governor, 24 * 10);
        assert_eq!(governor.quality(), QualityLevel::default());
    }
}

#[test]
fn the_governor_is_never_stuck() {
    let mut governor = Governor::default();
    simulate(90.0, 0.1, 0.1, &mut governor, 100);
    simulate(0.1, 3.0, 0.1, &mut governor, 100);
    assert!(governor.quality().resolution() < 1.0, "points had gone as far as they could");
    simulate(0.01, 0.05, 0.7, &mut governor, 24 * 30);
    assert_eq!(governor.quality(), QualityLevel::default(), "the window was slow");
    for _ in 0..3 {
        simulate(0.1, 3.0, 0.1, &mut governor, 3);
        simulate(0.1, 0.1, 0.1, &mut governor, 1);
    }
    assert_ne!(governor.quality(), QualityLevel::default(), "three frames in four were slow");
}

#[test]
fn the_governor_ruins_nothing_for_a_hiccup_or_for_a_slow_window() {
    let mut governor = Governor::default();
    for _ in 0..20 {
        simulate(0.1, 9.0, 0.1, &mut governor, 2);
        simulate(0.1, 0.3, 0.1, &mut governor, 8);
    }
    simulate(0.1, 0.5, 1.5, &mut governor, 100);
    assert_eq!(governor.quality(), QualityLevel::default());
}

#[test]
fn a_change_of_resolution_keeps_the_picture_in_place_and_its_trail() {
    let size = [601, 403];
    let film = |resolutions: [f64; 2]| {
        let mut scope = Scope::new(&GPU, Viewport::fit(size, size), &Tube::default(), Pixels::Rgba8).unwrap();
        for frame in 0..8 {
            let x = if frame < 6 { 100.0 } else { 560.0 };
            let line = Drawing::new(
                Rect::new(0.0, 0.0, 9.0, 9.0),
                vec![Stroke::through([(x, 60.0), (x + 20.0, 380.0)].map(Point::from))],
            );
            scope.set_resolution(resolutions[usize::from(frame == 7)]).unwrap();
            scope
                .draw(
                    &DisplayList::of([PlacedCel::flat(line.cel(Point::ZERO, 1.0).into())]),
                    &Exposure::of_frame(frame, 24.0, frame == 0),
                )
                .unwrap();
        }
        // The trail is on the left and the beam on the right: the sum and the middle of each along one row.
        let row = read_back::<[u8; 4]>(&GPU, &scope).unwrap()[220 * 601..][..601].to_vec();
        [104..116, 564..576].map(|columns| {
            let green = columns.map(|x| (x as f64, f64::from(row[x][1]).powi(2)));
            let sum = green.clone().map(|(_, light)| light).sum::<f64>();
            (sum, green.map(|(x, light)| x * light).sum::<f64>() / sum)
        })
    };
    let expected = film([1.0; 2]);
    // A phosphor with no afterglow has nothing to carry.
    let quick =
        Tube { phosphor: Phosphor::find(&Phosphor::presets(), "P31").unwrap(), persistence: 1e-3, ..Tube::default() };
    Scope::new(&GPU, Viewport::fit(size, size), &quick, Pixels::Rgba8).unwrap().set_resolution(0.5).unwrap();
    GPU.finish().unwrap();
    for resolutions in [[1.0, 0.84], [0.5, 0.59], [0.84, 1.0]] {
        for ((light, middle), (full_light, full_middle)) in film(resolutions).into_iter().zip(expected) {
            assert!((0.6..1.5).contains(&(light / full_light)), "{resolutions:?}: {light} against {full_light}");
            assert_near(middle, full_middle, 1.0);
        }
    }
}

#[test]
fn an_overloaded_window_gives_up_points_and_pixels_unless_told_not_to() {
    let desktop = Desktop::new(Folder::new());
    for (name, key) in ["1.svg", "2.svg"].into_iter().zip(wandering_keys(100_000, 3.0, 5)) {
        let paths: String = key.strokes.iter().map(|stroke| format!("<path d='{}'/>", stroke.curve.to_svg())).collect();
        desktop.folder.write(name, page(&paths).replace("100 100", "1920 1080"));
    }
    desktop.folder.write(
        "film.toml",
        "[[plane]]\ninbetween = 'linear'\nkey = [{ frame = 0, art = '1.svg' }, { frame = 48, art = '2.svg' }]",
    );
    // No machine draws this in a millisecond without a graphics card.
    for (budget, points) in [("", 2_000..60_000), ("--budget off", 100_000..100_001), ("--budget 2800", 2_400..2_801)] {
        desktop
            .play(&format!("film.toml --size 320x180 --fps 1000 --exit-after 1 --stats stats.json {budget}"))
            .wait()
            .succeeds();
        let stats = desktop.stats();
        assert!(points.contains(&stats["points"].as_u64().unwrap()), "{budget}: {stats}");
        assert_eq!(stats["reduced"] == 0, budget.ends_with("off"));
    }
}
