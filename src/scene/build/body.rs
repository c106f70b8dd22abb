//! Builds a plane's body from the settings in its `[[plane]]` table.

use super::SceneBuilder;
use crate::animate::bodies::{BodyKind, BodyMaterial};
use crate::cel::error::Result;
use crate::cel::limits;
use crate::scene::schema::PlaneTable;
use crate::scene::setting::Spanned;
use crate::scene::{BodySettings, Plane};

/// A film whose length is not given runs for this many seconds after its last body is let go.
const SETTLING_SECONDS: f64 = 5.0;

impl SceneBuilder<'_> {
    pub(super) fn body(&mut self, table: &PlaneTable, plane: &Plane) -> Result<Option<BodySettings>> {
        let Some((at, kind)) = table.body.as_ref().and_then(|at| Some((at, at.get_ref().0?))) else {
            let numbers = [
                &table.weight,
                &table.bounce,
                &table.friction,
                &table.stiffness,
                &table.release,
                &table.drops,
                &table.life,
            ];
            let places =
                numbers.into_iter().flatten().map(Spanned::span).chain(table.velocity.iter().map(Spanned::span));
            return match places.chain(table.pins.iter().map(Spanned::span)).next().filter(|_| table.body.is_none()) {
                Some(place) => {
                    Err(self.refuse(&Spanned::new(place, ()), "this is a setting of a body, so it needs \"body\""))
                }
                None => Ok(None),
            };
        };
        if plane.keys.iter().any(|&art| !self.art[art].is_drawing()) {
            return Err(
                self.refuse(at, "only drawings and text can be bodies; to trace an image, add medium = \"scan\"")
            );
        }
        if kind != BodyKind::Fixed && table.crop == Some(true) {
            return Err(self.refuse(at, "a body that moves leaves its page, so it cannot have crop = true"));
        }
        let usual = BodyMaterial::usual(kind);
        let number =
            |name, field, range, usual: f32| Ok(self.optional(name, field, range)?.map_or(usual, |own| own as f32));
        let material = BodyMaterial {
            kind,
            weight: number("weight", &table.weight, 0.01..=100.0, usual.weight)?,
            bounce: number("bounce", &table.bounce, 0.0..=1.0, usual.bounce)?,
            friction: number("friction", &table.friction, 0.0..=BodyMaterial::MAX_FRICTION.into(), usual.friction)?,
            stiffness: number("stiffness", &table.stiffness, 0.0..=1.0, usual.stiffness)?,
            drops: self.optional("drops", &table.drops, 1.0..=limits::LIQUID_DROPS as f64)?.map(|own| own as usize),
            life: number("life, in seconds,", &table.life, 0.01..=1000.0, usual.life)?,
        };
        let release = self.optional("release, in frames,", &table.release, 0.0..=limits::FRAMES.into())?;
        let frame = release.unwrap_or(0.0).max(plane.shown.start);
        if kind != BodyKind::Fixed {
            self.last_key =
                self.last_key.max((frame + SETTLING_SECONDS * self.fps - 1.0).min((limits::FRAMES - 1).into()));
        }
        let pins = table.pins.as_ref().filter(|_| matches!(kind, BodyKind::Soft | BodyKind::Cloth));
        Ok(Some(BodySettings {
            material,
            release_step: BodySettings::steps_to(frame, self.fps).ceil() as u64,
            keeps_speed: release.is_some(),
            velocity: table.velocity.as_ref().map_or(glam::DVec2::ZERO, |own| own.get_ref().0.into()),
            pins: pins.map(|pins| pins.get_ref().iter().map(|pin| pin.0.into()).collect()),
        }))
    }
}
