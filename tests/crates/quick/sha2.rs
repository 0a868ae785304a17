// Hashes of messages of any length, at once and in pieces. The host uses SHA-NI and AVX2 for these.
// words: 4
use quick_crates::sha2::{Digest, Sha224, Sha256, Sha512, Sha512_256};
use quick_crates::{Input, digest};

quick_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 4] {
    let message = &input.bytes::<300>()[..input.below(301)];
    let mut pieces = Sha224::new();
    message.chunks(37).for_each(|piece| pieces.update(piece));
    [
        digest(Sha256::digest(message)),
        digest(Sha512::digest(message)),
        digest(Sha512_256::digest(message)),
        digest(pieces.finalize()),
    ]
}
