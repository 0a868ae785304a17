//! Small ways to read and edit IR that several passes share.

use kernlift_llvm::{Builder, Inst, Opcode, Type, TypeKind, Value};

/// A call's arguments, or else the operands.
pub fn inputs(inst: Inst) -> Vec<Value> {
    if inst.is_call() { inst.args() } else { inst.operands() }
}

/// The types of the values that an instruction of type `ty` gives: a struct's fields, or else `ty` alone.
pub fn result_types(ty: Type) -> Vec<Type> {
    if ty.kind() == TypeKind::Struct { ty.fields() } else { vec![ty] }
}

/// The type of a function that takes `args`.
pub fn signature_for(result: Type, args: &[Value]) -> Type {
    result.function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>())
}

/// Whether `ty` is wanted, or one of its elements, fields, parameters or its result is, at any depth.
pub fn holds(ty: Type, is_wanted: fn(Type) -> bool) -> bool {
    match ty.kind() {
        TypeKind::Array(element, _) => holds(element, is_wanted),
        TypeKind::Struct => ty.fields().into_iter().any(|field| holds(field, is_wanted)),
        TypeKind::Function => ty.params().into_iter().chain([ty.result()]).any(|part| holds(part, is_wanted)),
        _ => is_wanted(ty),
    }
}

pub fn holds_pointer(ty: Type) -> bool {
    holds(ty, |part| part.scalar().is_pointer())
}

/// The pointer that `address` is an offset from.
pub fn base(address: Value) -> Value {
    if address.operation() == Some(Opcode::LLVMGetElementPtr) { base(address.operand(0)) } else { address }
}

pub fn is_local(address: Value) -> bool {
    address.operation() == Some(Opcode::LLVMAlloca)
}

/// A builder whose calls have a place, as those that can be inlined must.
pub fn builder_before(inst: Inst) -> Builder {
    let builder = Builder::before(inst);
    builder.set_location(inst.location().or(inst.function().subprogram().map(|scope| scope.start())));
    builder
}

/// Makes a call like `call`, with its attributes but none of its flags, operand bundles or metadata.
pub fn plain_call(builder: &Builder, call: Inst) -> Inst {
    let args = call.args();
    let plain = builder.call_value(call.called_signature(), call.callee(), &args);
    plain.attributes().copy_from(call.attributes(), args.len());
    plain
}

pub fn replace_operand(inst: Inst, old: Value, new: Value) {
    let places = inst.operands().into_iter().enumerate().filter(|&(_, operand)| operand == old);
    places.for_each(|(at, _)| inst.set_operand(at, new));
}

/// Puts `unreachable` in place of `first` and the rest of its block.
pub fn end_block_at(first: Inst) {
    let block = first.block();
    first.split_block_before();
    Builder::at_end(block).unreachable();
}

/// `intrinsic` is `llvm.memcpy` or `llvm.memmove`. Like C's functions, this and [`fill`] return `to`.
pub fn transfer(builder: &Builder, intrinsic: &str, to: Value, from: Value, bytes: Value) -> Value {
    let is_volatile = builder.context().int(1).zero();
    builder.intrinsic(intrinsic, &[to.ty(), from.ty(), bytes.ty()], &[to, from, bytes, is_volatile]);
    to
}

pub fn fill(builder: &Builder, to: Value, byte: Value, bytes: Value) -> Value {
    let (byte, is_volatile) = (builder.resize(byte, builder.context().int(8), false), builder.context().int(1).zero());
    builder.intrinsic("llvm.memset", &[to.ty(), bytes.ty()], &[to, byte, bytes, is_volatile]);
    to
}
