//! PTX's fundamental types.

use std::fmt;

use crate::float::Format;

/// One of PTX's fundamental types. It displays as PTX spells it, without the dot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    Pred,
    B8,
    B16,
    B32,
    B64,
    B128,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    F16,
    F16x2,
    Bf16,
    Bf16x2,
    F32,
    F64,
}

use Type::*;

impl Type {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "pred" => Pred,
            "b8" => B8,
            "b16" => B16,
            "b32" => B32,
            "b64" => B64,
            "b128" => B128,
            "u8" => U8,
            "u16" => U16,
            "u32" => U32,
            "u64" => U64,
            "s8" => S8,
            "s16" => S16,
            "s32" => S32,
            "s64" => S64,
            "f16" => F16,
            "f16x2" => F16x2,
            "bf16" => Bf16,
            "bf16x2" => Bf16x2,
            "f32" => F32,
            "f64" => F64,
            _ => return None,
        })
    }

    /// In bytes.
    pub fn size(self) -> usize {
        match self {
            Pred | B8 | U8 | S8 => 1,
            B16 | U16 | S16 | F16 | Bf16 => 2,
            B32 | U32 | S32 | F16x2 | Bf16x2 | F32 => 4,
            B64 | U64 | S64 | F64 => 8,
            B128 => 16,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        self.size() as u32 * 8
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, S8 | S16 | S32 | S64)
    }

    /// For a packed pair, the format of each half.
    pub(crate) fn format(self) -> Option<Format> {
        match self {
            F16 | F16x2 => Some(Format::F16),
            Bf16 | Bf16x2 => Some(Format::BF16),
            F32 => Some(Format::F32),
            F64 => Some(Format::F64),
            _ => None,
        }
    }

    pub(crate) fn integer(self) -> Integer {
        Integer::new(self.bits().min(64), self.is_signed())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// How to read an integer out of a register, whose bits above the integer's width may hold anything.
#[derive(Clone, Copy)]
pub(crate) struct Integer {
    pub bits: u32,
    pub mask: u64,
    /// The sign bit, or 0 if unsigned.
    pub sign: u64,
}

impl Integer {
    pub fn new(bits: u32, signed: bool) -> Self {
        Self { bits, mask: u64::MAX >> (64 - bits), sign: u64::from(signed) << (bits - 1) }
    }

    /// A key whose unsigned order is the order of the values.
    #[inline]
    pub fn key(self, register: u64) -> u64 {
        (register & self.mask) ^ self.sign
    }

    #[inline]
    pub fn extend(self, register: u64) -> u64 {
        self.key(register).wrapping_sub(self.sign)
    }

    #[inline]
    pub fn value(self, register: u64) -> i128 {
        i128::from(self.key(register)) - i128::from(self.sign)
    }

    #[inline]
    pub fn saturate(self, value: i128) -> u64 {
        value.clamp(-i128::from(self.sign), i128::from(self.mask - self.sign)) as u64
    }
}
