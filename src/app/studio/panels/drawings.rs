//! The picker: a thumbnail of each of the chosen plane's drawings, a click on which exposes it at the playhead.

use egui::{Ui, vec2};

use super::theme::{self, PAPER};
use crate::app::studio::{Studio, StudioCommand};

const TILE: egui::Vec2 = vec2(82.0, 68.0);

pub fn show(ui: &mut Ui, studio: &mut Studio) {
    let (plane, drawings) = (studio.plane, studio.drawings_of(studio.plane));
    let (exposed, mut clicked) = (studio.exposed_among(&drawings), None);
    ui.checkbox(&mut studio.tool_settings.holds_exposures, "Cut in, with no inbetweens");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
        for (index, drawing) in drawings.iter().enumerate() {
            let name = if drawing.name.is_empty() {
                format!("Drawing {}", index + 1)
            } else {
                format!("{}: {}", index + 1, drawing.name)
            };
            let (picture, response) = theme::tile(ui, TILE, &name, exposed == Some(index));
            if ui.is_rect_visible(picture) {
                ui.painter().rect_filled(picture, 2.0, PAPER);
                let texture = studio.thumbnail(ui.ctx(), plane, drawing.art, 96);
                texture
                    .into_iter()
                    .for_each(|texture| theme::thumbnail(ui.painter(), picture, picture.size(), &texture));
            }
            clicked = clicked.or(response.clicked().then_some(index));
        }
    });
    ui.weak("Click a drawing to show it from the playhead on, or press Alt with its number.");
    clicked.into_iter().for_each(|index| studio.obey(StudioCommand::Expose(index)));
}
