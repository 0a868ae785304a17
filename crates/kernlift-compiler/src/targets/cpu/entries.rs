//! The functions around an entry: one that runs a single item, and the exported one with its C signature.

use kernlift_bundle::abi::{CPU_ENTRY_SUFFIX, CpuContext, MAX_BLOCK_THREADS, STATE_GLOBAL};
use kernlift_bundle::{Entry, EntryKind, Scalar};
use kernlift_llvm::{Builder, Function, Module, Opcode, Place, Type, Value};

use super::builtins::HIDDEN_PARAMS;
use super::context::{self, field};
use crate::loops::SPREAD;
use crate::targets::{add_wrapper, load_launchers_pointer, take_body};

/// The one block in which a loop's C function runs it. Every vector width divides it.
const LOOP_THREADS: i64 = 64;

fn item_name(entry: &Entry) -> String {
    format!("{}.item", entry.symbol)
}

fn thread_name(entry: &Entry) -> String {
    format!("{}.thread", entry.symbol)
}

/// `void (context, index)`, where the index is a map's item or a thread's in its block.
pub fn item_function(module: &Module, entry: &Entry) -> Function {
    module.function(&item_name(entry)).expect("it is external until the exports are added")
}

/// `void (context, index, x, y, z)`, which the item function of a kernel calls if it needs those coordinates.
pub fn thread_function(module: &Module, entry: &Entry) -> Option<Function> {
    module.function(&thread_name(entry))
}

pub fn add_item_function(module: &Module, entry: &Entry, has_coordinates: bool) {
    let (types, body) = (module.context(), take_body(module, entry));
    let add = |name: String, indices: usize| {
        let params = [vec![types.pointer()], vec![types.int(64); indices]].concat();
        let (function, builder) = add_wrapper(module, &name, types.void().function(&params), body);
        context::mark(function, 0);
        (1..=indices)
            .for_each(|at| function.attributes().add(Place::Param(at), types.range_attribute(index_limit(entry))));
        (function, builder)
    };
    let (item, builder) = add(item_name(entry), 1);
    let [launch, index] = item.params()[..] else { unreachable!() };
    if has_coordinates {
        let (thread, in_thread) = add(thread_name(entry), 4);
        thread.attributes().set(&["noinline"]);
        call_body(module, &in_thread, entry, body, &thread.params());
        builder.call(thread, &[&[launch, index][..], &coordinates(&builder, launch, index)].concat());
        builder.ret(None);
    } else {
        let zero = index.ty().zero();
        call_body(module, &builder, entry, body, &[launch, index, zero, zero, zero]);
    }
}

/// Knowing it, the optimiser need not narrow and extend an index, which would hide that it is linear.
fn index_limit(entry: &Entry) -> u64 {
    match entry.kind {
        EntryKind::Map { index: index @ (Scalar::I8 | Scalar::I16 | Scalar::I32) } => 1 << (8 * index.size() - 1),
        EntryKind::Map { index } => 1u64.checked_shl(8 * index.size() as u32).unwrap_or(u64::MAX),
        _ => MAX_BLOCK_THREADS,
    }
}

/// Of the thread that has this `index` in its block.
pub fn coordinates(builder: &Builder, launch: Value, index: Value) -> [Value; 3] {
    let word = builder.context().int(32);
    let [width, height] = [0, 4].map(|offset| *context::read(builder, word, launch, field!(block_dim) + offset));
    let thread = builder.resize(index, word, false);
    let row = builder.binary(Opcode::LLVMUDiv, thread, width);
    [(Opcode::LLVMURem, thread, width), (Opcode::LLVMURem, row, height), (Opcode::LLVMUDiv, row, height)]
        .map(|(opcode, left, right)| builder.resize(builder.binary(opcode, left, right), index.ty(), false))
}

/// `place` is as the parameters of a thread function.
fn call_body(module: &Module, builder: &Builder, entry: &Entry, body: Function, place: &[Value]) {
    let (launch, index, mut params) = (place[0], place[1], body.signature().params());
    params.truncate(params.len() - HIDDEN_PARAMS);
    let mut args = Vec::new();
    let item = match entry.kind {
        EntryKind::Map { .. } => {
            add_c_function(module, entry, &params);
            args.push(builder.resize(index, params.remove(0), false));
            index
        }
        _ => {
            if body.attributes().string(SPREAD).is_some() {
                add_c_function(module, entry, &params);
            }
            builder.add(first_thread_of_block(builder, launch), index)
        }
    };
    let words = context::read(builder, module.context().pointer(), launch, field!(args)).value();
    for (at, ty) in params.into_iter().enumerate() {
        let word = context::read(builder, in_memory(ty), words, 8 * at).value();
        args.push(if word.ty() == ty { word } else { builder.is_nonzero(word) });
    }
    builder.call(body, &[&args[..], &[launch, item], &place[2..]].concat());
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

/// The entry's [`kernlift_bundle::abi::CpuEntry`].
pub fn range_function(module: &Module, entry: &Entry) -> Function {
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
