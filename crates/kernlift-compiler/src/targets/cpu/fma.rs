//! Fused multiply-add for processors that lack the instruction, where the back end would call the C library.

use kernlift_llvm::{Builder, Module, TypeKind};

use crate::passes::by_lanes;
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
            call.replace_with(by_lanes(&builder, whole, &call.args(), |args| {
                vec![builder.call(routine, args).value()]
            }));
        }
    }
    support::link(module)
}
