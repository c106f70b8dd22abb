//! Paintings: pictures made of pixels, made ready to be shown at any size.
//!
//! A [`Raster`] from a file becomes a [`Painting`], which holds its mipmaps and an [`OpacityTable`]. [`Indexing`] and
//! [`Quantiser`] give it a palette, and [`relit`] recolours it when its tied colours change.

mod index;
mod levels;
mod pairs;
mod quantise;
mod raster;
mod relight;
mod silhouette;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::DVec2;

use super::model::ViewedModel;

pub use index::Indexing;
pub use levels::{CURVE, MipLevel};
pub use quantise::{Dot, Quantiser};
pub use raster::{Cycle, Indexed, Raster, Samples};
pub use relight::relit;
pub use silhouette::{Cover, OpacityTable};

/// The mipmaps of a raster from some size down, without its clear margins. Each level is half the size of the last.
#[derive(Debug)]
pub struct Painting {
    pub texels: Texels,
    /// The levels, largest first. There is at least one.
    pub levels: Vec<MipLevel>,
    /// How many times the raster was shrunk by √2 to make the first level. These half steps keep a plane that faces the
    /// observer close to one level's own size, so that it need not mix two levels.
    pub shrink: u32,
    /// The corners of the part that is kept, as shares of the way across and down the raster.
    pub kept: [DVec2; 2],
    /// Where the first level is clear and where it is opaque.
    pub silhouette: OpacityTable,
    /// The model that the painting is a picture of, if the adapter is to draw it. Its levels then have no bytes, and its
    /// `silhouette` says nothing.
    pub model: Option<ViewedModel>,
    /// The shape of that model, once the processor has needed it.
    shape: OnceLock<Arc<Painting>>,
    serial: u64,
}

fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    SERIAL.fetch_add(1, Ordering::Relaxed)
}

/// What a level's bytes hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Texels {
    /// Linear light times alpha, stored with sRGB's curve, and then alpha.
    Srgb,
    /// Linear light times alpha, and then alpha, in half floats.
    Half,
    /// Two palette indices, the second one's share, and alpha. Reduced levels and [`Indexing::Around`] mix the two.
    Paired { colours: Vec<[u8; 3]>, cycles: Vec<Cycle> },
}

impl Texels {
    pub fn bytes_each(&self) -> usize {
        if *self == Self::Half { 8 } else { 4 }
    }
}

impl Painting {
    /// Builds the mipmaps of a raster. A painting that `is_tiled` keeps its clear margins.
    pub fn new(raster: Raster, shrink: u32, indexing: Option<&Indexing>, is_tiled: bool) -> Self {
        let size = raster.size;
        let (texels, whole) = match indexing {
            Some(indexing) => {
                let (colours, texels) = indexing.apply(raster);
                (Texels::Paired { colours, cycles: Vec::new() }, MipLevel { size, bytes: texels.into_flattened() })
            }
            None => levels::first(raster),
        };
        let [low, high] = if is_tiled { [[0; 2], size] } else { whole.painted_part(&texels) };
        let (mut levels, mut level, mut halved) = (Vec::new(), whole.cropped(&texels, low, high), 0);
        if shrink % 2 == 1 {
            level = levels::reduce(&level, &texels, std::f64::consts::SQRT_2);
        }
        while level.size != [1; 2] {
            let next = levels::reduce(&level, &texels, 2.0);
            levels.extend(Some(std::mem::replace(&mut level, next)).filter(|_| halved >= shrink / 2));
            halved += 1;
        }
        levels.push(level);
        Self {
            silhouette: OpacityTable::new(&levels[0], &texels),
            texels,
            levels,
            shrink,
            kept: [low, high].map(|corner| DVec2::from(corner.map(f64::from)) / DVec2::from(size.map(f64::from))),
            model: None,
            shape: OnceLock::new(),
            serial: next_serial(),
        }
    }

    /// The picture of a model, which starts at the corner of the part that the model covers.
    pub fn of_model(model: ViewedModel) -> Self {
        // Its size is rounded up, so that the adapter can use the same texture as the model moves.
        const STEP_PX: u32 = 32;
        // A model is drawn at the size of its plane's nearest part, so it needs few smaller levels.
        const LEVELS: u32 = 3;
        let size = model.size.to_array().map(|side| (side as u32).next_multiple_of(STEP_PX));
        Self {
            texels: Texels::Srgb,
            levels: (0..LEVELS)
                .map(|level| MipLevel { size: size.map(|side| side >> level), bytes: Vec::new() })
                .collect(),
            shrink: 0,
            kept: [DVec2::ZERO, DVec2::ONE],
            silhouette: OpacityTable::default(),
            model: Some(model),
            shape: OnceLock::new(),
            serial: next_serial(),
        }
    }

    /// A painting whose alpha the processor can read: this one, or the shape of its model.
    pub fn readable(self: &Arc<Self>) -> Arc<Self> {
        let Some(model) = &self.model else { return self.clone() };
        let make = || {
            let (texels, level) = levels::first(model.silhouette(self.levels[0].size));
            let silhouette = OpacityTable::new(&level, &texels);
            let (model, shape, serial) = (None, OnceLock::new(), next_serial());
            Arc::new(Self { texels, levels: vec![level], shrink: 0, kept: self.kept, silhouette, model, shape, serial })
        };
        self.shape.get_or_init(make).clone()
    }

    /// A number that identifies this painting, so that the display uploads it once however long it is held.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// The memory that its levels take, for cache budgets.
    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| level.bytes.len()).sum()
    }

    /// The alpha of one of the first level's texels.
    pub fn alpha(&self, [x, y]: [u32; 2]) -> u8 {
        let (level, each) = (&self.levels[0], self.texels.bytes_each());
        levels::alpha(&level.bytes[(y as usize * level.size[0] as usize + x as usize) * each..][..each])
    }
}
