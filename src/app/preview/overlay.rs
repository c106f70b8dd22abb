//! The overlay on the picture: the timeline, the flight instruments, the help and notices.

use std::time::{Duration, Instant};

use egui::{Align2, Color32, RichText, Ui, vec2};

use super::flight_controls::FlightControls;
use super::{help, hud, lanes, timeline};
use crate::app::controls::{Action, PlayerCommand};
use crate::app::take::Saved;
use crate::app::window::Pace;
use crate::cel::error::Error;
use crate::disk::WorkLog;
use crate::host::{Clock, Overrides};
use crate::scene::Scene;

pub const TEXT: Color32 = Color32::from_gray(225);
pub const DIM: Color32 = Color32::from_gray(150);
pub const ACCENT: Color32 = Color32::from_rgb(130, 185, 255);
pub const CARD: Color32 = Color32::from_black_alpha(225);
pub const CARD_EDGE: Color32 = Color32::from_gray(50);
pub const WARNING: Color32 = Color32::from_rgb(255, 200, 110);
pub const FAULT: Color32 = Color32::from_rgb(255, 135, 120);

/// How long the timeline, the instruments or a remark stay visible after they are brought up.
const LINGER: Duration = Duration::from_millis(2500);

/// The state of the player that the overlay shows.
pub struct Status<'a> {
    pub scene: &'a Scene,
    pub clock: Clock,
    pub phosphor: &'a str,
    /// The number of planes that are holding a key while they wait for the disk.
    pub held: usize,
    pub fault: Option<&'a Error>,
    pub flight_controls: &'a FlightControls,
    pub overrides: &'a Overrides,
    pub log: &'a WorkLog,
    pub pace: &'a Pace,
    /// A description of the points and resolution given up to keep the frame rate.
    pub quality: Option<String>,
    pub replaying: Option<&'a Saved>,
    /// A running average of the time from a control's input to the frame that shows it.
    pub latency_ms: Option<f64>,
    /// Whether the laser is armed, if the picture is being sent to one.
    pub is_armed: Option<bool>,
    /// The origin and size of any inset, in the window's pixels.
    pub inset: Option<[[u32; 2]; 2]>,
}

/// Which parts of the overlay are showing, and until when.
#[derive(Default)]
pub struct Overlay {
    pub help: bool,
    pub lanes: bool,
    pub files_hover: bool,
    /// When the timeline will be hidden, if it is showing.
    hides_at: Option<Instant>,
    /// When the instruments will be hidden, if they are showing.
    stows_at: Option<Instant>,
    remark: Option<(String, Instant)>,
}

/// Draws a dark card, anchored in the window by `align`.
pub fn card(ui: &Ui, name: &str, align: Align2, contents: impl FnOnce(&mut Ui)) {
    let inset = -align.to_sign() * 16.0 - vec2(0.0, if align.y() == egui::Align::Max { timeline::HEIGHT } else { 0.0 });
    let frame = egui::Frame::new().fill(CARD).stroke((1.0, CARD_EDGE)).corner_radius(8).inner_margin(14);
    let area = egui::Area::new(egui::Id::unique(name)).anchor(align, inset).interactable(false).fade_in(false);
    area.show(ui.ctx(), |area| frame.show(area, contents));
}

impl Overlay {
    /// Brings up the instruments for a while.
    pub fn show_instruments(&mut self) {
        self.stows_at = Some(Instant::now() + LINGER);
    }

    /// Shows a notice for a while.
    pub fn remark(&mut self, text: impl Into<String>) {
        self.remark = Some((text.into(), Instant::now() + LINGER));
    }

    /// When the next part of the overlay is due to be hidden.
    pub fn changes_at(&self) -> Option<Instant> {
        [self.hides_at, self.stows_at, self.remark.as_ref().map(|remark| remark.1)].into_iter().flatten().min()
    }

    /// Brings up the timeline for a while.
    pub fn wake_timeline(&mut self) {
        self.hides_at = Some(Instant::now() + LINGER);
    }

