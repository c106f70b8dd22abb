//! What an SVG draws beyond lines and flat paint: masks, filters, patterns, blend modes and images.

use base64::prelude::{BASE64_STANDARD, Engine};
use multiplane::unstable::formats::{png, svg};

use crate::support::{Folder, assert_near, assert_says, difference, page, read_png, read_polylines};

const SIDE: u32 = 200;

fn embedded() -> String {
    let pixels = (0..64_u8).map(|at| if at % 8 < 4 { [200, 30, 30, 255] } else { [20, at * 4, 220, 255] });
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png::encode([8, 8], &Vec::from_iter(pixels)).unwrap()))
}

/// Drawings of each kind, each of which is within the left half of the page.
pub fn effects() -> Vec<String> {
    let face = r##"<circle cx="25" cy="50" r="20" fill="#ff8000"/><circle cx="32" cy="44" r="4" fill="#000"/>"##;
    let filtered = |steps: &str| {
        format!(
            r#"<filter id="f" x="-.3" y="-.3" width="1.6" height="1.6">{steps}</filter><g filter="url(#f)">{face}</g>"#
        )
    };
    let masked = |mask: &str| format!(r#"<mask id="m" stroke="none">{mask}</mask><g mask="url(#m)">{face}</g>"#);
    let shade = |mode: &str| {
        format!(
            r##"{face}<path d="M25 30a20 20 0 0 1 0 40z" fill="#90b0d0" stroke="none" style="mix-blend-mode:{mode}"/>"##
        )
    };
    let mut bodies = vec![
        filtered(r#"<feGaussianBlur stdDeviation="2"/>"#),
        filtered(r##"<feDropShadow dx="3" dy="3" flood-color="#036"/>"##),
        filtered(r#"<feOffset in="SourceAlpha" dx="4" dy="4"/><feMerge><feMergeNode/><feMergeNode in="SourceGraphic"/></feMerge>"#),
        masked(r#"<rect x="10" y="20" width="25" height="35" fill="white"/>"#),
        masked(r#"<rect width="50" height="100" fill="white"/><circle cx="20" cy="55" r="8" fill="black"/>"#),
        masked(r#"<linearGradient id="g"><stop stop-color="white"/><stop offset="1"/></linearGradient><rect width="50" height="100" fill="url(#g)"/>"#),
        format!(r#"<clipPath id="c" clip-rule="evenodd"><circle cx="20" cy="50" r="10"/><circle cx="30" cy="50" r="10"/></clipPath><g clip-path="url(#c)">{face}</g>"#),
        format!(r#"<clipPath id="d"><rect width="25" height="100"/></clipPath><clipPath id="c"><circle cx="25" cy="50" r="12" clip-path="url(#d)"/></clipPath><g clip-path="url(#c)">{face}</g>"#),
        r#"<pattern id="p" patternUnits="userSpaceOnUse" width="10" height="10"><path d="M0 5H10" stroke-width="3"/></pattern><circle cx="25" cy="50" r="20" fill="url(#p)"/>"#.into(),
        format!(r#"<image x="8" y="30" width="34" height="34" transform="rotate(10 25 50)" href="{}"/>"#, embedded()),
        r#"<radialGradient id="g" r=".2" fx=".9"><stop stop-color="red"/><stop offset="1"/></radialGradient><rect x="5" y="30" width="40" height="40" fill="url(#g)"/>"#.into(),
    ];
    bodies.extend(["multiply", "screen", "overlay", "difference"].map(shade));
    bodies
}

fn by_resvg(text: &str) -> Vec<[u8; 3]> {
    let resolvers = usvg::Resolvers { image_href: Default::default(), font: &svg::Fonts::default() };
    let tree = usvg::Tree::from_str(text, &Default::default(), &resolvers).unwrap();
    let mut pixmap = resvg::tiny_skia::Pixmap::new(SIDE, SIDE).unwrap();
    resvg::render(&tree, usvg::Transform::from_scale(2.0, 2.0), &mut pixmap.as_mut());
    pixmap
        .data()
        .as_chunks()
        .0
        .iter()
        .map(|&[red, green, blue, alpha]| [red, green, blue].map(|level| level + (255 - alpha)))
        .collect()
}

/// The share of the pixels that are clearly different in two pictures.
pub fn unlike(a: &[[u8; 3]], b: &[[u8; 3]]) -> f64 {
    a.iter().zip(b).filter(|(a, b)| difference(*a, *b).0 > 40).count() as f64 / a.len() as f64
}

pub fn in_colour(folder: &Folder, inputs: &str) -> Vec<[u8; 3]> {
    let ran = folder.run(&format!("render {inputs} --look colour --size {SIDE}x{SIDE} -o out.png")).succeeds();
    assert!(!ran.err.contains("warning"), "{ran:?}");
    read_png(&folder.path("out.png")).1
}

#[test]
fn each_effect_is_drawn_as_a_viewer_draws_it_and_rides_along_between_keys() {
    let folder = Folder::new();
    for body in effects() {
        let at = |across: u32| page(&format!(r#"<g transform="translate({across})">{body}</g>"#));
        folder.write("a.svg", at(0));
        folder.write("b.svg", at(44));
        for (frame, across) in [(0, 0), (1, 22)] {
            let share =
                unlike(&in_colour(&folder, &format!("a.svg b.svg --every 2 --frames {frame}")), &by_resvg(&at(across)));
            assert!(share < 0.005, "{share} of frame {frame} of {body}");
        }
    }
}

#[test]
fn a_picture_is_as_sharp_as_the_view_needs() {
    let folder = Folder::new();
    let edge = r#"<rect x="40" y="40" width="10" height="20" fill="red" stroke="none" filter="url(#f)"/>"#;
    folder
        .write("a.svg", page(&format!(r#"<filter id="f"><feColorMatrix type="saturate" values="0"/></filter>{edge}"#)));
    folder.write("near.toml", "size = [200, 200]\n[[plane]]\nwidth = 150\nkey = [{ frame = 0, art = 'a.svg' }]");
    let row = &in_colour(&folder, "near.toml")[100 * SIDE as usize..][..SIDE as usize];
    assert!(row[98] == row[0] && row[101] == [255; 3] && row[0][0] < 200, "{:?}", &row[96..104]);
}

#[test]
fn lines_that_cast_a_shadow_still_bend() {
    let folder = Folder::new();
    let shadow = r##"<filter id="f" x="-1" y="-1" width="3" height="3"><feDropShadow flood-color="#f00" flood-opacity=".1"/></filter>"##;
    for (name, hand) in [("a", "80 20"), ("b", "80 80")] {
        let arm = format!(r#"<path d="M10 45L30 60L50 50L{hand}" stroke-width="4"/>"#);
        folder.write(&format!("{name}.svg"), page(&arm));
        folder.write(&format!("{name}-cast.svg"), page(&format!(r#"{shadow}<g filter="url(#f)">{arm}</g>"#)));
    }
    let [plain, cast] =
        ["a.svg b.svg", "a-cast.svg b-cast.svg"].map(|keys| in_colour(&folder, &format!("{keys} --frames 12")));
    assert!(unlike(&plain, &cast) < 0.002);
}

#[test]
fn on_the_scope_a_mask_cuts_lines_and_an_image_shows_its_edges() {
    let folder = Folder::new();
    let lines = |body: String| {
        folder.write("a.svg", page(&body));
        folder.run("render a.svg --size 100x100 -o out.svg").succeeds();
        read_polylines(&folder.path("out.svg"))
    };
    let mask =
        r#"<rect x="10" width="80" height="100" fill="white"/><rect x="40" width="20" height="100" fill="black"/>"#;
    let cut = lines(format!(
        r#"<mask id="m" maskUnits="userSpaceOnUse" stroke="none">{mask}</mask><path d="M0 40L100 60" mask="url(#m)"/>"#
    ));
    assert_eq!(cut.len(), 2);
    cut.concat().iter().zip([10.0, 40.0, 60.0, 90.0]).for_each(|(end, x)| assert_near(end.x, x, 0.1));
    let edges = lines(format!(r#"<image x="10" y="10" width="80" height="80" href="{}"/>"#, embedded())).concat();
    assert!(edges.iter().any(|at| (at.x - 50.0).abs() < 3.0), "{edges:?}");
}

#[test]
fn a_stroke_that_does_not_scale_keeps_its_width_and_a_wide_gamut_is_converted() {
    let folder = Folder::new();
    for effect in
        [r#"vector-effect="non-scaling-stroke""#, r#"style="vector-effect:non-scaling-stroke""#, r#"class="thin""#]
    {
        let sheet = "<style>.thin { vector-effect: non-scaling-stroke }</style>";
        folder.write("a.svg", page(&format!(r#"{sheet}<path transform="scale(20)" d="M1 2.5H4" {effect}/>"#)));
        let dark =
            in_colour(&folder, "a.svg").into_iter().skip(100).step_by(SIDE as usize).filter(|pixel| pixel[0] < 128);
        assert_eq!(dark.count(), 2, "{effect}");
    }
    // CSS Color 4 gives this as the P3 coordinates of sRGB's lime.
    folder.write("a.svg", page(r#"<rect width="100" height="100" fill="color(display-p3 .4584 .9853 .2983)"/>"#));
    assert!(difference(&in_colour(&folder, "a.svg")[20_100], &[0, 255, 0]).0 <= 2);
}

#[test]
fn an_embedded_image_is_held_to_the_limits_and_a_linked_one_is_never_read() {
    let folder = Folder::new();
    let mut huge = png::encode([1, 1], &[[0; 4]]).unwrap();
    huge[16..20].copy_from_slice(&40_000_u32.to_be_bytes());
    let mut checksum = flate2::Crc::new();
    checksum.update(&huge[12..29]);
    huge[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    let levels =
        (1..30).map(|level| format!(r##"<g id="g{level}"><use href="#g{0}"/><use href="#g{0}"/></g>"##, level - 1));
    let swarm = page(&format!(r#"<path id="g0" d="M0 0H9"/>{}"#, String::from_iter(levels)));
    for (link, words) in [
        (format!("data:image/png;base64,{}", BASE64_STANDARD.encode(huge)), "limit"),
        (format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(swarm)), "limit"),
        ("secret.png".into(), "linked image"),
    ] {
        folder.write("a.svg", page(&format!(r#"<path d="M0 0H9"/><image width="9" height="9" href="{link}"/>"#)));
        assert_says(folder.run("check a.svg").succeeds().err, &["a.svg", "left out", words]);
    }
}
