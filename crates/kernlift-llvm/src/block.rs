//! Basic blocks.

use crate::library::sys::*;
use crate::{Function, Global, Inst, Opcode, Value, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Block(pub(crate) LLVMBasicBlockRef);

impl Block {
    pub fn name(self) -> String {
        self.value().name()
    }

    /// The block as a terminator's operand.
    pub fn value(self) -> Value {
        Value(llvm!(LLVMBasicBlockAsValue(self.0)))
    }

    pub fn function(self) -> Function {
        Function(Global(Value(llvm!(LLVMGetBasicBlockParent(self.0)))))
    }

    pub fn move_to(self, function: Function) {
        llvm!(LLVMRemoveBasicBlockFromParent(self.0));
        llvm!(LLVMAppendExistingBasicBlock(function.raw(), self.0));
    }

    pub fn insts(self) -> Vec<Inst> {
        text::list(llvm!(LLVMGetFirstInstruction(self.0)), |inst| llvm!(LLVMGetNextInstruction(inst)))
            .map(|inst| Inst(Value(inst)))
            .collect()
    }

    pub fn first(self) -> Option<Inst> {
        Value::present(llvm!(LLVMGetFirstInstruction(self.0))).map(Inst)
    }

    pub fn phis(self) -> Vec<Inst> {
        std::iter::successors(self.first(), |inst| inst.next()).take_while(|inst| inst.is(Opcode::LLVMPHI)).collect()
    }

    pub fn terminator(self) -> Inst {
        Inst(Value::present(llvm!(LLVMGetBasicBlockTerminator(self.0))).expect("the block is finished"))
    }

    /// One for each edge. A conditional branch's true side is first, as is a switch's default.
    pub fn successors(self) -> Vec<Block> {
        let terminator = self.terminator().raw();
        (0..llvm!(LLVMGetNumSuccessors(terminator))).map(|at| Block(llvm!(LLVMGetSuccessor(terminator, at)))).collect()
    }

    /// One for each edge.
    pub fn predecessors(self) -> Vec<Block> {
        self.value().users().into_iter().filter_map(Value::as_inst).map(Inst::block).collect()
    }

    /// Makes the phis forget one edge from `from`.
    pub fn remove_incoming(self, from: Block) {
        for phi in self.phis() {
            let mut incoming = phi.incoming();
            if let Some(at) = incoming.iter().position(|&(_, block)| block == from) {
                incoming.remove(at);
                phi.replace_incoming(&incoming);
            }
        }
    }
}
