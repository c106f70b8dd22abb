//! The timeline's rows: the observer, each plane from the nearest, the palette and the sound.

use egui::{Align2, Color32, FontId, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::{TimeScale, choosing};
use crate::animate::inbetween::MatchPlan;
use crate::app::studio::document::tables::{as_name, field, frame_of};
use crate::app::studio::panels::inspector::Tab;
use crate::app::studio::panels::menus;
use crate::app::studio::panels::theme::{self, ACCENT, CHOSEN, DIM, EDGE, PAPER, TEXT, WARNING};
use crate::app::studio::previews::PEAK_RATE;
use crate::app::studio::{Row, Studio, StudioCommand};
use crate::cel::colour::codes_from_light;
use crate::cel::drawing::Pigment;
use crate::scene::StudioFlags;

const BREAKDOWN: Color32 = Color32::from_rgb(225, 110, 30);
const THUMBNAIL: egui::Vec2 = vec2(50.0, 28.0);

/// Allocates a row and writes its name. Returns the area for its keys, and the whole row's response.
fn lane(ui: &mut Ui, scale: &TimeScale, height: f32, name: &str, is_minor: bool, is_chosen: bool) -> (Rect, Response) {
    let (whole, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::selected(Role::Row, true, is_chosen, name));
    let (names, keys) = whole.split_left_right_at_x(scale.across.min);
    if is_chosen {
        ui.painter().rect_filled(names, 0.0, CHOSEN.gamma_multiply(0.75));
        ui.painter().rect_filled(keys, 0.0, CHOSEN.gamma_multiply(0.16));
    }
    (!is_minor).then(|| ui.painter().hline(whole.x_range(), whole.top(), (1.0, EDGE)));
    let (indent, size, colour) = if is_minor { (22.0, 11.5, DIM) } else { (10.0, 13.5, TEXT) };
    let words = if is_minor { name.rsplit(' ').next().unwrap_or(name) } else { name };
    ui.painter_at(names.with_max_x(names.right() - 90.0)).text(
        names.left_center() + vec2(indent, 0.0),
        Align2::LEFT_CENTER,
        words,
        FontId::proportional(size),
        colour,
    );
    (keys, response)
}

fn diamond(painter: &egui::Painter, at: egui::Pos2, fill: Color32) {
    let corners = [(0.0, -5.5), (5.5, 0.0), (0.0, 5.5), (-5.5, 0.0)].map(|(x, y)| at + vec2(x, y));
    painter.add(egui::Shape::convex_polygon(corners.into(), fill, (1.0, EDGE)));
}

/// Draws the buttons that hide, solo and lock a plane, at the right of its name. They are faint until they are in use.
fn switches(ui: &mut Ui, studio: &mut Studio, plane: usize, row: Rect) {
    let Some(own) = studio.scene().planes.get(plane) else { return };
    let (name, StudioFlags { is_hidden, is_solo, is_locked }) = (own.name.clone(), own.in_studio);
    let eye = if is_hidden { theme::EYE_SHUT } else { theme::EYE };
    let all = [
        ("hidden", "Hide", eye, is_hidden),
        ("solo", "Solo", theme::SOLO, is_solo),
        ("locked", "Lock", theme::PADLOCK, is_locked),
    ];
    for ((flag, verb, icon, is_on), place) in all.into_iter().zip(0_u8..) {
        let rect =
            Rect::from_center_size(row.left_center() + vec2(18.0 * f32::from(place) - 78.0, 0.0), vec2(18.0, 22.0));
        let response = ui.interact(rect, ui.scope_id().with((flag, plane)), Sense::click()).on_hover_text(verb);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_on, format!("{verb} {name}")));
        let colour = if is_on { WARNING } else { DIM.gamma_multiply(if response.hovered() { 1.0 } else { 0.5 }) };
        theme::draw(ui.painter(), icon, Rect::from_center_size(rect.center(), vec2(14.0, 14.0)), colour);
        response.clicked().then(|| studio.toggle(plane, flag));
    }
}

