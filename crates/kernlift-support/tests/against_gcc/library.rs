use std::ffi::{CStr, CString, c_char};

use fastrand::Rng;

use crate::extended::{is_nan, numbers};

type Reader = unsafe extern "C" fn(*const c_char, &mut *const c_char) -> u128;

unsafe extern "C" {
    fn __kernlift_lib_strtof(text: *const c_char, end: &mut *const c_char) -> f32;
    fn __kernlift_lib_strtod(text: *const c_char, end: &mut *const c_char) -> f64;
    fn __kernlift_lib_strtold(text: *const c_char, end: &mut *const c_char) -> u128;
    safe fn __kernlift_lib___errno_location() -> *mut i32;
    safe fn __errno_location() -> *mut i32;
}

/// The bits, how far it read, and `errno`.
fn outcome(text: &CStr, errno: *mut i32, read: impl Fn(&mut *const c_char) -> u128) -> (u128, usize, i32) {
    let mut end = text.as_ptr();
    // SAFETY: only this test uses ours, and the host's is the thread's.
    unsafe {
        *errno = 0;
        (read(&mut end), end.addr() - text.as_ptr().addr(), *errno)
    }
}

/// Seeded digits near each format's limits, and every digit of ties, with and without something after them.
fn texts() -> Vec<String> {
    // SAFETY: it has this type in `reference.c`.
    let tie: extern "C" fn(u64, i32) -> *const c_char = unsafe { crate::reference("tie") };
    let (mut rng, mut texts) = (Rng::with_seed(1), Vec::new());
    for (bits, least, most) in [(24, -149, 128), (53, -1074, 1024), (64, -16445, 16384)] {
        for exponent in [least, least + bits, 0, most].repeat(20) {
            let exponent = exponent + rng.i32(-3..3);
            let digits: String = (0..rng.u32(1..40)).map(|_| rng.digit(10)).collect();
            texts.push(format!("0.{digits}e{}", exponent * 30103 / 100000 + rng.i32(-1..3)));
            texts.push(format!("0x.{digits}p{exponent}"));
            let (significand, last) = (rng.u64(..) >> (64 - bits), least.max(exponent - bits));
            let significand = if exponent < least + 3 { significand % 4 } else { significand };
            // SAFETY: it returns a string, which lasts until the next call.
            let tie = unsafe { CStr::from_ptr(tie(significand, last)) }.to_str().unwrap();
            texts.extend([tie.to_owned(), tie.replace('e', "1e")]);
        }
    }
    texts
}

#[test]
fn floats_are_read_as_by_glibc() {
    // SAFETY: these have this type in `reference.c`.
    let theirs: [Reader; 3] = ["read_f32", "read_f64", "read_f80"].map(|name| unsafe { crate::reference(name) });
    for text in texts().into_iter().map(|text| CString::new(text).unwrap()) {
        for (at, theirs) in theirs.into_iter().enumerate() {
            // SAFETY: the text ends in a NUL.
            let ours = outcome(&text, __kernlift_lib___errno_location(), |end| unsafe {
                match at {
                    0 => __kernlift_lib_strtof(text.as_ptr(), end).to_bits().into(),
                    1 => __kernlift_lib_strtod(text.as_ptr(), end).to_bits().into(),
                    _ => __kernlift_lib_strtold(text.as_ptr(), end),
                }
            });
            // SAFETY: the text ends in a NUL.
            let theirs = outcome(&text, __errno_location(), |end| unsafe { theirs(text.as_ptr(), end) });
            assert_eq!(ours, theirs, "{text:?}");
        }
    }
}

/// The reference rounds a result of 113 bits, which may fall on the other side of a tie.
fn check(name: &str, seconds: &[u128], ours: impl Fn(u128, u128) -> u128) {
    // SAFETY: all of these have this type in `reference.c`.
    let theirs: extern "C" fn(u128, u128) -> u128 = unsafe { crate::reference(&format!("f80_{name}")) };
    let rank = |bits: u128| (bits >> 64 << 63) + (bits & (u64::MAX >> 1) as u128);
    for (a, b) in numbers().into_iter().flat_map(|a| seconds.iter().map(move |&b| (a, b))) {
        let (ours, theirs) = (ours(a, b), theirs(a, b));
        let agree = if is_nan(theirs) { is_nan(ours) } else { !is_nan(ours) && rank(ours).abs_diff(rank(theirs)) <= 1 };
        assert!(agree, "{name}({a:x}, {b:x}): {ours:x}, not {theirs:x}");
    }
}

macro_rules! check {
    ($seconds:expr; $($name:ident($($arg:ident),*))*) => {$({
        unsafe extern "C" {
            #[link_name = concat!("__kernlift_lib_", stringify!($name))]
            safe fn $name($($arg: u128),*) -> u128;
        }
        check(stringify!($name), $seconds, |a, b| {
            let [$($arg,)* ..] = [a, b];
            $name($($arg),*)
        });
    })*};
}

#[test]
fn long_double_functions_are_within_an_ulp() {
    check!(&[0]; expl(x) exp2l(x) exp10l(x) expm1l(x) log2l(x) log10l(x) log1pl(x) cbrtl(x) sinl(x) cosl(x) tanl(x));
    check!(&[0]; asinl(x) acosl(x) atanl(x) sinhl(x) coshl(x) tanhl(x) asinhl(x) acoshl(x) atanhl(x));
    let small = [1.0, -1.0, 3.0, -2.0, 0.5, f64::NEG_INFINITY].map(|x| kernlift_support::__kernlift_f64_to_f80(x));
    let seconds: Vec<_> = numbers().into_iter().take(24).chain(small).collect();
    check!(&seconds; powl(x, y) hypotl(x, y) atan2l(x, y));
}
