//! The arc tool, which shows the paths that parts take from a key to the next, and bends and times them.

use egui::{Color32, Painter, Pos2};
use kurbo::{Point, Vec2};

use super::guide::{key_pair, pair};
use super::{Gesture, PRESS, PlaneOnScreen, REACH, Touch, ViewCamera, bones, mark};
use crate::animate::inbetween::{PartArc, Route};
use crate::app::studio::document::tables::{number, numbers};
use crate::app::studio::panels::{ACCENT, WARNING};
use crate::app::studio::{Edit, Row, Studio, TablePath};
use crate::cel::motion::Moment;

/// The middles of the paths that are shown are at least this far apart, in screen points.
const SPACING: f32 = 56.0;
const MAX_PATHS: usize = 16;

/// The path of one point from key to key, in the first key's units.
#[derive(Clone)]
struct PartPath {
    points: Vec<Point>,
    /// The index of the arc that starts where the path does, if there is one.
    arc: Option<usize>,
}

impl PartPath {
    fn new(sheet: &PlaneOnScreen, path: &[glam::Vec2]) -> Self {
        Self { points: path.iter().map(|at| sheet.origin + (f64::from(at.x), f64::from(at.y))).collect(), arc: None }
    }

    fn chord(&self) -> Vec2 {
        self.points[self.points.len() - 1] - self.points[0]
    }
}

/// The paths to show, which are those of the pair's arcs and the longest others that are well apart.
fn shown_paths(studio: &mut Studio, sheet: &PlaneOnScreen) -> Option<Vec<PartPath>> {
    let (plane, key) = key_pair(studio)?;
    let (routes, mut shown) = (studio.routes(plane, key)?, Vec::new());
    for (index, arc) in studio.scene().planes[plane].arcs_at(key).iter().enumerate() {
        shown.extend(nearest_path(&routes, sheet, arc.at, 0.0).map(|(_, path)| PartPath { arc: Some(index), ..path }));
    }
    let of_pairs = routes.iter().filter(|route| route.is_paired()).flat_map(Route::main_paths);
    let mut all = Vec::from_iter(of_pairs.map(|path| PartPath::new(sheet, path)));
    all.sort_by(|a, b| b.chord().hypot2().total_cmp(&a.chord().hypot2()));
    for path in all {
        let (point, middle) = (sheet.point_at(path.points[0]), |own: &PartPath| own.points[0] + own.chord() / 2.0);
        let is_apart = shown.iter().all(|other| middle(other).distance(middle(&path)) > f64::from(SPACING) * point);
        if is_apart && shown.len() < MAX_PATHS && path.chord().hypot() > f64::from(REACH) * point {
            shown.push(path);
        }
    }
    Some(shown)
}

/// The path of the place on the drawing that is nearest to `at` at `progress`, with its distance.
fn nearest_path(routes: &[Route], sheet: &PlaneOnScreen, at: Point, progress: f64) -> Option<(f64, PartPath)> {
    let at = glam::DVec2::new(at.x - sheet.origin.x, at.y - sheet.origin.y).as_vec2();
    let paths =
        routes.iter().filter(|route| route.is_paired()).filter_map(|route| route.path_near(at, progress as f32));
    paths.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(apart, path)| (apart, PartPath::new(sheet, &path)))
}

/// The path under the pointer: one that is shown, or else that of the drawing's line there.
fn path_at(studio: &mut Studio, shown: &[PartPath], sheet: &PlaneOnScreen, at: Pos2) -> Option<PartPath> {
    let apart = |path: &PartPath| {
        let line = sheet.line(path.points.iter().copied());
        line.windows(2).map(|ends| bones::apart(at, [ends[0], ends[1]])).fold(f32::MAX, f32::min)
    };
    if let Some(path) = shown.iter().filter(|path| apart(path) < REACH).min_by(|a, b| apart(a).total_cmp(&apart(b))) {
        return Some(path.clone());
    }
    let ((plane, key), under) = (key_pair(studio)?, sheet.under(at)?);
    let timing = &studio.scene().planes[plane].timing;
    let progress = match timing.moment(studio.frame()) {
        Moment::After(_, t) => timing.ease(key).progress(t),
        at_key => (at_key.key() - key) as f64,
    };
    let (apart, path) = nearest_path(&studio.routes(plane, key)?, sheet, under, progress)?;
    (apart < f64::from(REACH) * sheet.point_at(under)).then_some(path)
}

