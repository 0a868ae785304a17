// Explicit SIMD: the crate's own functions, masks, rounding and integer lanes.
// words: 3
use more_crates::wide::*;
use more_crates::{Input, digest, floats};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let [a, b] = [(); 2].map(|()| f32x8::from([(); 8].map(|()| input.between(-9.0, 9.0) as f32)));
    let doubles = f64x4::from([(); 4].map(|()| input.between(0.1, 9.0)));
    let [x, y] = [(); 2].map(|()| u8x16::from(input.bytes::<16>()));
    [
        floats(&(a.sin() * b.exp() + a.max(b).round() + b.abs().sqrt() + a.atan2(b)).to_array()),
        floats(&[(doubles.ln() + doubles.cos().floor()).reduce_add()]),
        digest((
            (a.round_int() * b.trunc_int() >> 1u32).to_array(),
            x.saturating_add(y).min(x ^ y).to_array(),
            a.to_bitmask(),
        )),
    ]
}
