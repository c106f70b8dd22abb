//! The guide tool, which shows how the lines of two keys are matched, and corrects that with hints.

use egui::{Color32, Painter, Pos2, ecolor::Hsva};
use kurbo::Point;

use super::{Gesture, PlaneOnScreen, REACH, ToolTarget, Touch, ViewCamera, mark};
use crate::animate::inbetween::Hint;
use crate::app::studio::document::tables::numbers;
use crate::app::studio::panels::{ACCENT, WARNING};
use crate::app::studio::{Edit, Row, Studio};

/// More paths than this would hide the drawings.
const MAX_PATHS: usize = 60;

/// The chosen plane, and the first of the two full keys that the playhead is between, or of the last two.
pub(super) fn key_pair(studio: &Studio) -> Option<(usize, usize)> {
    let own = studio.chosen_plane()?;
    Some((studio.plane, own.timing.moment(studio.frame()).key().min(own.keys.len().checked_sub(2)?)))
}

/// The two keys of [`key_pair`], each with its mapping to the screen.
pub(super) fn pair(studio: &mut Studio, eye: &ViewCamera) -> Option<[(ToolTarget, PlaneOnScreen); 2]> {
    let (plane, first) = key_pair(studio)?;
    let [from, to] = [first, first + 1]
        .map(|key| studio.scene().planes[plane].drawing_of_key(key))
        .map(|key| ToolTarget { plane, key })
        .map(|target| Some((target, studio.sheet(eye, target)?)).filter(|_| studio.is_drawing(target)));
    Some([from?, to?])
}

fn pair_hints(studio: &Studio) -> &[Hint] {
    key_pair(studio).map_or(&[], |(plane, key)| studio.scene().planes[plane].hints_at(key))
}

/// The ends of each of the pair's hints, on the screen.
fn hints(studio: &Studio, [(_, first), (_, second)]: &[(ToolTarget, PlaneOnScreen); 2]) -> Vec<Option<[Pos2; 2]>> {
    pair_hints(studio).iter().map(|hint| Some([first.see(hint.points[0])?, second.see(hint.points[1])?])).collect()
}

struct Hinting {
    pair: [(ToolTarget, PlaneOnScreen); 2],
    ends: [Pos2; 2],
    /// Whether the hint also puts its line on a new layer, in front of the others.
    is_layer: bool,
}

/// Starts dragging out a hint. A click on the end of an existing hint removes it.
pub fn press(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    let Some(pair) = pair(studio, eye) else {
        studio.say("The guide needs two drawings in a row on this plane");
        return None;
    };
    Some(Box::new(Hinting { pair, ends: [touch.at; 2], is_layer: touch.modifiers.shift }))
}

impl Hinting {
    /// Snaps each of `ends` to the nearest line of its key. Returns both points and the total distance snapped.
    fn snapped(&self, studio: &mut Studio, ends: [Pos2; 2]) -> Option<([Point; 2], f32)> {
        let [from, to] = [0, 1].map(|key| {
            let ((target, sheet), at) = (self.pair[key], self.pair[key].1.under(ends[key])?);
            let near = studio.sketch(target)?.nearest(at, 2.0 * f64::from(REACH) * sheet.point_at(at))?;
            Some((near, sheet.see(near)?.distance(ends[key])))
        });
        Some(([from?.0, to?.0], from?.1 + to?.1))
    }
}

impl Gesture for Hinting {
    fn drag(&mut self, _: &mut Studio, touch: Touch) {
        self.ends[1] = touch.at;
    }

    /// Adds or removes the hint. The drag may run from either key to the other.
    fn lift(&self, studio: &mut Studio) {
        let ([start, end], ToolTarget { plane, key }) = (self.ends, self.pair[0].0);
        let Some(place) = studio.document().art_key(plane, key).map(|key| Row::Art(plane).key(key)) else { return };
        let clicked = hints(studio, &self.pair)
            .iter()
            .position(|ends| ends.iter().flatten().any(|at| at.distance(start) < REACH));
        let best = [[start, end], [end, start]]
            .into_iter()
            .filter_map(|ends| self.snapped(studio, ends))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let edit = match (clicked.filter(|_| start.distance(end) < REACH / 2.0), best) {
            (Some(index), _) => Edit::Remove { place, list: "hints", index },
            (None, Some(([from, to], _))) => {
                let hints = pair_hints(studio).iter();
                let nearest = i64::from(hints.filter_map(|hint| hint.layer).max().unwrap_or(0));
                let mut fields = vec![("from", numbers(&[from.x, from.y])), ("to", numbers(&[to.x, to.y]))];
                fields.extend(self.is_layer.then(|| ("layer", (nearest + 1).into())));
                Edit::Append { place, list: "hints", fields }
            }
            (None, None) => {
                return studio.say("Drag from a line of one key to the line of the other that it should become");
            }
        };
        studio.apply(&edit);
    }

    fn show(&mut self, painter: &Painter, _: &PlaneOnScreen) {
        mark(painter, self.ends.into(), 2.0, ACCENT);
    }
}

/// Draws the match between the keys. Matched lines share a colour, and are solid on the first key and dashed on the
/// second. A line with no partner is grey.
pub fn show(studio: &mut Studio, painter: &Painter, eye: &ViewCamera) {
    let Some(pair @ [(_, sheet), _]) = pair(studio, eye) else { return };
    painter.rect_filled(painter.clip_rect(), 0.0, Color32::from_black_alpha(150));
    let routes = key_pair(studio).and_then(|(plane, key)| studio.routes(plane, key)).unwrap_or_default();
    for (index, route) in routes.iter().enumerate() {
        let is_paired = route.is_paired();
        // Stepping the hue by the golden angle keeps neighbouring lines' colours apart.
        let colour = if is_paired {
            Hsva::new((index as f32 * 0.382 + 0.55).fract(), 0.8, 1.0, 1.0).into()
        } else {
            Color32::GRAY
        };
        painter.line(sheet.trail(&route.ends[0]), (2.0, colour));
        painter.extend(egui::Shape::dashed_line(&sheet.trail(&route.ends[1]), (2.0, colour), 6.0, 4.0));
        for path in route
            .main_paths()
            .into_iter()
            .filter(|_| is_paired && index % (routes.len() / MAX_PATHS + 1) == 0)
            .map(|path| sheet.trail(path))
        {
            if let [.., before, end] = path[..]
                && path[0].distance(end) > REACH
            {
                let (back, colour) = ((before - end).normalized() * 7.0, colour.gamma_multiply(0.6));
                painter
                    .line(vec![end + back + back.rot90() * 0.45, end, end + back - back.rot90() * 0.45], (1.0, colour));
                painter.line(path, (1.0, colour));
            }
        }
    }
    let own = pair_hints(studio);
    for (ends, hint) in hints(studio, &pair).into_iter().zip(own).filter_map(|(ends, hint)| Some((ends?, hint))) {
        if let Some(layer) = hint.layer {
            let (at, font) = (ends[0] + egui::vec2(8.0, -4.0), egui::FontId::proportional(12.0));
            painter.text(at, egui::Align2::LEFT_BOTTOM, format!("layer {layer}"), font, WARNING);
        }
        mark(painter, ends.into(), 1.5, WARNING);
        painter.circle(ends[0], 4.5, WARNING, (1.0, Color32::BLACK));
        painter.circle(ends[1], 4.5, Color32::BLACK, (2.0, WARNING));
    }
}
