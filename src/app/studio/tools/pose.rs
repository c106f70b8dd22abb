//! Posing a figure by dragging it.

use std::sync::Arc;

use egui::{Color32, Painter, Pos2};
use glam::{DAffine3, DQuat, DVec3};
use kurbo::Point;

use super::bones::{apart, draw};
use super::{Gesture, PRESS, PlaneOnScreen, REACH, ToolTarget, Touch, ViewCamera};
use crate::animate::figure::{Figure, Posed, Turning};
use crate::app::studio::document::tables::{field, frame_of, number, numbers};
use crate::app::studio::figures::spot;
use crate::app::studio::flight::degrees;
use crate::app::studio::panels::{ACCENT, WARNING};
use crate::app::studio::{Edit, Row, Studio};
use crate::cel::motion::{Ease, Repeat, Timing};
use crate::disk::Extents;
use crate::host::Stand;

#[derive(Clone, Copy, PartialEq)]
enum PoseGrip {
    Whole,
    Reach(usize),
    Turn(usize),
    Mark(usize),
}

/// A figure as it is posed at the playhead, with what is needed to map it to the screen.
struct PoseHandles {
    plane: usize,
    figure: Arc<Figure>,
    posed: Arc<Posed>,
    sheet: PlaneOnScreen,
    /// For a model, the transform from its space to its camera's, and the focal length in the page's units.
    camera: Option<(DAffine3, f64)>,
}

/// If the chosen plane is a model that is not yet a figure, returns the stand as it will be once the model has a pose.
fn as_figure(studio: &mut Studio) -> Option<Arc<Stand>> {
    let (own, which) = (studio.chosen_plane()?, (studio.history.edition(), studio.plane));
    if !studio.scene().art[own.keys[0]].is_model() || own.figure.is_some() {
        return None;
    }
    if studio.tool_state.trial.as_ref().is_none_or(|(known, _)| *known != which) {
        let edit = Edit::Key { row: Row::Pose(studio.plane), frame: 0.0, name: "position", value: numbers(&[0.0; 3]) };
        let scene = studio.document().edited(&edit).ok()?.scene().ok()?;
        let pages = vec![kurbo::Rect::new(0.0, 0.0, 1.0, 1.0); scene.planes.len()];
        studio.tool_state.trial = Some((which, Stand::new(scene.into(), &pages).into()));
    }
    studio.tool_state.trial.as_ref().map(|(_, stand)| stand.clone())
}

/// The frame on which to key a pose made at the playhead. In a cycle, this is the matching frame of the first lap, and
/// the seam between laps counts as the first key.
fn keyed_frame(studio: &Studio, plane: usize) -> f64 {
    let keys = studio.document().keys(Row::Pose(plane));
    let repeat = keys.last().and_then(|last| field(*last, "repeat")?.as_str());
    repeat.map_or(studio.frame(), |repeat| {
        let repeat = if repeat.eq_ignore_ascii_case("ping-pong") { Repeat::PingPong } else { Repeat::Loop };
        Timing::new(keys.iter().map(|key| (frame_of(*key), Ease::Linear))).repeating(repeat).within_lap(studio.frame())
    })
}

impl PoseHandles {
    /// The handles of the chosen plane's figure, or of the figure that the plane is a part of.
    fn new(studio: &mut Studio, eye: &ViewCamera) -> Option<Self> {
        let (stand, frame) = (as_figure(studio).unwrap_or(studio.layout.stand.clone()), studio.frame());
        let scene = stand.scene.clone();
        let mut lineage = std::iter::successors(Some(studio.plane), |&plane| scene.planes.get(plane)?.parent);
        let (plane, figure) = lineage.find_map(|plane| Some((plane, scene.planes.get(plane)?.figure.clone()?)))?;
        let (sheet, mut camera) = (studio.sheet(eye, ToolTarget { plane, key: 0 })?, None);
        if figure.model.is_some() {
            let (which, art) = ((studio.history.edition(), plane), scene.planes[plane].keys[0]);
            let known =
                studio.tool_state.extents.take().filter(|(known, _)| *known == which).map(|(_, extents)| extents);
            let extents = known.or_else(|| {
                Extents::of_plane(&scene, plane, art, &studio.history.reader.model(&scene.art[art]).ok()?.model).ok()
            })?;
            let (shift, projector) = (extents.following(&figure, frame), &scene.planes[plane].projector);
            let (view_from_figure, height, _) =
                crate::host::model_camera(projector, frame, frame / scene.fps, &extents, shift, sheet.page);
            camera = Some((view_from_figure.as_daffine3(), sheet.page.height() / f64::from(height)));
            studio.tool_state.extents = Some((which, extents));
        }
        Some(Self { plane, posed: stand.posed(plane, frame)?, figure, sheet, camera })
    }

