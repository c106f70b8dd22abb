//! The settings of a plane's bones and clips.

use egui::{RichText, Ui};

use super::form::{self, form};
use super::inspector::section;
use super::theme;
use crate::app::studio::document::tables::{as_name, field, numbers};
use crate::app::studio::filing::{Purpose, Question};
use crate::app::studio::{Edit, Studio, TablePath};
use crate::scene::schema::{BoneTable, ClipTable, PlaneTable};

fn bones(ui: &mut Ui, studio: &mut Studio, plane: usize) {
    let (document, figure) = (studio.document().clone(), studio.scene().planes[plane].figure.clone());
    let is_model = figure.as_ref().is_some_and(|figure| figure.model.is_some());
    for (bone, table) in document.list(&TablePath::plane(plane), "bone").into_iter().enumerate() {
        let (name, place) =
            (field(table, "name").and_then(as_name).unwrap_or_default(), TablePath::plane(plane).item("bone", bone));
        let own = figure.as_ref().and_then(|figure| Some(&figure.skeleton.bones[figure.skeleton.find(&name)?]));
        let now = own.map(|own| [("from", numbers(&[own.joint.x, -own.joint.y])), ("plant", own.is_planted.into())]);
        let rows = |ui: &mut Ui| {
            let renamed = form::row(ui, "Name".into(), |ui, _| {
                let typed = form::text(ui, "Bone's name", &name, "", ui.available_width() - 25.0).map(Some);
                theme::button(ui, theme::BIN, 22.0, &format!("Delete {name}"), false)
                    .clicked()
                    .then_some(None)
                    .or(typed)
            });
            match renamed {
                // A model keeps the bone, and loses only its settings.
                Some(None) if is_model => {
                    _ = studio.apply(&Edit::Remove { place: TablePath::plane(plane), list: "bone", index: bone })
                }
                Some(name) => _ = studio.apply(&Edit::RenameBone { plane, bone, name }),
                None => form(
                    ui,
                    studio,
                    &place,
                    &BoneTable::BONE[if is_model { 3 } else { 0 }..],
                    now.as_ref().map_or(&[], |now| now),
                ),
            }
        };
        ui.push_id(bone, |ui| {
            egui::CollapsingHeader::new(RichText::new(&name).strong()).id_salt("bone").show_unindented(ui, rows)
        });
    }
    let new = |ui: &mut Ui, _| form::text(ui, "Joint to set", "", "a joint's name", ui.available_width());
    if let Some(name) = is_model.then(|| form::row(ui, "Set one".into(), new)).flatten() {
        studio.apply(&Edit::Append {
            place: TablePath::plane(plane),
            list: "bone",
            fields: vec![("name", name.into())],
        });
    }
}

fn clips(ui: &mut Ui, studio: &mut Studio, plane: usize) {
    let (all, document) = (TablePath::plane(plane).table("clips"), studio.document().clone());
    for (name, table) in document.table(&all).into_iter().flat_map(|table| table.iter()) {
        let delete = |ui: &mut Ui, _| theme::button(ui, theme::BIN, 22.0, &format!("Delete {name}"), false).clicked();
        let settings = if table.get("pose").is_some() { &ClipTable::CLIP[5..9] } else { ClipTable::CLIP };
        if form::row(ui, RichText::new(name).strong(), delete) {
            studio.delete_clip(plane, name);
        } else {
            form(ui, studio, &all.clone().table(name), settings, &[]);
        }
    }
    ui.horizontal(|ui| {
        if ui.button("From a file…").on_hover_text("Motion capture, or a glTF file's animation").clicked() {
            studio.question = Some(Question::Choose(Purpose::Clip));
        }
        if ui.button("From the poses").on_hover_text("Makes this plane's pose keys a clip").clicked() {
            studio.clip_poses(plane);
        }
    });
}

pub fn show(ui: &mut Ui, studio: &mut Studio, plane: usize) {
    section(ui, "Figure", false, |ui| {
        form(ui, studio, &TablePath::plane(plane), PlaneTable::FIGURE, &[]);
        bones(ui, studio, plane);
    });
    if studio
        .scene()
        .planes
        .get(plane)
        .is_some_and(|own| own.figure.is_some() || studio.scene().art[own.keys[0]].is_solid())
    {
        section(ui, "Clips", false, |ui| clips(ui, studio, plane));
    }
}
