//! The bones tool, which lays bones over a drawing in its rest pose.

use egui::{Color32, Painter, Pos2};
use kurbo::Point;

use super::{Gesture, PRESS, PlaneOnScreen, REACH, Touch, ViewCamera, mark};
use crate::app::studio::document::tables::{as_name, as_numbers, field, numbers};
use crate::app::studio::panels::ACCENT;
use crate::app::studio::{Edit, Studio, TablePath};

/// One of the chosen plane's `[[plane.bone]]` tables.
struct DrawnBone {
    name: String,
    ends: [Point; 2],
    seen: [Pos2; 2],
}

/// The distance from a point to a segment, on the screen.
pub fn apart(at: Pos2, [from, to]: [Pos2; 2]) -> f32 {
    at.distance(from.lerp(to, ((at - from).dot(to - from) / from.distance_sq(to).max(1e-6)).clamp(0.0, 1.0)))
}

/// Draws a bone as a kite that is widest near its joint.
pub fn draw(painter: &Painter, [joint, end]: [Pos2; 2], colour: Color32) {
    let (waist, across) =
        (joint.lerp(end, 0.18), (end - joint).normalized().rot90() * (0.1 * joint.distance(end)).min(6.0));
    let corners = vec![joint, waist + across, end, waist - across];
    painter.add(egui::Shape::convex_polygon(corners.clone(), colour.gamma_multiply(0.35), egui::Stroke::NONE));
    mark(painter, [corners, vec![joint]].concat(), 1.0, colour);
    painter.circle(joint, 2.5, colour, (1.0, Color32::from_black_alpha(160)));
}

/// The plane's bones, in the order of their tables.
fn drawn(studio: &Studio, plane: usize, sheet: &PlaneOnScreen) -> Vec<DrawnBone> {
    let figure = studio
        .scene()
        .planes
        .get(plane)
        .and_then(|plane| plane.figure.as_ref())
        .filter(|figure| figure.model.is_none());
    let own = |table: &dyn toml_edit::TableLike| {
        let (name, skeleton) = (as_name(field(table, "name")?)?, &figure?.skeleton);
        let bone = &skeleton.bones[skeleton.find(&name)?];
        let ends = [bone.joint, bone.end].map(|end| Point::new(end.x, -end.y));
        Some(DrawnBone { name, ends, seen: [sheet.see(ends[0])?, sheet.see(ends[1])?] })
    };
    studio.document().list(&TablePath::plane(plane), "bone").into_iter().map_while(own).collect()
}

/// A bone that is being dragged out.
struct Laying {
    sheet: PlaneOnScreen,
    ends: [Point; 2],
    /// The parent's name, and whether the new bone starts at the parent's end.
    parent: Option<(String, bool)>,
}

