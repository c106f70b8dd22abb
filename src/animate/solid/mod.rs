//! Three-dimensional scenes, and their pictures on a plane.

mod clip;
mod fountain;
mod hierarchy;
mod mannequin;
mod model;
mod surface;
mod view;

pub use clip::{Channel, Clip, Interpolation, Property};
pub use fountain::{Drop, Fountain};
pub use hierarchy::{Hierarchy, Node, Stance};
pub use mannequin::{Anatomy, mannequin, reference, upright};
pub use model::{Binding, Influences, Model, Skin};
pub use surface::{Surface, Texture};
pub use view::{Maquette, Shot, spray};
