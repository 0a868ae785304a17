//! The intrinsics that every target takes.

/// Without `llvm.` and the types, separated by spaces.
const PORTABLE: &str = "assume expect expect.with.probability donothing sideeffect lifetime.start lifetime.end \
    invariant.start invariant.end launder.invariant.group strip.invariant.group experimental.noalias.scope.decl \
    is.constant objectsize ptrmask stacksave stackrestore trap memcpy memcpy.inline memmove memset memset.inline \
    abs smax smin umax umin scmp ucmp bswap bitreverse ctpop ctlz cttz fshl fshr \
    sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat \
    sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow \
    fabs copysign sqrt fma fmuladd floor ceil trunc rint nearbyint round roundeven canonicalize is.fpclass \
    minnum maxnum minimum maximum minimumnum maximumnum fptosi.sat fptoui.sat \
    vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor vector.reduce.smax \
    vector.reduce.smin vector.reduce.umax vector.reduce.umin vector.reduce.fadd vector.reduce.fmul vector.reduce.fmax \
    vector.reduce.fmin";

pub fn is_portable(intrinsic: &str) -> bool {
    intrinsic.strip_prefix("llvm.").is_some_and(|name| PORTABLE.split_whitespace().any(|portable| portable == name))
}
