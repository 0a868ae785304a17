//! What a function would measure if every call were inlined. No function may be recursive.

use std::collections::HashMap;

use indexmap::IndexMap;
use kernlift_llvm::{Function, Inst};

pub struct Node {
    /// Its own instructions.
    pub size: usize,
    /// With those of its callees, once for each call. This grows exponentially, past any integer.
    pub flat_size: f64,
    /// How often it calls each.
    pub callees: IndexMap<Function, usize>,
}

/// The definitions that an entry reaches, each after its callees.
pub struct Reached(pub IndexMap<Function, Node>);

impl Reached {
    pub fn of(entry: Function) -> Self {
        let mut reached = Self(IndexMap::new());
        reached.add(entry);
        reached
    }

    fn add(&mut self, function: Function) -> f64 {
        if let Some(node) = self.0.get(&function) {
            return node.flat_size;
        }
        let (insts, mut callees) = (function.insts(), IndexMap::new());
        for callee in insts.iter().copied().filter_map(Inst::called_function).filter(|it| !it.is_declaration()) {
            *callees.entry(callee).or_default() += 1;
        }
        let called: f64 = callees.iter().map(|(&callee, &calls)| calls as f64 * self.add(callee)).sum();
        let flat_size = insts.len() as f64 + called;
        self.0.insert(function, Node { size: insts.len(), flat_size, callees });
        flat_size
    }

    /// Of the entry.
    pub fn flat_size(&self) -> f64 {
        self.0.last().map_or(0.0, |(_, node)| node.flat_size)
    }

    /// How many chains of calls lead from the entry to each function.
    pub fn chains(&self) -> HashMap<Function, f64> {
        let mut chains = HashMap::new();
        for (&caller, node) in self.0.iter().rev() {
            let own = *chains.entry(caller).or_insert(1.0);
            for (&callee, &calls) in &node.callees {
                *chains.entry(callee).or_default() += own * calls as f64;
            }
        }
        chains
    }
}
