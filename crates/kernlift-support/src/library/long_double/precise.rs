//! Floats of 128 bits whose operations truncate, and the series that are summed in them.
//!
//! Zero is a number far too small for any format, and infinity one far too large, so limits need no cases.

use core::ops::{Add, Div, Mul, Neg, Sub};

use super::{Extended, two_over_pi};
use crate::extended::arithmetic::{self, high_product, quotient};
use crate::extended::number::{Class, Number};

/// ±`significand`·2^(`power` − 127), with the highest bit set.
#[derive(Clone, Copy)]
pub struct Precise {
    pub is_negative: bool,
    significand: u128,
    power: i32,
}

/// The power of infinity.
const FAR: i32 = 1 << 20;

pub const ONE: Precise = Precise::new(false, 1, 0);
pub const HALF_PI: Precise = Precise::new(false, 0xc90f_daa2_2168_c234_c4c6_628b_80dc_1cd1, -127);
pub const LN_2: Precise = Precise::new(false, 0xb172_17f7_d1cf_79ab_c9e3_b398_03f2_f6af, -128);
pub const LN_10: Precise = Precise::new(false, 0x935d_8ddd_aaa8_ac16_ea56_d62b_82d3_0a28, -126);

impl Precise {
    /// ±`bits`·2^`exponent`.
    const fn new(is_negative: bool, bits: u128, exponent: i32) -> Self {
        match bits.leading_zeros() {
            128 => Self { is_negative, significand: 1 << 127, power: -FAR },
            shift => Self { is_negative, significand: bits << shift, power: exponent + 127 - shift as i32 },
        }
    }

    pub fn of(x: Number) -> Option<Self> {
        match x.class {
            Class::Finite => Some(Self::new(x.is_negative, x.significand, x.exponent)),
            Class::Infinite => Some(Self::new(x.is_negative, 1, FAR)),
            Class::Nan => None,
        }
    }

    fn number(self) -> Number {
        Number::new(self.is_negative, self.significand, self.power - 127)
    }

    pub fn rounded(self) -> Extended {
        self.number().into()
    }

    pub fn with_sign(self, is_negative: bool) -> Self {
        Self { is_negative, ..self }
    }

    pub fn abs(self) -> Self {
        self.with_sign(false)
    }

    pub fn times_two_to(self, power: i32) -> Self {
        Self { power: self.power + power, ..self }
    }

    pub fn exceeds_in_size(self, other: Self) -> bool {
        (self.power, self.significand) > (other.power, other.significand)
    }

    pub fn is_zero(self) -> bool {
        self.power < -FAR / 4
    }

    pub fn is_infinite(self) -> bool {
        self.power > FAR / 4
    }

    /// Far quicker than `/`.
    #[inline(never)]
    pub fn over(self, divisor: u32) -> Self {
        let (divisor, mut rest, mut bits) = (u64::from(divisor.max(1)), 0, 0);
        for shift in [96, 64, 32, 0] {
            let part = rest << 32 | u64::from((self.significand >> shift) as u32);
            (bits, rest) = (bits << 32 | u128::from(part / divisor), part % divisor);
        }
        Self::new(self.is_negative, bits, self.power - 127)
    }

    /// Of the magnitude: one step of Newton's from 64 bits.
    #[inline(never)]
    pub fn sqrt(self) -> Self {
        let root = arithmetic::sqrt(Number::new(false, self.significand >> 64, self.power - 63));
        let root = Self::new(false, root.significand, root.exponent);
        (root + self.abs() / root).times_two_to(-1)
    }

    pub fn exp(self) -> Self {
        let (rest, power) = self.exp_in_parts();
        (ONE + rest).times_two_to(power)
    }

    pub fn exp_m1(self) -> Self {
        let (rest, power) = self.exp_in_parts();
        if power == 0 { rest } else { (ONE + rest).times_two_to(power) - ONE }
    }

    /// r and n for which eˣ = (1 + r)·2ⁿ.
    #[inline(never)]
    fn exp_in_parts(self) -> (Self, i32) {
        let sign = if self.is_negative { -1 } else { 1 };
        if self.power > 14 {
            return (ONE, sign * FAR);
        }
        let halvings = (self / LN_2).number().split_at(0).0;
        let x = if halvings == 0 { self } else { self - Self::new(self.is_negative, halvings, 0) * LN_2 };
        (x * (2..30).rev().fold(ONE, |sum, k| ONE + (x * sum).over(k)), sign * halvings as i32)
    }

