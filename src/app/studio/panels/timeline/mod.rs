//! The timeline: its buttons, its ruler, and the mapping from frames to screen points. `rows` draws the keys, and
//! `choosing` lets the pointer choose and drag them.

mod choosing;
mod rows;

use egui::{Align, Align2, Color32, DragValue, FontId, Layout, Rangef, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::menus::{self, button};
use super::theme::{self, ACCENT, DIM, EDGE, PANEL, WELL};
use crate::app::studio::{Studio, StudioCommand};

/// The width of the column of names, in points.
const NAMES: f32 = 196.0;
const RULER: f32 = 22.0;
/// The margin before the first frame in view, in points.
const LEAD: f32 = 12.0;

/// The timeline's zoom, scroll and drag state.
#[derive(Default)]
pub struct Timeline {
    /// The first frame in view and the points per frame, once the artist has zoomed or panned.
    view: Option<(f64, f32)>,
    /// The number of frames that fill the width while `view` is `None`, and the film's length when that was worked out.
    span: (f64, f64),
    drag: Option<choosing::KeyDrag>,
    /// Where the drag that marks a loop began.
    loop_from: Option<f64>,
    pub scale: Option<TimeScale>,
}

/// The mapping between frames and x positions on the timeline.
#[derive(Clone, Copy)]
pub struct TimeScale {
    across: Rangef,
    first: f64,
    each: f32,
}

impl TimeScale {
    pub fn x(&self, frame: f64) -> f32 {
        self.across.min + LEAD + ((frame - self.first) * f64::from(self.each)).clamp(-1e5, 1e5) as f32
    }

    fn frame(&self, x: f32) -> f64 {
        self.first + f64::from((x - self.across.min - LEAD) / self.each)
    }

    /// The number of frames between the ruler's labels: an exact fraction of a second, or whole seconds.
    fn step(&self, fps: f64) -> f64 {
        let second = fps.round().max(1.0);
        let parts = (1..second as u32).map(f64::from).filter(|part| second % part == 0.0);
        let seconds = (0..9).flat_map(|power| [1.0, 2.0, 5.0].map(|lead| second * lead * 10_f64.powi(power)));
        parts.chain(seconds).find(|step| step * f64::from(self.each) >= 48.0).unwrap_or(second)
    }

    fn ticks(&self, step: f64) -> impl Iterator<Item = f64> {
        ((self.frame(self.across.min).max(0.0) / step).ceil() as u64..=(self.frame(self.across.max) / step) as u64)
            .map(move |tick| tick as f64 * step)
    }
}

fn buttons(ui: &mut Ui, studio: &mut Studio) {
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.allocate_ui_with_layout(vec2(NAMES, 26.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(NAMES);
        ui.add_space(6.0);
        let planes = menus::entries_of("Planes");
        ui.menu_button("Add a plane", |ui| {
            menus::list(ui, studio, &planes[..4]);
            menus::list(ui, studio, &[(StudioCommand::Import, "From a file…", &["Ctrl+I"])]);
        });
    });
    let is_playing = studio.studio_player.run.is_some();
    let transport = [
        (StudioCommand::First, theme::FIRST),
        (StudioCommand::Hop(-1), theme::KEY_BEFORE),
        (StudioCommand::Play, if is_playing { theme::PAUSE } else { theme::PLAY }),
        (StudioCommand::Hop(1), theme::KEY_AFTER),
        (StudioCommand::Last, theme::LAST),
    ];
    transport.into_iter().for_each(|(command, icon)| {
        _ = button(ui, studio, command, icon, 26.0, is_playing && command == StudioCommand::Play)
    });
    button(ui, studio, StudioCommand::Record, theme::RECORD, 26.0, studio.flight.take.is_some());
    ui.add_space(10.0);
    let mut frame = studio.frame();
    let field = DragValue::new(&mut frame).speed(0.2).max_decimals(0).update_while_editing(false);
    if ui.add_enabled(studio.flight.take.is_none(), field).accessible_name("Frame").changed() {
        studio.go_to(frame.round());
    }
    ui.add_space(4.0);
    ui.weak(format!("of {}   {:.2} s", studio.scene().frames, studio.frame() / studio.scene().fps));
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.add_space(6.0);
        let keys = [
            (StudioCommand::Delete, theme::BIN),
            (StudioCommand::RepeatKey { is_linked: false }, theme::REPEAT_KEY),
            (StudioCommand::SetKey, theme::ADD_KEY),
        ];
        keys.into_iter().for_each(|(command, icon)| _ = button(ui, studio, command, icon, 26.0, false));
        if let Some([first, last]) = studio.range {
            ui.add_space(14.0);
            button(ui, studio, StudioCommand::LoopAll, theme::LOOP, 26.0, true);
            ui.weak(format!("{first} to {last}  "));
        }
    });
}

