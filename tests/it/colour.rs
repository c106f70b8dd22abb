//! An SVG's own paint, on keys and between them.

use multiplane::unstable::disk::Inputs;

use crate::reference::{Likeness, by_resvg};
use crate::rostrum::{BLACK, BLUE, RED, Still, WHITE, is_near, plane};
use crate::support::{Folder, assert_near, assert_says};

fn svg(body: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100'>{body}</svg>")
}

const GRADIENTS: &str = "<defs><linearGradient id='l' x2='0.6' y2='0.3' spreadMethod='reflect'><stop stop-color='red'/>\
    <stop offset='0.5' stop-color='#ff0' stop-opacity='0.4'/><stop offset='1' stop-color='navy'/></linearGradient>\
    <radialGradient id='r' fx='0.3' fy='0.35' r='0.6' gradientTransform='skewX(10)'><stop stop-color='white'/>\
    <stop offset='1' stop-color='teal'/></radialGradient><linearGradient id='p' href='#l' spreadMethod='repeat'/></defs>";

const FEATURES: [&str; 9] = [
    "<path fill='teal' fill-rule='evenodd' d='M25 5L40 50 2 22H48L10 50Z'/><path fill='maroon' d='M75 45L90 90 52 62H98L60 90Z'/>",
    "<rect width='60' height='45' fill='url(#l)'/><circle cx='65' cy='68' r='30' fill='url(#r)'/>\
     <path d='M5 60L30 95' stroke='url(#p)' stroke-width='12'/>",
    "<rect width='100' height='40' fill='gold'/><g opacity='0.6'><circle cx='35' cy='40' r='28' fill='red'/>\
     <g opacity='0.5'><circle cx='60' cy='45' r='28' fill='blue'/><circle cx='55' cy='70' r='22' fill='lime' stroke='black' stroke-width='6'/></g></g>",
    "<rect x='10' y='10' width='80' height='80' fill-opacity='0.5'/><path d='M0 30H100' stroke='red' stroke-opacity='0.5' stroke-width='14'/>",
    "<clipPath id='a'><circle cx='40' cy='50' r='30'/><path d='M50 30V70H95V30Z'/></clipPath><clipPath id='b'><path d='M0 0H100L0 100'/></clipPath>\
     <g clip-path='url(#a)'><rect width='100' height='100' fill='orange'/><path clip-path='url(#b)' d='M0 15H100' stroke='navy' stroke-width='40'/></g>",
    "<g fill='none' stroke='black' stroke-width='10'><path d='M10 40L25 15 40 40' stroke-linecap='square'/>\
     <path d='M60 40L75 15 90 40' stroke-linecap='round' stroke-linejoin='round'/><path d='M10 90L25 60 40 90' stroke-linejoin='bevel'/>\
     <path d='M60 90L65 60 70 90'/><path d='M88 70h0' stroke-linecap='round'/></g>",
    "<circle r='10' transform='translate(50 30) rotate(20) scale(3.5 1.2)' fill='none' stroke='green' stroke-width='6'/>\
     <rect x='20' y='65' width='60' height='25' fill='pink' stroke='blue' stroke-width='8' stroke-dasharray='15 9' paint-order='stroke'/>",
    "<circle cx='0' cy='50' r='45' fill='purple'/><path d='M60 -20L120 70' stroke='black' stroke-width='20'/>",
    "<g id='back'><rect width='100' height='60' fill='navy'/></g><g id='front' opacity='0.5'><circle cx='50' cy='60' r='35' fill='gold'/></g>",
];

#[test]
fn a_key_is_the_picture_that_resvg_draws() {
    let folder = Folder::new();
    for body in FEATURES {
        let text = svg(&format!("{GRADIENTS}{body}"));
        let (size, reference) = by_resvg(&text, |_| [300, 300]).unwrap();
        let mut inputs = Inputs::new([folder.write("art.svg", &text)]);
        inputs.scene_options.size = Some(size);
        let (stills, warnings) = folder.film_inputs(inputs, 0..=0);
        let likeness = Likeness::of(&stills[0].pixels, &reference, 300);
        assert!(
            likeness.flat > 0.999 && likeness.edges > 0.995 && warnings.is_empty(),
            "{likeness:?} {warnings} for {body}"
        );
        let moved: Vec<_> = reference.iter().cycle().skip(3 * 301).take(reference.len()).copied().collect();
        assert!(!Likeness::of(&moved, &reference, 300).is_close(), "the measure notices a shift of {body}");
    }
}

#[test]
fn what_cannot_be_painted_is_named() {
    let folder = Folder::new();
    folder.write("art.svg", svg("<meshgradient id='m'/><rect width='50' height='50'/><foreignObject/>"));
    assert_says(folder.film_with_warnings(&plane("art.svg", ""), 0..=0).1, &["mesh gradient", "<foreignObject>"]);
}

