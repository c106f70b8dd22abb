//! Onion skins, which are the lines of the keys on either side of the playhead: red before it, and green after.

use egui::{Color32, Painter};

use super::{PlaneOnScreen, ToolTarget};
use crate::app::studio::Studio;
use crate::cel::display_list::Look;

const COLOURS: [Color32; 2] = [Color32::from_rgb(255, 60, 50), Color32::from_rgb(0, 175, 85)];
/// Each skin has this share of the strength of the one that is a key nearer.
const FADE: f32 = 0.65;
/// Lines are left out of a skin that has more points than this, which egui would be slow to draw.
const MAX_POINTS: usize = 20_000;

pub fn show(studio: &mut Studio, painter: &Painter, sheet: &PlaneOnScreen, ToolTarget { plane, key }: ToolTarget) {
    let (own, onion) = (&studio.scene().planes[plane], studio.preferences.onion_skins);
    let is_on_key = (own.frame_of_drawing(key) - own.timing.within_lap(studio.frame())).abs() < 1e-6;
    let before = (0..key + usize::from(!is_on_key)).rev().take(onion.before).zip(0..);
    let after = (key + 1..own.drawing_count()).take(onion.after).zip(0..);
    let mut skins = Vec::from_iter(before.map(|skin| (skin, COLOURS[0])).chain(after.map(|skin| (skin, COLOURS[1]))));
    skins.sort_by_key(|&((_, away), _)| -away);
    for ((key, away), colour) in skins {
        let (Some((cel, _)), strength) = (studio.skin(plane, key), onion.strength * FADE.powi(away)) else { continue };
        let lines = Vec::from_iter(sheet.lines(&cel, MAX_POINTS).map(|(_, line)| line));
        // In colour, a pale border keeps a line clear of any painting behind it.
        let border = (studio.look == Look::Colour).then_some((3.5, Color32::WHITE.gamma_multiply(0.9 * strength)));
        for pen in border.into_iter().chain([(1.4, colour.gamma_multiply(strength))]) {
            painter.extend(lines.iter().map(|line| egui::Shape::line(line.clone(), pen)));
        }
    }
}
