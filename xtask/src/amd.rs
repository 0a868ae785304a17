//! `cargo xtask amd`.

use crate::{cargo, must};

pub fn run() {
    must(cargo(&["test", "--package", "kernlift-cli", "--test", "cases", "amd::"]).env("KERNLIFT_ALL_AMD", "1"));
}
