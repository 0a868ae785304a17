//! Large copies and fills, which the back end does a byte at a time. Runs once their address spaces are known.

use kernlift_llvm::{Builder, Function, Inst, Module, Place, TypeKind};

use crate::targets::bulk;

/// The back end writes out the accesses for fewer bytes than this.
const LOOP_BYTES: u64 = 128;

pub fn run(module: &Module) {
    for call in
        module.functions().into_iter().filter(|it| it.is_intrinsic()).flat_map(Function::calls).collect::<Vec<_>>()
    {
        let call = match call.called_function().and_then(Function::intrinsic_name).as_deref() {
            Some("llvm.memcpy") => call,
            Some("llvm.memset") if call.operand(1).as_uint().is_some() => call,
            Some("llvm.memmove") if is_between_spaces(call) => as_copy(call),
            _ => continue,
        };
        let pointers = (0..2).filter(|&at| call.operand(at).ty().is_pointer());
        let size = pointers.map(|at| bulk::alignment(call, at)).fold(8, u64::min);
        if size > 1 && call.operand(2).as_uint().is_none_or(|bytes| bytes >= LOOP_BYTES) && call.operand(3).is_zero() {
            bulk::expand(call, size);
        }
    }
}

fn is_between_spaces(call: Inst) -> bool {
    let [to, from] = [0, 1].map(|at| call.operand(at).ty().kind());
    to != from && ![to, from].contains(&TypeKind::Pointer { space: 0 })
}

/// LLVM 22 silently drops a large `memmove` of constant length between two spaces. They cannot overlap.
fn as_copy(call: Inst) -> Inst {
    let args = call.args();
    let copy = Builder::before(call).intrinsic("llvm.memcpy", &[0, 1, 2].map(|at| args[at].ty()), &args);
    for at in 0..2 {
        copy.attributes().add(Place::Param(at), call.ty().context().attribute("align", bulk::alignment(call, at)));
    }
    call.erase();
    copy
}
