//! The disk controller, the host and the clock, on tokio's paused clock with a slow fake disk.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use kurbo::{Point, Rect};
use multiplane::unstable::cel::drawing::{Drawing, Stroke};
use multiplane::unstable::cel::motion::{Ease, Timing};
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::disk::{CacheBudget, Disk, Setup};
use multiplane::unstable::host::{Clock, Frame, Overrides, Playback, Player};
use multiplane::unstable::scene::{Art, ArtSource, Plane, Scene};
use tokio::time::{Instant, sleep};

use crate::support::assert_near;

/// Key k is a line at x = 24k, so a frame's line stands at the frame's own number.
const EVERY: f64 = 24.0;

#[derive(Clone)]
struct SlowDisk {
    seconds_each: f64,
    /// A key that takes a minute.
    stuck: Option<usize>,
    epoch: Instant,
    /// Each key read, with when the reading began.
    reads: Arc<Mutex<Vec<(usize, f64)>>>,
}

impl Disk for SlowDisk {
    async fn read(&self, art: &Art) -> multiplane::Result<Arc<Drawing>> {
        let ArtSource::Memory(drawing) = &art.source else { panic!("the fake disk holds no files") };
        let key = (drawing.strokes[0].ends()[0].x / EVERY) as usize;
        self.reads.lock().unwrap().push((key, self.epoch.elapsed().as_secs_f64()));
        sleep(Duration::from_secs_f64(if self.stuck == Some(key) { 60.0 } else { self.seconds_each })).await;
        Ok(drawing.clone())
    }

    async fn decode(&self, _: &Art, _: usize) -> multiplane::Result<multiplane::unstable::cel::painting::Raster> {
        panic!("the fake disk holds no paintings")
    }

    async fn build(&self, _: &Art) -> multiplane::Result<Arc<multiplane::unstable::animate::solid::PreparedModel>> {
        panic!("the fake disk holds no models")
    }

    fn warn(&self, warning: multiplane::Report) {
        panic!("{warning}")
    }
}

struct Rig {
    player: Player,
    disk: SlowDisk,
    /// How long the display takes over a frame.
    draw_seconds: f64,
}

/// A frame, and when it was handed out.
struct Shown {
    seconds: f64,
    frame: Frame,
}

impl Shown {
    fn number(&self) -> f64 {
        self.frame.request.frame
    }

    fn line_at(&self) -> f64 {
        self.frame.cels[0].1.points[0].x.into()
    }
}

impl Rig {
    fn new(keys: usize, seconds_each: f64, budget: CacheBudget, adjust: impl Fn(Clock) -> Clock) -> Self {
        Self::on(
            SlowDisk { seconds_each, stuck: None, epoch: Instant::now(), reads: Arc::default() },
            keys,
            Ease::Linear,
            budget,
            adjust,
        )
    }

    fn on(disk: SlowDisk, keys: usize, ease: Ease, budget: CacheBudget, adjust: impl Fn(Clock) -> Clock) -> Self {
        let drawing = |key: usize| {
            let strokes = vec![Stroke::through([0.0, 1.0].map(|y| Point::new(key as f64 * EVERY, y)))];
            Art::new(ArtSource::Memory(Arc::new(Drawing::new(Rect::new(-1.0, -1.0, 1.0, 1.0), strokes))))
        };
        let timing = Timing::new((0..keys).map(|key| (key as f64 * EVERY, ease)));
        let mut plane = Plane::new("line".into(), 10.0, timing, (0..keys).collect());
        plane.method = multiplane::unstable::animate::inbetween::Method::Linear;
        let scene = Scene::new(vec![plane], (0..keys).map(drawing).collect());
        let clock = adjust(Clock::new(scene.fps, scene.frames));
        let playback = Playback::start(
            &tokio::runtime::Handle::current(),
            scene.into(),
            disk.clone(),
            Setup { cache: budget, ..Setup::default() },
            || {},
        );
        Self { player: Player::new(playback, clock), disk, draw_seconds: 0.0 }
    }

    fn plain(keys: usize, seconds_each: f64) -> Self {
        Self::new(keys, seconds_each, CacheBudget::default(), |clock| clock)
    }

    async fn run(&mut self, seconds: f64) -> Vec<Shown> {
        let (until, mut shown) = (Instant::now() + Duration::from_secs_f64(seconds), Vec::new());
        while Instant::now() < until {
            let seconds = self.disk.epoch.elapsed().as_secs_f64();
            let frame = self.player.poll(seconds, Viewport::fit([16, 9], [160, 90]), Overrides::OFF).unwrap();
            sleep(Duration::from_secs_f64(if frame.is_some() { self.draw_seconds } else { 0.001 })).await;
            shown.extend(frame.map(|frame| Shown { seconds, frame }));
        }
        shown
    }

    fn seek(&mut self, origin: f64, playing: bool) {
        self.player.set_clock(Clock { origin, playing, ..self.player.clock() });
    }

    fn reads(&self) -> Vec<(usize, f64)> {
        self.disk.reads.lock().unwrap().clone()
    }
}

#[tokio::test(start_paused = true)]
async fn the_next_key_loads_while_this_one_plays() {
    let mut rig = Rig::plain(1000, 0.8);
    let shown = rig.run(6.0).await;
    let start = shown[0].seconds;
    assert!(start < 1.7, "the film waited {start} s for keys that it did not need yet");
    for (number, shown) in shown.iter().enumerate() {
        assert_eq!((shown.number(), shown.frame.held), (number as f64, 0));
        assert_near(shown.line_at(), number as f64, 1e-3);
        // The clock waits when early.
        assert_near(shown.seconds - start, number as f64 / 24.0, 0.003);
    }
    // Key n + 2 ends the next interval, and is read during the one that starts at key n.
    for (key, began) in rig.reads().into_iter().filter(|(key, _)| *key > 2) {
        assert_near(began - start, key as f64 - 2.0, 0.15);
    }
    assert_eq!((rig.reads().len(), rig.player.dropped), (7, 0));
}

