//! Branches, calls and the stack.

use super::Decoder;
use crate::error::{Error, ErrorKind, Result};
use crate::load::Symbol;
use crate::program::{Builtin, Call, Callee, Control, Operation, Register, Signature, Source};
use crate::syntax::{Literal, Operand};
use crate::types::Type::*;

fn label<'a>(d: &mut Decoder<'_, '_, 'a>, name: &'a str) -> Result<usize> {
    let Symbol::Label(label) = d.declared(name)? else { return Err(Error::parse(format!("`{name}` is not a label"))) };
    Ok(label)
}

fn name_of<'a>(operand: &Operand<'a>) -> Result<&'a str> {
    let &Operand::Name(name) = operand else { return Err(Error::parse("expected a name")) };
    Ok(name)
}

pub(super) fn branch(d: &mut Decoder) -> Result<()> {
    d.flag("uni");
    let [target] = d.operands()?;
    let target = label(d, name_of(target)?)?;
    d.finish(Operation::Branch(target))
}

pub(super) fn indexed_branch(d: &mut Decoder) -> Result<()> {
    d.required(&["idx"])?;
    d.flag("uni");
    let [index, table] = d.operands()?;
    let Symbol::Targets(names) = d.declared(name_of(table)?)? else {
        return Err(Error::parse("expected `.branchtargets`"));
    };
    d.linker.expansion.add(names.len())?;
    let mut targets = Vec::with_capacity(names.len());
    for name in names {
        targets.push(label(d, name)?);
    }
    let index = d.source(index, U32)?;
    d.finish(Operation::Control(Control::IndexedBranch { index, targets }))
}

pub(super) fn leave(d: &mut Decoder) -> Result<()> {
    let [] = d.operands()?;
    let operation = match d.name() {
        "trap" => Operation::Fail(Error::new(ErrorKind::Trap, "the kernel trapped")),
        "exit" => Operation::Control(Control::Exit),
        _ => {
            d.flag("uni");
            Operation::Control(Control::Return)
        }
    };
    d.finish(operation)
}

pub(super) fn call(d: &mut Decoder) -> Result<()> {
    d.flag("uni");
    let (results, rest) = take_list(&d.instruction.operands);
    let (target, rest) = rest.split_first().ok_or_else(|| d.wrong_operand_count())?;
    let (arguments, rest) = take_list(rest);
    let name = name_of(target)?;
    let (callee, signature) = match (d.declared(name)?, rest) {
        (Symbol::Function(index), []) if !d.linker.program.functions[index].is_entry => {
            (Callee::Direct(index), d.linker.program.functions[index].signature.clone())
        }
        (Symbol::External, []) => return call_builtin(d, name, arguments, results),
        (Symbol::Register { .. }, [prototype]) => {
            let signature = indirect_signature(d, name_of(prototype)?)?;
            (Callee::Indirect { address: d.source(target, U64)?, signature: signature.clone() }, signature)
        }
        _ => return Err(Error::parse(format!("`{name}` cannot be called in this way"))),
    };
    let (arguments, results) = pass(d, name, &signature, arguments, results)?;
    d.finish(Operation::Control(Control::Call(Box::new(Call { callee, arguments, results }))))
}

