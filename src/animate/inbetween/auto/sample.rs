//! Makes a tween from a plan, by flattening the keys' own curves to a tolerance and moving them with the knots.

use glam::Vec2;

use super::chain::Chain;
use super::fronts::{Front, height};
use super::links::Link;
use super::poses::{progress, swing};
use super::{Knot, MatchPlan, chains};
use crate::animate::inbetween::geometry::{CURVED_POSES, KeyPlace, TweenLine};
use crate::animate::inbetween::occluder::FrontPart;
use crate::animate::inbetween::tween::Tween;
use crate::cel::drawing::{Drawing, Pen, Polyline};

/// One key, flattened.
struct FlattenedKey<'a> {
    drawing: &'a Drawing,
    chains: &'a [Chain],
    strokes: Vec<Polyline>,
    dwells: Vec<[f32; 2]>,
    /// For each chain, the distances along it of its flattened points.
    alongs: Vec<Vec<f64>>,
}

impl<'a> FlattenedKey<'a> {
    fn new(plan: &'a MatchPlan, drawing: &'a Drawing, key: usize, tolerance: f64) -> Self {
        let strokes: Vec<_> = (0..drawing.strokes.len())
            .map(|stroke| chains::flatten(drawing, key, stroke, &plan.space, tolerance))
            .collect();
        let alongs = |chain: &Chain| {
            let mut alongs = Vec::new();
            for part in &chain.parts {
                let line = &strokes[part.stroke];
                let shares = (0..line.points().len())
                    .map(|point| if part.reversed { 1.0 - line.fraction_at(point) } else { line.fraction_at(point) });
                alongs.extend(shares.map(|share| part.span.start + share * (part.span.end - part.span.start)));
            }
            alongs.sort_by(f64::total_cmp);
            alongs
        };
        Self {
            drawing,
            chains: &plan.chains[key],
            alongs: plan.chains[key].iter().map(alongs).collect(),
            strokes,
            dwells: drawing.dwells(),
        }
    }

    fn spot(&self, chain: usize, along: f64) -> KeyPlace {
        let (parts, along) = (&self.chains[chain].parts, self.chains[chain].wrap(along));
        let part = &parts[parts.partition_point(|part| part.span.start <= along).max(1) - 1];
        let share = ((along - part.span.start) / (part.span.end - part.span.start).max(1e-12)).min(1.0);
        KeyPlace { stroke: part.stroke as u32, along: if part.reversed { 1.0 - share } else { share } as f32 }
    }

    fn point(&self, spot: KeyPlace) -> Vec2 {
        self.strokes[spot.stroke as usize].point_at(spot.along.into())
    }

    fn pen(&self, spot: KeyPlace) -> Pen {
        self.drawing.strokes[spot.stroke as usize].style.pen()
    }

    fn dwell(&self, spot: KeyPlace) -> f32 {
        let [start, end] = self.dwells[spot.stroke as usize];
        if spot.along < 1e-4 { start } else { end * f32::from(spot.along > 1.0 - 1e-4) }
    }
}

/// A point of a link.
#[derive(Clone, Copy)]
struct Vertex {
    poses: [Vec2; CURVED_POSES],
    spots: [KeyPlace; 2],
    /// Where the middle of the step that leads to this point lies on each key.
    ways: [KeyPlace; 2],
    lifetime: f32,
}

/// A line's pen in each key.
type KeyPens = [Pen; 2];

