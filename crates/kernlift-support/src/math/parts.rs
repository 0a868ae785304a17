//! Functions that take a float apart, or step along the floats.

use super::real::Real;

pub fn frexp<F: Real>(x: F) -> (F, i32) {
    let shift = if x.abs() < F::MIN_POSITIVE { F::FRACTION_BITS as i32 } else { 0 };
    let normal = x * F::two_to(shift);
    let field = normal.bits() & F::INFINITY.bits();
    let fraction = F::with_bits(normal.bits() ^ field | F::HALF.bits());
    let exponent = F::low_bits(field >> F::FRACTION_BITS) - (F::BIAS - 1) - shift;
    if x != F::ZERO && x.abs() < F::INFINITY { (fraction, exponent) } else { (x, 0) }
}

/// Zero and NaN give `i32::MIN`, as `FP_ILOGB0` and `FP_ILOGBNAN` do on x86-64 Linux.
pub fn ilogb<F: Real>(x: F) -> i32 {
    if x.abs() == F::INFINITY {
        i32::MAX
    } else if x.abs() > F::ZERO {
        frexp(x).1 - 1
    } else {
        i32::MIN
    }
}

pub fn logb<F: Real>(x: F) -> F {
    if x == F::ZERO {
        -F::INFINITY
    } else if x.abs() < F::INFINITY {
        F::of(ilogb(x).into())
    } else {
        x.abs()
    }
}

/// The fraction, then the whole part.
pub fn modf<F: Real>(x: F) -> (F, F) {
    let whole = x.trunc();
    ((if x == whole { F::ZERO } else { x - whole }).copysign(x), whole)
}

pub fn scalbln<F: Real>(x: F, exponent: i64) -> F {
    x.scalbn(exponent.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

pub fn fdim<F: Real>(x: F, y: F) -> F {
    if x <= y { F::ZERO } else { x - y }
}

pub fn nextafter<F: Real>(x: F, y: F) -> F {
    if x.is_nan() || y.is_nan() {
        F::NAN
    } else if x == y {
        y
    } else if x == F::ZERO {
        F::with_bits(F::integer(1)).copysign(y)
    } else if (x < y) == (x > F::ZERO) {
        F::with_bits(x.bits() + F::integer(1))
    } else {
        F::with_bits(x.bits() - F::integer(1))
    }
}
