//! 3-D scenes on planes.

use glam::{DVec2, DVec3};
use multiplane::unstable::formats::polylines::OutputLine;

use crate::rostrum::{WHITE, plane};
use crate::support::{Folder, assert_at, assert_near, assert_says, length, lines, lines_at_rate, page};

/// Two units a side, about the origin.
const CUBE: &str = "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n\
    f 5 6 7 8\nf 2 1 4 3\nf 1 5 8 4\nf 6 2 3 7\nf 8 7 3 4\nf 1 2 6 5\n";
/// At 90° a page of 400 pixels has a focal length of 200.
const CAMERA: &str = "camera = [{ frame = 0, position = [3, 2, 6], fov = 90 }]";

fn seen(point: DVec3) -> DVec2 {
    let off = point - DVec3::new(3.0, 2.0, 6.0);
    DVec2::splat(200.0) + DVec2::new(off.x, -off.y) * 200.0 / -off.z
}

fn drawn(folder: &Folder, text: &str) -> Vec<OutputLine> {
    lines(&folder.scene(&format!("size = [400, 400]\n{text}")).unwrap(), 0)
}

fn ball(rings: usize) -> String {
    let around = 2 * rings;
    let point = |at: usize| {
        let [down, round] = [at / around, at % around].map(|step| std::f64::consts::PI * step as f64 / rings as f64);
        let radius = if (1..rings).contains(&(at / around)) { down.sin() } else { 0.0 };
        format!("v {} {} {}\n", radius * round.cos(), down.cos(), radius * round.sin())
    };
    let face = |at: usize| {
        let next = at - at % around + (at + 1) % around;
        format!("f {} {} {} {}\n", at + 1, next + 1, next + around + 1, at + around + 1)
    };
    (0..(rings + 1) * around).map(point).chain((0..rings * around).map(face)).collect()
}

#[test]
fn a_cube_shows_nine_edges_and_as_a_wireframe_twelve() {
    let folder = Folder::new();
    folder.write("cube.obj", CUBE);
    let corners: Vec<_> =
        (0..8).map(|bits| DVec3::from([1, 2, 4].map(|bit| if bits & bit > 0 { 1.0 } else { -1.0 }))).collect();
    let edges = corners
        .iter()
        .flat_map(|&a| corners.iter().map(move |&b| [a, b]))
        .filter(|[a, b]| (b - a).element_sum() == 2.0 && a.distance(*b) == 2.0);
    let total = |is_counted: fn(&[DVec3; 2]) -> bool| {
        edges.clone().filter(is_counted).map(|[a, b]| seen(a).distance(seen(b))).sum::<f64>()
    };
    let solid = drawn(&folder, &plane("cube.obj", CAMERA));
    assert_near(length(&solid), total(|[start, _]| *start != DVec3::NEG_ONE), 4.0);
    assert!(solid.iter().flat_map(|piece| &piece.points).all(|at| at.distance(seen(DVec3::NEG_ONE)) > 5.0));
    assert_near(
        length(&drawn(&folder, &plane("cube.obj", &format!("wireframe = true\n{CAMERA}")))),
        total(|_| true),
        0.01,
    );
}

#[test]
fn a_ball_shows_only_its_outline() {
    let folder = Folder::new();
    folder.write("ball.obj", ball(48));
    let pieces = drawn(&folder, &plane("ball.obj", "camera = [{ frame = 0, position = [0, 0, 2], fov = 90 }]"));
    // From two radii away, its edge is 30° off the axis.
    let radius = 200.0 * 30_f64.to_radians().tan();
    pieces
        .iter()
        .flat_map(|piece| &piece.points)
        .for_each(|at| assert_near(at.distance(DVec2::splat(200.0)), radius, 0.6));
    assert_near(length(&pieces), std::f64::consts::TAU * radius, 15.0);
}

#[test]
fn a_model_hides_its_own_lines_and_those_of_planes_behind() {
    let folder = Folder::new();
    folder.write("pierced.obj", format!("{CUBE}v -4 0 -2\nv 4 0 -2\nl 9 10\n"));
    folder.write("line.svg", page("<path d='M0 45H100'/>"));
    let front = "camera = [{ frame = 0, position = [0, 0, 6], fov = 90 }]";
    let pieces = drawn(&folder, &[plane("line.svg", "depth = 20"), plane("pierced.obj", front)].concat());
    for (y, whole) in [(200.0, 200.0), (180.0, 400.0)] {
        let level: Vec<_> =
            pieces.iter().filter(|piece| piece.points.iter().all(|at| (at.y - y).abs() < 0.01)).cloned().collect();
        assert_eq!(level.len(), 2);
        assert_near(length(&level), whole - 80.0, 2.5);
    }
}

