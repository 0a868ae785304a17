//! `cargo xtask opencl`.

use std::fs;
use std::path::Path;
use std::process::{Command, exit};

use kernlift_replay::RECORD_VARIABLE;
use kernlift_test_tools::opencl::{Runtime, SWEEP_VARIABLE};

use crate::{cargo, must, target_folder};

/// How the device starts to say that it lacks doubles or the like. Only Mesa's may.
const LACK: &str = "lacks what the code needs";

#[derive(clap::Args)]
pub struct Sweep {
    /// Only the cases and crates whose names hold this, and no examples
    filter: Option<String>,
}

/// The first runtime builds and records each case, and the others replay that.
pub fn run(Sweep { filter }: Sweep) {
    let folder = target_folder().join("opencl-sweep");
    let _ = fs::remove_dir_all(&folder);
    let test = |name, runtime: Runtime| {
        let mut test =
            cargo(&["test", "--quiet", "--package", "kernlift-cli", "--test", name, "--", "--include-ignored"]);
        test.envs(runtime.variables()).env(SWEEP_VARIABLE, "1");
        test
    };
    must(test("cases", Runtime::Pocl).args(&filter).env(RECORD_VARIABLE, &folder));
    must(&mut cargo(&["build", "--quiet", "--package", "kernlift-replay"]));
    let others = [Runtime::Pocl7, Runtime::Intel, Runtime::Oclgrind, Runtime::Rusticl, Runtime::Clover];
    let failures: usize = others.into_iter().map(|runtime| replay_all(&folder, runtime)).sum();
    for runtime in
        [Runtime::Pocl, Runtime::Pocl7, Runtime::Intel, Runtime::Oclgrind].into_iter().filter(|_| filter.is_none())
    {
        must(test("closures", runtime).arg("opencl::"));
    }
    exit(i32::from(failures > 0));
}

/// Returns how many failed.
fn replay_all(folder: &Path, runtime: Runtime) -> usize {
    let (variables, may_lack) = (runtime.variables(), matches!(runtime, Runtime::Rusticl | Runtime::Clover));
    let (mut passed, mut refused, mut failed) = (0, 0, 0);
    for case in fs::read_dir(folder).expect("a case was recorded").flatten() {
        let mut replay = Command::new("timeout");
        replay.arg("600").arg(target_folder().join("debug/kernlift-replay")).arg(case.path()).envs(variables.clone());
        let output = replay.output().expect("the replay starts");
        // Oclgrind's reports go there too.
        let messages = String::from_utf8_lossy(&output.stderr);
        if output.status.success() && (runtime != Runtime::Oclgrind || messages.is_empty()) {
            passed += 1;
        } else if may_lack && messages.contains(LACK) {
            refused += 1;
        } else {
            failed += 1;
            println!("{} on {runtime:?}: {}\n{messages}", case.file_name().display(), output.status);
        }
    }
    println!("{runtime:?}: {passed} passed, {refused} refused before the launch, {failed} failed");
    failed
}
