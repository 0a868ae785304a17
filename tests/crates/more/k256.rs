// ECDSA on secp256k1: a key, a signature and its check. Its constant-time choices are x86 assembly.
// words: 3
use more_crates::k256::ecdsa::signature::{Signer, Verifier};
use more_crates::k256::ecdsa::{Signature, SigningKey};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let (key, message) = (SigningKey::from_slice(&input.bytes::<32>()).unwrap(), input.bytes::<20>());
    let signature: Signature = key.sign(&message);
    let is_right = key.verifying_key().verify(&message[input.below(2)..], &signature).is_ok();
    [digest(key.verifying_key().to_sec1_bytes()), digest(signature.to_bytes()), is_right.into()]
}
