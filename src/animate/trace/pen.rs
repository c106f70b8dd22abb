//! Works out the way that the pen went, by joining runs through crossings, round corners and over skips in the ink.
//!
//! A skeleton is bent wherever lines meet. So each run is cut back to where its ink is that of one line alone, its
//! heading is taken there, and the meeting is drawn again from the headings.

use glam::Vec2;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::graph::{BROAD_PX, End, Graph, SkeletonRun, chains};
use super::grid::{Grid, quantile};
use super::line::{crossing, length, smoothed};

/// The most that a line turns in a crossing, in radians. Less breaks curves at crossings; more joins unrelated lines.
const THROUGH: f32 = 0.9;
/// The most that a line turns, in radians, over a long skip or where two crossing lines share their ink for a while.
/// Less leaves curves broken there, and more joins unrelated lines.
const STRAIGHT: f32 = 0.6;
/// Headings that differ by more than this many radians make a corner. Less puts corners in curves; more rounds them.
const CORNER: f32 = 0.5;
/// The length of a dry pen's skip, as a share of the longer side. Less leaves lines broken; more joins up dashes.
const SKIP: f32 = 0.008;
/// A free end tries only this many of the ends nearest to it, which keeps stippling from taking quadratic time. With
/// far fewer it could miss its true partner in a crowd.
const MAX_NEAR: usize = 12;
/// A chink is bare paper up to this many pixels wide, and is closed even if the lines are not aligned. A pale line
/// fades for about this far beside a dark one. Less lets colour leak out, and more closes gaps that were meant.
const SMALL_GAP_PX: f32 = 6.0;
/// Two ends whose join would turn by more than this many radians lie side by side, as in hatching, and stay apart. More
/// joins hatching into zigzags, and less leaves sharp corners open.
const HAIRPIN: f32 = 2.3;

/// One continuous line that the pen drew.
pub struct PenLine {
    pub points: Vec<Vec2>,
    /// The median depth of its ink, in pixels.
    pub radius: f32,
    /// Whether it touches no other line.
    pub is_alone: bool,
}

/// The place where a run ends, and the direction in which it was going.
#[derive(Clone, Copy)]
struct Tip {
    at: Vec2,
    heading: Vec2,
    /// The curvature, in radians for each pixel. A fine line's is lost in the grain, and is taken as zero.
    curl: f32,
    radius: f32,
}

impl Tip {
    /// Measures the tip of a run whose `points` begin at that tip.
    fn of(points: impl Iterator<Item = Vec2> + Clone, radius: f32) -> Self {
        let at = points.clone().next().unwrap_or_default();
        // The heading is measured over 0.8 radii plus 9 points. A shorter arm picks up the pixels' jitter, and a longer
        // one lags behind a curve.
        let arm = (0.8 * radius) as usize + 9;
        let behind = points.clone().take(arm).last().unwrap_or(at);
        let curl = match points.take(2 * arm).skip(2 * arm - 1).last() {
            Some(further) if radius > BROAD_PX && at != behind && behind != further => {
                let turn = (behind - further).angle_to(at - behind);
                if turn.abs() < CORNER { 2.0 * turn / at.distance(further) } else { 0.0 }
            }
            _ => 0.0,
        };
        Self { at, heading: (at - behind).normalize_or_zero(), curl, radius }.aimed(at.distance(behind))
    }

    /// The tip, turned towards where its curl takes it in `distance`. An arc's chord turns half as far as the arc.
    fn aimed(self, distance: f32) -> Self {
        Self { heading: Vec2::from_angle(self.curl * distance / 2.0).rotate(self.heading), ..self }
    }

    /// The angle through which the pen turns if it leaves this tip and enters `other`.
    fn turn(self, other: Self) -> f32 {
        self.heading.dot(-other.heading).clamp(-1.0, 1.0).acos()
    }

