//! Reads a laser projector's profile, which is a small TOML file.

use std::path::Path;

use glam::{DVec2, Vec2};
use serde::Deserialize;

use super::refusal;
use super::schema::Field;
use super::values::{Number, Pair};
use crate::animate::signal::LaserProfile;
use crate::cel::drawing::bounds;
use crate::cel::error::{Error, Result};
use crate::cel::limits;
use crate::formats::text::line_at;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a projector's profile")]
struct ProfileFile {
    pps: Field<Number>,
    #[serde(alias = "color_delay_ms")]
    colour_delay_ms: Field<Number>,
    power: Field<Number>,
    corners: Field<[Pair; 4]>,
    #[serde(default)]
    mask: Vec<MaskTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mask, as { from = [x, y], to = [x, y] }")]
struct MaskTable {
    from: Pair,
    to: Pair,
}

/// Parses the profile in `text`, which came from `path`.
pub fn laser_profile(path: &Path, text: &str) -> Result<LaserProfile> {
    let file: ProfileFile = toml::from_str(text).map_err(|error| refusal(path, text, &error))?;
    let refuse = |span: std::ops::Range<usize>, cause: &str| Error::input_at(path, line_at(text, span.start), cause);
    let number = |name: &str, field: &Field<Number>, range: std::ops::RangeInclusive<f64>| match field {
        Some(own) if !range.contains(&own.get_ref().0) => {
            Err(refuse(own.span(), &format!("{name} must be from {} to {}", range.start(), range.end())))
        }
        own => Ok(own.as_ref().map(|own| own.get_ref().0)),
    };
    let point = |pair: Pair| DVec2::from(pair.0).as_vec2();
    let profile = LaserProfile {
        pps: number("pps", &file.pps, limits::PPS)?,
        colour_delay_seconds: number("colour_delay_ms", &file.colour_delay_ms, 0.0..=1.0)?.unwrap_or(0.0) / 1e3,
        power: number("power", &file.power, 0.0..=1.0)?.unwrap_or(1.0) as f32,
        corners: file.corners.as_ref().map_or(LaserProfile::default().corners, |own| own.get_ref().map(point)),
        masks: file.mask.iter().map(|mask| bounds(&[mask.from, mask.to].map(point))).collect(),
    };
    let is_sound = profile.is_convex() && profile.corners.iter().all(|at| at.abs().cmple(Vec2::ONE).all());
    match file.corners.filter(|_| !is_sound) {
        Some(at) => Err(refuse(at.span(), "corners must go round a shape with no dent, and be from -1 to 1")),
        None => Ok(profile),
    }
}
