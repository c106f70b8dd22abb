//! Keyed motion of a hierarchy's nodes. The interpolations are those of glTF 2.0, appendix C.

use std::sync::Arc;

use glam::{Quat, Vec4};

use super::NodeTransform;

/// A named piece of a model's motion, with a channel for each property that it changes.
#[derive(Clone, Debug)]
pub struct ModelClip {
    pub name: String,
    /// The time of the last key.
    pub seconds: f64,
    pub channels: Vec<AnimationChannel>,
}

/// The part of a node's transform that a channel changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Translation,
    /// A quaternion, as x, y, z, w.
    Rotation,
    Scale,
    Weights,
}

/// How a channel's value runs from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    /// Rotations turn evenly, the short way.
    Linear,
    /// Each key has three values: the slope in, its own, and the slope out. Slopes are per second.
    Cubic,
}

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub struct AnimationChannel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// The keys' times, in seconds. There is at least one, and they never decrease.
    pub times: Arc<[f32]>,
    /// The keys' values in order, each with as many numbers as the property has.
    pub values: Vec<f32>,
}

impl ModelClip {
    /// A clip that lasts until its last key.
    pub fn new(name: String, channels: Vec<AnimationChannel>) -> Self {
        let end = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
        Self { name, seconds: end.into(), channels }
    }

    /// Sets the properties that the clip has keys for, and leaves the rest. The first and last keys are held.
    pub fn apply(&self, seconds: f64, stances: &mut [NodeTransform]) {
        for channel in &self.channels {
            channel.apply(seconds as f32, &mut stances[channel.node]);
        }
    }

    pub fn bytes(&self) -> usize {
        let each = |channel: &AnimationChannel| {
            size_of::<AnimationChannel>()
                + size_of_val(&*channel.values)
                + size_of_val(&*channel.times) / Arc::strong_count(&channel.times)
        };
        self.channels.iter().map(each).sum()
    }
}

impl AnimationChannel {
    fn apply(&self, seconds: f32, stance: &mut NodeTransform) {
        let (key, t) = self.locate(seconds);
        match self.property {
            Property::Translation => self.blend(key, t, stance.translation.as_mut()),
            Property::Scale => self.blend(key, t, stance.scale.as_mut()),
            Property::Weights => self.blend(key, t, &mut stance.weights),
            Property::Rotation => {
                let rotation = |key, t| {
                    let mut parts = [0.0; 4];
                    self.blend(key, t, &mut parts);
                    Vec4::from(parts).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
                };
                stance.rotation = match self.interpolation {
                    Interpolation::Linear if t > 0.0 => rotation(key, 0.0).slerp(rotation(key + 1, 0.0), t).normalize(),
                    _ => rotation(key, t),
                };
            }
        }
    }

    /// The key at or before a time, and the share of the way to the next. The share is zero where a key is held.
    fn locate(&self, seconds: f32) -> (usize, f32) {
        let next = self.times.partition_point(|&time| time <= seconds);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return (next.saturating_sub(1), 0.0);
        }
        (next - 1, (seconds - self.times[next - 1]) / (self.times[next] - self.times[next - 1]))
    }

    fn blend(&self, key: usize, t: f32, blended: &mut [f32]) {
        let width = blended.len();
        let mut sum = |terms: &[(usize, f32)]| {
            for (part, number) in blended.iter_mut().enumerate() {
                *number = terms.iter().map(|&(value, weight)| self.values[value * width + part] * weight).sum();
            }
        };
        match (self.interpolation, t > 0.0) {
            (Interpolation::Cubic, false) => sum(&[(3 * key + 1, 1.0)]),
            (Interpolation::Cubic, true) => {
                // Hermite's basis, with the slopes scaled by the time between the keys.
                let (span, s) = (self.times[key + 1] - self.times[key], 1.0 - t);
                sum(&[
                    (3 * key + 1, s * s * (1.0 + 2.0 * t)),
                    (3 * key + 2, span * t * s * s),
                    (3 * key + 3, -span * t * t * s),
                    (3 * key + 4, t * t * (1.0 + 2.0 * s)),
                ]);
            }
            (_, false) => sum(&[(key, 1.0)]),
            (_, true) => sum(&[(key, 1.0 - t), (key + 1, t)]),
        }
    }
}