    /// The cost of joining this tip to `other`, in radians: the turn, plus penalties for a sideways step and for a
    /// change of width.
    fn bend(self, other: Self) -> f32 {
        let (gap, way) = (other.at - self.at, (self.heading - other.heading).normalize_or_zero());
        let aside = gap.perp_dot(way).abs() / (gap.length() + self.radius + other.radius);
        // The sideways step, as a share of the gap plus both radii, has a weight of 1.5 radians. The logarithm of the
        // radii's ratio has 0.3. Lower weights join parallel neighbours and different pens, and higher ones break
        // wobbly or swelling lines.
        self.turn(other) + 1.5 * aside + 0.3 * (self.radius / other.radius).ln().abs()
    }

    /// The points between this tip and `other`: a corner if the ink shows one, or else a cubic curve.
    fn way_to(self, other: Self, depths: &Grid<f32>) -> Vec<Vec2> {
        let gap = self.at.distance(other.at);
        let ([own, others], middle) = ([self, other].map(|tip| tip.aimed(gap).heading), self.at.midpoint(other.at));
        // The ink at a corner must be 90% as deep as the thinner line, less 0.6 pixels for rounding. A lower limit puts
        // corners outside round bends, and a higher one rounds real corners.
        let is_inked = |corner: &Vec2| depths.under(*corner) > 0.9 * self.radius.min(other.radius) - 0.6;
        // The headings must cross within twice the gap. Further gives spikes, and nearer rounds off sharp corners. They
        // overshoot a little, so the corner is drawn in towards the middle in steps of 3%, up to 18%, until it is on
        // ink. Going much further would find ink on a curve too, and stopping sooner would miss blunted corners.
        let corner = crossing([self.at, own], [other.at, others])
            .filter(|along| along.iter().all(|along| (0.0..2.0 * gap).contains(along)) && self.turn(other) > CORNER)
            .map(|[along, _]| self.at + own * along)
            .and_then(|corner| (0..7).map(|step| corner.lerp(middle, 0.03 * step as f32)).find(is_inked));
        // Handles a third of the gap long give an even speed. Longer ones bulge, and shorter ones flatten the curve.
        let controls = [self.at, self.at + self.heading * gap / 3.0, other.at + other.heading * gap / 3.0, other.at];
        let curve = |step| {
            let t = step as f32 / gap.ceil();
            let [a, b, c] = [0, 1, 2].map(|first| controls[first].lerp(controls[first + 1], t));
            a.lerp(b, t).lerp(b.lerp(c, t), t)
        };
        corner.map_or_else(|| (1..gap.ceil() as usize).map(curve).collect(), |corner| vec![corner])
    }
}

/// How many points at one end of a run are bent by the fork there.
fn bent(graph: &Graph, end: End, radius: f32, depths: &Grid<f32>) -> usize {
    let mut points = graph.points_from(end).peekable();
    let fork = points.peek().copied().unwrap_or_default();
    // The fork bends all points within its depth plus 1 pixel. It also bends those up to twice as far away whose ink is
    // swollen by over 3% plus 0.7 pixels. Cutting less leaves bent headings, and cutting more loses true curves.
    let reach = depths.under(fork) + 1.0;
    let is_bent = |point: &Vec2| {
        let away = point.distance(fork);
        away < reach || (away < 2.0 * reach && depths.under(*point) > 1.03 * radius + 0.7)
    };
    // Each end loses at most two fifths of the run. More leaves too little for a heading; less leaves short runs bent.
    points.take_while(is_bent).count().min(graph.runs[end / 2].points.len().saturating_sub(2) * 2 / 5)
}

fn tip_at_fork(graph: &Graph, end: End, depths: &Grid<f32>) -> Tip {
    let radius = graph.runs[end / 2].radius(depths);
    Tip::of(graph.points_from(end).skip(bent(graph, end, radius, depths)), radius)
}

