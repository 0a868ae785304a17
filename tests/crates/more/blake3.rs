// Plain, keyed and extended hashes of several chunks. The host runs assembly files for these.
// words: 3
use more_crates::{Input, blake3, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let message = &input.bytes::<3000>()[..input.below(3001)];
    let (hash, mut extended) = (blake3::hash(message), [0; 150]);
    blake3::Hasher::new_keyed(&input.bytes()).update(message).finalize_xof().fill(&mut extended);
    [digest(hash.to_hex().as_str()), digest(extended), u64::from(hash == blake3::hash(&message[..message.len() & !1]))]
}
