//! `cargo xtask csmith`.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, exit};

use kernlift_test_tools::{clang, cuda_home, debian_install, run as output_of};

use crate::{cargo, must, target_folder};

const INCLUDE: &str = "-I/usr/include/csmith";

/// Many of csmith's programs never end. Nearly all others take a few milliseconds.
const NATIVE_CPU_SECONDS: u32 = 1;
const DEVICE_CPU_SECONDS: u32 = 300;

const KERNEL: &str = r#"#include <stdio.h>
#define printf(...) (0)
#include <stdint.h>
// Thousands of copies of it would take most of the time.
static __attribute__((noinline)) void transparent_crc(uint64_t, char *, int);
#include "csmith.h"
static uint32_t checksum;
#define platform_main_end(sum, is_verbose) (checksum = (sum))
#define main csmith_main
#include "program.c"
void kernel(uint64_t item, uint32_t *out) { csmith_main(), *out = checksum; }
"#;

#[derive(clap::Args)]
pub struct Sweep {
    /// csmith's seeds, with both ends
    #[arg(value_name = "FIRST..LAST", default_value = "1..350", value_parser = seeds)]
    seeds: RangeInclusive<u32>,
    /// The kernlift program to test, in place of this checkout's
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// More options for csmith
    #[arg(last = true)]
    options: Vec<String>,
}

fn seeds(text: &str) -> Result<RangeInclusive<u32>, String> {
    let range = text.split_once("..").and_then(|(first, last)| Some(first.parse().ok()?..=last.parse().ok()?));
    range.filter(|range| !range.is_empty()).ok_or_else(|| "expected seeds such as 1..20".into())
}

pub fn run(sweep: Sweep) {
    debian_install(&["csmith", "libcsmith-dev"]);
    let program = sweep.program.unwrap_or_else(|| {
        must(&mut cargo(&["build", "--quiet", "--package", "kernlift-cli", "--bin", "kernlift"]));
        target_folder().join("debug/kernlift")
    });
    let program = std::path::absolute(program).expect("the current folder exists");
    let (mut matched, mut skipped, mut failed) = (0, 0, 0);
    for seed in sweep.seeds {
        let folder = target_folder().join(format!("csmith/{seed}"));
        generate(&folder, seed, &sweep.options);
        match native_checksum(&folder).map(|checksum| check_devices(&program, &folder, checksum)) {
            None => {
                skipped += 1;
                println!("{seed}: skipped");
            }
            Some(Ok(())) => {
                matched += 1;
                println!("{seed}: matches");
            }
            Some(Err(error)) => {
                failed += 1;
                println!("{seed}: FAILS, and is kept in {}\n{error}", folder.display());
                continue;
            }
        }
        fs::remove_dir_all(folder).expect("the target folder is writable");
    }
    println!("{matched} match, {failed} fail, and {skipped} were skipped since they do not end natively");
    exit(i32::from(failed > 0));
}

fn generate(folder: &Path, seed: u32, options: &[String]) {
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(folder.join("kernel.c"), KERNEL))
        .expect("the target folder is writable");
    let own = ["--no-argc", "--seed", &seed.to_string(), "--output", "program.c"];
    output_of(Command::new("csmith").args(own).args(options).current_dir(folder));
}

fn native_checksum(folder: &Path) -> Option<u32> {
    output_of(Command::new(clang()).args(["-w", INCLUDE, "program.c", "-o", "native"]).current_dir(folder));
    let output = run_limited(NATIVE_CPU_SECONDS, &folder.join("native"), &[], folder);
    u32::from_str_radix(String::from_utf8_lossy(&output.stdout).trim().strip_prefix("checksum = ")?, 16).ok()
}

fn check_devices(program: &Path, folder: &Path, expected: u32) -> Result<(), String> {
    let step = |program: &Path, args: &[&str]| match run_limited(DEVICE_CPU_SECONDS, program, args, folder) {
        output if output.status.success() => Ok(()),
        output => Err(format!("{}: {}\n{}", args.join(" "), output.status, String::from_utf8_lossy(&output.stderr))),
    };
    let source = ["kernel.c", INCLUDE, "--map", "kernel"];
    step(program, &[&["build", "-o", "kernel.ptx"], &source[..]].concat())?;
    // Optimising would double the time of the sweep.
    step(&cuda_home().join("bin/ptxas"), &["-O0", "-arch", "sm_75", "kernel.ptx"])?;
    for (device, input) in [("cpu", &source[..]), ("ptx-sim", &["kernel.ptx"])] {
        step(
            program,
            &[&["run"], input, &["-n", "1", "--device", device, "--", "out=checksum.npy:uint32:1"]].concat(),
        )?;
        let array = fs::read(folder.join("checksum.npy")).map_err(|error| error.to_string())?;
        let checksum = u32::from_le_bytes(*array.last_chunk().ok_or("the output is empty")?);
        if checksum != expected {
            return Err(format!("{device} gives {checksum:X}, not {expected:X}"));
        }
    }
    Ok(())
}

/// The limit is on processor time, so a busy machine skips the same programs.
fn run_limited(seconds: u32, program: &Path, args: &[&str], folder: &Path) -> Output {
    let mut command = Command::new("prlimit");
    command.args([&format!("--cpu={seconds}"), "--core=0"]).arg(program).args(args).current_dir(folder);
    command.output().expect("prlimit starts")
}