    fn see(&self, at: DVec3) -> Option<Pos2> {
        let Some((view_from_figure, focal)) = self.camera else { return self.sheet.see(Point::new(at.x, -at.y)) };
        let at = Some(view_from_figure.transform_point3(at)).filter(|at| at.z < 0.0)?;
        self.sheet.see(self.sheet.page.center() + kurbo::Vec2::new(-at.x, at.y) * (focal / at.z))
    }

    /// The point of the figure's space that is under the pointer, at the same depth as `like`.
    fn under(&self, at: Pos2, like: DVec3) -> Option<DVec3> {
        let at = self.sheet.under(at)?;
        let Some((view_from_figure, focal)) = self.camera else { return Some(DVec3::new(at.x, -at.y, like.z)) };
        let (off, depth) = ((at - self.sheet.page.center()) / focal, -view_from_figure.transform_point3(like).z);
        Some(view_from_figure.inverse().transform_point3(DVec3::new(off.x, -off.y, -1.0) * depth))
    }

    /// Each bone that has a length and belongs to the root's tree, with its ends on the screen.
    fn bones(&self) -> impl Iterator<Item = (usize, [Pos2; 2])> {
        let seen = |bone: usize| Some((bone, [self.see(self.posed.joints[bone])?, self.see(self.posed.ends[bone])?]));
        let skeleton = &self.figure.skeleton;
        let is_shown = |&bone: &usize| {
            skeleton.bones[bone].span() != DVec3::ZERO && skeleton.lineage(bone).any(|above| above == skeleton.root)
        };
        (0..skeleton.bones.len()).filter(is_shown).filter_map(seen)
    }

    /// Whether a bone's end is a hand or a foot. In a figure with no known limbs, the end of any unbranched chain is.
    fn reaches(&self, bone: usize) -> bool {
        let Figure { skeleton, body, poses, .. } = &*self.figure;
        let (own, Some(upper)) = (&skeleton.bones[bone], skeleton.upper(bone)) else { return false };
        let is_last =
            skeleton.children(bone).count() == 0 && skeleton.children(upper).count() == 1 && own.lag.is_none();
        let is_named = own.hinge.is_given || own.is_planted || poses.reaches.iter().any(|reach| reach.bone == bone);
        is_named
            || body.limbs().any(|limb| limb.lower == bone && limb.upper != bone)
            || (is_last && body.limbs().count() == 0)
    }

    fn root(&self) -> DVec3 {
        self.posed.joints[self.figure.skeleton.root]
    }

    fn grip_at(&self, touch: Touch) -> Option<PoseGrip> {
        let ends =
            self.bones().map(|(bone, [_, end])| (end.distance(touch.at), bone)).filter(|(off, _)| *off < 1.5 * REACH);
        let end =
            ends.filter(|&(_, bone)| touch.modifiers.shift || self.reaches(bone)).min_by(|a, b| a.0.total_cmp(&b.0));
        let along = self.bones().map(|(bone, ends)| (apart(touch.at, ends), bone)).filter(|(off, _)| *off < REACH);
        match end {
            Some((_, bone)) => Some(if touch.modifiers.shift { PoseGrip::Mark(bone) } else { PoseGrip::Reach(bone) }),
            None if self.see(self.root()).is_some_and(|root| root.distance(touch.at) < REACH) => Some(PoseGrip::Whole),
            None => along.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, bone)| PoseGrip::Turn(bone)),
        }
    }
}

struct Posing {
    handles: PoseHandles,
    grip: PoseGrip,
    /// Where the pointer was pressed and where it last was, in the figure's space.
    from: DVec3,
    last: DVec3,
    radians: f64,
    /// The frame of the key that this drag sets.
    frame: f64,
}

