//! The wide form of a type: a number becomes a vector, and an aggregate becomes one of wide members.

use kernlift_llvm::{Builder, Inst, Layout, Type, TypeKind, Value};

use crate::targets::cpu::CACHE_LINE;

/// Of a struct, an array, or a vector in the scalar code.
pub fn members(ty: Type) -> Option<Vec<Type>> {
    match ty.kind() {
        TypeKind::Struct => Some(ty.fields()),
        TypeKind::Array(element, length) => Some(vec![element; length as usize]),
        TypeKind::Vector(element, length) => Some(vec![element; length as usize]),
        _ => None,
    }
}

pub fn wide(ty: Type, lanes: u32) -> Type {
    match ty.kind() {
        TypeKind::Struct => {
            ty.context().struct_of(&ty.fields().into_iter().map(|field| wide(field, lanes)).collect::<Vec<_>>())
        }
        TypeKind::Array(element, length) => wide(element, lanes).array(length),
        TypeKind::Vector(element, length) => element.vector(lanes).array(length.into()),
        _ => ty.vector(lanes),
    }
}

/// Builds a value of type `result` by applying `leaf` to each number of `inputs`, which are values of `scalar` or of
/// its wide form.
pub fn map_leaves(
    builder: &Builder,
    scalar: Type,
    result: Type,
    inputs: &[Value],
    leaf: &dyn Fn(&[Value]) -> Value,
) -> Value {
    let (Some(scalars), Some(results)) = (members(scalar), members(result)) else { return leaf(inputs) };
    (0..).zip(scalars.into_iter().zip(results)).fold(result.poison(), |whole, (at, (scalar, result))| {
        let inputs: Vec<_> = inputs.iter().map(|&input| builder.extract_member(input, at)).collect();
        builder.insert_member(whole, map_leaves(builder, scalar, result, &inputs, leaf), at)
    })
}

/// The distance between two lanes' copies of a local variable.
pub fn local_stride(layout: Layout, alloca: Inst) -> u64 {
    let count = alloca.operand(0).as_uint().unwrap_or(1);
    let align = u64::from(alloca.align());
    let size =
        layout.size(alloca.allocated_type()).saturating_mul(count).clamp(1, u32::MAX.into()).next_multiple_of(align);
    // At a multiple of 1 KiB, the lanes would crowd into a few sets of the cache.
    if size.is_multiple_of(1024) { size + align.max(CACHE_LINE) } else { size }
}
