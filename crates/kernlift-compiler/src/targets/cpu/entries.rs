//! The functions around an entry: one that runs a single item, and the exported ones that run many.

use kernlift_bundle::abi::{CPU_ENTRY_SUFFIX, CpuContext, STATE_GLOBAL};
use kernlift_bundle::{Entry, EntryKind};
use kernlift_llvm::IntPredicate::{LLVMIntUGE, LLVMIntULT};
use kernlift_llvm::{Builder, Function, Module, Opcode, Place, Type, Value};

use super::builtins::HIDDEN_PARAMS;
use super::context::{self, field};
use crate::loops::SPREAD;
use crate::targets::{Launch, add_wrapper, load_launchers_pointer, take_body};

/// Up to this many instructions, a wide function is compiled a second time for groups with every lane in use.
const COPIED_SIZE: usize = 4000;

/// The one block in which a loop's C function runs it. Every vector width divides it.
const LOOP_THREADS: i64 = 64;

fn item_name(entry: &Entry) -> String {
    format!("{}.item", entry.symbol)
}

/// `void (context, index)`, where the index is a map's item or a thread's in its block.
pub fn item_function(module: &Module, entry: &Entry) -> Function {
    module.function(&item_name(entry)).expect("it is external until the exports are added")
}

pub fn add_item_function(module: &Module, entry: &Entry) {
    let types = module.context();
    let body = take_body(module, entry);
    let (function, builder) =
        add_wrapper(module, &item_name(entry), types.void().function(&[types.pointer(), types.int(64)]), body);
    context::mark(function, 0);
    let [launch, index] = function.params()[..] else { unreachable!() };

    let mut params = body.signature().params();
    params.truncate(params.len() - HIDDEN_PARAMS);
    let mut args = Vec::new();
    let item = match entry.kind {
        EntryKind::Map { .. } => {
            add_c_function(module, entry, &params);
            args.push(builder.resize(index, params.remove(0), false));
            index
        }
        EntryKind::Kernel | EntryKind::Loop => {
            if body.attributes().string(SPREAD).is_some() {
                add_c_function(module, entry, &params);
            }
            builder.add(first_thread_of_block(&builder, launch), index)
        }
    };
    let words = context::read(&builder, types.pointer(), launch, field!(args)).value();
    for (at, ty) in params.into_iter().enumerate() {
        let word = context::read(&builder, in_memory(ty), words, 8 * at).value();
        args.push(if word.ty() == ty { word } else { builder.is_nonzero(word) });
    }
    args.extend([launch, item, builder.resize(index, types.int(32), false)]);
    builder.call(body, &args);
    builder.ret(None);
}

fn in_memory(ty: Type) -> Type {
    if ty.int_bits() == Some(1) { ty.context().int(8) } else { ty }
}

fn first_thread_of_block(builder: &Builder, launch: Value) -> Value {
    let types = builder.context();
    let read = |field: usize, axis: usize| {
        builder.resize(context::read(builder, types.int(32), launch, field + 4 * axis).value(), types.int(64), false)
    };
    let block = (0..3).rev().fold(types.int(64).zero(), |outer, axis| {
        builder.add(builder.mul(outer, read(field!(grid_dim), axis)), read(field!(block_index), axis))
    });
    (0..3).fold(block, |threads, axis| builder.mul(threads, read(field!(block_dim), axis)))
}

fn range_function(module: &Module, entry: &Entry) -> Function {
    let types = module.context();
    let signature = types.void().function(&[types.pointer(), types.int(64), types.int(64)]);
    module.declare(&format!("{}{CPU_ENTRY_SUFFIX}", entry.symbol), signature)
}