#[tokio::test(start_paused = true)]
async fn a_smooth_film_starts_without_waiting_for_later_pairs() {
    let disk = SlowDisk { seconds_each: 0.1, stuck: Some(2), epoch: Instant::now(), reads: Arc::default() };
    let shown = Rig::on(disk, 10, Ease::Smooth, CacheBudget::default(), |clock| clock).run(1.0).await;
    assert!(shown[0].seconds < 0.25 && shown.iter().all(|shown| shown.frame.held == 0));
    assert_near(shown[12].line_at(), 12.0, 1e-3);
}

#[tokio::test(start_paused = true)]
async fn a_seek_never_shows_a_stale_frame() {
    let mut rig = Rig::plain(200, 0.3);
    rig.run(1.0).await;
    let mut random = fastrand::Rng::with_seed(7);
    let mut frames = 0;
    for _ in 0..60 {
        let (target, seconds) = (f64::from(random.u32(0..4000)), random.f64().powi(3) * 1.5);
        rig.seek(target, true);
        for shown in rig.run(seconds).await {
            assert!(
                (target..=target + seconds * 24.0 + 1.0).contains(&shown.number()),
                "frame {} after a seek to {target}",
                shown.number()
            );
            // A plane is either right, or owns up to holding a key.
            let expected =
                if shown.frame.held == 0 { shown.number() } else { (shown.line_at() / EVERY).round() * EVERY };
            assert_near(shown.line_at(), expected, 0.01);
            frames += 1;
        }
    }
    assert!(frames > 200);
}

#[tokio::test(start_paused = true)]
async fn a_paused_seek_holds_the_nearest_key_and_then_shows_the_true_frame() {
    let mut rig = Rig::plain(100, 0.5);
    rig.run(1.5).await;
    rig.seek(1000.0, false);
    let shown = rig.run(5.0).await;
    assert_eq!(
        shown.iter().map(|shown| (shown.number(), shown.frame.held)).collect::<Vec<_>>(),
        [(1000.0, 1), (1000.0, 0)]
    );
    assert!([24.0, 48.0].contains(&shown[0].line_at()));
    assert_near(shown[1].line_at(), 1000.0, 0.01);
}

#[tokio::test(start_paused = true)]
async fn a_slow_display_drops_frames_and_the_film_never_slows() {
    let mut rig = Rig { draw_seconds: 0.1, ..Rig::plain(100, 0.0) };
    let shown = rig.run(10.0).await;
    shown[1..].iter().for_each(|late| assert_near(late.number(), (late.seconds - shown[0].seconds - 0.1) * 24.0, 3.0));
    assert!(shown.len() > 80);
    assert_eq!(rig.player.dropped + shown.len() as u64, shown.last().unwrap().number() as u64 + 1);
}

#[tokio::test(start_paused = true)]
async fn a_disk_that_cannot_keep_up_holds_keys_and_the_film_never_slows() {
    let mut rig = Rig::plain(100, 3.0);
    let shown = rig.run(20.0).await;
    assert!(shown.iter().any(|shown| shown.frame.held == 1));
    shown.iter().for_each(|late| assert_near(late.number(), (late.seconds - shown[0].seconds) * 24.0, 0.1));
}

#[tokio::test(start_paused = true)]
async fn the_rate_samples_the_film_and_the_speed_scales_it() {
    for (rate, speed) in [(12.0, 1.0), (60.0, 1.0), (29.97, 0.5), (24.0, 2.0)] {
        let shown = Rig::new(100, 0.0, CacheBudget::default(), |clock| Clock { rate, speed, ..clock }).run(2.0).await;
        assert_near(shown.len() as f64, 2.0 * rate, 1.5);
        shown
            .iter()
            .enumerate()
            .for_each(|(tick, shown)| assert_near(shown.line_at(), tick as f64 * 24.0 * speed / rate, 1e-3));
    }
}

#[tokio::test(start_paused = true)]
async fn a_film_loops_or_stops_on_its_last_frame() {
    let numbers = |shown: Vec<Shown>| shown.iter().map(|shown| shown.number() as u32).collect::<Vec<_>>();
    assert_eq!(numbers(Rig::plain(2, 0.0).run(2.0).await)[23..27], [23, 24, 0, 1]);
    let mut once = Rig::new(2, 0.0, CacheBudget::default(), |clock| Clock { looping: false, ..clock });
    assert_eq!(numbers(once.run(3.0).await).last(), Some(&24));
    assert!(!once.player.clock().playing);
}

#[tokio::test(start_paused = true)]
async fn the_cache_keeps_to_its_budget_and_a_loop_is_still_never_late() {
    let reads_of_key_3 = async |budget| {
        let mut rig = Rig::new(8, 0.2, budget, |clock| clock);
        assert!(rig.run(15.0).await.iter().all(|shown| shown.frame.held == 0));
        rig.reads().iter().filter(|(key, _)| *key == 3).count()
    };
    assert_eq!(reads_of_key_3(CacheBudget::default()).await, 1);
    assert_eq!(reads_of_key_3(CacheBudget { bytes: 100, ..CacheBudget::default() }).await, 2);
}
