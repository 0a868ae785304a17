//! Reads a `va_list` of x86-64.

const INTEGER_END: u32 = 48;
const FLOAT_END: u32 = 176;

/// In place of the first offset: the values follow each other at their own alignment, as CUDA's `vprintf` has them.
const PACKED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Int,
    Long,
    Double,
    Extended,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Arguments {
    integer_offset: u32,
    float_offset: u32,
    stack: *const u8,
    registers: *const u8,
}

impl Arguments {
    /// The address of the next value. Only the bytes of its class may be read there.
    #[inline(never)]
    pub fn next(&mut self, class: Class) -> *const u8 {
        let is_packed = self.integer_offset == PACKED;
        let (offset, step, end) = match class {
            Class::Int | Class::Long => (&mut self.integer_offset, 8, INTEGER_END),
            Class::Double => (&mut self.float_offset, 16, FLOAT_END),
            Class::Extended => (&mut 0, 0, 0),
        };
        if !is_packed && *offset < end {
            *offset += step;
            return self.registers.wrapping_add((*offset - step) as usize);
        }
        let size = match class {
            Class::Int if is_packed => 4,
            Class::Extended => 16,
            _ => 8,
        };
        let value = self.stack.wrapping_add(self.stack.addr().wrapping_neg() & (size - 1));
        self.stack = value.wrapping_add(size);
        value
    }
}
