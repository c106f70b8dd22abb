//! A plane's art keys.

use std::collections::BTreeMap;

use toml::Spanned;

use super::Builder;
use super::keys::When;
use crate::error::{Result, suggest};
use crate::formats::svg::Part;
use crate::inbetween::{Hint, Method};
use crate::motion::{Repeat, Timing};
use crate::scene::Art;
use crate::scene::schema::{ArtKey, HintTable, PlaneTable};
use crate::scene::values::linear_from_hex;

impl Builder<'_> {
    /// When the drawings fall, and each one's index into the scene's art.
    pub(super) fn drawings(&mut self, table: &PlaneTable) -> Result<(Timing, Vec<usize>)> {
        let whens: Vec<_> = table
            .key
            .iter()
            .map(|key| When { frame: &key.frame, ease: key.ease, step: &key.step, repeat: &key.repeat })
            .collect();
        let mut repeats = table.key.iter().filter_map(|key| key.repeat.as_ref());
        if let Some(at) = repeats.find(|repeat| repeat.get_ref().0 == Repeat::Advance) {
            return Err(self.refuse(at, "drawings cannot advance: let them \"loop\", and advance the plane's moves"));
        }
        self.check_keys(&whens, &[table.key.iter().map(|key| key.art.is_some()).collect()])?;
        let crop = table.crop.unwrap_or(true);
        let art = table.key.iter().map(|key| self.art_key(key, crop)).collect::<Result<Vec<_>>>()?;
        self.track("art", &whens, art)
    }

    /// The hints of each drawing that has any, by its index among the drawings.
    pub(super) fn hints(&self, table: &PlaneTable, method: Method) -> Result<BTreeMap<usize, Vec<Hint>>> {
        let drawings = table.key.iter().filter(|key| key.art.is_some()).count();
        let (mut hints, mut drawn) = (BTreeMap::new(), 0);
        for key in &table.key {
            drawn += usize::from(key.art.is_some());
            let Some(first) = key.hints.first() else { continue };
            let fault = match method {
                _ if key.art.is_none() => Some("hints start from this key's drawing, so it needs \"art\""),
                _ if drawn == drawings => {
                    Some("hints lead to the next drawing, and this is the last: put them on the key before")
                }
                Method::Linear => {
                    Some("inbetween = \"linear\" pairs strokes in drawing order and takes no hints; use \"auto\"")
                }
                Method::Auto => None,
            };
            if let Some(cause) = fault {
                return Err(self.refuse(first, cause));
            }
            let hint = |at: &Spanned<HintTable>| Hint {
                points: [at.get_ref().from.0, at.get_ref().to.0].map(|[x, y]| kurbo::Point::new(x, y)),
                line: self.lines.at(at.span().start),
            };
            hints.insert(drawn - 1, key.hints.iter().map(hint).collect());
        }
        Ok(hints)
    }

    /// The key's index into the scene's art, if it has a drawing.
    fn art_key(&mut self, key: &ArtKey, crop: bool) -> Result<Option<usize>> {
        for seed in &key.seeds {
            let colour = seed.colour.get_ref();
            if colour.starts_with('#') {
                linear_from_hex(colour).map_err(|cause| self.refuse(&seed.colour, cause))?;
            } else if !self.colours.contains(colour.as_str()) {
                let hint = suggest(colour, self.colours.iter().copied());
                return Err(self.refuse(&seed.colour, format_args!("no colour \"{colour}\" in the palette{hint}")));
            }
        }
        let Some(name) = &key.art else {
            let sets_nothing = key.seeds.is_empty() || key.layer.is_some();
            return if sets_nothing { Err(self.refuse(&key.frame, "this key needs \"art\"")) } else { Ok(None) };
        };
        let part = key.layer.as_ref().map_or(Part::Whole, |layer| layer.get_ref().0.clone());
        let identity = (name.get_ref().clone(), part.clone(), crop);
        if let Some(&id) = self.art_ids.get(&identity) {
            return Ok(Some(id));
        }
        let source = (self.locate)(name.get_ref()).map_err(|cause| self.refuse(name, cause))?;
        let line = self.lines.at(key.layer.as_ref().map_or(name.span(), Spanned::span).start);
        self.art_ids.insert(identity, self.art.len());
        self.art.push(Art { source, part, crop, named_at: Some((self.path.clone(), line)) });
        Ok(Some(self.art.len() - 1))
    }
}
