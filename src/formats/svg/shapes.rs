//! Converting usvg's paints and stroke styles to those that the colour look draws.

use glam::{Affine2, Mat2, Vec2};
use kurbo::{Affine, Cap, Join};

use crate::cel::drawing::{Gradient, GradientStop, Nib, Paint, Pigment, Spread};

pub fn affine(transform: usvg::Transform) -> Affine {
    let usvg::Transform { sx, ky, kx, sy, tx, ty } = transform;
    Affine::new([sx, ky, kx, sy, tx, ty].map(f64::from))
}

pub fn narrowed(affine: Affine) -> Affine2 {
    Affine2::from_cols_array(&affine.as_coeffs().map(|part| part as f32))
}

fn pigment(colour: usvg::Color) -> Pigment {
    Pigment::Art([colour.red, colour.green, colour.blue])
}

/// One colour and opacity for a paint. A gradient gives the mean of its stops' colours.
pub fn flat(paint: &usvg::Paint) -> ([u8; 3], f32) {
    let srgb = |colour: usvg::Color| [colour.red, colour.green, colour.blue];
    let stops = match paint {
        usvg::Paint::Color(colour) => return (srgb(*colour), 1.0),
        usvg::Paint::LinearGradient(gradient) => gradient.stops(),
        usvg::Paint::RadialGradient(gradient) => gradient.stops(),
        usvg::Paint::Pattern(_) => return ([128; 3], 1.0),
    };
    let mean = |channel: usize| {
        stops.iter().map(|stop| usize::from(srgb(stop.color())[channel])).sum::<usize>() / stops.len().max(1)
    };
    ([0, 1, 2].map(|channel| mean(channel) as u8), stops.iter().map(|stop| stop.opacity().get()).fold(0.0, f32::max))
}

/// Converts a flat colour or a gradient. Returns `None` for a pattern.
pub fn paint(paint: &usvg::Paint, art_from_path: Affine) -> Option<Paint> {
    let (base, given_from_own, focus): (&usvg::BaseGradient, _, _) = match paint {
        usvg::Paint::Color(colour) => return Some(Paint::flat(pigment(*colour))),
        usvg::Paint::Pattern(_) => return None,
        usvg::Paint::LinearGradient(linear) => {
            let start = Vec2::new(linear.x1(), linear.y1());
            let along = Vec2::new(linear.x2(), linear.y2()) - start;
            (linear, Affine2::from_cols(along, along.perp(), start), None)
        }
        usvg::Paint::RadialGradient(radial) => {
            let (centre, radius) = (Vec2::new(radial.cx(), radial.cy()), radial.r().get());
            let focus = (Vec2::new(radial.fx(), radial.fy()) - centre).extend(radial.fr().get()) / radius;
            (radial, Affine2::from_scale_angle_translation(Vec2::splat(radius), 0.0, centre), Some(focus))
        }
    };
    let cel_from_own = narrowed(art_from_path * affine(base.transform())) * given_from_own;
    if !cel_from_own.inverse().is_finite() {
        return Some(Paint::flat(pigment(base.stops().last()?.color())));
    }
    let stop = |stop: &usvg::Stop| GradientStop {
        offset: stop.offset().get(),
        pigment: pigment(stop.color()),
        opacity: stop.opacity().get(),
    };
    let spread = match base.spread_method() {
        usvg::SpreadMethod::Pad => Spread::Pad,
        usvg::SpreadMethod::Reflect => Spread::Reflect,
        usvg::SpreadMethod::Repeat => Spread::Repeat,
    };
    let stops = base.stops().iter().map(stop).collect();
    (!base.stops().is_empty()).then(|| Paint::Graded(Gradient { cel_from_own, focus, spread, stops }.into()))
}

pub fn nib(stroke: &usvg::Stroke, art_from_path: Affine) -> Nib {
    let matrix = narrowed(art_from_path).matrix2;
    let scale = matrix.determinant().abs().sqrt();
    // The square root of M·Mᵀ squeezes a circle as M does, and does not turn or flip it.
    let squared = matrix * matrix.transpose() / (scale * scale);
    let slant = (squared + Mat2::IDENTITY) / (squared.x_axis.x + squared.y_axis.y + 2.0).sqrt();
    let cap = match stroke.linecap() {
        usvg::LineCap::Butt => Cap::Butt,
        usvg::LineCap::Round => Cap::Round,
        usvg::LineCap::Square => Cap::Square,
    };
    Nib {
        width: stroke.width().get() * scale,
        slant: if slant.is_finite() { slant } else { Mat2::IDENTITY },
        caps: [cap; 2],
        join: match stroke.linejoin() {
            usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => Join::Miter,
            usvg::LineJoin::Round => Join::Round,
            usvg::LineJoin::Bevel => Join::Bevel,
        },
        miter_limit: stroke.miterlimit().get(),
    }
}