/// The points of a link, at its knots and at both keys' flattened points, each with the pens of the step up to it.
fn vertices(fine: &[FlattenedKey; 2], link: &Link, knots: &[Knot], tolerance: f64) -> Vec<(Vertex, KeyPens)> {
    // A line with no partner looks the same in the key that lacks it.
    let sources = [0, 1].map(|key| if link.chains[key].is_some() { key } else { 1 - key });
    let chains = sources.map(|key| link.chains[key].unwrap_or_default());
    let mut vertices = Vec::new();
    for (index, (alongs, ends)) in link.knots.windows(2).zip(knots.windows(2)).enumerate() {
        let spots = |share: f64| {
            [0, 1].map(|key| {
                fine[sources[key]].spot(chains[key], alongs[0][key] + (alongs[1][key] - alongs[0][key]) * share)
            })
        };
        let mut shares = Vec::new();
        for key in (0..2).filter(|&key| sources[key] == key) {
            let (from, to) = (alongs[0][key], alongs[1][key]);
            let own = fine[key].chains[chains[key]].laps_within(&fine[key].alongs[chains[key]], [from, to]);
            shares.extend(own.into_iter().map(|along| (along - from) / (to - from)));
        }
        // Points that are much closer together than the tolerance are merged.
        let least = tolerance / 4.0 / (0..2).map(|key| (alongs[1][key] - alongs[0][key]).abs()).fold(1e-12, f64::max);
        shares.retain(|share| (least..1.0 - least).contains(share));
        shares.extend((index == 0).then_some(0.0).into_iter().chain([1.0]));
        shares.sort_by(f64::total_cmp);
        shares.dedup_by(|a, b| *a - *b < least && *a < 1.0);

        let radians = ends[0].turn_radians;
        let frames: [[Vec2; 2]; CURVED_POSES] = std::array::from_fn(|pose| {
            [[Vec2::X, Vec2::ZERO], [Vec2::ZERO, Vec2::X]].map(|unit| swing(unit, radians, progress(pose)))
        });
        let mut before = 0.0;
        for share in shares {
            let (here, on_the_way) = (spots(share), spots(share.midpoint(std::mem::replace(&mut before, share))));
            let chord = |pose: usize| ends[0].poses[pose].lerp(ends[1].poses[pose], share as f32);
            // The curve's offset from the chord between two knots turns as the knots do.
            let detail =
                [0, 1].map(|key| fine[sources[key]].point(here[key]) - chord(sources[key] * (CURVED_POSES - 1)));
            let detail = [0, 1].map(|key| {
                if sources[key] == key {
                    detail[key]
                } else {
                    let [own, other] = [1 - key, key].map(|key| {
                        ends[0].poses[key * (CURVED_POSES - 1)].distance(ends[1].poses[key * (CURVED_POSES - 1)])
                    });
                    Vec2::from_angle(radians * [-1.0, 1.0][key]).rotate(detail[key]) * (other / own.max(1e-9)).min(1.0)
                }
            });
            let poses = std::array::from_fn(|pose| {
                chord(pose) + frames[pose][0].rotate(detail[0]) + frames[pose][1].rotate(detail[1])
            });
            let lifetime = ends[0].lifetime + (ends[1].lifetime - ends[0].lifetime) * share as f32;
            let pens = [0, 1].map(|key| fine[sources[key]].pen(on_the_way[key]));
            vertices.push((Vertex { poses, spots: here, ways: on_the_way, lifetime }, pens));
        }
    }
    if let (true, [first, .., last]) = (link.is_loop, &mut vertices[..]) {
        last.0.poses = first.0.poses;
    }
    vertices
}

