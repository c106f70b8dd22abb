//! The studio's tools: what a press, a drag and a lift do with each, and what each shows over the picture. This file
//! sends a press to the chosen tool's module, which returns a `Gesture`. `camera` maps between the screen and the art.

mod arc;
mod bones;
mod camera;
mod guide;
mod handles;
mod ink;
mod onion;
mod paint;
mod pose;
mod seed;
mod select;
pub mod text;

use std::time::{Duration, Instant};

use egui::{Color32, Modifiers, Painter, Pos2};
use kurbo::Point;

use super::{Edit, Row, Sketch, Studio, StudioCommand, StudioView, Tool, UnsavedArt, layout};
use crate::cel::drawing::point_on;
use crate::cel::motion::Moment;
use crate::disk::Extents;
use crate::host::{Overrides, Stand};
use crate::scene::Art;
pub use camera::{PlaneOnScreen, ViewCamera};

/// How near the pointer must be to grab something, in screen points.
const REACH: f32 = 8.0;
/// How often an unfinished stroke or take is given to the autosave.
const KEEP_EVERY: Duration = Duration::from_secs(2);
/// The gesture number that merges all the edits of one press into one undo step.
const PRESS: u64 = 0;

/// The pen or the mouse, at one instant.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub at: Pos2,
    /// The pen's pressure. It is 1 for a mouse.
    pub pressure: f32,
    pub modifiers: Modifiers,
}

/// The handler of one use of a tool, from the press to the lift.
trait Gesture {
    fn drag(&mut self, studio: &mut Studio, touch: Touch);

    /// The edit that lifting at this moment would make, or `None` for a gesture that edits as it goes.
    fn edit(&self, _: &mut Studio) -> Option<Edit> {
        None
    }

    fn lift(&self, _: &mut Studio) {}

    fn show(&mut self, _: &Painter, _: &PlaneOnScreen) {}
}

/// A key that a tool works on.
#[derive(Clone, Copy, Debug, PartialEq)]
struct ToolTarget {
    plane: usize,
    /// The key's index among the plane's drawings, which include its breakdowns.
    key: usize,
}

/// What the tools remember between passes, such as the current gesture and the selection.
#[derive(Default)]
pub struct ToolState {
    gesture: Option<Box<dyn Gesture>>,
    /// Finished strokes that the picture does not show yet, each with its plane and the first edition that has it.
    pending_strokes: Vec<(usize, u64, Box<dyn Gesture>)>,
    selected: Option<(ToolTarget, Vec<usize>)>,
    kept: Option<Instant>,
    /// The cached extents that frame a model, with the edition and plane that they belong to.
    extents: Option<((u64, usize), Extents)>,
    /// The cached stand in which a model is treated as a figure, with the edition and plane that it belongs to.
    trial: Option<((u64, usize), std::sync::Arc<Stand>)>,
}

impl ToolState {
    pub fn is_down(&self) -> bool {
        self.gesture.is_some()
    }
}

/// Draws a line with a dark border, so that it shows on any picture.
pub fn mark(painter: &Painter, line: Vec<Pos2>, width: f32, colour: Color32) {
    painter.line(line.clone(), (width + 1.5, Color32::from_black_alpha(90)));
    painter.line(line, (width, colour));
}

impl Studio {
    /// The chosen plane's key that shows at the playhead, or the key before if that is an inbetween.
    fn target(&self) -> Option<ToolTarget> {
        Some(ToolTarget { plane: self.plane, key: self.chosen_plane()?.drawing_at(self.frame()) })
    }

    /// Whether the chosen plane is shown bent by bones, so that its lines are not where they were drawn.
    fn is_bent(&self) -> bool {
        self.view != StudioView::Flat && self.chosen_plane().is_some_and(|plane| plane.skin.is_some())
    }

    /// Chooses the figure that the chosen plane is a part of, if it is one.
    pub(super) fn choose_figure(&mut self) {
        let part = self.chosen_plane().filter(|own| own.figure.is_none() && (own.skin.is_some() || own.hang.is_some()));
        part.and_then(|part| part.parent).into_iter().for_each(|figure| self.choose(Row::Art(figure)));
    }

    fn is_drawing(&self, ToolTarget { plane, key }: ToolTarget) -> bool {
        self.scene().art[self.scene().planes[plane].art_of_drawing(key)].is_drawing()
    }

    /// Like `target`, but an inbetween is first made a key. In a dissolve, the playhead goes back to the key before.
    fn settle(&mut self) -> Option<ToolTarget> {
        let made = self.breakdown_here(self.plane);
        if let Some(edit) = self.report(made)? {
            self.amend(PRESS, &edit).then_some(())?;
        }
        let (target, timing) = (self.target()?, &self.chosen_plane()?.timing);
        if let Moment::After(key, _) = timing.moment(self.frame())
            && self.moving_key(self.plane).is_none()
        {
            self.go_to(timing.frame(key));
        }
        Some(target)
    }

