//! The studio's colours, text styles and icons.

use egui::{Color32, Context, FontId, Response, Role, Sense, TextStyle, Ui, WidgetInfo, pos2, vec2};
use kurbo::{BezPath, PathEl};

pub const PANEL: Color32 = Color32::from_rgb(39, 41, 47);
/// The colour of recessed areas: fields, the timeline, and the surround of the picture.
pub const WELL: Color32 = Color32::from_rgb(27, 28, 33);
pub const EDGE: Color32 = Color32::from_rgb(18, 19, 22);
pub const RAISED: Color32 = Color32::from_rgb(57, 60, 69);
pub const TEXT: Color32 = Color32::from_rgb(228, 230, 236);
pub const DIM: Color32 = Color32::from_rgb(158, 162, 174);
/// The colour behind a thumbnail.
pub const PAPER: Color32 = Color32::from_rgb(232, 229, 222);
pub const ACCENT: Color32 = Color32::from_rgb(104, 168, 255);
pub const CHOSEN: Color32 = Color32::from_rgb(52, 98, 164);
pub const WARNING: Color32 = Color32::from_rgb(255, 198, 100);
pub const FAULT: Color32 = Color32::from_rgb(255, 118, 108);

/// An icon, as SVG path data for lines on a page of 24 by 24.
pub type Icon = &'static str;

pub const FIRST: Icon = "M6 6V18M18 6L9 12L18 18Z";
pub const LAST: Icon = "M18 6V18M6 6L15 12L6 18Z";
pub const KEY_BEFORE: Icon = "M10 7L5 12L10 17M16 8L20 12L16 16L12 12Z";
pub const KEY_AFTER: Icon = "M14 7L19 12L14 17M8 8L12 12L8 16L4 12Z";
pub const PLAY: Icon = "M7 4L20 12L7 20Z";
pub const PAUSE: Icon = "M7 5H10V19H7ZM14 5H17V19H14Z";
pub const RECORD: Icon = "M5 12A7 7 0 1 0 19 12A7 7 0 1 0 5 12M10 12A2 2 0 1 0 14 12A2 2 0 1 0 10 12";
pub const ADD_KEY: Icon = "M10 7L17 14L10 21L3 14ZM19 2V10M15 6H23";
pub const REPEAT_KEY: Icon = "M8 6L14 12L8 18L2 12ZM15 6L21 12L15 18";
pub const BIN: Icon = "M4 7H20M9 7V4H15V7M6 7L7 20H17L18 7M10 11V16M14 11V16";
pub const ONION: Icon = "M3 12A6 6 0 1 0 15 12A6 6 0 1 0 3 12M14 6.5A6 6 0 0 1 14 17.5M18 6.5A6 6 0 0 1 18 17.5";
pub const LOOP: Icon = "M4 12V10Q4 7 7 7H19M16 4L19 7L16 10M20 12V14Q20 17 17 17H5M8 14L5 17L8 20";
pub const PLUS: Icon = "M12 5V19M5 12H19";
pub const RESET: Icon = "M7 7L17 17M17 7L7 17";
pub const EYE: Icon = "M2 12Q12 2 22 12Q12 22 2 12M9 12A3 3 0 1 0 15 12A3 3 0 1 0 9 12";
pub const EYE_SHUT: Icon = "M2 10Q12 20 22 10M6 14L4 18M12 15V19M18 14L20 18";
pub const SOLO: Icon = "M12 3L14.6 9.2L21 9.7L16 14L17.6 20.5L12 17L6.4 20.5L8 14L3 9.7L9.4 9.2Z";
pub const PADLOCK: Icon = "M5 11H19V21H5ZM8 11V7A4 4 0 0 1 16 7V11";
pub const MIRROR: Icon = "M12 3V21M9 7L3 17H9ZM15 7L21 17H15Z";
pub const FIT: Icon = "M4 9V5H9M15 5H20V9M20 15V19H15M9 19H4V15";