#[test]
fn a_model_alone_is_framed_and_turned_whatever_its_size() {
    let folder = Folder::new();
    for scale in ["e-3", "e4"] {
        folder.write("cube.obj", CUBE.lines().map(|line| if line.starts_with('v') { line.replace('1', &format!("1{scale}")) } else { line.into() } + "\n").collect::<String>());
        let scene = folder.open("cube.obj").unwrap();
        let frames = lines_at_rate(scene, 2.0, 0..=3);
        for points in frames.iter().map(|pieces| Vec::from_iter(pieces.iter().flat_map(|piece| &piece.points).copied()))
        {
            let [low, high] = [DVec2::min, DVec2::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
            assert!(low.y > 20.0 && high.y < 1060.0 && high.y - low.y > 600.0, "{low} {high}");
            assert_at(low.midpoint(high), [960.0, 540.0], 90.0);
        }
        assert_ne!(frames[0], frames[1]);
    }
}

#[test]
fn in_colour_it_is_shaded_and_inked() {
    let folder = Folder::new();
    folder.write("cube.obj", format!("mtllib cube.mtl\nusemtl red\n{CUBE}"));
    folder.write("cube.mtl", "newmtl red\nKd 1 0 0\n");
    let still =
        folder.still(&format!("size = [400, 400]\n{}", plane("cube.obj", &format!("ink = '#0000ff'\n{CAMERA}"))));
    let at = |point: DVec3| still.at(seen(point).x as usize, seen(point).y as usize);
    let [top, front, side] = [DVec3::Y, DVec3::Z, DVec3::X].map(at);
    assert!(
        top[0] > front[0] && front[0] > side[0] + 30 && [top, front, side].iter().all(|face| face[1..] == [0, 0]),
        "{top:?} {front:?} {side:?}"
    );
    assert!(at(DVec3::new(1.0, 0.0, 1.0) - 1e-4)[2] > 100);
    still.shows(390, 10, WHITE);
}

#[test]
fn a_walk_goes_on_and_mistakes_name_their_line() {
    let folder = Folder::new();
    folder.write("walk.bvh", include_str!("../../scenes/walker/walk.bvh"));
    let scene = folder.scene(&format!("size = [300, 300]\nfps = 30\nframes = 200\n{}", plane("walk.bvh", ""))).unwrap();
    assert!(lines(&scene, 3) != lines(&scene, 10) && !lines(&scene, 190).is_empty());
    folder.write("scene.toml", plane("walk.bvh", "clip = 'run'"));
    folder.run("check scene.toml").fails(1, &["scene.toml:3", "walk.bvh", "no clip \"run\""]);
    folder.run("render scene.toml -o out.svg").fails(1, &["scene.toml:3", "no clip \"run\""]);
    folder.write("art.svg", page(""));
    assert_says(
        folder.scene(&plane("art.svg", "wireframe = true")).unwrap_err(),
        &["scene.toml:1", "wireframe is for 3-D scenes"],
    );
    assert_says(
        folder.scene("[[plane]]\nfountain = { rate = 1e6, life = 9 }").unwrap_err(),
        &["scene.toml:2", "limit"],
    );
}

#[test]
fn no_ink_strays_outside_a_model() {
    let folder = Folder::new();
    folder.write("ball.obj", ball(24));
    for distance in [2.0_f64, 2.17, 2.31, 2.5, 2.66, 2.9, 3.3, 3.8] {
        let still = folder
            .still(&plane("ball.obj", &format!("camera = [{{ frame = 0, position = [0, 0, {distance}], fov = 90 }}]")));
        assert!(still.count(WHITE) < still.pixels.len(), "nothing is drawn from {distance}");
        let radius = 100.0 * distance.recip().asin().tan();
        assert!(
            still.places().all(|(at, pixel)| pixel == WHITE || at.distance(DVec2::splat(100.0)) < radius + 2.5),
            "{distance}"
        );
    }
}
