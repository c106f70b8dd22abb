//! Filming small scenes in colour, and looking at the pixels.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock, Mutex};

use multiplane::unstable::cel::colour::{decode, encode};
use multiplane::unstable::cel::display_list::Look;
use multiplane::unstable::cel::view::Viewport;
use multiplane::unstable::disk::{Inputs, Reader};
use multiplane::unstable::display::{ColourRenderer, Pixels, read_back};
use multiplane::unstable::formats::png;
use multiplane::unstable::host::{FrameSource, Overrides};

use crate::support::{Folder, GPU};

pub const WHITE: [u8; 3] = [255; 3];
pub const BLACK: [u8; 3] = [0; 3];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

/// One for every test, so that each shader is compiled once.
static DISPLAY: LazyLock<Mutex<ColourRenderer>> =
    LazyLock::new(|| ColourRenderer::new(&GPU, Viewport::fit([1; 2], [1; 2]), Pixels::Rgba8, false).into());

#[derive(Clone, PartialEq)]
pub struct Still {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

pub fn is_near(a: [u8; 3], b: [u8; 3], most: u8) -> bool {
    (0..3).all(|channel| a[channel].abs_diff(b[channel]) <= most)
}

impl Still {
    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    #[track_caller]
    pub fn shows(&self, x: usize, y: usize, colour: [u8; 3]) -> &Self {
        assert!(is_near(self.at(x, y), colour, 1), "at {x}, {y} there is {:?} and not {colour:?}", self.at(x, y));
        self
    }

    pub fn count(&self, colour: [u8; 3]) -> usize {
        self.pixels.iter().filter(|&&pixel| is_near(pixel, colour, 2)).count()
    }

    /// Each pixel with its centre.
    pub fn places(&self) -> impl Iterator<Item = (glam::DVec2, [u8; 3])> {
        let centre = |at: usize| glam::DVec2::new((at % self.width) as f64, (at / self.width) as f64) + 0.5;
        self.pixels.iter().enumerate().map(move |(at, &pixel)| (centre(at), pixel))
    }

    /// The light of one channel along a row.
    pub fn row(&self, y: usize, channel: usize) -> Vec<f64> {
        (0..self.width).map(|x| decode(f64::from(self.at(x, y)[channel]) / 255.0)).collect()
    }

    pub fn furthest_from(&self, other: &Self) -> u8 {
        crate::support::difference(self.pixels.as_flattened(), other.pixels.as_flattened()).0
    }
}

pub fn code(light: f64) -> u8 {
    (encode(light) * 255.0).round() as u8
}

impl Folder {
    /// Some frames of the inputs in colour, and the warnings.
    pub fn film_inputs(&self, mut inputs: Inputs, frames: RangeInclusive<u32>) -> (Vec<Still>, String) {
        let warnings = Arc::new(Mutex::new(String::new()));
        let said = warnings.clone();
        let reader = Arc::new(Reader::new(move |warning| *said.lock().unwrap() += &format!("{warning}\n")));
        inputs.scene_options.look = Some(Look::Colour);
        let scene = Arc::new(inputs.open(&reader).unwrap());
        let (viewport, mut stills) = (Viewport::fit(scene.size, scene.size), Vec::new());
        let mut frame_source = FrameSource::new(scene.clone(), reader, viewport, scene.fps).unwrap();
        let mut develop = |instants: &[_]| {
            let mut display = DISPLAY.lock().unwrap();
            display.refit(viewport, multiplane::unstable::cel::screen::Canvas::whole(viewport.size));
            display.draw(instants)?;
            let pixels = read_back::<[u8; 4]>(&GPU, &*display)?.into_iter().map(|[colour @ .., _]| colour).collect();
            stills.push(Still { width: scene.size[0] as usize, pixels });
            Ok(())
        };
        frame_source.run(frames, |_, frame| develop(&frame.display_lists(Overrides::OFF, &viewport))).unwrap();
        (stills, warnings.lock().unwrap().clone())
    }

    /// Of a scene that is 200 pixels square, unless it says otherwise.
    pub fn film_with_warnings(&self, text: &str, frames: RangeInclusive<u32>) -> (Vec<Still>, String) {
        let size = if text.contains("size =") { "" } else { "size = [200, 200]\n" };
        self.film_inputs(Inputs::new([self.write("scene.toml", format!("{size}{text}"))]), frames)
    }

    #[track_caller]
    pub fn film(&self, text: &str, frames: RangeInclusive<u32>) -> Vec<Still> {
        let (stills, warnings) = self.film_with_warnings(text, frames);
        assert_eq!(warnings, "");
        stills
    }

    #[track_caller]
    pub fn still(&self, text: &str) -> Still {
        self.film(text, 0..=0).remove(0)
    }

    pub fn paint(&self, name: &str, size @ [width, height]: [u32; 2], pixel: impl Fn(u32, u32) -> [u8; 4]) {
        let mut bytes = Vec::new();
        png::write(&mut bytes, size, (0..width * height).map(|at| pixel(at % width, at / width)).collect(), true, None)
            .unwrap();
        self.write(name, bytes);
    }

    pub fn paint_flat(&self, name: &str, [red, green, blue]: [u8; 3]) {
        self.paint(name, [8, 8], |_, _| [red, green, blue, 255]);
    }
}

/// A plane with one key, and any `more` of its own table.
pub fn plane(art: &str, more: &str) -> String {
    format!("[[plane]]\nkey = [{{ frame = 0, art = '{art}' }}]\n{more}\n")
}
