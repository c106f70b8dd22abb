//! Remembers how a plane's earlier drawings were coloured, so that one which is shown again keeps its colours.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Opaquing, Region, Seed};
use crate::cel::limits;

/// The colouring that a drawing had when it was last shown.
#[derive(Debug)]
struct PastShowing {
    /// The identity of its art.
    art: u64,
    regions: Vec<Region>,
    /// Every seed with a lower number than this had been applied by then.
    sown: usize,
}

/// The colourings of the drawings that a plane has shown most recently.
#[derive(Clone, Debug, Default)]
pub struct PaintHistory {
    /// One showing for each drawing, with the latest last.
    showings: Vec<Arc<PastShowing>>,
    /// One more than the highest number of any seed that has been applied.
    sown: usize,
    /// The numbers of the seeds that later ones have painted over.
    replaced: BTreeSet<usize>,
}

impl PaintHistory {
    /// Adds a showing of `art`, in which `seeds` changed its regions from `before` to `after`.
    pub fn with(mut self, art: u64, seeds: &[Seed], [before, after]: [&[Region]; 2]) -> Self {
        let numbers = |regions: &[Region]| regions.iter().map(|region| region.seed.number).collect::<BTreeSet<_>>();
        self.replaced.extend(numbers(before).difference(&numbers(after)));
        self.sown = seeds.iter().fold(self.sown, |sown, seed| sown.max(seed.number + 1));
        self.showings.retain(|showing| showing.art != art);
        self.showings.drain(..(self.showings.len() + 1).saturating_sub(limits::REMEMBERED_DRAWINGS));
        self.showings.push(PastShowing { art, regions: after.into(), sown: self.sown }.into());
        self
    }

    /// The colouring of `art`, if it has been shown before, updated with any seeds that have been applied since. Only
    /// if there are such seeds is `handed_on` called to carry them to this key, and `add_seeds` to colour the drawing.
    pub fn recall(
        &self,
        art: u64,
        handed_on: impl FnOnce() -> Opaquing,
        add_seeds: impl FnOnce(&[Seed]) -> Opaquing,
    ) -> Option<Opaquing> {
        let showing = self.showings.iter().find(|showing| showing.art == art)?;
        if showing.sown == self.sown {
            return Some(Opaquing { regions: showing.regions.clone(), ..Opaquing::default() });
        }
        let old = showing.regions.iter().map(|region| region.seed).filter(|seed| !self.replaced.contains(&seed.number));
        Some(add_seeds(&old.chain(handed_on().seeds().filter(|seed| seed.number >= showing.sown)).collect::<Vec<_>>()))
    }
}
