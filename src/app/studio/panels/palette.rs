//! The palette panel: the current colour, and the palette as it is at the playhead.

use egui::ecolor::HsvaGamma;
use egui::{Color32, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::form;
use super::theme::{self, EDGE};
use crate::app::studio::document::tables::frame_of;
use crate::app::studio::previews::hash;
use crate::app::studio::tool_settings::ChosenColour;
use crate::app::studio::{Edit, Row, Studio};
use crate::cel::colour::{codes_from_light, hex};
use crate::cel::drawing::Pigment;

const SWATCH: f32 = 21.0;

/// Draws a colour gradient with a ring on it. During a drag, returns the pointer's fractions of the way across and up.
fn field(
    ui: &mut Ui,
    name: &str,
    height: f32,
    ring: [f32; 2],
    colour: impl Fn(f32, f32) -> HsvaGamma,
) -> Option<[f32; 2]> {
    const CUTS: u32 = 12;
    let ((rect, response), mut mesh) =
        (ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::drag()), egui::Mesh::default());
    response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, name));
    let place = |[x, y]: [f32; 2]| pos2(egui::lerp(rect.x_range(), x), egui::lerp(rect.bottom()..=rect.top(), y));
    for (x, y) in (0..=CUTS).flat_map(|y| (0..=CUTS).map(move |x| (x, y))) {
        let (share, own) = ([x, y].map(|step| step as f32 / CUTS as f32), y * (CUTS + 1) + x);
        mesh.colored_vertex(place(share), colour(share[0], share[1]).into());
        mesh.indices.extend(
            (x > 0 && y > 0)
                .then(|| [own, own - 1, own - CUTS - 2, own, own - CUTS - 2, own - CUTS - 1])
                .into_iter()
                .flatten(),
        );
    }
    ui.painter().add(mesh);
    [(5.5, Color32::from_black_alpha(150)), (4.5, Color32::WHITE)]
        .into_iter()
        .for_each(|(radius, own)| _ = ui.painter().circle_stroke(place(ring), radius, (1.2, own)));
    let at = rect.clamp(response.interact_pointer_pos()?);
    Some([(at.x - rect.left()) / rect.width(), (rect.bottom() - at.y) / rect.height()])
}

/// Draws the colour mixer, and returns any new colour. A grey has no hue of its own, so `last` remembers the hue.
fn mixer(ui: &mut Ui, last: &mut HsvaGamma, colour: [u8; 3]) -> Option<[u8; 3]> {
    let codes = |own: HsvaGamma| Color32::from(own).to_array();
    if codes(*last)[..3] != colour {
        *last = theme::colour(colour).into();
    }
    let own = *last;
    let shade = field(ui, "Shade", 76.0, [own.s, own.v], |s, v| HsvaGamma { s, v, ..own }).map(|[s, v]| HsvaGamma {
        s,
        v,
        ..own
    });
    let hue = field(ui, "Hue", 11.0, [own.h, 0.5], |h, _| HsvaGamma { h, s: 1.0, v: 1.0, a: 1.0 })
        .map(|[h, _]| HsvaGamma { h, ..own });
    *last = shade.or(hue)?;
    let [mixed @ .., _] = codes(*last);
    Some(mixed)
}

fn swatch(ui: &mut Ui, name: &str, colour: [u8; 3], is_chosen: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(SWATCH, SWATCH), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_chosen, name));
    let inner = if is_chosen { rect.shrink(3.0) } else { rect };
    is_chosen.then(|| ui.painter().rect_stroke(rect, 4.0, (2.0, Color32::WHITE), egui::StrokeKind::Inside));
    ui.painter().rect(inner, 3.0, theme::colour(colour), (1.0, EDGE), egui::StrokeKind::Inside);
    response.on_hover_text(name).clicked()
}

/// The index and frame of the palette key that decides an entry at the playhead: the latest so far that sets it, or
/// else the first that does.
fn deciding(studio: &Studio, name: &str) -> Option<(usize, f64)> {
    let (document, keys) = (studio.document(), studio.document().keys(Row::Palette));
    let sets = |&key: &usize| {
        keys[key].contains_key("file") || document.field(&Row::Palette.key(key).table("colours"), name).is_some()
    };
    let setting: Vec<_> = (0..keys.len()).filter(sets).map(|key| (key, frame_of(keys[key]))).collect();
    setting.iter().rfind(|(_, frame)| *frame <= studio.frame()).or(setting.first()).copied()
}

