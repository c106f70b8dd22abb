//! Sets that are merged two at a time (union-find).

use std::collections::BTreeMap;

/// Disjoint sets of indices. Each member holds another of its group, and following those leads to the group's first.
pub struct Groups(Vec<usize>);

impl Groups {
    /// Makes `count` members, each in a group of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn merge(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// Sorts the given `members` into their groups.
    pub fn of(mut self, members: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        members.into_iter().for_each(|member| groups.entry(self.find(member)).or_default().push(member));
        groups.into_values().collect()
    }
}
