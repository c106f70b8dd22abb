//! The changes that were played on one control during a take, as keys that hold.

use crate::scene::Scene;

/// Changes that come sooner than this after a key are merged, so a fader gives no more keys than a film can show.
const SOONEST_SECONDS: f64 = 0.008;

/// One control's keys, each as a frame and a level.
pub struct PlayedKeys(pub Vec<(f64, f64)>);

impl PlayedKeys {
    /// The keys that the scene has for a control before it is first touched, at `frame`.
    pub fn before(scene: &Scene, name: &str, frame: f64) -> Self {
        let old = scene.performance.controls.get(name);
        let frames = old.iter().flat_map(|old| (0..old.timing().key_count()).map(|key| old.timing().frame(key)));
        let frames = [0.0].into_iter().chain(frames.filter(|&own| 0.0 < own && own < frame));
        Self(frames.map(|own| (own, old.and_then(|old| old.at(own)).map_or(0.0, |[level]| level))).collect())
    }

    pub fn add(&mut self, frame: f64, level: f64, fps: f64) {
        let (frame, level) = ((frame * 1e3).round() / 1e3, (level * 1e5).round() / 1e5);
        match self.0.last_mut() {
            Some(last) if frame - last.0 < (SOONEST_SECONDS * fps).max(1e-3) => last.1 = level,
            _ => self.0.push((frame, level)),
        }
    }
}
