//! Nothing unwinds on a device, since a fault ends its item. Clean-up code goes. Code that would catch an exception
//! and carry on stays, for the check to refuse.

use std::collections::HashSet;

use kernlift_llvm::{Block, Builder, Function, Inst, Module, Opcode, Place};

use super::ir::plain_call;
use crate::Result;

pub fn run(module: &Module) -> Result<()> {
    for function in module.definitions() {
        if has_pads(function) {
            let returning = blocks_that_return(function);
            invokes(function).into_iter().filter(|&invoke| !returning.contains(&pad(invoke))).for_each(make_call);
            module.run_passes_on(function, "unreachableblockelim")?;
        }
        if !has_pads(function) {
            function.remove_personality();
        }
    }
    if catches(module) {
        mark_functions(module);
    }
    Ok(())
}

/// Says that nothing unwinds. While a `catch` remains it says the opposite, or LLVM would drop that silently.
pub fn mark_functions(module: &Module) {
    let catches = catches(module);
    for function in module.definitions() {
        match catches {
            true => function.attributes().remove(Place::Function, &["nounwind"]),
            false => function.attributes().set(&["nounwind"]),
        }
    }
}

fn catches(module: &Module) -> bool {
    module.definitions().into_iter().any(|function| !invokes(function).is_empty())
}

fn has_pads(function: Function) -> bool {
    function.insts().iter().any(|inst| matches!(inst.opcode(), Opcode::LLVMLandingPad | Opcode::LLVMResume))
}

fn invokes(function: Function) -> Vec<Inst> {
    function.blocks().into_iter().map(Block::terminator).filter(|inst| inst.is(Opcode::LLVMInvoke)).collect()
}

fn pad(invoke: Inst) -> Block {
    invoke.block().successors()[1]
}

fn blocks_that_return(function: Function) -> HashSet<Block> {
    let mut waiting: Vec<_> = function.blocks().into_iter().filter(|it| it.terminator().is(Opcode::LLVMRet)).collect();
    let mut found = HashSet::new();
    while let Some(block) = waiting.pop() {
        if found.insert(block) {
            waiting.extend(block.predecessors());
        }
    }
    found
}

pub fn make_call(invoke: Inst) {
    let builder = Builder::before(invoke);
    let call = plain_call(&builder, invoke);
    pad(invoke).remove_incoming(invoke.block());
    builder.jump(invoke.block().successors()[0]);
    invoke.replace_with(*call);
}
