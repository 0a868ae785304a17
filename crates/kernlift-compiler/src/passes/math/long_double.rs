//! Turns the intrinsics of `long double` into calls of C's functions, which the next round of linking finds.

use kernlift_llvm::{Builder, Module, Opcode, TypeKind};

use crate::call_graph::instructions;
use crate::input::StandIns;
use crate::passes::ir::{result_types, signature_for};

pub fn run(module: &Module) {
    for inst in instructions(module) {
        let intrinsic = inst.called_function().and_then(|function| function.intrinsic_name());
        let (name, args) = match intrinsic {
            Some(intrinsic) => (intrinsic.replace("llvm.", "") + "l", inst.args()),
            None if inst.is(Opcode::LLVMFRem) => ("fmodl".into(), inst.operands()),
            None => continue,
        };
        if args.first().is_none_or(|arg| arg.ty().kind() != TypeKind::Extended) || StandIns::with(&name).is_none() {
            continue;
        }
        // C stores through pointers what an intrinsic returns in a struct.
        let fields = result_types(inst.ty());
        let (returned, stored) = fields.split_at(usize::from(name != "sincosl"));
        let (builder, start) = (Builder::before(inst), Builder::at_start(inst.function().entry_block()));
        let slots: Vec<_> = stored.iter().map(|&ty| start.alloca(ty)).collect();
        let args: Vec<_> = args.into_iter().chain(slots.iter().map(|slot| **slot)).collect();
        let result = returned.first().copied().unwrap_or(module.context().void());
        let signature = signature_for(result, &args);
        let call = *builder.call_value(signature, module.declare(&name, signature).value(), &args);
        let loads = slots.iter().map(|slot| *builder.load(slot.allocated_type(), **slot));
        let parts = returned.iter().map(|_| call).chain(loads).zip(0..);
        let insert = |whole, (part, at)| builder.insert_value(whole, part, at);
        inst.replace_with(if slots.is_empty() { call } else { parts.fold(inst.ty().poison(), insert) });
    }
}