/// Whether `run` is only the inside of a crossing. The skeleton of two crossing lines has two forks with a run between
/// them, which is longer the shallower the angle is.
fn is_inside_crossing(graph: &Graph, run: usize, meetings: &[Vec<End>], depths: &Grid<f32>) -> bool {
    let SkeletonRun { points, nodes } = &graph.runs[run];
    let (span, reach) = (length(points), nodes.map(|node| depths.under(graph.nodes[node])).iter().sum::<f32>());
    // The run is at most 6 times the sum of the forks' depths. Less misses shallow crossings; more merges true forks.
    if nodes.iter().any(|&node| meetings[node].len() < 3) || span > 6.0 * reach {
        return false;
    }
    let [near, far] = nodes.map(|node| {
        Vec::from_iter(meetings[node].iter().filter(|&end| end / 2 != run).map(|&end| tip_at_fork(graph, end, depths)))
    });
    let pairs_up = |[a, b]: [Tip; 2], [c, d]: [Tip; 2]| a.bend(c).max(b.bend(d)) < STRAIGHT;
    // Under 0.7 times that sum, the forks overlap and are one whichever way the lines go. A higher limit merges forks
    // that are only close, and a lower one leaves a kink in crossings.
    span < 0.7 * reach
        || matches!((&near[..], &far[..]), (&[a, b], &[c, d]) if pairs_up([a, b], [c, d]) || pairs_up([a, b], [d, c]))
}

/// Splits lengthwise each run that two lines share. Such a run is wider than the lines, and both go straight into it at
/// either end.
fn part_shared(graph: &mut Graph, depths: &Grid<f32>) {
    let meetings = graph.meetings();
    let pen_in = |run: usize| {
        let (own, mut radii) = (&graph.runs[run], Vec::new());
        for end in [2 * run, 2 * run + 1] {
            let ends = Some(&meetings[own.nodes[end % 2]]).filter(|ends| ends.len() == 3)?;
            let stem = tip_at_fork(graph, end, depths);
            for &other in ends.iter().filter(|&&other| other != end) {
                let (branch, SkeletonRun { points, nodes }) =
                    (tip_at_fork(graph, other, depths), &graph.runs[other / 2]);
                // A free branch under a twelfth of the run's length is a twig, not a second line. A smaller share
                // splits lines with frayed ends, and a larger one misses lines that part only briefly.
                let is_twig = meetings[nodes[1 - other % 2]].len() == 1 && 12 * points.len() < own.points.len();
                radii.push((!is_twig && stem.turn(branch) < THROUGH).then_some(branch.radius)?);
            }
        }
        let pen = quantile(radii, 0.5);
        // Two overlapping lines are 1.15 to 2.6 times as wide as one. A lower start splits a line that only swells, and
        // a higher end splits a broader pen's line. A narrower range leaves two lines as one.
        (1.15..2.6).contains(&(own.radius(depths) / pen)).then_some(pen)
    };
    let shared: Vec<_> = (0..graph.runs.len()).filter_map(|run| Some((run, pen_in(run)?))).collect();
    for (run, pen) in shared {
        // The middle is smoothed with a sigma of 3 points, and its direction is taken from 3 points each way. With less
        // the two new lines are jagged, and with more they cut across bends.
        let (middle, nodes) = (smoothed(&graph.runs[run].points, 3.0), graph.runs[run].nodes);
        let beside = |at: usize, side: f32| {
            let along = middle[(at + 3).min(middle.len() - 1)] - middle[at.saturating_sub(3)];
            // Each line lies one pen radius inside the ink's edge, moved out by 0.3 pixels. It is at least 0.3 pixels
            // from the middle, so the two never coincide, and at most 1.5 pen radii. A higher cap bulges at forks, and
            // a lower one pinches the lines together.
            let apart = (depths.at(middle[at]) - pen + 0.3).clamp(0.3, 1.5 * pen);
            middle[at] + along.normalize_or_zero().perp() * side * apart
        };
        let [left, right] = [-1.0, 1.0].map(|side| (0..middle.len()).map(|at| beside(at, side)).collect());
        graph.runs[run].points = left;
        graph.runs.push(SkeletonRun { points: right, nodes });
    }
}

