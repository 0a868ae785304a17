// Scalar multiplication by table, by ladder and of several points, with compression. The host uses AVX2 for some.
// words: 4
use main_crates::curve25519_dalek::traits::VartimeMultiscalarMul;
use main_crates::curve25519_dalek::{EdwardsPoint, RistrettoPoint, Scalar};
use main_crates::{Input, digest};

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 4] {
    let (a, b) = (Scalar::from_bytes_mod_order_wide(&input.bytes()), Scalar::from_bytes_mod_order(input.bytes()));
    let public = EdwardsPoint::mul_base(&a).compress();
    let point = public.decompress().unwrap();
    let hashed = RistrettoPoint::from_uniform_bytes(&input.bytes());
    [
        digest(public.as_bytes()),
        digest((point * b.invert()).compress().as_bytes()),
        digest(point.to_montgomery().mul_clamped(input.bytes()).as_bytes()),
        digest(RistrettoPoint::vartime_multiscalar_mul([a, b], [hashed, hashed + hashed]).compress().as_bytes()),
    ]
}
