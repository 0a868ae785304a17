// Fixed-point arithmetic of 32 to 128 bits, roots, and text both ways.
// words: 3
use more_crates::fixed::types::{I16F16, I32F32, U64F64};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let (a, b) = (I32F32::from_num(input.between(-99.0, 99.0)), I32F32::from_num(input.between(0.5, 9.0)));
    let wide = U64F64::from_num(b).sqrt() / U64F64::from_num(a.abs() + b);
    let parsed: I16F16 = format!("{:.7}", a / b).parse().unwrap();
    [
        digest((a * b).rem_euclid(b + b.recip())),
        digest((wide, wide.to_num::<f32>().to_bits())),
        digest(parsed.saturating_mul(parsed * 9)),
    ]
}
