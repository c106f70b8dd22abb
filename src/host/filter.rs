//! Cutting a frame's drawings down, by their error on the screen.

use crate::cel::drawing::{ErrorStep, step_within};
use crate::disk::Asset;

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

impl From<Option<usize>> for Filter {
    fn from(budget: Option<usize>) -> Self {
        budget.map_or(Self::None, Self::Points)
    }
}

/// A plane's stock, as it falls on the screen.
pub struct FilterInput {
    pub asset: Asset,
    /// Pixels to a unit.
    pub magnification: f64,
    pub is_in_view: bool,
}

impl FilterInput {
    /// The step for an error of `on_screen`, which is a step in pixels. What is out of sight goes first.
    fn step(&self, on_screen: ErrorStep, may_lose_lines: bool) -> ErrorStep {
        let step = on_screen + step_within(if self.is_in_view { 1.0 } else { 1e9 } / self.magnification);
        self.asset.ranks().filter(|_| self.is_in_view && !may_lose_lines).map_or(step, |ranks| step.min(ranks.sparing))
    }
}

/// The step for each plane that gives them all one error on the screen, the least that leaves no
/// more than `points`. `None` if they fit as they are.
pub fn steps_for(points: usize, planes: &[FilterInput]) -> Option<Vec<ErrorStep>> {
    /// No line in sight is lost until the rest have moved this far.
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
