//! Keeping the coverage of vector paint from one frame to the next.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Canvas, CoverageCells, CoverageTree, ScreenMapping};
use crate::cel::display_list::PlacedCel;

/// A plane whose vector paint is wanted, with where it is on the screen and the part of the screen that is drawn.
pub type PaintOnScreen<'a> = (&'a PlacedCel, ScreenMapping, Canvas);

/// The cells and the trees of the last frame. A key has the paint's address, which the cached value keeps in use.
#[derive(Default)]
pub struct CoverageCache {
    cells: HashMap<(usize, [u64; 9], Canvas), Arc<CoverageCells>>,
    trees: HashMap<usize, Arc<CoverageTree>>,
}

/// Makes `known` hold the values for just the keys that are `wanted`, and returns those. New ones are made in parallel.
fn refresh<K: Copy + Eq + Hash + Send, V: Send + Sync>(
    known: &mut HashMap<K, Arc<V>>,
    wanted: &[Option<K>],
    make: impl Fn(usize) -> Option<V> + Sync,
) -> Vec<Option<Arc<V>>> {
    let mut values: Vec<_> = wanted.iter().map(|key| known.get(key.as_ref()?).cloned()).collect();
    let missing: Vec<_> =
        (0..wanted.len()).filter(|&index| wanted[index].is_some() && values[index].is_none()).collect();
    let made: Vec<_> = missing.par_iter().map(|&index| make(index).map(Arc::new)).collect();
    missing.into_iter().zip(made).for_each(|(index, made)| values[index] = made);
    *known = wanted.iter().zip(&values).filter_map(|(key, value)| Some(((*key)?, value.clone()?))).collect();
    values
}

impl CoverageCache {
    /// The cells of each plane that has vector paint. They are made again whenever the paint changes or moves.
    pub fn cells(&mut self, planes: &[Option<PaintOnScreen>]) -> Vec<Option<Arc<CoverageCells>>> {
        let key = |plane: &Option<PaintOnScreen>| {
            let (placed, mapping, canvas) = plane.as_ref()?;
            let matrix = mapping.screen_from_cel.to_cols_array().map(f64::to_bits);
            Some((Arc::as_ptr(placed.cel.vector_paint.as_ref()?).addr(), matrix, *canvas))
        };
        refresh(&mut self.cells, &Vec::from_iter(planes.iter().map(key)), |index| {
            let (placed, mapping, canvas) = planes[index].as_ref()?;
            let paint = placed.cel.vector_paint.as_ref()?;
            Some(placed.meter.time(|| CoverageCells::new(paint, mapping, *canvas)))
        })
    }

    /// The tree of each plane whose vector paint is that of a key. It lasts for as long as that paint is shown.
    pub fn trees(&mut self, planes: &[Option<&PlacedCel>]) -> Vec<Option<Arc<CoverageTree>>> {
        let held = |index: usize| {
            let paint = planes[index]?.cel.vector_paint.as_ref()?;
            Some((paint, paint.held_tolerance?))
        };
        let keys = (0..planes.len()).map(|index| Some(Arc::as_ptr(held(index)?.0).addr()));
        refresh(&mut self.trees, &Vec::from_iter(keys), |index| {
            let (paint, tolerance) = held(index)?;
            Some(planes[index]?.meter.time(|| CoverageTree::new(paint, tolerance)))
        })
    }
}
