//! Restates inline x86 assembly that only computes on registers, in a straight line. Libraries use such assembly to
//! hide a value from the optimiser, or for one instruction that the language lacks. Any other is left.

mod instructions;
mod registers;

use kernlift_llvm::{Builder, Inst, Module, Opcode, TypeKind};

use crate::call_graph;
use instructions::Machine;
use registers::Registers;

pub fn run(module: &Module) {
    for call in call_graph::instructions(module).into_iter().filter(|inst| inst.is(Opcode::LLVMCall)) {
        restate(module, call);
    }
}

/// What it built before giving up is unused.
fn restate(module: &Module, call: Inst) -> Option<()> {
    let (code, builder) = (call.callee().as_assembly()?, Builder::before(call));
    let mut machine = Machine::new(&builder, Registers::before(call, &builder, module.layout())?);
    for statement in statements(&code) {
        let (mnemonic, operands) = statement.split_once(char::is_whitespace).unwrap_or((&statement, ""));
        let mut operands: Vec<_> = operands.split(',').map(str::trim).filter(|text| !text.is_empty()).collect();
        if !call.callee().is_intel_assembly() {
            operands.reverse();
        }
        machine.execute(mnemonic, &operands)?;
    }
    if call.ty().kind() == TypeKind::Struct {
        let results = machine.registers.results(&call.ty().fields())?.into_iter().zip(0..);
        let all = results.fold(call.ty().poison(), |all, (result, at)| builder.insert_value(all, result, at));
        call.replace_uses_with(all);
    } else if !call.ty().is_void() {
        call.replace_uses_with(*machine.registers.results(&[call.ty()])?.first()?);
    }
    call.erase();
    Some(())
}

/// In lower case, without comments.
fn statements(code: &str) -> Vec<String> {
    let mut parts = code.split("/*");
    let first = parts.next().unwrap_or_default();
    let code: String = [first].into_iter().chain(parts.filter_map(|part| Some(part.split_once("*/")?.1))).collect();
    let lines = code.lines().flat_map(|line| line.split('#').next()?.split("//").next());
    let statements = lines.flat_map(|line| line.split(';')).map(str::trim).filter(|statement| !statement.is_empty());
    statements.map(str::to_ascii_lowercase).collect()
}
