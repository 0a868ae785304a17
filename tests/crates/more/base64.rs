// Text both ways in two alphabets, and the error for text that is damaged.
// words: 3
use more_crates::base64::prelude::*;
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let text = BASE64_STANDARD.encode(&input.bytes::<200>()[..input.below(201)]);
    let other = BASE64_URL_SAFE_NO_PAD.decode(&text).map_err(|error| error.to_string());
    [digest(&text), digest(BASE64_STANDARD.decode(&text).unwrap()), digest(other)]
}
