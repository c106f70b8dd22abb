//! What is known of a painting or of footage before any of it is decoded.

use std::path::Path;
use std::sync::Arc;

use kurbo::Rect;

use crate::cel::drawing::{PageMeasure, PageUnit};
use crate::cel::painting::Indexing;
use crate::formats::{image, numbering};

/// The files, size and timing of a painting (one picture) or of footage (several pictures, shown in turn).
#[derive(Clone, Debug)]
pub struct Pictures {
    /// Either one file that holds all the pictures, or one file for each picture.
    pub files: Arc<[Arc<Path>]>,
    /// The size of the first picture, in pixels.
    pub size: [u32; 2],
    pub page: Rect,
    pub unit: PageUnit,
    /// The time at which each picture ends, in seconds. It is empty for a still.
    ends: Arc<[f64]>,
    pub indexing: Option<Indexing>,
    pub is_tiled: bool,
}

impl Pictures {
    /// `header` is that of the first file. `rate` is in pictures a second, and overrides an animated file's own delays.
    /// Without it, an image sequence and the pages of a document run at `fps`.
    pub fn new(files: Arc<[Arc<Path>]>, header: &image::ImageHeader, rate: Option<f64>, fps: f64) -> Self {
        let each = rate.unwrap_or(fps).recip();
        let delays = match header.pages {
            _ if files.len() > 1 => {
                let frames = numbering::frames_of(&files);
                frames.windows(2).map(|pair| (pair[1] - pair[0]) as f64 * each).chain([each]).collect()
            }
            pages @ 2.. => vec![each; pages],
            _ => Vec::from_iter(header.delays_seconds.iter().map(|&delay| rate.map_or(delay, f64::recip))),
        };
        let mut passed = 0.0;
        let ends = delays.into_iter().map(|delay| {
            passed += delay;
            passed
        });
        let PageMeasure { size, unit } = header.measure();
        Self {
            size: header.size,
            page: size.to_rect(),
            unit,
            ends: ends.collect(),
            files,
            indexing: None,
            is_tiled: false,
        }
    }

    pub fn measure(&self) -> PageMeasure {
        PageMeasure { size: self.page.size(), unit: self.unit }
    }

    /// One picture that is in no file.
    pub fn unsaved(size: [u32; 2]) -> Self {
        let page = Rect::new(0.0, 0.0, size[0].into(), size[1].into());
        Self { size, page, unit: PageUnit::Unknown, ends: [].into(), files: [].into(), indexing: None, is_tiled: false }
    }

    pub fn count(&self) -> usize {
        self.ends.len().max(1)
    }

    /// The time that the footage takes to play once, which is zero for a still.
    pub fn seconds(&self) -> f64 {
        self.ends.last().copied().unwrap_or_default()
    }

    /// The index of the picture that shows `seconds` after the start. Footage loops.
    pub fn at(&self, seconds: f64) -> usize {
        let within = (seconds.max(0.0) + 1e-6) % self.seconds();
        self.ends.partition_point(|&end| end <= within).min(self.count() - 1)
    }

    /// The file that holds `picture`, and the picture's frame number within that file.
    pub fn place(&self, picture: usize) -> (&Arc<Path>, usize) {
        if self.files.len() > 1 { (&self.files[picture], 0) } else { (&self.files[0], picture) }
    }
}
