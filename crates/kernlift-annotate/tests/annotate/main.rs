//! `kernlift annotate` and its wrappers, judged by the real compilers. `../README.md` describes the cases.
//!
//! The tests need a working folder and an environment of their own, so this program is also what they run.

mod cases;
mod mutations;
mod nesting;
mod nim;
mod opencl;
mod wrapper;

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use kernlift_annotate::Request;
use kernlift_test_tools::{clang, cuda_home};
use libtest_mimic::{Arguments, Trial};
use tempfile::TempDir;

type Program = fn() -> ExitCode;

const PROGRAMS: [(&str, Program); 3] = [
    ("kernlift-nvcc", kernlift_annotate::wrapper::nvcc),
    ("kernlift-hipcc", kernlift_annotate::wrapper::hipcc),
    ("annotate", annotate_in_place),
];

fn main() -> ExitCode {
    let own_name = PathBuf::from(env::args_os().next().unwrap());
    if let Some((_, program)) = PROGRAMS.iter().find(|(name, _)| own_name.ends_with(name)) {
        return program();
    }
    let mut trials = vec![
        trial("mutations::sources", mutations::sources),
        trial("nesting::past_the_limits", nesting::past_the_limits),
        trial("nesting::within_the_limits", nesting::within_the_limits),
        trial("nesting::lattice_of_includes", nesting::lattice_of_includes),
        trial("nesting::flags_that_include_themselves", nesting::flags_that_include_themselves),
        trial("nim::nvcc", nim::nvcc),
        trial("nim::hipcc", nim::hipcc),
        trial("old_libclang", cases::old_libclang),
        trial("saved_on_windows", cases::saved_on_windows),
        trial("opencl::darktable", opencl::darktable),
        trial("opencl::cut_short", opencl::cut_short),
        trial("wrapper::project", wrapper::project),
        trial("wrapper::refusal", wrapper::refusal),
        trial("wrapper::syntax_error", wrapper::syntax_error),
        trial("wrapper::unknown_standard", wrapper::unknown_standard),
    ];
    trials.extend(cases::names().into_iter().map(|name| trial(name.clone(), move || cases::check(&name))));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

/// Prints the messages, and fails if anything is refused.
fn annotate_in_place() -> ExitCode {
    let (mut request, mut words) = (Request::default(), env::args().skip(1));
    while let Some(word) = words.next() {
        match &*word {
            "--" => request.compiler_flags.extend(words.by_ref().map(Into::into)),
            "--exclude" => request.excluded.extend(words.next().map(Into::into)),
            "--macro-header" => request.macro_header = words.next().map(Into::into),
            "--drop-inline" => request.drop_inline = true,
            _ => request.files.push(word.into()),
        }
    }
    let Ok(outcome) = kernlift_annotate::annotate(&request).map_err(|error| println!("{error}")) else {
        return ExitCode::FAILURE;
    };
    outcome.warnings.iter().for_each(|warning| println!("{warning}\n"));
    outcome.changes.iter().for_each(|change| fs::write(&change.path, &change.new).unwrap());
    ExitCode::SUCCESS
}

/// A working folder, from which this program's other names and the compilers are on PATH.
struct Folder {
    work: TempDir,
    programs: TempDir,
}

impl Folder {
    fn new() -> Self {
        Self::named("mes données ")
    }

    fn named(prefix: &str) -> Self {
        clang();
        let (work, programs) = (TempDir::with_prefix(prefix).unwrap(), TempDir::new().unwrap());
        for (name, _) in PROGRAMS {
            symlink(env::current_exe().unwrap(), programs.path().join(name)).unwrap();
        }
        Self { work, programs }
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.work.path().join(name)
    }

    fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Whether the shell's `line` succeeds, and all that it prints.
    fn outcome(&self, line: &str) -> (bool, String) {
        let inherited = env::var_os("PATH").unwrap();
        let path =
            [self.programs.path().to_owned(), cuda_home().join("bin")].into_iter().chain(env::split_paths(&inherited));
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("exec 2>&1; {line}")])
            .current_dir(&self.work)
            .env("PATH", env::join_paths(path).unwrap());
        // pip puts CUDA's libraries where nvcc does not look.
        let output = shell.env("LIBRARY_PATH", cuda_home().join("lib")).env("HIP_PLATFORM", "amd").output().unwrap();
        (output.status.success(), String::from_utf8_lossy(&output.stdout).into_owned())
    }

    #[track_caller]
    fn succeeds(&self, line: &str) -> String {
        let (succeeded, output) = self.outcome(line);
        assert!(succeeded, "`{line}` failed:\n{output}");
        output
    }

    #[track_caller]
    fn fails(&self, line: &str, parts: &[&str]) {
        let (succeeded, output) = self.outcome(line);
        assert!(
            !succeeded && parts.iter().all(|part| output.contains(part)),
            "`{line}` should fail with {parts:?}:\n{output}"
        );
    }
}

fn tests_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}
