//! Selecting lines, and moving, turning, scaling, reshaping and copying them.

use std::sync::Arc;

use egui::{Color32, Painter, Pos2, vec2};
use kurbo::{Affine, Point, Rect};

use super::{Gesture, PRESS, PlaneOnScreen, REACH, ToolTarget, Touch, ViewCamera, mark};
use crate::app::studio::document::tables::{as_numbers, field, numbers};
use crate::app::studio::panels::ACCENT;
use crate::app::studio::sketch::pulled;
use crate::app::studio::{
    Clipboard, Edit, Row, Sketch, SketchItem, Studio, StudioCommand, TablePath, Tool, UnsavedArt,
};
use crate::cel::drawing::point_on;
use crate::scene::Art;

/// The handles round a selection, as fractions of its width and height.
const HANDLES: [[f64; 2]; 8] =
    [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.5, 0.0], [1.0, 0.5], [0.5, 1.0], [0.0, 0.5]];

/// The selected items of a key's drawing, with the seeds and ends of hints that move with them.
struct Selection {
    target: ToolTarget,
    sketch: Arc<Sketch>,
    figures: Vec<usize>,
    bounds: Rect,
    bound_points: Vec<(TablePath, &'static str, Point)>,
}

impl Selection {
    fn new(studio: &mut Studio, target: ToolTarget, figures: Vec<usize>) -> Option<Self> {
        let sketch = studio.sketch(target)?;
        let own = || figures.iter().filter_map(|&figure| sketch.figures.get(figure));
        let bounds = own().filter_map(SketchItem::bounds).reduce(|a, b| a.union(b))?;
        let (document, mut bound_points) = (studio.document(), Vec::new());
        let plane = &studio.scene().planes[target.plane];
        let before = Some(plane.key_of_drawing(target.key)).filter(|(_, breakdown)| breakdown.is_none());
        let lists = [
            (Some(target.key), "arcs", "at"),
            (Some(target.key), "seeds", "at"),
            (Some(target.key), "hints", "from"),
            (before.and_then(|(key, _)| Some(plane.drawing_of_key(key.checked_sub(1)?))), "hints", "to"),
        ];
        for (key, list, name) in lists {
            let Some(place) =
                key.and_then(|key| document.art_key(target.plane, key)).map(|key| Row::Art(target.plane).key(key))
            else {
                continue;
            };
            for (index, bound_point) in document.list(&place, list).into_iter().enumerate() {
                let Some(&[x, y]) = field(bound_point, name).and_then(as_numbers).as_deref() else { continue };
                let at = Point::new(x, y);
                let rides = if list == "seeds" {
                    bounds.contains(at)
                } else {
                    own().any(|figure| figure.is_at(at, 0.005 * sketch.page.width()))
                };
                bound_points.extend(rides.then(|| (place.clone().item(list, index), name, at)));
            }
        }
        Some(Self { target, sketch, figures, bounds, bound_points })
    }

    fn change(&self, studio: &mut Studio, figure: impl Fn(&SketchItem) -> SketchItem, point: impl Fn(Point) -> Point) {
        let sketch = self
            .sketch
            .changed(|index, old| [if self.figures.binary_search(&index).is_ok() { figure(old) } else { old.clone() }]);
        let bound_points = self
            .bound_points
            .iter()
            .map(|(place, name, at)| Edit::set(place.clone(), name, numbers(&[point(*at).x, point(*at).y])));
        let edits =
            studio.redrawn(self.target, UnsavedArt::Sketch(sketch.into())).into_iter().chain(bound_points).collect();
        studio.amend(PRESS, &Edit::All(edits));
    }

    /// The selection's box. It is a little larger than the lines, so that a straight line has one too.
    fn frame(&self, sheet: &PlaneOnScreen) -> Rect {
        self.bounds.inset(6.0 * sheet.point_at(self.bounds.center()))
    }

