//! What `f32` and `f64` have in common, so that each algorithm is written once.

use core::num::Wrapping;
use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Shl, Shr, Sub};

// Natively these are the host's. In a kernel the compiler makes each an instruction.
unsafe extern "C" {
    safe fn fma(x: f64, y: f64, z: f64) -> f64;
    safe fn fmaf(x: f32, y: f32, z: f32) -> f32;
    safe fn sqrt(x: f64) -> f64;
    safe fn sqrtf(x: f32) -> f32;
    safe fn rint(x: f64) -> f64;
    safe fn rintf(x: f32) -> f32;
    safe fn round(x: f64) -> f64;
    safe fn roundf(x: f32) -> f32;
    safe fn trunc(x: f64) -> f64;
    safe fn truncf(x: f32) -> f32;
}

/// Coefficients for each precision, the constant term first. All are minimax fits, which weigh the error by its
/// effect on the result of the function that they serve.
pub struct Polynomial<const SINGLE: usize, const DOUBLE: usize> {
    pub single: [f32; SINGLE],
    pub double: [f64; DOUBLE],
}

pub trait Arithmetic:
    Copy
    + PartialOrd
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
}

impl Arithmetic for f32 {}
impl Arithmetic for f64 {}

pub trait Real: Arithmetic {
    type Bits: Copy
        + Eq
        + Add<Output = Self::Bits>
        + Sub<Output = Self::Bits>
        + BitAnd<Output = Self::Bits>
        + BitOr<Output = Self::Bits>
        + BitXor<Output = Self::Bits>
        + Shl<usize, Output = Self::Bits>
        + Shr<usize, Output = Self::Bits>;

    const FRACTION_BITS: usize;
    const BIAS: i32;
    const ZERO: Self;
    const HALF: Self;
    const ONE: Self;
    const TWO: Self;
    const MIN_POSITIVE: Self;
    const INFINITY: Self;
    const NAN: Self;
    /// Adding this rounds a small number to an integer, and leaves that integer in the low bits.
    const ROUNDER: Self;

    fn of(x: f64) -> Self;
    fn to_f64(self) -> f64;
    fn is_single() -> bool {
        Self::FRACTION_BITS == 23
    }

    fn bits(self) -> Self::Bits;
    fn with_bits(bits: Self::Bits) -> Self;
    fn integer(n: u64) -> Self::Bits;
    fn low_bits(bits: Self::Bits) -> i32;

    fn fma(self, factor: Self, addend: Self) -> Self;
    fn sqrt(self) -> Self;
    fn rint(self) -> Self;
    fn round(self) -> Self;
    fn trunc(self) -> Self;
    fn abs(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn has_sign_bit(self) -> bool;
    fn is_nan(self) -> bool;
    fn scalbn(self, exponent: i32) -> Self;
    fn polynomial<const S: usize, const D: usize>(self, polynomial: Polynomial<S, D>) -> Self;

    /// A constant that depends on the precision.
    #[inline(always)]
    fn pick(single: f64, double: f64) -> Self {
        Self::of(if Self::is_single() { single } else { double })
    }

    /// 2ⁿ, which must be a normal number.
    #[inline(always)]
    fn two_to(n: i32) -> Self {
        Self::with_bits(Self::integer(n.wrapping_add(Self::BIAS) as u64) << Self::FRACTION_BITS)
    }

    /// Unlike `min`, this keeps a NaN, and is one instruction on x86.
    #[inline(always)]
    fn at_most(self, limit: Self) -> Self {
        if self > limit { limit } else { self }
    }

    #[inline(always)]
    fn at_least(self, limit: Self) -> Self {
        if self < limit { limit } else { self }
    }

    #[inline(always)]
    fn negated_if(self, condition: bool) -> Self {
        if condition { -self } else { self }
    }

    /// Negates this if `sign` has its sign bit set.
    #[inline(always)]
    fn times_sign_of(self, sign: Self) -> Self {
        Self::with_bits(self.bits() ^ (sign.bits() & (-Self::ZERO).bits()))
    }

    /// The power of two that takes this finite magnitude to [2, 4), or a subnormal one as near as it can.
    #[inline(always)]
    fn normalizer(self) -> Self {
        let exponent_mask = Self::INFINITY.bits();
        Self::with_bits(exponent_mask - (self.at_least(Self::MIN_POSITIVE).bits() & exponent_mask))
    }
}

#[inline(always)]
pub fn horner<F: Real, const N: usize>(x: F, coefficients: [F; N]) -> F {
    coefficients.into_iter().rev().reduce(|sum, coefficient| sum.fma(x, coefficient)).unwrap_or(F::ZERO)
}

macro_rules! forward {
    ($($method:ident($($arg:ident: $type:ty),*) -> $result:ty = $function:expr;)*) => {$(
        #[inline(always)]
        fn $method(self, $($arg: $type),*) -> $result {
            $function(self, $($arg),*)
        }
    )*};
}

macro_rules! real {
    ($float:ident, $bits:ident, $coefficients:ident, $fma:ident, $sqrt:ident, $rint:ident, $round:ident, $trunc:ident,
     $scalbn:ident) => {
        impl Real for $float {
            type Bits = Wrapping<$bits>;

            const FRACTION_BITS: usize = $float::MANTISSA_DIGITS as usize - 1;
            const BIAS: i32 = $float::MAX_EXP - 1;
            const ZERO: Self = 0.0;
            const HALF: Self = 0.5;
            const ONE: Self = 1.0;
            const TWO: Self = 2.0;
            const MIN_POSITIVE: Self = $float::MIN_POSITIVE;
            const INFINITY: Self = $float::INFINITY;
            const NAN: Self = $float::NAN;
            const ROUNDER: Self = 1.5 / $float::EPSILON;

            #[inline(always)]
            fn of(x: f64) -> Self {
                x as $float
            }

            #[inline(always)]
            fn bits(self) -> Self::Bits {
                Wrapping(self.to_bits())
            }

            #[inline(always)]
            fn with_bits(bits: Self::Bits) -> Self {
                $float::from_bits(bits.0)
            }

            #[inline(always)]
            fn integer(n: u64) -> Self::Bits {
                Wrapping(n as $bits)
            }

            #[inline(always)]
            fn low_bits(bits: Self::Bits) -> i32 {
                bits.0 as i32
            }

            #[inline(always)]
            fn polynomial<const S: usize, const D: usize>(self, polynomial: Polynomial<S, D>) -> Self {
                horner(self, polynomial.$coefficients)
            }

            forward! {
                to_f64() -> f64 = f64::from;
                fma(factor: Self, addend: Self) -> Self = $fma;
                sqrt() -> Self = $sqrt;
                rint() -> Self = $rint;
                round() -> Self = $round;
                trunc() -> Self = $trunc;
                abs() -> Self = $float::abs;
                copysign(sign: Self) -> Self = $float::copysign;
                has_sign_bit() -> bool = $float::is_sign_negative;
                is_nan() -> bool = $float::is_nan;
                scalbn(exponent: i32) -> Self = libm::$scalbn;
            }
        }
    };
}

real!(f32, u32, single, fmaf, sqrtf, rintf, roundf, truncf, scalbnf);
real!(f64, u64, double, fma, sqrt, rint, round, trunc, scalbn);
