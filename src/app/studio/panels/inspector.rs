//! The settings of the chosen plane, of the key at the playhead, and of the film.

use egui::{Button, DragValue, RichText, Ui};
use toml_edit::Value;

use super::form::{self, form, rows};
use super::{body, drawings, ease, effects, figure, key_lists, theme};
use crate::app::studio::document::tables::{as_number, as_numbers, field, frame_of, number, numbers};
use crate::app::studio::previews::hash;
use crate::app::studio::{Edit, Row, Studio, StudioCommand, TablePath, flight};
use crate::cel::motion::Ease;
use crate::scene::schema::{
    ArtKey, ColourTable, FountainTable, MoveKey, ObserverKey, PaletteKey, PhosphorTable, PlaneTable, PlayKey, PoseKey,
    SceneFile, ScopeTable,
};
use crate::scene::{ArtSource, Driven, Fit, Setting, Stance, Subject};

/// A tab of the inspector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Plane,
    Key,
    Drawings,
    Film,
}

pub fn section(ui: &mut Ui, title: &str, is_open: bool, add: impl FnOnce(&mut Ui)) {
    ui.add_space(2.0);
    egui::CollapsingHeader::new(title).default_open(is_open).show_unindented(ui, add);
}

fn film(ui: &mut Ui, studio: &mut Studio) {
    let frames = number(studio.scene().frames.into());
    form(ui, studio, &TablePath::FILM, SceneFile::FILM, &[("frames", frames)]);
    section(ui, "The scope", false, |ui| form(ui, studio, &TablePath::FILM.table("scope"), ScopeTable::SCOPE, &[]));
    section(ui, "Pitch and drives", false, |ui| {
        form(ui, studio, &TablePath::FILM, SceneFile::MUSIC, &[]);
        effects::drives(ui, studio, &TablePath::FILM, Driven::OF_SCENES, "Drive the pitch or the observer…");
    });
    section(ui, "Haze and blur", false, |ui| {
        form(ui, studio, &TablePath::FILM.table("colour"), ColourTable::COLOUR, &[])
    });
    section(ui, "Phosphors of your own", false, |ui| {
        let all = TablePath::FILM.table("phosphors");
        let names: Vec<_> = studio
            .document()
            .table(&all)
            .into_iter()
            .flat_map(|table| table.iter())
            .map(|(name, _)| name.to_owned())
            .collect();
        for name in names {
            if form::row(ui, RichText::new(&name).strong(), |ui, _| {
                theme::button(ui, theme::BIN, 22.0, &format!("Delete {name}"), false).clicked()
            }) {
                studio.apply(&Edit::unset(all.clone(), &name));
            } else {
                form(ui, studio, &all.clone().table(&name), PhosphorTable::PHOSPHOR, &[]);
            }
        }
        if let Some(name) = form::row(ui, "Add one".into(), |ui, _| {
            form::text(ui, "New phosphor", "", "its name", ui.available_width())
        }) {
            let place = all.table(&name);
            let edits = [
                Edit::set(place.clone(), "colour", "#40ff60"),
                Edit::set(place, "decay", 0.1),
                Edit::set(TablePath::FILM.table("scope"), "phosphor", name),
            ];
            studio.apply(&Edit::All(edits.into()));
        }
    });
}