    #[inline(never)]
    pub fn ln(self) -> Option<Self> {
        if self.is_negative && !self.is_zero() {
            return None;
        }
        if self.is_zero() || self.is_infinite() {
            return Some(Self::new(self.is_zero(), 1, FAR));
        }
        let power = self.power + i32::from(self.significand >= 3 << 126);
        let near_one = self.times_two_to(-power);
        let whole = Self::new(power < 0, power.unsigned_abs().into(), 0) * LN_2;
        Some(((near_one - ONE) / (near_one + ONE)).odd_series(false).times_two_to(1) + whole)
    }

    pub fn ln_1p(self) -> Option<Self> {
        match self.power {
            ..-2 => Some((self / (self + ONE + ONE)).odd_series(false).times_two_to(1)),
            _ => (ONE + self).ln(),
        }
    }

    /// x ± x³/3 + x⁵/5 ± …, for x up to 0.2.
    #[inline(never)]
    fn odd_series(self, alternates: bool) -> Self {
        let square = (self * self).with_sign(alternates);
        self * (0..24).rev().fold(Self::new(false, 0, 0), |sum, k| ONE.over(2 * k + 1) + square * sum)
    }

    /// The angle of the point (`x`, `self`).
    #[inline(never)]
    pub fn atan2(self, x: Self) -> Self {
        let is_steep = self.exceeds_in_size(x);
        let mut slope = if self.is_zero() {
            self
        } else if is_steep {
            x / self
        } else {
            self / x
        }
        .abs();
        for _ in 0..2 {
            slope = slope / (ONE + (ONE + slope * slope).sqrt());
        }
        let angle = slope.odd_series(true).times_two_to(2);
        let angle = if is_steep { HALF_PI - angle } else { angle };
        if x.is_negative { HALF_PI.times_two_to(1) - angle } else { angle }.with_sign(self.is_negative)
    }

    /// The sine of this plus some right angles. It must have come from a `long double`.
    #[inline(never)]
    pub fn sin_after(self, right_angles: u32) -> Option<Self> {
        if self.is_infinite() {
            return None;
        }
        let (x, turned) = if self.power < -1 { (self.abs(), 0) } else { self.in_right_angles() };
        let (x, turned) = if self.is_negative { (-x, turned.wrapping_neg()) } else { (x, turned) };
        let quadrant = turned.wrapping_add(right_angles);
        let (first, odd) = if quadrant & 1 == 0 { (x, 1) } else { (ONE, 0) };
        let term = |sum: Self, k: u32| ONE - (x * x * sum).over((2 * k + odd - 1) * (2 * k + odd));
        let sine = first * (1..15).rev().fold(ONE, term);
        Some(if quadrant & 2 == 0 { sine } else { -sine })
    }

    /// What the magnitude is from the nearest multiple of π/2, and that multiple modulo 4. Only 256 bits of 2/π
    /// bear on those.
    fn in_right_angles(self) -> (Self, u32) {
        let (first, mut product, mut carry) = ((self.power + 63) as usize, [0; 4], 0);
        for (at, part) in product.iter_mut().enumerate().rev() {
            let word = |next: usize| u128::from(two_over_pi::WORDS.get(first / 64 + at + next).copied().unwrap_or(0));
            let window = ((word(0) << 64 | word(1)) << (first % 64) >> 64) as u64;
            (*part, carry) = window.carrying_mul((self.significand >> 64) as u64, carry);
        }
        let [high, low] = [0, 2].map(|at| u128::from(product[at]) << 64 | u128::from(product[at + 1]));
        let (fraction, turned) = ((high << 2) as i128, (high.wrapping_add(1 << 125) >> 126) as u32);
        let rest = Self::new(fraction < 0, fraction.unsigned_abs(), -128) + Self::new(false, low, -254);
        (rest * HALF_PI, turned)
    }
}

impl Add for Precise {
    type Output = Self;

    #[inline(never)]
    fn add(self, other: Self) -> Self {
        let (large, small) = if other.exceeds_in_size(self) { (other, self) } else { (self, other) };
        let (a, b) = (large.significand >> 1, small.significand.unbounded_shr(large.power.abs_diff(small.power) + 1));
        let sum = if large.is_negative == small.is_negative { a + b } else { a - b };
        Self::new(large.is_negative && sum != 0, sum, large.power - 126)
    }
}

impl Neg for Precise {
    type Output = Self;

    fn neg(self) -> Self {
        self.with_sign(!self.is_negative)
    }
}

impl Sub for Precise {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Precise {
    type Output = Self;

    #[inline(never)]
    fn mul(self, other: Self) -> Self {
        let bits = high_product(self.significand, other.significand);
        Self::new(self.is_negative != other.is_negative, bits, self.power + other.power - 126)
    }
}

impl Div for Precise {
    type Output = Self;

    #[inline(never)]
    fn div(self, other: Self) -> Self {
        let bits = quotient(self.significand >> 1, other.significand >> 1, 127);
        Self::new(self.is_negative != other.is_negative, bits, self.power - other.power - 127)
    }
}
