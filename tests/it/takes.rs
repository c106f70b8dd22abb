//! From a flight to a scene.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use multiplane::unstable::app::controls::{Freedom, Mode, Pilot};
use multiplane::unstable::app::take::{Recorder, Take, Written, notes_per_frame};
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::disk::Inputs;
use multiplane::unstable::host::{Overrides, Stand};
use multiplane::unstable::scene::{Draft, Scene, Stance, Subject};

use crate::flying::{TEMPO, pilot, push, stand};
use crate::support::{Folder, assert_near, lines, page, quiet_reader};

const FREEDOMS: [Freedom; 7] = [
    Freedom::Right,
    Freedom::Up,
    Freedom::Forward,
    Freedom::LookRight,
    Freedom::LookUp,
    Freedom::RollRight,
    Freedom::ZoomIn,
];

fn dozen_planes(folder: &Folder) -> Arc<Stand> {
    stand(folder, &(1..=12).map(|plane| format!("[[plane]]\ndepth = {}\nART\n", 5 * plane)).collect::<String>())
}

/// Records ten seconds, with the take written now and then as it is in the window. `steer` is given each note's time.
fn record(
    folder: &Folder,
    stand: &Arc<Stand>,
    steady_seconds: f64,
    mut steer: impl FnMut(&mut Pilot, f64),
) -> (Written, Vec<Overrides>) {
    let mut take =
        Take::new(stand.clone(), Draft::new(&stand.scene, &folder.path("take.toml")).unwrap(), steady_seconds);
    let (mut pilot, per_frame, mut frames) = (pilot(stand), notes_per_frame(24.0), Vec::new());
    for note in 0..=240 * per_frame {
        let seconds = note as f64 / (24 * per_frame) as f64;
        steer(pilot.come_to(seconds, &TEMPO), seconds);
        take.note(pilot.overrides_at(seconds, &TEMPO), pilot.steered.clone());
        frames.extend((note % per_frame == 0).then(|| pilot.overrides_at(seconds, &TEMPO)));
        if note % 19 == 0 {
            folder.scene(&take.write().text).unwrap();
        }
    }
    (take.finish(), frames)
}

/// The furthest that the take puts any point in view from where it was flown, in pixels at 1080p.
fn worst_px(folder: &Folder, flown: &Stand, (written, frames): &(Written, Vec<Overrides>)) -> f64 {
    let (taken, viewport, mut errors) =
        (stand(folder, &written.text), Viewport::fit([16, 9], [1920, 1080]), Vec::new());
    for (frame, overrides) in frames.iter().enumerate() {
        for plane in 0..flown.scene.planes.len() {
            let projections = [(flown, overrides), (&*taken, Overrides::OFF)]
                .map(|(stand, overrides)| stand.projection(plane, frame as f64, overrides, &viewport));
            for point in
                (0..441).map(|index| DVec3::new(f64::from(index % 21 * 5 - 50), f64::from(index / 21 * 5 - 50), 1.0))
            {
                let [a, b] = projections.map(|projection| projection.screen_from_cel * point);
                let [seen, again] = [a, b].map(|point| point.truncate() / point.z);
                if a.z > 0.5 && seen == seen.clamp(DVec2::ZERO, DVec2::new(1920.0, 1080.0)) {
                    errors.push(seen.distance(again));
                }
            }
        }
    }
    assert!(errors.len() > 10_000);
    errors.into_iter().fold(0.0, f64::max)
}

fn swaying(pilot: &mut Pilot, seconds: f64) {
    let amount = |freedom: usize| {
        if freedom == 2 { 0.6 } else { 0.2 * (seconds * (0.9 + 0.15 * freedom as f64) + freedom as f64).sin() }
    };
    pilot.set_push(push(&std::array::from_fn::<_, 7, _>(|freedom| (FREEDOMS[freedom], amount(freedom)))));
}