fn add(studio: &mut Studio, colour: [u8; 3]) {
    let name = (1_u32..)
        .map(|number| format!("colour {number}"))
        .find(|name| !studio.scene().palette.index.names.contains_key(name))
        .unwrap_or_default();
    let first = studio.document().keys(Row::Palette).is_empty().then(|| Edit::Key {
        row: Row::Palette,
        frame: 0.0,
        name: "colours",
        value: toml_edit::InlineTable::new().into(),
    });
    if studio.apply(&Edit::All(
        first.into_iter().chain([Edit::set(Row::Palette.key(0).table("colours"), &name, hex(colour))]).collect(),
    )) {
        studio.tool_settings.load().entry = Some(name);
    }
}

/// Draws the chosen entry's name, with the buttons that delete it, add a colour and key the palette.
fn entry(ui: &mut Ui, studio: &mut Studio, name: Option<&str>, colour: [u8; 3]) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let width = ui.available_width() - 75.0;
    if let Some(name) = name {
        let new = ui
            .push_id(name, |ui| form::text(ui, "Colour's name", name, "", width))
            .inner
            .map(|new| new.trim().to_owned());
        let new = new.filter(|new| {
            !new.is_empty() && !new.starts_with('#') && !studio.scene().palette.index.names.contains_key(new)
        });
        let is_deleted = theme::button(ui, theme::BIN, 22.0, "Take out of the palette", false)
            .on_hover_text("Take it out of the palette")
            .clicked();
        if let Some(new) = new
            .or(is_deleted.then(|| hex(colour)))
            .filter(|new| studio.apply(&Edit::RenameColour { old: name.into(), new: new.clone() }))
        {
            *studio.tool_settings.load() = ChosenColour { entry: Some(new), colour };
        }
    } else {
        ui.add_sized([width + 25.0, 22.0], egui::Label::new(egui::RichText::new("Not in the palette").weak()));
    }
    if theme::button(ui, theme::PLUS, 22.0, "Add to the palette", false)
        .on_hover_text("Add this colour to the palette")
        .clicked()
    {
        add(studio, colour);
    }
    if theme::button(ui, theme::ADD_KEY, 22.0, "Key the palette", false)
        .on_hover_text("Key the palette at the playhead, to change its colours from here")
        .clicked()
    {
        studio.key_palette();
    }
}

pub fn show(ui: &mut Ui, studio: &mut Studio) {
    let ChosenColour { entry: name, colour: free } = studio.tool_settings.load().clone();
    let name = name.filter(|name| studio.scene().palette.index.names.contains_key(name));
    let (colour, key) = (
        studio.colour_of(&ChosenColour { entry: name.clone(), colour: free }),
        name.as_ref().and_then(|name| deciding(studio, name)),
    );
    let typed = ui.horizontal(|ui| {
        ui.label(if studio.tool_settings.tool.inks() { "Ink" } else { "Paint" });
        key.filter(|_| studio.document().keys(Row::Palette).len() > 1)
            .map(|(_, frame)| ui.weak(format!("at palette key {frame}")));
        let typed = |ui: &mut Ui| {
            let typed = form::text(ui, "Colour in hand", &hex(colour), "", 72.0);
            let chip = Rect::from_center_size(ui.allocate_space(vec2(30.0, 22.0)).1.center(), vec2(30.0, 20.0));
            ui.painter().rect(chip, 3.0, theme::colour(colour), (1.0, EDGE), egui::StrokeKind::Inside);
            typed
        };
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), typed).inner
    });
    let typed = typed.inner.and_then(|text| form::codes(&format!("#{}", text.trim().trim_start_matches('#')).into()));
    match (mixer(ui, &mut studio.panels.mixed, colour).or(typed), name.as_ref().zip(key)) {
        (Some(mixed), Some((name, (key, frame)))) => {
            studio.amend(hash(name), &Edit::set(Row::Palette.key(key).table("colours"), name, hex(mixed)));
            // Between two keys the colour shown is a blend, so go to the key to show the colour that was mixed.
            if studio.colour_of(&ChosenColour { entry: Some(name.clone()), colour: free }) != mixed {
                studio.go_to(frame);
            }
        }
        (Some(mixed), None) => studio.tool_settings.load().colour = mixed,
        (None, _) => {}
    }
    egui::ScrollArea::vertical().id_salt("swatches").max_height(3.5 * SWATCH).min_scrolled_height(SWATCH).show(
        ui,
        |ui| {
            ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
            ui.horizontal_wrapped(|ui| {
                if swatch(ui, "A colour of its own", free, name.is_none()) {
                    studio.tool_settings.load().entry = None;
                }
                ui.add_space(6.0);
                let swatches = studio.scene().palette.at(studio.frame());
                for (own, entry) in studio.entries() {
                    if swatch(
                        ui,
                        &own,
                        codes_from_light(swatches.light(Pigment::Entry(entry))),
                        Some(&own) == name.as_ref(),
                    ) {
                        studio.tool_settings.load().entry = Some(own);
                    }
                }
            });
        },
    );
    ui.horizontal(|ui| entry(ui, studio, name.as_deref(), colour));
}
