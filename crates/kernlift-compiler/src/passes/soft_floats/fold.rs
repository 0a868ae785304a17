//! Computes logarithms of constant `long double`s at build time. libstdc++'s `<random>` takes two for each number
//! that it draws.

use indexmap::IndexSet;
use kernlift_llvm::{Builder, Function, Inst, Module, Opcode, TypeKind};

use crate::Result;

/// The most instructions of a function that only passes a value on, such as `std::log` or an engine's `max`.
const TINY: usize = 8;
const INLINING_DEPTH: usize = 3;

const SIMPLIFY: &str = "sroa,instsimplify";

pub fn run(module: &Module) -> Result<()> {
    for _ in 0..INLINING_DEPTH {
        let mut calls = Vec::new();
        for function in callers(module) {
            calls.extend(function.calls().into_iter().chain(function.insts()).filter(|&it| it.is(Opcode::LLVMCall)));
        }
        let callees: IndexSet<_> = calls.iter().filter_map(|call| call.called_function()).collect();
        let callees = callees.into_iter().filter(|it| !it.is_declaration() && !it.attributes().has("noinline"));
        let tiny: Vec<_> = callees.filter(|callee| callee.insts().len() <= TINY).collect();
        calls.retain(|call| call.called_function().is_some_and(|callee| tiny.contains(&callee)));
        if calls.is_empty() {
            break;
        }
        calls.into_iter().for_each(|call| call.attributes().set(&["alwaysinline"]));
        module.run_passes("always-inline,globaldce", None)?;
    }
    let callers = callers(module);
    callers.iter().try_for_each(|&caller| module.run_passes_on(caller, SIMPLIFY))?;
    logarithms(module).into_iter().for_each(|call| _ = fold(call));
    Ok(callers.iter().try_for_each(|&caller| module.run_passes_on(caller, SIMPLIFY))?)
}

fn logarithms(module: &Module) -> Vec<Inst> {
    let declared = ["logl", "llvm.log.f80"].into_iter().filter_map(|name| module.function(name));
    let is_plain = |call: &Inst| call.is(Opcode::LLVMCall) && call.ty().kind() == TypeKind::Extended;
    let calls = declared.filter(|function| function.is_declaration()).flat_map(Function::calls).filter(is_plain);
    calls.filter(|call| call.called_signature() == call.ty().function(&[call.ty()])).collect()
}

fn callers(module: &Module) -> IndexSet<Function> {
    logarithms(module).into_iter().map(Inst::function).collect()
}

/// On plain constants the builder only folds.
fn fold(call: Inst) -> Option<()> {
    let (builder, argument) = (Builder::before(call), Some(call.operand(0)).filter(|it| it.as_float().is_some())?);
    let (word, bits) = (builder.context().int(64), builder.context().int(80));
    let (whole, shift) = (builder.bitcast(argument, bits), bits.const_int(64));
    let [high, low] =
        [builder.binary(Opcode::LLVMLShr, whole, shift), whole].map(|it| builder.resize(it, word, false).as_uint());
    let result = kernlift_support::__kernlift_f80_log(u128::from(high?) << 64 | u128::from(low?));
    let [high, low] = [result >> 64, result].map(|it| builder.resize(word.const_int(it as i64), bits, false));
    call.replace_with(builder.bitcast(builder.or(builder.binary(Opcode::LLVMShl, high, shift), low), call.ty()));
    Some(())
}
