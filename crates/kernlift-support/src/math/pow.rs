//! Powers and roots.

use super::exp::{Exponential, exp_of_wide};
use super::log::{wide_log, with_special_cases};
use super::real::Real;
use super::wide::Wide;

#[inline(always)]
pub fn pow<F: Real>(x: F, y: F) -> F {
    let base = x.abs();
    let log = wide_log(base);
    let magnitude = exp_of_wide(Wide::new(with_special_cases(base, log.hi), log.lo) * y);

    let half = F::HALF * y;
    let is_integer = y.rint() == y;
    let is_odd = is_integer & (half.rint() != half);
    let is_complex = (x < F::ZERO) & (base < F::INFINITY) & !is_integer;
    let is_one = (y == F::ZERO) | (x == F::ONE) | ((base == F::ONE) & (y.abs() == F::INFINITY));

    let signed = magnitude.negated_if(is_odd & x.has_sign_bit());
    let real = if is_complex { F::NAN } else { signed };
    if is_one { F::ONE } else { real }
}

/// Multiplies in the order of compiler-rt's `__powidf2`, and so gives the bits that the host does.
pub fn powi<F: Real>(mut x: F, n: i32) -> F {
    let mut product = F::ONE;
    let mut bits = n.unsigned_abs();
    loop {
        product = if bits & 1 != 0 { product * x } else { product };
        bits >>= 1;
        if bits == 0 {
            return if n < 0 { F::ONE / product } else { product };
        }
        x = x * x;
    }
}

pub fn cbrt(x: f64) -> f64 {
    let root = Exponential::of(wide_log(x.abs()) / Wide::exact(3.0));
    let magnitude = root.significand().hi * f64::two_to(root.exponent);
    if x != 0.0 && x.is_finite() { magnitude.copysign(x) } else { x }
}

#[inline(always)]
pub fn hypot<F: Real>(x: F, y: F) -> F {
    let (x, y) = (x.abs(), y.abs());
    let scale = x.at_least(y).normalizer();
    let (a, b) = (x * scale, y * scale);
    let length = (Wide::product(a, a) + Wide::product(b, b)).sqrt().rounded() / scale;
    if (x == F::INFINITY) | (y == F::INFINITY) { F::INFINITY } else { length }
}
