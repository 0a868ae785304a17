//! The time from source to PTX, against nvcc's and against rustc's own release build.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use crate::builds::{Builds, has_blocks, nvcc, source};
use crate::report::{Kind, Table};
use crate::workloads::NAMES;

const ROUNDS: usize = 5;

pub fn run(builds: &Builds) -> Result<Vec<Table>> {
    let columns =
        |peer| [("kernlift, ms", Kind::Measure), (peer, Kind::Measure), ("Time over the peer's", Kind::Ratio)];
    let to_file = |mut command: Command| {
        command.arg("-o").arg(builds.path("timed.ptx"));
        command
    };
    let mut c = Table::new("C to PTX", columns("nvcc, ms"));
    for &name in &builds.kernels {
        c.add(name, compare(builds, [builds.lift(name, "sm_90", "software"), nvcc(name)].map(to_file)));
    }

    let mut rust = Table::new("Rust to PTX", columns("rustc or cargo, ms"));
    let all: Vec<_> =
        NAMES.into_iter().filter(|name| !has_blocks(name)).map(|name| format!("entries::{name}")).collect();
    let filter = builds.path("filter.rs");
    let [weight, smooth] = ["weight", "filter"]
        .map(|name| fs::read_to_string(source(&format!("../examples/bilateral/{name}/src/lib.rs"))));
    fs::write(&filter, format!("{}\nmod bilateral_weight {{\n{}}}", smooth?, weight?))?;
    let smooth = || vec!["smooth_f32".into(), "smooth_f64".into()];
    let programs = [
        ("The kernels, as a file", source("rust/src/lib.rs"), all),
        ("The example's filter, as a file", filter, smooth()),
        ("The same, as its two crates", source("../examples/bilateral/filter/Cargo.toml"), smooth()),
        ("A crate that uses sha2 and glam", source("libraries/Cargo.toml"), vec!["scatter".into()]),
    ];
    for (name, file, entries) in programs {
        let mut ours = builds.kernlift(&file, &["--target", "sm_90"]);
        ours.args(entries.iter().map(|entry| format!("--map={entry}")));
        let peer = if file.ends_with("Cargo.toml") {
            let mut cargo = Command::new("cargo");
            cargo.args(["build", "--release", "--locked", "--manifest-path"]).arg(file);
            cargo
        } else {
            let mut rustc = Command::new("rustc");
            rustc.args(["--edition=2024", "--crate-type=lib", "-Copt-level=3"]).arg(file);
            to_file(rustc)
        };
        rust.add(name, compare(builds, [to_file(ours), peer]));
    }
    Ok(vec![c.with_means(), rust.with_means()])
}

/// Each one's best time in milliseconds, and their ratio.
fn compare(builds: &Builds, mut commands: [Command; 2]) -> [f64; 3] {
    let target = builds.path("timed");
    commands.iter_mut().for_each(|command| _ = command.env("CARGO_TARGET_DIR", &target).env_remove("RUSTFLAGS"));
    let mut times = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (command, best) in commands.iter_mut().zip(&mut times) {
            // Every build starts from nothing.
            let _ = fs::remove_dir_all(&target);
            let start = Instant::now();
            kernlift_test_tools::run(command);
            *best = best.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    [times[0], times[1], times[0] / times[1]]
}
