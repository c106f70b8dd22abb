//! Assets, which are the things that the disk controller loads or prepares.

use std::sync::Arc;

use super::extents::Extents;
use crate::animate::bodies::World;
use crate::animate::figure::Weights;
use crate::animate::inbetween::{CorrectedTween, Flow, MatchPlan, Tween};
use crate::animate::opaquing::Opaquing;
use crate::animate::solid::PreparedModel;
use crate::cel::drawing::{Cel, Drawing, ErrorStep, Ranks, step_within};
use crate::cel::error::Error;
use crate::cel::painting::Painting;

/// The result of making an [`AssetKey`](super::AssetKey). Clones share the data.
#[derive(Clone, Debug)]
pub enum Asset {
    Drawing(Arc<Drawing>),
    Cel(Arc<Cel>),
    Plan(Arc<MatchPlan>),
    Tween(Arc<Tween>),
    Flow(Arc<Flow>),
    Corrected(Arc<CorrectedTween>),
    Opaquing(Arc<Opaquing>),
    Painting(Arc<Painting>),
    Model(Arc<PreparedModel>),
    Extents(Arc<PreparedModel>, Arc<Extents>),
    Weights(Arc<Weights>),
    Checkpoint(Arc<World>),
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
            Self::Corrected(corrected) => corrected.bytes(),
            Self::Opaquing(opaquing) => opaquing.bytes(),
            Self::Painting(painting) => painting.bytes(),
            Self::Model(prepared) => prepared.bytes(),
            Self::Weights(weights) => weights.bytes(),
            Self::Checkpoint(world) => world.bytes(),
            Self::Extents(..) | Self::Failed(_) => 0,
        }
    }

    /// The ranks by which the asset's lines are simplified, which are worked out on first use. Only a cel, a tween or a
    /// flow has them.
    pub fn ranks(&self) -> Option<&Ranks> {
        match self {
            Self::Cel(cel) => Some(cel.ranks()),
            Self::Tween(tween) => Some(tween.ranks()),
            Self::Flow(flow) => Some(flow.ranks()),
            _ => None,
        }
    }

    pub fn point_count(&self) -> usize {
        match self {
            Self::Cel(cel) => cel.points.len(),
            Self::Tween(tween) => tween.point_count(),
            Self::Flow(flow) => flow.point_count(),
            Self::Corrected(corrected) => corrected.point_count(),
            _ => 0,
        }
    }

    /// The coarsest step of simplification that moves no line by more than `error` units, and drops no line.
    pub fn step_within(&self, error: f64) -> ErrorStep {
        self.ranks().map_or(ErrorStep::MAX, |ranks| ranks.sparing).min(step_within(error))
    }

    pub fn thinned(&self, step: ErrorStep) -> Self {
        match self {
            Self::Cel(cel) => Self::Cel(cel.thinned(step).into()),
            Self::Tween(tween) => Self::Tween(tween.thinned(step).into()),
            Self::Flow(flow) => Self::Flow(flow.thinned(step).into()),
            other => other.clone(),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Cel(a), Self::Cel(b)) => Arc::ptr_eq(a, b),
            (Self::Tween(a), Self::Tween(b)) => Arc::ptr_eq(a, b),
            (Self::Flow(a), Self::Flow(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}
