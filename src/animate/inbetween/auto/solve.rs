//! Places points so that the springs between them are as near as possible to their wanted vectors.

use glam::DVec2;

/// One vector for each of several poses. They share their springs, so they are solved together.
type Vectors<const N: usize> = [DVec2; N];

fn add<const N: usize>(to: &mut Vectors<N>, scale: f64, other: &Vectors<N>) {
    to.iter_mut().zip(other).for_each(|(to, other)| *to += *other * scale);
}

fn dot<const N: usize>(a: &[Vectors<N>], b: &[Vectors<N>]) -> f64 {
    a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a.dot(*b)).sum()
}

/// The normal equations of a least-squares problem: a graph's Laplacian, plus a diagonal.
pub struct Springs<const N: usize> {
    diagonal: Vec<f64>,
    /// The weight of the spring from each point to the next.
    to_next: Vec<f64>,
    others: Vec<(usize, usize, f64)>,
    pulls: Vec<Vectors<N>>,
    homes: Vec<Vectors<N>>,
}

impl<const N: usize> Springs<N> {
    /// Starts a system with no springs, in which each point is pulled to its home. Every weight must be above zero.
    pub fn new(homes: Vec<Vectors<N>>, weights: Vec<f64>) -> Self {
        let pulls = homes.iter().zip(&weights).map(|(home, &weight)| home.map(|home| home * weight)).collect();
        Self { to_next: vec![0.0; homes.len()], diagonal: weights, others: Vec::new(), pulls, homes }
    }

    pub fn join(&mut self, from: usize, to: usize, weight: f64, wanted: &Vectors<N>) {
        self.diagonal[from] += weight;
        self.diagonal[to] += weight;
        add(&mut self.pulls[from], -weight, wanted);
        add(&mut self.pulls[to], weight, wanted);
        if to == from + 1 { self.to_next[from] += weight } else { self.others.push((from, to, weight)) }
    }

    fn multiply(&self, points: &[Vectors<N>], out: &mut [Vectors<N>]) {
        out.iter_mut()
            .zip(points)
            .zip(&self.diagonal)
            .for_each(|((out, point), &weight)| *out = point.map(|point| point * weight));
        let along = self
            .to_next
            .iter()
            .enumerate()
            .filter(|(_, weight)| **weight > 0.0)
            .map(|(from, &weight)| (from, from + 1, weight));
        for (from, to, weight) in along.chain(self.others.iter().copied()) {
            add(&mut out[from], -weight, &points[to]);
            add(&mut out[to], -weight, &points[from]);
        }
    }

    /// Where the points come to rest, starting from their homes.
    pub fn settle(self) -> Vec<Vectors<N>> {
        const MAX_STEPS: usize = 80;
        self.settle_from(self.homes.clone(), MAX_STEPS)
    }

    /// Takes up to `steps` steps of conjugate gradients from `points`. The preconditioner solves each line exactly on
    /// its own, as a tridiagonal system, so only the pulls between lines need iteration.
    pub fn settle_from(&self, mut points: Vec<Vectors<N>>, steps: usize) -> Vec<Vectors<N>> {
        const SETTLED: f64 = 1e-12;
        let count = self.homes.len();
        let mut pivots = self.diagonal.clone();
        (1..count).for_each(|point| pivots[point] -= self.to_next[point - 1].powi(2) / pivots[point - 1]);
        let along_lines = |residuals: &[Vectors<N>], out: &mut Vec<Vectors<N>>| {
            out.copy_from_slice(residuals);
            for point in 1..count {
                let before = out[point - 1];
                add(&mut out[point], self.to_next[point - 1] / pivots[point - 1], &before);
            }
            for point in (0..count).rev() {
                let after = out.get(point + 1).copied().unwrap_or([DVec2::ZERO; N]);
                add(&mut out[point], self.to_next[point], &after);
                out[point] = out[point].map(|sum| sum * pivots[point].recip());
            }
        };
        let mut residuals = self.pulls.clone();
        let (mut scratch, mut direction, mut before) =
            (vec![[DVec2::ZERO; N]; count], vec![[DVec2::ZERO; N]; count], 1.0);
        self.multiply(&points, &mut scratch);
        residuals.iter_mut().zip(&scratch).for_each(|(residual, pulled)| add(residual, -1.0, pulled));
        for _ in 0..steps {
            along_lines(&residuals, &mut scratch);
            let size = dot(&residuals, &scratch);
            if size <= SETTLED * count as f64 {
                break;
            }
            for (direction, fresh) in direction.iter_mut().zip(&scratch) {
                *direction = std::array::from_fn(|pose| fresh[pose] + direction[pose] * (size / before));
            }
            self.multiply(&direction, &mut scratch);
            let length = size / dot(&direction, &scratch);
            points.iter_mut().zip(&direction).for_each(|(point, direction)| add(point, length, direction));
            residuals.iter_mut().zip(&scratch).for_each(|(residual, pulled)| add(residual, -length, pulled));
            before = size;
        }
        points
    }
}