/// The drag of a joint. It holds each `from` or `to` field that lies on the joint, with its z coordinate if it has one.
struct Moving(PlaneOnScreen, Vec<(TablePath, &'static str, Option<f64>)>);

pub fn press(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    studio.choose_figure();
    let target = studio.target()?;
    let ((sheet, at), plane) = (studio.aim(eye, target, touch)?, target.plane);
    if studio.scene().art[studio.scene().planes[plane].keys[0]].medium.is_redrawn() {
        studio.say("Bones are laid over a drawing. A model has its own: press Q to pose it");
        return None;
    }
    let bones = drawn(studio, plane, &sheet);
    let nearest = (0..bones.len()).min_by_key(|&bone| apart(touch.at, bones[bone].seen).to_bits());
    let is_near = |seen: Pos2| seen.distance(touch.at) < REACH;
    if touch.modifiers.alt {
        let bone = nearest.filter(|&bone| apart(touch.at, bones[bone].seen) < REACH)?;
        studio.apply(&Edit::RenameBone { plane, bone, name: None });
        return None;
    }
    if touch.modifiers.shift {
        let ends = (0..bones.len()).flat_map(|bone| [(bone, 0, "from"), (bone, 1, "to")]);
        let written = |(bone, end, name): (usize, usize, &'static str)| {
            let place = TablePath::plane(plane).item("bone", bone);
            let depth = as_numbers(studio.document().field(&place, name)?)?.get(2).copied();
            is_near(bones[bone].seen[end]).then_some((place, name, depth))
        };
        return Some(Box::new(Moving(sheet, ends.filter_map(written).collect())));
    }
    let (start, parent) = match (bones.iter().find(|bone| is_near(bone.seen[1])), nearest) {
        (Some(bone), _) => (bone.ends[1], Some((bone.name.clone(), true))),
        // A bone that starts near the root of the spine is a leg. It gets no parent, so the spine does not turn it.
        (None, Some(0)) if touch.at.distance(bones[0].seen[0]) < touch.at.distance(bones[0].seen[1]) => (at, None),
        (None, _) => {
            let is_trunk = |bone: &&DrawnBone| bone.name == bones[0].name || apart(touch.at, bone.seen) < 3.0 * REACH;
            let carrier = bones.iter().filter(is_trunk).min_by_key(|bone| apart(touch.at, bone.seen).to_bits());
            (at, carrier.map(|bone| (bone.name.clone(), false)))
        }
    };
    Some(Box::new(Laying { sheet, ends: [start; 2], parent }))
}

impl Gesture for Laying {
    fn drag(&mut self, _: &mut Studio, touch: Touch) {
        self.ends[1] = self.sheet.under(touch.at).unwrap_or(self.ends[1]);
    }

    fn lift(&self, studio: &mut Studio) {
        let ([from, to], bones) = (self.ends, drawn(studio, studio.plane, &self.sheet));
        if from.distance(to) < f64::from(REACH) * self.sheet.point_at(from) {
            return;
        }
        let name =
            (1_u32..).map(|number| format!("bone {number}")).find(|name| bones.iter().all(|bone| bone.name != *name));
        let mut fields = vec![("name", name.unwrap_or_default().into())];
        fields.extend(self.parent.as_ref().map(|(name, _)| ("parent", name.into())));
        fields.extend(
            self.parent.as_ref().is_none_or(|(_, is_joined)| !is_joined).then(|| ("from", numbers(&[from.x, from.y]))),
        );
        fields.push(("to", numbers(&[to.x, to.y])));
        studio.apply(&Edit::Append { place: TablePath::plane(studio.plane), list: "bone", fields });
    }

    fn show(&mut self, painter: &Painter, sheet: &PlaneOnScreen) {
        sheet
            .see(self.ends[0])
            .zip(sheet.see(self.ends[1]))
            .into_iter()
            .for_each(|ends| draw(painter, ends.into(), ACCENT));
    }
}

impl Gesture for Moving {
    fn drag(&mut self, studio: &mut Studio, touch: Touch) {
        let Some(at) = self.0.under(touch.at) else { return };
        let moved = |(place, name, depth): &(TablePath, &str, Option<f64>)| {
            Edit::set(place.clone(), name, numbers(&Vec::from_iter([at.x, at.y].into_iter().chain(*depth))))
        };
        studio.amend(PRESS, &Edit::All(self.1.iter().map(moved).collect()));
    }
}

/// Draws the chosen plane's bones over the lines of the figure's parts.
pub fn show(studio: &mut Studio, painter: &Painter, sheet: &PlaneOnScreen) {
    let (scene, figure) = (studio.scene().clone(), studio.plane);
    let parts = scene
        .planes
        .iter()
        .enumerate()
        .filter(|(_, own)| own.parent == Some(figure) && (own.skin.is_some() || own.hang.is_some()));
    for (cel, _) in parts.filter_map(|(part, _)| studio.skin(part, 0)) {
        sheet.lines(&cel, 20_000).for_each(|(_, line)| _ = painter.line(line, (1.25, Color32::GRAY)));
    }
    drawn(studio, studio.plane, sheet).iter().for_each(|bone| draw(painter, bone.seen, ACCENT));
}