impl MatchPlan {
    /// Makes the tween of the two keys that the plan was made from, within `tolerance` of their curves.
    pub fn tween(&self, keys: [&Drawing; 2], tolerance: f64) -> Tween {
        let (unit, tolerance) = (self.space.diagonal as f32, tolerance / self.space.diagonal);
        let fine = [0, 1].map(|key| FlattenedKey::new(self, keys[key], key, tolerance));
        let mut tween = Tween::empty(CURVED_POSES);
        for (link, knots) in self.links.iter().zip(&self.knots) {
            let vertices = vertices(&fine, link, knots, tolerance);
            let is_dot = vertices
                .iter()
                .all(|(vertex, _)| vertex.poses.iter().zip(&vertices[0].0.poses).all(|(a, b)| a.distance(*b) < 1e-5));
            let mut start = 0;
            // A new line starts wherever the pen changes.
            for stretch in vertices[1..].chunk_by(|a, b| a.1 == b.1) {
                let line = &vertices[start..=start + if is_dot { 0 } else { stretch.len() }];
                start += stretch.len();
                let (pens, lone_key) = (stretch[0].1, link.lone_key());
                for (vertex, _) in line {
                    tween.geometry.poses.iter_mut().zip(vertex.poses).for_each(|(pose, point)| pose.push(point * unit));
                    tween.geometry.lifetimes.push(vertex.lifetime);
                    for key in 0..2 {
                        tween.geometry.spots[key]
                            .push(link.chains[key].map_or(KeyPlace::NOWHERE, |_| vertex.spots[key]));
                        tween.geometry.ways[key].push(link.chains[key].map_or(KeyPlace::NOWHERE, |_| vertex.ways[key]));
                    }
                }
                let dwells = |key: usize| {
                    [line[0], line[line.len() - 1]]
                        .map(|(vertex, _)| fine[lone_key.unwrap_or(key)].dwell(vertex.spots[key]))
                };
                tween.geometry.lines.push(TweenLine {
                    end: tween.point_count() as u32,
                    pens,
                    dwells: [0, 1].map(dwells),
                    lone_key,
                });
            }
        }
        // Straight paths need only their ends, which halves what each frame reads.
        let (first, last, slack) =
            (&tween.geometry.poses[0], &tween.geometry.poses[CURVED_POSES - 1], tolerance as f32 * unit / 2.0);
        let is_straight = |pose: usize| {
            tween.geometry.poses[pose]
                .iter()
                .zip(first)
                .zip(last)
                .all(|((at, from), to)| from.lerp(*to, progress(pose)).distance(*at) < slack)
        };
        if (1..CURVED_POSES - 1).all(is_straight) {
            tween.geometry.poses.drain(1..CURVED_POSES - 1);
        }
        tween.occluders = self.occluders(&tween, keys);
        tween
    }

    fn occluders(&self, tween: &Tween, keys: [&Drawing; 2]) -> Vec<FrontPart> {
        if self.fronts.is_empty() {
            return Vec::new();
        }
        // For each key, each point's chain and its distance along that.
        let places = [0, 1].map(|key| {
            let mut parts = vec![None; keys[key].strokes.len()];
            for (index, chain) in self.chains[key].iter().enumerate() {
                chain.parts.iter().for_each(|part| parts[part.stroke] = Some((index, part)));
            }
            let place = |spot: &KeyPlace| {
                let (chain, part) = (*parts.get(spot.stroke as usize)?)?;
                let share = f64::from(if part.reversed { 1.0 - spot.along } else { spot.along });
                Some((chain, part.span.start + share * (part.span.end - part.span.start)))
            };
            tween.geometry.spots[key].iter().map(place).collect::<Vec<_>>()
        });
        let height_of = |point: usize, key: usize| {
            places[key][point].map_or(0, |(chain, along)| height(&self.fronts, key, &self.chains[key], chain, along))
        };
        let heights: Vec<_> =
            (0..tween.point_count()).map(|point| height_of(point, 0).max(height_of(point, 1))).collect();
        let occluder = |&Front { key, ref outline, height, .. }: &Front| {
            let mut ring = Vec::new();
            for &(chain, span) in outline {
                let own = places[key]
                    .iter()
                    .zip(0..)
                    .filter_map(|(place, point)| Some((place.filter(|place| place.0 == chain)?.1, point)));
                let mut own: Vec<_> = own
                    .filter_map(|(along, point)| {
                        Some(((self.chains[key][chain].lap_within(along, span)? - span[0]).abs(), point))
                    })
                    .collect();
                own.sort_by(|a, b| a.0.total_cmp(&b.0));
                ring.extend(own.into_iter().map(|(_, point)| point));
            }
            FrontPart::of_outline(&tween.geometry, key, ring, |point| heights[point as usize] < height.max(1))
        };
        self.fronts.iter().map(occluder).collect()
    }
}
