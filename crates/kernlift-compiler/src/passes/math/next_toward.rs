//! `nexttoward`, which is `nextafter` with its direction in a `long double`.

use kernlift_llvm::FloatPredicate::{LLVMRealOGT, LLVMRealOLT};
use kernlift_llvm::{Module, Opcode, TypeKind};

use super::functions::MathFunction;
use crate::passes::library_call::replace;

pub fn run(module: &Module) {
    for (name, float) in [("nexttoward", module.context().double()), ("nexttowardf", module.context().float())] {
        let Some(function) = module.function(name).filter(|function| function.is_declaration()) else { continue };
        let params = function.signature().params();
        let Some(&long) = params.get(1).filter(|long| long.kind() == TypeKind::Extended) else { continue };
        let next_after = MathFunction::of("nextafter", float).expect("the support has it");
        replace(module, function, float.function(&[float, long]), |builder, args| {
            let (from, to) = (builder.cast(Opcode::LLVMFPExt, args[0], long), args[1]);
            // Where neither is less, they are equal or one is NaN, and rounding loses nothing.
            let rounded = builder.cast(Opcode::LLVMFPTrunc, to, float);
            let ends = [(LLVMRealOLT, f64::INFINITY), (LLVMRealOGT, f64::NEG_INFINITY)];
            let direction = ends.into_iter().fold(rounded, |otherwise, (relation, end)| {
                builder.select(builder.float_compare(relation, from, to), float.const_float(end), otherwise)
            });
            next_after.call(module, builder, &[args[0], direction])
        });
    }
}
