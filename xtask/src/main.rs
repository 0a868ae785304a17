//! The project's chores.

mod amd;
mod bench;
mod closure_bench;
mod closures;
mod crates;
mod csmith;
mod gpu_pack;
mod install;
mod opencl;
mod python;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;

#[derive(Parser)]
enum Chore {
    /// Links every case for all of AMD's targets, and compares its arguments with hipcc's
    Amd,
    /// Measures kernlift's code and its compiling against their peers
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true)]
        flags: Vec<String>,
    },
    /// Times closures' launches and rebuilds
    BenchClosures,
    /// Runs the tests of `cargo kernlift` that CI leaves out: settings, release builds, LTO and all variants
    Closures,
    /// Runs the cases for the published crates that CI leaves out
    Crates,
    /// Checks that random C programs give their native checksum on `cpu` and `ptx-sim`
    Csmith(csmith::Sweep),
    /// Makes a folder that runs all cases and the benchmark on a machine with only the NVIDIA driver
    GpuPack(gpu_pack::Contents),
    /// Installs from packages and from git, outside the checkout, and runs the README's programs with each
    Install,
    /// Runs all cases, crates and examples on each OpenCL runtime, and on Oclgrind
    Opencl(opencl::Sweep),
    /// Builds the Python wheel, installs it into a new environment, and runs the example there
    Python(python::Trial),
}

fn main() {
    match Chore::parse() {
        Chore::Amd => amd::run(),
        Chore::Bench { flags } => bench::run(&flags),
        Chore::BenchClosures => closure_bench::run(),
        Chore::Closures => closures::run(),
        Chore::Crates => crates::run(),
        Chore::Csmith(sweep) => csmith::run(sweep),
        Chore::GpuPack(contents) => gpu_pack::run(&contents),
        Chore::Install => install::run_trials(),
        Chore::Opencl(sweep) => sweep.run(),
        Chore::Python(trial) => trial.run(),
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

fn target_folder() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), |folder| root().join(folder))
}

fn cargo(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root()).args(args);
    command
}

/// Shows the command's output, and exits as it does if it fails.
fn must(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    if !status.success() {
        std::process::exit(status.code().unwrap_or(1));
    }
}
