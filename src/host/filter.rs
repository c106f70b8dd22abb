//! Filtering: dropping points from a frame's drawings, by the error that this causes on the screen.

use crate::cel::drawing::{ErrorStep, step_within};
use crate::disk::Asset;

/// How much a frame's drawings are simplified.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Filter {
    #[default]
    None,
    /// No line moves by more than this many pixels.
    Within(f64),
    /// Lines are simplified just enough to leave no more than this many points.
    Points(usize),
}

impl From<Option<usize>> for Filter {
    fn from(budget: Option<usize>) -> Self {
        budget.map_or(Self::None, Self::Points)
    }
}

/// A plane's asset, and how it falls on the screen.
pub struct FilterInput {
    pub asset: Asset,
    /// The pixels on the screen for each unit of the cel.
    pub magnification: f64,
    pub is_in_view: bool,
}

impl FilterInput {
    /// Converts `on_screen`, an error step in pixels, to the plane's own units. A plane that is out of view gets a far
    /// coarser step, so that it loses its points first.
    fn step(&self, on_screen: ErrorStep, may_lose_lines: bool) -> ErrorStep {
        let step = on_screen + step_within(if self.is_in_view { 1.0 } else { 1e9 } / self.magnification);
        self.asset.ranks().filter(|_| self.is_in_view && !may_lose_lines).map_or(step, |ranks| step.min(ranks.sparing))
    }
}

/// Chooses a step for each plane, so that all have the same error on the screen: the least error that leaves no more
/// than `points`. Returns `None` if the planes fit as they are.
pub fn steps_for(points: usize, planes: &[FilterInput]) -> Option<Vec<ErrorStep>> {
    /// No line in view is dropped altogether until the error on the screen is more than this.
    const SPARING_PX: f64 = 4.0;
    if planes.iter().map(|plane| plane.asset.point_count()).sum::<usize>() <= points {
        return None;
    }
    let steps =
        |common: ErrorStep| planes.iter().map(move |plane| plane.step(common, common > step_within(SPARING_PX)));
    let count = |common: ErrorStep| -> usize {
        planes.iter().zip(steps(common)).filter_map(|(plane, step)| Some(plane.asset.ranks()?.count(step))).sum()
    };
    let (mut fine, mut coarse) = (step_within(1e-9), step_within(1e30));
    while coarse - fine > 1 {
        let middle = fine.midpoint(coarse);
        *(if count(middle) > points { &mut fine } else { &mut coarse }) = middle;
    }
    Some(steps(coarse).collect())
}
