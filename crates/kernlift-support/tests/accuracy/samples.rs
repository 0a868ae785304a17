//! Arguments to try, as doubles that the precision under test holds exactly.

use std::f64::consts::{FRAC_PI_2, LN_2, SQRT_2};

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn pick<T>(self, single: T, double: T) -> T {
        if self == Self::Single { single } else { double }
    }

    pub fn round(self, x: f64) -> f64 {
        self.pick((x as f32).into(), x)
    }

    /// The float that is `steps` further from zero.
    fn step(self, x: f64, steps: i32) -> f64 {
        let single = f32::from_bits((x as f32).to_bits().wrapping_add_signed(steps));
        quiet(self.pick(single.into(), f64::from_bits(x.to_bits().wrapping_add_signed(steps.into()))))
    }

    /// Zeros, infinities, NaN, the ends of the range, and where functions overflow or change their method.
    pub fn special_values(self) -> Vec<f64> {
        let (max, min_normal) = self.pick((f32::MAX.into(), f32::MIN_POSITIVE.into()), (f64::MAX, f64::MIN_POSITIVE));
        let limits = [max, min_normal, self.step(0.0, 1)];
        let thresholds =
            limits.into_iter().flat_map(|x| [x, x.sqrt(), x.ln(), x.ln() + LN_2, x.ln() - LN_2, x.log2(), x.log10()]);
        let powers = [-1, 0, 1, 2, 18, 23, 24, 31, 40, 52, 53, 63, 64].map(|n| 2f64.powi(n));
        // The floats that come nearest to a multiple of π/2.
        let hardest = [16367173.0 * 2f64.powi(72), 6381956970095103.0 * 2f64.powi(797)];
        let others = [
            0.0,
            f64::INFINITY,
            f64::NAN,
            0.625,
            1.5,
            2.5,
            3.0,
            10.0,
            22.0,
            171.6243769563027,
            190.0,
            700.0,
            60.0,
            2.5599833278516383e305,
        ];
        (thresholds.chain(powers).chain(hardest).chain(others))
            .flat_map(|x| [-1, 0, 1].map(|steps| self.step(x, steps)))
            .flat_map(|x| [x, -x])
            .collect()
    }

    /// Any bit pattern, or a number within `reach`, or one of moderate exponent, or one close to a hard point.
    pub fn sample(self, rng: &mut Rng, reach: f64) -> f64 {
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        let x = match rng.u8(..8) {
            0 | 1 => self.pick(f32::from_bits(rng.u32(..)).into(), f64::from_bits(rng.u64(..))),
            2 => rng.f64() * reach,
            3 => rng.f64() * reach / 7.0,
            4 => rng.f64() * reach.min(3.0),
            5 => (1.0 + rng.f64()) * 2f64.powi(rng.i32(-60..60)),
            6 => self.step((rng.f64() * 2f64.powi(rng.i32(0..44))).round() * FRAC_PI_2, rng.i32(-1..=1)),
            _ => {
                let points = [1.0, 1.0, 2.0, SQRT_2, LN_2 / 2.0, (rng.f64() * reach).round()];
                let distance = 1 << rng.u8(..24);
                self.step(points[rng.usize(..points.len())], rng.i32(-distance..=distance))
            }
        };
        quiet(self.round(sign * x))
    }
}

/// glibc treats signalling NaNs apart, which C leaves open.
fn quiet(x: f64) -> f64 {
    if x.is_nan() { f64::from_bits(x.to_bits() | 1 << 51) } else { x }
}
