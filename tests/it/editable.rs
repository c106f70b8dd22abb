//! Frames that are written as art, and planes that are filmed alone.

use kurbo::{ParamCurve, ParamCurveNearest, Point, Shape};
use multiplane::unstable::cel::drawing::fitted;
use multiplane::unstable::formats::image::Footage;
use proptest::prelude::*;

use crate::support::{Folder, assert_says, page, read_png, seeded};

fn figure(x: f64, bend: f64) -> String {
    page(&format!(
        r##"<linearGradient id="g"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>
        <circle cx="{x}" cy="30" r="14" stroke-width="2"/><rect x="{x}" y="55" width="25" height="20" fill="url(#g)"/>
        <path d="M{x} 50q{bend} 20 -20 40" stroke="#207040" stroke-width="3" stroke-linecap="round"/>"##
    ))
}

/// A seeded figure that moves in front of a painting, with `more` settings for the figure's plane.
fn shot(more: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.svg", figure(30.0, -20.0));
    folder.write("b.svg", figure(65.0, 10.0));
    folder.paint("sky.png", [64, 36], |x, y| [120 + x as u8, 150 + 2 * y as u8, 240, 255]);
    let keys = "key = [{ frame = 0, art = 'a.svg', seeds = [{ at = [30, 30], colour = '#f0c040' }] }, { frame = 8, art = 'b.svg' }]";
    let sky = "[[plane]]\nname = 'sky'\ndepth = 30\nkey = [{ frame = 0, art = 'sky.png' }]";
    folder.write(
        "film.toml",
        format!("size = [960, 540]\nlook = 'colour'\n[[plane]]\nname = 'Tom & <Jerry>'\n{keys}\n{more}\n{sky}"),
    );
    folder
}

/// The share of pixels that differ by more than a quarter. Edges differ a little, since SVG blends in sRGB and not in light.
fn unlike(folder: &Folder, names: [&str; 2]) -> f64 {
    let [a, b] = names.map(|name| read_png(&folder.path(name)).1);
    a.iter().zip(&b).filter(|(a, b)| (0..3).any(|part| a[part].abs_diff(b[part]) > 64)).count() as f64 / a.len() as f64
}

#[test]
fn an_editable_frame_looks_like_the_colour_frame_in_librsvg_and_when_it_is_read_back() {
    let turned = "move = [{ frame = 0, rotation = [50, 10, 20], scale = [1.3, 0.8] }]";
    let bent = "bone = [{ name = 'a', from = [40, 20], to = [40, 50] }, { name = 'b', parent = 'a', to = [30, 90] }]\n\
        pose = [{ frame = 0, angles = { b = 8 } }]";
    for (more, frame) in [
        ("", 0),
        ("", 3),
        (turned, 0),
        (turned, 5),
        (bent, 4),
        ("ink = '#800080'\nmove = [{ frame = 0, tint = '#ff8080' }]", 3),
    ] {
        let folder = shot(more);
        folder.run(&format!("render film.toml -o frame.png --frames {frame}")).succeeds();
        folder.run(&format!("render film.toml -o frame.svg --editable --frames {frame}")).succeeds();
        folder.tool("rsvg-convert", "frame.svg -b white -o rsvg.png");
        folder.run("render frame.svg --as keys --look colour --size 960x540 -o back.png").succeeds();
        for other in ["rsvg.png", "back.png"] {
            assert!(unlike(&folder, ["frame.png", other]) < 0.002, "{other} of frame {frame} with {more}");
        }
    }
}

#[test]
fn lines_stay_a_few_curves_in_named_layers_and_only_paintings_are_images() {
    let folder = shot("");
    folder.run("render film.toml -o %d.svg --editable --frames 0-4").succeeds();
    for name in ["0.svg", "4.svg"] {
        let text = folder.read(name);
        let xml = usvg::roxmltree::Document::parse(&text).unwrap();
        let layers = Vec::from_iter(xml.descendants().filter(|node| node.has_attribute("data-name")));
        assert_eq!(
            Vec::from_iter(layers.iter().map(|layer| layer.attribute("data-name").unwrap())),
            ["background", "sky", "Tom & <Jerry>"]
        );
        let tags =
            |layer: usize, tag: &str| Vec::from_iter(layers[layer].descendants().filter(|node| node.has_tag_name(tag)));
        assert_eq!([tags(1, "image").len(), tags(2, "image").len(), tags(2, "path").len()], [1, 0, 3], "{name}");
        let curves = |path: &usvg::roxmltree::Node| path.attribute("d").unwrap().matches(['C', 'Q', 'L']).count();
        assert!(tags(2, "path").iter().all(|path| curves(path) <= 10), "{text}");
        assert_says(&text, &["#f0c040", "stroke=\"#207040\"", "stroke-width=\"16.", "linearGradient"]);
    }
    folder.run("render film.toml -o out.png --editable").fails(2, &["--editable is for an .svg"]);
}

#[test]
fn a_plane_is_filmed_alone_and_a_rough_is_not_filmed() {
    let folder = shot("rough = true");
    folder.write("film.toml", folder.read("film.toml").replace("Tom & <Jerry>", "tom"));
    let pixels = |arguments: &str| {
        folder.run(&format!("render film.toml -o out.png --alpha {arguments}")).succeeds();
        Footage::open(&folder.path("out.png")).unwrap().frame(0).unwrap().into_bytes()
    };
    let (whole, alone, head) = (pixels(""), pixels("--plane tom"), 162 * 960 + 372);
    assert_eq!((alone[head], alone[0][3]), ([0xf0, 0xc0, 0x40, 255], 0));
    assert!(whole[head][2] > 230 && whole == pixels("--plane sky"));
    folder.run("render film.toml -o out.png --plane skye").fails(2, &["no plane \"skye\"", "did you mean \"sky\""]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn fitted_curves_keep_within_their_tolerance_of_the_line(turns in prop::collection::vec((-0.9..0.9_f64, 0.0..30.0_f64), 1..60)) {
        let steps = turns.iter().scan((Point::ZERO, 0.0), |(at, heading), (turn, length)| {
            *heading += turn.powi(3);
            *at += kurbo::Vec2::from_angle(*heading) * *length;
            Some(*at)
        });
        let line = Vec::from_iter([Point::ZERO].into_iter().chain(steps));
        let (curve, straight) = (fitted(line.clone(), 0.5), multiplane::unstable::cel::drawing::Stroke::through(line.clone()).curve);
        for (from, to) in [(&curve, &straight), (&straight, &curve)] {
            for at in from.segments().flat_map(|segment| (0..=16).map(move |step| segment.eval(f64::from(step) / 16.0))) {
                let apart = to.segments().map(|segment| segment.nearest(at, 1e-4).distance_sq.sqrt()).fold(f64::MAX, f64::min);
                prop_assert!(apart < 0.75, "{apart} at {at} of {}", curve.bounding_box());
            }
        }
    }
}
