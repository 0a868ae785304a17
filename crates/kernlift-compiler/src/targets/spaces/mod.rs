//! Finds the memory spaces that each access may touch. LLVM infers them only inside one function, so a function gets a
//! copy for each way in which it is called.

mod pointee;
mod points_to;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Inst, Module, Value};

use crate::remarks::{self, Remark};
pub use pointee::Spaces;
use points_to::{Facts, PointsTo};
pub use points_to::{copies_memory, is_variable};

// The numbers are those of LLVM's GPU back ends.
pub const GLOBAL: u32 = 1;
pub const SHARED: u32 = 3;
/// A thread's own, which OpenCL calls private.
pub const LOCAL: u32 = 5;

/// Makes the copies. Returns each access that `kernels` reach, with its [`addresses`].
pub fn separate(module: &Module, kernels: &[Function]) -> Vec<(Inst, Vec<(usize, Spaces)>)> {
    let analysis = PointsTo::analyse(module, kernels);
    let served_by = serving_uses(&analysis, kernels.len());

    // Every copy is made before any function changes. A function's first use keeps the original.
    let mut taken = HashSet::new();
    let mut copies: IndexMap<usize, (Function, HashMap<Value, Value>)> = IndexMap::new();
    for &index in served_by.values() {
        let function = analysis.function(index);
        let copy = || if taken.insert(function) { (function, HashMap::new()) } else { module.copy_function(function) };
        copies.entry(index).or_insert_with(copy);
    }
    let mut accesses = Vec::new();
    for (&index, (_, copied)) in &copies {
        let (original, facts) = (analysis.function(index), &analysis.uses[index]);
        let copy_of = |inst: Inst| copied.get(&inst.value()).and_then(|copy| copy.as_inst()).unwrap_or(inst);
        for (&call, used) in &facts.callees {
            copy_of(call).set_operand(call.args().len(), copies[&served_by[used]].0.value());
        }
        accesses.extend(original.insts().into_iter().map(|inst| (copy_of(inst), addresses(inst, facts))));
    }
    accesses.retain(|(_, addresses)| !addresses.is_empty());
    for &(inst, ref addresses) in &accesses {
        for (_, spaces) in addresses.iter().filter(|(_, spaces)| spaces.names().len() > 1) {
            remarks::record(Some(inst), || Remark::Generic { what: kind_of_access(inst), spaces: spaces.names() });
        }
    }
    accesses
}

/// For each use that a kernel reaches, the first one that needs the same code.
fn serving_uses(analysis: &PointsTo, kernel_count: usize) -> IndexMap<usize, usize> {
    let mut live: IndexSet<usize> = (0..kernel_count).collect();
    let mut next = 0;
    while let Some(&index) = live.get_index(next) {
        live.extend(analysis.uses[index].callees.values());
        next += 1;
    }
    let mut served_by = first_alike(&live, |index| {
        let (function, facts) = (analysis.function(index), &analysis.uses[index]);
        (function, function.insts().into_iter().map(|inst| addresses(inst, facts)).collect::<Vec<_>>())
    });
    // Uses whose own accesses are alike still differ if their callees do.
    loop {
        let finer = first_alike(&live, |index| {
            (served_by[&index], analysis.uses[index].callees.values().map(|used| served_by[used]).collect::<Vec<_>>())
        });
        if finer == served_by {
            return served_by;
        }
        served_by = finer;
    }
}

fn first_alike<K: Eq + Hash>(uses: &IndexSet<usize>, key: impl Fn(usize) -> K) -> IndexMap<usize, usize> {
    let mut first = HashMap::new();
    uses.iter().map(|&index| (index, *first.entry(key(index)).or_insert(index))).collect()
}

/// Which operands of `inst` are generic addresses that it accesses, and where they may point.
fn addresses(inst: Inst, facts: &Facts) -> Vec<(usize, Spaces)> {
    let operands: &[usize] = match inst.opcode() {
        LLVMLoad | LLVMAtomicRMW | LLVMAtomicCmpXchg => &[0],
        LLVMStore => &[1],
        _ if copies_memory(inst) => &[0, 1],
        _ if inst.called_function().is_some_and(|callee| callee.name().starts_with("llvm.memset")) => &[0],
        _ => &[],
    };
    let generic = operands.iter().filter(|&&at| inst.operand(at).ty() == inst.ty().context().pointer());
    generic.map(|&at| (at, facts.of(inst.operand(at)).spaces())).collect()
}

fn kind_of_access(inst: Inst) -> &'static str {
    match inst.opcode() {
        _ if inst.ordering().is_some() => "an atomic operation",
        LLVMLoad => "a load",
        LLVMStore => "a store",
        _ => "a copy or a fill",
    }
}
