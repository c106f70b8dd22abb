//! The corrections of the breakdowns on either side of a frame, weighted by how near each is.
//!
//! Positions, widths and colours blend. Whatever a breakdown erases or adds changes over half way to its neighbour.

use glam::{U8Vec3, Vec2};

use super::Correction;
use crate::animate::inbetween::gaps::HiddenStretch;
use crate::cel::drawing::{Cel, Nib, Paint, Pen, Pigment, Tone};

/// A line has been given another width or colour if it differs by more than this: as a ratio, or in sRGB from 0 to 1.
const NOTICEABLE: f32 = 0.03;

/// A change to the width and the colour of a line or a fill.
#[derive(Clone, Copy, Debug)]
pub struct Restyle {
    width_ratio: f32,
    /// The new colour, and the share of the way to it.
    colour: Option<([u8; 3], f32)>,
}

impl Restyle {
    const NONE: Self = Self { width_ratio: 1.0, colour: None };

    /// The change to `new` from a line at `progress` between two `pens`, if there is any.
    pub(super) fn between(pens: [Pen; 2], progress: f32, new: Pen) -> Option<Self> {
        let old = pens[0].lerp(pens[1], progress);
        // Paint blends in Oklab and pens blend in sRGB, so between two colours they differ a little.
        let is_recoloured = new.srgb.distance(old.srgb) > NOTICEABLE + 0.3 * pens[0].srgb.distance(pens[1].srgb);
        let has_ink = pens.iter().all(|pen| pen.width > 0.0);
        let width_ratio = Some(new.width / old.width).filter(|ratio| has_ink && (ratio - 1.0).abs() > NOTICEABLE);
        let colour = is_recoloured.then(|| ((new.srgb * 255.0).round().as_u8vec3().into(), 1.0));
        (is_recoloured || width_ratio.is_some()).then_some(Self { width_ratio: width_ratio.unwrap_or(1.0), colour })
    }

    pub fn nib(&self, nib: Nib) -> Nib {
        Nib { width: nib.width * self.width_ratio, ..nib }
    }

    pub fn pen(&self, pen: Pen) -> Pen {
        let towards = |(codes, share): ([u8; 3], f32)| pen.srgb.lerp(U8Vec3::from(codes).as_vec3() / 255.0, share);
        Pen { width: pen.width * self.width_ratio, srgb: self.colour.map_or(pen.srgb, towards), ..pen }
    }

    pub fn paint(&self, paint: Paint) -> Paint {
        match (&paint, self.colour) {
            (Paint::Flat(old), Some((codes, progress))) => Paint::Flat(Tone {
                pigments: [old.pigments[usize::from(old.progress > 0.5)], Pigment::Art(codes)],
                progress,
            }),
            _ => paint,
        }
    }
}

/// The corrections that one frame takes, each with its weight. The heavier is first.
#[derive(Clone, Copy)]
pub struct Retouch<'a>([(Option<&'a Correction>, f32); 2]);

impl<'a> Retouch<'a> {
    pub const NONE: Self = Self([(None, 0.0); 2]);

    /// The retouch at `share` of the way from one side to the other. A side that is a full key has no correction.
    pub fn new([before, after]: [Option<&'a Correction>; 2], share: f32) -> Self {
        // Exactly half way, a full key counts as the nearer.
        let is_before_nearer = share < 0.5 || share == 0.5 && before.is_none();
        let (before, after) = ((before, 1.0 - share), (after, share));
        Self(if is_before_nearer { [before, after] } else { [after, before] })
    }

    fn restyle(&self, of: impl Fn(&Correction) -> Option<Restyle>) -> Restyle {
        let changes = self.0.iter().filter_map(|&(own, weight)| Some((of(own?)?, weight)));
        changes.fold(Restyle::NONE, |sum, (own, weight)| Restyle {
            width_ratio: sum.width_ratio + (own.width_ratio - 1.0) * weight,
            colour: match (sum.colour, own.colour) {
                (Some((codes, share)), Some(_)) => Some((codes, share + weight)),
                (nearer, own) => nearer.or(own.map(|(codes, _)| (codes, weight))),
            },
        })
    }

    pub fn of_line(&self, line: usize) -> Restyle {
        self.restyle(|own| own.line_styles.get(&line).copied())
    }

    /// The change to what is painted at one place in the painting order.
    pub fn of_paint(&self, slot: usize) -> Restyle {
        self.restyle(|own| *own.paint_styles.get(&slot)?)
    }

    /// Whether nothing is painted at one place in the painting order.
    pub fn removes(&self, slot: usize) -> bool {
        self.0[0].0.is_some_and(|own| matches!(own.paint_styles.get(&slot), Some(None)))
    }

    /// The colour that a seed has given to the region at one place in the painting order.
    pub fn repaint(&self, slot: usize) -> Option<Pigment> {
        self.0[0].0?.repainted.get(&slot).copied()
    }

    pub fn erased(&self) -> impl Iterator<Item = HiddenStretch> {
        self.0[0].0.into_iter().flat_map(|own| &own.erased_steps).map(|&step| (step, [0.0, 1.0]))
    }

    pub fn shift(&self, points: &mut [Vec2]) {
        for (own, weight) in self.0.iter().filter_map(|&(own, weight)| Some((own?, weight))) {
            points.iter_mut().zip(&own.shifts).for_each(|(point, shift)| *point += *shift * weight);
        }
    }

    /// Adds what the nearer breakdown has added to a finished cel of its tween.
    pub fn add_new_parts(&self, cel: &mut Cel, tolerance: f64) {
        self.0[0].0.into_iter().flat_map(|own| &own.new_parts).for_each(|part| part.add_to(cel, tolerance));
    }
}
