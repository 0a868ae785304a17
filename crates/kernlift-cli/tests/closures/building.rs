//! Commands, settings and rebuilds.

use std::fs;
use std::path::PathBuf;

use kernlift::Bundle;
use kernlift_test_tools::{cuda_stand_in, ptxas};

use crate::DEVICES;
use crate::package::{Outcome, Package, checkout};

const PROGRAM: &str = r#"
fn main() -> kernlift::Result<()> {
    let device = kernlift::Device::default()?;
    let (input, sigma) = (device.upload(&[2.0f32])?, 4.0);
    let out = device.map(&input, move |x| weights::weight(x, sigma))?;
    let sum = device.map(0..1, |i: usize| input[i] + 1.0)?;
    assert!(cfg!(configured));
    let theirs = launching::apply(&device, &[-3.0], weights::curve("double"))?;
    println!("{} {} {} first", out[0], sum[0], theirs[0]);
    Ok(())
}
"#;

fn bundle(path: &PathBuf) -> Bundle {
    Bundle::from_bytes(&fs::read(path).unwrap()).unwrap()
}

pub fn runtime_tests(name: &str, more: &str) -> Package {
    let tests = checkout().join("crates/kernlift/tests/closures/main.rs");
    Package::new(name, &format!("[[test]]\nname = {name:?}\npath = {tests:?}\n{more}"))
}

#[test]
fn the_runtimes_own_tests_pass_on_each_device_and_ptxas_takes_their_code() {
    let package = runtime_tests("api", "");
    for device in DEVICES {
        assert!(package.cargo_on(device, &["test"]).success().contains("captures::a_closure_may_allocate ... ok"));
    }
    for bundle in package.bundles().iter().map(bundle) {
        fs::write(package.path("all.ptx"), &bundle.code[0].bytes).unwrap();
        ptxas(&package.path("all.ptx"), "sm_75").unwrap();
    }
}

#[test]
fn only_what_changed_is_compiled_again() {
    let package = Package::with_libraries("edited", "");
    package.write("src/main.rs", PROGRAM);
    let run = |expected: &str| {
        assert_eq!(package.cargo(&["run"]).success(), expected);
        let newest = package.bundles().pop().unwrap();
        let names = bundle(&newest).manifest.entries.into_iter().map(|entry| entry.name).collect::<Vec<_>>();
        (newest.metadata().unwrap().modified().unwrap(), names)
    };
    let first = run("0.5 3 -6 first\n");
    package.edit(
        "src/main.rs",
        "first\", out[0], sum[0], theirs[0]",
        "{}\", out[0], sum[0], theirs[0], \"second\".to_uppercase()",
    );
    assert_eq!(run("0.5 3 -6 SECOND\n"), first);
    package.edit("src/main.rs", "+ 1.0", "+ 5.0");
    assert_eq!(run("0.5 7 -6 SECOND\n").1, ["main::{closure#1}"]);
    package.edit("weights/lib.rs", "1.0 / (", "3.0 / (");
    assert!(!run("1.5 7 -6 SECOND\n").1.contains(&"main::{closure#1}".into()));
}

#[test]
fn a_closure_that_only_moved_is_reused_and_its_faults_have_the_new_lines() {
    let package = Package::new("moved", "");
    let program = r#"fn main() {
        let (device, table) = (kernlift::Device::default().unwrap(), [1u8; 2]);
        // above
        for items in [2..3, 3..4] {
            let results = device.map(items, |i: usize| if i == 2 { table[i] } else { table[..i][0] });
            let Err(kernlift::Error::Fault(fault)) = results.unwrap().to_vec() else { panic!() };
            print!("{} ", fault.location.unwrap().line);
        }
        // below
    }"#;
    let run = |source: &str, expected: &str| {
        package.write("src/main.rs", source);
        assert_eq!(package.cargo(&["run"]).success(), expected);
        package.bundles()
    };
    let first = run(program, "5 5 ");
    assert_eq!(run(&program.replace("// above", "print!(\"a \");\n\n"), "a 7 7 "), first);
    assert_ne!(run(&program.replace(" else { table", "\nelse { table"), "5 6 "), first);

    let reader = "print!(\"{}\", device.map(0..1, |_| std::panic::Location::caller().line()).unwrap()[0]);";
    run(&program.replace("// below", reader), "5 5 9");
    run(&program.replace("// below", &format!("\n{reader}")), "5 5 10");
}

#[test]
fn a_launch_returns_before_it_has_run_and_an_unasked_fault_is_printed() {
    let package = Package::new("queued", "");
    let program = r#"
        use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

        fn main() -> kernlift::Result<()> {
            let (device, flag) = (kernlift::Device::open("cpu")?, AtomicU32::new(0));
            let mut shared = unsafe { device.wrap::<u32>(flag.as_ptr() as u64, 1) }?;
            let seen = device.map((0..1, shared.atomics()), |(_, flag)| {
                flag[0].store(1, SeqCst);
                (0..u32::MAX).any(|_| flag[0].load(SeqCst) == 2)
            })?;
            while flag.compare_exchange(1, 2, SeqCst, SeqCst).is_err() {
                std::thread::yield_now();
            }
            assert!(seen[0]);
            device.for_each(0..2, |i| if i == 0 { println!("at the end") } else { panic!("unseen") })
        }"#;
    package.write("src/main.rs", program);
    let outcome = package.cargo(&["run"]);
    assert!(outcome.stderr.contains("nothing waited for its result: item 1 failed"), "{}", outcome.stderr);
    assert_eq!(outcome.success(), "at the end\n");
}

