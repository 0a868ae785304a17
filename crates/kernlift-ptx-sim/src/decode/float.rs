//! Floating-point arithmetic.

use std::cmp::Ordering;

use super::{Decoder, FLOATS};
use crate::error::Result;
use crate::float::{Format, Rounding, extreme};
use crate::lanes::{Lanewise, dense, each, fused};
use crate::types::Type::{self, *};

/// A float type, and what the modifiers do to its inputs and results.
#[derive(Clone, Copy)]
pub(super) struct Floats {
    pub format: Format,
    /// Whether a register holds two.
    pub is_pair: bool,
    pub flushes: bool,
    pub clamp: Option<Clamp>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clamp {
    Unit,
    Positive,
}

impl Floats {
    pub fn plain(format: Format) -> Self {
        Self { format, is_pair: false, flushes: false, clamp: None }
    }

    /// Takes `.ftz`. Returns `None` for an integer type.
    pub fn of(d: &mut Decoder, ty: Type) -> Option<Self> {
        let format = ty.format()?;
        Some(Self { format, is_pair: matches!(ty, F16x2 | Bf16x2), flushes: ty != F64 && d.flag("ftz"), clamp: None })
    }

    fn take(d: &mut Decoder, allowed: &[Type]) -> Result<(Type, Self)> {
        let ty = d.ty(allowed)?;
        Ok((ty, Self::of(d, ty).ok_or_else(|| d.unsupported())?))
    }

    #[inline]
    pub fn input(self, bits: u64) -> f64 {
        self.format.widen(if self.flushes { self.format.flush(bits) } else { bits })
    }

    #[inline]
    pub fn output(self, bits: u64) -> u64 {
        let format = self.format;
        let bits = if self.flushes { format.flush(bits) } else { bits };
        match self.clamp {
            None => bits,
            Some(Clamp::Unit) if format.widen(bits) > 0.0 => bits.min(format.one()),
            Some(Clamp::Positive) if bits & format.sign() == 0 => bits,
            Some(_) => 0,
        }
    }

