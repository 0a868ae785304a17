//! Keeps the back end quick on a function with thousands of look-ups in one table, such as an unrolled checksum. Its
//! strength reduction compares each address with all earlier ones of the same base, so those get bases of their own.
//! They are merged again right after that pass.

use std::collections::HashMap;

use kernlift_llvm::{Builder, Module, Opcode};

/// So many addresses of one base are left to be compared.
const MOST_COMPARED: usize = 256;

pub fn run(module: &Module) {
    for function in module.definitions() {
        let mut counts = HashMap::new();
        for address in function.insts().into_iter().filter(|inst| inst.is(Opcode::LLVMGetElementPtr)) {
            let base = address.operand(0);
            if address.operands()[1..].iter().any(|index| !index.is_constant()) {
                let count = counts.entry(base).or_insert(0);
                *count += 1;
                if *count > MOST_COMPARED {
                    address.set_operand(0, Builder::before(address).freeze(base));
                }
            }
        }
    }
}
