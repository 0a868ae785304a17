//! Functions and cases that have one right answer. This file is compiled once for each precision.

use std::hint::black_box;
use std::ptr::null;

use fastrand::Rng;
use kernlift_support::Complex;

use super::{F, PRECISION};

/// All pairs of special values, then seeded samples.
fn pairs() -> impl Iterator<Item = (F, F)> {
    let special = PRECISION.special_values();
    let mut pairs: Vec<_> = special.iter().flat_map(|&x| special.iter().map(move |&y| (x, y))).collect();
    let mut rng = Rng::with_seed(1);
    pairs.extend((0..100_000).map(|_| (PRECISION.sample(&mut rng, 100.0), PRECISION.sample(&mut rng, 100.0))));
    pairs.into_iter().map(|(x, y)| (x as F, y as F))
}

/// Tells zeros apart, but not NaNs.
#[track_caller]
fn assert_same(ours: F, expected: F, arguments: impl std::fmt::Debug) {
    let is_same = ours.to_bits() == expected.to_bits() || (ours.is_nan() && expected.is_nan());
    assert!(is_same, "got {ours:?}, not {expected:?}, at {arguments:?}");
}

/// Declares each function twice: glibc's in `host`, and ours, found by its exported name, in `ours`.
macro_rules! declare {
    (shared { $(fn $shared:ident $shared_args:tt -> $shared_result:ty;)* }
     ours { $(fn $own:ident $own_args:tt -> $own_result:ty;)* }) => {
        mod host {
            use super::F;
            unsafe extern "C" {$(
                #[link_name = c_name!($shared)]
                pub safe fn $shared $shared_args -> $shared_result;
            )*}
        }
        mod ours {
            use super::F;
            unsafe extern "C" {
                $(#[link_name = concat!("__kernlift_", c_name!($shared))] pub safe fn $shared $shared_args -> $shared_result;)*
                $(#[link_name = concat!("__kernlift_", c_name!($own))] pub safe fn $own $own_args -> $own_result;)*
            }
        }
    };
}

declare! {
    shared {
        fn fdim(x: F, y: F) -> F;
        fn nextafter(x: F, y: F) -> F;
        fn remquo(x: F, y: F, quotient: &mut i32) -> F;
        fn frexp(x: F, exponent: &mut i32) -> F;
        fn modf(x: F, whole: &mut F) -> F;
        fn ilogb(x: F) -> i32;
        fn logb(x: F) -> F;
        fn ldexp(x: F, exponent: i32) -> F;
        fn scalbn(x: F, exponent: i32) -> F;
        fn scalbln(x: F, exponent: i64) -> F;
        fn lround(x: F) -> i64;
        fn llround(x: F) -> i64;
        fn lrint(x: F) -> i64;
        fn llrint(x: F) -> i64;
    }
    ours {
        fn remainder(x: F, y: F) -> F;
        fn fmod(x: F, y: F) -> F;
        fn powi(x: F, n: i32) -> F;
        fn soft_fma(x: F, y: F, z: F) -> F;
        fn nan(tag: *const u8) -> F;
        fn sin(x: F) -> F;
        fn cos(x: F) -> F;
        fn sincos(x: F, sin: &mut F, cos: &mut F) -> ();
        fn exp2(x: F) -> F;
        fn exp10(x: F) -> F;
        fn log2(x: F) -> F;
        fn log10(x: F) -> F;
        fn cbrt(x: F) -> F;
        fn pow(x: F, y: F) -> F;
        fn hypot(x: F, y: F) -> F;
        fn tgamma(x: F) -> F;
        fn lgamma(x: F) -> F;
    }
}

#[test]
fn remainders_match_the_host() {
    for at @ (x, y) in pairs() {
        assert_same(ours::fmod(x, y), x % y, at);
        let (mut quotient, mut expected_quotient) = (0, 0);
        let expected = host::remquo(x, y, &mut expected_quotient);
        assert_same(ours::remquo(x, y, &mut quotient), expected, at);
        assert_same(ours::remainder(x, y), expected, at);
        assert!(expected.is_nan() || quotient % 8 == expected_quotient % 8, "{at:?}");
    }
}

#[test]
fn parts_match_the_host() {
    for at @ (x, y) in pairs() {
        assert_same(ours::fdim(x, y), host::fdim(x, y), at);
        assert_same(ours::nextafter(x, y), host::nextafter(x, y), at);
        assert_same(ours::logb(x), host::logb(x), x);
        assert_eq!(ours::ilogb(x), host::ilogb(x), "{x:?}");
        assert_same(ours::ldexp(x, y as i32), host::ldexp(x, y as i32), at);
        assert_same(ours::scalbn(x, y as i32), host::scalbn(x, y as i32), at);
        assert_same(ours::scalbln(x, y as i64), host::scalbln(x, y as i64), at);

        let (mut exponents, mut wholes) = ((0, 0), (0.0, 0.0));
        assert_same(ours::frexp(x, &mut exponents.0), host::frexp(x, &mut exponents.1), x);
        assert_eq!(exponents.0, exponents.1, "{x:?}");
        assert_same(ours::modf(x, &mut wholes.0), host::modf(x, &mut wholes.1), x);
        assert_same(wholes.0, wholes.1, x);
    }
    assert!(ours::nan(null()).is_nan());
}

#[test]
fn rounding_to_integers_matches_the_host() {
    for (x, _) in pairs().filter(|(x, _)| x.abs() < i64::MAX as F) {
        assert_eq!(
            [ours::lround(x), ours::llround(x), ours::lrint(x), ours::llrint(x)],
            [host::lround(x), host::llround(x), host::lrint(x), host::llrint(x)],
            "{x:?}"
        );
    }
}

#[test]
fn powi_matches_rust() {
    for at @ (x, y) in pairs() {
        assert_same(ours::powi(x, y as i32), x.powi(black_box(y as i32)), at);
    }
}

#[test]
fn sincos_matches_sin_and_cos() {
    for (x, _) in pairs() {
        let (mut sin, mut cos) = (0.0, 0.0);
        ours::sincos(x, &mut sin, &mut cos);
        assert_same(sin, ours::sin(x), x);
        assert_same(cos, ours::cos(x), x);
    }
}

#[test]
fn soft_fma_is_correctly_rounded() {
    let mut rng = Rng::with_seed(2);
    let check = |x: F, y: F, z: F| assert_same(ours::soft_fma(x, y, z), x.mul_add(y, z), (x, y, z));
    for (x, y) in pairs() {
        let product = x * y;
        let nearby = ours::ldexp(product * rng.f64() as F, rng.i32(-110..110));
        for z in [0.0, -0.0, F::INFINITY, F::MAX, -product, -product.next_up(), nearby, -nearby, x] {
            check(x, y, z);
        }
        // Products a hair away from half an ulp of the addend are where rounding twice goes wrong.
        let (half_ulp, hair) = ((x.next_up() - x) / 2.0, F::EPSILON * rng.u8(..) as F);
        check(half_ulp * (1.0 + hair), 1.0 - hair, x);
        check(half_ulp * (1.0 + hair), hair - 1.0, x);
    }
}

#[test]
fn results_that_a_float_holds_are_exact() {
    for n in F::MIN_EXP - F::MANTISSA_DIGITS as i32..F::MAX_EXP {
        let power = host::ldexp(1.0, n);
        assert_eq!([ours::exp2(n as F), ours::pow(2.0, n as F), ours::log2(power)], [power, power, n as F]);
    }
    let limit = 1u64 << F::MANTISSA_DIGITS;
    for base in 2..2000u64 {
        let x = base as F;
        for (n, power) in (0..).map_while(|n| Some((n, base.checked_pow(n).filter(|&power| power < limit)? as F))) {
            assert_eq!(ours::pow(x, n as F), power);
            match n {
                2 => assert_eq!(ours::pow(power, 0.5), x),
                3 => assert_eq!(ours::cbrt(-power), -x),
                _ => {}
            }
            if base == 10 {
                assert_eq!([ours::exp10(n as F), ours::log10(power)], [power, n as F]);
            }
        }
        assert_eq!(ours::hypot(3.0 * x, 4.0 * x), 5.0 * x);
    }
    for n in 1..=20u64 {
        assert_eq!(ours::tgamma(n as F), (1..n).product::<u64>() as F);
    }
}

#[test]
fn lgamma_r_gives_the_sign_of_gamma() {
    for (x, _) in pairs().filter(|&(x, _)| !ours::tgamma(x).is_nan()) {
        let mut sign = 0;
        assert_same(super::lgamma_r(x, &mut sign), ours::lgamma(x), x);
        assert_eq!(sign as F, ours::tgamma(x).signum(), "{x:?}");
    }
}

#[test]
fn complex_arithmetic_keeps_infinities_and_range() {
    let parts = |Complex { re, im }| (re, im);
    let multiply = |a, b, c, d| parts(super::complex_multiply(a, b, c, d));
    let divide = |a, b, c, d| parts(super::complex_divide(a, b, c, d));
    let (infinity, nan) = (F::INFINITY, F::NAN);

    assert_eq!(multiply(1.0, 2.0, 3.0, 4.0), (-5.0, 10.0));
    assert_eq!(multiply(infinity, nan, 2.0, -3.0), (infinity, -infinity));
    assert_eq!(multiply(0.0, 1.0, infinity, infinity), (-infinity, infinity));
    assert_eq!(multiply(F::MAX, nan, F::MAX, 1.0), (infinity, infinity));
    assert!(multiply(nan, 1.0, 2.0, 3.0).0.is_nan());

    for scale in [1.0, host::ldexp(1.0, F::MAX_EXP - 4), (0.0 as F).next_up()] {
        assert_eq!(divide(-5.0 * scale, 10.0 * scale, 3.0 * scale, 4.0 * scale), (1.0, 2.0));
    }
    assert_eq!(divide(1.0, -1.0, 0.0, 0.0), (infinity, -infinity));
    assert_eq!(divide(infinity, nan, 1.0, 1.0), (infinity, -infinity));
    assert_eq!(divide(1.0, 1.0, infinity, infinity), (0.0, 0.0));
    assert!(divide(0.0, 0.0, 0.0, 0.0).0.is_nan());
}