#[test]
fn a_smooth_flight_needs_few_keys_and_is_within_a_pixel() {
    let folder = Folder::new();
    let stand = dozen_planes(&folder);
    let take = record(&folder, &stand, 0.0, swaying);
    println!("{} keys, within {:.2} px", take.0.keys, worst_px(&folder, &stand, &take));
    assert!(take.0.keys <= 40 && take.0.frames == 241, "{} keys", take.0.keys);
    assert_near(worst_px(&folder, &stand, &take), 0.0, 0.5);
}

#[test]
fn rough_flights_of_the_observer_and_a_plane_are_within_a_pixel() {
    let folder = Folder::new();
    let keys = "observer = [{ frame = 0, position = [0, 0, 0], ease = 'hold' }, { frame = 9, position = [1, 0, 0] }, { frame = 300, position = [2, 1, 9] }]";
    let stand =
        stand(&folder, &format!("{keys}\n[[plane]]\nname = 'a'\nART\n[[plane]]\nparent = 'a'\ndepth = 30\nART"));
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let take = record(&folder, &stand, 0.0, |pilot, seconds| match random.u32(..60) {
            _ if seconds < 1.0 => {}
            0 => pilot.toggle(Mode::Plane),
            1 => pilot.hand_back(),
            2..8 => pilot.set_push(push(&FREEDOMS.map(|freedom| (freedom, 0.6 * random.f64() - 0.3)))),
            _ => {}
        });
        assert_near(worst_px(&folder, &stand, &take), 0.0, 1.0);
    }
}

#[test]
fn steadying_takes_out_a_tremor_and_keeps_the_way() {
    let folder = Folder::new();
    let stand = dozen_planes(&folder);
    let shaky = |pilot: &mut Pilot, seconds: f64| {
        pilot.set_push(push(&[(Freedom::Forward, 0.3), (Freedom::LookRight, 0.3 * (seconds * 25.0).sin())]))
    };
    let [raw, steadied] = [0.0, 0.25].map(|seconds| record(&folder, &stand, seconds, shaky).0);
    assert!(steadied.keys * 4 < raw.keys, "{} and {}", steadied.keys, raw.keys);
    let [raw, steadied] = [raw, steadied].map(|take| folder.scene(&take.text).unwrap().observer);
    for frame in [0.0, 100.0, 240.0] {
        assert_near(raw.at(frame).position.distance(steadied.at(frame).position), 0.0, 0.01);
    }
}

#[test]
fn what_is_handed_back_keeps_its_cuts_and_steps_even_when_steadied() {
    let folder = Folder::new();
    let keys = "{ frame = 0, position = [0, 0, 0] }, { frame = 60, position = [1, 0, 0], ease = 'hold' }, { frame = 72, position = [-1, 0, 0], step = 4 }, { frame = 200, position = [2, 0, 0] }";
    let stand = stand(&folder, &format!("observer = [{keys}]\n[[plane]]\nART"));
    let (take, _) = record(&folder, &stand, 0.25, |pilot, seconds| {
        pilot.set_push(push(&[(Freedom::Up, f64::from(seconds < 0.25))]));
        if seconds == 0.5 {
            pilot.hand_back();
        }
    });
    assert!(take.keys < 32 + 20, "{} keys", take.keys);
    let observer = folder.scene(&take.text).unwrap().observer;
    for frame in (400..2400).map(|tenth| f64::from(tenth) / 10.0) {
        assert_near(observer.at(frame).position.distance(stand.scene.observer.at(frame).position), 0.0, 0.004);
    }
}

#[test]
fn a_plane_take_keeps_its_intensity_and_the_observer_that_stood_by() {
    let folder = Folder::new();
    let moves = "move = [{ frame = 0, position = [0, 0, 0], intensity = 1, ease = 'linear', path = 'spline' }, { frame = 10, position = [1, 0, 0], intensity = 0, repeat = 'ping-pong' }]";
    let stand = stand(
        &folder,
        &format!("plane = [{{ {moves}, stretch = 0.1, ART }}]\n[[observer]]\nframe = 0\nfov = 50 # wide"),
    );
    let (take, _) = record(&folder, &stand, 0.0, |pilot, seconds| {
        if seconds == 0.0 {
            pilot.toggle(Mode::Plane);
            pilot.set_push(push(&[(Freedom::Up, 0.1)]));
        }
    });
    let plane = &folder.scene(&take.text).unwrap().planes[0];
    assert!(plane.travel.at(240.0).0.y > 1.0 && take.text.contains("# wide"));
    assert_eq!(plane.intensity.at(12.5), Some([0.25]));
}

