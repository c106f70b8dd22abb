//! The things that the disk controller has made.

use std::sync::Arc;

use crate::animate::figure::Weights;
use crate::animate::inbetween::{Flow, MatchPlan, Tween};
use crate::animate::opaquing::Opaquing;
use crate::animate::solid::PreparedModel;
use crate::cel::drawing::{Cel, Drawing};
use crate::cel::error::Error;
use crate::cel::painting::Painting;
use crate::scene::Extents;

/// What an [`Order`](super::orders::Order) comes to.
#[derive(Clone, Debug)]
pub enum Asset {
    Drawing(Arc<Drawing>),
    Cel(Arc<Cel>),
    Plan(Arc<MatchPlan>),
    Tween(Arc<Tween>),
    Flow(Arc<Flow>),
    Opaquing(Arc<Opaquing>),
    Painting(Arc<Painting>),
    Model(Arc<PreparedModel>),
    Extents(Arc<PreparedModel>, Arc<Extents>),
    Weights(Arc<Weights>),
    Failed(Error),
}

impl Asset {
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
