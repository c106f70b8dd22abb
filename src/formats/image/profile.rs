//! Converting from an embedded ICC profile to sRGB. Colours outside sRGB are clipped.

use std::sync::Arc;

use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout, TransformExecutor, TransformOptions};
use rayon::prelude::*;

use super::fault::Warnings;
use crate::cel::painting::{Indexed, Samples};

const UNUSABLE: &str = "the colour profile cannot be used, so the colours are taken as sRGB";
pub const NO_INK_PROFILE: &str =
    "this CMYK image has no colour profile, so its colours are a guess; save it with one, or as RGB";
/// The many profiles that call themselves sRGB differ by this many levels.
const SRGB_TOLERANCE: u8 = 2;
/// The pixels that one thread converts at a time.
const BATCH: usize = 1 << 14;

/// An ICC profile other than sRGB, with its transform to sRGB.
pub struct Profile {
    icc: ColorProfile,
    layout: Layout,
    bytes: Arc<dyn TransformExecutor<u8> + Send + Sync>,
}

impl Profile {
    /// Parses a profile. Returns `None` if it is unusable, or if it matches sRGB, so that sRGB colours stay exact.
    pub fn unless_srgb(icc: &[u8], warnings: &mut Warnings) -> Option<Self> {
        Self::new(icc).inspect_err(|_| warnings.add(UNUSABLE)).ok().flatten()
    }

    fn new(icc: &[u8]) -> Result<Option<Self>, CmsError> {
        let icc = ColorProfile::new_from_slice(icc)?;
        let layout = match icc.color_space {
            DataColorSpace::Rgb => Layout::Rgb,
            DataColorSpace::Gray => Layout::Gray,
            _ => return Err(CmsError::InvalidLayout),
        };
        let bytes = icc.create_transform_8bit(layout, &ColorProfile::new_srgb(), Layout::Rgb, options())?;
        // Test greys and muted colours, since at the edge of the gamut rounding alone moves a dark channel a long way.
        let mut probes: Vec<_> = (0..=255).map(|grey| [grey, grey, grey, 255]).collect();
        if layout == Layout::Rgb {
            probes.extend((1..7).map(|bits| [1, 2, 4, 0].map(|bit| if bits & bit == 0 { 64 } else { 224 })));
        }
        let mut converted = probes.clone();
        apply(&*bytes, layout, &mut converted)?;
        let mut pairs = probes.as_flattened().iter().zip(converted.as_flattened());
        Ok(pairs.any(|(a, b)| a.abs_diff(*b) > SRGB_TOLERANCE).then_some(Self { icc, layout, bytes }))
    }

    pub fn convert(&self, samples: &mut Samples, warnings: &mut Warnings) {
        let outcome = match samples {
            Samples::Bytes(colours) | Samples::Indexed(Indexed { colours, .. }) => {
                apply(&*self.bytes, self.layout, colours)
            }
            Samples::Deep(colours) => self
                .icc
                .create_transform_16bit(self.layout, &ColorProfile::new_srgb(), Layout::Rgb, options())
                .and_then(|deep| apply(&*deep, self.layout, colours)),
        };
        if outcome.is_err() {
            warnings.add(UNUSABLE);
        }
    }
}

/// The transform from the inks of a CMYK profile to sRGB.
pub struct InkProfile(Arc<dyn TransformExecutor<u8> + Send + Sync>);

impl InkProfile {
    pub fn new(icc: &[u8], warnings: &mut Warnings) -> Option<Self> {
        let icc = ColorProfile::new_from_slice(icc).ok().filter(|icc| icc.color_space == DataColorSpace::Cmyk);
        let srgb = ColorProfile::new_srgb();
        let transform = icc.and_then(|icc| icc.create_transform_8bit(Layout::Rgba, &srgb, Layout::Rgb, options()).ok());
        if transform.is_none() {
            warnings.add(UNUSABLE);
        }
        transform.map(Self)
    }

    /// Like [`Self::convert`], but with a guess at the colours if there is no profile that can be used.
    pub fn convert_with(icc: Option<&[u8]>, pixels: &mut [[u8; 4]], warnings: &mut Warnings) {
        if let Some(profile) = icc.and_then(|icc| Self::new(icc, warnings)) {
            return profile.convert(pixels, warnings);
        }
        warnings.add(NO_INK_PROFILE);
        for [colour @ .., black] in pixels {
            let light = u16::from(std::mem::replace(black, u8::MAX));
            *colour = colour.map(|level| (u16::from(level) * light / 255) as u8);
        }
    }

    /// Turns pixels of CMYK as a JPEG stores it, with 255 for no ink, into opaque sRGB.
    pub fn convert(&self, pixels: &mut [[u8; 4]], warnings: &mut Warnings) {
        let outcome = pixels.par_chunks_mut(BATCH).try_for_each(|pixels| {
            let (inks, mut to) =
                (Vec::from_iter(pixels.as_flattened().iter().map(|ink| !ink)), vec![[0; 3]; pixels.len()]);
            self.0.transform(&inks, to.as_flattened_mut())?;
            pixels.iter_mut().zip(to).for_each(|(pixel, [red, green, blue])| *pixel = [red, green, blue, u8::MAX]);
            Ok::<_, CmsError>(())
        });
        if outcome.is_err() {
            warnings.add(UNUSABLE);
        }
    }
}

fn options() -> TransformOptions {
    // Fixed-point arithmetic causes banding in the shadows.
    TransformOptions { prefer_fixed_point: false, ..Default::default() }
}

fn apply<T: Copy + Default + PartialEq + Send>(
    transform: &(dyn TransformExecutor<T> + Send + Sync),
    layout: Layout,
    pixels: &mut [[T; 4]],
) -> Result<(), CmsError> {
    let grey = layout == Layout::Gray;
    if grey && pixels.iter().any(|[red, green, blue, _]| red != green || green != blue) {
        return Err(CmsError::InvalidLayout);
    }
    pixels.par_chunks_mut(BATCH).try_for_each(|pixels| {
        let from: Vec<T> = if grey {
            pixels.iter().map(|pixel| pixel[0]).collect()
        } else {
            pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect::<Vec<_>>().into_flattened()
        };
        let mut to = vec![[T::default(); 3]; pixels.len()];
        transform.transform(&from, to.as_flattened_mut())?;
        pixels.iter_mut().zip(to).for_each(|(pixel, rgb)| pixel[..3].copy_from_slice(&rgb));
        Ok(())
    })
}
