//! A pack's program, on a pack of one case, with no PATH and the stand-in for the driver.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use kernlift::{CpuLevel, Target};
use kernlift_compiler::{EntryRequest, Options, Program, Sources};
use kernlift_replay::{Build, Fault, Launch, Recording, Shape, pack};
use kernlift_test_tools::{clang, cuda_stand_in};

const SOURCE: &str = "void kernel(long i, const unsigned long *in, unsigned long *out) {
    if (in[i] == 0) __builtin_trap();
    out[i] = 2 * in[i];
}";

/// Returns the status, and all that was printed.
fn run(gpus: &str, benchmark: &str, alter: impl FnOnce(&mut Recording)) -> (Option<i32>, String) {
    clang();
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("twice.c"), SOURCE).unwrap();
    let mut sources = Sources::default();
    sources.paths.push(path("twice.c"));
    let program = Program::lift(&sources, &[EntryRequest::Map("kernel".into())], &Options::default()).unwrap();
    let bundle = program.bundle(&[Target::Nvidia(75), Target::Cpu(CpuLevel::Sse)]).unwrap();

    let fault = Fault { item: 1, file: "twice.c".into(), line: 2, location: None, message: "trapped".into() };
    let launch = |name: &str, input: &[u64], output: &[u64], fault| {
        let (name, input, output) = (name.into(), input.into(), output.into());
        Launch { name, shape: Shape::Items(2), input, output, printed: Default::default(), fault }
    };
    let launches = vec![launch("bad", &[3, 0], &[6], Some(fault)), launch("good", &[3, 4], &[6, 8], None)];
    let builds = vec![Build { name: "source".into(), bundle }];
    let mut recording = Recording { words: 1, ulps: 0, builds, launches };
    alter(&mut recording);
    recording.save(&path(pack::CASES).join("twice.c")).unwrap();

    fs::hard_link(env!("CARGO_BIN_EXE_kernlift-replay"), path("run")).unwrap();
    fs::create_dir(path(pack::BENCHMARK[0]).parent().unwrap()).unwrap();
    symlink(benchmark, path(pack::BENCHMARK[0])).unwrap();
    let mut command = Command::new(path("run"));
    command.env_clear().env("PATH", "").env("LD_LIBRARY_PATH", cuda_stand_in()).env("KERNLIFT_STAND_IN_GPUS", gpus);
    command.envs([kernlift_test_tools::NO_OPENCL]);
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8([output.stderr, output.stdout].concat()).unwrap())
}

#[track_caller]
fn assert_one_failure((status, printed): (Option<i32>, String), cause: &str) {
    assert!(status == Some(1) && printed.contains(cause) && printed.ends_with("\n2 passed, 1 failed\n"), "{printed}");
}

#[test]
fn a_sound_pack_passes() {
    let (status, printed) = run("75", "/bin/true", |_| {});
    assert!(status == Some(0) && printed.ends_with("\n3 passed, 0 failed\n"), "{printed}");
}

#[test]
fn a_missing_gpu_or_a_failed_benchmark_counts() {
    assert_one_failure(run("", "/bin/true", |_| {}), "FAILED  a GPU opens");
    assert_one_failure(run("75", "/bin/false", |_| {}), "FAILED  benchmark");
}

#[test]
fn any_altered_expectation_fails() {
    let fails = |cause, alter: fn(&mut [Launch])| {
        assert_one_failure(run("75", "/bin/true", |recording| alter(&mut recording.launches)), cause);
    };
    fn fault(launches: &mut [Launch]) -> &mut Fault {
        launches[0].fault.as_mut().unwrap()
    }
    fails("on cuda:0: good differs from native code: word 0 of item 1 is 0x8, not 0x9", |all| all[1].output[1] = 9);
    fails("on cuda:0: bad differs from native code", |all| all[0].output[0] = 7);
    fails("on cuda:0: bad: nothing failed", |all| all[0].input[1] = 1);
    fails("on cuda:0: good: item 0 failed", |all| all[1].input[0] = 0);
    fails("should be `item 0 failed at twice.c:2: trapped`", |all| fault(all).item = 0);
    fails("should be `item 1 failed at twice.c:3: trapped`", |all| fault(all).line = 3);
    fails("should be `item 1 failed at other.c:2: trapped`", |all| fault(all).file = "other.c".into());
    fails("should be `item 1 failed at twice.c:2:99: trapped`", |all| {
        fault(all).location = Some("twice.c:2:99".into())
    });
    fails("should be `item 1 failed at twice.c:2: aborted`", |all| fault(all).message = "aborted".into());
}
