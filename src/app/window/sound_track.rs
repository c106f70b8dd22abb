//! The scene's sound, kept in step with the player.

use std::sync::Arc;
use std::time::Instant;

use super::Warn;
use crate::app::sound::{AudioSync, SoundCue, SoundRun};
use crate::host::Tempo;
use crate::scene::Scene;

/// The shortest and longest grain, which is the snippet of sound played while scrubbing. A grain lasts one frame, but
/// must be long enough to recognise a vowel and short enough to keep up with a drag.
const GRAIN_SECONDS: [f64; 2] = [0.06, 0.25];

/// Plays a scene's sound, and cues it again whenever the scene or the player's clock changes.
pub struct SoundTrack {
    warn: Warn,
    /// This starts with the first scene that has sound, so a silent film never opens the device.
    audio_sync: Option<AudioSync>,
    /// The scene and tempo of the last call to `follow`.
    followed: Option<(Arc<Scene>, Tempo)>,
}

impl SoundTrack {
    pub fn new(warn: Warn) -> Self {
        Self { warn, audio_sync: None, followed: None }
    }

    /// Cues the sound if the scene or the tempo has changed. `now` is `instant` measured in the tempo's seconds.
    pub fn follow(&mut self, scene: &Arc<Scene>, tempo: Tempo, now: f64, instant: Instant) {
        let before = self.followed.replace((scene.clone(), tempo));
        let before = before.filter(|(known, _)| Arc::ptr_eq(known, scene)).map(|(_, tempo)| tempo);
        if before.is_some_and(|before| (before.clock, before.started) == (tempo.clock, tempo.started)) {
            return;
        }
        let Some(sound) = &scene.sound else {
            return self.audio_sync.iter().for_each(|audio_sync| audio_sync.cue(SoundCue::Silence));
        };
        let warn = self.warn.clone();
        let audio_sync = self.audio_sync.get_or_insert_with(|| AudioSync::start(move |report| warn(report)));
        if before.is_none() {
            audio_sync.set_file(sound.file.clone(), sound.start_frame / scene.fps);
        }
        let clock = tempo.clock;
        let is_scrubbed = |before: Tempo| !before.clock.playing && before.clock.origin != clock.origin;
        audio_sync.cue(if clock.playing && tempo.started.is_some() {
            SoundCue::Run(SoundRun {
                at: instant,
                seconds: tempo.frame_at(now) / clock.film_fps,
                speed: clock.speed,
                length_seconds: f64::from(clock.film_frames) / clock.film_fps,
                start_seconds: clock.loop_start / clock.film_fps,
                is_looping: clock.looping,
            })
        } else if !clock.playing && before.is_some_and(is_scrubbed) {
            let seconds = clock.film_fps.recip().clamp(GRAIN_SECONDS[0], GRAIN_SECONDS[1]);
            SoundCue::Grain { from_seconds: clock.origin / clock.film_fps, seconds }
        } else {
            SoundCue::Silence
        });
    }
}
