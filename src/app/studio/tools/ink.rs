//! The pen, the line, the ellipse and the eraser, on a drawing.

use std::sync::Arc;

use egui::{Color32, Painter};
use kurbo::{Point, Rect, Vec2};

use super::{Gesture, PRESS, PlaneOnScreen, ToolTarget, Touch, ViewCamera};
use crate::app::studio::{Edit, PenSmoother, Sketch, SketchItem, Studio, StudioCommand, Tool, UnsavedArt};
use crate::cel::display_list::Look;
use crate::scene::Art;

/// How far a finished line may stray from the steadied one, in screen points.
const TOLERANCE: f64 = 0.3;
/// The colour of a stroke that is still being drawn, in the scope look.
const BEAM: Color32 = Color32::from_rgb(205, 222, 255);

struct Inking {
    tool: Tool,
    target: ToolTarget,
    sheet: PlaneOnScreen,
    sketch: Arc<Sketch>,
    pen: PenSmoother,
    ends: [Point; 2],
    colour: [u8; 3],
    ties: Vec<Edit>,
    /// The colour in which to show the unfinished stroke, or `None` in the scope look.
    shown: Option<[u8; 3]>,
}

/// Starts a stroke, and makes a key at the playhead if there is none.
pub fn press(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    studio.find_plane(Art::is_drawing, "drawing", StudioCommand::AddDrawing)?;
    studio.aim(eye, studio.target()?, touch)?;
    let target = studio.key_here()?;
    let (sheet, at) = studio.aim(eye, target, touch)?;
    let (sketch, load) = (studio.sketch(target)?, studio.tool_settings.ink.clone());
    let (colour, ties) = studio.mix(&load, target.plane, None);
    let pen = PenSmoother::new(
        at,
        touch.pressure.into(),
        studio.tool_settings.width_on(sheet.page),
        studio.tool_settings.steadying * sheet.point_at(at),
    );
    let shown = (studio.look == Look::Colour).then(|| studio.colour_of(&load));
    Some(Box::new(Inking {
        tool: studio.tool_settings.tool,
        target,
        sheet,
        sketch,
        pen,
        ends: [at; 2],
        colour,
        ties,
        shown,
    }))
}

impl Studio {
    /// The chosen plane's key at the playhead, which is made if there is none. In a cycle, the playhead first moves to
    /// the matching frame of the first lap.
    pub(super) fn key_here(&mut self) -> Option<ToolTarget> {
        let (timing, frame) = (&self.chosen_plane()?.timing, self.frame());
        let first = timing.within_lap(frame);
        if frame > timing.frame(timing.key_count() - 1) && first < frame - 1e-6 {
            self.go_to(first);
            self.say(format!("This plane is a cycle, so frame {frame} is drawn at frame {first}"));
        }
        if let Some(edit) = self.key_showing(self.plane) {
            self.amend(PRESS, &edit).then_some(())?;
        }
        let (target, own) = (self.target()?, self.chosen_plane()?);
        (own.timing.has_key_on(self.frame()) || (own.frame_of_drawing(target.key) - self.frame()).abs() < 1e-6)
            .then_some(target)
    }
}

impl Inking {
    fn figure(&self) -> Option<SketchItem> {
        let [from, to] = self.ends;
        match self.tool {
            Tool::Pen => Some(self.pen.figure(TOLERANCE * self.sheet.point_at(from), self.colour)),
            _ if from.distance(to) < 2.0 * self.sheet.point_at(from) => None,
            Tool::Line => Some(SketchItem::line(self.ends, self.pen.width, self.colour)),
            _ => Some(SketchItem::ellipse(Rect::from_points(from, to), self.pen.width, self.colour)),
        }
    }
}

impl Gesture for Inking {
    /// Shift keeps a line to steps of 15°, and an ellipse round.
    fn drag(&mut self, _: &mut Studio, touch: Touch) {
        let Some(at) = self.sheet.under(touch.at) else { return };
        let (way, step) = (at - self.ends[0], 15_f64.to_radians());
        self.pen.move_to(at, touch.pressure.into());
        self.ends[1] = match self.tool {
            Tool::Line if touch.modifiers.shift => {
                self.ends[0] + Vec2::from_angle((way.angle() / step).round() * step) * way.length()
            }
            Tool::Ellipse if touch.modifiers.shift => {
                self.ends[0] + Vec2::new(way.x.signum(), way.y.signum()) * way.x.abs().max(way.y.abs())
            }
            _ => at,
        };
    }

    fn edit(&self, studio: &mut Studio) -> Option<Edit> {
        let redrawn = studio.redrawn(self.target, UnsavedArt::Sketch(self.sketch.with([self.figure()?]).into()))?;
        Some(Edit::All(self.ties.iter().cloned().chain([redrawn]).collect()))
    }

    fn lift(&self, studio: &mut Studio) {
        let is_off =
            self.figure().and_then(|figure| figure.bounds()).is_some_and(|own| !self.sheet.page.contains_rect(own));
        let own = &studio.scene().planes[self.target.plane];
        if is_off && studio.scene().art[own.art_of_drawing(self.target.key)].crop {
            studio.say("Ink beyond the page's outline is kept, but not shown. To show it, clear Crop to page, under Lines and colour");
        }
    }

    fn show(&mut self, painter: &Painter, sheet: &PlaneOnScreen) {
        let mut points = if self.tool == Tool::Pen { self.pen.points() } else { Vec::new() };
        for curve in (self.tool != Tool::Pen).then(|| self.figure()).flatten().iter().flat_map(SketchItem::curves) {
            kurbo::flatten(curve, 0.2 * sheet.point_at(self.ends[0]), |element| {
                points.extend(element.end_point().map(|at| (at, self.pen.width)))
            });
        }
        let (colour, mut last) =
            (self.shown.map_or(BEAM, |[red, green, blue]| Color32::from_rgb(red, green, blue)), None);
        for (at, width) in
            points.into_iter().filter_map(|(at, width)| Some((sheet.see(at)?, (width / sheet.point_at(at)) as f32)))
        {
            let width = if self.shown.is_some() { width } else { 1.5 };
            (width > 2.0 || last.is_none()).then(|| painter.circle_filled(at, width / 2.0, colour));
            last.replace(at).map(|last| painter.line_segment([last, at], (width, colour)));
        }
    }
}

struct Erasing {
    target: ToolTarget,
    sheet: PlaneOnScreen,
    sketch: Arc<Sketch>,
    last: Point,
    radius: f64,
}

pub fn rub(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    let target = studio.settle()?;
    let ((sheet, last), sketch) = (studio.aim(eye, target, touch)?, studio.sketch(target)?);
    let mut rubbing = Erasing { target, sheet, sketch, last, radius: studio.tool_settings.width_on(sheet.page) / 2.0 };
    studio.tool_state.selected = None;
    rubbing.drag(studio, touch);
    Some(Box::new(rubbing))
}

impl Gesture for Erasing {
    fn drag(&mut self, studio: &mut Studio, touch: Touch) {
        let Some(at) = self.sheet.under(touch.at) else { return };
        if let Some(left) = self.sketch.erased([std::mem::replace(&mut self.last, at), at], self.radius) {
            self.sketch = left.into();
            studio.redrawn(self.target, UnsavedArt::Sketch(self.sketch.clone())).map(|edit| studio.amend(PRESS, &edit));
        }
    }
}