fn plane(ui: &mut Ui, studio: &mut Studio) {
    let (scene, index, place) = (studio.scene().clone(), studio.plane, TablePath::plane(studio.plane));
    let Some(own) = scene.planes.get(index) else {
        ui.weak("There are no planes. Draw, paint, or drop art on the window.");
        return;
    };
    let name = form::row(ui, "Name".into(), |ui, _| {
        ui.push_id(index, |ui| form::text(ui, "Name", &own.name, "", ui.available_width() - 21.0)).inner
    });
    name.filter(|name| !name.trim().is_empty())
        .map(|name| studio.apply(&Edit::RenamePlane { plane: index, name: name.trim().into() }));
    let (width, page) =
        (studio.layout.stand.width(index), studio.layout.page(&studio.history, index, 0).unwrap_or_default());
    let now = [
        ("width", number(width)),
        ("pivot", numbers(&[page.center().x, page.center().y])),
        ("letter_height", number(page.height() / 8.0)),
        ("text_at", numbers(&[page.center().x, page.center().y])),
        ("out", number((scene.frames - 1).into())),
        ("gap", number(crate::animate::opaquing::USUAL_GAP * page.size().max_side())),
    ];
    // Setting `width` removes `fit`, and the reverse. Setting `depth` obeys the option "Keep size in the frame".
    let set = |studio: &Studio, key: &'static str, value: Value| match (key, as_number(&value)) {
        ("depth", Some(depth)) => studio.at_depth(index, (own.depth, width, matches!(own.fit, Fit::Units(_))), depth),
        ("width" | "fit", _) => Edit::All(vec![
            Edit::unset(place.clone(), if key == "fit" { "width" } else { "fit" }),
            Edit::set(place.clone(), key, value),
        ]),
        _ => Edit::set(place.clone(), key, value),
    };
    let art = || own.keys.iter().map(|&art| &scene.art[art]);
    let signals = [PlaneTable::SIGNALS, &[PlaneTable::LASER_RATE]].concat();
    let sections = [
        ("Lines and colour", PlaneTable::DRAWINGS, true),
        ("Text", PlaneTable::TEXT, art().any(|art| matches!(art.source, ArtSource::Text(_)))),
        ("Painting", PlaneTable::PAINTINGS, art().any(|art| art.pictures().is_some())),
        ("3-D scene", PlaneTable::MODELS, art().any(|art| art.is_solid())),
        ("Signal", &signals, art().any(|art| art.signal().is_some())),
        ("Parent and squash", PlaneTable::FOLLOWING, true),
        ("In the studio", PlaneTable::STUDIO, true),
    ];
    rows(ui, studio, &place, PlaneTable::PLACE, &now, &set);
    body::show(ui, studio, index);
    for (title, settings, _) in sections.into_iter().filter(|(.., is_shown)| *is_shown) {
        section(ui, title, false, |ui| form(ui, studio, &place, settings, &now));
    }
    effects::show(ui, studio, index);
    figure::show(ui, studio, index);
    if studio.document().table(&place.clone().table("fountain")).is_some() {
        section(ui, "Fountain", true, |ui| {
            form(ui, studio, &place.clone().table("fountain"), FountainTable::FOUNTAIN, &[])
        });
    }
}

/// Draws a key's timing settings, with the curve of its ease if another key follows.
fn timing(ui: &mut Ui, studio: &mut Studio, row: Row, key: usize) {
    if let Row::Play(_) = row {
        return;
    }
    let (place, keys) = (row.key(key), studio.document().keys(row));
    let value = keys.get(key).and_then(|key| field(*key, "ease"));
    let named = value
        .and_then(Value::as_str)
        .and_then(|name| Ease::NAMED.into_iter().find(|(own, _)| own.eq_ignore_ascii_case(name)));
    let own = named
        .map(|(_, ease)| ease)
        .or(value.and_then(as_numbers).and_then(|handles| handles.try_into().ok()).map(Ease::Bezier));
    let next = keys.iter().skip(key + 1).find(|next| !next.contains_key("between"));
    let frames = next.map(|next| frame_of(*next) - frame_of(keys[key]));
    let (eases, rest) = ArtKey::TIMING.split_at(1);
    if let Some(frames) = frames {
        form(ui, studio, &place, eases, &[]);
        let handles = ease::curve(ui, own.unwrap_or_default(), frames);
        handles
            .map(|handles| studio.amend(hash((&place, "curve")), &Edit::set(place.clone(), "ease", numbers(&handles))));
    }
    form(ui, studio, &place, rest, &[]);
}

