//! Turns a frame into the points that draw it: one or more passes, the jumps to and from them, and any idle time.

use glam::{Vec2, Vec3};

use super::exposure::ExposureCap;
use super::pass::{PassOptions, ScanPass};
use super::{Deflector, LaserProfile, LitLine, Modulation, ScanPoint, Tour, idle};

/// The points that draw one frame.
pub struct Scan {
    /// There are as many points as were asked for, or more if the frame's lines cannot be drawn with so few.
    pub spots: Vec<ScanPoint>,
    /// How many times a second the lines are drawn, or `None` for an empty frame.
    pub refresh_hz: Option<f64>,
}

impl Scan {
    /// A picture that is drawn less often than this in a second flickers.
    pub const FLICKER_HZ: f64 = 20.0;

    /// Resamples the points as `count` samples of sound that last for the same time.
    pub fn samples(&self, count: usize) -> impl Iterator<Item = Vec3> {
        (1..=count).map(move |sample| {
            let (whole, part) = ((sample * self.spots.len()).div_ceil(count) - 1, sample * self.spots.len() % count);
            let (from, to) = (self.spots[whole.saturating_sub(1)], self.spots[whole]);
            ScanPoint { at: if part == 0 { to.at } else { from.at.lerp(to.at, part as f32 / count as f32) }, ..to }
                .sample()
        })
    }
}

/// The converter of each frame's lines in turn into points for one device.
pub struct Scanner {
    deflector: Deflector,
    /// The device's rate, in points a second.
    pub pps: f64,
    modulation: Modulation,
    /// Half of the frame's size in full scales, so that the frame reaches from `-corner` to `corner`.
    corner: Vec2,
    tour: Tour,
    cap: ExposureCap,
    /// Where the last frame left the beam.
    at: Vec2,
    pub profile: Option<LaserProfile>,
}

impl Scanner {
    pub fn new(deflector: Deflector, pps: f64, modulation: Modulation) -> Self {
        let cap = ExposureCap::new(deflector, pps, modulation);
        Self {
            deflector,
            pps,
            modulation,
            corner: Vec2::ONE,
            tour: Tour::default(),
            cap,
            at: Vec2::ZERO,
            profile: None,
        }
    }

    /// Gives later frames the aspect ratio of `size`, with the longer side spanning the field.
    pub fn fit(&mut self, size: [u32; 2]) {
        let size = Vec2::from(size.map(|side| side as f32));
        self.corner = size / size.max_element();
    }

    /// The jumps that a frame needs besides those within `pass`: to its first pass, to each later one, and after the
    /// last.
    ///
    /// A player may repeat a laser's frames, skip them or loop them, so each starts and ends in the middle. With no
    /// blanking those jumps would show, so the beam goes on from where it was.
    fn links(&self, pass: &ScanPass) -> [Vec<ScanPoint>; 3] {
        let [start, end] = pass.ends;
        let [from, to] = match (self.deflector, self.modulation) {
            (Deflector::Plates, _) => [end, end],
            (Deflector::Mirrors, Modulation::None) => [self.at, end],
            (Deflector::Mirrors, _) => [Vec2::ZERO; 2],
        };
        [pass.jump(from, start), pass.jump(end, start), pass.jump(end, to)]
    }

    /// The best pass that fits in `count` points, and how many times it is made.
    fn plan(&mut self, legs: &[LitLine], count: usize, brightest: Option<f32>) -> (ScanPass, usize) {
        let (legs, options) =
            (self.tour.order(legs), PassOptions { deflector: self.deflector, width: self.corner.x, brightest });
        let rest = if self.modulation == Modulation::None { Vec2::Y * idle::BOTTOM } else { Vec2::ZERO };
        let room_for = |pass: &ScanPass| {
            let [opening, again, closing] = self.links(pass).map(|jump| jump.len());
            let each = pass.overhead() + (pass.steps() as f32 / brightest.unwrap_or(1.0)) as usize;
            (count + again).saturating_sub(opening + closing) / (each + again).max(1)
        };
        let qualities = self.deflector.qualities();
        let best = ScanPass::new(&legs, rest, options, qualities[0]);
        // A scope is gone over often enough to look steady, and a laser just often enough not to flicker.
        let steady_hz = if self.deflector == Deflector::Plates { 48.0 } else { Scan::FLICKER_HZ };
        let passes = room_for(&best).min((steady_hz * count as f64 / self.pps - 0.01).ceil() as usize).max(1);
        if room_for(&best) > 0 {
            return (best, passes);
        }
        // If even the most hurried pass does not fit, there is no need to try those between.
        let pass_at = |&quality| ScanPass::new(&legs, rest, options, quality);
        let quickest = pass_at(&qualities[qualities.len() - 1]);
        let between = if room_for(&quickest) > 0 { &qualities[1..qualities.len() - 1] } else { &[] };
        (between.iter().map(pass_at).find(|pass| room_for(pass) > 0).unwrap_or(quickest), passes)
    }

    /// Makes `count` points that go over `legs` a whole number of times, or more points if the device needs them.
    pub fn scan(&mut self, legs: &[LitLine], count: usize) -> Scan {
        let Some(profile) = self.profile.take() else { return self.plain_scan(legs, count) };
        // The keystone comes first, so that the caps on speed and dwell hold for where the beam really goes.
        let delay = profile.delay(self.pps);
        let mut scan = self.plain_scan(&profile.keystoned(legs), count.saturating_sub(delay));
        profile.finish(&mut scan.spots, delay);
        self.profile = Some(profile);
        scan
    }

    fn plain_scan(&mut self, legs: &[LitLine], count: usize) -> Scan {
        let is_dimmed_by_time = self.modulation != Modulation::Level;
        let brightest = legs.iter().map(|leg| leg.srgb.max_element()).reduce(f32::max).filter(|_| is_dimmed_by_time);
        let count = count.max(1);
        let (mut pass, passes) = self.plan(legs, count, brightest);
        let [mut spots, again, closing] = self.links(&pass);
        let room = count.saturating_sub(spots.len() + (passes - 1) * again.len() + closing.len());
        // No pass has fewer points than the one before, so each is made by adding points to that one.
        for number in 0..passes {
            let share = (room + number) / passes;
            let steps = share.saturating_sub(pass.overhead()) as f32 * brightest.unwrap_or(1.0);
            pass.spread(steps.round() as usize, self.cap.min_step(share));
            let drawn = self.cap.apply(&pass.spots(), share.max(pass.overhead() + pass.steps()));
            let spare = share.saturating_sub(drawn.len());
            spots.extend(again.iter().filter(|_| number > 0).chain(&drawn));
            match self.modulation {
                Modulation::None => spots.extend(idle::sweep(pass.ends[1], &pass, spare)),
                _ => spots.extend(idle::circle(pass.ends[1], self.corner, spare)),
            }
        }
        spots.extend(closing);
        self.at = spots.last().map_or(self.at, |last| last.at);
        Scan { refresh_hz: (!legs.is_empty()).then_some(self.pps * passes as f64 / spots.len() as f64), spots }
    }
}
