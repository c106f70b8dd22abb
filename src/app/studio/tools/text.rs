//! The text tool, which sets words on a plane of their own.

use egui::Ui;

use super::{Gesture, PRESS, Touch, ViewCamera};
use crate::app::studio::document::tables::numbers;
use crate::app::studio::panels::form;
use crate::app::studio::{Edit, KeyArt, Row, Studio, TablePath};
use crate::scene::ArtSource;

/// The words of the chosen plane's key at the playhead, if it is text.
fn words(studio: &Studio) -> Option<String> {
    let (own, target) = (studio.chosen_plane()?, studio.target()?);
    let ArtSource::Text(lettering) = &studio.scene().art[own.art_of_drawing(target.key)].source else { return None };
    Some(lettering.words.clone())
}

fn art(words: &str) -> KeyArt {
    KeyArt::File(format!("{}{words}", ArtSource::TEXT))
}

/// Moves the chosen plane's text to the pointer. If it has none, or with Shift, a new plane of text is made there.
pub(super) fn press(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    if words(studio).is_none() || touch.modifiers.shift {
        let add = Edit::AddPlane { name: "text".into(), depth: studio.free_depth(false), art: Some(art("Text")) };
        studio.amend(PRESS, &add).then_some(())?;
        studio.choose(Row::Art(studio.scene().planes.len() - 1));
    }
    let (_, at) = studio.aim(eye, studio.target()?, touch)?;
    studio.amend(PRESS, &Edit::set(TablePath::plane(studio.plane), "text_at", numbers(&[at.x.round(), at.y.round()])));
    None
}

/// Draws the field for the words. New words at another frame make a key there, and a bar starts a new line.
pub fn field(ui: &mut Ui, studio: &mut Studio) {
    let Some(old) = words(studio) else {
        ui.weak("Click on the picture to add some text");
        return;
    };
    if let Some(new) = form::text(ui, "Words", &old.replace('\n', "|"), "Words", 360.0) {
        studio.apply(&Edit::SetArt { plane: studio.plane, frame: studio.frame(), art: art(&new.replace('|', "\n")) });
    }
}
