//! LLVM's inexact math intrinsics and `frem`, for which back ends would call the host's libm.

use kernlift_llvm::{Builder, Inst, Module, Opcode, Type, TypeKind, Value};

use super::functions::MathFunction;
use super::own_definition;
use crate::call_graph::{instructions, with_callers};
use crate::passes::ir::{inputs, result_types};
use crate::passes::library_call::by_lanes;

pub fn run(module: &Module) {
    for inst in instructions(module) {
        if let Some(math) = math_function(inst) {
            let builder = Builder::before(inst);
            let args = inputs(inst);
            inst.replace_with(by_lanes(&builder, inst.ty(), &args, |args| lower(module, &builder, inst, &math, args)));
        }
    }
}

fn math_function(inst: Inst) -> Option<MathFunction> {
    let name = if inst.is(Opcode::LLVMFRem) { "llvm.fmod".into() } else { inst.called_function()?.intrinsic_name()? };
    let stem = match name.strip_prefix("llvm.")? {
        "ldexp" if inst.operand(1).ty().scalar().int_bits()? > 32 => "scalbln",
        stem => stem,
    };
    let context = inst.ty().context();
    match inst.operand(0).ty().scalar().kind() {
        TypeKind::Half | TypeKind::BFloat | TypeKind::Float => MathFunction::of(stem, context.float()),
        TypeKind::Double => MathFunction::of(stem, context.double()),
        _ => None,
    }
}

/// One lane's results. Where C has a pointer parameter, the intrinsic has one more result.
fn lower(module: &Module, builder: &Builder, inst: Inst, math: &MathFunction, args: &[Value]) -> Vec<Value> {
    let params = math.signature.params();
    let types = result_types(inst.ty());
    let slots: Vec<_> = types[types.len() - (params.len() - args.len())..]
        .iter()
        .map(|ty| if ty.scalar().int_bits().is_some() { builder.context().int(32) } else { params[0] })
        .map(|ty| Builder::at_start(inst.function().entry_block()).alloca(ty))
        .collect();
    let converted = args.iter().zip(&params).map(|(&arg, &ty)| convert(builder, arg, ty));
    let args: Vec<_> = converted.chain(slots.iter().map(|slot| **slot)).collect();

    // An own definition that reaches this place means the library's function here.
    let own = own_definition(module, math).filter(|own| !with_callers([inst.function()]).contains(own));
    let result = own.map_or_else(|| math.call(module, builder, &args), |own| *builder.call(own, &args));

    let stored = slots.iter().map(|slot| *builder.load(slot.allocated_type(), **slot));
    let results = Some(result).filter(|result| !result.ty().is_void()).into_iter().chain(stored);
    results.zip(types).map(|(result, ty)| convert(builder, result, ty.scalar())).collect()
}

fn convert(builder: &Builder, value: Value, to: Type) -> Value {
    match to.kind() {
        TypeKind::Int(_) => builder.resize(value, to, true),
        TypeKind::Half | TypeKind::BFloat => builder.cast(Opcode::LLVMFPTrunc, value, to),
        _ => builder.cast(Opcode::LLVMFPExt, value, to),
    }
}
