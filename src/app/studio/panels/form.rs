//! Settings as rows of widgets. A setting that the scene leaves at its default is dimmed.

use egui::{ComboBox, DragValue, RichText, Sense, TextEdit, Ui, vec2};
use toml_edit::Value;

use super::theme::{self, DIM, TEXT};
use crate::app::studio::document::tables::{as_name, as_number, as_numbers, number, numbers, spelt};
use crate::app::studio::filing::{Purpose, Question};
use crate::app::studio::previews::hash;
use crate::app::studio::tool_settings::ChosenColour;
use crate::app::studio::{Edit, Studio, TablePath};
use crate::cel::colour::hex;
use crate::scene::{Setting, Widget};

const LABEL: f32 = 86.0;
/// The width of the button that resets a setting to its default.
const RESET: f32 = 18.0;

/// A change to a setting. `None` is no change, and `Some(None)` resets it to its default.
type Change = Option<Option<Value>>;

fn parsed(text: &str) -> Option<Value> {
    text.trim().parse::<Value>().ok().map(|value| value.as_str().map_or(value.clone(), Value::from))
}

/// A value as TOML text, on one line and without its comments.
fn written(value: &Value) -> String {
    format!("value = {value}")
        .parse::<toml::Table>()
        .ok()
        .and_then(|table| Some(table.get("value")?.to_string()))
        .unwrap_or_default()
}

fn worded(value: &Value) -> String {
    value
        .as_bool()
        .map(|flag| if flag { "yes" } else { "no" }.into())
        .or(as_name(value))
        .unwrap_or_else(|| written(value))
}

pub fn codes(value: &Value) -> Option<[u8; 3]> {
    let colour = value.as_str().filter(|text| text.starts_with('#'))?.parse::<svgtypes::Color>().ok()?;
    Some([colour.red, colour.green, colour.blue])
}

/// Draws a row with a label, followed by `widgets`.
pub fn row<T>(ui: &mut Ui, label: RichText, widgets: impl FnOnce(&mut Ui, egui::Response) -> T) -> T {
    let add = |ui: &mut Ui| {
        let name = |ui: &mut Ui| {
            ui.set_min_width(LABEL);
            ui.add(egui::Label::new(label).sense(Sense::click()).truncate())
        };
        let label =
            ui.allocate_ui_with_layout(vec2(LABEL, 22.0), egui::Layout::left_to_right(egui::Align::Center), name).inner;
        ui.spacing_mut().item_spacing.x = 3.0;
        widgets(ui, label)
    };
    ui.horizontal(add).inner
}

/// Draws a text field, and returns its text when it loses the focus, if the text has changed.
pub fn text(ui: &mut Ui, name: &str, old: &str, hint: &str, width: f32) -> Option<String> {
    let id = ui.scope_id().with(("text", name));
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or(old.into());
    let response = ui
        .add_sized(
            [width, 22.0],
            TextEdit::singleline(&mut text).id(id).hint_text(hint).align(egui::Align2::LEFT_CENTER),
        )
        .accessible_name(name);
    let is_given_up = ui.input(|input| input.key_pressed(egui::Key::Escape));
    let has_focus = response.has_focus();
    ui.data_mut(|data| if has_focus { _ = data.insert_temp(id, text.clone()) } else { data.remove::<String>(id) });
    (response.lost_focus() && text != old && !is_given_up).then_some(text)
}

fn choice(ui: &mut Ui, name: &str, value: &Value, choices: impl FnOnce() -> Vec<Value>, width: f32) -> Change {
    let mut chosen = None;
    let list = ComboBox::from_id_salt(name).width(width).height(320.0).truncate().selected_text(worded(value)).show_ui(
        ui,
        |ui| {
            chosen = choices()
                .into_iter()
                .filter(|own| ui.selectable_label(worded(own) == worded(value), worded(own)).clicked())
                .last();
        },
    );
    list.response.accessible_name(name);
    chosen.map(Some)
}

fn drag(ui: &mut Ui, name: &str, own: &mut f64, [least, most]: [f64; 2], speed: f64, width: f32) -> bool {
    let field =
        DragValue::new(own).speed(speed).range(least..=most).clamp_existing_to_range(false).update_while_editing(false);
    let field = field.custom_formatter(|own, _| ((own * 1000.0).round() / 1000.0 + 0.0).to_string());
    ui.spacing_mut().interact_size.x = width;
    ui.spacing_mut().button_padding.x = 2.0;
    ui.add_sized([width, 22.0], field).accessible_name(name).changed()
}

/// Whether the usual widget for `kind` can show a value. If it cannot, the value is edited as text.
fn suits(kind: Widget, value: &Value) -> bool {
    match kind {
        Widget::Number(..) | Widget::Whole(..) => as_number(value).is_some(),
        Widget::Numbers(_) => as_numbers(value).is_some(),
        Widget::Choice(_) => !value.is_array(),
        kind => kind != Widget::Typed,
    }
}