/// Splits each run at its corners, which are where it turns sharply or where its ink swells as it turns.
fn part_at_corners(graph: &mut Graph, depths: &Grid<f32>) {
    for run in std::mem::take(&mut graph.runs) {
        let (radius, points) = (run.radius(depths), &run.points);
        // A turn is measured over 1.5 radii plus 5 points each way. A shorter arm takes jitter for corners, and a
        // longer one takes tight curves for corners.
        let arm = (1.5 * radius) as usize + 5;
        let turn = |at: usize| (points[at] - points[at - arm]).angle_to(points[at + arm] - points[at]).abs();
        let depth = |at: usize| depths.under(points[at]);
        let is_corner = |at: usize| {
            // Ink swells if it is deeper than at both arms by 2% plus 0.6 pixels. Less is noise, and more misses blunt
            // corners.
            let swells = radius > BROAD_PX && depth(at) > 1.02 * depth(at - arm).max(depth(at + arm)) + 0.6;
            // Without a swelling, a corner needs twice the turn. Less breaks up curves, and more rounds off corners.
            turn(at) > if swells { CORNER } else { 2.0 * CORNER }
        };
        let turning: Vec<_> = (arm..points.len().saturating_sub(arm)).filter(|&at| is_corner(at)).collect();
        let (mut first, mut from) = (0, run.nodes[0]);
        // Turning that lasts for 3 arms is a curve. A lower limit misses corners, and a higher one breaks small loops.
        for stretch in turning.chunk_by(|a, b| b - a < arm).filter(|stretch| stretch.len() < 3 * arm) {
            let at = stretch.iter().copied().max_by_key(|&at| turn(at).to_bits()).unwrap_or(stretch[0]);
            graph.runs.push(SkeletonRun { points: points[first..=at].into(), nodes: [from, graph.nodes.len()] });
            (first, from) = (at, graph.nodes.len());
            graph.nodes.push(points[at]);
        }
        graph.runs.push(SkeletonRun { points: points[first..].into(), nodes: [from, run.nodes[1]] });
    }
}

/// For each end, the end along which the pen continues, if any. The straightest joins are made first. `skip` is
/// [`SKIP`] in pixels.
fn partners(tips: &[Tip], meetings: &[Vec<End>], skip: f32) -> Vec<Option<End>> {
    let mut offers = Vec::new();
    for ends in meetings {
        for (a, b) in ends.iter().flat_map(|&a| ends.iter().map(move |&b| (a, b))).filter(|(a, b)| a < b) {
            let bend = tips[a].bend(tips[b]);
            offers.extend((ends.len() == 2 || bend < THROUGH).then_some((bend, a, b)));
        }
    }
    let free = meetings.iter().filter(|ends| ends.len() == 1).map(|ends| ends[0]);
    let tree = RTree::bulk_load((0..tips.len()).map(|end| GeomWithData::new(tips[end].at.to_array(), end)).collect());
    let mut is_free = vec![false; tips.len()];
    free.clone().for_each(|end| is_free[end] = true);
    for a in free {
        // A free end reaches 1.5 skips, plus up to a skip for the 2 radii by which two skeletons stop short of their
        // ink. A longer reach joins separate strokes, and a shorter one leaves lines broken.
        let reach = 1.5 * skip + (2.0 * tips[a].radius).min(skip);
        let nearest = tree.nearest_neighbor_iter(tips[a].at.to_array()).take(MAX_NEAR).map(|near| near.data);
        for b in nearest.take_while(|&b| tips[a].at.distance(tips[b].at) <= reach) {
            let (gap, bend) = (tips[b].at - tips[a].at, tips[a].bend(tips[b]));
            let is_ahead = gap.dot(tips[a].heading) > 0.0 && gap.dot(tips[b].heading) < 0.0;
            let is_chink = is_free[b]
                && a != b
                && gap.length() < (SMALL_GAP_PX + 2.0 * tips[a].radius).min(skip)
                && gap.dot(tips[a].heading - tips[b].heading) > 0.0
                && tips[a].turn(tips[b]) < HAIRPIN;
            // The longest gap costs 1 radian, so that nearer ends win without outweighing direction. An end at a fork
            // costs extra, so it is taken only if no other end at that fork continues into it.
            let cost = bend + gap.length() / reach + if is_free[b] { 0.0 } else { THROUGH };
            // The last half skip of the reach needs a straighter join. A wider band breaks curves, and a narrower one
            // joins unrelated ends.
            let most = if gap.length() < reach - 0.5 * skip && is_free[b] { THROUGH } else { STRAIGHT };
            offers.extend((is_chink || (is_ahead && bend < most)).then_some((cost, a, b)));
        }
    }
    offers.sort_by_key(|&(cost, a, b)| (cost.to_bits(), a, b));
    let mut partners = vec![None; tips.len()];
    for (_, a, b) in offers {
        if partners[a].is_none() && partners[b].is_none() {
            (partners[a], partners[b]) = (Some(b), Some(a));
        }
    }
    // Where no line goes through a fork, the pen most likely turned the fork's gentlest corner.
    for ends in meetings.iter().filter(|ends| ends.len() == 3) {
        let pairs = [[0, 1], [1, 2], [0, 2]].map(|pair| pair.map(|index| ends[index]));
        let gentlest = pairs.into_iter().min_by_key(|&[a, b]| tips[a].bend(tips[b]).to_bits());
        if let Some([a, b]) = gentlest.filter(|_| ends.iter().all(|&end| partners[end].is_none())) {
            (partners[a], partners[b]) = (Some(b), Some(a));
        }
    }
    partners
}

