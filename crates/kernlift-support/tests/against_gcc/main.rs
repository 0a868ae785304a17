//! The routines for `long double`, 16-bit floats and complex numbers, against gcc and glibc.

mod complex;
mod extended;
mod library;

use std::process::Command;
use std::sync::LazyLock;

use kernlift_support::*;
use libloading::Library;

static REFERENCE: LazyLock<Library> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("reference.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/against_gcc/reference.c");
    kernlift_test_tools::run(Command::new("gcc").args([source, "-O1", "-shared", "-fPIC", "-lm", "-o"]).arg(&library));
    // SAFETY: the library has no initialisers.
    unsafe { Library::new(library) }.unwrap()
});

/// A function of `reference.c` or of libm.
///
/// # Safety
/// `F` must be its type.
unsafe fn reference<F: Copy>(name: &str) -> F {
    // SAFETY: the caller vouches for the type.
    *unsafe { REFERENCE.get::<F>(name.as_bytes()) }.unwrap()
}

#[test]
fn every_half_and_the_neighbours_of_every_tie_convert_as_in_gcc() {
    // SAFETY: this is its type in `reference.c`.
    let through_f16: extern "C" fn(f64) -> f64 = unsafe { reference("through_f16") };
    let value = |bits| f64::from(__kernlift_f16_to_f32(bits)).min(65536.0);
    for bits in 0..0x7c00 {
        assert_eq!(__kernlift_f32_to_f16(-value(bits) as f32), bits | 0x8000);
        let tie = value(bits).midpoint(value(bits + 1));
        for x in [value(bits), tie, tie.next_down(), tie.next_up(), -tie, tie * 1e300, tie * 1e-300] {
            let ours = __kernlift_f16_to_f32(__kernlift_f32_to_f16(__kernlift_f64_to_odd_f32(x)));
            assert_eq!(f64::from(ours).to_bits(), through_f16(x).to_bits(), "{x:e}");
        }
    }
    assert!(__kernlift_f16_to_f32(__kernlift_f32_to_f16(f32::from_bits(0x7f80_0001))).is_nan());
    assert!(__kernlift_bf16_to_f32(__kernlift_f32_to_bf16(f32::from_bits(0x7f80_0001))).is_nan());
}
