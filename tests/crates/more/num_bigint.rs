// Products, division, modular powers, roots and text of large integers. Its division is x86 assembly.
// words: 5
use more_crates::num_bigint::{BigInt, BigUint};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 5] {
    let a = BigUint::from_bytes_le(&input.bytes::<300>()[..40 + input.below(260)]);
    let b = BigUint::from_bytes_le(&input.bytes::<40>()) | BigUint::from(1u8);
    let signed: BigInt = format!("-{b}").parse().unwrap();
    [
        digest(&a * &a + 1u8),
        digest((&a / &b, &a % &b)),
        digest(a.modpow(&input.below(9999).into(), &b)),
        digest(b.sqrt().to_str_radix(7)),
        digest((signed >> 17u8) ^ BigInt::from(a)),
    ]
}
