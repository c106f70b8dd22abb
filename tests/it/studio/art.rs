//! The pen, the eraser and the brushes, and the files that they make.

use glam::Vec2;
use kurbo::{ParamCurve, Point, Rect, Shape};
use multiplane::unstable::app::studio::{Brush, Implement, PaintBoard, PenSmoother, Sketch, SketchItem, WetStroke};
use multiplane::unstable::cel::colour::codes_from_light;
use multiplane::unstable::cel::drawing::ShapeKind;
use multiplane::unstable::cel::painting::relit;
use multiplane::unstable::scene::{Art, ArtSource, Unsaved};

use crate::rostrum::{BLUE, RED, WHITE, is_near, plane};
use crate::support::{Folder, assert_near, page, quiet_reader};

fn read(folder: &Folder, text: &str) -> Sketch {
    Sketch::of(
        &quiet_reader()
            .drawing(&Art { crop: false, ..Art::new(ArtSource::File(folder.write("read.svg", text).into())) })
            .unwrap(),
    )
}

fn points(figure: &SketchItem) -> Vec<Point> {
    figure
        .curves()
        .flat_map(|curve| curve.segments())
        .flat_map(|segment| (0..=8).map(move |step| segment.eval(f64::from(step) / 8.0)))
        .collect()
}

fn length(sketch: &Sketch) -> f64 {
    sketch.figures.iter().flat_map(SketchItem::curves).map(|curve| curve.perimeter(1e-3)).sum()
}

#[test]
fn steadying_takes_out_a_tremor_at_any_rate_and_keeps_the_ends() {
    let stray = |steadying: f64, samples: u32| {
        let mut pen = PenSmoother::new(Point::ZERO, 1.0, 2.0, steadying);
        (1..=samples)
            .map(|sample| 400.0 * f64::from(sample) / f64::from(samples))
            .for_each(|x| pen.move_to(Point::new(x, 3.0 * (x * std::f64::consts::PI / 5.0).sin()), 1.0));
        let line = points(&pen.figure(0.05, [0; 3]));
        assert!(line[0] == Point::ZERO && line[line.len() - 1].distance((400.0, 0.0).into()) < 1e-6);
        line.iter().filter(|at| (100.0..300.0).contains(&at.x)).map(|at| at.y.abs()).fold(0.0, f64::max)
    };
    assert_near(stray(0.0, 800), 3.0, 0.1);
    assert!(stray(15.0, 800) < 0.6);
    assert_near(stray(15.0, 800), stray(15.0, 4000), 0.05);
}

#[test]
fn a_line_is_few_curves_that_keep_to_it_and_to_its_corners() {
    let mut pen = PenSmoother::new(Point::new(100.0, 0.0), 1.0, 2.0, 0.0);
    (1..=300).for_each(|step| pen.move_to((kurbo::Vec2::from_angle(f64::from(step) / 100.0) * 100.0).to_point(), 1.0));
    let figure = pen.figure(0.3, [0; 3]);
    assert!(figure.0[0].outlines[0].curve.elements().len() < 40);
    points(&figure).iter().for_each(|at| assert_near(at.to_vec2().length(), 100.0, 0.3));
    let mut pen = PenSmoother::new(Point::ZERO, 1.0, 2.0, 0.0);
    (1..=100).for_each(|step| pen.move_to(Point::new(f64::from(step.min(50)), f64::from(step.max(50) - 50)), 1.0));
    assert!(points(&pen.figure(0.3, [0; 3])).iter().all(|at| at.y.abs() < 1e-6 || (at.x - 50.0).abs() < 1e-6));
}

