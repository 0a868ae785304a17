//! Turns a `memcpy` or a `memset` into a loop over words.

use kernlift_llvm::{Builder, Inst, IntPredicate, Opcode, Place};

/// What `call` says of the alignment of its argument `at`.
pub fn alignment(call: Inst, at: usize) -> u64 {
    call.attributes().get(Place::Param(at), "align").and_then(|align| align.number()).unwrap_or(1)
}

/// `size` is a power of two up to 8, and a `memset`'s byte is constant. The call stays for any bytes that are left.
pub fn expand(call: Inst, size: u64) {
    let (start, length) = (call.block(), call.operand(2));
    let (word, index) = (length.ty().context().int(8 * size as u32), length.ty());
    let align = |at| alignment(call, at).min(size) as u32;
    let (each, after) = (call.function().add_block("elements"), call.split_block_before());
    let builder = Builder::at_end(start);
    builder.set_location(call.location());
    let count = builder.binary(Opcode::LLVMLShr, length, index.const_int(size.ilog2().into()));
    match count.as_uint() {
        Some(1..) => builder.jump(each),
        _ => builder.branch(builder.is_nonzero(count), each, after),
    };
    builder.move_to_end(each);
    let at = builder.phi(index, &[(index.zero(), start)]);
    let value = match call.operand(1).as_uint() {
        Some(byte) => word.const_int(i64::from_ne_bytes([byte as u8; 8])),
        None => {
            let load = builder.load(word, builder.index(word, call.operand(1), &[at.value()]));
            load.set_align(align(1));
            load.value()
        }
    };
    builder.store(value, builder.index(word, call.operand(0), &[at.value()])).set_align(align(0));
    let next = builder.add(at.value(), index.const_int(1));
    at.add_incoming(next, each);
    builder.branch(builder.compare(IntPredicate::LLVMIntULT, next, count), each, after);

    let builder = Builder::before(call);
    let left = builder.and(length, index.const_int(size as i64 - 1));
    if left.is_zero() {
        return call.erase();
    }
    call.set_operand(2, left);
    for at in (0..2).filter(|&at| call.operand(at).ty().is_pointer()) {
        call.set_operand(at, builder.index(word, call.operand(at), &[count]));
        call.attributes().remove(Place::Param(at), &["align", "dereferenceable"]);
    }
}
