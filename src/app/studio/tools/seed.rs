//! Dropping seeds, and pointing out where they leak.

use egui::{Align2, Color32, FontId, Painter, vec2};

use super::{Gesture, PRESS, PlaneOnScreen, REACH, ToolTarget, Touch, ViewCamera, mark};
use crate::app::studio::document::tables::{as_numbers, field, numbers};
use crate::app::studio::panels::{FAULT, WARNING};
use crate::app::studio::{Edit, Row, Studio, TablePath, Tool};
use crate::cel::colour::{codes_from_light, hex};
use crate::cel::motion::Moment;

impl Studio {
    /// The edit that sets the film's look to colour, unless the scene already names a look.
    pub(super) fn in_colour(&self) -> Option<Edit> {
        self.document().field(&TablePath::FILM, "look").is_none().then(|| Edit::set(TablePath::FILM, "look", "colour"))
    }
}

/// Drops a seed, or gives the current colour to the seed that is clicked. With Alt, a clicked seed is removed, and a
/// click elsewhere empties the region.
pub fn press(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    let Some(target) = studio.settle().filter(|&target| studio.is_drawing(target)) else {
        studio.say("Seeds colour a drawing. Choose a plane of drawings");
        return None;
    };
    let ((sheet, at), load, document) =
        (studio.aim(eye, target, touch)?, &studio.tool_settings.paint, studio.document());
    let colour = load
        .entry
        .clone()
        .filter(|name| studio.scene().palette.index.names.contains_key(name))
        .unwrap_or(hex(load.colour));
    let place = Row::Art(target.plane).key(document.art_key(target.plane, target.key)?);
    let seen =
        |seed| sheet.see(<[f64; 2]>::try_from(as_numbers(field(seed, "at")?)?).map(|[x, y]| (x, y)).ok()?.into());
    let hit = document
        .list(&place, "seeds")
        .into_iter()
        .position(|seed| seen(seed).is_some_and(|seed| seed.distance(touch.at) < REACH));
    let mut edits: Vec<_> = studio.in_colour().into_iter().collect();
    match hit {
        Some(index) if touch.modifiers.alt => edits.push(Edit::Remove { place, list: "seeds", index }),
        Some(index) => edits.push(Edit::set(place.item("seeds", index), "colour", colour)),
        None => {
            // A region keeps only the seed that was dropped in it last.
            let old: Vec<_> = document
                .list(&place, "seeds")
                .into_iter()
                .map(|seed| seen(seed).and_then(|seed| sheet.under(seed)).unwrap_or(at))
                .collect();
            let (art, gap) = (
                &studio.scene().art[studio.scene().planes[target.plane].art_of_drawing(target.key)],
                studio.scene().planes[target.plane].seeding.gap,
            );
            let drawing = (!old.is_empty()).then(|| studio.history.reader.drawing(art).ok()).flatten();
            let rivals = drawing
                .map(|drawing| crate::animate::opaquing::rivals(drawing.whole(true), gap, at, &old))
                .unwrap_or_default();
            edits.extend(rivals.into_iter().rev().map(|index| Edit::Remove {
                place: place.clone(),
                list: "seeds",
                index,
            }));
            let colour = if touch.modifiers.alt { "none".into() } else { colour };
            edits.push(Edit::Append {
                place,
                list: "seeds",
                fields: vec![("at", numbers(&[at.x, at.y])), ("colour", colour.into())],
            });
        }
    }
    studio.amend(PRESS, &Edit::All(edits));
    None
}

/// Draws the seeds if the seed tool is chosen. Leaks are marked with that tool, or with any tool when on a key.
pub fn show(studio: &mut Studio, painter: &Painter, sheet: &PlaneOnScreen, ToolTarget { plane, key }: ToolTarget) {
    let (scene, frame) = (studio.scene().clone(), studio.frame());
    let own = &scene.planes[plane];
    // A key's seeds are not where an inbetween's regions are.
    if studio.moving_key(plane).is_some()
        && own.frame_of_drawing(key) != own.timing.within_lap(own.timing.held_frame(frame))
    {
        return;
    }
    let ((key, breakdown), swatches) = (own.key_of_drawing(key), scene.palette.at(frame));
    let seed_key = own.seeding.at(&own.timing, Moment::At(key), frame).filter(|_| breakdown.is_none());
    let seeds = breakdown.map(|own| &own.seeds).or(seed_key.map(|seed_key| &own.seeding.seed_keys[seed_key].seeds));
    for seed in seeds.into_iter().flatten().filter(|_| studio.tool_settings.tool == Tool::Seed) {
        let colour = seed.pigment.map(|pigment| codes_from_light(swatches.light(pigment)));
        for at in sheet.see(seed.at).iter().copied() {
            painter.circle(
                at,
                5.0,
                colour.map_or(Color32::TRANSPARENT, |[red, green, blue]| Color32::from_rgb(red, green, blue)),
                (1.5, Color32::WHITE),
            );
            painter.circle_stroke(at, 6.5, (1.0, Color32::from_black_alpha(160)));
        }
    }
    let is_near_key = own.timing.has_key_on(frame) || studio.tool_settings.tool == Tool::Seed;
    let Some(faults) = seed_key.and_then(|seed_key| studio.paint_faults(plane, seed_key)).filter(|_| is_near_key)
    else {
        return;
    };
    let point_out = |point: kurbo::Point, words: &str, colour: Color32| {
        let Some(at) = sheet.see(point) else { return };
        [vec2(5.0, 5.0), vec2(5.0, -5.0)]
            .into_iter()
            .for_each(|arm| mark(painter, vec![at - arm, at + arm], 2.0, colour));
        let text = painter.layout_no_wrap(words.into(), FontId::proportional(12.0), colour);
        let place = Align2::CENTER_TOP.anchor_size(at + vec2(0.0, 14.0), text.size());
        painter.rect_filled(place.expand(3.0), 4.0, Color32::from_black_alpha(210));
        painter.galley(place.min, text, colour);
    };
    faults.orphans.iter().for_each(|&at| point_out(at, "A colour ends here", WARNING));
    for (seed, gaps) in &faults.leaks {
        match (gaps.is_empty(), seeds.into_iter().flatten().any(|own| own.at == *seed)) {
            (true, true) => point_out(*seed, "No lines enclose this seed", FAULT),
            (true, false) => point_out(*seed, "A colour ends here", WARNING),
            (false, _) => point_out(*seed, "This seed leaks", FAULT),
        }
        for ends in gaps.iter().filter_map(|[from, to]| Some([sheet.see(*from)?, sheet.see(*to)?])) {
            painter.extend(egui::Shape::dashed_line(&ends, (2.0, FAULT), 3.0, 3.0));
            painter.circle_stroke(ends[0].lerp(ends[1], 0.5), ends[0].distance(ends[1]) / 2.0 + 8.0, (2.0, FAULT));
        }
    }
}