/// Shows the confidence of the match from a key to the next, in the `span` between them on a `lane`. The bar under
/// the thumbnail marks an unsure pair even when there is no room for words.
fn confidence(ui: &Ui, studio: &mut Studio, (plane, key): (usize, usize), span: Rect, lane: Rect) {
    let Some(confidence) = (span.width() > 8.0).then(|| studio.confidence(plane, key)).flatten() else { return };
    let (is_unsure, painter) = (confidence < MatchPlan::UNSURE, ui.painter_at(span.intersect(lane)));
    let words = format!("{:.0}%{}", 100.0 * confidence, if is_unsure { " unsure" } else { "" });
    let (left, colour) = (span.left() + THUMBNAIL.x + 3.0, if is_unsure { WARNING } else { DIM });
    // Use the longest text that fits, since a number cut short by the next thumbnail would be misread.
    let fitting =
        [words.as_str(), words.trim_end_matches(" unsure"), words.trim_end_matches(|c: char| !c.is_numeric())]
            .into_iter()
            .map(|text| painter.layout_no_wrap(text.into(), FontId::proportional(11.0), colour))
            .find(|galley| left + galley.size().x < span.right());
    if let Some(galley) = fitting {
        painter.galley(pos2(left, span.center().y - 2.0 - galley.size().y), galley, colour);
    }
    is_unsure.then(|| painter.hline(span.x_range().shrink(1.0), span.bottom() - 1.5, (2.0, WARNING)));
    let response = ui.interact(span.intersect(lane), ui.scope_id().with(("confidence", plane, key)), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("Confidence {words}")));
}