pub fn colour([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn apply_theme(context: &Context) {
    crate::app::window::apply_theme(context);
    context.all_styles_mut(style);
}

pub fn style(style: &mut egui::Style) {
    let sizes =
        [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5), (TextStyle::Heading, 18.0)];
    style.text_styles.extend(sizes.map(|(kind, size)| (kind, FontId::proportional(size))));
    (style.animation_time, style.interaction.selectable_labels, style.spacing.slider_width) = (0.0, false, 96.0);
    (style.spacing.item_spacing, style.spacing.button_padding, style.spacing.interact_size) =
        (vec2(6.0, 5.0), vec2(7.0, 3.0), vec2(44.0, 22.0));
    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color, visuals.weak_text_color) =
        (PANEL, PANEL, WELL, Some(DIM));
    (visuals.selection.bg_fill, visuals.selection.stroke.color, visuals.slider_trailing_fill) =
        (CHOSEN, Color32::WHITE, true);
    (visuals.warn_fg_color, visuals.error_fg_color, visuals.text_cursor.blink) = (WARNING, FAULT, false);
    let widgets = &mut visuals.widgets;
    (widgets.noninteractive.bg_stroke.color, widgets.noninteractive.fg_stroke.color) = (EDGE, TEXT);
    for (own, lift) in [
        (&mut widgets.inactive, 0.0),
        (&mut widgets.open, 0.06),
        (&mut widgets.hovered, 0.09),
        (&mut widgets.active, 0.16),
    ] {
        let fill = RAISED.lerp_to_gamma(Color32::WHITE, lift);
        (own.bg_fill, own.weak_bg_fill, own.fg_stroke.color, own.corner_radius, own.expansion) =
            (fill, fill, TEXT, 4.into(), 0.0);
        own.bg_stroke.color = fill;
    }
}

pub fn draw(painter: &egui::Painter, icon: Icon, within: egui::Rect, colour: Color32) {
    let mut lines: Vec<Vec<egui::Pos2>> = Vec::new();
    kurbo::flatten(BezPath::from_svg(icon).unwrap_or_default(), 0.05, |element| {
        lines.extend(matches!(element, PathEl::MoveTo(_)).then(Vec::new));
        let at = element.end_point().map(|at| within.lerp_inside(pos2(at.x as f32, at.y as f32).to_vec2() / 24.0));
        lines.last_mut().into_iter().for_each(|line| line.extend(at.or(line.first().copied())));
    });
    painter.extend(lines.into_iter().map(|line| egui::Shape::line(line, (1.4, colour))));
}

/// Draws a square icon button. `name` is what a screen reader says.
pub fn button(ui: &mut Ui, icon: Icon, side: f32, name: &str, is_on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(side, side), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), is_on, name));
    if is_on || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, 5.0, if is_on { CHOSEN } else { RAISED });
    }
    draw(ui.painter(), icon, rect.shrink(side * 0.16), if is_on { Color32::WHITE } else { TEXT.gamma_multiply(0.9) });
    response
}

/// Draws a thumbnail as large as it fits within `size`, in the middle of `place`.
pub fn thumbnail(painter: &egui::Painter, place: egui::Rect, size: egui::Vec2, texture: &egui::TextureHandle) {
    let fitted = texture.resolution_vec2() * (size / texture.resolution_vec2()).min_elem();
    let whole = egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    let painter = painter.with_clip_rect(place.intersect(painter.clip_rect()));
    painter.image(texture.id(), egui::Rect::from_center_size(place.center(), fitted), whole, Color32::WHITE);
}

/// Draws a tile of a grid, with a name under its picture. Returns the place for the picture, and the tile's response.
pub fn tile(ui: &mut Ui, size: egui::Vec2, name: &str, is_chosen: bool) -> (egui::Rect, Response) {
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), is_chosen, name));
    if is_chosen || response.hovered() {
        ui.painter().rect_filled(rect, 4.0, if is_chosen { CHOSEN } else { RAISED });
    }
    let mut words = egui::text::LayoutJob::simple_singleline(name.into(), FontId::proportional(11.5), TEXT);
    words.wrap = egui::text::TextWrapping::truncate_at_width(size.x - 6.0);
    let words = ui.painter().layout_job(words);
    ui.painter().galley(rect.center_bottom() - vec2(words.size().x / 2.0, 16.0), words, TEXT);
    (rect.shrink(3.0).with_max_y(rect.bottom() - 18.0), response)
}
