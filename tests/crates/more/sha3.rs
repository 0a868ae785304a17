// Hashes of messages of any length.
// words: 2
use more_crates::sha3::{Digest, Keccak512, Sha3_256};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 2] {
    let message = &input.bytes::<300>()[..input.below(301)];
    [digest(Sha3_256::digest(message)), digest(Keccak512::digest(message))]
}
