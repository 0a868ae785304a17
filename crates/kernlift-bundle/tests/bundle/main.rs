//! The files that kernlift writes, and the faults that it reads.

mod container;
mod damage;
mod fuzz;
mod limits;
mod loading;
mod memory;
mod ptx;
mod render;
mod samples;

use proptest::test_runner::{Config, RngSeed};

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` outrank it.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