    /// Every instruction shares this one loop, which calls `function` through a pointer.
    fn lanewise(self, function: Box<dyn Fn(f64, f64, f64) -> u64 + Send + Sync>) -> Lanewise {
        each(move |[a, b, c, _]| {
            let part = |shift| {
                self.output(function(self.input(a >> shift), self.input(b >> shift), self.input(c >> shift))) << shift
            };
            if self.is_pair { part(0) | part(self.format.bits) } else { part(0) }
        })
    }
}

pub(super) fn rounding(name: &str) -> Option<Rounding> {
    match name {
        "rn" => Some(Rounding::Nearest),
        "rz" => Some(Rounding::Zero),
        "rm" => Some(Rounding::Down),
        "rp" => Some(Rounding::Up),
        _ => None,
    }
}

#[inline]
pub(super) fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[inline]
pub(super) fn single_bits(value: f32) -> u64 {
    if value.is_nan() { Format::F32.nan() as u32 } else { value.to_bits() }.into()
}

/// The instructions that IEEE 754 defines. A `mul` and an `add` are never fused, though ptxas may fuse them where
/// they name no rounding.
pub(super) fn rounded(d: &mut Decoder) -> Result<()> {
    let name = if d.name() == "mad" { "fma" } else { d.name() };
    let takes_all_types = matches!(name, "add" | "sub" | "mul" | "fma");
    let (ty, mut floats) = if takes_all_types && d.flag("f32x2") {
        (B64, Floats { is_pair: true, flushes: d.flag("ftz"), ..Floats::plain(Format::F32) })
    } else {
        Floats::take(d, if takes_all_types { FLOATS } else { &[F32, F64] })?
    };
    let mode = match d.take(rounding) {
        Some(mode) => mode,
        None if matches!(name, "add" | "sub" | "mul") || (name == "div" && ty == F32 && d.flag("full")) => {
            Rounding::Nearest
        }
        None => return Err(d.unsupported()),
    };
    let format = floats.format;
    if takes_all_types && ty != F64 && d.flag("sat") {
        floats.clamp = Some(Clamp::Unit);
    } else if name == "fma" && format.bits == 16 && d.flag("relu") {
        floats.clamp = Some(Clamp::Positive);
    }
    let is_plain = mode == Rounding::Nearest && !floats.flushes && floats.clamp.is_none();
    let function = is_plain.then(|| native(name, ty)).flatten().unwrap_or_else(|| {
        floats.lanewise(match name {
            "add" => Box::new(move |a, b, _| format.add(a, b, mode)),
            "sub" => Box::new(move |a, b, _| format.add(a, -b, mode)),
            "mul" => Box::new(move |a, b, _| format.mul(a, b, mode)),
            "fma" => Box::new(move |a, b, c| format.fma(a, b, c, mode)),
            "div" => Box::new(move |a, b, _| format.div(a, b, mode)),
            "rcp" => Box::new(move |a, _, _| format.div(1.0, a, mode)),
            _ => Box::new(move |a, _, _| format.sqrt(a, mode)),
        })
    });
    let count = match name {
        "rcp" | "sqrt" => 1,
        "fma" => 3,
        _ => 2,
    };
    if ty == F32 && matches!(name, "add" | "sub" | "fma") && (d.has("f16") || d.has("bf16")) {
        return mixed(d, count, function);
    }
    d.apply(&[ty; 3][..count], function)
}

/// All sources but the last are 16-bit floats, and are widened first.
fn mixed(d: &mut Decoder, count: usize, function: Lanewise) -> Result<()> {
    let (ty, narrow) = Floats::take(d, &[F16, Bf16])?;
    let (result, mut sources) = d.result_and_sources(&[ty, ty, F32][3 - count..])?;
    for source in &mut sources[..count - 1] {
        *source = d.derive(&[*source], each(move |[a, ..]| single_bits(narrow.input(a) as f32)));
    }
    let result = d.destination(result)?;
    d.compute(result, &sources, function);
    Ok(())
}

/// The host's own operator, where it has one.
fn native(name: &str, ty: Type) -> Option<Lanewise> {
    let double = f64::from_bits;
    Some(match (name, ty) {
        ("add", F32) => dense(|[a, b, ..]| single_bits(single(a) + single(b))),
        ("sub", F32) => dense(|[a, b, ..]| single_bits(single(a) - single(b))),
        ("mul", F32) => dense(|[a, b, ..]| single_bits(single(a) * single(b))),
        ("div", F32) => dense(|[a, b, ..]| single_bits(single(a) / single(b))),
        ("fma", F32) => fused(|[a, b, c, _]| single_bits(single(a).mul_add(single(b), single(c)))),
        ("add", F64) => dense(move |[a, b, ..]| (double(a) + double(b)).to_bits()),
        ("sub", F64) => dense(move |[a, b, ..]| (double(a) - double(b)).to_bits()),
        ("mul", F64) => dense(move |[a, b, ..]| (double(a) * double(b)).to_bits()),
        ("fma", F64) => fused(move |[a, b, c, _]| double(a).mul_add(double(b), double(c)).to_bits()),
        _ => return None,
    })
}

/// These come out better than a GPU's, whose exact bits are not documented.
pub(super) fn approximate(d: &mut Decoder) -> Result<()> {
    d.required(&["approx"])?;
    let (allowed, function): (&[Type], fn(f64) -> f64) = match d.name() {
        "rcp" => (&[F32, F64], f64::recip),
        "rsqrt" => (&[F32, F64], |a| a.sqrt().recip()),
        "sqrt" => (&[F32], f64::sqrt),
        "sin" => (&[F32], f64::sin),
        "cos" => (&[F32], f64::cos),
        "lg2" => (&[F32], f64::log2),
        "ex2" => (&[F16, F16x2, Bf16, Bf16x2, F32], f64::exp2),
        "tanh" => (&[F16, F16x2, Bf16, Bf16x2, F32], f64::tanh),
        _ => {
            let (ty, floats) = Floats::take(d, &[F32])?;
            // The reciprocal of a huge divisor is subnormal, and is lost.
            let reciprocal = |b: f64| if b.abs() > 2_f64.powi(126) { 0_f64.copysign(b) } else { b.recip() };
            return d
                .apply(&[ty; 2], floats.lanewise(Box::new(move |a, b, _| single_bits((a * reciprocal(b)) as f32))));
        }
    };
    let (ty, floats) = Floats::take(d, allowed)?;
    if ty == F64 && d.flag("ftz") {
        // These see and give only the upper 32 bits.
        let upper = |bits: u64| Format::F64.flush(bits) >> 32 << 32;
        let function = each(move |[a, ..]| {
            let result = function(f64::from_bits(upper(a)));
            upper(if result.is_nan() { Format::F64.nan() } else { result.to_bits() + (1 << 31) })
        });
        return d.apply(&[ty], function);
    }
    d.apply(&[ty], floats.lanewise(Box::new(move |a, _, _| floats.format.narrow(function(a), Rounding::Nearest))))
}

pub(super) fn sign(d: &mut Decoder) -> Result<()> {
    let (ty, floats) = Floats::take(d, if d.name() == "copysign" { &[F32, F64] } else { FLOATS })?;
    let Floats { format, is_pair, flushes, .. } = floats;
    let signs = format.sign() * if is_pair { 0x1_0001 } else { 1 };
    let (cleared, flipped) = if d.name() == "abs" { (signs, 0) } else { (0, signs) };
    match d.name() {
        "copysign" if flushes => Err(d.unsupported()),
        "copysign" => d.apply(&[ty; 2], each(move |[a, b, ..]| a & signs | b & !signs)),
        _ if flushes => {
            let bits = move |a: f64, _, _| (format.narrow(a, Rounding::Nearest) & !cleared ^ flipped) & format.mask();
            d.apply(&[ty], floats.lanewise(Box::new(bits)))
        }
        _ => d.apply(&[ty], dense(move |[a, ..]| a & !cleared ^ flipped)),
    }
}

pub(super) fn wanted_order(name: &str) -> Ordering {
    if name == "min" { Ordering::Less } else { Ordering::Greater }
}

pub(super) fn min_max(d: &mut Decoder) -> Result<()> {
    let ((ty, floats), wanted) = (Floats::take(d, FLOATS)?, wanted_order(d.name()));
    let [keep_nan, xors_signs, is_absolute] = ["NaN", "xorsign", "abs"].map(|name| ty != F64 && d.flag(name));
    let count = if ty == F32 && d.operand_count() == 4 { 3 } else { 2 };
    let function = move |a: f64, b: f64, c: f64| {
        let magnitude = |value: f64| if is_absolute { value.abs() } else { value };
        // With two sources, `c` is `b` again.
        let picked = extreme(extreme(magnitude(a), magnitude(b), wanted, keep_nan), magnitude(c), wanted, keep_nan);
        let negates = xors_signs && a.is_sign_negative() != b.is_sign_negative();
        floats.format.narrow(if negates { -picked } else { picked }, Rounding::Nearest)
    };
    d.apply(&[ty; 3][..count], floats.lanewise(Box::new(function)))
}

pub(super) fn test(d: &mut Decoder) -> Result<()> {
    let (ty, Floats { format, .. }) = Floats::take(d, &[F32, F64])?;
    let (least_normal, infinity) = (format.nan() - format.largest(), format.largest() + 1);
    let class = d.required(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])?;
    let magnitudes = match class {
        "finite" => 0..infinity,
        "infinite" => infinity..infinity + 1,
        "number" => 0..infinity + 1,
        "notanumber" => infinity + 1..format.sign(),
        "normal" => least_normal..infinity,
        _ => 1..least_normal,
    };
    // PTX counts zero as normal.
    let takes_zero = class == "normal";
    let is_in_class = move |magnitude| magnitudes.contains(&magnitude) || takes_zero && magnitude == 0;
    d.apply(&[ty], each(move |[a, ..]| is_in_class(a & format.nan()).into()))
}