pub fn press(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    let Some(handles) = PoseHandles::new(studio, eye) else {
        studio.say("This plane has no bones. Press J, and drag some out");
        return None;
    };
    let grip = handles.grip_at(touch)?;
    let like = match grip {
        PoseGrip::Whole => handles.root(),
        PoseGrip::Turn(bone) => handles.posed.joints[bone],
        PoseGrip::Reach(bone) | PoseGrip::Mark(bone) => handles.posed.ends[bone],
    };
    let (figure, from) = (&handles.figure, handles.under(touch.at, like)?);
    let is_held = |bone| {
        figure.poses.reaches.iter().any(|reach| {
            reach.weight_at(studio.frame()) >= 1.0
                && (reach.bone == bone || figure.skeleton.upper(reach.bone) == Some(bone))
        })
    };
    if matches!(grip, PoseGrip::Turn(bone) if is_held(bone)) {
        studio.say("This limb reaches for a target. Drag its ring");
        return None;
    }
    studio.choose(if let PoseGrip::Mark(_) = grip { Row::Play(handles.plane) } else { Row::Pose(handles.plane) });
    Some(Box::new(Posing { frame: keyed_frame(studio, handles.plane), handles, grip, from, last: from, radians: 0.0 }))
}

impl Posing {
    /// Keys a value of one bone. If `usual` is given, it is also keyed at frame 0, so that the film starts unchanged.
    fn key(&self, studio: &mut Studio, table: &'static str, bone: usize, value: toml_edit::Value, usual: Option<f64>) {
        let (plane, frame, name) = (self.handles.plane, self.frame, &self.handles.figure.skeleton.bones[bone].name);
        let first = usual.filter(|_| frame > 0.0).map(|usual| (0.0, number(usual)));
        for (frame, value) in first.into_iter().chain([(frame, value)]) {
            studio.amend(PRESS, &studio.posing(plane, frame, table, name, value));
        }
    }

    fn turn(&mut self, studio: &mut Studio, bone: usize, to: DVec3) {
        let PoseHandles { figure, posed, camera, .. } = &self.handles;
        let axis = camera.map_or(DVec3::Z, |(view_from_figure, _)| view_from_figure.inverse().matrix3.z_axis);
        let [before, after] = [self.last, to].map(|at| at - posed.joints[bone]);
        self.radians += before.cross(after).dot(axis).atan2(before.dot(after));
        let (axis, frame) = (figure.skeleton.carried(posed, bone).inverse() * axis, self.frame);
        let keyed = figure.poses.angles.iter().find(|(own, _)| *own == bone).map(|(_, turning)| turning);
        let value = match keyed {
            None if axis.z > 1.0 - 1e-9 => number(self.radians.to_degrees()),
            Some(Turning::Flat(track)) if axis.z > 1.0 - 1e-9 => {
                number(track.at(frame).unwrap_or_default()[0] + self.radians.to_degrees())
            }
            _ => numbers(&degrees(
                DQuat::from_axis_angle(axis, self.radians) * keyed.map(|own| own.at(frame)).unwrap_or_default(),
            )),
        };
        self.key(studio, "angles", bone, value, keyed.is_none().then_some(0.0));
    }

    /// Keys a limb's target. A target is fixed on the page, so a travelling figure also gets keys that release it.
    fn reach(&self, studio: &mut Studio, bone: usize, at: DVec3) {
        const REACHING_SECONDS: f64 = 0.5;
        let (PoseHandles { plane, figure, .. }, frame) = (&self.handles, self.frame);
        let [now, keyed] =
            [studio.frame(), frame].map(|frame| DVec3::from(figure.poses.position.at(frame).unwrap_or_default()));
        self.key(studio, "reach", bone, spot(figure, at - now + keyed), None);
        let span = (REACHING_SECONDS * figure.fps).round();
        let weights = match figure.poses.reaches.iter().find(|reach| reach.bone == bone) {
            Some(reach) if reach.weight.timing().key_count() == 0 => Vec::new(),
            None if figure.travelled(frame).distance(figure.travelled(frame + span)) > 1e-6 => {
                let is_cycle = studio.document().keys(Row::Pose(*plane)).iter().any(|key| key.contains_key("repeat"));
                [((frame - span).max(0.0), 0.0)]
                    .into_iter()
                    .chain((!is_cycle).then_some((frame + span, 0.0)))
                    .chain([(frame, 1.0)])
                    .collect()
            }
            None if frame > 0.0 => vec![(0.0, 0.0), (frame, 1.0)],
            None => Vec::new(),
            Some(_) => vec![(frame, 1.0)],
        };
        for (frame, weight) in weights {
            studio.amend(
                PRESS,
                &studio.posing(*plane, frame, "reach_weight", &figure.skeleton.bones[bone].name, number(weight)),
            );
        }
    }

