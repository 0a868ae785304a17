//! Which stores of pointers a load may see. Cells are narrow, so that one byte pointer does not make all others suspect.

use kernlift_llvm::{Inst, Metadata, Opcode, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell {
    Any,
    /// A variable, local or global.
    Within(Value),
    /// Everything of one type of pointer, or else one field, as clang's alias tags tell them apart.
    Tagged(Metadata),
}

impl Cell {
    /// Leaves out [`Self::Any`].
    pub fn all_of(access: Inst, address: Value) -> impl Iterator<Item = Self> {
        variable_of(address).map(Self::Within).into_iter().chain(tag_of(access).map(Self::Tagged))
    }
}

fn variable_of(address: Value) -> Option<Value> {
    match address.operation() {
        Some(Opcode::LLVMGetElementPtr) => variable_of(address.operand(0)),
        Some(Opcode::LLVMAlloca) => Some(address),
        _ => address.as_global().map(|_| address),
    }
}

fn tag_of(access: Inst) -> Option<Metadata> {
    let tag = access.metadata("tbaa")?;
    let (container, accessed) = (tag.operand(0)?, tag.operand(1)?);
    // As in "p1 int". `void *` is "any pointer", as all are before clang 20.
    let names_pointee = accessed.operand(0)?.as_string()?.starts_with("p1 ");
    if names_pointee { Some(accessed) } else { (container != accessed).then_some(tag) }
}
