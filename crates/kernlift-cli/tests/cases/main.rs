//! Runs each file of `tests/cases`, `tests/large` and `tests/crates` natively and on every device present, and compares
//! what they give.

mod amd;
mod case;
mod native;
mod nim;
mod opencl;

use std::collections::BTreeSet;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use kernlift::{Bundle, Device, Target};
use kernlift_compiler::{Program, TargetRequest};
use kernlift_replay::{Build, Fault, Launch, RECORD_VARIABLE, Recording, TARGETS_VARIABLE};
use libtest_mimic::{Arguments, Trial};

use case::{Case, ExpectedFault};
use native::Native;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests");

/// Each with whether its cases run only when asked for.
const FOLDERS: [(&str, bool); 5] =
    [("cases", false), ("large", true), ("crates/quick", false), ("crates/main", true), ("crates/more", true)];

const LARGE_CODE_BYTES: usize = 100_000;

fn main() {
    if env::var_os(TARGETS_VARIABLE).is_none() {
        have_a_cuda_device();
        opencl::have_a_device();
    }
    nim::have_a_compiler();
    let trial = |(case, is_ignored): (Case, bool)| {
        Trial::test(case.name(), move || test(&case).map_err(|error| format!("{error:#}").into()))
            .with_ignored_flag(is_ignored)
    };
    let cases = FOLDERS.iter().flat_map(|&(folder, is_ignored)| cases_in(folder).map(move |case| (case, is_ignored)));
    let mut trials: Vec<_> = cases.map(trial).collect();
    for case in ["cases", "large"].into_iter().flat_map(cases_in).filter(|case| !amd::targets(case).is_empty()) {
        trials.push(Trial::test(format!("amd::{}", case.name()), move || Ok(amd::test(&case)?)));
    }
    trials.push(Trial::test("amd::every_kind_of_argument", || Ok(amd::every_kind_of_argument()?)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn cases_in(folder: &str) -> impl Iterator<Item = Case> {
    let folder = Path::new(TESTS).join(folder).canonicalize().unwrap();
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_none_or(|extension| extension != "md" && extension != "h"));
    paths.retain(|path| !path.ends_with("Cargo.toml") && !path.ends_with("lib.rs"));
    paths.sort();
    paths.into_iter().map(|path| Case::read(&path))
}

/// Without a GPU, starts again with the stand-in for its driver.
fn have_a_cuda_device() {
    let Err(error) = Device::open("cuda") else { return };
    let stand_in = kernlift_test_tools::cuda_stand_in();
    assert!(env::var_os("LD_LIBRARY_PATH").is_none_or(|path| path != stand_in), "{error}");
    let mut again = Command::new(env::current_exe().unwrap());
    panic!("cannot start again: {}", again.args(env::args_os().skip(1)).env("LD_LIBRARY_PATH", stand_in).exec());
}

fn test(case: &Case) -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    case.packages.iter().for_each(|package| kernlift_test_tools::debian_install(&[package]));
    let only_recorded = recorded_targets(case);
    let targets = only_recorded.clone().unwrap_or_else(|| {
        let present = Device::list().into_iter().map(|info| info.target);
        present.filter(|&target| target != Target::OpenCl || case.is_for_opencl).collect()
    });
    // These come first, since native code links the dependencies that they build.
    let builds = builds(case, &targets, folder.path());
    let recording = Recording {
        words: case.words,
        ulps: case.ulps,
        launches: launches(case, &Native::build(case, folder.path())),
        builds,
    };
    if let Some(saved_in) = env::var_os(RECORD_VARIABLE) {
        recording.save(&Path::new(&saved_in).join(case.name()))?;
    }
    if only_recorded.is_some() {
        return Ok(());
    }
    recording.builds.iter().for_each(|build| assemble(&build.name, &build.bundle, folder.path()));
    // SAFETY: the bundles were just built from a case.
    unsafe { recording.check_on(&Device::list()) }
}

/// Where native code gives only nearly the same, `cpu` is there for the exact bits.
fn recorded_targets(case: &Case) -> Option<BTreeSet<Target>> {
    let named = |name: &str| name.parse::<TargetRequest>().unwrap().bundled();
    let names = env::var(TARGETS_VARIABLE).ok()?;
    Some(names.split_whitespace().chain((case.ulps > 0).then_some("cpu-sse")).flat_map(named).collect())
}

/// Those that fault come first, and must leave each device usable.
fn launches(case: &Case, native: &Native) -> Vec<Launch> {
    let succeeding = case.shapes.iter().enumerate().map(|(index, &shape)| {
        let input = case.input(0);
        let native::Outcome { output, failed_item, printed } = native.run(case, shape, &input);
        assert_eq!(failed_item, None, "native code failed: {}", printed[1]);
        Launch { name: format!("launch {}", index + 1), shape, input, output, printed, fault: None }
    });
    case.faults.iter().map(|expected| failing_launch(case, native, expected)).chain(succeeding).collect()
}

fn failing_launch(case: &Case, native: &Native, expected: &ExpectedFault) -> Launch {
    let (name, shape, input) = (format!("fault {}", expected.selector), case.shapes[0], case.input(expected.selector));
    let native::Outcome { mut output, failed_item, printed: [standard_output, printed] } =
        native.run(case, shape, &input);
    assert_eq!(failed_item, Some(expected.item), "{name}, natively: {printed}");
    for part in expected.native_parts() {
        assert!(printed.contains(part), "{name}, natively: `{part}` is not in:\n{printed}");
    }
    // The failing item's own stores count too. In a block, every thread's may depend on the one that failed.
    output.truncate(if case.is_map() { (expected.item as usize + 1) * case.words } else { 0 });
    let location = printed.split_once("panicked at ").map(|(_, rest)| rest.split_once(":\n").unwrap().0.to_owned());
    let (item, line) = (expected.item, expected.line);
    let fault = Fault { item, file: case.name(), line, location, message: expected.message() };
    Launch { name, shape, input, output, printed: [standard_output, String::new()], fault: Some(fault) }
}

fn builds(case: &Case, targets: &BTreeSet<Target>, folder: &Path) -> Vec<Build> {
    let lift = |name: &str, path: &Path| case.lift(path).unwrap_or_else(|error| panic!("{name}:\n{error}"));
    let build = |name: &str, program: &Program, cpu_only: bool| {
        let targets: Vec<_> =
            targets.iter().copied().filter(|target| !cpu_only || matches!(target, Target::Cpu(_))).collect();
        let bundle = program.bundle(&targets).unwrap_or_else(|error| panic!("{name}:\n{error}"));
        Build { name: name.to_owned(), bundle }
    };
    let mut program = lift("source", &case.path);
    let mut all = vec![build("source", &program, false)];
    let for_cpu = all[0].bundle.code.iter().filter(|code| matches!(code.target, Target::Cpu(_)));
    let is_scalar = for_cpu.flat_map(|code| &code.needs).all(|needs| needs.lanes == 1);
    let has_widths = targets.iter().any(|target| matches!(target, Target::Cpu(_)));
    let widths: &[u32] = match (case.is_map(), is_scalar) {
        // Widening such a program takes too long.
        (true, true) if all[0].bundle.code.iter().any(|code| code.bytes.len() > LARGE_CODE_BYTES) => &[],
        (true, true) => &[8],
        (true, false) => &[1],
        (false, true) => &[4, 64],
        (false, false) => &[1, 4, 64],
    };
    for &width in widths.iter().filter(|_| has_widths) {
        program.set_vector_width(Some(width));
        all.push(build(&format!("width {width}"), &program, true));
    }
    for flags in &case.prebuilt {
        all.push(build(flags, &lift(flags, &native::prebuild(case, flags, folder)), false));
    }
    all
}

fn assemble(name: &str, bundle: &Bundle, folder: &Path) {
    for code in bundle.code.iter().filter(|code| matches!(code.target, Target::Nvidia(_))) {
        let (ptx, file) = (String::from_utf8(bundle.standalone_ptx(code)).unwrap(), folder.join("kernel.ptx"));
        // Dynamic shared memory is declared so, and needs no linker.
        let is_missing = |line: &str| line.contains(".extern") && !line.starts_with(".extern .shared");
        assert!(!ptx.lines().any(is_missing), "{name}: the PTX does not stand alone");
        fs::write(&file, ptx).unwrap();
        kernlift_test_tools::ptxas(&file, &code.target.to_string()).unwrap_or_else(|error| panic!("{name}:\n{error}"));
    }
}
