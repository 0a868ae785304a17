//! The calls that C compilers make for `*` and `/` on complex numbers, which keep infinities as C's Annex G asks.

use super::parts::frexp;
use super::real::Real;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Complex<F> {
    pub re: F,
    pub im: F,
}

fn is_infinite<F: Real>(re: F, im: F) -> bool {
    re.abs() == F::INFINITY || im.abs() == F::INFINITY
}

fn is_finite<F: Real>(re: F, im: F) -> bool {
    re.abs() < F::INFINITY && im.abs() < F::INFINITY
}

/// An infinite number's direction, with parts of 0 or ±1. Of any other number, what is not NaN.
fn direction<F: Real>(re: F, im: F) -> (F, F) {
    let part = |x: F| match is_infinite(re, im) {
        true if x.abs() == F::INFINITY => F::ONE.copysign(x),
        false if !x.is_nan() => x,
        _ => F::ZERO.copysign(x),
    };
    (part(re), part(im))
}

/// (a + bi)·(c + di).
pub fn multiply<F: Real>(a: F, b: F, c: F, d: F) -> Complex<F> {
    let (re, im) = (a * c - b * d, a * d + b * c);
    let has_infinity =
        || is_infinite(a, b) || is_infinite(c, d) || is_infinite(a * c, b * d) || is_infinite(a * d, b * c);
    if !(re.is_nan() && im.is_nan() && has_infinity()) {
        return Complex { re, im };
    }
    let ((a, b), (c, d)) = (direction(a, b), direction(c, d));
    Complex { re: F::INFINITY * (a * c - b * d), im: F::INFINITY * (a * d + b * c) }
}

/// (a + bi) / (c + di). Both are scaled first, so that only a quotient out of range overflows or underflows.
pub fn divide<F: Real>(a: F, b: F, c: F, d: F) -> Complex<F> {
    let times_conjugate = |(a, b): (F, F), (c, d): (F, F)| (a * c + b * d, b * c - a * d);
    let scaled = |re: F, im: F| {
        let exponent = frexp(re.abs().at_least(im.abs())).1;
        ((re.scalbn(-exponent), im.scalbn(-exponent)), exponent)
    };
    let ((dividend, up), (divisor, down)) = (scaled(a, b), scaled(c, d));
    let (re, im) = times_conjugate(dividend, divisor);
    let norm = divisor.0 * divisor.0 + divisor.1 * divisor.1;
    let (re, im) = ((re / norm).scalbn(up - down), (im / norm).scalbn(up - down));

    let (factor, (re, im)) = if !(re.is_nan() && im.is_nan()) {
        (F::ONE, (re, im))
    } else if norm == F::ZERO {
        (F::INFINITY.copysign(c), (a, b))
    } else if is_infinite(a, b) && is_finite(c, d) {
        (F::INFINITY, times_conjugate(direction(a, b), divisor))
    } else if is_infinite(c, d) && is_finite(a, b) {
        (F::ZERO, times_conjugate(dividend, direction(c, d)))
    } else {
        (F::ONE, (re, im))
    };
    Complex { re: factor * re, im: factor * im }
}
