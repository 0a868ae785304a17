//! The gamma function, by Stirling's series.

use super::exp::Exponential;
use super::log::log_of_wide;
use super::real::{Real, horner};
use super::remainder::fmod;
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

/// The product of up to 200 factors starts this many binades down, so that it stays finite.
const HEADROOM: i32 = 400;

pub fn tgamma(x: f64) -> f64 {
    if x.abs() < 1e-30 {
        return 1.0 / x;
    }
    if x < 0.0 && x.trunc() == x {
        return f64::NAN;
    }
    // Beyond these limits only the sign of the zero or infinity is left to find.
    let mut x = Wide::exact(if x < -190.0 { fmod(x, 2.0) - 188.0 } else { x.at_most(172.0) });

    // Γ(x) = Γ(x + 1) / x.
    let mut product = Wide::exact(f64::two_to(-HEADROOM));
    while x.hi < 10.0 {
        product = product * x;
        x = x + Wide::exact(1.0);
    }
    let series = horner(1.0 / (x.hi * x.hi), STIRLING) / x.hi;
    let gamma = Exponential::of((x - Wide::exact(0.5)) * log_of_wide(x) - x + LN_SQRT_TAU + Wide::exact(series));
    (gamma.significand() / product).rounded().scalbn(gamma.exponent.wrapping_sub(HEADROOM))
}
