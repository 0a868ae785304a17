//! `cargo xtask gpu-pack`.

use std::fs;
use std::io::Result;
use std::path::Path;
use std::process::{Command, exit};

use kernlift_replay::{RECORD_VARIABLE, TARGETS_VARIABLE, pack};

use crate::{bench, cargo, must, target_folder};

const MAX_BYTES: u64 = 40_000_000;

#[derive(clap::Args)]
pub struct Contents {
    /// What the cases are built for
    #[arg(long, default_values = ["sm_75", "sm_90", "opencl", "cpu"])]
    target: Vec<String>,
    /// Also the large cases and the crates that CI leaves out
    #[arg(long)]
    all: bool,
}

pub fn run(contents: &Contents) {
    let folder = target_folder().join("gpu-pack");
    let bytes = fill(&folder, contents).and_then(|()| size(&folder)).unwrap_or_else(|error| {
        eprintln!("error: cannot make {}: {error}", folder.display());
        exit(1)
    });
    println!("{} holds {:.1} MB. Copy it, and start its `run`.", folder.display(), bytes as f64 / 1e6);
    if bytes >= MAX_BYTES {
        eprintln!("error: a pack must be under {} MB", MAX_BYTES / 1_000_000);
        exit(1);
    }
}

fn fill(folder: &Path, contents: &Contents) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let [benchmark, its_folder] = pack::BENCHMARK.map(|name| folder.join(name));
    let mut cases = cargo(&["test", "--quiet", "--package", "kernlift-cli", "--test", "cases"]);
    cases.args(["--", "--skip", "amd::"]).args(contents.all.then_some("--include-ignored"));
    must(cases.env(RECORD_VARIABLE, folder.join(pack::CASES)).env(TARGETS_VARIABLE, contents.target.join(" ")));

    let mut build = cargo(&["build", "--quiet", "--release", "-p", "kernlift-replay", "-p", "kernlift-benches"]);
    // This outranks every other source of flags, any of which may name this machine's processor.
    must(build.env("CARGO_ENCODED_RUSTFLAGS", ""));
    let built = target_folder().join("release");
    fs::copy(built.join("kernlift-replay"), folder.join("run"))?;
    fs::create_dir(&its_folder)?;
    fs::copy(built.join("kernlift-benches"), &benchmark)?;
    must(bench::with_compiler(&mut Command::new(benchmark), &its_folder).arg("--pack"));
    Ok(())
}

fn size(path: &Path) -> Result<u64> {
    match path.is_dir() {
        true => fs::read_dir(path)?.map(|entry| size(&entry?.path())).sum(),
        false => Ok(path.metadata()?.len()),
    }
}