    fn sketch(&mut self, target: ToolTarget) -> Option<std::sync::Arc<Sketch>> {
        let art = self.is_drawing(target).then(|| self.layout.art(&self.history, target.plane, target.key))?;
        if let UnsavedArt::Sketch(sketch) = self.report(art)? { Some(sketch) } else { None }
    }

    fn redrawn(&self, ToolTarget { plane, key }: ToolTarget, art: UnsavedArt) -> Option<Edit> {
        Some(Edit::Redraw { plane, key: self.document().art_key(plane, key)?, art })
    }

    /// The camera of the picture area, whose frame is `height` points tall and centred on `middle`.
    pub(super) fn eye(&self, height: f32, middle: Pos2) -> ViewCamera {
        let pose = if self.view == StudioView::Flat {
            Default::default()
        } else {
            self.flight.overrides.pose(self.scene(), self.frame())
        };
        ViewCamera { pose, height, middle, turn: self.panels.picture_turn() }
    }

    fn sheet(&mut self, eye: &ViewCamera, ToolTarget { plane, key }: ToolTarget) -> Option<PlaneOnScreen> {
        let page = self.layout.page(&self.history, plane, key).ok()?;
        let world_from_cel = if self.view == StudioView::Flat {
            let first = self.layout.page(&self.history, plane, 0).ok()?;
            Stand::new(layout::solo(self.scene(), plane).into(), &[first]).world_from_cel(0, 0.0, Overrides::OFF)
        } else {
            self.layout.stand.world_from_cel(plane, self.frame(), &self.flight.overrides)
        };
        Some(eye.sheet(world_from_cel, page, point_on(page, self.scene().planes[plane].anchor)))
    }

    /// The mapping of `target` to the screen, and the point of its art that is under the pointer.
    fn aim(&mut self, eye: &ViewCamera, target: ToolTarget, touch: Touch) -> Option<(PlaneOnScreen, Point)> {
        let aimed = self.sheet(eye, target).and_then(|sheet| Some((sheet, sheet.under(touch.at)?)));
        if aimed.is_none() {
            self.say("The plane is not in view here. Try the flat view");
        }
        aimed
    }

    /// Chooses a plane whose art `suits`: the chosen one, or one whose name starts with `name`, or else a new one.
    fn find_plane(&mut self, suits: fn(&Art) -> bool, name: &str, command: StudioCommand) -> Option<()> {
        let (scene, frame) = (self.scene().clone(), self.frame());
        let is_suited = |&plane: &usize| {
            scene.planes.get(plane).is_some_and(|own| suits(&scene.art[own.keys[own.timing.moment(frame).key()]]))
        };
        let named = (0..scene.planes.len()).rev().filter(|&plane| scene.planes[plane].name.starts_with(name));
        let plane = [self.plane].into_iter().chain(named).find(is_suited);
        let plane = plane.or_else(|| self.amend(PRESS, &self.new_plane(command)).then_some(scene.planes.len()))?;
        self.choose(Row::Art(plane));
        self.may_draw_on(plane).then_some(())
    }

    /// Whether a plane can be seen and changed. If not, the status bar says why.
    fn may_draw_on(&mut self, plane: usize) -> bool {
        let is_hidden = self.view != StudioView::Flat && layout::is_hidden(self.scene(), plane);
        if is_hidden {
            self.say(format!(
                "{} is not showing. Click its eye in the timeline, or end the solo",
                self.scene().planes[plane].name
            ));
        }
        !is_hidden && self.may_change([plane])
    }

    /// Starts the chosen tool's gesture. `is_outside` says that `eye` is the camera that sees the stand from outside.
    pub(super) fn press(&mut self, eye: &ViewCamera, touch: Touch, is_outside: bool) {
        self.lift();
        self.history.seal();
        self.go_to(if self.studio_player.run.is_some() { self.frame().floor() } else { self.frame() });
        let is_picking = touch.modifiers.command
            && (self.tool_settings.tool.inks() || self.tool_settings.tool.implement().is_some());
        let is_on_painting = self.target().is_some_and(|target| !self.is_drawing(target));
        let is_for_lines = !matches!(self.tool_settings.tool, Tool::Move | Tool::Pose | Tool::Text)
            && self.tool_settings.tool.implement().is_none();
        if self.is_bent() && is_for_lines && !is_outside {
            self.view = StudioView::Flat;
            return self.say("A figure is drawn on at rest, as it is now shown. Press 2 to see it posed");
        }
        self.chosen_keys.clear();
        let is_on_chosen =
            is_for_lines && !is_outside && self.tool_settings.tool != Tool::Picker && !is_picking && !is_on_painting;
        if is_on_chosen && self.target().is_some() && !self.may_draw_on(self.plane) {
            return;
        }
        self.tool_state.gesture = match self.tool_settings.tool {
            tool if is_outside || tool == Tool::Move => handles::press(self, eye, touch, is_outside),
            Tool::Bone => bones::press(self, eye, touch),
            Tool::Pose => pose::press(self, eye, touch),
            tool if is_picking || tool == Tool::Picker => paint::pick(self, eye, touch),
            Tool::Pen | Tool::Line | Tool::Ellipse => ink::press(self, eye, touch),
            Tool::Eraser if !is_on_painting => ink::rub(self, eye, touch),
            Tool::Select => select::press(self, eye, touch),
            Tool::Reshape => select::reshape(self, eye, touch),
            Tool::Guide => guide::press(self, eye, touch),
            Tool::Text => text::press(self, eye, touch),
            Tool::Arc => arc::press(self, eye, touch),
            Tool::Seed => seed::press(self, eye, touch),
            _ => paint::press(self, eye, touch),
        };
    }

