//! The camera and settings with which a plane shows a 3-D scene, like a back-projection screen.

use super::observer::Observer;
use crate::animate::solid::ModelClip;
use crate::cel::error::suggest;

/// A plane's settings for its 3-D scenes.
#[derive(Clone, Debug, Default)]
pub struct Projector {
    /// The plane's camera. With no position keys, it stands back far enough to see all of the 3-D scene.
    pub camera: Observer,
    /// The speed at which the camera circles the scene, in degrees a second.
    pub spin: f64,
    pub is_wireframe: bool,
    /// The model's clip, by name or by number from 1, with the line that names it. `None` is the first clip.
    pub clip: Option<(String, usize)>,
    /// Whether the camera keeps up with a figure that travels. With `None` it does, unless it has position keys.
    pub follows: Option<bool>,
}

impl Projector {
    /// The camera's default yaw, pitch and roll, which look from the front right and a little above.
    pub const USUAL_DEGREES: [f64; 3] = [40.0, -10.0, 0.0];
    pub fn is_following(&self) -> bool {
        self.follows.unwrap_or(self.camera.travel.position.timing().key_count() == 0)
    }
}

/// Finds a clip by its name, or by its number from 1. The error is a message that names no file or line.
pub fn find_clip(clips: &[ModelClip], name: &str) -> Result<usize, String> {
    let numbered = name.parse::<usize>().ok().filter(|number| (1..=clips.len()).contains(number));
    clips.iter().position(|clip| clip.name == name).or(numbered.map(|number| number - 1)).ok_or_else(|| {
        let hint = suggest(name, clips.iter().map(|clip| clip.name.as_str()).filter(|name| !name.is_empty()));
        format!("there is no clip \"{name}\" among the model's {}{hint}", clips.len())
    })
}
