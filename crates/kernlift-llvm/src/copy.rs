//! Copying a function, which the C API lacks.

use std::collections::HashMap;

use crate::{Builder, Function, Module, Opcode, Value};

impl Module {
    /// Returns the copy, and the copy of each parameter, block and instruction.
    pub fn copy_function(&self, original: Function) -> (Function, HashMap<Value, Value>) {
        let copy = self.add_function(&original.name(), original.signature());
        copy.set_linkage(original.linkage());
        copy.set_calling_convention(original.calling_convention());
        copy.attributes().copy_from(original.attributes(), original.params().len());
        self.describe_like(copy, original);

        let mut copied: HashMap<_, _> = original.params().into_iter().zip(copy.params()).collect();
        let blocks: HashMap<_, _> = original.blocks().into_iter().map(|block| (block, copy.add_block(""))).collect();
        let mut insts = Vec::new();
        for block in original.blocks() {
            copied.insert(block.value(), blocks[&block].value());
            let builder = Builder::at_end(blocks[&block]);
            for inst in block.insts() {
                builder.set_location(inst.location().zip(copy.subprogram()).map(|(at, scope)| at.moved_to(scope)));
                let new = if inst.is(Opcode::LLVMPHI) { builder.phi(inst.ty(), &[]) } else { builder.copy(inst) };
                // It holds locations in the original.
                new.set_metadata("llvm.loop", None);
                copied.insert(inst.value(), new.value());
                insts.push((inst, new));
            }
        }
        for value in original.params().into_iter().chain(insts.iter().map(|(inst, _)| inst.value())) {
            copied[&value].set_name(&value.name());
        }
        let copy_of = |value| copied.get(&value).copied().unwrap_or(value);
        for (inst, new) in insts {
            if inst.is(Opcode::LLVMPHI) {
                inst.incoming().into_iter().for_each(|(value, from)| new.add_incoming(copy_of(value), blocks[&from]));
            } else {
                inst.operands().into_iter().enumerate().for_each(|(at, value)| new.set_operand(at, copy_of(value)));
            }
        }
        (copy, copied)
    }
}
