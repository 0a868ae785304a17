// Every inexact method of Rust's float types.
// words: 54
// ulps: 4
macro_rules! all {
    ($float:ty, $word:expr) => {{
        let u = ($word >> 44) as $float / 1048576.0;
        let (x, big, y) = (40.0 * u - 20.0, 1.5 + 50.0 * u, ($word & 0xff_ffff) as $float / 4194304.0 - 2.0);
        let (sin, cos) = y.sin_cos();
        [
            u.acos(), big.acosh(), u.asin(), x.asinh(), x.atan(), x.atan2(y), u.atanh(), x.cbrt(), x.cos(), x.cosh(),
            x.exp(), x.exp2(), x.exp_m1(), x.hypot(y), big.ln(), u.ln_1p(), big.log(3.0), big.log10(), big.log2(),
            big.powf(y), x.sin(), x.sinh(), x.tan(), y.tanh(), sin, cos, (2.0 as $float).powf(y),
        ]
        .map(|value| u64::from(value.to_bits()))
    }};
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: u64, input: *const u64, out: *mut u64) {
    let word = unsafe { *input.add(i as usize) };
    unsafe { *out.cast::<[[u64; 27]; 2]>().add(i as usize) = [all!(f32, word), all!(f64, word)] };
}
