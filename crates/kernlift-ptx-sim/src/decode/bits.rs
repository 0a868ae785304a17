//! Logic, shifts and bit fields.

use super::Decoder;
use crate::error::Result;
use crate::lanes::{dense, each};
use crate::types::Integer;
use crate::types::Type::*;

pub(super) fn logic(d: &mut Decoder) -> Result<()> {
    let ty = d.ty(&[Pred, B16, B32, B64])?;
    let mask = ty.integer().mask;
    match d.name() {
        "and" => d.apply(&[ty; 2], dense(|[a, b, ..]| a & b)),
        "or" => d.apply(&[ty; 2], dense(|[a, b, ..]| a | b)),
        "xor" => d.apply(&[ty; 2], dense(|[a, b, ..]| a ^ b)),
        "not" => d.apply(&[ty], dense(|[a, ..]| !a)),
        _ if ty != Pred => d.apply(&[ty], each(move |[a, ..]| u64::from(a & mask == 0))),
        _ => Err(d.unsupported()),
    }
}

pub(super) fn lookup(d: &mut Decoder) -> Result<()> {
    let (ty, combine) = (d.ty(&[B32])?, d.optional(&["and", "or"]));
    let (result, sources) = d.result_and_sources(&[ty, ty, ty, ty, Pred][..4 + usize::from(combine.is_some())])?;
    let function = each(|[a, b, c, table]| {
        let term = |row: u64, bit, value: u64| if row & bit == 0 { !value } else { value };
        (0..8)
            .filter(|row| table >> row & 1 == 1)
            .fold(0, |sum, row| sum | term(row, 4, a) & term(row, 2, b) & term(row, 1, c))
    });
    let (result, predicate) = d.destinations(result)?;
    d.compute(result, &sources, function);
    if let (Some(predicate), Some(combine)) = (predicate, combine) {
        let (is_and, value) = (combine == "and", d.read(result));
        let function = each(move |[value, q, ..]| if (value as u32 != 0) == is_and { q } else { u64::from(!is_and) });
        d.compute(predicate, &[value, sources[4]], function);
    }
    Ok(())
}

pub(super) fn shift(d: &mut Decoder) -> Result<()> {
    let is_left = d.name() == "shl";
    let ty = d.ty(if is_left { &[B16, B32, B64] } else { &[B16, B32, B64, U16, U32, U64, S16, S32, S64] })?;
    let int = ty.integer();
    let function = if is_left {
        dense(|[a, b, ..]| a.unbounded_shl(b as u32))
    } else if ty.is_signed() {
        dense(move |[a, b, ..]| (int.extend(a) as i64).unbounded_shr(b as u32) as u64)
    } else {
        dense(move |[a, b, ..]| (a & int.mask).unbounded_shr(b as u32))
    };
    d.apply(&[ty, U32], function)
}

/// How `.clamp` and `.wrap` bring a count into range.
fn count_limiter(d: &mut Decoder) -> Result<impl Fn(u64) -> u32 + Copy + use<>> {
    let mask = if d.required(&["clamp", "wrap"])? == "wrap" { 31 } else { u32::MAX };
    Ok(move |count| (count as u32 & mask).min(32))
}

fn concatenate(low: u64, high: u64) -> u64 {
    high << 32 | low & 0xffff_ffff
}

pub(super) fn funnel_shift(d: &mut Decoder) -> Result<()> {
    let (is_left, limit, ty) = (d.required(&["l", "r"])? == "l", count_limiter(d)?, d.ty(&[B32])?);
    d.apply(&[ty; 3], dense(move |[a, b, c, _]| concatenate(a, b) >> if is_left { 32 - limit(c) } else { limit(c) }))
}

