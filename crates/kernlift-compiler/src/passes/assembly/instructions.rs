//! What each instruction does. Operands are in Intel's order, with the destination first.

use kernlift_llvm::FloatPredicate::{LLVMRealOGT, LLVMRealOLT};
use kernlift_llvm::IntPredicate::*;
use kernlift_llvm::Opcode::{self, *};
use kernlift_llvm::{Builder, Type, Value};

use super::registers::{Operand, Register, Registers};

/// Hints, which change no result.
const IDLE: [&str; 3] = ["nop", "pause", "rep"];

#[derive(Clone, Copy)]
struct Flags {
    zero: Value,
    carry: Value,
    /// The sign flag differs from the overflow flag.
    less: Value,
}

pub struct Machine<'a> {
    builder: &'a Builder,
    pub registers: Registers<'a>,
    /// `None` where an instruction left them undefined, or we do not follow them.
    flags: Option<Flags>,
}

impl<'a> Machine<'a> {
    pub fn new(builder: &'a Builder, registers: Registers<'a>) -> Self {
        Self { builder, registers, flags: None }
    }

    pub fn execute(&mut self, mnemonic: &str, operands: &[&str]) -> Option<()> {
        if IDLE.contains(&mnemonic) && matches!(operands, [] | ["nop"]) {
            return Some(());
        }
        let operands: Vec<_> = operands.iter().map(|text| self.registers.operand(text)).collect::<Option<_>>()?;
        // AT&T's suffix repeats the size of the registers.
        let unsized_form = mnemonic.strip_suffix(['b', 'w', 'l', 'q']);
        (self.on_vectors(mnemonic, &operands).or_else(|| self.on_integers(mnemonic, &operands)))
            .or_else(|| self.on_integers(unsized_form?, &operands))
    }

    fn on_integers(&mut self, mnemonic: &str, operands: &[Operand]) -> Option<()> {
        let is_general = |operand: &Operand| !matches!(operand, Operand::Register(_, 65..));
        let (&target @ Operand::Register(_, bits), true) = (operands.first()?, operands.iter().all(is_general)) else {
            return None;
        };
        let (builder, ty) = (self.builder, self.builder.context().int(bits));
        let read = |at: usize| self.registers.read(*operands.get(at)?, ty);
        let (left, right) = match operands {
            // The usual way to clear a register, whatever it held.
            [first, second] if mnemonic == "xor" && first == second => (Some(ty.zero()), Some(ty.zero())),
            _ => (read(0), read(1)),
        };
        let result = match (mnemonic, operands.len()) {
            ("mov", 2) => right?,
            ("not", 1) => builder.not(left?),
            ("bswap", 1) if bits >= 32 => *builder.intrinsic("llvm.bswap", &[ty], &[left?]),
            ("rol" | "ror", 2) => {
                self.flags = None;
                let name = if mnemonic == "rol" { "llvm.fshl" } else { "llvm.fshr" };
                *builder.intrinsic(name, &[ty], &[left?, left?, right?])
            }
            ("and" | "test", 2) => self.logic(LLVMAnd, left?, right?),
            ("or", 2) => self.logic(LLVMOr, left?, right?),
            ("xor", 2) => self.logic(LLVMXor, left?, right?),
            ("add", 2) => self.sum(LLVMAdd, left?, right?, ty.zero()),
            ("adc", 2) => self.sum(LLVMAdd, left?, right?, self.flags?.carry),
            ("sub" | "cmp", 2) => self.sum(LLVMSub, left?, right?, ty.zero()),
            ("sbb", 2) => self.sum(LLVMSub, left?, right?, self.flags?.carry),
            ("mul" | "div", 1) if bits >= 32 => return self.on_pair(mnemonic == "mul", left?),
            (_, 1) if bits == 8 => builder.resize(self.condition(mnemonic.strip_prefix("set")?)?, ty, false),
            (_, 2) => builder.select(self.condition(mnemonic.strip_prefix("cmov")?)?, right?, left?),
            _ => return None,
        };
        match mnemonic {
            "test" | "cmp" => Some(()),
            _ if bits < 32 => self.registers.write_low(target, result),
            _ => self.registers.write(target, result),
        }
    }

    fn logic(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let result = self.builder.binary(opcode, left, right);
        let is = |predicate| self.builder.compare(predicate, result, result.ty().zero());
        self.flags =
            Some(Flags { zero: is(LLVMIntEQ), carry: self.builder.context().int(1).zero(), less: is(LLVMIntSLT) });
        result
    }

