//! Operations on numbers whose significands have 64 bits, or are zero.

use core::cmp::Ordering;

use super::number::Class::*;
use super::number::Number;

pub fn add(a: Number, b: Number) -> Number {
    match (a.class, b.class) {
        (Infinite, Infinite) if a.is_negative != b.is_negative => return Number::NAN,
        (Nan, _) | (Infinite, Finite | Infinite) => return a,
        (_, Nan | Infinite) => return b,
        (Finite, Finite) => {}
    }
    let (large, small) = if magnitude(a) >= magnitude(b) { (a, b) } else { (b, a) };
    let exponent = large.exponent - 62;
    let (aligned, rest) = small.split_at(exponent);
    let (wide, aligned) = (large.significand << 62, aligned | u128::from(rest != 0));
    let sum = if a.is_negative == b.is_negative { wide + aligned } else { wide - aligned };
    Number::new(if sum == 0 { a.is_negative && b.is_negative } else { large.is_negative }, sum, exponent)
}

pub fn multiply(a: Number, b: Number) -> Number {
    let is_negative = a.is_negative != b.is_negative;
    match (a.class, b.class) {
        (Nan, _) => a,
        (_, Nan) => b,
        (Finite, Finite) => {
            let product = u128::from(a.significand as u64) * u128::from(b.significand as u64);
            Number::new(is_negative, product, a.exponent + b.exponent)
        }
        _ if a.is_zero() || b.is_zero() => Number::NAN,
        _ => Number::infinity(is_negative),
    }
}

pub fn divide(a: Number, b: Number) -> Number {
    let is_negative = a.is_negative != b.is_negative;
    match (a.class, b.class) {
        (Nan, _) => a,
        (_, Nan) => b,
        (Infinite, Infinite) => Number::NAN,
        (Finite, Infinite) => Number::new(is_negative, 0, 0),
        _ if a.is_zero() && b.is_zero() => Number::NAN,
        _ if a.class == Infinite || b.is_zero() => Number::infinity(is_negative),
        _ if b.significand == 1 << 63 => Number::new(is_negative, a.significand, a.exponent - b.exponent - 63),
        _ => Number::new(is_negative, quotient(a.significand, b.significand, 67), a.exponent - b.exponent - 67),
    }
}

/// `rest / divisor`, which is below 2, with `bits` bits after the point. The last is set if that is inexact.
pub fn quotient(mut rest: u128, divisor: u128, bits: u32) -> u128 {
    let mut quotient = 0;
    for _ in 0..bits + 1 {
        let fits = rest >= divisor;
        quotient = quotient << 1 | u128::from(fits);
        rest = (rest - if fits { divisor } else { 0 }) << 1;
    }
    quotient | u128::from(rest != 0)
}

pub fn sqrt(x: Number) -> Number {
    if x.class != Finite || x.is_zero() || x.is_negative {
        return if x.is_negative && !x.is_zero() { Number::NAN } else { x };
    }
    let shift = 64 - (x.exponent & 1);
    let (mut rest, mut root) = (x.significand << shift, 0);
    for place in (0..64).rev() {
        let trial = root + (1 << (2 * place));
        let fits = rest >= trial;
        rest -= if fits { trial } else { 0 };
        root = (root >> 1) + (u128::from(fits) << (2 * place));
    }
    // A root is never a tie.
    Number::new(false, root << 2 | u128::from(rest > root) << 1 | u128::from(rest != 0), (x.exponent - shift) / 2 - 2)
}

/// Sums the series of 2·atanh((m − 1)/(m + 1)) with about 110 bits, for `x` = m·2ⁿ.
pub fn log(x: Number) -> Number {
    /// With 112 bits after the point.
    const LN_2: i128 = 0xb172_17f7_d1cf_79ab_c9e3_b398_03f3;
    match x.class {
        _ if x.is_zero() => return Number::infinity(true),
        _ if x.is_negative => return Number::NAN,
        Nan | Infinite => return x,
        Finite => {}
    }
    let is_low = x.significand >= 3 << 62;
    let (one, power) = (1 << (63 + u32::from(is_low)), x.exponent + 63 + i32::from(is_low));
    let mut of_m = Number::new(is_low, 0, 0);
    if x.significand != one {
        let (distance, sum) = (x.significand.abs_diff(one), x.significand + one);
        let shift = distance.leading_zeros() - sum.leading_zeros();
        // The ratio has 127 + `shift` bits after the point, its square 128, and the series 126.
        let ratio = quotient(distance << shift, sum, 127);
        let square = high_product(ratio, ratio).unbounded_shr(2 * shift - 2);
        let term = |k: u128| quotient(1, 2 * k + 1, 126);
        let series = (0..24).rev().fold(0, |series, k| term(k) + high_product(series, square));
        of_m = Number::new(is_low, high_product(ratio, series) | 1, -124 - shift as i32);
    }
    if power == 0 {
        return of_m;
    }
    let fixed = of_m.split_at(-112).0 as i128;
    let sum = i128::from(power) * LN_2 + if is_low { -fixed } else { fixed };
    Number::new(sum < 0, sum.unsigned_abs() | 1, -112)
}

/// The upper half, to within 2.
pub fn high_product(a: u128, b: u128) -> u128 {
    let [(a_high, a_low), (b_high, b_low)] = [a, b].map(|n| (n >> 64, u128::from(n as u64)));
    a_high * b_high + ((a_high * b_low) >> 64) + ((a_low * b_high) >> 64)
}

pub fn compare(a: Number, b: Number) -> Option<Ordering> {
    let signed = |x: Number| if x.is_negative { -magnitude(x) } else { magnitude(x) };
    (a.class != Nan && b.class != Nan).then(|| signed(a).cmp(&signed(b)))
}

/// Grows with the absolute value.
fn magnitude(x: Number) -> i128 {
    match x.class {
        Finite if x.is_zero() => 0,
        Finite => i128::from(x.exponent + (1 << 16)) << 64 | x.significand as i128,
        _ => i128::MAX,
    }
}

/// `goes_up` sees the whole part of the magnitude, and the rest.
pub fn to_whole(x: Number, goes_up: impl Fn(u128, u128) -> bool) -> Number {
    if x.class != Finite || x.exponent >= 0 {
        return x;
    }
    let (whole, rest) = x.split_at(0);
    Number::new(x.is_negative, whole + u128::from(goes_up(whole, rest)), 0)
}
