//! Colours that change with time.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::PlaneStyle;
use crate::cel::colour::{blend, codes_from_light, light_from_codes, light_from_oklab};
use crate::cel::drawing::{Pigment, Tone};
use crate::cel::motion::Track;
use crate::cel::painting::{Cycle, relit};

#[derive(Clone, Debug, Default)]
pub struct Palette {
    pub entries: Vec<PaletteEntry>,
    /// An entry may have several. A number is the index that it has in indexed paintings.
    pub names: BTreeMap<String, usize>,
    /// The first entry that starts as each colour.
    pub by_colour: HashMap<[u8; 3], usize>,
    /// The files that it was read from.
    pub files: Vec<Arc<Path>>,
}

#[derive(Clone, Debug)]
pub struct PaletteEntry {
    /// In the first key that sets it.
    pub first: [u8; 3],
    pub oklab: Track<3>,
}

/// How the colours of a cycle move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cycling {
    Off,
    #[default]
    Stepped,
    Smooth,
}

/// A palette at one instant, in linear light.
#[derive(Clone, Debug, Default)]
pub struct Swatches {
    palette: Arc<Palette>,
    lights: Vec<DVec3>,
}

/// The light of an Oklab track. An ease may overshoot what can be shown.
pub(super) fn light_at(oklab: &Track<3>, frame: f64) -> Option<DVec3> {
    Some(light_from_oklab(oklab.at(frame)?.into()).clamp(DVec3::ZERO, DVec3::ONE))
}

impl Palette {
    pub fn at(self: &Arc<Self>, frame: f64) -> Swatches {
        let lights = (0..self.entries.len()).map(|entry| self.light(Pigment::Entry(entry), frame)).collect();
        Swatches { palette: self.clone(), lights }
    }

    pub fn light(&self, pigment: Pigment, frame: f64) -> DVec3 {
        match pigment {
            Pigment::Entry(entry) => light_at(&self.entries[entry].oklab, frame).unwrap_or_default(),
            Pigment::Art(codes) | Pigment::Fixed(codes) => light_from_codes(codes),
        }
    }

    pub fn numbered(&self, number: usize) -> Option<usize> {
        self.names.get(&number.to_string()).copied()
    }

    /// The first colours of up to 256 entries, each numbered one at its number.
    pub fn as_indexed(&self) -> Vec<[u8; 3]> {
        let mut entries: Vec<_> = (0..256).map(|number| self.numbered(number)).collect();
        let mut others =
            (0..self.entries.len()).filter(|entry| !entries.contains(&Some(*entry))).collect::<Vec<_>>().into_iter();
        entries.iter_mut().filter(|entry| entry.is_none()).for_each(|entry| *entry = others.next());
        entries.truncate(entries.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        // A number that is not used repeats a later one, and so would be chosen before it.
        let mut later = [0; 3];
        let mut colours: Vec<_> = entries
            .iter()
            .rev()
            .map(|entry| {
                later = entry.map_or(later, |entry| self.entries[entry].first);
                later
            })
            .collect();
        colours.reverse();
        colours
    }
}

impl Swatches {
    pub fn light(&self, pigment: Pigment) -> DVec3 {
        match pigment {
            Pigment::Entry(entry) => self.lights.get(entry).copied().unwrap_or_default(),
            Pigment::Art(codes) | Pigment::Fixed(codes) => light_from_codes(codes),
        }
    }

    /// On a plane, art's colours follow their ties, or else the entries that start as they are.
    pub fn light_on(&self, pigment: Pigment, style: &PlaneStyle) -> DVec3 {
        let followed = |codes: [u8; 3]| {
            let tied = style.ties.iter().find(|(tied, _)| *tied == codes).map(|&(_, pigment)| pigment);
            tied.or_else(|| self.palette.by_colour.get(&codes).map(|&entry| Pigment::Entry(entry)))
        };
        self.light(match pigment {
            Pigment::Art(codes) if style.follows_palette => followed(codes).unwrap_or(pigment),
            _ => pigment,
        })
    }

    pub fn tone(&self, Tone { pigments, progress }: Tone, style: &PlaneStyle) -> DVec3 {
        match pigments.map(|pigment| self.light_on(pigment, style)) {
            [from, to] if from == to => from,
            ends => blend(ends, progress.into()),
        }
    }

    /// What each index of a painting shows, `seconds` into the film.
    pub fn indexed(&self, own: &[[u8; 3]], style: &PlaneStyle, cycles: &[Cycle], seconds: f64) -> [Vec3; 256] {
        let (follows, cycling, cycles) =
            (style.follows_palette, style.cycling, style.cycles.as_deref().unwrap_or(cycles));
        let pigment = |index: usize| match self.palette.numbered(index).filter(|_| follows) {
            Some(entry) => Pigment::Entry(entry),
            None => Pigment::Art(own.get(index).copied().unwrap_or_default()),
        };
        let ties: Vec<_> =
            style.ties.iter().map(|&(codes, pigment)| [codes, codes_from_light(self.light(pigment))]).collect();
        let mut lights: [_; 256] = std::array::from_fn(|index| match own.get(index) {
            Some(&codes) if follows && !ties.is_empty() => relit(codes, &ties),
            _ => self.light_on(pigment(index), style),
        });
        for cycle in cycles.iter().filter(|_| cycling != Cycling::Off) {
            let range = &mut lights[usize::from(cycle.range[0])..=usize::from(cycle.range[1])];
            // A step that falls on a frame is taken on it, however the time is rounded.
            let steps = cycle.steps_per_second.abs() * seconds + 1e-6;
            let (before, way) = (range.to_vec(), cycle.steps_per_second.signum());
            for (index, light) in range.iter_mut().enumerate() {
                let after = |steps: f64| before[(index as f64 - way * steps).rem_euclid(before.len() as f64) as usize];
                let ends = [steps.floor(), steps.floor() + 1.0].map(after);
                *light = if cycling == Cycling::Smooth { blend(ends, steps - steps.floor()) } else { ends[0] };
            }
        }
        lights.map(|light| light.as_vec3())
    }
}
