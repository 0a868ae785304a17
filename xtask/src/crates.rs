//! `cargo xtask crates`.

use crate::{cargo, must};

pub fn run() {
    must(&mut cargo(&["test", "--package", "kernlift-cli", "--test", "cases", "--", "--ignored", "crate_"]));
}
