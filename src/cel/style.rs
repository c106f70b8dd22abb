//! How a plane is drawn, apart from whatever its keys change.

use super::drawing::Pigment;
use super::painting::Cycle;

/// The settings of a plane that the display needs.
#[derive(Clone, Debug)]
pub struct PlaneStyle {
    /// Whether its paint hides the lines behind it on the scope.
    pub hides: bool,
    /// Whether it only adds light to what is behind it.
    pub glows: bool,
    pub follows_palette: bool,
    /// Each tied colour of the plane's art, with the pigment that it stands for.
    pub ties: Vec<([u8; 3], Pigment)>,
    /// The colour of all the plane's lines, in place of their own.
    pub ink: Option<Pigment>,
    /// The colour of all its lines on a scope with three guns, and for a laser.
    pub beam: Option<Pigment>,
    /// Whether its paintings repeat, across and down.
    pub tile: [bool; 2],
    /// Whether its paintings' pixels stay square when enlarged.
    pub is_crisp: bool,
    pub cycling: Cycling,
    /// Colour cycles to use in place of a painting's own.
    pub cycles: Option<Vec<Cycle>>,
}

impl Default for PlaneStyle {
    fn default() -> Self {
        Self {
            hides: true,
            glows: false,
            follows_palette: true,
            ties: Vec::new(),
            ink: None,
            beam: None,
            tile: [false; 2],
            is_crisp: false,
            cycling: Cycling::default(),
            cycles: None,
        }
    }
}

/// How the colours of a cycle move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cycling {
    Off,
    #[default]
    Stepped,
    Smooth,
}
