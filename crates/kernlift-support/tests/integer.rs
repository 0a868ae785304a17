//! The integer routines against Rust's own operations.

use fastrand::Rng;
use kernlift_support::*;

/// Numbers of every length, with the runs of ones and zeros that make ties and carries.
fn numbers() -> Vec<u128> {
    let mut rng = Rng::with_seed(1);
    let mut numbers = vec![0];
    for shift in 0..128 {
        let top = 1u128 << shift;
        numbers.extend([top, top - 1, top.wrapping_neg(), rng.u128(..) >> shift]);
        numbers.extend([24, 53].into_iter().flat_map(|digits| [top | top >> digits, top | top >> digits | 1]));
    }
    numbers
}

#[test]
fn division_matches() {
    let numbers = numbers();
    for (&a, &b) in numbers.iter().flat_map(|a| numbers.iter().filter(|&&b| b != 0).map(move |b| (a, b))) {
        assert_eq!((__kernlift_udiv128(a, b), __kernlift_urem128(a, b)), (a / b, a % b), "{a} / {b}");
        let (a, b) = (a as i128, b as i128);
        assert_eq!((__kernlift_sdiv128(a, b), __kernlift_srem128(a, b)), (a.wrapping_div(b), a.wrapping_rem(b)));
    }
}

#[test]
fn conversions_to_floats_match() {
    for n in numbers().into_iter().flat_map(|n| [n, n.wrapping_neg()]) {
        assert_eq!((__kernlift_u128_to_f32(n), __kernlift_u128_to_f64(n)), (n as f32, n as f64), "{n}");
        let n = n as i128;
        assert_eq!((__kernlift_i128_to_f32(n), __kernlift_i128_to_f64(n)), (n as f32, n as f64), "{n}");
    }
}

#[test]
fn conversions_from_floats_saturate() {
    let magnitudes = numbers().into_iter().map(|n| n as f64).chain([f64::NAN, f64::INFINITY, f64::MAX]);
    for x in magnitudes.flat_map(|x| [x, x.next_down(), x.next_up()]).flat_map(|x| [x, -x]) {
        assert_eq!((__kernlift_f64_to_u128(x), __kernlift_f64_to_i128(x)), (x as u128, x as i128), "{x}");
    }
}

#[test]
fn abs_drops_the_sign() {
    assert_eq!([-7, 0, 7, -i32::MAX].map(|n| __kernlift_abs(n)), [7, 0, 7, i32::MAX]);
    assert_eq!([__kernlift_labs(-i64::MAX), __kernlift_llabs(-i64::MAX)], [i64::MAX; 2]);
}
