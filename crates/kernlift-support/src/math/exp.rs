//! Exponentials: x = n·ln 2 + r, and eˣ = 2ⁿ·eʳ.

use core::f64::consts;

use super::real::{Polynomial, Real, horner};
use super::wide::Wide;

pub const LN_2: Wide<f64> = Wide::new(consts::LN_2, 2.3190468138462996e-17);
const LN_10: Wide<f64> = Wide::new(consts::LN_10, -2.1707562233822494e-16);

/// (eʳ − 1 − r) / r² for |r| ≤ ln 2 / 2.
const EXP: Polynomial<5, 10> = Polynomial {
    single: [0.49999994, 0.16666521, 0.041668255, 0.008368663, 0.0013821473],
    double: [
        0.5000000000000011,
        0.16666666666666463,
        0.04166666666652863,
        0.008333333333471233,
        0.001388888894376709,
        0.00019841269545130844,
        2.4801493087963264e-5,
        2.7557558709598257e-6,
        2.7630227771978267e-7,
        2.500734284595668e-8,
    ],
};

/// (2ʳ − 1) / r for |r| ≤ 1/2.
#[allow(clippy::approx_constant)]
const EXP2: Polynomial<6, 11> = Polynomial {
    single: [0.6931472, 0.24022648, 0.0555036, 0.009618506, 0.0013390806, 0.00015326473],
    double: [
        0.6931471805599453,
        0.24022650695910108,
        0.05550410866482173,
        0.0096181291076016,
        0.0013333558146544561,
        0.00015403530449043844,
        1.5252733635677718e-5,
        1.321543883218871e-6,
        1.0178159335424117e-7,
        7.073233542476893e-9,
        4.4389690605972006e-10,
    ],
};

/// (eʳ − 1 − r − r²/2) / r³ for |r| ≤ ln 2 / 2.
const EXPM1: [f64; 11] = [
    0.16666666666666666,
    0.04166666666666667,
    0.008333333333334393,
    0.0013888888888883408,
    0.0001984126983734012,
    2.4801587324794456e-5,
    2.7557325584739534e-6,
    2.7557275645178166e-7,
    2.50474216588508e-8,
    2.0913648614772753e-9,
    1.735684858510126e-10,
];

/// An integer n, held so that 2ⁿ is a shift away.
///
/// Results span more exponents than normal numbers do, so 2ⁿ is applied as two factors. The first depends only on the
/// sign of n. The second is exactly zero at the lowest n, so that a result far below the range takes no slow
/// subnormal step on its way to zero.
#[derive(Clone, Copy)]
struct Exponent<F> {
    biased: F,
    is_negative: bool,
}

impl<F: Real> Exponent<F> {
    const LOWEST: f64 = -(F::BIAS as f64 + F::FRACTION_BITS as f64 + 1.0);
    const HIGHEST: f64 = F::BIAS as f64 + 1.25;

    #[inline(always)]
    fn offset() -> F {
        F::ROUNDER + F::of(f64::from(2 * F::BIAS))
    }

    /// Limits `x` to where its exponent, `x / unit`, is in range. The results at the limits are zero and infinity.
    #[inline(always)]
    fn clamp(x: F, unit: f64) -> F {
        x.at_least(F::of(Self::LOWEST * unit)).at_most(F::of(Self::HIGHEST * unit))
    }

    #[inline(always)]
    fn nearest(x: F, factor: F) -> Self {
        Self { biased: x.fma(factor, Self::offset()), is_negative: x.has_sign_bit() }
    }

    #[inline(always)]
    fn value(self) -> F {
        self.biased - Self::offset()
    }

    #[inline(always)]
    fn apply(self, x: F) -> F {
        let first = if self.is_negative { F::two_to(-1 - F::FRACTION_BITS as i32) } else { F::TWO };
        x * first * F::with_bits((self.biased.bits() << F::FRACTION_BITS) - first.bits())
    }
}

#[inline(always)]
fn exp_reduced<F: Real>(r: F) -> F {
    r.polynomial(EXP).fma(r, F::ONE).fma(r, F::ONE)
}

#[inline(always)]
pub fn exp<F: Real>(x: F) -> F {
    let x = Exponent::clamp(x, consts::LN_2);
    let exponent = Exponent::nearest(x, F::of(consts::LOG2_E));
    let (n, ln_2) = (exponent.value(), Wide::<F>::of(LN_2));
    exponent.apply(exp_reduced(n.fma(-ln_2.lo, n.fma(-ln_2.hi, x))))
}

/// The low part is ignored where the high part is out of range, so there it may be NaN.
#[inline(always)]
pub fn exp_of_wide<F: Real>(x: Wide<F>) -> F {
    let hi = Exponent::clamp(x.hi, consts::LN_2);
    let lo = if hi == x.hi { x.lo } else { F::ZERO };
    let exponent = Exponent::nearest(hi, F::of(consts::LOG2_E));
    let (n, ln_2) = (exponent.value(), Wide::<F>::of(LN_2));
    exponent.apply(exp_reduced(n.fma(-ln_2.hi, hi) + n.fma(-ln_2.lo, lo)))
}

#[inline(always)]
pub fn exp2<F: Real>(x: F) -> F {
    let x = Exponent::clamp(x, 1.0);
    let exponent = Exponent::nearest(x, F::ONE);
    let r = x - exponent.value();
    exponent.apply(r.polynomial(EXP2).fma(r, F::ONE))
}

#[inline(always)]
pub fn exp10<F: Real>(x: F) -> F {
    exp_of_wide(Wide::of(LN_10) * x)
}

/// eˣ as `(1 + excess) * 2^exponent`, with `excess` good to about 57 bits.
pub struct Exponential {
    excess: Wide<f64>,
    pub exponent: i32,
}

impl Exponential {
    /// `x` may be far beyond the range of `exp`, up to a million.
    #[inline(always)]
    pub fn of(x: Wide<f64>) -> Self {
        let rounded = x.hi.fma(consts::LOG2_E, f64::ROUNDER);
        let n = rounded - f64::ROUNDER;
        let Wide { hi: r, lo } = Wide::sum(n.fma(-LN_2.hi, x.hi), n.fma(-LN_2.lo, x.lo));
        let quadratic = Wide::fma(0.5 * r, r, r);
        let rest = (r * r * r).fma(horner(r, EXPM1), lo.fma(quadratic.hi, lo));
        Self { excess: quadratic.plus_small(rest).normalized(), exponent: rounded.to_bits() as i32 }
    }

    #[inline(always)]
    pub fn significand(&self) -> Wide<f64> {
        Wide::exact(1.0) + self.excess
    }
}

/// eˣ − 1, for |x| up to 700.
#[inline(always)]
pub fn wide_expm1(x: f64) -> Wide<f64> {
    let power = Exponential::of(Wide::exact(x));
    let scale = f64::two_to(power.exponent);
    Wide::sum(scale, -1.0) + power.excess.scaled(scale)
}

pub fn expm1(x: f64) -> f64 {
    if x > 700.0 { exp(x) } else { wide_expm1(x.at_least(-40.0)).hi.copysign(x) }
}