fn key(ui: &mut Ui, studio: &mut Studio) {
    let (row, frame, scene) = (studio.row, studio.frame(), studio.scene().clone());
    let keys = studio.document().keys(row);
    let here: Vec<_> = (0..keys.len()).filter(|&key| frame_of(keys[key]) == frame).collect();
    let before = keys
        .iter()
        .rposition(|key| frame_of(*key) < frame && !key.contains_key("between"))
        .filter(|&key| key + 1 < keys.len());
    let plane = row.plane().map_or("", |plane| &scene.planes[plane].name);
    let (title, lists, stance): (_, &[&[Setting]], _) = match row {
        Row::Observer => (
            "The observer".into(),
            &[MoveKey::STANCE, ObserverKey::LENS],
            Some((Subject::Observer, scene.observer.at(frame).into())),
        ),
        Row::Palette => ("The palette".into(), &[PaletteKey::PALETTE_KEY], None),
        Row::Art(_) => (format!("The art of {plane}"), &[ArtKey::ART_KEY], None),
        Row::Pose(_) => (format!("The poses of {plane}"), &[PoseKey::POSE_KEY], None),
        Row::Play(_) => (format!("The clips of {plane}"), &[PlayKey::PLAY_KEY], None),
        Row::Move(own) => (
            format!("The moves of {plane}"),
            &[MoveKey::STANCE, MoveKey::MOVE_KEY],
            Some((Subject::Plane(own), Stance::keyed(&scene, Subject::Plane(own), frame))),
        ),
        Row::Camera(own) => (
            format!("The camera of {plane}"),
            &[MoveKey::STANCE, &ObserverKey::LENS[..1]],
            Some((Subject::Observer, scene.planes[own].projector.camera.at(frame).into())),
        ),
    };
    let now: Vec<_> = stance.into_iter().flat_map(|(subject, stance)| flight::fields(subject, stance)).collect();
    ui.weak(format!("{title}, {}", if here.is_empty() { "with no key here" } else { "on a key" }));
    if here.is_empty() {
        if ui.add_sized([ui.available_width(), 24.0], Button::new(format!("Set a key at frame {frame}"))).clicked() {
            studio.obey(StudioCommand::SetKey);
        }
        // Changing a value between keys makes a key.
        for settings in lists.iter().filter(|_| stance.is_some()) {
            rows(ui, studio, &row.key(usize::MAX), settings, &now, &|_, name, value| Edit::Key {
                row,
                frame,
                name,
                value,
            });
        }
        before.into_iter().for_each(|key| {
            section(ui, "The way from the key before", true, |ui| {
                timing(ui, studio, row, key);
                key_lists::show(ui, studio, &row.key(key));
            })
        });
    }
    for key in here {
        let mut to = frame;
        let field = DragValue::new(&mut to)
            .speed(0.2)
            .custom_formatter(|frame, _| frame.to_string())
            .update_while_editing(false);
        let is_moved = form::row(ui, "Frame".into(), |ui, _| {
            ui.add_sized([ui.available_width() - 21.0, 22.0], field).accessible_name("Key's frame").changed()
        });
        let to = if ui.input(|input| input.pointer.any_down()) { to.round() } else { to };
        if is_moved && studio.amend(hash((row, "frame")), &Edit::MoveKey { row, key, frame: to }) {
            return studio.go_to(to);
        }
        let is_breakdown = studio.document().field(&row.key(key), "between").is_some();
        if is_breakdown {
            ui.weak("A breakdown corrects the inbetweens round it. Reset Breakdown to make it a full key.");
        } else {
            timing(ui, studio, row, key);
        }
        lists.iter().for_each(|settings| form(ui, studio, &row.key(key), settings, &now));
        if is_breakdown {
            form(ui, studio, &row.key(key), ArtKey::BREAKDOWN, &[]);
        }
        key_lists::show(ui, studio, &row.key(key));
        if stance.is_some() {
            ui.push_id(key, |ui| section(ui, "Path", false, |ui| form(ui, studio, &row.key(key), MoveKey::PATH, &[])));
        }
    }
}

pub fn show(ui: &mut Ui, studio: &mut Studio) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let width = (ui.available_width() - 6.0) / 4.0;
        ui.spacing_mut().button_padding.x = 2.0;
        for (tab, name) in [(Tab::Plane, "Plane"), (Tab::Key, "Key"), (Tab::Drawings, "Drawings"), (Tab::Film, "Film")]
        {
            if ui.add_sized([width, 24.0], Button::new(name).selected(studio.panels.tab == tab)).clicked() {
                studio.panels.tab = tab;
            }
        }
    });
    ui.add_space(3.0);
    egui::ScrollArea::vertical().id_salt(studio.panels.tab as u8).auto_shrink(false).show(ui, |ui| {
        match studio.panels.tab {
            Tab::Plane => plane(ui, studio),
            Tab::Key => key(ui, studio),
            Tab::Drawings => drawings::show(ui, studio),
            Tab::Film => film(ui, studio),
        }
    });
}
