//! Sine, cosine and tangent: |x| = q·π/2 + r.

use core::f64::consts;

use super::real::{Polynomial, Real};
use super::wide::Wide;

pub const HALF_PI: Wide<f64> = Wide::new(consts::FRAC_PI_2, 6.123233995736766e-17);

/// (sin r − r) / r³ in r², for |r| ≤ 0.8 (single) or 0.786 (double).
const SIN: Polynomial<3, 6> = Polynomial {
    single: [-0.16666654, 0.008332098, -0.00019506026],
    double: [
        -0.16666666666666632,
        0.008333333333322462,
        -0.00019841269829822477,
        2.755731369160146e-6,
        -2.5050757455321835e-8,
        1.5896730161848626e-10,
    ],
};

/// (cos r − 1 + r²/2) / r⁴ in r², on the same intervals.
const COS: Polynomial<3, 6> = Polynomial {
    single: [0.041666646, -0.0013887291, 2.4428644e-5],
    double: [
        0.0416666666666666,
        -0.001388888888887445,
        2.4801587289645492e-5,
        -2.7557314390945726e-7,
        2.087572762159005e-9,
        -1.1359835513541004e-11,
    ],
};

/// The bits of 2/π, after one word of zeros.
#[rustfmt::skip]
static TWO_OVER_PI: [u64; 20] = [
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
];

/// The sine and cosine of r, and a float whose two lowest bits are those of q.
struct Reduced<F> {
    sin: Wide<F>,
    cos: Wide<F>,
    quadrant: F,
}

impl<F: Real> Reduced<F> {
    #[inline(always)]
    fn of(x: F) -> Self {
        let x = x.abs();
        let mut quadrant = x.fma(F::of(consts::FRAC_2_PI), F::ROUNDER);
        let q = quadrant - F::ROUNDER;
        let half_pi = Wide::<F>::of(HALF_PI);
        let second = Wide::product(q, -half_pi.lo);
        let third = q.fma(F::pick(1.7151245e-15, 1.4973849048591698e-33), second.lo);
        let mut r = Wide::ordered_sum(q.fma(-half_pi.hi, x), second.hi).plus_small(third);
        if x >= F::two_to(if F::is_single() { 18 } else { 40 }) {
            r = reduce_huge(x);
            quadrant = r.lo;
        }

        let z = r.hi * r.hi;
        let quadratic = Wide::fma(-F::HALF * r.hi, r.hi, F::ONE);
        let sin = Wide::new(r.hi, (r.hi * z).fma(z.polynomial(SIN), r.lo * quadratic.hi));
        let cos = Wide::new(quadratic.hi, (z * z).fma(z.polynomial(COS), r.lo.fma(-r.hi, quadratic.lo)));
        Self { sin, cos, quadrant }
    }

    /// sin(|x| + `turns`·π/2).
    #[inline(always)]
    fn sin_after(&self, turns: u64) -> F {
        let quadrant = self.quadrant.bits() + F::integer(turns);
        let value = Wide::select(as_sign::<F>(quadrant, 0).has_sign_bit(), self.cos, self.sin).rounded();
        value.times_sign_of(as_sign(quadrant, 1))
    }
}

/// A float whose sign is the given bit.
#[inline(always)]
fn as_sign<F: Real>(bits: F::Bits, bit: usize) -> F {
    F::with_bits(bits << (8 * size_of::<F>() - 1 - bit))
}

/// Payne and Hanek's reduction. q rides in the two lowest bits of r, so that the result fits in two registers.
#[cold]
#[inline(never)]
fn reduce_huge<F: Real>(x: F) -> Wide<F> {
    if x == F::INFINITY {
        return Wide::new(F::NAN, F::NAN);
    }
    let bits = x.to_f64().to_bits();
    let significand = u128::from(bits & ((1 << 52) - 1) | 1 << 52);
    // Earlier bits of 2/π add only whole turns.
    let first_bit = (bits >> 52) as usize - (1075 + 2 - 64);
    let word = |i: usize| u128::from(TWO_OVER_PI.get(first_bit / 64 + i).copied().unwrap_or(0));
    let window = |i| u128::from(((word(i) << 64 | word(i + 1)) << (first_bit % 64) >> 64) as u64);
    // The fraction of a turn, in units of 2⁻¹²⁸.
    let turn = ((significand * window(0)) << 64)
        .wrapping_add(significand * window(1))
        .wrapping_add((significand * window(2)) >> 64);

    let quadrant = (turn.wrapping_add(1 << 125) >> 126) as u64;
    let rest = (turn << 2) as i128;
    let piece = |shift: i32| ((rest >> shift) as i64 & ((1 << 43) - 1)) as f64 * f64::two_to(shift - 128);
    let leading = (rest >> 86) as i64 as f64 * f64::two_to(86 - 128);
    let r = Wide::<F>::of(((Wide::sum(leading, piece(43)) + Wide::exact(piece(0))) * HALF_PI).normalized());
    Wide::new(r.hi, F::with_bits(r.lo.bits() >> 2 << 2 | F::integer(quadrant)))
}

#[inline(always)]
pub fn sin<F: Real>(x: F) -> F {
    Reduced::of(x).sin_after(0).times_sign_of(x)
}

#[inline(always)]
pub fn cos<F: Real>(x: F) -> F {
    Reduced::of(x).sin_after(1)
}

#[inline(always)]
pub fn sincos<F: Real>(x: F) -> (F, F) {
    let reduced = Reduced::of(x);
    (reduced.sin_after(0).times_sign_of(x), reduced.sin_after(1))
}

#[inline(always)]
pub fn tan<F: Real>(x: F) -> F {
    let Reduced { sin, cos, quadrant } = Reduced::of(x);
    let (sin, cos) = (sin.normalized(), cos.normalized());
    let is_odd = as_sign::<F>(quadrant.bits(), 0).has_sign_bit();
    (Wide::select(is_odd, -cos, sin) / Wide::select(is_odd, sin, cos)).rounded().times_sign_of(x)
}
