//! A kernel's `__local` parameters. The launch passes their sizes, and they lie in a row in dynamic shared memory.

use kernlift_bundle::abi::SHARED_PARAM_ALIGN;
use kernlift_llvm::{Builder, Function, Linkage, Module, Place};

use crate::builtins::Builtin;
use crate::input::SHARED_BYTES;

pub fn is_shared(function: Function, param: usize) -> bool {
    function.attributes().at(Place::Param(param)).iter().any(|mark| mark.key().as_deref() == Some(SHARED_BYTES))
}

/// Returns the function that is the entry from now on.
pub fn take_sizes(module: &Module, body: Function) -> Function {
    let (context, name, mut types) = (module.context(), body.name(), body.signature().params());
    let shared: Vec<_> = (0..types.len()).filter(|&at| is_shared(body, at)).collect();
    if shared.is_empty() {
        return body;
    }
    shared.iter().for_each(|&at| types[at] = context.int(32));
    body.set_name(&format!("{name}.with_pointers"));
    body.set_linkage(Linkage::LLVMInternalLinkage);
    body.attributes().remove(Place::Function, &["noinline"]);
    body.attributes().set(&["alwaysinline"]);

    let entry = module.add_function(&name, body.signature().result().function(&types));
    let builder = Builder::at_end(entry.add_block(""));
    builder.set_location(module.describe_like(entry, body));
    let (mut args, mut next) = (entry.params(), *builder.call(Builtin::DynamicShared.declare(module), &[]));
    let align = i64::from(SHARED_PARAM_ALIGN);
    for at in shared {
        let bytes = builder.resize(std::mem::replace(&mut args[at], next), context.int(64), false);
        let padded = builder.and(builder.add(bytes, bytes.ty().const_int(align - 1)), bytes.ty().const_int(-align));
        next = builder.index(context.int(8), next, &[padded]);
    }
    builder.call(body, &args);
    builder.ret(None);
    entry
}
