use fastrand::Rng;
use kernlift_support::*;

const ONE: u128 = 0x3fff;

/// Zeros, subnormals, infinities and NaNs, the limits of `float` and `double`, and runs of bits that make ties.
pub fn numbers() -> Vec<u128> {
    let mut rng = Rng::with_seed(1);
    let near =
        [0, 1, ONE - 1074, ONE - 1022, ONE - 149, ONE - 64, ONE, ONE, ONE, ONE + 62, ONE + 127, ONE + 1023, 0x7ffe];
    let mut numbers = vec![0, 1 << 79, 1, 0x7fff << 64 | 1 << 63, 0xffff << 64 | 1 << 63, 0x7fff << 64 | 3 << 62];
    for exponent in near.repeat(40) {
        let exponent = (exponent + rng.u128(..5)).saturating_sub(2).min(0x7ffe);
        let (bit, any) = (1u64 << rng.u32(..64), rng.u64(..));
        let fraction = rng.choice([0, bit, bit - 1, bit | 1, !bit, bit.wrapping_neg(), any, !any]).unwrap();
        let significand = fraction >> 1 | u64::from(exponent != 0) << 63;
        numbers.push(rng.u128(..2) << 79 | exponent << 64 | u128::from(significand));
    }
    numbers
}

pub fn is_nan(bits: u128) -> bool {
    [0x7fff, 0xffff].contains(&(bits >> 64)) && bits as u64 > 1 << 63
}

fn check(name: &str, seconds: &[u128], ours: impl Fn(u128, u128) -> u128) {
    // SAFETY: all of these have this type in `reference.c`.
    let theirs: extern "C" fn(u128, u128) -> u128 = unsafe { crate::reference(&format!("f80_{name}")) };
    for a in numbers() {
        for &b in seconds {
            let (ours, theirs) = (ours(a, b), theirs(a, b));
            assert!(ours == theirs || is_nan(ours) && is_nan(theirs), "{name}({a:x}, {b:x}): {ours:x}, not {theirs:x}");
        }
    }
}

#[test]
fn arithmetic_is_the_processors() {
    let numbers = numbers();
    check("add", &numbers, |a, b| __kernlift_f80_add(a, b));
    check("sub", &numbers, |a, b| __kernlift_f80_sub(a, b));
    check("mul", &numbers, |a, b| __kernlift_f80_mul(a, b));
    check("div", &numbers, |a, b| __kernlift_f80_div(a, b));
    check("compare", &numbers, |a, b| __kernlift_f80_compare(a, b).into());
}

#[test]
fn functions_are_correctly_rounded() {
    check("sqrt", &[0], |x, _| __kernlift_f80_sqrt(x));
    check("trunc", &[0], |x, _| __kernlift_f80_trunc(x));
    check("floor", &[0], |x, _| __kernlift_f80_floor(x));
    check("ceil", &[0], |x, _| __kernlift_f80_ceil(x));
    check("round", &[0], |x, _| __kernlift_f80_round(x));
    check("rint", &[0], |x, _| __kernlift_f80_rint(x));
    check("log", &[0], |x, _| __kernlift_f80_log(x));
}

#[test]
fn conversions_are_the_processors() {
    check("through_f64", &[0], |x, _| __kernlift_f64_to_f80(__kernlift_f80_to_f64(x)));
    check("through_f32", &[0], |x, _| __kernlift_f64_to_f80(__kernlift_f80_to_f32(x).into()));
    check("to_integer", &[0], |x, _| if x >> 64 & 0x7fff < ONE + 127 { __kernlift_f80_to_integer(x) } else { 0 });
    let factors = [1, 3, 1 << 48, u128::MAX, 0x1234_5678_9abc_def1];
    check("from_u128", &factors, |a, b| __kernlift_u128_to_f80(a.wrapping_mul(b)));
    check("from_i128", &factors, |a, b| __kernlift_i128_to_f80(a.wrapping_mul(b) as i128));
}
