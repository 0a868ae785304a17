//! Runs the cases in `tests/transcripts`. Each is one file: sources that start with `--- NAME`, then shell commands that
//! start with `$ `, each followed by what it prints. `KERNLIFT_BLESS=1` rewrites that output, and `KERNLIFT_CASE=TEXT`
//! runs only the cases with TEXT in their name.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

use crate::{Folder, Outcome};

const PRELUDE: &str = include_str!("../transcripts/prelude.sh");

#[test]
fn inputs() {
    run_all("inputs");
}

#[test]
fn refusals() {
    run_all("refusals");
}

#[test]
fn explanations() {
    run_all("explain");
}

fn run_all(kind: &str) {
    kernlift_test_tools::clang();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transcripts").join(kind);
    let mut cases: Vec<PathBuf> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    assert!(!cases.is_empty());
    cases.retain(|case| {
        case.file_name().unwrap().to_string_lossy().contains(&env::var("KERNLIFT_CASE").unwrap_or_default())
    });
    let cases = Mutex::new(cases);
    let next = || cases.lock().unwrap().pop();
    let failures: Vec<_> = thread::scope(|scope| {
        let work = || std::iter::from_fn(next).filter_map(|case| run(&case).err()).collect::<Vec<_>>();
        let workers: Vec<_> = (0..thread::available_parallelism().unwrap().get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn run(case: &Path) -> Result<(), String> {
    let text = fs::read_to_string(case).unwrap();
    let mut sections = text.split("\n$ ");
    let sources = sections.next().unwrap();
    let folder = Folder(tempfile::Builder::new().prefix("mes données, ").tempdir().unwrap());
    for file in sources.split("\n--- ").skip(1) {
        let (name, contents) = file.split_once('\n').unwrap_or((file, ""));
        folder.write(name, format!("{contents}\n"));
    }
    let (mut transcript, mut differences) = (sources.to_owned(), String::new());
    for section in sections {
        let (command, expected) = section.split_once('\n').unwrap_or((section, ""));
        let printed = shell(&folder, command);
        transcript += format!("\n$ {command}\n{printed}").trim_end();
        if printed.trim_end() != expected.trim_end() {
            differences += &format!("{}\n$ {command}\nexpected:\n{expected}\nprinted:\n{printed}\n", case.display());
        }
    }
    assert!(transcript.len() > sources.len(), "{} has no command", case.display());
    if env::var_os("KERNLIFT_BLESS").is_some() {
        fs::write(case, transcript + "\n").unwrap();
        return Ok(());
    }
    if differences.is_empty() { Ok(()) } else { Err(differences) }
}

/// Both streams, then the status unless it is 0.
fn shell(folder: &Folder, command: &str) -> String {
    let mut bash = Command::new("bash");
    bash.args(["-c", &format!("{PRELUDE}\n{command}")])
        .current_dir(&folder.0)
        .env("KERNLIFT", env!("CARGO_BIN_EXE_kernlift"));
    bash.env("PTXAS", kernlift_test_tools::cuda_home().join("bin/ptxas"));
    bash.env("KERNLIFT_NIM", kernlift_test_tools::nim());
    for variable in ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_TARGET_DIR", "KERNLIFT_CLANG"] {
        bash.env_remove(variable);
    }
    let Outcome { status, stdout, .. } = Outcome::of(&mut bash);
    let printed = String::from_utf8(stdout).unwrap();
    match status {
        Some(0) => printed,
        Some(status) => format!("{printed}[exit {status}]"),
        None => format!("{printed}[killed]"),
    }
}
