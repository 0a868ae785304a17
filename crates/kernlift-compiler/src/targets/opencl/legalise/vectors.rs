//! What LLVM's `scalarizer` leaves of vectors: reductions, searches, and bit casts that do not go lane by lane.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, Layout, Type, TypeKind, Value};

use super::apply;

pub fn lower(layout: Layout, builder: &Builder, inst: Inst) -> Option<Value> {
    if inst.is(LLVMBitCast) {
        let has_lanes = [inst.ty(), inst.operand(0).ty()].iter().any(|&ty| ty != ty.scalar());
        return has_lanes.then(|| from_bits(layout, builder, to_bits(layout, builder, inst.operand(0)), inst.ty()));
    }
    let name = inst.called_function()?.intrinsic_name()?;
    if name == "llvm.experimental.cttz.elts" {
        let (lanes, number) = (lanes(builder, inst.operand(0)), |at: usize| inst.ty().const_int(at as i64));
        let first_set =
            |later, (at, &lane): (usize, &Value)| builder.select(builder.is_nonzero(lane), number(at), later);
        return Some(lanes.iter().enumerate().rfold(number(lanes.len()), first_set));
    }
    let name = name.strip_prefix("llvm.vector.reduce.")?;
    let combine = |left, right| match name {
        "add" => builder.add(left, right),
        "mul" => builder.mul(left, right),
        "and" => builder.and(left, right),
        "or" => builder.or(left, right),
        "xor" => builder.binary(LLVMXor, left, right),
        "fadd" => builder.binary(LLVMFAdd, left, right),
        "fmul" => builder.binary(LLVMFMul, left, right),
        "fmin" | "fmax" => apply(builder, &format!("{}num", &name[1..]), &[left, right], inst.ty()),
        _ => apply(builder, name.trim_start_matches('f'), &[left, right], inst.ty()),
    };
    // A sum or a product of floats has its first value as an argument of its own.
    inst.args().into_iter().flat_map(|arg| lanes(builder, arg)).reduce(combine)
}

fn lanes(builder: &Builder, value: Value) -> Vec<Value> {
    match value.ty().kind() {
        TypeKind::Vector(_, count) => (0..count).map(|at| builder.extract_member(value, at)).collect(),
        _ => vec![value],
    }
}

fn bits_of(layout: Layout, ty: Type) -> Type {
    ty.context().int(layout.bits(ty) as u32)
}

fn to_bits(layout: Layout, builder: &Builder, value: Value) -> Value {
    let all = bits_of(layout, value.ty());
    (0..).zip(lanes(builder, value)).fold(all.zero(), |lower, (at, lane)| {
        let bits = builder.resize(builder.bitcast(lane, bits_of(layout, lane.ty())), all, false);
        builder.or(lower, builder.binary(LLVMShl, bits, all.const_int(at * layout.bits(lane.ty()) as i64)))
    })
}

fn from_bits(layout: Layout, builder: &Builder, bits: Value, ty: Type) -> Value {
    let TypeKind::Vector(lane, count) = ty.kind() else { return builder.bitcast(bits, ty) };
    (0..count).fold(ty.poison(), |all, at| {
        let shifted = builder.binary(LLVMLShr, bits, bits.ty().const_int(i64::from(at) * layout.bits(lane) as i64));
        builder.insert_member(all, builder.bitcast(builder.resize(shifted, bits_of(layout, lane), false), lane), at)
    })
}
