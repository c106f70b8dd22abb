//! The things that the disk controller has made.

use std::sync::Arc;

use crate::drawing::{Cel, Drawing};
use crate::error::Error;
use crate::figure::Weights;
use crate::inbetween::{Flow, Plan, Tween};
use crate::opaquing::Opaquing;
use crate::painting::Painting;
use crate::scene::Extents;
use crate::solid::Maquette;

/// What an [`Order`](super::orders::Order) comes to.
#[derive(Clone, Debug)]
pub enum Stock {
    Drawing(Arc<Drawing>),
    Cel(Arc<Cel>),
    Plan(Arc<Plan>),
    Tween(Arc<Tween>),
    Flow(Arc<Flow>),
    Opaquing(Arc<Opaquing>),
    Painting(Arc<Painting>),
    Model(Arc<Maquette>),
    Extents(Arc<Maquette>, Arc<Extents>),
    Weights(Arc<Weights>),
    Failed(Error),
}

impl Stock {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Drawing(drawing) => drawing.bytes(),
            Self::Cel(cel) => cel.bytes(),
            Self::Tween(tween) => tween.bytes(),
            Self::Plan(plan) => plan.bytes(),
            Self::Flow(flow) => flow.bytes(),
            Self::Opaquing(opaquing) => opaquing.bytes(),
            Self::Painting(painting) => painting.bytes(),
            Self::Model(maquette) => maquette.bytes(),
            Self::Weights(weights) => weights.bytes(),
            Self::Extents(..) | Self::Failed(_) => 0,
        }
    }
}
