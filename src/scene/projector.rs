//! Back-projection: the camera through which a plane shows a 3-D scene.

use super::observer::Observer;
use crate::animate::solid::ModelClip;
use crate::cel::error::suggest;

/// A plane's settings for its 3-D scenes.
#[derive(Clone, Debug, Default)]
pub struct Projector {
    /// With no positions, it stands back far enough to see all of the scene.
    pub camera: Observer,
    /// Degrees a second by which it goes round.
    pub spin: f64,
    pub is_wireframe: bool,
    /// A clip's name, or its number from 1, with the line that names it. `None` is the first.
    pub clip: Option<(String, usize)>,
    /// Whether it keeps up with a figure that travels. `None` is yes, unless it has positions of its own.
    pub follows: Option<bool>,
}

impl Projector {
    /// From the front right, and a little above.
    pub const USUAL_DEGREES: [f64; 3] = [40.0, -10.0, 0.0];
    pub fn is_following(&self) -> bool {
        self.follows.unwrap_or(self.camera.travel.position.timing().key_count() == 0)
    }
}

/// By its name, or its number from 1. The error is the cause alone.
pub fn find_clip(clips: &[ModelClip], name: &str) -> Result<usize, String> {
    let numbered = name.parse::<usize>().ok().filter(|number| (1..=clips.len()).contains(number));
    clips.iter().position(|clip| clip.name == name).or(numbered.map(|number| number - 1)).ok_or_else(|| {
        let hint = suggest(name, clips.iter().map(|clip| clip.name.as_str()).filter(|name| !name.is_empty()));
        format!("there is no clip \"{name}\" among the model's {}{hint}", clips.len())
    })
}
