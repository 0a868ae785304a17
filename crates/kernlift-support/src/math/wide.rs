//! Numbers of nearly twice the precision, as the sum of two floats. Nothing here copes with overflow.

use core::ops::{Add, Div, Mul, Neg, Sub};

use super::real::{Real, horner};

#[derive(Clone, Copy)]
pub struct Wide<F> {
    pub hi: F,
    pub lo: F,
}

impl<F: Real> Wide<F> {
    #[inline(always)]
    pub const fn new(hi: F, lo: F) -> Self {
        Self { hi, lo }
    }

    /// The low part is -0, since that is the zero whose addition the optimiser may drop.
    #[inline(always)]
    pub fn exact(x: F) -> Self {
        Self::new(x, -F::ZERO)
    }

    #[inline(always)]
    pub fn of(x: Wide<f64>) -> Self {
        let hi = F::of(x.hi);
        Self::new(hi, F::of(x.hi - hi.to_f64() + x.lo))
    }

    #[inline(always)]
    pub fn sum(a: F, b: F) -> Self {
        let hi = a + b;
        let from_b = hi - a;
        Self::new(hi, (a - (hi - from_b)) + (b - from_b))
    }

    /// A shorter `sum`, for when `a` is a multiple of the last place of `b`, as it is if it is the larger.
    #[inline(always)]
    pub fn ordered_sum(a: F, b: F) -> Self {
        let hi = a + b;
        Self::new(hi, (a - hi) + b)
    }

    #[inline(always)]
    pub fn product(a: F, b: F) -> Self {
        let hi = a * b;
        Self::new(hi, a.fma(b, -hi))
    }

    /// `a * b + c`, for a product that is at most about half of `c`, or a `c` of zero.
    #[inline(always)]
    pub fn fma(a: F, b: F, c: F) -> Self {
        let hi = a.fma(b, c);
        Self::new(hi, a.fma(b, c - hi))
    }

    /// Adds a term that is small beside the high part.
    #[inline(always)]
    pub fn plus_small(self, term: F) -> Self {
        Self::new(self.hi, self.lo + term)
    }

    /// Moves into the high part all that it can hold.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        Self::ordered_sum(self.hi, self.lo)
    }

    #[inline(always)]
    pub fn rounded(self) -> F {
        self.hi + self.lo
    }

    #[inline(always)]
    pub fn scaled(self, power_of_two: F) -> Self {
        Self::new(self.hi * power_of_two, self.lo * power_of_two)
    }

    /// Picks part by part, which makes two selects where an `if` over the pair may make a branch.
    #[inline(always)]
    pub fn select(condition: bool, a: Self, b: Self) -> Self {
        Self::new(if condition { a.hi } else { b.hi }, if condition { a.lo } else { b.lo })
    }

    /// A polynomial whose first coefficients, `head`, need the extra precision.
    #[inline(always)]
    pub fn polynomial<const H: usize, const T: usize>(self, head: [Self; H], tail: [F; T]) -> Self {
        head.into_iter().rev().fold(Self::exact(horner(self.hi, tail)), |sum, term| sum * self + term)
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let root = self.hi.sqrt();
        Self::new(root, (root.fma(-root, self.hi) + self.lo) / (root + root).at_least(F::MIN_POSITIVE))
    }
}

impl<F: Real> Neg for Wide<F> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.hi, -self.lo)
    }
}

impl<F: Real> Add for Wide<F> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::sum(self.hi, other.hi).plus_small(self.lo + other.lo).normalized()
    }
}

impl<F: Real> Sub for Wide<F> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<F: Real> Mul for Wide<F> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = Self::product(self.hi, other.hi);
        Self::new(product.hi, self.hi.fma(other.lo, self.lo.fma(other.hi, product.lo)))
    }
}

impl<F: Real> Mul<F> for Wide<F> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        let product = Self::product(self.hi, factor);
        Self::new(product.hi, self.lo.fma(factor, product.lo))
    }
}

impl<F: Real> Div for Wide<F> {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisor: Self) -> Self {
        let inverse = F::ONE / divisor.hi;
        let hi = self.hi * inverse;
        Self::new(hi, divisor.lo.fma(-hi, divisor.hi.fma(-hi, self.hi) + self.lo) * inverse)
    }
}