fn keys(ui: &mut Ui, studio: &mut Studio, scale: &TimeScale, row: Row, name: &str, height: f32) {
    let is_minor = row.plane().is_some() && !matches!(row, Row::Art(_));
    let (rect, response) = lane(ui, scale, height, name, is_minor, studio.row == row);
    if studio.row == row && studio.panels.row.replace(row) != Some(row) {
        ui.scroll_to_rect_animation(rect, None, egui::style::ScrollAnimation::none());
    }
    choosing::drag_box(ui, studio, &response);
    if response.clicked() || response.secondary_clicked() {
        studio.choose(row);
        studio.chosen_keys.clear();
        match response.interact_pointer_pos().filter(|at| rect.contains(*at)) {
            Some(at) => studio.go_to(scale.frame(at.x).round()),
            None if studio.panels.tab == Tab::Drawings && row.plane().is_some() => {}
            None => studio.panels.tab = if row.plane().is_some() { Tab::Plane } else { Tab::Key },
        }
        if response.double_clicked() && rect.contains(response.interact_pointer_pos().unwrap_or_default()) {
            studio.obey(StudioCommand::SetKey);
        }
    }
    let commands = [
        (StudioCommand::SetKey, "Set a key", &["I"][..]),
        (StudioCommand::Paste, "Paste", &["Ctrl+V"]),
        (StudioCommand::CopyPlane, "-Duplicate the plane", &[]),
        (StudioCommand::DeletePlane, "Delete the plane", &[]),
    ];
    response.context_menu(|ui| menus::list(ui, studio, &commands[..if row.plane().is_some() { 4 } else { 2 }]));
    if !ui.is_rect_visible(rect) {
        return;
    }
    if let Row::Art(plane) = row {
        switches(ui, studio, plane, rect);
    }
    let (document, edition, painter) = (studio.document().clone(), studio.history.edition(), ui.painter_at(rect));
    let (keys, middle, mut drawing) = (document.keys(row), rect.center().y, 0);
    match row {
        Row::Art(plane) if let Some(own) = studio.scene().planes.get(plane) => {
            let depth = (own.depth * 10.0).round() / 10.0;
            ui.painter().text(
                rect.left_center() - vec2(8.0, 0.0),
                Align2::RIGHT_CENTER,
                depth,
                FontId::proportional(11.5),
                DIM,
            );
        }
        Row::Palette => bands(&painter, studio, scale, rect),
        _ => {}
    }
    if let Some(last) = keys.last().filter(|last| last.contains_key("repeat")) {
        let ends = [scale.x(frame_of(*last)).max(rect.left()), rect.right()].map(|x| pos2(x, middle));
        painter.extend(egui::Shape::dashed_line(&ends, (2.0, CHOSEN), 7.0, 5.0));
    }
    for (index, key) in keys.iter().enumerate() {
        let (frame, next) = (frame_of(*key), keys.get(index + 1).map(|next| scale.x(frame_of(*next))));
        let (x, art) = (scale.x(frame), row.plane().filter(|_| key.contains_key("art")).map(|plane| (plane, drawing)));
        drawing += usize::from(art.is_some());
        // Skip keys that are out of view, and all keys after an edit in this pass, which may have removed them.
        if next.unwrap_or(x + THUMBNAIL.x) < rect.left()
            || x > rect.right() + 8.0
            || studio.history.edition() != edition
        {
            continue;
        }
        let holds =
            field(*key, "ease").and_then(|ease| ease.as_str()).is_some_and(|ease| ease.eq_ignore_ascii_case("hold"));
        let way = if holds {
            (1.0, DIM.gamma_multiply(0.5))
        } else {
            (3.0, if art.is_some() { CHOSEN } else { WARNING.gamma_multiply(0.3) })
        };
        match field(*key, "clip").and_then(as_name) {
            Some(clip) => {
                _ = painter.text(pos2(x + 9.0, middle), Align2::LEFT_CENTER, clip, FontId::proportional(11.5), TEXT)
            }
            None => _ = next.filter(|_| row != Row::Palette).map(|next| painter.hline(x..=next, middle, way)),
        }
        let scene = studio.scene().clone();
        let of_plane = art.map(|(plane, drawing)| (plane, scene.planes[plane].key_of_drawing(drawing)));
        if let Some(((plane, (key, None)), next)) = of_plane.zip(next) {
            confidence(ui, studio, (plane, key), Rect::from_x_y_ranges(x..=next, rect.y_range()), rect);
        }
        let is_chosen = studio.chosen_keys.contains(row, frame);
        let is_current = is_chosen || studio.row == row && frame == studio.frame();
        let place = if let Some((plane, drawing)) = art {
            let whole = Rect::from_min_size(pos2(x, middle - THUMBNAIL.y / 2.0), THUMBNAIL);
            let place = whole.with_max_x(whole.right().min(next.map_or(f32::MAX, |next| (next - 1.0).max(x + 2.0))));
            painter.rect_filled(place, 2.0, PAPER);
            let art = scene.planes[plane].art_of_drawing(drawing);
            let texture = (place.width() > 8.0).then(|| studio.thumbnail(ui.ctx(), plane, art, 96)).flatten();
            texture.into_iter().for_each(|texture| theme::thumbnail(&painter, place, whole.size(), &texture));
            is_chosen.then(|| painter.rect_filled(place, 2.0, ACCENT.gamma_multiply(0.35)));
            // A breakdown is marked with a corner.
            if let Some((_, (_, Some(_)))) = of_plane {
                let corner = [(0.0, 0.0), (9.0, 0.0), (0.0, 9.0)].map(|(x, y)| place.left_top() + vec2(x, y));
                painter.add(egui::Shape::convex_polygon(corner.into(), BREAKDOWN, egui::Stroke::NONE));
            }
            painter.rect_stroke(
                place,
                2.0,
                if is_current { (2.0, ACCENT) } else { (1.0, EDGE) },
                egui::StrokeKind::Middle,
            );
            place
        } else {
            diamond(
                &painter,
                pos2(x, middle),
                if is_chosen {
                    ACCENT
                } else if is_current {
                    Color32::WHITE
                } else {
                    WARNING
                },
            );
            Rect::from_center_size(pos2(x, middle), vec2(13.0, height.min(18.0)))
        };
        choosing::show_drag(&painter, studio, (row, frame), place, scale);
        if place.intersects(rect) {
            let response =
                ui.interact(place.intersect(rect), ui.scope_id().with((row, index)), Sense::click_and_drag());
            response
                .widget_info(|| WidgetInfo::selected(Role::Button, true, is_current, format!("{name} key {frame}")));
            choosing::handle(ui, studio, (row, frame), &response, scale);
        }
    }
}

