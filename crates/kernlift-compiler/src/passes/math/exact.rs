//! Math with one right answer, which every target has as an intrinsic.

use kernlift_llvm::{Builder, Context, FastMath, Function, IntPredicate, Module, Opcode, Type, Value};

use super::functions::{spellings, without_finite_mark};
use crate::passes::library_call::{replace, signature};

/// A C function, its signature and its intrinsic. `minimumnum` orders the zeros, where `minnum` may give either.
const INTRINSICS: [(&str, &str, &str); 17] = [
    ("ceil", "xx", "llvm.ceil"),
    ("copysign", "xxx", "llvm.copysign"),
    ("fabs", "xx", "llvm.fabs"),
    ("floor", "xx", "llvm.floor"),
    ("fma", "xxxx", "llvm.fma"),
    ("fmax", "xxx", "llvm.maximumnum"),
    ("fmaximum", "xxx", "llvm.maximum"),
    ("fmaximum_num", "xxx", "llvm.maximumnum"),
    ("fmin", "xxx", "llvm.minimumnum"),
    ("fminimum", "xxx", "llvm.minimum"),
    ("fminimum_num", "xxx", "llvm.minimumnum"),
    ("nearbyint", "xx", "llvm.nearbyint"),
    ("rint", "xx", "llvm.rint"),
    ("round", "xx", "llvm.round"),
    ("roundeven", "xx", "llvm.roundeven"),
    ("sqrt", "xx", "llvm.sqrt"),
    ("trunc", "xx", "llvm.trunc"),
];

// The masks of `llvm.is.fpclass`.
const NAN: i64 = 0x3;
const MINUS_INFINITY: i64 = 0x4;
const PLUS_INFINITY: i64 = 0x200;
const ZERO: i64 = 0x60;
const SUBNORMAL: i64 = 0x90;
const NORMAL: i64 = 0x108;

/// glibc's functions behind the classifying macros, and their result for each class where it is not 0.
const CLASSIFIERS: [(&str, &[(i64, i64)]); 4] = [
    ("isnan", &[(NAN, 1)]),
    ("isinf", &[(PLUS_INFINITY, 1), (MINUS_INFINITY, -1)]),
    ("finite", &[(ZERO | SUBNORMAL | NORMAL, 1)]),
    ("fpclassify", &[(PLUS_INFINITY | MINUS_INFINITY, 1), (ZERO, 2), (SUBNORMAL, 3), (NORMAL, 4)]),
];

pub fn is_known(context: Context, name: &str) -> bool {
    spellings(context, name).iter().any(|(stem, _)| INTRINSICS.iter().any(|(known, ..)| known == stem))
}

pub fn run(module: &Module, crate::FastMath(flags): crate::FastMath) {
    let may_fuse = FastMath::named("contract").is_some_and(|contract| flags.with(contract) == flags);
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let each_call = |expand: &dyn Fn(&Builder, &[Value]) -> Value| {
            replace(module, function, function.signature(), expand);
        };
        match function.intrinsic_name().as_deref() {
            Some("llvm.minnum") => each_call(&|builder, args| intrinsic(builder, "llvm.minimumnum", args)),
            Some("llvm.maxnum") => each_call(&|builder, args| intrinsic(builder, "llvm.maximumnum", args)),
            Some("llvm.fmuladd") if !may_fuse => each_call(&|builder, args| {
                builder.binary(Opcode::LLVMFAdd, builder.binary(Opcode::LLVMFMul, args[0], args[1]), args[2])
            }),
            Some(_) => {}
            None => bind(module, function, without_finite_mark(&function.name())),
        }
    }
}

/// Replaces the uses of `function`, if C's function `name` is an exact one.
pub fn bind(module: &Module, function: Function, name: &str) {
    for (stem, float) in spellings(module.context(), name) {
        bind_stem(module, function, &stem, float);
    }
}

fn bind_stem(module: &Module, function: Function, stem: &str, float: Type) {
    let plain = stem.strip_prefix("__").unwrap_or(stem);
    if let Some((_, letters, name)) = INTRINSICS.iter().find(|(known, ..)| *known == stem) {
        replace(module, function, signature(letters, float), |builder, args| intrinsic(builder, name, args));
    } else if let Some((_, classes)) = CLASSIFIERS.iter().find(|(known, _)| *known == plain) {
        replace(module, function, signature("ix", float), |builder, args| classify(builder, args[0], classes));
    } else if stem == "__signbit" {
        replace(module, function, signature("ix", float), |builder, args| {
            let bits = builder.bitcast(args[0], builder.context().int(module.layout().bits(float) as u32));
            let is_negative = builder.compare(IntPredicate::LLVMIntSLT, bits, bits.ty().zero());
            builder.resize(is_negative, builder.context().int(32), false)
        });
    }
}

fn intrinsic(builder: &Builder, name: &str, args: &[Value]) -> Value {
    *builder.intrinsic(name, &[args[0].ty()], args)
}

fn classify(builder: &Builder, value: Value, classes: &[(i64, i64)]) -> Value {
    let int = builder.context().int(32);
    classes.iter().fold(int.zero(), |otherwise, &(mask, result)| {
        let is_in_class = intrinsic(builder, "llvm.is.fpclass", &[value, int.const_int(mask)]);
        builder.select(is_in_class, int.const_int(result), otherwise)
    })
}