    pub(super) fn drag(&mut self, touch: Touch) {
        if let Some(mut gesture) = self.tool_state.gesture.take() {
            gesture.drag(self, touch);
            self.tool_state.gesture = Some(gesture);
        }
    }

    pub(super) fn lift(&mut self) {
        let Some(gesture) = self.tool_state.gesture.take() else { return };
        gesture.lift(self);
        if gesture.edit(self).is_some_and(|edit| self.amend(PRESS, &edit)) {
            self.tool_state.pending_strokes.push((self.plane, self.history.edition(), gesture));
        }
        self.history.seal();
    }

    pub(super) fn cancel(&mut self) {
        if self.tool_state.gesture.take().is_some() {
            self.change(super::UndoHistory::abandon);
        } else {
            self.tool_state.selected = None;
            self.chosen_keys.clear();
            self.flight.release();
        }
        self.autosaved = None;
    }

    /// Periodically gives the autosave the unfinished part of a long stroke or take.
    pub(super) fn keep_unfinished(&mut self, context: &egui::Context) {
        if !self.tool_state.is_down() && self.flight.take.is_none() {
            self.tool_state.kept = None;
            return;
        }
        context.request_repaint_after(KEEP_EVERY / 2);
        if self.tool_state.kept.get_or_insert_with(Instant::now).elapsed() > KEEP_EVERY {
            let (gesture, take) =
                (self.tool_state.gesture.take(), self.flight.take.as_mut().map(|(take, _)| take.write()));
            let edit = gesture
                .as_ref()
                .and_then(|gesture| gesture.edit(self))
                .or(take.map(|written| Edit::Rewrite(written.text)));
            edit.and_then(|edit| self.document().edited(&edit).ok())
                .iter()
                .for_each(|document| self.files.keep(document));
            (self.tool_state.gesture, self.tool_state.kept, self.autosaved) =
                (gesture, Some(Instant::now()), Some(self.history.edition()));
        }
    }

    /// Draws all that the tools show over the picture. `pointer` is the pointer's position, if it is over the picture.
    pub(super) fn show_tools(&mut self, painter: &Painter, eye: &ViewCamera, pointer: Option<Pos2>) {
        let shown = self.studio_player.shown.0;
        self.tool_state.pending_strokes.retain(|(plane, edition, _)| *edition > shown && *plane == self.plane);
        let is_still = self.studio_player.run.is_none() && !self.flight.has_keys;
        let is_bent = self.is_bent();
        if self.tool_settings.tool == Tool::Move && is_still {
            return handles::show(self, painter, eye, pointer, false);
        }
        if self.tool_settings.tool == Tool::Pose && is_still {
            return pose::show(self, painter, eye, pointer);
        }
        let Some((target, sheet)) =
            self.target().filter(|_| is_still && !is_bent).and_then(|target| Some((target, self.sheet(eye, target)?)))
        else {
            return;
        };
        let edge = Color32::from_rgba_unmultiplied(130, 150, 180, if self.tool_state.is_down() { 220 } else { 110 });
        painter.line(sheet.outline(sheet.page), (1.0, edge));
        match self.tool_settings.tool {
            Tool::Guide => guide::show(self, painter, eye),
            Tool::Bone => bones::show(self, painter, &sheet),
            _ if self.tool_settings.has_onion_skins && self.is_drawing(target) => {
                onion::show(self, painter, &sheet, target)
            }
            _ => {}
        }
        if self.tool_settings.tool == Tool::Arc {
            arc::show(self, painter, eye, pointer);
        }
        seed::show(self, painter, &sheet, target);
        select::show(self, painter, &sheet);
        let ToolState { pending_strokes, gesture, .. } = &mut self.tool_state;
        pending_strokes
            .iter_mut()
            .map(|(.., gesture)| gesture)
            .chain(gesture)
            .for_each(|gesture| gesture.show(painter, &sheet));
        if let Some((pointer, at)) = pointer.and_then(|pointer| Some((pointer, sheet.under(pointer)?))) {
            let radius = (self.tool_settings.width_on(sheet.page) / 2.0 / sheet.point_at(at)) as f32;
            for (radius, colour) in
                [(radius, Color32::from_white_alpha(150)), (radius + 1.0, Color32::from_black_alpha(110))]
            {
                (radius > 4.0).then(|| painter.circle_stroke(pointer, radius, (1.0, colour)));
            }
        }
    }

    /// Draws the transform handles in the view of the stand from outside.
    pub(super) fn show_handles(&mut self, painter: &Painter, eye: &ViewCamera, pointer: Option<Pos2>) {
        handles::show(self, painter, eye, pointer, true);
    }
}