    fn knob(&self, sheet: &PlaneOnScreen) -> Option<Pos2> {
        sheet.see(point_on(self.frame(sheet), [0.5, 0.0])).map(|top| top - vec2(0.0, 22.0))
    }
}

#[derive(Clone, Copy)]
enum SelectionGrip {
    Move,
    Turn,
    Scale([f64; 2]),
    /// A pull of the reshape tool, with its radius.
    Pull(f64),
}

struct SelectionDrag {
    held: Selection,
    sheet: PlaneOnScreen,
    grip: SelectionGrip,
    from: Point,
    has_moved: bool,
}

impl Gesture for SelectionDrag {
    /// Shift keeps a move horizontal or vertical and a turn to steps of 15°, and lets a corner change the proportions.
    fn drag(&mut self, studio: &mut Studio, touch: Touch) {
        let (Some(at), from, bounds) = (self.sheet.under(touch.at), self.from, self.held.bounds) else { return };
        self.has_moved |= at.distance(from) > 3.0 * self.sheet.point_at(from);
        let (way, is_shifted, step) = (at - from, touch.modifiers.shift, 15_f64.to_radians());
        let by = match self.grip {
            _ if !self.has_moved => return,
            SelectionGrip::Pull(radius) => {
                return self.held.change(
                    studio,
                    |figure| figure.pulled(from, way, radius),
                    |at| pulled(at, from, way, radius),
                );
            }
            SelectionGrip::Move if is_shifted => {
                Affine::translate(if way.x.abs() > way.y.abs() { (way.x, 0.0) } else { (0.0, way.y) })
            }
            SelectionGrip::Move => Affine::translate(way),
            SelectionGrip::Turn => {
                let angle = (at - bounds.center()).angle() - (from - bounds.center()).angle();
                Affine::rotate_about(if is_shifted { (angle / step).round() * step } else { angle }, bounds.center())
            }
            SelectionGrip::Scale(handle) => {
                let fixed = point_on(bounds, handle.map(|share| 1.0 - share));
                let (old, new) = (from - fixed, at - fixed);
                let [x, y] = match handle {
                    [0.5, _] => [1.0, new.y / old.y],
                    [_, 0.5] => [new.x / old.x, 1.0],
                    _ if is_shifted => [new.x / old.x, new.y / old.y],
                    _ => [new.dot(old) / old.hypot2(); 2],
                }
                .map(|factor| factor.abs().clamp(1e-3, 1e3).copysign(factor));
                Affine::translate(-fixed.to_vec2()).then_scale_non_uniform(x, y).then_translate(fixed.to_vec2())
            }
        };
        if by.is_finite() {
            self.held.change(studio, |figure| figure.moved(by), |at| by * at);
        }
    }
}

/// A dragged box, which selects the items that lie wholly inside it.
struct Lasso {
    target: ToolTarget,
    sheet: PlaneOnScreen,
    corners: [Point; 2],
}

impl Gesture for Lasso {
    fn drag(&mut self, _: &mut Studio, touch: Touch) {
        self.corners[1] = self.sheet.under(touch.at).unwrap_or(self.corners[1]);
    }

    fn lift(&self, studio: &mut Studio) {
        let (within, mut figures) = (Rect::from_points(self.corners[0], self.corners[1]), studio.selection().to_vec());
        for (index, figure) in studio.sketch(self.target).iter().flat_map(|sketch| sketch.figures.iter().enumerate()) {
            figures.extend(figure.bounds().filter(|&bounds| within.contains_rect(bounds)).map(|_| index));
        }
        studio.select(self.target, figures);
    }

    fn show(&mut self, painter: &Painter, sheet: &PlaneOnScreen) {
        mark(painter, sheet.outline(Rect::from_points(self.corners[0], self.corners[1])), 1.0, ACCENT);
    }
}

pub fn press(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    let target = studio.settle()?;
    let ((sheet, from), sketch) = (studio.aim(eye, target, touch)?, studio.sketch(target)?);
    let (mut figures, is_near) =
        (studio.selection().to_vec(), |handle: Option<Pos2>| handle.is_some_and(|at| at.distance(touch.at) < REACH));
    let hit = sketch.figure_at(from, f64::from(REACH) * 0.6 * sheet.point_at(from));
    if let Some(held) = Selection::new(studio, target, figures.clone()) {
        let handle = HANDLES.into_iter().find(|&handle| is_near(sheet.see(point_on(held.frame(&sheet), handle))));
        let is_inside =
            !touch.modifiers.shift && held.frame(&sheet).contains(from) && hit.is_none_or(|hit| figures.contains(&hit));
        if let Some(grip) = is_near(held.knob(&sheet))
            .then_some(SelectionGrip::Turn)
            .or(handle.map(SelectionGrip::Scale))
            .or(is_inside.then_some(SelectionGrip::Move))
        {
            return Some(Box::new(SelectionDrag { held, sheet, grip, from, has_moved: false }));
        }
    }
    let was_in = hit.is_some_and(|hit| figures.contains(&hit));
    figures.retain(|&figure| touch.modifiers.shift && Some(figure) != hit);
    figures.extend(hit.filter(|_| !was_in));
    studio.select(target, figures);
    Some(match hit {
        Some(_) => Box::new(SelectionDrag {
            held: Selection::new(studio, target, studio.selection().to_vec())?,
            sheet,
            grip: SelectionGrip::Move,
            from,
            has_moved: false,
        }),
        None => Box::new(Lasso { target, sheet, corners: [from; 2] }),
    })
}

/// Starts pulling the selected lines, or all the lines if none is selected.
pub fn reshape(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    let target = studio.settle()?;
    let ((sheet, from), count) = (studio.aim(eye, target, touch)?, studio.sketch(target)?.figures.len());
    let figures = if studio.selection().is_empty() { (0..count).collect() } else { studio.selection().to_vec() };
    let grip = SelectionGrip::Pull(studio.tool_settings.width_on(sheet.page) / 2.0);
    Some(Box::new(SelectionDrag {
        held: Selection::new(studio, target, figures)?,
        sheet,
        grip,
        from,
        has_moved: false,
    }))
}

pub fn show(studio: &mut Studio, painter: &Painter, sheet: &PlaneOnScreen) {
    let Some(target) = studio.target().filter(|_| !studio.selection().is_empty()) else { return };
    let Some(held) = Selection::new(studio, target, studio.selection().to_vec()) else { return };
    for curve in held.figures.iter().filter_map(|&figure| held.sketch.figures.get(figure)).flat_map(SketchItem::curves)
    {
        painter.line(sheet.curve(curve), (1.5, ACCENT));
    }
    if studio.tool_settings.tool == Tool::Select {
        let frame = held.frame(sheet);
        mark(painter, sheet.outline(frame), 1.0, ACCENT);
        for (knob, top) in held.knob(sheet).zip(sheet.see(point_on(frame, [0.5, 0.0]))).iter().copied() {
            mark(painter, vec![top, knob], 1.0, ACCENT);
            painter.circle(knob, 4.5, Color32::WHITE, (1.5, ACCENT));
        }
        for at in HANDLES.into_iter().filter_map(|handle| sheet.see(point_on(frame, handle))) {
            painter.rect(
                egui::Rect::from_center_size(at, vec2(8.0, 8.0)),
                1.0,
                Color32::WHITE,
                (1.5, ACCENT),
                egui::StrokeKind::Inside,
            );
        }
    }
}

impl Studio {
    /// The indices of the current key's selected items, in order. It is empty unless the tool is Select or Reshape.
    pub fn selection(&self) -> &[usize] {
        let is_used = matches!(self.tool_settings.tool, Tool::Select | Tool::Reshape);
        self.tool_state
            .selected
            .as_ref()
            .filter(|(target, _)| is_used && Some(*target) == self.target())
            .map_or(&[], |(_, figures)| figures)
    }

