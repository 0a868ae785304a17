//! Correctly rounded `x * y + z` for processors that have no such instruction, so nothing here may use it.
//!
//! A sum that is rounded to odd keeps enough of what it lost for a second, coarser rounding to come out right.

use super::real::Real;
use super::wide::Wide;

#[inline(always)]
fn sum_to_odd(a: f64, b: f64) -> f64 {
    let Wide { hi, lo } = Wide::sum(a, b);
    let is_inexact = u64::from(lo.abs() > 0.0);
    let has_overshot = ((hi.to_bits() ^ lo.to_bits()) >> 63) & is_inexact;
    f64::from_bits(hi.to_bits().wrapping_sub(has_overshot) | is_inexact)
}

#[inline(always)]
pub fn fmaf(x: f32, y: f32, z: f32) -> f32 {
    sum_to_odd(f64::from(x) * f64::from(y), z.into()) as f32
}

/// Veltkamp's split into halves, whose products are exact.
#[inline(always)]
fn halves(x: f64) -> (f64, f64) {
    let spread = x * (f64::two_to(27) + 1.0);
    let hi = spread - (spread - x);
    (hi, x - hi)
}

/// Boldo and Melquiond's method, wherever no step of it overflows or underflows.
#[inline(always)]
pub fn fma(x: f64, y: f64, z: f64) -> f64 {
    let product = x * y;
    let is_modest = |value: f64| value.abs() < f64::two_to(990);
    let has_zero_factor = (x == 0.0) | (y == 0.0);
    let is_in_range =
        is_modest(x) & is_modest(y) & is_modest(z) & is_modest(product) & (product.abs() > f64::two_to(-900));
    if !(is_in_range | has_zero_factor) {
        return fma_in_integers(x, y, z);
    }
    let ((x_hi, x_lo), (y_hi, y_lo)) = (halves(x), halves(y));
    let lost = x_hi * y_hi - product + x_hi * y_lo + x_lo * y_hi + x_lo * y_lo;
    let sum = Wide::sum(product, z);
    let exact = sum.hi + sum_to_odd(sum.lo, lost);
    if has_zero_factor { sum.hi } else { exact }
}

#[cold]
#[inline(never)]
fn fma_in_integers(x: f64, y: f64, z: f64) -> f64 {
    libm::fma(x, y, z)
}
