//! The state buffer's first contents.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{TypeKind, Value};

use super::unit::{Unit, member_count};
use crate::builtins::SHARED_SECTION;

/// A pointer is an offset, to which the buffer's address is to be added.
pub struct Image<'a> {
    unit: &'a Unit,
    pub bytes: Vec<u8>,
    /// Where the pointers are.
    pub pointers: Vec<u64>,
}

impl<'a> Image<'a> {
    pub fn of(unit: &'a Unit) -> Self {
        let variables = &unit.variables;
        let mut image = Self { unit, bytes: vec![0; variables.filled_end as usize], pointers: Vec::new() };
        for (&variable, place) in &variables.places {
            if let Some(value) = variable.initializer().filter(|_| variable.section() != SHARED_SECTION) {
                image.write(value, 8 * place.offset);
            }
        }
        image
    }

    fn write(&mut self, value: Value, bit: u64) {
        let (layout, ty) = (self.unit.layout, value.ty());
        if value.is_zero() || value.is_undefined() {
            return;
        }
        if let Some(bytes) = value.as_bytes() {
            return self.put(bytes, bit);
        }
        let start_of = |at: u64| match ty.kind() {
            TypeKind::Struct => Some(8 * layout.field_offset(ty, at as usize)),
            TypeKind::Array(element, _) => Some(8 * at * layout.size(element)),
            TypeKind::Vector(lane, _) => Some(at * layout.bits(lane)),
            _ => None,
        };
        if start_of(0).is_some() && value.operation().is_none() {
            for at in 0..member_count(ty) {
                let (member, start) = value.element(at as u32).zip(start_of(at)).expect("it has members");
                self.write(member, bit + start);
            }
            return;
        }
        let words = self.unit.words(value).or_else(|| match self.evaluate(value)? {
            (0, number) => Some(vec![number & u64::MAX >> 64u64.checked_sub(layout.bits(ty))?]),
            (1, offset) if layout.bits(ty) == 64 => {
                self.pointers.push(bit / 8);
                Some(vec![offset])
            }
            _ => None,
        });
        match words {
            Some(words) => self.put(words.into_iter().flat_map(u64::to_le_bytes), bit),
            None => drop(self.unit.refuse(format!("a variable starts as `{value:?}`"))),
        }
    }

    fn put(&mut self, bytes: impl IntoIterator<Item = u8>, bit: u64) {
        for (at, byte) in (bit as usize / 8..).zip(bytes) {
            let parts = (u16::from(byte) << (bit % 8)).to_le_bytes();
            (at..).zip(parts).filter(|&(_, part)| part != 0).for_each(|(at, part)| self.bytes[at] |= part);
        }
    }

    /// As so many times the buffer's address, plus a number.
    fn evaluate(&self, constant: Value) -> Option<(i64, u64)> {
        if let Some(variable) = constant.as_global() {
            return Some((1, self.unit.variables.places.get(&variable)?.offset));
        }
        let Some(operation) = constant.operation() else { return Some((0, self.unit.words(constant)?[0])) };
        let (times, number) = self.evaluate(constant.operand(0))?;
        let (more_times, more) = match operation {
            LLVMGetElementPtr => (0, constant.offset_terms(self.unit.layout).0 as u64),
            LLVMPtrToInt | LLVMIntToPtr | LLVMAddrSpaceCast | LLVMTrunc => (0, 0),
            LLVMAdd => self.evaluate(constant.operand(1))?,
            LLVMSub => self.evaluate(constant.operand(1)).map(|(times, number)| (-times, number.wrapping_neg()))?,
            _ => return None,
        };
        Some((times + more_times, number.wrapping_add(more)))
    }
}