/// A map or a loop under its own name and C signature, which runs every item on the calling thread.
fn add_c_function(module: &Module, entry: &Entry, params: &[Type]) {
    let types = module.context();
    let params: Vec<_> = params.iter().copied().map(in_memory).collect();
    let function = module.add_function(&entry.symbol, types.void().function(&params));
    let builder = Builder::at_end(function.add_block("start"));
    let [launch, words] = [size_of::<CpuContext>() / 8, params.len()].map(|count| {
        let ty = types.int(64).array(count as u64);
        let memory = builder.alloca(ty).value();
        builder.store(ty.zero(), memory);
        memory
    });
    let is_map = matches!(entry.kind, EntryKind::Map { .. });
    for (at, arg) in (0..).zip(function.params().into_iter().skip(is_map.into())) {
        builder.store(arg, builder.offset(words, 8 * at));
    }
    builder
        .store(load_launchers_pointer(module, &builder, STATE_GLOBAL, 0), builder.offset(launch, field!(state) as i64));
    builder.store(words, builder.offset(launch, field!(args) as i64));
    let count = if is_map {
        builder.resize(function.params()[0], types.int(64), false)
    } else {
        for (at, size) in [field!(grid_dim), field!(block_dim)].into_iter().zip([1, LOOP_THREADS]) {
            for (axis, size) in [size, 1, 1].into_iter().enumerate() {
                builder.store(types.int(32).const_int(size), builder.offset(launch, (at + 4 * axis) as i64));
            }
        }
        types.int(64).const_int(LOOP_THREADS)
    };
    builder.call(range_function(module, entry), &[launch, count.ty().zero(), count]);
    builder.ret(None);
}

/// Defines the entry's [`kernlift_bundle::abi::CpuEntry`], over `wide` if there is one.
pub fn add_exports(module: &Module, launch: &Launch, wide: Option<Function>) {
    let Launch { entry, needs, .. } = launch;
    let types = module.context();
    let item = item_function(module, entry);
    let range = range_function(module, entry);
    // It takes the context to be constant, which would not hold in the function that fills it in.
    range.attributes().set(&["noinline", "nounwind"]);
    range.attributes().set_string("no-builtins", "");
    launch.annotate(range);
    let [start, test, group, done] = ["start", "test", "group", "done"].map(|name| range.add_block(name));
    let [launch, begin, end] = range.params()[..] else { unreachable!() };
    let builder = Builder::at_end(start);
    builder.set_location(module.describe_like(range, item));
    builder.jump(test);

    builder.move_to_end(test);
    let first = builder.phi(begin.ty(), &[(begin, start)]);
    let (left, lanes) = (builder.sub(end, first.value()), begin.ty().const_int(needs.lanes.into()));
    let inline = |call: kernlift_llvm::Inst| call.attributes().add(Place::Function, types.attribute("alwaysinline", 0));
    let call_wide = |wide: Function, count: Value| {
        let unused = builder.resize(builder.sub(lanes, count), types.int(needs.lanes), false);
        builder
            .call(wide, &[builder.binary(Opcode::LLVMLShr, unused.ty().const_int(-1), unused), launch, first.value()])
    };
    match wide {
        Some(wide) if wide.insts().len() <= COPIED_SIZE => {
            let [rest, last] = ["rest", "last"].map(|name| range.add_block(name));
            builder.branch(builder.compare(LLVMIntUGE, left, lanes), group, rest);
            builder.move_to_end(rest);
            builder.branch(builder.is_nonzero(left), last, done);
            builder.move_to_end(last);
            call_wide(wide, left);
            builder.jump(done);
            builder.move_to_end(group);
            inline(call_wide(wide, lanes));
        }
        _ => {
            builder.branch(builder.compare(LLVMIntULT, first.value(), end), group, done);
            builder.move_to_end(group);
            if let Some(wide) = wide {
                inline(call_wide(wide, builder.intrinsic("llvm.umin", &[left.ty()], &[left, lanes]).value()));
            } else {
                inline(builder.call(item, &[launch, first.value()]));
                context::set_stopped(&builder, launch, false);
            }
        }
    }
    first.add_incoming(builder.add(first.value(), lanes), group);
    builder.jump(test);
    builder.move_to_end(done);
    builder.ret(None);
}
