//! `cargo xtask closures`.

use crate::{cargo, must};

pub fn run() {
    must(&mut cargo(&["test", "--package", "kernlift-cli", "--test", "closures", "--", "--ignored"]));
}