    fn select(&mut self, target: ToolTarget, mut figures: Vec<usize>) {
        figures.sort_unstable();
        figures.dedup();
        self.tool_state.selected = Some((target, figures));
        self.tool_settings.tool = Tool::Select;
    }

    pub(in crate::app::studio) fn select_all(&mut self) {
        if let Some((target, sketch)) = self.settle().and_then(|target| Some((target, self.sketch(target)?))) {
            self.select(target, (0..sketch.figures.len()).collect());
        }
    }

    fn held(&mut self) -> Option<Selection> {
        Selection::new(self, self.target()?, self.selection().to_vec())
    }

    /// Transforms the selection by what `by` returns for its bounding box.
    pub(in crate::app::studio) fn move_selection(&mut self, by: impl Fn(Rect) -> Affine) {
        let Some(held) = self.held() else { return };
        held.change(self, |figure| figure.moved(by(held.bounds)), |at| by(held.bounds) * at);
        self.history.seal();
    }

    /// Multiplies the width of the selected lines by `ratio`.
    pub(in crate::app::studio) fn thicken_selection(&mut self, ratio: f64) {
        let Some(held) = self.held() else { return };
        held.change(self, |figure| figure.inked_wider(ratio), |at| at);
        self.history.seal();
    }

    /// Gives the selected lines the ink's colour.
    pub(in crate::app::studio) fn recolour_selection(&mut self) {
        let Some(held) = self.held() else { return };
        let (colour, ties) = self.mix(&self.tool_settings.ink, held.target.plane, None);
        self.amend(PRESS, &Edit::All(ties));
        held.change(self, |figure| figure.recoloured(colour), |at| at);
        self.history.seal();
    }

    pub(in crate::app::studio) fn clip_figures(&mut self, copies: bool, deletes: bool) {
        let Some(Selection { target, sketch, figures, .. }) = self.held() else { return };
        if copies {
            self.clipboard = Some(Clipboard::Figures(
                sketch.page,
                figures.iter().filter_map(|&figure| sketch.figures.get(figure).cloned()).collect(),
            ));
        }
        if deletes {
            let left = sketch.changed(|index, figure| figures.binary_search(&index).is_err().then(|| figure.clone()));
            self.redrawn(target, UnsavedArt::Sketch(left.into())).map(|edit| self.apply(&edit));
            self.tool_state.selected = None;
        }
    }

    /// Pastes the clipboard's items into the key at the playhead, at the same place relative to the page.
    pub(in crate::app::studio) fn paste_figures(&mut self) {
        let Some(Clipboard::Figures(page, figures)) = &self.clipboard else { return };
        let (page, figures) = (*page, figures.clone());
        let target =
            self.find_plane(Art::is_drawing, "drawing", StudioCommand::AddDrawing).and_then(|()| self.key_here());
        if let Some((target, sketch)) = target.and_then(|target| Some((target, self.sketch(target)?))) {
            let scale = (sketch.page.width() / page.width()).min(sketch.page.height() / page.height());
            let by = Affine::translate(-page.center().to_vec2())
                .then_scale(scale)
                .then_translate(sketch.page.center().to_vec2());
            let pasted = sketch.with(figures.iter().map(|figure| figure.moved(by).inked_wider(scale)));
            self.select(target, (sketch.figures.len()..pasted.figures.len()).collect());
            self.redrawn(target, UnsavedArt::Sketch(pasted.into())).map(|edit| self.amend(PRESS, &edit));
        }
        self.history.seal();
    }
}
