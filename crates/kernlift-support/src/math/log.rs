//! Logarithms: x = 2ᵏ·(1 + f), and ln x = k·ln 2 + ln(1 + f).

use core::f64::consts;

use super::exp::LN_2;
use super::real::{Polynomial, Real, horner};
use super::wide::Wide;

const LOG2_E: Wide<f64> = Wide::new(consts::LOG2_E, 2.0355273740931033e-17);
const LOG10_E: Wide<f64> = Wide::new(consts::LOG10_E, 1.098319650216765e-17);
const LOG10_2: Wide<f64> = Wide::new(consts::LOG10_2, -2.8037281277851704e-18);
const TWO_THIRDS: Wide<f64> = Wide::new(2.0 / 3.0, 3.700743415417188e-17);

/// (ln(1 + f) − f) / f² for |f| ≤ 1/3.
const LOGF: [f32; 9] =
    [-0.5, 0.33333215, -0.24999806, 0.20010427, -0.16680191, 0.14005749, -0.12187518, 0.13984446, -0.12880027];

/// (ln(1 + f) − f + f²/2) / f³ for 1 + f in [√½, √2].
const LOGF_TAIL: [f32; 8] =
    [0.3333333, -0.2500082, 0.20001243, -0.16623409, 0.14201553, -0.13159597, 0.12762317, -0.07636506];

/// (2·atanh s − 2s) / s³ in s², for |s| ≤ 3 − 2√2.
const LOG_TAIL: [f64; 7] = [
    0.6666666666666734,
    0.39999999999416297,
    0.2857142874215518,
    0.22222198588042869,
    0.18183563907873998,
    0.15314054032691998,
    0.14795974362104283,
];

/// (2·atanh s − 2s − 2s³/3) / s⁵ in s², for |s| ≤ 3 − 2√2.
const WIDE_LOG_TAIL: Polynomial<3, 7> = Polynomial {
    single: [0.40000153, 0.2854709, 0.23419596],
    double: [
        0.4000000000000226,
        0.28571428570096846,
        0.2222222252042542,
        0.18181784321960523,
        0.15386759459077454,
        0.13256767264739058,
        0.1319680443909276,
    ],
};

/// k and f, with 1 + f in [`start`, 2·`start`). They are finite whatever `x` is.
#[inline(always)]
fn reduce<F: Real>(x: F, start: f64) -> (F, F) {
    let shift = F::FRACTION_BITS as i32;
    let is_subnormal = x < F::MIN_POSITIVE;
    let normal = x * if is_subnormal { F::two_to(shift) } else { F::ONE };
    let offset = F::ROUNDER + if is_subnormal { F::of((F::BIAS + shift).into()) } else { F::of(F::BIAS.into()) };

    let start = F::of(start).bits();
    let bits = normal.bits() + (F::ONE.bits() - start);
    let k = F::with_bits(bits >> F::FRACTION_BITS | F::ROUNDER.bits()) - offset;
    let fraction = bits & (F::MIN_POSITIVE.bits() - F::integer(1));
    (k, F::with_bits(fraction + start) - F::ONE)
}

/// `logarithm` where `x` is positive and finite, and what every logarithm gives elsewhere.
#[inline(always)]
pub fn with_special_cases<F: Real>(x: F, logarithm: F) -> F {
    let positive = if x < F::INFINITY { logarithm } else { x };
    let other = if x == F::ZERO { -F::INFINITY } else { F::NAN };
    if x > F::ZERO { positive } else { other }
}

/// ln(1 + f), a few bits better than a float holds. Doubles would need over 20 terms in f, so they pay for a division.
#[inline(always)]
fn log_reduced<F: Real>(f: F) -> Wide<F> {
    let half = F::HALF * f;
    let quadratic = Wide::fma(-half, f, f);
    let lo = if F::is_single() {
        (f * f * f).fma(F::of(horner(f.to_f64() as f32, LOGF_TAIL).into()), quadratic.lo)
    } else {
        let s = f / (F::TWO + f);
        let z = s * s;
        s.fma(half.fma(f, z * F::of(horner(z.to_f64(), LOG_TAIL))), quadratic.lo)
    };
    Wide::new(quadratic.hi, lo)
}

#[inline(always)]
pub fn logf(x: f32) -> f32 {
    // ln 2 happens to be within a thirtieth of an ulp of a float, so one term of it is enough.
    let (k, f) = reduce(x, 2.0 / 3.0);
    with_special_cases(x, k.fma(LN_2.hi as f32, horner(f, LOGF).fma(f * f, f)))
}

#[inline(always)]
pub fn log(x: f64) -> f64 {
    let (k, f) = reduce(x, consts::FRAC_1_SQRT_2);
    let part = log_reduced(f);
    let hi = k.fma(LN_2.hi, part.hi);
    let lost = k.fma(LN_2.hi, -hi) + part.hi;
    with_special_cases(x, hi + (lost + k.fma(LN_2.lo, part.lo)))
}

/// `whole + factor * ln(1 + f)`.
#[inline(always)]
fn in_base<F: Real>(whole: Wide<F>, f: F, factor: Wide<f64>) -> F {
    let (part, factor) = (log_reduced(f), Wide::<F>::of(factor));
    let sum = Wide::fma(part.hi, factor.hi, whole.hi);
    sum.hi + part.lo.fma(factor.hi, part.hi.fma(factor.lo, sum.lo + whole.lo))
}

#[inline(always)]
pub fn log2<F: Real>(x: F) -> F {
    let (k, f) = reduce(x, consts::FRAC_1_SQRT_2);
    with_special_cases(x, in_base(Wide::exact(k), f, LOG2_E))
}

#[inline(always)]
pub fn log10<F: Real>(x: F) -> F {
    let (k, f) = reduce(x, consts::FRAC_1_SQRT_2);
    with_special_cases(x, in_base(Wide::of(LOG10_2) * k, f, LOG10_E))
}

/// ln x for a positive, finite x, about 10 bits better than a float holds: what `pow` needs at the ends of its range.
#[inline(always)]
pub fn wide_log<F: Real>(x: F) -> Wide<F> {
    let (k, f) = reduce(x, consts::FRAC_1_SQRT_2);
    // ln(1 + f) = 2·atanh s, where s = f / (2 + f).
    let inverse = F::ONE / (F::TWO + f);
    let s = f * inverse;
    let twice = s + s;
    let s_lo = s.fma(-f, f - twice) * inverse;
    let square = Wide::product(s, s);
    let (z, cube, two_thirds) = (square.hi, square * s, Wide::<F>::of(TWO_THIRDS));

    let cubic = Wide::fma(cube.hi, two_thirds.hi, twice);
    let slope = z.fma(z, z) + F::ONE;
    let corrections = (s_lo + s_lo).fma(slope, cube.lo.fma(two_thirds.hi, cubic.lo));
    let lo = cube.hi.fma(z.fma(z.polynomial(WIDE_LOG_TAIL), two_thirds.lo), corrections);

    let whole = Wide::of(LN_2) * k;
    Wide::ordered_sum(whole.hi, cubic.hi).plus_small(whole.lo + lo).normalized()
}

/// For a positive, finite x that is 1 or at least 2⁻³⁰ away from it.
#[inline(always)]
pub fn log_of_wide(x: Wide<f64>) -> Wide<f64> {
    wide_log(x.hi).plus_small(x.lo / x.hi)
}

pub fn log1p(x: f64) -> f64 {
    let sum = Wide::sum(1.0, x);
    if x.abs() < 1e-9 { x.fma(-0.5 * x, x) } else { with_special_cases(sum.hi, log_of_wide(sum).rounded()) }
}