#[test]
fn pressure_widens_a_line_that_is_still_one_when_it_is_read_back() {
    let mut pen = PenSmoother::new(Point::new(0.0, 50.0), 0.0, 10.0, 0.0);
    (1..=100).for_each(|x| pen.move_to(Point::new(x.into(), 50.0), f64::from(x) / 100.0));
    let dot = PenSmoother::new(Point::new(9.0, 9.0), 1.0, 4.0, 0.0).figure(0.1, RED);
    let sketch = read(&Folder::new(), &Sketch::blank([100; 2]).with([pen.figure(0.1, BLUE), dot]).contents());
    assert_eq!(Vec::from_iter(sketch.figures.iter().map(SketchItem::colour)), [Some(BLUE), Some(RED)]);
    for shape in sketch.figures[0].0.iter() {
        let (ShapeKind::Ink(nib), x) = (shape.tool, shape.outlines[0].curve.bounding_box().center().x) else {
            panic!("it is filled")
        };
        assert_near(f64::from(nib.width) / (1.5 + 0.085 * x), 1.0, 0.1);
    }
}

#[test]
fn the_eraser_takes_just_what_it_passes_over() {
    let ring = Sketch::blank([100; 2]).with([SketchItem::ellipse(Rect::new(10.0, 10.0, 90.0, 90.0), 1.0, [0; 3])]);
    assert!(ring.erased([Point::new(50.0, 40.0), Point::new(50.0, 60.0)], 5.0).is_none());
    let (arc, whole) = (80.0 * (5.0_f64 / 40.0).asin(), std::f64::consts::TAU * 40.0);
    for (bottom, pieces) in [(50.0, 1), (100.0, 2)] {
        let left = ring.erased([Point::new(50.0, 0.0), Point::new(50.0, bottom)], 5.0).unwrap();
        assert_eq!(left.figures.len(), pieces);
        assert_near(length(&left), whole - arc * pieces as f64, 0.1);
    }
    let square = read(&Folder::new(), &page("<path d='M10 10H90V90H10Z' fill='red' stroke='none'/>"));
    let left = square.erased([Point::new(50.0, 0.0), Point::new(50.0, 100.0)], 5.0).unwrap();
    assert_near(left.figures[0].curves().map(|curve| curve.area().abs()).sum(), 70.0 * 80.0, 1.0);
}

#[test]
fn reshaping_pulls_what_is_near_and_leaves_the_rest() {
    let line = SketchItem::line([Point::ZERO, Point::new(400.0, 0.0)], 1.0, [0; 3]).pulled(
        Point::new(200.0, 0.0),
        (0.0, 30.0).into(),
        50.0,
    );
    points(&line)
        .iter()
        .for_each(|at| assert_near(at.y, 30.0 * (1.0 - ((at.x - 200.0) / 50.0).powi(2)).max(0.0).powi(2), 1.5));
}

#[test]
fn an_imported_drawing_looks_the_same_once_it_is_the_studios() {
    let (folder, text) = (Folder::new(), page(
        "<linearGradient id='a'><stop stop-color='red'/><stop offset='1' stop-color='blue' stop-opacity='.5'/></linearGradient>
        <radialGradient id='b' fx='.3'><stop stop-color='white'/><stop offset='1' stop-color='green'/></radialGradient>
        <clipPath id='c'><circle cx='70' cy='70' r='20'/></clipPath>
        <path d='M5 5H60V45H5ZM20 15H40V35H20Z' fill='url(#a)' fill-rule='evenodd' stroke-width='3' paint-order='stroke'/>
        <g opacity='.6' clip-path='url(#c)'><rect x='40' y='55' width='70' height='25' fill='url(#b)'/><rect x='60' y='40' width='9' height='70' fill='teal'/></g>
        <path d='M5 30Q15 20 25 35' transform='scale(1 2.5)' stroke='url(#a)' stroke-width='4' stroke-linecap='square' stroke-dasharray='5 7'/>",
    ));
    folder.write("before.svg", &text);
    folder.write("after.svg", read(&folder, &text).contents());
    assert!(folder.still(&plane("before.svg", "")).furthest_from(&folder.still(&plane("after.svg", ""))) <= 3);
}