/// The point where a line that stops at a fork meets the `others` there, so that it encloses what it did on paper.
fn landing(tip: Tip, others: &[Vec<Vec2>], fork: Vec2, depths: &Grid<f32>) -> Vec2 {
    // The tip is aimed half a radius past the fork, which is pulled towards it. Less bends too little; more, too much.
    let tip = tip.aimed(tip.at.distance(fork) + 0.5 * tip.radius);
    // The line is extended while the ink is over 60% as deep as its own. Less runs on into fringes; more stops early.
    let is_inked = |along: &f32| depths.under(tip.at + tip.heading * *along) > 0.6 * tip.radius;
    // It is extended by at most 12 radii plus 12 pixels. Less misses shallow meetings; more runs on along other lines.
    let room = (0..).map(|along| along as f32).take(12 * tip.radius as usize + 12).take_while(is_inked).count();
    let hit = |pair: &[Vec2]| {
        let [along, share] = crossing([tip.at, tip.heading], [pair[0], pair[1] - pair[0]])?;
        ((0.0..=1.0).contains(&share) && (0.0..room as f32).contains(&along)).then_some(along)
    };
    let ahead = tip.at + tip.heading * (fork - tip.at).dot(tip.heading).max(0.0);
    let nearest = || others.iter().flatten().copied().min_by_key(|point| point.distance(ahead).to_bits());
    let first = others.iter().flat_map(|other| other.windows(2)).filter_map(hit).min_by(f32::total_cmp);
    first.map(|along| tip.at + tip.heading * along).or_else(nearest).unwrap_or(fork)
}

/// The middle of the ink that a free end stops just short of, if there is any.
fn across_chink(tip: Tip, depths: &Grid<f32>) -> Option<Vec2> {
    let ahead = |step: usize| tip.at + tip.heading * step as f32;
    let depth = |step: usize| depths.under(ahead(step));
    // The line's own ink must end within 2 radii plus 4 pixels. Less misses tapered ends; more runs on through blots.
    let bare = (0..2 * tip.radius as usize + 4).find(|&step| depth(step) == 0.0)?;
    let chink = SMALL_GAP_PX.min(SKIP * depths.size.max_element() as f32) as usize;
    let inked = (bare..bare + chink).find(|&step| depth(step) > 0.0)?;
    // The middle is where the depth is no greater 2 pixels further on: a shorter step stops at a flat pixel, and a
    // longer one stops early. It must be within 3 radii plus 3 pixels: less misses broad lines, and more enters blots.
    (inked..inked + 3 * tip.radius as usize + 3).find(|&step| depth(step + 2) <= depth(step)).map(ahead)
}

