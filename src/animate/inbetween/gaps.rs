//! The stretches of an inbetween's lines that do not show in one frame, and the pieces that are left.

use std::ops::Range;

use glam::Vec2;

use crate::cel::drawing::{Cel, Line};

/// A gap in one step (segment) of a line: the index of the point that the step leads to, and the shares of the step at
/// which the gap starts and ends. A dot has one step, which leads from its point to itself.
pub type HiddenStretch = (u32, [f32; 2]);

/// The gaps in all of a tween's lines in one frame, in order along the lines.
#[derive(Default)]
pub struct HiddenStretches(Vec<HiddenStretch>);

/// The steps of the line through a `span` of points, each as the indices of the points at its start and its end.
pub fn steps(span: Range<u32>) -> impl Iterator<Item = [u32; 2]> {
    span.clone().skip(usize::from(span.len() > 1)).map(move |to| [to.saturating_sub(1).max(span.start), to])
}

/// The pieces of a line that are left between its own `gaps`, or `None` if it has no gaps.
fn pieces(gaps: &[HiddenStretch], points: &[Vec2], span: Range<u32>) -> Option<Vec<Vec<Vec2>>> {
    let mut gaps = Some(gaps).filter(|gaps| !gaps.is_empty())?.iter().peekable();
    let (mut pieces, mut is_joined) = (Vec::<Vec<Vec2>>::new(), false);
    for step in steps(span) {
        let (at, mut reached) = (|share: f32| points[step[0] as usize].lerp(points[step[1] as usize], share), 0.0);
        let own = std::iter::from_fn(|| gaps.next_if(|gap| gap.0 == step[1])).map(|gap| gap.1);
        for [start, end] in own.chain([[1.0; 2]]) {
            match pieces.last_mut() {
                _ if start <= reached => {}
                Some(piece) if is_joined => piece.push(at(start)),
                _ => pieces.push(vec![at(reached), at(start)]),
            }
            (is_joined, reached) = (start == end && reached < 1.0, end.max(reached));
        }
    }
    Some(pieces)
}

impl HiddenStretches {
    pub fn add(&mut self, more: impl IntoIterator<Item = HiddenStretch>) {
        let count = self.0.len();
        self.0.extend(more.into_iter().filter(|(_, [from, to])| from < to));
        if self.0.len() > count {
            self.0.sort_by(|a, b| a.0.cmp(&b.0).then(a.1[0].total_cmp(&b.1[0])));
        }
    }

    /// The share of a step that is in no gap.
    pub fn shown_share(&self, step: u32) -> f32 {
        let own = self.0[self.0.partition_point(|gap| gap.0 < step)..].iter().take_while(|gap| gap.0 == step);
        let pass =
            |(shown, reached): (f32, f32), [from, to]: [f32; 2]| (shown + (from - reached).max(0.0), to.max(reached));
        own.map(|gap| gap.1).chain([[1.0; 2]]).fold((0.0, 0.0), pass).0
    }

    /// The two gaps that hide all of a step but the `kept` part. If that is `None`, they hide the whole step.
    pub fn around(step: u32, kept: Option<[f32; 2]>) -> [HiddenStretch; 2] {
        let [from, to] = kept.unwrap_or([1.0; 2]);
        [(step, [0.0, from]), (step, [to, 1.0])]
    }

    /// The pieces that are left of the line through a `span` of `points`, or `None` if it is whole.
    pub fn pieces(&self, points: &[Vec2], span: Range<u32>) -> Option<Vec<Vec<Vec2>>> {
        let first = steps(span.clone()).next()?[1];
        let [from, to] = [first, span.end].map(|step| self.0.partition_point(|gap| gap.0 < step));
        pieces(&self.0[from..to], points, span)
    }

    /// Cuts the gaps out of a cel's lines. The pieces get points of their own, and the beam does not dwell at a cut.
    pub fn cut(&self, cel: &mut Cel) {
        if self.0.is_empty() {
            return;
        }
        let (room, mut rest) = (Vec::with_capacity(cel.lines.len()), &self.0[..]);
        for line in std::mem::replace(&mut cel.lines, room) {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|gap| gap.0 < line.end).count());
            let Some(pieces) = pieces(own, &cel.points, line.start..line.end) else {
                cel.lines.push(line);
                continue;
            };
            let tips = [line.start, line.end - 1].map(|tip| cel.points[tip as usize]);
            for piece in pieces {
                let start = cel.points.len() as u32;
                let dwell = [0, 1].map(|end| line.dwell[end] * f32::from(piece[end * (piece.len() - 1)] == tips[end]));
                cel.points.extend(piece);
                cel.lines.push(Line { start, end: cel.points.len() as u32, dwell, ..line });
            }
        }
    }
}
