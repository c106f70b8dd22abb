//! Finds a picture's edges, as long lines.
//!
//! Each is followed from its strongest point along the grain (the direction at right angles to the gradient), keeping
//! to the crest of the gradient and coasting over short gaps. Linking the pixels of Canny's detector would give only
//! scraps, because in brushwork they fork every few steps.

use glam::{IVec2, Vec2};

use super::grid::{AROUND, Grid, RgbaGrid, centre, pixels};
use super::mask::Mask;

/// The gradient at which an edge may begin, as a share of black to white for each pixel. A lower value traces noise,
/// and a higher one misses soft edges.
const BEGINS: f32 = 0.008;
/// The gradient that an edge needs to continue, in the same unit. Lower, edges wander on; higher, they break up.
const GOES_ON: f32 = 0.004;
/// An edge also needs this share of its recent strength to continue. With less, a strong edge runs on into faint
/// texture. With more, it stops wherever its contrast dips.
const FADES: f32 = 0.3;
/// The one-pixel steps that an edge may take with no crest. Fewer break it at gaps, and more join unrelated edges.
const COAST: usize = 3;
/// The cosine of the most that the grain may differ from an edge's heading, which is about 41°. A lower value lets an
/// edge turn off along another, and a higher one breaks it at tight curves.
const ALIGNED: f32 = 0.75;
/// The length of the shortest edge that is kept, in pixels. Less keeps flecks of texture, and more loses details.
const SHORTEST_PX: usize = 7;

/// One edge of a picture, as points about a pixel apart.
pub struct TracedEdge {
    pub points: Vec<Vec2>,
    /// How much it adds to the likeness: its strength summed along it, discounted where the picture is cluttered.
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
        // The weights of red, green and blue in lightness, in red against green, and in yellow against blue. Larger
        // weights in the last two bring out colour noise, and smaller ones miss edges between equally light colours.
        const CHANNELS: [[f32; 3]; 3] = [[0.3, 0.55, 0.15], [0.7, -0.7, 0.0], [0.25, 0.25, -0.5]];
        let mut doubled = Grid::<Vec2>::new(picture.size);
        // Blurring colour and alpha alike and dividing leaves no edge where the paint ends. Each blur here is 3 passes
        // (σ = 1.2 pixels). With fewer, edges follow noise and brushwork; with more, close edges merge.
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
        // Colour is ignored where alpha is 48 of 255 or less. A lower limit traces the rounding errors of nearly
        // transparent paint, and a higher one loses the edges in translucent paint.
        let doubled = doubled.zip(&alpha, |doubled, alpha| if alpha > 48.0 { doubled } else { Vec2::ZERO });
        Self {
            strength: doubled.map(|doubled| doubled.length().sqrt()),
            doubled: [0, 1].map(|axis| doubled.map(|doubled| doubled[axis]).blurred(3)),
        }
    }

    /// The unit direction in which an edge runs at `point`. Its sign is arbitrary.
    fn grain(&self, point: Vec2) -> Vec2 {
        let doubled = Vec2::new(self.doubled[0].at(point), self.doubled[1].at(point)).normalize_or(Vec2::X);
        (doubled + Vec2::X).normalize_or(Vec2::Y).perp()
    }

    /// How far the gradient's crest is along `across`, from a parabola through three samples. It must be within 1.5
    /// pixels: further out the parabola is unreliable, and a much lower limit loses the crest on curves.
    fn crest(&self, point: Vec2, across: Vec2) -> Option<f32> {
        let [before, own, after] = [-1.0, 0.0, 1.0].map(|side| self.strength.at(point + across * side));
        let curvature = 2.0 * own - before - after;
        (curvature > 0.0).then(|| (after - before) / (2.0 * curvature)).filter(|offset| offset.abs() < 1.5)
    }

    /// The points of an edge after `start`, until it fades or meets one that is `taken`.
    fn follow(&self, start: Vec2, mut heading: Vec2, taken: &mut Mask) -> Vec<Vec2> {
        // A line marks its pixels as taken this many steps behind its tip. With fewer it meets its own marks at once,
        // and with many more it can overlap itself in a tight loop.
        const LAG: usize = 4;
        let (mut points, mut at, mut sure, mut lately) = (Vec::new(), start, 0, self.strength.at(start));
        // As a backstop, a line has at most one point for every 8 pixels of the picture. Far fewer would cut spirals.
        while points.len() - sure <= COAST && points.len() < taken.cells.len() / 8 {
            at += heading;
            let grain = self.grain(at);
            let (agreement, strength) = (grain.dot(heading), self.strength.at(at));
            let is_clear = agreement.abs() > ALIGNED && strength > GOES_ON.max(FADES * lately);
            let crest = self.crest(at, grain.perp()).filter(|_| is_clear);
            if let Some(offset) = crest {
                // A step moves at most half a pixel sideways. More jumps between edges, and less drifts off curves.
                at += grain.perp() * offset.clamp(-0.5, 0.5);
                // The grain has twice the old heading's weight. More follows noise, and less overshoots bends.
                heading = (heading + 2.0 * grain * agreement.signum()).normalize();
                // The recent strength averages about 10 steps. Over fewer it follows a fading edge down, so that
                // `FADES` never stops it. Over many more it stays near the strength at the start.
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
            // The first 2 points stay unmarked, or the other half of the edge would be blocked as it left `start`.
            // Leaving many more would let that half run back over this one.
            if points.len() > LAG + 2 {
                take(taken, points[points.len() - 1 - LAG]);
            }
        }
        points.truncate(sure);
        points
    }
}

/// Marks the 3 by 3 pixels round a point of a line as taken, so that the same edge is not followed twice.
pub fn take(taken: &mut Mask, point: Vec2) {
    let pixel = point.floor().as_ivec2();
    AROUND.iter().chain(&[IVec2::ZERO]).for_each(|&step| taken.set(pixel + step, true));
}

/// The edges that keep clear of what is `taken`, in order of falling worth.
pub fn edges(picture: &RgbaGrid, mut taken: Mask) -> Vec<TracedEdge> {
    let field = GradientField::of(picture);
    // An edge among many, as in foliage, tells less than one that stands alone. Clutter is the strength sampled every 4
    // pixels, for speed, and blurred by 12 passes (σ ≈ 10 pixels). Over a much smaller area an edge is its own clutter,
    // and over a much larger one all edges are discounted alike.
    let cells = (picture.size / 4).max(IVec2::ONE);
    let clutter = Grid::from_fn(cells, |cell| field.strength.nearest(cell * 4 + 2)).blurred(12);
    let mut seeds = field.strength.map(|strength| strength > BEGINS).members();
    // An edge starts where at most 1 neighbour is stronger. Allowing none gives few starts along an even crest, and
    // allowing more starts edges on its slopes.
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
        // An edge is closed if its ends are within 3 pixels and it is over twice the shortest length. Looser limits
        // close hooks and scraps, and tighter ones leave a gap in each ring.
        if points.len() > 2 * SHORTEST_PX && points[0].distance(points[points.len() - 1]) < 3.0 {
            points.push(points[0]);
        }
        if points.len() >= SHORTEST_PX {
            // The square root discounts clutter only in part, so strong edges in busy areas still count. `BEGINS` keeps
            // a faint edge on a flat ground from outranking them.
            let salience = |&point: &Vec2| field.strength.at(point) / (clutter.at(point / 4.0) + BEGINS).sqrt();
            edges.push(TracedEdge { worth: points.iter().map(salience).sum(), points });
        }
    }
    edges.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    edges
}
