//! With AVX-512, LLVM halves 64-bit lanes with five operations for each register of results, where one shuffle serves.
//! Runs last, since the optimiser would undo it.

use kernlift_llvm::{Builder, Module, Opcode, TypeKind};

use crate::call_graph::instructions;

pub fn run(module: &Module) {
    let [word, long] = [32, 64].map(|bits| module.context().int(bits));
    for cut in instructions(module).into_iter().filter(|inst| inst.is(Opcode::LLVMTrunc) && inst.ty().scalar() == word)
    {
        if let TypeKind::Vector(from, lanes @ 16..) = cut.operand(0).ty().kind()
            && from == long
        {
            let builder = Builder::before(cut);
            let halves = builder.bitcast(cut.operand(0), word.vector(2 * lanes));
            cut.replace_with(builder.shuffle(halves, halves, (0..lanes).map(|lane| Some(2 * lane))));
        }
    }
}
