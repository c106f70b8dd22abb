//! Builds what the artist says of the way from one key to the next: hints, arcs and breakdowns.

use std::collections::BTreeMap;

use super::keys::When;
use super::{ABOVE_ZERO, SceneBuilder};
use crate::animate::inbetween::{Hint, Method, PartArc};
use crate::cel::error::Result;
use crate::cel::motion::Ease;
use crate::scene::schema::{ArcTable, ArtKey, HintTable, PlaneTable};
use crate::scene::setting::Spanned;
use crate::scene::{Breakdown, Plane};

impl SceneBuilder<'_> {
    /// Finds the breakdowns among a plane's keys, and takes their entries out of `art`. A key with `between` is a full key
    /// if it has no inbetween to replace, or has settings that only a full key can have.
    pub(super) fn breakdowns(
        &self,
        keys: &[ArtKey],
        whens: &[When],
        art: &mut [Option<usize>],
    ) -> Result<Vec<Breakdown>> {
        let is_plain = |key: &ArtKey| {
            key.ease.is_none()
                && key.step.is_none()
                && key.repeat.is_none()
                && key.hints.is_empty()
                && key.arcs.is_empty()
        };
        let drawn = Vec::from_iter(art.iter().enumerate().filter_map(|(index, art)| Some((index, (*art)?))));
        let (mut breakdowns, mut key) = (Vec::new(), 0);
        let runs =
            Vec::from_iter(drawn.chunk_by(|_, &(next, _)| keys[next].between.is_some() && is_plain(&keys[next])));
        for (index, run) in runs.iter().enumerate() {
            let ((first, from), next) = (run[0], runs.get(index + 1).map(|next| next[0].1));
            let shares =
                run[1..].iter().map(|&(own, _)| self.optional("between", &keys[own].between, 1e-6..=1.0 - 1e-6));
            let shares: Vec<f64> = shares.filter_map(Result::transpose).collect::<Result<_>>()?;
            let has_inbetweens = next.is_some_and(|to| to != from || !keys[first].hints.is_empty())
                && whens[first].ease.is_none_or(|ease| ease.0 != Ease::Hold)
                && run.iter().map(|own| own.1).chain(next).all(|art| self.art[art].is_drawing());
            if !has_inbetweens || !shares.is_sorted_by(|a, b| a < b) {
                key += run.len();
                continue;
            }
            for (&(own, drawing), taken_at) in run[1..].iter().zip(shares) {
                let seeds = keys[own].seeds.iter().zip(0..).map(|(seed, number)| self.seed(seed, number));
                let (frame, seeds) = (keys[own].frame.get_ref().0, seeds.collect::<Result<_>>()?);
                breakdowns.push(Breakdown { key, frame, taken_at, art: drawing, seeds });
                art[own] = None;
            }
            key += 1;
        }
        Ok(breakdowns)
    }

    /// Builds a list that a key has for the way to the next, for each key that has one.
    fn on_the_way<T, U>(
        &self,
        (table, plane): (&PlaneTable, &Plane),
        name: &str,
        list: fn(&ArtKey) -> &[Spanned<T>],
        build: impl Fn(&Spanned<T>) -> Result<U>,
    ) -> Result<BTreeMap<usize, Vec<U>>> {
        let (mut lists, mut drawn) = (BTreeMap::new(), 0);
        for key in &table.key {
            drawn += usize::from(key.art.is_some());
            let Some(first) = list(key).first() else { continue };
            if key.art.is_none() {
                return Err(
                    self.refuse(first, format_args!("{name} start from this key's drawing, so it needs \"art\""))
                );
            }
            if drawn == plane.drawing_count() {
                let cause =
                    format_args!("{name} lead to the next drawing, and this is the last: put them on the key before");
                return Err(self.refuse(first, cause));
            }
            lists.insert(plane.key_of_drawing(drawn - 1).0, list(key).iter().map(&build).collect::<Result<_>>()?);
        }
        Ok(lists)
    }

    /// The hints of each key that has any.
    pub(super) fn hints(&self, table: &PlaneTable, plane: &Plane) -> Result<BTreeMap<usize, Vec<Hint>>> {
        self.on_the_way(
            (table, plane),
            "hints",
            |key| &key.hints,
            |at| {
                if plane.method == Method::Linear {
                    let cause =
                        "inbetween = \"linear\" pairs strokes in drawing order and takes no hints; use \"auto\"";
                    return Err(self.refuse(at, cause));
                }
                let HintTable { from, to, layer } = at.get_ref();
                Ok(Hint {
                    points: [from.0, to.0].map(|[x, y]| kurbo::Point::new(x, y)),
                    layer: self.optional("a hint's layer", layer, 1.0..=99.0)?.map(|layer| layer.round() as u32),
                    line: self.lines.at(at.span().start),
                })
            },
        )
    }

    /// The arcs of each key that has any.
    pub(super) fn arcs(&self, table: &PlaneTable, plane: &Plane) -> Result<BTreeMap<usize, Vec<PartArc>>> {
        self.on_the_way(
            (table, plane),
            "arcs",
            |key| &key.arcs,
            |at| {
                let ArcTable { at, bend, lead, reach } = at.get_ref();
                Ok(PartArc {
                    at: (at.0[0], at.0[1]).into(),
                    bend: bend.map_or([0.0; 2], |bend| bend.0),
                    lead: self.optional("an arc's lead", lead, -1.0..=1.0)?.unwrap_or_default(),
                    reach: self.optional("an arc's reach", reach, ABOVE_ZERO)?,
                })
            },
        )
    }
}
