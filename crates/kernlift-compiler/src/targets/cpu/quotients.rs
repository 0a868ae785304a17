//! Divides by a number that a whole launch shares, such as a picture's width, with a multiplication.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Function, Linkage, Module, Place, Value};

/// Gives (2^64 - 1) / d. Until [`define`] it is a call, which unlike a division the optimiser hoists from anywhere.
const RECIPROCAL: &str = "kernlift.reciprocal";

/// Both are of 64 bits, and the result is right if both are below 2^32.
pub fn by_multiplying(module: &Module, builder: &Builder, dividend: Value, divisor: Value) -> Value {
    let (long, double_long) = (dividend.ty(), module.context().int(128));
    let reciprocal = *builder.call(declare(module), &[divisor]);
    // The one makes up for the reciprocal's being rounded down.
    let [left, right] =
        [builder.add(dividend, long.const_int(1)), reciprocal].map(|it| builder.resize(it, double_long, false));
    builder.resize(builder.binary(LLVMLShr, builder.mul(left, right), double_long.const_int(64)), long, false)
}

fn declare(module: &Module) -> Function {
    let long = module.context().int(64);
    let function = module.declare(RECIPROCAL, long.function(&[long]));
    function.attributes().set(&["nounwind", "willreturn", "nosync", "nofree", "speculatable"]);
    function.attributes().add(Place::Function, module.context().attribute("memory", 0));
    function
}

pub fn define(module: &Module) {
    let Some(function) = module.function(RECIPROCAL) else { return };
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.attributes().set(&["alwaysinline"]);
    let builder = Builder::at_end(function.add_block(""));
    builder.ret(Some(by_dividing(&builder, module.context().int(64).const_int(-1), function.params()[0])));
}

/// It does not trap, whatever the divisor.
pub fn by_dividing(builder: &Builder, dividend: Value, divisor: Value) -> Value {
    let ty = divisor.ty();
    builder.binary(
        LLVMUDiv,
        dividend,
        *builder.intrinsic("llvm.umax", &[ty], &[builder.freeze(divisor), ty.const_int(1)]),
    )
}