/// Joins the runs of a skeleton's graph into the lines that the pen drew.
pub fn pen_lines(mut graph: Graph, depths: &Grid<f32>) -> Vec<PenLine> {
    // Each round merges forks in pairs, so 2 rounds gather up to four. One is too few where three lines cross, and many
    // would collapse hatching.
    for _ in 0..2 {
        graph.contract(|graph, run, meetings| is_inside_crossing(graph, run, meetings, depths));
    }
    part_shared(&mut graph, depths);
    part_at_corners(&mut graph, depths);
    let meetings = graph.meetings();
    // A radius is at least 1 pixel, since `bend` divides by it. A higher floor would treat fine lines as broad ones.
    let radii: Vec<_> = graph.runs.iter().map(|run| run.radius(depths).max(1.0)).collect();
    let nodes: Vec<_> = graph.runs.iter().flat_map(|run| run.nodes).collect();
    let cut = |end: End| if meetings[nodes[end]].len() > 1 { bent(&graph, end, radii[end / 2], depths) } else { 0 };
    let cuts: Vec<_> = (0..nodes.len()).map(cut).collect();
    for ((run, cuts), radius) in graph.runs.iter_mut().zip(cuts.chunks(2)).zip(&radii) {
        // The sigma is 2.5 points plus half the radius, up to 8. Less leaves the pixels' jitter; more flattens detail.
        run.points = smoothed(&run.points[cuts[0]..run.points.len() - cuts[1]], (2.5 + 0.5 * radius).min(8.0));
    }
    let tips: Vec<_> = (0..nodes.len()).map(|end| Tip::of(graph.points_from(end), radii[end / 2])).collect();
    let partners = partners(&tips, &meetings, SKIP * depths.size.max_element() as f32);
    let onward = |end: End| match partners[end] {
        Some(other) => [tips[end].way_to(tips[other], depths), vec![tips[other].at]].concat(),
        None => Vec::new(),
    };
    let stop = |end: End| {
        let near = |&other: &End| {
            // The other lines are searched as far as `landing` extends this one, which is 12 radii plus 12 points.
            let own = graph.points_from(other).take(12 * radii[end / 2] as usize + 12);
            onward(other).into_iter().rev().chain(own).collect()
        };
        let ends = &meetings[nodes[end]];
        let others: Vec<_> = ends.iter().filter(|&&other| partners[other].is_some()).map(near).collect();
        match ends.len() {
            _ if partners[end].is_some() => None,
            // A run of up to 8 points has no reliable heading. A lower limit extends specks; a higher one leaves gaps.
            1 => across_chink(tips[end], depths).filter(|_| graph.runs[end / 2].points.len() > 8),
            _ => Some(landing(tips[end], &others, graph.nodes[nodes[end]], depths)),
        }
    };
    let pen_line = |chain: Vec<End>| {
        let mut points = Vec::from_iter(stop(chain[0]));
        chain.iter().for_each(|&end| points.extend(graph.points_from(end).chain(onward(end ^ 1))));
        points.extend(stop(chain[chain.len() - 1] ^ 1));
        points.dedup();
        let along = chain.iter().flat_map(|&end| graph.points_from(end)).map(|point| depths.under(point));
        let is_alone = chain.iter().flat_map(|&end| [end, end ^ 1]).all(|end| meetings[nodes[end]].len() < 3);
        PenLine { points, radius: quantile(along, 0.5), is_alone }
    };
    chains(&partners).into_iter().map(pen_line).collect()
}