#[test]
fn a_librarys_tests_doctests_and_benchmarks_launch() {
    let package = Package::with_libraries("member", "");
    package.write("src/lib.rs", "");
    let report = package.cargo(&["test", "--package=member-launching"]).success();
    assert_eq!(report.matches("1 passed").count(), 2, "{report}");
    let report = package.cargo(&["bench", "--profile=dev", "--package=member-launching", "--bench=bench"]).success();
    assert_eq!(report, "measured [16, 32]\n");
}

#[test]
#[ignore = "links a program for each setting"]
fn the_manifest_and_the_flags_choose_targets_math_heap_and_stack() {
    let package = Package::new("settings", "");
    let program = r#"
        fn depth(n: u32) -> u32 {
            if n == 0 { 0 } else { std::hint::black_box(depth(n - 1)) + 1 }
        }

        fn main() {
            let device = kernlift::Device::default().unwrap();
            let work = |n| (depth(n), (n as f32).exp(), Vec::<u8>::with_capacity(2 << 20).leak().as_ptr().addr());
            match device.map(&[2000], work).and_then(|results| results.to_vec()) {
                Ok(results) => println!("{} on {}", results[0].0, device.info().name),
                Err(error) => println!("{error}"),
            }
        }"#;
    package.write("src/main.rs", program);
    let run = |table: &str, flags: &[&str]| {
        package.set_manifest(&format!("[package.metadata.kernlift]\n{table}"));
        package.cargo(&[&["run"], flags].concat())
    };
    let code = || {
        let codes = bundle(&package.bundles().pop().unwrap()).code;
        let is_approximate = String::from_utf8_lossy(&codes[0].bytes).contains("ex2.approx");
        (codes.iter().map(|code| code.target.to_string()).collect::<Vec<_>>().join(" "), is_approximate)
    };

    assert!(run("targets = ['sm_80']\nmath = 'approx'", &[]).success().contains("stack"));
    assert_eq!(code(), ("sm_80".into(), true));
    assert!(package.cargo_on("cpu", &["run"]).success().contains("to `targets` in `[package.metadata.kernlift]`"));
    let roomy = "targets = ['sm_80']\nmath = 'approx'\nstack = '400K'\nheap = 1000000";
    let printed = run(roomy, &[]).success();
    assert!(printed.contains("the heap has 1000000 bytes"), "{printed}");
    let flags = ["run", "--heap", "8M", "--gpu=sm_75", "--math", "software"];
    assert_eq!(package.cargo(&flags).success(), "2000 on ptx-sim\n");
    assert_eq!(code(), ("sm_75".into(), false));

    let mut by_default = package.command(&flags);
    by_default.env_remove("KERNLIFT_DEVICE").env("LD_LIBRARY_PATH", cuda_stand_in());
    assert_eq!(Outcome::of(&mut by_default).success(), "2000 on cuda:0\n");

    for (table, message) in [("target = []", "unknown field `target`"), ("math = 'fast'", "`fast` is not a math mode")]
    {
        assert!(run(table, &[]).failure().contains(message), "{table}");
    }
    assert!(package.cargo(&["run", "--gpu", "sm_1"]).failure().contains("`sm_1` is not a target"));
    assert!(package.cargo(&["doc"]).failure().contains("build, run, test or bench"));
}

#[test]
fn the_readme_opens_with_a_program_that_prints_what_it_says() {
    let readme = fs::read_to_string(checkout().join("README.md")).unwrap();
    let block = |language: &str| readme.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let package = Package::new("readme", "");
    package.write("src/main.rs", block("rust"));
    let (command, printed) = block("console").split_once('\n').unwrap();
    assert!(command.starts_with("$ cargo kernlift run"));
    for device in DEVICES {
        assert_eq!(package.cargo_on(device, &["run"]).success(), printed);
    }
}

#[test]
#[ignore = "builds the runtime again"]
fn tests_and_doctests_pass_in_release() {
    let (tests, libraries) = (runtime_tests("released_api", ""), Package::with_libraries("released_member", ""));
    libraries.write("src/lib.rs", "");
    for device in DEVICES {
        tests.cargo_on(device, &["test", "--release"]).success();
        libraries.cargo_on(device, &["test", "--release", "--package=released_member-launching"]).success();
    }
}

/// Only the workspace's own crates are optimised, which saves most of the time.
fn run_with_profile(name: &str, settings: &str, flags: &str) {
    let profile = format!("[profile.{name}]\ninherits = 'release'\npackage.'*'.opt-level = 0\n{settings}");
    let package = Package::with_libraries(name, &profile);
    package.write("src/main.rs", PROGRAM);
    for device in DEVICES {
        let mut command = package.command(&["run", "--profile", name]);
        command.env("KERNLIFT_DEVICE", device).env("RUSTFLAGS", format!("--cfg=configured {flags}"));
        assert_eq!(Outcome::of(&mut command).success(), "0.5 3 -6 first\n");
    }
}

#[test]
#[ignore = "builds the runtime again"]
fn closures_survive_fat_lto_stripping_and_aborting() {
    run_with_profile("fat", "lto = true\ncodegen-units = 1\nstrip = true\npanic = 'abort'", "-Ctarget-cpu=native");
}

#[test]
#[ignore = "builds the runtime again"]
fn closures_survive_thin_lto_and_the_users_linker() {
    let flags = "-Clinker=gcc -Clink-arg=-fuse-ld=bfd";
    run_with_profile("thin", "lto = 'thin'\nopt-level = 's'\nincremental = true", flags);
}
