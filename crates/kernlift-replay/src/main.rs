//! The program of a pack: runs the cases and the benchmark that lie beside it. Given a case's folder, it runs that
//! case alone.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use kernlift::Device;
use kernlift_replay::{Recording, pack};
use wait_timeout::ChildExt;

const CASE_LIMIT: Duration = Duration::from_secs(60);
const BENCHMARK_LIMIT: Duration = Duration::from_secs(300);

fn main() -> ExitCode {
    let result = match env::args_os().nth(1) {
        // SAFETY: a pack's recordings are those of cases.
        Some(case) => Recording::load(case.as_ref()).and_then(|recording| unsafe { recording.check() }).map(|()| true),
        None => run_all(),
    };
    match result.inspect_err(|error| eprintln!("{error:#}")) {
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

/// Returns whether all passed.
fn run_all() -> Result<bool> {
    let program = env::current_exe()?;
    let in_pack = |name| program.with_file_name(name);
    let cases = fs::read_dir(in_pack(pack::CASES)).context("cannot read the folder of cases beside this program")?;
    let mut cases = cases.map(|case| Ok(case?.path())).collect::<Result<Vec<_>>>()?;
    cases.sort();

    for info in Device::list() {
        println!("{}: {} ({})", info.name, info.description, info.target);
    }
    let (mut passed, mut failed) = (0, 0);
    let mut count = |name: &Path, result: Result<()>| match result {
        Ok(()) => {
            passed += 1;
            println!("ok      {}", name.display());
        }
        Err(error) => {
            failed += 1;
            println!("FAILED  {}: {error:#}", name.display());
        }
    };
    count("a GPU opens".as_ref(), Device::open("cuda").map(drop).map_err(Into::into));
    // Each has a process of its own, since CUDA refuses all work after a crash, and a kernel may never end.
    for case in cases {
        count(case.file_name().unwrap_or_default().as_ref(), run(Command::new(&program).arg(&case), CASE_LIMIT));
    }
    println!("\nThe benchmark's native side is a baseline x86-64 build, not one for this processor.");
    let [benchmark, args @ ..] = pack::BENCHMARK.map(in_pack);
    count("benchmark".as_ref(), run(Command::new(benchmark).args(args), BENCHMARK_LIMIT));
    println!("\n{passed} passed, {failed} failed");
    Ok(failed == 0)
}

fn run(command: &mut Command, limit: Duration) -> Result<()> {
    let mut child = command.spawn()?;
    let Some(status) = child.wait_timeout(limit)? else {
        child.kill()?;
        child.wait()?;
        bail!("stopped after {} s", limit.as_secs());
    };
    ensure!(status.success(), "{status}");
    Ok(())
}
