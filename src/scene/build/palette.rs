//! Builds the palette from its keys, and looks up the colours that a scene names.

use std::collections::BTreeMap;

use super::SceneBuilder;
use super::keys::When;
use crate::cel::colour::{codes_from_light, light_from_codes, oklab_from_light};
use crate::cel::drawing::Pigment;
use crate::cel::error::{Result, suggest};
use crate::cel::limits;
use crate::cel::motion::Track;
use crate::cel::swatches::PaletteIndex;
use crate::formats::gpl::Swatch;
use crate::scene::palette::{Palette, PaletteEntry};
use crate::scene::schema::PaletteKey;
use crate::scene::setting::Spanned;
use crate::scene::values::{ColourName, linear_from_hex};

impl SceneBuilder<'_> {
    pub(super) fn palette(&mut self, keys: &[PaletteKey]) -> Result<Palette> {
        let (mut palette, mut index) = (Palette::default(), PaletteIndex::default());
        let mut sets: Vec<BTreeMap<usize, [u8; 3]>> = vec![BTreeMap::new(); keys.len()];
        let mut labels = Vec::new();
        let mut entry = |names: &mut BTreeMap<String, usize>, name: String| {
            *names.entry(name).or_insert_with_key(|name| {
                labels.push(format!("colour \"{name}\""));
                labels.len() - 1
            })
        };
        // Files come first, so that any key can set a colour by the name that a file gives it.
        for (name, sets) in keys.iter().zip(&mut sets).filter_map(|(key, sets)| Some((key.file.as_ref()?, sets))) {
            let file = self.file(name)?;
            for (number, Swatch { srgb, name }) in self.library.swatches(&file)?.into_iter().enumerate() {
                let entry = entry(&mut index.names, number.to_string());
                name.into_iter()
                    .filter(|name| name.parse::<usize>().is_err())
                    .for_each(|name| _ = index.names.entry(name).or_insert(entry));
                sets.insert(entry, srgb);
            }
            palette.files.push(file);
        }
        for (key, sets) in keys.iter().zip(&mut sets) {
            sets.extend(
                key.colours
                    .iter()
                    .map(|(name, colour)| (entry(&mut index.names, name.clone()), codes_from_light(colour.0))),
            );
            if sets.keys().any(|&entry| entry >= limits::PALETTE_COLOURS) {
                let cause = format_args!("the palette has more than the limit of {} colours", limits::PALETTE_COLOURS);
                return Err(self.refuse(&key.frame, cause));
            }
        }
        let whens: Vec<_> = keys
            .iter()
            .map(|key| When { frame: &key.frame, ease: key.ease, step: &key.step, repeat: &key.repeat })
            .collect();
        let fields: Vec<_> =
            (0..labels.len()).map(|entry| sets.iter().map(|sets| sets.contains_key(&entry)).collect()).collect();
        self.check_keys(&whens, &fields)?;
        for (entry, label) in labels.iter().enumerate() {
            let colours = sets.iter().map(|sets| sets.get(&entry).copied());
            let first = colours.clone().flatten().next().unwrap_or_default();
            let oklab: Track<3> = self.level(
                label,
                &whens,
                colours.map(|codes| Some(oklab_from_light(light_from_codes(codes?)).into())),
            )?;
            index.by_colour.entry(first).or_insert(entry);
            palette.entries.push(PaletteEntry { first, oklab });
        }
        Ok(Palette { index: index.into(), ..palette })
    }

    /// The pigment for a colour that is written as the name of a palette entry or as "#rrggbb".
    pub(super) fn pigment(&self, at: &Spanned<ColourName>) -> Result<Pigment> {
        let (colour, names) = (&at.get_ref().0, &self.palette.index.names);
        if colour.starts_with('#') {
            return Ok(Pigment::Fixed(codes_from_light(
                linear_from_hex(colour).map_err(|cause| self.refuse(at, cause))?,
            )));
        }
        names.get(colour).map(|&entry| Pigment::Entry(entry)).ok_or_else(|| {
            let hint = suggest(colour, names.keys().map(String::as_str).filter(|name| name.parse::<usize>().is_err()));
            let hint = match () {
                () if names.is_empty() => "; write a colour of its own as \"#rrggbb\"".into(),
                () if hint.contains(char::REPLACEMENT_CHARACTER) => {
                    "; the palette's file is not UTF-8, so save it as that".into()
                }
                () => hint,
            };
            self.refuse(at, format_args!("no colour \"{colour}\" in the palette{hint}"))
        })
    }
}