/// Updates and returns the time scale. Ctrl with the wheel zooms, and a sideways scroll or the middle button pans.
/// While the film plays, the view follows a playhead that leaves it.
fn scale(ui: &Ui, studio: &mut Studio, area: Rect) -> TimeScale {
    let (playhead, fps, frames) = (studio.frame(), studio.scene().fps, f64::from(studio.scene().frames));
    let (timeline, across) = (&mut studio.panels.timeline, Rangef::new(area.left() + NAMES, area.right()));
    let (is_pointing, is_panning) =
        ui.input(|input| (input.pointer.any_down() || input.pointer.any_released(), input.pointer.middle_down()));
    // The scale changes only if the film's length does or the playhead leaves it, and never under the pointer's button.
    let (span, length) = timeline.span;
    if span == 0.0 || !is_pointing && (length != frames || playhead > 1.05 * span) {
        timeline.span = ((frames.max(playhead) * 1.15 / fps).ceil().max(4.0) * fps, frames);
    }
    let (first, each) = timeline.view.unwrap_or((0.0, (across.span() - 2.0 * LEAD).max(1.0) / timeline.span.0 as f32));
    let mut scale = TimeScale { across, first, each };
    let (zoom, slide) = ui.input(|input| {
        (input.zoom_delta(), input.smooth_scroll_delta().x + if is_panning { input.pointer.delta().x } else { 0.0 })
    });
    if let Some(at) =
        ui.ctx().pointer_hover_pos().filter(|_| ui.rect_contains_pointer(area) && (zoom != 1.0 || slide != 0.0))
    {
        let under = scale.frame(at.x);
        scale.each = (each * zoom).clamp(1e-4, 80.0);
        scale.first = (scale.first + under - scale.frame(at.x + slide)).max(0.0);
        timeline.view = Some((scale.first, scale.each));
    } else if timeline.view.is_some() && studio.studio_player.run.is_some() && !across.contains(scale.x(playhead)) {
        timeline.view = Some((playhead, each));
    }
    *timeline.scale.insert(scale)
}

/// Draws the ruler. A drag on it scrubs, or with Shift marks the range to loop.
fn ruler(ui: &mut Ui, studio: &mut Studio, rect: Rect, scale: &TimeScale) {
    let response = ui
        .interact(rect, ui.scope_id().with("ruler"), Sense::drag())
        .on_hover_text("Drag to scrub. Shift-drag marks a loop, and Ctrl and the wheel zoom");
    response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, "Ruler"));
    if let Some(at) = response
        .interact_pointer_pos()
        .filter(|_| studio.flight.take.is_none() && !ui.input(|input| input.pointer.middle_down()))
    {
        let frame = scale.frame(at.x).round().max(0.0);
        if response.drag_started() {
            studio.panels.timeline.loop_from = ui.input(|input| input.modifiers.shift).then_some(frame);
        }
        match studio.panels.timeline.loop_from {
            Some(from) => studio.set_range(Some([from, frame])),
            None => studio.go_to(frame),
        }
    }
    let (painter, step) = (ui.painter_at(rect), scale.step(studio.scene().fps));
    for [first, last] in studio.range.iter().copied() {
        painter.rect_filled(
            Rect::from_x_y_ranges(scale.x(first)..=scale.x(last), rect.y_range()),
            3.0,
            theme::CHOSEN.gamma_multiply(0.6),
        );
    }
    for frame in scale.ticks(1.0).take(if scale.each > 4.0 { usize::MAX } else { 0 }) {
        painter.vline(scale.x(frame), rect.bottom() - 3.0..=rect.bottom(), (1.0, DIM.gamma_multiply(0.4)));
    }
    for frame in scale.ticks(step) {
        painter.text(
            pos2(scale.x(frame), rect.top() + 2.0),
            Align2::CENTER_TOP,
            frame,
            FontId::proportional(11.5),
            DIM,
        );
        painter.vline(scale.x(frame), rect.bottom() - 5.0..=rect.bottom(), (1.0, DIM));
    }
}

pub fn show(ui: &mut Ui, studio: &mut Studio) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 32.0), Layout::left_to_right(Align::Center), |ui| {
        buttons(ui, studio)
    });
    let area = ui.available_rect_before_wrap();
    let scale = scale(ui, studio, area);
    let (top, body) = Rect::from_x_y_ranges(scale.across, area.y_range()).split_top_bottom_at_y(area.top() + RULER);
    let painter = ui.painter_at(top.union(body));
    painter.rect_filled(body, 0.0, WELL);
    painter.rect_filled(
        body.with_min_x(scale.x(f64::from(studio.scene().frames - 1))),
        0.0,
        EDGE.lerp_to_gamma(WELL, 0.3),
    );
    scale
        .ticks(scale.step(studio.scene().fps))
        .for_each(|frame| _ = painter.vline(scale.x(frame), body.y_range(), (1.0, PANEL)));
    ruler(ui, studio, top, &scale);
    ui.add_space(RULER);
    let rows = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(20.0);
    rows.show(ui, |ui| ui.add_enabled_ui(studio.flight.take.is_none(), |ui| rows::show(ui, studio, &scale)));
    choosing::finish(ui, studio, &painter);
    let (x, number) = (
        scale.x(studio.frame()),
        painter.layout_no_wrap(format!("{:.0}", studio.frame()), FontId::proportional(11.5), Color32::BLACK),
    );
    let flag = Rect::from_center_size(pos2(x, top.top() + 9.0), vec2(number.size().x + 10.0, 17.0));
    painter.vline(x, flag.bottom()..=body.bottom(), (1.5, ACCENT));
    painter.rect_filled(flag, 4.0, ACCENT);
    painter.galley(flag.center() - number.size() / 2.0, number, Color32::BLACK);
}
