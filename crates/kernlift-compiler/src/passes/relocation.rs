//! Moves variables to addresses that are known only at run time, such as those of one item or one block.

use std::collections::HashMap;

use kernlift_llvm::{Builder, Function, Global, Opcode, Value};

/// Turns each constant of `function` that holds a moved variable's address into instructions at `builder`, which
/// stands before all their uses. `address_of` computes the new address of a variable, if it has moved.
pub fn run(function: Function, builder: &Builder, address_of: impl Fn(Global) -> Option<Value>) {
    let mut addresses = Addresses { builder, address_of: &address_of, known: HashMap::new() };
    for inst in function.insts() {
        for (at, operand) in inst.operands().into_iter().enumerate() {
            addresses.compute(operand).into_iter().for_each(|address| inst.set_operand(at, address));
        }
    }
}

struct Addresses<'a> {
    builder: &'a Builder,
    address_of: &'a dyn Fn(Global) -> Option<Value>,
    known: HashMap<Value, Option<Value>>,
}

impl Addresses<'_> {
    fn compute(&mut self, value: Value) -> Option<Value> {
        if !value.is_constant() {
            return None;
        }
        // A phi must have the same value for each edge from one block.
        if !self.known.contains_key(&value) {
            let computed = self.build(value);
            self.known.insert(value, computed);
        }
        self.known[&value]
    }

    fn build(&mut self, constant: Value) -> Option<Value> {
        if let Some(global) = constant.as_global() {
            return (self.address_of)(global);
        }
        let old = constant.operands();
        let new: Vec<_> = old.iter().map(|&operand| self.compute(operand).unwrap_or(operand)).collect();
        let builder = self.builder;
        let insert = |whole, (&member, at)| builder.insert_member(whole, member, at);
        (new != old).then(|| match constant.operation() {
            None => new.iter().zip(0..).fold(constant.ty().poison(), insert),
            Some(Opcode::LLVMGetElementPtr) => builder.index(constant.indexed_type(), new[0], &new[1..]),
            Some(cast) if new.len() == 1 => builder.cast(cast, new[0], constant.ty()),
            Some(operation) => builder.binary(operation, new[0], new[1]),
        })
    }
}
