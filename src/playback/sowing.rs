//! Seeds, handed down from key to key.

use std::collections::HashMap;

use super::orders::Order;
use super::stock::Stock;
use crate::drawing::Drawing;
use crate::error::Report;
use crate::inbetween::{self, Painted, Plan, carry_regions};
use crate::opaquing::{Opaquing, Seed};
use crate::scene::{Plane, Reader, Scene};

/// Regions are carried on lines this close to their curves, in pages.
const FLATNESS: f64 = 2e-4;

/// The colouring that a key hands on to the next. `plan` is for the way between them, unless that is linear.
pub fn inherit(scene: &Scene, plane: usize, own: &Opaquing, keys: [&Drawing; 2], plan: Option<&Plan>) -> Opaquing {
    let plane = &scene.planes[plane];
    let (origins, tolerance) =
        (keys.map(|key| key.point_on_page(plane.anchor)), FLATNESS * keys[0].page.size().max_side());
    if own.regions.is_empty() {
        return Opaquing { lost: own.lost.clone(), ..Opaquing::default() };
    }
    let tween = plan.map_or_else(|| inbetween::linear(keys, origins, tolerance), |plan| plan.tween(keys, tolerance));
    let [from, onto] =
        [0, 1].map(|key| Painted { drawing: keys[key], origin: origins[key], regions: &own.regions, fresh: &[] });
    let mut made = Opaquing::new(keys[1], plane.seeding.gap, &carry_regions(&tween, from, onto, tolerance), [&[]; 2]);
    made.lost.extend(&own.lost);
    made
}

/// What a sowing inherits, with its own seeds added. When a drawing comes back, so do its seeds that were lost
/// meanwhile, as an eye's are in a blink.
pub fn sow(scene: &Scene, plane: usize, sowing: usize, drawing: &Drawing, before: Option<&Opaquing>) -> Opaquing {
    let (Plane { seeding, keys, .. }, before) = (&scene.planes[plane], before.cloned().unwrap_or_default());
    let (own, mut lost) = (&seeding.sowings[sowing], before.lost.clone());
    let alike = seeding.sowings[..sowing]
        .iter()
        .filter(|earlier| !before.lost.is_empty() && keys[earlier.key] == keys[own.key]);
    let revived: Vec<_> =
        alike.flat_map(|earlier| &earlier.seeds).filter(|seed| lost.remove(&seed.number)).copied().collect();
    if own.seeds.is_empty() && revived.is_empty() {
        return Opaquing { regions: before.regions, lost, ..Opaquing::default() };
    }
    let old: Vec<_> = before.seeds().chain(revived).collect();
    Opaquing { lost, ..Opaquing::new(drawing, seeding.gap, &[], [&old, &own.seeds]) }
}

const ESCAPES: &str = "escapes and colours nothing, since it is not inside the lines";

/// Whether a warning is of a seed that escapes.
pub fn is_escape(warning: &Report) -> bool {
    warning.cause.contains(ESCAPES)
}

/// A warning for each seed that escapes or clashes, if `stock` is an opaquing.
pub fn escapes(scene: &Scene, order: Order, stock: &Stock) -> Vec<Report> {
    let (Order::Opaquing { plane, sowing, is_handed_on, .. }, Stock::Opaquing(opaquing)) = (order, stock) else {
        return Vec::new();
    };
    let (plane, file) = (&scene.planes[plane], scene.name());
    let sowing = &plane.seeding.sowings[sowing];
    let (frame, how) =
        if is_handed_on { (plane.timing.frame(sowing.key + 1), "carried to") } else { (sowing.frame, "at") };
    let place = |seed: &Seed| {
        format!("{:?}", [seed.at.x, seed.at.y].map(|part| (part * 100.0).round() / 100.0))
            .replace(".0,", ",")
            .replace(".0]", "]")
    };
    let report = |seed: &Seed, cause: String| {
        let cause = format!(
            "on plane \"{}\" at frame {frame}, {cause}; close the outline, or raise the plane's \"gap\"",
            plane.name
        );
        Report::new(file, Some(seed.line), cause)
    };
    let escaped = opaquing.escaped.iter().map(|seed| report(seed, format!("the seed {how} {} {ESCAPES}", place(seed))));
    let clashes = opaquing.clashes.iter().map(|[first, second]| {
        report(second, format!("the seeds at {} and {} give one region two colours", place(first), place(second)))
    });
    escaped.chain(clashes).collect()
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
            let order = Order::Opaquing { plane, sowing, is_handed_on: false, is_painted: true };
            make(order, scene, reader, &mut made);
            made.retain(|&known, _| {
                known == order || known == Order::Drawing(own.keys[own.seeding.sowings[sowing].key])
            });
        }
    }
}
