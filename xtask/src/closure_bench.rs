//! `cargo xtask bench-closures`, which times closures' launches, and rebuilds against plain cargo's.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use crate::{bench, cargo, must, root, target_folder};

const ROUNDS: usize = 11;
const PROGRAM: &str = include_str!("../../benches/closures/edited.rs");

type Edit = fn(usize) -> String;

/// Each gives the program as it is in a round.
const EDITS: [(&str, Edit); 3] = [
    ("Host code, in place", |round| PROGRAM.replace("2000", &round.to_string())),
    ("Host code, which moves the kernel's lines", |round| {
        PROGRAM.replace("// above", &"println!(\"starting\");\n".repeat(round + 1))
    }),
    ("The kernel", |round| PROGRAM.replace("1000", &round.to_string())),
];

pub fn run() {
    bench::release_program("cargo-kernlift");
    let folder = target_folder().join("closure-bench");
    let (runtime, launch) = (root().join("crates/kernlift"), root().join("benches/closures/launch.rs"));
    let manifest = format!(
        "[package]\nname = 'edited'\nedition = '2024'\n[dependencies]\nkernlift.path = {runtime:?}\n\
         [[example]]\nname = 'launch'\npath = {launch:?}\n[workspace]\n"
    );
    write(&folder.join("src/main.rs"), PROGRAM);
    write(&folder.join("Cargo.toml"), &manifest);
    write(&folder.join("Cargo.lock"), include_str!("../../Cargo.lock"));

    println!();
    must(&mut cargo_in(&folder, &["kernlift", "run", "--quiet", "--release", "--example", "launch"]));
    println!("\n| Debug rebuild after an edit to | cargo, ms | cargo kernlift, ms | Ratio |\n|---|--:|--:|--:|");
    for (name, edit) in EDITS {
        let mut times = [Vec::new(), Vec::new()];
        // The first round is not counted, since it undoes the edit before.
        for round in 0..=ROUNDS {
            write(&folder.join("src/main.rs"), &edit(round));
            for (args, times) in
                [&["build", "--quiet"][..], &["kernlift", "build", "--quiet"]].into_iter().zip(&mut times)
            {
                let start = Instant::now();
                must(&mut cargo_in(&folder, args));
                times.extend((round > 0).then(|| start.elapsed()));
            }
        }
        let [plain, lifted] = times.map(|mut times| {
            times.sort();
            times[ROUNDS / 2].as_secs_f64() * 1e3
        });
        println!("| {name} | {plain:.0} | {lifted:.0} | {:.2} |", lifted / plain);
    }
}

fn cargo_in(folder: &Path, args: &[&str]) -> Command {
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([target_folder().join("release")].into_iter().chain(env::split_paths(&path)));
    let mut command = cargo(args);
    command.current_dir(folder).env_remove("CARGO_TARGET_DIR").env("PATH", path.expect("the folders were on PATH"));
    command
}

fn write(path: &Path, text: &str) {
    let written = fs::create_dir_all(path.parent().expect("it is in a folder")).and_then(|()| fs::write(path, text));
    written.unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
}
