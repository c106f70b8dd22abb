//! Finds where a rough's lines are so crowded that the faces between them are too small to see, and leaves out the lines
//! that are buried there. What is left of each mass of lines is its rim, whose size does not grow with their number.

use glam::{DVec2, IVec2, Vec2};

use super::gaps::{Bridge, FlatStroke, StrokePlace};
use crate::animate::spatial::Segment;

/// The number of cells along the page's longer side.
const CELLS: i32 = 512;
/// A cell is crowded if this many lines cross it. Its faces are then narrower than a pixel of a 1,500-pixel page.
const CROWDED_LINES: f32 = 3.0;
/// All the lines within this many cells of a seed are kept, so that it colours just the face that it is in.
const SPARED_CELLS: i32 = 4;

/// A square grid of values over the page.
struct CellGrid<T> {
    values: Vec<T>,
    cell: f64,
}

fn cells_round(middle: IVec2, reach: i32) -> impl Iterator<Item = IVec2> {
    (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| middle + IVec2::new(x, y)))
}

impl<T: Copy + Default> CellGrid<T> {
    fn new(cell: f64) -> Self {
        Self { values: vec![T::default(); (CELLS * CELLS) as usize], cell }
    }

    fn cell_at(&self, point: DVec2) -> IVec2 {
        (point / self.cell).floor().clamp(DVec2::splat(-1.0), DVec2::splat(CELLS.into())).as_ivec2()
    }

    fn index(cell: IVec2) -> Option<usize> {
        (cell.min_element() >= 0 && cell.max_element() < CELLS).then(|| (cell.y * CELLS + cell.x) as usize)
    }

    fn get(&self, cell: IVec2) -> T {
        Self::index(cell).map_or_else(T::default, |index| self.values[index])
    }

    fn change(&mut self, cell: IVec2, change: impl FnOnce(T) -> T) {
        if let Some(index) = Self::index(cell) {
            self.values[index] = change(self.values[index]);
        }
    }
}

/// The number of equal pieces that a segment is looked at in. None is longer than a cell, unless it runs far off the page.
fn piece_count(segment: &Segment<StrokePlace>, cell: f64) -> u32 {
    (segment.ends[0].distance(segment.ends[1]) / cell).ceil().clamp(1.0, f64::from(2 * CELLS)) as u32
}

/// The cells that are crowded, and have only crowded cells round them.
fn buried_cells(strokes: &[FlatStroke], cell: f64) -> Vec<IVec2> {
    let (mut lines, mut crowded) = (CellGrid::<f32>::new(cell), Vec::new());
    for segment in super::gaps::segments(strokes) {
        let count = piece_count(&segment, cell);
        let share = (segment.ends[0].distance(segment.ends[1]) / f64::from(count) / cell).min(1.0) as f32;
        for piece in 0..count {
            let own = lines.cell_at(segment.at((f64::from(piece) + 0.5) / f64::from(count)));
            lines.change(own, |before| {
                crowded.extend((before < CROWDED_LINES && before + share >= CROWDED_LINES).then_some(own));
                before + share
            });
        }
    }
    crowded.retain(|&own| cells_round(own, 1).all(|other| lines.get(other) >= CROWDED_LINES));
    crowded
}

/// Removes the buried parts of `strokes` from what they show, except near `seeds`. `side` is the page's longer side.
/// Returns walls round the places where lines were removed, so that no two faces are joined through one.
pub fn remove_buried(strokes: &mut [FlatStroke], side: f64, seeds: &[Vec2]) -> Vec<Bridge> {
    let cell = side / f64::from(CELLS);
    let cells = buried_cells(strokes, cell);
    if cells.is_empty() {
        return Vec::new();
    }
    let mut buried = CellGrid::new(cell);
    cells.iter().for_each(|&own| buried.change(own, |_| true));
    for seed in seeds {
        cells_round(buried.cell_at(seed.as_dvec2()), SPARED_CELLS).for_each(|own| buried.change(own, |_| false));
    }
    let kept_parts = |segment: &Segment<StrokePlace>| {
        let count = piece_count(segment, cell);
        let share = |piece: u32| f64::from(piece) / f64::from(count);
        let is_kept = |&piece: &u32| {
            let [from, to] = [piece, piece + 1].map(|end| buried.cell_at(segment.at(share(end))));
            ![from, to, from.with_x(to.x), from.with_y(to.y)].into_iter().all(|own| buried.get(own))
        };
        let kept: Vec<_> = (0..count).filter(is_kept).collect();
        let runs = kept.chunk_by(|a, b| a + 1 == *b);
        runs.map(|run| segment.part([run[0], run[run.len() - 1] + 1].map(share))).collect::<Vec<_>>()
    };
    strokes.iter_mut().for_each(|stroke| stroke.shown = stroke.shown.iter().flat_map(kept_parts).collect());

    let sides = cells.iter().flat_map(|&own| [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|way| (own, way)));
    let wall = |(own, way): (IVec2, IVec2)| {
        let [from, to] = [way.perp(), -way.perp()].map(|along| (2 * own + 1 + way + along).as_dvec2() * cell / 2.0);
        Bridge { from, to, open: 0.0 }
    };
    sides.filter(|&(own, way)| buried.get(own) && !buried.get(own + way)).map(wall).collect()
}
