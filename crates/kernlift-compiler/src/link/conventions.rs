//! Joins calls and definitions that agree in the host's registers but not in their IR types. rustc passes a struct
//! of two floats as a `double` where clang has `<2 x float>`, and C can call a function that has no prototype.

use kernlift_llvm::{Builder, Function, Inst, Layout, Linkage, Module, Opcode, Type, TypeKind, Value};

/// One register's worth of an argument or a result.
#[derive(Clone, Copy)]
struct Part {
    ty: Type,
    /// Compilers differ in how much of a struct's padding they pass.
    is_of_struct: bool,
}

/// A call that really disagrees stays as it is, for the check to refuse.
pub fn run(module: &Module) {
    for callee in module.definitions().into_iter().filter(|callee| !callee.signature().is_variadic()) {
        for call in callee.calls().into_iter().filter(|call| call.called_signature() != callee.signature()) {
            let (used, defined) = (call.called_signature(), callee.signature());
            let agree =
                |used: &[Type], defined: &[Type]| are_passed_alike(module.layout(), &parts(used), &parts(defined));
            if agree(&used.params(), &defined.params())
                && (used.result().is_void() || agree(&[used.result()], &[defined.result()]))
            {
                call.set_operand(call.operands().len() - 1, **adapter(module, call, callee));
            }
        }
    }
}

fn parts(types: &[Type]) -> Vec<Part> {
    let of = |&ty: &Type| match members(ty) {
        Some(members) => parts(&members).into_iter().map(|part| Part { is_of_struct: true, ..part }).collect(),
        None if ty.is_void() => Vec::new(),
        None => vec![Part { ty, is_of_struct: false }],
    };
    types.iter().flat_map(of).collect()
}

fn members(ty: Type) -> Option<Vec<Type>> {
    match ty.kind() {
        TypeKind::Struct => Some(ty.fields()),
        TypeKind::Array(element, length) => Some(vec![element; length as usize]),
        _ => None,
    }
}

fn are_passed_alike(layout: Layout, used: &[Part], defined: &[Part]) -> bool {
    let is_integer = |part: &Part| part.ty.is_pointer() || part.ty.int_bits().is_some();
    let is_alike = |(used, defined): (&Part, &Part)| {
        let has_same_size = layout.bits(used.ty) == layout.bits(defined.ty);
        is_integer(used) == is_integer(defined) && (has_same_size || used.is_of_struct || defined.is_of_struct)
    };
    used.len() == defined.len() && used.iter().zip(defined).all(is_alike)
}

fn adapter(module: &Module, call: Inst, callee: Function) -> Function {
    let adapter = module.add_function(&format!("{}.adapter", callee.name()), call.called_signature());
    adapter.set_linkage(Linkage::LLVMInternalLinkage);
    adapter.attributes().set(&["alwaysinline"]);
    call.attributes().set(&["alwaysinline"]);
    let builder = Builder::at_end(adapter.add_block(""));
    let repack = |values: &[Value], types: &[Type]| -> Vec<Value> {
        let mut parts = values.iter().flat_map(|&value| split(&builder, value)).collect::<Vec<_>>().into_iter();
        types.iter().map(|&ty| join(&builder, module.layout(), ty, &mut parts)).collect()
    };
    let args = repack(&adapter.params(), &callee.signature().params());
    let inner = builder.call(callee, &args);
    inner.attributes().copy_from(callee.attributes(), args.len());
    builder.ret((!call.ty().is_void()).then(|| repack(&[*inner], &[call.ty()])[0]));
    adapter
}

fn split(builder: &Builder, value: Value) -> Vec<Value> {
    let Some(members) = members(value.ty()) else { return vec![value] };
    (0..members.len() as u32).flat_map(|at| split(builder, builder.extract_value(value, at))).collect()
}

fn join(builder: &Builder, layout: Layout, ty: Type, parts: &mut dyn Iterator<Item = Value>) -> Value {
    let Some(members) = members(ty) else {
        return reinterpret(builder, layout, parts.next().expect("the parts were counted"), ty);
    };
    let insert = |whole, (member, at)| builder.insert_value(whole, join(builder, layout, member, parts), at);
    members.into_iter().zip(0..).fold(ty.poison(), insert)
}

fn reinterpret(builder: &Builder, layout: Layout, value: Value, to: Type) -> Value {
    if value.ty() == to {
        return value;
    }
    let bits_of = |ty| builder.context().int(layout.bits(ty) as u32);
    let cast = |ty: Type, of_pointer| if ty.is_pointer() { of_pointer } else { Opcode::LLVMBitCast };
    let bits = builder.cast(cast(value.ty(), Opcode::LLVMPtrToInt), value, bits_of(value.ty()));
    builder.cast(cast(to, Opcode::LLVMIntToPtr), builder.resize(bits, bits_of(to), false), to)
}
