//! The registers of one piece of assembly: what its constraints put in them, and how its operands name them.

use std::collections::HashMap;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, Layout, Type, Value};

use crate::passes::ir::result_types;

/// Letters of constraints.
const SIGNED_IMMEDIATES: [char; 5] = ['i', 'n', 'e', 'K', 'X'];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Register {
    /// The compiler's choice for the constraint at this position.
    Chosen(usize),
    /// `a`, `b`, `c` or `d`.
    Fixed(char),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    /// This many of its low bits.
    Register(Register, u32),
    Number(i64),
}

pub struct Registers<'a> {
    builder: &'a Builder,
    layout: Layout,
    /// For each constraint. `None` for one in memory.
    operands: Vec<Option<Operand>>,
    results: Vec<Register>,
    /// Each in the type that it came with, so that a pointer which passes through stays one.
    values: HashMap<Register, Value>,
}

impl<'a> Registers<'a> {
    pub fn before(call: Inst, builder: &'a Builder, layout: Layout) -> Option<Self> {
        let mut own = Self { builder, layout, operands: Vec::new(), results: Vec::new(), values: HashMap::new() };
        let mut result_types = result_types(call.ty()).into_iter();
        let (constraints, mut args) = (call.callee().assembly_constraints()?, call.args().into_iter());
        for (at, constraint) in constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with('~')).enumerate() {
            let named = constraint.trim_start_matches(['=', '&']).trim_matches(['{', '}']);
            let fixed = fixed(named).filter(|_| constraint.contains('{'));
            let mut register = fixed.map_or(Register::Chosen(at), |(register, _)| register);
            let ty = if constraint.contains('*') {
                args.next();
                None
            } else if constraint.starts_with('=') {
                own.results.push(register);
                result_types.next()
            } else {
                let tied = constraint.split('|').find_map(|choice| own.operands.get(choice.parse::<usize>().ok()?));
                if let Some(&Some(Operand::Register(tied, _))) = tied {
                    register = tied;
                }
                // An input that is tied to memory cannot be written either.
                let arg = args.next().filter(|_| tied != Some(&None));
                own.values.extend(arg.map(|arg| (register, as_operand(builder, arg, constraint))));
                arg.map(Value::ty)
            };
            own.operands.push(ty.map(|ty| Operand::Register(register, layout.bits(ty) as u32)));
        }
        Some(own)
    }

    /// Reads `$0`, `${0:k}`, `%eax`, `eax`, `$$8` or `8`.
    pub fn operand(&self, text: &str) -> Option<Operand> {
        let number = text.strip_prefix("$$").unwrap_or(text);
        // It would be octal.
        if matches!(number.trim_start_matches(['-', '+']).as_bytes(), [b'0', b'0'..=b'9', ..]) {
            return None;
        }
        if let Ok(number) = number.strip_prefix("0x").map_or(number.parse(), |hex| i64::from_str_radix(hex, 16)) {
            return Some(Operand::Number(number));
        }
        let Some(reference) = text.strip_prefix('$').map(|it| it.trim_matches(['{', '}'])) else {
            return fixed(text.trim_start_matches('%')).map(|(register, bits)| Operand::Register(register, bits));
        };
        let (at, modifier) = reference.split_once(':').unwrap_or((reference, ""));
        let Operand::Register(register, bits) = (*self.operands.get(at.parse::<usize>().ok()?)?)? else { return None };
        let sizes = [("", bits), ("b", 8), ("w", 16), ("k", 32), ("q", 64), ("x", 128)];
        sizes.into_iter().find(|&(name, _)| name == modifier).map(|(_, bits)| Operand::Register(register, bits))
    }

    /// `None` for a register that holds something of the host's.
    pub fn read(&self, operand: Operand, ty: Type) -> Option<Value> {
        Some(match operand {
            Operand::Number(number) => ty.int_bits().map(|_| ty.const_int(number))?,
            Operand::Register(register, _) => self.convert(*self.values.get(&register)?, ty),
        })
    }

    /// Clears the bits above `value`.
    pub fn write(&mut self, operand: Operand, value: Value) -> Option<()> {
        let Operand::Register(register, _) = operand else { return None };
        self.values.insert(register, value);
        Some(())
    }

    /// Keeps the bits above `value`.
    pub fn write_low(&mut self, operand: Operand, value: Value) -> Option<()> {
        let Operand::Register(register, _) = operand else { return None };
        let bits = self.layout.bits(value.ty());
        let Some(&old) = self.values.get(&register).filter(|old| self.layout.bits(old.ty()) > bits) else {
            return self.write(operand, value);
        };
        let (builder, whole) = (self.builder, self.integer_like(old.ty()));
        let high = builder.binary(LLVMShl, whole.const_int(-1), whole.const_int(bits as i64));
        self.write(operand, builder.or(builder.and(self.convert(old, whole), high), self.convert(value, whole)))
    }

    pub fn results(&self, types: &[Type]) -> Option<Vec<Value>> {
        self.results
            .iter()
            .zip(types)
            .map(|(register, &ty)| Some(self.convert(*self.values.get(register)?, ty)))
            .collect()
    }

    fn integer_like(&self, ty: Type) -> Type {
        ty.context().int(self.layout.bits(ty) as u32)
    }

    fn convert(&self, value: Value, to: Type) -> Value {
        if value.ty() == to {
            return value;
        }
        let cast = |ty: Type, of_pointer| if ty.is_pointer() { of_pointer } else { LLVMBitCast };
        let bits = self.builder.cast(cast(value.ty(), LLVMPtrToInt), value, self.integer_like(value.ty()));
        self.builder.cast(cast(to, LLVMIntToPtr), self.builder.resize(bits, self.integer_like(to), false), to)
    }
}

/// A number that is written into the instruction keeps its sign, however wide that instruction is.
fn as_operand(builder: &Builder, arg: Value, constraint: &str) -> Value {
    let is_signed = !constraint.contains('{') && constraint.contains(SIGNED_IMMEDIATES);
    let is_narrow = matches!(arg.ty().int_bits(), Some(2..64));
    if is_signed && is_narrow { builder.resize(arg, builder.context().int(64), true) } else { arg }
}

/// With the number of bits that the name stands for.
fn fixed(name: &str) -> Option<(Register, u32)> {
    let (letter, bits) = match *name.as_bytes() {
        [letter, b'l'] => (letter, 8),
        [letter, b'x'] => (letter, 16),
        [b'e', letter, b'x'] => (letter, 32),
        [b'r', letter, b'x'] => (letter, 64),
        _ => return None,
    };
    matches!(letter, b'a'..=b'd').then_some((Register::Fixed(letter.into()), bits))
}
