//! Makes each access name its memory space, which is faster than a generic one. LLVM infers spaces only inside
//! one function, so a function gets a copy for each way in which it is called. Runs after the optimiser, which
//! would fold the casts away.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Function, Inst, IntPredicate, Module, Place, Value};

use super::LOCAL;
use super::entries::KERNEL_CONVENTION;
use super::pointee::Spaces;
use super::points_to::{Facts, PointsTo, copies_memory};
use crate::remarks::{self, Remark};

pub fn run(module: &Module) {
    let kernels: Vec<_> = module
        .definitions()
        .into_iter()
        .filter(|function| function.calling_convention() == KERNEL_CONVENTION)
        .collect();
    let analysis = PointsTo::analyse(module, &kernels);
    let served_by = serving_uses(&analysis, kernels.len());

    // Every copy is made before any function changes. A function's first use keeps the original.
    let mut taken = HashSet::new();
    let mut copies: IndexMap<usize, (Function, HashMap<Value, Value>)> = IndexMap::new();
    for &index in served_by.values() {
        let function = analysis.uses.get_index(index).expect("a known use").0.0;
        let copy = || if taken.insert(function) { (function, HashMap::new()) } else { module.copy_function(function) };
        copies.entry(index).or_insert_with(copy);
    }
    let mut accesses = Vec::new();
    for (&index, (_, copied)) in &copies {
        let ((original, _), facts) = analysis.uses.get_index(index).expect("a known use");
        let copy_of = |inst: Inst| copied.get(&inst.value()).and_then(|copy| copy.as_inst()).unwrap_or(inst);
        for (&call, used) in &facts.callees {
            copy_of(call).set_operand(call.args().len(), copies[&served_by[used]].0.value());
        }
        accesses.extend(original.insts().into_iter().map(|inst| (copy_of(inst), addresses(inst, facts))));
    }
    for (inst, addresses) in accesses.into_iter().filter(|(_, addresses)| !addresses.is_empty()) {
        specialise(inst, &addresses);
    }
    let local = module.context().pointer_in(LOCAL);
    let insts = module.definitions().into_iter().flat_map(Function::insts);
    insts.filter(|inst| inst.is(LLVMAtomicCmpXchg) && inst.operand(0).ty() == local).for_each(exchange_plainly);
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
        let ((function, _), facts) = analysis.uses.get_index(index).expect("a known use");
        (*function, function.insts().into_iter().map(|inst| addresses(inst, facts)).collect::<Vec<_>>())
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

/// The back end does this for every other atomic on local memory, which no other thread can reach.
fn exchange_plainly(exchange: Inst) {
    let (builder, [pointer, expected, new]) = (Builder::before(exchange), [0, 1, 2].map(|at| exchange.operand(at)));
    let old = *builder.load(new.ty(), pointer);
    let is_equal = builder.compare(IntPredicate::LLVMIntEQ, old, expected);
    builder.store(builder.select(is_equal, new, old), pointer);
    exchange.replace_with(builder.insert_value(builder.insert_value(exchange.ty().poison(), old, 0), is_equal, 1));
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

fn specialise(inst: Inst, addresses: &[(usize, Spaces)]) {
    for &(at, spaces) in addresses {
        if spaces.names().len() > 1 {
            remarks::record(Some(inst), || Remark::Generic { what: kind_of_access(inst), spaces: spaces.names() });
        }
        match spaces.single() {
            Some(space) => inst.set_operand(at, in_space(&Builder::before(inst), inst.operand(at), space)),
            None if spaces.contains(LOCAL) && inst.ordering().is_some() => return split_off_local(inst, at),
            None => {}
        }
    }
    // An intrinsic's name holds the types of its pointers.
    if let Some(name) = inst.called_function().and_then(Function::intrinsic_name) {
        let args = inst.args();
        let overloads: Vec<_> = args[..3].iter().map(|arg| arg.ty()).collect();
        let overloads = if copies_memory(inst) { overloads } else { vec![overloads[0], overloads[2]] };
        let call = Builder::before(inst).intrinsic(&name, &overloads, &args);
        for place in [0, 1].map(Place::Param) {
            inst.attributes().get(place, "align").into_iter().for_each(|align| call.attributes().add(place, align));
        }
        inst.erase();
    }
}

fn kind_of_access(inst: Inst) -> &'static str {
    match inst.opcode() {
        _ if inst.ordering().is_some() => "an atomic operation",
        LLVMLoad => "a load",
        LLVMStore => "a store",
        _ => "a copy or a fill",
    }
}

/// Casts before any offset is added, so that constant offsets still fold into the access.
fn in_space(builder: &Builder, pointer: Value, space: u32) -> Value {
    match pointer.operation() {
        Some(LLVMGetElementPtr) if pointer.operands()[1..].iter().all(|index| index.is_constant()) => builder.index(
            pointer.indexed_type(),
            in_space(builder, pointer.operand(0), space),
            &pointer.operands()[1..],
        ),
        _ => builder.cast(LLVMAddrSpaceCast, pointer, builder.context().pointer_in(space)),
    }
}

/// PTX has no atomics on local memory. The back end makes them plain accesses, but only where it knows the space.
fn split_off_local(atomic: Inst, at: usize) {
    let (start, pointer) = (atomic.block(), atomic.operand(at));
    let after = atomic.split_block_before();
    let [local, other] = ["local", "not_local"].map(|name| start.function().add_block(name));
    let builder = Builder::at_end(start);
    builder.set_location(atomic.location());
    builder.branch(builder.intrinsic("llvm.nvvm.isspacep.local", &[], &[pointer]).value(), local, other);
    let results = [local, other].map(|block| {
        builder.move_to_end(block);
        let pointer = if block == local { in_space(&builder, pointer, LOCAL) } else { pointer };
        let copy = builder.copy(atomic);
        copy.set_operand(at, pointer);
        builder.jump(after);
        (copy.value(), block)
    });
    if atomic.is_used() {
        atomic.replace_uses_with(Builder::before(atomic).phi(atomic.ty(), &results).value());
    }
    atomic.erase();
}
