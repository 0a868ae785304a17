//! The functions that round once at most, and so give the host's bits.

use super::Extended;
use crate::extended::number::Class::*;
use crate::extended::number::{EXTENDED, Number};
use crate::extended::{__kernlift_f80_rint, __kernlift_f80_round, __kernlift_f80_to_integer, __kernlift_f80_trunc};
use crate::math::complex::Part;

stand_in! {
    scalblnl(x: Extended, power: i64) -> Extended =
        Number { exponent: x.parts().exponent + power.clamp(-99999, 99999) as i32, ..x.parts() }.into();
    scalbnl(x: Extended, power: i32) -> Extended = scalblnl(x, power.into());
    ldexpl(x: Extended, power: i32) -> Extended = scalbnl(x, power);
    frexpl(x: Extended, power: &mut i32) -> Extended = {
        *power = leading_power(x).map_or(0, |leading| leading + 1);
        scalbnl(x, -*power)
    };
    ilogbl(x: Extended) -> i32 = leading_power(x).unwrap_or(if x.is_infinite() { i32::MAX } else { i32::MIN });
    logbl(x: Extended) -> Extended = match leading_power(x) {
        Some(power) => Number::new(power < 0, power.unsigned_abs().into(), 0).into(),
        None if x == Extended::ZERO => -Extended::INFINITY,
        None => x.abs(),
    };
    modfl(x: Extended, whole: &mut Extended) -> Extended = {
        *whole = Extended(__kernlift_f80_trunc(x.0));
        if x == *whole { Extended::ZERO } else { x - *whole }.copysign(x)
    };

    lrintl(x: Extended) -> i64 = to_long(Extended(__kernlift_f80_rint(x.0)));
    llrintl(x: Extended) -> i64 = lrintl(x);
    lroundl(x: Extended) -> i64 = to_long(Extended(__kernlift_f80_round(x.0)));
    llroundl(x: Extended) -> i64 = lroundl(x);

    nanl(_payload: *const u8) -> Extended = Extended::from(Number::NAN).abs();
    fdiml(x: Extended, y: Extended) -> Extended = if x <= y { Extended::ZERO } else { x - y };
    nextafterl(x: Extended, y: Extended) -> Extended = step(x, y);
    nexttowardl(x: Extended, y: Extended) -> Extended = step(x, y);
    fmodl(x: Extended, y: Extended) -> Extended = divide(x.parts(), y.parts()).0.into();
    remainderl(x: Extended, y: Extended) -> Extended = remquol(x, y, &mut 0);
    remquol(x: Extended, y: Extended, low_bits: &mut i32) -> Extended = {
        let (rest, quotient) = divide(x.parts(), y.parts());
        let rest = Extended::from(rest);
        let excess = y.abs() - rest.abs();
        let goes_up = rest.abs() > excess || rest.abs() == excess && quotient & 1 == 1;
        *low_bits = (quotient + i32::from(goes_up)) * if x.is_negative() == y.is_negative() { 1 } else { -1 };
        if goes_up { excess.copysign(-x) } else { rest }
    };
}

fn leading_power(x: Extended) -> Option<i32> {
    Some(x.parts()).filter(|x| x.class == Finite && !x.is_zero()).map(|x| x.exponent + 63)
}

fn to_long(whole: Extended) -> i64 {
    if whole.abs() < Extended::two_to(63) { __kernlift_f80_to_integer(whole.0) as i64 } else { i64::MIN }
}

fn step(x: Extended, toward: Extended) -> Extended {
    if x.is_nan() || toward.is_nan() {
        x + toward
    } else if x == toward {
        toward
    } else if x == Extended::ZERO {
        Extended(1).copysign(toward)
    } else {
        let bits = x.parts().encode(EXTENDED);
        Number::decode(if (x < toward) == x.is_negative() { bits - 1 } else { bits + 1 }, EXTENDED).into()
    }
}

/// The remainder, and the lowest three bits of the quotient's magnitude.
fn divide(x: Number, y: Number) -> (Number, i32) {
    if x.class != Finite || y.class == Nan || y.is_zero() {
        return (Number::NAN, 0);
    }
    if y.class == Infinite || x.exponent < y.exponent {
        return (x, 0);
    }
    let (mut rest, mut quotient) = (x.significand, 0);
    for _ in y.exponent..x.exponent + 1 {
        let fits = rest >= y.significand;
        quotient = (quotient << 1 | i32::from(fits)) & 7;
        rest = (rest - if fits { y.significand } else { 0 }) << 1;
    }
    (Number::new(x.is_negative, rest, y.exponent - 1), quotient)
}
