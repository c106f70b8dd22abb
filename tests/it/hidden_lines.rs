//! Paint that hides lines on the scope.

use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::display::{Exposure, Pixels, Scope, read_back};
use multiplane::unstable::host::{FrameSource, Overrides, ScopeListBuilder};

use crate::support::{Folder, GPU, assert_near, length, lines, page, quiet_reader, read_png};

#[test]
fn paint_hides_the_lines_behind_it_on_the_scope_unless_told_not_to() {
    let folder = Folder::new();
    folder.write("line.svg", page("<path d='M0 50H100'/>"));
    folder.write("ring.svg", page("<circle cx='50' cy='50' r='20'/>"));
    folder.write("disc.svg", page("<circle cx='50' cy='50' r='20' fill='red'/>"));
    folder.paint("patch.png", [100, 100], |x, _| [9, 9, 9, if (30..70).contains(&x) { 255 } else { 0 }]);
    let line_behind = |key: &str, more: &str| {
        let unlined = if key.contains("png") { "points = 0" } else { "" };
        let text = format!(
            "size = [200, 200]\n[[plane]]\ndepth = 20\nkey = [{{ frame = 0, art = 'line.svg' }}]\n[[plane]]\n{unlined}\nkey = [{{ frame = 0, {key} }}]\n{more}"
        );
        let pieces = lines(&folder.scene(&text).unwrap(), 0).into_iter().filter(|piece| piece.points.len() == 2);
        pieces.map(|piece| (piece.points[0].x, piece.points[1].x, piece.opacity)).collect::<Vec<_>>()
    };
    let seeded = "art = 'ring.svg', seeds = [{ at = [50, 50], colour = '#ff0000' }]";
    for key in [seeded, "art = 'disc.svg'", "art = 'patch.png'"] {
        let [left, right] = line_behind(key, "")[..] else { panic!("{key}: {:?}", line_behind(key, "")) };
        [(left.0, 0.0), (left.1, 60.0), (right.0, 140.0), (right.1, 200.0)]
            .into_iter()
            .for_each(|(x, wanted)| assert_near(x, wanted, 1.3));
        assert_eq!([line_behind(key, "hides = false").len(), line_behind(key, "depth = 30").len()], [1; 2]);
        assert_eq!(line_behind(key, "move = [{ frame = 0, opacity = 0.75 }]")[1].2, 0.25);
    }
    assert_eq!(line_behind("art = 'ring.svg'", "").len(), 1);
    // This leaves the seeded ring in scene.toml.
    line_behind(seeded, "");
    folder.run("render scene.toml -o scope.png").succeeds();
    let (width, pixels) = read_png(&folder.path("scope.png"));
    assert!(pixels[100 * width + 100][2] < 20 && pixels[100 * width + 30][2] > 100);
}

#[test]
fn a_drawing_can_hide_its_own_lines_and_a_plane_keep_to_one_look() {
    let folder = Folder::new();
    folder.write(
        "a.svg",
        page("<path d='M0 50H100'/><rect x='40' y='30' width='20' height='40' fill='red'/><path d='M0 60H100'/>"),
    );
    let scene =
        |settings: &str| format!("size = [100, 100]\n[[plane]]\nkey = [{{ frame = 0, art = 'a.svg' }}]\n{settings}");
    let lengths = |settings: &str| {
        let pieces = lines(&folder.scene(&scene(settings)).unwrap(), 0);
        Vec::from_iter(pieces.chunks(1).map(|piece| length(piece).round()))
    };
    assert_eq!(lengths("look = 'scope'"), [100.0, 120.0, 100.0]);
    assert_eq!(lengths("hides = 'all'"), [40.0, 40.0, 120.0, 100.0]);
    assert_eq!(lengths("look = 'colour'"), [0.0; 0]);
    let painted = |settings: &str| folder.still(&scene(settings)).at(50, 40);
    assert_eq!(
        ["hides = 'all'", "look = 'colour'", "look = 'scope'"].map(painted),
        [[255, 0, 0], [255, 0, 0], [255; 3]]
    );
}

/// Dashes along the middle of the page, behind a band that is painted over the middle three fifths of it.
fn dashes_behind(folder: &Folder, band: &str, settings: &str) -> String {
    folder.write("dashes.svg", page(&String::from_iter((0..50).map(|dash| format!("<path d='M{} 50h1'/>", 2 * dash)))));
    folder.write("band.svg", page("<path d='M19.5 0h60v100h-60z' fill='red'/>"));
    folder.paint("band.png", [200, 200], |x, _| [9, 9, 9, if (39..159).contains(&x) { 255 } else { 0 }]);
    let unlined = if band.ends_with("png") { "points = 0" } else { "" };
    format!(
        "size = [800, 800]\n[[plane]]\ndepth = 20\nkey = [{{ frame = 0, art = 'dashes.svg' }}]\n\
         [[plane]]\n{unlined}\nkey = [{{ frame = 0, art = '{band}' }}]\n{settings}"
    )
}

#[test]
fn lines_deep_inside_paint_are_hidden_as_those_at_its_edge_are() {
    let folder = Folder::new();
    for band in ["band.svg", "band.png"] {
        let opacities = |settings: &str| {
            let pieces = lines(&folder.scene(&dashes_behind(&folder, band, settings)).unwrap(), 0);
            Vec::from_iter(pieces.iter().filter(|piece| piece.points.len() == 2).map(|piece| piece.opacity))
        };
        assert_eq!(opacities(""), [1.0; 20], "{band}");
        assert_eq!(opacities("depth = 30"), [1.0; 50], "{band}");
        let veiled = opacities("move = [{ frame = 0, opacity = 0.75 }]");
        assert_eq!(veiled, [&[1.0; 10][..], &[0.25; 30], &[1.0; 10]].concat(), "{band}");
    }
}

#[test]
fn a_scope_with_fewer_pixels_hides_the_same_lines() {
    let folder = Folder::new();
    for band in ["band.svg", "band.png"] {
        let scene = folder.scene(&dashes_behind(&folder, band, "move = [{ frame = 0, intensity = 0 }]")).unwrap();
        let viewport = Viewport::fit(scene.size, scene.size);
        let mut scope = Scope::new(&GPU, viewport, &Default::default(), Pixels::Rgba8).unwrap();
        let mut frame_source = FrameSource::new(scene.into(), quiet_reader(), viewport, 24.0).unwrap();
        let mut builder = ScopeListBuilder::default();
        for resolution in [1.0, 0.5, 0.25] {
            scope.set_resolution(resolution).unwrap();
            let exposure = Exposure::of_frame(0, 24.0, true);
            frame_source
                .run(0..=0, |_, frame| {
                    scope.draw(&builder.build(&frame.place(Overrides::OFF, &viewport), scope.target()), &exposure)
                })
                .unwrap();
            let pixels = read_back::<[u8; 4]>(&GPU, &scope).unwrap();
            let lit = Vec::from_iter((0..50).filter(|dash| pixels[400 * 800 + 16 * dash + 4][2] > 60));
            assert_eq!(lit, Vec::from_iter((0..10).chain(40..50)), "{band} at {resolution}");
        }
    }
}
