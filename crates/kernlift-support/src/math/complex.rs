//! The calls that C compilers make for `*` and `/` on complex numbers, which keep infinities as C's Annex G asks.

use super::real::Arithmetic;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Complex<F> {
    pub re: F,
    pub im: F,
}

/// A float that complex numbers are made of.
pub trait Part: Arithmetic {
    const ZERO: Self;
    const HALF: Self;
    const ONE: Self;
    const EPSILON: Self;
    const MIN_POSITIVE: Self;
    const MAX: Self;
    const INFINITY: Self;

    fn copysign(self, sign: Self) -> Self;

    fn abs(self) -> Self {
        self.copysign(Self::ONE)
    }

    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    fn is_infinite(self) -> bool {
        self.abs() == Self::INFINITY
    }
}

macro_rules! parts {
    ($($float:ident)*) => {$(
        impl Part for $float {
            const ZERO: Self = 0.0;
            const HALF: Self = 0.5;
            const ONE: Self = 1.0;
            const EPSILON: Self = $float::EPSILON;
            const MIN_POSITIVE: Self = $float::MIN_POSITIVE;
            const MAX: Self = $float::MAX;
            const INFINITY: Self = $float::INFINITY;

            fn copysign(self, sign: Self) -> Self {
                $float::copysign(self, sign)
            }
        }
    )*};
}

parts!(f32 f64);

fn is_infinite<F: Part>(re: F, im: F) -> bool {
    re.is_infinite() || im.is_infinite()
}

fn is_finite<F: Part>(re: F, im: F) -> bool {
    re.abs() < F::INFINITY && im.abs() < F::INFINITY
}

/// An infinite number's direction, with parts of 0 or ±1. Of any other number, what is not NaN.
fn direction<F: Part>(re: F, im: F) -> (F, F) {
    let part = |x: F| match is_infinite(re, im) {
        true if x.is_infinite() => F::ONE.copysign(x),
        false if !x.is_nan() => x,
        _ => F::ZERO.copysign(x),
    };
    (part(re), part(im))
}

/// (a + bi)·(c + di).
pub fn multiply<F: Part>(a: F, b: F, c: F, d: F) -> Complex<F> {
    let (re, im) = (a * c - b * d, a * d + b * c);
    let has_infinity =
        || is_infinite(a, b) || is_infinite(c, d) || is_infinite(a * c, b * d) || is_infinite(a * d, b * c);
    if !(re.is_nan() && im.is_nan() && has_infinity()) {
        return Complex { re, im };
    }
    let ((a, b), (c, d)) = (direction(a, b), direction(c, d));
    Complex { re: F::INFINITY * (a * c - b * d), im: F::INFINITY * (a * d + b * c) }
}

/// (a + bi) / (c + di), by Smith's method. It scales where libgcc does, and so gives the host's bits.
pub fn divide<F: Part>(a: F, b: F, c: F, d: F) -> Complex<F> {
    let is_steep = c.abs() < d.abs();
    let size = if is_steep { d } else { c }.abs();
    let (large, moderate) = (F::MAX * F::HALF, F::MAX * F::HALF * F::EPSILON);
    let is_lopsided = |x: F, y: F| x.abs() < F::MIN_POSITIVE && y.abs() < moderate && size < moderate;
    let scale = if size >= large {
        F::HALF
    } else if size < F::EPSILON || is_lopsided(a, b) || is_lopsided(b, a) {
        F::ONE / F::EPSILON
    } else {
        F::ONE
    };
    let [a, b, c, d] = [a, b, c, d].map(|part| part * scale);
    let (minor, major) = if is_steep { (c, d) } else { (d, c) };
    let ratio = minor / major;
    let shrunk = |x: F| if ratio.abs() > F::MIN_POSITIVE { x * ratio } else { minor * (x / major) };
    let (re, im) = if is_steep { (shrunk(a) + b, shrunk(b) - a) } else { (shrunk(b) + a, b - shrunk(a)) };
    let divisor = minor * ratio + major;
    keeping_infinities((re / divisor, im / divisor), (a, b), (c, d))
}

/// Doubles have the range for the plain formula.
pub fn divide_singles(a: f32, b: f32, c: f32, d: f32) -> Complex<f32> {
    let [dividend, divisor] = [(a, b), (c, d)].map(|(re, im)| (f64::from(re), f64::from(im)));
    let ((re, im), (norm, _)) = (times_conjugate(dividend, divisor), times_conjugate(divisor, divisor));
    keeping_infinities(((re / norm) as f32, (im / norm) as f32), (a, b), (c, d))
}

fn times_conjugate<F: Part>((a, b): (F, F), (c, d): (F, F)) -> (F, F) {
    (a * c + b * d, b * c - a * d)
}

fn keeping_infinities<F: Part>((re, im): (F, F), (a, b): (F, F), (c, d): (F, F)) -> Complex<F> {
    let (factor, (re, im)) = if !(re.is_nan() && im.is_nan()) {
        return Complex { re, im };
    } else if c == F::ZERO && d == F::ZERO {
        (F::INFINITY.copysign(c), (a, b))
    } else if is_infinite(a, b) && is_finite(c, d) {
        (F::INFINITY, times_conjugate(direction(a, b), (c, d)))
    } else if is_infinite(c, d) && is_finite(a, b) {
        (F::ZERO, times_conjugate((a, b), direction(c, d)))
    } else {
        return Complex { re, im };
    };
    Complex { re: factor * re, im: factor * im }
}
