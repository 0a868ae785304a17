//! Subnormal operands are slow on x86, and weights in a filter often underflow, so `exp` must get to zero without any.
#![cfg(target_arch = "x86_64")]

use std::arch::asm;
use std::hint::black_box;

use kernlift_support::{__kernlift_exp, __kernlift_expf};

/// Whether an instruction has read a subnormal since the last call.
fn take_subnormal_flag() -> bool {
    const FLAG: u32 = 1 << 1;
    let mut status = 0u32;
    // SAFETY: this writes to `status`, and changes only a flag that records an exception.
    unsafe {
        asm!("stmxcsr [{}]", in(reg) &mut status);
        asm!("ldmxcsr [{}]", in(reg) &(status & !FLAG));
    }
    status & FLAG != 0
}

#[test]
fn exp_reads_no_subnormal() {
    black_box(black_box(f32::from_bits(1)) * 3.0);
    assert!(take_subnormal_flag());

    for x in (-80_000..80_000).map(|i| i as f32 / 100.0).chain([-1e-30, f32::MIN, f32::NEG_INFINITY]) {
        black_box((__kernlift_expf(black_box(x)), __kernlift_exp(black_box(x).into())));
        assert!(!take_subnormal_flag(), "at {x}");
    }
}
