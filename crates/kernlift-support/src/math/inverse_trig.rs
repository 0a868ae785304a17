//! The inverse trigonometric functions, each as the angle of a point.

use super::real::{Polynomial, Real};
use super::trig::HALF_PI;
use super::wide::Wide;

/// (atan t − t) / t³ in t², for |t| ≤ 1/2.
const ATAN: Polynomial<6, 12> = Polynomial {
    single: [-0.33333328, 0.19999556, -0.1427315, 0.109488375, -0.08010828, 0.039067782],
    double: [
        -0.33333333333332993,
        0.19999999999905674,
        -0.14285714276591832,
        0.1111111066789173,
        -0.09090896437126783,
        0.07692076733352914,
        -0.06663837721094412,
        0.05858472151909925,
        -0.051227356846965034,
        0.04188451768377246,
        -0.027464767669583275,
        0.010136806118521613,
    ],
};

/// The angle of (±x, y), for magnitudes of which the larger is of moderate size.
#[inline(always)]
fn angle<F: Real>(y: Wide<F>, x: Wide<F>, is_left: bool) -> F {
    let is_steep = y.hi > x.hi;
    let (small, large) = (Wide::select(is_steep, x, y), Wide::select(is_steep, y, x));
    // Near the diagonal, measure from it.
    let is_diagonal = small.hi + small.hi > large.hi;
    let difference = Wide::ordered_sum(small.hi - large.hi, small.lo - large.lo);
    let sum = Wide::ordered_sum(large.hi, small.hi).plus_small(large.lo + small.lo);
    let t = Wide::select(is_diagonal, difference, small) / Wide::select(is_diagonal, sum, large);
    let z = t.hi * t.hi;
    let arc = Wide::new(t.hi, (t.hi * z).fma(z.polynomial(ATAN), t.lo.fma(-z, t.lo)));

    let right_angles = if is_diagonal { F::HALF } else { F::ZERO };
    let right_angles = if is_steep { F::ONE - right_angles } else { right_angles };
    let right_angles = if is_left { F::TWO - right_angles } else { right_angles };
    let (base, arc) = (Wide::of(HALF_PI) * right_angles, Wide::select(is_steep != is_left, -arc, arc));
    Wide::ordered_sum(base.hi, arc.hi).plus_small(base.lo + arc.lo).rounded()
}

/// √(1 − x²).
#[inline(always)]
fn other_leg<F: Real>(x: F) -> Wide<F> {
    (Wide::exact(F::ONE) - Wide::product(x, x)).sqrt()
}

#[inline(always)]
pub fn asin<F: Real>(x: F) -> F {
    angle(Wide::exact(x.abs()), other_leg(x), false).copysign(x)
}

#[inline(always)]
pub fn acos<F: Real>(x: F) -> F {
    angle(other_leg(x), Wide::exact(x.abs()), x < F::ZERO)
}

#[inline(always)]
pub fn atan<F: Real>(x: F) -> F {
    angle(Wide::exact(x.abs().at_most(F::two_to(64))), Wide::exact(F::ONE), false).copysign(x)
}

#[inline(always)]
pub fn atan2<F: Real>(y: F, x: F) -> F {
    let (width, height) = (x.abs(), y.abs());
    let larger = width.at_least(height);
    // An infinite side makes the scale zero, which is right for a finite side beside it.
    let scale = larger.normalizer();
    let side = |length: F| if length == F::INFINITY { F::ONE } else { length * scale };
    let width = if larger == F::ZERO { F::ONE } else { side(width) };
    angle(Wide::exact(side(height)), Wide::exact(width), x.has_sign_bit()).copysign(y)
}
