//! The functions of `complex.h`. The `float` forms round the result of their `double` twin.

use kernlift_llvm::{Builder, Module, Opcode, Value};

use crate::passes::library_call::{Access, call_routine, replace};

const WITH_REAL_RESULT: [&str; 2] = ["cabs", "carg"];
const WITH_COMPLEX_RESULT: [&str; 17] = [
    "cproj", "csqrt", "cexp", "clog", "cpow", "csin", "ccos", "ctan", "csinh", "ccosh", "ctanh", "casin", "cacos",
    "catan", "casinh", "cacosh", "catanh",
];

pub fn run(module: &Module) {
    let (float, double) = (module.context().float(), module.context().double());
    let declared = |name: &str| module.function(name).filter(|function| function.is_declaration());
    for name in WITH_REAL_RESULT.into_iter().chain(WITH_COMPLEX_RESULT) {
        let (is_real, count) = (WITH_REAL_RESULT.contains(&name), if name == "cpow" { 2 } else { 1 });
        let result = if is_real { double } else { module.context().struct_of(&[double; 2]) };
        let call = |builder: &Builder, parts: &[Value]| {
            let value = call_routine(module, builder, name, result, parts, Access::None);
            // Each holds several of the real functions.
            if let Some(call) = value.as_inst().filter(|_| !is_real) {
                call.attributes().set(&["noinline"]);
            }
            value
        };
        if let Some(function) = declared(name) {
            replace(module, function, result.function(&vec![double; 2 * count]), call);
        }
        // x86-64 passes two floats in one register.
        let (pair, narrow) =
            (float.vector(2), |builder: &Builder, part| builder.cast(Opcode::LLVMFPTrunc, part, float));
        let Some(function) = declared(&format!("{name}f")) else { continue };
        replace(module, function, if is_real { float } else { pair }.function(&vec![pair; count]), |builder, args| {
            let parts = args.iter().flat_map(|&arg| [0, 1].map(|at| builder.extract_member(arg, at)));
            let wide =
                call(builder, &parts.map(|part| builder.cast(Opcode::LLVMFPExt, part, double)).collect::<Vec<_>>());
            let insert = |all, at| builder.insert_member(all, narrow(builder, builder.extract_member(wide, at)), at);
            if is_real { narrow(builder, wide) } else { (0..2).fold(pair.poison(), insert) }
        });
    }
}
