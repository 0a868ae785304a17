//! Remainders, which are always exact.

use super::parts::ilogb;
use super::real::Real;

pub fn fmod<F: Real>(x: F, y: F) -> F {
    let (mut rest, divisor) = (x.abs(), y.abs());
    if !(rest < F::INFINITY && divisor > F::ZERO) {
        return F::NAN;
    }
    // Each step takes off a quotient that is short enough to be an exact float.
    let step = F::FRACTION_BITS as i32 - 1;
    while rest >= divisor {
        let is_last = rest < divisor * F::two_to(step);
        let multiple = if is_last { divisor } else { divisor.scalbn(ilogb(rest) - ilogb(divisor) - step) };
        rest = (rest / multiple).trunc().fma(-multiple, rest);
        // The division may have rounded up to the next integer.
        rest = if rest < F::ZERO { rest + multiple } else { rest };
    }
    rest.copysign(x)
}

/// The remainder for the nearest quotient, and that quotient's sign and three lowest bits.
pub fn remquo<F: Real>(x: F, y: F) -> (F, i32) {
    let divisor = y.abs();
    let mut rest = fmod(x, divisor * F::of(8.0)).abs();
    let mut quotient = 0;
    for count in [4, 2, 1] {
        let multiple = divisor * F::of(count.into());
        if rest >= multiple {
            rest = rest - multiple;
            quotient += count;
        }
    }
    let excess = divisor - rest;
    if rest > excess || (rest == excess && quotient & 1 != 0) {
        rest = -excess;
        quotient += 1;
    }
    (rest.times_sign_of(x), if x.has_sign_bit() == y.has_sign_bit() { quotient } else { -quotient })
}
