// Conversions, arithmetic and slices of 16-bit floats. The host uses F16C for these.
// words: 5
use main_crates::half::prelude::*;
use main_crates::{Input, digest, floats};

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 5] {
    let numbers = [(); 19].map(|()| (input.between(-2.0, 2.0) * 0.5f64.powi(input.below(32) as i32 - 8)) as f32);
    let (mut halves, mut back) = ([f16::ZERO; 19], [0.0; 19]);
    halves.convert_from_f32_slice(&numbers);
    halves.convert_to_f64_slice(&mut back);
    let brains = numbers.map(bf16::from_f32);
    let sum = halves.iter().map(|&x| x * f16::PI / f16::from_f32(7.0)).sum::<f16>();
    halves.sort_unstable_by(f16::total_cmp);
    [
        digest(halves.reinterpret_cast()),
        floats(&back),
        sum.to_bits().into(),
        digest(brains.map(|x| (x * brains[0] - brains[1]).to_bits())),
        digest(format!("{sum} {:.3e}", brains[2])),
    ]
}
