//! A stretch of line that both keys have, and ways to adjust which point goes to which.

/// A stretch that both keys have, as corresponding distances along a chain of each. The first key's distances rise.
pub struct Pair {
    pub chains: [usize; 2],
    pub knots: Vec<[f64; 2]>,
    pub is_loop: bool,
}

impl Pair {
    pub fn ends(&self, key: usize) -> [f64; 2] {
        [self.knots[0][key], self.knots[self.knots.len() - 1][key]]
    }

    pub fn length(&self, key: usize) -> f64 {
        (self.ends(key)[1] - self.ends(key)[0]).abs()
    }

    pub fn direction(&self, key: usize) -> f64 {
        (self.ends(key)[1] - self.ends(key)[0]).signum()
    }

    /// Extends the pair evenly by `lengths` along each chain, with knots no more than `steps` apart.
    pub fn extend(&mut self, lengths: [f64; 2], steps: [f64; 2]) {
        let count = (lengths[0] / steps[0]).max(lengths[1] / steps[1]).ceil();
        let (last, directions) = (self.knots[self.knots.len() - 1], [0, 1].map(|key| self.direction(key)));
        self.knots.extend(
            (1..=count as usize)
                .map(|step| [0, 1].map(|key| last[key] + directions[key] * lengths[key] * step as f64 / count)),
        );
    }

    /// Moves one end outwards along one key's chain `by` a distance, and spreads the change over the knots behind it.
    pub fn stretch(&mut self, key: usize, end: usize, by: f64, step: f64) {
        let (tip, outward) = (self.ends(key)[end], self.direction(key) * if end == 0 { -1.0 } else { 1.0 });
        let over = (4.0 * by + 2.0 * step).min(self.length(key));
        self.knots
            .iter_mut()
            .for_each(|knot| knot[key] += outward * by * (1.0 - (knot[key] - tip).abs() / over).max(0.0));
    }

    /// Shortens the pair at one end by `length`, measured along the first chain.
    pub fn shorten(&mut self, end: usize, length: f64) {
        let along = self.ends(0)[end] + if end == 0 { length } else { -length };
        let (before, partner) = self.partner(along);
        self.knots.splice(if end == 0 { 0..before + 1 } else { before + 1..self.knots.len() }, [[along, partner]]);
    }

    /// Evens out the alignment's stair steps, keeping its ends.
    pub fn smooth(&mut self) {
        for _ in 0..6 {
            let before = self.knots.clone();
            for (knot, around) in self.knots[1..].iter_mut().zip(before.windows(3)) {
                *knot = [0, 1].map(|key| (around[0][key] + 2.0 * around[1][key] + around[2][key]) / 4.0);
            }
        }
    }

    /// For a distance `along` the first chain, the index of the knot before it and the matching distance on the second.
    pub fn partner(&self, along: f64) -> (usize, f64) {
        let index = self.knots[1..self.knots.len() - 1].partition_point(|knot| knot[0] < along);
        let (from, to) = (self.knots[index], self.knots[index + 1]);
        (index, from[1] + (to[1] - from[1]) * (along - from[0]) / (to[0] - from[0]).max(1e-12))
    }

    /// Makes the pair pass exactly through `pins`, which are in order along it, by shifting the knots between them.
    pub fn pass_through(&mut self, pins: &[[f64; 2]]) {
        let (first, last, direction) = (self.knots[0], self.knots[self.knots.len() - 1], self.direction(1));
        // Each pin that is kept is stored as [distance along the first chain, old partner, new partner].
        let mut kept = vec![[first[0], first[1], first[1]]];
        for &[from, to] in pins {
            let ([before, old_before, new_before], old) = (kept[kept.len() - 1], self.partner(from).1);
            let is_between =
                |before: f64, at: f64| (at - before) * direction > 1e-7 && (last[1] - at) * direction > 1e-7;
            if from > before && from < last[0] && is_between(old_before, old) && is_between(new_before, to) {
                kept.push([from, old, to]);
            }
        }
        kept.push([last[0], last[1], last[1]]);
        let mut knots = vec![first];
        for ends in kept.windows(2) {
            let ([start, old_start, new_start], [end, old_end, new_end]) = (ends[0], ends[1]);
            let moved = |old: f64| new_start + (new_end - new_start) * (old - old_start) / (old_end - old_start);
            knots.extend(
                self.knots.iter().filter(|knot| knot[0] > start && knot[0] < end).map(|&[from, to]| [from, moved(to)]),
            );
            knots.push([end, new_end]);
        }
        self.knots = knots;
    }
}
