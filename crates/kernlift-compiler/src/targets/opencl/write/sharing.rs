//! Lets a phi have the same variable as the phis that it takes its values from. Otherwise a value that only passes
//! through a loop is copied at every branch in it.

use std::collections::{HashMap, HashSet};

use kernlift_llvm::Opcode::LLVMPHI;
use kernlift_llvm::{Block, Inst, Value};

/// For each of `phis`, the earliest that has its variable. Those that share one must be `alike`.
pub fn leaders(phis: &[Inst], alike: impl Fn(Value, Value) -> bool) -> HashMap<Value, Value> {
    let numbers: HashMap<Value, usize> = phis.iter().map(|phi| phi.value()).zip(0..).collect();
    let mut occupied: Vec<_> = phis.iter().map(|&phi| blocks_that_hold(phi)).collect();
    let mut joined: Vec<_> = (0..phis.len()).collect();
    let leader = |joined: &[usize], mut at: usize| {
        while joined[at] != at {
            at = joined[at];
        }
        at
    };
    for (at, phi) in phis.iter().enumerate() {
        for (source, _) in phi.incoming() {
            let Some(&other) = numbers.get(&source) else { continue };
            let [own, other] = [at, other].map(|at| leader(&joined, at));
            let (first, second) = (own.min(other), own.max(other));
            if first != second && alike(phi.value(), source) && occupied[first].is_disjoint(&occupied[second]) {
                let blocks = std::mem::take(&mut occupied[second]);
                occupied[first].extend(blocks);
                joined[second] = first;
            }
        }
    }
    (0..phis.len()).map(|at| (phis[at].value(), phis[leader(&joined, at)].value())).collect()
}

/// Those at whose start the variable must have this phi's value.
fn blocks_that_hold(phi: Inst) -> HashSet<Block> {
    let mut waiting = Vec::new();
    for user in phi.users().into_iter().filter_map(Value::as_inst).collect::<HashSet<_>>() {
        match user.is(LLVMPHI) {
            true => waiting.extend(user.incoming().into_iter().filter(|edge| edge.0 == *phi).map(|edge| edge.1)),
            false => waiting.push(user.block()),
        }
    }
    let mut found = HashSet::from([phi.block()]);
    while let Some(block) = waiting.pop() {
        if found.insert(block) {
            waiting.extend(block.predecessors());
        }
    }
    found
}
