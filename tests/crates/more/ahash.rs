// Maps with the default hasher, which asks the system for seeds, and hashes with given seeds.
// words: 2
use more_crates::ahash::{AHashMap, RandomState};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 2] {
    let mut counts = AHashMap::<String, u32>::new();
    (0..30).for_each(|_| *counts.entry(input.text("abc", 3)).or_default() += 1);
    let seeded = RandomState::with_seeds(input.word(), 2, 3, 4);
    [counts.iter().map(digest).fold(0, u64::wrapping_add), seeded.hash_one(input.text("abc", 40))]
}
