//! Three-dimensional scenes, and their pictures on a plane.

mod clip;
mod fountain;
mod hierarchy;
mod mannequin;
mod model;
mod surface;
mod view;

pub use clip::{AnimationChannel, Interpolation, ModelClip, Property};
pub use fountain::{Droplet, Fountain};
pub use hierarchy::{Hierarchy, Node, NodeTransform};
pub use mannequin::{Anatomy, mannequin, reference, upright};
pub use model::{Binding, Influences, Model, Skin};
pub use surface::{Surface, Texture};
pub use view::{ModelCamera, PreparedModel, spray};
