//! Filming in colour, beside resvg drawing the same frames as SVG: `cargo bench --bench colour -- [FOLDER]`.
//!
//! Both write 1080p PNG files with the same encoder, on every core. Ours starts from the scene file. resvg is
//! handed each frame finished, with its inbetweens made, its regions found and its ink widened. The
//! scene and the frames are left in the folder, if one is given.

#[path = "../common/mod.rs"]
mod common;
mod stage;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use common::Outcome;
use multiplane::unstable::app::film::{self, Job};
use multiplane::unstable::cel::colour::codes_from_light;
use multiplane::unstable::cel::display_list::DisplayList;
use multiplane::unstable::cel::drawing::Paint;
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::disk::{Inputs, Reader};
use multiplane::unstable::formats::{file, image, png};
use multiplane::unstable::host::{FrameSource, Overrides};
use multiplane::unstable::scene::Scene;
use rayon::prelude::*;
use resvg::tiny_skia::{Pixmap, Transform};

const FRAMES: u32 = 120;
const ROUNDS: usize = 3;
const TARGET: f64 = 4.0;
const SIZE: [u32; 2] = Scene::DEFAULT_SIZE;

/// No plane is tilted, so each has an affine matrix.
fn as_svg(display_list: &DisplayList, folder: &Path) -> Outcome<String> {
    let mut svg = format!("<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}'>", SIZE[0], SIZE[1]);
    let mut planes: Vec<_> = display_list.planes.iter().enumerate().collect();
    planes.sort_by(|a, b| b.1.projection.standoff.total_cmp(&a.1.projection.standoff));
    for (index, placed) in planes {
        let matrix = placed.projection.screen_from_cel;
        let [a, b, _, c, d, _, e, f, _] = (matrix / matrix.z_axis.z).to_cols_array();
        write!(svg, "<g transform='matrix({a} {b} {c} {d} {e} {f})'>")?;
        for page in placed.cel.paintings.iter().map(|placed_image| placed_image.page) {
            let file = folder.join(stage::PAINTINGS[index].0).with_extension("png");
            write!(
                svg,
                "<image x='{}' y='{}' width='{}' height='{}' href='{}'/>",
                page.x0,
                page.y0,
                page.width(),
                page.height(),
                file.display()
            )?;
        }
        for (vector_paint, mark) in placed
            .cel
            .vector_paint
            .iter()
            .flat_map(|vector_paint| vector_paint.marks.iter().map(move |mark| (vector_paint, mark)))
        {
            let Paint::Flat(tone) = mark.paint else { return Err("the figures have no gradients".into()) };
            let [red, green, blue] = codes_from_light(display_list.swatches.tone(tone, &Default::default()));
            write!(svg, "<path fill='rgb({red},{green},{blue})' opacity='{}' d='", mark.opacity)?;
            for polygon in vector_paint.polygons(&mark.area) {
                svg.push('M');
                polygon.iter().try_for_each(|at| write!(svg, "{:.2},{:.2} ", at.x, at.y))?;
            }
            svg += "'/>";
        }
        svg += "</g>";
    }
    Ok(svg + "</svg>")
}

fn by_resvg(svg: &str, path: &Path) -> Outcome<()> {
    let resolvers = usvg::Resolvers::default();
    let tree = usvg::Tree::from_str(svg, &Default::default(), &resolvers)?;
    let mut pixmap = Pixmap::new(SIZE[0], SIZE[1]).ok_or("no pixmap")?;
    resvg::render(&tree, Transform::identity(), &mut pixmap.as_mut());
    Ok(file::write(path, &png::encode(SIZE, pixmap.data().as_chunks().0)?)?)
}

fn pixels(path: &Path) -> Outcome<Vec<u8>> {
    Ok(image::Footage::open(path)?.frame(0)?.into_bytes().into_flattened())
}

fn main() -> Outcome<()> {
    let scratch = tempfile::tempdir()?;
    let folder = common::words().next().map_or(scratch.path().into(), PathBuf::from);
    std::fs::create_dir_all(&folder)?;
    let inputs = Inputs::new([stage::build(&folder, FRAMES)?]);
    let open = || {
        let reader = Arc::new(Reader::new(|warning| eprintln!("warning: {warning}")));
        inputs.open(&reader).map(|scene| (Arc::new(scene), reader))
    };
    let ((scene, reader), viewport, mut display_lists) = (open()?, Viewport::fit(SIZE, SIZE), Vec::new());
    FrameSource::new(scene, reader, viewport, Scene::DEFAULT_FPS)?.run(0..=FRAMES - 1, |_, frame| {
        display_lists.extend(frame.display_lists(Overrides::OFF, &viewport));
        Ok(())
    })?;
    let svgs = display_lists.iter().map(|display_list| as_svg(display_list, &folder)).collect::<Outcome<Vec<_>>>()?;
    drop(display_lists);

    let theirs = |number: usize| folder.join(format!("resvg/{number:04}.png"));
    let ms_a_frame = |work: &dyn Fn() -> Outcome<()>| {
        let started = Instant::now();
        work().map(|()| started.elapsed().as_secs_f64() * 1e3 / f64::from(FRAMES))
    };
    let (job, mut ratios) = (Job { output: folder.join("ours/%04d.png"), ..Job::default() }, Vec::new());
    println!("ms a frame:  ours   resvg   of which decoding the paintings");
    for _ in 0..ROUNDS {
        let ours = ms_a_frame(&|| {
            Ok(open().and_then(|(scene, reader)| film::render(scene, reader, &job, |_, _| {})).map(drop)?)
        })?;
        let resvg =
            ms_a_frame(&|| svgs.par_iter().enumerate().try_for_each(|(number, svg)| by_resvg(svg, &theirs(number))))?;
        let decode = |index: usize| {
            Ok(Pixmap::load_png(folder.join(stage::PAINTINGS[index % 3].0).with_extension("png")).map(drop)?)
        };
        let decoding = ms_a_frame(&|| (0..3 * FRAMES as usize).into_par_iter().try_for_each(decode))?;
        println!("{ours:17.1} {resvg:7.1} {decoding:10.1}");
        ratios.push([resvg / ours, (resvg - decoding) / ours]);
    }
    ratios.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let [whole, undecoded] = ratios[ROUNDS / 2];
    let (ours, reference) = (pixels(&folder.join("ours/0050.png"))?, pixels(&theirs(50))?);
    let apart = ours.iter().zip(&reference).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / ours.len() as f64;
    println!(
        "{whole:.1} times as fast, or {undecoded:.1} if resvg's decoding were free; frame 50 differs by {apart:.2}/255 on average"
    );
    if whole < TARGET || apart > 2.0 {
        Err(format!("the target is {TARGET} times as fast, with the same frames").into())
    } else {
        Ok(())
    }
}
