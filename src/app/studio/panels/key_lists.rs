//! A key's seeds, hints and arcs, each as a row that can be changed or deleted.

use egui::Ui;

use super::form::{self, form};
use super::inspector::section;
use super::theme;
use crate::app::studio::document::tables::{as_numbers, field};
use crate::app::studio::{Edit, Studio, TablePath};
use crate::scene::Setting;
use crate::scene::schema::{ArcTable, HintTable, SeedTable};

/// Each list's name in the scene, its title, the name of one entry, and an entry's settings.
const LISTS: [(&str, &str, &str, &[Setting]); 3] = [
    ("seeds", "Seeds", "Seed", SeedTable::SEED),
    ("hints", "Pins", "Pin", HintTable::HINT),
    ("arcs", "Arcs", "Arc", ArcTable::ARC),
];

pub fn show(ui: &mut Ui, studio: &mut Studio, key: &TablePath) {
    for (list, title, name, settings) in LISTS {
        let places = |entry| {
            let points =
                ["at", "from", "to"].into_iter().filter_map(|name| as_numbers(field(entry, name)?)?.try_into().ok());
            Vec::from_iter(points.map(|[x, y]: [f64; 2]| format!("{x:.0}, {y:.0}"))).join(" to ")
        };
        let entries = Vec::from_iter(studio.document().list(key, list).into_iter().map(places));
        if entries.is_empty() {
            continue;
        }
        section(ui, title, true, |ui| {
            for (index, places) in entries.into_iter().enumerate() {
                let name = format!("{name} {}", index + 1);
                let is_deleted = form::row(ui, name.as_str().into(), |ui, _| {
                    let delete =
                        |ui: &mut Ui| theme::button(ui, theme::BIN, 18.0, &format!("Delete {name}"), false).clicked();
                    egui::Sides::new().shrink_left().truncate().show(ui, |ui| ui.weak(places), delete).1
                });
                if is_deleted {
                    studio.apply(&Edit::Remove { place: key.clone(), list, index });
                    return;
                }
                form(ui, studio, &key.clone().item(list, index), settings, &[]);
            }
        });
    }
}
