//! `cargo xtask bench`.

use std::path::Path;

use crate::{cargo, kernlift, must, target_folder};

pub fn run() {
    let bundle = target_folder().join("bilateral.klb");
    build_bundle(&bundle);
    let mut bench = cargo(&["run", "--quiet", "--profile", "native", "--package", "kernlift-benches", "--"]);
    must(bench.env("RUSTFLAGS", "-Ctarget-cpu=native").arg(bundle).arg(kernlift_test_tools::photograph()));
}

pub fn build_bundle(path: &Path) {
    let entries = ["--map", "smooth_f32", "--map", "smooth_f64"];
    let targets = ["--target", "cpu", "--target", "sm_75", "--target", "sm_90"];
    must(kernlift().args(["build", "examples/bilateral/filter"]).args(entries).args(targets).arg("-o").arg(path));
}