#[test]
fn the_page_crops_paint_unless_told_not_to() {
    let folder = Folder::new();
    folder.write("art.svg", svg("<rect x='-90' y='20' width='280' height='60' fill='red'/>"));
    let wide = |more: &str| folder.still(&format!("size = [400, 200]\n{}", plane("art.svg", more)));
    wide("").shows(99, 100, WHITE).shows(100, 100, RED).shows(299, 100, RED).shows(300, 100, WHITE);
    wide("crop = false").shows(5, 100, RED);
}

/// Frames 0 to `last` of the way from one drawing to another.
fn between(bodies: [&str; 2], method: &str, last: u32, frames: std::ops::RangeInclusive<u32>) -> Vec<Still> {
    let folder = Folder::new();
    (0..2).for_each(|key| drop(folder.write(&format!("{key}.svg"), svg(&format!("{GRADIENTS}{}", bodies[key])))));
    let keys = format!("key = [{{ frame = 0, art = '0.svg', ease = 'linear' }}, {{ frame = {last}, art = '1.svg' }}]");
    folder.film(&format!("[[plane]]\ninbetween = '{method}'\n{keys}"), frames)
}

#[test]
fn paint_that_only_moves_is_half_way_at_the_middle() {
    for body in &FEATURES[..7] {
        let [from, middle, to] = [0, 4, 8].map(|by| format!("<g transform='translate({by} 5) scale(0.9)'>{body}</g>"));
        let (_, reference) = by_resvg(&svg(&format!("{GRADIENTS}{middle}")), |_| [200, 200]).unwrap();
        for method in ["auto", "linear"] {
            let likeness = Likeness::of(&between([&from, &to], method, 2, 1..=1)[0].pixels, &reference, 200);
            assert!(likeness.flat > 0.99 && likeness.edges > 0.97, "{likeness:?} by {method} for {body}");
        }
    }
}

#[test]
fn colour_opacity_and_width_are_inbetweened() {
    let shape = |x: i32, grey: &str, opacity: f64, width: i32| {
        format!(
            "<rect x='{x}' y='5' width='30' height='30' fill='{grey}'/><circle cx='{}' cy='55' r='12' opacity='{opacity}'/>\
            <path d='M10 85H90' stroke='black' stroke-width='{width}'/>",
            x + 15
        )
    };
    let middle = &between([&shape(10, "black", 1.0, 2), &shape(60, "white", 0.2, 10)], "auto", 2, 1..=1)[0];
    // Oklab's half lightness is an eighth of the light.
    middle.shows(100, 40, [99; 3]).shows(100, 110, [102; 3]).shows(50, 40, WHITE);
    assert_eq!((150..200).filter(|&y| middle.at(100, y) == BLACK).count(), 12);
}

#[test]
fn shapes_come_and_go_gradually_and_change_places_half_way() {
    let from = "<rect x='10' y='10' width='50' height='50' fill='red'/><circle cx='60' cy='60' r='25' fill='blue' stroke='black'/>\
        <path d='M10 90l10-20 10 20z' fill='url(#l)'/><g opacity='0.5'><circle cx='85' cy='15' r='8'/><circle cx='78' cy='15' r='8' fill='lime'/></g>";
    let to = "<circle cx='58' cy='60' r='25' fill='blue' stroke='black'/><path d='M12 10h50v50H40v-9H30v9H12z' fill='red'/>\
        <circle cx='22' cy='84' r='6' fill='url(#r)'/><g opacity='0.8'><circle cx='85' cy='18' r='8'/><circle cx='78' cy='18' r='8' fill='lime'/></g>";
    let stills = between([from, to], "auto", 60, 0..=60);
    for (frame, pair) in stills.windows(2).enumerate() {
        let jumped = pair[0].pixels.iter().zip(&pair[1].pixels).filter(|(a, b)| !is_near(**a, **b, 110)).count();
        assert!(jumped < 25 || frame == 30, "{jumped} pixels jump after frame {frame}");
    }
    // What both keys cover is never seen through.
    stills.iter().for_each(|still| _ = still.shows(50, 50, RED).shows(140, 140, BLUE));
}

#[test]
fn a_line_that_is_drawn_out_grows_in_colour_as_on_the_scope() {
    let trunk = "<path d='M20 10V90' stroke='black' stroke-width='2'/>";
    let stills =
        between([trunk, &format!("{trunk}<path d='M20 50H80' stroke='black' stroke-width='2'/>")], "auto", 4, 0..=4);
    for (frame, still) in stills.iter().enumerate().skip(1) {
        assert_near((42..200).filter(|&x| still.at(x, 100) == BLACK).count() as f64, 30.0 * frame as f64 - 2.0, 3.0);
    }
}

#[test]
fn a_shape_moves_behind_a_clip_that_stays() {
    let eye = |x: i32| {
        format!(
            "<clipPath id='c'><rect x='20' y='35' width='60' height='30'/></clipPath><circle clip-path='url(#c)' cx='{x}' cy='50' r='12' fill='blue'/>"
        )
    };
    let (_, reference) = by_resvg(&svg(&eye(50)), |_| [200, 200]).unwrap();
    assert!(Likeness::of(&between([&eye(22), &eye(78)], "auto", 2, 1..=1)[0].pixels, &reference, 200).is_close());
}
