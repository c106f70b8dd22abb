//! Pairs of keys whose true middle is known, and how far an inbetween is from it.

use std::f64::consts::TAU;

use fastrand::Rng;
use kurbo::{Affine, Point, Rect, Vec2};
use multiplane::unstable::cel::drawing::{Cel, Drawing, Polyline, Stroke};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Case {
    /// By up to 150°, scaled from 0.7 to 1.4, and moved.
    Turned,
    /// Into an arc of up to 70°.
    Bent,
    /// What lies past each of two joints swings by up to 70°. The keys need not show that, so it has no row of its own.
    Swung,
    /// Bent or swung, with a tenth of the strokes missing from one key.
    Missing,
}

pub type Lines = Vec<Vec<Point>>;

pub struct Trial {
    pub keys: [Drawing; 2],
    pub middle: Lines,
    diagonal: f64,
}

/// The lines of a cel that are at least `opacity` opaque.
pub fn lines_of(cel: &Cel, opacity: f32) -> Lines {
    let shown = cel.lines.iter().filter(|line| line.pen.opacity >= opacity);
    shown
        .map(|line| cel.points_of(line).iter().map(|point| Point::new(point.x.into(), point.y.into())).collect())
        .collect()
}

pub fn bounds(lines: &Lines) -> Rect {
    lines.iter().flatten().map(|&point| Rect::from_points(point, point)).reduce(|a, b| a.union(b)).unwrap_or_default()
}

fn polyline(line: &[Point]) -> Polyline {
    Polyline::new(line.iter().map(|point| glam::Vec2::new(point.x as f32, point.y as f32)).collect())
}

/// Points about `step` apart along a line, from end to end.
pub fn resample(line: &[Point], step: f64) -> Vec<Point> {
    let line = polyline(line);
    let count = (line.length() / step).ceil().max(4.0);
    (0..=count as usize)
        .map(|index| line.point_at(index as f64 / count))
        .map(|point| Point::new(point.x.into(), point.y.into()))
        .collect()
}

/// For each point of `from`, the distance to the nearest of `to`.
pub fn distances(from: &[Point], to: &[Point]) -> Vec<f64> {
    let mut to = to.to_vec();
    to.sort_by(|a, b| a.x.total_cmp(&b.x));
    let nearest = |point: &Point| {
        let (left, right) = to.split_at(to.partition_point(|other| other.x < point.x));
        let mut best = f64::MAX;
        for side in [&mut left.iter().rev() as &mut dyn Iterator<Item = &Point>, &mut right.iter()] {
            for other in side {
                if (other.x - point.x).powi(2) > best {
                    break;
                }
                best = best.min(other.distance_squared(*point));
            }
        }
        best.sqrt()
    };
    from.iter().map(nearest).collect()
}

/// Points evenly spread over lines, `step` apart.
pub fn cloud(lines: &Lines, step: f64) -> Vec<Point> {
    let spread = |line: &Vec<Point>| {
        let line = polyline(line);
        let count = (line.length() / step).round().max(1.0);
        (0..count as usize).map(move |index| line.point_at((index as f64 + 0.5) / count))
    };
    lines.iter().flat_map(spread).map(|point| Point::new(point.x.into(), point.y.into())).collect()
}

/// Where a point is after the share `t` of a motion.
type Motion = Box<dyn Fn(Point, f64) -> Point>;

fn motion(case: Case, bounds: Rect, random: &mut Rng) -> Motion {
    let (centre, diagonal) = (bounds.center(), bounds.size().to_vec2().length());
    let mut angle =
        |most: f64| (most * (0.3 + 0.7 * random.f64())).to_radians() * if random.bool() { 1.0 } else { -1.0 };
    let (turn, bend, swings) = (angle(150.0), angle(70.0), [angle(70.0), angle(70.0)]);
    let (axis, length) = if bounds.width() > bounds.height() {
        (Vec2::new(1.0, 0.0), bounds.width())
    } else {
        (Vec2::new(0.0, 1.0), bounds.height())
    };
    match case {
        Case::Turned => {
            let (scale, shift) =
                (0.7 * 2.0_f64.powf(random.f64()), Vec2::from_angle(random.f64() * TAU) * diagonal * 0.4);
            Box::new(move |point, t| {
                centre
                    + shift * t
                    + (Affine::rotate(turn * t) * Affine::scale(1.0 + (scale - 1.0) * t) * (point - centre).to_point())
                        .to_vec2()
            })
        }
        Case::Missing => motion(if random.bool() { Case::Bent } else { Case::Swung }, bounds, random),
        Case::Bent => Box::new(move |point, t| {
            let radius = length / (bend * t);
            let hub = centre + axis.turn_90() * radius;
            Affine::rotate_about((point - centre).dot(axis) / radius, hub)
                * (centre + axis.turn_90() * (point - centre).dot(axis.turn_90()))
        }),
        Case::Swung => Box::new(move |point, t| {
            let (side, along) =
                (usize::from((point - centre).dot(axis) > 0.0), (point - centre).dot(axis).abs() / length);
            let past = ((along - 0.1) / 0.25).clamp(0.0, 1.0);
            let joint = centre + axis * length * [-0.22, 0.22][side];
            Affine::rotate_about(swings[side] * t * past * past * (3.0 - 2.0 * past), joint) * point
        }),
    }
}

