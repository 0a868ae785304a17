//! Rewrites the constants that hold an address in shared memory, such as `{tile_a, tile_b}`. That address is known
//! only once a block runs, so no loader can fill it in.

use indexmap::IndexMap;
use kernlift_bundle::Entry;
use kernlift_llvm::{Builder, Function, Global, Inst, Module, Place, Value};

use super::entry_function;
use super::shared_memory::Plan;
use crate::builtins::{Builtin, SHARED_SECTION};
use crate::call_graph::CallGraph;
use crate::names::SourcePath;
use crate::{Error, Result};

pub fn run(module: &Module, entries: &[Entry]) -> Result<()> {
    let mut moved = IndexMap::new();
    let held = |variable: Global| Some((variable, variable.initializer().filter(|&value| names_shared(value))?));
    while let Some((variable, value)) = module.variables().into_iter().find_map(held) {
        if !variable.is_read_only() {
            return Err(Error::Refused(format!(
                "error: `{}` cannot be on a device: all blocks share it, but it starts with an address in one block's \
                 shared memory\n  = help: make it const, or a local variable\n",
                SourcePath::of(variable.name().trim_end_matches(".local")).seen_from(None)
            )));
        }
        store_instead_of_copying(module, variable, value);
        variable.set_read_only(false);
        variable.set_section(SHARED_SECTION);
        variable.set_initializer(value.ty().poison());
        moved.insert(variable, value);
    }
    if !moved.is_empty() {
        entries.iter().for_each(|entry| fill_in_on_entry(module, entry_function(module, entry), moved.clone()));
    }
    Ok(())
}

fn names_shared(constant: Value) -> bool {
    match constant.as_global() {
        Some(global) => global.section() == SHARED_SECTION,
        None => constant.operands().into_iter().any(names_shared),
    }
}

/// clang makes such a constant just to start a local variable from it.
fn store_instead_of_copying(module: &Module, variable: Global, value: Value) {
    let copies_all = |inst: &Inst| {
        inst.called_function().and_then(Function::intrinsic_name).is_some_and(|name| name == "llvm.memcpy")
            && inst.operand(2).as_uint() == Some(module.layout().size(value.ty()))
    };
    for copy in variable.users().into_iter().filter_map(Value::as_inst).filter(copies_all) {
        Builder::before(copy).store(value, copy.operand(0)).set_align(1);
        copy.erase();
    }
}

/// Every thread writes the same values.
fn fill_in_on_entry(module: &Module, entry: Function, mut unfilled: IndexMap<Global, Value>) {
    let (reached, count) = (CallGraph::of(module).reached_from(entry), unfilled.len());
    let builder = Builder::at_start(entry.entry_block());
    // Storing one may make the entry use another.
    while let Some((variable, value)) =
        Plan::of(module, &reached).offsets.iter().find_map(|(variable, _)| unfilled.shift_remove_entry(variable))
    {
        builder.store(value, variable.value()).set_align(variable.align().max(1));
    }
    if unfilled.len() < count {
        let barrier = Builtin::Barrier.declare(module);
        builder.call(barrier, &[]);
        [barrier, entry].iter().for_each(|function| function.attributes().set(&["convergent"]));
        // Reading a constant did not count as an effect.
        for function in reached.into_iter().filter(|function| !function.is_declaration()) {
            function.attributes().remove(Place::Function, &["memory", "nosync"]);
            function.calls().into_iter().for_each(|call| call.attributes().remove(Place::Function, &["memory"]));
        }
    }
}
