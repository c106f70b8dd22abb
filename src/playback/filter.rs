//! Cutting a frame's drawings down, by their error on the screen.

use std::sync::Arc;

use super::orders::Stock;
use crate::drawing::{Ranks, Step, step_within};

/// How far a frame's drawings are cut down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Filter {
    #[default]
    None,
    /// No line moves by more than this many pixels.
    Within(f64),
    /// As little as leaves no more than this many points.
    Points(usize),
}

impl Stock {
    /// `None` for what is not drawn. They are worked out now, if they were not when it was made.
    pub(super) fn ranks(&self) -> Option<&Ranks> {
        match self {
            Self::Cel(cel) => Some(cel.ranks()),
            Self::Tween(tween) => Some(tween.ranks()),
            Self::Flow(flow) => Some(flow.ranks()),
            _ => None,
        }
    }

    pub(super) fn point_count(&self) -> usize {
        match self {
            Self::Cel(cel) => cel.points.len(),
            Self::Tween(tween) => tween.point_count(),
            Self::Flow(flow) => flow.point_count(),
            _ => 0,
        }
    }

    pub(super) fn thinned(&self, step: Step) -> Self {
        match self {
            Self::Cel(cel) => Self::Cel(cel.thinned(step).into()),
            Self::Tween(tween) => Self::Tween(tween.thinned(step).into()),
            Self::Flow(flow) => Self::Flow(flow.thinned(step).into()),
            other => other.clone(),
        }
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Cel(a), Self::Cel(b)) => Arc::ptr_eq(a, b),
            (Self::Tween(a), Self::Tween(b)) => Arc::ptr_eq(a, b),
            (Self::Flow(a), Self::Flow(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// The step for each plane that gives them all one error on the screen, the least that leaves no
/// more than `points`. Each comes with its pixels to a unit. `None` if they fit as they are.
pub fn steps_for(points: usize, planes: &[(Stock, f64)]) -> Option<Vec<Step>> {
    if planes.iter().map(|(stock, _)| stock.point_count()).sum::<usize>() <= points {
        return None;
    }
    let steps = |common: Step| planes.iter().map(move |(_, magnification)| common + step_within(magnification.recip()));
    let count = |common: Step| -> usize {
        planes.iter().zip(steps(common)).filter_map(|((stock, _), step)| Some(stock.ranks()?.count(step))).sum()
    };
    let commons: Vec<_> = (step_within(1e-3)..step_within(1e30)).collect();
    Some(steps(commons[commons.partition_point(|&common| count(common) > points).min(commons.len() - 1)]).collect())
}
