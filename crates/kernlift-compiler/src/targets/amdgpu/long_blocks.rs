//! To issue instructions in pairs, the back end tries every two that it may reorder. That takes minutes in a very long
//! block, so such a block gets fences for the scheduler.

use kernlift_llvm::{Builder, Function, Module, Opcode};

const LONGEST: usize = 3000;
const BETWEEN_FENCES: usize = 500;

pub fn run(module: &Module) {
    let lets_nothing_pass = module.context().int(32).zero();
    let blocks = module.definitions().into_iter().flat_map(Function::blocks);
    for insts in blocks.map(|block| block.insts()).filter(|insts| insts.len() > LONGEST) {
        for &inst in insts.iter().filter(|inst| !inst.is(Opcode::LLVMPHI)).step_by(BETWEEN_FENCES).skip(1) {
            Builder::before(inst).intrinsic("llvm.amdgcn.sched.barrier", &[], &[lets_nothing_pass]);
        }
    }
}
