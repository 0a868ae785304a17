//! Which stores of pointers a load may see. Cells are narrow, so one byte pointer does not make all others suspect.

use kernlift_llvm::{Inst, Layout, Metadata, Opcode, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell {
    Any,
    /// What is stored at this offset in a variable, local or global, or at offsets that are not known.
    At(Value, Option<i64>),
    /// All that is stored in a variable.
    Within(Value),
    /// Everything of one type of pointer, or else one field, as clang's alias tags tell them apart.
    Tagged(Metadata),
}

impl Cell {
    pub fn written_at(variable: Value, offset: Option<i64>) -> Vec<Self> {
        vec![Self::At(variable, offset), Self::Within(variable)]
    }

    pub fn written_by(layout: Layout, store: Inst) -> Vec<Self> {
        let cells = place(layout, store.operand(1)).map(|(variable, offset)| Self::written_at(variable, offset));
        cells.into_iter().flatten().chain(tag_of(store).map(Self::Tagged)).collect()
    }

    pub fn read_by(layout: Layout, load: Inst) -> Vec<Self> {
        let cells = match place(layout, load.operand(0)) {
            Some((variable, None)) => vec![Self::Within(variable)],
            Some((variable, offset)) => vec![Self::At(variable, offset), Self::At(variable, None)],
            None => Vec::new(),
        };
        cells.into_iter().chain(tag_of(load).map(Self::Tagged)).chain([Self::Any]).collect()
    }
}

/// The variable that `address` lies in, and the offset if that is constant.
fn place(layout: Layout, address: Value) -> Option<(Value, Option<i64>)> {
    match address.operation() {
        Some(Opcode::LLVMGetElementPtr) => {
            let ((variable, offset), (step, others)) =
                (place(layout, address.operand(0))?, address.offset_terms(layout));
            Some((variable, offset.filter(|_| others.is_empty()).map(|offset| offset.wrapping_add(step))))
        }
        Some(Opcode::LLVMAlloca) => Some((address, Some(0))),
        _ => address.as_global().map(|_| (address, Some(0))),
    }
}

fn tag_of(access: Inst) -> Option<Metadata> {
    let tag = access.metadata("tbaa")?;
    let (container, accessed) = (tag.operand(0)?, tag.operand(1)?);
    // As in "p1 int". `void *` is "any pointer", as all are before clang 20.
    let names_pointee = accessed.operand(0)?.as_string()?.starts_with("p1 ");
    if names_pointee { Some(accessed) } else { (container != accessed).then_some(tag) }
}
