//! Seeds, handed down from key to key.

use std::collections::HashMap;

use super::orders::{Order, Stock};
use crate::drawing::Drawing;
use crate::error::Report;
use crate::inbetween::{self, Painted, Plan, carry_regions};
use crate::opaquing::{Opaquing, Seed};
use crate::scene::{Reader, Scene};

/// Regions are carried on lines this close to their curves, in pages.
const FLATNESS: f64 = 2e-4;

/// The colouring that a key hands on to the next. `plan` is for the way between them, unless that is linear.
pub fn inherit(scene: &Scene, plane: usize, own: &Opaquing, keys: [&Drawing; 2], plan: Option<&Plan>) -> Opaquing {
    let plane = &scene.planes[plane];
    let (origins, tolerance) =
        (keys.map(|key| key.point_on_page(plane.anchor)), FLATNESS * keys[0].page.size().max_side());
    if own.regions.is_empty() {
        return Opaquing::default();
    }
    let tween = plan.map_or_else(|| inbetween::linear(keys, origins, tolerance), |plan| plan.tween(keys, tolerance));
    let [from, onto] = [0, 1].map(|key| Painted { drawing: keys[key], origin: origins[key], regions: &own.regions });
    Opaquing::new(keys[1], plane.seeding.gap, &carry_regions(&tween, from, onto, tolerance), &[])
}

/// What a sowing inherits, with its own seeds added.
pub fn sow(scene: &Scene, plane: usize, sowing: usize, drawing: &Drawing, before: Option<&Opaquing>) -> Opaquing {
    let seeding = &scene.planes[plane].seeding;
    match (before, &seeding.sowings[sowing].seeds[..]) {
        (Some(before), []) => Opaquing { regions: before.regions.clone(), escaped: Vec::new() },
        (before, own) => {
            let seeds: Vec<_> = before.into_iter().flat_map(Opaquing::seeds).chain(own.iter().copied()).collect();
            Opaquing::new(drawing, seeding.gap, &[], &seeds)
        }
    }
}

/// A warning for each seed that escapes, if `stock` is an opaquing.
pub fn escapes(scene: &Scene, order: Order, stock: &Stock) -> Vec<Report> {
    let (Order::Opaquing { plane, sowing, is_handed_on }, Stock::Opaquing(opaquing)) = (order, stock) else {
        return Vec::new();
    };
    let (plane, file) = (&scene.planes[plane], scene.name());
    let sowing = &plane.seeding.sowings[sowing];
    let (frame, how) =
        if is_handed_on { (plane.timing.frame(sowing.key + 1), "carried to") } else { (sowing.frame, "at") };
    let report = |Seed { at, line, .. }: &Seed| {
        let [x, y] = [at.x, at.y].map(|part| (part * 100.0).round() / 100.0);
        let cause = format!(
            "on plane \"{}\" at frame {frame}, the seed {how} [{x}, {y}] escapes and colours nothing: no lines enclose it; \
             close the outline, or raise the plane's \"gap\"",
            plane.name
        );
        Report::new(file, Some(*line), cause)
    };
    opaquing.escaped.iter().map(report).collect()
}

fn make(order: Order, scene: &Scene, reader: &Reader, made: &mut HashMap<Order, Stock>) -> Stock {
    if let Some(stock) = made.get(&order) {
        return stock.clone();
    }
    let needs: Vec<_> = order.needs(scene).into_iter().map(|need| make(need, scene, reader, made)).collect();
    let stock = match order {
        Order::Drawing(art) => reader.drawing(&scene.art[art]).map(Stock::Drawing),
        _ => order.prepare(scene, &needs),
    };
    let stock = stock.unwrap_or_else(Stock::Failed);
    escapes(scene, order, &stock).into_iter().for_each(|warning| reader.warn(warning));
    made.entry(order).or_insert(stock).clone()
}

/// Follows every seed through the film, and warns of those that escape.
pub fn check_seeds(scene: &Scene, reader: &Reader) {
    for (plane, own) in scene.planes.iter().enumerate() {
        let mut made = HashMap::new();
        for sowing in 0..own.seeding.sowings.len() {
            let order = Order::Opaquing { plane, sowing, is_handed_on: false };
            make(order, scene, reader, &mut made);
            made.retain(|&known, _| {
                known == order || known == Order::Drawing(own.keys[own.seeding.sowings[sowing].key])
            });
        }
    }
}
