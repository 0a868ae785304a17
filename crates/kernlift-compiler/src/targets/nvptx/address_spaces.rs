//! Makes each access name its memory space, which is faster than a generic one. Runs after the optimiser, which
//! would fold the casts away.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Function, Inst, IntPredicate, Module, Place, Value};

use crate::link::KERNEL_CONVENTION;
use crate::targets::spaces::{self, LOCAL, Spaces, copies_memory};

pub fn run(module: &Module) {
    let kernels: Vec<_> = module
        .definitions()
        .into_iter()
        .filter(|function| function.calling_convention() == KERNEL_CONVENTION)
        .collect();
    for (inst, addresses) in spaces::separate(module, &kernels) {
        specialise(inst, &addresses);
    }
    let local = module.context().pointer_in(LOCAL);
    let insts = module.definitions().into_iter().flat_map(Function::insts);
    insts.filter(|inst| inst.is(LLVMAtomicCmpXchg) && inst.operand(0).ty() == local).for_each(exchange_plainly);
}

/// The back end does this for every other atomic on local memory, which no other thread can reach.
fn exchange_plainly(exchange: Inst) {
    let (builder, [pointer, expected, new]) = (Builder::before(exchange), [0, 1, 2].map(|at| exchange.operand(at)));
    let old = *builder.load(new.ty(), pointer);
    let is_equal = builder.compare(IntPredicate::LLVMIntEQ, old, expected);
    builder.store(builder.select(is_equal, new, old), pointer);
    exchange.replace_with(builder.insert_value(builder.insert_value(exchange.ty().poison(), old, 0), is_equal, 1));
}

fn specialise(inst: Inst, addresses: &[(usize, Spaces)]) {
    for &(at, spaces) in addresses {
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