struct Bending {
    sheet: PlaneOnScreen,
    key: TablePath,
    index: usize,
    is_new: bool,
    before: PartArc,
    chord: Vec2,
    from: Point,
}

/// Starts dragging the path under the pointer. With Alt, its arc is removed.
pub fn press(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    let Some([(target, sheet), _]) = pair(studio, eye) else {
        studio.say("An arc needs two drawings in a row on this plane");
        return None;
    };
    let shown = shown_paths(studio, &sheet)?;
    let path = path_at(studio, &shown, &sheet, touch.at)?;
    let (key, (plane, first)) =
        (Row::Art(target.plane).key(studio.document().art_key(target.plane, target.key)?), key_pair(studio)?);
    if touch.modifiers.alt {
        studio.apply(&Edit::Remove { place: key, list: "arcs", index: path.arc? });
        return None;
    }
    let (arcs, new) = (
        studio.scene().planes[plane].arcs_at(first),
        PartArc { at: path.points[0], bend: [0.0; 2], lead: 0.0, reach: None },
    );
    let (index, before) = path.arc.map_or((arcs.len(), new), |index| (index, arcs[index]));
    Some(Box::new(Bending {
        sheet,
        key,
        index,
        is_new: path.arc.is_none(),
        before,
        chord: path.chord(),
        from: sheet.under(touch.at)?,
    }))
}

impl Gesture for Bending {
    /// The part of the drag that is across the path bends it, and the part that is along it makes it lead or lag.
    fn drag(&mut self, studio: &mut Studio, touch: Touch) {
        let Some(by) = self.sheet.under(touch.at).map(|at| at - self.from) else { return };
        let (along, PartArc { at, bend: [x, y], lead, .. }) =
            (by.dot(self.chord) / self.chord.hypot2().max(1e-12), self.before);
        let (across, place) = (by - self.chord * along, self.key.clone().item("arcs", self.index));
        let append =
            Edit::Append { place: self.key.clone(), list: "arcs", fields: vec![("at", numbers(&[at.x, at.y]))] };
        let edits = self.is_new.then_some(append).into_iter().chain([
            Edit::set(place.clone(), "bend", numbers(&[x + across.x, y + across.y])),
            Edit::set(place, "lead", number(((lead + 4.0 * along).clamp(-1.0, 1.0) * 100.0).round() / 100.0)),
        ]);
        self.is_new &= !studio.amend(PRESS, &Edit::All(edits.collect()));
    }
}

/// Draws each path, with ticks at even steps of the way and a handle half way. The path of a line shows under the pointer.
pub fn show(studio: &mut Studio, painter: &Painter, eye: &ViewCamera, pointer: Option<Pos2>) {
    let Some([(_, sheet), _]) = pair(studio, eye) else { return };
    let Some(shown) = shown_paths(studio, &sheet) else { return };
    let hovered = pointer.filter(|_| !studio.tool_state.is_down()).and_then(|at| path_at(studio, &shown, &sheet, at));
    for path in shown.iter().chain(&hovered) {
        let colour = if path.arc.is_some() { WARNING } else { ACCENT };
        let ticks: Vec<Pos2> = path.points.iter().filter_map(|&at| sheet.see(at)).collect();
        ticks.iter().step_by(2).for_each(|&at| _ = painter.circle_filled(at, 2.5, colour));
        mark(painter, ticks.clone(), 1.25, colour);
        ticks.get(ticks.len() / 2).map(|&at| painter.circle(at, 5.0, Color32::WHITE, (2.0, colour)));
    }
}
