//! What must hold between any two real keys, although nobody knows their true middle.

use kurbo::Point;
use multiplane::unstable::animate::inbetween::MatchPlan;
use multiplane::unstable::cel::drawing::{Cel, Drawing};

use super::trial::{Lines, bounds, cloud, distances, lines_of};

#[derive(Debug)]
pub struct Behaviour {
    /// The least and the most line in any frame, against the shorter and the longer key's.
    pub lengths: [f64; 2],
    /// Line at least half opaque in the middle frame, against the shorter key's.
    pub solid: f64,
    /// How far a key's pose is from its drawing, in diagonals.
    pub key_error: f64,
    /// How far any line has moved or appeared from a key, 1% of the interval from it, in diagonals.
    pub jump: f64,
}

fn length(lines: &Lines) -> f64 {
    lines.iter().flat_map(|line| line.windows(2)).map(|ends| ends[0].distance(ends[1])).sum()
}

impl Behaviour {
    pub fn of(keys: [&Drawing; 2]) -> Self {
        const SEEN: f32 = 0.05;
        let (origins, tolerance) = (keys.map(|key| key.page.center()), keys[0].page.size().max_side() * 1e-4);
        let tween = MatchPlan::new(keys, origins, &[]).expect("there are no hints").tween(keys, tolerance);
        let frame = |progress: f32, opacity: f32| {
            let mut cel = Cel::default();
            tween.blend(progress, &mut cel);
            lines_of(&cel, opacity)
        };
        let drawn = [0, 1].map(|key| lines_of(&keys[key].cel(origins[key], tolerance), SEEN));
        let (shorter, longer) = (length(&drawn[0]).min(length(&drawn[1])), length(&drawn[0]).max(length(&drawn[1])));
        let lengths = (0..=20).map(|step| length(&frame(step as f32 / 20.0, SEEN)));
        let from_keys = |progress: f32| {
            let apart = |key: usize| {
                let diagonal = bounds(&drawn[key]).size().to_vec2().length();
                let [a, b]: [Vec<Point>; 2] = [&drawn[key], &frame([progress, 1.0 - progress][key], SEEN)]
                    .map(|lines| cloud(lines, diagonal * 0.001));
                distances(&a, &b).into_iter().chain(distances(&b, &a)).fold(0.0, f64::max) / diagonal
            };
            apart(0).max(apart(1))
        };
        Self {
            lengths: [lengths.clone().fold(f64::MAX, f64::min) / shorter, lengths.fold(0.0, f64::max) / longer],
            solid: length(&frame(0.5, 0.5)) / shorter,
            key_error: from_keys(0.0),
            jump: from_keys(0.01),
        }
    }

    pub fn is_good(&self) -> bool {
        // Lines that one key lacks draw back or fold away, and two parts may change over at
        // different times, so there may be somewhat less or more line than either key has.
        self.lengths[0] >= 0.7
            && self.lengths[1] <= 1.2
            && self.solid >= 0.7
            && self.key_error <= 0.002
            && self.jump <= 0.02
    }
}