/// A body with two spots and from three to six limbs, each a stick or an outline, some with a paw.
fn creature(t: f64, random: &mut Rng) -> Lines {
    let ring = |centre: Point, radius: &dyn Fn(f64) -> f64| -> Vec<Point> {
        let angles = (0..=64).map(|step| f64::from(step % 64) * TAU / 64.0);
        angles.map(|angle| centre + Vec2::from_angle(angle) * radius(angle)).collect()
    };
    let phases = [random.f64() * TAU, random.f64() * TAU];
    let body = |angle: f64| 16.0 + 4.0 * (2.0 * angle + phases[0]).sin() + 2.0 * (3.0 * angle + phases[1]).sin();
    let mut lines =
        vec![ring(Point::ZERO, &body), ring((-4.0, -3.0).into(), &|_| 2.0), ring((4.0, 2.0).into(), &|_| 3.0)];
    let limbs = random.u32(3..=6);
    for limb in 0..limbs {
        let angle = (f64::from(limb) + 0.4 * random.f64()) * TAU / f64::from(limbs);
        let swing = (21.0 + 49.0 * random.f64()).to_radians() * if random.bool() { t } else { -t };
        let place = Affine::translate(Vec2::from_angle(angle) * body(angle)) * Affine::rotate(angle + swing);
        let elbow = Point::new(9.0 + 7.0 * random.f64(), 0.0);
        let tip = elbow + Vec2::from_angle(2.0 * random.f64() - 1.0) * (8.0 + 7.0 * random.f64());
        let side = |by: f64| [Point::ZERO, elbow, tip].map(|point| point + (0.0, by));
        let outline = side(-1.5).into_iter().chain(side(1.5).into_iter().rev());
        let line = if random.bool() { side(0.0).into() } else { outline.collect() };
        let paw = random.bool().then(|| ring(tip + (tip - elbow).normalize() * 2.5, &|_| 2.5));
        lines.extend(
            [line].into_iter().chain(paw).map(|line: Vec<_>| line.into_iter().map(|point| place * point).collect()),
        );
    }
    lines
}

/// As another hand would draw it: wobbled, resampled, and with the pen going otherwise.
fn scramble(lines: Lines, diagonal: f64, random: &mut Rng) -> Lines {
    let waves = [(); 2].map(|()| {
        (Vec2::from_angle(random.f64() * TAU) * TAU * (2.0 + 2.0 * random.f64()) / diagonal, random.f64() * TAU)
    });
    let wobble = |point: Point| {
        point
            + Vec2::from(<(f64, f64)>::from(waves.map(|(wave, phase)| (wave.dot(point.to_vec2()) + phase).sin())))
                * 0.003
                * diagonal
    };
    let mut scrambled = Vec::new();
    for line in lines {
        let mut line: Vec<_> =
            resample(&line, diagonal * (0.0015 + 0.002 * random.f64())).into_iter().map(wobble).collect();
        if line.first() == line.last() {
            line.pop();
            let start = random.usize(..line.len());
            line.rotate_left(start);
            line.push(line[0]);
        }
        if random.bool() {
            line.reverse();
        }
        if random.f64() < 0.2 {
            let cut = random.usize(1..line.len() - 1);
            scrambled.push(line[cut..].to_vec());
            line.truncate(cut + 1);
        }
        scrambled.push(line);
    }
    random.shuffle(&mut scrambled);
    scrambled
}

impl Trial {
    pub fn new(drawing: &Drawing, case: Case, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let first = lines_of(&drawing.cel(Point::ZERO, drawing.page.size().max_side() * 1e-4), 0.0);
        let diagonal = bounds(&first).size().to_vec2().length();
        let motion = motion(case, bounds(&first), &mut random);
        let moved = |t: f64| -> Lines {
            first
                .iter()
                .map(|line| resample(line, diagonal * 0.002).into_iter().map(|point| motion(point, t)).collect())
                .collect()
        };
        let (middle, second) = (moved(0.5), moved(1.0));
        Self::of_poses([first, middle, second], drawing.page, case == Case::Missing, &mut random)
    }

    /// A generated creature swings each of its rigid limbs by up to 70°.
    pub fn jointed(is_missing: bool, seed: u64) -> Self {
        let poses = [0.0, 0.5, 1.0].map(|t| creature(t, &mut Rng::with_seed(seed)));
        Self::of_poses(poses, Rect::new(-50.0, -50.0, 50.0, 50.0), is_missing, &mut Rng::with_seed(!seed))
    }

    fn of_poses([mut first, middle, mut second]: [Lines; 3], page: Rect, is_missing: bool, random: &mut Rng) -> Self {
        let diagonal = bounds(&first).size().to_vec2().length();
        if is_missing {
            let short = if random.bool() { &mut first } else { &mut second };
            random.shuffle(short);
            short.truncate(short.len() - (short.len() + 4) / 10);
        }
        let second = scramble(second, diagonal, random);
        let keys = [first, second].map(|lines| Drawing::new(page, lines.into_iter().map(Stroke::through).collect()));
        Self { keys, middle, diagonal }
    }

    /// The mean two-way nearest-point distance from the true middle, centroids aligned, in diagonals.
    pub fn error(&self, lines: &Lines) -> f64 {
        let [truth, drawn] = [&self.middle, lines].map(|lines| {
            let points = cloud(lines, self.diagonal * 0.001);
            let centre = points.iter().fold(Vec2::ZERO, |sum, point| sum + point.to_vec2()) / points.len() as f64;
            points.into_iter().map(|point| point - centre).collect::<Vec<_>>()
        });
        let mean = |from: &[Point], to: &[Point]| {
            let some: Vec<_> = from.iter().copied().step_by(from.len().div_ceil(2000)).collect();
            distances(&some, to).iter().sum::<f64>() / some.len() as f64
        };
        mean(&truth, &drawn).midpoint(mean(&drawn, &truth)) / self.diagonal
    }
}