    fn sum(&mut self, opcode: Opcode, left: Value, right: Value, carry: Value) -> Value {
        let (builder, double) = (self.builder, self.double(left.ty()));
        let [unsigned, signed] = [false, true].map(|signed| {
            let sum =
                builder.binary(opcode, builder.resize(left, double, signed), builder.resize(right, double, signed));
            builder.binary(opcode, sum, builder.resize(carry, double, false))
        });
        let result = builder.resize(unsigned, left.ty(), false);
        self.flags = Some(Flags {
            zero: builder.not(builder.is_nonzero(result)),
            carry: builder.compare(LLVMIntNE, unsigned, builder.resize(result, double, false)),
            less: builder.compare(LLVMIntSLT, signed, double.zero()),
        });
        result
    }

    /// `mul` and `div`, whose other operand and results are in `ax` and `dx`.
    fn on_pair(&mut self, is_product: bool, operand: Value) -> Option<()> {
        let (builder, ty, double) = (self.builder, operand.ty(), self.double(operand.ty()));
        let bits = ty.int_bits()?;
        let [low, high] = ['a', 'd'].map(|letter| Operand::Register(Register::Fixed(letter), bits));
        let read = |half| Some(builder.resize(self.registers.read(half, ty)?, double, false));
        let (operand, shift) = (builder.resize(operand, double, false), double.const_int(bits.into()));
        let results = if is_product {
            let product = builder.mul(read(low)?, operand);
            [product, builder.binary(LLVMLShr, product, shift)]
        } else {
            let dividend = builder.or(builder.binary(LLVMShl, read(high)?, shift), read(low)?);
            let quotient = builder.binary(LLVMUDiv, dividend, operand);
            [quotient, builder.sub(dividend, builder.mul(quotient, operand))]
        };
        self.flags = None;
        self.registers.write(low, builder.resize(results[0], ty, false))?;
        self.registers.write(high, builder.resize(results[1], ty, false))
    }

    fn double(&self, ty: Type) -> Type {
        ty.context().int(2 * ty.int_bits().expect("general registers hold integers"))
    }

    fn condition(&self, name: &str) -> Option<Value> {
        let (builder, Flags { zero, carry, less }) = (self.builder, self.flags?);
        Some(match name {
            "z" | "e" => zero,
            "c" | "b" => carry,
            "l" => less,
            "be" => builder.or(carry, zero),
            "le" => builder.or(less, zero),
            "a" => self.condition("nbe")?,
            "ae" => self.condition("nb")?,
            "g" => self.condition("nle")?,
            "ge" => self.condition("nl")?,
            _ => builder.not(self.condition(name.strip_prefix('n')?)?),
        })
    }

    fn on_vectors(&mut self, mnemonic: &str, operands: &[Operand]) -> Option<()> {
        let (builder, types, target) = (self.builder, self.builder.context(), *operands.first()?);
        let (bytes, words) = (types.int(8).vector(16), types.int(32).vector(4));
        let float = if mnemonic.ends_with("ss") { types.float() } else { types.double() };
        let read = |at: usize, ty| self.registers.read(*operands.get(at)?, ty);
        let on_floats = |name, positions: &[usize]| {
            let args: Vec<_> = positions.iter().map(|&at| read(at, float)).collect::<Option<_>>()?;
            Some(*builder.intrinsic(name, &[float], &args))
        };
        let result = match (mnemonic, operands) {
            ("sqrtss" | "sqrtsd", _) => return self.registers.write_low(target, on_floats("llvm.sqrt", &[1])?),
            ("vfmadd213ss" | "vfmadd213sd", _) => {
                return self.registers.write_low(target, on_floats("llvm.fma", &[1, 0, 2])?);
            }
            ("vfmaddss" | "vfmaddsd", _) => on_floats("llvm.fma", &[1, 2, 3])?,
            ("minps" | "maxps" | "minpd" | "maxpd", _) => {
                let lanes = if mnemonic.ends_with("ps") { types.float().vector(4) } else { types.double().vector(2) };
                let order = if mnemonic.starts_with("min") { LLVMRealOLT } else { LLVMRealOGT };
                let (first, second) = (read(0, lanes)?, read(1, lanes)?);
                builder.select(builder.float_compare(order, first, second), first, second)
            }
            ("pand", _) => builder.and(read(0, words)?, read(1, words)?),
            ("por", _) => builder.or(read(0, words)?, read(1, words)?),
            ("pxor", _) => builder.binary(LLVMXor, read(0, words)?, read(1, words)?),
            ("pcmpeqb", _) => builder.resize(builder.compare(LLVMIntEQ, read(0, bytes)?, read(1, bytes)?), bytes, true),
            ("pmovmskb", _) => crate::passes::sse::sign_mask(builder, read(1, bytes)?, types.int(32)),
            ("pshufd", [_, _, Operand::Number(order)]) => {
                let lanes = (0..4).map(|lane| Some((order >> (2 * lane)) as u32 & 3));
                builder.shuffle(read(1, words)?, words.poison(), lanes)
            }
            _ => return None,
        };
        self.registers.write(target, result)
    }
}
