//! A palette's colours at one instant, and how art finds its colours among them.

use glam::DVec3;

use glam::Vec3;

use std::collections::BTreeMap;

use std::collections::HashMap;

use std::sync::Arc;

use super::colour::{blend, codes_from_light, light_from_codes};
use super::drawing::{Pigment, Tone};
use super::painting::{Cycle, relit};
use super::style::{Cycling, PlaneStyle};

/// The tables that find a palette's entry by name or by colour. They do not change with time.
#[derive(Clone, Debug, Default)]
pub struct PaletteIndex {
    /// The entry for each name. An entry may have several, and a number among them is its index in indexed paintings.
    pub names: BTreeMap<String, usize>,
    /// For each colour, the first entry whose starting colour it is.
    pub by_colour: HashMap<[u8; 3], usize>,
}

impl PaletteIndex {
    pub fn numbered(&self, number: usize) -> Option<usize> {
        self.names.get(&number.to_string()).copied()
    }
}

/// A palette at one instant, in linear light.
#[derive(Clone, Debug, Default)]
pub struct Swatches {
    pub index: Arc<PaletteIndex>,
    /// The colour of each entry.
    pub lights: Vec<DVec3>,
}

impl Swatches {
    pub fn light(&self, pigment: Pigment) -> DVec3 {
        match pigment {
            Pigment::Entry(entry) => self.lights.get(entry).copied().unwrap_or_default(),
            Pigment::Art(codes) | Pigment::Fixed(codes) => light_from_codes(codes),
        }
    }

    /// A pigment's light on a plane. A colour of the art follows its tie, or else the entry that starts as that colour.
    pub fn light_on(&self, pigment: Pigment, style: &PlaneStyle) -> DVec3 {
        let followed = |codes: [u8; 3]| {
            let tied = style.ties.iter().find(|(tied, _)| *tied == codes).map(|&(_, pigment)| pigment);
            tied.or_else(|| self.index.by_colour.get(&codes).map(|&entry| Pigment::Entry(entry)))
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

    /// The light that each index of a painting shows, `seconds` into the film. `own` is the painting's own palette.
    pub fn indexed(&self, own: &[[u8; 3]], style: &PlaneStyle, cycles: &[Cycle], seconds: f64) -> [Vec3; 256] {
        let (follows, cycling, cycles) =
            (style.follows_palette, style.cycling, style.cycles.as_deref().unwrap_or(cycles));
        let pigment = |index: usize| match self.index.numbered(index).filter(|_| follows) {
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
            // The 1e-6 makes a step that falls exactly on a frame happen on that frame, however the time is rounded.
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
