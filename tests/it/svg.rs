//! Reading SVG as people's programs save it.

use std::io::Write;
use std::path::Path;

use kurbo::{ParamCurveArclen, Rect, Shape};
use multiplane::unstable::cel::drawing::{Drawing, Fill, Ink};
use multiplane::unstable::formats::ArtPart;
use multiplane::unstable::formats::svg::{self, SvgDocument};

use crate::support::{Folder, assert_near, assert_says, page, quiet_reader};

fn sheet(bytes: impl AsRef<[u8]>) -> multiplane::Result<SvgDocument> {
    svg::read(Path::new("art.svg"), bytes.as_ref(), Default::default())
}

fn read(bytes: impl AsRef<[u8]>) -> Drawing {
    sheet(bytes).unwrap().drawing(&ArtPart::Whole, true).unwrap()
}

fn length(drawing: &Drawing) -> f64 {
    drawing.strokes.iter().flat_map(|stroke| stroke.curve.segments()).map(|segment| segment.arclen(1e-6)).sum()
}

#[track_caller]
fn assert_bounds(drawing: &Drawing, expected: [f64; 4]) {
    let Rect { x0, y0, x1, y1 } =
        drawing.strokes.iter().map(|stroke| stroke.curve.bounding_box()).reduce(|a, b| a.union(b)).unwrap();
    [x0, y0, x1, y1].into_iter().zip(expected).for_each(|(edge, expected)| assert_near(edge, expected, 0.02));
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_shape_has_its_true_length() {
    use std::f64::consts::PI;
    for (body, expected, closed) in [
        (r#"<line x1="10" y1="10" x2="40" y2="50"/>"#, 50.0, false),
        (r#"<rect x="10" y="10" width="30" height="20"/>"#, 100.0, true),
        (r#"<rect x="10" y="10" width="30" height="20" rx="5"/>"#, 60.0 + 10.0 * PI, true),
        (r#"<circle cx="50" cy="50" r="20"/>"#, 40.0 * PI, true),
        (r#"<ellipse cx="50" cy="50" rx="20" ry="10"/>"#, 96.8845, true),
        (r#"<polyline points="10,10 40,10 40,50"/>"#, 70.0, false),
        (r#"<polygon points="10,10 40,10 40,50"/>"#, 120.0, true),
        (r#"<path d="M30 50a20 20 0 1120 20"/>"#, 30.0 * PI, false),
        (r#"<path d="M10 10h30v40" fill="red" stroke="none"/>"#, 120.0, true),
        (r#"<path d="M10 10h30" transform="scale(2)"/>"#, 60.0, false),
    ] {
        let drawing = read(page(body));
        assert_near(length(&drawing), expected, 0.05);
        assert_eq!(drawing.strokes.iter().map(|stroke| stroke.closed).collect::<Vec<_>>(), [closed], "{body}");
    }
}

#[test]
fn transforms_use_and_units_land_in_the_view_boxs_own_units() {
    assert_bounds(
        &read(page(
            r#"<g transform="translate(100) scale(-1 1)"><path d="M10 20H30V25" transform="rotate(90 10 20)"/></g>"#,
        )),
        [90.0, 20.0, 95.0, 40.0],
    );
    assert_bounds(
        &read(page(
            r##"<defs><path id="a" d="M0 0H10V5"/></defs><use href="#a" x="20" y="30"/><use xlink:href="#a" x="50" y="60"/>"##,
        )),
        [20.0, 30.0, 60.0, 65.0],
    );
    let offset = read(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="210mm" height="4in" viewBox="-50 100 200 50"><path stroke="red" d="M-40 110L0 120"/></svg>"#,
    );
    assert_eq!(offset.page, Rect::new(-50.0, 100.0, 150.0, 150.0));
    assert_bounds(&offset, [-40.0, 110.0, 0.0, 120.0]);
    let inches = read(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="2in" height="25.4mm"><line stroke="red" x2="1in" y2="50%"/></svg>"#,
    );
    assert_near(inches.page.height(), 96.0, 1e-3);
    assert_bounds(&inches, [0.0, 0.0, 96.0, 48.0]);
    assert!(
        read(r#"<svg xmlns="http://www.w3.org/2000/svg"><path stroke="red" d="M-500 -20L900 40"/></svg>"#)
            .page
            .contains_rect(Rect::new(-500.0, -20.0, 900.0, 40.0))
    );
}

#[test]
fn colour_width_and_fill_are_kept_from_css() {
    let drawing = read(page(
        r#"<style>.a { stroke: #102030; stroke-width: 3; fill: lime; fill-rule: evenodd }</style>
        <g opacity="0.5" transform="scale(2)"><path id="nose" class="a" d="M5 5H20V20Z"/></g>"#,
    ));
    assert_eq!(drawing.strokes[0].style.ink, Some(Ink { srgb: [0x10, 0x20, 0x30], opacity: 0.5, width: 6.0 }));
    assert_eq!(drawing.strokes[0].style.fill, Some(Fill { srgb: [0, 255, 0], opacity: 0.5, even_odd: true }));
    assert_eq!(drawing.strokes[0].name.as_deref(), Some("nose"));
}

#[test]
fn a_paint_is_drawn_however_and_wherever_it_is_written() {
    for (paint, srgb, opacity, warnings) in [
        ("currentcolor", [0, 0, 255], 1.0, 0),
        ("rgb(0 0 0 / 80%)", [0; 3], 0.8, 0),
        ("color(display-p3 1 0 0)", [255, 0, 0], 1.0, 0),
        ("light-dark(rgb(1, 2, 3), white)", [1, 2, 3], 1.0, 0),
        ("var(--unset, red)", [255, 0, 0], 1.0, 0),
        ("var(--ink, red)", [0, 255, 0], 1.0, 0),
        ("oklch(62.8% 0.2577 29.23deg)", [255, 0, 0], 1.0, 0),
        ("#CD853F icc-color(press, 0.1, 0.4)", [0xcd, 0x85, 0x3f], 1.0, 0),
        ("url(#lost) currentcolor", [0, 0, 255], 1.0, 0),
        ("color-mix(in srgb, rgb(1 2 3), blue)", [0; 3], 1.0, 1),
        ("var(--ring)", [0; 3], 1.0, 1),
    ] {
        for body in [
            format!("<path stroke='{paint}' d='M1 1H9'/>"),
            format!("<path stroke='pink' style='--a:1; width:calc((1px)); stroke:{paint}' d='M1 1H9'/>"),
            format!("<style><![CDATA[/* ; */ g > path {{ stroke: {paint} !important }}]]></style><path d='M1 1H9'/>"),
        ] {
            let text =
                page(&format!("<style>:root{{--ink:lime;--ring:var(--ring)}}</style><g color='blue'>{body}</g>"));
            assert_eq!(read(&text).strokes[0].style.ink, Some(Ink { srgb, opacity, width: 1.0 }), "{body}");
            assert_eq!(sheet(&text).unwrap().warnings.len(), warnings, "{body}");
        }
    }
}

#[test]
fn css_transforms_are_read_with_their_units_or_leave_the_attribute_standing() {
    for (transform, bounds, warnings) in [
        ("translate(20px,0px)", [30.0, 0.0, 40.0, 0.0], 0),
        ("rotate(90deg)", [0.0, 10.0, 0.0, 20.0], 0),
        ("translateX(5px) rotate(0.25turn) scale(200%)", [5.0, 20.0, 5.0, 40.0], 0),
        ("translate(50%, 1em)", [10.0, 7.0, 20.0, 7.0], 1),
    ] {
        let text = page(&format!("<path d='M10 0H20' transform='translate(0 7)' style='transform:{transform}'/>"));
        assert_bounds(&read(&text), bounds);
        assert_eq!(sheet(&text).unwrap().warnings.len(), warnings, "{transform}");
    }
}

#[test]
fn a_clipped_fill_is_outlined_along_the_cut_once() {
    use std::f64::consts::PI;
    let (disc, all) = ("<circle cx='50' cy='50' r='30'/>", "<rect width='100' height='100'/>");
    for (clip, body, expected) in [
        (disc, all, 60.0 * PI),
        (disc, "<rect width='50' height='100'/>", 30.0 * PI + 60.0),
        (disc, disc, 60.0 * PI),
        (disc, &format!("<g clip-path='url(#c)'>{all}</g>"), 60.0 * PI),
        (disc, "<rect width='100' height='100' fill='none' stroke='red'/>", 0.0),
        ("<path d='M10 10h20v20h-20z'/><path d='M20 20h20v20h-20z'/>", all, 120.0),
    ] {
        let text =
            format!("<clipPath id='c'>{clip}</clipPath><g fill='red' stroke='none' clip-path='url(#c)'>{body}</g>");
        assert_near(length(&read(page(&text))), expected, 0.1);
    }
}

#[test]
fn hidden_items_are_left_out() {
    for attribute in
        [r#"display="none""#, r#"style="visibility:hidden""#, r#"opacity="0""#, r#"stroke="none""#, r#"class="off""#]
    {
        assert!(
            read(page(&format!(r#"<style>.off {{ display: none }}</style><g {attribute}><path d="M10 10H50"/></g>"#)))
                .strokes
                .is_empty(),
            "{attribute}"
        );
    }
}

#[test]
fn dashes_dots_and_text_become_strokes() {
    let dashed = read(page(r#"<path d="M10 10H60" stroke-dasharray="6 4"/>"#));
    assert_eq!(dashed.strokes.len(), 5);
    assert_near(length(&dashed), 30.0, 1e-3);
    assert_eq!(
        read(page(r#"<path d="M10 10h0M20 20z" stroke-linecap="round"/><path d="M30 30h0"/>"#)).point_count(),
        2
    );
    assert_eq!(
        read(page(r#"<text x="10" y="50" font-family="No Such Font" font-size="30">lo</text>"#)).strokes.len(),
        3
    );
}

#[test]
fn clip_paths_and_the_page_cut_strokes() {
    let clipped = read(page(
        r#"<clipPath id="c"><circle cx="50" cy="50" r="20"/></clipPath><path d="M0 50H100M0 5H100" clip-path="url(#c)"/>"#,
    ));
    assert_bounds(&clipped, [30.0, 50.0, 70.0, 50.0]);
    let straddling = sheet(page(r#"<rect x="80" y="10" width="100" height="20"/><path d="M200 0V50"/>"#)).unwrap();
    let cropped = straddling.drawing(&ArtPart::Whole, true).unwrap();
    assert_eq!(cropped.strokes.len(), 1);
    assert_near(length(&cropped), 60.0, 0.5);
    assert_near(length(&straddling.drawing(&ArtPart::Whole, false).unwrap()), 290.0, 1e-3);
    assert!(read(page(r#"<rect width="100" height="100"/>"#)).strokes[0].closed);
}

#[test]
fn layers_are_found_by_label_or_id_and_a_hidden_one_can_be_picked() {
    let text = page(
        r#"<path d="M1 1H2"/>
        <g inkscape:groupmode="layer" inkscape:label="far &amp; away"><path d="M10 10H20"/></g>
        <g inkscape:groupmode="layer" inkscape:label="sketch" style="display:none" id="s"><path d="M10 10H40"/></g>
        <g inkscape:groupmode="layer" id="near"><g inkscape:groupmode="layer" inkscape:label="eye"><path d="M10 10H60"/></g></g>"#,
    );
    let names = |text: &str| sheet(text).unwrap().stack().into_iter().map(|(name, _)| name).collect::<Vec<_>>();
    assert_eq!(names(&text), ["unlayered", "far & away", "near"]);
    assert_eq!(
        names(&page(r#"<g id="Sky_1" data-name="Sky"><path d="M1 1H2"/></g><g id="Hills"><path d="M1 1H2"/></g>"#)),
        ["Sky", "Hills"]
    );

    let folder = Folder::new();
    folder.write("art.svg", text);
    let pick = |layer: &str| {
        quiet_reader().drawing(
            &folder.scene(&format!("[[plane]]\n[[plane.key]]\nframe = 0\nart = 'art.svg'\nlayer = '{layer}'"))?.art[0],
        )
    };
    assert_eq!(
        ["far & away", "sketch", "s", "eye"].map(|layer| length(&pick(layer).unwrap())),
        [10.0, 30.0, 30.0, 50.0]
    );
    assert_says(pick("skech").unwrap_err(), &["scene.toml:5:", "art.svg", "did you mean \"sketch\""]);
}

#[test]
fn what_cannot_be_drawn_is_named() {
    for (body, word) in [
        (r#"<image href="/etc/hostname" width="9" height="9"/>"#, "linked image"),
        (r#"<foreignObject width="9" height="9"/>"#, "<foreignObject>"),
        ("<style>rect:not(.z) { display: none }</style>", "rect:not(.z)"),
        ("<style>g, a ~ b { display: none }</style>", "a ~ b"),
        ("<style>@media screen { rect { display: none } }</style>", "@media"),
        ("<g style='transform-box: fill-box'/>", "transform-box"),
        (r#"<circle r="2rem"/>"#, "2rem"),
        (r#"<circle style="r:9px"/>"#, "not a style"),
        (r#"<use href="other.svg#a"/>"#, "other.svg#a"),
        (r#"<path d="M10 10L20 20L30 oops"/>"#, "fault"),
        (r#"<circle r="9"><animate attributeName="r" to="3"/></circle>"#, "animation"),
    ] {
        assert_says(&sheet(page(body)).unwrap().warnings[0], &["art.svg", word]);
    }
    assert!(sheet(page(r#"<circle r="9"/><g display="none"><image href="a.png"/></g>"#)).unwrap().warnings.is_empty());
}

#[test]
fn files_as_editors_save_them_read_the_same() {
    let body = page("\n<title>é</title>\n<path d=\"M10 10\nH50\"/>\n");
    let declared = |encoding: &str| format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>\n{body}");
    let utf16 = |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let with_dtd = r#"<!DOCTYPE svg [<!ENTITY ink "black"><!ATTLIST g
        xmlns:k CDATA #FIXED "urn:k" k:part CDATA #IMPLIED>]>
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100"><g k:part="1"><path stroke="&ink;" d="M10 10H50"/></g></svg>"#;
    for bytes in [
        format!("\u{feff}{}", declared("UTF-8")).into_bytes(),
        declared("utf-16").into_bytes(),
        body.replace('\n', "\r\n").into_bytes(),
        utf16(format!("\u{feff}{}", declared("UTF-16")), u16::to_le_bytes),
        utf16(format!("\u{feff}{body}"), u16::to_be_bytes),
        declared("ISO-8859-1").chars().map(|letter| letter as u8).collect(),
        gzip(body.as_bytes()),
        with_dtd.into(),
    ] {
        assert_eq!(length(&read(bytes)), 40.0);
    }
}

#[test]
fn what_browsers_refuse_is_refused_with_its_line() {
    let folder = Folder::new();
    let latin1 = |text: String| Vec::from_iter(text.chars().map(|letter| letter as u8));
    for (bytes, line, cause) in [
        (b"<svg/>".to_vec(), 1, "needs xmlns=\"http://www.w3.org/2000/svg\""),
        (page("\n<g other:name='a'/>").into(), 2, "prefix 'other'"),
        (page("\n<text>&nbsp;</text>").into(), 2, "'nbsp'"),
        (format!("\n<?xml version='1.0'?>{}", page("")).into(), 2, "XML declaration"),
        (page("").encode_utf16().flat_map(u16::to_le_bytes).collect(), 1, "save the file as UTF-8"),
        (latin1(page("<!-- é -->\n<text>é</text>")), 2, "save the file as UTF-8"),
    ] {
        folder.write("a.svg", bytes);
        folder.run("check a.svg").fails(1, &[&format!("a.svg:{line}:"), cause]);
    }
}

#[test]
fn bad_files_and_files_past_the_limits_are_refused_with_the_cause() {
    let good = page("\n<path d=\"M10 10H50\"/>");
    let doubling: String = (0..40)
        .map(|level| format!(r##"<g id="g{}"><use href="#g{level}"/><use href="#g{level}"/></g>"##, level + 1))
        .collect();
    let chain: String = (0..400).map(|level| format!(r##"<use id="u{}" href="#u{level}"/>"##, level + 1)).collect();
    let many_points =
        format!(r##"<path id="p" d="M0 0{}"/>{}"##, "h1".repeat(10_000), r##"<use href="#p"/>"##.repeat(900));
    let cases: [(Vec<u8>, &str); 22] = [
        (b" \n".into(), "empty"),
        (b"hello".into(), "not an SVG"),
        (b"\x89PNG\r\n".into(), "a PNG image, not SVG"),
        (b"\xff\xd8\xff\xe0".into(), "a JPEG image"),
        (page(&format!("<text>{}</text>", "<tspan>word </tspan>".repeat(5000))).into(), "20000 letters"),
        (page(&format!("<text>{}</text>", "word ".repeat(200)).repeat(900)).into(), "8000000 points"),
        // Few enough letters, but intricate ones.
        (page(&format!("<text>{}</text>", "@".repeat(1000)).repeat(390)).into(), "with its text"),
        (
            page(&format!("<style>{}</style>{}", ".a{fill:red}".repeat(20_000), "<path/>".repeat(20_000))).into(),
            "selectors",
        ),
        (b"<html><body/></html>".into(), "<html>"),
        (good[..good.len() - 12].into(), "art.svg:2: the file is cut off"),
        (gzip(good.as_bytes())[..40].into(), "cut off"),
        (page("\n<g></p>").into(), "art.svg:2:"),
        (good.replace("H50", "HNaN").into(), "art.svg:2: \"d\" of this <path> holds NaN"),
        (good.replace("H50", "H1e30").into(), "limit"),
        (good.replace("100 100", "0 100").into(), "viewBox"),
        (page(&("<g>".repeat(100_000) + &"</g>".repeat(100_000))).into(), "nest deeper"),
        (page(&format!(r#"<path id="g0" d="M0 0H1"/>{doubling}"#)).into(), "expand past"),
        (page(&format!(r#"<path id="u0" d="M0 0H1"/>{chain}"#)).into(), "nest deeper"),
        (page(r##"<g id="a"><use href="#a"/></g>"##).into(), "inside itself"),
        (page(&many_points).into(), "points"),
        (page(r#"<path d="M0 0H100" stroke-dasharray="1e-6"/>"#).into(), "points"),
        (format!(r#"<!DOCTYPE svg [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>{good}"#).into(), "entity"),
    ];
    for (bytes, cause) in cases {
        assert_says(sheet(bytes).unwrap_err(), &["art.svg", cause]);
    }
    assert_eq!(read(page(&("<g>".repeat(250) + "<path d='M1 1H9'/>" + &"</g>".repeat(250)))).strokes.len(), 1);
    // What is not drawn is not counted.
    let unseen = r#"<g opacity="0"><path d="M0 0H100" stroke-dasharray="1e-6"/></g><path d="M1 1H9"/>"#;
    assert_eq!(read(page(unseen)).strokes.len(), 1);
    // Lines of one length are not judged by their first letters.
    let line = format!("<text>@{}</text>", " ".repeat(299));
    assert_eq!(read(page(&line.repeat(1000))).strokes.len(), 1000 * read(page(&line)).strokes.len());
}