    pub fn draw(&mut self, ui: &mut Ui, status: &Status, commands: &mut Vec<PlayerCommand>) {
        let screen = ui.ctx().content_rect();
        let is_paused = !status.clock.playing && status.clock.film_frames > 1;
        self.hides_at.take_if(|at| *at <= Instant::now());
        self.stows_at.take_if(|at| *at <= Instant::now());
        self.remark.take_if(|remark| remark.1 <= Instant::now());
        if let Some([origin, size]) = status.inset {
            let [origin, size] = [origin, size].map(|[x, y]| vec2(x as f32, y as f32) / ui.ctx().pixels_per_point());
            ui.painter().rect_stroke(
                egui::Rect::from_min_size(origin.to_pos2(), size),
                0.0,
                (1.0, Color32::from_gray(70)),
                egui::StrokeKind::Outside,
            );
        }
        let mut corner = screen.left_bottom() + vec2(12.0, -timeline::HEIGHT - 8.0);
        // In a small window, the instruments would cover what the viewer is flying towards.
        if self.stows_at.is_some() && screen.height() >= 400.0 || self.help {
            hud::instruments(ui.painter(), corner, status);
            corner.y -= hud::SIZE.y + 8.0;
        }
        hud::take(ui.painter(), corner, status);
        if (self.hides_at.is_some() || is_paused || self.help) && status.flight_controls.recorder.is_none() {
            timeline::timeline(ui, screen.with_min_y(screen.bottom() - timeline::HEIGHT), status, commands);
        }
        if let Some(quality) = &status.quality {
            let text = ui.painter().layout_no_wrap(quality.clone(), egui::FontId::monospace(12.0), WARNING);
            // In a narrow window, the note on quality goes above the take's card.
            let is_crowded =
                screen.width() < 900.0 && (status.flight_controls.recorder.is_some() || status.replaying.is_some());
            let bottom = if is_crowded { corner.y - 42.0 } else { screen.bottom() - timeline::HEIGHT - 12.0 };
            let place = Align2::RIGHT_BOTTOM.anchor_size(egui::pos2(screen.right() - 18.0, bottom), text.size());
            ui.painter().rect_filled(place.expand(5.0), 5.0, CARD);
            ui.painter().galley(place.min, text, WARNING);
        }
        if self.lanes {
            let rate = status.pace.rate.unwrap_or(status.clock.rate);
            lanes::lanes(ui.painter(), screen.shrink(12.0), status.log, &status.pace.costs_ms, rate);
        }
        let notice = match (status.fault, status.held) {
            _ if self.files_hover => Some(("Drop a scene or drawings to play them".into(), TEXT)),
            _ if self.remark.is_some() => self.remark.as_ref().map(|remark| (remark.0.clone(), TEXT)),
            (Some(fault), _) => Some((fault.to_string(), FAULT)),
            (None, 0) => None,
            (None, 1) => Some(("1 plane is holding a key while it loads".into(), WARNING)),
            (None, held) => Some((format!("{held} planes are holding keys while they load"), WARNING)),
        };
        if let Some((text, colour)) = notice {
            card(ui, "notice", Align2::LEFT_TOP, |ui| {
                ui.set_max_width(screen.width() - 64.0);
                ui.label(RichText::new(text).monospace().size(13.0).color(colour));
            });
        }
        if let Some(is_armed) = status.is_armed {
            let (text, colour) =
                match status.flight_controls.input_state.config.chords(Action::Do(PlayerCommand::Arm))[0] {
                    _ if is_armed => ("LASER ARMED. Escape disarms it".into(), FAULT),
                    Some(key) => (format!("Laser disarmed. {} arms it", key.to_string().to_uppercase()), TEXT),
                    None => ("Laser disarmed".into(), TEXT),
                };
            card(ui, "laser", Align2::RIGHT_TOP, |ui| {
                _ = ui.add(egui::Label::new(RichText::new(text).monospace().size(13.0).color(colour)).extend())
            });
        }
        if self.help {
            let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("help")));
            help::help(
                &painter,
                screen.with_max_y(screen.bottom() - timeline::HEIGHT - hud::SIZE.y - 8.0).shrink(6.0),
                &status.flight_controls.input_state.config,
            );
        }
    }
}
