//! Finds the pressure that keeps a liquid from being squeezed.
//!
//! Two problems share one matrix, and are solved together as the x and y of a vector. The first takes the divergence out
//! of the velocity. The second finds a shift that evens out the drops, which keeps the volume from drifting and adds no
//! energy (Kugelstadt and others, 2019). The surface may lie anywhere between two cells, so that a pool settles level.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::grid::LiquidGrid;

/// A cell that is fuller than this is liquid.
const WET: f32 = 0.5;
/// The share of a cell's excess of drops that is shifted out in a step.
const EVENING: f32 = 0.25;
const MAX_ROUNDS: usize = 40;
/// The solve stops when the divergence that is left in a typical cell is less than this speed.
const SETTLED: f32 = 2e-3;
/// The weight of the modification in the incomplete Cholesky factors, as Bridson gives it.
const MODIFICATION: f32 = 0.97;

/// One liquid cell's row of the matrix. Its neighbours are to the left, above, to the right and below.
#[derive(Clone, Copy, Default)]
struct MatrixRow {
    diagonal: f32,
    /// Each liquid neighbour's row and its coupling. The others have the spare last row, and no coupling.
    neighbours: [(usize, f32); 4],
    /// The reciprocal of its pivot in the factors.
    pivot: f32,
}

fn dot(a: &[Vec2], b: &[Vec2]) -> Vec2 {
    a.iter().zip(b).map(|(a, b)| *a * *b).sum()
}

/// Improves `solution` by conjugate gradients. The rows are in reading order, and the vectors have a spare last entry.
fn solve(rows: &mut [MatrixRow], mut residuals: Vec<Vec2>, solution: &mut [Vec2]) {
    for index in 0..rows.len() {
        let lost = |axis: usize| {
            let (other, coupling) = rows[index].neighbours[axis];
            rows.get(other)
                .map_or(0.0, |own| coupling * (coupling + MODIFICATION * own.neighbours[3 - axis].1) * own.pivot)
        };
        let (diagonal, pivot) = (rows[index].diagonal, rows[index].diagonal - lost(0) - lost(1));
        rows[index].pivot = if pivot < 0.25 * diagonal { diagonal } else { pivot }.recip();
    }
    let multiply = |vector: &[Vec2], out: &mut [Vec2]| {
        for ((row, out), own) in rows.iter().zip(out).zip(vector) {
            *out = row
                .neighbours
                .iter()
                .fold(*own * row.diagonal, |sum, &(other, coupling)| sum - vector[other] * coupling);
        }
    };
    let (mut scratch, mut direction, mut before) =
        (vec![Vec2::ZERO; solution.len()], vec![Vec2::ZERO; solution.len()], Vec2::ONE);
    multiply(solution, &mut scratch);
    residuals.iter_mut().zip(&scratch).for_each(|(residual, own)| *residual -= *own);
    for _ in 0..MAX_ROUNDS {
        for (index, &MatrixRow { neighbours: [left, up, ..], pivot, .. }) in rows.iter().enumerate() {
            scratch[index] = (residuals[index] + scratch[up.0] * up.1) * pivot + scratch[left.0] * (left.1 * pivot);
        }
        for (index, &MatrixRow { neighbours: [.., right, down], pivot, .. }) in rows.iter().enumerate().rev() {
            scratch[index] = scratch[index] + scratch[down.0] * (down.1 * pivot) + scratch[right.0] * (right.1 * pivot);
        }
        let size = dot(&residuals, &scratch).max(Vec2::splat(1e-20));
        if size.max_element() < SETTLED * SETTLED * rows.len() as f32 {
            break;
        }
        direction
            .iter_mut()
            .zip(&scratch)
            .for_each(|(direction, own)| *direction = *own + *direction * (size / before));
        multiply(&direction, &mut scratch);
        let length = size / dot(&direction, &scratch).max(Vec2::splat(1e-12));
        solution.iter_mut().zip(&direction).for_each(|(own, direction)| *own += *direction * length);
        residuals.iter_mut().zip(&scratch).for_each(|(residual, own)| *residual -= *own * length);
        before = size;
    }
}

