//! Three-dimensional scenes, and their pictures on a plane.
//!
//! A [`Model`] binds [`Surface`]s to a [`Hierarchy`] that a [`ModelClip`] moves, and `mannequin` builds one for a bare
//! skeleton. A [`Fountain`] is a particle system. `view` draws either as a cel, through a [`ModelCamera`].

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
