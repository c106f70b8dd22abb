//! Making the inbetween at the playhead into a breakdown, which is a key that holds just what was showing.

use glam::{DMat3, DVec2};

use super::{Edit, KeyArt, Sketch, SketchItem, Studio, UnsavedArt, layout};
use crate::cel::colour::light_from_codes;
use crate::cel::display_list::Look;
use crate::cel::drawing::{ArtSpace, Pigment, Tone, point_on};
use crate::cel::error::{Error, Result};
use crate::cel::motion::Moment;
use crate::cel::style::PlaneStyle;
use crate::scene::Scene;

/// An inbetween is flattened as for a picture this wide, and its curves are fitted to within half a pixel of that.
const DETAIL_PX: u32 = 4096;

impl Studio {
    /// The key before the playhead on a plane, if its drawing is on the way to another there.
    pub(super) fn moving_key(&self, plane: usize) -> Option<usize> {
        let (scene, own) = (self.scene(), self.scene().planes.get(plane)?);
        let Moment::After(key, _) = own.timing.unstepped_moment(self.frame()).moment else { return None };
        let are_drawings = own.keys[key..=key + 1].iter().all(|&art| scene.art[art].is_drawing());
        (are_drawings && (own.keys[key] != own.keys[key + 1] || own.hints.contains_key(&key))).then_some(key)
    }

    /// The plane's inbetween at `frame` as a sketch. Floods are left out, since a breakdown inherits them as any key does.
    fn inbetween(&mut self, plane: usize, key: usize, frame: f64) -> Result<Sketch> {
        let editable = move |whole: &Scene| {
            let mut scene = layout::solo(whole, plane);
            scene.colour_settings.is_editable = true;
            scene
        };
        let (cel, _) = self.runtime.handle().block_on(self.lone_cel(editable, frame, Look::Colour, DETAIL_PX))?;
        let (scene, mut paint) = (self.scene().clone(), cel.vector_paint.as_deref().cloned().unwrap_or_default());
        let (own, swatches) = (&scene.planes[plane], scene.palette.at(frame));
        let UnsavedArt::Sketch(before) = self.layout.art(&self.history, plane, own.drawing_of_key(key))? else {
            return Err(Error::Usage("Only the inbetweens of drawings can be changed".into()));
        };
        // A colour is written as the art has it, so that the palette goes on changing it as it did.
        let unlit = PlaneStyle { follows_palette: false, ..PlaneStyle::default() };
        let light = |tone: Tone| match tone.pigments {
            [Pigment::Entry(entry), other] if other == tone.pigments[0] => {
                light_from_codes(scene.palette.entries[entry].first)
            }
            _ => swatches.tone(tone, &unlit),
        };
        let origin = point_on(before.page, own.anchor).to_vec2();
        let space = ArtSpace {
            page_from_cel: DMat3::from_translation(DVec2::new(origin.x, origin.y)),
            near: 0.0,
            tolerance: 0.5 * before.page.size().max_side() / f64::from(DETAIL_PX),
            frame: None,
        };
        paint.marks.drain(..paint.flood_count());
        let shapes = paint.shapes(&space, |mark| mark.paint.resolved(&light));
        let mut sketch = Sketch::new(
            paint.page + origin,
            shapes.chunk_by(|a, b| a.number == b.number).map(|shapes| SketchItem(shapes.into())).collect(),
        );
        sketch.unit = before.unit;
        Ok(sketch)
    }

    /// If a plane is between two drawings, moves the playhead to where the pose that shows begins, in the first lap. If
    /// that pose is an inbetween, returns the edit that makes it a breakdown.
    pub(super) fn breakdown_here(&mut self, plane: usize) -> Result<Option<Edit>> {
        let (Some(key), scene) = (self.moving_key(plane), self.scene().clone()) else { return Ok(None) };
        let own = &scene.planes[plane];
        let frame = own.timing.within_lap(own.timing.held_frame(self.frame()));
        self.go_to(frame);
        if (own.frame_of_drawing(own.drawing_at(frame)) - frame).abs() < 1e-6 {
            return Ok(None);
        }
        let ends = [key, key + 1].map(|end| (own.timing.frame(end), (end - key) as f64));
        let known = own.breakdowns_after(key).iter().map(|own| (own.frame, own.taken_at));
        let from = known.clone().rfind(|own| own.0 < frame).unwrap_or(ends[0]);
        let to = known.into_iter().find(|own| own.0 > frame).unwrap_or(ends[1]);
        let taken_at = from.1 + (to.1 - from.1) * (frame - from.0) / (to.0 - from.0);
        let art = KeyArt::Own(UnsavedArt::Sketch(self.inbetween(plane, key, frame)?.into()));
        Ok(Some(Edit::AddBreakdown { plane, frame, art, between: taken_at }))
    }
}