#[test]
fn a_take_of_any_input_plays_from_wherever_it_is_saved_and_can_be_undone() {
    let folder = Folder::new();
    let layered = r#"<path d="M0 9H50"/><g xmlns:i="http://www.inkscape.org/namespaces/inkscape" i:groupmode="layer"><path d="M9 0V50"/></g>"#;
    let layered = folder.write("it's \"art\"/layers.svg", page(layered));
    let keys = [1, 2]
        .map(|key| folder.write(&format!("keys/{key}.svg"), page(&format!(r#"<circle r="{key}0" cx="50" cy="50"/>"#))));
    std::fs::create_dir_all(folder.path("far/away")).unwrap();
    std::os::unix::fs::symlink("far/away", folder.path("link")).unwrap();
    let open = |inputs: Inputs| -> Scene { inputs.open(&quiet_reader()).unwrap() };
    for inputs in [Inputs::new([layered]), Inputs::new(keys), Inputs::default()] {
        let (scene, out) = (open(inputs), folder.path("link/new/take.toml"));
        let pages: Vec<_> =
            scene.planes.iter().map(|plane| quiet_reader().drawing(&scene.art[plane.keys[0]]).unwrap().page).collect();
        let saved = Recorder::start(Stand::new(scene.clone().into(), &pages).into(), &out, Some("P31"), None, 0.0)
            .unwrap()
            .finish()
            .unwrap();
        let take = open(Inputs::new([&out]));
        assert_eq!((lines(&take, 0), take.frames, &*take.tube.phosphor.name), (lines(&scene, 0), scene.frames, "P31"));
        saved.discard().unwrap();
        assert_eq!(folder.path("link/new").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn a_take_keeps_whatever_it_replaces_and_leaves_changed_demo_art_alone() {
    let (folder, scene) = (Folder::new(), crate::support::demo());
    let page_of = |art: usize| quiet_reader().drawing(&scene.art[art]).unwrap().page;
    let pages: Vec<_> = scene.planes.iter().map(|plane| page_of(plane.keys[0])).collect();
    let stand = Arc::new(Stand::new(scene.clone().into(), &pages));
    let fly = |x: f64, meanwhile: &dyn Fn()| {
        let mut recorder = Recorder::start(stand.clone(), &folder.path("take.toml"), None, None, 0.0).unwrap();
        meanwhile();
        let mut overrides = Overrides::default();
        overrides.hold(
            Subject::Observer,
            Stance { position: DVec3::X * x, ..Stance::keyed(&scene, Subject::Observer, 0.0) },
        );
        (0..9).for_each(|_| recorder.note(overrides.clone(), [Subject::Observer].into()));
        recorder.finish().unwrap()
    };
    fly(1.0, &|| ());
    let (first, art) = (folder.read("take.toml"), crate::support::files_under(&folder.path("take-art")).remove(0));
    std::fs::write(&art, page("<path d='M0 0H9'/>")).unwrap();

    let second = fly(2.0, &|| ());
    assert_eq!(second.spares(), [folder.path("take-earlier-1.toml")]);
    assert!(folder.read("take-earlier-1.toml") == first && folder.read("take.toml") != first);
    assert_eq!(std::fs::read_to_string(&art).unwrap(), page("<path d='M0 0H9'/>"));
    assert_eq!(folder.open("take.toml").unwrap().art.len(), scene.art.len());
    second.discard().unwrap();
    assert!(folder.read("take.toml") == first && !folder.path("take-earlier-1.toml").exists());

    fly(3.0, &|| drop(folder.write("take.toml", "Typed during the take.")));
    assert_eq!(folder.read("take-earlier-1.toml"), "Typed during the take.");
}
