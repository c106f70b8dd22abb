//! Builds the art of a key that names no file: `text:Some words`, or `live:`.

use super::{ABOVE_ZERO, SceneBuilder};
use crate::cel::error::{Result, suggest};
use crate::cel::limits;
use crate::formats::lettering::Lettering;
use crate::formats::svg;
use crate::scene::schema::PlaneTable;
use crate::scene::setting::Spanned;
use crate::scene::{Art, ArtSource, Medium, Signal, SignalSource};

impl SceneBuilder<'_> {
    /// The art for `name`, or `None` if that names a file.
    pub(super) fn written_art(&self, name: &Spanned<String>, table: &PlaneTable) -> Result<Option<Art>> {
        if name.get_ref() == ArtSource::LIVE {
            return Ok(Some(Art::generated(Medium::Signal(Signal::new(
                SignalSource::Live(Default::default()),
                self.fps,
            )))));
        }
        let Some(words) = name.get_ref().strip_prefix(ArtSource::TEXT) else { return Ok(None) };
        if let Some(font) = table.font.as_ref().filter(|font| !svg::font_families().contains(font.get_ref())) {
            let hint = suggest(font.get_ref(), svg::font_families().iter().map(String::as_str));
            return Err(self.refuse(font, format_args!("no font \"{font}\" is installed{hint}")));
        }
        let page = Medium::page_of_frame(self.size);
        let lettering = Lettering {
            words: words.into(),
            font: table.font.as_ref().map(|font| font.get_ref().clone()),
            height: self.optional("letter_height", &table.letter_height, ABOVE_ZERO)?.unwrap_or(page.height() / 8.0),
            at: table.text_at.map_or(page.center(), |at| (at.0[0], at.0[1]).into()),
            align: table.align.map_or(0.5, |align| align.0),
            page: page.size(),
        };
        if words.chars().count() > limits::SVG_TEXT_LETTERS {
            return Err(self.refuse(name, format_args!("a text can have {} letters", limits::SVG_TEXT_LETTERS)));
        }
        match lettering.missing_letter() {
            Some(letter) => {
                Err(self
                    .refuse(name, format_args!("the single-stroke font has no {letter:?}; set font to one that has")))
            }
            None => Ok(Some(Art::new(ArtSource::Text(lettering.into())))),
        }
    }
}