    /// Adds a mark to the clip that is playing, in place of any other mark on this frame.
    fn mark(&self, studio: &mut Studio, bone: usize, at: DVec3) {
        let (PoseHandles { plane, figure, .. }, frame) = (&self.handles, studio.frame());
        let row = Row::Play(*plane);
        if studio.document().keys(row).iter().all(|key| frame_of(*key) > frame) {
            let value = figure.score.playing(0.0).name.as_str().into();
            studio.amend(PRESS, &Edit::Key { row, frame: 0.0, name: "clip", value });
        }
        let Some(key) = studio.document().keys(row).iter().rposition(|key| frame_of(*key) <= frame) else { return };
        let old = field(studio.document().keys(row)[key], "marks").and_then(|marks| marks.as_array());
        let mut marks: Vec<_> = old.into_iter().flatten().filter_map(|mark| mark.as_inline_table().cloned()).collect();
        marks.retain(|mark| frame_of(mark) != frame);
        let fields =
            [("frame", number(frame)), ("bone", (&figure.skeleton.bones[bone].name).into()), ("at", spot(figure, at))];
        marks.insert(marks.partition_point(|mark| frame_of(mark) < frame), fields.into_iter().collect());
        studio.amend(PRESS, &Edit::set(row.key(key), "marks", toml_edit::Array::from_iter(marks)));
    }
}

impl Gesture for Posing {
    fn drag(&mut self, studio: &mut Studio, touch: Touch) {
        let (PoseHandles { plane, figure, posed, .. }, frame) = (&self.handles, self.frame);
        let Some(to) = self.handles.under(touch.at, self.from).filter(|to| to.distance(self.last) > 1e-9) else {
            return;
        };
        match self.grip {
            PoseGrip::Whole => {
                let (row, old) = (Row::Pose(*plane), figure.poses.position.at(frame).map(DVec3::from));
                let key = |frame, at| Edit::Key { row, frame, name: "position", value: spot(figure, at) };
                let first = old.is_none().then(|| key(0.0, DVec3::ZERO));
                studio.amend(
                    PRESS,
                    &Edit::All(
                        first.into_iter().chain([key(frame, old.unwrap_or_default() + to - self.from)]).collect(),
                    ),
                );
            }
            PoseGrip::Reach(bone) => self.reach(studio, bone, posed.ends[bone] + to - self.from),
            PoseGrip::Mark(bone) => self.mark(studio, bone, posed.ends[bone] + to - self.from),
            PoseGrip::Turn(bone) => self.turn(studio, bone, to),
        }
        self.last = to;
    }
}

pub fn show(studio: &mut Studio, painter: &Painter, eye: &ViewCamera, pointer: Option<Pos2>) {
    let Some(handles) = PoseHandles::new(studio, eye) else { return };
    let touch = pointer.filter(|_| !studio.tool_state.is_down()).map(|at| Touch {
        at,
        pressure: 0.0,
        modifiers: Default::default(),
    });
    let hovered = touch.and_then(|touch| handles.grip_at(touch));
    let colour = |grip: PoseGrip, usual: Color32| if hovered == Some(grip) { Color32::WHITE } else { usual };
    handles.bones().for_each(|(bone, ends)| draw(painter, ends, colour(PoseGrip::Turn(bone), ACCENT)));
    for (bone, [_, end]) in handles.bones().filter(|&(bone, _)| handles.reaches(bone)) {
        painter.circle_stroke(end, 8.0, (3.5, Color32::from_black_alpha(120)));
        painter.circle_stroke(end, 8.0, (2.0, colour(PoseGrip::Reach(bone), WARNING)));
    }
    if let Some(root) = handles.see(handles.root()) {
        let square = egui::Rect::from_center_size(root, egui::Vec2::splat(10.0));
        painter.rect(square, 1.0, colour(PoseGrip::Whole, WARNING), (1.0, Color32::BLACK), egui::StrokeKind::Outside);
    }
}