pub(super) fn scan(d: &mut Decoder) -> Result<()> {
    let ty = d.ty(if d.name() == "bfind" { &[U32, S32, U64, S64] } else { &[B32, B64] })?;
    let Integer { bits, mask, sign } = ty.integer();
    let function = match d.name() {
        "popc" => each(move |[a, ..]| (a & mask).count_ones().into()),
        "clz" => each(move |[a, ..]| ((a & mask).leading_zeros() - (64 - bits)).into()),
        "brev" => each(move |[a, ..]| a.reverse_bits() >> (64 - bits)),
        _ => {
            let as_shift = d.flag("shiftamt");
            each(move |[a, ..]| {
                let found = (if a & sign == 0 { a } else { !a } & mask).checked_ilog2();
                found.map_or(u32::MAX, |bit| if as_shift { bits - 1 - bit } else { bit }).into()
            })
        }
    };
    d.apply(&[ty], function)
}

pub(super) fn find_nth(d: &mut Decoder) -> Result<()> {
    let ty = d.ty(&[B32])?;
    let function = each(|[mask, base, offset, _]| {
        let (base, offset, is_set) = (base % 32, offset as i32, |bit: &u64| mask >> bit & 1 == 1);
        let found = match offset {
            0 => Some(base).filter(is_set),
            1.. => (base..32).filter(is_set).nth(offset as usize - 1),
            _ => (0..=base).rev().filter(is_set).nth(offset.unsigned_abs() as usize - 1),
        };
        found.unwrap_or(u64::MAX)
    });
    d.apply(&[ty; 3], function)
}

fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// The low `length` bits of `value`, extended.
fn extend_field(value: u64, length: u32, signed: bool) -> u64 {
    if length == 0 { 0 } else { Integer::new(length.min(64), signed).extend(value) }
}

pub(super) fn field(d: &mut Decoder) -> Result<()> {
    let byte = |operand: u64| u32::from(operand as u8);
    match d.name() {
        "bfe" => {
            let ty = d.ty(&[U32, S32, U64, S64])?;
            let (int, signed) = (ty.integer(), ty.is_signed());
            let extract = move |[a, start, length, _]: [u64; 4]| {
                extend_field(int.value(a).unbounded_shr(byte(start)) as u64, byte(length), signed)
            };
            d.apply(&[ty, U32, U32], each(extract))
        }
        "bfi" => {
            let ty = d.ty(&[B32, B64])?;
            let insert = move |[a, b, start, length]: [u64; 4]| {
                let mask = low_bits(byte(length)).unbounded_shl(byte(start));
                a.unbounded_shl(byte(start)) & mask | b & !mask
            };
            d.apply(&[ty, ty, U32, U32], each(insert))
        }
        "szext" => {
            let (limit, ty) = (count_limiter(d)?, d.ty(&[U32, S32])?);
            d.apply(&[ty; 2], each(move |[a, length, ..]| extend_field(a, limit(length), ty.is_signed())))
        }
        _ => {
            let (limit, ty) = (count_limiter(d)?, d.ty(&[B32])?);
            d.apply(&[ty; 2], each(move |[start, length, ..]| low_bits(limit(length)) << limit(start)))
        }
    }
}

pub(super) fn permute(d: &mut Decoder) -> Result<()> {
    let ty = d.ty(&[B32])?;
    // Each mode is a choice among four selectors of the general form.
    let selectors: Option<[u64; 4]> = d.take(|mode| match mode {
        "f4e" => Some([0x3210, 0x4321, 0x5432, 0x6543]),
        "b4e" => Some([0x5670, 0x6701, 0x7012, 0x0123]),
        "rc8" => Some([0x0000, 0x1111, 0x2222, 0x3333]),
        "ecl" => Some([0x3210, 0x3211, 0x3222, 0x3333]),
        "ecr" => Some([0x0000, 0x1110, 0x2210, 0x3210]),
        "rc16" => Some([0x1010, 0x3232, 0x1010, 0x3232]),
        _ => None,
    });
    let function = each(move |[a, b, c, _]| {
        let (bytes, selector) = (concatenate(a, b).to_le_bytes(), selectors.map_or(c, |table| table[c as usize % 4]));
        let pick = |index| {
            let nibble = (selector >> (4 * index)) as usize;
            if nibble & 8 == 0 { bytes[nibble % 8] } else { (bytes[nibble % 8] as i8 >> 7) as u8 }
        };
        u32::from_le_bytes(std::array::from_fn(pick)).into()
    });
    d.apply(&[ty; 3], function)
}
