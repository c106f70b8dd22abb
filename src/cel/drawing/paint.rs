//! Flat colours, gradients and pictures. The palette is applied later, so colours are not mixed until they are shown.

use std::sync::Arc;

use glam::{Affine2, DVec3, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::Picture;
use crate::cel::colour::{codes_from_light, encode};

/// Where a colour comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pigment {
    /// sRGB from a piece of art. It follows any palette entry that starts as this very colour.
    Art([u8; 3]),
    /// sRGB that no palette changes.
    Fixed([u8; 3]),
    /// One of the palette's entries.
    Entry(usize),
}

/// A colour that is part of the way from one pigment to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    pub pigments: [Pigment; 2],
    pub progress: f32,
}

impl From<Pigment> for Tone {
    fn from(pigment: Pigment) -> Self {
        Self { pigments: [pigment; 2], progress: 0.0 }
    }
}

/// What an area is painted with: a flat colour, a gradient or a picture.
#[derive(Clone, Debug, PartialEq)]
pub enum Paint {
    Flat(Tone),
    Graded(Arc<Gradient>),
    Pictured(Arc<Picture>),
    /// Two pictures, or two paints of which at least one is a gradient, and the share of the way from the first to the second.
    Between(Arc<[Paint; 2]>, f32),
}

/// A linear or radial gradient.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    /// In its own space, a linear gradient runs along x from 0 to 1, and a radial one ends at the unit circle.
    pub cel_from_own: Affine2,
    /// The centre (x, y) and radius (z) of the circle at which a radial gradient starts. A linear one has `None`.
    pub focus: Option<Vec3>,
    pub spread: Spread,
    /// The stops, in order of rising offset. There is at least one.
    pub stops: Arc<[GradientStop]>,
}

/// What lies past a gradient's ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    Pad,
    Reflect,
    Repeat,
}

/// The colour and opacity at one offset along a gradient.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GradientStop {
    pub offset: f32,
    pub pigment: Pigment,
    pub opacity: f32,
}

impl Paint {
    pub fn flat(pigment: Pigment) -> Self {
        Self::Flat(pigment.into())
    }

    /// The paint's gradient, if it has one. Between two gradients, only the placement is interpolated.
    pub fn gradient(&self) -> Option<Gradient> {
        match self {
            Self::Flat(_) | Self::Pictured(_) => None,
            Self::Graded(gradient) => Some((**gradient).clone()),
            Self::Between(ends, t) => match ends.each_ref().map(Self::gradient) {
                [Some(from), Some(to)] => {
                    let [a, b] = [&from, &to].map(|gradient| gradient.cel_from_own.to_cols_array());
                    Some(Gradient {
                        cel_from_own: Affine2::from_cols_array(&std::array::from_fn(|n| a[n] + (b[n] - a[n]) * t)),
                        focus: from.focus.zip(to.focus).map(|(from, to)| from.lerp(to, *t)),
                        ..from
                    })
                }
                [from, to] => from.or(to),
            },
        }
    }

    /// The paint's picture, or the two that it is between.
    pub fn pictures(&self) -> impl Iterator<Item = &Picture> {
        let ends = if let Self::Between(ends, _) = self { &ends[..] } else { std::slice::from_ref(self) };
        ends.iter().filter_map(|end| if let Self::Pictured(picture) = end { Some(&**picture) } else { None })
    }

    /// The same paint with the pixels of its picture made, at `px_each` for each unit of the cel.
    pub fn rasterised(&self, px_each: f64) -> Self {
        let Self::Pictured(picture) = self else { return self.clone() };
        let mut picture = Picture::clone(picture);
        picture.pixels = Some(picture.pixels_at(px_each));
        Self::Pictured(picture.into())
    }

    /// The least and the greatest opacity that it has anywhere.
    pub fn opacities(&self) -> [f32; 2] {
        match self {
            Self::Flat(_) => [1.0; 2],
            Self::Pictured(picture) => [picture.is_opaque.into(), 1.0],
            Self::Graded(gradient) => {
                // If neither circle of a radial gradient holds the other, it paints only the cone that touches both.
                let is_cone = gradient.focus.is_some_and(|focus| focus.truncate().length() >= (1.0 - focus.z).abs());
                let stops = gradient.stops.iter().map(|stop| stop.opacity);
                stops.fold([f32::from(!is_cone), 0.0], |[least, most], own| [least.min(own), most.max(own)])
            }
            Self::Between(ends, t) => {
                let [from, to] = ends.each_ref().map(Self::opacities);
                [0, 1].map(|end| from[end] + (to[end] - from[end]) * t)
            }
        }
    }

