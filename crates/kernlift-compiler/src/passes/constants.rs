//! Reading constant memory, and adding to it.

use kernlift_llvm::{Global, Layout, Linkage, Module, Opcode, TypeKind, Value};

/// A place in a constant variable.
#[derive(Clone, Copy)]
pub struct Constant {
    layout: Layout,
    whole: Value,
    offset: u64,
}

impl Constant {
    pub fn at(layout: Layout, pointer: Value) -> Option<Self> {
        match pointer.operation() {
            None => {
                let whole = pointer.as_global().filter(|global| global.is_read_only())?.initializer()?;
                Some(Self { layout, whole, offset: 0 })
            }
            Some(Opcode::LLVMAddrSpaceCast) => Self::at(layout, pointer.operand(0)),
            Some(Opcode::LLVMGetElementPtr) => {
                let (offset, variable) = pointer.offset_terms(layout);
                let base = Self::at(layout, pointer.operand(0)).filter(|_| variable.is_empty())?;
                Some(Self { offset: base.offset.checked_add_signed(offset)?, ..base })
            }
            Some(_) => None,
        }
    }

    /// From here to the variable's end. Pointers and floats read as zeros.
    pub fn bytes(self) -> Vec<u8> {
        let mut bytes = vec![0; self.layout.size(self.whole.ty()) as usize];
        for (offset, leaf) in leaves(self.layout, self.whole) {
            let integer = || Some(leaf.as_uint()?.to_le_bytes()[..self.layout.size(leaf.ty()) as usize].to_vec());
            let known = leaf.as_bytes().or_else(integer).unwrap_or_default();
            bytes[offset as usize..][..known.len()].copy_from_slice(&known);
        }
        bytes.get(self.offset as usize..).unwrap_or_default().to_vec()
    }

    pub fn text(self, length: u64) -> Option<String> {
        Some(String::from_utf8_lossy(self.bytes().get(..length as usize)?).into_owned())
    }

    pub fn c_string(self) -> Option<String> {
        self.text(self.bytes().iter().position(|&byte| byte == 0)? as u64)
    }

    /// Where the pointer that is stored here points.
    pub fn pointee(self) -> Option<Self> {
        let (_, pointer) = leaves(self.layout, self.whole).into_iter().find(|&(offset, _)| offset == self.offset)?;
        Self::at(self.layout, pointer)
    }
}

/// A private, read-only variable that holds `value`.
pub fn add_constant(module: &Module, name: &str, value: Value) -> Global {
    let variable = module.add_variable(name, value.ty(), 0);
    variable.set_initializer(value);
    variable.set_read_only(true);
    variable.set_linkage(Linkage::LLVMPrivateLinkage);
    variable
}

/// The parts of a constant, with their offsets. An array of numbers, or of zeros, is one part.
pub fn leaves(layout: Layout, value: Value) -> Vec<(u64, Value)> {
    let ty = value.ty();
    let offset_of = |at: usize| match ty.kind() {
        TypeKind::Array(element, _) | TypeKind::Vector(element, _) => at as u64 * layout.size(element),
        _ => layout.field_offset(ty, at),
    };
    let is_aggregate = matches!(ty.kind(), TypeKind::Struct | TypeKind::Array(..) | TypeKind::Vector(..));
    let parts = if is_aggregate { value.operands() } else { Vec::new() };
    if parts.is_empty() {
        return vec![(0, value)];
    }
    let moved = |(at, part)| leaves(layout, part).into_iter().map(move |(offset, leaf)| (offset_of(at) + offset, leaf));
    parts.into_iter().enumerate().flat_map(moved).collect()
}
