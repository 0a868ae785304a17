// A sieve, and fields that straddle bytes in either bit order.
// words: 3
use more_crates::bitvec::prelude::*;
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let mut sieve = bitvec![1; 50 + input.below(200)];
    for step in 2..16 {
        (2 * step..sieve.len()).step_by(step).for_each(|at| sieve.set(at, false));
    }
    let (mut bytes, start) = (input.bytes::<12>(), input.below(60));
    let bits = bytes.view_bits_mut::<Msb0>();
    bits[start..start + 21].store_be(input.word() as u32);
    bits[3..].rotate_left(start);
    [
        digest(sieve.iter_ones().collect::<Vec<_>>()),
        bits[7..50].load_le(),
        digest((bits.count_ones(), bits[..9].to_string())),
    ]
}
