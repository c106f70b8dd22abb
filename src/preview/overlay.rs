//! What is written over the picture: the timeline, the help and notices.

use std::time::{Duration, Instant};

use egui::{Align2, Color32, RichText, Ui, vec2};

use super::commands::Command;
use super::{help, timeline};
use crate::error::Error;
use crate::playback::Clock;
use crate::scene::Scene;

pub const TEXT: Color32 = Color32::from_gray(225);
pub const DIM: Color32 = Color32::from_gray(150);
pub const ACCENT: Color32 = Color32::from_rgb(130, 185, 255);
pub const CARD: Color32 = Color32::from_black_alpha(225);
pub const CARD_EDGE: Color32 = Color32::from_gray(50);
const WARNING: Color32 = Color32::from_rgb(255, 200, 110);
const FAULT: Color32 = Color32::from_rgb(255, 135, 120);

/// How long the timeline stays after the viewer last did anything.
const LINGER: Duration = Duration::from_millis(2500);

/// What the overlay reports.
pub struct Status<'a> {
    pub scene: &'a Scene,
    pub clock: Clock,
    pub phosphor: &'a str,
    /// Planes that are waiting for the disk.
    pub held: usize,
    pub fault: Option<&'a Error>,
}

pub struct Overlay {
    pub help: bool,
    pub files_hover: bool,
    /// When the timeline goes away, if it is up.
    pub hides_at: Option<Instant>,
}

/// A dark egui, in the fonts that SVG text also falls back on.
pub fn context() -> egui::Context {
    let mut fonts = egui::FontDefinitions::empty();
    for (name, bytes) in [("Ubuntu", epaint_default_fonts::UBUNTU_LIGHT), ("Hack", epaint_default_fonts::HACK_REGULAR)]
    {
        fonts.font_data.insert(name.into(), egui::FontData::from_static(bytes).into());
    }
    fonts.families.insert(egui::FontFamily::Proportional, vec!["Ubuntu".into(), "Hack".into()]);
    fonts.families.insert(egui::FontFamily::Monospace, vec!["Hack".into(), "Ubuntu".into()]);
    let context = egui::Context::default();
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context
}

/// A dark card at a place in the window.
pub fn card(ui: &Ui, name: &str, align: Align2, contents: impl FnOnce(&mut Ui)) {
    let inset = -align.to_sign() * 16.0 - vec2(0.0, if align.y() == egui::Align::Max { timeline::HEIGHT } else { 0.0 });
    let frame = egui::Frame::new().fill(CARD).stroke((1.0, CARD_EDGE)).corner_radius(8).inner_margin(14);
    let area = egui::Area::new(egui::Id::unique(name)).anchor(align, inset).interactable(false).fade_in(false);
    area.show(ui.ctx(), |area| frame.show(area, contents));
}

impl Overlay {
    pub fn new() -> Self {
        Self { help: false, files_hover: false, hides_at: None }
    }

    /// Brings up the timeline for a while.
    pub fn rouse(&mut self) {
        self.hides_at = Some(Instant::now() + LINGER);
    }

    pub fn draw(&mut self, ui: &mut Ui, status: &Status, commands: &mut Vec<Command>) {
        let screen = ui.ctx().content_rect();
        let is_paused = !status.clock.playing && status.clock.film_frames > 1;
        self.hides_at.take_if(|at| *at <= Instant::now());
        if self.hides_at.is_some() || is_paused || self.help {
            timeline::timeline(ui, screen.with_min_y(screen.bottom() - timeline::HEIGHT), status, commands);
        }
        let notice = match (status.fault, status.held) {
            _ if self.files_hover => Some(("Drop a scene or drawings to play them".into(), TEXT)),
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
        if self.help {
            let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("help")));
            help::help(&painter, screen.with_max_y(screen.bottom() - timeline::HEIGHT).shrink(6.0));
        }
    }
}
