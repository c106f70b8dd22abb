//! A picture's edges, as long lines.
//!
//! Each is followed from its strongest point along the grain of the picture, keeping to the crest of
//! the gradient and coasting over short gaps. Linking Canny's pixels was passed over: in brushwork
//! they fork every few steps, and give scraps.

use glam::{IVec2, Vec2};

use super::grid::{AROUND, Grid, RgbaGrid, centre, pixels};
use super::mask::Mask;

/// Gradients, in full scales a pixel: an edge begins at the first, and goes on while it has the second.
const BEGINS: f32 = 0.008;
const GOES_ON: f32 = 0.004;
/// It also needs this share of the strength that it has had of late.
const FADES: f32 = 0.3;
/// Steps that it may take with no crest to follow.
const COAST: usize = 3;
/// The cosine of the most that the grain may turn from an edge's heading.
const ALIGNED: f32 = 0.75;
const SHORTEST_PX: usize = 7;

pub struct TracedEdge {
    pub points: Vec<Vec2>,
    /// How much it does for the likeness.
    pub worth: f32,
}

struct GradientField {
    strength: Grid<f32>,
    /// The gradient's direction with its angle doubled, so that opposite ones add up.
    doubled: [Grid<f32>; 2],
}

impl GradientField {
    /// Di Zenzo's gradient, over lightness and two opponent colours.
    fn of(picture: &RgbaGrid) -> Self {
        // The weights of red, green and blue in lightness, in red against green, and in yellow against blue.
        const CHANNELS: [[f32; 3]; 3] = [[0.3, 0.55, 0.15], [0.7, -0.7, 0.0], [0.25, 0.25, -0.5]];
        let mut doubled = Grid::<Vec2>::new(picture.size);
        // Blurring colour and alpha alike and dividing leaves no edge where the paint ends.
        let alpha = picture.map(|pixel| f32::from(pixel[3])).blurred(3);
        for weights in CHANNELS.map(glam::Vec3::from) {
            let channel = picture.map(|[r, g, b, _]| weights.dot(glam::Vec3::new(r.into(), g.into(), b.into())));
            let channel = channel.blurred(3).zip(&alpha, |sum, alpha| sum / alpha.max(1.0));
            for (cell, pixel) in doubled.cells.iter_mut().zip(pixels(picture.size)) {
                let slope = |step: IVec2| (channel.nearest(pixel + step) - channel.nearest(pixel - step)) / 2.0;
                let gradient = Vec2::new(slope(IVec2::X), slope(IVec2::Y));
                *cell += gradient.rotate(gradient);
            }
        }
        let doubled = doubled.zip(&alpha, |doubled, alpha| if alpha > 48.0 { doubled } else { Vec2::ZERO });
        Self {
            strength: doubled.map(|doubled| doubled.length().sqrt()),
            doubled: [0, 1].map(|axis| doubled.map(|doubled| doubled[axis]).blurred(3)),
        }
    }

    /// The way that an edge runs at `point`, or its opposite.
    fn grain(&self, point: Vec2) -> Vec2 {
        let doubled = Vec2::new(self.doubled[0].at(point), self.doubled[1].at(point)).normalize_or(Vec2::X);
        (doubled + Vec2::X).normalize_or(Vec2::Y).perp()
    }

    /// How far the crest is along `across`, if it is within a pixel or so.
    fn crest(&self, point: Vec2, across: Vec2) -> Option<f32> {
        let [before, own, after] = [-1.0, 0.0, 1.0].map(|side| self.strength.at(point + across * side));
        let curvature = 2.0 * own - before - after;
        (curvature > 0.0).then(|| (after - before) / (2.0 * curvature)).filter(|offset| offset.abs() < 1.5)
    }

    /// The points after `start`, until the edge fades or meets one that is `taken`.
    fn follow(&self, start: Vec2, mut heading: Vec2, taken: &mut Mask) -> Vec<Vec2> {
        // A line takes its pixels this many steps behind, so as not to meet itself at once.
        const LAG: usize = 4;
        let (mut points, mut at, mut sure, mut lately) = (Vec::new(), start, 0, self.strength.at(start));
        while points.len() - sure <= COAST && points.len() < taken.cells.len() / 8 {
            at += heading;
            let grain = self.grain(at);
            let (agreement, strength) = (grain.dot(heading), self.strength.at(at));
            let is_clear = agreement.abs() > ALIGNED && strength > GOES_ON.max(FADES * lately);
            let crest = self.crest(at, grain.perp()).filter(|_| is_clear);
            if let Some(offset) = crest {
                at += grain.perp() * offset.clamp(-0.5, 0.5);
                heading = (heading + 2.0 * grain * agreement.signum()).normalize();
                lately += 0.1 * (strength - lately);
            }
            if !taken.contains(at.floor().as_ivec2()) {
                break;
            }
            points.push(at);
            if taken.under(at) {
                return points;
            }
            sure = if crest.is_some() { points.len() } else { sure };
            if points.len() > LAG + 2 {
                take(taken, points[points.len() - 1 - LAG]);
            }
        }
        points.truncate(sure);
        points
    }
}

/// Marks the pixels round a point of a line.
pub fn take(taken: &mut Mask, point: Vec2) {
    let pixel = point.floor().as_ivec2();
    AROUND.iter().chain(&[IVec2::ZERO]).for_each(|&step| taken.set(pixel + step, true));
}

/// The edges that keep clear of what is `taken`, the worthiest first.
pub fn edges(picture: &RgbaGrid, mut taken: Mask) -> Vec<TracedEdge> {
    let field = GradientField::of(picture);
    // An edge among many, as in foliage, tells less than one that stands alone.
    let cells = (picture.size / 4).max(IVec2::ONE);
    let clutter = Grid::from_fn(cells, |cell| field.strength.nearest(cell * 4 + 2)).blurred(12);
    let mut seeds = field.strength.map(|strength| strength > BEGINS).members();
    seeds.retain(|&pixel| {
        let own = field.strength.get(pixel);
        AROUND.iter().filter(|&&step| field.strength.get(pixel + step) > own).count() < 2
    });
    seeds.sort_by_cached_key(|&pixel| std::cmp::Reverse(field.strength.get(pixel).to_bits()));
    let mut edges = Vec::new();
    for seed in seeds.into_iter().map(centre) {
        if taken.under(seed) {
            continue;
        }
        let grain = field.grain(seed);
        let seed = seed + grain.perp() * field.crest(seed, grain.perp()).unwrap_or(0.0).clamp(-0.5, 0.5);
        let mut points = field.follow(seed, grain, &mut taken);
        points.reverse();
        points.push(seed);
        points.extend(field.follow(seed, -grain, &mut taken));
        points.iter().for_each(|&point| take(&mut taken, point));
        if points.len() > 2 * SHORTEST_PX && points[0].distance(points[points.len() - 1]) < 3.0 {
            points.push(points[0]);
        }
        if points.len() >= SHORTEST_PX {
            let salience = |&point: &Vec2| field.strength.at(point) / (clutter.at(point / 4.0) + BEGINS).sqrt();
            edges.push(TracedEdge { worth: points.iter().map(salience).sum(), points });
        }
    }
    edges.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    edges
}
