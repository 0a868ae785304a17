//! `cargo xtask bench`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{cargo, must, target_folder};

pub fn run(flags: &[String]) {
    let mut bench = cargo(&["run", "--quiet", "--profile", "native", "--package", "kernlift-benches", "--"]);
    must(with_compiler(bench.env("RUSTFLAGS", "-Ctarget-cpu=native"), &target_folder().join("benchmark")).args(flags));
}

/// Has the benchmarks' program build into `folder`.
pub fn with_compiler<'a>(benchmarks: &'a mut Command, folder: &Path) -> &'a mut Command {
    benchmarks.arg(folder).arg("--kernlift").arg(release_program("kernlift"))
}

pub fn release_program(name: &str) -> PathBuf {
    must(&mut cargo(&["build", "--quiet", "--release", "--package", "kernlift-cli", "--bin", name]));
    target_folder().join("release").join(name)
}
