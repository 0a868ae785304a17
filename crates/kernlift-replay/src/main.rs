//! The program of a pack: runs the cases and the benchmark that lie beside it.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use kernlift::Device;
use kernlift_replay::{Recording, pack};
use rayon::prelude::*;
use wait_timeout::ChildExt;

const BENCHMARK_LIMIT: Duration = Duration::from_secs(300);

#[derive(Parser)]
struct Replay {
    /// A case's folder, to run only that, in this process
    case: Option<PathBuf>,
    /// Only the devices whose names start with this, and no benchmark
    #[arg(long)]
    device: Vec<String>,
    /// How long a case may take
    #[arg(long, default_value_t = 120)]
    seconds: u64,
}

fn main() -> ExitCode {
    let replay = Replay::parse();
    let result = match &replay.case {
        Some(case) => replay.run_one(case).map(|()| true),
        None => replay.run_all(),
    };
    match result.inspect_err(|error| eprintln!("{error:#}")) {
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

impl Replay {
    fn run_one(&self, case: &Path) -> Result<()> {
        let mut devices = Device::list();
        for name in &self.device {
            ensure!(devices.iter().any(|info| info.name.starts_with(name)), "there is no device `{name}`");
        }
        devices.retain(|info| self.device.is_empty() || self.device.iter().any(|name| info.name.starts_with(name)));
        // SAFETY: a pack's recordings are those of cases.
        unsafe { Recording::load(case)?.check_on(&devices) }
    }

    /// Returns whether all passed.
    fn run_all(&self) -> Result<bool> {
        let program = env::current_exe()?;
        let in_pack = |name| program.with_file_name(name);
        let cases =
            fs::read_dir(in_pack(pack::CASES)).context("cannot read the folder of cases beside this program")?;
        let mut cases = cases.map(|case| Ok(case?.path())).collect::<Result<Vec<_>>>()?;
        cases.sort();

        for info in Device::list() {
            println!("{}: {} ({})", info.name, info.description, info.target);
        }
        // Each has a process of its own, since CUDA refuses all work after a crash, and a kernel may never end.
        let run_case = |case: &PathBuf| {
            let mut command = Command::new(&program);
            command.arg(case).args(self.device.iter().flat_map(|name| ["--device", name]));
            let name = case.file_name().unwrap_or_default().display().to_string();
            report(&name, || run(&mut command, Duration::from_secs(self.seconds)))
        };
        let mut passes: Vec<bool> = cases.iter().par_bridge().map(run_case).collect();
        if self.device.is_empty() {
            passes.push(report("a GPU opens", || Ok(Device::open("cuda").map(|_| String::new())?)));
            let [benchmark, args @ ..] = pack::BENCHMARK.map(in_pack);
            passes.push(report("benchmark", || run(Command::new(benchmark).args(args), BENCHMARK_LIMIT)));
        }
        let passed = passes.iter().filter(|&&has_passed| has_passed).count();
        println!("\n{passed} passed, {} failed", passes.len() - passed);
        Ok(passed == passes.len())
    }
}

/// Returns whether the test passed.
fn report(name: &str, test: impl FnOnce() -> Result<String>) -> bool {
    let start = Instant::now();
    let result = test();
    match &result {
        Ok(printed) => print!("ok      {name} ({:.1} s)\n{printed}", start.elapsed().as_secs_f64()),
        Err(error) => println!("FAILED  {name}: {error:#}"),
    }
    result.is_ok()
}

/// Returns what the command printed.
fn run(command: &mut Command, limit: Duration) -> Result<String> {
    let mut log = tempfile::tempfile()?;
    let mut child = command.stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
    let Some(status) = child.wait_timeout(limit)? else {
        child.kill()?;
        child.wait()?;
        bail!("stopped after {} s", limit.as_secs());
    };
    let mut printed = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut printed)?;
    let printed = String::from_utf8_lossy(&printed).into_owned();
    ensure!(status.success(), "{status}\n{}", printed.trim_end());
    Ok(printed)
}
