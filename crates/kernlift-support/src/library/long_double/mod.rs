//! The functions of `long double` that are not instructions of x87, and its complex `*` and `/`.

mod exact;
mod inexact;
mod precise;
mod two_over_pi;

use core::cmp::Ordering;
use core::ops::{Add, Div, Mul, Neg, Sub};

use crate::extended::number::Number;
use crate::extended::{self, SIGN, arithmetic};
use crate::math::Arithmetic;
use crate::math::complex::{self, Complex, Part};

/// The 80 bits.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Extended(u128);

stand_in! {
    __mulxc3(a: Extended, b: Extended, c: Extended, d: Extended) -> Complex<Extended> = complex::multiply(a, b, c, d);
    __divxc3(a: Extended, b: Extended, c: Extended, d: Extended) -> Complex<Extended> = complex::divide(a, b, c, d);
}

impl Extended {
    const fn two_to(exponent: i32) -> Self {
        Self(((0x3fff + exponent) as u128) << 64 | 1 << 63)
    }

    fn parts(self) -> Number {
        Number::from_x87(self.0)
    }

    fn is_negative(self) -> bool {
        self.0 & SIGN != 0
    }
}

impl From<Number> for Extended {
    #[inline(never)]
    fn from(number: Number) -> Self {
        Self(number.to_x87())
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $routine:ident,)*) => {$(
        impl $operator for Extended {
            type Output = Self;

            #[inline(never)]
            fn $method(self, other: Self) -> Self {
                Self(extended::$routine(self.0, other.0))
            }
        }
    )*};
}

operators! {
    Add add __kernlift_f80_add,
    Sub sub __kernlift_f80_sub,
    Mul mul __kernlift_f80_mul,
    Div div __kernlift_f80_div,
}

impl Neg for Extended {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0 ^ SIGN)
    }
}

impl PartialEq for Extended {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Extended {
    #[inline(never)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        arithmetic::compare(self.parts(), other.parts())
    }
}

impl Arithmetic for Extended {}

impl Part for Extended {
    const ZERO: Self = Self(0);
    const HALF: Self = Self::two_to(-1);
    const ONE: Self = Self::two_to(0);
    const EPSILON: Self = Self::two_to(-63);
    const MIN_POSITIVE: Self = Self::two_to(-16382);
    const MAX: Self = Self(Self::two_to(16383).0 | u64::MAX as u128);
    const INFINITY: Self = Self::two_to(16384);

    fn copysign(self, sign: Self) -> Self {
        Self(self.0 & !SIGN | sign.0 & SIGN)
    }
}
