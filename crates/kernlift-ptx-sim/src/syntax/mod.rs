//! PTX text as a tree. Nothing here knows what an instruction means.

mod declarations;
mod lexer;
mod operands;
mod parser;
mod statements;

use std::collections::HashMap;

use crate::memory::Space;
use crate::types::Type;

pub(crate) use declarations::parse;

#[derive(Default)]
pub(crate) struct Module<'a> {
    pub files: HashMap<u32, String>,
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    pub aliases: Vec<Alias<'a>>,
}

pub(crate) struct Alias<'a> {
    pub line: u32,
    pub name: &'a str,
    pub target: &'a str,
}

pub(crate) struct Function<'a> {
    pub line: u32,
    pub name: &'a str,
    pub is_entry: bool,
    pub results: Vec<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
    pub max_threads: Option<u64>,
    pub required_block: Option<[u64; 3]>,
    pub body: Option<Vec<Statement<'a>>>,
}

#[derive(Clone)]
pub(crate) struct Variable<'a> {
    pub line: u32,
    pub name: &'a str,
    /// `None` for a register.
    pub space: Option<Space>,
    pub ty: Type,
    /// Elements, counting those of arrays and vectors.
    pub count: usize,
    pub align: usize,
    pub is_extern: bool,
    pub is_pointer: bool,
    /// `%r<8>` declares `%r0` to `%r7`.
    pub numbered: Option<u64>,
    /// Each value with the index of its element.
    pub initial: Vec<(usize, Initial<'a>)>,
}

impl Variable<'_> {
    pub fn size(&self) -> usize {
        self.count * self.ty.size()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Initial<'a> {
    Literal(Literal),
    /// Only the bits under `mask` are taken, moved down to bit 0.
    Address {
        name: &'a str,
        generic: bool,
        offset: u64,
        mask: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Literal {
    Integer(u64),
    F32(u32),
    F64(u64),
}

impl Literal {
    /// Its bits as a value of `ty`.
    pub fn bits(self, ty: Type) -> u64 {
        match (self, ty) {
            (Self::Integer(value), Type::Pred) => u64::from(value != 0),
            (Self::Integer(value), Type::F32) => (value as i64 as f32).to_bits().into(),
            (Self::Integer(value), Type::F64) => (value as i64 as f64).to_bits(),
            (Self::F32(bits), Type::F64) => f64::from(f32::from_bits(bits)).to_bits(),
            (Self::F64(bits), Type::F32 | Type::B32) => (f64::from_bits(bits) as f32).to_bits().into(),
            (Self::F32(bits), _) => bits.into(),
            (Self::Integer(bits) | Self::F64(bits), _) => bits,
        }
    }
}

pub(crate) enum Statement<'a> {
    Block(Vec<Statement<'a>>),
    Variable(Variable<'a>),
    Label {
        name: &'a str,
        line: u32,
    },
    Prototype(&'a str, Box<Function<'a>>),
    /// `.branchtargets` or `.calltargets`.
    Targets(&'a str, Vec<&'a str>),
    Location {
        position: Position,
        inlined_at: Option<Position>,
    },
    Instruction(Instruction<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

pub(crate) struct Instruction<'a> {
    pub line: u32,
    pub guard: Option<Operand<'a>>,
    pub name: &'a str,
    pub modifiers: Vec<&'a str>,
    pub operands: Vec<Operand<'a>>,
}

pub(crate) enum Operand<'a> {
    Name(&'a str),
    /// `%tid.x`
    Component(&'a str, &'a str),
    /// `table+8`
    Offset(&'a str, u64),
    /// `table[2]`
    Element(&'a str, u64),
    /// `!%p`
    Not(&'a str),
    Literal(Literal),
    /// `[%rd1+8]`
    Address(Option<&'a str>, u64),
    /// `{%r1, %r2}`
    Vector(Vec<Operand<'a>>),
    /// `(param0, param1)`
    List(Vec<Operand<'a>>),
    /// `%r1|%p1`
    Pair(Box<[Operand<'a>; 2]>),
}
