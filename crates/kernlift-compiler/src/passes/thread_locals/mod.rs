//! Gives each item fresh thread-locals: a block in its entry's frame, whose address is passed down.
//! Runs after the check, when every call is direct.

pub mod destructors;

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use kernlift_llvm::{Builder, Function, Global, Module, Value};

use super::ir::transfer;
use super::start_up::START_UP;
use super::{hidden_params, relocation, runtime};
use crate::call_graph::with_callers;
use crate::references::{functions_using, reached_from};

/// Where each variable lies in the block.
type Offsets = IndexMap<Global, u64>;

pub fn run(module: &Module) {
    for function in module.functions() {
        if function.intrinsic_name().as_deref() == Some("llvm.threadlocal.address") {
            function.calls().into_iter().for_each(|call| call.replace_with(call.operand(0)));
        }
    }
    let offsets = lay_out(module);
    let users: IndexSet<_> = offsets.keys().flat_map(|variable| functions_using(**variable)).collect();
    // Constructors get a block of their own, so that the item that runs them starts like any other.
    let owners: Vec<_> = runtime::entries(module).into_iter().chain(module.function(START_UP)).collect();
    let (owners, others): (Vec<_>, Vec<_>) = with_callers(users).into_iter().partition(|it| owners.contains(it));
    let blocks: HashMap<_, _> = owners.iter().map(|&owner| (owner, add_block(module, owner, &offsets))).collect();
    let block_of = |function| blocks.get(&function).map_or_else(|| hidden_params::of(function, 1)[0], |it| it.0);
    let others = hidden_params::add_to(module, &others, &[module.context().pointer()], |caller| vec![block_of(caller)]);

    for function in others.into_iter().chain(owners) {
        let builder = Builder::at_start(function.entry_block());
        let builder = blocks.get(&function).map_or(builder, |(block, _)| after(*block));
        let block = block_of(function);
        relocation::run(function, &builder, |variable| Some(builder.offset(block, *offsets.get(&variable)? as i64)));
    }
    // What is left of each variable is its initial value.
    for (block, used) in blocks.into_values() {
        let builder = after(block);
        for variable in used.into_iter().filter(|it| it.initializer().is_some_and(|value| !value.is_undefined())) {
            let bytes = module.context().int(64).const_int(size(module, variable) as i64);
            transfer(&builder, "llvm.memcpy", builder.offset(block, offsets[&variable] as i64), *variable, bytes);
        }
    }
    for variable in offsets.keys() {
        variable.set_thread_local(false);
        variable.set_read_only(true);
    }
}

fn size(module: &Module, variable: Global) -> u64 {
    module.layout().size(variable.value_type())
}

fn align(module: &Module, variable: Global) -> u32 {
    variable.align().max(module.layout().align(variable.value_type()))
}

/// The large ones come last, so an entry that uses none of them has a small block.
fn lay_out(module: &Module) -> Offsets {
    let mut variables: Vec<_> = module.variables().into_iter().filter(|it| it.is_thread_local()).collect();
    variables.sort_by_key(|&variable| size(module, variable));
    let mut end = 0u64;
    let place = |variable| {
        let offset = end.next_multiple_of(align(module, variable).into());
        end = offset + size(module, variable);
        (variable, offset)
    };
    variables.into_iter().map(place).collect()
}

/// Returns the block, and the variables in it that `owner` reaches.
fn add_block(module: &Module, owner: Function, offsets: &Offsets) -> (Value, Vec<Global>) {
    let used: Vec<_> = reached_from(*owner).into_iter().filter(|global| offsets.contains_key(global)).collect();
    let bytes = used.iter().map(|variable| offsets[variable] + size(module, *variable)).max().unwrap_or(0);
    let block = Builder::at_start(owner.entry_block()).alloca(module.context().int(8).array(bytes));
    block.set_align(used.iter().map(|&variable| align(module, variable)).max().unwrap_or(1));
    (*block, used)
}

fn after(block: Value) -> Builder {
    Builder::before(block.as_inst().and_then(|alloca| alloca.next()).expect("a terminator follows"))
}
