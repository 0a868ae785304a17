//! What the source asks a runtime to inline, so that it builds a large program in a fair time.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use kernlift_llvm::Function;

use super::flattening::Reached;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inlining {
    /// As the runtime likes.
    Free,
    Never,
    Always,
    /// An entry that PoCL should call, since it compiles what lies in a kernel several times.
    LongItem,
}

// These count instructions, with all calls inlined.
const LONG_ITEM: f64 = 500.0;
const LARGE_PROGRAM: f64 = 5000.0;

/// In a large program, a function with fewer instructions of its own is still left to the runtime.
const KEPT_SIZE: usize = 40;

/// To copy a function, PoCL 3.1 reads all that it reaches, and then copies each of those in the same way. So each level
/// of calls doubles the work. It reads this many instructions in under a second.
const MAX_COPYING: f64 = 1e8;
/// What the built-ins add to each copy.
const LEAST_COPYING: usize = 2000;

pub fn choose(entries: &[Function]) -> HashMap<Function, Inlining> {
    let mut choices = HashMap::new();
    for &entry in entries {
        let reached = Reached::of(entry);
        for (&function, node) in &reached.0 {
            let is_long = reached.flat_size() > LARGE_PROGRAM && node.size >= KEPT_SIZE;
            let choice = choices.entry(function).or_insert(Inlining::Free);
            if *choice == Inlining::Free && (is_long || function.attributes().has("noinline")) {
                *choice = Inlining::Never;
            }
        }
        choices.insert(entry, if reached.flat_size() > LONG_ITEM { Inlining::LongItem } else { Inlining::Free });
        let mut levels = Levels::of(&reached);
        while let Some(cheapest) = levels.best_to_inline() {
            levels.inline(cheapest);
            choices.insert(reached.0.keys()[cheapest], Inlining::Always);
        }
    }
    choices
}

struct Level {
    size: f64,
    /// How often it calls each.
    callees: IndexMap<usize, f64>,
    /// The functions that it reaches.
    below: IndexSet<usize>,
    /// Of all those, and its own.
    read_size: f64,
}

/// A call graph as inlining would leave it. Each function has its number in [`Reached`], so the entry is last.
struct Levels(IndexMap<usize, Level>);

impl Levels {
    fn of(Reached(nodes): &Reached) -> Self {
        let mut levels: IndexMap<usize, Level> = IndexMap::new();
        for (at, node) in nodes.values().enumerate() {
            let numbered = |(callee, &calls)| Some((nodes.get_index_of(callee)?, calls as f64));
            let callees: IndexMap<_, _> = node.callees.iter().filter_map(numbered).collect();
            let below: IndexSet<_> =
                callees.keys().flat_map(|callee| levels[callee].below.iter().chain([callee])).copied().collect();
            let read_size = LEAST_COPYING + node.size + below.iter().map(|&other| nodes[other].size).sum::<usize>();
            levels.insert(at, Level { size: node.size as f64, callees, below, read_size: read_size as f64 });
        }
        Self(levels)
    }

    /// The function that saves most copying for the code that inlining it adds, while there is too much.
    fn best_to_inline(&self) -> Option<usize> {
        let entry = *self.0.last()?.0;
        let [mut work, mut copies, mut calls] = [(); 3].map(|()| vec![0.0; entry + 1]);
        for (&at, level) in &self.0 {
            work[at] = level.read_size + level.below.iter().map(|&other| work[other]).sum::<f64>();
            level.callees.iter().for_each(|(&callee, count)| calls[callee] += count);
        }
        copies[entry] = 1.0;
        for (&at, level) in self.0.iter().rev() {
            level.below.iter().for_each(|&other| copies[other] += copies[at]);
        }
        let worth = |at: &usize| copies[*at] * work[*at] / (1.0 + self.0[at].size * (calls[*at] - 1.0));
        let callees = self.0.keys().copied().filter(|&at| at != entry && work[entry] > MAX_COPYING);
        callees.max_by(|first, second| worth(first).total_cmp(&worth(second)))
    }

    fn inline(&mut self, at: usize) {
        let inlined = self.0.shift_remove(&at).expect("it is a level");
        for level in self.0.values_mut() {
            let Some(calls) = level.callees.swap_remove(&at) else { continue };
            level.size += calls * inlined.size;
            inlined
                .callees
                .iter()
                .for_each(|(&callee, count)| *level.callees.entry(callee).or_default() += calls * count);
        }
    }
}
