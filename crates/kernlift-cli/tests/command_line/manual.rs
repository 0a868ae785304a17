//! The `kernlift` commands of the README and the manual, run as they are written.
//!
//! A command finds the page's own listings that start with their file's name, the README's, and `manual_files`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use kernlift_test_tools::opencl::Runtime;
use kernlift_test_tools::{clang, cuda_home, hip_stand_in, nim, ptxas, run};

use crate::{Folder, Outcome};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

const ARRAYS: &str = "
for name, values in dict(x=np.ones(1024, 'f4'), node=np.zeros(1000, 'i4'), g=np.ones(1000), rhs=np.ones(1), amounts=np.ones(1000)).items():
    np.save(name, values)";

/// `nmodl.rs` runs these kernels, on the files that it makes for them.
const RUN_ELSEWHERE: &str = "kernlift run hh.cpp";

struct Step<'a> {
    line: &'a str,
    /// An excerpt of what it prints.
    shown: Vec<&'a str>,
}

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(name)).unwrap()
}

/// A synopsis, which has brackets or `SHELL`, is no step.
fn steps(page: &str) -> Vec<Step<'_>> {
    let (mut steps, mut is_output) = (Vec::<Step>::new(), false);
    for line in page.lines() {
        let code = line.strip_prefix("    ").or(line.starts_with("$ ").then_some(line)).unwrap_or_default();
        let command = code.trim_start_matches("$ ");
        if command.starts_with("kernlift ") || command.contains("&& kernlift ") {
            is_output = command != code;
            if !command.contains('[') && !command.contains("SHELL") && !command.starts_with(RUN_ELSEWHERE) {
                steps.push(Step { line: command, shown: Vec::new() });
            }
        } else if is_output && (line.is_empty() || line.starts_with("    ") || line.starts_with("error: ")) {
            steps.last_mut().unwrap().shown.push(line);
        } else {
            is_output = false;
        }
    }
    steps
}

/// Without indentation, branches of a tree, and figures.
fn words(line: &str) -> Vec<&str> {
    line.split(|it: char| it.is_whitespace() || it.is_ascii_digit() || "│├└─".contains(it))
        .filter(|word| !word.is_empty())
        .collect()
}

fn follow(text: &str) -> Folder {
    let folder = Folder::new();
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command_line/manual_files/.");
    run(Command::new("cp").arg("-r").arg(files).arg(folder.path("")));
    for block in [&page("README.md"), text].into_iter().flat_map(|text| text.split("```").skip(1).step_by(2)) {
        let (_, listing) = block.split_once('\n').unwrap();
        if let ["//" | "#", name] = listing.lines().next().unwrap().split(' ').collect::<Vec<_>>()[..] {
            folder.write(name, listing);
        }
    }
    folder.numpy(ARRAYS);
    hip_stand_in(folder.0.path());
    let programs = [Path::new(env!("CARGO_BIN_EXE_kernlift")).with_file_name(""), nim().with_file_name("")];
    let path = env::join_paths(programs.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    for Step { line, shown } in steps(text) {
        // Graphviz is too large for CI; `drawings.rs` has a test with it.
        let mut shell = Command::new("sh");
        shell.args(["-c", line.split(" | dot ").next().unwrap()]).current_dir(&folder.0);
        shell.env("PATH", &path).env("CUDA_HOME", cuda_home()).env("KERNLIFT_DEVICE", "cpu");
        shell.env("LD_LIBRARY_PATH", folder.path("")).env("KERNLIFT_HIP_GPUS", "gfx1100");
        let outcome = Outcome::of(shell.envs(Runtime::Pocl.variables()));
        let printed = String::from_utf8_lossy(&outcome.stdout) + &*outcome.stderr;
        let error = shown.iter().find(|line| line.starts_with("error: "));
        assert_eq!(outcome.status, Some(error.is_some().into()), "{line}\n{printed}");
        assert!(error.is_none_or(|error| printed.trim_end() == *error), "{line}\n{printed}");
        let mut printed_lines = printed.lines().map(words);
        for wanted in shown.into_iter().filter(|line| !line.is_empty()) {
            assert!(printed_lines.any(|given| given == words(wanted)), "{line}\nlacks `{wanted}`:\n{printed}");
        }
    }
    folder
}

#[test]
fn the_readmes_commands_do_what_it_says() {
    let folder = follow(&page("README.md"));
    ptxas(&folder.path("decay.ptx"), "sm_90").unwrap();
    let ulps = "abs(np.load('y.npy').view('i4') - np.exp(-0.5 * np.arange(200)).astype('f4').view('i4')).max()";
    assert_eq!(folder.numpy(&format!("print({ulps} <= 1)")), "True");
}

#[test]
fn the_manuals_commands_run_and_print_what_it_shows() {
    clang();
    let names = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|file| file.unwrap().file_name());
    let pages = names.map(|name| page(&format!("docs/{}", name.display())));
    let pages: Vec<_> = pages.filter(|text| !steps(text).is_empty()).collect();
    assert!(pages.len() >= 11, "only {} pages have commands", pages.len());
    pages.iter().for_each(|text| drop(follow(text)));
}