fn take_list<'a>(operands: &'a [Operand<'a>]) -> (&'a [Operand<'a>], &'a [Operand<'a>]) {
    match operands {
        [Operand::List(list), rest @ ..] => (list, rest),
        _ => (&[], operands),
    }
}

fn indirect_signature<'a>(d: &mut Decoder<'_, '_, 'a>, name: &'a str) -> Result<Signature> {
    let symbol = match d.declared(name)? {
        Symbol::Targets(&[first, ..]) => d.declared(first)?,
        other => other,
    };
    match symbol {
        Symbol::Prototype(signature) => Ok(signature),
        Symbol::Function(index) => Ok(d.linker.program.functions[index].signature.clone()),
        _ => Err(Error::unsupported("indirect calls without `.callprototype` or `.calltargets`")),
    }
}

fn call_builtin<'a>(
    d: &mut Decoder<'_, '_, 'a>,
    name: &str,
    arguments: &'a [Operand<'a>],
    results: &'a [Operand<'a>],
) -> Result<()> {
    let (builtin, parameter_sizes, result_sizes): (_, &[usize], &[usize]) = match name {
        "__assertfail" => (Builtin::AssertFail, &[8, 8, 4, 8, 8], &[]),
        "malloc" => (Builtin::Malloc, &[8], &[8]),
        "free" => (Builtin::Free, &[8], &[]),
        _ => return Err(Error::unsupported(format_args!("the external function `{name}`"))),
    };
    let signature = Signature { parameters: parameter_sizes.into(), results: result_sizes.into() };
    let (arguments, results) = pass(d, name, &signature, arguments, results)?;
    d.finish(Operation::Builtin { builtin, arguments, result: results.first().copied() })
}

/// The rows that go into a call, and those that come back.
fn pass<'a>(
    d: &mut Decoder<'_, '_, 'a>,
    callee: &str,
    signature: &Signature,
    arguments: &'a [Operand<'a>],
    results: &'a [Operand<'a>],
) -> Result<(Vec<Source>, Vec<Register>)> {
    let mismatch = || Error::parse(format!("the call does not fit the declaration of `{callee}`"));
    if (arguments.len(), results.len()) != (signature.parameters.len(), signature.results.len()) {
        return Err(mismatch());
    }
    let (mut sources, mut destinations) = (Vec::new(), Vec::new());
    for (argument, &size) in arguments.iter().zip(&signature.parameters) {
        match *argument {
            Operand::Literal(literal) if matches!(size, 1..=8) => {
                sources.push(d.constant(literal.bits(if size == 8 { B64 } else { B32 })))
            }
            _ => sources.extend(rows(d, argument, size)?.ok_or_else(mismatch)?.map(|row| d.read(row))),
        }
    }
    for (result, &size) in results.iter().zip(&signature.results) {
        destinations.extend(rows(d, result, size)?.ok_or_else(mismatch)?.map(|row| d.write(row)));
    }
    Ok((sources, destinations))
}

/// Those of a variable of `size` bytes, or `None` if `operand` is anything else.
fn rows<'a>(
    d: &mut Decoder<'_, '_, 'a>,
    operand: &Operand<'a>,
    size: usize,
) -> Result<Option<std::ops::Range<Register>>> {
    let (first, own_size) = match d.declared(name_of(operand)?)? {
        Symbol::Register { first, ty, count: 1 } => (first, ty.size()),
        Symbol::Parameter { first, size, .. } => (first, size),
        _ => return Ok(None),
    };
    d.linker.expansion.add(own_size.div_ceil(8))?;
    Ok((own_size == size).then(|| first..first + size.div_ceil(8) as Register))
}

pub(super) fn stack(d: &mut Decoder) -> Result<()> {
    let ty = d.ty(&[U32, U64])?;
    d.mark_stack();
    let mask = ty.integer().mask;
    let value = |d: &mut Decoder, source| d.derive(&[source], crate::lanes::each(move |[a, ..]| a & mask));
    let operation = match (d.name(), d.instruction.operands.as_slice()) {
        ("stacksave", [result]) => Operation::StackSave(d.destination(result)?),
        ("stackrestore", [top]) => {
            let top = d.source(top, ty)?;
            Operation::StackRestore(value(d, top))
        }
        ("alloca", [result, size, rest @ ..]) => {
            let align = match *rest {
                [] | [Operand::Literal(Literal::Integer(0))] => 8,
                [Operand::Literal(Literal::Integer(align))] if align.is_power_of_two() && align <= 1 << 23 => align,
                _ => return Err(Error::parse("the alignment must be a power of 2, up to 2^23")),
            };
            let size = d.source(size, ty)?;
            Operation::Alloca { result: d.destination(result)?, size: value(d, size), align: align as usize }
        }
        _ => return Err(d.wrong_operand_count()),
    };
    d.finish(operation)
}