/// Draws up to six of the palette's colours as bands that show how they change over time.
fn bands(painter: &egui::Painter, studio: &Studio, scale: &TimeScale, rect: Rect) {
    const STEPS: u32 = 48;
    let (palette, mut mesh) = (&studio.scene().palette, egui::Mesh::default());
    let (count, span) = (
        palette.entries.len().min(6),
        scale.x(0.0).max(rect.left())..=scale.x(f64::from(studio.scene().frames - 1)).min(rect.right()),
    );
    let entries: Vec<_> = studio
        .entries()
        .into_iter()
        .step_by(palette.entries.len() / count.max(1) + usize::from(count == 0))
        .take(count)
        .collect();
    for step in (0..=STEPS).filter(|_| studio.document().keys(Row::Palette).len() > 1) {
        let x = egui::lerp(span.clone(), step as f32 / STEPS as f32);
        let swatches = palette.at(scale.frame(x));
        for (band, (_, entry)) in entries.iter().enumerate() {
            let (colour, own) =
                (theme::colour(codes_from_light(swatches.light(Pigment::Entry(*entry)))), mesh.vertices.len() as u32);
            [band, band + 1].into_iter().for_each(|edge| {
                mesh.colored_vertex(pos2(x, rect.center().y - 6.0 + 12.0 * edge as f32 / count as f32), colour)
            });
            let last = own.checked_sub(2 * entries.len() as u32);
            mesh.indices.extend(last.into_iter().flat_map(|last| [last, last + 1, own, last + 1, own, own + 1]));
        }
    }
    painter.add(mesh);
}

fn waveform(ui: &mut Ui, studio: &mut Studio, scale: &TimeScale) {
    let (Some(start), fps) = (studio.scene().sound.as_ref().map(|sound| sound.start_frame), studio.scene().fps) else {
        return;
    };
    let (rect, response) = lane(ui, scale, 32.0, "Sound", false, false);
    if response.clicked() {
        studio.panels.tab = Tab::Film;
    }
    let (Some(peaks), mut mesh) = (studio.waveform(), egui::Mesh::default()) else { return };
    for x in (rect.left() as i32..rect.right() as i32).map(|x| x as f32) {
        let [from, to] = [x, x + 1.0].map(|x| (scale.frame(x) - start) / fps * PEAK_RATE);
        let heard =
            peaks.get(from as usize..(to as usize + 1).min(peaks.len())).filter(|heard| to >= 0.0 && !heard.is_empty());
        for peak in
            heard.map(|heard| heard.iter().step_by(heard.len() / 64 + 1).copied().fold(0.0, f32::max)).iter().copied()
        {
            mesh.add_colored_rect(
                Rect::from_center_size(pos2(x + 0.5, rect.center().y), vec2(1.0, 1.0 + 27.0 * peak)),
                Color32::from_rgb(96, 190, 160),
            );
        }
    }
    ui.painter_at(rect).add(mesh);
}

pub fn show(ui: &mut Ui, studio: &mut Studio, scale: &TimeScale) {
    let scene = studio.scene().clone();
    let mut planes: Vec<_> = (0..scene.planes.len()).rev().collect();
    planes.sort_by(|&a, &b| scene.planes[a].depth.total_cmp(&scene.planes[b].depth));
    waveform(ui, studio, scale);
    keys(ui, studio, scale, Row::Observer, "Observer", 22.0);
    for (plane, own) in planes.into_iter().map(|plane| (plane, &scene.planes[plane])) {
        let top = ui.cursor().top();
        keys(ui, studio, scale, Row::Art(plane), &own.name, 34.0);
        keys(ui, studio, scale, Row::Move(plane), &format!("{} moves", own.name), 16.0);
        if own.keys.iter().any(|&art| scene.art[art].is_solid()) {
            keys(ui, studio, scale, Row::Camera(plane), &format!("{} camera", own.name), 16.0);
        }
        if own.figure.is_some() {
            keys(ui, studio, scale, Row::Pose(plane), &format!("{} poses", own.name), 16.0);
            keys(ui, studio, scale, Row::Play(plane), &format!("{} clips", own.name), 16.0);
        }
        let rows = Rect::from_x_y_ranges(scale.across, top..=ui.cursor().top());
        for hidden in [rows.with_max_x(scale.x(own.shown.start)), rows.with_min_x(scale.x(own.shown.end))] {
            ui.painter_at(rows).rect_filled(hidden, 0.0, Color32::from_black_alpha(110));
        }
    }
    keys(ui, studio, scale, Row::Palette, "Palette", 22.0);
}
