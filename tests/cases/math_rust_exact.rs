// Every method of Rust's float types that has one right answer, and casts to and from 128 bits.
// words: 54
macro_rules! all {
    ($float:ty, $word:expr, $i:expr) => {{
        let special = [0.0, -0.0, <$float>::INFINITY, <$float>::NAN, <$float>::from_bits(5), <$float>::MIN];
        let tame = ($word as i64 >> 48) as $float / 4.0;
        let x = special.get($i as usize).copied().unwrap_or(tame);
        let y = ($word & 0xff_ffff) as $float / 1048576.0 - 7.3;
        let wide = (x * 1e34) as i128;
        [
            x.floor(), x.ceil(), x.round(), x.round_ties_even(), x.trunc(), x.fract(), x.abs(), x.signum(), y.copysign(x),
            x.mul_add(y, tame), x.div_euclid(y), x.rem_euclid(y), x % y, y.powi(($word % 21) as i32 - 10), x.sqrt(),
            x.recip(), x.to_degrees(), x.to_radians(), x.min(y), x.max(y), x.clamp(-3.0, 9.0), x.midpoint(y), x.next_up(),
            x.next_down(), (wide / 1000) as $float, (wide as u128) as $float, ((x * 1e20) as u128 % 977) as $float,
        ]
        .map(|value| if value.is_nan() { 1 } else { u64::from(value.to_bits()) })
    }};
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: u64, input: *const u64, out: *mut u64) {
    let word = unsafe { *input.add(i as usize) };
    unsafe { *out.cast::<[[u64; 27]; 2]>().add(i as usize) = [all!(f32, word, i), all!(f64, word, i)] };
}
