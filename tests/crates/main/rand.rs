// Seeded generators, uniform and weighted choices, shuffles and strings.
// words: 7
use main_crates::rand::distr::weighted::WeightedIndex;
use main_crates::rand::distr::{Alphanumeric, SampleString, Uniform};
use main_crates::rand::prelude::*;
use main_crates::rand::rngs::SmallRng;
use main_crates::rand_chacha::ChaCha8Rng;
use main_crates::{Input, digest, floats};

main_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 7] {
    let mut chacha = ChaCha8Rng::seed_from_u64(input.word());
    chacha.set_stream(input.word());
    let (mut standard, mut small) = (StdRng::from_rng(&mut chacha), SmallRng::seed_from_u64(input.word()));
    let mut cards: Vec<u8> = (0..52).collect();
    cards.shuffle(&mut chacha);
    let mut bytes = [0u8; 300];
    standard.fill_bytes(&mut bytes);
    let weighted = WeightedIndex::new([0.5, 2.0, 1.25, 7.0]).unwrap();
    [
        digest(&cards),
        digest(bytes),
        digest(cards.sample(&mut small, 5).collect::<Vec<_>>()),
        digest([(); 9].map(|()| weighted.sample(&mut chacha))),
        digest(Alphanumeric.sample_string(&mut standard, 12)),
        digest((chacha.random_range(-5..1i128 << 90), small.random_bool(0.3), small.random::<char>())),
        floats(&[chacha.random(), small.sample(Uniform::new(-3.0, 8.0).unwrap()), standard.random::<f32>().into()]),
    ]
}
