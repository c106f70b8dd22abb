//! The palette and the tint, which are colours that change with time.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use crate::cel::colour::{light_from_codes, light_from_oklab, oklab_from_light};
use crate::cel::drawing::Pigment;
use crate::cel::motion::{Timing, Track};
use crate::cel::swatches::{PaletteIndex, Swatches};

/// The scene's named colours, each of which can be keyed.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    pub entries: Vec<PaletteEntry>,
    pub index: Arc<PaletteIndex>,
    /// The files that it was read from.
    pub files: Vec<Arc<Path>>,
}

/// One colour of the palette, as a track in Oklab.
#[derive(Clone, Debug)]
pub struct PaletteEntry {
    /// The entry's sRGB colour in the first key that sets it.
    pub first: [u8; 3],
    pub oklab: Track<3>,
}

/// The colour of an Oklab track at `frame`, in linear light. It is clamped, since an ease may overshoot.
fn light_at(oklab: &Track<3>, frame: f64) -> Option<DVec3> {
    Some(light_from_oklab(oklab.at(frame)?.into()).clamp(DVec3::ZERO, DVec3::ONE))
}

impl Palette {
    pub fn at(&self, frame: f64) -> Swatches {
        let lights = (0..self.entries.len()).map(|entry| self.light(Pigment::Entry(entry), frame)).collect();
        Swatches { index: self.index.clone(), lights }
    }

    pub fn light(&self, pigment: Pigment, frame: f64) -> DVec3 {
        match pigment {
            Pigment::Entry(entry) => light_at(&self.entries[entry].oklab, frame).unwrap_or_default(),
            Pigment::Art(codes) | Pigment::Fixed(codes) => light_from_codes(codes),
        }
    }

    /// The first colours of up to 256 entries, for indexing a painting. An entry named by a number goes at that index.
    pub fn as_indexed(&self) -> Vec<[u8; 3]> {
        let mut entries: Vec<_> = (0..256).map(|number| self.index.numbered(number)).collect();
        let mut others =
            (0..self.entries.len()).filter(|entry| !entries.contains(&Some(*entry))).collect::<Vec<_>>().into_iter();
        entries.iter_mut().filter(|entry| entry.is_none()).for_each(|entry| *entry = others.next());
        entries.truncate(entries.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        // An unused index repeats the next colour, and so a search for that colour would find the unused index first.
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

/// A plane's keyed tint. Each key's colour may be a palette entry, which may itself be changing.
#[derive(Clone, Debug, Default)]
pub struct Tint {
    pub timing: Timing,
    pub pigments: Vec<Pigment>,
}

impl Tint {
    /// The tint at `frame`, in linear light. With no keys it is white.
    pub fn at(&self, frame: f64, palette: &Palette) -> DVec3 {
        let oklabs = self.pigments.iter().map(|&pigment| oklab_from_light(palette.light(pigment, frame)).into());
        light_at(&Track::timed(self.timing.clone(), oklabs.collect()), frame).unwrap_or(DVec3::ONE)
    }
}
