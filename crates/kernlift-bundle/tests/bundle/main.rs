//! The files that kernlift writes, and the faults that it reads.

mod container;
mod ptx;
mod render;
mod samples;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
