//! The hyperbolic functions and their inverses.

use super::exp::{Exponential, LN_2, exp, wide_expm1};
use super::log::{log_of_wide, wide_log};
use super::real::{Polynomial, Real};
use super::wide::Wide;

/// (tanh x − x) / x³ in x², for |x| ≤ 0.625.
const TANH: Polynomial<5, 11> = Polynomial {
    single: [-0.33333284, 0.13331483, -0.053742774, 0.020648066, -0.0057140733],
    double: [
        -0.33333333333332876,
        0.1333333333326468,
        -0.05396825393237149,
        0.021869487599407426,
        -0.008863221285614878,
        0.003591991298781347,
        -0.0014549690793339916,
        0.0005863479099533903,
        -0.00022862399185301263,
        7.720865692172846e-5,
        -1.610239582359818e-5,
    ],
};

const ONE: Wide<f64> = Wide::new(1.0, 0.0);

/// Below this x² is lost beside 1, and above its inverse 1 is lost beside x².
const TINY: f64 = 2e-9;

/// Above this e⁻ˣ is lost beside eˣ.
const LARGE: f64 = 22.0;

#[inline(always)]
pub fn tanh<F: Real>(x: F) -> F {
    let a = x.abs().at_most(F::of(LARGE));
    let z = a * a;
    let near = (z * z.polynomial(TANH)).fma(a, a);
    let far = F::ONE - F::TWO / (exp(a + a) + F::ONE);
    (if a < F::of(0.625) { near } else { far }).copysign(x)
}

/// eˣ/2 for a large x. It is finite a little further than eˣ is.
fn half_exp(x: f64) -> f64 {
    let power = Exponential::of(Wide::exact(x.at_most(711.0)));
    power.significand().hi * f64::two_to(power.exponent.wrapping_sub(4)) * 8.0
}

pub fn sinh(x: f64) -> f64 {
    if x.abs() > LARGE {
        return half_exp(x.abs()).copysign(x);
    }
    let excess = wide_expm1(x.abs());
    (0.5 * (excess + excess / (excess + ONE)).hi).copysign(x)
}

pub fn cosh(x: f64) -> f64 {
    if x.abs() > LARGE {
        return half_exp(x.abs());
    }
    let power = wide_expm1(x.abs()) + ONE;
    0.5 * (power + ONE / power).hi
}

/// ln(x + √(x² + `addend`)), for a positive x.
fn area(x: f64, addend: f64) -> f64 {
    if x < 1.0 / TINY {
        log_of_wide(Wide::exact(x) + (Wide::product(x, x) + Wide::exact(addend)).sqrt()).rounded()
    } else if x.is_finite() {
        (wide_log(x) + LN_2).hi
    } else {
        x
    }
}

pub fn asinh(x: f64) -> f64 {
    if x.abs() < TINY { x } else { area(x.abs(), 1.0).copysign(x) }
}

pub fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { area(x, -1.0) }
}

pub fn atanh(x: f64) -> f64 {
    match x.abs() {
        ..TINY => x,
        a @ ..1.0 => (0.5 * log_of_wide(Wide::sum(1.0, a) / Wide::sum(1.0, -a)).rounded()).copysign(x),
        1.0 => x * f64::INFINITY,
        _ => f64::NAN,
    }
}
