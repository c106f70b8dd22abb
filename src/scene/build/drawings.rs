//! Builds a plane's art keys.

use std::sync::Arc;

use super::keys::When;
use super::{ArtOptions, SceneBuilder};
use crate::animate::inbetween::Method;
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::cel::motion::{Ease, Repeat, Timing};
use crate::formats::ArtPart;
use crate::scene::art::{Arrange, Medium};
use crate::scene::schema::{ArtKey, Field, PlaneTable};
use crate::scene::setting::Spanned;
use crate::scene::values::{EaseName, LayerName};
use crate::scene::{Art, FirstKey, OwnHiding, Plane, SignalSettings};

impl SceneBuilder<'_> {
    /// A plane that has only its art: its keys, the breakdowns between them, and its spare drawings.
    pub(super) fn drawings(&mut self, table: &PlaneTable, name: String, depth: f64) -> Result<Plane> {
        if let Some(at) = &table.fountain {
            if !table.key.is_empty() {
                return Err(self.refuse(at, "the fountain is this plane's art, so it takes no [[plane.key]]"));
            }
            self.art.push(Art::generated(Medium::Fountain(Medium::page_of_frame(self.size), self.fountain(at)?)));
            return Ok(Plane::new(name, depth, Timing::new([(0.0, Ease::Hold)]), vec![self.art.len() - 1]));
        }
        let medium = table.medium.map(|medium| medium.0);
        let usual_ease = (medium == Some(Arrange::Footage)).then_some(EaseName(Ease::Hold));
        let whens: Vec<_> = table
            .key
            .iter()
            .map(|key| When { frame: &key.frame, ease: key.ease.or(usual_ease), step: &key.step, repeat: &key.repeat })
            .collect();
        let mut repeats = table.key.iter().filter_map(|key| key.repeat.as_ref());
        if let Some(at) = repeats.find(|repeat| repeat.get_ref().0 == Repeat::Advance) {
            return Err(self.refuse(at, "drawings cannot advance: let them \"loop\", and advance the plane's moves"));
        }
        self.check_keys(&whens, &[table.key.iter().map(|key| key.art.is_some()).collect()])?;
        let signal_settings = SignalSettings {
            gain: self.optional("gain", &table.gain, SignalSettings::GAINS)?,
            is_swapped: table.swap,
            flip: table.flip.map(|flip| flip.0),
            pps: self.optional("pps, in points a second,", &table.pps, limits::PPS)?,
            rate: self.optional("rate, in pictures a second,", &table.rate, limits::FPS)?,
        };
        let drawn: Vec<_> = table
            .key
            .iter()
            .zip(&whens)
            .filter_map(|(key, when)| {
                let art = (key.art.as_ref()?.get_ref(), key.layer.as_ref().map(|layer| &layer.get_ref().0));
                Some((art, when.ease.is_some_and(|ease| ease.0.plain() == Ease::Hold)))
            })
            .collect();
        let is_matched = table.inbetween.is_none_or(|method| method.0 == Method::Auto)
            && drawn.windows(2).any(|pair| pair[0].0 != pair[1].0 && !pair[0].1);
        let options = ArtOptions {
            crop: table.crop.unwrap_or(
                table.bone.is_empty()
                    && table.skin.is_none()
                    && table.body.as_ref().is_none_or(|body| body.get_ref().0.is_none()),
            ),
            hides_own: match table.hides.map(|hides| hides.0) {
                Some([_, true]) => OwnHiding::Always,
                None if is_matched && medium != Some(Arrange::Scan) && table.glows != Some(true) => OwnHiding::IfQuick,
                _ => OwnHiding::Never,
            },
            is_scan: medium == Some(Arrange::Scan),
            is_tiled: table.tile.is_some_and(|tile| tile.0.contains(&true)),
            indexing: self.indexing(table)?,
            rate: signal_settings.rate.map(f64::to_bits),
            signal: format!("{signal_settings:?}"),
            first: None,
            text: format!(
                "{:?}",
                (
                    table.font.as_ref().map(Spanned::get_ref),
                    table.letter_height.as_ref().map(Spanned::get_ref),
                    table.text_at,
                    table.align
                )
            ),
        };
        let first = table.key.iter().find(|key| key.art.is_some());
        let name_of = |key: &ArtKey| {
            // The pages of a scanned document are separate sheets, and the layers of any other file share one.
            Some(format!(
                "{} {:?}",
                key.art.as_ref()?.get_ref(),
                key.layer.as_ref().filter(|_| options.is_scan).map(|own| &own.get_ref().0)
            ))
        };
        let (mut art, mut first_key) = (Vec::<Option<usize>>::new(), None);
        for key in &table.key {
            let first = first.and_then(name_of).filter(|first| name_of(key).is_some_and(|own| own != *first));
            let measure = || self.library.first_key(&self.art[art.iter().find_map(|id| *id)?]);
            let first_key = first.as_ref().and_then(|_| first_key.get_or_insert_with(measure).clone());
            if key.art.is_none() && (key.seeds.is_empty() || key.layer.is_some()) {
                return Err(self.refuse(&key.frame, "this key needs \"art\""));
            }
            let options = ArtOptions { first, ..options.clone() };
            let own =
                key.art.as_ref().map(|name| self.art_of(table, name, &key.layer, &options, signal_settings, first_key));
            art.push(own.transpose()?);
        }
        self.in_order(table.key.iter().filter(|key| key.art.is_some()).map(|key| &key.frame), false)?;
        let breakdowns = self.breakdowns(&table.key, &whens, &mut art)?;
        let (timing, keys) = self.track("art", &whens, art)?;
        let timing = timing.restarting_steps(breakdowns.iter().map(|own| own.frame));
        let spares =
            table.spare.iter().map(|own| self.art_of(table, &own.art, &own.layer, &options, signal_settings, None));
        Ok(Plane { breakdowns, spares: spares.collect::<Result<_>>()?, ..Plane::new(name, depth, timing, keys) })
    }

    /// The index into the scene's art of a file, or of one of its layers.
    fn art_of(
        &mut self,
        table: &PlaneTable,
        name: &Spanned<String>,
        layer: &Field<LayerName>,
        options: &ArtOptions,
        signal_settings: SignalSettings,
        first_key: Option<Arc<FirstKey>>,
    ) -> Result<usize> {
        let part = layer.as_ref().map_or(ArtPart::Whole, |layer| layer.get_ref().0.clone());
        let identity = (name.get_ref().clone(), part.clone(), options.clone());
        if let Some(&id) = self.art_ids.get(&identity) {
            return Ok(id);
        }
        let line = self.lines.at(layer.as_ref().map_or(name.span(), Spanned::span).start);
        self.art_ids.insert(identity, self.art.len());
        let opened = match self.written_art(name, table)? {
            Some(art) => Ok(art),
            None => {
                let source = self.library.locate(name.get_ref()).map_err(|cause| self.refuse(name, cause))?;
                self.library.open_art(source, &part, options.rate.map(f64::from_bits), self.fps, self.size)
            }
        };
        let mut art = opened.map_err(|error| match (error, layer) {
            (Error::Input(report), Some(layer)) => {
                self.refuse(layer, format_args!("in {}, {}", report.file.display(), report.cause))
            }
            (error, _) => error,
        })?;
        if let Some(layer) = layer.as_ref().filter(|_| art.medium.is_redrawn() || art.files().nth(1).is_some()) {
            return Err(self.refuse(layer, "only an SVG, a PSD or an OpenRaster file has layers"));
        }
        art.adjust_signal(signal_settings, self.fps);
        if options.is_scan {
            art = art.scanned().map_err(|cause| self.refuse(name, cause))?;
        }
        first_key.iter().for_each(|first_key| art.follow(first_key));
        if let Medium::Pictures(pictures) = &mut art.medium {
            (pictures.indexing, pictures.is_tiled) = (options.indexing.clone(), options.is_tiled);
        }
        self.art.push(Art {
            crop: options.crop,
            hides_own: options.hides_own,
            named_at: Some((self.path.clone(), line)),
            ..art
        });
        Ok(self.art.len() - 1)
    }
}
