//! The tools that paint a backdrop, their eraser, and the colour picker.

use std::collections::BTreeMap;

use egui::{Color32, ColorImage, Painter, TextureHandle, TextureOptions};
use glam::Vec2;
use kurbo::{Point, Rect};

use super::{Gesture, PlaneOnScreen, ToolTarget, Touch, ViewCamera};
use crate::app::studio::board::TILE;
use crate::app::studio::keying::is_running;
use crate::app::studio::tool_settings::ChosenColour;
use crate::app::studio::{Brush, Edit, Implement, Studio, StudioCommand, UnsavedArt, WetStroke};
use crate::cel::colour::codes_from_light;
use crate::cel::display_list::Look;
use crate::cel::drawing::Pigment;
use crate::scene::Art;

struct PaintGesture {
    target: ToolTarget,
    sheet: PlaneOnScreen,
    load: ChosenColour,
    wet: WetStroke,
    /// The colour in which to show the unfinished stroke. For the eraser, it is the background colour.
    shown: [u8; 3],
    textures: BTreeMap<[usize; 2], TextureHandle>,
}

fn pixel(at: Point) -> Vec2 {
    Vec2::new(at.x as f32, at.y as f32)
}

/// Paint goes on the chosen plane if that is a painting, and otherwise on a backdrop, which is made if there is none.
pub fn press(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    let implement = studio.tool_settings.tool.implement().unwrap_or(Implement::Eraser);
    studio.find_plane(|art: &Art| art.pictures().is_some(), "backdrop", StudioCommand::AddBackdrop)?;
    let target = studio.settle()?;
    let ((sheet, at), load, scene) =
        (studio.aim(eye, target, touch)?, studio.tool_settings.paint.clone(), studio.scene().clone());
    let art = &scene.art[scene.planes[target.plane].art_of_drawing(target.key)];
    if is_running(art) {
        studio.say("Footage cannot be painted on. Add a backdrop in front of it");
        return None;
    }
    let size = art.pictures()?.size;
    let brush = Brush {
        implement,
        radius: studio.tool_settings.width_on(sheet.page) as f32 / 2.0,
        opacity: studio.tool_settings.opacity,
    };
    let background = codes_from_light(scene.palette.at(studio.frame()).light(scene.colour_settings.background));
    let shown = if implement == Implement::Eraser { background } else { studio.colour_of(&load) };
    studio.look = Look::Colour;
    Some(Box::new(PaintGesture {
        target,
        sheet,
        load,
        wet: WetStroke::new(brush, size, pixel(at), touch.pressure),
        shown,
        textures: BTreeMap::new(),
    }))
}

impl Gesture for PaintGesture {
    fn drag(&mut self, _: &mut Studio, touch: Touch) {
        self.sheet.under(touch.at).into_iter().for_each(|at| self.wet.move_to(pixel(at), touch.pressure));
    }

    /// A painting from a file is not read until here, so that the start of the stroke does not wait for it.
    fn edit(&self, studio: &mut Studio) -> Option<Edit> {
        self.wet.tiles().next()?;
        let art = studio.layout.art(&studio.history, self.target.plane, self.target.key);
        let UnsavedArt::Board(board) = studio.report(art)? else { return None };
        let is_paint = self.wet.brush.implement != Implement::Eraser;
        let (colour, mut edits) =
            if is_paint { studio.mix(&self.load, self.target.plane, Some(&board)) } else { Default::default() };
        edits.extend(studio.in_colour());
        edits.push(studio.redrawn(self.target, UnsavedArt::Board(board.painted(&self.wet, colour).into()))?);
        Some(Edit::All(edits))
    }

    /// Draws the unfinished stroke. Only the tiles that the pen has just touched are uploaded again.
    fn show(&mut self, painter: &Painter, sheet: &PlaneOnScreen) {
        let colour = Color32::from_rgb(self.shown[0], self.shown[1], self.shown[2]);
        let options = TextureOptions::LINEAR;
        for place in std::mem::take(&mut self.wet.touched) {
            let image =
                ColorImage::new([TILE; 2], self.wet.alphas(place).map(|alpha| colour.gamma_multiply(alpha)).collect());
            match self.textures.get_mut(&place) {
                Some(texture) => texture.set_partial([0; 2], image, options),
                None => drop(self.textures.insert(place, painter.ctx().load_texture("wet paint", image, options))),
            }
        }
        for ([x, y], texture) in &self.textures {
            let tile = Rect::from_origin_size(((x * TILE) as f64, (y * TILE) as f64), (TILE as f64, TILE as f64));
            sheet.mesh(texture.id(), tile, 1, Color32::WHITE).map(|mesh| painter.add(mesh));
        }
    }
}

/// Picks the colour of the chosen plane's art under the pointer, or the palette entry to which that colour is tied.
pub fn pick(studio: &mut Studio, eye: &ViewCamera, touch: Touch) -> Option<Box<dyn Gesture>> {
    let target = studio.target()?;
    let ((sheet, at), art) =
        (studio.aim(eye, target, touch)?, studio.layout.art(&studio.history, target.plane, target.key));
    let colour = match studio.report(art)? {
        UnsavedArt::Board(board) => {
            Some(board.pixel(at.x, at.y)).filter(|pixel| pixel[3] > 0).map(|[colour @ .., _]| colour)
        }
        UnsavedArt::Sketch(sketch) => {
            sketch.figure_at(at, 4.0 * sheet.point_at(at)).and_then(|figure| sketch.figures[figure].colour())
        }
    };
    let Some(colour) = colour else {
        studio.say("The chosen plane has no paint there");
        return None;
    };
    let ties = &studio.scene().planes[target.plane].style.ties;
    let entry = studio.entries().into_iter().find(|&(_, entry)| ties.contains(&(colour, Pigment::Entry(entry))));
    *studio.tool_settings.load() = ChosenColour { entry: entry.map(|(name, _)| name), colour };
    None
}
