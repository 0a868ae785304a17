//! Fused multiply-add for processors that lack the instruction, where the back end would call the C library.

use kernlift_llvm::{Builder, Module, TypeKind};

use crate::{Result, support};

pub fn emulate(module: &Module) -> Result<()> {
    for intrinsic in module.functions().into_iter().filter(|function| function.name().starts_with("llvm.fma.")) {
        let (whole, ty) = (intrinsic.signature().result(), intrinsic.signature().result().scalar());
        let name = match ty.kind() {
            TypeKind::Float => "soft_fmaf",
            TypeKind::Double => "soft_fma",
            _ => continue,
        };
        let routine = module.declare(&format!("{}{name}", support::PREFIX), ty.function(&[ty; 3]));
        for call in intrinsic.calls() {
            let builder = Builder::before(call);
            call.replace_with(match whole.kind() {
                TypeKind::Vector(_, length) => (0..length).fold(whole.poison(), |result, lane| {
                    let args: Vec<_> = call.args().into_iter().map(|arg| builder.extract_member(arg, lane)).collect();
                    builder.insert_member(result, builder.call(routine, &args).value(), lane)
                }),
                _ => builder.call(routine, &call.args()).value(),
            });
        }
    }
    support::link(module)
}
