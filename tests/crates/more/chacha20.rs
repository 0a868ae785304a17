// A stream cipher, from any position.
// words: 1
use more_crates::chacha20::ChaCha20;
use more_crates::chacha20::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 1] {
    let mut cipher = ChaCha20::new(&input.bytes::<32>().into(), &input.bytes::<12>().into());
    let mut message = input.bytes::<600>();
    cipher.seek(input.below(1000) as u32);
    cipher.apply_keystream(&mut message[..input.below(601)]);
    [digest(message)]
}
