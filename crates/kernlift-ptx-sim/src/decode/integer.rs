//! Integer arithmetic. Where the low bits of a result do not depend on the type, one function serves all types.

use super::{Decoder, INTEGERS};
use crate::error::Result;
use crate::lanes::{dense, each};
use crate::types::Integer;
use crate::types::Type::*;

pub(super) fn add(d: &mut Decoder) -> Result<()> {
    let adds = d.name() == "add";
    if adds && d.optional(&["u16x2", "s16x2"]).is_some() {
        return d.apply(&[B32; 2], each(|[a, b, ..]| halves(a, b, u64::wrapping_add)));
    }
    let ty = d.ty(INTEGERS)?;
    let (int, sign) = (ty.integer(), if adds { 1 } else { -1 });
    let function = if ty == S32 && d.flag("sat") {
        each(move |[a, b, ..]| int.saturate(int.value(a) + sign * int.value(b)))
    } else if adds {
        dense(|[a, b, ..]| a.wrapping_add(b))
    } else {
        dense(|[a, b, ..]| a.wrapping_sub(b))
    };
    d.apply(&[ty; 2], function)
}

fn halves(a: u64, b: u64, function: impl Fn(u64, u64) -> u64) -> u64 {
    function(a, b) & 0xffff | function(a >> 16, b >> 16) << 16
}

fn high_product(int: Integer, a: u64, b: u64) -> u64 {
    (int.value(a).wrapping_mul(int.value(b)) >> int.bits) as u64
}

pub(super) fn multiply(d: &mut Decoder) -> Result<()> {
    let (adds, is_24_bit) = (d.name().starts_with("mad"), d.name().ends_with("24"));
    let ty = d.ty(if is_24_bit { &[U32, S32] } else { INTEGERS })?;
    let part = d.required(if is_24_bit || ty.size() == 8 { &["lo", "hi"] } else { &["lo", "hi", "wide"] })?;
    let (int, addend_mask) = (ty.integer(), if adds { u64::MAX } else { 0 });
    let factor = if is_24_bit { Integer::new(24, ty.is_signed()) } else { int };
    let high = move |a, b| {
        if is_24_bit { factor.extend(a).wrapping_mul(factor.extend(b)) >> 16 } else { high_product(int, a, b) }
    };
    let function = match part {
        "hi" if adds && ty == S32 && d.flag("sat") => {
            each(move |[a, b, c, _]| int.saturate(int.value(high(a, b)) + int.value(c)))
        }
        "hi" => each(move |[a, b, c, _]| high(a, b).wrapping_add(c & addend_mask)),
        "lo" if !is_24_bit => dense(move |[a, b, c, _]| a.wrapping_mul(b).wrapping_add(c & addend_mask)),
        _ => dense(move |[a, b, c, _]| factor.extend(a).wrapping_mul(factor.extend(b)).wrapping_add(c & addend_mask)),
    };
    let addend = if part == "wide" && ty.size() == 4 { B64 } else { ty };
    d.apply(&[ty, ty, addend][..2 + usize::from(adds)], function)
}

pub(super) fn with_carry(d: &mut Decoder) -> Result<()> {
    let (ty, carries_out) = (d.ty(&[U32, S32, U64, S64])?, d.flag("cc"));
    let (int, multiplies) = (ty.integer(), d.name().starts_with("mad"));
    let (result, mut terms) = d.result_and_sources(&[ty; 3][..2 + usize::from(multiplies)])?;
    if multiplies {
        let is_high = d.required(&["lo", "hi"])? == "hi";
        let product = each(move |[a, b, ..]| if is_high { high_product(int, a, b) } else { a.wrapping_mul(b) });
        terms = vec![d.derive(&terms, product), terms[2]];
    }
    let carry = d.carry();
    // A subtraction adds the complement, so its flag means "no borrow". The manual says "borrow", which comes to the
    // same within a chain of subtractions; but nvcc's 128-bit division reads that flag with `addc`.
    let complement = if d.name().starts_with("sub") { u64::MAX } else { 0 };
    terms.push(if d.name().ends_with('c') { d.read(carry) } else { d.constant(complement) });
    let exact = move |[a, b, c, _]: [u64; 4]| {
        u128::from(a & int.mask) + u128::from((b ^ complement) & int.mask) + u128::from(c & 1)
    };
    let carry_out = carries_out.then(|| d.derive(&terms, each(move |terms| (exact(terms) >> int.bits) as u64)));
    let result = d.destination(result)?;
    d.compute(result, &terms, each(move |terms| exact(terms) as u64));
    if let Some(carry_out) = carry_out {
        d.copy(carry, carry_out);
    }
    Ok(())
}

/// PTX leaves the result of dividing by zero open. GPUs set every bit.
pub(super) fn divide(d: &mut Decoder) -> Result<()> {
    let ty = d.ty(INTEGERS)?;
    let (int, wants_remainder) = (ty.integer(), d.name() == "rem");
    let function = each(move |[a, b, ..]| {
        let (a, b) = (int.extend(a), int.extend(b));
        let quotient = match b {
            0 => return u64::MAX,
            _ if int.sign == 0 => a / b,
            _ => (a as i64).wrapping_div(b as i64) as u64,
        };
        if wants_remainder { a.wrapping_sub(quotient.wrapping_mul(b)) } else { quotient }
    });
    d.apply(&[ty; 2], function)
}

pub(super) fn sign(d: &mut Decoder) -> Result<()> {
    let ty = d.ty(&[S16, S32, S64])?;
    let (sign, always) = (ty.integer().sign, d.name() == "neg");
    d.apply(&[ty], each(move |[a, ..]| if always || a & sign != 0 { a.wrapping_neg() } else { a }))
}

pub(super) fn min_max(d: &mut Decoder) -> Result<()> {
    let packed = d.optional(&["u16x2", "s16x2"]);
    let ty = match packed {
        Some("u16x2") => U16,
        Some(_) => S16,
        None => d.ty(INTEGERS)?,
    };
    let (int, is_min) = (ty.integer(), d.name() == "min");
    let zeroing_sign = if ty.is_signed() && d.flag("relu") { int.sign } else { 0 };
    let pick = move |a, b| {
        let picked = if (int.key(a) < int.key(b)) == is_min { a } else { b };
        if picked & zeroing_sign == 0 { picked } else { 0 }
    };
    match packed {
        Some(_) => d.apply(&[B32; 2], each(move |[a, b, ..]| halves(a, b, pick))),
        None => d.apply(&[ty; 2], each(move |[a, b, ..]| pick(a, b))),
    }
}

pub(super) fn absolute_difference(d: &mut Decoder) -> Result<()> {
    let ty = d.ty(INTEGERS)?;
    let int = ty.integer();
    d.apply(&[ty; 3], each(move |[a, b, c, _]| int.key(a).abs_diff(int.key(b)).wrapping_add(c)))
}

pub(super) fn dot_product(d: &mut Decoder) -> Result<()> {
    let (width, first_byte) = match d.name() {
        "dp4a" => (8, 0),
        _ => (16, if d.required(&["lo", "hi"])? == "hi" { 2 } else { 0 }),
    };
    let left = Integer::new(width, d.ty(&[U32, S32])?.is_signed());
    let right = Integer::new(8, d.ty(&[U32, S32])?.is_signed());
    let function = each(move |[a, b, c, _]| {
        let product =
            |index| left.extend(a >> (index * width)).wrapping_mul(right.extend(b >> ((first_byte + index) * 8)));
        (0..32 / width).map(product).fold(c, u64::wrapping_add)
    });
    d.apply(&[B32; 3], function)
}