/// Gives each face that touches liquid its change. `pressures` has those of the last step, and is given this step's.
pub fn project(grid: &mut LiquidGrid, pressures: &mut FxHashMap<IVec2, f32>) {
    let mut wet = Vec::from_iter((0..grid.cells.len()).filter(|&cell| grid.cells[cell].fill > WET));
    wet.sort_by_key(|&cell| (grid.cells[cell].place.y, grid.cells[cell].place.x));
    let steps = [IVec2::NEG_X, IVec2::NEG_Y, IVec2::X, IVec2::Y];
    let around = Vec::from_iter(wet.iter().map(|&cell| steps.map(|step| grid.index(grid.cells[cell].place + step))));
    let mut row_of = vec![wet.len(); grid.cells.len()];
    wet.iter().enumerate().for_each(|(row, &cell)| row_of[cell] = row);

    // Each open face is listed once: its cell and axis, the rows before and after it, and its coupling.
    let (mut rows, mut wanted, mut faces, mut shore) =
        (Vec::new(), Vec::new(), Vec::new(), [Vec2::ZERO, Vec2::splat(1e-6)]);
    for (&cell, around) in wet.iter().zip(&around) {
        let mut row = MatrixRow { diagonal: 1e-4, neighbours: [(wet.len(), 0.0); 4], pivot: 0.0 };
        let (fill, mut inflow, mut is_at_surface) = (grid.cells[cell].fill, 0.0, false);
        for (side, &other) in around.iter().enumerate() {
            let (axis, holder, inward) = if side < 2 { (side, cell, 1.0) } else { (side - 2, other, -1.0) };
            let (face, beyond) = (&grid.cells[holder].faces[axis], grid.cells[other].fill);
            if let Some(velocity) = face.wall {
                inflow += inward * velocity;
                shore[0][axis] += velocity;
                shore[1][axis] += 1.0;
                continue;
            }
            let opposite = &grid.cells[if side < 2 { around[side + 2] } else { cell }].faces[axis];
            let known = if face.count > 0.0 { face } else { opposite };
            let depth = if beyond > WET { 1.0 } else { ((fill - WET) / (fill - beyond)).max(0.1) };
            let coupling = (known.count + 1e-6) / (known.mass + 1e-6) / depth;
            (inflow, row.diagonal) = (inflow + inward * known.velocity, row.diagonal + coupling);
            if beyond > WET {
                row.neighbours[side] = (row_of[other], coupling);
            }
            is_at_surface |= beyond <= WET;
            if side < 2 || beyond <= WET {
                faces.push((
                    holder,
                    axis,
                    if side < 2 { [other, cell] } else { [cell, other] }.map(|own| row_of[own]),
                    coupling,
                ));
            }
        }
        rows.push(row);
        wanted.push(Vec2::new(inflow, (fill - 1.0).clamp(if is_at_surface { 0.0 } else { -0.5 }, 1.0) * EVENING));
    }
    let last = |&cell: &usize| Vec2::new(pressures.get(&grid.cells[cell].place).copied().unwrap_or(0.0), 0.0);
    let mut solution = Vec::from_iter(wet.iter().map(last).chain([Vec2::ZERO]));
    wanted.push(Vec2::ZERO);
    solve(&mut rows, wanted, &mut solution);

    for (holder, axis, [before, after], coupling) in faces {
        let change = (solution[before] - solution[after]) * coupling;
        grid.cells[holder].faces[axis].change =
            change.is_finite().then(|| Vec2::new(change.x, change.y.clamp(-0.25, 0.25) * grid.side));
    }
    pressures.clear();
    pressures.extend(
        wet.iter().zip(solution).filter(|(_, own)| own.is_finite()).map(|(&cell, own)| (grid.cells[cell].place, own.x)),
    );
    grid.shore_velocity = shore[0] / shore[1];
}
