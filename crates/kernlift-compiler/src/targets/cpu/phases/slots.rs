//! Lets a phi share its place in the frame with the values that it takes, so that no phase copies one to the other.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use kernlift_llvm::Opcode::LLVMPHI;
use kernlift_llvm::{Block, Inst};

/// How a value lies in the frame.
pub struct Slot {
    /// Right after the value is made.
    store: Inst,
    loads: Vec<Inst>,
    /// The blocks at whose start a load is still to come.
    live_in: HashSet<Block>,
}

impl Slot {
    pub fn new(store: Inst, loads: Vec<Inst>) -> Self {
        let (mut live_in, mut work) = (HashSet::new(), Vec::from_iter(loads.iter().map(|load| load.block())));
        while let Some(block) = work.pop() {
            if block != store.block() && live_in.insert(block) {
                work.extend(block.predecessors());
            }
        }
        Self { store, loads, live_in }
    }

    /// Each load and the store, with the place of the address among its operands.
    pub fn accesses(&self) -> impl Iterator<Item = (Inst, usize)> {
        self.loads.iter().map(|&load| (load, 0)).chain([(self.store, 1)])
    }

    fn is_needed_after(&self, inst: Inst) -> bool {
        let mut later = std::iter::successors(inst.next(), |inst| inst.next());
        match later.find(|inst| *inst == self.store || self.loads.contains(inst)) {
            Some(access) => access != self.store,
            None => inst.block().successors().iter().any(|block| self.live_in.contains(block)),
        }
    }
}

/// Divides the values into sets that can each have one place. `taken` has what each phi took before any was kept.
pub fn share(slots: &IndexMap<Inst, Slot>, taken: &IndexMap<Inst, Vec<Inst>>) -> Vec<Vec<Inst>> {
    let mut sets: Vec<_> = slots.keys().map(|&value| vec![value]).collect();
    let overwrites = |a: &Inst, b: &Inst| slots[b].is_needed_after(slots[a].store);
    for &phi in slots.keys().filter(|value| value.is(LLVMPHI)) {
        for source in sources(phi, slots, taken) {
            let [own, other] = [phi, source].map(|value| sets.iter().position(|set| set.contains(&value)));
            if let Some((own, other)) = own.zip(other).filter(|(own, other)| own != other)
                && sets[own].iter().all(|a| sets[other].iter().all(|b| !overwrites(a, b) && !overwrites(b, a)))
            {
                let joined = std::mem::take(&mut sets[other]);
                sets[own].extend(joined);
            }
        }
    }
    sets.retain(|set| !set.is_empty());
    sets
}

/// What `phi` takes, also through phis that are not kept.
fn sources(phi: Inst, slots: &IndexMap<Inst, Slot>, taken: &IndexMap<Inst, Vec<Inst>>) -> IndexSet<Inst> {
    let (mut found, mut next) = (IndexSet::from([phi]), 0);
    while let Some(&value) = found.get_index(next) {
        if value == phi || !slots.contains_key(&value) {
            found.extend(taken.get(&value).into_iter().flatten());
        }
        next += 1;
    }
    found
}
