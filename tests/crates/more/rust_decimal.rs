// Compound interest, rounding, and conversion to and from text and floats.
// words: 3
use more_crates::rust_decimal::prelude::*;
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let rate: Decimal = format!("1.{:04}", input.below(2000)).parse().unwrap();
    let total = (0..input.below(30)).fold(Decimal::new(input.below(1 << 30) as i64, 2), |total, _| total * rate);
    let share = total / Decimal::from_f64(input.between(1.0, 9.0)).unwrap();
    [digest(total.round_dp(2).to_string()), digest(share % rate), digest(share.to_f64().map(f64::to_bits))]
}
