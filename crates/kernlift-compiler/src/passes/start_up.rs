//! Has the first item that needs it do what precedes `main` on the host: run the static constructors, and fill in the
//! variables whose initial values form a cycle, which PTX cannot spell.
//! Runs after `function_values`, which learns from constants.

use indexmap::IndexSet;
use kernlift_llvm::{Builder, Function, Global, Inst, Linkage, Module, Opcode, Ordering, Place};
use petgraph::graph::DiGraph;

use super::ir::{builder_before, transfer};
use super::once;
use super::runtime::{self, CONSTRUCTORS, calls_of};
use crate::Result;
use crate::call_graph::{cycles, with_callers};
use crate::references::{functions_using, is_shared_state, reached_from, symbols_in};

pub const START_UP: &str = "kernlift.start_up";

/// A module is unloaded without running any code, so what would run at exit is not even linked.
pub fn forget_exit_handlers(module: &Module) {
    for call in calls_of(module, "__cxa_atexit") {
        crate::remarks::stubbed(call, "atexit", crate::explain::StubAction::Dropped);
        call.replace_with(call.ty().zero());
    }
}

pub fn run(module: &Module) -> Result<()> {
    let (context, cyclic, constructors) = (module.context(), cyclic_variables(module), module.function(CONSTRUCTORS));
    if cyclic.is_empty() && constructors.is_none() {
        return Ok(());
    }
    let guard = module.add_variable("kernlift.started", context.int(64), 0);
    guard.set_linkage(Linkage::LLVMInternalLinkage);
    guard.set_initializer(context.int(64).zero());

    let start_up = module.add_function(START_UP, context.void().function(&[]));
    start_up.set_linkage(Linkage::LLVMInternalLinkage);
    start_up.attributes().set(&["cold", "noinline"]);
    let [first, work, end] = ["", "work", "end"].map(|name| start_up.add_block(name));
    let builder = Builder::at_end(first);
    builder.branch(builder.is_nonzero(*once::acquire(module, &builder, *guard)), work, end);
    builder.move_to_end(work);
    cyclic.into_iter().for_each(|variable| fill_in(module, &builder, variable));
    if let Some(constructors) = constructors {
        constructors.set_linkage(Linkage::LLVMInternalLinkage);
        builder.call(constructors, &[]);
    }
    once::release(module, &builder, *guard);
    builder.jump(end);
    Builder::at_end(end).ret(None);

    let prepared = reached_from(*start_up);
    for entry in runtime::entries(module) {
        if reached_from(*entry).iter().any(|global| is_shared_state(*global) && prepared.contains(global)) {
            call_unless_done(entry, start_up, guard);
        }
    }
    once::link(module)
}

fn cyclic_variables(module: &Module) -> Vec<Global> {
    let variables: IndexSet<_> = module.variables().into_iter().collect();
    let mut graph = DiGraph::<(), ()>::new();
    for (from, variable) in variables.iter().enumerate() {
        let targets = symbols_in(**variable).into_iter().filter_map(|target| variables.get_index_of(&target));
        graph.extend_with_edges(targets.map(|to| (from as u32, to as u32)));
    }
    cycles(&graph).flatten().map(|node| variables[node.index()]).collect()
}

/// All uses go to a blank variable. The old one becomes its pattern, to which nothing points.
fn fill_in(module: &Module, builder: &Builder, pattern: Global) {
    let (name, ty) = (pattern.name(), pattern.value_type());
    pattern.set_name(&format!("{name}.pattern"));
    let blank = module.add_variable(&name, ty, 0);
    blank.set_linkage(pattern.linkage());
    blank.set_align(pattern.align());
    blank.set_initializer(ty.zero());
    pattern.replace_uses_with(*blank);
    // Reading a constant did not count as reading memory.
    for reader in with_callers(functions_using(*blank)) {
        let calls = reader.calls().into_iter().map(Inst::attributes);
        calls.chain([reader.attributes()]).for_each(|attributes| attributes.remove(Place::Function, &["memory"]));
    }
    pattern.set_linkage(Linkage::LLVMInternalLinkage);
    pattern.set_read_only(true);
    let bytes = module.context().int(64).const_int(module.layout().size(ty) as i64);
    transfer(builder, "llvm.memcpy", *blank, *pattern, bytes);
}

fn call_unless_done(entry: Function, start_up: Function, guard: Global) {
    let start = entry.entry_block();
    let is_fixed_local = |inst: &Inst| inst.is(Opcode::LLVMAlloca) && inst.operand(0).is_constant();
    let first = start.insts().into_iter().find(|inst| !is_fixed_local(inst)).expect("a block has a terminator");
    let builder = builder_before(first);
    let (body, slow) = (first.split_block_before(), entry.add_block("start_up"));
    // Only in the first block do they have fixed places in the frame.
    for local in body.insts().into_iter().filter(is_fixed_local) {
        local.replace_with(*Builder::at_end(start).copy(local));
    }
    builder.move_to_end(start);
    let done = builder.load(entry.ty().context().int(8), *guard);
    done.set_ordering(Ordering::LLVMAtomicOrderingAcquire);
    builder.branch(builder.is_nonzero(*done), body, slow);
    builder.move_to_end(slow);
    builder.call(start_up, &[]);
    builder.jump(body);
    entry.attributes().remove(Place::Function, &["memory", "nosync"]);
}
