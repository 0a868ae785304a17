//! Comparison and selection.

use super::float::{Floats, single};
use super::{Decoder, FLOATS, SCALARS};
use crate::error::Result;
use crate::lanes::{Lanewise, dense, each};
use crate::program::Source;
use crate::syntax::Operand;
use crate::types::Type::*;

// A comparison is the set of outcomes that make it true.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

fn outcomes(name: &str, is_float: bool) -> Option<u8> {
    Some(match (name, is_float) {
        ("eq", _) => EQUAL,
        ("ne", _) => LESS | GREATER,
        ("lt", _) | ("lo", false) => LESS,
        ("le", _) | ("ls", false) => LESS | EQUAL,
        ("gt", _) | ("hi", false) => GREATER,
        ("ge", _) | ("hs", false) => GREATER | EQUAL,
        ("num", true) => LESS | EQUAL | GREATER,
        ("nan", true) => UNORDERED,
        ("equ" | "neu" | "ltu" | "leu" | "gtu" | "geu", true) => outcomes(&name[..2], true)? | UNORDERED,
        _ => return None,
    })
}

#[inline]
fn holds<T: PartialOrd>(outcomes: u8, a: T, b: T) -> u64 {
    let wanted = |outcome| outcomes & outcome != 0;
    let (less, equal, greater) = (a < b, a == b, a > b);
    let unordered = !(less | equal | greater);
    u64::from(less & wanted(LESS) | equal & wanted(EQUAL) | greater & wanted(GREATER) | unordered & wanted(UNORDERED))
}

struct Comparison<'a> {
    result: &'a Operand<'a>,
    sources: Vec<Source>,
    /// Gives the outcome in bit 0, and in bit 16 for the upper half of a pair.
    function: Lanewise,
    is_pair: bool,
    /// Takes the outcome and the third source to the result, as bit `2 * outcome + source` of this.
    table: Option<u64>,
}

fn comparison<'a>(d: &mut Decoder<'_, '_, 'a>) -> Result<Comparison<'a>> {
    let ty = d.ty(&[SCALARS, FLOATS].concat())?;
    let (int, floats) = (ty.integer(), Floats::of(d, ty));
    let wanted = d.take(|name| outcomes(name, floats.is_some())).ok_or_else(|| d.unsupported())?;
    let function = match floats {
        None if ty.size() < 8 => dense(move |[a, b, ..]| holds(wanted, int.key(a) as u32, int.key(b) as u32)),
        None => dense(move |[a, b, ..]| holds(wanted, a ^ int.sign, b ^ int.sign)),
        Some(floats) if ty == F32 && !floats.flushes => dense(move |[a, b, ..]| holds(wanted, single(a), single(b))),
        Some(_) if ty == F64 => dense(move |[a, b, ..]| holds(wanted, f64::from_bits(a), f64::from_bits(b))),
        Some(floats) => each(move |[a, b, ..]| {
            let part = |shift| holds(wanted, floats.input(a >> shift), floats.input(b >> shift)) << shift;
            if floats.is_pair { part(0) | part(16) } else { part(0) }
        }),
    };
    let table = d.take(|name| match name {
        "and" => Some(0b1000),
        "or" => Some(0b1110),
        "xor" => Some(0b0110),
        _ => None,
    });
    let (result, sources) = d.result_and_sources(&[ty, ty, Pred][..2 + usize::from(table.is_some())])?;
    Ok(Comparison { result, sources, function, is_pair: floats.is_some_and(|floats| floats.is_pair), table })
}

fn combine(table: Option<u64>, outcome: u64, source: u64) -> u64 {
    table.map_or(outcome, |table| table >> (2 * (outcome & 1) + (source & 1))) & 1
}

pub(super) fn set_predicate(d: &mut Decoder) -> Result<()> {
    let Comparison { result, sources, function, is_pair, table } = comparison(d)?;
    let (first, second) = d.destinations(result)?;
    if table.is_none() && second.is_none() {
        d.compute(first, &sources, function);
        return Ok(());
    }
    let outcome = d.derive(&sources, function);
    let both = each(move |[outcome, source, ..]| {
        combine(table, outcome, source) | combine(table, if is_pair { outcome >> 16 } else { !outcome }, source) << 1
    });
    let both = d.derive(&[outcome, sources[sources.len() - 1]], both);
    d.copy(first, both);
    if let Some(second) = second {
        d.compute(second, &[both], each(|[both, ..]| both >> 1));
    }
    Ok(())
}

pub(super) fn set(d: &mut Decoder) -> Result<()> {
    let ty = d.ty(&[U16, S16, U32, S32, F16, F16x2, Bf16, Bf16x2, F32])?;
    let Comparison { result, sources, function, is_pair, table } = comparison(d)?;
    let truth = ty.format().map_or(if is_pair { 0xffff } else { u64::MAX }, |format| format.one());
    let outcome = d.derive(&sources, function);
    let value = each(move |[outcome, source, ..]| {
        let part = |shift| (combine(table, outcome >> shift, source) * truth) << shift;
        if is_pair { part(0) | part(16) } else { part(0) }
    });
    let result = d.destination(result)?;
    d.compute(result, &[outcome, sources[sources.len() - 1]], value);
    Ok(())
}

pub(super) fn select(d: &mut Decoder) -> Result<()> {
    let ty = d.ty(SCALARS)?;
    if d.name() == "selp" {
        return d.apply(&[ty, ty, Pred], dense(|[a, b, c, _]| b ^ (a ^ b) & (c & 1).wrapping_neg()));
    }
    let sign_type = d.ty(&[S32, F32])?;
    let floats = Floats::of(d, sign_type);
    let is_positive = move |c| floats.map_or(c as i32 >= 0, |floats| floats.input(c) >= 0.0);
    d.apply(&[ty, ty, sign_type], each(move |[a, b, c, _]| if is_positive(c) { a } else { b }))
}