    /// The same paint, transformed along with its shape.
    pub fn moved(&self, new_from_old: Affine2) -> Self {
        match self {
            Self::Graded(old) => {
                Self::Graded(Gradient { cel_from_own: new_from_old * old.cel_from_own, ..(**old).clone() }.into())
            }
            Self::Between(ends, t) => Self::Between(ends.each_ref().map(|end| end.moved(new_from_old)).into(), *t),
            Self::Pictured(picture) => Self::Pictured(picture.moved(new_from_old).into()),
            Self::Flat(_) => self.clone(),
        }
    }

    /// The paint's colours at `count` even steps along it, in sRGB with straight alpha. `light` looks up a colour.
    pub fn ramp(&self, count: usize, light: &impl Fn(Tone) -> DVec3) -> Vec<Vec4> {
        let srgb = |tone: Tone| light(tone).map(encode).as_vec3();
        match self {
            Self::Flat(tone) => vec![srgb(*tone).extend(1.0); count],
            Self::Pictured(_) => vec![Vec4::ZERO; count],
            Self::Between(ends, t) => {
                let [from, to] = ends.each_ref().map(|paint| paint.ramp(count, light));
                from.into_iter().zip(to).map(|(from, to)| from.lerp(to, *t)).collect()
            }
            Self::Graded(gradient) => {
                let colour = |stop: &GradientStop| (stop.offset, srgb(stop.pigment.into()).extend(stop.opacity));
                let stops: Vec<_> = gradient.stops.iter().map(colour).collect();
                let at = |offset: f32| {
                    let after = stops.partition_point(|&(passed, _)| passed <= offset.max(1e-5) - 1e-5);
                    let [(start, from), (end, to)] =
                        [after.saturating_sub(1), after.min(stops.len() - 1)].map(|stop| stops[stop]);
                    if offset >= 1.0 {
                        stops[stops.len() - 1].1
                    } else {
                        from.lerp(to, ((offset - start) / (end - start).max(1e-9)).clamp(0.0, 1.0))
                    }
                };
                (0..count).map(|step| at(step as f32 / (count - 1) as f32)).collect()
            }
        }
    }

    /// The paint as art can hold it, with every colour looked up by `light` and no blend between two paints.
    pub fn resolved(&self, light: &impl Fn(Tone) -> DVec3) -> Self {
        // The number of stops with which a blend of two gradients is written.
        const STOPS: usize = 33;
        let pigment = |tone: Tone| Pigment::Art(codes_from_light(light(tone)));
        let stops: Arc<[_]> = match self {
            Self::Flat(tone) => return Self::flat(pigment(*tone)),
            Self::Pictured(_) => return self.clone(),
            Self::Between(ends, t) if self.gradient().is_none() => return ends[usize::from(*t > 0.5)].resolved(light),
            Self::Graded(own) => {
                own.stops.iter().map(|stop| GradientStop { pigment: pigment(stop.pigment.into()), ..*stop }).collect()
            }
            Self::Between(..) => {
                let stop = |(step, colour): (usize, Vec4)| GradientStop {
                    offset: step as f32 / (STOPS - 1) as f32,
                    pigment: Pigment::Art((colour.truncate() * 255.0).round().as_u8vec3().into()),
                    opacity: colour.w,
                };
                self.ramp(STOPS, light).into_iter().enumerate().map(stop).collect()
            }
        };
        self.gradient().map_or(self.clone(), |gradient| Self::Graded(Gradient { stops, ..gradient }.into()))
    }

    /// Whether this paint can be interpolated to `other`. A linear gradient cannot become a radial one, and a
    /// picture can become only another picture.
    pub fn leads_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Graded(a), Self::Graded(b)) => {
                // Between two transforms that mirror each other, the gradient would collapse to no size.
                let [from, to] = [a, b].map(|gradient| gradient.cel_from_own.matrix2.determinant());
                a.focus.is_some() == b.focus.is_some() && a.spread == b.spread && from * to > 0.0
            }
            (Self::Pictured(a), Self::Pictured(b)) => a.is_tiled == b.is_tiled,
            (Self::Pictured(_), _) | (_, Self::Pictured(_)) => false,
            _ => true,
        }
    }

    /// The paint `t` of the way from one key's to another's.
    pub fn between(ends: [Self; 2], t: f32) -> Self {
        match &ends {
            [Self::Flat(from), Self::Flat(to)] => {
                Self::Flat(Tone { pigments: [from.pigments[0], to.pigments[0]], progress: t })
            }
            _ => Self::Between(ends.into(), t),
        }
    }
}
