//! Gives each PTX instruction its meaning, as operations on rows of lanes.
//!
//! A decoder takes the modifiers that it knows. Any that is left over makes the instruction an error, which is
//! raised when a thread runs it: modules often hold code that no launch reaches.

mod bits;
mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod memory;
mod movement;
mod operands;
mod sync;

use std::ops::{Deref, DerefMut};

use crate::error::{Error, ErrorKind, Result};
use crate::lanes::Lanewise;
use crate::load::Builder;
use crate::program::{Guard, Operation};
use crate::syntax::{Instruction, Operand};
use crate::types::Type::{self, *};

const INTEGERS: &[Type] = &[U16, U32, U64, S16, S32, S64];
const SCALARS: &[Type] = &[B16, B32, B64, U16, U32, U64, S16, S32, S64, F32, F64];
const FLOATS: &[Type] = &[F16, F16x2, Bf16, Bf16x2, F32, F64];

struct Decoder<'b, 'l, 'a> {
    builder: &'b mut Builder<'l, 'a>,
    instruction: &'a Instruction<'a>,
    /// The modifiers that have not been taken.
    modifiers: Vec<&'a str>,
}

/// Emits the operations of `instruction`, and returns its guard.
pub(crate) fn instruction<'a>(
    builder: &mut Builder<'_, 'a>,
    instruction: &'a Instruction<'a>,
) -> Result<Option<Guard>> {
    let mut decoder = Decoder { builder, instruction, modifiers: instruction.modifiers.clone() };
    let guard = instruction.guard.as_ref().map(|guard| decoder.guard(guard)).transpose()?;
    match dispatch(&mut decoder) {
        Ok(()) if decoder.modifiers.is_empty() => {}
        Ok(()) => {
            let error = decoder.unsupported();
            decoder.fail(error);
        }
        Err(error) if error.kind() == ErrorKind::Unsupported => decoder.fail(error),
        Err(error) => return Err(error),
    }
    Ok(guard)
}

fn dispatch(d: &mut Decoder) -> Result<()> {
    let is_float =
        d.modifiers.iter().any(|&name| name == "f32x2" || Type::parse(name).and_then(Type::format).is_some());
    match d.instruction.name {
        "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rcp" | "sqrt" if is_float && !d.has("approx") => {
            float::rounded(d)
        }
        "div" | "rcp" | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" if is_float => float::approximate(d),
        "abs" | "neg" | "copysign" if is_float => float::sign(d),
        "min" | "max" if is_float => float::min_max(d),
        "testp" => float::test(d),
        "addc" | "subc" | "madc" => integer::with_carry(d),
        "add" | "sub" | "mad" if d.has("cc") => integer::with_carry(d),
        "add" | "sub" => integer::add(d),
        "mul" | "mad" | "mul24" | "mad24" => integer::multiply(d),
        "div" | "rem" => integer::divide(d),
        "abs" | "neg" => integer::sign(d),
        "min" | "max" => integer::min_max(d),
        "sad" => integer::absolute_difference(d),
        "dp4a" | "dp2a" => integer::dot_product(d),
        "and" | "or" | "xor" | "not" | "cnot" => bits::logic(d),
        "lop3" => bits::lookup(d),
        "shl" | "shr" => bits::shift(d),
        "shf" => bits::funnel_shift(d),
        "popc" | "clz" | "brev" | "bfind" => bits::scan(d),
        "fns" => bits::find_nth(d),
        "bfe" | "bfi" | "szext" | "bmsk" => bits::field(d),
        "prmt" => bits::permute(d),
        "setp" => compare::set_predicate(d),
        "set" => compare::set(d),
        "selp" | "slct" => compare::select(d),
        "cvt" => convert::convert(d),
        "mov" => movement::copy(d),
        "cvta" => movement::convert_address(d),
        "isspacep" => movement::is_in_space(d),
        "ld" | "ldu" => memory::load(d),
        "st" => memory::store(d),
        "atom" | "red" => memory::atomic(d),
        "prefetch" | "prefetchu" => memory::prefetch(d),
        "bra" => control::branch(d),
        "brx" => control::indexed_branch(d),
        "call" => control::call(d),
        "ret" | "exit" | "trap" => control::leave(d),
        "alloca" | "stacksave" | "stackrestore" => control::stack(d),
        "bar" if d.has("warp") => sync::collective(d),
        "bar" | "barrier" => sync::barrier(d),
        "shfl" | "vote" | "match" | "redux" | "elect" => sync::collective(d),
        "activemask" => sync::active_mask(d),
        "fence" | "membar" => sync::fence(d),
        "nanosleep" => {
            let (ty, [duration]) = (d.ty(&[U32])?, d.operands()?);
            d.source(duration, ty)?;
            d.finish(Operation::Nothing)
        }
        _ => Err(d.unsupported()),
    }
}

impl<'a> Decoder<'_, '_, 'a> {
    fn name(&self) -> &'a str {
        self.instruction.name
    }

    fn unsupported(&self) -> Error {
        let modifiers: String = self.instruction.modifiers.iter().flat_map(|modifier| [".", modifier]).collect();
        Error::unsupported(format_args!("the instruction `{}{modifiers}`", self.name()))
    }

    fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    /// Takes the first modifier that `parse` accepts.
    fn take<T>(&mut self, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (index, value) = self.modifiers.iter().enumerate().find_map(|(index, name)| Some((index, parse(name)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    fn flag(&mut self, modifier: &str) -> bool {
        self.take(|name| (name == modifier).then_some(())).is_some()
    }

    fn optional(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        self.take(|name| choices.iter().copied().find(|&choice| choice == name))
    }

    fn required(&mut self, choices: &[&'static str]) -> Result<&'static str> {
        self.optional(choices).ok_or_else(|| self.unsupported())
    }

    /// Takes the next type, which must be one of `allowed`.
    fn ty(&mut self, allowed: &[Type]) -> Result<Type> {
        self.take(Type::parse).filter(|ty| allowed.contains(ty)).ok_or_else(|| self.unsupported())
    }

    fn operand_count(&self) -> usize {
        self.instruction.operands.len()
    }

    fn wrong_operand_count(&self) -> Error {
        Error::parse(format!("this `{}` cannot have {} operands", self.name(), self.operand_count()))
    }

    fn operands<const N: usize>(&self) -> Result<&'a [Operand<'a>; N]> {
        self.instruction.operands.as_slice().try_into().map_err(|_| self.wrong_operand_count())
    }

    fn finish(&mut self, operation: Operation) -> Result<()> {
        self.emit(operation);
        Ok(())
    }

    /// The usual shape: one result, then one source of each of `types`.
    fn apply(&mut self, types: &[Type], function: Lanewise) -> Result<()> {
        let (result, sources) = self.result_and_sources(types)?;
        let result = self.destination(result)?;
        self.compute(result, &sources, function);
        Ok(())
    }
}

impl<'l, 'a> Deref for Decoder<'_, 'l, 'a> {
    type Target = Builder<'l, 'a>;

    fn deref(&self) -> &Self::Target {
        self.builder
    }
}

impl DerefMut for Decoder<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.builder
    }
}
