//! Gives each entry a kernel with its C signature.

use kernlift_bundle::EntryKind;
use kernlift_llvm::{Builder, Function, Module, Opcode, Place, Type, Value};

use super::item_loop;
use crate::builtins::Builtin;
use crate::targets::{Launch, add_wrapper, entry_function, hidden_params, take_body};

/// The kernels take their pointers in `space`. Returns the body that each calls. A map's has no loop yet.
pub fn add(module: &Module, entries: &[Launch], space: u32) -> Vec<Function> {
    let (context, mut bodies) = (module.context(), Vec::new());
    let passed = |&ty: &Type| match ty {
        // PTX has no parameters of one bit.
        _ if ty == context.int(1) => context.int(8),
        _ if ty == context.pointer() => context.pointer_in(space),
        _ => ty,
    };
    // The threads that run at once have neighbouring items.
    Builtin::Worker.declare(module).replace_uses_with(Builtin::Item.declare(module).value());
    let roots = entries.iter().map(|launch| entry_function(module, launch.entry));
    hidden_params::add(module, roots.chain(Builtin::Item.used_in(module)), &[context.int(64)]);
    for call in Builtin::Item.declare(module).calls() {
        call.replace_with(hidden_params::of(call.function(), 1)[0]);
    }
    for launch @ Launch { entry, .. } in entries {
        let body = take_body(module, entry);
        let mut types = body.signature().params();
        types.pop();
        let passed: Vec<_> = types.iter().map(passed).collect();
        let (kernel, builder) = add_wrapper(module, &entry.symbol, context.void().function(&passed), body);
        launch.annotate(kernel);
        let mut args = kernel.params();
        for (index, arg) in args.iter_mut().enumerate() {
            if arg.ty().is_pointer() {
                *arg = builder.cast(Opcode::LLVMAddrSpaceCast, *arg, types[index]);
            } else if arg.ty() != types[index] {
                *arg = builder.is_nonzero(*arg);
            }
            // Together, these let loads go through the read-only cache.
            for name in ["noalias", "readonly"] {
                if let Some(attribute) = body.attributes().get(Place::Param(index), name) {
                    kernel.attributes().add(Place::Param(index), attribute);
                }
            }
        }
        match entry.kind {
            EntryKind::Map { index } => item_loop::call_for_one_item(module, &builder, body, args, index),
            _ => {
                args.push(linear_thread_index(module, &builder));
                builder.call(body, &args);
            }
        }
        builder.ret(None);
        bodies.push(body);
    }
    bodies
}

fn linear_thread_index(module: &Module, builder: &Builder) -> Value {
    let blocks = (0..3).rev().map(|axis| (Builtin::GridDim(axis), Builtin::BlockIndex(axis)));
    let threads = (0..3).rev().map(|axis| (Builtin::BlockDim(axis), Builtin::ThreadIndex(axis)));
    blocks.chain(threads).fold(module.context().int(64).zero(), |outer, (size, index)| {
        builder.add(builder.mul(outer, read(module, builder, size)), read(module, builder, index))
    })
}

pub(super) fn read(module: &Module, builder: &Builder, builtin: Builtin) -> Value {
    builder.resize(builder.call(builtin.declare(module), &[]).value(), module.context().int(64), false)
}
