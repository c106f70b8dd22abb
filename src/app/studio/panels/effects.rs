//! A plane's effects and the drives of numbers, each of which can be added, changed or deleted.

use egui::{ComboBox, RichText, Ui};

use super::form::{self, form};
use super::inspector::section;
use super::theme;
use crate::animate::effects::EFFECTS;
use crate::app::studio::document::tables::number;
use crate::app::studio::{Edit, Studio, TablePath};
use crate::scene::Driven;
use crate::scene::schema::{DriveTable, EffectTable};

/// Draws an entry's heading with `more` widgets and a button that deletes it. Returns whether it was deleted.
fn heading(
    ui: &mut Ui,
    studio: &mut Studio,
    name: &str,
    remove: Edit,
    more: impl FnOnce(&mut Ui, &mut Studio),
) -> bool {
    let is_deleted = form::row(ui, RichText::new(name).strong(), |ui, _| {
        let delete = |ui: &mut Ui| theme::button(ui, theme::BIN, 18.0, &format!("Delete {name}"), false).clicked();
        egui::Sides::new().show(ui, |ui| more(ui, studio), delete).1
    });
    is_deleted && studio.apply(&remove)
}

/// Draws a menu of `names`, and returns the one that was chosen.
fn adder<'a>(ui: &mut Ui, place: &TablePath, title: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let menu = ComboBox::from_id_salt((place, title)).width(ui.available_width()).height(320.0).selected_text(title);
    let shown = menu.show_ui(ui, |ui| names.filter(|name| ui.selectable_label(false, *name).clicked()).last());
    shown.response.accessible_name(title);
    shown.inner.flatten()
}

/// Draws the drives of the table at `place`, which has these `numbers`.
pub fn drives(ui: &mut Ui, studio: &mut Studio, place: &TablePath, numbers: &[(&str, Driven)], title: &str) {
    for index in 0..studio.document().list(place, "drive").len() {
        let own = place.clone().item("drive", index);
        let name =
            studio.document().field(&own, "number").and_then(|name| name.as_str()).unwrap_or_default().to_owned();
        let bind = |ui: &mut Ui, studio: &mut Studio| {
            let is_waiting = studio.binding.as_ref() == Some(&own);
            let button = ui.selectable_label(is_waiting, if is_waiting { "Move it now" } else { "Bind" });
            if button.on_hover_text("Click, and then move a MIDI, OSC or gamepad control").clicked() {
                studio.bind((!is_waiting).then(|| own.clone()));
            }
        };
        if heading(
            ui,
            studio,
            &format!("Drive {name}"),
            Edit::Remove { place: place.clone(), list: "drive", index },
            bind,
        ) {
            return;
        }
        form(ui, studio, &own, DriveTable::DRIVE, &[]);
    }
    if let Some(name) = adder(ui, place, title, numbers.iter().map(|(name, _)| *name)) {
        studio.apply(&Edit::Append {
            place: place.clone(),
            list: "drive",
            fields: vec![("number", name.into()), ("from", "sine".into())],
        });
    }
}

pub fn show(ui: &mut Ui, studio: &mut Studio, plane: usize) {
    let (place, scene, frame) = (TablePath::plane(plane), studio.scene().clone(), studio.frame());
    let effects = &scene.planes[plane].effects;
    section(ui, "Effects", !effects.is_empty(), |ui| {
        for (index, effect) in effects.iter().enumerate() {
            let (own, remove) =
                (place.clone().item("effect", index), Edit::Remove { place: place.clone(), list: "effect", index });
            if heading(ui, studio, effect.kind.name, remove, |_, _| {}) {
                return;
            }
            let [amount, count, phase] =
                effect.numbers.each_ref().map(|(track, usual)| track.at(frame).map_or(*usual, |[own]| own));
            let now = [("amount", amount), ("count", count), ("phase", phase), ("speed", effect.speed)];
            form(ui, studio, &own, EffectTable::EFFECT, &now.map(|(name, own)| (name, number(own))));
            drives(ui, studio, &own, Driven::OF_EFFECTS, &format!("Drive the {}…", effect.kind.name));
        }
        if let Some(kind) = adder(ui, &place, "Add an effect…", EFFECTS.iter().map(|kind| kind.name)) {
            studio.apply(&Edit::Append { place: place.clone(), list: "effect", fields: vec![("kind", kind.into())] });
        }
    });
    section(ui, "Drives", !scene.planes[plane].drives.is_empty(), |ui| {
        drives(ui, studio, &place, Driven::OF_PLANES, "Drive the plane…")
    });
}
