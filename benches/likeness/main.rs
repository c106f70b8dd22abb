//! Every SVG under a folder in the colour look, beside resvg: `cargo bench --bench likeness -- FOLDER`.
//!
//! It fails if one differs and no warning says why.

#[path = "../common/mod.rs"]
mod common;
mod reference;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, mpsc};

use common::{Outcome, corpus};
use multiplane::unstable::app::renderer::Renderer;
use multiplane::unstable::cel::display_list::Look;
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::disk::{Inputs, Reader};
use multiplane::unstable::display::{Exposure, Gpu, Pixels, read_back};
use multiplane::unstable::host::FrameSource;
use reference::{Likeness, by_resvg};

const LONGER_SIDE_PX: f32 = 1024.0;

/// With the warnings.
type Verdict = (Likeness, Vec<String>);

/// `None` if resvg cannot read the file.
fn compare(path: &Path, gpu: &Gpu, display: &mut Option<Renderer>) -> Outcome<Option<Verdict>> {
    let fit = |page: [f32; 2]| page.map(|side| (side * LONGER_SIDE_PX / page[0].max(page[1])).round() as u32);
    let Ok((size, reference)) = by_resvg(&std::fs::read_to_string(path)?, fit) else { return Ok(None) };
    let ((warn, warnings), mut inputs) = (mpsc::channel(), Inputs::new([path]));
    (inputs.scene_options.look, inputs.scene_options.size) = (Some(Look::Colour), Some(size));
    let reader = Arc::new(Reader::new(move |warning| drop(warn.send(warning.cause.clone()))));
    let (scene, viewport) = (Arc::new(inputs.open(&reader)?), Viewport::fit(size, size));
    let old = display.take();
    let display = display.insert(Renderer::new(gpu, &scene, viewport, Pixels::Rgba8, old)?);
    FrameSource::new(scene, reader, viewport, 24.0)?
        .run(0..=0, |_, frame| display.draw(&frame, &Exposure::of_frame(0, 24.0, true)))?;
    let picture: Vec<_> =
        read_back::<[u8; 4]>(gpu, display.monitor())?.into_iter().map(|[colour @ .., _]| colour).collect();
    Ok(Some((Likeness::of(&picture, &reference, size[0] as usize), warnings.try_iter().collect())))
}

fn main() -> Outcome<ExitCode> {
    let folder = common::words().next().map_or("scenes".into(), PathBuf::from);
    let (gpu, mut display, mut counts) = (Gpu::headless()?, None, [0; 4]);
    println!("within 8/255   edges in place");
    for path in corpus::drawings_under(&folder) {
        let name = path.strip_prefix(&folder)?.display();
        let Some((likeness, warnings)) = compare(&path, &gpu, &mut display)? else {
            println!("{:>29}   {name}", "resvg cannot read it");
            counts[3] += 1;
            continue;
        };
        let excuse = if likeness.is_close() { String::new() } else { format!(": {}", warnings.join("; ")) };
        println!("{:11.2}% {:15.2}%   {name}{excuse}", 100.0 * likeness.flat, 100.0 * likeness.edges);
        counts[if likeness.is_close() { 0 } else { 1 + usize::from(warnings.is_empty()) }] += 1;
    }
    let [close, warned, failed, unread] = counts;
    println!("likeness: {close} passed, {failed} failed, {warned} differ with a warning, {unread} not compared");
    Ok(if failed == 0 && close > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
