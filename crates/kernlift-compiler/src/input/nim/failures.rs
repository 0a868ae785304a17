//! Makes failed checks and `raise` statements faults at the user's line. Where an `except` may catch one, it is raised
//! as on the host instead, and becomes a fault if it gets out of Nim's code.

use std::collections::HashMap;

use indexmap::IndexSet;
use kernlift_llvm::{Builder, Function, Inst, Linkage, Module, Opcode, Value};

use super::flag::Flag;
use super::names;
use super::runtime::{DISPATCH_CHECK, FINAL, NOTE_RAISE, RAISE, STOP, is_users};
use crate::call_graph::{is_address_taken, is_indirect_call};
use crate::passes::ir::end_block_at;
use crate::passes::{add_constant, hidden_params};
use crate::references::reached_from;

/// `roots` are the functions that are called from outside. Nothing that they do not reach may be left.
pub fn run(module: &Module, flag: Flag, roots: &[Function]) {
    let catchable = under_handlers(module, flag);
    let note_raise = module.function(NOTE_RAISE).expect("the runtime defines it");
    let nowhere = module.context().pointer().poison();
    for (function, name, stop) in failing_procs(module) {
        for call in function.calls() {
            let builder = Builder::before(call);
            if FINAL.contains(&name.as_str()) || !catchable.contains(&call.function()) {
                let stopping = builder.call(stop, &[call.args(), vec![nowhere]].concat());
                // Its line is then known at build time.
                if is_users(call.function()) {
                    stopping.attributes().set(&["alwaysinline"]);
                }
                end_block_at(call);
            } else if name == RAISE {
                builder.call(note_raise, &[nowhere]);
            }
        }
    }
    if catchable.is_empty() {
        flag.remove();
    } else {
        roots.iter().for_each(|&root| stop_at_returns(module, flag, root));
    }
    pass_places(module, note_raise);
}

/// Each with its name, and what stands in for it.
pub fn failing_procs(module: &Module) -> Vec<(Function, String, Function)> {
    let stops: Vec<_> = stops(module).collect();
    let with_stop = |function: Function| {
        let name = names::in_library(function)?;
        let params = [function.signature().params(), vec![module.context().pointer()]].concat();
        let (_, stop) = stops.iter().find(|(own, stop)| *own == name && stop.signature().params() == params)?;
        Some((function, name, *stop))
    };
    module.definitions().into_iter().filter_map(with_stop).collect()
}

fn stops(module: &Module) -> impl Iterator<Item = (String, Function)> {
    let named = |it: Function| Some((it.name().strip_prefix(STOP)?.split("__").next()?.to_owned(), it));
    module.definitions().into_iter().filter(|it| !it.returns()).filter_map(named)
}

/// The functions that have an `except`, and all that they may call.
fn under_handlers(module: &Module, flag: Flag) -> IndexSet<Function> {
    let below = |function: Function| reached_from(*function).into_iter().filter_map(|global| global.as_function());
    let holders: IndexSet<_> = flag.handlers().map(Inst::function).collect();
    let mut found: IndexSet<_> = holders.into_iter().flat_map(below).collect();
    if found.iter().flat_map(|function| function.insts()).any(is_indirect_call) {
        found.extend(module.definitions().into_iter().filter(|&it| is_address_taken(it)).flat_map(below));
    }
    found
}

/// Nim's own callers get a copy, from which an exception propagates.
fn stop_at_returns(module: &Module, flag: Flag, root: Function) {
    if root.is_used() {
        let (inner, _) = module.copy_function(root);
        inner.set_linkage(Linkage::LLVMInternalLinkage);
        root.replace_uses_with(**inner);
    }
    root.insts().into_iter().filter(|inst| inst.is(Opcode::LLVMRet)).for_each(|ret| flag.stop_before(ret));
}

/// Each proc of the library that can fail takes the place of its caller, as under Rust's `#[track_caller]`.
fn pass_places(module: &Module, note_raise: Function) {
    let mut takers: IndexSet<_> = stops(module).map(|(_, stop)| stop).chain([note_raise]).collect();
    let (own, mut next) = (takers.len(), 0);
    while let Some(&taker) = takers.get_index(next) {
        let is_dispatch = names::in_library(taker).as_deref() == Some(DISPATCH_CHECK);
        let can_take = |it: &Function| it.is_local() && (is_dispatch || !is_users(*it)) && !is_address_taken(*it);
        takers.extend(taker.calls().into_iter().map(Inst::function).filter(can_take));
        next += 1;
    }
    let (pointer, library) = (module.context().pointer(), Vec::from_iter(takers.split_off(own)));
    let library =
        IndexSet::<_>::from_iter(hidden_params::add_to(module, &library, &[pointer], |_| vec![pointer.poison()]));

    let mut places = HashMap::new();
    for call in takers.iter().chain(&library).flat_map(|taker| taker.calls()) {
        let place = if library.contains(&call.function()) {
            hidden_params::of(call.function(), 1)[0]
        } else {
            let line = call.location().and_then(|it| Some((it.file()?.1, it.line()))).unwrap_or_default();
            *places.entry(line).or_insert_with_key(|(file, line)| place(module, file, *line))
        };
        call.set_operand(call.args().len() - 1, place);
    }
}

/// It is laid out like Rust's `Location`.
fn place(module: &Module, file: &str, line: u32) -> Value {
    let context = module.context();
    let constant = |value: Value| {
        let variable = add_constant(module, "place", value);
        variable.set_align(8);
        *variable
    };
    let (name, length) = (constant(context.const_bytes(file.as_bytes())), context.int(64).const_int(file.len() as i64));
    constant(context.const_packed_struct(&[
        name,
        length,
        context.int(32).const_int(line.into()),
        context.int(32).zero(),
    ]))
}
