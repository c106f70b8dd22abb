//! Builds the settings of the colour look, for the film and for each plane, and each plane's seeds.

use super::{ABOVE_ZERO, SceneBuilder};
use crate::animate::opaquing::Seed;
use crate::cel::colour::codes_from_light;
use crate::cel::display_list::Haze;
use crate::cel::drawing::Pigment;
use crate::cel::error::Result;
use crate::cel::limits;
use crate::cel::painting::{Cycle, Indexing};
use crate::cel::style::PlaneStyle;
use crate::scene::schema::{self, PlaneTable, SceneFile};
use crate::scene::setting::Spanned;
use crate::scene::values::linear_from_hex;
use crate::scene::{ColourSettings, Plane, SeedKey, Seeding};

impl SceneBuilder<'_> {
    pub(super) fn colour_settings(&self, file: &SceneFile) -> Result<ColourSettings> {
        let (usual, table) = (ColourSettings::default(), &file.colour);
        let background = file.background.as_ref().map_or(Ok(usual.background), |colour| self.pigment(colour))?;
        let haze = match &table.haze_depth {
            Some(depth) => {
                let start_depth =
                    self.optional("haze_start", &table.haze_start, 0.0..=limits::MAGNITUDE)?.unwrap_or(0.0);
                Some(Haze {
                    colour: table.haze.as_ref().map_or(Ok(background), |colour| self.pigment(colour))?,
                    start_depth,
                    half_depth: self.within(
                        "haze_depth",
                        depth,
                        start_depth + ABOVE_ZERO.start()..=limits::MAGNITUDE,
                    )?,
                })
            }
            None => None,
        };
        let cause = "haze needs \"haze_depth\": the distance at which half of a plane's colour is lost";
        match (haze, &table.haze, &table.haze_start) {
            (None, Some(at), _) => return Err(self.refuse(at, cause)),
            (None, _, Some(at)) => return Err(self.refuse(at, cause)),
            _ => {}
        }
        let memory = self.optional("memory, in MiB,", &table.memory, 1.0..=1e6)?;
        Ok(ColourSettings {
            is_editable: false,
            background,
            is_srgb: table.blend.map_or(usual.is_srgb, |blend| blend.0),
            haze,
            shutter: self.optional("shutter, in degrees,", &table.shutter, 0.0..=360.0)?.unwrap_or(0.0) / 360.0,
            samples: self
                .optional("samples", &table.samples, 2.0..=64.0)?
                .map_or(usual.samples, |samples| samples as u32),
            painting_bytes: memory.map_or(usual.painting_bytes, |mib| (mib * f64::from(1 << 20)) as usize),
        })
    }

    /// Builds a plane's style, which holds the settings of its appearance that are not keyed.
    pub(super) fn style(&self, table: &PlaneTable) -> Result<PlaneStyle> {
        let (usual, glows) = (PlaneStyle::default(), table.glows == Some(true));
        let cycle = |cycle: &schema::CycleTable| {
            let from = self.within("an index", &cycle.from, 0.0..=255.0)? as u8;
            let to = self.within("an index", &cycle.to, 0.0..=255.0)? as u8;
            let way = if from < to { 1.0 } else { -1.0 };
            Ok(Cycle { range: [from.min(to), from.max(to)], steps_per_second: way * cycle.rate.0 })
        };
        Ok(PlaneStyle {
            hides: table.hides.map_or(!glows, |hides| hides.0[0]),
            glows,
            follows_palette: table.palette.unwrap_or(usual.follows_palette),
            ties: self.ties(table)?,
            ink: table.ink.as_ref().map(|ink| self.pigment(ink)).transpose()?,
            beam: table.beam.as_ref().map(|beam| self.pigment(beam)).transpose()?,
            tile: table.tile.map_or(usual.tile, |tile| tile.0),
            is_crisp: table.crisp.unwrap_or(usual.is_crisp),
            cycling: table.cycling.map_or(usual.cycling, |cycling| cycling.0),
            cycles: table.cycles.as_ref().map(|cycles| cycles.iter().map(cycle).collect::<Result<_>>()).transpose()?,
        })
    }

    /// Refuses a setting that belongs to a medium, such as paintings, if the plane has no art of that medium.
    pub(super) fn check_medium(&self, at: &Spanned<PlaneTable>, plane: &Plane) -> Result<()> {
        let table = at.get_ref();
        let painted = [
            ("points", table.points.is_some()),
            ("tile", table.tile.is_some()),
            ("crisp", table.crisp.is_some()),
            ("index", table.index.is_some()),
            ("cycles", table.cycles.is_some()),
            ("cycling", table.cycling.is_some()),
        ];
        let solid = [
            ("wireframe", table.wireframe.is_some()),
            ("clip", table.clip.is_some()),
            ("follow", table.follow.is_some()),
            ("spin", table.spin.is_some()),
            ("camera", !table.camera.is_empty()),
        ];
        let art = || plane.keys.iter().map(|&art| &self.art[art]);
        let (has_pictures, has_signal) =
            (art().any(|art| art.pictures().is_some()), art().any(|art| art.signal().is_some()));
        let signal_settings = [
            ("gain", table.gain.is_some()),
            ("swap", table.swap.is_some()),
            ("flip", table.flip.is_some()),
            ("pps", table.pps.is_some()),
        ];
        for (settings, kind, has_any) in [
            (&painted[..], "paintings", has_pictures),
            (&[("rate", table.rate.is_some())], "paintings and laser files", has_pictures || has_signal),
            (&solid, "3-D scenes", art().any(|art| art.is_solid())),
            (&signal_settings, "signals", has_signal),
        ] {
            if let Some((name, _)) = settings.iter().find(|&&(_, is_set)| is_set && !has_any) {
                let hint = if *name == "clip" && !table.bone.is_empty() {
                    "; a drawn figure's clips are cued by \"play\""
                } else {
                    ""
                };
                return Err(
                    self.refuse(at, format_args!("{name} is for {kind}, and \"{}\" has none{hint}", plane.name))
                );
            }
        }
        Ok(())
    }

    fn ties(&self, table: &PlaneTable) -> Result<Vec<([u8; 3], Pigment)>> {
        if let Some(extra) = table.ties.values().nth(limits::TIES) {
            return Err(self.refuse(extra, format_args!("the plane has more than the limit of {} ties", limits::TIES)));
        }
        let tie = |(colour, to): (&String, _)| {
            Ok((codes_from_light(linear_from_hex(colour).map_err(|cause| self.refuse(to, cause))?), self.pigment(to)?))
        };
        table.ties.iter().map(tie).collect()
    }

    pub(super) fn indexing(&self, table: &PlaneTable) -> Result<Option<Indexing>> {
        let Some(at) = &table.index else {
            let tied: std::sync::Arc<[_]> = self.ties(table)?.into_iter().map(|(colour, _)| colour).collect();
            return Ok((!tied.is_empty()).then_some(Indexing::Around(tied)));
        };
        match at.get_ref().0 {
            Some(count) => Ok(Some(Indexing::Own(count))),
            None if self.palette.entries.is_empty() => {
                Err(self.refuse(at, "there is no [[palette]] to index the painting by"))
            }
            None => Ok(Some(Indexing::Given(self.palette.as_indexed().into()))),
        }
    }

    pub(super) fn seed(&self, seed: &schema::SeedTable, number: usize) -> Result<Seed> {
        let is_bare = seed.colour.get_ref().0 == "none" && !self.palette.index.names.contains_key("none");
        Ok(Seed {
            at: (seed.at.0[0], seed.at.0[1]).into(),
            pigment: (!is_bare).then(|| self.pigment(&seed.colour)).transpose()?,
            line: self.lines.at(seed.colour.span().start),
            number,
        })
    }

    pub(super) fn seeding(&self, table: &PlaneTable, plane: &Plane) -> Result<Seeding> {
        let mut seed_keys: Vec<_> = (0..plane.keys.len())
            .map(|key| SeedKey { key, frame: plane.timing.frame(key), seeds: Vec::new() })
            .collect();
        let mut numbers = 0..;
        let is_breakdown = |key: &schema::ArtKey| {
            key.art.is_some() && plane.breakdowns.iter().any(|own| own.frame == key.frame.get_ref().0)
        };
        for table in table.key.iter().filter(|key| !key.seeds.is_empty() && !is_breakdown(key)) {
            let frame = table.frame.get_ref().0.max(plane.timing.frame(0));
            let mut index = seed_keys.partition_point(|seed_key| seed_key.frame <= frame) - 1;
            if !self.art[plane.keys[seed_keys[index].key]].is_drawing() {
                return Err(self.refuse(
                    &table.seeds[0].colour,
                    "seeds colour a drawing, and this key shows a painting or a model",
                ));
            }
            if seed_keys[index].frame < frame {
                index += 1;
                seed_keys.insert(index, SeedKey { key: seed_keys[index - 1].key, frame, seeds: Vec::new() });
            }
            let seeds = table.seeds.iter().zip(&mut numbers).map(|(seed, number)| self.seed(seed, number));
            seed_keys[index].seeds.extend(seeds.collect::<Result<Vec<_>>>()?);
        }
        seed_keys.drain(..seed_keys.iter().position(|seed_key| !seed_key.seeds.is_empty()).unwrap_or(seed_keys.len()));
        Ok(Seeding { gap: self.optional("gap", &table.gap, 0.0..=limits::MAGNITUDE)?, seed_keys })
    }
}