/// Along y = 150, and back again.
fn stroked(board: &PaintBoard, implement: Implement, colour: [u8; 3]) -> PaintBoard {
    let mut wet =
        WetStroke::new(Brush { implement, radius: 40.0, opacity: 1.0 }, board.size, Vec2::new(-50.0, 150.0), 1.0);
    wet.move_to(Vec2::new(350.0, 150.0), 1.0);
    if implement != Implement::Soft {
        wet.move_to(Vec2::new(-50.0, 150.0), 1.0);
    }
    board.painted(&wet, colour)
}

#[test]
fn each_implement_has_its_own_edge_and_body() {
    let blank = PaintBoard::blank([300, 290]);
    let across = |board: &PaintBoard| [0.0, 20.0, 38.0, 41.0].map(|off| board.pixel(299.0, 150.0 + off)[3]);
    let [pen, soft, wash] =
        [Implement::Pen, Implement::Soft, Implement::Wash].map(|implement| stroked(&blank, implement, RED));
    assert_eq!((across(&pen), pen.pixel(0.0, 150.0), across(&blank)), ([255, 255, 255, 0], [255, 0, 0, 255], [0; 4]));
    assert!(matches!(across(&soft), [245..=255, 150..=220, 0..=3, 0]), "{:?}", across(&soft));
    assert!(matches!(across(&wash), [60..=95, 60..=95, _, 0]), "{:?}", across(&wash));
    let [once, twice] =
        [&wash, &stroked(&wash, Implement::Wash, RED)].map(|board| 1.0 - f64::from(across(board)[0]) / 255.0);
    assert_near(twice, once * once, 0.01);
    assert_eq!(across(&stroked(&pen, Implement::Eraser, RED)), [0; 4]);
    assert_eq!(PaintBoard::of(soft.contents()).contents(), soft.contents());
}

#[test]
fn a_mixture_is_relit_as_the_same_mixture() {
    let ties = [[[200, 0, 0], [0, 200, 0]], [[0, 0, 200], [200, 200, 200]], [[250, 250, 250], [250, 250, 250]]];
    for (painted, now) in [
        ([200, 0, 0], [0, 200, 0]),
        ([150, 0, 50], [50, 200, 50]),
        ([125, 125, 225], [225, 225, 225]),
        ([250; 3], [250; 3]),
    ] {
        assert!(is_near(codes_from_light(relit(painted, &ties)), now, 1), "{painted:?}");
    }
}

#[test]
fn tied_paint_and_ink_follow_their_entries_whatever_those_start_as() {
    let folder = Folder::new();
    folder.paint("sky.png", [200, 200], |x, _| [(x.clamp(50, 150) - 50) as u8 * 2, 0, 0, 255]);
    folder.write("line.svg", page("<path d='M0 90H100' stroke='#010203' stroke-width='6'/>"));
    let palette =
        "palette = [{ frame = 0, colours = { sun = '#0000ff' } }, { frame = 1, colours = { sun = '#ffffff' } }]\n";
    let planes = [
        plane("sky.png", "depth = 20\nties = { '#c80000' = 'sun', '#000000' = '#000000' }"),
        plane("line.svg", "ties = { '#010203' = 'sun' }"),
    ];
    for (still, sun) in folder.film(&format!("{palette}{}", planes.concat()), 0..=1).iter().zip([BLUE, WHITE]) {
        still.shows(10, 180, sun).shows(190, 50, sun).shows(10, 50, [0; 3]);
        assert!(is_near(still.at(100, 50), sun.map(|code| code / 2), 3), "{:?}", still.at(100, 50));
    }
}

#[test]
fn a_drawing_with_effects_looks_the_same_once_it_has_been_edited_and_saved() {
    use crate::svg_effects::{effects, in_colour, unlike};
    let folder = Folder::new();
    for body in effects() {
        let sketch = read(&folder, &page(&body));
        folder.write("saved.svg", sketch.contents());
        assert!(unlike(&in_colour(&folder, "read.svg"), &in_colour(&folder, "saved.svg")) < 0.005, "{body}");
        assert!(length(&read(&folder, &sketch.contents())) >= 0.99 * length(&sketch), "{body}");
    }
}
