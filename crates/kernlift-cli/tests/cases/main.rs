//! Runs each file of `tests/cases` natively and on every device present, and compares what they give.

mod case;
mod native;

use std::fs;
use std::path::Path;

use kernlift::{Device, Error, Fault, Kernel, Target};
use kernlift_compiler::{EntryRequest, Options, Program, Sources};
use libtest_mimic::{Arguments, Trial};

use case::{Case, ExpectedFault, ITEMS};
use native::{Native, Outcome};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases");

fn main() {
    let mut paths: Vec<_> =
        fs::read_dir(Path::new(CASES).canonicalize().unwrap()).unwrap().map(|file| file.unwrap().path()).collect();
    paths.retain(|path| !path.ends_with("README.md"));
    paths.sort();
    let trial = |path: &std::path::PathBuf| {
        let case = Case::read(path);
        Trial::test(path.file_name().unwrap().to_string_lossy(), move || {
            test(&case);
            Ok(())
        })
    };
    libtest_mimic::run(&Arguments::from_args(), paths.iter().map(trial).collect()).exit();
}

/// A case's kernel, loaded on one device.
struct Loaded {
    /// Says which build and which device this is.
    name: String,
    device: Device,
    kernel: Kernel,
}

fn test(case: &Case) {
    let folder = tempfile::tempdir().unwrap();
    let native = Native::build(case, folder.path());
    let mut all = load_everywhere("source", &case.path, None, folder.path());
    all.extend(load_everywhere("width 1", &case.path, Some(1), folder.path()));
    for flags in &case.prebuilt {
        all.extend(load_everywhere(flags, &native::prebuild(case, flags, folder.path()), None, folder.path()));
    }

    for expected in &case.faults {
        let input = case.input(expected.selector);
        let outcome = native.run(case, &input);
        check_native_fault(case, expected, &outcome);
        for loaded in &all {
            let (output, fault) = loaded.launch(case, &input);
            let name = format!("{}, fault {}", loaded.name, expected.selector);
            check_fault(&name, case, expected, &fault.unwrap_or_else(|| panic!("{name}: nothing failed")), &outcome);
            // The failing item's own stores count too.
            let written = (expected.item as usize + 1) * case.words;
            compare(&name, case, &output[..written], &outcome.output[..written], case.ulps);
        }
    }

    // After the faults, which must have left each device usable.
    let input = case.input(0);
    let outcome = native.run(case, &input);
    assert_eq!(outcome.failed_item, None, "native code failed: {}", outcome.printed);
    let mut first = None;
    for loaded in &all {
        let (output, fault) = loaded.launch(case, &input);
        assert_eq!(fault, None, "{}", loaded.name);
        compare(&format!("{} and native", loaded.name), case, &output, &outcome.output, case.ulps);
        compare(&format!("{} and {}", loaded.name, all[0].name), case, &output, first.get_or_insert(output.clone()), 0);
    }
}

/// With a `vector_width`, only on the CPU.
fn load_everywhere(build: &str, path: &Path, vector_width: Option<u32>, folder: &Path) -> Vec<Loaded> {
    let (mut sources, mut options) = (Sources::default(), Options::default());
    sources.paths.push(path.to_owned());
    options.vector_width = vector_width;
    let program = Program::lift(&sources, &[EntryRequest::Map("kernel".into())], &options);
    let program = program.unwrap_or_else(|error| panic!("{build}:\n{error}"));

    let devices =
        Device::list().into_iter().filter(|info| vector_width.is_none() || matches!(info.target, Target::Cpu(_)));
    let load = |info: kernlift::DeviceInfo| {
        let name = format!("{build} on {}", info.name);
        let bundle = program.bundle(&[info.target]).unwrap_or_else(|error| panic!("{name}:\n{error}"));
        if let Target::Nvidia(_) = info.target {
            let (ptx, file) = (bundle.standalone_ptx(&bundle.code[0]), folder.join("kernel.ptx"));
            fs::write(&file, &ptx).unwrap();
            assert!(!fs::read_to_string(&file).unwrap().contains(".extern"), "{name}: the PTX does not stand alone");
            kernlift_test_tools::ptxas(&file, &info.target.to_string())
                .unwrap_or_else(|error| panic!("{name}:\n{error}"));
        }
        let device = Device::open(&info.name).unwrap();
        // SAFETY: the bundle was just built from one of our cases.
        let module = unsafe { device.load(&bundle) }.unwrap_or_else(|error| panic!("{name}:\n{error}"));
        Loaded { name, device, kernel: module.kernel("kernel").unwrap() }
    };
    devices.map(load).collect()
}

impl Loaded {
    fn launch(&self, case: &Case, input: &[u64]) -> (Vec<u64>, Option<Fault>) {
        let input = self.device.upload(input).unwrap();
        let output = self.device.zeroed::<u64>(ITEMS * case.words).unwrap();
        // SAFETY: a case reads only the input, and each item writes only its own words.
        let fault = match unsafe { self.kernel.launch_map(ITEMS as u64, &[(&input).into(), (&output).into()]) } {
            Ok(_) => None,
            Err(Error::Fault(fault)) => Some(fault),
            Err(error) => panic!("{}: {error}", self.name),
        };
        (output.to_vec().unwrap(), fault)
    }
}

fn check_native_fault(case: &Case, expected: &ExpectedFault, native: &Outcome) {
    let name = format!("{} natively, fault {}", case.path.display(), expected.selector);
    assert_eq!(native.failed_item, Some(expected.item), "{name}: {}", native.printed);
    for part in expected.native_parts() {
        assert!(native.printed.contains(part), "{name}: `{part}` is not in:\n{}", native.printed);
    }
}

fn check_fault(name: &str, case: &Case, expected: &ExpectedFault, fault: &Fault, native: &Outcome) {
    let location = fault.location.as_ref().unwrap_or_else(|| panic!("{name}: {fault} has no location"));
    assert_eq!(
        (fault.item, Path::new(&location.file).file_name(), location.line, &fault.message),
        (expected.item, case.path.file_name(), expected.line, &expected.message()),
        "{name}"
    );
    if native.printed.contains("panicked at") {
        assert!(native.printed.contains(&format!("panicked at {location}:")), "{name}: {fault}\n{}", native.printed);
    }
}

fn compare(name: &str, case: &Case, given: &[u64], wanted: &[u64], ulps: u64) {
    if let Some(at) = given.iter().zip(wanted).position(|(given, wanted)| given.abs_diff(*wanted) > ulps) {
        let (item, word) = (at / case.words, at % case.words);
        panic!("{name} differ in word {word} of item {item}: {:#x} and {:#x}", given[at], wanted[at]);
    }
}
