//! `cvt`. A result is extended to 64 bits, since its register may be wider than its type.

use super::Decoder;
use super::float::{Clamp, Floats, rounding};
use crate::error::Result;
use crate::float::{Format, Rounding};
use crate::lanes::{dense, each};
use crate::types::Integer;
use crate::types::Type::{self, *};

const INTEGERS: &[Type] = &[U8, U16, U32, U64, S8, S16, S32, S64];

/// The type of the operand, and for floats what it holds.
fn side(name: &str) -> Option<(Type, Option<Floats>)> {
    let floats = |format, is_pair| Some(Floats { is_pair, ..Floats::plain(format) });
    Some(match (name, Type::parse(name)) {
        ("tf32", _) => (B32, floats(Format::TF32, false)),
        ("e4m3x2", _) => (B16, floats(Format::E4M3, true)),
        ("e5m2x2", _) => (B16, floats(Format::E5M2, true)),
        (_, Some(ty)) if INTEGERS.contains(&ty) => (ty, None),
        (_, ty) => (ty?, floats(ty?.format()?, matches!(ty?, F16x2 | Bf16x2))),
    })
}

fn integer_rounding(name: &str) -> Option<Rounding> {
    rounding(name.strip_suffix('i')?)
}

pub(super) fn convert(d: &mut Decoder) -> Result<()> {
    if d.flag("pack") {
        return pack(d);
    }
    let (Some((to_type, mut to)), Some((from_type, mut from))) = (d.take(side), d.take(side)) else {
        return Err(d.unsupported());
    };
    if (to_type == F32 || from_type == F32) && d.flag("ftz") {
        for floats in [&mut to, &mut from].into_iter().flatten() {
            floats.flushes = floats.format == Format::F32;
        }
    }
    let saturates = d.flag("sat");
    if let Some(to) = &mut to {
        to.clamp = if saturates {
            Some(Clamp::Unit)
        } else {
            (to.format.bits < 32 && d.flag("relu")).then_some(Clamp::Positive)
        };
    }
    let (to_int, from_int) = (to_type.integer(), from_type.integer());
    let function = match (to, from) {
        (None, None) if saturates => each(move |[a, ..]| to_int.saturate(from_int.value(a))),
        (None, None) => dense(move |[a, ..]| to_int.extend(from_int.extend(a))),
        (Some(to), Some(from)) => return between_floats(d, to, from, from_type),
        (Some(to), None) if !to.is_pair && to.format != Format::TF32 => {
            match d.take(rounding).ok_or_else(|| d.unsupported())? {
                // Up to 32 bits, an integer is exact as an f64.
                mode if from_int.bits <= 32 => {
                    each(move |[a, ..]| to.output(to.format.narrow(from_int.extend(a) as i64 as f64, mode)))
                }
                mode => each(move |[a, ..]| to.output(to.format.narrow_integer(from_int.value(a), mode))),
            }
        }
        (None, Some(from)) if from_type.format().is_some() && !from.is_pair => {
            let mode = d.take(integer_rounding).ok_or_else(|| d.unsupported())?;
            let for_nan = if from_type == F64 || to_int.bits == 64 { to_int.extend(1 << (to_int.bits - 1)) } else { 0 };
            each(move |[a, ..]| match mode.to_integral(from.input(a)) {
                value if value.is_nan() => for_nan,
                value if to_int.sign == 0 => to_int.saturate((value as u64).into()),
                value => to_int.saturate((value as i64).into()),
            })
        }
        _ => return Err(d.unsupported()),
    };
    d.apply(&[from_type], function)
}

fn between_floats(d: &mut Decoder, to: Floats, from: Floats, from_type: Type) -> Result<()> {
    let (format, is_tf32) = (to.format, to.format == Format::TF32);
    let integral = if format == from.format { d.take(integer_rounding) } else { None };
    let mode = d.take(|name| if is_tf32 && name == "rna" { Some(Rounding::NearestAway) } else { rounding(name) });
    let stays_finite = format.bits < 32 && d.flag("satfinite");
    let lacks_modifier = format.bits < from.format.bits && (mode.is_none() || (format.bits == 8 && !stays_finite));
    if lacks_modifier || from.format == Format::TF32 || (from.is_pair && !to.is_pair) {
        return Err(d.unsupported());
    }
    let convert = move |bits: u64| {
        let value = from.input(bits);
        let narrowed =
            format.narrow(integral.map_or(value, |mode| mode.to_integral(value)), mode.unwrap_or(Rounding::Nearest));
        let overflows = stays_finite && !value.is_nan() && narrowed & format.nan() > format.largest();
        to.output(narrowed - u64::from(overflows))
    };
    // A tf32 lies in the upper bits of its register.
    let shift = if is_tf32 { 13 } else { 0 };
    let has_two_sources = to.is_pair && !from.is_pair;
    let function = each(move |[a, b, ..]| match (to.is_pair, from.is_pair) {
        (false, _) => convert(a) << shift,
        (true, false) => convert(a) << format.bits | convert(b),
        (true, true) => convert(a >> from.format.bits) << format.bits | convert(a),
    });
    d.apply(&[from_type; 2][..1 + usize::from(has_two_sources)], function)
}

/// Two saturated integers side by side, above which come the low bits of a third source.
fn pack(d: &mut Decoder) -> Result<()> {
    d.required(&["sat"])?;
    let packed = d.required(&["u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"])?;
    let int = Integer::new(packed[1..].parse().map_err(|_| d.unsupported())?, packed.starts_with('s'));
    let mut types = vec![d.ty(&[S32])?; 2];
    if int.bits < 16 {
        types.push(d.ty(&[B32])?);
    }
    let field = move |value: u64| int.saturate((value as i32).into()) & int.mask;
    d.apply(&types, each(move |[a, b, c, _]| (c << int.bits | field(a)) << int.bits | field(b)))
}