fn widget(
    ui: &mut Ui,
    studio: &mut Studio,
    place: &TablePath,
    &(key, name, kind, ..): &Setting,
    value: &Value,
    is_set: bool,
    width: f32,
) -> Change {
    let scene = studio.scene().clone();
    match kind {
        Widget::Number(least, most) | Widget::Whole(least, most) => {
            let (mut own, is_whole) = (as_number(value)?, matches!(kind, Widget::Whole(..)));
            let speed = (own.abs() * 0.005).max(if is_whole { 0.2 } else { 0.005 * (most - least).min(10.0) });
            drag(ui, name, &mut own, [least, most], speed, width)
                .then(|| Some(number(if is_whole { own.round() } else { own })))
        }
        Widget::Numbers(speed) => {
            let (mut own, is_whole) = (as_numbers(value)?, matches!(key, "size" | "turns"));
            let each = (width + 3.0) / own.len() as f32 - 3.0;
            let changes = own
                .iter_mut()
                .zip(1..)
                .map(|(part, nth)| drag(ui, &format!("{name} {nth}"), part, [-1e9, 1e9], speed, each));
            (changes.filter(|&is_changed| is_changed).count() > 0).then(|| {
                Some(numbers(&Vec::from_iter(own.iter().map(|&part| if is_whole { part.round() } else { part }))))
            })
        }
        Widget::Flag => {
            let mut flag = value.as_bool()?;
            ui.checkbox(&mut flag, "").accessible_name(name).changed().then(|| Some(flag.into()))
        }
        Widget::Choice(choices) => choice(ui, name, value, || choices.split(' ').filter_map(parsed).collect(), width),
        Widget::Phosphor => {
            choice(ui, name, value, || scene.phosphors.iter().map(|own| (&own.name).into()).collect(), width)
        }
        Widget::Plane => choice(ui, name, value, || scene.planes.iter().map(|own| (&own.name).into()).collect(), width),
        Widget::Colour | Widget::Pigment => {
            let mut colour =
                studio.colour_of(&ChosenColour { entry: as_name(value), colour: codes(value).unwrap_or_default() });
            ui.spacing_mut().interact_size.x = 34.0;
            let picked = ui
                .color_edit_button_srgb(&mut colour)
                .accessible_name(name)
                .changed()
                .then(|| Some(hex(colour).into()));
            let entries = || studio.entries().into_iter().map(|(name, _)| name.into()).collect();
            picked.or((kind == Widget::Pigment)
                .then(|| choice(ui, &format!("{name} entry"), value, entries, width - 37.0))
                .flatten())
        }
        Widget::File => {
            let own = value.as_str().unwrap_or_default();
            let (shown, hint) = if studio.document().own.contains_key(own) { ("", "made here") } else { (own, "none") };
            let typed = text(ui, name, shown, hint, width - 29.0);
            ui.spacing_mut().button_padding.x = 2.0;
            if ui.add_sized([26.0, 22.0], egui::Button::new("…")).accessible_name(format!("Choose {name}")).clicked()
            {
                studio.question = Some(Question::Choose(Purpose::Setting(place.clone(), key)));
            }
            typed.map(|name| (!name.is_empty()).then(|| name.into()))
        }
        Widget::Name | Widget::Typed => {
            let typed = text(ui, name, &if is_set { worded(value) } else { String::new() }, &worded(value), width);
            typed.map(|name| (!name.is_empty()).then(|| name.parse::<i64>().map_or(name.into(), Value::from)))
        }
    }
}

/// Draws a row for each of a table's `settings`. `now` gives the current values of those that the table leaves out,
/// where they differ from the usual defaults. `set` makes the edit for a new value.
pub fn rows(
    ui: &mut Ui,
    studio: &mut Studio,
    place: &TablePath,
    settings: &[Setting],
    now: &[(&str, Value)],
    set: &dyn Fn(&Studio, &'static str, Value) -> Edit,
) {
    for setting @ &(key, name, kind, usual, tip) in settings {
        let own =
            studio.document().table(place).and_then(|table| table.get(spelt(table, key))?.clone().into_value().ok());
        let shown =
            own.clone().or(now.iter().find(|(own, _)| *own == key).map(|(_, value)| value.clone())).or(parsed(usual));
        let (Some(value), id) = (shown, hash((place, key))) else { continue };
        let change = row(ui, RichText::new(name).color(if own.is_some() { TEXT } else { DIM }), |ui, label| {
            if label.on_hover_text(format!("{tip}.\nRight-click to type it as in a scene file.")).secondary_clicked() {
                studio.panels.typed = (studio.panels.typed != Some(id)).then_some(id);
            }
            let width = ui.available_width() - RESET - 3.0;
            let widgets = |ui: &mut Ui| {
                ui.set_min_width(width);
                ui.visuals_mut().override_text_color = own.is_none().then_some(DIM);
                if suits(kind, &value) && studio.panels.typed != Some(id) {
                    return widget(ui, studio, place, setting, &value, own.is_some(), width);
                }
                let typed = text(
                    ui,
                    name,
                    &own.as_ref().map(written).unwrap_or_default(),
                    &format!("as {}", written(&value)),
                    width,
                )?;
                Some((!typed.trim().is_empty()).then(|| parsed(&typed).unwrap_or(typed.trim().into())))
            };
            let change = ui.push_id(id, widgets).inner;
            let is_reset = own.is_some()
                && theme::button(ui, theme::RESET, RESET, &format!("Reset {name}"), false)
                    .on_hover_text("Back to the default")
                    .clicked();
            is_reset.then_some(None).or(change)
        });
        if let Some(change) = change {
            let edit = change.map_or_else(|| Edit::unset(place.clone(), key), |value| set(studio, key, value));
            studio.amend(id, &edit);
        }
    }
}

/// Draws the rows for a table that exists or can be made, and writes each change straight to that table.
pub fn form(ui: &mut Ui, studio: &mut Studio, place: &TablePath, settings: &[Setting], now: &[(&str, Value)]) {
    rows(ui, studio, place, settings, now, &|_, key, value| Edit::set(place.clone(), key, value));
}
