//! The tools' settings, and the colours that they draw and paint with.

use super::{Edit, Implement, PaintBoard, Row, Studio, TablePath};
use crate::cel::colour::{codes_from_light, hex};
use crate::cel::drawing::Pigment;
use crate::cel::limits;

/// A tool on the studio's toolbar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Select,
    Reshape,
    Pen,
    Line,
    Ellipse,
    Eraser,
    Text,
    Guide,
    Arc,
    Seed,
    PaintPen,
    Brush,
    Wash,
    Picker,
    Move,
    Bone,
    Pose,
}

impl Tool {
    pub fn inks(self) -> bool {
        matches!(self, Self::Pen | Self::Line | Self::Ellipse)
    }

    pub fn implement(self) -> Option<Implement> {
        match self {
            Self::PaintPen => Some(Implement::Pen),
            Self::Brush => Some(Implement::Soft),
            Self::Wash => Some(Implement::Wash),
            _ => None,
        }
    }
}

/// The colour that a tool uses: a palette entry by name or, failing that, a fixed colour.
#[derive(Clone, Debug, PartialEq)]
pub struct ChosenColour {
    pub entry: Option<String>,
    pub colour: [u8; 3],
}

/// The current tool, and the settings of all the tools.
pub struct ToolSettings {
    pub tool: Tool,
    /// The tools' diameters in 1920ths of the page's longer side, in the order listed in [`Self::size`].
    sizes: [f64; 6],
    /// How far a line trails the pen, in egui's screen points.
    pub steadying: f64,
    pub opacity: f32,
    pub ink: ChosenColour,
    pub paint: ChosenColour,
    pub has_onion_skins: bool,
    /// Whether a plane that is dragged in depth keeps its size in the frame.
    pub keeps_size: bool,
    pub steadies_takes: bool,
    /// Whether dragging a handle sets a key at the playhead. If not, it places the subject for the whole film.
    pub sets_keys: bool,
    /// Whether a drawing that is exposed from the picker cuts in, with no inbetweens.
    pub holds_exposures: bool,
}

impl Default for ToolSettings {
    fn default() -> Self {
        Self {
            tool: Tool::Pen,
            sizes: [6.0, 320.0, 48.0, 24.0, 260.0, 200.0],
            steadying: 6.0,
            opacity: 1.0,
            ink: ChosenColour { entry: None, colour: [34, 28, 38] },
            paint: ChosenColour { entry: Some("coat".into()), colour: [200, 68, 47] },
            has_onion_skins: true,
            keeps_size: true,
            steadies_takes: true,
            sets_keys: false,
            holds_exposures: true,
        }
    }
}

impl ToolSettings {
    pub const SIZES: std::ops::RangeInclusive<f64> = 0.5..=1200.0;

    /// The size of the current tool, if it has one.
    pub fn size(&mut self) -> Option<&mut f64> {
        let sized = [Tool::Pen, Tool::Reshape, Tool::Eraser, Tool::PaintPen, Tool::Brush, Tool::Wash];
        self.sizes.get_mut(sized.iter().position(|&tool| tool == if self.tool.inks() { Tool::Pen } else { self.tool })?)
    }

    /// The current tool's diameter in the units of `page`.
    pub fn width_on(&mut self, page: kurbo::Rect) -> f64 {
        self.size().map_or(0.0, |size| *size * page.size().max_side() / 1920.0)
    }

    /// The current tool's colour. The ink tools and the select tool share one colour, and the others share another.
    pub fn load(&mut self) -> &mut ChosenColour {
        if self.tool.inks() || self.tool == Tool::Select { &mut self.ink } else { &mut self.paint }
    }
}

impl Studio {
    /// The name and index of each palette entry, in the order written. An entry's name is preferred to its number.
    pub(super) fn entries(&self) -> Vec<(String, usize)> {
        let document = self.document();
        let tables = (0..document.keys(Row::Palette).len())
            .filter_map(|key| document.table(&Row::Palette.key(key).table("colours")));
        let written: Vec<_> = tables.flat_map(|table| table.iter().map(|(name, _)| name)).collect();
        let mut entries: Vec<_> =
            self.scene().palette.index.names.iter().map(|(name, &entry)| (name.clone(), entry)).collect();
        entries.sort_by_key(|(name, entry)| (*entry, name.parse::<usize>().is_ok()));
        entries.dedup_by_key(|(_, entry)| *entry);
        entries.sort_by_cached_key(|(name, _)| written.iter().position(|own| own == name));
        entries
    }

    /// The sRGB value of a chosen colour at the playhead.
    pub(super) fn colour_of(&self, load: &ChosenColour) -> [u8; 3] {
        let palette = &self.scene().palette;
        let entry = load.entry.as_ref().and_then(|name| palette.index.names.get(name));
        entry.map_or(load.colour, |&entry| codes_from_light(palette.at(self.frame()).light(Pigment::Entry(entry))))
    }

    /// The value to put in a plane's art for a chosen colour, and the edits that tie that value to its palette entry.
    /// On a painting that has ties, other colours are tied to themselves, so that they are not relit.
    pub(super) fn mix(&self, load: &ChosenColour, plane: usize, board: Option<&PaintBoard>) -> ([u8; 3], Vec<Edit>) {
        let (palette, ties) = (&self.scene().palette, &self.scene().planes[plane].style.ties);
        let tie = |colour: [u8; 3], to: &str| Edit::set(TablePath::plane(plane).table("ties"), &hex(colour), to);
        let is_free = |colour: &[u8; 3]| ties.iter().all(|(tied, _)| tied != colour);
        let Some((name, &entry)) = load.entry.as_ref().and_then(|name| palette.index.names.get_key_value(name)) else {
            let is_needed = board.is_some() && (1..limits::TIES / 2).contains(&ties.len()) && is_free(&load.colour);
            return (load.colour, Vec::from_iter(is_needed.then(|| tie(load.colour, &hex(load.colour)))));
        };
        if let Some((colour, _)) = ties.iter().find(|(_, pigment)| *pigment == Pigment::Entry(entry)) {
            return (*colour, Vec::new());
        }
        let [red, green, blue] = palette.entries[entry].first;
        let colour = (0..=255).map(|nudge| [red, green, blue ^ nudge]).find(is_free).unwrap_or([red, green, blue]);
        let flats = board.filter(|_| ties.is_empty()).map(PaintBoard::flats).unwrap_or_default();
        (colour, flats.into_iter().map(|flat| tie(flat, &hex(flat))).chain([tie(colour, name)]).collect())
    }
}
