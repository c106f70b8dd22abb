//! Stacks several files, or the layers of one file, as planes one behind another.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;

use super::reader::Reader;
use crate::cel::error::Result;
use crate::cel::motion::{Ease, Timing};
use crate::cel::view::Pose;
use crate::scene::{Art, Fit, Plane, Scene};

/// Makes a scene with one plane for each layer, from twice the default depth forward to the default depth, in even
/// steps of parallax. Images share one scale, and stand on the bottom edge of a frame shaped like `shape`.
pub fn stacked(layers: Vec<(String, Art)>, shape: [u32; 2]) -> Scene {
    let (names, art): (Vec<_>, Vec<_>) = layers.into_iter().unzip();
    let all = art.iter().filter_map(|art| Some(art.pictures()?.page)).reduce(|a, b| a.union(b)).unwrap_or_default();
    let view_heights_each = (f64::from(shape[0]) / f64::from(shape[1]) / all.width()).min(all.height().recip());
    let plane = |(index, name)| {
        let depth = Plane::DEFAULT_DEPTH / (0.5 + 0.5 * index as f64 / (art.len() - 1) as f64);
        let plane = Plane::new(name, depth, Timing::new([(0.0, Ease::Smooth)]), vec![index]);
        let Some(pictures) = art[index].pictures() else { return plane };
        let width = pictures.page.width() * view_heights_each * depth * Pose::default().view_height();
        Plane { fit: Fit::Units(width), anchor: [0.5, 1.0], ..plane }
    };
    Scene::new(names.into_iter().enumerate().map(plane).collect(), art)
}

/// Reorders a folder's images if their order by name would hide one behind the others: those with the most paint then
/// go furthest back. This is needed because images are often named for what they show, and not numbered.
pub fn reorder_if_hidden(layers: &mut Vec<(String, Art)>, reader: &Reader) -> Result<()> {
    const MAX_LAYERS: usize = 24;
    const GRID: u32 = 64;
    let number =
        |name: &str| name.split(|letter: char| !letter.is_ascii_digit()).find_map(|digits| digits.parse::<u64>().ok());
    let numbers: HashSet<_> = layers.iter().filter_map(|(name, _)| number(name)).collect();
    let sizes: Option<Vec<_>> = layers.iter().map(|(_, art)| Some(art.pictures()?.size)).collect();
    let Some(sizes) = sizes.filter(|sizes| numbers.len() < sizes.len() && sizes.len() <= MAX_LAYERS) else {
        return Ok(());
    };
    let all = [0, 1].map(|axis| sizes.iter().map(|size| size[axis]).max().unwrap_or(1));
    let painted = |(_, art): &(String, Art)| {
        let raster = reader.raster(art, 0)?;
        let ([width, height], pixels) = (raster.size, raster.into_bytes());
        let is_painted = |spot: u32| {
            let [x, y] =
                [(spot % GRID, all[0]), (spot / GRID, all[1])].map(|(step, side)| (2 * step + 1) * side / (2 * GRID));
            let x = (x + width / 2).checked_sub(all[0] / 2).filter(|&x| x < width)?;
            Some(pixels.get(((y + height).checked_sub(all[1])? * width + x) as usize)?[3] > 127)
        };
        Ok((0..GRID * GRID).filter(|&spot| is_painted(spot) == Some(true)).collect::<HashSet<_>>())
    };
    let spots = layers.par_iter().map(painted).collect::<Result<Vec<_>>>()?;
    let is_out_of_sight = |layer: usize| {
        let seen = spots[layer].iter().filter(|spot| !spots[layer + 1..].iter().any(|nearer| nearer.contains(spot)));
        seen.count() * 50 < spots[layer].len()
    };
    if (0..layers.len()).any(is_out_of_sight) {
        let mut sorted: Vec<_> = std::mem::take(layers).into_iter().zip(spots).collect();
        sorted.sort_by_key(|(_, spots)| std::cmp::Reverse(spots.len()));
        layers.extend(sorted.into_iter().map(|(layer, _)| layer));
    }
    Ok(())
}

/// What a plane made from a file is called.
pub fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
