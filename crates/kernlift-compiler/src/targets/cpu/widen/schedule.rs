//! Where lanes wait. When a branch sends lanes both ways, the wide function goes on with the earlier of the two
//! blocks, and the others wait at the later one. A branch that all lanes take alike stays a branch. This is partial
//! linearisation, after Moll and Hack. Blocks are named by their position in the [`Flow`].

use std::collections::BTreeSet;

use kernlift_llvm::Block;

use super::flow::Flow;

pub struct Schedule {
    /// For each block, the later ones at which other lanes may be waiting while it runs.
    waiting: Vec<BTreeSet<usize>>,
}

impl Schedule {
    pub fn new(flow: &Flow, diverges: impl Fn(Block) -> bool) -> Self {
        let mut schedule = Self { waiting: vec![BTreeSet::new(); flow.order.len()] };
        let size = |schedule: &Self| schedule.waiting.iter().map(BTreeSet::len).sum::<usize>();
        loop {
            let before = size(&schedule);
            for (at, &block) in flow.order.iter().enumerate() {
                let targets: Vec<_> = flow.live_edges(block).iter().map(|edge| flow.position(edge.to)).collect();
                schedule.leave(at, &[]);
                if diverges(block) {
                    schedule.leave(at, &targets);
                } else {
                    targets.into_iter().for_each(|target| schedule.leave(at, &[target]));
                }
            }
            if size(&schedule) == before {
                return schedule;
            }
        }
    }

    /// Records that the lanes of `from` have been sent to `targets`.
    fn leave(&mut self, from: usize, targets: &[usize]) {
        let mut waiting = self.waiting[from].clone();
        waiting.extend(targets.iter().filter(|&&target| target > from));
        if let Some(&header) = targets.iter().find(|&&target| target <= from) {
            self.waiting[header].extend(&waiting);
        }
        if let Some(next) = waiting.pop_first() {
            self.waiting[next].extend(waiting);
        }
    }

    /// The block to try once the lanes of `from` have been sent to `targets`, not counting a loop's way round.
    /// `None` when no lane is left anywhere.
    pub fn next(&self, from: usize, targets: &[usize]) -> Option<usize> {
        targets.iter().filter(|&&target| target > from).chain(self.waiting[from].first()).min().copied()
    }

    /// Whether lanes that go from `from` to `to` may find others there already.
    pub fn joins_others(&self, from: usize, to: usize) -> bool {
        self.waiting[from].contains(&to)
    }
}
