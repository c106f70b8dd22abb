//! A plane's body, with those of its settings that matter for its kind.

use egui::Ui;

use super::form::form;
use super::inspector::section;
use crate::animate::bodies::{BodyKind, BodyMaterial};
use crate::app::studio::document::tables::number;
use crate::app::studio::{Studio, TablePath};
use crate::scene::schema::PlaneTable;

fn settings_of(kind: BodyKind) -> &'static [&'static str] {
    match kind {
        BodyKind::Fixed => &["bounce", "friction"],
        BodyKind::Rigid => &["release", "velocity", "weight", "bounce", "friction"],
        BodyKind::Soft => &["release", "velocity", "weight", "bounce", "friction", "stiffness", "pins"],
        BodyKind::Cloth => &["release", "velocity", "weight", "friction", "stiffness", "pins"],
        BodyKind::Liquid => &["release", "velocity", "weight", "friction", "drops"],
        BodyKind::Smoke => &["release", "velocity", "weight", "life"],
    }
}

pub fn show(ui: &mut Ui, studio: &mut Studio, plane: usize) {
    let (place, scene) = (TablePath::plane(plane), studio.scene().clone());
    let own = &scene.planes[plane];
    if own.keys.iter().any(|&art| !scene.art[art].is_drawing()) {
        return;
    }
    form(ui, studio, &place, PlaneTable::BODY, &[]);
    let Some(BodyMaterial { kind, weight, bounce, friction, .. }) = own.body.as_ref().map(|body| body.material) else {
        return;
    };
    let settings =
        Vec::from_iter(PlaneTable::MATERIAL.iter().copied().filter(|(key, ..)| settings_of(kind).contains(key)));
    let now =
        [("weight", weight), ("bounce", bounce), ("friction", friction)].map(|(key, own)| (key, number(own.into())));
    section(ui, "How the body moves", true, |ui| form(ui, studio, &place, &settings, &now));
}
