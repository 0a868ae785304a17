//! The gamma function and its logarithm, by Stirling's series.

use core::f64::consts::PI;

use super::exp::{Exponential, LN_2};
use super::log::{log_of_wide, wide_log};
use super::real::{Real, horner};
use super::remainder::fmod;
use super::trig::sin;
use super::wide::Wide;

const LN_SQRT_TAU: Wide<f64> = Wide::new(0.9189385332046728, -3.8782941580672414e-17);

/// x·(ln Γ(x) − (x − ½)·ln x + x − ln √(2π)) in 1/x², for x ≥ 10.
const STIRLING: [f64; 7] = [
    0.08333333333333333,
    -0.002777777777764503,
    0.0007936507827272127,
    -0.000595234209829969,
    0.000841066485989025,
    -0.0018569836942730774,
    0.003999153192690883,
];

/// ln Γ(2 + t) / t for |t| ≤ 1/2: the first terms, then the rest.
const NEAR_TWO_HEAD: [Wide<f64>; 3] = [
    Wide::new(0.42278433509846713, 4.999074375716805e-18),
    Wide::new(0.3224670334241132, 1.4652245804754145e-17),
    Wide::new(-0.06735230105319814, 3.70782877768272e-18),
];
const NEAR_TWO_TAIL: [f64; 17] = [
    0.020580808427784696,
    -0.007385551028668093,
    0.002890510330729849,
    -0.001192753912003567,
    0.000509669525169989,
    -0.00022315475069232038,
    9.94575041608883e-5,
    -4.4926351718956616e-5,
    2.050731772265737e-5,
    -9.438454523911391e-6,
    4.374065196243745e-6,
    -2.0449367708402582e-6,
    9.589994465046999e-7,
    -4.3032036861996905e-7,
    2.0078114978910215e-7,
    -1.3415977262965838e-7,
    6.569994362828712e-8,
];

/// Below this, Γ(x) is 1/x.
const TINY: f64 = 1e-30;

/// A product of up to 200 factors starts this many binades down, so that it stays finite.
const HEADROOM: i32 = 400;

/// Raises x to at least 10 by Γ(x) = Γ(x + 1) / x. Returns the new x, and the divisor less its headroom.
fn raise(x: f64) -> (Wide<f64>, Wide<f64>) {
    let (mut x, mut divisor) = (Wide::exact(x), Wide::exact(f64::two_to(-HEADROOM)));
    while x.hi < 10.0 {
        divisor = divisor * x;
        x = x + Wide::exact(1.0);
    }
    (x, divisor)
}

/// ln Γ(x) for x ≥ 10, or NaN where that overflows.
fn stirling(x: Wide<f64>) -> Wide<f64> {
    let series = horner(1.0 / (x.hi * x.hi), STIRLING) / x.hi;
    (x - Wide::exact(0.5)) * (log_of_wide(x) - Wide::exact(1.0)) + LN_SQRT_TAU + Wide::sum(-0.5, series)
}

pub fn tgamma(x: f64) -> f64 {
    if x.abs() < TINY {
        return 1.0 / x;
    }
    if x < 0.0 && x.trunc() == x {
        return f64::NAN;
    }
    // Beyond these limits only the sign of the zero or infinity is left to find.
    let (x, divisor) = raise(if x < -190.0 { fmod(x, 2.0) - 188.0 } else { x.at_most(172.0) });
    let gamma = Exponential::of(stirling(x));
    (gamma.significand() / divisor).rounded().scalbn(gamma.exponent.wrapping_sub(HEADROOM))
}

/// ln |Γ(x)| and the sign of Γ(x).
pub fn lgamma_r(x: f64) -> (f64, i32) {
    let is_negative = x.has_sign_bit() && (x == 0.0 || (x.trunc() != x && fmod(x, 2.0) > -1.0));
    (lgamma(x), if is_negative { -1 } else { 1 })
}

pub fn lgamma(x: f64) -> f64 {
    if x.is_nan() {
        return x;
    }
    if x <= 0.0 && x.trunc() == x {
        return f64::INFINITY;
    }
    // Stirling's series would cancel at the zeros, 1 and 2.
    let near_two = |t| Wide::exact(t).polynomial(NEAR_TWO_HEAD, NEAR_TWO_TAIL) * t;
    let logarithm = match x {
        _ if x.abs() < TINY => -wide_log(x.abs()),
        // Γ(x)·Γ(1 − x) = π / sin πx.
        ..-60.0 => wide_log(PI / sin(PI * (x - x.rint())).abs()) - stirling(Wide::sum(1.0, -x)),
        0.5..1.5 => near_two(x - 1.0) - wide_log(x),
        1.5..2.5 => near_two(x - 2.0),
        _ => {
            let (x, divisor) = raise(x);
            let magnitude = Wide::select(divisor.hi < 0.0, -divisor, divisor);
            stirling(x) - log_of_wide(magnitude) - LN_2 * f64::from(HEADROOM)
        }
    };
    if logarithm.hi.is_nan() { f64::INFINITY } else { logarithm.rounded() }
}
